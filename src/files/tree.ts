import { createFileLocation } from '../ir/constructors.ts';
import { entrySkipped, fileNotText } from '../diagnostics/codes/files.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Content } from '../ir/types.ts';
import { ContentCache, getContentSize, LazyContent, type RangeReader } from './content.ts';
import { enforceLimit, MAX_PATH_LENGTH } from './limits.ts';
import { listAncestors, getBaseName, compareStrings, isUnder, joinPath, getParentPath } from './paths.ts';

export type Entry = { name: string; kind: 'file' | 'directory' } | { name: string; kind: 'skipped'; reason: string };

/** Whether `path` is untracked and git-ignored. Patterns that ignore `pluginRoot` as a whole do not count. */
export type IgnoreTest = (path: string, pluginRoot: string) => boolean;

/** Supplies a tree's entries and bytes. `list` and `read` may throw a `Refusal`. */
export interface TreeBackend {
  list(directory: string): readonly Entry[];
  read: RangeReader;
  isIgnored?: IgnoreTest;
  /** The target of each link that `list` has followed, as a path of the tree. */
  linkTargets?: ReadonlyMap<string, string>;
  /** Whether there is a file at a path that the tree does not follow. */
  isExternalFile?(path: string): boolean;
}

/** Twice the size of a marketplace of 90 plugins. */
const DEFAULT_CACHE_BYTES = 16 * 1024 * 1024;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * A source tree with root-relative paths. Directories and files are read lazily and cached, so a project's application
 * code is never traversed. Names are case-sensitive on every operating system.
 */
export class SourceTree {
  readonly name: string;
  private readonly backend: TreeBackend;
  private readonly listings = new Map<string, readonly Entry[]>();
  private readonly contents = new Map<string, Content>();
  private readonly cache = new ContentCache();

  /** `name` is the root directory's name, which is also the name of a plugin without a manifest. */
  constructor(name: string, backend: TreeBackend) {
    this.name = name;
    this.backend = backend;
  }

  getKind(path: string): Entry['kind'] | undefined {
    // A path from a manifest may be of any length, and each of its segments is a level of recursion.
    if (path.length > MAX_PATH_LENGTH) return undefined;
    return path === '' ? 'directory' : findEntry(this.getListing(getParentPath(path)), getBaseName(path))?.kind;
  }

  isFile(path: string): boolean {
    return this.getKind(path) === 'file';
  }

  isDirectory(path: string): boolean {
    return this.getKind(path) === 'directory';
  }

  isIgnored(path: string, pluginRoot: string): boolean {
    return this.backend.isIgnored?.(path, pluginRoot) ?? false;
  }

  /** `path` with each followed link replaced by its target. */
  resolveLinks(path: string): string {
    const { linkTargets } = this.backend;
    for (let prefix = this.getKind(path) && linkTargets?.size ? path : ''; prefix; prefix = getParentPath(prefix)) {
      const target = linkTargets?.get(prefix);
      if (target !== undefined) return joinPath(target, path.slice(prefix.length + 1));
    }
    return path;
  }

  /** Whether a program on the source host finds a file at `path`, which may start with `..` or pass a skipped link. */
  resolvesToFile(path: string): boolean {
    if (path.length > MAX_PATH_LENGTH) return false;
    const isExternal =
      isUnder('..', path) || [path, ...listAncestors(path)].some((prefix) => this.getKind(prefix) === 'skipped');
    return isExternal ? this.backend.isExternalFile?.(path) === true : this.isFile(path);
  }

  /** Returns entries sorted by name, or an empty list if the path is not a directory. */
  listEntries(directory: string): readonly Entry[] {
    return this.getListing(directory);
  }

  /** Lists the files under `directory` in sorted order. Skipped entries are reported in `options.skipped`. */
  walkFiles(
    directory: string,
    options: { skipped?: Diagnostic[]; include?: (path: string, entry: Entry) => boolean } = {},
  ): string[] {
    const files: string[] = [];
    let count = 0;
    const visitDirectory = (current: string, depth: number): void => {
      enforceLimit('directoryDepth', depth, createFileLocation(current));
      const entries = this.listEntries(current);
      enforceLimit('entries', (count += entries.length), createFileLocation(directory || '.'));
      for (const entry of entries) {
        const path = joinPath(current, entry.name);
        if (options.include?.(path, entry) === false) continue;
        if (entry.kind === 'skipped') options.skipped?.push(entrySkipped(createFileLocation(path), entry));
        else if (entry.kind === 'directory') visitDirectory(path, depth + 1);
        else files.push(path);
      }
    };
    visitDirectory(directory, 0);
    return files;
  }

  /** Keeps about `maxBytes` of file contents in memory. Others are read again, so the files must stay in place. */
  limitCache(maxBytes = DEFAULT_CACHE_BYTES): void {
    this.cache.maxBytes = maxBytes;
  }

  /** Removes `directory` and all below it from the caches. Its contents stay valid. */
  releaseDirectory(directory: string): void {
    for (const { name, kind } of this.listings.get(directory) ?? []) {
      if (kind === 'directory') this.releaseDirectory(joinPath(directory, name));
      else this.contents.delete(joinPath(directory, name));
    }
    this.listings.delete(directory);
  }

  getContent(file: string): Content {
    let content = this.contents.get(file);
    if (!content) this.contents.set(file, (content = new LazyContent(this.backend.read, this.cache, file)));
    return content;
  }

  /** Decodes `file` without its byte order mark. Line endings are preserved. */
  readText(file: string): string {
    const content = this.getContent(file);
    enforceLimit('parsedBytes', getContentSize(content), createFileLocation(file));
    const { bytes } = content;
    try {
      return utf8.decode(bytes);
    } catch {
      throw new Refusal(fileNotText(createFileLocation(file)));
    }
  }

  private getListing(directory: string): readonly Entry[] {
    let entries = this.listings.get(directory);
    if (!entries && this.isDirectory(directory)) {
      entries = this.backend.list(directory).toSorted((a, b) => compareStrings(a.name, b.name));
      this.listings.set(directory, entries);
    }
    return entries ?? [];
  }
}

/** A binary search of `entries`, which are sorted by name. */
function findEntry(entries: readonly Entry[], name: string): Entry | undefined {
  for (let low = 0, high = entries.length; low < high;) {
    const middle = (low + high) >>> 1;
    const entry = entries[middle] as Entry;
    if (entry.name === name) return entry;
    if (entry.name < name) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** A tree over files that are already in memory, such as an emitter's plan. */
export function createMemoryTree(name: string, files: readonly { path: string; content: Content }[]): SourceTree {
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  const directories = new Map<string, Map<string, Entry>>();
  for (const file of contents.keys()) {
    for (let path = file; path; path = getParentPath(path)) {
      const siblings = directories.get(getParentPath(path)) ?? new Map<string, Entry>();
      siblings.set(path, { name: getBaseName(path), kind: path === file ? 'file' : 'directory' });
      directories.set(getParentPath(path), siblings);
    }
  }
  return new SourceTree(name, {
    list: (directory) => [...(directories.get(directory)?.values() ?? [])],
    read: (file) => {
      const content = contents.get(file);
      if (!content) throw new Error(`The tree has no file ${file}.`);
      return content;
    },
  });
}
