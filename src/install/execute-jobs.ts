import { collectAsyncRefusal } from '../diagnostics/diagnostic.ts';
import { removeUnusedPackages } from '../store/packages.ts';
import { getStoreHome, updateState } from '../store/state.ts';
import type { CredentialOptions } from '../transforms/credentials/replace.ts';
import { applyJobs } from './apply-jobs.ts';
import { mapInDependencyOrder } from './dependencies.ts';
import { fetchLocalPackages } from './npm-packages.ts';
import type { Job, JobOptions } from './prepare-jobs.ts';
import { requireTrust, type TrustOptions } from './review/trust.ts';
import { reportBrokenDependants, type InstallOutcome } from './targets.ts';

export interface UpdateOptions extends JobOptions, CredentialOptions, TrustOptions {
  /** Returns what would change as `updates`, and changes nothing. */
  dryRun?: boolean;
}

/** Asks for trust, and then installs `jobs`. */
export async function executeJobs(
  jobs: Job[],
  step: 'install' | 'update',
  options: UpdateOptions,
  outcome: InstallOutcome,
): Promise<void> {
  if (jobs.length === 0) return;
  await requireTrust(jobs, options);
  await installTrustedJobs(jobs, step, options, outcome);
}

export async function installTrustedJobs(
  jobs: Job[],
  step: 'install' | 'update',
  options: JobOptions,
  outcome: InstallOutcome,
): Promise<void> {
  const storeDirectory = getStoreHome(options);
  const fetched = await mapInDependencyOrder(jobs, outcome.diagnostics, async (job) => ({
    ...job,
    packages: await fetchLocalPackages(job.contents.plugin, options, outcome.diagnostics),
  }));
  await updateState(storeDirectory, async (state, commit) => {
    // A run that failed on a full disk may have left a partial package, whose space this run may need.
    removeUnusedPackages(storeDirectory, state);
    for (const [target, targetJobs] of Map.groupBy(fetched, (job) => job.target)) {
      await collectAsyncRefusal(outcome.diagnostics, () =>
        applyJobs(targetJobs, target, step, { state, commit, options, outcome }),
      );
    }
    const dependencyNames = new Set(jobs.flatMap(({ plugin }) => plugin.dependencies.map(({ name }) => name)));
    const hosts = new Set(jobs.map(({ target }) => target.host));
    const disabledDependencies = state.installs.filter(
      ({ name, enabled, host }) => !enabled && dependencyNames.has(name) && hosts.has(host),
    );
    for (const record of disabledDependencies) {
      outcome.diagnostics.push(...reportBrokenDependants(state, record));
    }
    removeUnusedPackages(storeDirectory, state);
  });
}
