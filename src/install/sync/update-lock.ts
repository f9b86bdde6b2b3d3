// `update` and `outdated` for the plugins that a project's lockfile pins.
import { isDeepStrictEqual } from 'node:util';
import { hasErrors } from '../../diagnostics/diagnostic.ts';
import type { Plugin } from '../../ir/types.ts';
import type { UpdateOptions } from '../execute-jobs.ts';
import { comparePlugins, type PluginRevision } from '../review/compare-plugins.ts';
import type { InstallOutcome } from '../targets.ts';
import type { PluginUpdate } from '../update.ts';
import { createSourceFetcher } from './fetcher.ts';
import { fromLockedSource } from './locked-sources.ts';
import { isUnpinned, parseLockfile, type Lock, type LockedPlugin } from './lockfile.ts';
import { findCurrentSource, parseManifest } from './manifest.ts';
import { getLockName } from './plan.ts';
import type { SyncProject } from './project.ts';
import { readLockedPlugins } from './read-locked.ts';
import { resolveLock, type Resolution, type ResolveContext } from './resolve.ts';
import { syncProject } from './sync-project.ts';
import { filterApplicableInstalls } from '../../store/installed.ts';
import { openPackage } from '../../store/packages.ts';
import { describeSource } from '../../store/sources.ts';
import { getStoreHome, readState } from '../../store/state.ts';

/**
 * Updates the lockfile entry `name`, or all entries, and syncs; with `dryRun`, returns what would change instead.
 * Returns undefined if the lockfile has no such entry.
 */
export async function updateLockedPlugins(
  project: SyncProject,
  nameOrId: string | undefined,
  options: UpdateOptions,
  outcome: InstallOutcome,
): Promise<PluginUpdate[] | undefined> {
  const lock = parseLockfile(project.lockfile);
  const name = nameOrId && [nameOrId, nameOrId.replace(/@[^@]*$/, '')].find((candidate) => lock.has(candidate));
  if (nameOrId !== undefined && !name) return undefined;
  const selectRefreshed = (current: Lock): Iterable<string> => (name ? [name] : current.keys());
  if (options.dryRun) return previewLockUpdate(project, lock, new Set(selectRefreshed(lock)), options, outcome);
  await syncProject(project.root, { selectRefreshed }, { ...options, to: undefined }, outcome);
  return [];
}

function describeLockedVersion({ version, pin, entryPin = pin }: LockedPlugin): PluginRevision {
  return { version, pin: entryPin };
}

async function previewLockUpdate(
  project: SyncProject,
  lock: Lock,
  refreshed: ReadonlySet<string>,
  options: UpdateOptions,
  { diagnostics }: InstallOutcome,
): Promise<PluginUpdate[]> {
  const manifest = await parseManifest(project);
  const context: ResolveContext = { manifest, fetchSource: createSourceFetcher(options), options, diagnostics };
  const resolutions = await resolveLock(lock, refreshed, context);
  const isComplete = !hasErrors(diagnostics);
  const hasMoved = ([name, { locked }]: [string, Resolution]): boolean =>
    !isUnpinned(locked) && !isDeepStrictEqual({ ...lock.get(name), digest: 0 }, { ...locked, digest: 0 });
  const candidates = await readLockedPlugins(new Map([...resolutions].filter(hasMoved)), context);
  const changed = [...candidates].filter(([name, { locked }]) => locked.digest !== lock.get(name)?.digest);

  // The locked revision may be gone from its remote; the installed copy then stands in for it.
  const previousResolutions = changed.flatMap(([name]) => {
    const locked = lock.get(name);
    const source =
      locked && (findCurrentSource(name, locked, manifest) ?? fromLockedSource(locked.source, project.root));
    return locked && source ? [[name, { locked, source }] as const] : [];
  });
  const previous = await readLockedPlugins(new Map(previousResolutions), { ...context, diagnostics: [] });
  const storeDirectory = getStoreHome(options);
  const installs = filterApplicableInstalls(readState(storeDirectory).installs, project.root);
  const openInstalledCopy = (name: string, { pin }: PluginRevision): Plugin | undefined => {
    const record = installs.find((install) => install.sync && getLockName(install) === name && install.pin === pin);
    return record && openPackage(storeDirectory, record);
  };

  const updates: PluginUpdate[] = [];
  for (const [name, { id, plugin, fetchedFrom, locked }] of changed) {
    const previousEntry = lock.get(name);
    const revision = previousEntry && describeLockedVersion(previousEntry);
    const previousPlugin = revision && (previous.get(name)?.plugin ?? openInstalledCopy(name, revision));
    updates.push({
      id,
      name,
      source: describeSource(fetchedFrom),
      isLocked: true,
      previous: revision,
      next: describeLockedVersion(locked),
      changes: await comparePlugins(previousPlugin, plugin),
    });
  }
  for (const [name, locked] of isComplete ? lock : []) {
    if (resolutions.has(name)) continue;
    const source = fromLockedSource(locked.entrySource ?? locked.source, project.root);
    const revision = describeLockedVersion(locked);
    updates.push({ id: name, name, source: source ? describeSource(source) : '', isLocked: true, previous: revision });
  }
  return updates;
}
