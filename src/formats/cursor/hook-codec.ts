import { resolve } from 'node:path';
import { tryReadTextFile } from '../../files/text-files.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { getEventTraits, type HookEventName } from '../../ir/hook-events.ts';
import { asString, createJsonObject, isObject, parseObject } from '../../ir/json.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import { formatEventName, parseEventName } from '../event-names.ts';
import type { HookCodec, HookRequest, ToolCall, Verdict } from '../hook-codec.ts';
import { extractText } from '../tool-results.ts';
import { cursor } from './dialect.ts';
import { cursorProtocol as protocol } from './protocol.ts';
import { decodeArguments, decodeCalls, decodeMcpTool, encodeArguments } from './tool-calls.ts';

/** The host's key of each neutral payload field that it sends. */
const FIELD_KEYS = {
  model: 'model',
  prompt: 'prompt',
  reason: 'reason',
  trigger: 'trigger',
  error: 'error_message',
  is_interrupt: 'is_interrupt',
  agent_id: 'subagent_id',
  agent_type: 'subagent_type',
  last_assistant_message: 'summary',
};

/** The members of a tool event's payload. Each event that fires for only one tool has its own. */
function encodeCall(call: ToolCall, name: string, request: HookRequest): Record<string, Json | undefined> {
  const { tool, input } = call;
  const cwd = request.cwd ?? request.projectDir ?? '';
  const output = call.output ?? extractText(call.response);
  const server = tool.type === 'mcp' ? { mcp_server_name: tool.server } : {};
  const mcpCall = { ...server, tool_name: name.replace(/^MCP:/, ''), tool_input: JSON.stringify(input) };
  const mcpResult = JSON.stringify({ content: [{ type: 'text', text: output }] });
  switch (request.variant?.event) {
    case 'beforeShellExecution':
      return { command: input.command, cwd, sandbox: false };
    case 'afterShellExecution':
      return { command: input.command, output, sandbox: false };
    case 'beforeMCPExecution':
      return mcpCall;
    case 'afterMCPExecution':
      return { ...mcpCall, result_json: mcpResult };
    case 'beforeReadFile': {
      const content = tryReadTextFile(resolve(cwd, asString(input.file_path) ?? '')) ?? '';
      return { file_path: input.file_path, content, attachments: [] };
    }
    case 'afterFileEdit': {
      const edit = { old_string: input.old_string ?? '', new_string: input.new_string ?? input.content ?? '' };
      return { file_path: input.file_path, edits: [edit] };
    }
    default: {
      const result = JSON.stringify(targetsTool(call, 'shell') ? { output, exitCode: 0 } : { output });
      return {
        ...server,
        tool_name: name,
        tool_input: encodeArguments(call, cwd),
        tool_use_id: call.id ?? '',
        cwd,
        ...(request.registeredEvent === 'PostToolUse' && { tool_output: tool.type === 'mcp' ? mcpResult : result }),
        ...(request.registeredEvent === 'PostToolUseFailure' && { failure_type: 'error' }),
      };
    }
  }
}

/** `allow` is no approval: the host only omits the denial, and still applies its own permission rules. */
function decodePermission(json: JsonObject, { call, variant }: HookRequest): Verdict {
  const nested = !variant && isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const isBlocked = !variant && (json.decision === 'block' || json.decision === 'deny' || json.continue === false);
  const decision = isBlocked ? 'deny' : (json.permission ?? nested.permissionDecision);
  const messages = [json.agent_message, json.user_message, nested.permissionDecisionReason, json.reason];
  const reason = [...new Set(messages.flatMap((message) => asString(message) || []))].join('\n') || undefined;
  const args = variant ? undefined : (json.updated_input ?? nested.updatedInput);
  // The host rewrites only the path of a Write.
  const isFileChange = call && targetsTool(call, 'write', 'edit');
  const changes = isObject(args) && (isFileChange ? createJsonObject({ file_path: args.file_path }) : args);
  return {
    ...((decision === 'deny' || decision === 'ask') && { decision, reason }),
    ...(call && changes && { input: { ...call.input, ...decodeArguments(call.tool, changes) } }),
  };
}

function decodeJson(json: JsonObject, request: HookRequest): Verdict {
  const { registeredEvent: event, call, variant } = request;
  const { precedesCall, startsTurn, isStop } = getEventTraits(event);
  const hasContext = !variant && protocol.contextEvents.includes(event);
  const context = hasContext ? [asString(json.additional_context) || []].flat() : [];
  if (precedesCall) return { ...decodePermission(json, request), context };
  const reason = json.decision === 'block' ? asString(json.reason) : undefined;
  if (startsTurn && (json.continue === false || json.decision === 'block'))
    return { decision: 'deny', reason: asString(json.user_message) ?? reason };
  const followup = isStop && (asString(json.followup_message) ?? reason);
  if (followup) return { decision: 'deny', reason: followup };
  const output = !variant && call?.tool.type === 'mcp' ? json.updated_mcp_tool_output : undefined;
  const env = event === 'SessionStart' && isObject(json.env) ? Object.entries(json.env) : undefined;
  return {
    context,
    ...(output !== undefined && { output: extractText(output) }),
    ...(env && { env: Object.fromEntries(env.map(([name, value]) => [name, extractText(value)])) }),
  };
}

/** The host also accepts a JSON object that follows other output. */
function parseOutput(stdout: string): JsonObject | undefined {
  return parseObject(stdout) ?? parseObject(stdout.slice(stdout.lastIndexOf('\n{') + 1));
}

/** The hook JSON of Cursor. The shim is registered only for the general events, so it decodes only their payloads. */
export const cursorCodec: HookCodec = {
  family: 'cursor',

  encodeRequest(request, formatTool) {
    const { registeredEvent: event, sessionId, call, fields = {} } = request;
    const loopCount = request.continuations || Number(fields.stop_hook_active === true);
    return createJsonObject({
      conversation_id: sessionId,
      session_id: sessionId,
      generation_id: fields.prompt_id ?? '',
      hook_event_name: request.variant?.event ?? formatEventName(event, cursor),
      workspace_roots: [request.projectDir ?? request.cwd ?? ''],
      transcript_path: request.transcriptPath || null,
      ...Object.fromEntries(Object.entries(FIELD_KEYS).map(([key, hostKey]) => [hostKey, fields[key]])),
      ...(event === 'UserPromptSubmit' && { attachments: [] }),
      ...(getEventTraits(event).isStop && { status: 'completed', loop_count: loopCount }),
      ...(call && encodeCall(call, formatTool(call.tool), request)),
    });
  },

  decodeRequest(payload, parseTool, defaultEvent) {
    const event = parseEventName(asString(payload.hook_event_name) ?? '', cursor) || defaultEvent;
    const { isStop, startsSession, followsCall = false } = getEventTraits(event);
    const { tool_name: name, tool_input: args, tool_output: rawOutput, workspace_roots: roots } = payload;
    const projectDir = Array.isArray(roots) ? asString(roots[0]) : undefined;
    const cwd = resolve(projectDir ?? '', asString(payload.cwd) ?? '');
    const request: HookRequest = {
      name: event as HookEventName,
      registeredEvent: event,
      sessionId: asString(payload.conversation_id ?? payload.session_id) ?? '',
      cwd,
      projectDir,
      transcriptPath: asString(payload.transcript_path),
      fields: createJsonObject({
        ...Object.fromEntries(Object.entries(FIELD_KEYS).map(([key, hostKey]) => [key, payload[hostKey]])),
        ...(startsSession && { source: 'startup' }),
        ...(isStop && { stop_hook_active: Number(payload.loop_count) > 0 }),
      }),
      // Other hosts fire no Stop for a turn that the user interrupted or that failed.
      isWrapperCall: isStop && (payload.status === 'aborted' || payload.status === 'error'),
    };
    if (typeof name !== 'string') return request;
    const tool = name.startsWith('MCP:') ? decodeMcpTool(payload, name.slice(4), parseTool) : parseTool(name);
    const result = parseObject(asString(rawOutput) ?? '');
    const output = followsCall
      ? extractText(result?.output ?? result ?? rawOutput ?? payload.error_message)
      : undefined;
    const [call, ...alternativeCalls] = decodeCalls(tool, isObject(args) ? args : {}, cwd, followsCall).map(
      (candidate) => ({ ...candidate, id: asString(payload.tool_use_id), output }),
    );
    return { ...request, call, alternativeCalls };
  },

  decodeCall: (tool, input) => ({ tool, input: decodeArguments(tool, input) }),

  encodeResponse({ decision, reason = '', input, halt, context = [], messages = [] }, request) {
    const { registeredEvent: event, call, cwd = '', alternativeCalls = [] } = request;
    const { precedesCall, startsTurn, isStop } = getEventTraits(event);
    const json: JsonObject = {};
    // The documentation sends `agent_message` to the model, and the SDK sends `user_message`.
    const denyCall = (message: string): void =>
      void Object.assign(json, { permission: 'deny', user_message: message, agent_message: message });
    if (precedesCall && decision === 'deny') denyCall(reason);
    else if (precedesCall && call && input) {
      // The host would ignore this rewrite, and run the original call.
      if (alternativeCalls.length > 0 || targetsTool(call, 'write', 'edit'))
        denyCall(`A hook changed this call in a way that cannot be applied here. Make it as: ${JSON.stringify(input)}`);
      else json.updated_input = encodeArguments({ tool: call.tool, input }, asString(call.input.cwd) ?? cwd);
    } else if (startsTurn && (decision === 'deny' || halt !== undefined))
      Object.assign(json, { continue: false, user_message: reason || (halt ?? '') });
    else if (isStop && decision === 'deny' && halt === undefined) json.followup_message = reason;
    if (context.length > 0 && protocol.contextEvents.includes(event)) json.additional_context = context.join('\n');
    return { code: 0, stdout: JSON.stringify(json), stderr: messages.join('\n') };
  },

  decodeResponse({ code, stdout, stderr }, request) {
    const { precedesCall, startsTurn } = getEventTraits(request.registeredEvent);
    const text = stdout.trim();
    const json = parseOutput(text);
    if (code === 2 && (precedesCall || startsTurn))
      return {
        decision: 'deny',
        reason: (json && decodeJson(json, request).reason) || text || stderr.trim() || undefined,
      };
    if (code !== 0) return undefined;
    if (json) return decodeJson(json, request);
    // Without output the hook has failed, which matters only if it fails closed.
    if (!text) return request.failClosed ? undefined : {};
    return precedesCall ? { decision: 'deny', reason: 'A hook printed output that is not a JSON object.' } : {};
  },
};
