import { NEUTRAL_FORMAT } from '../ir/format.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import { HOSTS } from './registry.ts';
import type { Format, Hook, Tool } from '../ir/types.ts';
import type { Protocol } from './protocol.ts';
import { formatToolName } from './tool-names.ts';

export function getHookTimeout(hook: Pick<Hook, 'timeoutMs' | 'protocol' | 'handler' | 'event'>): number {
  const { timeoutsMs } = HOSTS[hook.protocol].protocol;
  return hook.timeoutMs ?? timeoutsMs[hook.handler.type] ?? timeoutsMs[hook.event] ?? timeoutsMs.default;
}

/** Whether the hook's process starts in the plugin root unless its handler has a `cwd`. */
export function startsInPluginRoot({ event, protocol }: Pick<Hook, 'event' | 'protocol'>): boolean {
  return HOSTS[protocol].protocol.quirks.startsInPluginRoot?.except.includes(event) === false;
}

/** Whether a hook's `continue: false` on `event` is known to end the turn. */
export function canHaltOn(event: string, { stopBeforeTool, quirks }: Protocol): boolean {
  const { isToolEvent, precedesCall } = getEventTraits(event);
  if (!isToolEvent) return true;
  return stopBeforeTool.includes('halt') && (precedesCall || !quirks.continuesAfterTool);
}

/** Whether the host runs this type of handler on this event, given that it accepts the type. */
export function canRunHandler({ handler, event }: Pick<Hook, 'handler' | 'event'>, { quirks }: Protocol): boolean {
  if ((handler.type === 'prompt' || handler.type === 'agent') && quirks.eventsWithoutConversation?.includes(event))
    return false;
  return quirks.handlerEvents?.[handler.type]?.includes(event) ?? true;
}

/** Returns a tool's payload name. Falls back to Claude Code's name, so that a catch-all hook still sees the tool. */
export function getPayloadToolName(tool: Tool, format: Format): string {
  const { dialect } = HOSTS[format];
  if (tool.type === 'other') return tool.name;
  if (tool.type === 'builtin') return dialect.tools[tool.id] ?? HOSTS[NEUTRAL_FORMAT].dialect.tools[tool.id] ?? tool.id;
  if (dialect.mcpTools.formatPayloadName) return dialect.mcpTools.formatPayloadName(tool.tool ?? '');
  const name = formatToolName(tool, dialect) ?? '';
  const keepsHyphens = dialect.mcpTools.prefix('-', tool.plugin).endsWith('-');
  return keepsHyphens ? name : name.replaceAll('-', '_');
}

/** Returns every name by which the host's matchers match `tool`. */
export function listMatcherNames(tool: Tool, format: Format): string[] {
  const name = getPayloadToolName(tool, format);
  const { matcherAliases } = HOSTS[format].protocol;
  return Object.hasOwn(matcherAliases, name) ? [name, ...(matcherAliases[name] ?? [])] : [name];
}
