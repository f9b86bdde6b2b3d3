import fs from 'node:fs';
import path from 'node:path';
import { normalizeTreePath, toTreePath } from '../files/paths.ts';
import { getManifestRoot } from '../formats/readers/manifest-root.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { remoteInvalid, credentialNotKept } from '../diagnostics/codes/remote-sources.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { isMissingSubmodules, type CachedSource } from './cache.ts';
import {
  describeSource,
  createInvalidSourceError,
  stripRedactedCredentials,
  parseSource,
  getSourceLocation,
  type Source,
} from './sources.ts';
import { findMarketplace, readState, getStoreHome, type StoreOptions } from './state.ts';

const MAX_FIELD_LENGTH = 8192;

/** The HTTP URLs that Claude Code clones. It downloads any other as a marketplace manifest. */
const HTTP_GIT_URL = /\.git\/?$|\/_git\/|^https?:\/\/(?:[^/]*@)?(?:github|gitlab)\.com\//i;

export interface FetchedSource extends CachedSource {
  /** The fetched source. For `name@marketplace` it is the marketplace's own source. */
  source: Source;
  /** For `name@marketplace`, the entry to read. `directory` is then the marketplace directory. */
  plugin?: string;
}

export type SourceFetcher = (source: Source) => Promise<FetchedSource>;

export interface FetchOptions extends StoreOptions {
  /** Used in place of `fetchEntry`. */
  fetchSource?: SourceFetcher;
}

/** `parseSource`, with one request for an HTTP URL that could be either a git repository or a marketplace manifest. */
export async function resolveSource(text: string, cwd?: string): Promise<Source> {
  const source = parseSource(text, cwd);
  const isAmbiguous =
    source.type === 'git' && source.url === text && /^https?:/i.test(text) && !HTTP_GIT_URL.test(text);
  if (!isAmbiguous) return source;
  return (await (await import('./downloads.ts')).isMarketplaceUrl(text)) ? { type: 'catalogue', url: text } : source;
}

/** Fetches the source that `text` specifies. A local path is returned as absolute, whether or not it exists. */
export async function fetchSource(text: string, options: StoreOptions = {}): Promise<FetchedSource> {
  return fetchEntry(await resolveSource(text), options);
}

/** Fetches the source of an entry in the marketplace that was read from `marketplace`. */
export async function fetchListedSource(
  source: Source,
  marketplace: Source,
  options: FetchOptions,
): Promise<FetchedSource> {
  const { fetchSource: fetchListed = (entrySource: Source) => fetchEntry(entrySource, options) } = options;
  if (source.type === 'directory') {
    if (marketplace.type !== 'local')
      throw createInvalidSourceError(source, 'only a local marketplace may name an absolute path');
    if (!fs.statSync(source.path, { throwIfNoEntry: false })?.isDirectory()) {
      throw createInvalidSourceError(source, 'it is not a directory');
    }
  }
  if (source.type !== 'archive' || marketplace.type !== 'catalogue') return fetchListed(source);
  const { hasSameHttpOrigin } = await import('./http.ts');
  const inherited = hasSameHttpOrigin(marketplace.url, source.url) ? marketplace.headers : undefined;
  return fetchListed({ ...source, headers: { ...inherited, ...source.headers } });
}

/** Fetches `source` without executing any of its content. Throws a `Refusal` on failure. */
export async function fetchEntry(source: Source, options: StoreOptions = {}): Promise<FetchedSource> {
  if (source.type === 'local' || source.type === 'directory') return { directory: source.path, source };
  if (source.type === 'marketplace') {
    const home = getStoreHome(options);
    const { folder: directory, pin, source: origin } = findMarketplace(readState(home), source.name);
    // The cache may be deleted at any time.
    const isCached = fs.existsSync(directory) && !isMissingSubmodules(home, directory);
    const fetched = isCached ? { directory, pin } : await fetchEntry(pinSource(origin, pin), options);
    return { ...fetched, source: origin, plugin: source.plugin };
  }
  validateSourceFields(source);
  const relativePath = normalizeTreePath(('path' in source && source.path) || '.');
  if (relativePath === undefined) throw createInvalidSourceError(source, 'its directory is outside it');
  const { directory: repository, pin } = await fetchRecordedSource(source, options);
  const directory = path.join(repository, relativePath);
  if (!fs.existsSync(directory) || toTreePath(fs.realpathSync(repository), fs.realpathSync(directory)) === undefined) {
    throw createInvalidSourceError(source, `it has no directory \`${relativePath}\``);
  }
  return { directory: getManifestRoot(directory) ?? directory, pin, source };
}

export function pinSource(source: Source, pin: string | undefined): Source {
  if (source.type === 'git' || source.type === 'github') return { ...source, sha: pin };
  return source.type === 'npm' ? { ...source, version: pin } : source;
}

type RemoteSource = Exclude<Source, { type: 'local' | 'directory' | 'marketplace' }>;

/** A marketplace entry may contain any string, but program arguments have length and character limits. */
function validateSourceFields(source: RemoteSource): void {
  const texts = Object.values(source).filter((value) => typeof value === 'string');
  if (texts.some(({ length }) => length > MAX_FIELD_LENGTH)) {
    throw new Refusal(
      remoteInvalid(createFileLocation('.'), { reason: `a part of it has more than ${MAX_FIELD_LENGTH} characters` }),
    );
  }
  if (texts.some((text) => /\p{Cc}/u.test(text)))
    throw createInvalidSourceError(source, 'it contains a control character');
}

function fetchRecordedSource(source: RemoteSource, options: StoreOptions): Promise<CachedSource> {
  const unauthenticated = stripRedactedCredentials(source);
  return fetchRemoteSource(unauthenticated ?? source, options).catch((error: unknown) => {
    if (!unauthenticated || !(error instanceof Refusal)) throw error;
    throw new Refusal(credentialNotKept(getSourceLocation(source), { cause: error.message }));
  });
}

async function fetchRemoteSource(source: RemoteSource, options: StoreOptions): Promise<CachedSource> {
  const home = getStoreHome(options);
  const onFetchStart = (): void => options.onProgress?.(`Fetching ${describeSource(source)}`);
  switch (source.type) {
    case 'github':
    case 'git':
      return (await import('./git.ts')).fetchGit(source, home, onFetchStart);
    case 'npm':
      return (await import('./downloads.ts')).fetchNpm(source, home, onFetchStart);
    case 'archive':
      return (await import('./downloads.ts')).fetchArchive(source, home, onFetchStart);
    case 'catalogue':
    case 'settings':
      return (await import('./downloads.ts')).fetchMarketplaceManifest(source, home, onFetchStart);
    case 'installed':
    case 'other':
      throw createInvalidSourceError(
        source,
        'plugport fetches from git, npm and HTTP only, and runs no command to get a plugin',
      );
  }
}
