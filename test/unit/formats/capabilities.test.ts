import { expect, it } from 'vitest';
import { HOSTS } from '../../../src/formats/registry.ts';

it('no reserved name is a fragment of a name that was wrapped at a hyphen', () => {
  const rules = Object.values(HOSTS).flatMap(({ capabilities }) => Object.values(capabilities?.names ?? {}));
  const reservedNames = rules.flatMap(({ reserved = [] }) => reserved);
  expect(reservedNames).toContain('terminal-setup');
  expect(reservedNames.filter((name) => name.endsWith('-'))).toEqual([]);
});
