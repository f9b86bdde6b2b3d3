// Converts an IR agent to OpenCode 1 fields, which OpenCode 2 also reads.
import { targetsTool } from '../../ir/builtin-tools.ts';
import { createJsonObject } from '../../ir/json.ts';
import type { Agent, JsonObject, ToolId, ToolPolicy, ToolRule } from '../../ir/types.ts';

const AGENT_COLORS: Readonly<Record<string, string>> = {
  red: '#ef4444',
  blue: '#3b82f6',
  green: '#22c55e',
  yellow: '#eab308',
  purple: '#a855f7',
  orange: '#f97316',
  pink: '#ec4899',
  cyan: '#06b6d4',
  magenta: '#d946ef',
};

/** The built-in tools that each `permission` key controls. */
export const PERMISSION_TOOLS: Readonly<Record<string, readonly ToolId[]>> = {
  bash: ['shell'],
  read: ['read'],
  edit: ['write', 'edit'],
  glob: ['glob'],
  grep: ['grep'],
  task: ['agent'],
  skill: ['skill'],
  webfetch: ['web-fetch'],
  websearch: ['web-search'],
  todowrite: ['todo-write'],
  question: ['ask-user'],
  lsp: ['lsp'],
};

/**
 * Maps each fully denied tool to `deny`. It emits no `allow`, which would override the user's `deny`; the bridge
 * enforces the allowlist instead. With `execute` denied, OpenCode 2 offers MCP tools individually, so the bridge can
 * filter them.
 */
export function buildPermissionMap({ only, denied }: ToolPolicy): Record<string, 'deny'> {
  const isDenied = (id: ToolId): boolean =>
    denied.some((rule) => targetsTool(rule, id) && rule.pattern === undefined) ||
    (only !== undefined && !only.some((rule) => targetsTool(rule, id)));
  const keys = Object.entries(PERMISSION_TOOLS).flatMap(([key, ids]) => (ids.every(isDenied) ? [key] : []));
  return Object.fromEntries([...keys, ...(only ? ['execute'] : [])].map((key) => [key, 'deny']));
}

/** Applies to `policy` the denials that the user added to or removed from the result of `buildPermissionMap`. */
export function applyPermissionEdits(policy: ToolPolicy, permission: JsonObject): ToolPolicy {
  const generated = buildPermissionMap(policy);
  let { only, denied } = policy;
  for (const [key, ids] of Object.entries(PERMISSION_TOOLS)) {
    const forbidden = permission[key] === 'deny';
    if (forbidden === key in generated) continue;
    const rules = ids.map((id): ToolRule => ({ tool: { type: 'builtin', id } }));
    const omitToolRules = (list: ToolRule[]): ToolRule[] => list.filter((rule) => !targetsTool(rule, ...ids));
    denied = [...omitToolRules(denied), ...(forbidden && !only ? rules : [])];
    only &&= [...omitToolRules(only), ...(forbidden ? [] : rules)];
  }
  return { ...policy, denied, ...(only && { only }) };
}

/** Returns a hex colour. Any other value stops OpenCode 1 from starting, and makes OpenCode 2 drop the agent. */
export function getAgentColor({ color = '' }: Pick<Agent, 'color'>): string | undefined {
  if (/^#[\da-f]{6}$/i.test(color)) return color;
  return Object.hasOwn(AGENT_COLORS, color.toLowerCase()) ? AGENT_COLORS[color.toLowerCase()] : undefined;
}

export function getNativeModel({ model }: Pick<Agent, 'model'>): string | undefined {
  return model?.format === 'opencode' ? model.name : undefined;
}

/** Returns rules written for OpenCode unchanged, because they are ordered and may use `ask`. */
export function getNativeRules({ written }: ToolPolicy): JsonObject | undefined {
  return written?.format === 'opencode' ? written.fields : undefined;
}

export function getNativeExtras({ extras }: Pick<Agent, 'extras'>): JsonObject {
  return Object.fromEntries(extras.flatMap(({ format, key, value }) => (format === 'opencode' ? [[key, value]] : [])));
}

export function buildAgentFields(agent: Agent): JsonObject {
  const permission = buildPermissionMap(agent.tools);
  return createJsonObject({
    description: agent.description,
    mode: agent.mode,
    model: getNativeModel(agent),
    temperature: agent.temperature,
    steps: agent.maxTurns,
    color: getAgentColor(agent),
    ...(getNativeRules(agent.tools) ?? (Object.keys(permission).length > 0 && { permission })),
    ...getNativeExtras(agent),
  });
}
