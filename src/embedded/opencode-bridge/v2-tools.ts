// Passes OpenCode 2's tool calls through the tool rules and hooks.
import { getErrorMessage } from '../../diagnostics/errors.ts';
import type { Json } from '../../ir/types.ts';
import { maskOptionVariables } from '../../runtime/option-variables.ts';
import { getSession, type Runtime, type Session } from './runtime.ts';
import { getShellEnvironment } from './shell-environment.ts';
import { discardPendingCalls, onAfterTool, onBeforeTool, onPermission } from './tool-calls.ts';
import { toTextParts, getContentText, type Context, type Hooks } from './v2-api.ts';
import { getFullToolName } from './v2-tool-names.ts';

type Evaluation = Hooks['permission']['evaluate'];

/** The permission name used when a hook requests the user's confirmation. */
const HOOK_PERMISSION = 'hook';

async function resolvePermission(runtime: Runtime, session: Session, event: Evaluation): Promise<void> {
  if (event.effect !== 'ask') return;
  const decision = await onPermission(runtime, session, event.source?.id, event.action);
  if (decision)
    Object.assign(event, decision.allow ? { effect: 'allow' } : { effect: 'deny', message: decision.reason });
}

/** A script's `fetch` is not a tool call and only requests a permission, so guards and tool rules run here. */
async function checkScriptFetch(runtime: Runtime, session: Session, id: string, event: Evaluation): Promise<void> {
  const [name, url = ''] = [event.action, ...event.resources];
  try {
    const { args, ask } = await onBeforeTool(runtime, session, id, { name, args: { url } });
    if (args && args.url !== url) throw new Error('A hook has changed this request. Use the webfetch tool for it.');
    if (ask === undefined) await resolvePermission(runtime, session, event);
    else Object.assign(event, { effect: 'ask', message: ask });
  } catch (error) {
    Object.assign(event, { effect: 'deny', message: getErrorMessage(error) });
  } finally {
    discardPendingCalls(session, id, name);
  }
}

async function updateToolResult(
  runtime: Runtime,
  session: Session,
  event: Hooks['tool']['execute.after'],
): Promise<void> {
  const hostCall = { name: getFullToolName(event.tool), args: event.input };
  if (event.status === 'error') {
    const { message } = event.error;
    const { notes } = await onAfterTool(runtime, session, event.id, { text: message, failed: true }, hostCall);
    const ToolError = event.error.constructor as new (fields: object) => Error;
    if (notes.length > 0) event.error = new ToolError({ message: [message, ...notes].join('\n\n') });
    return;
  }
  const { content = [], metadata } = event.result;
  const exit = event.tool === 'shell' ? metadata?.exit : undefined;
  const result = { text: getContentText(content), exit, failed: Boolean(exit) };
  const { text, notes } = await onAfterTool(runtime, session, event.id, result, hostCall);
  if (text === undefined && notes.length === 0) return;
  const resultContent = text ?? content;
  event.result = {
    ...event.result,
    content: [
      ...(typeof resultContent === 'string' ? toTextParts([resultContent]) : resultContent),
      ...toTextParts(notes),
    ],
  };
}

export async function registerToolHooks(runtime: Runtime, context: Context): Promise<void> {
  /** The ids of the `execute` calls in progress. */
  const scriptCallIds = new Set<string>();
  /** The `create.before` event identifies a shell only by its command. */
  const sessionsByCommand = new Map<Json | undefined, Session>();
  await context.tool.hook('execute.before', async (event) => {
    const { sessionID, agent, messageID, id } = event;
    const tool = getFullToolName(event.tool);
    const session = await getSession(runtime, sessionID, agent);
    const { args, ask } = await onBeforeTool(runtime, session, id, { name: tool, args: event.input });
    if (args) event.input = args;
    if (tool === 'execute') scriptCallIds.add(id);
    if (tool === 'shell') sessionsByCommand.set(event.input.command, session);
    if (ask === undefined) return;
    await context.permission.assert({
      sessionID,
      agent,
      action: HOOK_PERMISSION,
      resources: [`${tool} ${JSON.stringify(event.input)}`],
      source: { type: 'tool', messageID, id },
      metadata: { reason: ask },
    });
  });
  await context.permission.hook('evaluate', async (event) => {
    if (event.action === HOOK_PERMISSION)
      return void Object.assign(event, { effect: 'ask', message: event.metadata?.reason });
    const [session, id = ''] = [await getSession(runtime, event.sessionID), event.source?.id];
    const isFetch = event.action === 'webfetch' && scriptCallIds.has(id);
    await (isFetch ? checkScriptFetch(runtime, session, id, event) : resolvePermission(runtime, session, event));
  });
  await context.tool.hook('execute.after', async (event) => {
    if (event.tool === 'shell') sessionsByCommand.delete(event.input.command);
    if (event.tool === 'execute') scriptCallIds.delete(event.id);
    else await updateToolResult(runtime, await getSession(runtime, event.sessionID), event);
  });
  await context.shell.hook('create.before', ({ command, env }) => {
    // `env` may be the client's environment, which still contains the option variables.
    for (const name of Object.keys(maskOptionVariables(env))) delete env[name];
    Object.assign(env, getShellEnvironment(runtime, sessionsByCommand.get(command), env.PATH));
  });
}
