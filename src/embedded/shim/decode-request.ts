import type { HookRequest, ToolCall } from '../../formats/hook-codec.ts';
import { compileMatcher, getMatcherText } from '../../formats/compile-matcher.ts';
import { listMatcherNames } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { parseTool } from '../../formats/tool-names.ts';
import { isGuard } from '../../ir/inventory.ts';
import { asString } from '../../ir/json.ts';
import type { JsonObject, Tool } from '../../ir/types.ts';
import type { ShimDescriptor, ShimEntry } from '../../polyfills/shim.ts';
import { inferSourceNames } from './mcp-names.ts';

/** Decodes the running host's payload, and restores the source names of the plugin, its agents and its skills. */
export function decodeRequest(payload: JsonObject, descriptor: ShimDescriptor, defaultEvent: string): HookRequest {
  const { host, plugin, listedAs = plugin, servers, names } = descriptor;
  const resolveTool = (name: string): Tool => {
    const tool = parseTool(name, HOSTS[host].dialect, { plugin: listedAs, servers });
    return tool.type === 'mcp' && tool.plugin !== undefined ? { ...tool, plugin } : tool;
  };
  const restoreSourceName = (target: JsonObject, key: string): void => {
    const name = asString(target[key]);
    if (name && Object.hasOwn(names, name)) target[key] = names[name] ?? name;
  };
  const request = HOSTS[host].hookCodec.decodeRequest(payload, resolveTool, defaultEvent);
  const { fields = {}, call } = request;
  restoreSourceName(fields, 'agent_type');
  // CodeBuddy puts a slash before the name of a command, but not of a skill.
  if (typeof fields.command_name === 'string') fields.command_name = fields.command_name.replace(/^\//, '');
  restoreSourceName(fields, 'command_name');
  // Only OpenCode runs a command in `workdir`. Elsewhere it would mislead a guard about the command's directory.
  if (call?.tool.type === 'builtin' && call.tool.id === 'shell') delete call.input.workdir;
  if (call?.tool.type === 'builtin' && (call.tool.id === 'agent' || call.tool.id === 'skill'))
    restoreSourceName(call.input, call.tool.id === 'agent' ? 'subagent_type' : 'skill');
  return request;
}

/** For a payload that names no server, returns `call` on each server of the plugin and of the hook's matcher. */
function listServerCandidates(
  call: ToolCall,
  tool: string | undefined,
  { plugin, servers }: ShimDescriptor,
  { hook }: ShimEntry,
): ToolCall[] {
  const matched = getMatcherText(hook.matcher).match(/(?<=mcp__)[\w-]+?(?=__)/g) ?? [];
  const owners = [
    ...servers.map((server) => ({ plugin, server })),
    ...[...matched, 'unknown'].map((server) => ({ server })),
  ];
  return owners.map((owner) => ({ ...call, tool: { type: 'mcp', ...owner, tool } }));
}

/** A guard gets each of `calls` that its matcher selects, and any other hook gets the first. */
function selectAlternatives(request: HookRequest, calls: ToolCall[], { hook }: ShimEntry): HookRequest[] {
  const matches = compileMatcher(hook.matcher, hook.protocol);
  return calls
    .filter(({ tool }) => listMatcherNames(tool, hook.protocol).some((name) => matches(name) !== false))
    .slice(0, isGuard(hook) ? undefined : 1)
    .map((call) => ({ ...request, call }));
}

/** A guard gets a request for each target of the call, and for each way to restore the hyphens of an MCP tool's name. */
export function listRequestCandidates(
  request: HookRequest,
  descriptor: ShimDescriptor,
  entry: ShimEntry,
): HookRequest[] {
  const { host, plugin, listedAs = plugin } = descriptor;
  const { call } = request;
  if (call?.tool.type === 'mcp' && call.tool.server === '*')
    return selectAlternatives(request, listServerCandidates(call, call.tool.tool, descriptor, entry), entry);
  if (call && request.alternativeCalls?.length)
    return selectAlternatives(request, [call, ...request.alternativeCalls], entry);
  const calls = (call && isGuard(entry.hook) && HOSTS[host].hookCodec.splitCall?.(call)) || [];
  if (calls.length > 1) return calls.map((part) => ({ ...request, call: part }));
  if (call?.tool.type !== 'mcp' || HOSTS[host].dialect.mcpTools.prefix('-', listedAs).endsWith('-')) return [request];
  const { tool } = call;
  const tools = (tool.plugin ? [tool.server] : inferSourceNames(tool.server, entry)).flatMap((server) =>
    inferSourceNames(tool.tool ?? '', entry).map((toolName) => ({ ...tool, server, tool: toolName })),
  );
  const candidates = tools.map((candidate) => ({ ...request, call: { ...call, tool: candidate } }));
  return isGuard(entry.hook) ? candidates : candidates.slice(0, 1);
}
