import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ALL_DIALECTS } from '../../../../src/formats/registry.ts';
import { runPlugport } from '../../../support/cli.ts';
import { REPO, createTemporaryDirectory } from '../../../support/files.ts';
import { createHooks, createPluginFiles, createTestRuntime } from './plugins.ts';

const GUARDED_PLUGIN = createPluginFiles(
  'kit',
  { hooks: { ...createHooks('PreToolUse', 'exit 2', 'Bash'), ...createHooks('UserPromptSubmit', 'cat') } },
  { 'agents/a.md': '---\nname: a\ndescription: A.\ndisallowedTools: Bash\n---\nWork.' },
);
const SHELL_CALL = { tool: { type: 'builtin', id: 'shell' }, input: { command: 'ls' } };

test.each([
  [{ name: 'preToolUse', call: SHELL_CALL }, 'Use `PreToolUse`'],
  [{ name: 'PreToolUs', call: SHELL_CALL }, 'Use `PreToolUse`'],
  [{ name: 'pre_tool_use', call: SHELL_CALL }, 'Use `PreToolUse`'],
  [{ name: 'tool.execute.before', call: SHELL_CALL }, 'No host defines it'],
  [{ call: SHELL_CALL }, '`name` must be'],
  [{ name: 'PreToolUse' }, 'requires `call'],
  [{ name: 'PermissionRequest', fields: { tool_name: 'Bash' } }, 'requires `call'],
  [{ name: 'PreToolUse', call: { tool: 'Bash', input: {} } }, 'runtime.tool(name)'],
  [{ name: 'PreToolUse', call: { tool: null, input: {} } }, 'runtime.tool(name)'],
  [{ name: 'PreToolUse', call: { tool: { name: 'Bash' }, input: {} } }, 'runtime.tool(name)'],
  [{ name: 'PreToolUse', call: { tool: { type: 'builtin', id: 'bash' }, input: {} } }, 'runtime.tool(name)'],
  [{ name: 'PreToolUse', call: { ...SHELL_CALL, input: '{"command":"ls"}' } }, '`call.input` must be an object'],
  [{ name: 'PreToolUse', call: SHELL_CALL, fields: { agentType: 'a' } }, 'Use `agent_type`'],
  [{ name: 'UserPromptSubmit', fields: { promt: 'hi' } }, 'Use `prompt`'],
  [{ name: 'UserPromptSubmit', prompt: 'hi' }, 'belongs in `fields`'],
  [{ name: 'SessionStart', fields: { Source: 'startup' } }, 'Use `source`'],
])('dispatch rejects %j', async (event: any, expectedMessage) => {
  const { runtime } = await createTestRuntime(GUARDED_PLUGIN);
  await expect(runtime.dispatch({ sessionId: 's', ...event })).rejects.toThrow(expectedMessage);
});

test.each([
  ['bash', 'claude', 'Bash'],
  ['BASH', 'claude', 'Bash'],
  ['Bash ', 'claude', 'Bash'],
  ['shell', 'claude', 'Bash'],
  ['web_fetch', 'claude', 'WebFetch'],
  ['apply_patch', 'claude', 'Edit'],
  ['Bash', 'opencode', 'Bash'],
] as const)('dispatch and decide reject the tool %j of %s', async (name, format, expectedName) => {
  const { runtime } = await createTestRuntime(GUARDED_PLUGIN);
  const call = { tool: runtime.tool(name, format), input: { command: 'ls' } };
  const expectedMessage = `runtime.tool('${expectedName}')`;
  await expect(runtime.dispatch({ name: 'PreToolUse', sessionId: 's', call })).rejects.toThrow(expectedMessage);
  await expect(runtime.activate(runtime.agents.get('a'), 's').decide(call)).rejects.toThrow(expectedMessage);
});

test('dispatch accepts custom tools and additional fields', async () => {
  const { runtime } = await createTestRuntime(GUARDED_PLUGIN);
  const dispatchTool = async (name: string) =>
    (await runtime.dispatch({ name: 'PreToolUse', sessionId: 's', call: { tool: runtime.tool(name), input: {} } }))
      .decision;
  expect([await dispatchTool('Bash'), await dispatchTool('Deploy')]).toEqual(['deny', undefined]);
  const fields = { prompt: 'hi', prompt_id: '1', agent_id: '2', tenant: 'blue' };
  const outcome = await runtime.dispatch({ name: 'UserPromptSubmit', sessionId: 's', fields });
  expect(outcome.ran).toBe(1);
});

test('dispatch accepts a non-standard event that a plugin declares, even while that plugin is disabled', async () => {
  const { runtime: source } = await createTestRuntime(GUARDED_PLUGIN);
  const { definition } = source.plugins[0];
  const ir = { ...definition, hooks: [{ ...definition.hooks[1], event: 'Deploy' }] };
  const { runtime } = await createTestRuntime({}, { plugins: [{ ir }] });
  const countRuns = async () => (await runtime.dispatch({ name: 'Deploy' as any, sessionId: 's' })).ran;
  expect(await countRuns()).toBe(1);
  await runtime.disable('kit');
  expect(await countRuns()).toBe(0);
});

test('a closed runtime denies tool calls', async () => {
  const { runtime } = await createTestRuntime(GUARDED_PLUGIN);
  await runtime.close();
  const outcome = await runtime.dispatch({ name: 'PreToolUse', sessionId: 's', call: SHELL_CALL as any });
  expect(outcome).toMatchObject({ decision: 'deny', reason: expect.stringContaining('closed') });
});

test('try hook reports a misspelled field or tool as a diagnostic', () => {
  const source = path.join(createTemporaryDirectory(GUARDED_PLUGIN), 'kit');
  const getStderr = (...args: string[]) => runPlugport(['try', 'hook', source, ...args]).stderr;
  expect(getStderr('UserPromptSubmit', '--input', '{"promt":"hi"}')).toMatch(/`promt`[^]*`prompt`/);
  expect(getStderr('PreToolUse', '--tool', 'shell')).toMatch(/`shell`[^]*`Bash`/);
});

test('the public types accept every event of every host, and no misspelled event or field', () => {
  const eventNames = [...new Set(ALL_DIALECTS.flatMap(({ events }) => events))];
  const directory = createTemporaryDirectory({
    'tsconfig.json': {
      extends: path.join(REPO, 'tsconfig.json'),
      compilerOptions: { typeRoots: [path.join(REPO, 'node_modules/@types')] },
      include: ['usage.mts'],
    },
    'usage.mts': `import type { HookEventName } from ${JSON.stringify(path.join(REPO, 'src/ir/hook-events.ts'))};
import type { Runtime } from ${JSON.stringify(path.join(REPO, 'src/runtime/library/types.ts'))};
declare const runtime: Runtime;
export const names: Record<HookEventName, true> = { ${eventNames.map((name) => `${name}: true`).join(', ')} };
await runtime.dispatch({ name: 'SessionStart', sessionId: 's', fields: { source: 'startup' } });
await runtime.dispatch({ name: 'FileChanged', sessionId: 's', fields: { file_path: '/a', event: 'change' } });
// @ts-expect-error
await runtime.dispatch({ name: 'PreToolUs', sessionId: 's' });
// @ts-expect-error
await runtime.dispatch({ name: 'UserPromptSubmit', sessionId: 's', fields: { promt: 'hi' } });
// @ts-expect-error
await runtime.dispatch({ name: 'Stop', sessionId: 's', fields: { prompt: 'hi' } });
// @ts-expect-error
await runtime.dispatch({ name: 'SessionStart', sessionId: 's', fields: { source: 'start' } });
`,
  });
  const { status, stdout } = spawnSync(path.join(REPO, 'node_modules/.bin/tsc'), ['-p', directory], {
    encoding: 'utf8',
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
