import type { Syntax } from '../../syntax/placeholder-syntax.ts';
import { PATH_VARIABLES } from '../../ir/vocabulary.ts';
import { claude } from '../claude/dialect.ts';
import { splitWords, type ComponentLocation, type LayoutDialect } from '../dialect.ts';
import { copilotHooksFile } from './hooks-file.ts';

/** The camelCase event names. A hook under the neutral, PascalCase name gets another payload. */
export const COPILOT_EVENTS = {
  sessionStart: 'SessionStart',
  sessionEnd: 'SessionEnd',
  userPromptSubmitted: 'UserPromptSubmit',
  preToolUse: 'PreToolUse',
  permissionRequest: 'PermissionRequest',
  postToolUse: 'PostToolUse',
  postToolUseFailure: 'PostToolUseFailure',
  subagentStart: 'SubagentStart',
  subagentStop: 'SubagentStop',
  agentStop: 'Stop',
  preCompact: 'PreCompact',
  notification: 'Notification',
};
const NEUTRAL_EVENTS = Object.values(COPILOT_EVENTS);

const instruction: Syntax = {
  allArguments: true,
  positional: { base: 0, whenMissing: 'empty', extended: true, greedy: true },
};
const instructionFields = splitWords('name description argument-hint disable-model-invocation user-invocable');
const markdownLocation = { custom: 'replaces', accepts: ['directory'] } satisfies Partial<ComponentLocation>;
const EDIT_TOOLS = ['create', 'edit'];
const EXTENSION = 'com.github.copilot';

function createFixedLocation(path: string): ComponentLocation {
  return { defaults: [path], custom: 'ignored', accepts: [] };
}

export const copilot: LayoutDialect = {
  format: 'copilot',
  title: 'Copilot CLI',
  verified: true,
  variables: {
    pluginRoot: ['PLUGIN_ROOT', 'COPILOT_PLUGIN_ROOT', 'CLAUDE_PLUGIN_ROOT'],
    pluginData: ['COPILOT_PLUGIN_DATA', 'CLAUDE_PLUGIN_DATA'],
    projectDir: ['COPILOT_PROJECT_DIR', 'CLAUDE_PROJECT_DIR'],
  },
  syntax: {
    command: instruction,
    skill: instruction,
    agent: {},
    'output-style': {},
    mcp: { variables: ['pluginRoot'], env: 'fallback', bareEnv: true },
    hook: { variables: PATH_VARIABLES },
  },
  tools: {
    shell: 'bash',
    powershell: 'powershell',
    read: 'view',
    write: 'create',
    edit: 'edit',
    glob: 'glob',
    grep: 'grep',
    agent: 'task',
    skill: 'skill',
    'web-fetch': 'web_fetch',
    'web-search': 'web_search',
    'todo-write': 'update_todo',
    'ask-user': 'ask_user',
    lsp: 'lsp',
  },
  toolAliases: {
    Bash: 'shell',
    Read: 'read',
    Write: 'write',
    Edit: 'edit',
    Glob: 'glob',
    Grep: 'grep',
    Agent: 'agent',
    Task: 'agent',
    Skill: 'skill',
    WebFetch: 'web-fetch',
    WebSearch: 'web-search',
    TodoWrite: 'todo-write',
    AskUserQuestion: 'ask-user',
    apply_patch: 'edit',
    rg: 'grep',
  },
  mcpTools: { prefix: (server) => server.replace(/[^\w-]/g, '-'), separator: '-', ruleSeparator: '/' },
  builtinAgents: { general: 'general-purpose', explore: 'explore' },
  // The user types the plugin's prefix before a skill too, but the model's `skill` tool refuses it.
  getQualifiedName: (kind, plugin, name) => (kind === 'skill' ? name : `${plugin}:${name}`),
  fields: {
    command: instructionFields,
    skill: instructionFields,
    agent: splitWords('name description tools model skills'),
    'output-style': [],
  },
  models: { aliases: [], inherit: ['inherit'] },
  events: [...NEUTRAL_EVENTS, ...splitWords('userPromptTransformed preMcpToolCall errorOccurred')],
  layout: {
    manifest: '.plugin/plugin.json',
    otherManifests: ['plugin.json', '.github/plugin/plugin.json', claude.layout.manifest],
    manifestRequired: false,
    isSecondary: true,
    manifestKeys: [],
    namePattern: /^[\w.-]+$/,
    dottedPaths: false,
    marketplaceFiles: [
      '.github/plugin/marketplace.json',
      '.plugin/marketplace.json',
      'marketplace.json',
      ...claude.layout.marketplaceFiles,
    ],
    locations: {
      commands: { ...markdownLocation, defaults: ['commands'] },
      skills: { ...markdownLocation, defaults: ['skills'], nested: true },
      agents: { ...markdownLocation, defaults: ['agents'] },
      rules: { ...markdownLocation, defaults: ['rules'] },
      hooks: { defaults: ['hooks.json', 'hooks/hooks.json'], custom: 'replaces', accepts: ['file', 'inline'] },
      mcpServers: { defaults: ['.mcp.json'], custom: 'fallback', accepts: ['file', 'inline'] },
      lspServers: { defaults: ['lsp.json', '.lsp.json'], custom: 'fallback', accepts: ['file', 'inline'] },
    },
    standardExtension: {
      directory: EXTENSION,
      locations: {
        commands: createFixedLocation(`${EXTENSION}/commands`),
        skills: createFixedLocation('skills'),
        agents: createFixedLocation(`${EXTENSION}/agents`),
        rules: createFixedLocation(`${EXTENSION}/rules`),
        hooks: createFixedLocation(`${EXTENSION}/hooks/hooks.json`),
        mcpServers: createFixedLocation('mcp.json'),
        lspServers: createFixedLocation(`${EXTENSION}/lsp.json`),
      },
    },
    ruleFiles: {
      extensions: ['.mdc'],
      pathsKey: 'globs',
      flags: ['alwaysApply'],
      activations: ['always'],
      requiresDescription: true,
    },
    bin: false,
    naming: { command: 'header', skill: 'header', agentFileSuffix: '.agent', precedence: 'skill' },
    agentTools: {
      groups: {
        edit: EDIT_TOOLS,
        Edit: EDIT_TOOLS,
        MultiEdit: EDIT_TOOLS,
        Write: EDIT_TOOLS,
        read: ['view'],
        search: ['grep', 'glob'],
        execute: ['bash'],
        shell: ['bash'],
        agent: ['task'],
        'custom-agent': ['task'],
        todo: ['update_todo'],
        web: ['web_fetch', 'web_search'],
      },
    },
    hooks: {
      shape: 'listed',
      codec: copilotHooksFile,
      hasLiteralMatchers: true,
      eventNames: { ...COPILOT_EVENTS, ...Object.fromEntries(NEUTRAL_EVENTS.map((event) => [event, event])) },
      timeoutUnitMs: 1000,
      handlerTypes: ['command', 'http'],
      keys: splitWords('args shell timeout cwd env commandWindows'),
    },
    mcp: {
      transports: { stdio: ['stdio', 'local'], http: ['http', 'streamable-http'], sse: ['sse'] },
      keys: splitWords('cwd headers timeout'),
      defaultCwd: 'pluginRoot',
      cwdBase: 'projectDir',
    },
    lsp: { wrapper: 'lspServers', languagesKey: 'fileExtensions' },
  },
};
