// Matches the path patterns of rules such as `Read(src/**)`: `.gitignore` syntax, case-insensitive.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { matchesSequence } from '../syntax/wildcards.ts';

/** Matching is quadratic in the path length, and no operating system opens a longer path. */
const MAX_MATCHED_LENGTH = 4096;
const MAX_ALTERNATIVES = 256;

/** `pattern` is a literal character, `?`, or a class such as `[a-c]` or `[!x]`. */
function matchesCharacter(pattern: string, character: string): boolean {
  if (pattern.length === 1) return pattern === '?' || pattern === character;
  const negated = /^\[[!^]./s.test(pattern.slice(0, -1));
  const ranges = pattern.slice(negated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return negated !== ranges.some((range) => range.charAt(0) <= character && character <= range.slice(-1));
}

/** Compares literally first, because the project directory's name can contain brackets. */
function matchesSegment(pattern: string, name: string): boolean {
  return pattern === name || matchesSequence(pattern.match(/\[[^[\]]{1,100}\]|./gs) ?? [], name, '*', matchesCharacter);
}

/** `//` anchors at the root, `~/` at the home directory, others at the project. A bare name matches any depth. */
export function matchesPath(
  pattern: string,
  path: string,
  interpolate: (pattern: string) => string,
  projectDir: string,
): boolean {
  const normalizePath = (text: string): string => resolve(projectDir, text).toLowerCase();
  const splitPath = (text: string): string[] => text.split(/[\\/]/).filter(Boolean);
  const file = normalizePath(path).slice(0, MAX_MATCHED_LENGTH);
  const name = isExternalPattern(pattern) ? undefined : /^(?:\.\/)?([^/]+)\/?$/.exec(pattern)?.[1];
  const anchored = pattern.startsWith('~/') ? homedir() + pattern.slice(1) : pattern.replace(/^\//, '');
  const segments = name && name !== '.' ? ['**', name.toLowerCase()] : splitPath(normalizePath(interpolate(anchored)));
  return matchesSequence([...segments, '**'], splitPath(file), '**', matchesSegment);
}

/** Returns whether `pattern` is anchored somewhere other than the project directory. */
export function isExternalPattern(pattern: string): boolean {
  return /^(?:\/\/|~\/|\.\.\/)|\$\{/.test(pattern);
}

/** Expands a shell glob to equivalent patterns: `{a,b}` alternates, and `/` may be the file system root. */
export function expandGlobAlternatives(glob: string): string[] {
  let patterns = glob.startsWith('/') ? ['', '/'] : [''];
  for (const [index, fragment] of glob.split(/\{([^{},]*,[^{}]*)\}/).entries()) {
    const choices = index % 2 === 1 ? fragment.split(',') : [fragment];
    // Match everything: an extra hook run is safer than a missed file.
    if (patterns.length * choices.length > MAX_ALTERNATIVES) return ['**'];
    patterns = patterns.flatMap((start) => choices.map((choice) => start + choice));
  }
  return patterns;
}
