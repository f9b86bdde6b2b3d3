// Runs one command or one hook event of a source through the runtime, without an agent.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { HOSTS, DEFAULT_DIALECT } from '../formats/registry.ts';
import { formatToolName } from '../formats/tool-names.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { nameUnknown, shellBlockFailed, tryUntrusted } from '../diagnostics/codes/runtime.ts';
import { collectAsyncRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import type { Format, JsonObject } from '../ir/types.ts';
import { createRuntime } from './create-runtime.ts';
import { describeHook } from '../runtime/hooks/handlers.ts';
import type { HandlerRequest, HookOutcome, ToolCall } from '../runtime/hooks/types.ts';
import type { HookEvent } from '../runtime/library/types.ts';
import { findIntendedTool, findMisspelledField } from '../runtime/library/events.ts';
import type { Runtime, RuntimeHost } from '../runtime/library/types.ts';
import { runProcess } from '../runtime/process.ts';
import type { ExpandedPrompt } from '../runtime/prompts/expand.ts';
import { readSource, type ReadOptions } from '../convert/read-source.ts';
import { selectRunnablePlugins } from '../sources/runnable-plugins.ts';

export interface TryOptions extends ReadOptions {
  /** Allows a fetched source to run its code. */
  trust?: boolean;
  signal?: AbortSignal;
}

export interface TryHookOptions extends TryOptions {
  /** The tool name on the plugin's source host. */
  tool?: string;
  /** The tool input in the source host's schema or, without `tool`, fields of the payload. */
  input?: JsonObject;
  /** The tool's result, or its error. */
  output?: string;
}

/** The fields of `Result` are absent if the source or the name was refused. */
export type TryResult<Result> = Partial<Result> & { diagnostics: Diagnostic[] };

export interface HookReport extends HookOutcome {
  /** The outcomes of asynchronous hooks. */
  background: HookOutcome[];
  /** The hooks that were skipped because they need a model. They are treated as approving. */
  skipped: string[];
}

interface TryContext {
  runtime: Runtime;
  temporaryDirectory: string;
  project: string;
}

/** The payload fields that a host always sends, on which matchers and scripts depend. */
const DEFAULT_EVENT_FIELDS: Record<string, JsonObject> = {
  SessionStart: { source: 'startup' },
  SessionEnd: { reason: 'other' },
  UserPromptSubmit: { prompt: '' },
  PreCompact: { trigger: 'manual' },
  PostCompact: { trigger: 'manual' },
};

async function runWithRuntime<Result extends object>(
  source: string,
  options: TryOptions,
  createHost: (isTrusted: boolean) => RuntimeHost,
  callback: (context: TryContext) => Promise<Result>,
): Promise<TryResult<Result>> {
  const readResult = await readSource(source, { ...options, skipPackaging: true });
  const { directory } = readResult;
  const diagnostics: Diagnostic[] = [];
  const runnable = selectRunnablePlugins(readResult, directory ?? '.', diagnostics);
  if (runnable.length === 0) return { diagnostics } as TryResult<Result>;
  const plugins = runnable.map(({ plugin, entry }) => {
    const fetched = entry !== undefined && entry.source.type !== 'local';
    const root = directory === undefined || fetched ? undefined : path.resolve(directory, plugin.root);
    // A plugin runs in isolation, regardless of its dependencies and of `defaultEnabled`.
    return { ir: { ...plugin, dependencies: [] }, root, fetched };
  });
  const isTrusted = options.trust === true || (fs.existsSync(source) && !plugins.some(({ fetched }) => fetched));
  const project = path.resolve((plugins.some(({ ir }) => ir.layout === 'standalone') && directory) || '.');
  const enabled = Object.fromEntries(plugins.map(({ ir }) => [ir.name, true]));
  const temporaryDirectory = fs.mkdtempSync(path.join(os.tmpdir(), 'plugport-try-'));
  const refusals: Diagnostic[] = [];
  let runtime: Runtime | undefined;
  try {
    const result = await collectAsyncRefusal(refusals, async () => {
      runtime = await createRuntime({
        project,
        plugins,
        enabled,
        store: false,
        home: temporaryDirectory,
        host: createHost(isTrusted),
      });
      options.signal?.addEventListener('abort', () => void runtime?.close());
      return callback({ runtime, temporaryDirectory, project });
    });
    return {
      ...result,
      diagnostics: [...diagnostics, ...(runtime?.diagnostics ?? []), ...refusals],
    } as TryResult<Result>;
  } finally {
    await runtime?.close();
    fs.rmSync(temporaryDirectory, { recursive: true, force: true });
  }
}

/** Returns the prompt that the command or skill `name` sends to the model. `args` is the text after its name. */
export function tryCommand(
  source: string,
  name: string,
  args: string,
  options: TryOptions & { shell?: boolean },
): Promise<TryResult<ExpandedPrompt & { name: string }>> {
  const createHost = (isTrusted: boolean): RuntimeHost =>
    isTrusted && options.shell !== false ? { runShell: runProcess } : {};
  return runWithRuntime(source, options, createHost, async ({ runtime }) => {
    const isForModel = (runtime.commands.find(name) ?? runtime.skills.find(name))?.definition.invocation.user === false;
    const by = isForModel ? 'model' : 'user';
    const { entry, ...expanded } = await runtime.expand(name, { arguments: args, by, sessionId: randomUUID() });
    const { failure } = expanded;
    if (failure) throw new Refusal(shellBlockFailed(entry.definition.place, { failure }));
    return { name: entry.name, ...expanded };
  });
}

async function createToolCall(
  { runtime, project }: TryContext,
  format: Format,
  name: string,
  input: JsonObject,
): Promise<ToolCall> {
  const tool = runtime.tool(name, format);
  const intendedTool = findIntendedTool(tool);
  if (intendedTool) {
    const suggestion = formatToolName(intendedTool, HOSTS[format].dialect);
    throw new Refusal(
      nameUnknown(createFileLocation('.'), { kind: `${HOSTS[format].dialect.title} tool`, name, suggestion }),
    );
  }
  const codec = await HOSTS[format].loadToolCodec?.();
  if (codec) return codec.decode(tool, name, input, project);
  const call = HOSTS[format].hookCodec.decodeCall(tool, input);
  // Hosts resolve `file_path` to an absolute path before they run a hook.
  if (tool.type === 'builtin' && typeof input.file_path === 'string')
    call.input.file_path = path.resolve(project, input.file_path);
  return call;
}

/** Runs the source's hooks for one event. */
export function tryHook(source: string, event: string, options: TryHookOptions): Promise<TryResult<HookReport>> {
  const { tool, input = {}, output } = options;
  const [background, skipped]: [HookOutcome[], string[]] = [[], []];
  const skipHook = async ({ hook, plugin }: HandlerRequest, response: string): Promise<string> => {
    skipped.push(describeHook(hook, plugin));
    return response;
  };
  const createHost = (isTrusted: boolean): RuntimeHost => {
    if (!isTrusted) throw new Refusal(tryUntrusted(createFileLocation('.'), { source }));
    return {
      askModel: (request) => skipHook(request, '{"ok": true}'),
      runSkill: (request) => skipHook(request, ''),
      onBackground: (outcome) => void background.push(outcome),
    };
  };
  return runWithRuntime(source, options, createHost, async (context) => {
    const { runtime, temporaryDirectory } = context;
    const events = [...DEFAULT_DIALECT.events, ...runtime.hooks.map(({ definition }) => definition.event)];
    if (!events.includes(event)) {
      throw new Refusal(
        nameUnknown(createFileLocation('.'), {
          kind: 'event',
          name: event,
          suggestion: findClosestName(event, events),
        }),
      );
    }
    const format = runtime.plugins[0]?.definition.format ?? DEFAULT_DIALECT.format;
    const call =
      tool === undefined
        ? undefined
        : { ...(await createToolCall(context, format, tool, input)), id: randomUUID(), output };
    const failure = getEventTraits(event).hasError && { error: output ?? '' };
    const field = call ? undefined : findMisspelledField(event, input);
    if (field)
      throw new Refusal(
        nameUnknown(createFileLocation('.'), { kind: 'field', name: field.actual, suggestion: field.expected }),
      );
    const fields = { ...DEFAULT_EVENT_FIELDS[event], ...(call ? failure : input) };
    const transcriptPath = path.join(temporaryDirectory, 'transcript.jsonl');
    fs.writeFileSync(transcriptPath, '');
    const outcome = await runtime.dispatch({
      name: event,
      sessionId: randomUUID(),
      transcriptPath,
      call,
      fields,
    } as HookEvent);
    await runtime.settled();
    const codec = await HOSTS[format].loadToolCodec?.();
    if (call && outcome.input && codec) outcome.input = codec.encode({ ...call, input: outcome.input });
    return { ...outcome, background, skipped };
  });
}
