import { claude } from '../claude/dialect.ts';
import { splitWords, type LayoutDialect } from '../dialect.ts';

export const SCHEMA_PREFIX = 'https://agent-plugins.org/schemas/';
export const MANIFEST_SCHEMA = `${SCHEMA_PREFIX}1.0.0/plugin.schema.json`;
export const MCP_SCHEMA = `${SCHEMA_PREFIX}1.0.0/mcp.schema.json`;

export const agentPlugins: LayoutDialect = {
  format: 'agent-plugins',
  title: 'Agent Plugins',
  verified: true,
  variables: { pluginRoot: ['PLUGIN_ROOT'], pluginData: ['PLUGIN_DATA'] },
  syntax: {
    command: {},
    skill: {},
    agent: {},
    'output-style': {},
    mcp: { variables: ['pluginRoot', 'pluginData'] },
    hook: {},
  },
  // The standard names no tools; its examples use Claude Code's.
  tools: claude.tools,
  toolAliases: claude.toolAliases,
  mcpTools: { prefix: (server) => claude.mcpTools.prefix(server), separator: '__' },
  builtinAgents: {},
  getQualifiedName: (_kind, plugin, name) => `${plugin}:${name}`,
  fields: { command: [], skill: splitWords('name description allowed-tools'), agent: [], 'output-style': [] },
  models: { aliases: [], inherit: ['inherit'] },
  events: [],
  layout: {
    manifest: 'plugin.json',
    otherManifests: [],
    manifestRequired: true,
    manifestSchema: MANIFEST_SCHEMA,
    manifestKeys: [],
    namePattern: /^(?!.*(?:--|\.\.))[a-z0-9](?:[a-z0-9.-]{0,62}[a-z0-9])?$/,
    dottedPaths: true,
    marketplaceFiles: [],
    locations: {
      skills: { defaults: ['skills'], custom: 'ignored', accepts: [] },
      mcpServers: { defaults: ['mcp.json'], custom: 'ignored', accepts: [] },
    },
    bin: false,
    naming: { command: 'path', skill: 'label' },
    hooks: { shape: 'grouped', timeoutUnitMs: 1000, handlerTypes: [], keys: [] },
    mcp: {
      transports: { stdio: ['stdio'], http: ['streamable-http'], sse: ['sse'] },
      keys: ['cwd', 'headers'],
      literalIn: ['command', 'url', 'headers'],
      typeRequired: true,
      defaultCwd: 'pluginRoot',
      cwdBase: 'pluginRoot',
    },
  },
};
