// Equivalent tools: a restriction or guard on one must also cover the other.
import { HOSTS } from './registry.ts';
import type { Tool, ToolId } from '../ir/types.ts';
import type { Dialect } from './dialect.ts';

const EQUIVALENT_TOOLS: Partial<Record<ToolId, ToolId>> = { powershell: 'shell', 'notebook-edit': 'edit' };

/** Returns the id of the tool that `tool` is equivalent to, if any. */
export function getEquivalentToolId(tool: Tool): ToolId | undefined {
  if (tool.type === 'builtin') return EQUIVALENT_TOOLS[tool.id];
  const equivalentTools = (tool.type === 'other' && HOSTS[tool.format].capabilities?.equivalentTools) || {};
  return tool.type === 'other' && Object.hasOwn(equivalentTools, tool.name) ? equivalentTools[tool.name] : undefined;
}

/** Lists the host's other tools that are equivalent to `id`. */
export function listEquivalentTools(id: ToolId, { format, tools }: Dialect): { tool: Tool; name: string }[] {
  return [
    ...Object.entries(tools).map(([toolId, name]) => ({
      tool: { type: 'builtin', id: toolId as ToolId } as const,
      name,
    })),
    ...(HOSTS[format].capabilities?.otherTools ?? []).map((name) => ({
      tool: { type: 'other', format, name } as const,
      name,
    })),
  ].filter(({ tool }) => getEquivalentToolId(tool) === id);
}
