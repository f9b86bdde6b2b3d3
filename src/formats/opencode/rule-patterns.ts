import { matchesSequence } from '../../syntax/wildcards.ts';

/**
 * Whether `text` matches the key or pattern of an OpenCode permission rule. `*` matches any text, `?` matches one
 * character, a trailing ` *` is optional, and `\` equals `/`.
 */
export function matchesRulePattern(pattern: string, text: string): boolean {
  const matchesText = (candidate: string): boolean =>
    matchesSequence(
      candidate.replaceAll('\\', '/'),
      text.replaceAll('\\', '/'),
      '*',
      (expected, actual) => expected === '?' || expected === actual,
    );
  return matchesText(pattern) || (pattern.endsWith(' *') && matchesText(pattern.slice(0, -2)));
}
