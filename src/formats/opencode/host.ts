import { ClaudeCodec } from '../claude/hook-codec.ts';
import type { HostDefinition } from '../host.ts';
import { CONFIG_FILES, detectOpenCode, PROJECT_DIRECTORY } from './detect.ts';
import { opencode } from './dialect.ts';
import { opencodeInstaller } from './install.ts';
import { openCodeKeys } from './keys.ts';
import { restrictsServer, omitDeniedComponents } from './project-permissions.ts';
import { opencodeProtocol } from './protocol.ts';

export const opencodeHost: HostDefinition = {
  dialect: opencode,
  protocol: opencodeProtocol,
  hookCodec: new ClaudeCodec(opencodeProtocol),
  modelToolNames: { shell: ['bash', 'shell'], agent: ['task', 'subagent'] },
  loadsSkillsOf: 'claude',
  knownKeys: openCodeKeys,
  restrictsServer,
  omitDeniedComponents,
  projectDetector: {
    directory: PROJECT_DIRECTORY,
    configFiles: CONFIG_FILES,
    detect: (tree, isForced) => detectOpenCode(tree, isForced).length > 0,
  },
  installer: opencodeInstaller,
  publishing: { loadPackager: async () => (await import('./emitter/repository.ts')).openCodePackager },
  loadChecks: async () => (await import('./lint.ts')).opencodeChecks,
  loadPermissionSyntax: async () => (await import('./permission-settings.ts')).openCodePermissions,
  loadDriver: async () => (await import('./driver.ts')).opencodeDriver,
  loadEmitter: async () => (await import('./emitter/index.ts')).openCodeEmitter,
  loadReader: async () => (await import('./reader/index.ts')).openCodeReader,
  loadToolCodec: async () => (await import('./tool-calls.ts')).openCodeToolCodec,
};
