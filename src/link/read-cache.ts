// Caches read results. Parsing 100 plugins would slow OpenCode's start by over 10%; checking them does not.
import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { createDiskTree, isSystemError } from '../files/disk.ts';
import { SourceTree } from '../files/tree.ts';
import { hasErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createCacheDirectory, getStateDirectory } from '../formats/opencode/state-directory.ts';

const CACHE_DIRECTORY = 'readings';
/** Below this count, reading the paths is about as fast as checking the cache. */
const MIN_CACHED_PATHS = 50;
/** A newer file could change again within one tick of a coarse file system clock. */
export const MIN_FILE_AGE_MS = 2000;

/** The only file system access that a cached read may use. */
export interface TrackedFileSystem {
  openTree(directory: string): SourceTree;
  isDirectory(directory: string): boolean;
}

interface CacheEntry<Result> {
  stamps: [file: string, stamp: string][];
  result: Result;
}

function tryStat(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    // A symlink loop, or a path through a file, counts as missing.
    return undefined;
  }
}

/** Includes ctime, which unlike mtime cannot be set back. A directory's ctime changes with its entries. */
function getFingerprint(stats: fs.Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

function readCacheEntry<Result>(file: string): Result | undefined {
  try {
    const { stamps, result } = JSON.parse(fs.readFileSync(file, 'utf8')) as CacheEntry<Result>;
    return stamps.every(([trackedPath, stamp]) => getFingerprint(tryStat(trackedPath)) === stamp) ? result : undefined;
  } catch {
    // The cache file is missing or was truncated by a crash. A cache miss is always safe.
    return undefined;
  }
}

/**
 * Returns the result of `read`, which must be plain JSON, from the cache if no path that it accessed has changed. The
 * running `program` is one of those paths, so it versions the cache. Without `program`, nothing is cached.
 */
export async function readWithCache<Result extends { diagnostics: Diagnostic[] }>(
  program: string | undefined,
  key: unknown,
  read: (disk: TrackedFileSystem) => Promise<Result>,
): Promise<Result> {
  const name = `${computeDigest(JSON.stringify([program, key])).slice(0, 32)}.json`;
  const cached = program && readCacheEntry<Result>(getStateDirectory('opencode', CACHE_DIRECTORY, name));
  if (cached) return cached;

  const trackedStats = new Map<string, fs.Stats | undefined>();
  const trackPath = (file: string): fs.Stats | undefined => {
    if (!trackedStats.has(file)) trackedStats.set(file, tryStat(file));
    return trackedStats.get(file);
  };
  const result = await read({
    isDirectory: (directory) => trackPath(directory)?.isDirectory() === true,
    openTree(directory) {
      const tree = createDiskTree(directory);
      return new SourceTree(tree.name, {
        list(relativePath) {
          trackPath(path.join(directory, relativePath));
          const entries = tree.listEntries(relativePath);
          // A dangling symlink may gain a target without any change to its directory.
          for (const entry of entries)
            if (entry.kind === 'skipped') trackPath(path.join(directory, relativePath, entry.name));
          return entries;
        },
        read(relativePath) {
          trackPath(path.join(directory, relativePath));
          return tree.getContent(relativePath);
        },
      });
    },
  });
  if (!program || trackedStats.size < MIN_CACHED_PATHS || hasErrors(result.diagnostics)) return result;
  if ([...trackedStats.values()].some((stats) => stats && stats.ctimeMs > Date.now() - MIN_FILE_AGE_MS)) return result;
  try {
    trackPath(program);
    const cacheEntry: CacheEntry<Result> = {
      stamps: [...trackedStats].map(([file, stats]) => [file, getFingerprint(stats)]),
      result,
    };
    fs.writeFileSync(path.join(createCacheDirectory(CACHE_DIRECTORY), name), JSON.stringify(cacheEntry));
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
  return result;
}
