// Converts tool arguments between hosts. The model chooses them, so a guard must see the ones that the tool will use.
import { resolve } from 'node:path';
import { asString } from '../ir/json.ts';
import type { JsonObject, Tool, ToolId } from '../ir/types.ts';
import type { HookRequest } from './hook-codec.ts';

export type KeyPair = readonly [from: string, to: string];

/** Maps each neutral argument key of a tool to the host's, where they differ. */
export type ArgumentKeys = Partial<Record<ToolId, Record<string, string>>>;

/**
 * Renames the keys of `input`. An argument that already has one of the new names is omitted: the tool ignores it, and a
 * guard would take it for the real argument or for a replacement of its default.
 */
export function renameKeys(input: JsonObject, pairs: readonly KeyPair[]): JsonObject {
  const names = new Map(pairs);
  const newNames = new Set(names.values());
  const entries = Object.entries(input).filter(([key]) => names.has(key) || !newNames.has(key));
  return Object.fromEntries(entries.map(([key, value]) => [names.get(key) ?? key, value]));
}

export function listKeyPairs(keys: ArgumentKeys, tool: Tool | undefined, to: 'neutral' | 'host'): KeyPair[] {
  const pairs = Object.entries((tool?.type === 'builtin' && keys[tool.id]) || {});
  return to === 'host' ? pairs : pairs.map(([neutral, host]) => [host, neutral]);
}

/** Sets `cwd` to the directory in the argument `key` of a shell call, against which hooks resolve its relative paths. */
export function applyShellDirectory(request: HookRequest, key: string): HookRequest {
  const { call, cwd = '' } = request;
  const directory = call?.tool.type === 'builtin' && call.tool.id === 'shell' && asString(call.input[key]);
  return directory ? { ...request, cwd: resolve(cwd, directory) } : request;
}
