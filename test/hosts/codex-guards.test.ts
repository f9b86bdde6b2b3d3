// Ported guards on the calls that only Codex has: patches, working directories, terminals and scripts.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { CodexClient } from '../../src/formats/codex/driver-client.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, createTemporaryDirectory } from '../support/files.ts';
import { startCodex } from '../support/hosts.ts';
import { createPluginFiles } from '../unit/runtime/hooks/support.ts';

function convertSource(source: string, out: string) {
  const { code, stdout, stderr } = runPlugport(['convert', source, '--to', 'codex', '-o', out]);
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

const createScript = (body: string) =>
  `import fs from 'node:fs';\nconst input = JSON.parse(fs.readFileSync(0, 'utf8'));\n${body}\n`;

/** A guard without a matcher, which checks file paths. */
const READ_GUARD = createPluginFiles(
  'claude',
  [{ command: 'node "${CLAUDE_PLUGIN_ROOT}/guard.mjs"' }],
  {
    'guard.mjs': createScript(`if (input.tool_input.file_path?.endsWith('private/diary.txt')) {
  console.error('The diary is private.');
  process.exit(2);
}`),
  },
  { name: 'blinds' },
);
/** A guard that applies an edit to its file, and checks the working directory of a command. */
const KIT = createPluginFiles(
  'claude',
  [{ matcher: 'Edit|Bash', command: 'node "${CLAUDE_PLUGIN_ROOT}/guard.mjs"' }],
  {
    'guard.mjs': createScript(`const { file_path, old_string, new_string } = input.tool_input;
const edited = old_string && fs.readFileSync(file_path, 'utf8').replace(old_string, new_string);
const frozen = input.cwd.endsWith('prod') && fs.existsSync(process.env.CLAUDE_PROJECT_DIR + '/a.js');
if (frozen || (edited && !edited.includes('LICENSE'))) {
  console.error('kit says no');
  process.exit(2);
}`),
  },
  { name: 'db-kit' },
);
const LICENSED = '  // LICENSE\n  one\n\ntwo\nthree\nfour\n';

describe('in Codex', () => {
  let host: CodexClient;
  let turn: Awaited<ReturnType<CodexClient['runPrompt']>>;
  let report = '';
  const createAddPatch = (...names: string[]) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n${names.map((name) => `*** Add File: ${name}\n+text\n`).join('')}*** End Patch`,
  });
  const createUpdatePatch = (hunks: string) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n*** Update File: a.js\n${hunks}\n*** End Patch`,
  });
  const steps = {
    frozen: createAddPatch('other.txt', 'frozen.txt'),
    free: createAddPatch('free.txt'),
    read: { tool: 'exec_command', input: { cmd: "sed -n '1,9p' diary.txt", workdir: 'private' } },
    hunks: createUpdatePatch('@@\n-  // LICENSE\n   one\n\n two\n@@\n-four\n+4'),
    loose: createUpdatePatch('@@\n-// LICENSE \n   one'),
    harmless: createUpdatePatch('@@\n-  one\n+1\n\n two\n@@\n-four\n+4'),
    elsewhere: { tool: 'exec_command', input: { cmd: 'true', workdir: 'prod' } },
    terminal: { tool: 'exec_command', input: { cmd: 'touch typed.txt', tty: true } },
    scripted: { tool: 'exec', input: 'await tools.exec_command({ cmd: "touch typed.txt", tty: true })' },
    plain: { tool: 'exec', input: 'text(await tools.exec_command({ cmd: "echo $((6*7))", tty: false }))' },
  };
  const getStepResult = (step: keyof typeof steps) => turn.results[Object.keys(steps).indexOf(step)];
  beforeAll(async () => {
    host = await startCodex({ files: { 'a.js': LICENSED, 'prod/keep': '', 'private/diary.txt': 'DIARY_TEXT' } });
    const market = path.join(host.home, 'market');
    const sources = [
      ...[READ_GUARD, KIT].map((files) => createTemporaryDirectory(files)),
      getCaseInput('guard-blocks-edit'),
    ];
    const plugins = sources.map((source, n) => {
      report += convertSource(source, path.join(market, `p${n}`));
      const manifest = path.join(market, `p${n}`, '.codex-plugin/plugin.json');
      return { name: JSON.parse(fs.readFileSync(manifest, 'utf8')).name, source: `./p${n}` };
    });
    host.writeFiles({ '~/market/.agents/plugins/marketplace.json': { name: 'm', plugins } });
    await host.installPlugins(market, ...plugins.map(({ name }) => `${name}@m`));
    await host.approveHooks();
    turn = await host.runPrompt(embedScript(...Object.values(steps)), ['--enable', 'code_mode']);
  });
  afterAll(() => host?.stop());

  test('a guard on Edit and Write blocks only patches that change its file', () => {
    expect(getStepResult('frozen')).toContain('frozen.txt is frozen');
    expect(fs.readdirSync(host.project).filter((name) => name.endsWith('.txt'))).toEqual(['free.txt']);
  });

  test('a guard without a matcher denies a read through the shell in another directory, as the report says', () => {
    expect(report.replace(/\s+/g, ' ')).toContain('Codex reads files through its shell');
    expect(getStepResult('read')).toContain('The diary is private');
    expect(turn.text).not.toContain('DIARY_TEXT');
  });

  test('a guard can apply each hunk, and an approximate match is denied', () => {
    expect(getStepResult('hunks')).toContain('kit says no');
    expect(getStepResult('loose')).toContain('exactly as given');
    expect(host.readFile('a.js')).toBe('  // LICENSE\n1\n\ntwo\nthree\n4\n');
  });

  test('the project directory is unchanged when a command runs in another directory', () => {
    expect(getStepResult('elsewhere')).toContain('kit says no');
  });

  test('a guarded shell gets no terminal, even through a script', () => {
    expect(getStepResult('terminal')).toContain('typed into a terminal');
    expect(getStepResult('scripted')).toContain('typed into a terminal');
    expect(getStepResult('plain')).toContain('"42');
  });

  test('every hooks file loads without a warning', async () => {
    expect(await host.listHooks()).toMatchObject({ warnings: [], errors: [] });
  });
});
