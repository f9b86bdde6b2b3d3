// A small agent on plugport/runtime. It has one tool of its own, Read; all else comes from plugins.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Activation, HookEvent, HookOutcome, JsonObject, Runtime } from 'plugport/runtime';

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
}

export type Model = (messages: readonly Message[], tools: readonly string[]) => Promise<{ text: string } | Call>;

interface Call {
  tool: string;
  input: JsonObject;
}

interface Conversation {
  messages: Message[];
  /** The commands and skills whose tool rules hold. */
  active: Activation[];
}

export interface Agent {
  ask(prompt: string): Promise<void>;
}

export async function startAgent(
  runtime: Runtime,
  project: string,
  model: Model,
  show: (role: Message['role'] | 'notice', text: string) => void,
): Promise<Agent> {
  const sessionId = randomUUID();
  const main: Conversation = { messages: [], active: [] };
  const mcpTools = await runtime.mcpTools();
  const toolNames = ['Read', 'Skill', ...mcpTools.map(({ name }) => name)];

  function say({ messages }: Conversation, role: Message['role'], text: string): void {
    messages.push({ role, text });
    show(role, text);
  }

  async function fire(talk: Conversation, event: Omit<HookEvent, 'sessionId'>): Promise<HookOutcome> {
    const outcome = await runtime.dispatch({ ...event, sessionId });
    for (const text of outcome.context) say(talk, 'system', text);
    for (const text of outcome.messages) show('notice', text);
    return outcome;
  }

  async function instruct(talk: Conversation, name: string, args: string, by: 'user' | 'model'): Promise<string> {
    const { text, failure, entry } = await runtime.expand(name, { arguments: args, by, sessionId });
    if (failure) throw new Error(failure);
    const activation = runtime.activate(entry, sessionId);
    if (!entry.definition.fork) {
      talk.active.push(activation);
      return text.trim();
    }
    const fork: Conversation = { messages: [{ role: 'user', text }], active: [...talk.active, activation] };
    return converse(fork, 'SubagentStop').finally(() => activation.end());
  }

  async function execute(talk: Conversation, name: string, input: JsonObject): Promise<string> {
    const field = (key: string): string => (typeof input[key] === 'string' ? input[key] : '');
    if (name === 'Read') return runtime.redact((await readFile(field('file_path'), 'utf8')).trim());
    if (name === 'Skill') return instruct(talk, field('skill'), field('args'), 'model');
    const result = await mcpTools.find((tool) => tool.name === name)?.call(input);
    return result?.text ?? `There is no tool ${name}.`;
  }

  async function useTool(talk: Conversation, { tool: name, input }: Call): Promise<string> {
    // Hooks expect absolute paths.
    const absolute = typeof input.file_path === 'string' && { file_path: path.resolve(project, input.file_path) };
    const call = { tool: runtime.tool(name), input: { ...input, ...absolute } };
    const before = await fire(talk, { name: 'PreToolUse', call });
    call.input = before.input ?? call.input;
    const rulings = await Promise.all(talk.active.map((activation) => activation.decide(call)));
    // There is no user to ask here, so `ask` refuses too.
    if ([before.decision, ...rulings].some((decision) => decision === 'deny' || decision === 'ask')) {
      return `Refused: ${before.reason ?? `${name} is not allowed here.`}`;
    }
    try {
      const output = await execute(talk, name, call.input);
      const after = await fire(talk, { name: 'PostToolUse', call: { ...call, output } });
      return after.decision === 'deny' ? `${output}\n${after.reason}` : output;
    } catch (error) {
      await fire(talk, { name: 'PostToolUseFailure', call, fields: { error: String(error) } });
      return String(error);
    }
  }

  async function converse(talk: Conversation, stopEvent: 'Stop' | 'SubagentStop'): Promise<string> {
    for (;;) {
      const reply = await model(talk.messages, toolNames);
      if ('tool' in reply) {
        say(talk, 'assistant', `${reply.tool} ${JSON.stringify(reply.input)}`);
        say(talk, 'tool', await useTool(talk, reply));
        continue;
      }
      say(talk, 'assistant', reply.text);
      const stop = await fire(talk, { name: stopEvent, fields: { last_assistant_message: reply.text } });
      if (stop.decision !== 'deny') return reply.text;
      say(talk, 'user', stop.reason ?? '');
    }
  }

  await fire(main, { name: 'SessionStart', fields: { source: 'startup' } });
  return {
    async ask(prompt) {
      const submitted = await fire(main, { name: 'UserPromptSubmit', fields: { prompt } });
      if (submitted.decision === 'deny') return show('notice', submitted.reason ?? '');
      const [, command, args = ''] = /^\/(\S+)\s*(.*)$/s.exec(prompt) ?? [];
      say(main, 'user', command ? await instruct(main, command, args, 'user') : prompt);
      await converse(main, 'Stop');
      for (const activation of main.active.splice(0)) activation.end();
    },
  };
}
