/** Bounds the cost of one suggestion, since every name in a plugin may be misspelled. */
const MAX_CANDIDATES = 2000;

/** Returns the name in `known` with the smallest edit distance to `word`, if any is close enough. */
export function findClosestName(word: string, known: Iterable<string | { name: string }>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let maxDistance = Math.min(3, Math.floor(typed.length / 3));
  let candidateCount = 0;
  for (const item of known) {
    if (maxDistance < 0 || ++candidateCount > MAX_CANDIDATES) break;
    const candidate = typeof item === 'string' ? item : item.name;
    for (; maxDistance >= 0 && isWithinEditDistance(maxDistance, typed, candidate.toLowerCase()); maxDistance--)
      best = candidate;
  }
  return best;
}

/** Whether `a` from `i` is within `maxDistance` edits of `b` from `j`. A transposition counts as one edit. */
function isWithinEditDistance(maxDistance: number, a: string, b: string, i = 0, j = 0): boolean {
  if (Math.abs(a.length - i - (b.length - j)) > maxDistance) return false;
  for (; i < a.length && a[i] === b[j]; i++) j++;
  if (i >= a.length || j >= b.length) return true;
  return (
    maxDistance > 0 &&
    (isWithinEditDistance(maxDistance - 1, a, b, i + 1, j + 1) ||
      isWithinEditDistance(maxDistance - 1, a, b, i + 1, j) ||
      isWithinEditDistance(maxDistance - 1, a, b, i, j + 1) ||
      (a[i] === b[j + 1] && a[i + 1] === b[j] && isWithinEditDistance(maxDistance - 1, a, b, i + 2, j + 2)))
  );
}

/** Returns the hint for a misspelled name, or `fallback` if there is no suggestion. */
export function formatSuggestion(suggestion: string | undefined, fallback: string): string {
  return suggestion ? `Did you mean \`${suggestion}\`?` : fallback;
}
