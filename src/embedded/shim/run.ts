import { appendFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { HookRequest } from '../../formats/hook-codec.ts';
import { canHaltOn } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import {
  DELIVER,
  HALT,
  SHIM_MODULE_RUNNER,
  SHIM_STATE,
  type ShimDescriptor,
  type ShimEntry,
} from '../../polyfills/shim.ts';
import { isGuard } from '../../ir/inventory.ts';
import { toUpperSnakeCase } from '../../ir/options.ts';
import type { Environment } from '../../runtime/option-variables.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { JsonObject, Variable } from '../../ir/types.ts';
import type { PluginContext } from '../../runtime/context.ts';
import { createHookEngine } from '../../runtime/hooks/engine.ts';
import type { HookEvent, HookHost, HookOutcome, RunnableHook, Verdict } from '../../runtime/hooks/types.ts';
import { mergePartialOutcomes, mergeVerdicts } from '../../runtime/hooks/verdict.ts';
import { runWithTimeout } from '../../runtime/signals.ts';
import { checkHalt, recordHalt } from './halt.ts';
import { completeRequest, storeOriginalFiles, storePrompt } from './complete-request.ts';
import { decodeRequest, listRequestCandidates } from './decode-request.ts';
import { encodeResponse, type ShimResponse } from './encode-response.ts';
import { createReadEvents } from './shell-reads.ts';
import { openState, type ShimState } from './state.ts';
import { omitKnownContext } from './transcript.ts';

/** A guard stops checking a patch this long before the host's timeout. */
const TIMEOUT_MARGIN_MS = 5000;
const PATCH_TIMEOUT_REASON = 'A hook could not check all parts of this patch in time. Make it in smaller patches.';
const TERMINAL_DENIAL_REASON =
  'A hook checks every shell command, and cannot see what is typed into a terminal. Run this without one.';

export interface ShimCall {
  root: string;
  descriptor: ShimDescriptor;
  /** The key of an entry, `DELIVER` or `HALT`. */
  key: string;
  payload: JsonObject;
  env: Environment;
  signal?: AbortSignal;
  /** `import()`, which code that is compiled with `node:vm` cannot use. */
  importModule: (url: string) => Promise<unknown>;
}

type EntryRun = { call: ShimCall; entry: ShimEntry; hook: RunnableHook; plugin: PluginContext; state: ShimState };

function createPluginContext({ root, descriptor, env }: ShimCall, request: HookRequest): PluginContext {
  const { host, plugin: name, options } = descriptor;
  // A host that does not define a variable may have inherited it from a parent host.
  const readHostVariable = (variable: Variable): string | undefined =>
    env[HOSTS[host].dialect.variables[variable]?.[0] ?? ''];
  const getDataHome = (): string => env.XDG_DATA_HOME || join(homedir(), '.local/share');
  // Scripts detect their host by these variables. The engine sets those of the hook's source host.
  const hostVariables = new Set([
    ...Object.values(HOSTS[host].dialect.variables).flat(),
    ...Object.keys(HOSTS[host].protocol.env(name, request.sessionId)),
    ...(HOSTS[host].protocol.projectVariables ?? []),
  ]);
  const [prefix] = HOSTS[host].protocol.optionPrefixes;
  const values = options.map(({ key }) => [key, prefix ? env[prefix + toUpperSnakeCase(key)] : undefined]);
  return {
    name,
    root,
    dataDir: readHostVariable('pluginData') ?? join(getDataHome(), 'plugport/data', name),
    projectDir: readHostVariable('projectDir') ?? request.projectDir ?? process.cwd(),
    options,
    optionValues: Object.fromEntries(values),
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([variable]) => !hostVariables.has(variable))),
      // Python would write `__pycache__` beside each module that a hook imports.
      ...(HOSTS[host].protocol.quirks.verifiesFiles && { PYTHONDONTWRITEBYTECODE: '1' }),
    },
  };
}

function createHookHost(
  entry: ShimEntry,
  { root, key, descriptor, importModule }: ShimCall,
  state: ShimState,
): HookHost {
  // The rest of a counter's name identifies the handler, which the entry's key already does.
  // The hooks that deliver rules share their counters.
  const deliversRules = entry.hook.handler.type === 'rules';
  const getCounterKey = (counter: string): string =>
    deliversRules ? counter : [key, ...counter.split(' ', 2)].join('-');
  const usesCounters = deliversRules || entry.hook.once || getEventTraits(entry.hook.event).isStop;
  return {
    format: descriptor.host,
    async runModule(request) {
      const runner = (await importModule(pathToFileURL(join(root, SHIM_MODULE_RUNNER)).href)) as Required<HookHost>;
      return runner.runModule(request);
    },
    counters: usesCounters
      ? {
          get: (counter) => Number(state.read(getCounterKey(counter)) ?? 0),
          set: (counter, count) => void state.write(getCounterKey(counter), String(count)),
          delete: (counter) => state.remove(getCounterKey(counter)),
        }
      : undefined,
  };
}

/** Runs the entry's hook to completion, unless an identical earlier entry also matches. */
async function dispatchEntry(event: HookEvent, { call, entry, hook, plugin, state }: EntryRun): Promise<HookOutcome> {
  const { hooks } = call.descriptor;
  let backgroundOutcome: HookOutcome | undefined;
  const engine = createHookEngine({
    ...createHookHost(entry, call, state),
    isRunExternally: (other) => other !== hook,
    onBackground: (outcome) => (backgroundOutcome = outcome),
  });
  call.signal?.addEventListener('abort', () => engine.close());
  const duplicates = new Set([entry]);
  for (const { twin = '' } of duplicates) if (hooks[twin]) duplicates.add(hooks[twin]);
  const orderedHooks = [...duplicates].reverse().map((duplicate) => (duplicate === entry ? hook : duplicate.hook));
  engine.addHooks(plugin, orderedHooks);
  // Each file of a patch gets the hook's full timeout, but a host that times out allows the patch.
  const needsTimeout = event.call?.patch !== undefined && isGuard(hook) && !HOSTS[hook.protocol].protocol.patches;
  const outcome = needsTimeout
    ? await runWithTimeout(entry.registered.timeoutMs - TIMEOUT_MARGIN_MS, undefined, (signal) =>
        engine.dispatch({ ...event, signal }),
      ).catch(() => mergeVerdicts([{ decision: 'deny', reason: PATCH_TIMEOUT_REASON }], 1))
    : await engine.dispatch(event);
  // The shim awaits a background hook, because the host already runs the shim in the background.
  await engine.waitForBackgroundHooks();
  return backgroundOutcome ?? outcome;
}

/** Returns the context of the event's entries up to this one, for a host that runs them in order and keeps the last. */
function accumulateContext(
  context: string[],
  { descriptor, key }: ShimCall,
  request: HookRequest,
  state: ShimState,
): string[] {
  const keys = Object.entries(descriptor.hooks).flatMap(([other, { hook, registered }]) =>
    registered.events.includes(request.registeredEvent) && !hook.background ? other : [],
  );
  const getStateName = (entryKey: string): string => `context-${request.sessionId}-${entryKey}`;
  if (key !== keys.at(-1)) state.write(getStateName(key), context.join('\n'));
  return [...keys.slice(0, keys.indexOf(key)).flatMap((other) => state.read(getStateName(other)) || []), ...context];
}

/** Runs one entry for the host's payload, and returns the response in that host's protocol. */
export async function runShim(call: ShimCall): Promise<ShimResponse> {
  const { descriptor, key, payload, env, signal } = call;
  const { protocol, hookCodec } = HOSTS[descriptor.host];
  const entry = Object.hasOwn(descriptor.hooks, key) ? descriptor.hooks[key] : undefined;
  const defaultEvent = entry?.registered.events[0] ?? (key === HALT ? 'PreToolUse' : 'PostToolUse');
  const request = decodeRequest(payload, descriptor, defaultEvent);
  const { registeredEvent: hostEvent, sessionId, fields } = request;
  const plugin = createPluginContext(call, request);
  const state = openState(join(plugin.dataDir, SHIM_STATE));
  const deferredPrefix = `${DELIVER}-${sessionId}-`;
  const encodeVerdict = (verdict: Verdict): ShimResponse =>
    encodeResponse(mergeVerdicts([verdict], 0), request, descriptor);
  if (key === DELIVER) return encodeVerdict({ context: state.take(deferredPrefix) });
  // The task of a subagent is not a prompt of the user, and does not end a halt either.
  const isSubagentTask =
    getEventTraits(hostEvent).startsTurn && protocol.quirks.submitsSubagentTasks && fields?.agent_id;
  if (isSubagentTask) return encodeVerdict({});
  if (key === HALT) return encodeVerdict(checkHalt(state, sessionId, hostEvent));
  if (!entry) throw new Error(`it has no entry "${key}"`);
  // The source host would report only the call of the wrapped tool.
  if (request.isWrapperCall) return encodeVerdict({});
  const context = { descriptor, key, entry, state, projectDir: plugin.projectDir };
  if (entry.snapshots && getEventTraits(hostEvent).precedesCall) {
    storeOriginalFiles(request, context);
    return encodeVerdict({});
  }
  if (entry.storesPrompt && getEventTraits(hostEvent).startsTurn) {
    storePrompt(request, context);
    return encodeVerdict({});
  }
  const isShell = request.call?.tool.type === 'builtin' && request.call.tool.id === 'shell';
  if (entry.noTerminal && isShell && hookCodec.isTerminalRequested?.(request))
    return encodeVerdict({ decision: 'deny', reason: TERMINAL_DENIAL_REASON });

  const hook: RunnableHook = {
    ...entry.hook,
    ...(entry.hostFilters && { matcher: { type: 'any' } }),
    ...(!entry.registered.events.includes(hostEvent) && { event: hostEvent }),
  };
  const { call: completedCall, ...shared } = completeRequest(request, context);
  const candidates = listRequestCandidates({ ...request, call: completedCall }, descriptor, entry);

  const entryRun = { call, entry, hook, plugin, state };
  const dispatchAll = (events: HookEvent[]): Promise<HookOutcome[]> =>
    Promise.all(events.map((event) => dispatchEntry({ ...event, ...shared, signal }, entryRun)));
  const deliversRules = hook.handler.type === 'rules';
  const checksReads = entry.checksShellReads || deliversRules;
  const reads = checksReads && isShell ? createReadEvents(request, plugin.projectDir, descriptor) : [];
  const [outcomes, readOutcomes] = await Promise.all([dispatchAll(candidates), dispatchAll(reads)]);
  // An approval or a rewrite of a read says nothing about the command, so only a denial counts.
  const denials = readOutcomes
    .filter(({ decision, halt }) => decision === 'deny' || decision === 'ask' || halt !== undefined)
    .map((denial) => ({ ...denial, input: undefined }));
  const outcome = mergePartialOutcomes([...outcomes, ...(deliversRules ? readOutcomes : denials)]);
  if (hook.background && outcome.decision === 'deny')
    return hookCodec.encodeResponse(outcome, { ...request, background: hook.background });

  if (outcome.env && env.CLAUDE_ENV_FILE && protocol.envFile) {
    const lines = Object.entries(outcome.env).map(([name, value]) => `export ${name}=${quoteShell(value)}\n`);
    appendFileSync(env.CLAUDE_ENV_FILE, lines.join(''));
  }
  const { compactionMarker } = protocol.quirks;
  if (fields?.source === 'resume' && compactionMarker)
    outcome.context = omitKnownContext(outcome.context, request.transcriptPath ?? '', compactionMarker);
  const { halt } = outcome;
  if (descriptor.halt && halt !== undefined && !canHaltOn(hostEvent, protocol)) recordHalt(state, sessionId, halt);
  if (protocol.quirks.lastContextEvents?.includes(hostEvent))
    outcome.context = accumulateContext(outcome.context, call, request, state);
  const response = encodeResponse(outcome, request, descriptor);
  if (descriptor.deliver && response.undelivered?.length) {
    state.write(`${deferredPrefix}${Date.now()}-${process.pid}`, response.undelivered.join('\n'));
  }
  return response;
}
