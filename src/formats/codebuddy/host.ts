import { CodeBuddyCodec } from './hook-codec.ts';
import { codebuddyState, codebuddyInstaller } from './install.ts';
import { codebuddyProject } from './project.ts';
import type { HostDefinition } from '../host.ts';
import { codebuddy as capabilities } from './capabilities.ts';
import { codebuddy } from './dialect.ts';
import { codebuddyKeys } from './keys.ts';
import { codebuddyProtocol } from './protocol.ts';
import { codebuddyPolyfills } from './polyfills.ts';

export const codebuddyHost: HostDefinition = {
  dialect: codebuddy,
  protocol: codebuddyProtocol,
  hookCodec: new CodeBuddyCodec(codebuddyProtocol),
  capabilities,
  polyfills: codebuddyPolyfills,
  knownKeys: codebuddyKeys,
  project: codebuddyProject,
  installedState: codebuddyState,
  installer: codebuddyInstaller,
  publishing: {
    shadowingKeys: ['commands', 'mcpServers'],
    skillPathTool: 'Skill',
    nonEmptyKeys: ['agents', 'outputStyles'],
    ignoredModels: ['sonnet', 'opus', 'haiku'],
  },
  loadChecks: async () => (await import('./lint.ts')).codebuddyChecks,
  loadPermissionSyntax: async () =>
    (await import('../permissions.ts')).createRuleListSyntax(codebuddy, '.codebuddy/settings.json'),
  loadDriver: async () => (await import('./driver.ts')).codebuddyDriver,
};
