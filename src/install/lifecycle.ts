import { resolveRealPath } from '../files/disk.ts';
import { hasErrors, Refusal } from '../diagnostics/diagnostic.ts';
import type { InstallStep } from '../formats/installer.ts';
import { createEmitOptions } from '../convert/emit-options.ts';
import { removeFromHost, syncFiles, runHostSession, createEmptyPort, type Transaction } from './host-sync.ts';
import { fetchLocalPackages } from './npm-packages.ts';
import { removeEnabledFlags } from './project-settings.ts';
import { excludeGeneratedFiles } from './sync/git-exclude.ts';
import * as targets from './targets.ts';
import type { InstallResult, InstallOutcome, TargetOptions } from './targets.ts';
import { DataRegistry, getLocalDataName } from '../store/data.ts';
import { getHostTarget, portPackage } from '../store/host-files.ts';
import { getInstallScope } from '../store/installed.ts';
import { getInstaller } from '../store/installers.ts';
import { createPackageChangedError, openPackage, saveData, removeUnusedPackages } from '../store/packages.ts';
import type { InstallRecord } from '../store/records.ts';
import { updateState, getStoreHome } from '../store/state.ts';

function runInstallTransaction(
  name: string,
  options: TargetOptions,
  callback: (record: InstallRecord | undefined, transaction: Transaction) => Promise<void>,
): Promise<InstallResult> {
  return targets.runInstallCommand(options, (outcome) =>
    updateState(getStoreHome(options), (state, commit) =>
      callback(targets.selectInstalls(state, options, name)[0], { state, commit, options, outcome }),
    ),
  );
}

export const enable = (name: string, options: TargetOptions = {}): Promise<InstallResult> =>
  setEnabledByName(true, name, options);

/** Disables the plugin `name`, keeping its files, its data and the user's trust. */
export const disable = (name: string, options: TargetOptions = {}): Promise<InstallResult> =>
  setEnabledByName(false, name, options);

function setEnabledByName(enabled: boolean, name: string, options: TargetOptions): Promise<InstallResult> {
  return runInstallTransaction(name, options, async (record, transaction) => {
    if (!record) throw new Refusal(targets.reportMissingInstall(transaction.state, name, options));
    await setEnabled(record, enabled, transaction);
  });
}

/** Disables `install` on behalf of another command, if it is still installed. */
export function disableInstall(install: InstallRecord, options: TargetOptions, outcome: InstallOutcome): Promise<void> {
  return updateState(getStoreHome(options), async (state, commit) => {
    const record = state.installs.find((other) => other.id === install.id && targets.isSameTarget(install, other));
    if (record) await setEnabled(record, false, { state, commit, options, outcome });
  });
}

async function setEnabled(record: InstallRecord, enabled: boolean, transaction: Transaction): Promise<void> {
  const { state, commit, options, outcome } = transaction;
  const storeDirectory = getStoreHome(options);
  const plugin = enabled ? openPackage(storeDirectory, record) : undefined;
  if (enabled && !plugin) throw createPackageChangedError(storeDirectory, record);
  const { host, port: portRecord } = record;
  if (host && portRecord) {
    const target = getHostTarget(state, record, host);
    if (getInstaller(host).type === 'directory') {
      const siblings = plugin
        ? targets
            .listVisibleInstalls(state.installs, record)
            .flatMap((other) => openPackage(storeDirectory, other) ?? [])
        : [];
      const port =
        plugin &&
        (await portPackage(
          { plugin, digest: record.trusted },
          host,
          createEmitOptions([...siblings, plugin], portRecord),
        ));
      if (port && hasErrors(port.diagnostics)) return void outcome.diagnostics.push(...port.diagnostics);
      const packages = plugin && (await fetchLocalPackages(plugin, options, outcome.diagnostics));
      const local = { data: getLocalDataName(record), packages };
      await syncFiles(transaction, target, [port ? { ...port, local } : createEmptyPort(portRecord.name)]);
    }
    const steps: InstallStep[] = enabled
      ? [...(portRecord.moved ? (['install'] as const) : []), 'enable']
      : ['disable'];
    await runHostSession(transaction, target, (session) =>
      session.runSteps(portRecord.name, steps, portRecord.configDirectories),
    );
    if (enabled) delete portRecord.moved;
    delete portRecord.disabledIn;
  }
  record.enabled = enabled;
  commit();
  if (record.sync && record.project !== undefined) excludeGeneratedFiles(record.project, state);
  outcome.plugins.push(targets.createInstallChange(record, enabled ? 'enabled' : 'disabled'));
  outcome.diagnostics.push(...targets.reportBrokenDependants(state, record));
}

export function uninstallByName(name: string, options: TargetOptions): Promise<InstallResult> {
  return runInstallTransaction(name, options, (record, transaction) =>
    record ? removeInstall(record, transaction) : removeUnrecordedInstall(name, transaction),
  );
}

/** Keeps the plugin's persistent data. */
export async function removeInstall(record: InstallRecord, transaction: Transaction): Promise<void> {
  const { state, commit, options, outcome } = transaction;
  const { host, port } = record;
  if (host && port)
    await removeFromHost(transaction, getHostTarget(state, record, host), port.name, port.configDirectories);
  const data = new DataRegistry(state).get(record.data);
  if (data) saveData(getStoreHome(options), record, data);
  state.installs = state.installs.filter((other) => other !== record);
  commit();
  removeUnusedPackages(getStoreHome(options), state);
  outcome.plugins.push(targets.createInstallChange({ ...record, enabled: false }, 'uninstalled'));
  outcome.diagnostics.push(...targets.reportBrokenDependants(state, record));
}

/** Removes a plugin that only receipts or host settings record, as in a copied project or after a killed install. */
async function removeUnrecordedInstall(name: string, transaction: Transaction): Promise<void> {
  const { state, options, outcome } = transaction;
  const { host, project } = targets.resolveTarget(options);
  if (host && /^\w[\w.-]*$/.test(name)) {
    const change = { id: name, name, host, action: 'uninstalled', enabled: false } as const;
    const target = getHostTarget(state, { project }, host);
    if ((await syncFiles(transaction, target, [createEmptyPort(name)], { dryRun: true })).size > 0) {
      await removeFromHost(transaction, target, name);
      return void outcome.plugins.push({ ...change, scope: getInstallScope(target) });
    }
    const isInstallId = (id: string): boolean => /^(.*)@plugport-[\da-f]{8}$/.exec(id)?.[1] === name;
    if (options.scope !== 'user' && removeEnabledFlags(host, resolveRealPath(options.project ?? '.'), isInstallId)) {
      return void outcome.plugins.push({ ...change, scope: 'project' });
    }
  }
  outcome.diagnostics.push({ ...targets.reportMissingInstall(state, name, options), severity: 'warning' });
}
