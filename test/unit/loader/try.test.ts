import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runPlugport } from '../../support/cli.ts';
import { REPO, createTemporaryDirectory } from '../../support/files.ts';
import { createHooks, createPluginFiles } from '../runtime/library/plugins.ts';

const getExamplePath = (name: string) => path.join(REPO, 'examples/agent-loop', name);
const cwd = createTemporaryDirectory({
  ...createPluginFiles(
    'p',
    {
      defaultEnabled: false,
      dependencies: ['absent'],
      hooks: {
        ...createHooks('Stop', { type: 'prompt', prompt: 'Done?' }),
        ...createHooks('SessionStart', 'touch started'),
      },
    },
    { 'commands/c.md': '---\nallowed-tools: Bash(echo:*)\n---\n[$0] [$1] !`echo ran`' },
  ),
  'x/.codex-plugin/plugin.json': { name: 'x', version: '1.0.0' },
  'x/hooks/hooks.json': { hooks: createHooks('PreToolUse', 'cat >&2; exit 2', 'apply_patch') },
});
const runTry = (...args: string[]) =>
  runPlugport(['try', ...args], { cwd, env: { PLUGPORT_HOME: path.join(cwd, 'home') } });
const getHookReport = (...args: string[]) => JSON.parse(runTry('hook', ...args, '--json').stdout);

test('try command prints only the prompt, with verbatim arguments', () => {
  expect(runTry('command', 'p', '/c', 'say "hi"', '--fix')).toEqual({
    code: 0,
    stdout: '[say "hi"] [--fix] ran\n',
    stderr: '',
  });
  expect(JSON.parse(runTry('command', 'p', 'c', '--no-shell', '--json').stdout).blocks).toEqual([
    { command: 'echo ran', ran: false },
  ]);
  expect(runTry('command', 'p', 'p:d')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('`p:c`'),
  });
});

test("try hook accepts the tool name in the plugin's dialect", () => {
  const denied = runTry(
    'hook',
    getExamplePath('plugins/guard'),
    'PreToolUse',
    '--tool',
    'Read',
    '--input',
    '{"file_path": ".env"}',
  );
  expect(denied).toMatchObject({ code: 0, stdout: expect.stringMatching(/deny\n.*secrets stay closed/) });
  const command = '*** Begin Patch\n*** Delete File: a\n*** End Patch';
  const { reason } = getHookReport('x', 'PreToolUse', '--tool', 'apply_patch', '--input', JSON.stringify({ command }));
  expect(JSON.parse(reason)).toMatchObject({ tool_name: 'apply_patch', tool_input: { command } });
  const rewritten = getHookReport(
    getExamplePath('plugins/redirect'),
    'PreToolUse',
    '--tool',
    'read',
    '--input',
    '{"filePath": "/OLD.md"}',
  );
  expect(rewritten).toMatchObject({ ran: 1, input: { filePath: '/NOTES.md' } });
});

test('try hook lists the hooks that need a model, and rejects invalid input', () => {
  expect(getHookReport('p', 'Stop')).toMatchObject({ ran: 1, skipped: ['The Stop hook of p'] });
  expect(runTry('hook', 'p', 'pretooluse')).toMatchObject({ code: 1, stderr: expect.stringContaining('`PreToolUse`') });
  expect(runTry('hook', 'p', 'PreToolUse', '--tool', 'bash')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('`Bash`'),
  });
  const wrong = [['PreToolUse'], ['Stop', '--input', '{a'], ['Stop', '--input', '[]']];
  expect(wrong.map((args) => runTry('hook', 'p', ...args).code)).toEqual([2, 2, 2]);
});

test('a fetched source runs nothing without --trust', () => {
  const repository = path.join(createTemporaryDirectory(), 'p.git');
  fs.cpSync(path.join(cwd, 'p'), repository, { recursive: true });
  const runGit = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: repository });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'p'],
  ])
    runGit(...args);
  const url = `file://${repository}`;
  expect(runTry('command', url, 'c').stdout).toContain('run this shell command');
  expect(getHookReport(url, 'SessionStart').diagnostics).toMatchObject([{ code: 'try-untrusted' }]);
  expect(fs.existsSync(path.join(cwd, 'started'))).toBe(false);
  expect([getHookReport(url, 'SessionStart', '--trust').ran, fs.existsSync(path.join(cwd, 'started'))]).toEqual([
    1,
    true,
  ]);
});

test('the example agent runs plugins of five formats', () => {
  const env = { ...process.env, PLUGPORT_HOME: createTemporaryDirectory() };
  const output = execFileSync(process.execPath, [getExamplePath('main.ts')], {
    cwd: REPO,
    env,
    encoding: 'utf8',
  });
  expect(output.split('\n').filter((line) => !/^assistant|^$/.test(line))).toEqual([
    'plugin    guard@inline (claude)',
    'plugin    status@inline (codebuddy)',
    'plugin    glossary@inline (zcode)',
    'plugin    notes@inline (neo)',
    'plugin    redirect@project (opencode)',
    'system    Look up terms in the glossary.',
    'user      Brief Ada on this project. It holds: NOTES.md',
    'tool      Refused: Files of secrets stay closed.',
    'tool      intermediate representation',
    'user      Have the notes:summarize skill digest OLD.md.',
    'tool      Refused: mcp__plugin_glossary_terms__define is not allowed here.',
    'tool      Every reader lowers into the IR.',
    'tool      In short: Every reader lowers into the IR.',
  ]);
});

test('try command fails if a shell block fails, since the host would send nothing', () => {
  const source = createTemporaryDirectory(
    createPluginFiles('f', {}, { 'commands/c.md': '---\nallowed-tools: Bash(false)\n---\n!`false`' }),
  );
  const stderr = expect.stringContaining('[shell-block-failed]');
  expect(runTry('command', path.join(source, 'f'), 'c')).toEqual({ code: 1, stdout: '', stderr });
});
