import { claudeFamilyState } from '../claude/install.ts';
import { splitWords } from '../dialect.ts';
import type { HostState } from '../installed-state.ts';
import { codebuddy } from './dialect.ts';
import { createStepArgs, type Installer } from '../installer.ts';

export const codebuddyState: HostState = {
  ...claudeFamilyState,
  dialect: codebuddy,
  home: '.codebuddy',
  homeVariable: 'CODEBUDDY_CONFIG_DIR',
  projectSettings: ['.codebuddy/settings.json', '.codebuddy/settings.local.json'],
};

export const codebuddyInstaller: Installer = {
  type: 'command',
  hasProjectScope: true,
  program: 'codebuddy',
  configVariable: 'CODEBUDDY_CONFIG_DIR',
  hasLocalScope: true,
  loadsByProjectPath: true,
  registerArgs: splitWords('plugin marketplace add'),
  steps: createStepArgs('plugin'),
  alreadyDonePatterns: { uninstall: /Plugin \S+ is not installed|Marketplace \S+ is not found/ },
  failurePattern: /\u2718/,
  cachesVersions: true,
};
