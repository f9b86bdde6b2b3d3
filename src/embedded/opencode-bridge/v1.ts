// Implements the bridge as OpenCode 1 plugin hooks.
import type { HostEvent, Part } from './v1-events.ts';
import type { JsonObject } from '../../ir/types.ts';
import { maskOptionVariables } from '../../runtime/option-variables.ts';
import { buildSystemAdditions } from './agents.ts';
import type { Catalog } from './catalog.ts';
import { invokeCommand } from './commands.ts';
import {
  onAfterCompaction,
  onBeforeCompaction,
  onAssistantMessage,
  onDeleted,
  onPrompt,
  onStop,
  shutDownRuntime,
} from './session-lifecycle.ts';
import { parseModelId } from './host.ts';
import { usesTemporaryModel, createSkillSchema } from './instructions.ts';
import { markPromptsInHistory } from './retained-context.ts';
import { isToolOffered } from './tool-policies.ts';
import { hasLanguageServers, LSP_TOOL, runLspTool } from './lsp-tool.ts';
import { createRuntime, runInBackground, getSession, type Runtime } from './runtime.ts';
import { getShellEnvironment } from './shell-environment.ts';
import { discardPendingCalls, onAfterTool, onBeforeTool, onPermission, rejectIfHalted } from './tool-calls.ts';
import { createV1Host, type Config, type Hooks, type Input, type ToolOutput, type UserMessage } from './v1-api.ts';
import { omitOriginalSkills } from './original-skills.ts';
import { applyConfig } from './v1-config.ts';
import { getRunPermissionDecision, claimRunHandler, IS_ONE_SHOT, printRunEvent } from './v1-run.ts';
import { createWebSearchTool, listSearchingAgents, requireSearchConsent, WEB_SEARCH_TOOL } from './web-search.ts';

const EVENTS = [
  'permission.asked',
  'permission.replied',
  'question.rejected',
  'session.compacted',
  'session.deleted',
  'session.error',
  'session.idle',
];
const REFUSED_BY_USER = /^The user (?:rejected|dismissed|has specified a rule)|^Tool execution aborted/;

function joinPartText(parts: readonly Pick<Part, 'text' | 'prompt'>[]): string {
  return parts.flatMap(({ text, prompt }) => text ?? prompt ?? []).join('\n');
}

async function replyToPermission(runtime: Runtime, { client }: Input, request: HostEvent['properties']): Promise<void> {
  const { id, sessionID = '', tool, permission = '' } = request;
  const session = await getSession(runtime, sessionID);
  const pluginDecision = await onPermission(runtime, session, tool?.callID, permission);
  // Only the user can agree to send a query to a third party.
  const isIgnored = permission === WEB_SEARCH_TOOL && pluginDecision?.allow;
  const decision = (isIgnored ? undefined : pluginDecision) ?? getRunPermissionDecision(runtime);
  if (!decision) return;
  const body = decision.allow ? { reply: 'once' } : { reply: 'reject', message: decision.reason };
  await client.postSessionIdPermissionsPermissionId({ url: '/permission/{id}/reply', path: { id }, body });
}

async function onEvent(runtime: Runtime, input: Input, event: HostEvent): Promise<void> {
  const { type, properties } = event;
  if (type === 'permission.asked') return replyToPermission(runtime, input, properties);
  if (type === 'session.deleted') return onDeleted(runtime, properties.info?.id ?? '');
  const session = await runtime.sessions.get(properties.part?.sessionID ?? properties.sessionID ?? '');
  if (!session) return;
  if (!session.parent) printRunEvent(runtime, event);
  // A failed or user-cancelled turn fires no Stop. If it continues, the next request sets `running` again.
  if (type === 'session.error' || type === 'question.rejected' || properties.reply === 'reject')
    session.running = false;
  if (type === 'session.idle' && !session.parent) {
    claimRunHandler(runtime);
    await onStop(runtime, session);
  }
  if (type === 'session.compacted') onAfterCompaction(runtime, session, session.lastResponse);
  if (properties.part?.type === 'compaction') session.compaction = properties.part.auto ? 'auto' : 'manual';
}

/** Runs a subagent's Stop hooks while its parent waits, so that the parent receives the final response. */
async function finishSubagent(runtime: Runtime, output: ToolOutput): Promise<void> {
  const child = await runtime.sessions.get(output.metadata?.sessionId ?? '');
  if (!child || output.metadata?.background) return;
  const initialResponse = child.lastResponse;
  while (await onStop(runtime, child));
  if (child.lastResponse !== initialResponse) {
    output.output = output.output?.replace(/(?<=<task_result>\n)[^]*(?=\n<\/task_result>)/, () => child.lastResponse);
  }
}

export function createV1Hooks(input: Input, catalog: Catalog): Hooks {
  const lastMessages = new Map<string, UserMessage>();
  const runtime = createRuntime(createV1Host(input, lastMessages), catalog);
  /** Keyed by call id. The stored error is immutable, so the notes are appended to it in every request. */
  const failureNotes = new Map<string, string[]>();
  /** Requests per session since the last prompt. Beyond an agent's `steps`, OpenCode only asks the model to stop. */
  const stepCounts = new Map<string, number>();
  let config: Config = {};
  const searchingAgents = listSearchingAgents(catalog);
  const lsp = {
    description: LSP_TOOL.description,
    args: LSP_TOOL.properties,
    execute: async (args: JsonObject, { sessionID }: { sessionID: string }) =>
      runLspTool(runtime, await getSession(runtime, sessionID), args),
  };

  return {
    async config(hostConfig) {
      applyConfig(runtime, (config = hostConfig));
      requireSearchConsent(catalog, config);
    },
    tool: {
      ...(hasLanguageServers(catalog) && { [LSP_TOOL.name]: lsp }),
      ...(searchingAgents.length > 0 && { [WEB_SEARCH_TOOL]: createWebSearchTool(runtime) }),
    },
    dispose: () => shutDownRuntime(runtime),
    async event({ event }) {
      const { part } = event.properties;
      if (!EVENTS.includes(event.type) && !(part && (IS_ONE_SHOT || part.type === 'compaction'))) return;
      runInBackground(runtime, event.properties.sessionID ?? '', onEvent(runtime, input, event));
    },

    async 'command.execute.before'({ command, sessionID, arguments: args }, { parts }) {
      const entry = catalog.commands.get(command) ?? catalog.instructions.get(command);
      if (!entry) return;
      const session = await getSession(runtime, sessionID);
      const text = await invokeCommand(runtime, session, entry, args);
      if (usesTemporaryModel(entry)) {
        session.modelToRestore ??=
          lastMessages.get(sessionID)?.model ?? (config.model ? parseModelId(config.model) : undefined);
      }
      const [first] = parts;
      if (first) first[first.type === 'subtask' ? 'prompt' : 'text'] = text;
    },

    async 'chat.message'({ sessionID, model }, { message, parts }) {
      lastMessages.set(sessionID, message);
      stepCounts.delete(sessionID);
      const session = await getSession(runtime, sessionID, message.agent);
      // Continuations and background task results are not user prompts.
      if (parts.every(({ synthetic }) => synthetic)) return;
      if (session.modelToRestore && !session.invoked) {
        if (!model) Object.assign(message, { model: session.modelToRestore });
        session.modelToRestore = undefined;
      }
      const context = await onPrompt(runtime, session, joinPartText(parts.filter(({ synthetic }) => !synthetic)));
      if (context.length === 0) return;
      // Parts are sorted by id.
      const id = `${parts
        .map((part) => part.id ?? '')
        .sort()
        .at(-1)}z`;
      parts.push({ id, sessionID, messageID: message.id, type: 'text', text: context.join('\n\n'), synthetic: true });
    },

    async 'chat.params'({ sessionID, agent, message }) {
      const session = await getSession(runtime, sessionID, message.agent);
      // Separate agents generate titles and summaries.
      if (agent === message.agent) {
        await rejectIfHalted(session);
        session.running = true;
        stepCounts.set(sessionID, (stepCounts.get(sessionID) ?? 0) + 1);
      }
      // OpenCode looks up each tool in `message.tools` right after this hook, and no other API lists the tools. Another
      // bridge, for the user directory or a package, may already have installed a proxy.
      const previousTools = message.tools ?? {};
      // The built-in tools are looked up first.
      let hasOwnSearch = false;
      message.tools = new Proxy(previousTools, {
        get(_target, name) {
          hasOwnSearch ||= name === 'websearch';
          const isRedundantSearch =
            name === WEB_SEARCH_TOOL &&
            searchingAgents.length > 0 &&
            (hasOwnSearch || !searchingAgents.includes(session.agent ?? ''));
          const isHidden = isRedundantSearch || (typeof name === 'string' && !isToolOffered(runtime, session, name));
          return isHidden ? false : Reflect.get(previousTools, name);
        },
      });
    },

    async 'experimental.chat.system.transform'({ sessionID }, { system }) {
      if (!sessionID) return;
      for (const [index, text] of system.entries()) system[index] = omitOriginalSkills(catalog, text);
      const additions = await buildSystemAdditions(runtime, await getSession(runtime, sessionID));
      // Some providers accept only one system message.
      if (additions.length > 0) system.push([...system.splice(-1), ...additions].join('\n\n'));
    },

    'experimental.text.complete': async ({ sessionID }, { text }) =>
      onAssistantMessage(await getSession(runtime, sessionID), text),

    async 'tool.definition'({ toolID }, definition) {
      if (toolID === 'skill' && catalog.instructions.size > 0) definition.jsonSchema = createSkillSchema('name');
    },

    async 'tool.execute.before'({ tool, sessionID, callID }, { args }) {
      const session = await getSession(runtime, sessionID);
      const { agent = '' } = session;
      if (
        catalog.agents.has(agent) &&
        (stepCounts.get(sessionID) ?? 0) > Number(config.agent?.[agent]?.steps ?? Infinity)
      ) {
        throw new Error(`${agent} has used all of its turns. Give your answer now.`);
      }
      const checked = await onBeforeTool(runtime, session, callID, { name: tool, args });
      if (checked.ask !== undefined) {
        discardPendingCalls(session, callID);
        throw new Error(
          `${checked.ask}\nThis needs the user's consent, and OpenCode 1 cannot ask for it here. It was not run.`,
        );
      }
      if (!checked.args) return;
      // Mutate `args` in place: the tool receives this same object.
      for (const key of Object.keys(args)) delete args[key];
      Object.assign(args, checked.args);
    },

    async 'tool.execute.after'({ tool, sessionID, callID }, output) {
      if (!output) return;
      if (tool === 'task') await finishSubagent(runtime, output);
      const exit = tool === 'bash' ? output.metadata?.exit : 0;
      const resultText = output.output ?? joinPartText(output.content ?? []);
      const result = { text: resultText, exit, failed: exit !== 0 || output.isError === true };
      const { text, notes } = await onAfterTool(runtime, await getSession(runtime, sessionID), callID, result);
      if (!output.content) return void (output.output = [text ?? resultText, ...notes].join('\n\n'));
      if (text !== undefined) output.content = [{ type: 'text', text }];
      output.content.push(...notes.map((note) => ({ type: 'text', text: note })));
    },

    // A tool that throws skips `tool.execute.after`. This is the next hook that OpenCode awaits.
    async 'experimental.chat.messages.transform'(_input, { messages }) {
      const current = await runtime.sessions.get(messages[0]?.parts[0]?.sessionID ?? '');
      await current?.started;
      if (current) markPromptsInHistory(current, messages);
      for (const { sessionID = '', callID = '', state } of messages.flatMap(({ parts }) => parts)) {
        if (state?.status !== 'error') continue;
        const [session, text] = [await getSession(runtime, sessionID), state.error ?? ''];
        if (REFUSED_BY_USER.test(text)) discardPendingCalls(session, callID);
        const { notes } = await onAfterTool(runtime, session, callID, { text, failed: true });
        if (notes.length > 0) failureNotes.set(callID, notes);
        state.error = [text, ...(failureNotes.get(callID) ?? [])].join('\n\n');
      }
    },

    async 'experimental.session.compacting'({ sessionID }, { context }) {
      context.push(...(await onBeforeCompaction(runtime, await getSession(runtime, sessionID))));
    },

    async 'shell.env'({ sessionID = '' }, { env }) {
      const session = await runtime.sessions.get(sessionID);
      Object.assign(env, maskOptionVariables(process.env), getShellEnvironment(runtime, session, env.PATH));
    },
  };
}
