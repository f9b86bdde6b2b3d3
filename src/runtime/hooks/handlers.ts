import { join } from 'node:path';
import type { HookRequest } from '../../formats/hook-codec.ts';
import { getHookTimeout, getPayloadToolName } from '../../formats/protocols.ts';
import { getCauseMessage } from '../../diagnostics/errors.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { formatHookName, isGuard } from '../../ir/inventory.ts';
import { exceedsDepth, isObject, parseObject } from '../../ir/json.ts';
import type { Handler, Json, JsonObject, Tool } from '../../ir/types.ts';
import { redactSecrets, renderTemplate, type PluginContext } from '../context.ts';
import { mapStrings } from '../json-strings.ts';
import { readVariable } from '../option-variables.ts';
import { MAX_OUTPUT_BYTES, type ProcessResult } from '../process.ts';
import { runAbortable } from '../signals.ts';
import { runCommand } from './command.ts';
import { acquirePermit, type ReleasePermit } from './concurrency.ts';
import { isEngineFailure, isResourceError } from './failures.ts';
import { deliverRules } from './rules.ts';
import type { HandlerRequest, HookEvent, HookHost, RunnableHook, Verdict } from './types.ts';
import { canBlock, truncateText, HookFailure, mapTexts, readModelResponse, EngineFailure } from './verdict.ts';

const RESPONSE_FORMAT = `You are evaluating a hook of a coding agent. Answer with one JSON object and nothing else: \
{"ok": true} if the condition is met, or {"ok": false, "reason": "why not"}.`;
/** Timers overflow beyond this. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** The nesting limit of a tool input or tool result that a hook returns. */
const MAX_OUTPUT_DEPTH = 256;

type EncodedRequest = { hookRequest: HookRequest; payload: JsonObject; json: string };

class HookTimeoutError extends HookFailure {}

async function postPayload(
  handler: Extract<Handler, { type: 'http' }>,
  { plugin, signal }: HandlerRequest,
  body: string,
): Promise<ProcessResult> {
  const env = Object.fromEntries(handler.allowedEnv.map((name) => [name, readVariable(name, plugin)]));
  const headers = new Headers({ 'content-type': 'application/json' });
  for (const [name, template] of Object.entries(handler.headers)) {
    const parts = template.map((part) => renderTemplate([part], part.type === 'env' ? { ...plugin, env } : plugin));
    headers.set(name, parts.join('').replace(/[\r\n\0]/g, ''));
  }
  // A redirect would send the payload and headers to a URL that the plugin did not specify.
  const request = { method: 'POST', headers, body, signal, redirect: 'manual' } as const;
  const response = await fetch(renderTemplate(handler.url, plugin), request);
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_OUTPUT_BYTES) break;
  }
  if (!response.ok) throw new HookFailure(`got HTTP status ${response.status}`);
  return { code: 0, stdout: Buffer.concat(chunks).toString(), stderr: '', cut: size > MAX_OUTPUT_BYTES };
}

/** Interpolates placeholders such as `${tool_input.file_path}` from `payload`. */
function interpolatePayload(value: Json, payload: JsonObject): Json {
  return mapStrings(value, (text) =>
    text.replace(/\$\{([\w.]+)\}/g, (_all, path: string) => {
      const getMember = (parent: Json, key: string): Json => (isObject(parent) ? (parent[key] ?? '') : '');
      const resolved = path.split('.').reduce(getMember, payload);
      return typeof resolved === 'string' ? resolved : JSON.stringify(resolved);
    }),
  );
}

/** Encodes the event as the hook's source host would send it. */
async function encodeRequest({ hook, event, plugin }: HandlerRequest): Promise<EncodedRequest> {
  try {
    const hookRequest: HookRequest = {
      ...event,
      registeredEvent: hook.event,
      transcriptPath: typeof event.transcriptPath === 'function' ? await event.transcriptPath() : event.transcriptPath,
      projectDir: plugin.projectDir,
      background: hook.background,
      variant: hook.variant,
      failClosed: hook.failClosed,
    };
    const formatTool = (tool: Tool): string => getPayloadToolName(tool, hook.protocol);
    const payload = HOSTS[hook.protocol].hookCodec.encodeRequest(hookRequest, formatTool);
    return { hookRequest, payload, json: JSON.stringify(payload) };
  } catch (error) {
    throw new EngineFailure(`could not be given its input: ${getCauseMessage(error)}`);
  }
}

/** Interprets a handler's result as its source host would. Throws a `HookFailure` if that host counts it as one. */
function decodeResponse(result: ProcessResult, hookRequest: HookRequest, { hook, plugin }: HandlerRequest): Verdict {
  const { code, stdout, cut } = result;
  if (cut && code === 0 && stdout.trim().startsWith('{') && !parseObject(stdout.trim()))
    throw new EngineFailure('printed more JSON than can be read');
  // Redacts stderr before truncation, which could otherwise leave part of a secret.
  const stderr = redactSecrets(result.stderr, plugin);
  const verdict = HOSTS[hook.protocol].hookCodec.decodeResponse({ code, stdout, stderr }, hookRequest);
  if (verdict) return verdict;
  const failure = code === 126 || code === 127 ? 'could not start' : `failed (exit ${code ?? 'by signal'})`;
  throw new HookFailure([failure, truncateText(stderr.trim(), 2000)].filter(Boolean).join(': '));
}

async function callHandler(request: HandlerRequest, host: HookHost): Promise<Verdict> {
  const { plugin, hook } = request;
  const { handler } = hook;
  const requireSupport = <Result>(result: Result | undefined): Result => {
    if (result === undefined) throw new EngineFailure(`needs \`${handler.type}\` handlers, which this host cannot run`);
    return result;
  };
  if (handler.type === 'rules') return deliverRules(handler.parts, request, host.counters);
  if (handler.type === 'module') {
    return requireSupport(host.runModule?.({ ...request, path: join(plugin.root, handler.path), key: handler.key }));
  }
  const { hookRequest, payload, json } = await encodeRequest(request);
  const parseResult = (result: ProcessResult): Verdict => decodeResponse(result, hookRequest, request);
  switch (handler.type) {
    case 'shell':
    case 'exec': {
      const result = await runCommand(handler, request, `${json}\n`);
      return { ...parseResult(result), envScript: result.envScript };
    }
    case 'http':
      return parseResult(await postPayload(handler, request, json));
    case 'mcp-tool': {
      const { server, tool, input = {} } = handler;
      const response = host.callMcpTool?.({ ...request, server, tool, input: interpolatePayload(input, payload) });
      return parseResult({ code: 0, stdout: await requireSupport(response), stderr: '' });
    }
    case 'skill': {
      const response = await requireSupport(host.runSkill?.({ ...request, skill: handler.skill, prompt: json }));
      return parseResult({ code: 0, stdout: response, stderr: '' });
    }
    case 'prompt':
    case 'agent': {
      const text = handler.prompt.includes('$ARGUMENTS') ? handler.prompt : `${handler.prompt}\n\n$ARGUMENTS`;
      const prompt = `${text.replaceAll('$ARGUMENTS', () => json)}\n\n${RESPONSE_FORMAT}`;
      const response = host.askModel?.({ ...request, kind: handler.type, prompt, model: handler.model });
      return readModelResponse(hook, await requireSupport(response));
    }
  }
}

export function describeHook(hook: RunnableHook, plugin: PluginContext): string {
  return `The ${formatHookName(hook)} hook of ${plugin.name}`;
}

function readFailure(error: unknown, hook: RunnableHook, plugin: PluginContext): Verdict {
  const message = `${describeHook(hook, plugin)} ${error instanceof HookFailure ? '' : 'could not run: '}${getCauseMessage(error)}`;
  const { failsClosedOn, timeoutBlocks } = HOSTS[hook.protocol].protocol;
  const { hasPrompt, precedesCall } = getEventTraits(hook.event);
  const blocks =
    (hook.failClosed && (failsClosedOn?.includes(hook.event) ?? canBlock(hook))) ||
    (isGuard(hook) && (hook.handler.type === 'module' || isEngineFailure(error, { hook, plugin }))) ||
    // The hook may keep a secret out of the prompt, and the user can resubmit the prompt.
    (hasPrompt && isResourceError(error)) ||
    (error instanceof HookTimeoutError && timeoutBlocks && precedesCall);
  return { messages: [message], ...(blocks && { decision: 'deny', reason: message }) };
}

/** Adds a reason to a denial that has none, redacts secrets and truncates long text. */
function sanitizeVerdict(verdict: Verdict, hook: RunnableHook, plugin: PluginContext): Verdict {
  const reason = verdict.reason ?? (verdict.decision === 'deny' ? `${describeHook(hook, plugin)} blocked this.` : '');
  if (exceedsDepth(verdict.input, MAX_OUTPUT_DEPTH) || exceedsDepth(verdict.output, MAX_OUTPUT_DEPTH))
    throw new EngineFailure(`returned JSON with more than ${MAX_OUTPUT_DEPTH} levels of nesting`);
  return {
    ...mapTexts({ ...verdict, reason }, (text) => truncateText(redactSecrets(text, plugin))),
    output: verdict.output && mapStrings(verdict.output, (text) => redactSecrets(text, plugin)),
  };
}

/** Runs one handler until it ends, times out or `controller` aborts. A failure becomes a message, not a rejection. */
export async function runHook(
  hook: RunnableHook,
  plugin: PluginContext,
  event: HookEvent,
  host: HookHost,
  controller: AbortController,
): Promise<Verdict & { failed?: boolean }> {
  const { signal } = controller;
  const timeoutMs = Math.min(getHookTimeout(hook), MAX_TIMEOUT_MS);
  let timer: NodeJS.Timeout | undefined;
  let releasePermit: ReleasePermit | undefined;
  const cancel = (): void => controller.abort();
  const callerSignal = hook.background ? undefined : event.signal;
  callerSignal?.addEventListener('abort', cancel);
  if (callerSignal?.aborted) cancel();
  try {
    releasePermit = await acquirePermit(hook, signal);
    // Time in the queue is excluded: a guard that times out does not block.
    const abortOnTimeout = (): void => controller.abort(new HookTimeoutError(`timed out after ${timeoutMs / 1000} s`));
    timer = setTimeout(abortOnTimeout, timeoutMs);
    const verdict = await runAbortable(signal, () => callHandler({ plugin, hook, event, signal }, host));
    return sanitizeVerdict(verdict, hook, plugin);
  } catch (error) {
    const cancelled = signal.aborted && !(signal.reason instanceof HookTimeoutError);
    if (!cancelled) return { ...sanitizeVerdict(readFailure(error, hook, plugin), hook, plugin), failed: true };
    // A cancelled guard denies the call.
    const reason = `${describeHook(hook, plugin)} was cancelled.`;
    return { failed: true, ...(isGuard(hook) && { decision: 'deny', reason }) };
  } finally {
    clearTimeout(timer);
    releasePermit?.();
    callerSignal?.removeEventListener('abort', cancel);
  }
}
