import { expect, test } from 'vitest';
import { createTestEngine, createPrintCommand, createHookOutput } from './support.ts';

const secret = { type: 'string', title: 'T', description: 'D', sensitive: true };
const setup = {
  manifest: { userConfig: { pin: secret, key: secret } },
  env: { PLUGPORT_OPTION_MY_P_PIN: 'abcd', PLUGPORT_OPTION_MY_P_KEY: 'abcd"long key' },
};

test.each([
  ['inside which another stands', 'printf %s "${user_config.key}"', /: \[key\]$/],
  ['as JSON spells it', createPrintCommand({ k: 'abcd"long key' }), /"\[key\]"/],
  ['as a URL spells it', 'echo abcd%22long%20key', /: \[key\]$/],
  ['where the message is cut', 'printf "%01990d%s" 0 "${user_config.key}"', /0\[key\]$/],
])('a failed hook does not leak a secret %s', async (_what, command, shown) => {
  const { messages } = await createTestEngine([{ command: `${command} >&2; exit 1` }], setup).tool();
  expect(messages[0]).toMatch(shown);
});

test('a rejected rewrite does not leak a secret to the model', async () => {
  const command = createPrintCommand(createHookOutput('PreToolUse', { updatedInput: { content: 'abcd"long key' } }));
  const patch = '*** Begin Patch\n*** Add File: a\n+x\n*** End Patch';
  const call = { tool: { type: 'builtin', id: 'edit' }, input: {}, patch };
  expect((await createTestEngine([{ command }], setup).fire('PreToolUse', { call })).reason).toContain(
    '{"content":"[key]"}',
  );
});
