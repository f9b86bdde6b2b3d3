import { splitWords } from '../dialect.ts';
import type { HostState } from '../installed-state.ts';
import { createStepArgs, type Installer } from '../installer.ts';
import { zcode } from './dialect.ts';

export const zcodeState: HostState = {
  dialect: zcode,
  home: '.zcode/cli',
  installs: 'records',
  userSettings: 'config.json',
  projectSettings: ['zcode.json', '.zcode/config.json'],
  enabled: 'plugins.enabledPlugins',
  pluginsEnabledKey: 'plugins.enabled',
  getOptionsKeyPath: (id) => ['plugins', 'options', id],
  inlineDirectoriesKey: 'plugins.dirs',
  getDataName: (id) => id.replace(/[^\w.@-]/g, '-'),
};

export const zcodeInstaller: Installer = {
  type: 'command',
  hasProjectScope: true,
  program: 'zcode',
  registerArgs: splitWords('plugins marketplace add'),
  // Without a terminal, ZCode uninstalls only with --force.
  steps: createStepArgs('plugins', '--force'),
  alreadyDonePatterns: { uninstall: /Plugin not installed/ },
  installsForUser: true,
  cachesVersions: true,
};
