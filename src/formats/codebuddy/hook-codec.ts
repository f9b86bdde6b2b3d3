import { targetsTool } from '../../ir/builtin-tools.ts';
import { asString, isObject } from '../../ir/json.ts';
import type { Json, JsonObject, Tool } from '../../ir/types.ts';
import { CLAUDE_EVENT_FIELDS, ClaudeCodec } from '../claude/hook-codec.ts';
import type { HookRequest, ToolCall, Verdict } from '../hook-codec.ts';
import { extractText, splitExitCode } from '../tool-results.ts';

/** Removes what CodeBuddy adds to a result for the model: line numbers, and the id of a subagent. */
function decodeOutput({ tool, output = '' }: ToolCall): Partial<ToolCall> {
  const id = tool.type === 'builtin' && tool.id;
  if (id === 'read') return { output: output.match(/(?<=^ *\d+\u2192).*/gm)?.join('\n') ?? output };
  const match = id === 'agent' && /\n\n\[Agent ID: ([^\]\s]+)\]$/.exec(output);
  return match ? { output: output.slice(0, match.index), details: { agentId: match[1] ?? '' } } : {};
}

export class CodeBuddyCodec extends ClaudeCodec {
  protected override readonly commonFields = { agent_type: 'cli', client: 'CLI', version: '', generation_id: '' };
  protected override readonly textOutputTools = ['read', 'write', 'edit', 'agent', 'skill'] as const;
  protected override readonly requiresEventName = false;

  override encodeRequest(request: HookRequest, formatTool: (tool: Tool) => string): JsonObject {
    return { ...super.encodeRequest(request, formatTool), ...(request.call && { call_id: request.call.id ?? '' }) };
  }

  override decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const request = super.decodeRequest(payload, parseTool, defaultEvent);
    const { name, call, fields } = request;
    const wrapsMcp = payload.tool_name === 'DeferExecuteTool' && extractText(call?.input.toolName).startsWith('mcp__');
    if (wrapsMcp && name.includes('ToolUse')) request.isWrapperCall = true;
    if (call?.output !== undefined) Object.assign(call, decodeOutput(call));
    const response = isObject(call?.response) ? call.response : {};
    if (!call || name !== 'PostToolUse' || !(response.is_error === true || response.exitCode)) return request;
    // For a shell command, `error` contains only stderr.
    const error = response.exitCode
      ? `Exit code ${extractText(response.exitCode)}\n${extractText(response)}`
      : (asString(response.error) ?? extractText(response));
    Object.assign(call, { output: error, response: undefined });
    return { ...request, name: 'PostToolUseFailure', fields: { ...fields, error, is_interrupt: false } };
  }

  /** The Skill tool reads the name from `command` if `skill` is empty. */
  override decodeCall(tool: Tool, input: JsonObject): ToolCall {
    const { command, ...rest } = input;
    const skill = tool.type === 'builtin' && tool.id === 'skill' && asString(rest.skill || command)?.trim();
    return super.decodeCall(tool, skill ? { ...rest, skill } : input);
  }

  protected override getDefaultFields({ registeredEvent }: HookRequest): JsonObject {
    return CLAUDE_EVENT_FIELDS[registeredEvent] ?? {};
  }

  /** PostToolUse also reports failed calls, and the response of a shell command has its exit code. */
  protected override encodeOutput(call: ToolCall, request: HookRequest): Json {
    const isShell = targetsTool(call, 'shell');
    const response = super.encodeOutput(call, request);
    if (request.name === 'PostToolUse') return isShell && isObject(response) ? { exitCode: 0, ...response } : response;
    const error = extractText(response);
    const { exitCode, output } = splitExitCode(error);
    return { is_error: true, error, ...(isShell && { exitCode, stdout: output, stderr: '' }) };
  }

  /** A reason in `stdout` takes precedence over `stderr`. */
  protected override decodeBlockingExit(stdout: JsonObject | string, stderr: string, request: HookRequest): Verdict {
    const reason = isObject(stdout) ? (this.decodeJson(stdout, request).reason ?? stdout.reason) : stdout;
    return super.decodeBlockingExit(stdout, asString(reason) || stderr, request);
  }
}
