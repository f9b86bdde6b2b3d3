import type { Tool, ToolId } from './types.ts';

export function createBuiltinTool(id: ToolId): Tool {
  return { type: 'builtin', id };
}

/** Whether a rule or a call targets one of the built-in tools `ids`. */
export function targetsTool(subject: { tool: Tool } | undefined, ...ids: readonly ToolId[]): boolean {
  return subject?.tool.type === 'builtin' && ids.includes(subject.tool.id);
}
