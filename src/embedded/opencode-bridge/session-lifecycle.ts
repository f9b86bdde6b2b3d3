// Translates the session lifecycle into hook events.
import { HOSTS } from '../../formats/registry.ts';
import type { HookOutcome } from '../../runtime/hooks/types.ts';
import { activateInstruction } from './instructions.ts';
import { removeStoredContext, restoreContext, retainLoadedPrompts, storeContext } from './retained-context.ts';
import {
  fireHooks,
  runInBackground,
  resumeSession,
  getRootSession,
  getSession,
  type Runtime,
  type Session,
} from './runtime.ts';

const IDLE_NOTICE_MS = 60_000;
const SHUTDOWN_TIMEOUT_MS = 1500;

async function fireStartEvent(
  runtime: Runtime,
  session: Session,
  source: 'startup' | 'resume' | 'compact',
): Promise<void> {
  const outcome = await (session.parent
    ? fireHooks(runtime, session, 'SubagentStart')
    : fireHooks(runtime, session, 'SessionStart', { source }));
  session.context = [...new Set([...(source === 'resume' ? session.context : []), ...outcome.context])];
  Object.assign(session.env, outcome.env);
  if (!session.parent) storeContext(session);
}

/** Neither OpenCode version reports a resumed session, so a session starts at the first prompt that the bridge sees. */
export function ensureStarted(runtime: Runtime, session: Session): Promise<void> {
  const startSession = async (): Promise<void> => {
    restoreContext(session);
    const resumed = runtime.engine.hasListeners('SessionStart') && (await runtime.host.hasHistory(session.id));
    await fireStartEvent(runtime, session, resumed ? 'resume' : 'startup');
  };
  return (session.started ??= startSession());
}

/** OpenCode hides error messages, so `reason` is also sent as a notification. */
export function rejectPrompt({ host }: Runtime, session: Session, reason: string): never {
  host.notifyUser(session.id, reason);
  throw new Error(reason);
}

export function rejectIfBlocked(runtime: Runtime, session: Session, { decision, reason, halt }: HookOutcome): void {
  if (decision === 'deny' && reason) rejectPrompt(runtime, session, reason);
  if (decision === 'deny' || halt !== undefined) throw new Error(halt || 'A hook blocked this.');
}

/** Removes the quotes that `opencode run` adds to a prompt that contains a space. */
export function unquotePrompt(prompt: string): string {
  const inner = prompt.slice(1, -1);
  const isWrapped = prompt === `"${inner}"` && inner.includes(' ') && !/(?<!\\)"/.test(inner);
  return isWrapped ? inner.replaceAll('\\"', '"') : prompt;
}

/** Runs the UserPromptSubmit hooks and returns their context. Throws if they block `prompt`. */
export async function submitPrompt(runtime: Runtime, session: Session, prompt: string): Promise<string[]> {
  if (session.parent) return [];
  for (const warning of runtime.warnings.splice(0)) runtime.host.notifyUser(session.id, warning);
  const outcome = await fireHooks(runtime, session, 'UserPromptSubmit', { prompt });
  rejectIfBlocked(runtime, session, outcome);
  return outcome.context;
}

/** Returns the context to add to a user prompt or a subagent's task. */
export async function onPrompt(runtime: Runtime, session: Session, text: string): Promise<string[]> {
  const { invoked } = session;
  session.invoked = undefined;
  clearTimeout(session.idleTimer);
  await ensureStarted(runtime, session);
  // An invoked command can fail before this point, and hooks must then see the prompt that replaces it.
  const isSubmitted = invoked !== undefined && text.includes(invoked.text);
  const context = isSubmitted ? invoked.context : await submitPrompt(runtime, session, unquotePrompt(text));
  if (!session.parent) session.active = [];
  // If the prompt may not be the command's, its restrictions apply but its pre-approvals do not.
  if (invoked) activateInstruction(runtime, session, invoked.entry, isSubmitted ? 'user' : 'model');
  session.running = true;
  session.isHalted = false;
  session.lastResponse = '';
  session.prompt = unquotePrompt(text);
  session.transcript?.addMessage('user', session.prompt);
  return [...session.pendingContext.splice(0), ...context];
}

export function onAssistantMessage(session: Session, text: string): void {
  session.lastResponse = text;
  session.transcript?.addMessage('assistant', [{ type: 'text', text }]);
}

/** Called when the model finishes a turn. Returns whether a hook continued the turn. */
export async function onStop(runtime: Runtime, session: Session): Promise<boolean> {
  if (!session.running || getRootSession(session).isHalted) return false;
  session.running = false;
  const ownTranscript =
    session.parent && runtime.engine.hasListeners('SubagentStop') && session.transcript?.flushToFile();
  const needsPrompt = runtime.catalog.plugins.some(
    ({ plugin }) => HOSTS[plugin.format].protocol.quirks.hasPromptOnStop,
  );
  const { decision, reason } = await fireHooks(runtime, session, session.parent ? 'SubagentStop' : 'Stop', {
    last_assistant_message: session.lastResponse,
    ...(needsPrompt && { prompt: session.prompt }),
    ...(session.parent && { agent_transcript_path: ownTranscript || '' }),
  });
  if (decision === 'deny') {
    await resumeSession(runtime, session, `Stop hook feedback:\n${reason}`);
    return true;
  }
  if (!session.parent && runtime.engine.hasListeners('Notification')) {
    const notifyIdle = (): void =>
      fireNotification(runtime, session, 'idle_prompt', 'OpenCode is waiting for your input');
    clearTimeout(session.idleTimer);
    session.idleTimer = setTimeout(notifyIdle, IDLE_NOTICE_MS).unref();
  }
  return false;
}

export function fireNotification(runtime: Runtime, session: Session, type: string, message: string): void {
  runInBackground(
    runtime,
    session.id,
    fireHooks(runtime, session, 'Notification', { notification_type: type, message }),
  );
}

/** Returns the hooks' additional context for the summary. */
export async function onBeforeCompaction(runtime: Runtime, session: Session): Promise<string[]> {
  const outcome = await fireHooks(runtime, session, 'PreCompact', {
    trigger: session.compaction,
    custom_instructions: '',
  });
  rejectIfBlocked(runtime, session, outcome);
  return outcome.context;
}

export function onAfterCompaction(runtime: Runtime, session: Session, summary: string): void {
  const isStarted = session.started !== undefined;
  const restartSession = async (): Promise<void> => {
    // A resumed session may be compacted before its first prompt.
    if (!isStarted) restoreContext(session);
    retainLoadedPrompts(session);
    await fireHooks(runtime, session, 'PostCompact', { trigger: session.compaction, compact_summary: summary });
    if (!session.parent) await fireStartEvent(runtime, session, 'compact');
  };
  // The next request awaits `session.started`.
  runInBackground(runtime, session.id, (session.started = restartSession()));
}

async function endSession(runtime: Runtime, session: Session): Promise<void> {
  clearTimeout(session.idleTimer);
  if (session.started && !session.parent) await fireHooks(runtime, session, 'SessionEnd', { reason: 'other' });
}

export async function onDeleted(runtime: Runtime, id: string): Promise<void> {
  removeStoredContext(id);
  if (!runtime.sessions.has(id)) return;
  const session = await getSession(runtime, id);
  runtime.sessions.delete(id);
  await endSession(runtime, session);
  session.transcript?.remove();
}

export async function shutDownRuntime(runtime: Runtime): Promise<void> {
  while (runtime.pending.size > 0) await Promise.all(runtime.pending);
  await Promise.allSettled([...runtime.sessions.values()].map(async (session) => endSession(runtime, await session)));
  const engines = [runtime.engine, ...runtime.agentEngines.values()];
  let timer: NodeJS.Timeout | undefined;
  await Promise.race([
    Promise.all(engines.map((engine) => engine.waitForBackgroundHooks())),
    new Promise((resolve) => (timer = setTimeout(resolve, SHUTDOWN_TIMEOUT_MS))),
  ]);
  clearTimeout(timer);
  for (const engine of engines) engine.close();
  runtime.languageServers.close();
}
