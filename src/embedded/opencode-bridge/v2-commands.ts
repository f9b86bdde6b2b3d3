// In OpenCode 2 the plugin executes its commands itself: it expands the text and selects the agent and model.
import { getNativeModel } from '../../formats/opencode/agent-fields.ts';
import type { Instruction } from '../../ir/types.ts';
import type { CatalogEntry } from './catalog.ts';
import { invokeCommand } from './commands.ts';
import { onPrompt } from './session-lifecycle.ts';
import { resolveAgent, usesTemporaryModel, runInSubagent } from './instructions.ts';
import { resumeSession, getSession, type Runtime, type Session } from './runtime.ts';
import { parseModelRef, type Context, type Invocation } from './v2-api.ts';

async function getCurrentModel(context: Context, sessionID: string): Promise<object | undefined> {
  const { model: sessionModel, agent: agentID } = await context.session.get({ sessionID });
  const agentModel = agentID === undefined ? undefined : (await context.agent.get({ agentID })).data.model;
  const { data: defaultModel } = await context.model.default();
  return sessionModel ?? agentModel ?? (defaultModel && { providerID: defaultModel.providerID, id: defaultModel.id });
}

export async function restoreModel(context: Context, session: Session): Promise<void> {
  const model = session.modelToRestore;
  session.modelToRestore = undefined;
  if (model) await context.session.switchModel({ sessionID: session.id, model });
}

/** Returns the text for the session's model: the expanded command, or the response of the subagent that ran it. */
export async function startCommand(
  runtime: Runtime,
  context: Context,
  session: Session,
  entry: CatalogEntry<Instruction>,
  args: string,
): Promise<{ text: string; forked: boolean }> {
  const sessionID = session.id;
  const text = await invokeCommand(runtime, session, entry, args);
  const [agent, model] = [resolveAgent(entry), getNativeModel(entry.component)];
  const forked =
    entry.component.fork ??
    (agent !== undefined && (await context.agent.get({ agentID: agent })).data.mode === 'subagent');
  if (forked) {
    const hookContext = await onPrompt(runtime, session, text);
    const response = await runInSubagent(runtime, session, entry, [text, ...hookContext].join('\n\n'));
    return { text: `The user ran /${entry.name} ${args} in a subagent, which answered:\n\n${response}`, forked };
  }
  if (agent) await context.session.switchAgent({ sessionID, agent });
  if (usesTemporaryModel(entry)) session.modelToRestore ??= await getCurrentModel(context, sessionID);
  if (model) await context.session.switchModel({ sessionID, model: parseModelRef(model) });
  return { text, forked };
}

export async function executeCommand(
  runtime: Runtime,
  context: Context,
  entry: CatalogEntry<Instruction>,
  { sessionID, prompt, delivery }: Invocation,
): Promise<void> {
  const session = await getSession(runtime, sessionID, (await context.session.get({ sessionID })).agent);
  const { text, forked } = await startCommand(runtime, context, session, entry, prompt.text);
  await (forked
    ? resumeSession(runtime, session, text)
    : context.session.prompt({ ...prompt, sessionID, delivery, text }));
}
