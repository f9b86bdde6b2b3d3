import { CodexCodec } from '../codex/hook-codec.ts';
import type { HostDefinition } from '../host.ts';
import { agentPlugins as capabilities } from './capabilities.ts';
import { agentPlugins, SCHEMA_PREFIX } from './dialect.ts';
import { agentPluginsKeys } from './keys.ts';
import { agentPluginsProtocol } from './protocol.ts';
import { createUserOnlyFile } from '../../polyfills/user-only-file.ts';

export const agentPluginsHost: HostDefinition = {
  dialect: agentPlugins,
  protocol: agentPluginsProtocol,
  hookCodec: new CodexCodec(agentPluginsProtocol),
  capabilities,
  polyfills: [createUserOnlyFile('native')],
  knownKeys: agentPluginsKeys,
  rootManifest: {
    schemaPrefix: SCHEMA_PREFIX,
    low: ({ hasKey, hasEntry }) => hasEntry('mcp.json') || hasKey('extensions'),
    fallback: () => true,
  },
  loadChecks: async () => (await import('./lint.ts')).agentPluginsChecks,
};
