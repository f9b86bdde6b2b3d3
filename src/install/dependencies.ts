import { getDependencyAllowlist, DEPENDENCY_ALLOWLIST_KEY } from '../formats/readers/plugin/marketplace.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { dependencyHeld, dependencyOutgrown, dependencyUnavailable } from '../diagnostics/codes/store.ts';
import { collectAsyncRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Dependency } from '../ir/types.ts';
import { satisfiesRange } from '../runtime/versions.ts';
import { createReleaseSelector } from './release-tags.ts';
import type { Candidate, CandidateReader } from './candidates.ts';
import { isSameTarget, listVisibleInstalls } from './targets.ts';
import { findMarketplacesWithPlugin } from '../store/marketplaces.ts';
import { openPackage } from '../store/packages.ts';
import type { InstallRecord, PluginOrigin, StoreState, Target } from '../store/records.ts';
import type { StoreOptions } from '../store/state.ts';

/** Each tagged release has its own dependencies, so each round can change the ranges. This bounds non-convergence. */
const MAX_RESOLUTION_ROUNDS = 100;

interface InstalledRange {
  dependant: Pick<InstallRecord, 'id' | 'name'>;
  range: string;
  /** Whether the dependant has the same target as its dependency, so that the same run can replace it. */
  isAtTarget: boolean;
}

export interface DependencyContext {
  read: CandidateReader;
  /** The existing installs that are visible from the target, keyed by plugin name. */
  installedByName: ReadonlyMap<string, Pick<InstallRecord, 'version'>>;
  getInstalledRanges: (name: string) => InstalledRange[];
  /** Returns the names of the marketplaces that have an entry `name`. Defaults to searching those of the store. */
  findMarketplaces?: (name: string) => Promise<string[]>;
  options: StoreOptions & { force?: boolean };
  diagnostics: Diagnostic[];
}

/**
 * Returns a lookup from a plugin name to the ranges that enabled installs require and its install at `target`
 * satisfies.
 */
export function createRangeIndex(
  storeDirectory: string,
  { installs }: StoreState,
  target: Target,
): (name: string) => InstalledRange[] {
  const byName = Map.groupBy(installs, ({ name }) => name);
  const usesByName = indexDependencyUses(installs);
  const dependenciesByInstall = new Map<InstallRecord, Dependency[]>();
  return (name) =>
    (usesByName.get(name) ?? []).flatMap(({ dependant }) => {
      const [provider] = listVisibleInstalls(byName.get(name) ?? [], dependant);
      if (!provider || !isSameTarget(target, provider)) return [];
      const range = dependenciesByInstall
        .getOrInsertComputed(dependant, () => openPackage(storeDirectory, dependant)?.dependencies ?? [])
        .find((item) => item.name === name)?.version;
      return range && satisfiesRange(provider.version, range)
        ? { dependant, range, isAtTarget: isSameTarget(target, dependant) }
        : [];
    });
}

function reportUnavailableDependency(
  { plugin }: Pick<Candidate, 'plugin'>,
  { name, place }: Dependency,
  reason: string,
): Diagnostic {
  return { ...dependencyUnavailable(place, { name: plugin.name, dependency: name, reason }), plugin: plugin.name };
}

/**
 * Maps `items`, which must come after their dependencies, one at a time. An item fails, and is omitted, if `transform`
 * refuses or returns undefined, or if one of its dependencies has failed.
 */
export async function mapInDependencyOrder<Item extends Pick<Candidate, 'plugin'>, Result>(
  items: readonly Item[],
  diagnostics: Diagnostic[],
  transform: (item: Item, index: number) => Promise<Result | undefined>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failed = new Set<string>();
  for (const [index, item] of items.entries()) {
    const dependency = item.plugin.dependencies.find(({ name }) => failed.has(name));
    if (dependency) diagnostics.push(reportUnavailableDependency(item, dependency, 'could not be installed'));
    const result = dependency ? undefined : await collectAsyncRefusal(diagnostics, () => transform(item, index));
    if (result) results.push(result);
    else failed.add(item.plugin.name);
  }
  return results;
}

/** The state that `resolveDependencies` keeps between rounds. Both maps are keyed by plugin name. */
interface Resolution {
  /** The current version of each plugin in its source. */
  latest: Map<string, Candidate>;
  /** The tagged release that replaces the current version, if a range selected one. */
  releases: Map<string, Candidate>;
}

/** Returns `selected` and their dependencies in topological order, omitting plugins with unresolvable dependencies. */
export async function resolveDependencies(
  selected: readonly Candidate[],
  context: DependencyContext,
): Promise<Candidate[]> {
  const latest = new Map(selected.map((candidate) => [candidate.plugin.name, candidate]));
  const releases = new Map<string, Candidate>();
  const selectRelease = createReleaseSelector(context.read, context.options, context.diagnostics);
  for (let round = 1; ; round++) {
    const { ordered, ranges, diagnostics } = await orderCandidates(selected, { latest, releases }, context);
    let hasChanged = false;
    for (const [name, required] of round < MAX_RESOLUTION_ROUNDS ? ranges : []) {
      const candidate = latest.get(name);
      const release = candidate && (await collectAsyncRefusal(diagnostics, () => selectRelease(candidate, required)));
      if (!release || release === (releases.get(name) ?? candidate)) continue;
      releases.set(name, release);
      hasChanged = true;
    }
    if (hasChanged) continue;
    for (const diagnostic of diagnostics) context.diagnostics.push(diagnostic);
    return ordered;
  }
}

/** Runs one round: orders the plugins at their current versions, and collects the ranges required of each. */
async function orderCandidates(
  selected: readonly Candidate[],
  { latest, releases }: Resolution,
  context: DependencyContext,
): Promise<{ ordered: Candidate[]; ranges: Map<string, string[]>; diagnostics: Diagnostic[] }> {
  const ordered = new Set<Candidate>();
  const ranges = new Map<string, string[]>();
  const diagnostics: Diagnostic[] = [];
  const addRange = (name: string, range: string): void => void ranges.getOrInsert(name, []).push(range);

  const getCandidate = (name: string): Candidate | undefined => releases.get(name) ?? latest.get(name);

  /** Returns a diagnostic if replacing the installed version would violate the range of an enabled dependant. */
  const findVersionConflict = ({ plugin: { name, manifest } }: Candidate): Diagnostic | undefined => {
    let conflict: Diagnostic | undefined;
    for (const { dependant, range, isAtTarget } of context.options.force ? [] : context.getInstalledRanges(name)) {
      const successor = isAtTarget ? getCandidate(dependant.name) : undefined;
      const nextRange = successor ? successor.plugin.dependencies.find((item) => item.name === name)?.version : range;
      if (nextRange) addRange(name, nextRange);
      if ([range, nextRange].some((item) => satisfiesRange(manifest.version, item))) continue;
      const details = { name, version: manifest.version, range, dependant: dependant.id };
      conflict ??= { ...dependencyHeld(createFileLocation('.'), details), plugin: name };
    }
    return conflict;
  };

  /** `root` is the selected plugin that transitively depends on `candidate`. */
  const visitCandidate = async (
    candidate: Candidate,
    root: Candidate,
    visited: Set<Candidate>,
    resolved: Candidate[],
  ): Promise<void> => {
    if (ordered.has(candidate) || visited.has(candidate)) return;
    visited.add(candidate);
    const conflict = findVersionConflict(candidate);
    if (conflict) throw new Refusal(conflict);
    for (const dependency of candidate.plugin.dependencies) {
      const { name, version: range } = dependency;
      const createRefusal = (reason: string): Refusal =>
        new Refusal(reportUnavailableDependency(candidate, dependency, reason));
      const installed = latest.has(name) ? undefined : context.installedByName.get(name);
      if (installed && satisfiesRange(installed.version, range)) continue;
      const current = latest.get(name) ?? (await findDependency(dependency, candidate, root, context));
      if (!current) throw createRefusal(installed ? `is not installed as ${range}` : 'cannot be found');
      latest.set(name, current);
      if (range) addRange(name, range);
      const provider = releases.get(name) ?? current;
      if (findVersionConflict(provider) && satisfiesRange(context.installedByName.get(name)?.version, range)) continue;
      await visitCandidate(provider, root, visited, resolved);
      const { version } = provider.plugin.manifest;
      if (!satisfiesRange(version, range))
        throw createRefusal(`has ${version ? `version ${version}` : 'no version'} and not ${range}`);
    }
    resolved.push(candidate);
  };

  for (const candidate of selected) {
    const resolved: Candidate[] = [];
    await collectAsyncRefusal(diagnostics, async () => {
      await visitCandidate(releases.get(candidate.plugin.name) ?? candidate, candidate, new Set(), resolved);
      for (const item of resolved) ordered.add(item);
    });
  }
  return { ordered: [...ordered], ranges, diagnostics };
}

/**
 * Returns the declared name of the candidate's marketplace and the name it was added under. A dependency may use
 * either.
 */
function getMarketplaceNames({ origin: { source }, readResult }: Candidate): (string | undefined)[] {
  return [readResult.marketplace?.name, source.type === 'marketplace' ? source.name : undefined];
}

/**
 * Searches the marketplace that `dependency` names, else the dependant's source, else the only added marketplace that
 * lists it.
 */
async function findDependency(
  dependency: Dependency,
  dependant: Candidate,
  root: Candidate,
  { read, options, findMarketplaces }: DependencyContext,
): Promise<Candidate | undefined> {
  const [{ name, marketplace }, { origin, readResult }] = [dependency, dependant];
  const createMarketplaceOrigin = (marketplaceName: string): PluginOrigin => ({
    source: { type: 'marketplace', name: marketplaceName, plugin: name },
  });
  const siblingNames =
    readResult.marketplace?.entries.map((entry) => entry.name) ?? readResult.plugins.map(({ plugin }) => plugin.name);
  let location: PluginOrigin | undefined;
  if (marketplace !== undefined && !getMarketplaceNames(dependant).includes(marketplace)) {
    // Only the allowlist of the selected plugin's marketplace applies, so that trust is not transitive.
    const rootMarketplace = root.readResult.marketplace;
    if (
      rootMarketplace &&
      ![...getMarketplaceNames(root), ...getDependencyAllowlist(rootMarketplace)].includes(marketplace)
    ) {
      const reason = `is in \`${marketplace}\`, a marketplace that \`${rootMarketplace.name}\` does not list in \`${DEPENDENCY_ALLOWLIST_KEY}\``;
      const hint = `Install \`${name}@${marketplace}\` yourself first.`;
      throw new Refusal({ ...reportUnavailableDependency(dependant, dependency, reason), hint });
    }
    location = createMarketplaceOrigin(marketplace);
  } else if (siblingNames.includes(name)) {
    location = origin.source.type === 'marketplace' ? createMarketplaceOrigin(origin.source.name) : origin;
  } else if (!readResult.marketplace) {
    const [firstMatch, ...others] = (await findMarketplaces?.(name)) ?? findMarketplacesWithPlugin(name, options);
    if (firstMatch && others.length === 0) location = createMarketplaceOrigin(firstMatch);
  }
  return (
    location && (await read(location, { names: [name], preferMarketplace: readResult.marketplace !== undefined }))[0]
  );
}

/** Warns about each enabled plugin whose dependency range is no longer satisfied by an install in `written`. */
export function reportUnsatisfiedRanges(
  storeDirectory: string,
  { installs }: StoreState,
  written: readonly InstallRecord[],
): Diagnostic[] {
  const installsByName = Map.groupBy(installs, ({ name }) => name);
  const usesByName = indexDependencyUses(installs);
  return written.flatMap((provider) => {
    const { name, version } = provider;
    return (usesByName.get(name) ?? []).flatMap(({ dependant }) => {
      if (listVisibleInstalls(installsByName.get(name) ?? [], dependant)[0] !== provider) return [];
      const range = openPackage(storeDirectory, dependant)?.dependencies.find((item) => item.name === name)?.version;
      if (satisfiesRange(version, range)) return [];
      return dependencyOutgrown(createFileLocation('.'), { name, version, range, dependant: dependant.id });
    });
  });
}

/** Maps a plugin name to the enabled installs that depend on it. */
function indexDependencyUses(installs: readonly InstallRecord[]): Map<string, { dependant: InstallRecord }[]> {
  const uses = installs
    .filter(({ enabled }) => enabled)
    .flatMap((dependant) => [...new Set(dependant.dependencies)].map((name) => ({ name, dependant })));
  return Map.groupBy(uses, ({ name }) => name);
}
