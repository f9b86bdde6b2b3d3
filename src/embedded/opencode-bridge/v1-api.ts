// The subset of OpenCode 1's plugin API that the bridge uses.
import type { Part, HostEvent } from './v1-events.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import { parseModelId, type Host, type PermissionRule } from './host.ts';
import { IS_ONE_SHOT } from './v1-run.ts';

export interface UserMessage {
  id: string;
  agent: string;
  model: { providerID: string; modelID: string; variant?: string };
  tools?: Record<string, boolean>;
}

type ApiResponse<Data> = Promise<{ data?: Data; error?: unknown }>;
type SessionRequest<Body = undefined> = { path: { id: string }; body?: Body; query?: { limit: number } };
type PromptResponse = { info: { error?: { name: string } }; parts: Part[] };

export interface Input {
  directory: string;
  worktree: string;
  client: {
    session: {
      get(options: SessionRequest): ApiResponse<{ parentID?: string }>;
      create(options: { body: object }): ApiResponse<{ id: string }>;
      delete(options: SessionRequest): ApiResponse<boolean>;
      abort(options: SessionRequest): ApiResponse<boolean>;
      messages(options: SessionRequest): ApiResponse<unknown[]>;
      prompt(options: SessionRequest<object>): ApiResponse<PromptResponse>;
    };
    app: {
      agents(): ApiResponse<{ name: string; model?: object; permission: PermissionRule[] }[]>;
      log(options: { body: object }): ApiResponse<unknown>;
    };
    command: { list(): ApiResponse<{ name: string }[]> };
    tui: { showToast(options: { body: object }): ApiResponse<unknown> };
    /** The typed method cannot pass a reason, and a rejection without one ends the turn. */
    postSessionIdPermissionsPermissionId(options: { url: string; path: object; body: object }): ApiResponse<unknown>;
  };
}

export interface Config {
  command?: Record<string, JsonObject>;
  agent?: Record<string, JsonObject>;
  mcp?: Record<string, JsonObject>;
  skills?: { paths?: string[] };
  permission?: Json;
  default_agent?: string;
  model?: string;
  subagent_depth?: number;
}

interface ToolInput {
  tool: string;
  sessionID: string;
  callID: string;
}

/** A built-in tool has `output`, and an MCP tool `content`. */
export interface ToolOutput {
  output?: string;
  content?: { type: string; text?: string }[];
  isError?: boolean;
  metadata?: { exit?: number | null; sessionId?: string; background?: boolean };
}

type Hook<In, Out> = (input: In, output: Out) => Promise<void>;

export interface Hooks {
  config(config: Config): Promise<void>;
  event: (input: { event: HostEvent }) => Promise<void>;
  dispose: () => Promise<void>;
  tool: Record<string, object>;
  'chat.message': Hook<{ sessionID: string; model?: object }, { message: UserMessage; parts: Part[] }>;
  'chat.params': Hook<{ sessionID: string; agent: string; message: UserMessage }, unknown>;
  'command.execute.before': Hook<{ command: string; sessionID: string; arguments: string }, { parts: Part[] }>;
  'tool.definition': Hook<{ toolID: string }, { jsonSchema?: object }>;
  'tool.execute.before': Hook<ToolInput, { args: JsonObject }>;
  'tool.execute.after': Hook<ToolInput, ToolOutput | undefined>;
  'shell.env': Hook<{ sessionID?: string }, { env: Record<string, string> }>;
  'experimental.text.complete': Hook<{ sessionID: string }, { text: string }>;
  'experimental.chat.system.transform': Hook<{ sessionID?: string }, { system: string[] }>;
  'experimental.chat.messages.transform': Hook<unknown, { messages: { parts: Part[] }[] }>;
  'experimental.session.compacting': Hook<{ sessionID: string }, { context: string[] }>;
}

async function unwrapResponse<Data>(response: ApiResponse<Data>): Promise<Data> {
  const { data, error } = await response;
  if (data === undefined) throw new Error(`OpenCode refused a request: ${JSON.stringify(error)}`);
  return data;
}

/** `lastMessages` holds each session's last user message: a prompt without an agent and model resets both. */
export function createV1Host(
  { client, directory, worktree }: Input,
  lastMessages: ReadonlyMap<string, UserMessage>,
): Host {
  const createRequest = (id: string): SessionRequest => ({ path: { id } });
  return {
    version: 1,
    directory,
    worktree,
    getParentId: async (id) => (await unwrapResponse(client.session.get(createRequest(id)))).parentID,
    hasHistory: async (id) =>
      (await unwrapResponse(client.session.messages({ ...createRequest(id), query: { limit: 1 } }))).length > 0,
    async getPermissionRules(agent) {
      const agents = await unwrapResponse(client.app.agents());
      // The default agent is listed first.
      return (agents.find(({ name }) => name === agent) ?? agents[0])?.permission ?? [];
    },
    // Every skill is listed as a command too, and the client has no list of skills.
    hasSkill: async (skill) => (await unwrapResponse(client.command.list())).some(({ name }) => name === skill),
    notifyUser(_session, message) {
      // `opencode run` shows neither toasts nor the log.
      if (IS_ONE_SHOT) console.error(`[plugport] ${message}`);
      void Promise.allSettled([
        client.tui.showToast({ body: { title: 'plugport', message, variant: 'warning' } }),
        client.app.log({ body: { service: 'plugport', level: 'warn', message } }),
      ]);
    },
    async sendPrompt(id, text) {
      const { agent, model } = lastMessages.get(id) ?? {};
      const parts = [{ type: 'text', text, synthetic: true }];
      await unwrapResponse(
        client.session.prompt({ ...createRequest(id), body: { agent, model, variant: model?.variant, parts } }),
      );
    },
    interrupt: (id) => unwrapResponse(client.session.abort(createRequest(id))),
    async runChild({ parent, agent, prompt, model, onCreated, temporary, withoutTools }) {
      const agentModel = (await unwrapResponse(client.app.agents())).find(({ name }) => name === agent)?.model;
      const { id } = await unwrapResponse(
        client.session.create({ body: { parentID: parent, title: `@${agent} subagent` } }),
      );
      onCreated?.(id);
      const body = {
        agent,
        model: model ? parseModelId(model) : (agentModel ?? lastMessages.get(parent)?.model),
        tools: withoutTools ? { '*': false } : { task: false },
        parts: [{ type: 'text', text: prompt }],
      };
      try {
        const { info, parts } = await unwrapResponse(client.session.prompt({ ...createRequest(id), body }));
        if (info.error) throw new Error(`The subagent failed: ${info.error.name}`);
        return parts.findLast(({ type }) => type === 'text')?.text ?? '';
      } finally {
        if (temporary) await client.session.delete(createRequest(id));
      }
    },
  };
}
