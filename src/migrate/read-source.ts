import os from 'node:os';
import path from 'node:path';
import { resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import { getHostHome } from '../formats/installed-state.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS } from '../formats/registry.ts';
import { isUserDirectory, readExternalSettings, type MigrationContext } from './external-settings.ts';
import { includeMemoryFiles } from './memory-files.ts';
import { readConfiguration, type Project } from '../sources/read-project.ts';
import { addSourceDefects } from '../lint/source-defects.ts';

const OPENCODE_USER_DIRECTORY = '.config/opencode';

/** Reads the configuration of `project`, and the settings elsewhere on this machine that apply to it. */
export async function readMigrationSource(
  project: Project,
  {
    include,
    includeLocal,
    includeMemory,
  }: { include?: readonly string[] | true; includeLocal?: boolean; includeMemory?: boolean },
): Promise<{ sourceResult?: PluginReadResult; environment: MigrationContext }> {
  const [directory, home] = [project.directory, resolveRealPath(os.homedir())];
  const isHome = directory === home || toTreePath(home, directory) === OPENCODE_USER_DIRECTORY;
  const environment: MigrationContext = { directory, home, isHome, externalSettings: [] };
  const sourceResult = await readConfiguration(project, {
    include,
    includeLocal,
    includeMemory,
    readExternalSettings: (layout) => {
      const host = HOSTS[layout.dialect.format].installedState;
      const configDirectory = host ? getHostHome(host) : path.join(home, layout.directory);
      const paths = { home, configDirectory, managedSettingsFile: host?.managedSettings?.[process.platform] };
      environment.isHome = isUserDirectory(directory, paths);
      environment.externalSettings = readExternalSettings(directory, layout, paths);
      return environment.externalSettings.filter(({ scope }) => scope !== 'other-project').map(({ data }) => data);
    },
  });
  if (sourceResult && includeMemory) includeMemoryFiles(sourceResult, includeLocal);
  if (sourceResult) await addSourceDefects(sourceResult);
  return { sourceResult, environment };
}
