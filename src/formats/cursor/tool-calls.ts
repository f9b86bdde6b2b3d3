// Converts between the tool calls in Cursor's hook payloads and neutral ones.
import { resolve } from 'node:path';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { tryReadTextFile } from '../../files/text-files.ts';
import { asString, createJsonObject, isObject } from '../../ir/json.ts';
import type { JsonObject, Tool, ToolId } from '../../ir/types.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { ToolCall } from '../hook-codec.ts';

function createCall(id: ToolId, input: JsonObject): ToolCall {
  return { tool: { type: 'builtin', id }, input };
}

/** Returns the edit that replaces the lines from the first to the last difference between `before` and `after`. */
function createEditCall(path: string, before: string, after: string): ToolCall {
  const [oldLines, newLines] = [before.split('\n'), after.split('\n')];
  // At least one line remains on each side, so that an insertion has an anchor.
  const limit = Math.min(oldLines.length, newLines.length) - 1;
  let [start, end] = [0, 0];
  while (start < limit && oldLines[start] === newLines[start]) start++;
  while (start + end < limit && oldLines.at(-1 - end) === newLines.at(-1 - end)) end++;
  const joinRange = (lines: string[]): string => lines.slice(start, lines.length - end).join('\n');
  return createCall('edit', { file_path: path, old_string: joinRange(oldLines), new_string: joinRange(newLines) });
}

export function decodeArguments(tool: Tool, args: JsonObject): JsonObject {
  const { file_path: path, ...rest } = args;
  return targetsTool({ tool }, 'grep') ? createJsonObject({ ...rest, path }) : args;
}

/**
 * Returns the calls that a call of `tool` stands for. The host sends every change of a file as its whole new content,
 * which is an edit if the file exists. After the call that can no longer be told, so `hasRun` gives both forms.
 */
export function decodeCalls(tool: Tool, args: JsonObject, cwd: string, hasRun: boolean): ToolCall[] {
  const path = tool.type === 'mcp' || typeof args.file_path !== 'string' ? undefined : resolve(cwd, args.file_path);
  const call = { tool, input: decodeArguments(tool, { ...args, ...(path && { file_path: path }) }) };
  if (!path) return [call];
  if (tool.type === 'other' && tool.name === 'Delete') {
    return [
      createCall('shell', { command: `rm ${quoteShell(path)}` }),
      createCall('write', { file_path: path, content: '' }),
      createEditCall(path, tryReadTextFile(path) ?? '', ''),
    ];
  }
  if (!targetsTool({ tool }, 'write', 'edit')) return [call];
  const content = asString(args.content) ?? '';
  const write = createCall('write', { file_path: path, content });
  if (hasRun) return [write, createEditCall(path, '', content)];
  const before = tryReadTextFile(path);
  return [before === undefined ? write : createEditCall(path, before, content)];
}

/** Returns the content of the edited file, or only the new text if the edit does not apply to it. */
function applyEdit({ file_path: path, old_string, new_string, replace_all }: JsonObject, cwd: string): string {
  const [oldText = '', newText = ''] = [old_string, new_string].map(asString);
  const text = tryReadTextFile(resolve(cwd, asString(path) ?? ''));
  if (text === undefined || !oldText) return newText;
  if (text.includes(oldText)) return text[replace_all ? 'replaceAll' : 'replace'](oldText, () => newText);
  return text.includes(newText) ? text : newText;
}

export function encodeArguments({ tool, input }: Pick<ToolCall, 'tool' | 'input'>, cwd: string): JsonObject {
  if (targetsTool({ tool }, 'shell')) return { ...input, ...(cwd && { cwd }) };
  if (targetsTool({ tool }, 'edit'))
    return createJsonObject({ file_path: input.file_path, content: applyEdit(input, cwd) });
  const { path, ...rest } = input;
  return targetsTool({ tool }, 'grep') ? createJsonObject({ ...rest, file_path: path }) : input;
}

/** `parseTool` recognizes the plugin's own servers by their id, `plugin-<plugin>-<server>`. Only the SDK names the server. */
export function decodeMcpTool(payload: JsonObject, name: string, parseTool: (name: string) => Tool): Tool {
  const server = asString(payload.mcp_server_name) ?? '*';
  const plugin = isObject(payload.mcp_server_plugin) ? payload.mcp_server_plugin.name : payload.mcp_server_plugin;
  const ids = typeof plugin === 'string' ? [server, `plugin-${plugin}-${server}`] : [server];
  const own = ids.map(parseTool).find((tool) => tool.type === 'mcp' && tool.tool === undefined);
  return { type: 'mcp', server, ...(own?.type === 'mcp' && own), tool: name };
}
