// The entry of `plugport sync`. It loads the installer, the readers and zod only if something has to change.
import { syncManifestMissing } from '../../diagnostics/codes/sync.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import type { UpdateOptions } from '../execute-jobs.ts';
import { runInstallCommand, type InstallResult } from '../targets.ts';
import { excludeGeneratedFiles } from './git-exclude.ts';
import { listUnchangedInstalls, planSync } from './plan.ts';
import { findSyncProject } from './project.ts';
import { readCachedSummary, type SyncHost } from './summary.ts';
import { getStoreHome, readState } from '../../store/state.ts';

export interface SyncOptions extends Omit<UpdateOptions, 'to' | 'scope' | 'dryRun'> {
  /** Fails, and changes nothing, if the lockfile is missing or does not agree with the manifest. */
  frozen?: boolean;
  /** Only these hosts, whether or not the manifest lists them. */
  to?: readonly SyncHost[];
}

/** Makes this machine's installs match the project's lockfile, after locking what the manifest has newly declared. */
export function sync(options: SyncOptions = {}): Promise<InstallResult> {
  return runInstallCommand(options, async (outcome) => {
    const project = findSyncProject(options.project);
    if (!project) throw new Refusal(syncManifestMissing(createFileLocation('.')));
    const storeDirectory = getStoreHome(options);
    const summary = changesPorts(options) ? undefined : readCachedSummary(storeDirectory, project);
    const state = readState(storeDirectory);
    const plan = summary && planSync(summary, { state, storeDirectory, requested: options.to });
    if (!plan || plan.obsolete.length > 0 || plan.targets.some(({ pending }) => pending.length > 0)) {
      return (await import('./sync-project.ts')).syncProject(project.root, {}, options, outcome);
    }
    excludeGeneratedFiles(project.root, state);
    outcome.diagnostics.push(...summary.warnings, ...plan.diagnostics);
    outcome.plugins = listUnchangedInstalls(plan);
  });
}

/** These options change a port that is otherwise current. */
export const changesPorts = ({ models, keepCredentials }: SyncOptions): boolean => Boolean(models ?? keepCredentials);
