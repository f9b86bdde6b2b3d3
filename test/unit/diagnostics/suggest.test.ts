import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findClosestName } from '../../../src/diagnostics/suggest.ts';
import { assertProperty } from '../../support/properties.ts';

it.each([
  ['PreTooluse', 'PreToolUse'],
  ['PerToolUse', 'PreToolUse'],
  ['PostToolUs', 'PostToolUse'],
  ['PosToolUse', 'PostToolUse'],
  ['Sotp', 'Stop'],
  ['Start', undefined],
])('treats %s as a typo of %s', (typed, suggestion) =>
  expect(findClosestName(typed, ['PreToolUse', 'PostToolUse', 'Stop'])).toBe(suggestion),
);

it('suggests a word at edit distance 1', () =>
  assertProperty(
    fc.property(
      fc.stringMatching(/^[a-c]{4,12}$/),
      fc.nat(),
      fc.constantFrom('', 'x'),
      fc.nat(1),
      (word, at, put, cut) => {
        const typed = word.slice(0, at % word.length) + put + word.slice((at % word.length) + cut);
        expect(findClosestName(typed, ['zzzzzzzz', word])).toBe(word);
      },
    ),
  ));

it('compares words of any length', () => {
  const long = 'ab'.repeat(500_000);
  expect(findClosestName(`${long}c`, [`x${long}yzzy`, `${long}d`])).toBe(`${long}d`);
});
