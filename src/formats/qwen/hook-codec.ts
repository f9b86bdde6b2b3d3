import { targetsTool } from '../../ir/builtin-tools.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isObject, parseObject } from '../../ir/json.ts';
import type { Json, JsonObject, Tool } from '../../ir/types.ts';
import { ClaudeCodec } from '../claude/hook-codec.ts';
import { createToolResponse, extractModelText } from '../gemini/tool-results.ts';
import type { HookRequest, HookResponse, ToolCall, Verdict } from '../hook-codec.ts';
import { applyShellDirectory } from '../tool-arguments.ts';
import { extractText } from '../tool-results.ts';

const OUTPUT_LABEL = 'Output (stdout and stderr combined): ';
const SHELL_RESULT =
  /^(?:Executed Command: .*\n)?Directory: .*\nOutput \(stdout and stderr combined\): ([^]*)\nExecution Error: .*\nExit Code: (\d+)/;

/** Splits Qwen Code's description of a finished command. Returns undefined for other text. */
export function parseShellResult(text: string): { output: string; exitCode: number } | undefined {
  const [, output, exitCode] = SHELL_RESULT.exec(text) ?? [];
  return output === undefined ? undefined : { output: output.replace(/^\(empty\)$/, ''), exitCode: Number(exitCode) };
}

/** It has Claude Code's events and responses, with tool results of its own and no variable for the plugin root. */
export class QwenCodec extends ClaudeCodec {
  override readonly family = 'qwen';
  protected override readonly requiresEventName = false;
  protected override readonly permissionModes = new Map(
    Object.entries({ acceptEdits: 'auto_edit', bypassPermissions: 'yolo' }),
  );

  override decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const request = applyShellDirectory(super.decodeRequest(payload, parseTool, defaultEvent), 'directory');
    const { call, name, fields = {} } = request;
    if (!call || !getEventTraits(name).followsCall) return request;
    const text = call.output ?? extractModelText(call.response);
    const { output, exitCode } = (targetsTool(call, 'shell') && parseShellResult(text)) || {
      output: text,
      exitCode: 0,
    };
    Object.assign(call, { output: exitCode ? `Exit code ${exitCode}\n${output}` : output, response: undefined });
    // The host names a subagent after its type and the call that started it.
    if (targetsTool(call, 'agent'))
      call.details = { agentId: `${extractText(call.input.subagent_type)}-${extractText(fields.tool_call_id)}` };
    if (getEventTraits(name).hasError) fields.error = call.output ?? '';
    return request;
  }

  override encodeResponse(verdict: Verdict, request: HookRequest): HookResponse {
    const { decision, reason, halt } = verdict;
    // A denial would let the turn continue. Alone, `continue: false` also stops the call, with its reason as the result.
    const haltsCall = halt !== undefined && decision === 'deny' && getEventTraits(request.registeredEvent).precedesCall;
    const response = super.encodeResponse(
      haltsCall
        ? { ...verdict, decision: undefined, halt: [...new Set([reason, halt])].filter(Boolean).join('\n') }
        : verdict,
      request,
    );
    const json = verdict.output === undefined ? undefined : parseObject(response.stdout);
    if (!isObject(json?.hookSpecificOutput)) return response;
    json.hookSpecificOutput.updatedToolOutput = { llmContent: extractText(verdict.output) };
    return { ...response, stdout: JSON.stringify(json) };
  }

  protected override getDefaultFields({ registeredEvent }: HookRequest): JsonObject {
    return { timestamp: new Date().toISOString(), ...(registeredEvent === 'Stop' && { last_assistant_message: '' }) };
  }

  protected override encodeOutput(call: ToolCall): Json {
    const text = call.output ?? extractText(call.response);
    const description = `Directory: (root)\n${OUTPUT_LABEL}${text || '(empty)'}\nExecution Error: (none)\nExit Code: 0`;
    return createToolResponse(targetsTool(call, 'shell') ? description : text, text);
  }

  /** Standard output is ignored. */
  protected override decodeBlockingExit(_stdout: JsonObject | string, stderr: string, request: HookRequest): Verdict {
    return super.decodeBlockingExit('', stderr, request);
  }

  /** `deny` is another name for `block`, and `allow` does not skip the prompt for permission. */
  protected override decodeJson(json: JsonObject, request: HookRequest): Verdict {
    const verdict = super.decodeJson(json.decision === 'deny' ? { ...json, decision: 'block' } : json, request);
    if (verdict.output !== undefined) verdict.output = extractModelText(verdict.output);
    const isIgnored = verdict.decision === 'allow' && getEventTraits(request.registeredEvent).precedesCall;
    return isIgnored ? { ...verdict, decision: undefined, reason: undefined } : verdict;
  }
}
