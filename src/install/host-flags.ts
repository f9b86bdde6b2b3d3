// Reads the enabled flags that a host with a plugin command keeps in its own files.
import os from 'node:os';
import path from 'node:path';
import { readOptionalText } from '../files/text-files.ts';
import type { HostState } from '../formats/installed-state.ts';
import type { CommandInstaller } from '../formats/installer.ts';
import { HOSTS } from '../formats/registry.ts';
import { getNestedValue, readJson } from '../link/settings-files.ts';
import { getInstaller } from '../store/installers.ts';
import { getMarketplaceName } from '../store/projects.ts';
import type { StoreState, Target } from '../store/records.ts';

export interface HostFlags {
  /** The flag of the plugin `id`. Undefined if no file has one. */
  getFlag(id: string): boolean | undefined;
  /** The flag of plugport's install `name` at this target. */
  getInstallFlag(name: string): boolean | undefined;
  /** Whether the host's own list of installs has plugport's install `name`. */
  isRecorded(name: string): boolean;
  /** The file that has the flag of plugport's install `name`, and its id there. */
  locateFlag(name: string): { file: string; id: string } | undefined;
}

/**
 * The flags that apply to `target` now. Undefined for the store and for a host that reads directories.
 * `configDirectory` is a value of `listConfigDirectories`; the default is the one that the environment selects.
 */
export function readHostFlags(state: StoreState, target: Target, configDirectory?: string): HostFlags | undefined {
  const { host, project } = target;
  const installer = host && getInstaller(host);
  if (!host || installer?.type !== 'command') return undefined;
  const hostState = HOSTS[host].installedState;
  const home = path.resolve(
    (configDirectory ?? process.env[installer.configVariable ?? '']) ||
      path.join(os.homedir(), hostState?.home ?? `.${installer.program}`),
  );
  const getId = (name: string): string => `${name}@${getMarketplaceName(state, target)}`;
  const findFlag = hostState ? readJsonFlags(hostState, home, project) : readTextFlags(installer, home);
  const pluginsDirectory = process.env[hostState?.pluginsVariable ?? ''] || path.join(home, 'plugins');
  const recordsFile = path.join(pluginsDirectory, 'installed_plugins.json');
  const records = hostState?.installs === 'records' ? readOptionalText(recordsFile) : undefined;
  return {
    getFlag: (id) => findFlag(id)?.isEnabled,
    getInstallFlag: (name) => findFlag(getId(name))?.isEnabled,
    isRecorded: (name) => records?.includes(JSON.stringify(getId(name))) ?? true,
    locateFlag(name) {
      const flag = findFlag(getId(name));
      return flag && { file: flag.file, id: getId(name) };
    },
  };
}

type FlagFinder = (id: string) => { file: string; isEnabled: boolean } | undefined;

function readJsonFlags(
  { userSettings, projectSettings, enabled }: HostState,
  home: string,
  project?: string,
): FlagFinder {
  const files =
    project === undefined ? [path.join(home, userSettings)] : projectSettings.map((name) => path.join(project, name));
  const layers = files.map((file) => ({ file, flags: getNestedValue(readJson(file), enabled) }));
  return (id) =>
    layers
      .map(({ file, flags }) => ({ file, value: getNestedValue(flags, [id]) }))
      .flatMap(({ file, value }) => (value === undefined ? [] : { file, isEnabled: value !== false }))
      .at(-1);
}

function readTextFlags({ flagsFile }: CommandInstaller, home: string): FlagFinder {
  if (!flagsFile) return () => undefined;
  const file = path.join(home, flagsFile.name);
  const text = readOptionalText(file);
  return (id) => {
    const value = flagsFile.createPattern(id).exec(text)?.[2];
    return value === undefined ? undefined : { file, isEnabled: value === 'true' };
  };
}
