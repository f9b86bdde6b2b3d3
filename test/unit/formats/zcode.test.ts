// ZCode cannot be run. The expected values are those of its source, at the version in its key lists.
import { expect, test } from 'vitest';
import { createSampleRequest } from '../../../src/formats/hook-codec.ts';
import { canHaltOn } from '../../../src/formats/protocols.ts';
import { HOSTS } from '../../../src/formats/registry.ts';

const { hookCodec, protocol } = HOSTS.zcode;

test("a hook gets each field under ZCode's own name too", () => {
  const call = { tool: { type: 'builtin', id: 'shell' }, input: { command: 'ls' }, id: 'c' } as const;
  const request = { ...createSampleRequest('PreToolUse'), call, fields: { agent_type: 'a' } };
  const payload = hookCodec.encodeRequest(request, () => 'Bash');
  expect(payload).toMatchObject({
    toolName: 'Bash',
    toolInput: call.input,
    toolCallId: 'c',
    agentName: 'a',
    mode: 'build',
  });
});

test.each(['additionalContext', 'additional_context'])('a top-level %s reaches the model', (key) => {
  const response = { code: 0, stdout: JSON.stringify({ [key]: 'Hello' }), stderr: '' };
  expect(hookCodec.decodeResponse(response, createSampleRequest('SessionStart'))?.context).toEqual(['Hello']);
});

test('only a prompt hook can end the turn', () => {
  const events = ['UserPromptSubmit', 'PreToolUse', 'PostToolUse'];
  expect(events.filter((event) => canHaltOn(event, protocol))).toEqual(['UserPromptSubmit']);
});
