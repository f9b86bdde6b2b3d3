// Tests that a ported guard finds its files on each host.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { convert } from '../../src/convert/convert.ts';
import { linkOpenCode } from '../../src/link/link.ts';
import type { CodexClient } from '../../src/formats/codex/driver-client.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { createTemporaryDirectory, writeFiles, type Files } from '../support/files.ts';
import { OPENCODE_VERSIONS, startCodex } from '../support/hosts.ts';
import { createPluginFiles } from '../unit/runtime/hooks/support.ts';
import {
  cloneWithAutocrlf,
  commitAll,
  createLink,
  LOCKED_PACKAGES,
  prefixPaths,
} from '../unit/emitters/integrity/support.ts';
import { createStepBuilders, useOpenCode } from './opencode/ported.ts';

/** Denies a command that contains `name`. */
const createGuardScript = (name: string) =>
  `#!/bin/sh\ngrep -q "touch ${name}" || exit 0\necho "${name} denied" >&2\nexit 2\n`;
const createPlugin = (name: string, command: string, files: Files, condition?: string) =>
  createPluginFiles('claude', [{ matcher: 'Bash', command, if: condition }], files, { name });
const START_GUARD = '"${CLAUDE_PLUGIN_ROOT}/guard.sh"';

/** Its guard imports a package that is locked and not installed. */
const createPackagePlugin = (name: string) =>
  createPlugin(
    name,
    'node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"',
    { ...LOCKED_PACKAGES, 'guard.cjs': `require('ms');\n` },
    `Bash(touch ${name})`,
  );

const PLUGINS: Record<string, Files> = {
  plain: createPlugin('plain', START_GUARD, {
    'guard.sh': createGuardScript('plain'),
    '.gitattributes': '* text=auto\n',
  }),
  linked: createPlugin('linked', START_GUARD, {}),
  built: createPlugin('built', '"${CLAUDE_PLUGIN_ROOT}/target/guard.sh"', {
    'target/guard.sh': createGuardScript('built'),
    '.gitignore': 'target/\n',
  }),
  cached: createPlugin(
    'cached',
    'w=$(ls -1 "$HOME"/.claude/plugins/cache/m/cached/*/guard.sh 2>/dev/null | tail -1); [ -f "$w" ] && exec sh "$w"; exit 0',
    { 'guard.sh': createGuardScript('cached') },
  ),
  locked: createPackagePlugin('locked'),
};
const PANTRY = createPluginFiles(
  'claude',
  [
    {
      event: 'UserPromptSubmit',
      command: 'f="$HOME/.claude/plugins/marketplaces/pantry/stock.sh"; [ -f "$f" ] && sh "$f"; exit 0',
    },
  ],
  { 'stock.sh': 'echo "Flour is low."\n' },
  { name: 'pantry' },
);

/** Converts a marketplace of `PLUGINS`, commits the project and clones it with `core.autocrlf`. */
async function createClonedProject() {
  const plugins = Object.keys(PLUGINS).map((name) => ({ name, source: `./${name}` }));
  const marketplace = createTemporaryDirectory({
    '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'a' }, plugins },
    'shared/guard.sh': createGuardScript('linked'),
    ...Object.assign({}, ...Object.entries(PLUGINS).map(([name, files]) => prefixPaths(name, files))),
  });
  commitAll(createLink(marketplace, 'linked/guard.sh', '../shared/guard.sh'));
  const out = createTemporaryDirectory();
  for (const source of [marketplace, createTemporaryDirectory(PANTRY)])
    expect((await convert(source, { to: 'opencode', out })).ok).toBe(true);
  const project = cloneWithAutocrlf(out);
  await linkOpenCode({ project, folders: [createTemporaryDirectory(createPackagePlugin('inplace'))] });
  return project;
}

describe.each(OPENCODE_VERSIONS)('a clone with core.autocrlf in OpenCode %i', (version) => {
  const host = useOpenCode(version, async () => ({ project: await createClonedProject() }));
  const names = [...Object.keys(PLUGINS), 'inplace', 'free'];
  let turn: Awaited<ReturnType<typeof host.runTurn>>;
  beforeAll(async () => {
    turn = await host.runTurn({
      text: embedScript(...names.map((name) => createStepBuilders(version).shell(`touch ${name}`))),
    });
  });

  test.each(['plain', 'linked', 'built', 'cached'])('the guard of %s denies', (name) => {
    expect(turn.results[names.indexOf(name)]).toContain(`${name} denied`);
  });

  test.each(['locked', 'inplace'])('the guard of %s blocks until its packages are installed', (name) => {
    expect(turn.results[names.indexOf(name)]).toContain('npm ci --ignore-scripts');
  });

  test('only the unguarded command runs', () => {
    expect(names.filter((name) => fs.existsSync(path.join(host.project, name)))).toEqual(['free']);
  });

  test("a hook finds a script that it references under Claude Code's directory", () => {
    expect(turn.text).toContain('Flour is low.');
  });
});

describe('in Codex, after a hook has written under the plugin root', () => {
  let host: CodexClient;
  const touchFiles = (...names: string[]) =>
    host.runPrompt(embedScript(...names.map((name) => ({ tool: 'exec_command', input: { cmd: `touch ${name}` } }))));
  beforeAll(async () => {
    host = await startCodex({ env: { PLUGPORT_OPTION_MY_P_PIN: 'pin-4711' } });
    const hooks = [
      { event: 'SessionStart', command: 'mkdir -p "${CLAUDE_PLUGIN_ROOT}/pages"' },
      { matcher: 'Bash', command: START_GUARD },
      { matcher: 'Bash', command: 'echo "$CLAUDE_PLUGIN_OPTION_PIN" > "$HOME/hook-pin"; exit 1' },
    ];
    const userConfig = { pin: { type: 'string', title: 'PIN', description: 'd', sensitive: true } };
    const source = createTemporaryDirectory(
      createPluginFiles('claude', hooks, { 'guard.sh': createGuardScript('sealed') }, { userConfig }),
    );
    const marketplace = writeFiles(path.join(host.home, 'market'), {
      '.agents/plugins/marketplace.json': { name: 'm', plugins: [{ name: 'my-p', source: './p' }] },
    });
    const { diagnostics } = await convert(source, { to: 'codex', out: path.join(marketplace, 'p') });
    const optionFilter = diagnostics.flatMap(({ hint }) => /`(shell_environment_policy.*?)`/.exec(hint)?.[1] ?? []);
    host.writeFiles({ '~/.codex/config.toml': `${optionFilter[0]}\n${host.readFile('~/.codex/config.toml')}` });
    await host.installPlugins(marketplace, 'my-p@m');
    await host.approveHooks();
  });
  afterAll(() => host?.stop());

  test('guarded calls are blocked, in that session and the next', async () => {
    for (const name of ['sealed1', 'sealed2'])
      expect((await touchFiles(name)).results[0]).toContain('blocked by PreToolUse hook');
    expect(fs.readdirSync(host.project)).toEqual(['.git']);
    expect((await host.listHooks()).hooks[0].trustStatus).toBe('modified');
  });

  test("after reapproval the guard decides, and a guard's own failure does not block", async () => {
    host.writeFiles({
      '~/.codex/config.toml': host.readFile('~/.codex/config.toml').replace(/\[hooks\.state\..*\n.*\n.*\n/g, ''),
    });
    await host.approveHooks();
    expect((await touchFiles('sealed3', 'free "free$PLUGPORT_OPTION_MY_P_PIN"')).results[0]).toContain('sealed denied');
    expect(fs.readdirSync(host.project)).toEqual(['.git', 'free']);
  });

  test("with the reported setting, a sensitive option reaches the hook and not the model's shell", () => {
    expect([host.readFile('~/hook-pin'), fs.existsSync(path.join(host.project, 'freepin-4711'))]).toEqual([
      'pin-4711\n',
      false,
    ]);
  });
});
