// Installs into the store the plugins that an `enabledPlugins` setting names.
import { trustRequired } from '../diagnostics/codes/store.ts';
import { collectAsyncRefusal, isError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createCandidateReader, type Candidate } from './candidates.ts';
import { executeJobs } from './execute-jobs.ts';
import { prepareJobs } from './prepare-jobs.ts';
import type { PluginReconcileStatus, Reconciled, ReconcileOptions } from './reconcile.ts';
import { resolveTarget, runInstallCommand } from './targets.ts';
import { listInstalled } from '../store/installed.ts';
import type { MarketplaceStatus } from '../store/marketplaces.ts';
import { describeSource, parseEnabledPlugin } from '../store/sources.ts';

/** `marketplaces` is the result of fetching the declared marketplaces. */
export async function installEnabledPlugins(
  marketplaces: readonly MarketplaceStatus[],
  options: ReconcileOptions,
): Promise<Pick<Reconciled, 'plugins' | 'needsReload'>> {
  const sources = Object.entries(options.enabledPlugins ?? {}).flatMap(
    ([id, flag]) => parseEnabledPlugin(id, flag) ?? [],
  );
  const listInstalledSources = (): Set<string> =>
    new Set(listInstalled(options).flatMap(({ host, id, source }) => (host ? [] : [id, source])));
  const installedBefore = listInstalledSources();
  // The store may have another marketplace under the name of one that could not be fetched.
  const marketplaceFailures = new Map(marketplaces.map(({ name, diagnostic }) => [name, diagnostic]));
  const failures = new Map<string, Diagnostic | undefined>();
  const missing = sources.filter((source) => !installedBefore.has(describeSource(source)));
  const result = await runInstallCommand(options, async (outcome) => {
    if (missing.length === 0) return;
    const read = createCandidateReader(options, outcome.diagnostics);
    const selected: Candidate[] = [];
    for (const source of missing) {
      const [marketplaceFailure, start] = [marketplaceFailures.get(source.name), outcome.diagnostics.length];
      const candidates = marketplaceFailure
        ? []
        : await collectAsyncRefusal(outcome.diagnostics, () => read({ source }, {}));
      for (const candidate of candidates ?? []) selected.push({ ...candidate, isEnabled: true });
      failures.set(describeSource(source), marketplaceFailure ?? outcome.diagnostics.slice(start).find(isError));
    }
    const jobs = await prepareJobs(selected, resolveTarget(options), read, options, outcome);
    await executeJobs(jobs, 'install', options, outcome);
  });

  const installed = missing.length > 0 ? listInstalledSources() : installedBefore;
  const errors = result.diagnostics.filter(isError);
  const plugins = sources.map((source): PluginReconcileStatus => {
    const id = describeSource(source);
    if (installed.has(id)) return { id, status: 'installed' };
    const diagnostic = failures.get(id) ?? errors.find(({ plugin }) => plugin === source.plugin) ?? errors.at(-1);
    return { id, status: diagnostic?.code === trustRequired.code ? 'untrusted' : 'failed', diagnostic };
  });
  return { plugins, needsReload: result.plugins.length > 0 };
}
