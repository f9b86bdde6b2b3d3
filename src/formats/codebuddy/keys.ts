import { claudeKeys } from '../claude/keys.ts';
import { splitWords } from '../dialect.ts';
import { isNotFalse, SKILL_METADATA_KEYS, type HostKeys } from '../keys.ts';

/**
 * Taken from the frontmatter loaders and the hook schema in the npm package, and from the documentation in it. The
 * manifest and the servers have no closed schema, so their lists are not complete.
 */
export const codebuddyKeys: HostKeys = {
  version: '2.193.0',
  scopes: {
    command: { isComplete: true },
    skill: {
      descriptive: [...SKILL_METADATA_KEYS, ...splitWords('display-name display_name agent_created')],
      isComplete: true,
    },
    agent: {
      active: ['mainAgent', 'main_agent'],
      restrictions: { 'disable-model-invocation': isNotFalse },
      descriptive: ['color'],
      isComplete: true,
    },
    'output-style': { isComplete: true },
    rule: { isComplete: true },
    manifest: {
      // Themes, monitors and workflows are parsed and never run. They are reported as components.
      active: splitWords('experimental workflows themes monitors'),
      shared: ['channels'],
      descriptive: ['category', 'tags'],
    },
    hook: { active: splitWords('once allowedEnvVars agentType method'), isComplete: true },
    mcp: {
      active: splitWords('defer_loading tools repl_expose transparent_proxy builtin_tools'),
      shared: ['alwaysLoad'],
      descriptive: ['description'],
    },
    lsp: { shared: claudeKeys.scopes.lsp?.shared },
    setting: { isComplete: true },
  },
};
