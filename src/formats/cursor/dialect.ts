import { claude } from '../claude/dialect.ts';
import { splitWords, type ComponentLocation, type LayoutDialect } from '../dialect.ts';
import { cursorHooksFile } from './hooks-file.ts';

/** The events that correspond to a neutral event as a whole. */
const GENERAL_EVENTS = {
  sessionStart: 'SessionStart',
  sessionEnd: 'SessionEnd',
  beforeSubmitPrompt: 'UserPromptSubmit',
  preToolUse: 'PreToolUse',
  postToolUse: 'PostToolUse',
  postToolUseFailure: 'PostToolUseFailure',
  subagentStart: 'SubagentStart',
  subagentStop: 'SubagentStop',
  stop: 'Stop',
  preCompact: 'PreCompact',
};
const NEUTRAL_EVENTS = Object.values(GENERAL_EVENTS);

const markdownLocation = { custom: 'replaces', accepts: ['file', 'directory'] } satisfies Partial<ComponentLocation>;

export const cursor: LayoutDialect = {
  format: 'cursor',
  title: 'Cursor',
  verified: false,
  variables: {
    pluginRoot: ['CURSOR_PLUGIN_ROOT', 'CLAUDE_PLUGIN_ROOT'],
    projectDir: ['CURSOR_PROJECT_DIR', 'CLAUDE_PROJECT_DIR'],
  },
  syntax: {
    command: {},
    skill: {},
    agent: {},
    'output-style': {},
    mcp: { variables: ['pluginRoot'], env: 'fallback', prefixedEnv: true },
    hook: { variables: ['pluginRoot', 'projectDir'] },
  },
  // The tool names that hooks receive. An edit arrives as a Write of the whole file.
  tools: {
    shell: 'Shell',
    read: 'Read',
    write: 'Write',
    edit: 'Write',
    grep: 'Grep',
    agent: 'Task',
    'web-fetch': 'WebFetch',
    'web-search': 'WebSearch',
  },
  toolAliases: { Fetch: 'web-fetch' },
  mcpTools: {
    prefix: (server, plugin) => (plugin ? `plugin-${plugin}-${server}` : server),
    separator: '-',
    formatPayloadName: (tool) => `MCP:${tool}`,
  },
  builtinAgents: { general: 'generalPurpose', explore: 'explore' },
  getQualifiedName: (_kind, _plugin, name) => name,
  fields: {
    command: splitWords('name description argument-hint'),
    skill: splitWords('name description disable-model-invocation paths'),
    agent: splitWords('name description'),
    'output-style': [],
  },
  models: { aliases: [], inherit: ['inherit'] },
  events: [
    ...NEUTRAL_EVENTS,
    ...splitWords('afterAgentResponse afterAgentThought beforeTabFileRead afterTabFileEdit workspaceOpen'),
  ],
  layout: {
    manifest: '.cursor-plugin/plugin.json',
    otherManifests: [claude.layout.manifest],
    manifestRequired: true,
    isSecondary: true,
    manifestKeys: [],
    schemaOptionsKey: 'variables',
    namePattern: /^[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?$/,
    dottedPaths: false,
    marketplaceFiles: ['.cursor-plugin/marketplace.json', ...claude.layout.marketplaceFiles],
    locations: {
      commands: { ...markdownLocation, defaults: ['commands'], otherExtensions: ['.mdc', '.markdown', '.txt'] },
      skills: { ...markdownLocation, defaults: ['skills'] },
      agents: { ...markdownLocation, defaults: ['agents'], otherExtensions: ['.mdc', '.markdown'] },
      rules: { ...markdownLocation, defaults: ['rules'] },
      hooks: { defaults: ['hooks/hooks.json'], custom: 'replaces', accepts: ['file', 'inline'] },
      mcpServers: {
        defaults: ['mcp.json', '.mcp.json'],
        readsAllDefaults: true,
        custom: 'adds',
        accepts: ['file', 'inline'],
      },
    },
    ruleFiles: {
      extensions: ['.mdc', '.md', '.markdown'],
      pathsKey: 'globs',
      flags: ['alwaysApply'],
      activations: ['always', 'paths', 'model', 'manual'],
    },
    bin: false,
    naming: { command: 'header', skill: 'header' },
    // The documentation names the second field, and the plugin loader reads only the first.
    agentTools: { readOnlyFields: { permissionMode: 'readonly', readonly: true } },
    hooks: {
      shape: 'listed',
      codec: cursorHooksFile,
      hasLiteralMatchers: true,
      eventNames: {
        ...GENERAL_EVENTS,
        beforeShellExecution: 'PreToolUse',
        beforeMCPExecution: 'PreToolUse',
        beforeReadFile: 'PreToolUse',
        afterShellExecution: 'PostToolUse',
        afterMCPExecution: 'PostToolUse',
        afterFileEdit: 'PostToolUse',
        // The host translates a hooks file of Claude Code when it loads it.
        ...Object.fromEntries(NEUTRAL_EVENTS.filter((event) => event !== 'SubagentStart').map((name) => [name, name])),
      },
      timeoutUnitMs: 1000,
      handlerTypes: ['command'],
      keys: ['timeout', 'onFailure'],
      nativeGuardEvents: ['SubagentStart'],
    },
    mcp: {
      transports: { stdio: ['stdio'], http: ['http', 'streamable-http'], sse: ['sse'] },
      keys: ['cwd', 'headers'],
      defaultCwd: 'projectDir',
      cwdBase: 'projectDir',
    },
  },
};
