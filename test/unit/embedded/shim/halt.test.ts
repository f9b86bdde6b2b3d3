// `continue: false` through the shim, on hosts that can end the turn and on hosts that cannot.
import { describe, expect, test } from 'vitest';
import { revertShim } from '../../../../src/polyfills/revert-shim.ts';
import { installPort } from './install-port.ts';
import {
  createBuiltinCall,
  createTestEngine,
  createPluginFiles,
  portHooks,
  readTestPlugin,
  createPrintCommand,
  createHookOutput,
} from '../../runtime/hooks/support.ts';

const HALT = createPrintCommand({ continue: false, stopReason: 'halted' });
const createPayload = (command: string, session_id = 's') => ({
  session_id,
  tool_name: 'Bash',
  tool_input: { command },
});
const isRefused = (results: { code: number; json?: any }[]) =>
  results.some(({ code, json }) => code === 2 || json?.hookSpecificOutput?.permissionDecision === 'deny');

describe.concurrent('a halt', () => {
  test.each([
    ['codex', 'PreToolUse', `${HALT}; exit 2`],
    ['codex', 'PreToolUse', HALT],
    ['codex', 'PostToolUse', HALT],
    [
      'codex',
      'PermissionRequest',
      createPrintCommand(createHookOutput('PermissionRequest', { decision: { behavior: 'deny', interrupt: true } })),
    ],
    ['zcode', 'PreToolUse', `${HALT}; exit 2`],
    ['zcode', 'PostToolUse', HALT],
    ['codebuddy', 'PostToolUse', `${HALT}; exit 2`],
  ] as const)('in %s on %s denies calls of that session until its next prompt: %s', async (target, event, command) => {
    const { fire } = installPort('claude', target, [{ event, if: 'Bash(touch vault)', command }]);
    const isCallDenied = async (sessionId?: string) =>
      isRefused(await fire('PreToolUse', createPayload('ls', sessionId)));
    expect(await isCallDenied()).toBe(false);
    const [{ stdout, json }] = await fire(event, createPayload('touch vault'));
    expect(stdout).toContain('Make no more tool calls');
    expect(json).not.toHaveProperty('continue');
    expect([await isCallDenied(), await isCallDenied('other')]).toEqual([true, false]);
    await fire('UserPromptSubmit', { session_id: 'other', prompt: 'go' });
    expect(await isCallDenied()).toBe(true);
    expect(await fire('UserPromptSubmit', { prompt: 'go' })).toMatchObject([{ code: 0, stdout: '' }]);
    expect(await isCallDenied()).toBe(false);
  });

  test.each(['codebuddy', 'neo'] as const)('is passed to %s together with the denial', async (target) => {
    const { fire } = installPort('claude', target, [{ command: `${HALT}; echo no >&2; exit 2` }]);
    const expected = { code: 2, stderr: 'no', json: { continue: false, stopReason: 'halted' } };
    expect(await fire('PreToolUse', createPayload('ls'))).toMatchObject([expected]);
  });

  test.each([
    ['codebuddy', 'PreToolUse', { decision: 'deny', halt: 'halted' }],
    ['codebuddy', 'PostToolUse', {}],
    ['codex', 'PostToolUse', { decision: 'deny', output: 'halted' }],
  ] as const)('from %s on %s has the same effect as in the source host', async (format, event, expected) => {
    const { fire } = createTestEngine([{ event, command: HALT }], { format });
    const { decision, halt, output } = await fire(event, { call: createBuiltinCall('shell') });
    expect({ decision, halt, output }).toEqual(expected);
  });

  test('is reported where the turn continues, and reading the port removes the added hooks', async () => {
    const source = readTestPlugin(
      'claude',
      createPluginFiles('claude', [{ event: 'PostToolUse', matcher: 'Write', command: HALT }]),
    );
    const { files, fates, diagnostics } = portHooks(source, 'codex');
    expect(fates).toEqual(['partial']);
    expect(diagnostics.map(({ message }) => message).join()).toContain('refused until the next prompt');
    expect((await revertShim(readTestPlugin('codex', files))).hooks.map(({ event }) => event)).toEqual(['PostToolUse']);
  });
});
