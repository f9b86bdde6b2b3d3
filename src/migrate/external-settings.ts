// Settings outside the migrated directory that apply to its components: the user's, an administrator's and, for a home
// directory, those of the user's projects. They are only read.
import fs from 'node:fs';
import path from 'node:path';
import { createDiskTree, isSystemError, resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import type { StandaloneLayout } from '../formats/standalone-layout.ts';
import { listManagedFiles } from '../link/managed-settings.ts';
import { createObjectNode, type DataNode } from '../syntax/data-node.ts';
import { parseSettings } from '../formats/readers/project/detect.ts';
import { collectRefusal } from '../diagnostics/diagnostic.ts';

export interface HostPaths {
  home: string;
  /** The host's directory for the user, such as `~/.claude`. */
  configDirectory: string;
  managedSettingsFile?: string;
}

export interface ExternalSettings {
  /** The parsed settings. Their locations have absolute paths. */
  data: DataNode;
  scope: 'user' | 'managed' | 'other-project';
  /** The base directory for relative paths in the settings. */
  projectDirectory: string;
  /** True for the migrated project's entry in the user's state file. */
  isProjectEntry?: boolean;
}

/** A missing or invalid file has no effect in the host either. */
function readSettings(file: string): DataNode[] {
  if (!fs.existsSync(file)) return [];
  try {
    const realPath = resolveRealPath(file);
    const tree = createDiskTree(path.dirname(realPath));
    const data = collectRefusal([], () => parseSettings(tree, path.basename(realPath), file));
    return data?.members ? [data] : [];
  } catch (error) {
    if (isSystemError(error)) return [];
    throw error;
  }
}

/** Converts a project entry of the user's state file to settings, merging both lists of disabled servers. */
function convertProjectEntry(entry: DataNode, { disabledServersSetting }: StandaloneLayout): DataNode {
  const [key = ''] = disabledServersSetting ?? [];
  const items = [key, 'disabledMcpServers'].flatMap((name) => entry.members?.get(name)?.items ?? []);
  const disabled: DataNode = { value: items.map(({ value }) => value), place: entry.place, items };
  return createObjectNode(new Map(entry.members).set(key, disabled), entry.place);
}

export function isUserDirectory(directory: string, { home, configDirectory }: HostPaths): boolean {
  return directory === home || directory === resolveRealPath(configDirectory);
}

export function readExternalSettings(
  directory: string,
  layout: StandaloneLayout,
  paths: HostPaths,
): ExternalSettings[] {
  const { home, configDirectory, managedSettingsFile } = paths;
  const resolveUserFile = (file: string): string =>
    file.startsWith('../') ? path.join(home, file.slice(3)) : path.join(configDirectory, path.basename(file));
  const stateFile = layout.serverFiles.user.map(resolveUserFile).find((file) => fs.existsSync(file));
  const [state] = stateFile ? readSettings(stateFile) : [];
  const projects = [...(state?.members?.get('projects')?.members ?? [])];
  const toScopedSettings = (
    scope: ExternalSettings['scope'],
    layers: DataNode[],
    projectDirectory = directory,
  ): ExternalSettings[] => layers.map((data) => ({ data, scope, projectDirectory }));
  const managed = toScopedSettings('managed', listManagedFiles(managedSettingsFile).flatMap(readSettings));
  if (isUserDirectory(directory, paths)) {
    const files = [...layout.settings, layout.localSettings ?? [], layout.serverFiles.project].flat();
    const projectSettings = projects
      .filter(([project]) => project !== home && toTreePath(configDirectory, project) === undefined)
      .flatMap(([project]) =>
        toScopedSettings(
          'other-project',
          files.map((file) => path.join(project, layout.directory, file)).flatMap(readSettings),
          project,
        ),
      );
    return [...managed, ...projectSettings];
  }
  const servers = state?.members?.get('mcpServers');
  const userLayers = [
    ...layout.settings.slice(0, 1).map(resolveUserFile).flatMap(readSettings),
    ...(servers ? [createObjectNode(new Map([['mcpServers', servers]]), servers.place)] : []),
  ];
  const entries = projects
    .filter(([project]) => path.resolve(project) === directory)
    .map(([, entry]) => convertProjectEntry(entry, layout));
  const entrySettings = toScopedSettings('user', entries).map((settings) => ({ ...settings, isProjectEntry: true }));
  return [...toScopedSettings('user', userLayers), ...entrySettings, ...managed];
}

/** The migrated directory and the settings that apply to it. All paths are real paths. */
export interface MigrationContext {
  directory: string;
  home: string;
  /** True if the directory contains a user's configuration rather than a project's. */
  isHome: boolean;
  externalSettings: ExternalSettings[];
}
