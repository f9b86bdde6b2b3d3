import { isUnder, joinPath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import { NameSearch } from './name-search.ts';
import { escapeRegex } from './rewrite-text.ts';
import { matchAtOffset } from '../../syntax/regex.ts';

/** A path in a text that starts with a known name, and so may refer to the source tree. */
export interface PathReference {
  /** The range from the anchor to the end of the first segment, which is all that changes when the path moves. */
  start: number;
  end: number;
  /** `other` is a base directory that is known only at run time. */
  anchor: 'project' | 'relative' | 'home' | 'absolute' | 'other';
  /** The quotation marks between the anchor and the first segment. */
  quotes: string;
  firstSegment: string;
  /** The longest prefix of the path that exists. */
  path: string;
  /** What follows `path`: a nonexistent name (`missing`), or a pattern or placeholder (`open`). */
  rest?: 'missing' | 'open';
}

export interface PathSearchScope {
  tree: SourceTree;
  /** Maps each first segment to search for to its path in the tree. */
  names: ReadonlyMap<string, string>;
  /** The tree's directory on disk. */
  directory?: string;
}

const LOOK_BEHIND = 400;
const createVariablePattern = (names: string): string =>
  String.raw`\$(?:env:)?(?:${names})|\$\{(?:${names})(?::?[-?](?:[^{}]|\{[^{}]*\})*)?\}|%(?:${names})%|\{env:(?:${names})\}`;
const PROJECT_PATTERN = createVariablePattern('[A-Z]+_PROJECT_DIR|projectDir');
const CWD_PATTERN = String.raw`${createVariablePattern('PWD')}|\$\((?:pwd|git rev-parse --show-toplevel[^()]*)\)`;
const HOME_PATTERN = `(?<![\\w.])~|${createVariablePattern('HOME|USERPROFILE')}`;
/** Also matches the commas and slashes with which scripts join quoted segments. */
const SEPARATOR = /\/+|\\{1,2}|["']\s?[,/]\s?["']/y;
const NAME_ENDS = /(?![\p{L}\p{N}_-]|\.[\p{L}\p{N}])/uy;

/** Returns a function that finds the path references in a text. It lists only the directories along those paths. */
export function createPathReferenceFinder({
  tree,
  names,
  directory,
}: PathSearchScope): (text: string) => PathReference[] {
  const firstNames = new NameSearch(names.keys(), { before: /(?<![\w.-])/, after: /(?![\w-]|\.\w)/y });
  const resolvePath = createPathResolver(tree);
  const absolute = directory ? `|(?<![\\w.])(?<absolute>${escapeRegex(directory)})` : '';
  const anchored = new RegExp(
    String.raw`(?:(?<project>${PROJECT_PATTERN})|(?<relative>${CWD_PATTERN})|(?<home>${HOME_PATTERN})${absolute})(?<slash>["']?[/\\]["']?)(?:\./)?$`,
  );
  const parseAnchor = (before: string): Pick<PathReference, 'anchor' | 'quotes'> & { length: number } => {
    if (/(?<!\*)\*["']?$/.test(before)) return { anchor: 'other', quotes: '', length: 0 };
    if (!/[/\\]["']?$/.test(before)) return { anchor: 'relative', quotes: '', length: 0 };
    const match = anchored.exec(before);
    const anchor = (['project', 'relative', 'home', 'absolute'] as const).find((name) => match?.groups?.[name]);
    if (match && anchor)
      return { anchor, quotes: match.groups?.slash?.replace(/[/\\]/, '') ?? '', length: match[0].length };
    const isDotted = /(?<![\w./\\~-])\.[/\\]$/.test(before);
    return { anchor: isDotted ? 'relative' : 'other', quotes: '', length: isDotted ? 2 : 0 };
  };
  return (text) => {
    const references: PathReference[] = [];
    let consumedOffset = 0;
    for (const { name: firstSegment, start, end } of firstNames.findAll(text)) {
      if (start < consumedOffset) continue;
      const { length, ...anchor } = parseAnchor(text.slice(Math.max(0, start - LOOK_BEHIND), start));
      const { at: offset, ...resolved } = resolvePath(names.get(firstSegment) ?? '', text, end);
      references.push({ start: start - length, end, firstSegment, ...anchor, ...resolved });
      consumedOffset = offset;
    }
    return references;
  };
}

/** Returns the tree path of a reference, including any wildcards. */
export function getReferenceGlob(text: string, { firstSegment, end, path }: PathReference): string {
  const rest = /^[^\s"'`;&|)]*/.exec(text.slice(end, end + 400))?.[0] ?? '';
  // If the tree is the host directory itself, its paths omit that first segment.
  return isUnder(firstSegment, path) ? firstSegment + rest : rest.slice(1);
}

/** Extends the tree `path`, which ends at `offset` in `text`, for as long as the following segments exist. */
type PathResolver = (
  path: string,
  text: string,
  offset: number,
) => Pick<PathReference, 'path' | 'rest'> & { at: number };

/** Segments are matched against directory entries, so that spaces and non-Latin names need no special rules. */
function createPathResolver(tree: SourceTree): PathResolver {
  const searches = new Map<string, NameSearch>();
  const getDirectorySearch = (directory: string): NameSearch => {
    let search = searches.get(directory);
    if (!search) {
      const variants = tree.listEntries(directory).flatMap(({ name }) => [name, name.replaceAll(' ', '\\ ')]);
      searches.set(directory, (search = new NameSearch(new Set(variants), { after: NAME_ENDS })));
    }
    return search;
  };
  return function resolvePath(path, text, offset) {
    const separator = tree.isDirectory(path) ? matchAtOffset(SEPARATOR, text, offset)?.[0] : undefined;
    if (!separator) return { path, at: offset };
    const from = offset + separator.length;
    const rawName = getDirectorySearch(path).findLongestAt(text, from);
    if (rawName) return resolvePath(joinPath(path, rawName.replaceAll('\\ ', ' ')), text, from + rawName.length);
    if (matchAtOffset(/\.?[\p{L}\p{N}_]/uy, text, from)) return { path, at: offset, rest: 'missing' };
    return matchAtOffset(/[*$<{[]/y, text, from) ? { path, at: offset, rest: 'open' } : { path, at: offset };
  };
}
