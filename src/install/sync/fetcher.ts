// Fetches the sources of one command concurrently, and each of them once.
import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../../files/digest.ts';
import { readOptionalText } from '../../files/text-files.ts';
import { getCacheDirectory } from '../../store/cache.ts';
import { fetchEntry, type FetchedSource, type SourceFetcher } from '../../store/fetch.ts';
import type { GitSource } from '../../store/git.ts';
import type { SourceOf } from '../../store/sources.ts';
import { getStoreHome, type StoreOptions } from '../../store/state.ts';

const MAX_CONCURRENT_FETCHES = 8;

/** `items.map(transform)`, with a bounded number of calls pending. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  transform: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const runWorker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await transform(item);
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_FETCHES }, runWorker));
  return results;
}

export function createSourceFetcher(options: StoreOptions): SourceFetcher {
  const fetches = new Map<string, Promise<FetchedSource>>();
  const firstFetchByRevision = new Map<string, Promise<FetchedSource>>();

  /** The plugins of one repository share one download, and so get the same commit of a branch. */
  const fetchGitSource = async (source: GitSource): Promise<FetchedSource> => {
    const key = JSON.stringify([source.type === 'git' ? source.url : source.repo, source.sha ?? source.ref]);
    const first = firstFetchByRevision.get(key);
    if (!first) return firstFetchByRevision.getOrInsert(key, fetchEntry(source, options));
    const { pin } = await first.catch(() => ({ pin: source.sha }));
    return { ...(await fetchEntry({ ...source, sha: pin }, options)), source };
  };

  /** The cache names an npm package by its content, so an index finds it by version without the registry. */
  const fetchNpmSource = async (source: SourceOf<'npm'>): Promise<FetchedSource> => {
    const getIndexFile = (version?: string): string =>
      getCacheDirectory(
        getStoreHome(options),
        'npm-versions',
        computeDigest(JSON.stringify([source.registry, source.package, version])),
      );
    const indexFile = getIndexFile(source.version);
    const directory = readOptionalText(indexFile);
    if (fs.existsSync(directory)) return { directory, pin: source.version, source };
    const fetched = await fetchEntry(source, options);
    fs.mkdirSync(path.dirname(indexFile), { recursive: true });
    // Other processes may write this file at the same time. A reader that finds it empty fetches the package again.
    fs.writeFileSync(getIndexFile(fetched.pin), fetched.directory);
    return fetched;
  };

  return (source) =>
    fetches.getOrInsertComputed(JSON.stringify(source), () => {
      if (source.type === 'git' || source.type === 'github') return fetchGitSource(source);
      return source.type === 'npm' ? fetchNpmSource(source) : fetchEntry(source, options);
    });
}
