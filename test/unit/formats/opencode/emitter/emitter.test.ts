import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert, type ConvertOptions } from '../../../../../src/convert/convert.ts';
import { readEjectedHooks } from '../../../../../src/formats/opencode/reader/ejected.ts';
import { createCatalog } from '../../../../../src/embedded/opencode-bridge/catalog.ts';
import { createServerConfigs, resolvePolicyServers } from '../../../../../src/embedded/opencode-bridge/servers.ts';
import { loadStoredPlugins } from '../../../../../src/embedded/opencode-bridge/stored-plugins.ts';
import { getCaseInput, createTemporaryDirectory, readFiles, type Files } from '../../../../support/files.ts';

const createMarkdown = (fields: string, body = 'Text.') => `---\n${fields}\n---\n${body}\n`;
const command = { 'commands/a.md': createMarkdown('description: A.') };
const createCommandHandler = (command: string) => ({ type: 'command', command });
const createHooksFile = (event: string, handler: object = createCommandHandler('true'), matcher?: string) => ({
  'hooks/hooks.json': { hooks: { [event]: [{ matcher, hooks: [handler] }] } },
});

async function convertFiles(files: Files, options: Partial<ConvertOptions> = {}) {
  const out = options.out ?? createTemporaryDirectory();
  const source = createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files });
  const { plugins, diagnostics } = await convert(source, { to: 'opencode', ...options, out });
  const fates = Object.fromEntries(plugins[0].components.map(({ name, fate }) => [name, fate]));
  return { out, fates, codes: diagnostics.map(({ code }) => code), written: plugins[0].written, files: readFiles(out) };
}

describe('output layout', () => {
  test("a component that OpenCode supports natively is a native file, with a skill's files next to it", async () => {
    const { files, fates } = await convertFiles({
      'commands/db/reset.md': createMarkdown('description: Resets.', 'Reset $ARGUMENTS'),
      'agents/a.md': createMarkdown('name: a\ndescription: A.\ncolor: red\nmaxTurns: 3'),
      'skills/s/SKILL.md': createMarkdown('description: S.'),
      'skills/s/more.md': 'More.',
    });
    expect(fates).toEqual({ 'db:reset': 'exact', s: 'exact', a: 'exact' });
    expect(files['.opencode/commands/p/db/reset.md']).toBe(createMarkdown('description: Resets.', 'Reset $ARGUMENTS'));
    expect(files['.opencode/agents/p/a.md']).toBe(
      createMarkdown('description: A.\nmode: subagent\nsteps: 3\ncolor: "#ef4444"'),
    );
    expect(files['.opencode/skills/p.s/more.md']).toBe('More.');
    expect(Object.keys(files).filter((file) => file.includes('/root/'))).toEqual([
      '.opencode/plugport/p/root/.claude-plugin/plugin.json',
    ]);
  });

  test.each(['Costs $5.00', 'Say hello!`now`', 'In ${CLAUDE_PLUGIN_ROOT}', 'First $0'])(
    'OpenCode never loads the command `%s`',
    async (body) => {
      const { files, fates } = await convertFiles({ 'commands/c.md': body });
      expect([fates.c, files['.opencode/commands/p/c.md']]).toEqual(['adapted', undefined]);
      expect(files['.opencode/plugport/p/commands/c.md']).toBeTruthy();
    },
  );

  test('a plugin whose files reference each other keeps its directory structure', async () => {
    const { files } = await convertFiles({
      'skills/s/SKILL.md': createMarkdown('description: S.', 'See ../t/more.md'),
      'skills/t/SKILL.md': createMarkdown('description: T.'),
      'skills/t/more.md': 'More.',
    });
    expect(Object.keys(files)).toEqual(
      expect.arrayContaining([
        '.opencode/plugport/p/root/skills/t/more.md',
        '.opencode/plugport/p/root/skills/t/SKILL.md',
      ]),
    );
  });

  test("a clone has the plugin's programs, regardless of the project's and OpenCode's git ignore rules", async () => {
    const out = createTemporaryDirectory({
      '.gitignore': 'dist\nlib/\n*.js\n*.pem\n',
      '.opencode/.gitignore': 'package.json\n',
    });
    await convertFiles({ ...command, 'dist/a.js': '', 'lib/b.py': '', 'package.json': {}, 'ca.pem': '' }, { out });
    const runGit = (...args: string[]) => execFileSync('git', args, { cwd: out, encoding: 'utf8' });
    runGit('init', '-q');
    expect(runGit('ls-files', '--others', '--ignored', '--exclude-standard')).toBe(
      '.opencode/plugport/p/root/ca.pem\n',
    );
  });

  test('the output is independent of the conversion order', async () => {
    const sources = ['apple', 'pear'].map((name) => path.join(getCaseInput('two-plugins-same-names'), 'plugins', name));
    const outputs = [createTemporaryDirectory(), createTemporaryDirectory()];
    for (const [index, out] of outputs.entries()) {
      for (const source of index ? sources : sources.toReversed()) await convert(source, { to: 'opencode', out });
    }
    expect(readFiles(outputs[0])).toEqual(readFiles(outputs[1]));
  });

  test("OpenCode's own files keep their paths, fields and directory, and need no bridge", async () => {
    const command = createMarkdown('description: Ships.\nowner: me', 'Ship $1 !`date` with .opencode/scripts/s.sh $2');
    const out = createTemporaryDirectory();
    await convert(
      createTemporaryDirectory({ '.opencode/command/ship.md': command, '.opencode/scripts/s.sh': '#!/bin/sh\n' }),
      {
        to: 'opencode',
        out,
      },
    );
    const files = Object.entries(readFiles(out)).filter(([file]) => !file.includes('.plugport'));
    expect(Object.fromEntries(files)).toEqual({
      '.opencode/command/ship.md': command,
      '.opencode/scripts/s.sh': '#!/bin/sh\n',
    });
  });
});

describe('diagnostics', () => {
  test.each([
    [createHooksFile('TeammateIdle'), 'dropped', 'hook-unsupported'],
    [createHooksFile('Stop'), 'adapted', 'opencode-note'],
    [createHooksFile('SessionEnd'), 'partial', 'hook-differs'],
    [{ 'commands/c.md': createMarkdown('allowed-tools: Write') }, 'adapted', 'opencode-note'],
    [{ 'commands/c.md': '```sh\r\nmkdir a && cd a\r\n```\r\nThen build.' }, 'partial', 'behaviour-differs'],
    [createHooksFile('PreToolUse'), 'adapted', 'guard-cannot-ask'],
    [createHooksFile('PreToolUse', undefined, 'ExitPlanMode'), 'dropped', 'hook-unsupported'],
    [createHooksFile('PreToolUse', undefined, 'Edit|NotebookEdit'), 'adapted', 'guard-cannot-ask'],
    [
      createHooksFile('PreToolUse', createCommandHandler(`echo '{"permissionDecision":"ask"}'`)),
      'partial',
      'hook-differs',
    ],
    [createHooksFile('SessionStart', undefined, 'clear'), 'dropped', 'hook-unsupported'],
    [createHooksFile('PostToolUse', undefined, 'TodoWrite'), 'partial', 'hook-differs'],
    [{ 'agents/a.md': createMarkdown('name: a\ndescription: A.\ntools: WebSearch') }, 'adapted', 'host-caveat'],
    [{ '.mcp.json': { [`server-${'x'.repeat(30)}`]: { command: 'node' } } }, 'adapted', 'opencode-differs'],
    [createHooksFile('PermissionRequest'), 'partial', 'hook-differs'],
    [createHooksFile('UserPromptSubmit', createCommandHandler('exit 2')), 'partial', 'hook-differs'],
    [createHooksFile('PostToolUse', createCommandHandler('jq .tool_response.totalTokens')), 'partial', 'hook-differs'],
    [
      createHooksFile('PreCompact', createCommandHandler('grep input_tokens "$(jq -r .transcript_path)"')),
      'partial',
      'hook-differs',
    ],
    [
      { 'commands/c.md': createMarkdown('allowed-tools: Bash(git log:*)', '!`git log | tee x`') },
      'partial',
      'opencode-differs',
    ],
    [
      { 'agents/a.md': createMarkdown('name: a\ndescription: A.\ntools: Bash(git diff:*)') },
      'partial',
      'limit-narrowed',
    ],
    [{ 'agents/a.md': createMarkdown('name: a\ndescription: A.\ntools: Read, Task') }, 'partial', 'opencode-differs'],
    [
      { 'agents/a.md': createMarkdown('name: a\ndescription: A.\ntools: Read, NotebookEdit') },
      'partial',
      'opencode-differs',
    ],
    [{ 'agents/a.md': createMarkdown('name: a\ndescription: A.\neffort: high') }, 'partial', 'field-unsupported'],
    [{ '.mcp.json': { live: { type: 'ws', url: 'ws://localhost' } } }, 'dropped', 'component-unsupported'],
    [
      {
        '.claude-plugin/plugin.json': {
          name: 'p',
          userConfig: { key: { type: 'string', title: 'K', description: 'K' } },
        },
      },
      'adapted',
      'option-from-environment',
    ],
  ])('%j is %s', async (files, fate, code) => {
    const { fates, codes } = await convertFiles(files);
    expect(Object.values(fates)).toEqual([fate]);
    expect(codes).toContain(code);
  });

  test('a shell block that `allowed-tools` covers is not reported', async () => {
    const script = '${CLAUDE_PLUGIN_ROOT}/run.sh';
    const { fates } = await convertFiles({
      'commands/c.md': createMarkdown(`allowed-tools: Bash(${script}:*)`, `!\`"${script}" $0\``),
    });
    expect(fates).toEqual({ c: 'adapted' });
  });

  test('a `cd` that need not persist is not reported', async () => {
    const { fates } = await convertFiles({
      'commands/c.md': '```\ncd a && make\n```\n```\ncd "$CLAUDE_PROJECT_DIR"\n```\n',
    });
    expect(fates).toEqual({ c: 'exact' });
  });

  test("files that the plugin's own .gitignore excludes from a clone", async () => {
    const getCodes = async (rules: string) =>
      (await convertFiles({ ...command, '.gitignore': rules, 'dist/a.js': '' })).codes;
    expect([await getCodes('/dist/\r\n'), await getCodes('build\n*.log')]).toEqual([['ignored-by-git'], []]);
  });

  test('tables depend on the bridge', async () => {
    const { codes, files } = await convertFiles(
      { 'agents/a.md': createMarkdown('name: a\ndescription: A | B') },
      { frontmatter: 'table' },
    );
    expect(codes).toContain('tables-need-bridge');
    expect(files['.opencode/agent/p/a.md']).toBe(
      '| description | mode |\n|---|---|\n| A \\| B | subagent |\n\nText.\n',
    );
  });

  test('a plugin whose guard would be dropped is not written', async () => {
    const files = { ...command, ...createHooksFile('PreToolUse', { type: 'mcp_tool', server: 's', tool: 't' }) };
    expect(await convertFiles(files)).toMatchObject({ written: false, files: {} });
    expect(await convertFiles(files, { allowUnsafe: true })).toMatchObject({
      written: true,
      fates: { PreToolUse: 'dropped' },
    });
  });

  test('a model with no provider is never written, since OpenCode 2 would drop the agent', async () => {
    const { files, codes } = await convertFiles(
      { 'agents/a.md': createMarkdown('name: a\ndescription: A.\nmodel: haiku') },
      { models: { haiku: 'small' } },
    );
    expect(codes).toContain('model-unmapped');
    expect(files['.opencode/agents/p/a.md']).not.toContain('model');
  });
});

describe('an ejected file', () => {
  const hooks = {
    PreToolUse: [
      { matcher: 'Bash', hooks: [{ type: 'command', command: '"${CLAUDE_PLUGIN_ROOT}/guard.sh" `a` */', timeout: 5 }] },
    ],
    TeammateIdle: [{ hooks: [{ type: 'command', command: 'echo\nprocess.exit()' }] }],
  };
  const getEjectedSource = async () =>
    (await convertFiles({ 'hooks/hooks.json': { hooks } }, { eject: true })).files['.opencode/plugins/p.ts'];

  test('has a function for each hook and a comment for each dropped hook, and reads back with its edits', async () => {
    const source = await getEjectedSource();
    expect(source).toContain('async function onPreToolUseBash(event: HookEvent, run: Run): Promise<Verdict>');
    expect(source).toMatch(/^\/\/ async function onTeammateIdle.*\n\/\/.*process\.exit/m);
    const read = readEjectedHooks(source.replace('guard.sh', 'other.sh').replace("'Bash'", "'Write'"), 'p.ts', 'p.ts');
    const command = [{ text: '"' }, { name: 'pluginRoot' }, { text: '/other.sh" `a` */' }];
    expect(read).toMatchObject({
      modules: [],
      hooks: [{ event: 'PreToolUse', matcher: { names: ['Write'] }, timeoutMs: 5000, handler: { command } }],
    });
  });

  test("keeps a key that affects a hook's behavior in the source host", async () => {
    const out = createTemporaryDirectory();
    const files = createHooksFile('Stop', { type: 'prompt', prompt: 'Done?', continueOnBlock: true });
    await convert(createTemporaryDirectory({ '.codebuddy-plugin/plugin.json': { name: 'p' }, ...files }), {
      to: 'opencode',
      out,
      eject: true,
    });
    expect(readFiles(out)['.opencode/plugins/p.ts']).toContain(
      "extras: [{ format: 'codebuddy', key: 'continueOnBlock', value: true }]",
    );
  });

  test('reads back as code once a handler does more than run its action', async () => {
    const read = readEjectedHooks(
      (await getEjectedSource()).replace('return run(', 'console.log(1);\nreturn run('),
      'p.ts',
      'p.ts',
    );
    expect(read.hooks).toMatchObject([{ event: 'PreToolUse', handler: { type: 'module' } }]);
    expect(read.modules[0].needs).toMatchObject([{ hooks: ['onPreToolUseBash'], place: { file: 'p.ts' } }]);
  });
});

describe('what the bridge loads', () => {
  const getConfigDirectory = (out: string) => path.join(out, '.opencode');

  test('a corrupt descriptor and a missing dependency are warnings, and the rest loads', async () => {
    const { out } = await convertFiles({ '.claude-plugin/plugin.json': { name: 'a', dependencies: ['absent'] } });
    await convertFiles(command, { out });
    fs.writeFileSync(path.join(getConfigDirectory(out), 'plugport/p/plugport.json'), '{ "version": 99 }');
    const { mounted, warnings } = loadStoredPlugins(getConfigDirectory(out));
    expect(mounted.map(({ plugin }) => plugin.name)).toEqual(['a']);
    expect(warnings).toEqual([
      expect.stringContaining('The hooks and limits of p are off'),
      expect.stringContaining('a needs absent'),
    ]);
  });

  test("a project's copy of a plugin shadows the user's", async () => {
    const [project, user] = [(await convertFiles(command)).out, (await convertFiles(command)).out];
    const where = { directory: path.join(project, 'sub'), worktree: project };
    expect([project, user].map((out) => loadStoredPlugins(getConfigDirectory(out), where).mounted.length)).toEqual([
      1, 0,
    ]);
  });

  test("each version gets servers in its own format, and a rule resolves another plugin's server", async () => {
    const docs = { type: 'http', url: 'https://example.com/${PLUGPORT_TEST_UNSET:-mcp}', oauth: { clientId: 'id' } };
    const { out } = await convertFiles({
      '.claude-plugin/plugin.json': { name: 'other' },
      '.mcp.json': { docs, later: { type: 'http', url: '' } },
    });
    await convertFiles(
      { 'agents/a.md': createMarkdown('name: a\ndescription: A.\ndisallowedTools: mcp__plugin_other_docs__wipe') },
      { out },
    );
    const catalog = createCatalog(loadStoredPlugins(getConfigDirectory(out)), out);
    expect(Object.fromEntries(createServerConfigs(catalog, 1))).toMatchObject({
      other_docs: { url: 'https://example.com/mcp', oauth: { clientId: 'id' } },
      other_later: { enabled: false },
    });
    expect(Object.fromEntries(createServerConfigs(catalog, 2))).toMatchObject({
      other_docs: { oauth: { client_id: 'id' }, codemode: false },
      other_later: { disabled: true },
    });
    const agent = catalog.agents.get('p/a')!;
    expect(resolvePolicyServers(agent.component.tools, agent, catalog).denied).toContainEqual({
      tool: { type: 'mcp', plugin: 'other', server: 'docs', tool: 'wipe' },
    });
  });
});
