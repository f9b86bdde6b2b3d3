import type { ToolId } from '../../ir/types.ts';
import { PATH_VARIABLES, VARIABLES } from '../../ir/vocabulary.ts';
import { claude } from '../claude/dialect.ts';
import { splitWords, type LayoutDialect } from '../dialect.ts';
import type { Syntax } from '../../syntax/placeholder-syntax.ts';

const UPPERCASE_NAME = /^[A-Z_][A-Z\d_]*$/;
const body: Syntax = {
  variables: [...PATH_VARIABLES, 'skillDir'],
  options: true,
  env: 'fallback',
  envNames: UPPERCASE_NAME,
};
const shell = { run: 'unchecked', anywhere: true } as const;
const tools = {
  ...claude.tools,
  'exit-worktree': 'LeaveWorktree',
  'list-mcp-resources': 'ListMcpResources',
  'read-mcp-resource': 'ReadMcpResource',
};
const MISSING_EVENTS = splitWords(`MessageDisplay PostToolBatch DirectoryAdded Interrupt
  PreModelSwitch PostModelSwitch PreSkillShellCommand`);

export const codebuddy: LayoutDialect = {
  format: 'codebuddy',
  title: 'CodeBuddy',
  verified: true,
  variables: {
    pluginRoot: ['CLAUDE_PLUGIN_ROOT', 'CODEBUDDY_PLUGIN_ROOT'],
    pluginData: ['CLAUDE_PLUGIN_DATA', 'CODEBUDDY_PLUGIN_DATA'],
    projectDir: ['CLAUDE_PROJECT_DIR', 'CODEBUDDY_PROJECT_DIR'],
    skillDir: ['CLAUDE_SKILL_DIR', 'CODEBUDDY_SKILL_DIR'],
    sessionId: ['CLAUDE_SESSION_ID', 'CODEBUDDY_SESSION_ID'],
  },
  syntax: {
    command: {
      ...body,
      allArguments: true,
      positional: { base: 1, whenMissing: 'spelling', greedy: true, pattern: /\$(?=[1-9]\d*\b)/ },
      shell,
      fileIncludes: true,
      template: true,
    },
    skill: { ...body, variables: VARIABLES, allArguments: true, shell, fileIncludes: true },
    agent: { ...body, template: true },
    'output-style': {},
    mcp: { ...claude.syntax.mcp, envNames: UPPERCASE_NAME },
    hook: { variables: [...PATH_VARIABLES, 'sessionId'], options: true },
  },
  tools,
  hasDeferModifiers: true,
  toolAliases: Object.fromEntries(Object.entries(tools).map(([id, name]) => [name.toLowerCase(), id as ToolId])),
  mcpTools: {
    prefix: (server, plugin) =>
      plugin ? `mcp__plugin_${plugin}_${server}`.replace(/\W/g, '_') : claude.mcpTools.prefix(server),
    separator: '__',
  },
  builtinAgents: claude.builtinAgents,
  getQualifiedName: (kind, plugin, name) => (kind === 'command' ? `${plugin}:${name}` : name),
  fields: {
    command: splitWords('description argument-hint model allowed-tools disable-model-invocation'),
    skill:
      splitWords(`name description allowed-tools disable-model-invocation disable user-invocable context agent model
      hooks`),
    agent: [...claude.fields.agent.filter((field) => field !== 'color'), 'disable-model-invocation'],
    'output-style': claude.fields['output-style'],
  },
  models: {
    aliases: splitWords('fast-model default-model balanced-model primary-model deep-model lite reasoning'),
    inherit: ['inherit', 'default'],
  },
  events: [...claude.events.filter((event) => !MISSING_EVENTS.includes(event)), 'FinalStop'],
  layout: {
    ...claude.layout,
    manifest: '.codebuddy-plugin/plugin.json',
    otherManifests: ['.workbuddy-plugin/plugin.json', claude.layout.manifest],
    manifestRequired: true,
    dottedPaths: false,
    marketplaceFiles: ['.codebuddy-plugin/marketplace.json', ...claude.layout.marketplaceFiles],
    locations: {
      ...claude.layout.locations,
      commands: {
        defaults: ['commands'],
        custom: 'adds',
        accepts: ['file', 'directory'],
        nested: true,
        listedByPath: true,
      },
      skills: { defaults: ['skills'], custom: 'adds', accepts: ['directory'], nested: true },
      agents: { defaults: ['agents'], custom: 'replaces', accepts: ['file', 'directory'], nested: true },
      mcpServers: { defaults: ['mcp.json', '.mcp.json'], custom: 'adds', accepts: ['file', 'inline'] },
    },
    naming: { command: 'path', skill: 'header' },
    hasTruthyFlags: true,
    instructionAliases: undefined,
    lenientSkillDiscovery: false,
    agentTools: { blankIsAbsent: true },
    hooks: {
      shape: 'grouped',
      timeoutUnitMs: 1000,
      handlerTypes: ['command', 'http', 'prompt', 'agent'],
      keys: splitWords('async shell if timeout statusMessage continueOnBlock'),
      frontmatterKeys: ['once'],
    },
    mcp: {
      ...claude.layout.mcp,
      transports: { ...claude.layout.mcp.transports, ws: undefined },
      keys: splitWords('cwd headers timeout'),
      oauthKeys: undefined,
      variableAliases: { PLUGIN_ROOT: 'pluginRoot', PLUGIN_DATA: 'pluginData' },
      typeRequired: false,
    },
    nativeComponents: { ...claude.layout.nativeComponents, 'hooks/register.ts': 'module' },
  },
};
