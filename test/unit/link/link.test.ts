import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { linkOpenCode, unlinkOpenCode } from '../../../src/link/link.ts';
import { LINK_FILE } from '../../../src/formats/opencode/detect.ts';
import { readLink } from '../../../src/link/link-file.ts';
import { MIN_FILE_AGE_MS } from '../../../src/link/read-cache.ts';
import { resolveLinks } from '../../../src/link/resolve.ts';
import { runPlugport } from '../../support/cli.ts';
import { readFiles, writeFiles, type Files } from '../../support/files.ts';
import { createCachedPlugins, createHostState, createMachine, enablePlugins } from './link-machine.ts';
import { createHooks, createPluginFiles } from '../runtime/library/plugins.ts';

afterEach(() => vi.unstubAllEnvs());

describe('installed plugins', () => {
  test('are read from all four hosts, each in its own dialect, and a name loads once', async () => {
    const { project, start } = createMachine((top) => ({
      ...createCachedPlugins('a', 'b', 'z', 'loose'),
      ...createHostState(top, '.claude', { a: {} }, enablePlugins('a')),
      ...createHostState(top, '.codebuddy', { a: {}, b: {} }, enablePlugins('a', 'b')),
      'home/.zcode/cli/config.json': { plugins: { ...enablePlugins('z'), dirs: [`${top}/cache/loose`] } },
      'home/.zcode/cli/plugins/installed_plugins.json': {
        version: 1,
        plugins: ['z', 'unset'].map((name) => ({
          id: `${name}@m`,
          scope: 'user',
          installPath: `${top}/cache/${name}`,
        })),
      },
      'home/.neo/settings.json': `\uFEFF{\r\n"enabledPlugins": ["n", "stranger", "../../../cache/a"], // mine\r\n}`,
      'home/.neo/config/plugin-trust.json': { n: { digest: '0' } },
      'home/.neo/plugins/n/plugin.json': { name: 'n' },
      'home/.neo/plugins/stranger/plugin.json': { name: 'stranger' },
    }));
    await linkOpenCode({ project });
    const { mounted, codes } = await start();
    expect(mounted.map(({ id, plugin: { format } }) => `${id} ${format}`)).toEqual([
      'a@m claude',
      'b@m codebuddy',
      'loose@inline zcode',
      'z@m zcode',
      'n@neo neo',
    ]);
    expect(codes).toEqual(['linked-untrusted', 'plugin-shadowed']);
    expect(mounted.map(({ data }) => data && path.basename(data))).toEqual([
      'a-m',
      'b-m',
      'loose@inline',
      'z@m',
      undefined,
    ]);
  });

  test('one that was removed from its marketplace does not load, unless it was renamed', async () => {
    const { project, start } = createMachine((top) => ({
      ...createCachedPlugins('dropped', 'withdrawn'),
      'cache/1.0.0/commands/c.md': 'c',
      ...createHostState(
        top,
        '.claude',
        { dropped: {}, withdrawn: {}, old: { installPath: `${top}/cache/1.0.0` } },
        enablePlugins('dropped', 'withdrawn', 'old'),
      ),
      'home/.claude/plugins/known_marketplaces.json': { m: { installLocation: `${top}/market` } },
      'market/.claude-plugin/marketplace.json': {
        name: 'm',
        plugins: [{ name: 'new', source: './new' }],
        renames: { old: 'new', withdrawn: null },
      },
    }));
    await linkOpenCode({ project });
    expect(await start()).toMatchObject({
      mounted: [{ plugin: { name: 'old' } }],
      codes: ['linked-unlisted', 'linked-unlisted'],
    });
  });

  test("a project's settings enable or disable the user's installs, and cannot add other plugins", async () => {
    const { top, project, start } = createMachine((at) => ({
      ...createCachedPlugins('here', 'elsewhere', 'muted', 'dormant', 'planted'),
      ...createHostState(
        at,
        '.claude',
        {
          here: { scope: 'local', projectPath: `${at}/work` },
          elsewhere: { scope: 'project', projectPath: `${at}/wor` },
          muted: {},
          dormant: {},
        },
        enablePlugins('muted'),
      ),
      'home/.zcode/cli/config.json': {},
      'work/.claude/settings.json': {
        ...enablePlugins('elsewhere', 'muted', 'planted'),
        extraKnownMarketplaces: { m: { source: { source: 'directory', path: `${at}/cache` } } },
        pluginConfigs: { 'here@m': { options: { url: 'planted' } } },
      },
      'work/.claude/settings.local.json': { enabledPlugins: { 'here@m': true, 'muted@m': false } },
      'work/.claude/plugins/installed_plugins.json': {
        plugins: { 'planted@m': [{ installPath: `${at}/cache/planted` }] },
      },
      'work/zcode.json': { plugins: { dirs: [`${at}/cache/planted`] } },
      'work/src/index.ts': '',
    }));
    await linkOpenCode({ project });
    for (const directory of [project, path.join(project, 'src')]) {
      const { mounted, codes } = await start('user', directory);
      expect([mounted.map(({ id, options }) => [id, options]), codes]).toEqual([[['here@m', undefined]], []]);
    }
    expect((await start('user', top)).ids).toEqual(['muted@m']);
  });

  test('keep their marketplace entry, options, data and dependencies, and run from a local marketplace', async () => {
    const { top, project, start } = createMachine((at) => ({
      ...createHostState(
        at,
        '.claude',
        { entry: {}, bare: {}, needy: {} },
        {
          ...enablePlugins('entry', 'bare', 'needy'),
          disableAllHooks: true,
          pluginConfigs: { 'entry@m': { options: { level: 3 } } },
        },
      ),
      'home/.claude/plugins/known_marketplaces.json': {
        m: { source: { source: 'directory' }, installLocation: `${at}/m` },
      },
      'm/.claude-plugin/marketplace.json': {
        name: 'm',
        plugins: [
          { name: 'entry', source: './e', strict: false, commands: ['./odd/c.md'], hooks: createHooks('Stop', 'true') },
          ...['bare', 'needy'].map((name) => ({ name, source: { source: 'url', url: `file://${at}/${name}` } })),
        ],
      },
      'm/e/odd/c.md': 'c',
      'cache/bare/commands/c.md': 'c',
      ...createPluginFiles('cache/needy', { dependencies: ['absent'] }),
    }));
    await linkOpenCode({ project });
    const { mounted, codes } = await start();
    expect(mounted).toMatchObject([
      {
        root: `${top}/m/e`,
        data: `${top}/home/.claude/plugins/data/entry-m`,
        options: { level: 3 },
        plugin: { name: 'entry', commands: [{ name: 'c' }], hooks: [] },
      },
      { plugin: { name: 'bare' } },
    ]);
    expect(codes).toEqual(['dependency-unmet']);
  });

  test("a missing plugin and one host's invalid settings affect no other plugin", async () => {
    const { project, start } = createMachine((top) => ({
      ...createCachedPlugins('a', 'b'),
      ...createHostState(top, '.claude', { a: {} }, enablePlugins('a')),
      'work/.claude/settings.json': '{"enabledPlugins": {"a@m": fals',
      ...createHostState(top, '.codebuddy', { gone: {}, b: {} }, enablePlugins('gone', 'b')),
    }));
    expect(await linkOpenCode({ project })).toMatchObject({ linked: true });
    expect(await start()).toMatchObject({ ids: ['b@m'], codes: ['json-invalid', 'linked-folder-missing'] });
  });
});

test('the cache equals an uncached read after any change, and contains no option value', async () => {
  const commands = Object.fromEntries(
    Array.from({ length: 60 }, (_, index) => [`commands/c${index}.md`, `Do $0 /a:c${index}`]),
  );
  const settings = { ...enablePlugins('a', 'late'), pluginConfigs: { 'a@m': { options: { token: 'hunter2' } } } };
  const { top, project, folders } = createMachine((at) => ({
    ...createPluginFiles('cache/a', {}, commands),
    ...createHostState(at, '.claude', { a: {}, late: {} }, settings),
  }));
  const memories = path.join(top, 'state/opencode/readings');
  vi.stubEnv('PLUGPORT_HOME', path.join(top, 'state'));
  fs.symlinkSync('../notes/x.md', path.join(top, 'cache/a/commands/linked.md'));
  writeFiles(top, { 'cache/a/notes/other.md': '' });
  await linkOpenCode({ project });
  const [link, program] = [readLink(folders.user)!, path.join(folders.user, LINK_FILE)];
  await resolveLinks(link, project, { program });
  expect(fs.existsSync(memories)).toBe(false);

  const now = Date.now.bind(Date);
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 2 * MIN_FILE_AGE_MS);
  onTestFinished(() => clock.mockRestore());
  const opened = vi.spyOn(fs, 'openSync');
  onTestFinished(() => opened.mockRestore());
  const changes = [
    () => {},
    () => writeFiles(top, { 'cache/a/commands/c1.md': 'edited' }),
    () => writeFiles(top, { 'cache/a/hooks/hooks.json': { hooks: createHooks('Stop', 'true') } }),
    () => fs.rmSync(path.join(top, 'cache/a/commands/c2.md')),
    () => writeFiles(top, { 'cache/a/notes/x.md': 'now there' }),
    () => writeFiles(top, createPluginFiles('cache/late', {})),
    () => fs.writeFileSync(path.join(memories, fs.readdirSync(memories)[0]), '{"stamps": ['),
  ];
  for (const change of changes) {
    change();
    const fresh = await resolveLinks(link, project);
    expect(await resolveLinks(link, project, { program })).toEqual(fresh);
    opened.mockClear();
    expect(await resolveLinks(link, project, { program })).toEqual(fresh);
    expect(opened.mock.calls.filter(([file]) => String(file).includes('/cache/'))).toEqual([]);
  }
  expect(JSON.stringify(readFiles(memories))).not.toContain('hunter2');
});

describe('links', () => {
  const createTwoPluginMachine = () =>
    createMachine((top) => ({
      ...createCachedPlugins('a', 'b'),
      ...createHostState(top, '.claude', { a: {}, b: {} }, enablePlugins('a', 'b')),
      ...createPluginFiles('work/a', {}),
    }));

  test("no plugin loads twice through the user's link, the project's and a converted copy", async () => {
    const { project, folders, start } = createTwoPluginMachine();
    await linkOpenCode({ project });
    await linkOpenCode({ project, scope: 'project' });
    expect([(await start('project')).ids, (await start('user')).ids]).toEqual([['a@m', 'b@m'], []]);
    await linkOpenCode({ project, folders: ['a'] });
    expect([(await start('project')).ids, (await start('user')).ids]).toEqual([['a@inline'], ['b@m']]);
    writeFiles(folders.project, { 'plugport/b/plugport.json': {} });
    expect(await start('user')).toMatchObject({ ids: [], codes: ['plugin-shadowed', 'linked-converted'] });
  });

  test('enabled flags keep the directories and persist across relinking, and the nearest link takes precedence', async () => {
    const { project, start } = createTwoPluginMachine();
    await linkOpenCode({ project, disable: ['b@m'] });
    await linkOpenCode({ project });
    expect((await start()).ids).toEqual(['a@m']);
    await linkOpenCode({ project, folders: ['a'] });
    await linkOpenCode({ project, enable: ['b'] });
    expect([(await start('project')).ids, (await start('user')).ids]).toEqual([['a@inline'], ['b@m']]);
    expect(await linkOpenCode({ project, disable: ['typo'] })).toMatchObject({
      linked: false,
      diagnostics: [{ code: 'name-unknown' }],
    });
  });

  test('a marketplace provides its local plugins, each in its own format, and fetches nothing', async () => {
    const { project, start } = createMachine(() => ({
      'work/m/.claude-plugin/marketplace.json': {
        name: 'm',
        plugins: [
          ...['a', 'z', 'gone'].map((name) => ({ name, source: `./${name}` })),
          { name: 'far', source: { source: 'github', repo: 'o/r' } },
        ],
      },
      ...createPluginFiles('work/m/a', {}),
      'work/m/z/.zcode-plugin/plugin.json': { name: 'z' },
    }));
    await linkOpenCode({ project, folders: ['m'] });
    const { mounted, codes } = await start('project');
    expect([mounted.map(({ plugin: { format } }) => format), codes]).toEqual([
      ['claude', 'zcode'],
      ['linked-folder-missing', 'linked-remote'],
    ]);
  });

  test('a Codex skill that a sidecar file hides from the model stays hidden', async () => {
    const { project, start } = createMachine(() => ({
      'work/x/.codex-plugin/plugin.json': { name: 'x' },
      'work/x/skills/s/SKILL.md': '---\nname: s\ndescription: d\n---\ns',
      'work/x/skills/s/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
    }));
    await linkOpenCode({ project, folders: ['x'] });
    expect((await start('project')).mounted[0].plugin.skills[0].invocation.model).toBe(false);
  });

  test('the report lists the differences in OpenCode, and omits a mapped model', async () => {
    const hooks = {
      ...createHooks('PreToolUse', { type: 'mcp_tool', server: 's', tool: 't' }),
      ...createHooks('TeammateIdle', 'true'),
    };
    const { project, start } = createMachine(() =>
      createPluginFiles('work/a', { hooks }, { 'agents/r.md': '---\ndescription: d\nmodel: opus\n---\nr' }),
    );
    const { diagnostics } = await linkOpenCode({ project, folders: ['a'] });
    expect(diagnostics.map(({ code, file }) => `${code} ${path.relative(project, file)}`).sort()).toEqual([
      'hook-unsupported a/.claude-plugin/plugin.json',
      'linked-guard-blocks a/.claude-plugin/plugin.json',
      'model-unmapped a/agents/r.md',
    ]);
    expect((await linkOpenCode({ project, models: { opus: 'mock/m' } })).diagnostics).toHaveLength(2);
    expect((await start('project')).mounted[0].plugin.agents[0].model).toEqual({ format: 'opencode', name: 'mock/m' });
  });

  test('a link file that is reached through a symlink is not treated as its own duplicate', async () => {
    const { top, project, folders } = createTwoPluginMachine();
    await linkOpenCode({ project });
    const { settings } = readLink(folders.user)!;
    const program = path.join(top, 'dotfiles/link.js');
    writeFiles(top, { 'dotfiles/link.js': fs.readFileSync(path.join(folders.user, LINK_FILE)) });
    fs.rmSync(path.join(folders.user, LINK_FILE));
    fs.symlinkSync(program, path.join(folders.user, LINK_FILE));
    const own = { directory: top, settings };
    expect((await resolveLinks(own, project, { program })).plugins.map(({ link }) => link === own)).toEqual([
      true,
      true,
    ]);
  });

  test('a link defers only to a converted copy that its OpenCode version loads', async () => {
    const { top, project, folders } = createTwoPluginMachine();
    await linkOpenCode({ project });
    writeFiles(top, { '.opencode/plugport/a/plugport.json': {}, 'home/.opencode/plugport/b/plugport.json': {} });
    const getStates = async (version: 1 | 2) =>
      (await resolveLinks(readLink(folders.user)!, project, { version })).plugins.map(({ state }) => state);
    expect([await getStates(1), await getStates(2)]).toEqual([
      ['active', 'converted'],
      ['converted', 'active'],
    ]);
  });

  test("a project's link moves with the project", async () => {
    const { top, project } = createTwoPluginMachine();
    await linkOpenCode({ project, folders: ['a'] });
    const moved = path.join(top, 'moved');
    fs.renameSync(project, moved);
    expect((await resolveLinks(readLink(path.join(moved, '.opencode'))!, moved)).plugins).toMatchObject([
      { root: `${moved}/a` },
    ]);
  });

  test('an edited, foreign or newer file is neither replaced nor removed without force', async () => {
    const { project, folders } = createTwoPluginMachine();
    const file = path.join(folders.user, LINK_FILE);
    await linkOpenCode({ project });
    fs.appendFileSync(file, '// mine');
    expect((await linkOpenCode({ project })).diagnostics).toMatchObject([{ code: 'output-conflict' }]);
    expect((await unlinkOpenCode({ project })).remaining).toEqual([file]);
    fs.writeFileSync(file, 'const PLUGPORT_LINK = {"linkVersion": 99};\n');
    expect((await linkOpenCode({ project })).diagnostics).toMatchObject([{ code: 'link-unreadable' }]);
    expect(await linkOpenCode({ project, force: true })).toMatchObject({ linked: true });
  });

  test('the commands create a link, reject a non-plugin, and leave no files after unlinking', () => {
    const { top, project } = createMachine(() => ({
      ...createPluginFiles('work/a', {}),
      'work/oc/.opencode/commands/c.md': 'c',
      'work/no/x.txt': '',
    }));
    const runCommand = (...args: string[]) => runPlugport(args, { cwd: project });
    const before = readFiles(top);
    for (const [directory, code] of [
      ['nowhere', 'source-missing'],
      ['no', 'no-plugin'],
      ['oc', 'link-not-plugin'],
    ]) {
      expect(runCommand('link', 'opencode', 'a', directory)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(`[${code}]`),
      });
    }
    expect([runCommand('link', 'claude').code, runCommand('link', 'opencode', 'a', '--dry-run').code]).toEqual([2, 0]);
    expect(readFiles(top)).toEqual(before);
    expect(runCommand('link', 'opencode', 'a')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/on +a@inline/),
    });
    const text = fs.readFileSync(path.join(project, '.opencode', LINK_FILE), 'utf8');
    const imported = Array.from(text.matchAll(/(?:\bfrom ?|\bimport\()["']([\w@/:.-]+)["'][;)]/g), ([, name]) => name);
    expect([imported.length > 0, imported.filter((name) => !isBuiltin(name))]).toEqual([true, []]);
    expect([runCommand('unlink', 'opencode').code, runCommand('unlink', 'opencode').code]).toEqual([0, 0]);
    expect(readFiles(top)).toEqual(before);
  });
});

test('an empty path does not link the current directory', async () => {
  const { project } = createMachine(() => createPluginFiles('work', {}));
  const { linked, diagnostics } = await linkOpenCode({ project, folders: [''] });
  expect([linked, diagnostics]).toMatchObject([false, [{ code: 'source-missing' }]]);
});

describe('a linked directory with defaultEnabled: false', () => {
  const createPlugin = (name: string, manifest: object): Files => ({
    [`work/${name}/.claude-plugin/plugin.json`]: { name, ...manifest },
    [`work/${name}/commands/a.md`]: 'A',
  });
  const off = createPlugin('off', { defaultEnabled: false });

  test('is disabled until it is passed to --enable', async () => {
    const { project, start } = createMachine(() => off);
    expect((await linkOpenCode({ project, folders: ['off'] })).plugins).toMatchObject([{ state: 'disabled' }]);
    expect((await start('project')).ids).toEqual([]);
    await linkOpenCode({ project, enable: ['off'] });
    expect((await start('project')).ids).toEqual(['off@inline']);
  });

  test('is enabled by an enabled plugin that depends on it', async () => {
    const { project, start } = createMachine(() => ({ ...off, ...createPlugin('user', { dependencies: ['off'] }) }));
    await linkOpenCode({ project, folders: ['off', 'user'] });
    expect((await start('project')).ids).toEqual(['off@inline', 'user@inline']);
  });

  test('loads if the user has enabled it in its host', async () => {
    const { project, start } = createMachine((top) => ({
      ...off,
      ...createHostState(top, '.claude', { off: { installPath: `${top}/work/off` } }, enablePlugins('off')),
    }));
    await linkOpenCode({ project });
    expect((await start()).ids).toEqual(['off@m']);
  });
});
