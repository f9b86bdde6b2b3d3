import path from 'node:path';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { asString, createJsonObject, isObject, parseObject } from '../../ir/json.ts';
import type { Json, JsonObject, Tool } from '../../ir/types.ts';
import { ClaudeCodec } from '../claude/hook-codec.ts';
import { formatEventName, parseEventName } from '../event-names.ts';
import type { HookRequest, HookResponse, ToolCall, Verdict } from '../hook-codec.ts';
import { applyShellDirectory, listKeyPairs, renameKeys, type ArgumentKeys } from '../tool-arguments.ts';
import { extractText, splitExitCode } from '../tool-results.ts';
import { gemini } from './dialect.ts';
import { createToolResponse, extractModelText, parseShellResult, unwrapUntrusted } from './tool-results.ts';

const ARGUMENT_KEYS: ArgumentKeys = {
  shell: { run_in_background: 'is_background' },
  read: { offset: 'start_line' },
  edit: { replace_all: 'allow_multiple' },
  glob: { path: 'dir_path' },
  grep: { path: 'dir_path', glob: 'include_pattern' },
  skill: { skill: 'name' },
  agent: { subagent_type: 'agent_name' },
};

/** Pairs of the neutral name of a built-in agent and Gemini CLI's. */
const AGENT_NAMES = Object.entries({ 'general-purpose': 'generalist', Explore: 'codebase_investigator' });
const AGENT_HEADING = /^Subagent '.*' finished\.\nTermination Reason: .*\nResult:\n/;

/** `web_fetch` fetches each word of its prompt that is a URL. */
function listUrls({ prompt }: JsonObject): string[] {
  return (asString(prompt) ?? '').split(/\s+/).filter((word) => word.includes('://'));
}

export function encodeArguments(tool: Tool | undefined, input: JsonObject): JsonObject {
  const { url, ...rest } = input;
  const pairs = listKeyPairs(ARGUMENT_KEYS, tool, 'host');
  const agent = AGENT_NAMES.find(([neutral]) => tool?.type === 'builtin' && neutral === input.subagent_type);
  if (agent) return renameKeys({ ...input, subagent_type: agent[1] }, pairs);
  if (!targetsTool(tool && { tool }, 'web-fetch') || typeof url !== 'string') return renameKeys(input, pairs);
  return listUrls(rest).includes(url) ? rest : { ...rest, prompt: `${url} ${extractText(rest.prompt)}`.trim() };
}

/** The host merges a rewrite into the original arguments, so a new URL replaces the old one in `prompt` and in `url`. */
function encodeRewrite(call: ToolCall | undefined, input: JsonObject): JsonObject {
  const [oldUrl, url] = [asString(call?.input.url), asString(input.url)];
  if (!targetsTool(call, 'web-fetch') || !url) return encodeArguments(call?.tool, input);
  const prompt = extractText(input.prompt).replace(/\S+/g, (word) => (word === oldUrl ? url : word));
  return { ...encodeArguments(call?.tool, { ...input, prompt }), url };
}

/** Its payload has Claude Code's envelope. Event names, tool arguments and the whole response differ. */
export class GeminiCodec extends ClaudeCodec {
  override readonly family = 'gemini';

  override encodeRequest(request: HookRequest, formatTool: (tool: Tool) => string): JsonObject {
    const { last_assistant_message: response, ...payload } = super.encodeRequest(request, formatTool);
    const { tool } = request.call ?? {};
    return createJsonObject({
      ...payload,
      hook_event_name: formatEventName(request.registeredEvent, gemini),
      prompt_response: response,
      mcp_context: tool?.type === 'mcp' ? { server_name: tool.server, tool_name: tool.tool ?? '' } : undefined,
    });
  }

  override decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const { hook_event_name: event, prompt_response: message, mcp_context: mcp, ...rest } = payload;
    // The tool's name is ambiguous if the server's has an underscore, and is shortened if it is long.
    const resolveTool = (name: string): Tool => {
      if (!isObject(mcp) || typeof mcp.server_name !== 'string') return parseTool(name);
      const parsed = parseTool(gemini.mcpTools.prefix(mcp.server_name));
      const isKnown = parsed.type === 'mcp' && parsed.tool === undefined;
      return { ...(isKnown ? parsed : { type: 'mcp', server: mcp.server_name }), tool: extractText(mcp.tool_name) };
    };
    const fields = createJsonObject({ ...rest, last_assistant_message: message });
    const name = parseEventName(asString(event) ?? '', gemini) || defaultEvent;
    const request = applyShellDirectory(super.decodeRequest(fields, resolveTool, name), 'dir_path');
    const { call, cwd = '' } = request;
    for (const key of ['file_path', 'path']) {
      const value = call?.tool.type === 'builtin' ? asString(call.input[key]) : undefined;
      if (call && value && !path.isAbsolute(value)) call.input[key] = path.resolve(cwd, value);
    }
    // The payload has no id, and the shim needs one to find the file that it stored before an edit.
    if (call) call.id ??= asString(call.input.file_path)?.replace(/\W/g, '_').slice(-100);
    return call && getEventTraits(request.name).followsCall
      ? decodeResult(request, call, payload.tool_response)
      : request;
  }

  override decodeCall(tool: Tool, input: JsonObject): ToolCall {
    const [url] = targetsTool({ tool }, 'web-fetch') ? listUrls(input) : [];
    const pairs = listKeyPairs(ARGUMENT_KEYS, tool, 'neutral');
    const agent = AGENT_NAMES.find(([, host]) => tool.type === 'builtin' && host === input.agent_name);
    return {
      tool,
      input: { ...(url && { url }), ...renameKeys(input, pairs), ...(agent && { subagent_type: agent[0] }) },
    };
  }

  /** With the setting `experimental.directWebFetch`, the tool fetches `url` and not the URLs of its prompt. */
  splitCall(call: ToolCall): ToolCall[] {
    const urls = targetsTool(call, 'web-fetch')
      ? [...new Set([asString(call.input.url) ?? [], listUrls(call.input)].flat())]
      : [];
    return urls.length > 1 ? urls.map((url) => ({ ...call, input: { ...call.input, url } })) : [call];
  }

  /** The response is never empty, because the host would then interpret standard error. */
  override encodeResponse(verdict: Verdict, { registeredEvent: event, call }: HookRequest): HookResponse {
    const { decision, reason, input, output, halt, context = [], messages = [] } = verdict;
    const texts = this.protocol.contextEvents.includes(event) ? context : [];
    const specific = createJsonObject({
      tool_input: input && encodeRewrite(call, input),
      additionalContext: texts.join('\n') || undefined,
    });
    // A denial after a call replaces the result, and the host then discards the context.
    const replacement = output === undefined ? undefined : [extractText(output), ...texts].join('\n');
    const json = createJsonObject({
      ...(replacement === undefined ? { decision, reason } : { decision: 'deny', reason: replacement }),
      ...(halt !== undefined && { continue: false, stopReason: halt }),
      // The confirmation prompt shows this message and not the reason.
      systemMessage: [...(decision === 'ask' && reason ? [reason] : []), ...messages].join('\n') || undefined,
      hookSpecificOutput: Object.keys(specific).length > 0 ? specific : undefined,
    });
    return { code: 0, stdout: JSON.stringify(json), stderr: '' };
  }

  /** JSON applies whatever the exit code. Plain text blocks with any code above 1, and no output never blocks. */
  override decodeResponse({ code, stdout, stderr }: HookResponse, request: HookRequest): Verdict | undefined {
    const text = stdout.trim() || stderr.trim();
    const json = parseObject(text);
    if (json) return this.decodeJson(json, request);
    if (code === 0) return { messages: text ? [text] : [] };
    return text && code !== null && code !== 1
      ? this.decodeJson({ decision: 'deny', reason: text }, request)
      : undefined;
  }

  protected override getDefaultFields({ registeredEvent }: HookRequest): JsonObject {
    const stopFields = { prompt: '', last_assistant_message: '', stop_hook_active: false };
    return { timestamp: new Date().toISOString(), ...(registeredEvent === 'Stop' && stopFields) };
  }

  protected override encodeInput({ tool, input }: ToolCall): JsonObject {
    return encodeArguments(tool, input);
  }

  protected override encodeOutput(call: ToolCall, { name, fields }: HookRequest): Json {
    const text = call.output ?? extractText(call.response ?? fields?.error);
    const hasFailed = getEventTraits(name).hasError;
    if (!targetsTool(call, 'shell'))
      return { ...createToolResponse(text), ...(hasFailed && { error: { message: text } }) };
    const { exitCode, output } = hasFailed ? splitExitCode(text) : { exitCode: 0, output: text };
    return createToolResponse(`Output: ${output || '(empty)'}${exitCode ? `\nExit Code: ${exitCode}` : ''}`, output);
  }

  protected override decodeJson(json: JsonObject, { registeredEvent: event, call }: HookRequest): Verdict {
    const { precedesCall, hasOutput } = getEventTraits(event);
    const { tool_input: input, additionalContext } = isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
    const reason = asString(json.stopReason) || asString(json.reason) || undefined;
    const [context, message] = [asString(additionalContext), asString(json.systemMessage)];
    const canBlock = this.protocol.blockingEvents.includes(event);
    const verdict: Verdict = { messages: message && message !== reason ? [message] : [] };
    if (context && this.protocol.contextEvents.includes(event)) verdict.context = [context];
    if (precedesCall && call && isObject(input)) verdict.input = this.decodeCall(call.tool, input).input;
    if (precedesCall && json.decision === 'ask') Object.assign(verdict, { decision: 'ask', reason: reason ?? message });
    if (json.continue === false) verdict.halt = reason ?? '';
    const isDenied = json.decision === 'deny' || json.decision === 'block' || (precedesCall && json.continue === false);
    if (isDenied && canBlock)
      Object.assign(verdict, { decision: 'deny', reason }, hasOutput && { output: reason ?? '' });
    return verdict;
  }
}

/** `AfterTool` also reports a failed call. The host does not mark a command's exit code as an error. */
function decodeResult(request: HookRequest, call: ToolCall, response: Json | undefined): HookRequest {
  const isAgent = targetsTool(call, 'agent');
  const result = unwrapUntrusted(extractModelText(response));
  const text = isAgent ? result.replace(AGENT_HEADING, '') : result;
  if (isAgent) call.details = { agentId: extractText(call.input.subagent_type) };
  const { output, exitCode } = targetsTool(call, 'shell') ? parseShellResult(text) : { output: text, exitCode: 0 };
  Object.assign(call, { output: exitCode ? `Exit code ${exitCode}\n${output}` : output, response: undefined });
  if (!exitCode && !(isObject(response) && response.error)) return request;
  const fields = { ...request.fields, error: call.output ?? '', is_interrupt: false };
  return { ...request, name: 'PostToolUseFailure', fields };
}
