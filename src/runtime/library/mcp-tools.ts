import { getPayloadToolName } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { parseTool, type ServerScope } from '../../formats/tool-names.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import type { Format, JsonObject, McpServer, Plugin, Tool } from '../../ir/types.ts';
import { mapStrings } from '../json-strings.ts';
import type { Mount } from './mounts.ts';
import type { McpInputSchema, McpTool } from './types.ts';

function getServerScope({ layout, name, mcpServers }: Plugin): ServerScope {
  return { ...(layout === 'plugin' && { plugin: name }), servers: mcpServers.map((server) => server.name) };
}

/** Resolves a tool name in the syntax of `format`, using the MCP servers of `plugins`. */
export function resolveToolName(name: string, format: Format, plugins: readonly Plugin[]): Tool {
  const { dialect } = HOSTS[format];
  for (const scope of plugins.filter(({ mcpServers }) => mcpServers.length > 0).map(getServerScope)) {
    const tool = parseTool(name, dialect, scope);
    if (tool.type === 'mcp' && tool.plugin === scope.plugin && scope.servers.includes(tool.server)) return tool;
  }
  return parseTool(name, dialect, { servers: [] });
}

export async function callTool(
  { servers }: Mount,
  server: McpServer,
  request: { name: string; input: JsonObject; signal?: AbortSignal },
  redact: (text: string) => string,
): ReturnType<McpTool['call']> {
  const { name, input, signal } = request;
  const client = await servers.connect(server);
  try {
    const { content, isError = false } = await client.callTool(
      { name, arguments: input },
      { signal, timeout: server.timeoutMs },
    );
    const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    return { text: redact(text), content: mapStrings(content, redact), isError };
  } catch (error) {
    signal?.throwIfAborted();
    // A server's error message may contain its token.
    const text = redact(getErrorMessage(error));
    return { text, content: [{ type: 'text', text }], isError: true };
  }
}

/** Returns an empty list if the server fails, and records the failure on `mount`. */
export async function listServerTools(
  mount: Mount,
  server: McpServer,
  redact: (text: string) => string,
): Promise<McpTool[]> {
  try {
    const client = await mount.servers.connect(server);
    const { tools = [] } = client.getServerCapabilities()?.tools ? await client.listTools() : {};
    const { plugin } = getServerScope(mount.candidate.plugin);
    return tools.map(({ name, description, inputSchema }) => {
      const tool: Tool = { type: 'mcp', ...(plugin && { plugin }), server: server.name, tool: name };
      return {
        name: getPayloadToolName(tool, NEUTRAL_FORMAT),
        tool,
        description: description && redact(description),
        inputSchema: mapStrings(inputSchema, redact) as McpInputSchema,
        call: (input, signal) => callTool(mount, server, { name, input, signal }, redact),
      };
    });
  } catch (error) {
    mount.servers.recordFailure(server, error);
    return [];
  }
}
