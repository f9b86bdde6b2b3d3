import { getPluginDirectoryName } from '../../files/safe-names.ts';
import type { Installer } from '../installer.ts';
import { BRIDGE_DIRECTORY, PROJECT_DIRECTORY } from './detect.ts';
import { getOpenCodeUserDirectory } from './directories.ts';

export const opencodeInstaller: Installer = {
  type: 'directory',
  hasProjectScope: true,
  getUserDirectory: getOpenCodeUserDirectory,
  getInstructions: () => 'Restart OpenCode.',
  bridgePath: `${PROJECT_DIRECTORY}/${BRIDGE_DIRECTORY}`,
  getManagedDataName: getPluginDirectoryName,
};
