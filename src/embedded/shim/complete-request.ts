// Adds to a request what the hook's source host would give it and the running host does not.
import { existsSync } from 'node:fs';
import type { HookRequest } from '../../formats/hook-codec.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { asString } from '../../ir/json.ts';
import type { JsonObject } from '../../ir/types.ts';
import type { ShimDescriptor, ShimEntry } from '../../polyfills/shim.ts';
import { readOriginalFiles } from '../../runtime/hooks/original-files.ts';
import type { HookEvent, ToolCall } from '../../runtime/hooks/types.ts';
import { decodeRequest } from './decode-request.ts';
import type { ShimState } from './state.ts';
import { readResponsesTranscript } from './transcript.ts';

export interface EntryContext {
  descriptor: ShimDescriptor;
  key: string;
  entry: ShimEntry;
  state: ShimState;
  projectDir: string;
}

function getSnapshotName({ call, sessionId }: HookRequest, key: string): string {
  return `files-${key}-${sessionId}-${call?.id}.json`;
}

/** Stores the files that the call is about to change, for `completeRequest` after the call. */
export function storeOriginalFiles(request: HookRequest, { key, state, projectDir }: EntryContext): void {
  const { call, cwd = projectDir } = request;
  if (call) state.write(getSnapshotName(request, key), JSON.stringify(readOriginalFiles(call, cwd)));
}

function getPromptName({ sessionId }: HookRequest, key: string): string {
  return `prompt-${key}-${sessionId}`;
}

/** Stores the submitted prompt, for `completeRequest` at the end of the turn. */
export function storePrompt(request: HookRequest, { key, state }: EntryContext): void {
  state.write(getPromptName(request, key), asString(request.fields?.prompt) ?? '');
}

function addOriginalFiles(call: ToolCall, request: HookRequest, context: EntryContext): ToolCall {
  const { entry, key, state, projectDir } = context;
  if (!getEventTraits(request.name).followsCall) return call;
  if (call.tool.type === 'builtin' && call.tool.id === 'read')
    return { ...call, originals: readOriginalFiles(call, request.cwd ?? projectDir) };
  const [snapshot] = entry.snapshots ? state.take(getSnapshotName(request, key)) : [];
  return snapshot ? { ...call, originals: JSON.parse(snapshot) } : call;
}

/** Rewrites a leading command, such as `$kit:plan`, to what the user would type on the source host. */
function restoreTypedCommand(prompt: string, { descriptor: { host, names }, entry }: EntryContext): string {
  const [hostPrefix = '/', sourcePrefix = '/'] = [host, entry.hook.protocol].map(
    (format) => HOSTS[format].protocol.quirks.commandPrefix,
  );
  const [name = ''] = (prompt.startsWith(hostPrefix) && /^[\w.:-]+(?!\S)/.exec(prompt.slice(hostPrefix.length))) || [];
  const sourceName = Object.hasOwn(names, name) ? names[name] : name.includes(':') && name;
  return sourceName ? sourcePrefix + sourceName + prompt.slice(hostPrefix.length + name.length) : prompt;
}

/** Returns the path of the converted transcript, or `path` if the host has not written that file. */
function convertTranscript(path: string, isSidechain: boolean, request: HookRequest, context: EntryContext): string {
  const { descriptor, key, state, projectDir } = context;
  const { sessionId, cwd = projectDir, fields } = request;
  if (!existsSync(path)) return path;
  const decodeCall = (name: string, input: JsonObject): ToolCall =>
    decodeRequest({ tool_name: name, tool_input: input }, descriptor, 'PreToolUse').call as ToolCall;
  const name = [key, sessionId, asString(fields?.agent_id), isSidechain && 'agent'].filter(Boolean).join('-');
  return state.write(`${name}.jsonl`, readResponsesTranscript(path, { sessionId, cwd, isSidechain, decodeCall }));
}

export function completeRequest(request: HookRequest, context: EntryContext): Partial<HookEvent> {
  const { call, transcriptPath = '' } = request;
  const { transcript } = context.entry;
  const fields = { ...request.fields };
  if (context.entry.storesPrompt) fields.prompt = context.state.read(getPromptName(request, context.key)) ?? '';
  if (typeof fields.prompt === 'string') fields.prompt = restoreTypedCommand(fields.prompt, context);
  if (transcript && typeof fields.agent_transcript_path === 'string')
    fields.agent_transcript_path = convertTranscript(fields.agent_transcript_path, true, request, context);
  let convertedPath: string | undefined;
  const getTranscriptPath = (): string =>
    (convertedPath ??= convertTranscript(transcriptPath, false, request, context));
  return {
    fields,
    ...(call && { call: addOriginalFiles(call, request, context) }),
    ...(transcript && { transcriptPath: getTranscriptPath }),
  };
}
