import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HOSTS } from '../../../src/formats/registry.ts';
import { readPlugins, serializeIr } from '../../../src/index.ts';
import { createRuntime } from '../../../src/runtime.ts';
import { createEmptyPlugin, createFileLocation } from '../../../src/ir/constructors.ts';
import { resolveLoadOrder } from '../../../src/runtime/library/load-order.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';
import { createHooks, createPluginFiles, createTestRuntime } from '../runtime/library/plugins.ts';

const start = { name: 'SessionStart', sessionId: 's', fields: { source: 'startup' } };

describe('which plugins load', () => {
  test("the user's setting overrides the plugin's default, which overrides the global default", async () => {
    const { states } = await createTestRuntime(
      {
        ...createPluginFiles('plain', {}),
        ...createPluginFiles('shy', { defaultEnabled: false }),
        ...createPluginFiles('both', {}),
      },
      {
        builtins: [
          { name: 'on' },
          { name: 'off', defaultEnabled: false },
          { name: 'wanted', defaultEnabled: false },
          { name: 'unwanted' },
          { name: 'hidden', isAvailable: () => false },
        ],
        enabled: { 'wanted@builtin': true, unwanted: false, hidden: true, both: true, 'both@inline': false },
      },
    );
    expect(states()).toEqual({
      'plain@inline': 'active',
      'shy@inline': 'disabled',
      'both@inline': 'disabled',
      'on@builtin': 'active',
      'off@builtin': 'disabled',
      'wanted@builtin': 'active',
      'unwanted@builtin': 'disabled',
    });
  });

  test('a directory overrides a built-in of the same name until disabled by id; disabling by name disables both', async () => {
    const { runtime, states, codes } = await createTestRuntime(
      createPluginFiles('p', {}, { 'commands/c.md': 'folder' }),
      {
        builtins: [{ name: 'p', commands: { c: 'built in' } }],
      },
    );
    expect([states(), codes()]).toEqual([{ 'p@inline': 'active', 'p@builtin': 'shadowed' }, ['plugin-shadowed']]);
    expect((await runtime.expand('c')).text).toBe('folder');
    await runtime.disable('p@inline');
    expect((await runtime.expand('c')).text).toBe('built in');
    await runtime.disable('p');
    expect(runtime.commands.list()).toEqual([]);
    await expect(runtime.enable('pp')).rejects.toMatchObject({ diagnostic: { code: 'name-unknown' } });
  });

  test('errors are collected, and the valid plugins load', async () => {
    const { runtime, project, states, codes } = await createTestRuntime(
      {
        'broken/.claude-plugin/plugin.json': '{"name": ',
        'broken/commands/c.md': 'never',
        ...createPluginFiles(
          'partly',
          {},
          { '.mcp.json': '{', 'commands/bad.md': Buffer.from([0xff, 0xfe]), 'commands/ok.md': 'ok' },
        ),
        'empty/notes.txt': '',
      },
      {
        plugins: ['broken', 'owner/repo', 'empty', { ir: { name: 'odd' } as never }, 'partly'],
        builtins: [{ name: 'thrower', isAvailable: () => JSON.parse('{') }, { name: 'fine' }],
      },
    );
    expect(states()).toEqual({ 'partly@inline': 'active', 'fine@builtin': 'active' });
    expect(runtime.commands.list().map(({ name }) => name)).toEqual(['partly:ok']);
    expect(codes().sort()).toEqual([
      'file-not-text',
      'json-invalid',
      'json-invalid',
      'no-plugin',
      ...Array(3).fill('plugin-load-failed'),
      'source-missing',
    ]);
    expect(runtime.diagnostics[0].file).toBe(path.join(project, 'broken/.claude-plugin/plugin.json'));
  });

  test('IR runs its scripts from a directory that is removed when the runtime closes', async () => {
    const source = createTemporaryDirectory(
      createPluginFiles(
        'p',
        { hooks: createHooks('SessionStart', '"${CLAUDE_PLUGIN_ROOT}/hi.sh"') },
        { 'hi.sh': '#!/bin/sh\necho hi' },
      ),
    );
    const { diagnostics: _none, ...ir } = await readPlugins(path.join(source, 'p'));
    const file = path.join(createTemporaryDirectory({ 'p.json': await serializeIr(ir) }), 'p.json');
    fs.rmSync(source, { recursive: true });
    for (const given of [file, { ir: ir.plugins[0] }]) {
      const { runtime } = await createTestRuntime({}, { plugins: [given] });
      expect(runtime.diagnostics).toEqual([]);
      const { root } = runtime.plugins[0];
      expect((await runtime.dispatch(start)).context).toEqual(['hi']);
      await runtime.close();
      expect(fs.existsSync(root)).toBe(false);
    }
  });

  test('the store provides installed plugins with their saved state, only while they match the trusted content', async () => {
    const home = createTemporaryDirectory();
    const names = ['kept', 'off', 'beaten', 'edited'];
    const cwd = createTemporaryDirectory(
      Object.assign({}, ...names.map((name) => createPluginFiles(name, {}, { 'commands/c.md': 'installed' }))),
    );
    const runCommand = (...args: string[]) =>
      expect(runPlugport(args, { cwd, env: { PLUGPORT_HOME: home } }).code).toBe(0);
    for (const name of names) runCommand('install', `./${name}`, '--trust', '--scope', 'user');
    runCommand('disable', 'off');
    const first = await createTestRuntime({}, { home });
    writeFiles(first.runtime.plugins.find(({ name }) => name === 'edited')!.root, { 'commands/c.md': 'changed' });

    const { runtime, states, codes } = await createTestRuntime(
      createPluginFiles('beaten', {}, { 'commands/c.md': 'local' }),
      { home },
    );
    expect(states()).toEqual({
      'beaten@inline': 'active',
      'kept@local': 'active',
      'off@local': 'disabled',
      'beaten@local': 'shadowed',
    });
    expect([codes(), (await runtime.expand('beaten:c')).text]).toEqual([
      ['package-changed', 'plugin-shadowed'],
      'local',
    ]);
    expect((await createTestRuntime({}, { home, store: false })).states()).toEqual({});
  });

  test('Codex and Agent Plugins load without conversion', async () => {
    const skill = '---\nname: s\ndescription: d\n---\nbody';
    const { runtime } = await createTestRuntime({
      'x/.codex-plugin/plugin.json': { name: 'x' },
      'x/skills/s/SKILL.md': skill,
      'y/plugin.json': { $schema: HOSTS['agent-plugins'].dialect.layout!.manifestSchema, name: 'y' },
      'y/skills/s/SKILL.md': skill,
    });
    expect(runtime.plugins.map(({ definition }) => definition.format)).toEqual(['codex', 'agent-plugins']);
    expect(runtime.skills.list().map(({ name }) => name)).toEqual(['x:s', 'y:s']);
  });

  test("OpenCode's custom tools are served, and a plugin whose guard needs OpenCode is not loaded", async () => {
    const { runtime, states, codes } = await createTestRuntime({
      'a/.opencode/tools/twice.ts': `export default {
        description: 'Doubles', args: { n: { type: 'number' } }, execute: async ({ n }: { n: number }) => String(n * 2) };`,
      'b/.opencode/plugins/guard.ts': `export const Guard = async ({ client }) => ({
        'tool.execute.before': async () => { if (await client.session.list()) throw new Error('no'); } });`,
    });
    expect([states(), codes()]).toEqual([{ 'a@project': 'active' }, ['code-needs-host', 'plugin-load-failed']]);
    const [twice] = await runtime.mcpTools();
    expect((await twice.call({ n: 21 })).text).toBe('42');
  });

  test('reload rereads plugins, re-evaluates built-ins and keeps the enabled flags', async () => {
    let available = false;
    const { runtime, project, states } = await createTestRuntime(
      { ...createPluginFiles('p', {}, { 'commands/c.md': 'old' }), ...createPluginFiles('q', {}) },
      { builtins: [{ name: 'b', isAvailable: () => available }] },
    );
    const { commands } = runtime;
    const stale = commands.get('c');
    await runtime.disable('q');
    writeFiles(project, { 'p/commands/c.md': 'new', 'p/commands/d.md': 'more' });
    available = true;
    await Promise.all([runtime.reload(), runtime.reload()]);
    expect(states()).toEqual({ 'p@inline': 'active', 'b@builtin': 'active', 'q@inline': 'disabled' });
    expect([(await runtime.expand('c')).text, commands.list().length]).toEqual(['new', 2]);
    await expect(runtime.expand(stale)).rejects.toThrow('p:c');
    await Promise.all([runtime.reload(), runtime.close()]);
    expect(runtime.plugins).toEqual([]);
  });
});

describe('dependencies', () => {
  const createEchoPlugin = (name: string, manifest: object = {}) =>
    createPluginFiles(name, { ...manifest, hooks: createHooks('SessionStart', `echo ${name}`) });

  test('load first, and disable their dependants when disabled', async () => {
    const { runtime, states, codes } = await createTestRuntime({
      ...createEchoPlugin('app', { dependencies: [{ name: 'lib', version: '^1.2' }] }),
      ...createEchoPlugin('lib', { version: '1.4.0' }),
      ...createEchoPlugin('other'),
    });
    const getContext = async () => (await runtime.dispatch(start)).context;
    expect(await getContext()).toEqual(['lib', 'app', 'other']);
    await runtime.disable('lib');
    expect([states()['app@inline'], codes(), await getContext()]).toEqual(['blocked', ['dependency-unmet'], ['other']]);
    await runtime.enable('lib');
    expect([codes(), await getContext()]).toEqual([[], ['lib', 'app', 'other']]);
  });

  test('cycles, missing dependencies and version mismatches are reported', async () => {
    const { runtime } = await createTestRuntime({
      ...createPluginFiles('behind', { dependencies: ['a'] }),
      ...createPluginFiles('a', { dependencies: ['b'] }),
      ...createPluginFiles('b', { dependencies: ['a'] }),
      ...createPluginFiles('lonely', { dependencies: ['nobody'] }),
      ...createPluginFiles('picky', { dependencies: [{ name: 'lib', version: '^2' }] }),
      ...createPluginFiles('lib', { version: '1.0.0' }),
    });
    expect(runtime.plugins.filter(({ state }) => state === 'active').map(({ name }) => name)).toEqual(['lib']);
    expect(Object.fromEntries(runtime.diagnostics.map(({ plugin: name, code }) => [name, code]))).toEqual({
      a: 'dependency-loop',
      b: 'dependency-loop',
      behind: 'dependency-unmet',
      lonely: 'dependency-unmet',
      picky: 'dependency-unmet',
    });
  });

  const resolveGraph = (graph: number[][]) => {
    const location = createFileLocation('.');
    const candidates = graph.map((needs, index) => ({
      id: String(index),
      tier: 'plugin' as const,
      root: '',
      plugin: {
        ...createEmptyPlugin(String(index), 'claude', location),
        dependencies: needs.map((n) => ({ name: String(n), place: location })),
      },
    }));
    return resolveLoadOrder(candidates, { getEnabledFlag: () => undefined });
  };

  test('exactly the plugins with a valid order load, and each other one has a reason', async () => {
    const graphs = fc.array(fc.array(fc.nat(8), { maxLength: 2 }), { maxLength: 8 });
    const property = fc.property(graphs, (graph) => {
      const { active, inactive, diagnostics } = resolveGraph(graph);
      const order = active.map(({ id }) => Number(id));
      order.forEach((id, at) => expect(order.slice(0, at)).toEqual(expect.arrayContaining(graph[id])));
      for (const { id } of inactive.keys()) expect(graph[Number(id)].every((need) => order.includes(need))).toBe(false);
      expect([active.length + inactive.size, diagnostics.length]).toEqual([graph.length, inactive.size]);
    });
    await fc.assert(property, { seed: 6, numRuns: 500 });
  });

  test('a chain of 20,000 does not overflow the stack', () => {
    const { active } = resolveGraph(Array.from({ length: 20_000 }, (_, index) => (index < 19_999 ? [index + 1] : [])));
    expect([active.length, active[0].id]).toEqual([20_000, '19999']);
  });
});

describe('names', () => {
  test('a bare name or an alias resolves unless it is ambiguous', async () => {
    const { runtime } = await createTestRuntime({
      ...createPluginFiles('a', {}, { 'commands/same.md': 'a', 'commands/git/own.md': '---\nname: mine\n---\nown' }),
      'n/plugin.json': { name: 'n', version: '1.0.0' },
      'n/commands/same.md': '---\naliases: [s]\n---\nn',
    });
    const names = ['/a:same', 'git:own', 'mine', 'a:mine', 's', 'plugin:n:same', 'same', 'constructor'];
    expect(names.map((name) => runtime.commands.find(name)?.name)).toEqual([
      'a:same',
      ...Array(3).fill('a:git:own'),
      'n:same',
      'n:same',
      undefined,
      undefined,
    ]);
    await expect(runtime.expand('same')).rejects.toMatchObject({ diagnostic: { code: 'name-ambiguous' } });
    await runtime.disable('n');
    expect(runtime.commands.get('same').name).toBe('a:same');
  });

  test('tier precedence is project, plugin, user, built-in, and no alias shadows a real name', async () => {
    const commands = (directory: string, names: string[]) =>
      Object.fromEntries(names.map((n) => [`${directory}/commands/${n}.md`, n]));
    const { runtime } = await createTestRuntime(
      {
        ...commands('one/same/.claude', ['a']),
        ...createPluginFiles('p', {}, { 'commands/sly.md': '---\nname: d\n---\nsly' }),
        ...commands('p', ['a', 'b']),
        ...commands('two/same/.claude', ['a', 'b', 'c']),
      },
      {
        plugins: [{ path: 'two/same', tier: 'user' }, 'p', 'one/same'],
        builtins: [{ name: 'core', commands: { a: '', b: '', c: '', d: '' } }],
      },
    );
    expect(['a', 'b', 'c', 'd'].map((name) => runtime.commands.get(name).tier)).toEqual([
      'project',
      'plugin',
      'user',
      'builtin',
    ]);
  });
});

test('every kind of contribution is added and removed with its plugin', async () => {
  const manifest = {
    hooks: createHooks('Stop', 'true'),
    mcpServers: { m: { command: 'x' } },
    lspServers: { l: { command: '${CLAUDE_PLUGIN_ROOT}/ls', extensionToLanguage: { '.x': 'x' } } },
  };
  const { runtime, project } = await createTestRuntime(
    createPluginFiles('p', manifest, {
      'commands/c.md': 'c',
      'skills/s/SKILL.md': 's',
      'agents/a.md': 'In ${CLAUDE_PLUGIN_ROOT}',
      'output-styles/o.md': 'o',
      'bin/tool': '#!/bin/sh',
      'settings.json': { agent: 'a' },
    }),
  );
  const { commands, skills, agents, outputStyles, mcpServers, lspServers } = runtime;
  const listContributions = () => [
    ...[commands, skills, agents, outputStyles, mcpServers, lspServers].flatMap((one) =>
      one.list().map(({ name }) => name),
    ),
    ...runtime.hooks.map(({ name }) => name),
    ...runtime.binPaths,
    ...Object.keys(runtime.settings),
  ];
  const expected = ['p:c', 'p:s', 'p:a', 'p:o', 'p:m', 'p:l', 'p:Stop', path.join(project, 'p/bin'), 'agent'];
  expect(listContributions()).toEqual(expected);
  expect(runtime.render(agents.get('a'))).toBe(`In ${project}/p`);
  const launch = runtime.launchOf(lspServers.get('l'));
  expect(launch).toMatchObject({ command: `${project}/p/ls`, cwd: project });
  const done = runtime.disable('p');
  expect([listContributions(), launch.signal.aborted]).toEqual([[], true]);
  await done;
  await runtime.enable('p');
  expect(listContributions()).toEqual(expected);
});

describe('an untyped caller', () => {
  test('can pass one path instead of a list, and gets a diagnostic for an invalid entry', async () => {
    const directory = path.join(createTemporaryDirectory(createPluginFiles('one', {})), 'one');
    const lone = await createRuntime({ plugins: directory, store: false });
    expect(lone.plugins.map(({ name }) => name)).toEqual(['one']);
    const holed = await createRuntime({ plugins: [undefined], store: false });
    expect(holed.diagnostics).toMatchObject([{ code: 'plugin-load-failed' }]);
  });

  test('can implement `isAvailable` asynchronously', async () => {
    const runtime = await createRuntime({ builtins: [{ name: 'a', isAvailable: async () => false }], store: false });
    expect(runtime.plugins).toEqual([]);
  });
});

test('an empty path does not resolve to the project', async () => {
  const files = { '.claude/settings.json': { hooks: createHooks('SessionStart', 'true') } };
  const { runtime, codes } = await createTestRuntime(files, { plugins: [''] });
  expect([runtime.hooks, codes()]).toEqual([[], ['source-missing']]);
});

test('a missing project directory is reported', async () => {
  const project = `${createTemporaryDirectory()}/moved`;
  const { runtime } = await createTestRuntime({}, { project });
  expect(runtime.diagnostics).toMatchObject([{ code: 'source-missing', file: project }]);
});
