import { existsSync, readFileSync } from 'node:fs';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { getEventTraits, type HookEventName } from '../../ir/hook-events.ts';
import { asString, createJsonObject, isObject, parseObject } from '../../ir/json.ts';
import type { JsonObject, Tool } from '../../ir/types.ts';
import type { HookCodec, HookRequest, HookResponse, ToolCall, Verdict } from '../hook-codec.ts';
import { extractText, splitExitCode } from '../tool-results.ts';
import { copilotProtocol as protocol } from './protocol.ts';
import { decodeArguments, encodeArguments, listEquivalentCalls, splitMcpName } from './tool-calls.ts';

/** The host submits a Stop hook's reason as a prompt. The prefix tells prompt hooks that the user did not write it. */
export const CONTINUATION_PREFIX = 'Stop hook feedback:\n';
/** The last line of a shell command's result. */
export const SHELL_FOOTER = /\n?<shellId: \S+ completed with exit code (\d+)>$/;

/** The camelCase key of each neutral payload field that the host sends. */
const FIELD_KEYS = {
  source: 'source',
  reason: 'reason',
  prompt: 'prompt',
  error: 'error',
  trigger: 'trigger',
  custom_instructions: 'customInstructions',
  stop_hook_active: 'stop_hook_active',
  last_assistant_message: 'response',
  agent_id: 'agentId',
  agent_type: 'agentType',
  notification_type: 'notification_type',
  message: 'message',
  title: 'title',
};
/** The keys of a PascalCase payload that are not the snake_case form of the camelCase key. */
const PASCAL_CASE_KEYS: Record<string, string> = { toolArgs: 'tool_input', response: 'last_assistant_message' };

function toSnakeCase(payload: JsonObject): JsonObject {
  const convertKey = (key: string): string =>
    PASCAL_CASE_KEYS[key] ?? key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(
    Object.entries(payload).map(([key, value]) => [
      convertKey(key),
      key === 'toolResult' && isObject(value) ? toSnakeCase(value) : value,
    ]),
  );
}

function encodeCall(call: ToolCall, toolName: string, { name, registeredEvent, fields }: HookRequest): JsonObject {
  if (registeredEvent === 'PermissionRequest') return { toolName, toolInput: call.input, permissionSuggestions: [] };
  const encoded = { toolName, toolArgs: encodeArguments(call) };
  if (registeredEvent !== 'PostToolUse') return encoded;
  const text = call.output ?? extractText(call.response ?? fields?.error);
  const { output, exitCode } = name === 'PostToolUse' ? { output: text, exitCode: 0 } : splitExitCode(text);
  const textResultForLlm = targetsTool(call, 'shell', 'powershell')
    ? `${output}\n<shellId: 0 completed with exit code ${exitCode}>`
    : text;
  return { ...encoded, toolResult: { resultType: 'success', textResultForLlm } };
}

/** Returns the calls that the payload may stand for. PermissionRequest names an MCP tool `server/tool`. */
function decodeCalls(payload: JsonObject, name: string, parseTool: (name: string) => Tool): ToolCall[] {
  const cwd = asString(payload.cwd) ?? '';
  const args = payload.toolArgs ?? payload.toolInput;
  // Earlier releases send the arguments as JSON text.
  const parsed = isObject(args) ? args : (parseObject(asString(args) ?? '') ?? {});
  const tool = parseTool(name === 'read' ? 'view' : name.replace('/', '-'));
  if (name === 'apply_patch') return [{ tool, input: {}, patch: asString(parsed.input ?? parsed.patch ?? args) ?? '' }];
  const mcpTools = tool.type === 'other' ? splitMcpName(tool.name, cwd) : [];
  if (mcpTools.length > 0) return mcpTools.map((mcpTool) => ({ tool: mcpTool, input: parsed }));
  // The host builds `toolInput` itself, partly with neutral keys.
  const neutralArgs = payload.toolArgs === undefined ? parsed : {};
  return listEquivalentCalls({ tool, input: { ...neutralArgs, ...decodeArguments(tool, parsed, cwd) } });
}

/** The payload of a Stop event omits the model's last response, but the session's event log at `path` has it. */
function readLastResponse(path: string | undefined): string {
  const lines = path && existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  const line = lines.findLast((candidate) => parseObject(candidate)?.type === 'assistant.message');
  const { data } = parseObject(line ?? '') ?? {};
  return (isObject(data) && asString(data.content)) || '';
}

/** A payload names no event, and one command of the shim may be registered for two. */
function inferEvent({ toolName, toolResult }: JsonObject, defaultEvent: string): HookEventName {
  const { precedesCall, followsCall } = getEventTraits(defaultEvent);
  if (followsCall) return toolResult === undefined ? 'PostToolUseFailure' : 'PostToolUse';
  return precedesCall && toolName === undefined ? 'UserPromptSubmit' : (defaultEvent as HookEventName);
}

function decodePermission(json: JsonObject, { call, variant }: HookRequest): Verdict {
  const nested = variant && isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const { permissionDecision: decision, permissionDecisionReason: reason, ...rest } = { ...nested, ...json };
  const args = rest.modifiedArgs ?? rest.updatedInput;
  const context = asString(rest.additionalContext);
  return {
    ...((decision === 'allow' || decision === 'ask' || decision === 'deny') && { decision, reason: asString(reason) }),
    ...(call && isObject(args) && { input: decodeArguments(call.tool, args) }),
    ...(context && { context: [context] }),
  };
}

function decodeJson(json: JsonObject, request: HookRequest): Verdict {
  const { registeredEvent: event } = request;
  if (event === 'PreToolUse') return decodePermission(json, request);
  if (event === 'PermissionRequest') {
    const { behavior: decision, message } = json;
    return decision === 'allow' || decision === 'deny' ? { decision, reason: asString(message) } : {};
  }
  const context = protocol.contextEvents.includes(event) ? [asString(json.additionalContext) || []].flat() : [];
  const reason = asString(json.reason);
  const isBlocked = json.decision === 'block';
  if (event !== 'PostToolUse')
    return { context, ...(isBlocked && protocol.blockingEvents.includes(event) && { decision: 'deny', reason }) };
  const modified = isObject(json.modifiedResult) ? asString(json.modifiedResult.textResultForLlm) : undefined;
  return { context, output: isBlocked ? `Tool result blocked: ${reason ?? ''}` : modified };
}

/** The hook JSON of Copilot CLI. The shim is registered under the camelCase names, so it decodes only that form. */
export const copilotCodec: HookCodec = {
  family: 'copilot',

  encodeRequest(request, formatTool) {
    const { registeredEvent: event, call, fields = {}, variant } = request;
    const isPascalCase = variant !== undefined && event !== 'PermissionRequest';
    const toolName = call ? formatTool(call.tool) : '';
    const payload = createJsonObject({
      sessionId: request.sessionId,
      timestamp: isPascalCase ? new Date().toISOString() : Date.now(),
      cwd: request.cwd ?? request.projectDir,
      ...Object.fromEntries(Object.entries(FIELD_KEYS).map(([key, hostKey]) => [hostKey, fields[key]])),
      ...(event === 'SessionStart' && { source: fields.source === 'resume' ? 'resume' : 'new' }),
      ...(event.startsWith('Subagent') && { agentName: fields.agent_type }),
      ...(getEventTraits(event).isStop && { transcriptPath: request.transcriptPath, stopReason: 'end_turn' }),
      ...(call &&
        encodeCall(call, (isPascalCase ? protocol.matcherAliases[toolName]?.[0] : undefined) ?? toolName, request)),
    });
    return isPascalCase ? { hook_event_name: event, ...toSnakeCase(payload) } : payload;
  },

  decodeRequest(payload, parseTool, defaultEvent) {
    const { toolName, toolResult, error, parentAgentId } = payload;
    const event = inferEvent(payload, defaultEvent);
    const { startsSession, startsTurn, endsTurn } = getEventTraits(event);
    const fields = createJsonObject(
      Object.fromEntries(Object.entries(FIELD_KEYS).map(([key, hostKey]) => [key, payload[hostKey]])),
    );
    if (startsSession && fields.source === 'new') fields.source = 'startup';
    if (endsTurn && !parentAgentId) fields.last_assistant_message = readLastResponse(asString(payload.transcriptPath));
    const isContinuation = asString(payload.prompt)?.startsWith(CONTINUATION_PREFIX);
    const request: HookRequest = {
      name: event,
      registeredEvent: event,
      sessionId: asString(parentAgentId ?? payload.sessionId) ?? '',
      cwd: asString(payload.cwd),
      transcriptPath: asString(payload.transcriptPath),
      fields,
      isWrapperCall: (startsTurn || endsTurn) && (parentAgentId !== undefined || isContinuation),
    };
    if (typeof toolName !== 'string') return request;
    const calls = decodeCalls(payload, toolName, parseTool);
    let output = asString(isObject(toolResult) ? toolResult.textResultForLlm : error);
    const exitCode = targetsTool(calls[0], 'shell', 'powershell') ? SHELL_FOOTER.exec(output ?? '')?.[1] : undefined;
    if (exitCode !== undefined) output = output?.replace(SHELL_FOOTER, '');
    if (Number(exitCode) > 0) {
      request.name = 'PostToolUseFailure';
      fields.error = output = `Exit code ${exitCode}\n${output}`;
    }
    const [call, ...alternativeCalls] = calls.map((candidate) => ({ ...candidate, output }));
    return { ...request, call, alternativeCalls };
  },

  decodeCall: (tool, input) => ({ tool, input: decodeArguments(tool, input) }),

  /** `allow` is never written, because the host lets it override the user's own deny rules. */
  encodeResponse({ decision, reason = '', input, output, halt, context = [], messages = [] }, request): HookResponse {
    const { registeredEvent: event, call } = request;
    const { startsTurn, endsTurn, isStop } = getEventTraits(event);
    const json: JsonObject = {};
    if (event === 'PreToolUse') {
      if (decision === 'deny' || decision === 'ask')
        Object.assign(json, { permissionDecision: decision, permissionDecisionReason: reason });
      if (call && input) json.modifiedArgs = encodeArguments({ tool: call.tool, input });
    } else if (event === 'PermissionRequest') {
      if (decision === 'deny') Object.assign(json, { behavior: 'deny', message: reason });
    } else if (halt !== undefined && startsTurn) Object.assign(json, { decision: 'block', reason: halt });
    else if (decision === 'deny' && !(isStop && halt !== undefined))
      Object.assign(json, { decision: 'block', reason: endsTurn ? CONTINUATION_PREFIX + reason : reason });
    if (output !== undefined) json.modifiedResult = { resultType: 'success', textResultForLlm: extractText(output) };
    if (context.length > 0 && protocol.contextEvents.includes(event)) json.additionalContext = context.join('\n');
    return { code: 0, stdout: Object.keys(json).length > 0 ? JSON.stringify(json) : '', stderr: messages.join('\n') };
  },

  decodeResponse({ code, stdout, stderr }, request) {
    const json = parseObject(stdout.trim());
    const verdict = json ? decodeJson(json, request) : {};
    if (code === 0) return verdict;
    const { precedesCall, canForbidCall } = getEventTraits(request.registeredEvent);
    // Before a tool call, every failure except a timeout is a denial.
    const isDenial = precedesCall || (canForbidCall && code === 2);
    return isDenial ? { decision: 'deny', reason: verdict.reason ?? (stderr.trim() || undefined) } : undefined;
  },
};
