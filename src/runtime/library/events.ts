// Rejects caller errors that would otherwise match no hook or tool rule, and so let a call bypass a guard.
import { getPayloadToolName } from '../../formats/protocols.ts';
import { ALL_DIALECTS } from '../../formats/registry.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isObject } from '../../ir/json.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { JsonObject, Tool, ToolId } from '../../ir/types.ts';
import { TOOL_IDS } from '../../ir/vocabulary.ts';
import type { HookEvent } from '../hooks/types.ts';
import type { ToolUse } from '../tool-rules.ts';

const EVENT_NAMES = new Set(ALL_DIALECTS.flatMap(({ events }) => events));

function normalizeToolName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

const TOOL_IDS_BY_NAME = new Map(
  ALL_DIALECTS.flatMap(({ tools, toolAliases }) => [
    ...Object.entries(toolAliases),
    ...TOOL_IDS.map((id): [string, ToolId] => [tools[id] ?? id, id]),
  ]).map(([name, id]) => [normalizeToolName(name), id]),
);

/** Returns the built-in tool that an unrecognized `tool` names in another letter case or on another host. */
export function findIntendedTool(tool: Tool): Tool | undefined {
  const id = tool.type === 'other' ? TOOL_IDS_BY_NAME.get(normalizeToolName(tool.name)) : undefined;
  return id && { type: 'builtin', id };
}

function isTool(tool: Tool | undefined): boolean {
  if (tool?.type === 'builtin') return TOOL_IDS.includes(tool.id);
  if (tool?.type === 'mcp') return typeof tool.server === 'string';
  return tool?.type === 'other' && typeof tool.name === 'string';
}

/** Throws a `TypeError` unless `tool` comes from `runtime.tool` with a correctly spelled name. */
export function validateToolUse({ tool }: ToolUse): void {
  if (!isTool(tool)) throw new TypeError('`tool` must come from `runtime.tool(name)`.');
  const intendedTool = findIntendedTool(tool);
  if (!intendedTool) return;
  throw new TypeError(
    `Unknown tool \`${getPayloadToolName(tool, NEUTRAL_FORMAT)}\`. Use \`runtime.tool('${getPayloadToolName(intendedTool, NEUTRAL_FORMAT)}')\` for the built-in tool, or give a custom tool another name.`,
  );
}

/** Returns the fields that select the hooks for `eventName`, or that their decisions depend on. */
function getDecisiveFields(eventName: string): string[] {
  const { hasPrompt, matchedField } = getEventTraits(eventName);
  return [hasPrompt ? 'prompt' : [], matchedField ?? [], 'agent_type', 'permission_mode'].flat();
}

/** Finds a misspelling of a decisive field. Other unknown fields are passed to the hooks, since hosts add new ones. */
export function findMisspelledField(
  eventName: string,
  fields: JsonObject = {},
): { actual: string; expected: string } | undefined {
  for (const expected of getDecisiveFields(eventName).filter((field) => !(field in fields))) {
    const actual = findClosestName(expected, Object.keys(fields));
    if (actual) return { actual, expected };
  }
  return undefined;
}

function validateFields(event: HookEvent): void {
  const { name, fields = {} } = event;
  const misplacedField = getDecisiveFields(name).find((field) => field in event && !(field in fields));
  if (misplacedField) throw new TypeError(`\`${misplacedField}\` of ${name} belongs in \`fields\`.`);
  const field = findMisspelledField(name, fields);
  if (field) throw new TypeError(`Unknown field \`${field.actual}\` of ${name}. Use \`${field.expected}\`.`);
}

/** Throws a `TypeError` for an invalid `event`. `isDeclared` tells whether a plugin has a hook for a non-standard name. */
export function validateEvent(event: HookEvent, isDeclared: (name: string) => boolean): void {
  const { name, call } = event;
  if (typeof name !== 'string') throw new TypeError('`name` must be the name of an event, such as `PreToolUse`.');
  if (!EVENT_NAMES.has(name) && !isDeclared(name)) {
    const suggestion = findClosestName(name, EVENT_NAMES);
    const hint = suggestion ? `Use \`${suggestion}\`.` : 'No host defines it, and no plugin has a hook for it.';
    throw new TypeError(`Unknown event \`${name}\`. ${hint}`);
  }
  if (!call && getEventTraits(name).isToolEvent) throw new TypeError(`${name} requires \`call: { tool, input }\`.`);
  if (call) validateToolUse(call);
  if (call && call.patch === undefined && !isObject(call.input)) throw new TypeError('`call.input` must be an object.');
  validateFields(event);
}
