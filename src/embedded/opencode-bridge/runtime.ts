// The state of one running bridge: its plugins, hook engines and sessions.
import { getNativeModel } from '../../formats/opencode/agent-fields.ts';
import { restoreHandler, type FlatHandler } from '../../formats/opencode/flat-handlers.ts';
import type { OpenCodeCall } from '../../formats/opencode/tool-calls.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import type { EventFields, HookEventName } from '../../ir/hook-events.ts';
import type { Instruction } from '../../ir/types.ts';
import { createRuleHooks } from '../../polyfills/rule-hooks.ts';
import { createHookEngine, type HookEngine } from '../../runtime/hooks/engine.ts';
import { runHook } from '../../runtime/hooks/handlers.ts';
import { expandAgentHooks } from '../../runtime/hooks/selection.ts';
import type { HookEvent, HookHost, HookOutcome, ToolCall, Verdict } from '../../runtime/hooks/types.ts';
import { mergeVerdicts } from '../../runtime/hooks/verdict.ts';
import { renderPrompt } from '../../runtime/prompts/expand.ts';
import { createExpansion, findSkill, type Catalog, type CatalogEntry } from './catalog.ts';
import { getSourceAgentName } from './source-names.ts';
import type { ChildRun, Host } from './host.ts';
import { createLanguageServers, type LanguageServers } from './language-servers.ts';
import { getServerWarnings } from './servers.ts';
import { createTranscript, type Transcript } from './transcript.ts';

export interface PendingCall {
  call: ToolCall;
  /** The call with OpenCode's tool name and arguments. */
  hostCall: OpenCodeCall;
  originals: ToolCall['originals'];
  /** True if a hook or the user approved the call. */
  approved: boolean;
  /** PermissionRequest hooks have already run for it. */
  wasRequested: boolean;
  context: string[];
  startedAt: number;
}

export type Invoker = 'user' | 'model';

export interface Session {
  id: string;
  parent?: Session;
  agent?: string;
  /** True if the session evaluates a hook. Such a session fires no hooks. */
  isHookEvaluator?: boolean;
  started?: Promise<void>;
  /** True during a turn that may end with a Stop event. */
  running?: boolean;
  /** A hook has ended the turn. OpenCode's interrupt is asynchronous, so calls are refused until the next turn. */
  isHalted?: boolean;
  /** Settles when OpenCode has handled the last such interrupt. */
  interruption?: Promise<unknown>;
  /** The context that session start hooks returned for the model. */
  context: string[];
  /** The expanded text of each command and skill that its source host sends again after compaction, oldest first. */
  loadedPrompts: Map<string, string>;
  /** The entries of `loadedPrompts` from before the last compaction. */
  retainedPrompts: [name: string, text: string][];
  /** The names in `retainedPrompts` whose text the conversation still has. */
  promptsInHistory?: string[];
  /** Context from background hooks that has not been sent to the model yet. */
  pendingContext: string[];
  env: Record<string, string>;
  /** The command that produced the next prompt, and the context that its hooks returned. */
  invoked?: { entry: CatalogEntry<Instruction>; text: string; context: string[] };
  /** The session's model, saved while a command overrides it. */
  modelToRestore?: object;
  /** The commands and skills whose tool rules apply to this turn. */
  active: { entry: CatalogEntry<Instruction>; by: Invoker }[];
  /** The commands and skills whose hooks have been registered. */
  hookedComponents: Set<string>;
  /** Calls in progress. All calls of one script in OpenCode 2's `execute` tool share an id. */
  calls: Set<PendingCall>;
  callCount: number;
  /** The prompt of the current turn. For a command, its expanded text. */
  prompt?: string;
  lastResponse: string;
  compaction: 'manual' | 'auto';
  idleTimer?: NodeJS.Timeout;
  transcript?: Transcript;
}

export interface Runtime {
  host: Host;
  catalog: Catalog;
  engine: HookEngine;
  /** An agent's own hooks fire only in its sessions. */
  agentEngines: Map<string, HookEngine>;
  languageServers: LanguageServers;
  sessions: Map<string, Promise<Session>>;
  /** The names of all MCP servers configured in OpenCode. */
  servers: string[];
  /** Warnings to show to the user at the next prompt. */
  warnings: string[];
  /** Tasks that OpenCode does not await and that must finish before the bridge shuts down. */
  pending: Set<Promise<unknown>>;
  unmount: (() => void)[];
}

export function createRuntime(host: Host, catalog: Catalog): Runtime {
  const runtime: Runtime = {
    host,
    catalog,
    engine: createHookEngine(createHookHost(() => runtime)),
    agentEngines: new Map(),
    languageServers: createLanguageServers(
      () => runtime.catalog,
      (text) => runtime.warnings.push(text),
    ),
    sessions: new Map(),
    servers: [],
    warnings: [],
    pending: new Set(),
    unmount: [],
  };
  mountCatalog(runtime, catalog);
  return runtime;
}

/** Replaces the mounted plugins with those of `catalog`. */
export function mountCatalog(runtime: Runtime, catalog: Catalog): void {
  for (const remove of runtime.unmount) remove();
  // The language servers belong to the unmounted plugins. They restart on demand.
  runtime.languageServers.close();
  runtime.catalog = catalog;
  runtime.warnings = [...catalog.warnings, ...getServerWarnings(catalog)];
  runtime.unmount = catalog.plugins.map(({ plugin, context, handlers }) =>
    // OpenCode runs its own modules itself.
    runtime.engine.addHooks(context, [
      // Always-on rules are in the system prompt of every request.
      ...createRuleHooks(plugin.rules?.filter(({ activation }) => activation === 'paths')),
      ...plugin.hooks.filter(({ handler }) => handler.type !== 'module' || handlers?.has(handler.key)),
    ]),
  );
  runtime.agentEngines.clear();
  for (const { name, component, context } of catalog.agents.values()) {
    if (component.hooks.length === 0) continue;
    const engine = createHookEngine(createHookHost(() => runtime));
    engine.addHooks(context, expandAgentHooks(component.hooks));
    runtime.agentEngines.set(name, engine);
  }
}

function createSession({ host, catalog }: Runtime, id: string, parent?: Session): Session {
  const components = catalog.plugins.flatMap(({ plugin }) => [
    plugin,
    ...plugin.commands,
    ...plugin.skills,
    ...plugin.agents,
  ]);
  return {
    id,
    parent,
    context: [],
    loadedPrompts: new Map(),
    retainedPrompts: [],
    pendingContext: [],
    env: {},
    active: [],
    hookedComponents: new Set(),
    calls: new Set(),
    callCount: 0,
    lastResponse: '',
    compaction: 'manual',
    transcript: components.some(({ hooks }) => hooks.length > 0)
      ? createTranscript(id, host.directory, parent !== undefined)
      : undefined,
  };
}

export async function getSession(runtime: Runtime, id: string, agent?: string): Promise<Session> {
  let cached = runtime.sessions.get(id);
  if (!cached) {
    const load = async (): Promise<Session> => {
      const parent = await runtime.host.getParentId(id);
      return createSession(runtime, id, parent === undefined ? undefined : await getSession(runtime, parent));
    };
    runtime.sessions.set(id, (cached = load()));
    cached.catch(() => runtime.sessions.delete(id));
  }
  const session = await cached;
  session.agent = agent ?? session.agent;
  return session;
}

/** Returns `session` followed by its ancestors, innermost first. */
export function getSessionChain(session: Session): Session[] {
  return session.parent ? [session, ...getSessionChain(session.parent)] : [session];
}

export function getRootSession(session: Session): Session {
  return session.parent ? getRootSession(session.parent) : session;
}

export function runInBackground(runtime: Runtime, session: string, task: Promise<unknown>): void {
  const tracked = task
    .catch((error: unknown) => runtime.host.notifyUser(session, getErrorMessage(error)))
    .finally(() => runtime.pending.delete(tracked));
  runtime.pending.add(tracked);
}

/** Runs all plugins' hooks and shows their messages to the user. Subagent events use the root session's id. */
export async function fireHooks<Name extends HookEventName>(
  runtime: Runtime,
  session: Session,
  name: Name,
  fields?: EventFields<Name>,
  call?: ToolCall,
  skipsBackgroundHooks = false,
): Promise<HookOutcome> {
  if (session.isHookEvaluator) return mergeVerdicts([], 0);
  const root = getRootSession(session);
  const subagent = session.parent && {
    agent_id: session.id,
    agent_type: getSourceAgentName(runtime.catalog, session.agent ?? ''),
  };
  const event: HookEvent = {
    name,
    sessionId: root.id,
    cwd: runtime.host.directory,
    transcriptPath: () => root.transcript?.flushToFile() ?? '',
    fields: { ...subagent, ...(session.agent === 'plan' && { permission_mode: 'plan' }), ...fields },
    call,
    skipsBackgroundHooks,
  };
  const engines = [runtime.engine, runtime.agentEngines.get(session.agent ?? '') ?? []].flat();
  const outcomes = await Promise.all(engines.map((engine) => engine.dispatch(event)));
  const outcome = mergeVerdicts(
    outcomes,
    outcomes.reduce((sum, { ran }) => sum + ran, 0),
  );
  for (const text of [...outcome.messages, outcome.halt]) if (text) runtime.host.notifyUser(root.id, text);
  return outcome;
}

function createHookHost(getRuntime: () => Runtime): HookHost {
  const runEvaluator = async (run: Omit<ChildRun, 'onCreated' | 'temporary'>): Promise<string> => {
    const runtime = getRuntime();
    const parent = await getSession(runtime, run.parent);
    const onCreated = (id: string): void =>
      void runtime.sessions.set(id, Promise.resolve({ ...createSession(runtime, id, parent), isHookEvaluator: true }));
    return runtime.host.runChild({ ...run, onCreated, temporary: true });
  };
  const host: HookHost = {
    format: 'opencode',
    async runModule({ plugin, hook, event, key, signal }) {
      const handler = getRuntime()
        .catalog.plugins.find(({ context }) => context === plugin)
        ?.handlers?.get(key);
      if (!handler) throw new Error('its module is not loaded');
      const run = (hookEvent: HookEvent, flatHandler: FlatHandler): Promise<Verdict> =>
        runHook(
          { ...hook, background: undefined, handler: restoreHandler(flatHandler) },
          plugin,
          { ...hookEvent, signal },
          host,
          new AbortController(),
        );
      return (await handler(event, run)) ?? {};
    },
    askModel: ({ event, kind, prompt, model }) =>
      runEvaluator({
        parent: event.sessionId,
        agent: kind === 'agent' ? 'explore' : 'general',
        prompt,
        model: model?.includes('/') ? model : undefined,
        withoutTools: kind === 'prompt',
      }),
    async runSkill({ event, plugin, skill, prompt }) {
      const entry = findSkill(getRuntime().catalog, plugin.name, skill);
      const agent = [...getRuntime().catalog.agents.values()].find(
        ({ context, component }) => context === plugin && component.name === skill,
      );
      if (agent) return runEvaluator({ parent: event.sessionId, agent: agent.name, prompt });
      if (!entry) throw new Error(`there is no skill ${skill}`);
      const text = `${renderPrompt(entry.component.prompt, createExpansion(entry))}\n\n${prompt}`;
      return runEvaluator({
        parent: event.sessionId,
        agent: 'general',
        prompt: text,
        model: getNativeModel(entry.component),
      });
    },
    onBackground({ decision, reason = '', context, messages }, { sessionId }) {
      const runtime = getRuntime();
      for (const text of messages) runtime.host.notifyUser(sessionId, text);
      const deliverOutcome = async (): Promise<void> => {
        const session = await getSession(runtime, sessionId);
        if (decision !== 'deny') return void session.pendingContext.push(...context);
        await resumeSession(runtime, session, [reason, ...context].join('\n\n'));
      };
      runInBackground(runtime, sessionId, deliverOutcome());
    },
  };
  return host;
}

/** Continues the session with a synthetic message containing `text`. */
export async function resumeSession(runtime: Runtime, session: Session, text: string): Promise<void> {
  session.running = true;
  session.isHalted = false;
  session.transcript?.addMessage('user', text);
  await runtime.host.sendPrompt(session.id, text);
}
