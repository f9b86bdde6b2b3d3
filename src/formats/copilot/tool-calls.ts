// Converts between Copilot CLI's tool calls and neutral ones.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { tryReadTextFile } from '../../files/text-files.ts';
import { isObject, parseObject } from '../../ir/json.ts';
import type { JsonObject, Tool } from '../../ir/types.ts';
import type { ToolCall } from '../hook-codec.ts';
import { listKeyPairs, renameKeys, type ArgumentKeys } from '../tool-arguments.ts';

const ARGUMENT_KEYS: ArgumentKeys = {
  read: { file_path: 'path' },
  write: { file_path: 'path', content: 'file_text' },
  edit: { file_path: 'path', old_string: 'old_str', new_string: 'new_str' },
  grep: { path: 'paths' },
  glob: { path: 'paths' },
  agent: { subagent_type: 'agent_type' },
};
const BUILTIN_SERVER = 'github-mcp-server';

export function encodeArguments({ tool, input }: Pick<ToolCall, 'tool' | 'input'>): JsonObject {
  return renameKeys(input, listKeyPairs(ARGUMENT_KEYS, tool, 'host'));
}

/** The host accepts relative paths, which are resolved against `cwd` if it is given. */
export function decodeArguments(tool: Tool, args: JsonObject, cwd?: string): JsonObject {
  const pairs = listKeyPairs(ARGUMENT_KEYS, tool, 'neutral');
  const input = renameKeys(args, pairs);
  // The search tools also accept `path`, so a guard gets the paths of both arguments.
  if (pairs.some(([key]) => key === 'paths') && args.path !== undefined)
    input.path = args.paths === undefined ? args.path : [args.paths, args.path].flat();
  const isRelocatable = cwd && pairs.length > 0 && typeof input.file_path === 'string';
  return isRelocatable ? { ...input, file_path: resolve(cwd, input.file_path as string) } : input;
}

/** Returns `call` with the other calls that it stands for: one per searched path, and a shell call for PowerShell. */
export function listEquivalentCalls(call: ToolCall): ToolCall[] {
  const { tool, input } = call;
  if (tool.type !== 'builtin') return [call];
  if (tool.id === 'powershell') return [call, { ...call, tool: { type: 'builtin', id: 'shell' } }];
  const paths = Array.isArray(input.path) ? input.path : [];
  return paths.length > 0 ? paths.map((path) => ({ ...call, input: { ...input, path } })) : [call];
}

function listConfiguredServers(cwd: string): string[] {
  const home = process.env.COPILOT_HOME || join(homedir(), '.copilot');
  return [join(home, 'mcp-config.json'), join(cwd, '.mcp.json'), join(cwd, '.github/mcp.json')].flatMap((file) => {
    const configuration = parseObject(tryReadTextFile(file) ?? '') ?? {};
    return Object.keys(isObject(configuration.mcpServers) ? configuration.mcpServers : configuration);
  });
}

/**
 * Returns the MCP tools that `name` may stand for. Server and tool names may both contain the hyphen that joins them, so
 * every split is returned unless the configuration for `cwd` identifies the server.
 */
export function splitMcpName(name: string, cwd: string): Tool[] {
  const splits = [...name.matchAll(/(?<=.)-(?=.)/g)].map(
    ({ index }) => ({ type: 'mcp', server: name.slice(0, index), tool: name.slice(index + 1) }) as const,
  );
  const servers = splits.length > 1 ? [BUILTIN_SERVER, ...listConfiguredServers(cwd)] : [];
  const configured = splits.filter(({ server }) => servers.includes(server));
  return configured.length > 0 ? configured : splits;
}
