import fs from 'node:fs';
import path from 'node:path';
import { dataNotShared } from '../diagnostics/codes/store.ts';
import { collectAsyncRefusal } from '../diagnostics/diagnostic.ts';
import type { InstallStep } from '../formats/installer.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { listDisabledByDefault } from '../ir/enablement.ts';
import type { Plugin } from '../ir/types.ts';
import { mapInDependencyOrder, reportUnsatisfiedRanges } from './dependencies.ts';
import { createEmptyPort, removeEnabledFlag, runHostSession, syncFiles, type Transaction } from './host-sync.ts';
import { reportUninstallablePackages, type FetchedJob } from './npm-packages.ts';
import { findReplacedInstall, indexInstallsByName, isSamePlugin, type Job } from './prepare-jobs.ts';
import { preserveDisabledFlags } from './preserve-flags.ts';
import { createInstallChange, reportBrokenDependants } from './targets.ts';
import { copySharedData, DataRegistry, getLocalDataName, hasManagedData } from '../store/data.ts';
import { listConfigDirectories } from '../store/host-commands.ts';
import { getHostTarget, getOutputLayout, type HostTarget, type PortFiles } from '../store/host-files.ts';
import { getInstaller } from '../store/installers.ts';
import { syncLocalFiles } from '../store/local-files.ts';
import { getPackageRoot, openPackage, restoreData, saveData, transferData, writePackage } from '../store/packages.ts';
import { registerProject } from '../store/projects.ts';
import type { DataRecord, InstallRecord, Target } from '../store/records.ts';
import { redactSource } from '../store/sources.ts';
import { getStoreHome } from '../store/state.ts';

/** A job, compared with the store state that was read under the lock. */
interface InstallTransition {
  job: FetchedJob;
  plugin: Plugin;
  previous?: InstallRecord;
  /** Equal to `previous` if its package is intact and identical to the job's. */
  current?: InstallRecord;
  enabled: boolean;
  /**
   * The data directories of the job and of `previous`. They differ if the job replaces a different plugin of the same
   * name.
   */
  data?: DataRecord;
  previousData?: DataRecord;
  configDirectories?: string[];
  /** Whether any file changed on the host. */
  rewritten?: boolean;
  /** The user has disabled it with the host's own command or settings. */
  isDisabledInHost?: boolean;
}

/**
 * Installs the jobs of one target. The state is committed last and atomically, so a kill leaves previous installs
 * intact.
 */
export async function applyJobs(
  jobs: FetchedJob[],
  target: Target,
  step: 'install' | 'update',
  transaction: Transaction,
): Promise<void> {
  const { state, commit, options, outcome } = transaction;
  const storeDirectory = getStoreHome(options);
  const installs = indexInstallsByName(state, target);
  const hostTarget = target.host && getHostTarget(state, target, target.host);
  if (target.project !== undefined) registerProject(state, target.project);
  const registry = new DataRegistry(state);
  const chosen = new Set(jobs.filter(({ isEnabled }) => isEnabled).map(({ plugin }) => plugin));
  const disabledByDefault = listDisabledByDefault(
    jobs.map(({ plugin }) => plugin),
    (plugin) => installs.get(plugin.name)?.enabled ?? (chosen.has(plugin) || undefined),
  );
  const transitions = jobs.map((job): InstallTransition => {
    const previous = findReplacedInstall(job, installs, options);
    const isCurrent =
      previous?.id === job.id && previous.trusted === job.contents.digest && openPackage(storeDirectory, previous);
    return {
      job,
      plugin: job.plugin,
      previous,
      current: isCurrent ? previous : undefined,
      enabled: previous?.enabled ?? !disabledByDefault.has(job.plugin.name),
      configDirectories:
        target.host && listConfigDirectories(target.host, previous?.port?.configDirectories, step === 'install'),
      data: assignData(storeDirectory, job, previous, registry),
      previousData: registry.get(previous?.data),
    };
  });
  const recordIndexes = new Map(state.installs.map((record, index) => [record, index]));
  const accepted = hostTarget
    ? await preserveDisabledFlags(transaction, hostTarget, async (disabledNames) => {
        for (const transition of transitions)
          transition.isDisabledInHost = disabledNames.has(transition.job.port?.name ?? '');
        return applyHostTransitions(transitions, hostTarget, step, transaction);
      })
    : transitions;
  const layout = hostTarget && (await getOutputLayout(storeDirectory, hostTarget));
  const changedVersions: InstallRecord[] = [];
  for (const transition of accepted) {
    const { job, previous, current, rewritten, isDisabledInHost } = transition;
    const record = writeInstallRecord(storeDirectory, transition, hostTarget);
    state.installs[(previous && recordIndexes.get(previous)) ?? state.installs.length] = record;
    if (record.version !== previous?.version) changedVersions.push(record);
    const root = layout
      ? path.join(layout.out, layout.getPluginRoot?.(record.port?.name ?? '') ?? '')
      : getPackageRoot(storeDirectory, record.package);
    const { dir: stateParent, base } = path.parse(root);
    const location = { out: storeDirectory, stateParent, name: 'plugin', root: base };
    const hasNewPackages = !layout && syncLocalFiles(location, { packages: job.packages });
    outcome.diagnostics.push(...reportUninstallablePackages(job, root));
    const action = previous ? (current && !rewritten && !hasNewPackages ? 'unchanged' : 'updated') : 'installed';
    const enabled = record.enabled && !isDisabledInHost;
    outcome.plugins.push(createInstallChange({ ...record, enabled }, action, job.port?.components));
  }
  commit();
  outcome.diagnostics.push(...reportUnsatisfiedRanges(storeDirectory, state, changedVersions));
  for (const { job, previous, data, previousData } of accepted) {
    const [from, to] = [previousData, data].map(
      (dataRecord) => dataRecord && path.join(storeDirectory, 'data', dataRecord.directory),
    );
    if (from && to && from !== to && fs.existsSync(from)) {
      outcome.diagnostics.push(dataNotShared(createFileLocation(from), { name: job.plugin.name, directory: to }));
    }
    if (previous && previous.name !== job.plugin.name)
      outcome.diagnostics.push(...reportBrokenDependants(state, previous));
  }
}

function assignData(
  storeDirectory: string,
  job: Job,
  previous: InstallRecord | undefined,
  registry: DataRegistry,
): DataRecord | undefined {
  if (!hasManagedData(job.target)) return undefined;
  const owner = { ...job.target, id: job.id, name: job.plugin.name };
  // Identical content identifies the same plugin, even from another source.
  const predecessor =
    previous && (isSamePlugin(job, previous) || previous.trusted === job.contents.digest) ? previous : undefined;
  const data = registry.assign(owner, [job.origin.source, job.fetchedFrom], registry.get(predecessor?.data));
  if (predecessor && predecessor.data === undefined) copySharedData(storeDirectory, predecessor, data);
  return data;
}

function getPortFiles({ job: { id, plugin, target, port, packages }, data }: InstallTransition): PortFiles[] {
  const local = { data: getLocalDataName({ ...target, id, name: plugin.name, data: data?.directory }), packages };
  return port ? [{ ...port, local }] : [];
}

/** Returns the plugin's previous name on the host, if the job changes that name. */
function getOutdatedNames({ job, previous }: InstallTransition): string[] {
  return previous?.port && previous.port.name !== job.port?.name ? [previous.port.name] : [];
}

/** Applies `transitions` on the host, and returns those that succeeded. */
async function applyHostTransitions(
  transitions: InstallTransition[],
  target: HostTarget,
  step: InstallStep,
  transaction: Transaction,
): Promise<InstallTransition[]> {
  const isDirectoryHost = getInstaller(target.host).type === 'directory';
  const ports = transitions.flatMap((transition) => [
    ...getOutdatedNames(transition).map((name) => createEmptyPort(name)),
    ...(transition.enabled || !isDirectoryHost ? getPortFiles(transition) : []),
  ]);
  const rewritten = await syncFiles(transaction, target, ports);

  let accepted: InstallTransition[] = [];
  const removedNames: string[] = [];
  await runHostSession(transaction, target, async (program) => {
    accepted = await mapInDependencyOrder(transitions, transaction.outcome.diagnostics, async (transition) => {
      const { job, previous, current, enabled } = transition;
      const name = job.port?.name ?? job.plugin.name;
      const formerName = previous?.port?.name;
      const steps: InstallStep[] = [];
      // Reinstalling repairs a host that was not installed at the time, or that no longer has the plugin.
      if (formerName !== name || previous?.port?.moved || (step === 'install' && !isDirectoryHost))
        steps.push('install');
      if (formerName === name && (!current || rewritten.has(name))) steps.push('update');
      if (!enabled && steps.length > 0) steps.push('disable');
      // A host's `install` follows `defaultEnabled`.
      if (enabled && !previous && job.plugin.manifest.defaultEnabled === false) steps.push('enable');
      await program.runSteps(name, enabled || !isDirectoryHost ? steps : [], transition.configDirectories);
      return { ...transition, rewritten: rewritten.has(name) };
    });
    // Former names are uninstalled last, since a host may refuse until their dependants have been updated.
    for (const { name, configDirectories } of accepted.flatMap((transition) =>
      getOutdatedNames(transition).map((name) => ({ ...transition, name })),
    )) {
      await collectAsyncRefusal(transaction.outcome.diagnostics, async () => {
        await program.runSteps(name, ['uninstall'], configDirectories);
        removedNames.push(name);
      });
    }
  });
  for (const name of removedNames) removeEnabledFlag(target, name);
  return accepted;
}

/** Writes the package to the store unless `current` is reusable, and returns the new install record. */
function writeInstallRecord(
  storeDirectory: string,
  { job, previous, current, enabled, data, previousData, configDirectories }: InstallTransition,
  hostTarget?: HostTarget,
): InstallRecord {
  const hasHostScope = hostTarget?.project !== undefined && getInstaller(hostTarget.host).type === 'command';
  const { id, plugin, origin, pin, target, contents, port, portSettings } = job;
  const record: InstallRecord = {
    id,
    name: plugin.name,
    version: plugin.manifest.version,
    format: plugin.format,
    ...target,
    ...origin,
    source: redactSource(origin.source),
    pin,
    package: current?.package ?? writePackage(storeDirectory, contents),
    previous: current ? current.previous : previous?.package,
    trusted: contents.digest,
    enabled,
    dependencies: plugin.dependencies.map(({ name }) => name),
    persistentData: plugin.persistentData,
    data: data?.directory,
    port: port && {
      name: port.name,
      ...portSettings,
      configDirectories,
      scope: hasHostScope ? hostTarget.hostScope : undefined,
    },
    sync: job.sync ?? (current && current.sync),
  };
  if (current || !data) return record;
  if (previous && previousData === data) transferData(storeDirectory, previous, record, data);
  else if (previous && previousData) saveData(storeDirectory, previous, previousData);
  restoreData(storeDirectory, record, data);
  return record;
}
