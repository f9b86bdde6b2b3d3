// The expected results are those of Claude Code 2.1.358 for a command and a skill with one name.
import { describe, expect, test } from 'vitest';
import { createPlugin, planPort } from '../../support/port.ts';
import { createPluginFiles, createTestRuntime } from '../runtime/library/plugins.ts';

const createFiles = ({ command = 'description: c\n', skill = 'name: s\n' } = {}) => ({
  'commands/s.md': `---\n${command}---\nCOMMAND`,
  'skills/s/SKILL.md': `---\ndescription: d\n${skill}---\nSKILL`,
});
const createAgent = (skills: string) => ({
  'agents/a.md': `---\nname: a\ndescription: d\nskills: ${skills}\n---\nWork on the task.`,
});
const USER_ONLY = 'description: c\ndisable-model-invocation: true\n';

test.each([
  ['has a `name`', {}, {}, { user: true, model: false }],
  ['has no `name`', { skill: '' }, {}, { user: false, model: false }],
  ['is beside a user-only command', { command: USER_ONLY }, {}, { user: true, model: true }],
  ['is preloaded by its alias', {}, createAgent('s'), { user: true, model: true }],
  ['is beside a preloaded command', {}, createAgent('p:s'), { user: true, model: false }],
])('a skill that %s is read with the invocation that Claude Code allows', async (_, fields, files, invocation) => {
  const { skills } = await createPlugin('claude', { ...createFiles(fields), ...files });
  expect(skills[0]!.invocation).toEqual(invocation);
});

describe('a port', () => {
  test.each([
    ['opencode', 'p/s', 'p.s'],
    ['codebuddy', 'p:s', 's-skill'],
    ['codex', 'p:s', 'p:s-skill'],
  ] as const)('to %s lists the command as %s and the skill as %s', async (to, command, skill) => {
    const { components } = await planPort(await createPlugin('claude', createFiles()), to);
    expect(components).toMatchObject([{ as: command }, { as: skill, fate: 'adapted' }]);
  });

  test('to Claude Code leaves the skill as it is', async () => {
    const plan = await planPort(await createPlugin('claude', createFiles()), 'claude');
    expect(plan.text('skills/s/SKILL.md')).not.toContain('invoca');
    expect(plan.components.map(({ fate }) => fate)).toEqual(['exact', 'exact']);
  });

  test('refers to the command under the qualified name', async () => {
    const plugin = await createPlugin('claude', { ...createFiles(), 'commands/c.md': 'Load the p:s skill.' });
    expect((await planPort(plugin, 'codebuddy')).text('commands/c.md')).toContain('Load the p:s skill.');
  });

  test.each(['opencode', 'codebuddy'] as const)('to %s reports what it cannot hide', async (to) => {
    for (const files of [{ ...createFiles(), ...createAgent('s') }, createFiles({ command: '' })]) {
      const { components } = await planPort(await createPlugin('claude', files), to);
      expect(components[1]).toMatchObject({ kind: 'skill', fate: 'partial' });
    }
  });

  test('to CodeBuddy preloads the skill under its new name, and reports a preloaded command', async () => {
    const planAgent = async (skills: string) =>
      planPort(await createPlugin('claude', { ...createFiles(), ...createAgent(skills) }), 'codebuddy');
    const [skill, command] = [await planAgent('s'), await planAgent('p:s')];
    expect(skill.text('agents/a.md')).toContain('s-skill');
    expect([skill.component('a')!.fate, command.component('a')!.fate]).toEqual(['exact', 'partial']);
  });
});

test.each([
  ['p:s', 'user', {}, 'COMMAND'],
  ['p:s', 'model', {}, 'COMMAND'],
  ['s', 'user', {}, 'SKILL'],
  ['s', 'user', { skill: '' }, 'COMMAND'],
  ['p:other', 'user', { skill: 'name: other\n' }, 'SKILL'],
  ['p:s', 'user', { command: USER_ONLY }, 'COMMAND'],
  ['p:s', 'model', { command: USER_ONLY }, 'SKILL'],
] as const)('the runtime expands %s for the %s, given %j, to the %s', async (name, by, fields, expected) => {
  const { runtime } = await createTestRuntime(createPluginFiles('p', {}, createFiles(fields)));
  expect((await runtime.expand(name, { by })).text).toContain(expected);
});
