// Serves agents and output styles, and builds their additions to the system prompt.
import { formatRulePart } from '../../runtime/hooks/rules.ts';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { buildAgentFields } from '../../formats/opencode/agent-fields.ts';
import { getEffectiveToolPolicy } from '../../formats/plan-mode.ts';
import { isObject } from '../../ir/json.ts';
import type { Agent, JsonObject, ToolPolicy, ToolRule } from '../../ir/types.ts';
import { findDefaultAgent, type Catalog, type CatalogEntry } from './catalog.ts';
import { renderPreloadedSkills, renderPreview } from './instructions.ts';
import { formatRetainedPrompts } from './retained-context.ts';
import type { Runtime, Session } from './runtime.ts';

const MEMORY_LINES = 200;

/** Uses Claude Code's directory, because prompts refer to it and both hosts may work on one project. */
function getMemoryDirectory({ plugin, context, component }: CatalogEntry<Agent>): string | undefined {
  const name = (plugin.layout === 'plugin' ? `${plugin.name}-${component.name}` : component.name).replace(
    /[^\w-]/g,
    '-',
  );
  if (component.memory === 'user') return join(homedir(), '.claude', 'agent-memory', name);
  if (component.memory === 'project') return join(context.projectDir, '.claude', 'agent-memory', name);
  return component.memory === 'local' ? join(context.projectDir, '.claude', 'agent-memory-local', name) : undefined;
}

/** An agent with `memory` may always read and write its memory directory. */
export function getAgentToolPolicy(agent: CatalogEntry<Agent>): ToolPolicy {
  const tools = getEffectiveToolPolicy(agent.component);
  const directory = getMemoryDirectory(agent);
  if (!directory) return tools;
  const memoryRules = (['read', 'write', 'edit'] as const).map((id): ToolRule => ({
    tool: { type: 'builtin', id },
    pattern: `/${directory}/**`,
  }));
  return {
    ...tools,
    only: tools.only && [...tools.only, ...memoryRules],
    preApproved: [...tools.preApproved, ...memoryRules],
  };
}

function buildMemoryPrompt(agent: CatalogEntry<Agent>): string[] {
  const directory = getMemoryDirectory(agent);
  if (!directory) return [];
  const index = join(directory, 'MEMORY.md');
  const notes = existsSync(index) ? readFileSync(index, 'utf8').split('\n', MEMORY_LINES).join('\n') : '(empty)';
  return [
    `You have a memory that lasts between conversations, in ${directory}. Keep what you learn there, in MEMORY.md, ` +
      `of which you are shown the first ${MEMORY_LINES} lines, and in files that it points to.\n\nMEMORY.md:\n${notes}`,
  ];
}

/** OpenCode converts the legacy `tools` field to `permission` only when it reads a file. */
function convertLegacyTools({ tools, ...fields }: JsonObject): JsonObject {
  const permission = typeof fields.permission === 'string' ? { '*': fields.permission } : fields.permission;
  const permissions = Object.entries(isObject(tools) ? tools : {}).map(([tool, isEnabled]) => [
    /^(?:write|patch|multiedit)$/.test(tool) ? 'edit' : tool,
    isEnabled === true ? 'allow' : 'deny',
  ]);
  return { ...fields, permission: { ...Object.fromEntries(permissions), ...(isObject(permission) && permission) } };
}

/** Returns the agents that OpenCode cannot load from a file, as OpenCode 1 fields. Output styles are primary agents. */
export function getServedAgents(catalog: Catalog): [name: string, fields: JsonObject & { prompt?: string }][] {
  const mainAgent = findDefaultAgent(catalog);
  const agents = [...catalog.agents.values()].flatMap((entry): [string, JsonObject][] => {
    const { name, component, native } = entry;
    if (native && !native.table) return [];
    const fields = convertLegacyTools(
      native?.table ?? buildAgentFields({ ...component, tools: getAgentToolPolicy(entry) }),
    );
    return [[name, { ...fields, ...(name === mainAgent && { mode: 'all' }), prompt: renderPreview(entry) }]];
  });
  const styles = [...catalog.styles.values()].map((entry): [string, JsonObject] => {
    const { description = 'An output style', keepCodingInstructions, forced } = entry.component;
    const replaces = !keepCodingInstructions && !forced;
    return [entry.name, { description, mode: 'primary', ...(replaces && { prompt: renderPreview(entry) }) }];
  });
  return [...agents, ...styles];
}

export async function buildSystemAdditions({ catalog }: Runtime, session: Session): Promise<string[]> {
  if (session.isHookEvaluator) return [];
  await session.started;
  const styles = [...catalog.styles.values()].filter(({ name, component }) =>
    component.forced ? !session.parent : component.keepCodingInstructions && name === session.agent,
  );
  const agent = catalog.agents.get(session.agent ?? '');
  const agentPrompts = agent ? [...renderPreloadedSkills(catalog, agent), ...buildMemoryPrompt(agent)] : [];
  const rules = catalog.plugins.flatMap(({ plugin: { name, rules: pluginRules = [] } }) =>
    pluginRules.flatMap((rule) => (rule.activation === 'always' ? formatRulePart(rule, name) : [])),
  );
  return [
    ...styles.map(renderPreview),
    ...rules,
    ...agentPrompts,
    ...session.context,
    ...formatRetainedPrompts(session),
  ];
}
