// Implements the bridge as OpenCode 2 plugin hooks.
import { setTimeout as pause } from 'node:timers/promises';
import { getServerKey } from '../../formats/opencode/names.ts';
import { buildSystemAdditions } from './agents.ts';
import type { Catalog } from './catalog.ts';
import { parseCommandPrompt } from './commands.ts';
import {
  onAfterCompaction,
  onBeforeCompaction,
  onAssistantMessage,
  onDeleted,
  onPrompt,
  onStop,
  shutDownRuntime,
} from './session-lifecycle.ts';
import { activateInstruction, expandInstruction } from './instructions.ts';
import { markPromptsInHistory } from './retained-context.ts';
import { isToolOffered } from './tool-policies.ts';
import { createRuntime, runInBackground, mountCatalog, getSession, type Runtime, type Session } from './runtime.ts';
import { isFullyDenied } from './user-rules.ts';
import {
  toTextParts,
  createV2Host,
  getLastResponse,
  type Context,
  type HostEvent,
  type PromptInput,
} from './v2-api.ts';
import { restoreModel, startCommand } from './v2-commands.ts';
import { createNotices, dropNotices, type Notices } from './v2-notices.ts';
import { registerComponents } from './v2-registry.ts';
import { omitOriginalSkills } from './original-skills.ts';
import { shortenToolNames } from './v2-tool-names.ts';
import { registerToolHooks } from './v2-tools.ts';

const SERVER_START_TIMEOUT_MS = 10_000;
const TOOL_LIST_TIMEOUT_MS = 1000;
const TURN_FAILURES = ['session.execution.failed', 'session.execution.interrupted'];
const TURN_ENDS = ['session.execution.succeeded', ...TURN_FAILURES];
const EVENTS = [
  'plugin.updated',
  'session.deleted',
  'session.text.ended',
  'session.compaction.started',
  'session.compaction.ended',
  'session.execution.started',
  ...TURN_ENDS,
];

async function waitUntil(timeoutMs: number, isDone: () => Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + timeoutMs; !(await isDone()) && Date.now() < deadline;) await pause(25);
}

/** Without this wait, the first prompt would be sent before the MCP servers' tools are registered. */
async function waitForServers({ catalog }: Runtime, context: Context): Promise<void> {
  const serverKeys = catalog.plugins.flatMap(({ plugin }) =>
    plugin.mcpServers.map(({ name }) => getServerKey(plugin, name)),
  );
  if (serverKeys.length === 0) return;
  const listServersByStatus = async (status: string): Promise<string[]> =>
    (await context.mcp.list()).data.flatMap((server) =>
      serverKeys.includes(server.name) && server.status.status === status ? server.name : [],
    );
  await waitUntil(SERVER_START_TIMEOUT_MS, async () => (await listServersByStatus('pending')).length === 0);
  const connected = await listServersByStatus('connected');
  // A server may have no tools at all.
  await waitUntil(TOOL_LIST_TIMEOUT_MS, async () => {
    const tools = await context.tool.list();
    return connected.every((server) => tools.some(({ id }) => id.startsWith(`${server}_`)));
  });
}

/** The user can attach a skill with `@`, which OpenCode does not expand. */
async function expandAttachedSkills(runtime: Runtime, session: Session, prompt: PromptInput): Promise<string[]> {
  const texts: string[] = [];
  for (const { id } of prompt.skills ?? []) {
    const entry = runtime.catalog.instructions.get(id);
    if (!entry) continue;
    prompt.skills = prompt.skills?.filter((skill) => skill.id !== id);
    texts.push(
      `<skill_content name="${id}">\n${await expandInstruction(runtime, session, entry, '', 'user')}\n</skill_content>`,
    );
    activateInstruction(runtime, session, entry, 'user');
  }
  return texts;
}

async function registerSessionHooks(runtime: Runtime, context: Context, notices: Notices): Promise<void> {
  let ready: Promise<void> | undefined;
  await context.session.hook('prompt', async ({ sessionID, prompt }) => {
    const session = await getSession(runtime, sessionID, (await context.session.get({ sessionID })).agent);
    // A failure to list servers must not fail every prompt.
    ready ??= waitForServers(runtime, context).catch(() => {});
    const typedCommand = !session.parent && !session.invoked && parseCommandPrompt(runtime.catalog, prompt.text);
    const command = typedCommand ? await startCommand(runtime, context, session, ...typedCommand) : undefined;
    prompt.text = command?.text ?? prompt.text;
    const hookContext = command?.forked ? [] : await onPrompt(runtime, session, prompt.text);
    await ready;
    prompt.text = [prompt.text, ...(await expandAttachedSkills(runtime, session, prompt)), ...hookContext].join('\n\n');
    await notices.hold(sessionID);
  });
  await context.session.hook('context', async (request) => {
    const session = await getSession(runtime, request.sessionID, request.agent);
    runtime.servers = (await context.mcp.list()).data.map(({ name }) => name);
    for (const name of Object.keys(request.tools))
      if (!isToolOffered(runtime, session, name)) delete request.tools[name];
    // OpenCode still lists the `skill` tool for an agent whose file denies it.
    if (
      runtime.catalog.agents.has(request.agent) &&
      isFullyDenied(await runtime.host.getPermissionRules(request.agent), 'skill')
    ) {
      delete request.tools.skill;
    }
    shortenToolNames(request.tools);
    await session.started;
    markPromptsInHistory(session, request.messages);
    for (const part of request.system) part.text &&= omitOriginalSkills(runtime.catalog, part.text);
    request.system.push(...toTextParts(await buildSystemAdditions(runtime, session)));
    dropNotices(request);
  });
  await context.session.hook('compaction', async (request) => {
    shortenToolNames(request.tools);
    dropNotices(request);
    request.system.push(
      ...toTextParts(await onBeforeCompaction(runtime, await getSession(runtime, request.sessionID))),
    );
  });
  await context.session.hook('experimental.idle', async ({ sessionID }) => {
    const session = await getSession(runtime, sessionID);
    // The last `session.text.ended` event may not have arrived yet.
    const response = session.transcript ? await getLastResponse(context, sessionID) : '';
    if (response !== session.lastResponse) onAssistantMessage(session, response);
    if (!(await onStop(runtime, session))) await restoreModel(context, session);
  });
}

export async function setUpV2Bridge(
  context: Context,
  loadCatalog: () => Promise<Catalog>,
  watch?: (onChange: () => void) => () => void,
): Promise<() => Promise<void>> {
  const notices = createNotices(context);
  const runtime = createRuntime(
    createV2Host(context, (session, text) => notices.show(session, text)),
    await loadCatalog(),
  );
  await registerToolHooks(runtime, context);
  await registerSessionHooks(runtime, context, notices);
  const reorderTransforms = await registerComponents(runtime, context);

  async function onEvent({ type, data: { sessionID = '', text = '', reason } }: HostEvent): Promise<void> {
    if (type === 'plugin.updated') reorderTransforms();
    if (type === 'session.deleted') return onDeleted(runtime, sessionID);
    if (type === 'session.execution.started') void notices.hold(sessionID);
    if (TURN_ENDS.includes(type)) notices.release(sessionID);
    const session = await runtime.sessions.get(sessionID);
    if (!session) return;
    if (type === 'session.execution.started') session.running = true;
    if (TURN_FAILURES.includes(type)) await restoreModel(context, session);
    if (type === 'session.text.ended' && text !== session.lastResponse) onAssistantMessage(session, text);
    if (type === 'session.compaction.started') session.compaction = reason === 'auto' ? reason : 'manual';
    if (type === 'session.compaction.ended') onAfterCompaction(runtime, session, text);
  }
  const controller = new AbortController();
  async function consumeEvents(): Promise<void> {
    for await (const event of context.event.subscribe({ types: EVENTS, signal: controller.signal })) {
      runInBackground(runtime, event.data.sessionID ?? '', onEvent(event));
    }
  }
  // The stream ends with an error when the plugin is unloaded.
  consumeEvents().catch(() => {});

  // OpenCode 2 runs as a service and loads new agents and commands immediately, so rules and hooks reload too.
  async function reloadCatalog(): Promise<void> {
    mountCatalog(runtime, await loadCatalog());
    await Promise.all(
      [context.command, context.agent, context.skill, context.mcp, context.tool].map((list) => list.reload()),
    );
  }
  const unwatch = watch?.(() => runInBackground(runtime, '', reloadCatalog()));

  return async () => {
    unwatch?.();
    controller.abort();
    await shutDownRuntime(runtime);
  };
}
