// The rules by which Claude Code decides whether an installed plugin loads, as a link applies them.
import path from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { listHostStates } from '../../../src/formats/registry.ts';
import { linkOpenCode } from '../../../src/link/link.ts';
import type { Files } from '../../support/files.ts';
import { createCachedPlugins, createHostState, createMachine, enablePlugins } from './link-machine.ts';
import { createHooks, createPluginFiles } from '../runtime/library/plugins.ts';

afterEach(() => vi.unstubAllEnvs());

/** Links the installed plugins in a test environment whose managed settings are under `etc/`. */
async function linkInstalled(createFiles: (top: string) => Files) {
  const created = createMachine(createFiles);
  const [claude] = listHostStates();
  const { managedSettings } = claude;
  claude.managedSettings = { [process.platform]: path.join(created.top, 'etc/managed-settings.json') };
  onTestFinished(() => void Object.assign(claude, { managedSettings }));
  await linkOpenCode({ project: created.project });
  return { ...created, ...(await created.start()) };
}

describe('a plugin in a skills directory', () => {
  const SKILLS = 'home/.claude/skills';

  test("loads under its manifest's name, unless the settings or its manifest disable it", async () => {
    const { ids } = await linkInstalled(() => ({
      ...createPluginFiles(`${SKILLS}/directory`, { name: 'named' }),
      ...createPluginFiles(`${SKILLS}/disabled`, {}),
      ...createPluginFiles(`${SKILLS}/optional`, { defaultEnabled: false }),
      ...createPluginFiles(`${SKILLS}/selected`, { defaultEnabled: false }),
      [`${SKILLS}/plain/SKILL.md`]: 'No plugin.',
      'home/.claude/settings.json': { enabledPlugins: { 'disabled@skills-dir': false, 'selected@skills-dir': true } },
    }));
    expect(ids).toEqual(['named@skills-dir', 'selected@skills-dir']);
  });

  test.each([
    [{ strictKnownMarketplaces: [] }, []],
    [{ strictKnownMarketplaces: [{ source: 'skills-dir' }] }, ['p@skills-dir']],
    [{ blockedMarketplaces: [{ source: 'skills-dir' }] }, []],
    [{ strictPluginOnlyCustomization: ['mcp'] }, []],
  ])('follows the managed settings %j', async (settings, expected) => {
    const { ids } = await linkInstalled(() => ({
      ...createPluginFiles(`${SKILLS}/p`, {}),
      'etc/managed-settings.json': settings,
    }));
    expect(ids).toEqual(expected);
  });

  test('of the project is reported, until it is linked explicitly', async () => {
    const { ids, codes, project, start } = await linkInstalled(() => ({
      ...createPluginFiles('work/.claude/skills/p', {}),
      'home/.claude/settings.json': {},
    }));
    expect([ids, codes]).toEqual([[], ['linked-untrusted']]);
    await linkOpenCode({ project, folders: [path.join(project, '.claude/skills/p')] });
    expect([(await start('project')).ids, (await start()).codes]).toEqual([['p@inline'], []]);
  });
});

test('the files of managed-settings.d apply in alphabetical order, after managed-settings.json', async () => {
  const { ids } = await linkInstalled((top) => ({
    ...createCachedPlugins('a', 'b', 'c'),
    ...createHostState(top, '.claude', { a: {}, b: {}, c: {} }, enablePlugins('a', 'b', 'c')),
    'etc/managed-settings.json': enablePlugins('a'),
    'etc/managed-settings.d/10-first.json': { enabledPlugins: { 'a@m': false, 'b@m': false } },
    'etc/managed-settings.d/20-second.json': enablePlugins('b'),
    'etc/managed-settings.d/.hidden.json': { enabledPlugins: { 'c@m': false } },
    'etc/managed-settings.d/notes.txt': 'Not JSON.',
  }));
  expect(ids).toEqual(['b@m', 'c@m']);
});

test('allowManagedHooksOnly allows hooks only for the plugins that the managed settings enable', async () => {
  const hooks = createHooks('SessionStart', 'true');
  const { mounted } = await linkInstalled((top) => ({
    ...createPluginFiles('cache/a', { hooks }),
    ...createPluginFiles('cache/b', { hooks }),
    ...createHostState(top, '.claude', { a: {}, b: {} }, enablePlugins('a', 'b')),
    'etc/managed-settings.json': { allowManagedHooksOnly: true, ...enablePlugins('b') },
  }));
  expect(mounted.map((each) => each.plugin.hooks.length)).toEqual([0, 1]);
});

test.each([
  [undefined, ['lib@m']],
  ['2.0.0', ['lib@m', 'app@m']],
])(
  "a dependency's range is checked against its manifest, or the resolved version %s",
  async (resolvedVersion, expected) => {
    const { ids } = await linkInstalled((top) => ({
      ...createPluginFiles('cache/lib', { version: '1.0.0' }),
      ...createPluginFiles('cache/app', { dependencies: [{ name: 'lib', version: '^2' }] }),
      ...createHostState(top, '.claude', { lib: { resolvedVersion }, app: {} }, enablePlugins('lib', 'app')),
    }));
    expect(ids).toEqual(expected);
  },
);
