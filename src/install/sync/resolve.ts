// Resolves the manifest to pins. A plugin whose lock entry still agrees with the manifest keeps that entry.
import { collectAsyncRefusal, collectRefusal, isError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { compareStrings } from '../../files/paths.ts';
import { getManifestRoot } from '../../formats/readers/manifest-root.ts';
import { findEntryNode } from '../../formats/readers/plugin/marketplace.ts';
import { omitUndefined } from '../../ir/json.ts';
import type { Plugin } from '../../ir/types.ts';
import { createCandidateReader, type Candidate } from '../candidates.ts';
import { resolveDependencies } from '../dependencies.ts';
import type { UpdateOptions } from '../execute-jobs.ts';
import { mapConcurrently } from './fetcher.ts';
import { fromLockedSource, toLockedDefinition, toLockedSource } from './locked-sources.ts';
import { ANY_VERSION, hasHistory, isUnpinned, listReachablePlugins, type Lock, type LockedPlugin } from './lockfile.ts';
import { findCurrentSource, type SyncManifest } from './manifest.ts';
import { resolveSource, type SourceFetcher } from '../../store/fetch.ts';
import { findMarketplacesWithPlugin, readRecordedMarketplace } from '../../store/marketplaces.ts';
import type { PluginOrigin } from '../../store/records.ts';
import type { Source } from '../../store/sources.ts';
import { findMarketplace, getStoreHome, readState } from '../../store/state.ts';

/** A lock entry, and the source from which this machine fetches it. A new entry has no digest yet. */
export interface Resolution {
  locked: LockedPlugin;
  source: Source;
}

export interface ResolveContext {
  manifest: SyncManifest;
  fetchSource: SourceFetcher;
  options: UpdateOptions;
  diagnostics: Diagnostic[];
}

/** The entries of `lock` that the manifest still needs, except those to `refresh` and those that only they need. */
export function selectValidEntries(
  lock: Lock,
  manifest: SyncManifest,
  refresh: ReadonlySet<string> = new Set(),
): Map<string, Resolution> {
  const valid = new Map<string, Resolution>();
  for (const [name, locked] of lock) {
    const source = refresh.has(name) ? undefined : findCurrentSource(name, locked, manifest);
    if (source) valid.set(name, { locked, source });
  }
  return pruneResolutions(valid, manifest);
}

export const toLock = (resolutions: ReadonlyMap<string, Resolution>): Lock =>
  new Map([...resolutions].map(([name, { locked }]) => [name, locked]));

/** Omits what the manifest does not need, and orders each plugin after its dependencies. */
function pruneResolutions(resolutions: Map<string, Resolution>, manifest: SyncManifest): Map<string, Resolution> {
  const names = listReachablePlugins(toLock(resolutions), [...manifest.plugins.keys()].sort(compareStrings));
  return new Map(names.flatMap((name) => [resolutions.get(name)].flatMap((entry) => (entry ? [[name, entry]] : []))));
}

/** The plugins that could be resolved, each after its dependencies. Each failure is an error in `diagnostics`. */
export async function resolveLock(
  lock: Lock,
  refresh: ReadonlySet<string>,
  context: ResolveContext,
): Promise<Map<string, Resolution>> {
  const { manifest, options, diagnostics } = context;
  const valid = selectValidEntries(lock, manifest, refresh);
  // A plugin in a local directory may have other dependencies by now.
  const kept = new Map([...valid].filter(([, { locked }]) => !isUnpinned(locked)));
  const requirements = [...kept].flatMap(([dependant, { locked }]) =>
    Object.entries(locked.dependencies ?? {}).map(([name, range]) => ({ dependant, name, range })),
  );
  const requirementsByName = Map.groupBy(requirements, ({ name }) => name);
  const names = [...new Set([...manifest.plugins.keys(), ...requirementsByName.keys()])];

  const readDiagnostics: Diagnostic[] = [];
  const fetchSource = createMarketplaceFetcher(lock, context);
  const read = createCandidateReader({ ...options, fetchSource }, readDiagnostics);
  const selected = await mapConcurrently(
    names.filter((name) => !kept.has(name)),
    async (name) => {
      const { origin, preferMarketplace } = findOrigin(name, lock, manifest) ?? {};
      const readPlugin = async (): Promise<Candidate[]> =>
        origin ? read(origin, { names: [name], preferMarketplace }) : [];
      return (await collectAsyncRefusal(readDiagnostics, readPlugin, name)) ?? [];
    },
  );
  const candidates = await resolveDependencies(selected.flat(), {
    read,
    installedByName: new Map([...kept].map(([name, { locked }]) => [name, locked])),
    getInstalledRanges: (name) =>
      (requirementsByName.get(name) ?? [])
        .filter(({ range }) => range !== ANY_VERSION)
        .map(({ dependant, range }) => ({ dependant: { id: dependant, name: dependant }, range, isAtTarget: true })),
    findMarketplaces: (name) => findMarketplacesListing(name, fetchSource, context),
    options: { ...options, force: false },
    diagnostics,
  });
  // Warnings are reported when the plugin is read for an install.
  diagnostics.push(...readDiagnostics.filter(isError));
  for (const candidate of candidates) {
    const resolution = collectRefusal(diagnostics, () => createResolution(candidate, manifest.root));
    if (resolution) kept.set(candidate.origin.entry ?? candidate.plugin.name, resolution);
  }
  return pruneResolutions(kept, manifest);
}

/** Where to read the latest state of a declared plugin, or of a dependency that was locked before. */
function findOrigin(
  name: string,
  lock: Lock,
  manifest: SyncManifest,
): { origin: PluginOrigin; preferMarketplace?: boolean } | undefined {
  const [declaration, locked] = [manifest.plugins.get(name), lock.get(name)];
  if (declaration) return { origin: declaration };
  if (!locked) return undefined;
  const source: Source | undefined =
    locked.marketplace === undefined
      ? findCurrentSource(name, locked, manifest)
      : { type: 'marketplace', name: locked.marketplace, plugin: name };
  return source && { origin: { source, from: locked.from }, preferMarketplace: locked.isEntry };
}

/** Fetches the latest state of a source. A marketplace's name is looked up in the manifest, the lock, then the store. */
function createMarketplaceFetcher(lock: Lock, { manifest, fetchSource, options }: ResolveContext): SourceFetcher {
  const findMarketplaceSource = (name: string): Source => {
    const locked = lock.values().find(({ marketplace }) => marketplace === name);
    return (
      manifest.marketplaces.get(name) ??
      (locked && fromLockedSource(locked.source, manifest.root)) ??
      findMarketplace(readState(getStoreHome(options)), name).source
    );
  };
  return async (requested) => {
    const source = requested.type === 'marketplace' ? findMarketplaceSource(requested.name) : requested;
    const mayBeManifest = source.type === 'git' && /^https?:/i.test(source.url) && !source.ref && !source.sha;
    const fetched = await fetchSource(mayBeManifest && !source.path ? await resolveSource(source.url) : source);
    return requested.type === 'marketplace'
      ? { ...fetched, directory: getManifestRoot(fetched.directory) ?? fetched.directory }
      : fetched;
  };
}

/** The project's marketplaces that have an entry `plugin` or, if none has, the store's. */
async function findMarketplacesListing(
  plugin: string,
  fetchSource: SourceFetcher,
  { manifest, options }: ResolveContext,
): Promise<string[]> {
  const matches = await mapConcurrently([...manifest.marketplaces.keys()], async (name) => {
    const { entries } = readRecordedMarketplace(await fetchSource({ type: 'marketplace', name, plugin }));
    return entries.some((entry) => entry.name === plugin) ? [name] : [];
  });
  return matches.flat().length > 0 ? matches.flat() : findMarketplacesWithPlugin(plugin, options);
}

export function toLockedDependencies(plugin: Plugin): LockedPlugin['dependencies'] {
  const dependencies = plugin.dependencies
    .map(({ name, version }) => [name, version || ANY_VERSION] as const)
    .sort(([a], [b]) => compareStrings(a, b));
  return dependencies.length > 0 ? Object.fromEntries(dependencies) : undefined;
}

function createResolution(candidate: Candidate, root: string): Resolution {
  const { plugin, origin, fetchedOrigin, fetchedFrom, pin, readResult } = candidate;
  const { source } = fetchedOrigin;
  const entry = readResult.marketplace?.entries.find(({ name }) => name === origin.entry);
  const isRemoteEntry = entry !== undefined && entry.source.type !== 'local';
  const entryNode = hasHistory(source) ? undefined : findEntryNode(readResult.marketplaceData, origin.entry);
  const locked: LockedPlugin = omitUndefined({
    version: pin === undefined ? undefined : plugin.manifest.version,
    marketplace: origin.source.type === 'marketplace' ? origin.source.name : undefined,
    source: toLockedSource(source, root),
    pin: hasHistory(source) ? (isRemoteEntry ? fetchedOrigin.pin : pin) : undefined,
    from: origin.from,
    isEntry: origin.entry === undefined ? undefined : true,
    entrySource: isRemoteEntry ? toLockedSource(fetchedFrom, root) : undefined,
    entryPin: isRemoteEntry ? pin : undefined,
    definition: entryNode && toLockedDefinition(entryNode, source),
    dependencies: toLockedDependencies(plugin),
  });
  return { locked, source };
}
