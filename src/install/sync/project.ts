// Locates and reads the committed files that `sync` depends on. Nothing is parsed here.
import os from 'node:os';
import path from 'node:path';
import { listAncestorDirectories } from '../../files/ancestors.ts';
import { isRegularFile, resolveRealPath } from '../../files/disk.ts';
import { FORMATS } from '../../ir/format.ts';
import { isInstallHost } from '../../store/installers.ts';
import { HOSTS } from '../../formats/registry.ts';
import { readTextFile } from '../../files/text-files.ts';
import type { Host } from '../../store/records.ts';
import { CONFIG_FILE } from '../../validate/config.ts';

export const LOCKFILE = 'plugport.lock.json';

/** A text file of the project. `text` has no byte order mark, and is absent if the file is. */
export interface ProjectFile {
  path: string;
  text?: string;
}

export interface SyncProject {
  /** The real path of the directory that has the files. */
  root: string;
  config: ProjectFile;
  lockfile: ProjectFile;
  /** The shared settings of each host that lets a project declare plugins. */
  settings: (ProjectFile & { host: Host })[];
}

/** For a marketplace that several hosts declare, the first file takes precedence. */
const SETTINGS_FILES = FORMATS.filter(isInstallHost)
  .toReversed()
  .flatMap((host) => {
    const name = HOSTS[host].installedState?.projectSettings[0];
    return name && HOSTS[host].project?.enablesPlugins ? { host, name } : [];
  });

function readProjectFile(root: string, name: string): ProjectFile {
  const file = path.join(root, name);
  return { path: file, text: isRegularFile(file) ? readTextFile(file) : undefined };
}

export function readSyncProject(root: string): SyncProject {
  // In the home directory, these files are the user's settings and not a project's.
  const settingsFiles = root === resolveRealPath(os.homedir()) ? [] : SETTINGS_FILES;
  return {
    root,
    config: readProjectFile(root, CONFIG_FILE),
    lockfile: readProjectFile(root, LOCKFILE),
    settings: settingsFiles
      .map(({ host, name }) => ({ host, ...readProjectFile(root, name) }))
      .filter(({ text }) => text?.includes('"enabledPlugins"') || text?.includes('"extraKnownMarketplaces"')),
  };
}

/**
 * The nearest project at or above `start`, within its repository. A configuration that only the validator reads is
 * chosen last, so that one in a plugin's directory does not hide the project's.
 */
export function findSyncProject(start = '.'): SyncProject | undefined {
  const projects = listAncestorDirectories(resolveRealPath(start)).map(readSyncProject);
  const declaresPlugins = ({ config, lockfile, settings }: SyncProject): boolean =>
    lockfile.text !== undefined || settings.length > 0 || /"(?:plugins|hosts)"\s*:/.test(config.text ?? '');
  return projects.find(declaresPlugins) ?? projects.find(({ config }) => config.text !== undefined);
}
