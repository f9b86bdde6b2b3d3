// Which files a build generates for each target, and which it shares with the source.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { build } from '../../../src/build/build.ts';
import { FORMATS } from '../../../src/ir/format.ts';
import { createTemporaryDirectory, readFiles, REPO, writeFiles } from '../../support/files.ts';
import { buildPlugin, createHooks, createSkill, GUARD, listErrorCodes, readJson } from './support.ts';

const listCodes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

describe('a shared plugin root', () => {
  it('needs only manifests for skills that are right as they are', async () => {
    const { directory, generated, result } = await buildPlugin(
      {},
      { targets: ['codebuddy', 'zcode', 'codex', 'opencode'] },
    );
    expect(generated).toEqual([
      '.agents/plugins/marketplace.json',
      '.claude-plugin/marketplace.json',
      '.codebuddy-plugin/marketplace.json',
      '.codebuddy-plugin/plugin.json',
      '.codex-plugin/plugin.json',
      '.zcode-plugin/plugin.json',
      'package.json',
      'plugport/opencode/index.mjs',
      'plugport/opencode/plugport/bridge.mjs',
      'plugport/opencode/plugport/tides/plugport.json',
    ]);
    expect(readJson(directory, 'package.json')).not.toHaveProperty('type');
    expect(readJson(directory, 'plugport/opencode/plugport/tides/plugport.json')).toMatchObject({
      root: '../..',
      skills: [{ file: '../../skills/charts/SKILL.md', source: true }],
    });
    expect(result.targets.map(({ to }) => to)).toEqual(['claude', 'codebuddy', 'zcode', 'opencode', 'codex']);
  });

  it('generates a changed skill alone, and points it at the files of the source', async () => {
    const skill = createSkill('depths', 'Read ${CLAUDE_SKILL_DIR}/table.txt.');
    const { contents } = await buildPlugin(
      { 'skills/depths/SKILL.md': skill, 'skills/depths/table.txt': '7' },
      { targets: ['zcode'], overrides: { zcode: { skills: { depths: { description: 'Other' } } } } },
    );
    expect(Object.keys(contents).filter((file) => file.startsWith('plugport/zcode/'))).toEqual([
      'plugport/zcode/skills/depths/SKILL.md',
    ]);
    const [, suffix] = /\$\{CLAUDE_SKILL_DIR\}(\S+)\./.exec(contents['plugport/zcode/skills/depths/SKILL.md']);
    expect(path.posix.join('plugport/zcode/skills/depths', suffix)).toBe('skills/depths/table.txt');
  });

  it('lists reused and generated skills together, and disables a directory that the host would convert', async () => {
    const { directory } = await buildPlugin(
      { 'commands/plain.md': '---\ndescription: Plain\n---\nDo it.\n' },
      { targets: ['codex'] },
    );
    expect(readJson(directory, '.codex-plugin/plugin.json')).toMatchObject({
      skills: ['./skills/charts', './plugport/codex/skills/plain'],
      commands: [],
    });
  });

  it('runs a guard through one shim for all hosts', async () => {
    const manifest = { name: 'tides', hooks: './hooks/guards.json' };
    const { directory, generated } = await buildPlugin(
      {
        '.claude-plugin/plugin.json': manifest,
        'hooks/guards.json': GUARD['hooks/hooks.json'],
        'hooks/guard.sh': GUARD['hooks/guard.sh'],
      },
      { targets: ['codebuddy', 'zcode', 'codex'] },
    );
    expect(generated.filter((file) => file.endsWith('.cjs'))).toEqual(['plugport/shim.cjs']);
    for (const host of ['codebuddy', 'zcode', 'codex']) {
      const { command } = readJson(directory, readJson(directory, `.${host}-plugin/plugin.json`).hooks).hooks
        .PreToolUse[0].hooks[0];
      const payload = {
        hook_event_name: 'PreToolUse',
        session_id: 's',
        cwd: directory,
        tool_name: 'Bash',
        tool_input: { command: 'ls' },
      };
      const env = { PATH: process.env.PATH, HOME: createTemporaryDirectory(), CLAUDE_PLUGIN_ROOT: directory };
      const { stdout, stderr } = spawnSync('sh', ['-c', command], {
        input: JSON.stringify(payload),
        env,
        encoding: 'utf8',
      });
      expect(stdout + stderr, host).toContain('refused');
    }
  });

  it('reports a session hook that a host loads without its port, and does not add a second one', async () => {
    const { directory, result, generated } = await buildPlugin(
      { ...GUARD, 'hooks/hooks.json': createHooks('SessionStart') },
      { targets: ['codebuddy'] },
    );
    expect(readJson(directory, '.codebuddy-plugin/plugin.json')).not.toHaveProperty('hooks');
    expect(generated.filter((file) => file.startsWith('plugport/'))).toEqual([]);
    expect(result.targets[1].plugins[0].components).toContainEqual(
      expect.objectContaining({ kind: 'hook', fate: 'partial', codes: ['loaded-unported'] }),
    );
  });
});

describe('a literal credential in a script', () => {
  const TOKEN = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
  const SCRIPT = { 'scripts/fetch.js': `const token = '${TOKEN}';\n` };

  it('causes no copy, since a host that shares the directory has the script anyway', async () => {
    const { result } = await buildPlugin(SCRIPT, { targets: ['codex', 'opencode'] });
    expect(result.targets.map(({ plugins }) => plugins[0].selfContained)).toEqual([false, false, false]);
    expect(listCodes(result)).not.toContain('credential-in-script');
  });

  it('is written to a copy only if `keepCredentials` names it', async () => {
    const config = { targets: ['neo'] };
    const { result, contents } = await buildPlugin(SCRIPT, config);
    expect(contents['plugport/neo/scripts/fetch.js']).not.toContain(TOKEN);
    const { args, hint } = result.diagnostics.find(({ code }) => code === 'credential-in-script');
    expect(hint).toContain('`keepCredentials` in plugport.config.json');
    const kept = await buildPlugin(SCRIPT, { ...config, keepCredentials: [args.variable] });
    expect(kept.contents['plugport/neo/scripts/fetch.js']).toContain(TOKEN);
  });
});

describe('a skill that must differ for a host that cannot skip it', () => {
  const DEPTHS = {
    'skills/depths/SKILL.md': '---\nname: depths\ndescription: Depths\nallowed-tools: Read Grep\n---\nUse ${DEPTH}.\n',
  };
  const PORT = 'plugport/codebuddy-depths/SKILL.md';

  it('is generated where it takes precedence, and reported under its qualified name', async () => {
    const { directory, result, generated, contents } = await buildPlugin(DEPTHS, { targets: ['codebuddy'] });
    expect(generated.filter((file) => file.endsWith('SKILL.md'))).toEqual([PORT]);
    expect(contents[PORT]).not.toContain('${DEPTH}');
    expect(readJson(directory, '.codebuddy-plugin/plugin.json').skills).toEqual(['./plugport/codebuddy-depths']);
    expect(result.targets[1].plugins[0].components).toMatchObject([
      { as: 'charts', fate: 'exact' },
      { as: 'tides:depths', fate: 'partial', codes: expect.arrayContaining(['skill-shadowed']) },
    ]);
  });

  it('has a hook, beside the ported ones, that replaces the path in its calls', async () => {
    const { directory } = await buildPlugin(
      {
        ...DEPTHS,
        '.claude-plugin/plugin.json': { name: 'tides', hooks: './hooks/guards.json' },
        'hooks/guards.json': GUARD['hooks/hooks.json'],
        'hooks/guard.sh': GUARD['hooks/guard.sh'],
      },
      { targets: ['codebuddy'] },
    );
    const [portedHooks, { PreToolUse }] = readJson(directory, '.codebuddy-plugin/plugin.json').hooks;
    expect(portedHooks).toBe('./plugport/codebuddy/hooks.json');
    const runHook = (input: object, root = directory) =>
      spawnSync('sh', ['-c', PreToolUse[0].hooks[0].command], {
        input: JSON.stringify({ tool_input: input }),
        env: { PATH: process.env.PATH, CLAUDE_PLUGIN_ROOT: root },
        encoding: 'utf8',
      });
    const call = { skill: 'tides:depths', args: 'Dover', path: `${directory}/skills/depths/SKILL.md` };
    expect(JSON.parse(runHook(call).stdout).hookSpecificOutput).toEqual({
      hookEventName: 'PreToolUse',
      updatedInput: { ...call, path: `${directory}/${PORT}` },
    });
    expect(runHook({ skill: 'charts', args: 'tides:depths' })).toMatchObject({ status: 0, stdout: '' });
    expect(runHook(call, createTemporaryDirectory()).status).toBe(2);
  });

  it.each([
    ['its description differs', {}, { skills: { depths: { description: 'Other' } } }],
    ['an override replaces the hooks', {}, { manifest: { hooks: './own.json' } }],
    ['an override replaces the skills', {}, { manifest: { skills: ['./own'] } }],
    [
      'it is user-only, and a prompt tells users to type its name',
      {
        'skills/depths/SKILL.md':
          '---\nname: depths\ndescription: Depths\ndisable-model-invocation: true\n---\nUse ${DEPTH}.\n',
        'commands/go.md': 'Then run /tides:depths.',
      },
      {},
    ],
    [
      'its directory has another SKILL.md',
      { 'skills/depths/SKILL.md': createSkill('depths'), 'skills/depths/a/SKILL.md': 'An example' },
      {},
    ],
  ])('causes a copy if %s', async (_, files, codebuddy) => {
    const { result, generated } = await buildPlugin(
      { ...DEPTHS, ...files },
      { targets: ['codebuddy'], overrides: { codebuddy } },
    );
    expect(result.targets[1].plugins).toMatchObject([{ directory: 'plugport/codebuddy' }]);
    expect(listCodes(result)).not.toContain('skill-shadowed');
    expect(generated).not.toContain(PORT);
  });

  it('is then loaded unported with selfContained false', async () => {
    const { result, generated } = await buildPlugin(DEPTHS, {
      targets: ['codebuddy'],
      overrides: { codebuddy: { selfContained: false, skills: { depths: { description: 'Other' } } } },
    });
    expect(listCodes(result)).toContain('loaded-unported');
    expect(generated.filter((file) => file.endsWith('SKILL.md'))).toEqual([]);
  });
});

describe('a self-contained copy', () => {
  it.each(['PreToolUse', 'PostToolUse', 'Stop'])(
    'replaces a root whose %s hook the host cannot skip',
    async (event) => {
      const { directory, contents } = await buildPlugin(
        { ...GUARD, 'hooks/hooks.json': createHooks(event) },
        { targets: ['codebuddy'] },
      );
      expect(readJson(directory, '.codebuddy-plugin/marketplace.json').plugins[0].source).toBe('./plugport/codebuddy');
      expect(contents['plugport/codebuddy/hooks/hooks.json']).toContain('plugport-shim.cjs');
      expect(contents).not.toHaveProperty(['.codebuddy-plugin/plugin.json']);
    },
  );

  it('omits documents and tests, unless the plugin names them', async () => {
    const files = {
      'docs/a.md': 'a',
      'tests/a.sh': 'a',
      'scripts/release.sh': 'sh ./tests/a.sh .bump.json',
      'scripts/check.sh': 'cat "$CLAUDE_PLUGIN_ROOT/CHANGELOG.md"',
      '.bump.json': { files: ['README.md'] },
      'CHANGELOG.md': 'a',
      LICENSE: 'MIT',
      'skills/help/SKILL.md': createSkill('help', 'Read ${CLAUDE_PLUGIN_ROOT}/docs/a.md, and run check.sh'),
    };
    const { generated } = await buildPlugin(files, {
      targets: ['codebuddy'],
      overrides: { codebuddy: { selfContained: true } },
    });
    expect(generated.flatMap((file) => /^plugport\/codebuddy\/(.*)/.exec(file)?.[1] ?? [])).toEqual([
      '.bump.json',
      '.codebuddy-plugin/plugin.json',
      'CHANGELOG.md',
      'LICENSE',
      'docs/a.md',
      'scripts/check.sh',
      'scripts/release.sh',
      'skills/charts/SKILL.md',
      'skills/help/SKILL.md',
    ]);
  });

  it("has a marketplace of its own where the source's would hide it", async () => {
    const { directory, result } = await buildPlugin(GUARD, { targets: ['zcode'] });
    expect(readJson(directory, 'plugport/zcode/marketplace.json').plugins).toMatchObject([
      { name: 'tides', source: './' },
    ]);
    expect(listCodes(result)).toContain('marketplace-hidden');
    expect(result.targets[1].installCommands).toEqual([
      'git clone https://github.com/OWNER/REPO',
      'zcode plugins marketplace add ./REPO/plugport/zcode --scope user',
      'zcode plugins install tides@tides-zcode',
    ]);
  });

  it.each([[[]], [['GEMINI.md']]])(
    "keeps the repository's instructions from users, with exclude %j",
    async (exclude) => {
      const { result, contents } = await buildPlugin(
        { 'GEMINI.md': 'Run the tests.' },
        { targets: ['gemini'], exclude },
      );
      expect(result.targets[1].plugins).toMatchObject([{ directory: 'plugport/gemini', installsFromRoot: false }]);
      expect(contents).not.toHaveProperty(['plugport/gemini/GEMINI.md']);
    },
  );

  it('is used where the host would convert the plugin again from a marketplace manifest', async () => {
    const { result } = await buildPlugin({}, { targets: ['gemini', 'qwen'] });
    expect(result.targets.slice(1).map(({ installCommands }) => installCommands)).toEqual([
      ['gemini extensions install https://github.com/OWNER/REPO'],
      ['git clone https://github.com/OWNER/REPO', 'qwen extensions install ./REPO/plugport/qwen'],
    ]);
  });

  it('is used for a plugin.json at the root, which other hosts would read', async () => {
    const { contents } = await buildPlugin({}, { targets: ['neo', 'agent-plugins'] });
    expect(
      Object.keys(contents)
        .filter((file) => /(?<!-plugin\/)plugin\.json$/.test(file))
        .sort(),
    ).toEqual(['plugport/agent-plugins/plugin.json', 'plugport/neo/plugin.json']);
  });
});

describe('a marketplace', () => {
  const createMarketplace = (config: object) =>
    createTemporaryDirectory({
      '.claude-plugin/marketplace.json': {
        name: 'harbor',
        owner: { name: 'Port' },
        plugins: [
          { name: 'tides', source: './plugins/tides' },
          { name: 'locks', source: './plugins/locks' },
          { name: 'far', source: { source: 'github', repo: 'a/b' } },
        ],
      },
      'plugins/tides/.claude-plugin/plugin.json': { name: 'tides' },
      'plugins/tides/skills/charts/SKILL.md': createSkill('charts'),
      'plugins/locks/.claude-plugin/plugin.json': { name: 'locks' },
      ...Object.fromEntries(Object.entries(GUARD).map(([file, content]) => [`plugins/locks/${file}`, content])),
      'plugport.config.json': config,
    });

  it('chooses the layout for each plugin, and lists no remote entry', async () => {
    const directory = createMarketplace({ targets: ['codebuddy'] });
    expect(listCodes(await build(directory))).toContain('entry-left-out');
    expect(readJson(directory, '.codebuddy-plugin/marketplace.json').plugins).toEqual([
      { name: 'tides', source: './plugins/tides' },
      { name: 'locks', source: './plugport/codebuddy/plugins/locks' },
    ]);
  });

  it('applies the overrides of a plugin on top of those of the host', async () => {
    const codex = {
      manifest: { interface: { category: 'Sea', displayName: 'Any' } },
      marketplace: { interface: { displayName: 'Harbor' }, plugins: [{ name: 'tides', category: 'Sea' }] },
      plugins: { locks: { skip: true }, tides: { manifest: { interface: { displayName: 'Tides' } } } },
    };
    const directory = createMarketplace({ targets: ['codex'], overrides: { codex } });
    expect(listErrorCodes(await build(directory))).toEqual([]);
    expect(readJson(directory, 'plugins/tides/.codex-plugin/plugin.json').interface).toEqual({
      category: 'Sea',
      displayName: 'Tides',
    });
    expect(readJson(directory, '.agents/plugins/marketplace.json')).toMatchObject({
      interface: { displayName: 'Harbor' },
      plugins: [{ name: 'tides', source: './plugins/tides', category: 'Sea' }],
    });
  });
});

it.each(['claude', 'codebuddy', 'zcode', 'neo', 'opencode'])(
  'builds a %s source for every format, and then has nothing to do',
  async (from) => {
    const directory = createTemporaryDirectory();
    fs.cpSync(path.join(REPO, 'fixtures/plugins', from), directory, { recursive: true });
    const original = readFiles(directory);
    const overrides = Object.fromEntries(FORMATS.map((format) => [format, { allowUnsafe: true }]));
    writeFiles(directory, { 'plugport.config.json': { targets: FORMATS, overrides } });
    const first = await build(directory);
    expect(first).toMatchObject({ written: true, from });
    expect(readFiles(directory)).toMatchObject(original);
    const second = await build(directory, { check: true });
    expect(second.files).toEqual({ added: [], changed: [], removed: [] });
    expect(second.targets).toEqual(first.targets);
  },
);
