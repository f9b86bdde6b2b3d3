import { splitWords, type Dialect } from '../dialect.ts';
import { getQualifiedName, formatServerName } from './names.ts';

/** Names are those of OpenCode 1, which OpenCode 2 also accepts in files and permission rules. */
export const opencode: Dialect = {
  format: 'opencode',
  title: 'OpenCode',
  verified: true,
  variables: {},
  syntax: {
    command: {
      allArguments: true,
      positional: { base: 1, whenMissing: 'empty', greedy: true, lastTakesRest: true },
      shell: { run: 'unchecked', anywhere: true },
      fileIncludes: true,
    },
    skill: {},
    agent: {},
    'output-style': {},
    mcp: {},
    hook: {},
  },
  tools: {
    shell: 'bash',
    read: 'read',
    write: 'write',
    edit: 'edit',
    glob: 'glob',
    grep: 'grep',
    agent: 'task',
    skill: 'skill',
    'web-fetch': 'webfetch',
    'web-search': 'websearch',
    'todo-write': 'todowrite',
    'ask-user': 'question',
    lsp: 'lsp',
  },
  toolAliases: {
    shell: 'shell',
    subagent: 'agent',
    // The bridge's own tool.
    exa_web_search: 'web-search',
    apply_patch: 'edit',
    patch: 'edit',
    list_mcp_resources: 'list-mcp-resources',
    list_mcp_resource_templates: 'list-mcp-resources',
    read_mcp_resource: 'read-mcp-resource',
  },
  mcpTools: { prefix: formatServerName, separator: '_' },
  builtinAgents: { general: 'general', explore: 'explore' },
  mainAgent: 'build',
  formatEnvReference: (variable) => `{env:${variable}}`,
  getQualifiedName,
  fields: {
    command: splitWords('name description agent model variant subtask subagent'),
    skill: splitWords('name description disable-model-invocation'),
    agent:
      splitWords(`name description mode model variant temperature top_p steps maxSteps hidden disable disabled color
      options request permission permissions tools`),
    'output-style': [],
  },
  models: { aliases: [], inherit: [] },
  events: [],
};
