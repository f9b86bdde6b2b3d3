import { getSubagentEvent } from '../../formats/code/hook-keys.ts';
import { splitPatch, createPatch } from '../../formats/patch.ts';
import { canRunHandler } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { extractText } from '../../formats/tool-results.ts';
import { getEventTraits, type HookEventName } from '../../ir/hook-events.ts';
import { isGuard } from '../../ir/inventory.ts';
import { redactSecrets, type PluginContext } from '../context.ts';
import { evaluateEnvScripts } from './env-scripts.ts';
import { getInexactEditReason } from './exact-edits.ts';
import { describeHook, runHook } from './handlers.ts';
import { createRegistration, selectHooks, type HookRegistration } from './selection.ts';
import type { HookEvent, HookHost, HookOutcome, RunnableHook, Verdict } from './types.ts';
import { truncateText, mergePartialOutcomes, mergeVerdicts } from './verdict.ts';

type Registrations = readonly HookRegistration[];

export interface HookEngine {
  /** Registers hooks for one session, or for all without `sessionId`. Returns a function that removes them. */
  addHooks(plugin: PluginContext, hooks: readonly RunnableHook[], sessionId?: string): () => void;
  /** Whether any hook is registered for `event`, so that a host can skip building the payload. */
  hasListeners(event: HookEventName): boolean;
  /** Runs the matching hooks and merges their verdicts. Never rejects. */
  dispatch(event: HookEvent): Promise<HookOutcome>;
  /** Resolves when the background hooks have ended. */
  waitForBackgroundHooks(): Promise<void>;
  /** Kills the running and queued hooks of `plugin`, or of all plugins. */
  close(plugin?: PluginContext): void;
}

/** A rewrite cannot be converted between a patch and a file call, so it is denied: the original must not run. */
function denyUnsupportedRewrite(verdict: Verdict, { hook, plugin }: HookRegistration, { call }: HookEvent): Verdict {
  if (!call || !verdict.input || verdict.decision === 'deny') return verdict;
  const isSentAsPatch = HOSTS[hook.protocol].protocol.patches && createPatch(call) !== undefined;
  if (!isSentAsPatch && call.patch === undefined) return verdict;
  const rewrittenJson = JSON.stringify(verdict.input);
  if (rewrittenJson === JSON.stringify(call.input)) return { ...verdict, input: undefined };
  const reason = `A hook changed this edit in a way that cannot be applied here. Make it as: ${redactSecrets(rewrittenJson, plugin)}`;
  return { ...verdict, decision: 'deny', reason };
}

/** A guard whose matcher timed out may apply to the call, so it denies the call. */
function createMatcherTimeoutVerdict({ hook, plugin }: HookRegistration): Verdict {
  const reason = truncateText(`${describeHook(hook, plugin)} was not run: its matcher takes too long to test.`);
  return { messages: [reason], ...(isGuard(hook) && { decision: 'deny', reason }) };
}

/** Applies earlier module hooks' changes to the event, because in OpenCode they all mutate the same objects. */
function applyVerdict({ input, output }: Verdict, event: HookEvent): HookEvent {
  if (!event.call) return event;
  const changes = { ...(input && { input }), ...(output !== undefined && { output: extractText(output) }) };
  return { ...event, call: { ...event.call, ...changes } };
}

function getOnceKey({ identity, hook }: HookRegistration, { sessionId }: HookEvent): string {
  return `once ${sessionId} ${hook.event} ${identity}`;
}

export function createHookEngine(host: HookHost = {}): HookEngine {
  const byEvent = new Map<string, Set<HookRegistration>>();
  const counters = host.counters ?? new Map<string, number>();
  const handlerHost: HookHost = Object.create(host, { counters: { value: counters } });
  const running = new Map<AbortController, PluginContext>();
  const background = new Set<Promise<void>>();

  /** Deduplicates identical handlers, and omits `once` hooks that have already run. */
  function selectRunnable(matching: Registrations, event: HookEvent): HookRegistration[] {
    const selected = new Map<string, HookRegistration>();
    for (const entry of matching) {
      const hasAlreadyRun = entry.hook.once && counters.get(getOnceKey(entry, event));
      if (!hasAlreadyRun && !selected.has(entry.identity)) selected.set(entry.identity, entry);
    }
    return [...selected.values()].filter(({ hook }) => !host.isRunExternally?.(hook));
  }

  /** `earlier` is the verdict of the preceding hook, which is awaited first. */
  async function runEntry(entry: HookRegistration, event: HookEvent, earlier?: Promise<Verdict>): Promise<Verdict> {
    const { hook, plugin } = entry;
    if (hook.once) counters.set(getOnceKey(entry, event), 1);
    const controller = new AbortController();
    running.set(controller, plugin);
    const before = earlier && (await earlier);
    const inherited = hook.handler.type === 'module' ? before : undefined;
    // If a module hook throws, the later module hooks are skipped. Some hosts do the same after any denial.
    const stopsAtDenial = HOSTS[hook.protocol].protocol.quirks.stopsAtDenial && isGuard(hook);
    const { failed, ...verdict }: Verdict & { failed?: boolean } =
      (stopsAtDenial ? before : inherited)?.decision === 'deny'
        ? { decision: 'deny' }
        : await runHook(hook, plugin, inherited ? applyVerdict(inherited, event) : event, handlerHost, controller);
    running.delete(controller);
    // Only a successful run consumes `once`, so that a retry cannot bypass a guard.
    if (hook.once && (failed || (event.call && verdict.decision === 'deny'))) counters.delete(getOnceKey(entry, event));
    const { input = inherited?.input, output = inherited?.output } = verdict;
    return denyUnsupportedRewrite({ ...verdict, input, output }, entry, event);
  }

  function runInBackground(entry: HookRegistration, event: HookEvent): void {
    const { hook } = entry;
    const pendingRun = runEntry(entry, event).then(({ decision, reason, context, messages }) => {
      background.delete(pendingRun);
      if (!HOSTS[hook.protocol].protocol.deliversBackgroundOutput) return;
      const wakes = hook.background === 'rewake' && decision === 'deny';
      const outcome = mergeVerdicts([{ context, messages, ...(wakes && { decision, reason }) }], 1);
      if (wakes || outcome.context.length + outcome.messages.length > 0) host.onBackground?.(outcome, event);
    });
    background.add(pendingRun);
  }

  function enforceExactEdit(outcome: HookOutcome, executed: Registrations, { call, cwd }: HookEvent): HookOutcome {
    const { format } = host;
    if (!call || !format || !HOSTS[format].protocol.quirks.fuzzyEdits || outcome.decision === 'deny') return outcome;
    const guard = executed.find(({ hook }) => isGuard(hook) && hook.protocol !== format);
    const reason =
      guard && getInexactEditReason({ ...call, input: outcome.input ?? call.input }, cwd ?? guard.plugin.projectDir);
    return reason ? mergeVerdicts([outcome, { decision: 'deny', reason }], outcome.ran) : outcome;
  }

  async function runEntries(entries: Registrations, event: HookEvent): Promise<HookOutcome> {
    const { continuations = 0 } = event;
    const { matching, timedOut } = selectHooks(entries, event);
    const selected = selectRunnable(matching, event);
    const lastRuns = new Map<PluginContext, Promise<Verdict>>();
    const pendingVerdicts = selected.map(async (entry): Promise<Verdict> => {
      const { hook, plugin } = entry;
      const { sequential, maxContinuations } = HOSTS[hook.protocol].protocol;
      if (hook.background) {
        runInBackground(entry, event);
        return {};
      }
      const currentRun = runEntry(entry, event, sequential ? lastRuns.get(plugin) : undefined);
      lastRuns.set(plugin, currentRun);
      const verdict = await currentRun;
      if (verdict.decision !== 'deny' || continuations < maxContinuations) return verdict;
      return {
        messages: [`${describeHook(hook, plugin)} has continued the turn ${continuations} times; it ends now.`],
      };
    });
    const verdicts = pendingVerdicts.length > 0 ? await Promise.all(pendingVerdicts) : [];
    const outcome = mergeVerdicts([...timedOut.map(createMatcherTimeoutVerdict), ...verdicts], selected.length);
    const envScripts = verdicts.flatMap(({ envScript }) => envScript || []);
    if (selected[0] && envScripts.length > 0)
      await evaluateEnvScripts(envScripts, selected[0].plugin).then(
        (env) => (outcome.env = env),
        (error: Error) => outcome.messages.push(`The script in CLAUDE_ENV_FILE failed: ${error.message}`),
      );
    return enforceExactEdit(outcome, selected, event);
  }

  async function runStop(entries: Registrations, event: HookEvent): Promise<HookOutcome> {
    const agent = getEventTraits(event.name).endsTurn ? '' : JSON.stringify(event.fields?.agent_id ?? '');
    const key = `stop ${event.sessionId}${agent}`;
    const count = event.fields?.stop_hook_active === false ? 0 : (counters.get(key) ?? 0);
    const fields = { stop_hook_active: count > 0, ...event.fields };
    const outcome = await runEntries(entries, { ...event, fields, continuations: count });
    const halts = outcome.halt !== undefined;
    if (outcome.decision === 'deny' && !halts) counters.set(key, count + 1);
    else counters.delete(key);
    return halts ? { ...outcome, decision: undefined, reason: undefined } : outcome;
  }

  async function runPatch(entries: Registrations, event: HookEvent, patch: string): Promise<HookOutcome> {
    const takesPatch = ({ hook }: HookRegistration): boolean => HOSTS[hook.protocol].protocol.patches;
    const patchOutcome = await runEntries(entries.filter(takesPatch), event);
    const perFile = entries.filter((entry) => !takesPatch(entry));
    const files: HookOutcome[] = [];
    for (const fileCall of perFile[0] ? splitPatch(patch, event.cwd ?? perFile[0].plugin.projectDir) : []) {
      const outcome = await runEntries(perFile, {
        ...event,
        call: { ...event.call, ...fileCall, response: undefined },
      });
      files.push(outcome);
      if (outcome.decision === 'deny' && !getEventTraits(event.name).followsCall) break;
    }
    const fileOutcome = mergePartialOutcomes(files);
    return mergeVerdicts([patchOutcome, fileOutcome], patchOutcome.ran + fileOutcome.ran);
  }

  return {
    addHooks(plugin, hooks, sessionId) {
      const added = new Set<HookRegistration>();
      for (const hook of hooks) {
        if (hook.disabled || !canRunHandler(hook, HOSTS[hook.protocol].protocol)) continue;
        const entry = createRegistration(plugin, hook, sessionId);
        const { failureEvent, quirks } = HOSTS[hook.protocol].protocol;
        const failureEvents =
          hook.event === failureEvent || hook.event === quirks.failedCommandEvent ? ['PostToolUseFailure'] : [];
        for (const event of [hook.event, failureEvents, getSubagentEvent(hook) ?? []].flat())
          byEvent.set(event, (byEvent.get(event) ?? new Set()).add(entry));
        added.add(entry);
      }
      return () => {
        for (const entries of byEvent.values()) for (const entry of added) entries.delete(entry);
      };
    },
    hasListeners: (event) => Boolean(byEvent.get(event)?.size),
    dispatch(event) {
      const entries = [...(byEvent.get(event.name) ?? [])];
      const { startsTurn, endsSession, isStop } = getEventTraits(event.name);
      if (startsTurn || endsSession) counters.delete(`stop ${event.sessionId}`);
      if (isStop) return runStop(entries, event);
      return event.call?.patch === undefined ? runEntries(entries, event) : runPatch(entries, event, event.call.patch);
    },
    async waitForBackgroundHooks() {
      await Promise.all(background);
    },
    close(plugin) {
      for (const [controller, owner] of running) if (!plugin || owner === plugin) controller.abort();
    },
  };
}
