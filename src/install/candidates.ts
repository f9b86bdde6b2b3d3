import fs from 'node:fs';
import { basename } from 'node:path';
import {
  collectPortDiagnostics,
  loadValidPlugins,
  readSource,
  type LocatedReadResult,
  type ReadOptions,
} from '../convert/read-source.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { hostInstallsMissing } from '../diagnostics/codes/sync.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createDiskTree } from '../files/disk.ts';
import { createEntryFinder, type EntryFinder } from '../formats/readers/plugin/marketplace-entries.ts';
import { listDeclaredNames } from '../formats/readers/plugin/marketplace.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { fetchEntry, fetchListedSource, type FetchedSource, type FetchOptions } from '../store/fetch.ts';
import type { ProjectOptions } from '../store/installed.ts';
import { findMarketplacesWithPlugin } from '../store/marketplaces.ts';
import type { PluginOrigin } from '../store/records.ts';
import { describeSource, type Source } from '../store/sources.ts';

/** A plugin that was read for installation. */
export interface Candidate {
  id: string;
  plugin: Plugin;
  origin: PluginOrigin;
  /** The repository, package, archive or directory that contains its files. */
  fetchedFrom: Source;
  /** The commit, version or hash of `fetchedFrom`. */
  pin?: string;
  /** The directory of `fetchedFrom`. The plugin's `root` is relative to it. */
  directory: string;
  /** The fetched `origin`. For a marketplace entry, it is the marketplace. */
  fetchedOrigin: FetchedSource;
  /** The read result of the whole source. */
  readResult: LocatedReadResult;
  /** In an update, the installed name, which the source may have changed since. */
  formerName?: string;
  /** The user has chosen the plugin, so its `defaultEnabled` does not apply. */
  isEnabled?: boolean;
  /** It may replace an install of the same name from another source. */
  canReplace?: boolean;
}

export interface Selection {
  /** Defaults to every local plugin of the source. */
  names?: readonly string[];
  /** Also selects every remote entry. */
  fetch?: boolean;
  preferMarketplace?: boolean;
  /** Reads each remote git entry at this commit, instead of the one that the entry names. */
  commit?: string;
  /** Fetches a remote entry, given the source that the entry names. */
  fetchEntry?: (declaredSource: Source) => Promise<FetchedSource>;
}

type ReaderOptions = FetchOptions & ProjectOptions & Pick<ReadOptions, 'allowUnsafe' | 'keepCredentials'>;
type ReadCandidates = (origin: Omit<PluginOrigin, 'entry'>, selection: Selection) => Promise<Candidate[]>;
export type CandidateReader = ReadCandidates & {
  findCurrentEntry(origin: PluginOrigin): Promise<ReturnType<EntryFinder>>;
  /** Whether the origin is a readable marketplace that no longer declares the origin's entry. */
  isDelisted(origin: PluginOrigin): Promise<boolean>;
};

const SOURCE_NAMES: Partial<Record<Source['type'], string>> = { github: 'git' };

const REMOTE_SOURCE_HINT =
  'A remote source is written owner/repo[/dir][#ref], npm:name, name@marketplace or as a whole URL.';

const indexByEntryName = ({ plugins }: LocatedReadResult): Map<string, PluginReadResult> =>
  new Map(plugins.map((result) => [result.entry?.name ?? result.plugin.name, result]));

/** A source on disk, with the read results of its local plugins. */
interface OpenedSource extends FetchedSource {
  from?: Format;
  keepCredentials?: readonly string[];
  readResult: LocatedReadResult;
  local: Map<string, PluginReadResult>;
  findEntry?: EntryFinder;
}

/**
 * Creates the plugin reader for one command, which fetches each source once. A source's local plugins are always read
 * together, so that references between them resolve and a plugin's digest does not depend on the selection.
 */
export function createCandidateReader(options: ReaderOptions, diagnostics: Diagnostic[]): CandidateReader {
  const sources = new Map<string, Promise<OpenedSource>>();
  const openCachedSource = (origin: PluginOrigin, preferMarketplace: boolean): Promise<OpenedSource> => {
    const { source, from, include } = origin;
    const keepCredentials = options.keepCredentials ?? origin.keepCredentials;
    const location = source.type === 'marketplace' ? source.name : source;
    const key = JSON.stringify([location, from, preferMarketplace, keepCredentials, include]);
    return sources.getOrInsertComputed(key, () =>
      openSource(origin, preferMarketplace, { ...options, keepCredentials }),
    );
  };
  const read: ReadCandidates = async (origin, selection) => {
    const { source, from, include } = origin;
    const opened = await openCachedSource(
      origin,
      source.type === 'marketplace' || selection.preferMarketplace === true,
    );
    const { readResult, local, keepCredentials } = opened;
    const requestedNames =
      source.type === 'marketplace' ? [source.plugin] : selection.names && [...new Set(selection.names)];
    const names = requestedNames ??
      (selection.fetch ? readResult.marketplace?.entries.map(({ name }) => name) : undefined) ?? [...local.keys()];
    const remoteNames = names.filter((name) => !local.has(name));
    if (source.type === 'installed' && remoteNames.length > 0) {
      throw new Refusal(hostInstallsMissing(createFileLocation('.'), { host: source.host, name: remoteNames[0] }));
    }
    const remotes = new Map<string | undefined, FetchedSource>();
    const fetched =
      remoteNames.length > 0
        ? await readRemoteEntries(opened, { ...selection, names: remoteNames }, remotes, options)
        : undefined;
    const plugins = [...names.flatMap((name) => local.get(name) ?? []), ...(fetched?.plugins ?? [])];
    // If every requested plugin was found, diagnostics about the rest of the marketplace are irrelevant.
    const sourceDiagnostics =
      requestedNames && plugins.length === requestedNames.length ? [] : (fetched ?? readResult).diagnostics;
    const selected = { plugins, diagnostics: sourceDiagnostics };
    const validPlugins = loadValidPlugins(selected, { keepCredentials });
    for (const diagnostic of collectPortDiagnostics(selected)) diagnostics.push(diagnostic);

    const marketplace = source.type === 'marketplace' ? source.name : (fetched ?? readResult).marketplace?.name;
    const sourceName = source.type === 'installed' ? source.host : (SOURCE_NAMES[source.type] ?? source.type);
    return validPlugins.map(({ plugin, entry }) => ({
      id: `${plugin.name}@${marketplace ?? sourceName}`,
      plugin,
      origin: {
        source,
        entry: entry?.name,
        from,
        ...(keepCredentials && { keepCredentials }),
        ...(include && { include }),
      },
      fetchedFrom: (remotes.get(entry?.name) ?? opened).source,
      pin: (remotes.get(entry?.name) ?? opened).pin,
      directory: remotes.get(entry?.name)?.directory ?? readResult.directory ?? opened.directory,
      fetchedOrigin: opened,
      isEnabled: source.type === 'installed',
      readResult,
    }));
  };
  return Object.assign(read, {
    findCurrentEntry: async (origin: PluginOrigin) =>
      origin.entry === undefined ? undefined : (await openCachedSource(origin, true)).findEntry?.(origin.entry),
    isDelisted: async (origin: PluginOrigin) => {
      if (origin.entry === undefined) return false;
      const { marketplaceData } = (await openCachedSource(origin, true)).readResult;
      return marketplaceData !== undefined && !listDeclaredNames(marketplaceData).has(origin.entry);
    },
  });
}

async function openSource(
  { source, from, include }: PluginOrigin,
  preferMarketplace: boolean,
  options: ReaderOptions,
): Promise<OpenedSource> {
  if (source.type === 'installed') {
    const readResult = await (await import('./host-installs.ts')).readHostInstalls(source.host, options);
    const { keepCredentials } = options;
    return { source, directory: '', keepCredentials, readResult, local: indexByEntryName(readResult) };
  }
  const fetched = await (options.fetchSource?.(source) ?? fetchEntry(source, options));
  const path = fetched.directory;
  if (!fs.existsSync(path)) {
    const suggestions = findMarketplacesWithPlugin(basename(path), options).map(
      (name) => `\`${basename(path)}@${name}\``,
    );
    const hint = suggestions.length > 0 ? `Did you mean ${suggestions.join(' or ')}?` : REMOTE_SOURCE_HINT;
    throw new Refusal({ ...sourceMissing(createFileLocation('.'), { source: describeSource(source) }), hint });
  }
  const { allowUnsafe, keepCredentials } = options;
  const isFetched = fetched.source.type !== 'local';
  const readResult = await readSource(path, {
    from,
    allowUnsafe,
    keepCredentials,
    include,
    isFetched,
    ...(preferMarketplace && { preferMarketplace }),
  });
  return {
    ...fetched,
    from,
    keepCredentials,
    readResult,
    local: indexByEntryName(readResult),
    findEntry: readResult.marketplace && createEntryFinder(readResult.marketplace),
  };
}

/** Fetches and reads the entries `names`, recording each in `remotes`. An unknown name produces a diagnostic. */
function readRemoteEntries(
  { directory, source, from, readResult }: OpenedSource,
  { names, commit, fetchEntry: fetchSelected }: Selection,
  remotes: Map<string | undefined, FetchedSource>,
  options: FetchOptions,
): Promise<LocatedReadResult> {
  return readSource(directory, {
    from,
    plugins: names,
    ...(readResult.marketplace && { preferMarketplace: true }),
    fetchEntry: async (entry) => {
      const isGit = entry.source.type === 'git' || entry.source.type === 'github';
      const entrySource = commit && isGit ? { ...entry.source, sha: commit } : entry.source;
      const fetched = await (fetchSelected?.(entrySource) ?? fetchListedSource(entrySource, source, options));
      remotes.set(entry.name, fetched);
      return createDiskTree(fetched.directory);
    },
  });
}
