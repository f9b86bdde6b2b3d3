// Inputs large enough that a superlinear algorithm would far exceed the test timeout.
import { expect, test } from 'vitest';
import { compileMatcher } from '../../../../src/formats/compile-matcher.ts';
import { SHIM_DESCRIPTOR } from '../../../../src/formats/shim-files.ts';
import { matchesAnyCommand } from '../../../../src/syntax/shell/patterns.ts';
import { interpolateShell, scanShell } from '../../../../src/syntax/shell/scanner.ts';
import { createHookEngine } from '../../../../src/runtime/hooks/engine.ts';
import { splitArguments } from '../../../../src/runtime/prompts/arguments.ts';
import { expandPrompt } from '../../../../src/runtime/prompts/expand.ts';
import { isApprovedByRules } from '../../../../src/runtime/tool-policy.ts';
import { matchesRule } from '../../../../src/runtime/tool-rules.ts';
import { createBuiltinCall, createTestEngine, createPluginFiles, portHooks, readTestPlugin } from './support.ts';
import { matchesWildcard } from '../../../../src/syntax/wildcards.ts';

const createArray = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

test('the hooks of 100,000 plugins are added and removed', () => {
  const { plugin, hooks } = createTestEngine([{ command: 'true' }]);
  const engine = createHookEngine();
  const removers = createArray(100_000, () => engine.addHooks(plugin, hooks));
  removers.slice(1).forEach((remove) => remove());
  expect(engine.hasListeners('PreToolUse')).toBe(true);
  removers[0]();
  expect(engine.hasListeners('PreToolUse')).toBe(false);
});

test('the descriptor size of hooks that share a large script depends only on the hook count', () => {
  const specs = createArray(1000, (index) => ({ matcher: `T${index}`, command: '${CLAUDE_PLUGIN_ROOT}/x.sh' }));
  const script = `#!/bin/sh\n${createArray(100_000, (index) => `echo w${index}`).join('\n')}`;
  const { files } = portHooks(readTestPlugin('claude', createPluginFiles('claude', specs, { 'x.sh': script })), 'neo');
  expect((files[SHIM_DESCRIPTOR] as string).length).toBeLessThan(specs.length * 1500);
});

test('a long command with many substitutions and placeholders is interpolated', () => {
  const segments = createArray(100_000, () => [{ type: 'text', text: ' `a` \\' }, { type: 'slot' }]).flat();
  expect(interpolateShell(segments, () => 'v')).toBe(' `a` \\\\v'.repeat(100_000));
  expect(scanShell(`\${${'?'.repeat(1_000_000)}`).isFullyParsed).toBe(false);
});

const plugin = { name: 'p', root: '/', dataDir: '/', projectDir: '/project' };

test('long patterns are matched against long commands and paths', () => {
  const half = 'a'.repeat(200_000);
  expect(matchesWildcard(`*${half}b${half}*`, half.repeat(10))).toBe(false);
  expect(matchesAnyCommand('x '.repeat(50_000), 'a;'.repeat(50_000))).toBe(false);
  const read = createBuiltinCall('read', { file_path: 'a/'.repeat(200_000) });
  expect(matchesRule({ ...read, pattern: `**/${'a/'.repeat(50_000)}b` }, read, plugin)).toBe(false);
  const cat = createBuiltinCall('shell', { command: `cat ${read.input.file_path}` });
  expect(isApprovedByRules([{ ...cat, pattern: 'cat *' }], cat, plugin)).toBe(false);
});

test.each([
  ['empty alternatives', `${'(|)'.repeat(50)}abcd`],
  ['repeated ones', `${'((|){3}){2}'.repeat(8)}abcd`],
  ['optional letters', `${'a?'.repeat(2000)}abcd`],
  ['wide groups', `(${'B|'.repeat(500)}B)`.repeat(4)],
  ['deep groups', `${'('.repeat(1300)}a${')+'.repeat(1300)}`],
  ['a megabyte', 'a'.repeat(1_000_000)],
])('a matcher of %s is not compiled', (_what, source) => {
  expect(compileMatcher({ type: 'regex', source })('BBBB')).toBeUndefined();
});

test('a matcher that lists hundreds of tools is evaluated', () => {
  const source = createArray(400, (index) => `mcp__.*__(get|set)_${index}$`).join('|');
  expect(['mcp__s__set_399', 'Bash'].map(compileMatcher({ type: 'regex', source }))).toEqual([true, false]);
});

test('long arguments are split once, regardless of their escapes', async () => {
  expect(splitArguments(`"${'\\a'.repeat(8_000_000)}"`)).toHaveLength(1);
  const prompt = createArray(
    20_000,
    () => ({ type: 'argument', index: 0, whenMissing: 'empty', spelling: '$0' }) as const,
  );
  const { text } = await expandPrompt(prompt, { plugin, format: 'claude', arguments: 'a '.repeat(100_000) });
  expect(text).toBe('a'.repeat(20_000));
});
