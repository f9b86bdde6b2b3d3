import { targetsTool } from '../../ir/builtin-tools.ts';
import { asString } from '../../ir/json.ts';
import type { JsonObject, Tool } from '../../ir/types.ts';
import { ClaudeCodec } from '../claude/hook-codec.ts';
import type { HookRequest, HookResponse, ToolCall, Verdict } from '../hook-codec.ts';
import { createPatch } from '../patch.ts';
import { extractText } from '../tool-results.ts';
import { isTerminalRequested } from './transcript.ts';

const DEFAULT_AGENT = 'general-purpose';

/** A plugin's agent that is not installed as a role is selected by mentioning its skill. */
function inferAgentType(message: string): string {
  return /^\$([\w.-]+:[\w.-]+)/.exec(message)?.[1] ?? DEFAULT_AGENT;
}

/** The task is either `message` or the list `items`. */
function decodeAgentInput({ message, agent_type: role, ...rest }: JsonObject): JsonObject {
  const prompt = asString(message) ?? extractText(rest.items);
  const agentType = role && role !== 'default' ? role : inferAgentType(prompt);
  return { description: '', ...rest, prompt, subagent_type: agentType };
}

function encodeAgentInput({
  prompt,
  subagent_type: agentType,
  description: _description,
  agent_type: _ignoredRole,
  ...rest
}: JsonObject): JsonObject {
  const message = asString(prompt) ?? '';
  return { ...rest, message, ...(agentType && agentType !== inferAgentType(message) && { agent_type: agentType }) };
}

export class CodexCodec extends ClaudeCodec {
  readonly isTerminalRequested = isTerminalRequested;
  protected override readonly commonFields = { model: '', turn_id: '' };
  protected override readonly textOutputTools = ['shell', 'write', 'edit', 'agent'] as const;
  protected override readonly readsJsonOnFailure = false;

  /** `cwd` is the call's directory, not the project's. A patch that a shell command applies has `workspace_cwd`. */
  override decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const request = super.decodeRequest(payload, parseTool, defaultEvent);
    return { ...request, cwd: asString(payload.workspace_cwd) ?? request.cwd, projectDir: undefined };
  }

  override decodeCall(tool: Tool, input: JsonObject): ToolCall {
    if (targetsTool({ tool }, 'agent')) return { tool, input: decodeAgentInput(input) };
    const patch = targetsTool({ tool }, 'edit', 'write') ? asString(input.command) : undefined;
    return { ...super.decodeCall(tool, input), ...(patch !== undefined && { patch }) };
  }

  /** On PreToolUse, `allow` only marks a rewrite. PermissionRequest cannot rewrite, so the user decides. */
  override encodeResponse(verdict: Verdict, request: HookRequest): HookResponse {
    let { decision } = verdict;
    if (decision !== 'deny' && request.registeredEvent === 'PreToolUse') decision = verdict.input && 'allow';
    else if (decision !== 'deny' && verdict.input) decision = undefined;
    const input = verdict.input && targetsTool(request.call, 'agent') ? encodeAgentInput(verdict.input) : verdict.input;
    return super.encodeResponse({ ...verdict, decision, input }, request);
  }

  /** Exit code 2 blocks only with a reason on standard error. Without one, the hook has failed. */
  override decodeResponse(response: HookResponse, request: HookRequest): Verdict | undefined {
    return response.code === 2 && response.stderr.trim() === '' ? undefined : super.decodeResponse(response, request);
  }

  /** Scripts detect Codex by a `turn_id` that is not empty. */
  protected override getDefaultFields({ registeredEvent, fields, sessionId }: HookRequest): JsonObject {
    const turnId = asString(fields?.prompt_id) ?? sessionId;
    return { turn_id: turnId, ...(registeredEvent === 'Stop' && { last_assistant_message: '' }) };
  }

  protected override encodeInput(call: ToolCall): JsonObject {
    if (targetsTool(call, 'agent')) return encodeAgentInput(call.input);
    const patch = call.patch ?? createPatch(call);
    return patch === undefined ? call.input : { command: patch };
  }

  protected override decodeJson(json: JsonObject, request: HookRequest): Verdict {
    const { registeredEvent, call } = request;
    const verdict = super.decodeJson(json, request);
    const sentInput = call && this.encodeInput(call);
    // A patch that the hook returns unchanged is not a rewrite.
    if (sentInput !== call?.input && JSON.stringify(verdict.input) === JSON.stringify(sentInput)) delete verdict.input;
    if (verdict.input && targetsTool(call, 'agent')) verdict.input = decodeAgentInput(verdict.input);
    if (registeredEvent !== 'PreToolUse') return verdict;
    if (verdict.decision !== 'allow') return { ...verdict, input: undefined };
    return { ...verdict, decision: undefined, reason: undefined };
  }
}
