// `update` and `outdated`.
import { installLocked } from '../diagnostics/codes/sync.ts';
import { collectAsyncRefusal, isError, Refusal } from '../diagnostics/diagnostic.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { omitUndefined } from '../ir/json.ts';
import { createCandidateReader, type CandidateReader } from './candidates.ts';
import { executeJobs, type UpdateOptions } from './execute-jobs.ts';
import { disableInstall } from './lifecycle.ts';
import { prepareJobs, type Job } from './prepare-jobs.ts';
import { rereadInstallSources, type RereadResult } from './reread-sources.ts';
import { comparePlugins, type PluginChanges, type PluginRevision } from './review/compare-plugins.ts';
import { createReview } from './review/trust.ts';
import { createSourceFetcher } from './sync/fetcher.ts';
import { findSyncProject, type SyncProject } from './sync/project.ts';
import {
  getTargetKey,
  reportMissingInstall,
  runInstallCommand,
  selectInstalls,
  type InstallOutcome,
  type InstallResult,
} from './targets.ts';
import type { SourceFetcher } from '../store/fetch.ts';
import { filterApplicableInstalls, getInstallScope, type ProjectOptions, type Scope } from '../store/installed.ts';
import { listOwners } from '../store/projects.ts';
import type { Host, InstallRecord, StoreState } from '../store/records.ts';
import { describeSource } from '../store/sources.ts';
import { findMarketplace, getStoreHome, readState } from '../store/state.ts';

/** A plugin whose source now has other content. */
export interface PluginUpdate {
  id: string;
  name: string;
  source: string;
  /** The project's lockfile pins it, for all hosts. Otherwise `host` and `scope` identify the install. */
  isLocked: boolean;
  host?: Host;
  scope?: Scope;
  /** Absent for a new dependency. */
  previous?: PluginRevision;
  /** Absent if the plugin would be removed or disabled. */
  next?: PluginRevision;
  changes?: PluginChanges;
}

export interface UpdateResult extends InstallResult {
  /** With `dryRun`, and from `listOutdated`. */
  updates?: PluginUpdate[];
}

/**
 * Reinstalls the plugin `name`, or every plugin, from its recorded source, and moves its pin if the project's lockfile
 * has one. Changed content must be trusted again.
 */
export async function update(name?: string, options: UpdateOptions = {}): Promise<UpdateResult> {
  const updates: PluginUpdate[] = [];
  const result = await runInstallCommand(options, async (outcome) => {
    const state = readState(getStoreHome(options));
    const selected = selectInstalls(state, options, name).slice(0, name === undefined ? undefined : 1);
    const project = findLockedProject(options);
    const isOwned = (record: InstallRecord): boolean => listLockOwners(record, state).includes(project?.root ?? '');
    const selectsLock = (!options.to && options.scope !== 'user') || selected.some(isOwned);
    const lockUpdates = project && selectsLock ? await updateLock(project, name, options, outcome) : undefined;
    updates.push(...(lockUpdates ?? []));
    if (lockUpdates && name !== undefined) return;

    if (selected.length === 0 && !lockUpdates) {
      if (name !== undefined) throw new Refusal(reportMissingInstall(state, name, options));
      outcome.nextSteps.push(...suggestUpdateCommands(state, options));
    }
    const isLocked = (record: InstallRecord): boolean => listLockOwners(record, state).length > 0;
    for (const record of selected.filter((other) => isLocked(other) && !(lockUpdates && isOwned(other)))) {
      outcome.diagnostics.push(installLocked(createFileLocation('.'), record));
    }
    const records = selected.filter((record) => !isLocked(record));
    if (options.dryRun) updates.push(...(await previewInstallUpdates(records, state, options, outcome)));
    else await updateInstalls(records, state, options, outcome);
  });
  return options.dryRun ? { ...result, updates } : result;
}

/** Lists the project's locked plugins, and the installs for every host, whose source has changed. It changes nothing. */
export async function listOutdated(projectOptions: ProjectOptions = {}): Promise<UpdateResult> {
  const options = { ...projectOptions, dryRun: true };
  const updates: PluginUpdate[] = [];
  const result = await runInstallCommand(options, async (outcome) => {
    const project = findLockedProject(options);
    if (project) updates.push(...((await updateLock(project, undefined, options, outcome)) ?? []));
    const state = readState(getStoreHome(options));
    const records = filterApplicableInstalls(state.installs, options.project).filter(
      (record) => listLockOwners(record, state).length === 0,
    );
    updates.push(...(await previewInstallUpdates(records, state, options, outcome)));
  });
  const diagnostics = result.diagnostics.filter(isError);
  return { ...result, diagnostics, updates: updates.map((item) => omitUndefined({ ...item, changes: undefined })) };
}

function findLockedProject(options: ProjectOptions): SyncProject | undefined {
  const project = findSyncProject(options.project);
  return project?.lockfile.text === undefined ? undefined : project;
}

/** Loaded lazily, because it needs zod. */
const updateLock: typeof import('./sync/update-lock.ts').updateLockedPlugins = async (...args) =>
  (await import('./sync/update-lock.ts')).updateLockedPlugins(...args);

/** The projects whose lockfiles decide the revision of `record`. */
const listLockOwners = (record: InstallRecord, state: StoreState): string[] =>
  record.sync?.isManual ? [] : listOwners(record, state).map(({ path }) => path);

/** Suggests commands for other targets when no install is selected, since empty output would imply "up to date". */
function suggestUpdateCommands({ installs }: StoreState, { project }: UpdateOptions): string[] {
  const commands = filterApplicableInstalls(installs, project).map(
    ({ host }) => `plugport update${host ? ` --to ${host}` : ''}`,
  );
  return ['# No plugin is installed here for this --to and --scope.', ...commands];
}

async function prepareUpdateJobs(
  records: readonly InstallRecord[],
  state: StoreState,
  read: CandidateReader,
  options: UpdateOptions,
  outcome: InstallOutcome,
): Promise<{ jobs: Job[]; retired: RereadResult['retired'] }> {
  const { selected, retired } = await rereadInstallSources(records, state, read, options, outcome.diagnostics);
  const jobs: Job[] = [];
  for (const group of Map.groupBy(selected, ({ target }) => getTargetKey(target)).values()) {
    const candidates = group.flatMap((item) => item.candidates);
    jobs.push(...(await prepareJobs(candidates, group[0]?.target ?? {}, read, options, outcome)));
  }
  return { jobs, retired };
}

async function updateInstalls(
  records: readonly InstallRecord[],
  state: StoreState,
  options: UpdateOptions,
  outcome: InstallOutcome,
): Promise<void> {
  const read = createCandidateReader(options, outcome.diagnostics);
  const { jobs, retired } = await prepareUpdateJobs(records, state, read, options, outcome);
  await executeJobs(jobs, 'update', options, outcome);
  for (const { record, diagnostic } of retired) {
    await collectAsyncRefusal(outcome.diagnostics, async () => {
      if (record.enabled) await disableInstall(record, options, outcome);
      outcome.diagnostics.push(diagnostic);
    });
  }
}

async function previewInstallUpdates(
  records: readonly InstallRecord[],
  state: StoreState,
  options: UpdateOptions,
  outcome: InstallOutcome,
): Promise<PluginUpdate[]> {
  const fetchLatest = createSourceFetcher(options);
  // The store's record of each marketplace keeps its pin.
  const fetchSource: SourceFetcher = async (source) =>
    fetchLatest(source.type === 'marketplace' ? findMarketplace(state, source.name).source : source);
  const read = createCandidateReader({ ...options, fetchSource }, outcome.diagnostics);
  // An update that needs --allow-unsafe must be reviewable without it; the port's warnings still name the cause.
  const { jobs, retired } = await prepareUpdateJobs(records, state, read, { ...options, allowUnsafe: true }, outcome);
  const updates: PluginUpdate[] = [];
  for (const job of jobs.filter(({ previous, contents }) => previous?.trusted !== contents.digest)) {
    const { id, source, pin, plugin, previous, changes } = await createReview(job, getStoreHome(options));
    updates.push({
      id,
      name: plugin.name,
      source,
      isLocked: false,
      host: job.target.host,
      scope: getInstallScope(job.target),
      previous,
      next: { version: plugin.manifest.version, pin },
      changes: changes ?? (await comparePlugins(undefined, plugin)),
    });
  }
  for (const { record } of retired.filter((item) => item.record.enabled)) {
    const { id, name, host, version, pin } = record;
    const [source, scope] = [describeSource(record.source), getInstallScope(record)];
    updates.push({ id, name, source, isLocked: false, host, scope, previous: { version, pin } });
  }
  return updates;
}
