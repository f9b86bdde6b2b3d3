import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../../../../src/formats/claude/dialect.ts';
import { createDataNode } from '../../../../../src/syntax/data-node.ts';
import { opencode } from '../../../../../src/formats/opencode/dialect.ts';
import { readRules, type Rule } from '../../../../../src/formats/opencode/permission-rules.ts';
import { lowerRules, printRules } from '../../../../../src/formats/opencode/reader/permissions.ts';
import { ReadCollector } from '../../../../../src/formats/readers/read-result.ts';
import { formatToolRule } from '../../../../../src/formats/tool-names.ts';
import { createFileLocation } from '../../../../../src/ir/constructors.ts';
import type { Tool, ToolRule } from '../../../../../src/ir/types.ts';
import { matchesRule, isCoveredByRules, type ToolUse } from '../../../../../src/runtime/tool-rules.ts';
import { createTree } from '../../../../support/files.ts';
import { readTestProject } from './support.ts';

const formatRules = (rules?: ToolRule[]) =>
  rules?.map((rule) => formatToolRule(rule, claude) ?? formatToolRule(rule, opencode)).join(' ');

async function readRestrictions(agent: object) {
  const mcp = { docs: { type: 'remote', url: 'https://example.com' } };
  const { plugin, codes } = await readTestProject({ 'opencode.json': { mcp, agent: { a: agent } } });
  const { only, denied, ask, written } = plugin.agents[0]!.tools;
  return { only: formatRules(only), denied: formatRules(denied), ask: formatRules(ask), written, codes };
}

test.each([
  [{ tools: { read: true } }, { only: undefined, denied: '' }],
  [{ tools: { write: false, 'docs*': false, mine: false } }, { denied: 'Write Edit NotebookEdit mcp__docs__* mine' }],
  [{ tools: { write: false, edit: true } }, { denied: '' }],
  [{ tools: { bash: true }, permission: { bash: 'ask' } }, { ask: 'Bash' }],
  [{ permission: 'deny' }, { only: '', denied: '' }],
  [
    { permission: { '*': 'deny', read: 'allow', bash: { 'git *': 'allow' } } },
    { only: 'Bash(git *) Read', denied: '' },
  ],
  [{ permission: { read: 'allow', '*': 'deny' } }, { only: '' }],
  [{ permission: { bash: { 'git *': 'allow', '*': 'deny' } } }, { only: undefined, denied: 'Bash PowerShell' }],
  [
    { permission: { read: { 'src/*.key': 'deny', '*.env': 'ask' } } },
    { denied: 'Read(src/**/*.key)', ask: 'Read(*.env)' },
  ],
  [
    { permission: { '*': 'deny', docs_find: 'allow', 'github_*': 'allow' } },
    { only: 'mcp__docs__find mcp__github__*', denied: '' },
  ],
  [{ permissions: [{ action: 'shell', resource: 'rm *', effect: 'deny' }] }, { denied: 'Bash(rm *)' }],
  [
    { permissions: { bash: 'deny' }, permission: { Edit: 'deny' } },
    { denied: '', codes: ['permission-ignored', 'permission-ignored'] },
  ],
])('%j', async (agent, expected) => expect(await readRestrictions(agent)).toMatchObject(expected));

test('rules that tool lists cannot express are recorded verbatim', async () => {
  const permission = { bash: { 'git *': 'deny', 'git log *': 'allow', ls: 'allow' }, external_directory: 'deny' };
  const { denied, written } = await readRestrictions({ permission });
  expect([denied, written?.fields]).toEqual(['Bash(git *)', { permission }]);
  expect(written?.narrowed).toMatch(/with `bash\(git log \*\): allow`\.$/);
  expect(written?.lost).toContain('external_directory');
});

test('no rule list is read as more permissive than in OpenCode', async () => {
  const createToolUse = (key: string, text: string, tool: Tool, input = {}) => ({
    key,
    text,
    use: { tool, input } as ToolUse,
  });
  const uses = [
    ...['git', 'git log', 'git push x', 'rm x'].map((command) =>
      createToolUse('bash', command, { type: 'builtin', id: 'shell' }, { command }),
    ),
    ...['a.env', 'src/a.ts', 'src/x/a.ts', 'src/a.env', 'README.md', 'x/README.md'].map((file) =>
      createToolUse('edit', file, { type: 'builtin', id: 'write' }, { file_path: `/p/${file}` }),
    ),
    ...['docs_find', 'docs_put', 'other_find'].map((key) =>
      createToolUse(key, '*', { type: 'mcp', server: key.split('_')[0]!, tool: key.split('_')[1] }),
    ),
    createToolUse('mine', '*', { type: 'other', format: 'opencode', name: 'mine' }),
  ];
  const matchesPattern = (pattern: string, text: string) =>
    new RegExp(
      `^${pattern
        .replaceAll('.', '\\.')
        .replaceAll('*', '.*')
        .replace(/ \.\*$/, '( .*)?')}$`,
    ).test(text);
  const effect = fc.constantFrom('allow', 'ask', 'deny');
  const rule = fc.oneof(
    fc.record({
      key: fc.constantFrom('*', 'bash', 'edit', 'docs_*', 'docs*', 'docs_find', '*_*', '*_put', 'other_*', 'mine'),
      pattern: fc.constant('*'),
      effect,
    }),
    fc.record({ key: fc.constant('bash'), pattern: fc.constantFrom('git *', 'git push *', 'git log', '* x'), effect }),
    fc.record({
      key: fc.constant('edit'),
      pattern: fc.constantFrom('*.env', 'src/*', 'src/*.ts', 'README.md', '*/a.ts'),
      effect,
    }),
  );
  const context = { name: 'p', root: '/r', dataDir: '/d', projectDir: '/p' };
  const ORDER = ['allow', 'ask', 'deny'];
  await fc.assert(
    fc.property(fc.array(rule, { maxLength: 6 }), (rules: Rule[]) => {
      const { only, denied, ask } = lowerRules(rules, ['docs']).policy;
      const printed = readRules(
        createDataNode({ permission: printRules(rules) }, createFileLocation('a')),
        new ReadCollector(createTree({})),
      );
      for (const { key, text, use: one } of uses) {
        const home =
          rules.findLast((own) => matchesPattern(own.key, key) && matchesPattern(own.pattern, text))?.effect ?? 'allow';
        expect(
          printed.findLast((own) => matchesPattern(own.key, key) && matchesPattern(own.pattern, text))?.effect ??
            'allow',
        ).toBe(home);
        // A tool that no rule names belongs to the target, which handles its permission prompts.
        if (home === 'ask' && key === 'mine' && !rules.some((own) => own.key === key)) continue;
        const hasMatchingRule = (list: ToolRule[]) => list.some((own) => matchesRule(own, one, context));
        const ported =
          hasMatchingRule(denied) || (only && !isCoveredByRules(only, one, context))
            ? 'deny'
            : hasMatchingRule(ask)
              ? 'ask'
              : 'allow';
        expect(ORDER.indexOf(ported), `${key} ${text}`).toBeGreaterThanOrEqual(ORDER.indexOf(home));
      }
    }),
    { seed: 7, numRuns: 1500 },
  );
});
