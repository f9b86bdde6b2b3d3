import fs from 'node:fs';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { createEmitOptions } from '../convert/emit-options.ts';
import { confineLocalSettings, removeEnabledFlags } from './project-settings.ts';
import { isSameTarget, type InstallOutcome, type TargetOptions } from './targets.ts';
import { createHostSession, type HostSession } from '../store/host-commands.ts';
import {
  writePortFiles,
  getOutputLayout,
  writeMarketplaceManifest,
  type HostTarget,
  type PortFiles,
} from '../store/host-files.ts';
import { getInstaller } from '../store/installers.ts';
import type { StoreState } from '../store/records.ts';
import { getStoreHome } from '../store/state.ts';

/** The context of one command while it holds the store lock. */
export interface Transaction {
  state: StoreState;
  commit: () => void;
  options: TargetOptions;
  outcome: InstallOutcome;
}

/** Creates a port with no files. Writing it removes the plugin `name`. */
export const createEmptyPort = (name: string): PortFiles => ({ name, files: [], seeds: [] });

/** Writes or removes the files of `ports` in one operation. Returns the names of the ports whose files changed. */
export async function syncFiles(
  { state, options, outcome }: Transaction,
  target: HostTarget,
  ports: PortFiles[],
  { dryRun = false } = {},
): Promise<Set<string>> {
  if (ports.length === 0) return new Set();
  const layout = await getOutputLayout(getStoreHome(options), target);
  const { changedNames, conflicts } = await writePortFiles(layout, target.host, ports, {
    force: options.force,
    dryRun,
  });
  for (const conflict of conflicts) outcome.diagnostics.push(conflict);
  if (conflicts[0]) throw new Refusal(conflicts[0]);
  if (!dryRun && getInstaller(target.host).type === 'command' && fs.existsSync(layout.out)) {
    const names = new Set(
      state.installs.flatMap((record) => (isSameTarget(target, record) && record.port?.name) || []),
    );
    for (const port of ports) names[port.files.length > 0 ? 'add' : 'delete'](port.name);
    await writeMarketplaceManifest(layout.out, target, [...names], createEmitOptions([]));
  }
  return changedNames;
}

/** Calls `callback` with a host session, and adds the remaining manual steps to `outcome.nextSteps`. */
export async function runHostSession(
  { options, outcome }: Transaction,
  target: HostTarget,
  callback: (host: HostSession) => Promise<void>,
): Promise<void> {
  const session = createHostSession(target, (await getOutputLayout(getStoreHome(options), target)).out, options);
  try {
    await callback(session);
  } finally {
    const { host, project, marketplace, hostScope } = target;
    if (hostScope === 'local' && project !== undefined) await confineLocalSettings(host, project, marketplace);
  }
  outcome.nextSteps = outcome.nextSteps.concat(session.listManualSteps());
}

/** Completes the host's `uninstall` step by removing the plugin's enabled flag from the project settings. */
export function removeEnabledFlag({ host, project, marketplace }: HostTarget, name: string): void {
  if (project !== undefined) removeEnabledFlags(host, project, (id) => id === `${name}@${marketplace}`);
}

/**
 * Uninstalls on the host before deleting files, which the host still needs if it refuses. An edited file aborts both.
 */
export async function removeFromHost(
  transaction: Transaction,
  target: HostTarget,
  name: string,
  configDirectories?: string[],
): Promise<void> {
  await syncFiles(transaction, target, [createEmptyPort(name)], { dryRun: true });
  await runHostSession(transaction, target, (session) => session.runSteps(name, ['uninstall'], configDirectories));
  removeEnabledFlag(target, name);
  await syncFiles(transaction, target, [createEmptyPort(name)]);
}
