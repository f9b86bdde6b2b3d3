import path from 'node:path';
import { expect, test } from 'vitest';
import { linkOpenCode } from '../../../../src/link/link.ts';
import { createTemporaryDirectory, writeFiles } from '../../../support/files.ts';
import { createPluginFiles, runShell } from '../../runtime/hooks/support.ts';
import { commitAll, convertSource, INSTALLED_PACKAGE, LOCKED_PACKAGES, PACKAGE_GUARD, tryGuard } from './support.ts';

const createServerPlugin = (args: string[], command = 'node') =>
  createPluginFiles('claude', [], {
    ...LOCKED_PACKAGES,
    '.mcp.json': { mcpServers: { clock: { command, args } } },
    'server.mjs': `import './lib/time.mjs';\n`,
    'lib/time.mjs': `import ms from 'ms';\n`,
    'commands/hello.md': 'Hello',
  });
const SERVER_PLUGIN = createServerPlugin(['${CLAUDE_PLUGIN_ROOT}/server.mjs']);

test.each(['opencode', 'codebuddy', 'zcode', 'neo', 'codex', 'agent-plugins'] as const)(
  'a server that imports a locked package is partial in %s, with the command and its directory',
  async (to) => {
    const { root, plugins, outputs, findDiagnostics } = await convertSource(createTemporaryDirectory(SERVER_PLUGIN), {
      to,
    });
    expect(findDiagnostics('packages-not-installed')).toMatchObject([
      { message: expect.stringContaining(`\`npm ci --ignore-scripts\` in \`${root}\``) },
    ]);
    const affected = plugins[0]!.components.filter(({ codes }) => codes?.includes('packages-not-installed'));
    expect(affected).toMatchObject([{ name: 'clock', fate: 'partial' }]);
    expect(outputs[0]!.nextSteps[0]).toBe(`(cd ${root} && npm ci --ignore-scripts)`);
  },
);

test.each([
  ['Claude Code installs them', SERVER_PLUGIN, 'claude'],
  ['they are shipped', { ...SERVER_PLUGIN, ...INSTALLED_PACKAGE }, 'opencode'],
  [
    'the start script installs them',
    {
      ...createServerPlugin(['run', '--cwd', '${CLAUDE_PLUGIN_ROOT}', 'start'], 'bun'),
      'package.json': { dependencies: { ms: '2' }, scripts: { start: 'bun install && bun server.mjs' } },
    },
    'opencode',
  ],
] as const)('nothing is reported when %s', async (_name, files, to) => {
  expect(
    (await convertSource(createTemporaryDirectory(files), { to })).findDiagnostics('packages-not-installed'),
  ).toEqual([]);
});

test.each([
  [['--prefix', '${CLAUDE_PLUGIN_ROOT}', 'start'], 'npm'],
  [[], '${CLAUDE_PLUGIN_ROOT}/node_modules/.bin/server'],
])('a server started with %j by %s needs them too', async (args, command) => {
  expect((await convertSource(createTemporaryDirectory(createServerPlugin(args, command)))).fates).toEqual([
    'exact',
    'partial',
  ]);
});

test('a guard blocks every call until the packages are installed, and then works', async () => {
  const { out, root, fates } = await convertSource(createTemporaryDirectory({ ...PACKAGE_GUARD, ...LOCKED_PACKAGES }));
  expect(fates).toEqual(['partial']);
  expect(tryGuard(out, 'ls')).toMatchObject({
    decision: 'deny',
    reason: expect.stringContaining(`npm ci --ignore-scripts\` in ${root}`),
  });
  writeFiles(root, INSTALLED_PACKAGE);
  expect([tryGuard(out, 'ls').decision, tryGuard(out).reason]).toEqual([undefined, 'denied']);
});

test('such a guard runs through the shim where it would otherwise be native', async () => {
  const { root, files } = await convertSource(createTemporaryDirectory({ ...PACKAGE_GUARD, ...LOCKED_PACKAGES }), {
    to: 'zcode',
  });
  const { command } = JSON.parse(files['hooks/hooks.json']!).hooks.PreToolUse[0].hooks[0];
  const payload = { hook_event_name: 'PreToolUse', session_id: 's', tool_name: 'Bash', tool_input: { command: 'ls' } };
  const env = { PATH: process.env.PATH, HOME: createTemporaryDirectory(), CLAUDE_PLUGIN_ROOT: root };
  const { stdout, stderr } = await runShell(command, JSON.stringify(payload), { cwd: createTemporaryDirectory(), env });
  expect(stdout + stderr).toContain('npm ci --ignore-scripts');
});

test('a git-ignored node_modules is omitted if there is a lockfile, and copied otherwise', async () => {
  const files = { ...PACKAGE_GUARD, ...INSTALLED_PACKAGE, '.gitignore': 'node_modules\n' };
  const locked = await convertSource(commitAll(createTemporaryDirectory({ ...files, ...LOCKED_PACKAGES })));
  expect([locked.ok, locked.fates, locked.files['node_modules/ms/index.js']]).toEqual([true, ['partial'], undefined]);
  const unlocked = await convertSource(commitAll(createTemporaryDirectory(files)));
  expect(unlocked.findDiagnostics('ignored-file-copied')).toMatchObject([{ file: 'node_modules' }]);
  expect(tryGuard(unlocked.out).reason).toBe('denied');
});

test('a linked or loaded guard blocks too, and link prints the install command', async () => {
  const source = createTemporaryDirectory({ ...PACKAGE_GUARD, ...LOCKED_PACKAGES });
  expect(tryGuard(source, 'ls').reason).toContain('npm ci --ignore-scripts');
  const { diagnostics } = await linkOpenCode({ project: createTemporaryDirectory(), folders: [source] });
  expect(diagnostics).toMatchObject([
    {
      code: 'packages-not-installed',
      file: path.join(source, 'hooks/hooks.json'),
      message: expect.stringContaining(source),
    },
  ]);
});
