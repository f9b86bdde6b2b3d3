import { nothingToInstall, targetUnsupported } from '../diagnostics/codes/store.ts';
import { hostInstallsMissing } from '../diagnostics/codes/sync.ts';
import { hasErrors, Refusal } from '../diagnostics/diagnostic.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { Format } from '../ir/types.ts';
import { createCandidateReader } from './candidates.ts';
import { executeJobs, type UpdateOptions } from './execute-jobs.ts';
import { uninstallByName } from './lifecycle.ts';
import { prepareJobs } from './prepare-jobs.ts';
import type { TrustOptions } from './review/trust.ts';
import {
  resolveTarget,
  runInstallCommand,
  type InstallOutcome,
  type InstallResult,
  type TargetOptions,
} from './targets.ts';
import { resolveSource } from '../store/fetch.ts';
import type { Host } from '../store/records.ts';
import type { Source } from '../store/sources.ts';

export interface SaveOptions {
  /** Edits the project's plugport.config.json and lockfile, and then syncs. */
  save?: boolean;
}

export interface InstallOptions extends Omit<UpdateOptions, 'dryRun'>, SaveOptions {
  from?: Format;
  /** The names of the marketplace plugins to install. Defaults to all local entries. */
  plugins?: readonly string[];
  /** Also installs all remote marketplace entries. */
  fetch?: boolean;
  /** Git-ignored files and directories of the source to copy anyway. An update copies them again. */
  include?: readonly string[];
}

/** Installs the plugins of `source` and their dependencies, into the store or for a host. It is idempotent. */
export function install(source: string, options: InstallOptions = {}): Promise<InstallResult> {
  return runInstallCommand(options, async (outcome) => {
    if (options.save) return (await import('./sync/save.ts')).saveInstall(source, options, outcome);
    await installFromSource(() => resolveSource(source), options, outcome);
  });
}

/** Ports the plugins that are installed and enabled in `host`. An `update` follows the host's current copy of each. */
export function installFromHost(
  host: Host,
  options: Omit<InstallOptions, 'from' | 'fetch' | 'include' | 'save'> = {},
): Promise<InstallResult> {
  return runInstallCommand(options, async (outcome) => {
    if (options.to === host) {
      throw new Refusal(
        targetUnsupported(createFileLocation('.'), { reason: `they are installed in ${host} already` }),
      );
    }
    await installFromSource(async () => ({ type: 'installed', host }), options, outcome);
  });
}

/** `getSource` may use the network, so it is called once the target is known to be valid. */
async function installFromSource(
  getSource: () => Promise<Source>,
  options: InstallOptions,
  outcome: InstallOutcome,
): Promise<void> {
  const target = resolveTarget(options);
  const source = await getSource();
  const read = createCandidateReader(options, outcome.diagnostics);
  const names = options.plugins?.length ? options.plugins : undefined;
  const selected = await read(
    { source, from: options.from, include: options.include },
    { names, fetch: options.fetch },
  );
  if (selected.length === 0 && !hasErrors(outcome.diagnostics)) {
    const location = createFileLocation('.');
    throw new Refusal(source.type === 'installed' ? hostInstallsMissing(location, source) : nothingToInstall(location));
  }
  await executeJobs(await prepareJobs(selected, target, read, options, outcome), 'install', options, outcome);
}

/** Removes the install `name`, and keeps its persistent data. A plugin that is not installed is only a warning. */
export function uninstall(
  name: string,
  options: TargetOptions & TrustOptions & SaveOptions = {},
): Promise<InstallResult> {
  if (!options.save) return uninstallByName(name, options);
  return runInstallCommand(options, async (outcome) =>
    (await import('./sync/save.ts')).saveUninstall(name, options, outcome),
  );
}
