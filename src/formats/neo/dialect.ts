import { claude } from '../claude/dialect.js';
import { words, type LayoutDialect } from '../dialect.js';

export const neo: LayoutDialect = {
  format: 'neo',
  title: 'Neo',
  verified: false,
  variables: {},
  shellRoot: (plugin) => `\${NEO_HOME:-$HOME/.neo}/plugins/${plugin}`,
  syntax: {
    command: { allArguments: true, positional: { base: 1, whenMissing: 'empty', greedy: true } },
    skill: {},
    agent: {},
    'output-style': {},
    // `${NAME}` works only in `args`, `env` and `headers`.
    mcp: { env: 'plain' },
    hook: {},
  },
  // Neo's reference names no tools, and only four events. Claude Code's are assumed.
  tools: claude.tools,
  toolAliases: claude.toolAliases,
  mcpTools: { prefix: (server) => claude.mcpTools.prefix(server), separator: '__' },
  builtinAgents: {},
  listedName: (kind, plugin, name) => (kind === 'command' ? `plugin:${plugin}:${name}` : name),
  fields: {
    command: words('name description usage aliases argument-hint'),
    skill: words('name description when_to_use model allowed-tools hooks'),
    agent: words('name description tools model'),
    'output-style': words('name description'),
  },
  models: { aliases: [], inherit: ['inherit'] },
  events: words('PreToolUse PostToolUse SessionStart PostCompact'),
  layout: {
    manifest: 'plugin.json',
    otherManifests: [],
    manifestRequired: true,
    manifestKeys: ['dependencies', 'settings', 'persistentData'],
    namePattern: /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/,
    dottedPaths: false,
    catalogues: [],
    locations: {
      commands: { defaults: ['commands'], custom: 'fallback', accepts: ['folder'] },
      skills: { defaults: ['skills'], custom: 'adds', accepts: ['folder'] },
      agents: { defaults: ['agents'], custom: 'adds', accepts: ['file', 'folder'] },
      outputStyles: { defaults: ['output-styles'], custom: 'adds', accepts: ['file', 'folder'] },
      hooks: { defaults: ['hooks.json'], custom: 'fallback', accepts: ['file', 'inline'] },
      mcpServers: { defaults: ['.mcp.json'], custom: 'fallback', accepts: ['file', 'inline'] },
    },
    bin: false,
    headers: 'yaml',
    skillsAreAgents: true,
    naming: { command: 'header', skill: 'header' },
    hooks: {
      shape: 'flat',
      timeoutUnitMs: 1,
      handlerTypes: ['command', 'prompt', 'http', 'agent', 'skill'],
      keys: words('timeout statusMessage once'),
    },
    mcp: {
      transports: { stdio: ['stdio'], http: ['http'] },
      keys: ['headers'],
      startsIn: 'projectDir',
      cwdBase: 'projectDir',
    },
    own: { workflows: 'workflow' },
  },
};
