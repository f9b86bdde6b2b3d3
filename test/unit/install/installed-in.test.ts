import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { installFromHost, listInstalled, update } from '../../../src/index.ts';
import { runPlugport } from '../../support/cli.ts';
import { readFiles, writeFiles } from '../../support/files.ts';
import { createHostState, createMachine } from '../link/link-machine.ts';
import { createMarketplaceManifest, createPluginFiles } from './remotes.ts';
import { listActions, listErrorCodes } from './sync/team.ts';

afterEach(() => vi.unstubAllEnvs());

/** `app` needs `base`, only its entry defines `bare`, and `off` is disabled. The marketplace has moved on since. */
function createClaudeUser() {
  const names = ['app', 'base', 'bare', 'off'];
  const createState = (top: string, version: string) =>
    createHostState(
      top,
      '.claude',
      Object.fromEntries(
        names.map((name) => [name, { installPath: `${top}/cache/${name}/${name === 'app' ? version : '1'}` }]),
      ),
      { enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@m`, name !== 'off'])) },
    );
  const entries = names.map((name) => ({
    name,
    source: `./${name}`,
    ...(name === 'bare' && { strict: false, commands: ['./prompts/go.md'] }),
  }));
  const { top, project } = createMachine((root) => ({
    ...createState(root, '1'),
    'home/.claude/plugins/known_marketplaces.json': { m: { installLocation: `${root}/market` } },
    'market/.claude-plugin/marketplace.json': createMarketplaceManifest('m', entries)[
      '.claude-plugin/marketplace.json'
    ],
    ...createPluginFiles('app', { version: '9.0.0' }, 'market/app/'),
    ...createPluginFiles('app', { dependencies: ['base@m'], defaultEnabled: false }, 'cache/app/1/'),
    'cache/app/1/.in_use/123': '',
    ...createPluginFiles('base', {}, 'cache/base/1/'),
    ...createPluginFiles('off', {}, 'cache/off/1/'),
    'cache/bare/1/prompts/go.md': '---\ndescription: Goes\n---\nGo.\n',
  }));
  const updateApp = () =>
    writeFiles(top, { ...createState(top, '2'), ...createPluginFiles('app', { version: '2.0.0' }, 'cache/app/2/') });
  return {
    project,
    updateApp,
    options: { home: path.join(top, 'store'), project, to: 'opencode', trust: true } as const,
  };
}

test("the enabled plugins are ported from the host's own copies, and an update follows those", async () => {
  const { project, options, updateApp } = createClaudeUser();
  expect(listErrorCodes(await installFromHost('claude', options))).toEqual([]);
  expect(
    listInstalled(options)
      .map(({ id, version, enabled }) => `${id} ${version} ${enabled}`)
      .sort(),
  ).toEqual(['app@claude 1.0.0 true', 'bare@claude undefined true', 'base@claude 1.0.0 true']);
  const files = Object.keys(readFiles(path.join(project, '.opencode')));
  expect(files).toContain('commands/bare/go.md');
  expect(files.join()).not.toContain('.in_use');

  updateApp();
  expect(listActions(await update(undefined, options))).toEqual(['app updated', 'bare unchanged', 'base unchanged']);
});

test('a selected plugin brings its dependency, and a disabled one cannot be selected', async () => {
  const { options } = createClaudeUser();
  const installPlugin = (name: string) => installFromHost('claude', { ...options, plugins: [name] });
  expect(listActions(await installPlugin('app'))).toEqual(['app installed', 'base installed']);
  expect(listErrorCodes(await installPlugin('off'))).toEqual(['host-installs-missing']);
  expect(listErrorCodes(await installFromHost('codebuddy', options))).toEqual(['host-installs-missing']);
});

test('the command needs trust, and exactly one of a source and --installed-in', () => {
  const { project, options } = createClaudeUser();
  const run = (...args: string[]) =>
    runPlugport(['install', ...args], { cwd: project, env: { PLUGPORT_HOME: options.home } });
  const { code, stderr } = run('--installed-in', 'claude', '--to', 'opencode');
  expect([code, listInstalled(options)]).toEqual([1, []]);
  expect(stderr).toContain('app@claude 1.0.0 from installed in claude');
  expect([run().code, run('.', '--installed-in', 'claude').code]).toEqual([2, 2]);
});

test.each(['copilot', 'cursor'])('the command reads the installs of %s', async (host) => {
  const { top, project } = createMachine(() => ({}));
  const env = { HOME: `${top}/home`, PLUGPORT_HOME: `${top}/store` };
  const { stdout } = runPlugport(['install', '--installed-in', host, '--json'], { cwd: project, env });
  expect(listErrorCodes(JSON.parse(stdout))).toEqual(['host-installs-missing']);
});
