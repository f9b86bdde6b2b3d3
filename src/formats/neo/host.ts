import { ClaudeCodec } from '../claude/hook-codec.ts';
import type { HostDefinition } from '../host.ts';
import { neo as capabilities } from './capabilities.ts';
import { neo } from './dialect.ts';
import { neoState, neoInstaller } from './install.ts';
import { neoKeys } from './keys.ts';
import { neoProtocol } from './protocol.ts';

export const neoHost: HostDefinition = {
  dialect: neo,
  protocol: neoProtocol,
  hookCodec: new ClaudeCodec(neoProtocol),
  capabilities,
  knownKeys: neoKeys,
  rootManifest: {
    certain: ({ hasKey, readText }) =>
      hasKey('persistentData') || /^\s*\{\s*"[A-Z]\w+"\s*:\s*\[\s*\{\s*"type"/.test(readText('hooks.json')),
    medium: ({ hasKey, hasEntry }) =>
      hasKey('commands', 'skills', 'hooks', 'mcpServers', 'outputStyles', 'settings') ||
      hasEntry('hooks.json', 'commands', 'output-styles', '.mcp.json'),
    ambiguous: ({ hasEntry }) => hasEntry('agents'),
    fallback: () => true,
  },
  installedState: neoState,
  installer: neoInstaller,
  loadChecks: async () => (await import('./lint.ts')).neoChecks,
};
