import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { claude } from '../../../src/formats/claude/dialect.ts';
import { createPatch, splitPatch } from '../../../src/formats/patch.ts';
import { parseToolRule } from '../../../src/formats/tool-names.ts';
import { isCommandCovered, matchesAnyCommand } from '../../../src/syntax/shell/patterns.ts';
import { interpolateShell, quoteShell, scanShell } from '../../../src/syntax/shell/scanner.ts';
import { isApprovedByRules } from '../../../src/runtime/tool-policy.ts';
import { matchesRule, isCoveredByRules } from '../../../src/runtime/tool-rules.ts';
import { createTemporaryDirectory } from '../../support/files.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';
import { createBuiltinCall } from '../runtime/hooks/support.ts';
import { matchesWildcard } from '../../../src/syntax/wildcards.ts';

const plugin = { name: 'p', root: '/my root', dataDir: '/d', projectDir: '/project' };
const parseRule = (text: string) => parseToolRule(text, claude, { plugin: 'p', servers: ['s'] });

test.each([
  ['git', true],
  ['git log -1 | git stripspace', true],
  ['git log 2>/dev/null || git status 2>&1', true],
  ['git commit -m "a; b && c"', true],
  ['git diff $(git merge-base a b)', true],
  ['if git diff; then git status; fi # rm', true],
  ["git commit -F - <<'E'\n$(rm x)\nE", true],
  ['git commit -F - <<-E\n\ta\n\tE\ngit log ${a:-b} ${a:0:2}', true],
  // In each of these, Bash runs `rm`.
  ["git log <<E\n\tE\ngit log '$(rm x)'", false],
  ["git log <<E\nE\r\ngit log '$(rm x)'", false],
  ['git log <<E\n\\\nE\nrm x', false],
  ['git log $(git log <<E\nE)\nrm x\nE\n)', false],
  ["(git log <<E)\ngit log '$(rm x)'", false],
  ["git log 'a[$(rm x)]'; git log $[_]", false],
  ["git log 'a[$(rm x)]'; git log ${PATH:_}", false],
  ["git log 'a[$(rm x)]'; git log ${!_}", false],
  ["git log <<E\\\n\ngit log '$(rm x)'", false],
  ["git log 'a[$(rm x)]'; git log {a[_]}</dev/null", false],
  ["git log 'a[$(rm x)]'; git log $((git -_))", false],
  ["git log 'a[$(rm x)]'; ((git -_))", false],
  ['gitx', false],
  ['git log; rm x', false],
  ['git log\nrm x', false],
  ['git log & rm x', false],
  ['git log > x', false],
  ['git log >&x', false],
  ['git log < x', false],
  ['git log "$(rm x)"', false],
  ['git log `rm x`', false],
  ['git log <(rm x)', false],
  ['git log ${a:-$(rm x)}', false],
  ['git log a#b; rm x', false],
  ['git commit -F - <<E\n$(rm x)\nE', false],
  ['A=1 git log', false],
  ['git log "open', false],
  ['', false],
])('`git *` matches all of %j: %s', (script, expected) => {
  expect(isCommandCovered(['git *'], script)).toBe(expected);
});

test.each([
  ['rm x', true],
  ['ls && "rm" x', true],
  ['echo $(rm x)', true],
  ['A=1 timeout 5 rm x', true],
  ['for f in a; do rm $f; done', true],
  ['echo "open', true],
  ['echo rm x', false],
  ['rmdir x', false],
])('`rm *` is found in %j: %s', (script, expected) => {
  expect(matchesAnyCommand('rm *', script)).toBe(expected);
});

test.each([
  ['Edit(*.ts)', createBuiltinCall('edit', { file_path: '/project/a/b.ts' }), true],
  ['Edit(*.ts)', createBuiltinCall('write', { file_path: '/project/b.ts' }), false],
  ['Read(src/*.ts)', createBuiltinCall('read', { file_path: '/project/src/a/b.ts' }), false],
  ['Read(/src/**)', createBuiltinCall('read', { file_path: '/project/src/a/b.ts' }), true],
  ['Read(./src/**)', createBuiltinCall('read', { file_path: '/project/src/../secret' }), false],
  ['Read(//etc/**)', createBuiltinCall('read', { file_path: '/etc/x' }), true],
  ['Read(${CLAUDE_PLUGIN_ROOT}/**)', createBuiltinCall('read', { file_path: '/my root/x' }), true],
  ['Read(*.[ch])', createBuiltinCall('read', { file_path: '/project/a.C' }), true],
  ['Read(*.[!a-d])', createBuiltinCall('read', { file_path: '/project/a.c' }), false],
  ['Read(keys/)', createBuiltinCall('read', { file_path: '/project/a/keys/b' }), true],
  ['Read(./.env)', createBuiltinCall('read', { file_path: '/project/a/.ENV' }), true],
  ['Read(/.env)', createBuiltinCall('read', { file_path: '/project/a/.env' }), false],
  ['Read(app/[id]/*)', createBuiltinCall('read', { file_path: '/project/app/[id]/a' }), true],
  ['WebFetch(domain:a.test)', createBuiltinCall('web-fetch', { url: 'https://A.test/x' }), true],
  ['WebFetch(domain:a.test)', createBuiltinCall('web-fetch', { url: 'https://a.test@b.test/' }), false],
  ['Agent(Explore)', createBuiltinCall('agent', { subagent_type: 'Explore' }), true],
  ['Bash(${CLAUDE_PLUGIN_ROOT}/x.sh:*)', createBuiltinCall('shell', { command: '"/my root/x.sh" a' }), true],
  ['mcp__plugin_p_s', { tool: { type: 'mcp', plugin: 'p', server: 's', tool: 't' }, input: {} }, true],
  ['mcp__plugin_p_s', { tool: { type: 'mcp', server: 's', tool: 't' }, input: {} }, false],
])('%s on %j: %s', (text, use, expected) => {
  expect([matchesRule(parseRule(text), use, plugin), isCoveredByRules([parseRule(text)], use, plugin)]).toEqual([
    expected,
    expected,
  ]);
});

test('a rule for a keyword matches no other command', () => {
  expect(isCommandCovered(['if *', 'do *'], 'rm x')).toBe(false);
});

test('a bare tool name approves no file outside the project', () => {
  const isApproved = (text: string, file_path: string) =>
    isApprovedByRules([parseRule(text)], createBuiltinCall('edit', { file_path }), plugin);
  expect(['/project/a/b.md', '/else/b.md'].map((file) => isApproved('Edit(*.md)', file))).toEqual([true, false]);
  expect(isApproved('Edit(//else/*.md)', '/else/b.md')).toBe(true);
});

test('a wildcard is equivalent to its regex', async () => {
  const createStringArbitrary = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });
  await assertProperty(
    fc.property(
      createStringArbitrary('a', 'b', 'aab', '*', '*'),
      createStringArbitrary('a', 'b', 'aab'),
      (pattern, text) => {
        expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replace(/\*+/g, '.*')}$`).test(text));
      },
    ),
    2000,
  );
});

test('pathological patterns and scripts terminate quickly', () => {
  expect(matchesWildcard(`${'*a'.repeat(50)}b`, 'a'.repeat(20_000))).toBe(false);
  expect(scanShell('$('.repeat(100_000)).isFullyParsed).toBe(false);
});

const SYNTAX = [
  ' ',
  ' ',
  "'",
  '"',
  '\\',
  '$',
  '`',
  '(',
  ')',
  '$(',
  '${',
  '}',
  '{',
  ';',
  '&',
  '|',
  '\n',
  '#',
  '<<',
  '<',
  '*',
  '=',
  'E',
];

test('an interpolated value stays literal in the real shell', async () => {
  const values = await fc.sample(
    createTextArbitrary(SYNTAX).filter((value) => !value.includes('\0')),
    { seed: 1, numRuns: 200 },
  );
  for (const [before, after] of [
    ['', ''],
    ['"', '"'],
    ["'", "'"],
    ['"$(printf %s ', '.)"'],
    ['"`printf %s ', '.`"'],
  ]) {
    const segments = [
      { type: 'text', text: `printf '%s\\0' ${before}` },
      { type: 'slot' },
      { type: 'text', text: after },
    ];
    const script = values
      .map((value) => interpolateShell(segments, (_slot, quoting) => quoteShell(value, quoting)))
      .join('\n');
    const printed = execFileSync('sh', ['-c', script], { encoding: 'utf8', cwd: createTemporaryDirectory() })
      .split('\0')
      .slice(0, -1);
    expect(printed).toEqual(values.map((value) => value + (after.startsWith('.') ? '.' : '')));
  }
});

test('an approved script runs no other command in the real shell', async () => {
  const scripts = await fc.sample(
    createTextArbitrary([...SYNTAX, 'ok ', 'ok ', 'bad', ' bad ', '$(bad)', '`bad`'], 9),
    {
      seed: 2,
      numRuns: 6000,
    },
  );
  const covered = scripts
    .map((script) => `ok ${script}`)
    .filter((script) => script.includes('bad') && isCommandCovered(['ok *'], script));
  expect(covered.length).toBeGreaterThan(150);
  const runner = `ok() { :; }; bad() { printf '%s\\n' "$s" >&3; }; for s; do (eval "$s") 3>&1 >/dev/null 2>&1 </dev/null; done; true`;
  expect(
    execFileSync('bash', ['-c', runner, '_', ...covered], { encoding: 'utf8', cwd: createTemporaryDirectory() }),
  ).toBe('');
});

test('an edit round-trips through a patch', async () => {
  const lines = fc
    .array(createTextArbitrary(['a', ' ', '+', '-', '@@', '*** End Patch']), { minLength: 1 })
    .map((all) => `${all.join('\n')}.`);
  await assertProperty(
    fc.property(lines, lines, (old_string, new_string) => {
      const edit = createBuiltinCall('edit', { file_path: '/a b', old_string, new_string, replace_all: false });
      expect(splitPatch(createPatch(edit)!, '/')).toEqual([edit]);
    }),
  );
});
