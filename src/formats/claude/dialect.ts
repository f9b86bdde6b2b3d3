import { PATH_VARIABLES, VARIABLES } from '../../ir/vocabulary.ts';
import { splitWords, type LayoutDialect } from '../dialect.ts';
import type { Syntax } from '../../syntax/placeholder-syntax.ts';

const command: Syntax = {
  variables: [...PATH_VARIABLES, 'sessionId'],
  options: true,
  allArguments: true,
  positional: { base: 0, whenMissing: 'spelling', extended: true },
  shell: { run: 'checked', fence: true },
  fileIncludes: true,
};

const instructionFields =
  splitWords(`name description when_to_use argument-hint arguments allowed-tools disallowed-tools
  model effort disable-model-invocation user-invocable context agent background hooks paths shell`);

export const claude: LayoutDialect = {
  format: 'claude',
  title: 'Claude Code',
  verified: true,
  variables: {
    pluginRoot: ['CLAUDE_PLUGIN_ROOT'],
    pluginData: ['CLAUDE_PLUGIN_DATA'],
    projectDir: ['CLAUDE_PROJECT_DIR'],
    skillDir: ['CLAUDE_SKILL_DIR'],
    sessionId: ['CLAUDE_SESSION_ID'],
  },
  syntax: {
    command,
    skill: { ...command, variables: VARIABLES },
    agent: { variables: PATH_VARIABLES, options: true },
    'output-style': {},
    mcp: { variables: PATH_VARIABLES, options: true, env: 'fallback' },
    hook: { variables: PATH_VARIABLES, options: true },
  },
  tools: {
    shell: 'Bash',
    powershell: 'PowerShell',
    read: 'Read',
    write: 'Write',
    edit: 'Edit',
    'notebook-edit': 'NotebookEdit',
    glob: 'Glob',
    grep: 'Grep',
    agent: 'Agent',
    skill: 'Skill',
    'web-fetch': 'WebFetch',
    'web-search': 'WebSearch',
    'todo-write': 'TodoWrite',
    'ask-user': 'AskUserQuestion',
    'enter-plan': 'EnterPlanMode',
    'exit-plan': 'ExitPlanMode',
    'enter-worktree': 'EnterWorktree',
    'exit-worktree': 'ExitWorktree',
    lsp: 'LSP',
    'tool-search': 'ToolSearch',
    'send-message': 'SendMessage',
    'task-create': 'TaskCreate',
    'task-get': 'TaskGet',
    'task-list': 'TaskList',
    'task-update': 'TaskUpdate',
    'task-output': 'TaskOutput',
    'task-stop': 'TaskStop',
    'list-mcp-resources': 'ListMcpResourcesTool',
    'read-mcp-resource': 'ReadMcpResourceTool',
  },
  toolAliases: { Task: 'agent' },
  mcpTools: {
    prefix: (server, plugin) => `mcp__${plugin ? `plugin_${plugin}_` : ''}${server}`.replace(/[^\w-]/g, '_'),
    separator: '__',
  },
  builtinAgents: { general: 'general-purpose', explore: 'Explore', plan: 'Plan' },
  getQualifiedName: (_kind, plugin, name) => `${plugin}:${name}`,
  fields: {
    command: instructionFields,
    skill: instructionFields,
    agent:
      splitWords(`name description tools disallowedTools model effort maxTurns skills memory background isolation color
      initialPrompt`),
    'output-style': splitWords('name description keep-coding-instructions force-for-plugin'),
  },
  models: { aliases: ['sonnet', 'opus', 'haiku', 'fable'], inherit: ['inherit'] },
  events:
    splitWords(`SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure
    PostToolBatch SubagentStart SubagentStop Stop Setup InstructionsLoaded UserPromptExpansion MessageDisplay
    PermissionDenied Notification TaskCreated TaskCompleted StopFailure TeammateIdle ConfigChange CwdChanged
    DirectoryAdded FileChanged WorktreeCreate WorktreeRemove PreCompact PostCompact Elicitation ElicitationResult
    Interrupt PreModelSwitch PostModelSwitch PreSkillShellCommand`),
  layout: {
    manifest: '.claude-plugin/plugin.json',
    otherManifests: [],
    manifestRequired: false,
    settingsFile: 'settings.json',
    manifestKeys: ['userConfig', 'dependencies', 'settings'],
    namePattern: /^\S+$/,
    dottedPaths: true,
    marketplaceFiles: ['.claude-plugin/marketplace.json'],
    locations: {
      commands: { defaults: ['commands'], custom: 'replaces', accepts: ['file', 'directory', 'inline'], nested: true },
      skills: { defaults: ['skills'], custom: 'adds', accepts: ['directory'] },
      agents: { defaults: ['agents'], custom: 'replaces', accepts: ['file'], nested: true },
      outputStyles: { defaults: ['output-styles'], custom: 'replaces', accepts: ['file', 'directory'] },
      hooks: { defaults: ['hooks/hooks.json'], custom: 'adds', accepts: ['file', 'inline'] },
      mcpServers: { defaults: ['.mcp.json'], custom: 'adds', accepts: ['file', 'inline'] },
      lspServers: { defaults: ['.lsp.json'], custom: 'adds', accepts: ['file', 'inline'] },
    },
    bin: true,
    naming: { command: 'label', skill: 'label', agentDirectories: true, precedence: 'command' },
    instructionAliases: { disallowedTools: 'disallowed-tools' },
    lenientSkillDiscovery: true,
    agentTools: { deniesWholeTool: true },
    hooks: {
      shape: 'grouped',
      timeoutUnitMs: 1000,
      handlerTypes: ['command', 'http', 'prompt', 'agent', 'mcp_tool'],
      keys: splitWords('args async asyncRewake shell if timeout statusMessage onFailure'),
      frontmatterKeys: ['once'],
      requiredEvents: ['PreToolUse', 'PermissionRequest'],
      nativeGuardEvents: ['PreSkillShellCommand'],
      skipsComments: true,
      nameList: { pattern: /^[\w\s,|-]+$/, separator: /[,|]/ },
    },
    mcp: {
      transports: { stdio: ['stdio'], http: ['http', 'streamable-http'], sse: ['sse'], ws: ['ws'] },
      keys: splitWords('headers headersHelper oauth timeout'),
      oauthKeys: { clientId: 'clientId', callbackPort: 'callbackPort', scope: 'scopes' },
      typeRequired: true,
      defaultCwd: 'projectDir',
      cwdBase: 'projectDir',
    },
    nativeComponents: { workflows: 'workflow', themes: 'theme', 'monitors/monitors.json': 'monitor' },
  },
};
