// Compares a project's required plugins with this machine's installs. It loads no reader and no emitter.
import fs from 'node:fs';
import { syncHostAbsent, syncHostsUnlisted } from '../../diagnostics/codes/sync.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findProgram } from '../../files/find-program.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { readHostFlags, type HostFlags } from '../host-flags.ts';
import { createInstallChange, isSameTarget, resolveTarget, type InstallChange } from '../targets.ts';
import { listInDependencyOrder } from './dependency-order.ts';
import { hasIntactFiles } from './installed-files.ts';
import { STORE_TARGET, type RequiredPlugin, type SyncHost, type SyncSummary } from './summary.ts';
import { getInstaller } from '../../store/installers.ts';
import { getProjectId } from '../../store/projects.ts';
import type { InstallRecord, StoreState, SyncReason, Target } from '../../store/records.ts';

export interface TargetPlan {
  target: Target;
  reason: SyncReason;
  /** The plugins to install or repair, each with the install that has its name now. */
  pending: (RequiredPlugin & { existing?: InstallRecord })[];
  current: InstallRecord[];
}

export interface SyncPlan {
  projectId: string;
  targets: TargetPlan[];
  /** The project's installs that it no longer requires, each before its dependencies. */
  obsolete: InstallRecord[];
  /** Notes about the hosts that are skipped, or used by default. */
  diagnostics: Diagnostic[];
}

export interface PlanContext {
  state: StoreState;
  storeDirectory: string;
  /** Selects hosts for this run, whether or not they are listed or present, and leaves all others alone. */
  requested?: readonly SyncHost[];
  /** A host that counts as present, because the user has named it. */
  presentHost?: SyncHost;
  /** Treats no install as current. */
  reinstallsAll?: boolean;
}

/** The name of the plugin in a manifest and a lockfile. */
export const getLockName = ({ entry, name }: InstallRecord): string => entry ?? name;

/** Project scope is used only where it writes no id of this machine into a file that a team commits. */
function getSyncTarget(name: SyncHost, project: string): Target {
  if (name === STORE_TARGET) return { project };
  const installer = getInstaller(name);
  const hasPersonalProjectScope = installer.type === 'directory' ? installer.hasProjectScope : installer.hasLocalScope;
  return resolveTarget({ to: name, scope: hasPersonalProjectScope ? 'project' : 'user', project });
}

function isHostPresent(name: SyncHost): boolean {
  if (name === STORE_TARGET) return true;
  const installer = getInstaller(name);
  if (installer.type === 'command') return findProgram(installer.program) !== undefined;
  // A desktop application puts no program on PATH.
  return findProgram(name) !== undefined || fs.existsSync(installer.getUserDirectory());
}

export function planSync(summary: SyncSummary, context: PlanContext): SyncPlan {
  const { state, requested } = context;
  const { root, hosts: declaredHosts } = summary;
  const projectId = getProjectId(state, root);
  const owned = state.installs.filter(({ sync }) => sync?.owners[projectId]);
  const getHostName = ({ host }: Target): SyncHost => host ?? STORE_TARGET;
  const requestedEarlier = owned.filter(({ sync }) => sync?.owners[projectId] === 'requested').map(getHostName);
  const selected = new Set(requested ?? [...(declaredHosts ?? []), ...requestedEarlier]);
  const usesDefault = !declaredHosts && !requested && selected.size === 0;
  const diagnostics = usesDefault ? [syncHostsUnlisted(createFileLocation('.'))] : [];

  const targets: TargetPlan[] = [];
  const absent = new Set<SyncHost>();
  for (const name of usesDefault ? [STORE_TARGET as SyncHost] : selected) {
    const reason = usesDefault || declaredHosts?.includes(name) ? 'listed' : 'requested';
    const target = getSyncTarget(name, root);
    const hasPlacedFiles = !isCommandHost(target) && owned.some((record) => isSameTarget(record, target));
    if (requested || name === context.presentHost || hasPlacedFiles || isHostPresent(name)) {
      targets.push(planTarget(target, reason, summary, context));
    } else {
      absent.add(name);
      diagnostics.push(syncHostAbsent(createFileLocation('.'), { host: name }));
    }
  }
  const retained = new Set(
    targets.flatMap(({ current, pending }) => [...current, ...pending.map(({ existing }) => existing)]),
  );
  const isInScope = (name: SyncHost): boolean => !absent.has(name) && (requested?.includes(name) ?? true);
  const obsolete = owned.filter((record) => !retained.has(record) && isInScope(getHostName(record)));
  return { projectId, targets, obsolete: orderForRemoval(obsolete), diagnostics };
}

const isCommandHost = ({ host }: Target): boolean => host !== undefined && getInstaller(host).type === 'command';

/** A host may refuse to uninstall a plugin that another needs. */
function orderForRemoval(records: readonly InstallRecord[]): InstallRecord[] {
  const recordsByName = Map.groupBy(records, ({ name }) => name);
  return listInDependencyOrder(records, ({ dependencies }) =>
    dependencies.flatMap((name) => recordsByName.get(name) ?? []),
  ).reverse();
}

function planTarget(target: Target, reason: SyncReason, summary: SyncSummary, context: PlanContext): TargetPlan {
  const { state, storeDirectory, reinstallsAll } = context;
  const projectId = getProjectId(state, summary.root);
  const records = state.installs.filter((record) => isSameTarget(record, target));
  const recordsByName = new Map(records.map((record) => [getLockName(record), record]));
  const flags = readHostFlags(state, target);
  const plan: TargetPlan = { target, reason, pending: [], current: [] };
  for (const plugin of summary.plugins) {
    const existing = recordsByName.get(plugin.name);
    const nativeId = target.host && plugin.nativeIds[target.host];
    const isNativeDisabled = nativeId !== undefined && flags?.getFlag(nativeId) === false;
    // Without a flag for plugport's install beside it, this one is the user's own choice.
    if (isNativeDisabled && !existing && flags?.getInstallFlag(plugin.name) === undefined) continue;
    const { key, owners, shadowedId } = existing?.sync ?? {};
    const isCurrent =
      existing &&
      !reinstallsAll &&
      key === plugin.key &&
      owners?.[projectId] === reason &&
      shadowedId === nativeId &&
      (nativeId === undefined || isNativeDisabled) &&
      (!flags || isKnownToHost(existing, flags)) &&
      hasIntactFiles(existing, storeDirectory);
    if (isCurrent) plan.current.push(existing);
    else plan.pending.push({ ...plugin, existing });
  }
  return plan;
}

function isKnownToHost({ enabled, port }: InstallRecord, flags: HostFlags): boolean {
  if (!port || port.moved) return false;
  const flag = flags.getInstallFlag(port.name);
  return !enabled || flag === false || (flag === true && flags.isRecorded(port.name));
}

/** The result for the installs that `plan` leaves as they are. */
export function listUnchangedInstalls({ targets }: SyncPlan): InstallChange[] {
  return targets.flatMap(({ current }) => current.map((record) => createInstallChange(record, 'unchanged')));
}
