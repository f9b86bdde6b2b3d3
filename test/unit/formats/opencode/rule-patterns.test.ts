import { expect, test } from 'vitest';
import { matchesRulePattern } from '../../../../src/formats/opencode/rule-patterns.ts';

test.each([
  ['a/*', 'a/.env', true],
  ['a/*', 'a/b/c', true],
  ['shi?', 'ship', true],
  ['shi?', 'shi', false],
  ['git *', 'git', true],
  ['git *', 'gitk', false],
  ['src/*', String.raw`src\a.ts`, true],
])('the pattern %j and the text %j match: %j', (pattern, text, expected) => {
  expect(matchesRulePattern(pattern, text)).toBe(expected);
});
