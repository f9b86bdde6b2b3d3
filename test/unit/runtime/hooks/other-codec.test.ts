// Runs the engine and the shim with a codec that shares no event name and no JSON key with Claude Code's.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runShim } from '../../../../src/embedded/shim/run.ts';
import type { HookCodec } from '../../../../src/formats/hook-codec.ts';
import { HOSTS } from '../../../../src/formats/registry.ts';
import { SHIM_DESCRIPTOR } from '../../../../src/formats/shim-files.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import {
  createBuiltinCall,
  createHookOutput,
  createPluginFiles,
  createPrintCommand,
  createTestEngine,
  portHooks,
  readTestPlugin,
} from './support.ts';

const EVENT_NAMES = { PreToolUse: 'tool.start', Stop: 'turn.end' };

const otherCodec: HookCodec = {
  family: 'other',
  encodeRequest: ({ registeredEvent, sessionId, call, fields }, formatTool) => ({
    on: EVENT_NAMES[registeredEvent],
    chat: sessionId,
    ...(call
      ? { action: formatTool(call.tool), args: { line: call.input.command } }
      : { again: fields.stop_hook_active }),
  }),
  decodeRequest(payload: any, parseTool) {
    const name: any = Object.keys(EVENT_NAMES).find((event) => EVENT_NAMES[event] === payload.on);
    const call = otherCodec.decodeCall(parseTool(payload.action), payload.args);
    return { name, registeredEvent: name, sessionId: payload.chat, call };
  },
  decodeCall: (tool, { line }) => ({ tool, input: { command: line } }),
  encodeResponse: ({ decision, reason, input }) => ({
    code: 0,
    stdout: JSON.stringify({ veto: decision === 'deny' ? reason : undefined, line: input?.command }),
    stderr: '',
  }),
  decodeResponse({ code, stdout }) {
    if (code !== 0) return undefined;
    const { veto, line } = JSON.parse(stdout);
    return { ...(veto && { decision: 'deny', reason: veto }), ...(line && { input: { command: line } }) };
  },
};

const zcodeCodec = HOSTS.zcode.hookCodec;
beforeAll(() => void (HOSTS.zcode.hookCodec = otherCodec));
afterAll(() => void (HOSTS.zcode.hookCodec = zcodeCodec));

const createEngine = (event: string, command: string) =>
  createTestEngine([{ event, command: `cat > payload; ${command}` }], { format: 'zcode' });

test.each([
  [createPrintCommand({ veto: 'not this' }), { decision: 'deny', reason: 'not this' }],
  [createPrintCommand({ line: 'ls -l' }), { input: { command: 'ls -l' } }],
  [createPrintCommand(createHookOutput('PreToolUse', { permissionDecision: 'deny' })), {}],
  ['exit 2', { messages: [expect.stringContaining('failed (exit 2)')] }],
])("the engine sends the codec's request, and decodes the response of `%s` with it", async (command, expected) => {
  const { fire, file } = createEngine('PreToolUse', command);
  const outcome = await fire('PreToolUse', { call: createBuiltinCall('shell', { command: 'ls' }) });
  expect(JSON.parse(file('payload'))).toEqual({ on: 'tool.start', chat: 's', action: 'Bash', args: { line: 'ls' } });
  expect(outcome).toEqual({ context: [], messages: [], ran: 1, ...expected });
});

test('the engine counts the continuations of a stop event that has another name', async () => {
  const { fire, file } = createEngine('Stop', createPrintCommand({ veto: 'go on' }));
  const decisions = [];
  for (let count = 0; count < 4; count++) decisions.push((await fire('Stop')).decision);
  expect(decisions).toEqual(['deny', 'deny', 'deny', undefined]);
  expect(JSON.parse(file('payload'))).toEqual({ on: 'turn.end', chat: 's', again: true });
});

test("a Claude Code guard is shimmed, and the shim translates both ways with the host's codec", async () => {
  const command = 'cat > payload; echo not this >&2; exit 2';
  const source = readTestPlugin('claude', createPluginFiles('claude', [{ matcher: 'Bash', command }]));
  const descriptor = JSON.parse(portHooks(source, 'zcode').files[SHIM_DESCRIPTOR] as string);
  const root = createTemporaryDirectory();
  const env = { PATH: process.env.PATH, XDG_DATA_HOME: root, [HOSTS.zcode.dialect.variables.projectDir[0]]: root };
  const payload = { on: 'tool.start', chat: 's', action: 'Bash', args: { line: 'rm x' } };

  const response = await runShim({ root, descriptor, key: '1', payload, env, importModule: (url) => import(url) });

  expect(JSON.parse(fs.readFileSync(path.join(root, 'payload'), 'utf8'))).toMatchObject({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    tool_name: 'Bash',
    tool_input: { command: 'rm x' },
  });
  expect(response).toMatchObject({ code: 0, stdout: '{"veto":"not this"}' });
});
