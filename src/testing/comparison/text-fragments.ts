// Relates a line that a script printed to the text that it came from, although the script may have interpolated values.
const FRAGMENT_WORD_COUNT = 3;
const MIN_FRAGMENT_LENGTH = 12;

/** Returns `line`, and each run of consecutive words in it that is too long to occur in another text by chance. */
export function listFragments(line: string): string[] {
  const words = line.split(' ');
  const runs = words.map((_, index) => words.slice(index, index + FRAGMENT_WORD_COUNT));
  const fragments = runs.filter(({ length }) => length === FRAGMENT_WORD_COUNT).map((run) => run.join(' '));
  return [line, ...fragments.filter(({ length }) => length >= MIN_FRAGMENT_LENGTH)];
}
