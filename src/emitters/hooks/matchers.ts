import { compileMatcher, getMatcherText } from '../../formats/compile-matcher.ts';
import type { Layout } from '../../formats/dialect.ts';
import { listMatcherNames, getPayloadToolName } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { findBuiltinToolId, parseTool } from '../../formats/tool-names.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { Format, Hook, Matcher, ToolId } from '../../ir/types.ts';
import { TOOL_IDS } from '../../ir/vocabulary.ts';
import type { HookPortContext } from './context.ts';

const ANY: Matcher = { type: 'any' };

const matchedTools = new WeakMap<Matcher, Partial<Record<Format, ToolId[]>>>();

/** Cached, because each target calls it several times per hook. */
function getMatchedTools(matcher: Matcher, format: Format): ToolId[] {
  const cached = matchedTools.get(matcher) ?? {};
  matchedTools.set(matcher, cached);
  if (cached[format]) return cached[format];
  const matches = compileMatcher(matcher, format);
  const all = TOOL_IDS.filter((id) => HOSTS[format].dialect.tools[id]);
  const matched: ToolId[] = [];
  for (const id of all) {
    const results = listMatcherNames({ type: 'builtin', id }, format).map(matches);
    // A matcher that cannot be evaluated may match any tool, and would be equally slow for each remaining one.
    if (results.includes(undefined)) return (cached[format] = all);
    if (results.includes(true)) matched.push(id);
  }
  return (cached[format] = matched);
}

/** Returns the built-in tools for which the hook runs on the source host. */
export function getCoveredTools({ event, matcher, protocol, condition }: Hook): ToolId[] {
  if (!getEventTraits(event).isToolEvent) return [];
  const { tool } = condition ?? {};
  return getMatchedTools(matcher, protocol).filter((id) => !tool || (tool.type === 'builtin' && tool.id === id));
}

/** Whether the hook's matcher or condition targets MCP tools. */
export function targetsMcpTools({ matcher, condition }: Hook, { plugin }: HookPortContext): boolean {
  const text = getMatcherText(matcher);
  if (condition?.tool.type === 'mcp' || text.includes('mcp_')) return true;
  return (
    matcher.type === 'regex' && (/mcp|[_-]/i.test(text) || plugin.mcpServers.some(({ name }) => text.includes(name)))
  );
}

function hasMcpNameDifference({ protocol }: Hook, { host, plugin, targetName }: HookPortContext): boolean {
  const formatSampleName = (format: Format, name?: string): string =>
    getPayloadToolName({ type: 'mcp', plugin: name, server: 'a-b' }, format);
  return (
    formatSampleName(protocol) !== formatSampleName(host.format) ||
    formatSampleName(protocol, plugin.name) !== formatSampleName(host.format, targetName)
  );
}

function buildAlternation(names: readonly string[]): string {
  return `^(${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})$`;
}

/** Where one host's MCP tools have no common prefix, only a matcher that lists built-in tools can be narrowed. */
function translateBuiltinMatcher(hook: Hook, tools: ToolId[], { host, protocol }: HookPortContext): Matcher {
  const { dialect } = HOSTS[hook.protocol];
  const isBuiltin = (name: string): boolean =>
    findBuiltinToolId(name, dialect) !== undefined ||
    (/^[A-Z][A-Za-z]+$/.test(name) && dialect.layout?.hooks.shape !== 'listed');
  if (tools.length === 0 || !getMatcherText(hook.matcher).split('|').every(isBuiltin)) return ANY;
  const names = tools.flatMap((id) => [host.tools[id] ?? id, ...(protocol.quirks.equivalentToolNames?.[id] ?? [])]);
  return { type: 'names', names: [...new Set(names)] };
}

/** Returns the target's matcher. Unless `exact` is set, it matches a superset, and the shim filters the calls. */
export function translateMatcher(hook: Hook, port: HookPortContext): { matcher: Matcher; exact: boolean } {
  const { host, plugin, targetName, names } = port;
  const { event, matcher, protocol } = hook;
  const { isToolEvent, matchedField } = getEventTraits(event);
  if (matcher.type === 'any' || !(isToolEvent || matchedField)) return { matcher, exact: true };
  const renamed =
    matchedField === 'command_name'
      ? protocol !== host.format
      : matchedField === 'agent_type' && Object.keys(names).length > 0;
  const hasIncompatibleRegex =
    matcher.type === 'regex' &&
    /\(\?(?!:)|\\[\dk]|\{/.test(matcher.source) &&
    HOSTS[protocol].protocol.quirks.nonJavaScriptRegexes !== port.protocol.quirks.nonJavaScriptRegexes;
  if (host.layout.hooks.shape === 'flat' || renamed || hasIncompatibleRegex) return { matcher: ANY, exact: false };
  if (!isToolEvent)
    return host.layout.hooks.hasLiteralMatchers ? { matcher: ANY, exact: false } : { matcher, exact: true };

  const sourceTools = getMatchedTools(matcher, protocol).filter((id) => host.tools[id]);
  if ([host, HOSTS[protocol].dialect].some(({ layout }) => layout?.hooks.shape === 'listed'))
    return { matcher: translateBuiltinMatcher(hook, sourceTools, port), exact: false };
  const targetTools = getMatchedTools(matcher, host.format).filter((id) => HOSTS[protocol].dialect.tools[id]);
  const mcp = targetsMcpTools(hook, port) && hasMcpNameDifference(hook, port);
  const mayUseAlias = port.protocol.quirks.hasExactAliases && sourceTools.length > 0;
  if (!mcp && !mayUseAlias && sourceTools.join() === targetTools.join()) return { matcher, exact: true };

  const mcpPattern = `^${host.mcpTools.prefix('')}`;
  const builtins = [...new Set(sourceTools.map((id) => getPayloadToolName({ type: 'builtin', id }, host.format)))];
  if (matcher.type === 'regex') {
    const sources = [matcher.source, builtins.length > 0 && buildAlternation(builtins), mcp && mcpPattern];
    return { matcher: { type: 'regex', source: sources.filter(Boolean).join('|') }, exact: false };
  }
  const scope = { plugin: plugin.name, servers: plugin.mcpServers.map(({ name }) => name) };
  const others = matcher.names.flatMap((name) => {
    const tool = parseTool(name, HOSTS[protocol].dialect, scope);
    if (tool.type !== 'mcp') return tool.type === 'other' ? name : [];
    return getPayloadToolName({ ...tool, plugin: tool.plugin && targetName }, host.format);
  });
  // If either host drops hyphens from names, a list of names may be incomplete.
  // A host may also shorten a long name.
  const isAmbiguous =
    mcp && others.some((name) => name.length > 63 || /^mcp_(?:_plugin_|plugin_|_.*[^_]_[^_])/.test(name));
  const all = [...builtins, ...others];
  return {
    matcher: isAmbiguous
      ? { type: 'regex', source: `${buildAlternation(all)}|${mcpPattern}` }
      : { type: 'names', names: all },
    exact: false,
  };
}

/** Serialises `matcher` in the host's matcher syntax. */
export function formatMatcher(matcher: Matcher, { nameList }: Layout['hooks']): string | undefined {
  if (matcher.type === 'any') return undefined;
  // Removes the group that an earlier port added to keep a regex from being parsed as a name list.
  const text = getMatcherText(matcher).replace(/^\(\?:([\w\s,|-]+)\)$/, '$1');
  const readAsNames = nameList?.pattern.test(text) ?? false;
  if (matcher.type === 'names') return readAsNames ? text : buildAlternation(matcher.names);
  return readAsNames ? `(?:${text})` : text;
}
