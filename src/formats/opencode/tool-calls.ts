// Converts OpenCode tool calls to and from the neutral form, whose input has Claude Code's shape.
import { homedir } from 'node:os';
import path from 'node:path';
import type { ToolCodec } from '../host.ts';
import type { JsonObject, Tool, ToolId } from '../../ir/types.ts';
import { renameKeys } from '../tool-arguments.ts';
import { findBuiltinToolId, formatToolName } from '../tool-names.ts';
import { opencode } from './dialect.ts';

export type OpenCodeVersion = 1 | 2;

export interface NeutralCall {
  tool: Tool;
  input: JsonObject;
  /** The patch text of a patch tool call, which replaces `input`. */
  patch?: string;
}

export interface OpenCodeCall {
  name: string;
  args: JsonObject;
}

export interface CallContext {
  version: OpenCodeVersion;
  /** The base directory for relative paths. */
  cwd: string;
  /** Resolves names that are not built in, such as those of MCP tools. */
  resolveOtherTool?: (name: string) => Tool | undefined;
}

/** Maps a neutral key to the keys of OpenCode 1 and 2. Unlisted keys are the same in all three. */
const FILE_KEYS = { file_path: ['filePath', 'path'] } as const;
const INPUT_KEYS: Partial<Record<ToolId, Record<string, readonly [string, string]>>> = {
  shell: { run_in_background: ['background', 'background'] },
  read: FILE_KEYS,
  write: FILE_KEYS,
  edit: {
    ...FILE_KEYS,
    old_string: ['oldString', 'oldString'],
    new_string: ['newString', 'newString'],
    replace_all: ['replaceAll', 'replaceAll'],
  },
  grep: { glob: ['include', 'include'] },
  agent: { subagent_type: ['subagent_type', 'agent'], run_in_background: ['background', 'background'] },
  skill: { skill: ['name', 'id'] },
};

/** The longest tool name that every provider accepts. */
export const MAX_TOOL_NAME_LENGTH = 64;

const HOME_PREFIX = /^~(?=\/|$)/;
const PATCH_HOME_PREFIX = /~(?=\/)(?<=^[ \t]*\*\*\* (?:\w+ File|Move to):[ \t]*~)/gm;

const VERSION_2_NAMES: Partial<Record<ToolId, string>> = { shell: 'shell', agent: 'subagent' };

export function isPatchTool(name: string): boolean {
  return name === 'apply_patch' || name === 'patch';
}

function renameInputKeys(
  tool: Tool,
  input: JsonObject,
  version: OpenCodeVersion,
  to: 'neutral' | 'opencode',
): JsonObject {
  const pairs = Object.entries((tool.type === 'builtin' && INPUT_KEYS[tool.id]) || {}).map(
    ([neutral, openCodeKeys]) => {
      const key = version === 1 ? openCodeKeys[0] : openCodeKeys[1];
      return to === 'neutral' ? ([key, neutral] as const) : ([neutral, key] as const);
    },
  );
  return renameKeys(input, pairs);
}

export function toNeutralTool(name: string, resolveOtherTool?: CallContext['resolveOtherTool']): Tool {
  const id = findBuiltinToolId(name, opencode);
  return id ? { type: 'builtin', id } : (resolveOtherTool?.(name) ?? { type: 'other', format: 'opencode', name });
}

/** The returned `file_path` is absolute. */
export function toNeutralCall(
  { name, args }: OpenCodeCall,
  { version, cwd, resolveOtherTool }: CallContext,
): NeutralCall {
  const tool = toNeutralTool(name, resolveOtherTool);
  // OpenCode 2 expands `~` to the home directory, and a guard must see the path that is accessed.
  const expandTilde = (text: string, tilde: RegExp): string =>
    version === 2 ? text.replace(tilde, () => homedir()) : text;
  if (isPatchTool(name)) {
    return {
      tool,
      input: {},
      patch: expandTilde(typeof args.patchText === 'string' ? args.patchText : '', PATCH_HOME_PREFIX),
    };
  }
  const input = renameInputKeys(tool, args, version, 'neutral');
  if (tool.type !== 'builtin') return { tool, input };
  for (const key of ['file_path', 'path', 'workdir']) {
    const value = input[key];
    if (typeof value === 'string') input[key] = expandTilde(value, HOME_PREFIX);
  }
  if (typeof input.file_path === 'string') input.file_path = path.resolve(cwd, input.file_path);
  return { tool, input };
}

export function toOpenCodeArgs({ tool, input }: NeutralCall, version: OpenCodeVersion): JsonObject {
  return renameInputKeys(tool, input, version, 'opencode');
}

/** Returns undefined if OpenCode has no such tool. */
export function toOpenCodeCall(call: NeutralCall, version: OpenCodeVersion): OpenCodeCall | undefined {
  const { tool } = call;
  const name = (version === 2 && tool.type === 'builtin' && VERSION_2_NAMES[tool.id]) || formatToolName(tool, opencode);
  return name === undefined ? undefined : { name, args: toOpenCodeArgs(call, version) };
}

/** Uses the argument names of OpenCode 1. */
export const openCodeToolCodec: ToolCodec = {
  decode: (tool, name, args, cwd) => toNeutralCall({ name, args }, { version: 1, cwd, resolveOtherTool: () => tool }),
  encode: (call) => toOpenCodeArgs(call, 1),
};
