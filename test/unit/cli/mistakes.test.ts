// The first mistakes of a new user. Each error must say what to type instead.
import path from 'node:path';
import { expect, it } from 'vitest';
import { build, convert, init, migrate, testPlugin, validate } from '../../../src/index.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory } from '../../support/files.ts';

const createWorkspace = () =>
  createTemporaryDirectory({
    '.git/HEAD': '',
    'tools/reviewer/.claude-plugin/plugin.json': { name: 'reviewer' },
    'tools/reviewer/commands/review.md': 'Review the change.',
    'tools/reviewer/review.plugport.yaml': 'name: a\nturn: []\n',
    'shop/.codebuddy/commands/fix.md': 'Fix it.',
    'shop/src/main.ts': '',
  });

const OPERATIONS = {
  convert: (source: string) => convert(source, { to: 'codex', dryRun: true }),
  validate: (source: string) => validate(source),
  migrate: (source: string) => migrate(source, { name: 'team', dryRun: true }),
  build,
  init,
  test: (source: string) => testPlugin(source),
};

it.each([
  ['convert', 'tools/reviewr', /^Did you mean `.*tools.reviewer`\?$/],
  ['convert', 'tools/reviewer/commands', /inside the plugin at `.*tools.reviewer`/],
  ['convert', 'tools', /^Pass a subdirectory, such as `.*tools.reviewer`\.$/],
  ['convert', 'shop/src', /^Pass the directory that contains the manifest/],
  ['validate', 'tools/reviewr', /^Did you mean/],
  ['validate', 'tools/reviewer/commands', /inside the plugin/],
  ['test', 'tools/reviewer/commands', /inside the plugin/],
  ['test', 'tools/reviewer/review.plugport.yaml', /--scenario/],
  ['build', 'tools/reviewer/commands', /inside the plugin/],
  ['init', 'tools/reviewer/commands', /inside the plugin/],
  ['migrate', 'shop/src', /inside the project at `.*shop`/],
  ['migrate', '.', /such as `.*shop`/],
  ['migrate', 'tools/reviewer', /is a plugin already/],
] as const)('%s of %s has a hint that names the fix', async (operation, source, hint) => {
  const { diagnostics } = await OPERATIONS[operation](path.join(createWorkspace(), source));
  expect(diagnostics).toMatchObject([{ severity: 'error', hint: expect.stringMatching(hint) }]);
});

it('migrate says how to install the plugin that replaces the removed originals', () => {
  const args = ['migrate', 'shop', '--name', 'team', '-o', 'shop/team', '--remove-original'];
  const { stdout } = runPlugport(args, { cwd: createWorkspace() });
  expect(stdout).toContain('  cd shop\n  plugport install ./team --to codebuddy --scope project\n');
  expect(stdout).not.toContain('host-caveat');
});

it('a mistyped plugin name gets a suggestion', async () => {
  const source = path.join(createWorkspace(), 'tools/reviewer');
  const { diagnostics } = await convert(source, { to: 'codex', dryRun: true, plugins: ['reviewr'] });
  expect(diagnostics).toMatchObject([{ hint: 'Did you mean `reviewer`?' }]);
});

it("a usage error names the command's help", () => {
  expect(runPlugport(['marketplace', 'add']).stderr).toContain('Run `plugport marketplace add --help`');
});

it('install takes several hosts, like convert and sync', () => {
  const cwd = createWorkspace();
  const env = { HOME: createTemporaryDirectory() };
  const args = ['install', './tools/reviewer', '--save', '--to', 'opencode,neo', '--trust', '--json'];
  expect(JSON.parse(runPlugport(args, { cwd, env }).stdout)).toMatchObject({
    ok: true,
    plugins: [
      { host: 'opencode', action: 'installed' },
      { host: 'neo', action: 'installed' },
    ],
  });
});
