// Wildcard matching for permission rules. `path.matchesGlob` is unsuitable: its `*` skips names that start with a dot.

/** Whether `items` match `parts`, where `any` matches any subsequence. Unlike a regex, never exponential. */
export function matchesSequence(
  parts: ArrayLike<string>,
  items: ArrayLike<string>,
  any: string,
  isEqual: (part: string, item: string) => boolean,
): boolean {
  let [part, item, retryPart, retryItem] = [0, 0, -1, 0];
  while (item < items.length) {
    if (parts[part] === any) [retryPart, retryItem] = [++part, item];
    else if (part < parts.length && isEqual(parts[part] ?? '', items[item] ?? '')) [part, item] = [part + 1, item + 1];
    else if (retryPart < 0) return false;
    else [part, item] = [retryPart, ++retryItem];
  }
  while (parts[part] === any) part++;
  return part === parts.length;
}

/** Compiles `pattern` to a predicate that runs in linear time. See `matchesWildcard` for the syntax. */
export function compileWildcard(pattern: string): (text: string) => boolean {
  const forms = [pattern, ...(pattern.endsWith(' *') ? [pattern.slice(0, -2)] : [])].map((form) => form.split(/\*+/));
  return (text) => forms.some((fragments) => containsInOrder(fragments, text));
}

/** Knuth-Morris-Pratt search. The built-in search can take time proportional to the product of the lengths. */
function findSubstring(text: string, fragment: string, from: number): number {
  if (fragment.length > text.length - from) return -1;
  /** For each prefix of `fragment`, the length of its longest proper prefix that is also a suffix. */
  const borders = [0];
  const extendMatch = (matched: number, character: string | undefined): number => {
    while (matched > 0 && fragment[matched] !== character) matched = borders[matched - 1] ?? 0;
    return fragment[matched] === character ? matched + 1 : 0;
  };
  for (let offset = 1; offset < fragment.length; offset++)
    borders[offset] = extendMatch(borders[offset - 1] ?? 0, fragment[offset]);
  for (let offset = from, matched = 0; offset < text.length; offset++) {
    matched = extendMatch(matched, text[offset]);
    if (matched === fragment.length) return offset + 1 - matched;
  }
  return -1;
}

/** The first fragment must start `text` and the last must end it. The others match at their earliest offset. */
function containsInOrder(fragments: readonly string[], text: string): boolean {
  const [first, last] = [fragments[0] ?? '', fragments.at(-1) ?? ''];
  if (fragments.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let offset = first.length;
  for (let index = 1; index < fragments.length - 1; index++) {
    const fragment = fragments[index] ?? '';
    const matchIndex = findSubstring(text, fragment, offset);
    if (matchIndex < 0) return false;
    offset = matchIndex + fragment.length;
  }
  return offset <= text.length - last.length && text.endsWith(last);
}

/** Whether `text` matches `pattern`, in which `*` matches any text and a trailing ` *` is optional. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return compileWildcard(pattern)(text);
}
