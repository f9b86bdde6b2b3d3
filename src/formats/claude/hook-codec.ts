import { targetsTool } from '../../ir/builtin-tools.ts';
import { getEventTraits, type HookEventName } from '../../ir/hook-events.ts';
import { asString, createJsonObject, isObject, parseObject } from '../../ir/json.ts';
import type { Json, JsonObject, Tool, ToolId } from '../../ir/types.ts';
import type { HookCodec, HookRequest, HookResponse, ToolCall, Verdict } from '../hook-codec.ts';
import type { Protocol } from '../protocol.ts';
import { buildToolResponse, extractText } from '../tool-results.ts';

const ENVELOPE_KEY = /^(?:session_id|transcript_path|cwd|hook_event_name|tool_(?:name|input|use_id|response))$/;
const STOP_FIELDS = { last_assistant_message: '', background_tasks: [], session_crons: [] };
export const CLAUDE_EVENT_FIELDS: Record<string, JsonObject> = {
  PermissionRequest: { permission_suggestions: [] },
  PostToolUseFailure: { error: '', is_interrupt: false },
  Stop: STOP_FIELDS,
  SubagentStop: STOP_FIELDS,
};

/** Claude Code's hook JSON. Hosts that derive from it override the members in which they differ. */
export class ClaudeCodec implements HookCodec {
  readonly family: string = 'claude';
  protected readonly protocol: Protocol;
  /** Defaults for fields of every payload. Decoding omits a field that has its default value. */
  protected readonly commonFields: JsonObject = {};
  /** Tools whose `tool_response` is plain text. */
  protected readonly textOutputTools: readonly ToolId[] = [];
  /** JSON output also applies when the exit code is not 0. */
  protected readonly readsJsonOnFailure: boolean = true;
  /** `hookSpecificOutput` applies only if its `hookEventName` names the event. */
  protected readonly requiresEventName: boolean = true;
  /** The host's name of each neutral permission mode that it names differently. */
  protected readonly permissionModes: ReadonlyMap<string, string> = new Map();

  constructor(protocol: Protocol) {
    this.protocol = protocol;
  }

  encodeRequest(request: HookRequest, formatTool: (tool: Tool) => string): JsonObject {
    const { registeredEvent, call, fields } = request;
    const mode = asString(fields?.permission_mode) ?? 'default';
    return createJsonObject({
      session_id: request.sessionId,
      transcript_path: request.transcriptPath ?? '',
      cwd: request.cwd ?? request.projectDir,
      hook_event_name: registeredEvent,
      ...this.commonFields,
      ...this.getDefaultFields(request),
      ...fields,
      permission_mode: this.permissionModes.get(mode) ?? mode,
      ...(call && { tool_name: formatTool(call.tool), tool_input: this.encodeInput(call), tool_use_id: call.id ?? '' }),
      ...(call && registeredEvent === 'PostToolUse' && { tool_response: this.encodeOutput(call, request) }),
    });
  }

  decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const { tool_name: toolName, tool_input: input, tool_response: response } = payload;
    const name = (asString(payload.hook_event_name) ?? defaultEvent) as HookEventName;
    const isField = ([key, value]: [string, Json]): boolean =>
      !ENVELOPE_KEY.test(key) && this.commonFields[key] !== value;
    const [mode] = [...this.permissionModes].find(([, hostMode]) => hostMode === payload.permission_mode) ?? [];
    const request: HookRequest = {
      name,
      registeredEvent: name,
      sessionId: asString(payload.session_id) ?? '',
      cwd: asString(payload.cwd),
      projectDir: asString(payload.cwd),
      transcriptPath: asString(payload.transcript_path),
      fields: Object.fromEntries(
        Object.entries(mode ? { ...payload, permission_mode: mode } : payload).filter(isField),
      ),
    };
    if (typeof toolName !== 'string') return request;
    const call = this.decodeCall(parseTool(toolName), isObject(input) ? input : {});
    const isText =
      typeof response === 'string' && (call.tool.type !== 'builtin' || targetsTool(call, ...this.textOutputTools));
    Object.assign(call, { id: asString(payload.tool_use_id) }, isText ? { output: response } : { response });
    if (name === 'PostToolUseFailure') call.output = asString(payload.error);
    return { ...request, call };
  }

  decodeCall(tool: Tool, input: JsonObject): ToolCall {
    return { tool, input: { ...input } };
  }

  encodeResponse(verdict: Verdict, { registeredEvent: event, call, background }: HookRequest): HookResponse {
    const { contextEvents, replacesOutput, quirks } = this.protocol;
    const { decision, reason = '', input, output, halt, context = [], messages = [] } = verdict;
    const json: JsonObject = halt === undefined ? {} : { continue: false, ...(halt && { stopReason: halt }) };
    const specific: JsonObject = {};
    const createResponse = (code: number, stderr = ''): HookResponse => {
      if (Object.keys(specific).length > 0) json.hookSpecificOutput = { hookEventName: event, ...specific };
      return { code, stdout: Object.keys(json).length > 0 ? JSON.stringify(json) : '', stderr };
    };
    if (decision === 'deny' && background) return { code: 2, stdout: '', stderr: reason };
    if (decision === 'deny' && event === 'PreToolUse' && (quirks.losesOutputOnExit || quirks.assumed)) {
      const stderr = [reason, ...context].join('\n');
      // If stdout has JSON, CodeBuddy reads the reason from it.
      if (halt !== undefined) Object.assign(specific, { permissionDecision: 'deny', permissionDecisionReason: stderr });
      return createResponse(2, stderr);
    }
    if (event === 'PreToolUse') {
      if (decision) specific.permissionDecision = decision;
      if (decision && reason) specific.permissionDecisionReason = reason;
      if (input) specific.updatedInput = input;
    } else if (event === 'PermissionRequest') {
      if (decision === 'deny') specific.decision = { behavior: 'deny', message: reason };
      if (decision === 'allow') specific.decision = { behavior: 'allow', ...(input && { updatedInput: input }) };
    } else if (decision === 'deny') Object.assign(json, { decision: 'block', reason });

    if (output !== undefined && call) {
      if (replacesOutput === 'block') Object.assign(json, { decision: 'block', reason: extractText(output) });
      if (replacesOutput === 'text') specific.updatedToolOutput = extractText(output);
      if (replacesOutput === 'shaped')
        specific.updatedToolOutput = typeof output === 'string' ? buildToolResponse(call, output) : output;
    }
    if (context.length > 0 && contextEvents.includes(event)) specific.additionalContext = context.join('\n');
    if (messages.length > 0) json.systemMessage = messages.join('\n');
    return createResponse(0);
  }

  decodeResponse({ code, stdout, stderr }: HookResponse, request: HookRequest): Verdict | undefined {
    const text = stdout.trim();
    const json = text.startsWith('{') ? parseObject(text) : undefined;
    if (code === 2) return this.decodeBlockingExit(json ?? text, stderr.trim(), request);
    if (json && (code === 0 || this.readsJsonOnFailure)) return this.decodeJson(json, request);
    if (code !== 0) return undefined;
    return text && this.protocol.plainContextEvents.includes(request.registeredEvent) ? { context: [text] } : {};
  }

  /** Returns the fields that the payload has unless the running host supplies a value. */
  protected getDefaultFields({ registeredEvent, projectDir = '' }: HookRequest): JsonObject {
    return { session_root_dir: projectDir, ...CLAUDE_EVENT_FIELDS[registeredEvent] };
  }

  protected encodeInput(call: ToolCall): JsonObject {
    return call.input;
  }

  protected encodeOutput(call: ToolCall, { name, fields }: HookRequest): Json {
    const text = call.output ?? extractText(call.response ?? fields?.error);
    if (name === 'PostToolUseFailure' || targetsTool(call, ...this.textOutputTools)) return text;
    return call.response ?? buildToolResponse(call, text);
  }

  /** Exit code 2 blocks. JSON in `stdout` also applies if `readsJsonOnFailure` is set, but cannot allow anything. */
  protected decodeBlockingExit(stdout: JsonObject | string, stderr: string, request: HookRequest): Verdict {
    const parsed = isObject(stdout) ? this.decodeJson(stdout, request) : {};
    const { decision, halt, context, output, messages = [] }: Verdict = this.readsJsonOnFailure ? parsed : {};
    const reason = (decision === 'deny' && parsed.reason) || stderr || parsed.reason;
    const canBlock = this.protocol.blockingEvents.includes(request.registeredEvent) || request.background === 'rewake';
    if (decision === 'deny' || canBlock)
      return { halt, context, output, messages, ...this.createDenial(request, reason) };
    return { halt, context, output, messages: reason ? [...messages, reason] : messages };
  }

  protected decodeJson(json: JsonObject, request: HookRequest): Verdict {
    const { registeredEvent: event, call, background } = request;
    const { contextEvents, blockingEvents, contextContinues, replacesOutput } = this.protocol;
    const { canForbidCall, isStop, hasOutput } = getEventTraits(event);
    const declared = isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
    const specific = this.requiresEventName && declared.hookEventName !== event ? {} : declared;
    const verdict = canForbidCall ? this.decodePermission(event, json, specific) : {};
    const applyDenial = (reason?: string): void => void Object.assign(verdict, this.createDenial(request, reason));

    const context = this.listContext(specific, json).flatMap((text) => asString(text) || []);
    if (contextEvents.includes(event)) verdict.context = context;
    const isBlocked = json.decision === 'block' && blockingEvents.includes(event);
    const canContinue = contextContinues === 'always' || (contextContinues === 'flagged' && json.continue === true);
    const feedback = isStop && !background && canContinue ? context : [];
    if (isBlocked || feedback.length > 0)
      applyDenial([isBlocked && asString(json.reason), ...feedback].filter(Boolean).join('\n') || undefined);
    if (json.continue === false) {
      const effects = this.getStopEffects(event);
      const reason = asString(json.stopReason ?? json.reason) || undefined;
      if (effects.includes('deny')) applyDenial(reason);
      if (effects.includes('halt')) verdict.halt = reason ?? '';
    }
    const isMcp = call?.tool.type === 'mcp';
    const output = specific.updatedToolOutput ?? (isMcp ? specific.updatedMCPToolOutput : undefined);
    const isAccepted =
      replacesOutput === 'text' || (replacesOutput === 'shaped' && (isMcp || typeof output !== 'string'));
    if (hasOutput && isAccepted) verdict.output = output ?? undefined;
    return { ...verdict, messages: [asString(json.systemMessage) || []].flat() };
  }

  protected listContext(specific: JsonObject, _json: JsonObject): (Json | undefined)[] {
    return [specific.additionalContext];
  }

  private decodePermission(event: string, json: JsonObject, specific: JsonObject): Verdict {
    const isRequest = event === 'PermissionRequest';
    const fields = isRequest ? (isObject(specific.decision) ? specific.decision : {}) : specific;
    const name = isRequest ? fields.behavior : (fields.permissionDecision ?? (json.decision === 'approve' && 'allow'));
    const isAsk = (name === 'ask' || name === 'defer') && this.protocol.supportsAsk;
    const decision = name === 'allow' || name === 'deny' ? name : isAsk && 'ask';
    const reason = asString(fields.permissionDecisionReason ?? fields.message ?? json.reason) || undefined;
    return {
      ...(decision && { decision, reason }),
      ...(isObject(fields.updatedInput) && { input: fields.updatedInput }),
      ...(decision === 'deny' && fields.interrupt === true && { halt: reason ?? '' }),
    };
  }

  private createDenial({ registeredEvent }: HookRequest, reason?: string): Verdict {
    const replacesOutput = registeredEvent === 'PostToolUse' && this.protocol.replacesOutput === 'block';
    return { decision: 'deny', reason, ...(replacesOutput && { output: reason }) };
  }

  /** Returns the effects of `continue: false` on `event`. */
  private getStopEffects(event: string): Protocol['stopBeforeTool'] {
    const { stopBeforeTool, replacesOutput, quirks } = this.protocol;
    if (event === 'PreToolUse') return stopBeforeTool;
    if (event !== 'PostToolUse' || !quirks.continuesAfterTool) return ['halt'];
    return replacesOutput === 'block' ? ['deny'] : [];
  }
}
