import { expect, test } from 'vitest';
import { createPlugin, planPort } from '../../support/port.ts';
import { installPort } from '../embedded/shim/install-port.ts';

test.each([
  ['claude', 'codebuddy', 'Setup', 'fires Setup at every start'],
  ['codebuddy', 'claude', 'Setup', 'fires Setup at every start'],
  ['codebuddy', 'claude', 'FinalStop', 'has no FinalStop event'],
] as const)('from %s to %s, a %s hook is dropped', async (from, to, event, reason) => {
  const hooks = { [event]: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const plan = await planPort(await createPlugin(from, { 'hooks/hooks.json': { hooks } }), to);
  expect(plan.components).toMatchObject([{ fate: 'dropped' }]);
  expect(plan.diagnostics.map(({ message }) => message).join()).toContain(reason);
});

test.each([
  ['echo Note', 'adapted'],
  ['exit 2', 'partial'],
])('the UserPromptExpansion hook `%s` is %s', async (command, fate) => {
  const hooks = { UserPromptExpansion: [{ hooks: [{ type: 'command', command }] }] };
  const plan = await planPort(await createPlugin('claude', { 'hooks/hooks.json': { hooks } }), 'codebuddy');
  expect(plan.components).toMatchObject([{ fate }]);
});

test.each([
  ['/my-p:go', true],
  ['deploy', true],
  ['/my-p:other', false],
])('a ported UserPromptExpansion hook that gets the name %s blocks: %s', async (name, isBlocked) => {
  const spec = { event: 'UserPromptExpansion', matcher: '^my-p:(go|deploy)$', command: 'echo No >&2; exit 2' };
  const files = { 'skills/deploy/SKILL.md': '---\nname: deploy\ndescription: D\n---\nDeploy.' };
  const [{ json }] = await installPort('claude', 'codebuddy', [spec], files).fire(spec.event, { command_name: name });
  expect(json?.decision === 'block').toBe(isBlocked);
});
