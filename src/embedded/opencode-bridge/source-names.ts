// Translates agent and skill names, because hooks, tool rules and plugin files use the source host's names.
import { HOSTS } from '../../formats/registry.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import type { ToolCall } from '../../runtime/hooks/types.ts';
import type { Catalog, CatalogEntry } from './catalog.ts';
import type { Host } from './host.ts';

const BUILTIN_AGENTS = ['general', 'explore'] as const;

export function getSourceName({ plugin, kind, component }: CatalogEntry<{ name: string }>): string {
  return plugin.layout === 'standalone'
    ? component.name
    : HOSTS[plugin.format].dialect.getQualifiedName(kind, plugin.name, component.name);
}

export function getSourceAgentName({ agents }: Catalog, name: string): string {
  const entry = agents.get(name);
  const builtin = BUILTIN_AGENTS.find((candidate) => candidate === name);
  return entry ? getSourceName(entry) : ((builtin && HOSTS[NEUTRAL_FORMAT].dialect.builtinAgents[builtin]) ?? name);
}

/** Returns the agent or skill that `call` invokes. */
export function getCallee(call: ToolCall): { key: 'subagent_type' | 'skill'; name: string } | undefined {
  const key = targetsTool(call, 'agent') ? 'subagent_type' : targetsTool(call, 'skill') && 'skill';
  const name = key && call.input[key];
  return key && typeof name === 'string' ? { key, name } : undefined;
}

function getSourceCalleeName(catalog: Catalog, key: string, name: string): string {
  if (key !== 'skill') return getSourceAgentName(catalog, name);
  const entry = catalog.instructions.get(name);
  return entry ? getSourceName(entry) : name;
}

export function toSourceNames(catalog: Catalog, call: ToolCall): ToolCall {
  const callee = getCallee(call);
  if (!callee) return call;
  return { ...call, input: { ...call.input, [callee.key]: getSourceCalleeName(catalog, callee.key, callee.name) } };
}

export function toOpenCodeNames(catalog: Catalog, call: ToolCall): ToolCall {
  const callee = getCallee(call);
  if (!callee) return call;
  const { key, name } = callee;
  const names = key === 'skill' ? [...catalog.instructions.keys()] : [...BUILTIN_AGENTS, ...catalog.agents.keys()];
  const matchingName = names.find((candidate) => getSourceCalleeName(catalog, key, candidate) === name);
  return matchingName ? { ...call, input: { ...call.input, [key]: matchingName } } : call;
}

/** Matches a directory name or frontmatter name, optionally plugin-qualified. Undefined if several plugins match. */
function findSkillByAlias({ instructions }: Catalog, name: string): string | undefined {
  const [first, ...others] = [...instructions.values()].filter(({ plugin, component }) =>
    [component.name, component.label ?? component.name].some(
      (matchingName) => name === matchingName || name === `${plugin.name}:${matchingName}`,
    ),
  );
  return others.every(({ plugin }) => plugin === first?.plugin) ? first?.name : undefined;
}

/**
 * The model may take a name such as `kit:review`, `/kit:review` or `review` from a hook or a skill's files. Returns the
 * call with the OpenCode name, if that differs. The name of a user's skill is never changed.
 */
export async function resolveCalleeName(catalog: Catalog, host: Host, call: ToolCall): Promise<ToolCall | undefined> {
  const { key, name = '' } = getCallee(call) ?? {};
  if (key !== 'skill') return name.includes(':') ? toOpenCodeNames(catalog, call) : undefined;
  if (catalog.instructions.has(name)) return undefined;
  const bareName = name.replace(/^\//, '');
  const skill = catalog.instructions.has(bareName) ? bareName : findSkillByAlias(catalog, bareName);
  return skill && !(await host.hasSkill(name)) ? { ...call, input: { ...call.input, skill } } : undefined;
}
