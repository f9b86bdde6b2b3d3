// Converts a host's tool call to the form that an OpenCode module expects, and converts its changes back.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CodeDescriptor } from '../../formats/code/ported-code.ts';
import {
  toNeutralCall,
  toOpenCodeCall,
  type OpenCodeCall,
  type OpenCodeVersion,
} from '../../formats/opencode/tool-calls.ts';
import { getEquivalentToolId } from '../../formats/equivalent-tools.ts';
import { splitPatch } from '../../formats/patch.ts';
import { HOSTS } from '../../formats/registry.ts';
import { extractText } from '../../formats/tool-results.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { JsonObject, ToolId } from '../../ir/types.ts';
import { BUILTIN_AGENTS } from '../../ir/vocabulary.ts';
import type { HookEvent, ToolCall, Verdict } from '../../runtime/hooks/types.ts';

export interface ModuleCallContext extends Pick<CodeDescriptor, 'server' | 'names'> {
  event: HookEvent;
  plugin: string;
  directory: string;
}

const NO_CALL: ToolCall = { tool: { type: 'other', format: 'opencode', name: '' }, input: {} };
/** Neutral input uses Claude Code's names for the built-in agents. */
const { builtinAgents } = HOSTS[NEUTRAL_FORMAT].dialect;

function getBuiltinToolId({ tool, input }: ToolCall): ToolId | undefined {
  const equivalentId = getEquivalentToolId(tool);
  // A monitor tool can also watch a socket, so it counts as a shell only if the input has a `command`.
  if (equivalentId === 'shell' && input.command === undefined) return undefined;
  return equivalentId ?? (tool.type === 'builtin' ? tool.id : undefined);
}

/** Hosts accept a name with or without a plugin prefix or slash, in any letter case and with other separators. */
function matchKnownName(rawName: string, known: readonly string[], plugin: string): string | undefined {
  const normalizeName = (name: string): string => name.toLowerCase().replace(/[\s_:/-]/g, '');
  const normalized = normalizeName(rawName.trim().replace(/^\/(\S*)[^]*/, '$1'));
  return known.includes(rawName)
    ? rawName
    : known.find((name) => [name, plugin + name].map(normalizeName).includes(normalized));
}

/** Returns the call's input with the names and working directory that it would have in OpenCode. */
function toSourceInput(id: ToolId, call: ToolCall, { event, names, plugin, directory }: ModuleCallContext): JsonObject {
  const input = structuredClone(call.input);
  if (input.notebook_path) input.file_path = input.notebook_path;
  if (id === 'shell' && event.cwd && resolve(event.cwd) !== resolve(directory)) input.workdir ??= event.cwd;
  if (id === 'skill') {
    const rawName = extractText(input.skill || input.command);
    input.skill = matchKnownName(rawName, names?.skills ?? [], plugin) ?? rawName;
  }
  if (id === 'agent') {
    const rawName = extractText(input.subagent_type) || 'general';
    const builtin = BUILTIN_AGENTS.find((agent) => matchKnownName(rawName, [builtinAgents[agent] ?? agent], ''));
    input.subagent_type = matchKnownName(rawName, names?.agents ?? [], plugin) ?? builtin ?? rawName;
  }
  return input;
}

export function buildOpenCodeCall(
  context: ModuleCallContext,
  version: OpenCodeVersion,
): OpenCodeCall & { callID: string } {
  const call = context.event.call ?? NO_CALL;
  const { tool, id: callID = '' } = call;
  const id = getBuiltinToolId(call);
  if (id) {
    const input = toSourceInput(id, call, context);
    return {
      ...(toOpenCodeCall({ tool: { type: 'builtin', id }, input }, version) ?? { name: id, args: input }),
      callID,
    };
  }
  const args = structuredClone(call.input);
  if (tool.type !== 'mcp') return { name: tool.type === 'other' ? tool.name : tool.id, args, callID };
  const { server, tool: name = '' } = tool;
  return { name: server === context.server ? name : `${server}_${name}`.replace(/[^\w-]/g, '_'), args, callID };
}

/** Returns a verdict that applies the hook's changes in `args` to the host's input. */
export function createRewriteVerdict(args: JsonObject, context: ModuleCallContext, version: OpenCodeVersion): Verdict {
  const { name, args: before } = buildOpenCodeCall(context, version);
  if (isDeepStrictEqual(args, before)) return {};
  const call = context.event.call ?? NO_CALL;
  const id = getBuiltinToolId(call);
  if (!id) return { input: args };
  const { directory, names } = context;
  const toNeutralInput = (openCodeArgs: JsonObject): JsonObject =>
    toNeutralCall({ name, args: openCodeArgs }, { version, cwd: directory }).input;
  const [old, { file_path: path, workdir, ...input }] = [toNeutralInput(before), toNeutralInput(args)];
  if (path !== undefined) input[call.input.notebook_path ? 'notebook_path' : 'file_path'] = path;
  const builtin = BUILTIN_AGENTS.find((agent) => agent === input.subagent_type && !names?.agents.includes(agent));
  if (builtin) input.subagent_type = builtinAgents[builtin] ?? builtin;
  // No host lets a hook set the working directory, so the command changes it.
  if (id === 'shell' && workdir !== old.workdir)
    input.command = `(cd ${quoteShell(resolve(directory, extractText(workdir)))} || exit\n${extractText(input.command)}\n)`;
  return { input };
}

/**
 * A hook receives a patch as one edit per file. For the first edit, this returns the whole patch as OpenCode passes it
 * for models that write patches, because a guard may expect either form.
 */
export function getPatchCall(
  { event: { call, cwd }, directory }: ModuleCallContext,
  version: OpenCodeVersion,
): ToolCall | undefined {
  if (call?.patch === undefined) return undefined;
  if (!isDeepStrictEqual(splitPatch(call.patch, cwd ?? directory)[0]?.input, call.input)) return undefined;
  const tool = { type: 'other', format: 'opencode', name: version === 1 ? 'apply_patch' : 'patch' } as const;
  return { ...call, tool, input: { patchText: call.patch } };
}
