import path from 'node:path';
import { resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { getDefaultDataName } from './data.ts';
import { getInstaller } from './installers.ts';
import { createPackageChangedError, getPackageRoot, openPackage } from './packages.ts';
import { relocateProjects } from './projects.ts';
import type { Host, InstallRecord, Target } from './records.ts';
import { describeSource } from './sources.ts';
import { readState, getStoreHome, type StoreOptions } from './state.ts';

export type Scope = 'project' | 'user';

export interface ProjectOptions extends StoreOptions {
  /** The project, or a directory inside it. Defaults to the current directory. */
  project?: string;
}

export interface InstalledPlugin {
  id: string;
  name: string;
  version?: string;
  format: Format;
  /** Absent for the store's own installs, which the runtime loads. */
  host?: Host;
  scope: Scope;
  project?: string;
  source: string;
  /** The commit, version or hash that the source resolved to. */
  pin?: string;
  enabled: boolean;
  /** True if the copy still matches the content that the user approved. */
  trusted: boolean;
  /** The project has moved, and the host does not load the plugin there until `update` or `enable` has run. */
  moved?: boolean;
  /** The root of the store's copy. */
  folder: string;
  /** The data directory, which survives update and uninstall. The program that runs the plugin creates it. */
  dataFolder: string;
}

export const getInstallScope = ({ project }: Target): Scope => (project === undefined ? 'user' : 'project');

/** Returns the installs that apply in `directory`: the nearest project's first, and the user's last. */
export function filterApplicableInstalls(installs: readonly InstallRecord[], directory = '.'): InstallRecord[] {
  const realPath = resolveRealPath(directory);
  return installs
    .filter(({ project }) => project === undefined || toTreePath(project, realPath) !== undefined)
    .sort((a, b) => (b.project?.length ?? 0) - (a.project?.length ?? 0));
}

/** `filterApplicableInstalls` for read-only commands. A project move is applied but not saved. */
function readApplicableInstalls(home: string, directory?: string): InstallRecord[] {
  const state = readState(home);
  relocateProjects(state, directory);
  return filterApplicableInstalls(state.installs, directory);
}

/** Lists the store and host installs that apply in the project. */
export function listInstalled(options: ProjectOptions = {}): InstalledPlugin[] {
  const home = getStoreHome(options);
  return readApplicableInstalls(home, options.project).map((record) =>
    describeInstall(home, record, openPackage(home, record) !== undefined),
  );
}

/** Loads the store's own installs that apply in the project. A trusted one has its IR, rooted at `folder`. */
export function loadInstalledPlugins(
  options: ProjectOptions = {},
): (InstalledPlugin & { plugin?: Plugin; diagnostics: Diagnostic[] })[] {
  const home = getStoreHome(options);
  const records = readApplicableInstalls(home, options.project).filter(({ host }) => !host);
  return records.map((record) => {
    const plugin = openPackage(home, record);
    return {
      ...describeInstall(home, record, plugin !== undefined),
      plugin: plugin && { ...plugin, root: '' },
      diagnostics: plugin ? [] : [createPackageChangedError(home, record).diagnostic],
    };
  });
}

function describeInstall(home: string, record: InstallRecord, trusted: boolean): InstalledPlugin {
  const { id, name, version, format, host, project, pin, enabled, data, port } = record;
  const installer = host && getInstaller(host);
  return {
    id,
    name,
    version,
    format,
    host,
    scope: getInstallScope(record),
    project,
    source: describeSource(record.source),
    pin,
    enabled,
    trusted,
    moved: installer?.type === 'command' && installer.loadsByProjectPath ? port?.moved : undefined,
    folder: getPackageRoot(home, record.package),
    dataFolder: path.join(home, 'data', data ?? getDefaultDataName(record)),
  };
}
