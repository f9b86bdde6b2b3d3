// How a key that the IR does not model affects the fate of its component.
import { describe, expect, test } from 'vitest';
import { validate } from '../../../../src/validate/validate.ts';
import type { Format } from '../../../../src/ir/types.ts';
import { createTemporaryDirectory, type Files } from '../../../support/files.ts';
import { createPlugin, planPort } from '../../../support/port.ts';
import { createDescribedMarkdown, createHooksConfig } from '../../validate/defect.ts';

const createServer = (keys: object) => ({ '.mcp.json': { mcpServers: { s: { command: 'node', ...keys } } } });
const createHook = (keys: object, event = 'SessionStart') => ({
  'hooks/hooks.json': createHooksConfig(keys, {}, event),
});
const createPort = async (from: Format, files: Files, to: Format, manifest = {}) =>
  planPort(await createPlugin(from, files, manifest), to);
const findDiagnostic = (plan: Awaited<ReturnType<typeof planPort>>, key: string) =>
  plan.diagnostics.find(({ message }) => message.includes(`\`${key}\``));

describe('a key that an incomplete list does not contain', () => {
  test.each<[string, Format, Files, Format]>([
    ['server', 'claude', createServer({ future: true }), 'codebuddy'],
    ['server', 'claude', createServer({ future: true }), 'opencode'],
    ['native hook', 'claude', createHook({ future: true }, 'Notification'), 'codebuddy'],
    ['shimmed hook', 'claude', createHook({ future: true }, 'PreToolUse'), 'zcode'],
    ['bridged hook', 'claude', createHook({ future: true }), 'opencode'],
    [
      'prompt hook',
      'claude',
      createHook({ type: 'prompt', command: undefined, prompt: 'x', future: 1 }, 'Stop'),
      'codebuddy',
    ],
    ['command', 'copilot', { 'commands/a.md': createDescribedMarkdown('future: true') }, 'claude'],
    [
      'language server',
      'codebuddy',
      { '.lsp.json': { l: { command: 'l', extensionToLanguage: {}, future: 1 } } },
      'opencode',
    ],
  ])('makes a %s of %s partial', async (_kind, from, files, to) => {
    const plan = await createPort(from, files, to);
    expect(plan.components).toMatchObject([
      { fate: 'partial', codes: expect.arrayContaining(['field-effect-unknown']) },
    ]);
    expect(findDiagnostic(plan, 'future')?.message).toContain('is unknown');
  });

  test.each(['claude', 'opencode'] as const)('in the manifest is a dropped row of the %s report', async (to) => {
    const plan = await createPort('codebuddy', { 'commands/a.md': createDescribedMarkdown() }, to, { future: true });
    expect(plan.component('future')).toMatchObject({
      kind: 'setting',
      fate: 'dropped',
      codes: ['field-effect-unknown'],
    });
  });

  test('is kept, and does not affect the fate, when the target is the source host', async () => {
    const plan = await createPort('claude', createServer({ future: true }), 'claude');
    expect([plan.json('.mcp.json').mcpServers.s.future, plan.component('s')?.fate]).toEqual([true, 'exact']);
  });
});

test('a key that a complete list does not contain has no effect in the named version', async () => {
  const plan = await createPort('claude', { 'agents/a.md': createDescribedMarkdown('category: tools') }, 'zcode');
  expect(plan.component('a')?.fate).toBe('exact');
  expect(findDiagnostic(plan, 'category')).toMatchObject({
    severity: 'info',
    message: '`category` has no effect in Claude Code 2.1.361 and is omitted.',
  });
});

test.each([
  ['claude', { 'agents/a.md': createDescribedMarkdown('omitClaudeMd: true') }, 'omitClaudeMd'],
  ['claude', createHook({ rewakeMessage: 'x' }), 'rewakeMessage'],
  ['codex', createServer({ required: true }), 'required'],
  // CodeBuddy has a `tools` key too, with another meaning.
  ['codex', createServer({ tools: { query: { output_token_limit: 5 } } }), 'tools'],
] as const)(
  'an active key of %s that CodeBuddy does not share is reported as a difference',
  async (from, files, key) => {
    const plan = await createPort(from, files, 'codebuddy');
    expect([plan.components[0]?.fate, findDiagnostic(plan, key)?.code]).toEqual(['partial', 'field-unsupported']);
  },
);

describe("a Codex hook's commandWindows", () => {
  const files = createHook({ commandWindows: 'pwsh -File a.ps1' });

  test('is kept in Agent Plugins, whose hooks only Codex reads', async () => {
    const plan = await createPort('codex', files, 'agent-plugins');
    expect(plan.json('hooks/hooks.json').hooks.SessionStart[0].hooks[0].commandWindows).toBe('pwsh -File a.ps1');
  });

  test.each(['claude', 'codebuddy', 'zcode', 'neo', 'opencode'] as const)(
    'makes the hook partial in %s',
    async (to) => {
      const plan = await createPort('codex', files, to);
      expect(plan.components[0]?.fate).toBe('partial');
      expect(findDiagnostic(plan, 'commandWindows')?.hint).toContain('On Windows the port runs the POSIX `command`');
    },
  );
});

describe('OAuth settings', () => {
  const url = 'https://mcp.example.com/mcp';
  const oauth = { clientId: '1234.5678', callbackPort: 3118 };
  const createRemote = (keys: object) => ({ '.mcp.json': { mcpServers: { s: { type: 'http', url, ...keys } } } });

  test('are written for Codex, with the scopes as a list', async () => {
    const plan = await createPort('claude', createRemote({ oauth: { ...oauth, scopes: 'read write' } }), 'codex');
    expect(plan.json('.mcp.json').mcpServers.s).toEqual({ type: 'http', url, oauth, scopes: ['read', 'write'] });
    expect(plan.component('s')?.fate).toBe('exact');
  });

  test.each([oauth, { client_id: oauth.clientId, callback_port: 3118 }])('are read from Codex: %j', async (own) => {
    const plan = await createPort('codex', createRemote({ oauth: own, scopes: ['read', 'write'] }), 'claude');
    expect(plan.json('.mcp.json').mcpServers.s.oauth).toEqual({ ...oauth, scopes: 'read write' });
  });
});

test('Claude Code has the events of model switches, interrupts and shell blocks', async () => {
  const events = ['PreModelSwitch', 'PostModelSwitch', 'Interrupt', 'PreSkillShellCommand'];
  const hooks = Object.assign({}, ...events.map((event) => createHooksConfig({}, {}, event).hooks));
  const files = { 'hooks/hooks.json': { hooks } };
  expect(
    (await validate(createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files }))).diagnostics,
  ).toEqual([]);
  expect((await createPort('claude', files, 'codebuddy')).components.map(({ fate }) => fate)).toEqual(
    events.map(() => 'dropped'),
  );
});
