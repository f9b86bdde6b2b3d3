// Behaviors of the source host that a port supplies or reports, on every target.
import { describe, expect, test } from 'vitest';
import { searchScripts } from '../../../src/emitters/hooks/script-search.ts';
import { createPlugin, planPort, readPlan } from '../../support/port.ts';

const createSkill = (body: string, frontmatter = '') => `---\nname: s\ndescription: d\n${frontmatter}---\n${body}\n`;
const createHooks = (event: string, command: string, matcher?: string) => ({
  [event]: [{ matcher, hooks: [{ type: 'command', command }] }],
});
const listEffects = (plan: Awaited<ReturnType<typeof planPort>>) =>
  plan.diagnostics.flatMap(({ affects = [] }) => affects);

describe("a prompt that depends on Claude Code's shell", () => {
  test.each(['opencode', 'codebuddy', 'codex', 'zcode'] as const)('is partial on %s after a `cd`', async (to) => {
    const plugin = await createPlugin('claude', { 'skills/s/SKILL.md': createSkill('```bash\ncd side\n```') });
    const plan = await planPort(plugin, to);
    expect([plan.component('s')?.fate, listEffects(plan)]).toEqual([
      'partial',
      expect.arrayContaining(['process-environment']),
    ]);
  });

  test.each([
    ['codex', 'Run `scripts/claim.sh`.', true],
    ['codebuddy', 'Run `scripts/claim.sh`.', true],
    ['codebuddy', 'Make a claim.', false],
    ['opencode', 'Run `scripts/claim.sh`.', false],
    ['claude', 'Run `scripts/claim.sh`.', false],
  ] as const)('on %s, %s loses a variable: %s', async (to, body, isLost) => {
    const plugin = await createPlugin('claude', {
      'skills/s/SKILL.md': createSkill(body),
      'skills/s/scripts/claim.sh': 'echo "$CLAUDE_CODE_SESSION_ID"',
    });
    expect((await planPort(plugin, to)).component('s')?.fate === 'partial').toBe(isLost);
  });
});

describe('the optional MCP features of a bundled server', () => {
  test.each([
    ['await server.elicitInput(form);', 'opencode', true],
    ["request('elicitation/create', form);", 'codebuddy', true],
    ["request('elicitation/create', form);", 'codex', false],
    ['return { content, structuredContent: data };', 'opencode', true],
    ['return { content, structuredContent: data };', 'codex', false],
    [
      "z.literal('elicitation/create'); z.literal('notifications/roots/list_changed'); ({ structuredContent: z.record() });",
      'opencode',
      false,
    ],
  ] as const)('`%s` on %s is reported: %s', async (code, to, isReported) => {
    const plugin = await createPlugin('claude', {
      '.mcp.json': { mcpServers: { db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/main.mjs'] } } },
      'main.mjs': code,
    });
    expect(listEffects(await planPort(plugin, to)).includes('tool-output')).toBe(isReported);
  });
});

describe("Gemini CLI's AfterAgent", () => {
  test('a prompt hook is reported if another hook can continue the turn', async () => {
    const hooks = { ...createHooks('BeforeAgent', 'date >> log'), ...createHooks('AfterAgent', 'echo deny') };
    const plugin = await createPlugin('gemini', { 'hooks/hooks.json': { hooks } });
    expect(listEffects(await planPort(plugin, 'opencode'))).toContain('continued-turn');
  });

  test("a script that starts another in the extension's install directory is reported", async () => {
    const plugin = await createPlugin('gemini', {
      'hooks/hooks.json': { hooks: createHooks('AfterAgent', 'sh ${extensionPath}/dispatch.sh') },
      'dispatch.sh': 'sh ~/.gemini/extensions/p/loop.sh',
      'loop.sh': 'true',
    });
    expect((await planPort(plugin, 'claude')).diagnostics.map(({ code }) => code)).toContain('used-file-missing');
  });

  test.each([
    ['jq .prompt', 'codex', /as it was typed/],
    ['jq .prompt', 'opencode', undefined],
    ['echo clearContext', 'opencode', /has no effect/],
  ] as const)('`%s` on %s', async (command, to, pattern) => {
    const plugin = await createPlugin('gemini', {
      'hooks/hooks.json': { hooks: createHooks('AfterAgent', command) },
      'commands/loop.toml': 'prompt = "Loop."',
    });
    const differences = (await planPort(plugin, to)).diagnostics.filter(({ code }) => code === 'hook-differs');
    expect(differences.map(({ message }) => message)).toEqual(pattern ? [expect.stringMatching(pattern)] : []);
  });
});

describe('hooks', () => {
  test.each([
    ['guard.spec.js', 'guard.spec.js', true],
    ['guard.js', 'guard.spec.js', false],
    ['run.sh', 'guard.test.ts', true],
    ['guard.js', 'guard.d.ts', false],
  ])('a hook that runs %s is searched together with %s: %s', async (script, file, isSearched) => {
    const plugin = await createPlugin('claude', {
      'guard.js': 'export {};',
      'run.sh': 'node guard.test.ts',
      [file]: 'MARKER',
    });
    expect(searchScripts(`node /${script}`, plugin).contains('MARKER')).toBe(isSearched);
  });

  test('the shim knows the source name of a command that the port renames', async () => {
    const plugin = await createPlugin('codebuddy', {
      'commands/s.md': '---\ndescription: d\n---\nText\n',
      'skills/s/SKILL.md': createSkill('Text'),
      'hooks/hooks.json': { hooks: createHooks('UserPromptSubmit', 'cat') },
    });
    const { files } = await planPort(plugin, 'claude');
    const descriptor = files.find(({ path }) => path === 'hooks/plugport-shim.json')!;
    const { names } = JSON.parse(new TextDecoder().decode(descriptor.content.bytes));
    expect(names[`${plugin.name}:s-command`]).toBe(`${plugin.name}:s`);
  });

  test.each([
    ['head -20 plan.md 2>/dev/null || true', false],
    ["echo 'Keep the plan current.'", false],
    ['cat decision.json || true', true],
    [`echo '{"decision":"block"}'`, true],
    ['head plan.md; exit 2', true],
  ])("a skill's hook `%s` is a guard: %s", async (command, isGuard) => {
    const hooks = `hooks: ${JSON.stringify(createHooks('PreToolUse', command))}\n`;
    const plugin = await createPlugin('claude', { 'skills/s/SKILL.md': createSkill('x', hooks) });
    expect((await planPort(plugin, 'codex', { allowUnsafe: true })).codes.includes('unsafe-allowed')).toBe(isGuard);
  });

  test("a guard is partial on ZCode, because a subagent's calls pass it", async () => {
    const plugin = await createPlugin('claude', {
      'hooks/hooks.json': { hooks: createHooks('PreToolUse', 'exit 2', 'Bash') },
    });
    const { components, diagnostics } = await planPort(plugin, 'zcode');
    expect(components).toMatchObject([{ fate: 'partial' }]);
    expect(diagnostics.map(({ message }) => message).join()).toContain('subagent');
  });

  test('the hook that stores files before an edit is removed when the port is read', async () => {
    const hooks = createHooks('PostToolUse', 'jq .tool_response.structuredPatch', 'Edit');
    const plan = await planPort(await createPlugin('claude', { 'hooks/hooks.json': { hooks } }), 'codebuddy');
    expect(plan.json('hooks/hooks.json').hooks.PreToolUse).toContainEqual(
      expect.objectContaining({ matcher: '^(Edit|Write)$' }),
    );
    expect((await readPlan(plan, 'codebuddy', 'p')).plugin.hooks).toMatchObject([{ event: 'PostToolUse' }]);
  });
});

describe('variables and tool lists', () => {
  test("CodeBuddy's `${PLUGIN_DATA}` and `Defer(...)` are translated", async () => {
    const plugin = await createPlugin('codebuddy', {
      'mcp.json': { mcpServers: { s: { command: 'db', args: ['${PLUGIN_DATA}/db'] } } },
      'agents/a.md': '---\nname: a\ndescription: d\ntools: Read, Defer(Glob), NoDefer(Grep)\n---\nx\n',
    });
    const plan = await planPort(plugin, 'claude');
    expect(plan.json('.mcp.json').mcpServers.s.args).toEqual(['${CLAUDE_PLUGIN_DATA}/db']);
    expect(plan.text('agents/a.md')).toContain('Read, Glob, Grep');
    expect((await planPort(plugin, 'codebuddy')).text('agents/a.md')).toContain('Read, Defer(Glob), NoDefer(Grep)');
  });

  test('a root variable with a default is exact on its source host', async () => {
    const mcpServers = { s: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT:-.}/s.js'] } };
    const plan = await planPort(await createPlugin('claude', { '.mcp.json': { mcpServers } }), 'claude');
    expect(plan.component('s')?.fate).toBe('exact');
  });
});

describe('differences that a port cannot remove are reported', () => {
  test.each([
    ['browser-inspection-of-every-open-tab', true],
    ['db', false],
  ])('the server %s leaves too few characters for its tools on OpenCode 1: %s', async (name, isReported) => {
    const plugin = await createPlugin('claude', { '.mcp.json': { mcpServers: { [name]: { command: 'serve' } } } });
    const { diagnostics } = await planPort(plugin, 'opencode');
    expect(diagnostics.some(({ message }) => message.includes('longer than 64'))).toBe(isReported);
  });

  test.each([
    ['commands/flow/start.md', true],
    ['commands/start.md', false],
  ])('the CodeBuddy IDE may not list %s: %s', async (file, isReported) => {
    const { diagnostics } = await planPort(await createPlugin('claude', { [file]: 'Start.' }), 'codebuddy');
    expect(diagnostics.some(({ message }) => message.includes('the IDE'))).toBe(isReported);
  });
});
