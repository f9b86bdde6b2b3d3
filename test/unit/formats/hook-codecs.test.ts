import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CONTINUATION_PREFIX } from '../../../src/formats/copilot/hook-codec.ts';
import { createSampleRequest, type HookRequest, type Verdict } from '../../../src/formats/hook-codec.ts';
import { createPatch } from '../../../src/formats/patch.ts';
import { canHaltOn, getPayloadToolName } from '../../../src/formats/protocols.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../../../src/formats/registry.ts';
import { parseTool } from '../../../src/formats/tool-names.ts';
import { extractText } from '../../../src/formats/tool-results.ts';
import { getEventTraits } from '../../../src/ir/hook-events.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';

// Hosts trim a reason that arrives on stderr, so the text starts and ends with a letter.
const text = createTextArbitrary(['"', '\\', '\n', ' ', '{', '}', 'deny']).map((inner) => `a${inner}z`);
const toJson = (value: unknown) => JSON.parse(JSON.stringify(value));
const createCall = (id: string, input: object) => ({ tool: { type: 'builtin', id }, input, id: 'call-1' }) as any;
const calls = fc.oneof(
  text.map((command) => createCall('shell', { command })),
  text.map((content) => createCall('write', { file_path: '/p/a', content })),
);

test.each([
  ['claude', '', 'deny'],
  ['codex', '', undefined],
  ['codex', 'No.', 'deny'],
] as const)('in %s, exit code 2 with the standard error %j gives the decision %s', (format, stderr, decision) => {
  const response = { code: 2, stdout: '', stderr };
  expect(HOSTS[format].hookCodec.decodeResponse(response, createSampleRequest('PreToolUse'))?.decision).toBe(decision);
});

describe.each(LAYOUT_DIALECTS.map(({ format }) => format))('the codec of %s', (format) => {
  const { hookCodec, protocol } = HOSTS[format];
  // Agent Plugins hooks run only in Codex.
  const { dialect } = HOSTS[protocol.quirks.extension?.host ?? format];
  const events = fc.constantFrom(...dialect.events);
  // These protocols have no permission mode, call id, halt or message to the user, and a payload may name no event.
  const isMinimal = ['copilot', 'cursor'].includes(hookCodec.family);

  test('decodes the request that it encodes', async () => {
    const modes = fc.constantFrom('default', 'acceptEdits', 'plan', 'bypassPermissions');
    const property = fc.property(events, calls, text, modes, (name, call, value, mode) => {
      const { isToolEvent, followsCall, hasError } = getEventTraits(name);
      const registeredEvent = hasError ? protocol.failureEvent : name;
      const output = hasError && call.tool.id === 'shell' ? `Exit code 3\n${value}` : value;
      const fields = { permission_mode: mode, agent_type: value, ...(hasError && { error: output }) };
      const envelope = { name, registeredEvent, sessionId: value, cwd: '/p', transcriptPath: '/t', fields };
      const request = { ...envelope, call: isToolEvent && { ...call, ...(followsCall && { output }) } } as HookRequest;

      const payload = toJson(hookCodec.encodeRequest(request, (tool) => getPayloadToolName(tool, dialect.format)));
      const decoded = hookCodec.decodeRequest(
        payload,
        (toolName) => parseTool(toolName, dialect, { plugin: 'p', servers: [] }),
        isMinimal ? registeredEvent : '',
      );

      expect(decoded).toMatchObject(isMinimal ? { name, sessionId: value } : envelope);
      expect(decoded.call !== undefined).toBe(isToolEvent === true);
      if (!isToolEvent) return;
      const patch = protocol.patches ? createPatch(call) : undefined;
      expect(decoded.call).toMatchObject(patch ? { id: call.id, patch } : isMinimal ? { input: call.input } : call);
      // The structured result of Write has no text.
      if (hasError || (followsCall && call.tool.id === 'shell'))
        expect(decoded.call!.output ?? extractText(decoded.call!.response)).toBe(output);
    });
    await assertProperty(property, 100);
  });

  test('decodes the response that it encodes', async () => {
    const parts = fc.record({ reason: text, context: text, message: text }, { requiredKeys: ['reason'] });
    const actions = fc.constantFrom('none', 'deny', 'ask', 'rewrite', 'halt');
    const property = fc.property(events, actions, parts, (event, action, { reason, context, message }) => {
      const { canForbidCall, precedesCall, hasOutput } = getEventTraits(event);
      const expected: Verdict = {};
      if (action === 'deny' && (canForbidCall || protocol.blockingEvents.includes(event))) {
        Object.assign(expected, { decision: 'deny', reason });
        if (hasOutput && protocol.replacesOutput === 'block') expected.output = reason;
      } else if (action === 'halt' && !isMinimal && canHaltOn(event, protocol) && !precedesCall) expected.halt = reason;
      else {
        if (action === 'ask' && precedesCall && protocol.supportsAsk)
          Object.assign(expected, { decision: 'ask', reason });
        if (action === 'rewrite' && precedesCall) expected.input = { command: reason };
        if (context && protocol.contextEvents.includes(event)) expected.context = [context];
        if (message && !isMinimal) expected.messages = [message];
      }
      const request = { ...createSampleRequest(event), call: createCall('shell', { command: 'ls' }) };

      const decoded = hookCodec.decodeResponse(hookCodec.encodeResponse(expected, request), request);

      if (decoded?.reason) decoded.reason = decoded.reason.replace(CONTINUATION_PREFIX, '');
      const empty = { context: [], messages: [] };
      expect({ ...empty, ...toJson(decoded) }).toEqual({ ...empty, ...expected });
    });
    await assertProperty(property, 300);
  });
});
