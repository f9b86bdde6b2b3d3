import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { createEmitOptions } from '../../../../src/convert/emit-options.ts';
import { planPlugin } from '../../../../src/emitters/plan-plugin.ts';
import { readMarkdown } from '../../../../src/syntax/frontmatter/markdown.ts';
import type { Format } from '../../../../src/ir/types.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import { addPlanReaders, createPlugin, planPort, readPlan } from '../../../support/port.ts';

const createMarkdown = (frontmatter: string, body = 'Do it.\n') => `---\n${frontmatter}\n---\n${body}`;
const readFrontmatter = (text = '', style: 'yaml' | 'lines' = 'yaml') =>
  readMarkdown(text, 'f', [], style).frontmatter.value as any;
const convertFiles = async (
  files: Record<string, string | object>,
  to: Format,
  from: Format = 'claude',
  allowUnsafe = false,
) => planPort(await createPlugin(from, files), to, { allowUnsafe });

describe('arguments', () => {
  test.each(['codebuddy', 'zcode', 'neo'] as const)('are indexed from 1 in %s', async (to) => {
    const plan = await convertFiles({ 'commands/c.md': 'Take $0 and $ARGUMENTS[1] of $ARGUMENTS.' }, to);
    expect(plan.text('commands/c.md')).toBe('Take $1 and $2 of $ARGUMENTS.');
    expect(plan.component('c')?.fate).toBe('exact');
  });

  test('with legacy indexing are ported as intended, and reported', async () => {
    const plan = await convertFiles({ 'commands/c.md': createMarkdown('argument-hint: "[a]"', 'Take $1.') }, 'zcode');
    expect(plan.text('commands/c.md')).toContain('Take $1.');
    expect(plan.codes).toContain('arguments-one-based');
  });

  test('are named in Claude Code, where only a missing named argument expands to an empty string', async () => {
    const plan = await convertFiles({ 'commands/c.md': 'Take $2, $1x.' }, 'claude', 'zcode');
    expect(plan.text('commands/c.md')).toBe(
      createMarkdown('arguments:\n  - arg1\n  - arg2', 'Take $arg2, $ARGUMENTS[0]x.'),
    );
  });

  test('get a prompt footer where the host does not interpolate, and are read back from it', async () => {
    const plan = await convertFiles({ 'commands/c.md': createMarkdown('description: d', 'Take $0.\n') }, 'codex');
    expect(plan.text('skills/c/SKILL.md')).toMatch(
      /Take \{\{@argument1\}\}\.\n[^]*\{\{@argument1\}\} stands for word 1/,
    );
    const { plugin } = await readPlan(plan, 'codex', 'p');
    expect(plugin.skills).toEqual([]);
    expect(plugin.commands[0]?.prompt).toMatchObject([
      { text: 'Take ' },
      { type: 'argument', index: 0 },
      { text: '.\n' },
    ]);
  });

  test('reach a Neo command that has no placeholder', async () => {
    expect((await convertFiles({ 'commands/c.md': 'Go.' }, 'neo')).text('commands/c.md')).toContain(
      'given: $ARGUMENTS',
    );
  });
});

describe('text that looks like a placeholder', () => {
  const files = { 'commands/c.md': "It costs $100; see awk '{print $1}'." };

  test.each(['zcode', 'neo'] as const)('is escaped for %s and reported', async (to) => {
    const plan = await convertFiles(files, to);
    expect(plan.text('commands/c.md')).not.toMatch(/\$\d/);
    expect(plan.component('c')).toMatchObject({ fate: 'partial', codes: ['text-misread'] });
  });

  test('is unchanged for the source host', async () => {
    expect((await convertFiles(files, 'zcode', 'zcode')).text('commands/c.md')).toBe(files['commands/c.md']);
  });

  test('never becomes an executable shell block', async () => {
    const plan = await convertFiles(
      { 'skills/s/SKILL.md': createMarkdown('name: s\ndescription: d', 'Try !`rm x`') },
      'claude',
      'zcode',
    );
    expect(plan.text('skills/s/SKILL.md')).not.toContain('!`');
  });
});

describe('shell blocks', () => {
  test.each([
    ['allowed-tools: Bash(git log:*)', '!`git log -3`', true],
    ['allowed-tools: Bash(git log:*)', '!`git log; rm x`', false],
    ['allowed-tools: Bash(git log:*)', '!`git log $ARGUMENTS`', false],
    ['description: d', '!`git log`', true],
    ['description: d', '!`git push`', false],
    ['allowed-tools: Bash(cat:*)', '!`cat ../x`', false],
  ])('with %s, %s runs in CodeBuddy: %s', async (fields, body, runs) => {
    const plan = await convertFiles({ 'commands/c.md': createMarkdown(fields, body) }, 'codebuddy');
    expect(plan.text('commands/c.md')?.includes('!`')).toBe(runs);
    expect(plan.codes.includes('block-requested')).toBe(!runs);
  });

  test('that ran unchecked are approved individually, never by a pattern', async () => {
    const plan = await convertFiles({ 'commands/c.md': '!`git status` !`ls *.md` !`cat $1`' }, 'claude', 'codebuddy');
    expect(readFrontmatter(plan.text('commands/c.md'))['allowed-tools']).toBe('Bash(git status)');
    expect(plan.text('commands/c.md')?.match(/!`.*?`/g)).toEqual(['!`git status`']);
  });
});

describe('the plugin root', () => {
  const body = 'Run ${CLAUDE_PLUGIN_ROOT}/x.sh';
  const files = {
    'commands/c.md': body,
    'skills/s/SKILL.md': createMarkdown('description: d', body),
    'agents/a.md': createMarkdown('description: d', body),
  };

  test("is resolved in ZCode by each component kind's own mechanism", async () => {
    const plan = await convertFiles(files, 'zcode');
    expect(plan.text('skills/s/SKILL.md')).toContain('Run ${CLAUDE_SKILL_DIR}/../../x.sh');
    expect(plan.text('commands/c.md')).toContain('!`echo "${CLAUDE_PLUGIN_ROOT}"`');
    expect(plan.component('a')).toMatchObject({ fate: 'partial', codes: ['placeholder-unfilled'] });
  });

  test('is never a variable in Neo', async () => {
    const plan = await convertFiles(files, 'neo');
    for (const path of ['commands/c.md', 'skills/s/SKILL.md', 'skills/a/SKILL.md']) {
      expect(plan.text(path)).toContain('${NEO_HOME:-$HOME/.neo}/plugins/p');
      expect(plan.text(path)).not.toContain('PLUGIN_ROOT');
    }
  });
});

describe('tool restrictions', () => {
  const createAgent = (fields: string) => ({ 'agents/a.md': createMarkdown(`name: a\ndescription: d\n${fields}`) });

  test.each(['codebuddy', 'zcode'] as const)('with a pattern are narrowed in %s', async (to) => {
    const plan = await convertFiles(createAgent('tools: Read Task Bash(git:*)\ndisallowedTools: Write(*.ts)'), to);
    expect(readFrontmatter(plan.text('agents/a.md'))).toMatchObject({ tools: 'Read, Agent', disallowedTools: 'Write' });
    expect(plan.component('a')).toMatchObject({ fate: 'partial', codes: ['limit-narrowed'] });
  });

  test('that allow no tool never become unrestricted', async () => {
    const files = createAgent('tools: LS');
    expect(readFrontmatter((await convertFiles(files, 'codebuddy')).text('agents/a.md')).tools).toEqual([]);
    expect(readFrontmatter((await convertFiles(files, 'zcode')).text('agents/a.md')).tools).toBe('TodoRead');
  });

  test("become the array of a Neo skill, and approvals don't", async () => {
    const plan = await convertFiles(
      { ...createAgent('disallowedTools: Bash'), 'skills/s/SKILL.md': createMarkdown('allowed-tools: Bash') },
      'neo',
    );
    const tools = readFrontmatter(plan.text('skills/a/SKILL.md'))['allowed-tools'];
    expect(tools).toContain('Read');
    expect(tools).not.toContain('Bash');
    expect(readFrontmatter(plan.text('skills/s/SKILL.md'))).toEqual({ name: 's' });
  });

  test("of plan mode are preserved where a plugin's agent has no mode", async () => {
    const plan = await convertFiles(createAgent('permissionMode: plan'), 'claude', 'zcode');
    expect(readFrontmatter(plan.text('agents/a.md')).disallowedTools).toMatch(/^Write, Edit, .*Bash/);
  });

  test.each([
    ['codex', 'agent-needs-role'],
    ['agent-plugins', 'unsafe-dropped'],
  ] as const)('give %s the code %s unless the less restrictive form is allowed', async (to, code) => {
    expect((await convertFiles(createAgent('tools: Read'), to)).component('a')?.codes).toContain(code);
    const allowed = await convertFiles(createAgent('tools: Read'), to, 'claude', true);
    expect(allowed.component('a')?.codes).toContain('unsafe-allowed');
    expect((await convertFiles(createAgent(''), to)).codes).not.toContain('unsafe-port');
  });

  test('of the agent that runs a command are not lost silently', async () => {
    const files = { ...createAgent('tools: Read'), 'commands/c.md': createMarkdown('context: fork\nagent: p:a') };
    expect((await convertFiles(files, 'zcode')).component('c')?.codes).toContain('unsafe-dropped');
    const plan = await convertFiles(files, 'codebuddy');
    expect(readFrontmatter(plan.text('skills/c/SKILL.md'))).toMatchObject({
      context: 'fork',
      agent: 'a',
      'user-invocable': false,
    });
    expect(plan.component('c')).toMatchObject({ as: 'p:c', fate: 'adapted' });
  });

  test('of a command move to a dedicated agent in CodeBuddy, and back', async () => {
    const plan = await convertFiles({ 'commands/c.md': createMarkdown('disallowed-tools: Write') }, 'codebuddy');
    expect(readFrontmatter(plan.text('agents/p-c-runner.md')).disallowedTools).toBe('Write');
    const back = await planPort((await readPlan(plan, 'codebuddy', 'p')).plugin, 'claude');
    expect(back.text('commands/c.md')).toBe(createMarkdown('disallowed-tools: Write'));
    expect(back.components).toHaveLength(1);
  });
});

describe('a user-only skill', () => {
  const files = {
    'skills/s/SKILL.md': createMarkdown('description: d\ndisable-model-invocation: true'),
    'skills/s/notes.md': 'n',
  };

  test.each(['zcode', 'neo'] as const)('is a command in %s', async (to) => {
    const plan = await convertFiles(files, to);
    expect(plan.paths).toEqual(expect.arrayContaining(['commands/s.md', 'skills/s/notes.md']));
    expect(plan.paths).not.toContain('skills/s/SKILL.md');
    expect(plan.text('commands/s.md')).toContain('Relative paths start at');
    expect(plan.codes).toContain('kind-changed');
  });

  test('keeps the rest of its own policy file in Codex', async () => {
    const plan = await convertFiles({ ...files, 'skills/s/agents/openai.yaml': 'interface:\n  icon: x\n' }, 'codex');
    expect(plan.text('skills/s/agents/openai.yaml')).toBe(
      'interface:\n  icon: x\npolicy:\n  allow_implicit_invocation: false\n',
    );
  });

  test('gets a guard in CodeBuddy, which reading removes and a second port restores', async () => {
    const plan = await convertFiles(files, 'codebuddy');
    expect(plan.component('s')?.fate).toBe('adapted');
    const { plugin } = await readPlan(plan, 'codebuddy', 'p');
    expect(plugin.hooks).toEqual([]);
    expect((await planPort(plugin, 'claude')).paths.filter((path) => path.startsWith('hooks/'))).toEqual([]);
    expect((await planPort(plugin, 'codebuddy')).text('hooks/hooks.json')).toBe(plan.text('hooks/hooks.json'));
    expect((await convertFiles(files, 'codebuddy', 'codebuddy')).paths).not.toContain('hooks/hooks.json');
  });

  test('is denied if the guard cannot identify the invoker, and other skills do not need Node', async () => {
    const plan = await convertFiles(files, 'codebuddy');
    const root = createTemporaryDirectory(Object.fromEntries(plan.paths.map((path) => [path, plan.text(path)!])));
    const [{ command }] = plan.json('hooks/hooks.json').hooks.PreToolUse[0].hooks;
    const getExitCode = (tool_input: object, PATH = process.env.PATH) =>
      spawnSync('/bin/sh', ['-c', command], {
        input: JSON.stringify({ tool_input }),
        env: { PATH, CLAUDE_PLUGIN_ROOT: root },
      }).status;
    expect([getExitCode({ skill: ' s\t' }), getExitCode({ command: 'p:s' }), getExitCode({ skill: 'salt' })]).toEqual([
      2, 2, 0,
    ]);
    const withoutNode = createTemporaryDirectory({ cat: '#!/bin/sh\n/bin/cat' });
    expect([getExitCode({ command: 's' }, withoutNode), getExitCode({ command: 'other' }, withoutNode)]).toEqual([
      2, 0,
    ]);
  });

  test('can use `disable` in CodeBuddy', async () => {
    const plan = await convertFiles(
      { 'skills/s/SKILL.md': createMarkdown('description: d\ndisable: true') },
      'claude',
      'codebuddy',
    );
    expect(readFrontmatter(plan.text('skills/s/SKILL.md'))['disable-model-invocation']).toBe(true);
  });

  test('has no safe form in Agent Plugins', async () => {
    expect((await convertFiles(files, 'agent-plugins')).codes).toContain('unsafe-dropped');
  });
});

describe('names', () => {
  test('that collide without a prefix get one, and references are updated', async () => {
    const files = { 'agents/r.md': createMarkdown('name: r\ndescription: d'), 'commands/c.md': 'Ask p:r and q:r.' };
    const [p, q] = [await createPlugin('claude', files), { ...(await createPlugin('claude', files)), name: 'q' }];
    const plan = addPlanReaders(await planPlugin(p, 'codebuddy', createEmitOptions([p, q])));
    expect(plan.component('r')).toMatchObject({ as: 'p-r', fate: 'adapted' });
    expect(plan.text('commands/c.md')).toMatch(/^Ask p-r /);
    expect(plan.codes).toContain('name-changed');
  });

  test("match ZCode's pattern and avoid its built-in commands", async () => {
    const plan = await convertFiles({ 'commands/help.md': 'h', 'commands/Big.Job.md': 'b' }, 'zcode');
    expect(plan.components.map(({ as }) => as)).toEqual(['big-job', 'p:help']);
  });

  test('are flat in Neo, where a second one is an alias', async () => {
    const plan = await convertFiles({ 'commands/db/reset.md': createMarkdown('name: wipe') }, 'neo');
    expect(readFrontmatter(plan.text('commands/db-reset.md'))).toEqual({ aliases: ['wipe'] });
  });

  test('of a command and a skill stay distinct where both are skills', async () => {
    const plan = await convertFiles(
      { 'commands/x.md': 'c', 'skills/x/SKILL.md': createMarkdown('description: s') },
      'agent-plugins',
      'claude',
      true,
    );
    expect(plan.components.map(({ as }) => as)).toEqual(['p:x', 'p:x-skill']);
  });
});

describe('frontmatter blocks', () => {
  test('have one line for each key in ZCode, with no escapes', async () => {
    const description = 'Say "it\'s" here:\n  a \\ b';
    const plan = await convertFiles(
      { 'skills/s/SKILL.md': createMarkdown(`description: ${JSON.stringify(description)}`) },
      'zcode',
    );
    expect(readFrontmatter(plan.text('skills/s/SKILL.md'), 'lines')).toEqual({
      name: 's',
      description: 'Say "it\'s" here: a \\ b',
    });
  });

  test.each(['zcode', 'agent-plugins'] as const)('never make %s skip a skill', async (to) => {
    const plan = await convertFiles(
      { 'skills/a/SKILL.md': createMarkdown(`description: ${'x'.repeat(1100)}`), 'skills/b/SKILL.md': '# Bake\n' },
      to,
    );
    expect(readFrontmatter(plan.text('skills/a/SKILL.md')).description).toHaveLength(1024);
    expect(readFrontmatter(plan.text('skills/b/SKILL.md'))).toEqual({ name: 'b', description: 'Bake' });
    expect(plan.component('a')?.codes).toEqual(['behaviour-differs']);
    expect(plan.codes).toContain('field-adjusted');
  });

  test('keep unknown fields for the source host, and do not activate a field that it ignored', async () => {
    const files = { 'commands/c.md': createMarkdown('allowed-tools: Bash\nowner: me') };
    expect(readFrontmatter((await convertFiles(files, 'zcode', 'zcode')).text('commands/c.md'))).toEqual({
      'allowed-tools': 'Bash',
      owner: 'me',
    });
    expect((await convertFiles(files, 'claude', 'zcode')).text('commands/c.md')).toBe('Do it.\n');
  });

  test('include a model only if the target supports it or the user maps it', async () => {
    const plugin = await createPlugin('claude', { 'agents/a.md': createMarkdown('description: d\nmodel: haiku') });
    expect((await planPort(plugin, 'codebuddy')).component('a')?.codes).toEqual(['model-unmapped']);
    const mapped = await planPort(plugin, 'codebuddy', { models: { haiku: 'fast-model' } });
    expect(readFrontmatter(mapped.text('agents/a.md')).model).toBe('fast-model');
  });
});

describe('real host behavior', () => {
  const createAgent = (line: string) => ({ 'agents/a.md': createMarkdown(`name: a\ndescription: d\n${line}`) });

  test.each([
    ['tools:', undefined],
    ['tools:\n  read: true', undefined],
    ['tools: []', []],
    ['tools: read, notebookedit', 'Read, NotebookEdit'],
  ])('CodeBuddy reads %j as %j', async (line, tools) => {
    expect(
      readFrontmatter((await convertFiles(createAgent(line), 'claude', 'codebuddy')).text('agents/a.md')).tools,
    ).toEqual(tools);
  });

  test('an agent with no tools gets the only form that CodeBuddy reads as no tools', async () => {
    expect(readFrontmatter((await convertFiles(createAgent('tools:'), 'codebuddy')).text('agents/a.md')).tools).toEqual(
      [],
    );
  });

  test('Claude Code removes the whole tool from an agent with a partial deny rule', async () => {
    const { agents } = await createPlugin('claude', createAgent('disallowedTools: Bash(git:*)'));
    expect(agents[0]?.tools.denied).toEqual([{ tool: { type: 'builtin', id: 'shell' } }]);
  });

  test.each(['codebuddy', 'zcode'] as const)('a tool without a neutral id stays denied in %s', async (to) => {
    const plan = await convertFiles(createAgent('disallowedTools: CronCreate, RemoteTrigger'), to);
    expect(readFrontmatter(plan.text('agents/a.md')).disallowedTools).toBe('CronCreate');
  });

  test('CodeBuddy attaches a file to a skill', async () => {
    const plan = await convertFiles(
      { 'skills/s/SKILL.md': createMarkdown('description: d', 'See @notes.txt now.') },
      'codebuddy',
    );
    expect(plan.text('skills/s/SKILL.md')).toMatch(/See @notes.txt now.$/);
  });

  test("braces are escaped for CodeBuddy's templates, unless they are template syntax in the source", async () => {
    const files = { 'commands/c.md': 'Use {{ name }}.' };
    const plan = await convertFiles(files, 'codebuddy');
    expect(plan.text('commands/c.md')).toContain('{%no-template%}');
    const { plugin } = await readPlan(plan, 'codebuddy', 'p');
    expect((await planPort(plugin, 'claude')).text('commands/c.md')).toBe('Use {{ name }}.');
    expect((await planPort(plugin, 'codebuddy')).text('commands/c.md')).toBe(plan.text('commands/c.md'));
    expect((await convertFiles(files, 'codebuddy', 'codebuddy')).text('commands/c.md')).toBe('Use {{ name }}.');
  });
});
