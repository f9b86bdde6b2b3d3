import { splitWords } from '../dialect.ts';
import type { HostState } from '../installed-state.ts';
import { claude } from './dialect.ts';
import { createStepArgs, type Installer } from '../installer.ts';

/** The state that hosts derived from Claude Code store in the same way. */
export const claudeFamilyState = {
  installs: 'records',
  userSettings: 'settings.json',
  enabled: 'enabledPlugins',
  disableHooksKey: 'disableAllHooks',
  getOptionsKeyPath: (id) => ['pluginConfigs', id, 'options'],
  getDataName: (id) => id.replace(/[^\w-]/g, '-'),
} satisfies Partial<HostState>;

export const claudeState: HostState = {
  ...claudeFamilyState,
  dialect: claude,
  home: '.claude',
  homeVariable: 'CLAUDE_CONFIG_DIR',
  pluginsVariable: 'CLAUDE_CODE_PLUGIN_CACHE_DIR',
  projectSettings: ['.claude/settings.json', '.claude/settings.local.json'],
  managedSettings: {
    linux: '/etc/claude-code/managed-settings.json',
    darwin: '/Library/Application Support/ClaudeCode/managed-settings.json',
    win32: 'C:\\Program Files\\ClaudeCode\\managed-settings.json',
  },
  loadsSkillsDirectory: true,
  runsFromMarketplace: true,
  needsEntry: true,
  needsDependencies: true,
};

export const claudeInstaller: Installer = {
  type: 'command',
  hasProjectScope: true,
  program: 'claude',
  configVariable: 'CLAUDE_CONFIG_DIR',
  hasLocalScope: true,
  registerArgs: splitWords('plugin marketplace add'),
  steps: createStepArgs('plugin'),
  alreadyDonePatterns: {
    enable: /is already enabled/,
    disable: /is already disabled/,
    uninstall: /not found in installed plugins|is not installed in \w+ scope/,
  },
};
