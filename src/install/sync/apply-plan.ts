// Turns a sync plan into the installer's jobs, and records which projects own each install.
import path from 'node:path';
import { syncConflict, syncInstallShared, syncSharedSettings } from '../../diagnostics/codes/sync.ts';
import { collectAsyncRefusal, Refusal } from '../../diagnostics/diagnostic.ts';
import { getReceiptFileName } from '../../files/changes.ts';
import { STATE_DIRECTORY } from '../../files/receipts.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { installTrustedJobs, type UpdateOptions } from '../execute-jobs.ts';
import { removeInstall } from '../lifecycle.ts';
import { createJobs, type Job } from '../prepare-jobs.ts';
import { setPersonalFlag } from '../project-settings.ts';
import { isSameTarget, type InstallOutcome } from '../targets.ts';
import { excludeGeneratedFiles } from './git-exclude.ts';
import { computeFingerprint } from './installed-files.ts';
import { isUnpinned } from './lockfile.ts';
import { listUnchangedInstalls, type SyncPlan, type TargetPlan } from './plan.ts';
import type { LockedCandidate } from './read-locked.ts';
import { getHostTarget, getOutputLayout } from '../../store/host-files.ts';
import { getInstaller } from '../../store/installers.ts';
import { listOwners, registerProject } from '../../store/projects.ts';
import type { InstallRecord, StoreState, SyncRecord } from '../../store/records.ts';
import { getStoreHome, updateState } from '../../store/state.ts';

interface ApplyContext {
  root: string;
  state: StoreState;
  options: UpdateOptions;
  outcome: InstallOutcome;
}

/** The paths of the other projects that require `record` and still exist. */
function listOtherOwners(record: InstallRecord, projectId: string, state: StoreState): string[] {
  return listOwners(record, state).flatMap(({ id, path: directory }) => (id === projectId ? [] : directory));
}

/** At project scope, a sync takes over an install that was made by hand. At user scope it stays the user's. */
const isManualInstall = ({ project, sync }: InstallRecord): boolean =>
  project === undefined && (!sync || sync.isManual === true);

function describeLocalSource({
  locked,
  directory,
  plugin,
  origin,
  readResult,
}: LockedCandidate): SyncRecord['localSource'] {
  if (locked.source.type !== 'local' || origin.source.type !== 'local') return undefined;
  const manifestFile = readResult.marketplace && path.join(origin.source.path, readResult.marketplace.place.file);
  const paths = [isUnpinned(locked) && path.join(directory, plugin.root), manifestFile].flatMap((file) => file || []);
  return { paths, fingerprint: computeFingerprint(paths) };
}

async function describeOutput({ target, port }: Job, { state, options }: ApplyContext): Promise<SyncRecord['output']> {
  if (!target.host || !port) return undefined;
  const layout = await getOutputLayout(getStoreHome(options), getHostTarget(state, target, target.host));
  const directory = path.join(layout.out, layout.getPluginRoot?.(port.name) ?? '');
  const receipt = path.join(directory, layout.projectDirectory ?? '', STATE_DIRECTORY, getReceiptFileName(port.name));
  return { directory, receipt };
}

/** Installs at `project` scope from before store version 2 have their flags in the host's shared settings. */
function assertPersonalScope({ target }: TargetPlan, { state }: ApplyContext): void {
  const { host, project } = target;
  if (!host || project === undefined || getInstaller(host).type !== 'command') return;
  if (getHostTarget(state, target, host).hostScope === 'local') return;
  const names = state.installs.filter((record) => isSameTarget(record, target)).map(({ name }) => name);
  throw new Refusal(syncSharedSettings(createFileLocation('.'), { host, names }));
}

/** A plugin that cannot be installed for a target is an error in the outcome, and has no job there. */
export async function createSyncJobs(
  { projectId, targets }: SyncPlan,
  candidates: ReadonlyMap<string, LockedCandidate>,
  context: ApplyContext,
): Promise<Job[]> {
  const { state, options, outcome } = context;
  const localSources = new Map([...candidates].map(([name, candidate]) => [name, describeLocalSource(candidate)]));
  const jobs: Job[] = [];
  const addJobs = async (targetPlan: TargetPlan): Promise<void> => {
    assertPersonalScope(targetPlan, context);
    const { target, reason, pending } = targetPlan;
    const selected = pending.flatMap(({ name, existing }) => {
      const candidate = candidates.get(name);
      const canReplace =
        existing?.sync !== undefined &&
        !existing.sync.isManual &&
        listOtherOwners(existing, projectId, state).length === 0;
      return candidate ? { ...candidate, canReplace, isEnabled: true } : [];
    });
    const pendingByName = new Map(pending.map((plugin) => [plugin.name, plugin]));
    for (const job of await createJobs(selected, target, options, outcome)) {
      const name = job.origin.entry ?? job.plugin.name;
      const { key = '', existing, nativeIds } = pendingByName.get(name) ?? {};
      const isManual = existing !== undefined && isManualInstall(existing) && !options.force;
      if (existing && existing.trusted !== job.contents.digest && (!job.pin || existing.pin !== job.pin)) {
        const details = { name, host: target.host, projects: listOtherOwners(existing, projectId, state) };
        if (isManual) {
          outcome.diagnostics.push(syncConflict(createFileLocation('.'), details));
          continue;
        }
        if (details.projects.length > 0) outcome.diagnostics.push(syncInstallShared(createFileLocation('.'), details));
      }
      const sync: SyncRecord = {
        key,
        owners: { ...existing?.sync?.owners, [projectId]: reason },
        isManual: isManual || undefined,
        shadowedId: target.host && nativeIds?.[target.host],
        localSource: localSources.get(name),
        output: await describeOutput(job, context),
      };
      jobs.push({ ...job, sync });
    }
  };
  for (const targetPlan of targets.filter(({ pending }) => pending.length > 0)) {
    await collectAsyncRefusal(outcome.diagnostics, () => addJobs(targetPlan));
  }
  return jobs;
}

/** Installs `jobs`, then removes what is obsolete: a host may hold on to a plugin until its dependants are updated. */
export async function applySyncPlan(plan: SyncPlan, jobs: Job[], context: ApplyContext): Promise<void> {
  const { root, options, outcome } = context;
  const storeDirectory = getStoreHome(options);
  outcome.plugins.push(...listUnchangedInstalls(plan));
  for (const { existing, nativeIds } of plan.targets.flatMap(({ pending }) => pending)) {
    if (existing?.host && existing.sync?.shadowedId !== nativeIds[existing.host]) setShadowFlag(existing, false);
  }
  if (jobs.length > 0) {
    // A project that has only user-scope installs is registered too, so that its id survives a move.
    await updateState(storeDirectory, (state, commit) => (registerProject(state, root), commit()));
    await installTrustedJobs(jobs, 'install', options, outcome);
  }
  await updateState(storeDirectory, async (state, commit) => {
    for (const obsolete of plan.obsolete) {
      const record = state.installs.find((other) => other.id === obsolete.id && isSameTarget(obsolete, other));
      if (!record?.sync?.owners[plan.projectId]) continue;
      if (record.sync.isManual || listOtherOwners(record, plan.projectId, state).length > 0) {
        delete record.sync.owners[plan.projectId];
        if (Object.keys(record.sync.owners).length === 0) delete record.sync;
        commit();
      } else {
        await collectAsyncRefusal(outcome.diagnostics, async () => {
          setShadowFlag(record, false);
          await removeInstall(record, { state, commit, options, outcome });
        });
      }
    }
    for (const record of state.installs.filter(({ project }) => project === root)) setShadowFlag(record, true);
    excludeGeneratedFiles(root, state);
  });
}

/**
 * A host whose shared settings enable the plugin would load its own, unpinned copy beside the install. With
 * `isShadowed`, the project's personal settings disable that copy.
 */
function setShadowFlag({ host, project, sync }: InstallRecord, isShadowed: boolean): void {
  if (!host || project === undefined || sync?.shadowedId === undefined) return;
  setPersonalFlag(host, project, sync.shadowedId, isShadowed ? false : undefined);
}
