import { matchAtOffset } from '../../syntax/regex.ts';

/** Matches an alphanumeric run or any other single character. A name never ends inside a token. */
const TOKEN = /[A-Za-z\d]+|[^]/y;

interface TrieNode {
  isName?: boolean;
  next?: Map<string, TrieNode>;
}

/** Finds names in a text with a trie. Unlike a regex alternation, it does not slow down with more or longer names. */
export class NameSearch {
  private readonly boundaries: { before?: RegExp; after: RegExp };
  private readonly root: TrieNode = {};
  private readonly startPattern: RegExp;

  /** `before` and `after` must match at the start and end of a name. `after` must be sticky. */
  constructor(names: Iterable<string>, boundaries: { before?: RegExp; after: RegExp }) {
    this.boundaries = boundaries;
    const initials = new Set<string>();
    for (const name of names) {
      let node = this.root;
      for (let offset = 0, token; (token = matchAtOffset(TOKEN, name, offset)?.[0]); offset += token.length) {
        const next = (node.next ??= new Map<string, TrieNode>());
        next.set(token, (node = next.get(token) ?? {}));
      }
      node.isName = true;
      if (name) initials.add(`\\u${name.charCodeAt(0).toString(16).padStart(4, '0')}`);
    }
    this.startPattern = new RegExp(`${boundaries.before?.source ?? ''}[${[...initials].join('')}]`, 'g');
  }

  /** Returns the longest name that starts at the offset `start`. */
  findLongestAt(text: string, start: number): string | undefined {
    let longest: string | undefined;
    let node: TrieNode | undefined = this.root;
    for (let end = start; node?.next && end < text.length;) {
      const token = matchAtOffset(TOKEN, text, end)?.[0] ?? '';
      node = node.next.get(token);
      end += token.length;
      if (node?.isName && matchAtOffset(this.boundaries.after, text, end)) longest = text.slice(start, end);
    }
    return longest;
  }

  /** Yields the matches in order of offset. They may overlap. */
  *findAll(text: string): Generator<{ name: string; start: number; end: number }> {
    for (const { index: start } of text.matchAll(this.startPattern)) {
      const name = this.findLongestAt(text, start);
      if (name) yield { name, start, end: start + name.length };
    }
  }
}
