import { resolveRealPath } from '../files/disk.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { dependencyGone, notInstalled, targetUnsupported } from '../diagnostics/codes/store.ts';
import {
  collectAsyncRefusal,
  hasErrors,
  Refusal,
  deduplicateDiagnostics,
  type Diagnostic,
} from '../diagnostics/diagnostic.ts';
import type { ComponentReport } from '../ir/plan.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import type { Format } from '../ir/types.ts';
import { filterApplicableInstalls, getInstallScope, type ProjectOptions, type Scope } from '../store/installed.ts';
import { getInstaller, isInstallHost } from '../store/installers.ts';
import { relocateProjects } from '../store/projects.ts';
import type { Host, InstallRecord, StoreState, Target } from '../store/records.ts';
import { updateState, readState, getStoreHome } from '../store/state.ts';

export interface TargetOptions extends ProjectOptions {
  /** The target host. Defaults to the store, from which the runtime loads plugins. */
  to?: Format;
  /** A new install defaults to `user`, or `project` for OpenCode. Other commands search the project scope first. */
  scope?: Scope;
  /** Replaces or removes unowned or edited files, and replaces a same-named plugin from another source. */
  force?: boolean;
}

export interface InstallChange {
  id: string;
  name: string;
  version?: string;
  host?: Host;
  scope: Scope;
  action: 'installed' | 'updated' | 'unchanged' | 'enabled' | 'disabled' | 'uninstalled';
  enabled: boolean;
  /** The fate of each component, if the target is a host. */
  components?: ComponentReport[];
}

export interface InstallResult {
  /** Whether the command would exit with 0. */
  ok: boolean;
  plugins: InstallChange[];
  diagnostics: Diagnostic[];
  /** Shell commands that the user still has to run. A line that starts with `#` is a comment. */
  nextSteps: string[];
}

export type InstallOutcome = Omit<InstallResult, 'ok'>;

/** Records the project's new path if it has moved, so that the rest of a command can rely on the stored paths. */
async function saveProjectMove(options: ProjectOptions): Promise<void> {
  const storeDirectory = getStoreHome(options);
  if (!relocateProjects(readState(storeDirectory), options.project)) return;
  await updateState(storeDirectory, (state, commit) => relocateProjects(state, options.project) && commit());
}

/** Runs `callback` for `options.project`. A `Refusal` becomes a diagnostic; only I/O failures throw. */
export async function runInstallCommand(
  options: ProjectOptions,
  callback: (outcome: InstallOutcome) => Promise<void>,
): Promise<InstallResult> {
  const outcome: InstallOutcome = { plugins: [], diagnostics: [], nextSteps: [] };
  await collectAsyncRefusal(outcome.diagnostics, async () => {
    await saveProjectMove(options);
    await callback(outcome);
  });
  const { plugins, diagnostics, nextSteps } = outcome;
  return {
    ok: !hasErrors(diagnostics),
    plugins,
    diagnostics: deduplicateDiagnostics(diagnostics),
    nextSteps: [...new Set(nextSteps)],
  };
}

export function createInstallChange(
  record: InstallRecord,
  action: InstallChange['action'],
  components?: ComponentReport[],
): InstallChange {
  const { id, name, version, host, enabled } = record;
  return { id, name, version, host, scope: getInstallScope(record), action, enabled, components };
}

/** Returns the target of a new install. */
export function resolveTarget({ to: host, scope, project = '.' }: TargetOptions): Target {
  const createRefusal = (reason: string): Refusal =>
    new Refusal(targetUnsupported(createFileLocation('.'), { reason }));
  if (host && !isInstallHost(host))
    throw createRefusal(`${HOSTS[host].dialect.title} is a format that several hosts read, and not a host`);
  if (scope && !['project', 'user'].includes(scope)) throw createRefusal('the scope is neither `project` nor `user`');
  const installer = host && getInstaller(host);
  if (host && scope === 'project' && !installer?.hasProjectScope)
    throw createRefusal(`${HOSTS[host].dialect.title} has no plugins per project`);
  const isProjectScope = scope ? scope === 'project' : installer?.type === 'directory' && installer.hasProjectScope;
  return isProjectScope ? { host, project: resolveRealPath(project) } : { host, folder: getUserDirectory(host) };
}

function getUserDirectory(host: Host | undefined): string | undefined {
  const installer = host && getInstaller(host);
  return installer?.type === 'directory' ? installer.getUserDirectory() : undefined;
}

/** Returns the target of an install record. Older records have no `folder`, which means the default directory. */
export function normalizeTarget({ host, project, folder }: Target): Target {
  return project === undefined ? { host, folder: folder ?? getUserDirectory(host) } : { host, project };
}

export const getTargetKey = (target: Target): string => JSON.stringify(normalizeTarget(target));

export const isSameTarget = (target: Target, other: Target): boolean => getTargetKey(target) === getTargetKey(other);

/** Returns the installs that match the options and `name`, nearest scope first. */
export function selectInstalls(
  { installs }: StoreState,
  { to, scope, project }: TargetOptions,
  name?: string,
): InstallRecord[] {
  const getDirectoryRank = ({ host, folder }: Target): number =>
    Number(folder !== undefined && folder !== getUserDirectory(host));
  return filterApplicableInstalls(installs, project)
    .filter((record) => record.host === to && (!scope || getInstallScope(record) === scope))
    .filter((record) => name === undefined || matchesName(record, name))
    .sort((a, b) => getDirectoryRank(a) - getDirectoryRank(b));
}

const matchesName = (record: InstallRecord, name: string): boolean =>
  [record.id, record.name, record.entry, record.port?.name].includes(name);

export function reportMissingInstall(
  state: StoreState,
  name: string,
  { to, scope, project }: TargetOptions,
): Diagnostic {
  const projectInstalls = filterApplicableInstalls(state.installs, project);
  const candidates = projectInstalls.some((record) => matchesName(record, name))
    ? name
    : findClosestName(name, projectInstalls);
  const alternatives = projectInstalls
    .filter((record) => candidates !== undefined && matchesName(record, candidates))
    .map(
      (record) => `\`${record.name}${record.host ? ` --to ${record.host}` : ''} --scope ${getInstallScope(record)}\``,
    );
  const scopeDescription =
    (to ? `for ${HOSTS[to].dialect.title}` : candidates === name ? "in plugport's store" : 'here') +
    (scope ? ` at ${scope} scope` : '');
  return notInstalled(createFileLocation('.'), { name, scopeDescription, suggestions: alternatives });
}

/** Returns the installs that a plugin at `target` can depend on: those of its scope, then those of the user scope. */
export function listVisibleInstalls(installs: readonly InstallRecord[], target: Target): InstallRecord[] {
  // A host with marketplaces resolves a dependency only in the dependant's marketplace.
  if (target.project === undefined || (target.host && getInstaller(target.host).type === 'command')) {
    return installs.filter((record) => isSameTarget(target, record));
  }
  return filterApplicableInstalls(
    installs.filter(({ host }) => host === target.host),
    target.project,
  );
}

/** Warns if enabled plugins depend on the plugin `name` and no enabled install provides it. */
export function reportBrokenDependants({ installs }: StoreState, { name, host }: InstallRecord): Diagnostic[] {
  const sameNameInstalls = installs.filter((record) => record.name === name);
  const hasEnabledProvider = (record: InstallRecord): boolean =>
    listVisibleInstalls(sameNameInstalls, record)[0]?.enabled === true;
  const dependants = installs
    .filter(
      (record) =>
        record.host === host && record.enabled && record.dependencies.includes(name) && !hasEnabledProvider(record),
    )
    .map(({ id }) => id);
  return dependants.length > 0 ? [dependencyGone(createFileLocation('.'), { name, dependants })] : [];
}
