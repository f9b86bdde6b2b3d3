import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createDiskTree } from '../files/disk.ts';
import { DEFAULT_DIALECT } from '../formats/registry.ts';
import { fetchEntry, resolveSource, type FetchedSource } from './fetch.ts';
import type { MarketplaceRecord } from './records.ts';
import { describeSource, isSameOrigin, getSourceLocation, redactSource, type Source } from './sources.ts';
import { updateState, findMarketplace, readState, getStoreHome, type StoreOptions } from './state.ts';
import { createDataNode } from '../syntax/data-node.ts';
import { FieldReader } from '../syntax/field-reader.ts';
import { readMarketplaceManifest, readEntrySource } from '../formats/readers/plugin/marketplace.ts';
import { getManifestRoot } from '../formats/readers/manifest-root.ts';
import { findMarketplaceManifest } from '../formats/readers/detect-source.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { nameTaken } from '../diagnostics/codes/store.ts';
import { marketplaceMissing, marketplaceUncached, marketplaceNameInvalid } from '../diagnostics/codes/marketplaces.ts';
import { fetchFailed } from '../diagnostics/codes/remote-sources.ts';
import { collectRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { omitUndefined, isObject } from '../ir/json.ts';
import type { Json, Marketplace } from '../ir/types.ts';

export interface MarketplaceInfo {
  name: string;
  source: string;
  pin?: string;
  plugins: { name: string; version?: string; description?: string; remote: boolean }[];
  /** The errors that prevent reading the marketplace manifest, if any. */
  diagnostics: Diagnostic[];
}

export interface MarketplaceChange extends MarketplaceInfo {
  changed: boolean;
}

/** Reads only the marketplace manifest. No plugin is read or fetched. */
export function readRecordedMarketplace({ directory, source }: FetchedSource): Marketplace {
  if (!fs.existsSync(directory)) {
    throw new Refusal(
      source.type === 'local'
        ? sourceMissing(getSourceLocation(source), { source: directory })
        : marketplaceUncached(getSourceLocation(source)),
    );
  }
  const tree = fs.statSync(directory).isDirectory() ? createDiskTree(directory) : undefined;
  const [dialect, file] = (tree && findMarketplaceManifest(tree)) ?? [];
  if (!tree || !dialect || !file) throw new Refusal(marketplaceMissing(getSourceLocation(source)));
  try {
    return readMarketplaceManifest(tree, file, dialect, []).marketplace;
  } catch (error) {
    // Every marketplace uses the same file name, so report the full path.
    throw error instanceof Refusal ? new Refusal({ ...error.diagnostic, file: path.join(directory, file) }) : error;
  }
}

function describeMarketplace(record: MarketplaceRecord): MarketplaceInfo {
  const diagnostics: Diagnostic[] = [];
  const entries =
    collectRefusal(diagnostics, () => readRecordedMarketplace({ ...record, directory: record.folder }))?.entries ?? [];
  return {
    name: record.name,
    source: describeSource(record.source),
    pin: record.pin,
    plugins: entries.map(({ name, version, description, source }) => ({
      name,
      version,
      description,
      remote: source.type !== 'local',
    })),
    diagnostics,
  };
}

/** Lists all added marketplaces, or only `options.name`, without network access. */
export function listMarketplaces(options: StoreOptions & { name?: string } = {}): MarketplaceInfo[] {
  const state = readState(getStoreHome(options));
  return (options.name === undefined ? state.marketplaces : [findMarketplace(state, options.name)]).map(
    describeMarketplace,
  );
}

type AddOptions = StoreOptions & {
  /** Overrides the name in the marketplace manifest. */
  name?: string;
  /** Replaces a marketplace of the same name from another source. */
  force?: boolean;
};

/** Fetches a marketplace and makes its plugins available as `name@marketplace`. It installs and runs nothing. */
export async function addMarketplace(source: string, options: AddOptions = {}): Promise<MarketplaceChange> {
  return saveMarketplace(await resolveSource(source), options);
}

async function saveMarketplace(source: Source, options: AddOptions): Promise<MarketplaceChange> {
  if (source.type === 'marketplace') throw new Refusal(marketplaceMissing(getSourceLocation(source)));
  const fetched = await fetchEntry(source, options);
  const directory = getManifestRoot(fetched.directory) ?? fetched.directory;
  const { name: ownName } = readRecordedMarketplace({ directory, source });
  const record: MarketplaceRecord = {
    name: options.name ?? ownName,
    source: redactSource(source),
    pin: fetched.pin,
    folder: directory,
  };
  if (!/^[^@/\\]+$/.test(record.name)) throw new Refusal(marketplaceNameInvalid(getSourceLocation(source), record));
  const changed = await updateState(getStoreHome(options), (state, commit) => {
    const existing = state.marketplaces.find(({ name }) => name === record.name);
    if (existing && !options.force && !isSameOrigin(existing.source, source)) {
      throw new Refusal(
        nameTaken(getSourceLocation(source), { name: record.name, source: describeSource(existing.source) }),
      );
    }
    if (JSON.stringify(existing) === JSON.stringify(record)) return false;
    state.marketplaces = [...state.marketplaces.filter((other) => other !== existing), record];
    commit();
    return true;
  });
  return { ...describeMarketplace(record), changed };
}

/** Fetches a marketplace again. On failure the previous copy is kept. Installed plugins are unchanged. */
export async function updateMarketplace(name: string, options: StoreOptions = {}): Promise<MarketplaceChange> {
  return saveMarketplace(findMarketplace(readState(getStoreHome(options)), name).source, { ...options, name });
}

/** Removes a marketplace and returns its plugins' ids. They remain installed, but cannot be updated. */
export function removeMarketplace(name: string, options: StoreOptions = {}): Promise<string[]> {
  return updateState(getStoreHome(options), (state, commit) => {
    const record = findMarketplace(state, name);
    state.marketplaces = state.marketplaces.filter((other) => other !== record);
    commit();
    const orphans = state.installs.filter(({ source }) => source.type === 'marketplace' && source.name === name);
    return [...new Set(orphans.map(({ id }) => id))];
  });
}

export interface MarketplaceStatus {
  name: string;
  status: 'pending' | 'installing' | 'installed' | 'failed';
  /** The cause of the failure. */
  diagnostic?: Diagnostic;
}

export interface FetchDeclaredOptions extends StoreOptions {
  /** The base for relative paths. Defaults to the current directory. */
  base?: string;
  onStatus?: (status: MarketplaceStatus) => void;
}

/** Fetches each declared marketplace that is missing from the store or has another source there. */
export async function fetchDeclaredMarketplaces(
  declared: Record<string, { source: Json }>,
  options: FetchDeclaredOptions,
): Promise<{ marketplaces: MarketplaceStatus[]; needsReload: boolean }> {
  const result = { marketplaces: new Array<MarketplaceStatus>(), needsReload: false };
  for (const name of Object.keys(declared)) options.onStatus?.({ name, status: 'pending' });
  for (const [name, declaration] of Object.entries(declared)) {
    let status: MarketplaceStatus = { name, status: 'installed' };
    try {
      const source = await readDeclaredSource(name, declaration?.source, options.base ?? '.');
      const existing = readState(getStoreHome(options)).marketplaces.find((record) => record.name === name);
      if (
        !existing ||
        !isDeepStrictEqual(existing.source, omitUndefined(redactSource(source))) ||
        !fs.existsSync(existing.folder)
      ) {
        options.onStatus?.({ name, status: 'installing' });
        await saveMarketplace(source, { ...options, name, force: true });
        result.needsReload = true;
      }
    } catch (error) {
      const diagnostic =
        error instanceof Refusal ? error.diagnostic : fetchFailed(createFileLocation(name), { cause: String(error) });
      status = { name, status: 'failed', diagnostic };
    }
    result.marketplaces.push(status);
    options.onStatus?.(status);
  }
  return result;
}

/** Settings use the marketplace entry syntax, except that paths have their own kinds and `url` is a manifest. */
export async function readDeclaredSource(name: string, rawSource: Json, base: string): Promise<Source> {
  if (typeof rawSource === 'string') return resolveSource(rawSource, base);
  const context = { dialect: DEFAULT_DIALECT, diagnostics: [] };
  const data = createDataNode(rawSource, createFileLocation(name));
  const [kind, file, url] = ['source', 'path', 'url'].map((key) => data.members?.get(key)?.value);
  if (kind === 'url' && typeof url === 'string') {
    return { type: 'catalogue', url, headers: new FieldReader(data, context).readStringMap('headers') };
  }
  if (kind === 'settings' && isObject(data.value)) {
    const { source: _, ...manifest } = data.value;
    return { type: 'settings', manifest: { name, ...manifest } };
  }
  const isLocal = kind === 'directory' || kind === 'file' || kind === 'local';
  if (isLocal && typeof file === 'string') return { type: 'local', path: path.resolve(base, file) };
  return readEntrySource(data, DEFAULT_DIALECT, context);
}

/** Returns the names of the added marketplaces that have an entry named `plugin`. */
export function findMarketplacesWithPlugin(plugin: string, options: StoreOptions): string[] {
  return listMarketplaces(options).flatMap(({ name, plugins }) =>
    plugins.some((entry) => entry.name === plugin) ? name : [],
  );
}
