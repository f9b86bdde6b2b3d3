// A minimal MCP server for tools. An MCP library would have to be copied into every port.
import { randomUUID } from 'node:crypto';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { parseObject } from '../../ir/json.ts';
import { findWorktree, type Members } from './modules.ts';
import type { LoadedTool } from './tools.ts';

/** Newest first. The versions do not differ in the features that this server uses. */
const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
const ERRORS = { parse: -32700, method: -32601, params: -32602, internal: -32603 };

interface Attachment {
  mime: string;
  url: string;
  filename?: string;
}

function toAttachmentContent({ mime: mimeType, url, filename }: Attachment): object {
  const data = /^data:[^,]*;base64,(.*)$/s.exec(url)?.[1];
  if (data === undefined) return { type: 'resource_link', uri: url, name: filename ?? url, mimeType };
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType };
  return {
    type: 'resource',
    resource: { uri: `attachment:${encodeURIComponent(filename ?? 'file')}`, mimeType, blob: data },
  };
}

function toMcpContent(result: unknown): object[] {
  const { output = result, attachments = [] } = Object(result) as { output?: unknown; attachments?: Attachment[] };
  const text = typeof output === 'string' ? output : (JSON.stringify(output) ?? '');
  return [{ type: 'text', text }, ...attachments.map(toAttachmentContent)];
}

/** Returns a handler that takes one line from the host and resolves to the response, if one is required. */
export function createToolServer(
  loading: Promise<Map<string, LoadedTool>>,
  directory: string,
): (line: string) => Promise<object | undefined> {
  const calls = new Map<unknown, AbortController>();
  const context = {
    sessionID: randomUUID(),
    agent: 'build',
    directory,
    worktree: findWorktree(directory),
    metadata: (): void => {},
  };

  const callTool = async (tool: LoadedTool, args: Members, id: unknown): Promise<object> => {
    const cancel = new AbortController();
    calls.set(id, cancel);
    try {
      return {
        content: toMcpContent(
          await tool.execute(tool.validateArguments(args), {
            ...context,
            messageID: randomUUID(),
            abort: cancel.signal,
          }),
        ),
      };
    } catch (error) {
      return { content: toMcpContent(getErrorMessage(error)), isError: true };
    } finally {
      calls.delete(id);
    }
  };
  const createErrorResponse = (kind: keyof typeof ERRORS, message: string): object => ({
    error: { code: ERRORS[kind], message },
  });

  const handleRequest = async (method: string, params: Members, id: unknown): Promise<object> => {
    if (method === 'ping') return { result: {} };
    if (method === 'initialize') {
      const protocolVersion =
        PROTOCOL_VERSIONS.find((version) => version === params.protocolVersion) ?? PROTOCOL_VERSIONS[0];
      return {
        result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'opencode-tools', version: '1' } },
      };
    }
    if (method === 'tools/list') {
      return {
        result: {
          tools: [...(await loading)].map(([name, { description, inputSchema }]) => ({
            name,
            description,
            inputSchema,
          })),
        },
      };
    }
    if (method !== 'tools/call') return createErrorResponse('method', `There is no method ${method}.`);
    const tool = (await loading).get(String(params.name));
    return tool
      ? { result: await callTool(tool, Object(params.arguments) as Members, id) }
      : createErrorResponse('params', `There is no tool ${String(params.name)}.`);
  };

  return async (line) => {
    const message = parseObject(line);
    if (!message)
      return line.trim()
        ? { jsonrpc: '2.0', id: null, ...createErrorResponse('parse', 'This is no JSON object.') }
        : undefined;
    const { id, method } = message;
    const params = Object(message.params) as Members;
    if (method === 'notifications/cancelled') calls.get(params.requestId)?.abort();
    if (id === undefined || typeof method !== 'string') return undefined;
    const reply = await handleRequest(method, params, id).catch((error: unknown) =>
      createErrorResponse('internal', getErrorMessage(error)),
    );
    return { jsonrpc: '2.0', id, ...reply };
  };
}
