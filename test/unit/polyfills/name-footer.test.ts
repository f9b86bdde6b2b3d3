import { expect, test } from 'vitest';
import { FORMATS } from '../../../src/ir/format.ts';
import { getRawText } from '../../../src/ir/segments.ts';
import { createNameFooter } from '../../../src/polyfills/name-footer.ts';
import { createPlugin, planPort, readPlan } from '../../support/port.ts';

const createSkill = (text: string) =>
  createPlugin('claude', { 'skills/s/SKILL.md': `---\nname: s\ndescription: S\n---\n${text}\n` });

test.each([
  ['Ask with AskUserQuestion.', 'opencode', 'In place of the tool AskUserQuestion, use `question`.'],
  ['Use the **Task** tool.', 'opencode', 'In place of the tool Task, use `task` or `subagent`.'],
  ['Use the `Grep` tool.', 'codex', 'In place of the tool Grep, use `exec_command`.'],
  [
    'Append it to CLAUDE.md.',
    'codebuddy',
    'Sessions here load CODEBUDDY.md in place of CLAUDE.md. Read both, and write to CODEBUDDY.md.',
  ],
  [
    'Append it to CLAUDE.md.',
    'codex',
    'Sessions here load AGENTS.md in place of CLAUDE.md. Read both, and write to AGENTS.md.',
  ],
  [
    '```\ncd side\n```',
    'opencode',
    'Each shell command starts in the project. Repeat a `cd` from above in every command that follows it.',
  ],
  ['```\ncd side\nmake\n```', 'opencode', undefined],
  ['Read the file. Write a Task list in PowerShell.', 'codex', undefined],
  ['Do NOT use EnterPlanMode.', 'opencode', undefined],
  ['Use the Bash tool and WebFetch.', 'codebuddy', undefined],
] as const)('%j for %s', (text, to, line) => {
  expect(createNameFooter({ prompt: [{ type: 'text', text }] } as any, 'claude', to)).toMatchObject({
    lines: line ? [line] : [],
    missingTools: [],
  });
});

test('a tool with an equivalent is adapted, and one without is reported', async () => {
  const adapted = await planPort(await createSkill('Ask with AskUserQuestion.'), 'opencode');
  expect(adapted.component('s')?.fate).toBe('adapted');
  expect(adapted.text('.opencode/skills/p.s/SKILL.md')).toContain('use `question`');
  const partial = await planPort(await createSkill('Call EnterPlanMode.'), 'opencode');
  expect(partial.component('s')?.fate).toBe('partial');
  expect(partial.diagnostics[0]?.message).toBe('The prompt names EnterPlanMode, which OpenCode does not have.');
});

test.each(FORMATS)('reading a port for %s removes the footer', async (to) => {
  const text = 'Call EnterPlanMode, and then append to CLAUDE.md.';
  const { plugin } = await readPlan(await planPort(await createSkill(text), to), to, 'p');
  expect([...plugin.skills, ...plugin.agents].map(({ prompt }) => getRawText(prompt))).toEqual([`${text}\n`]);
});
