import type { ToolCall } from '../formats/hook-codec.ts';
import { isCommandCovered, matchesAnyCommand } from '../syntax/shell/patterns.ts';
import type { Tool, ToolId, ToolRule } from '../ir/types.ts';
import { VARIABLES } from '../ir/vocabulary.ts';
import { getVariableValue, type InvocationVariables, type PluginContext } from './context.ts';
import { matchesPath } from './path-patterns.ts';
import { matchesWildcard } from '../syntax/wildcards.ts';

export type ToolUse = Pick<ToolCall, 'tool' | 'input'>;

const PATH_FIELDS: Partial<Record<ToolId, string>> = {
  read: 'file_path',
  write: 'file_path',
  edit: 'file_path',
  'notebook-edit': 'notebook_path',
  glob: 'path',
  grep: 'path',
};
const NAME_FIELDS: Partial<Record<ToolId, string>> = {
  powershell: 'command',
  agent: 'subagent_type',
  skill: 'skill',
  'web-search': 'query',
};

/** Returns the input field that holds the path, for a tool whose rules match paths. */
export function getPathField(tool: Tool): string | undefined {
  return tool.type === 'builtin' ? PATH_FIELDS[tool.id] : undefined;
}

export function matchesTool(rule: Tool, tool: Tool): boolean {
  if (rule.type === 'builtin') return tool.type === 'builtin' && rule.id === tool.id;
  if (rule.type === 'other') return tool.type === 'other' && rule.name === tool.name;
  if (tool.type !== 'mcp') return false;
  if (rule.server === '*') return true;
  return (
    rule.server === tool.server && rule.plugin === tool.plugin && matchesWildcard(rule.tool ?? '*', tool.tool ?? '')
  );
}

/** Returns a function that interpolates the plugin's variables into a pattern. */
export function createPatternInterpolator(
  plugin: PluginContext,
  scope?: InvocationVariables,
): (pattern: string) => string {
  return (pattern) =>
    VARIABLES.reduce(
      (text, name) => text.replaceAll(`\${${name}}`, (spelling) => getVariableValue(name, plugin, scope) ?? spelling),
      pattern,
    );
}

export function getShellCommand({ tool, input }: ToolUse): string | undefined {
  return tool.type === 'builtin' && tool.id === 'shell' && typeof input.command === 'string'
    ? input.command
    : undefined;
}

/** Returns whether any part of `use` matches `rule`. Used for restrictions and a hook's `if`. */
export function matchesRule(rule: ToolRule, use: ToolUse, plugin: PluginContext, scope?: InvocationVariables): boolean {
  const { pattern } = rule;
  if (!matchesTool(rule.tool, use.tool)) return false;
  if (pattern === undefined) return true;
  if (use.tool.type !== 'builtin') return false;
  const fill = createPatternInterpolator(plugin, scope);
  const command = getShellCommand(use);
  if (command !== undefined) return matchesAnyCommand(pattern, command, fill);
  const getField = (name = ''): string => (typeof use.input[name] === 'string' ? use.input[name] : '');
  const { id } = use.tool;
  if (id in PATH_FIELDS) return matchesPath(pattern, getField(PATH_FIELDS[id]), fill, plugin.projectDir);
  if (id !== 'web-fetch') return matchesWildcard(fill(pattern), getField(NAME_FIELDS[id]));
  if (!pattern.startsWith('domain:')) return matchesWildcard(pattern, getField('url'));
  return (
    URL.canParse(getField('url')) &&
    matchesWildcard(pattern.toLowerCase(), `domain:${new URL(getField('url')).hostname}`)
  );
}

export function getRulePatterns(rules: readonly ToolRule[], { tool }: ToolUse): string[] {
  return rules.filter((rule) => matchesTool(rule.tool, tool)).map((rule) => rule.pattern ?? '*');
}

/** Returns whether `rules` cover every part of `use`. Used for allowlists. */
export function isCoveredByRules(
  rules: readonly ToolRule[],
  use: ToolUse,
  plugin: PluginContext,
  scope?: InvocationVariables,
): boolean {
  const command = getShellCommand(use);
  if (command === undefined) return rules.some((rule) => matchesRule(rule, use, plugin, scope));
  return isCommandCovered(getRulePatterns(rules, use), command, createPatternInterpolator(plugin, scope));
}
