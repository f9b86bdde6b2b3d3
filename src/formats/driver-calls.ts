import type { JsonObject, ToolId } from '../ir/types.ts';
import type { Dialect } from './dialect.ts';
import type { ModelToolCall, ScriptedModel } from './driver-environment.ts';
import type { SessionCall } from './driver.ts';
import { findBuiltinToolId } from './tool-names.ts';

export const PERMISSION_DENIED = 'The test denies this permission request.';

/** Returns the host's call for the tool `id` and its neutral `input`, or undefined if the host has no such tool. */
export type CallEncoder = (id: ToolId, input: JsonObject) => ModelToolCall | undefined;

/** Returns the tool call with which the scripted model performs `call`. */
export function encodeSessionCall(call: SessionCall, dialect: Dialect, encode: CallEncoder): ModelToolCall | undefined {
  switch (call.type) {
    case 'shell':
      return encode('shell', { command: call.command });
    case 'read':
      return encode('read', { file_path: call.path });
    case 'write':
      return encode('write', { file_path: call.path, content: call.content });
    case 'edit':
      return encode('edit', { file_path: call.path, old_string: call.oldText, new_string: call.newText });
    case 'skill':
      return encode('skill', { skill: call.name, ...(call.arguments && { args: call.arguments }) });
    case 'agent': {
      const { name = dialect.builtinAgents.general ?? '', prompt } = call;
      return encode('agent', { description: 'task', prompt, subagent_type: name });
    }
    case 'plugin-tool':
      return { tool: call.name, input: call.input };
    case 'builtin':
      return encode(call.id, call.input);
  }
}

/** Returns the version after `product` in the host's User-Agent header, which saves a start of the host with `--version`. */
export function findUserAgentVersion({ requests }: ScriptedModel, product: string): string | undefined {
  return new RegExp(`\\b${product}[\\w-]*/(\\d[^\\s/]*)`).exec(String(requests[0]?.headers['user-agent']))?.[1];
}

/** Maps the names of offered tools to neutral ids. `isMcpTool` recognizes the tools of servers by the host's naming. */
export function mapOfferedTools(
  tools: readonly string[],
  dialect: Dialect,
  ignoredTools: readonly string[] = [],
  isMcpTool = (tool: string) => tool.startsWith('mcp_'),
): string[] {
  return tools
    .filter((tool) => !ignoredTools.includes(tool))
    .map((tool) => findBuiltinToolId(tool, dialect) ?? (isMcpTool(tool) ? 'mcp' : tool));
}

export function listConnectedServers(servers: readonly { name: string; status: string }[] = []): string[] {
  return servers.flatMap(({ name, status }) => (status === 'connected' ? name : []));
}
