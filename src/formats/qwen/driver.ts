import fs from 'node:fs';
import type { StreamEvent } from '../claude/driver-client.ts';
import { createToolCall } from '../claude/driver-session.ts';
import { listMatches } from '../../syntax/matches.ts';
import { listConnectedServers, mapOfferedTools } from '../driver-calls.ts';
import type { HostEnvironment, HostProcess, ModelMessage } from '../driver-environment.ts';
import type { CallContext, CallResult, HostDriver, PluginText, SessionCall } from '../driver.ts';
import { generateContentProtocol } from '../gemini/driver-model.ts';
import {
  decodeEntities,
  getExtensionDirectories,
  markHiddenAsBlocked,
  stripCommandName,
} from '../gemini/driver-session.ts';
import { qwen } from './dialect.ts';
import { parseShellResult } from './hook-codec.ts';

const SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
  security: { auth: { selectedType: 'gemini' } },
};
const FLAGS = ['--input-format=stream-json', '--output-format=stream-json', '--approval-mode=yolo'];

/** These only find or call others, under the same limits. */
const INDIRECT_TOOLS = ['tool_search', 'tool_call'];
const DEFERRED_TOOL = /^- "([\w-]+)"/gm;
const UNAVAILABLE =
  /^(?:Tool|Skill|Subagent) ".*" not found|^\[tool_call bridge refused\] .*(?:[Dd]eferred tool|tool_search)/;
const BRIDGE_REFUSAL = '[tool_call bridge refused] ';
const HOOK_CONTEXT =
  /<qwen:(?:user-prompt-submit|session-start)-context[^>]*>\n(?:SessionStart additional context:\n)?([^]*?)<\/qwen:/g;
const SKILL_WRAPPING =
  /^Important: ALWAYS resolve absolute paths .*|\n\nYour invocation arguments have been written [^]*/gm;
/** User messages that the host writes itself. */
const HOST_MESSAGE =
  /^\s*<(?:system-reminder|qwen:|summary)|^Recently accessed file|^The following files were|^The summary above covers/;

/** The result of a denied call is only the hook's reason, so the kind of error is read from the transcript. */
async function wasDenied(environment: HostEnvironment, callId: string): Promise<boolean> {
  const record = await environment.waitUntil(`the transcript to have ${callId}`, () =>
    fs
      .globSync('.qwen/projects/**/*.jsonl', { cwd: environment.home })
      .flatMap((file) => environment.readFile(`~/${file}`)?.split('\n').slice(0, -1) ?? [])
      .find((line) => line.includes(`"functionResponse":{"id":"${callId}"`)),
  );
  return record.includes('"errorType":"execution_denied"');
}

async function performCall(call: SessionCall, context: CallContext, environment: HostEnvironment): Promise<CallResult> {
  let toolCall = createToolCall(call, qwen);
  if (toolCall && !context.tools.includes(toolCall.tool) && context.tools.includes('tool_search')) {
    await context.invoke({ tool: 'tool_search', input: { query: `select:${toolCall.tool}` } });
    toolCall = { tool: 'tool_call', input: { name: toolCall.tool, arguments: toolCall.input } };
  }
  const result = toolCall && (await context.invoke(toolCall));
  if (!result || (result.isError && UNAVAILABLE.test(result.text))) return { status: 'unavailable' };
  const { text, isError, callId } = result;
  const shell = call.type === 'shell' ? parseShellResult(text) : undefined;
  if (shell) return { status: 'ran', output: shell.output, hasCommandFailed: shell.exitCode !== 0 };
  if (isError && text.startsWith(BRIDGE_REFUSAL))
    return { status: 'blocked', output: text.slice(BRIDGE_REFUSAL.length) };
  if (isError)
    return (await wasDenied(environment, callId)) ? { status: 'blocked', output: text } : { status: 'failed' };
  if (call.type === 'skill')
    return { status: 'ran', output: stripCommandName(text.replace(SKILL_WRAPPING, '').trimEnd()) };
  return { status: 'ran', output: call.type === 'plugin-tool' || call.type === 'shell' ? text : undefined };
}

function extractMessageText({ role, text }: ModelMessage): PluginText[] {
  if (role === 'tool') return [];
  const contexts = listMatches(text, HOOK_CONTEXT).map((context) => ({ text: decodeEntities(context) }));
  if (role === 'system' || HOST_MESSAGE.test(text)) return contexts;
  const prompt = stripCommandName(text.replace(SKILL_WRAPPING, '').replace(/^\[Message from parent agent\]: /, ''));
  // The context of SubagentStart is appended to the task, and escaped like any other.
  return [{ text: prompt.replace(/^[^<>\n]*$/gm, decodeEntities) }];
}

export const qwenDriver: HostDriver = {
  program: 'qwen',
  // Unlike the default protocol, this one marks a tool result as an error.
  modelProtocol: generateContentProtocol,
  configure(environment) {
    environment.writeFiles({ '~/.qwen/settings.json': SETTINGS });
    Object.assign(environment.env, {
      GOOGLE_GEMINI_BASE_URL: environment.model.url,
      GEMINI_API_KEY: 'dummy',
      GEMINI_MODEL: 'mock',
      QWEN_CODE_NO_RELAUNCH: 'true',
      // The host would write a cache that is deleted with the temporary directory.
      NODE_DISABLE_COMPILE_CACHE: '1',
    });
  },
  async startSession(environment, installation) {
    // The host loads every directory there, so a copy saves a start of its `extensions install`.
    for (const plugin of installation.plugins) {
      const { pluginRoot } = getExtensionDirectories(environment, '.qwen', plugin);
      fs.cpSync(plugin.directory, pluginRoot, { recursive: true, verbatimSymlinks: true });
    }
    const directories = getExtensionDirectories(environment, '.qwen', installation.plugins[0]);
    const events: StreamEvent[] = [];
    const getInit = (): StreamEvent | undefined => events.findLast(({ subtype }) => subtype === 'init');
    // The session gets no `initialize` request, after which the host would not tell the model of any agent.
    function startHost(...args: string[]): HostProcess {
      const started = environment.spawn([...FLAGS, ...args]);
      started.onMessage((message) => events.push(message as StreamEvent));
      return started;
    }
    let child = startHost();
    async function sendPrompt(text: string): Promise<void> {
      const start = events.length;
      child.send({ type: 'user', message: { role: 'user', content: [{ type: 'text', text }] } });
      await child.waitFor('the turn ended', () => events.slice(start).some(({ type }) => type === 'result'));
    }
    return {
      ...directories,
      hostPaths: ['.qwen'],
      get version() {
        return (getInit() as { qwen_code_version?: string } | undefined)?.qwen_code_version;
      },
      sendPrompt,
      sendCommand: (name, args) => sendPrompt(`/${name} ${args}`.trim()),
      compact: () => sendPrompt('/compress'),
      async resume() {
        await child.finish();
        child = startHost('--resume', getInit()?.session_id ?? '');
      },
      async listComponents() {
        if (!getInit()) await sendPrompt('Hello');
        const { slash_commands: commands = [], agents = [], mcp_servers: servers = [] } = getInit() ?? {};
        const skills = environment.model.requests.flatMap(({ text }) => listMatches(text, /<name>\n(.*)\n<\/name>/g));
        return { names: [...commands, ...agents, ...skills], connectedServers: listConnectedServers(servers) };
      },
      classifyRequest({ tools, system }) {
        if (system.includes('\n\nImportant Rules:\n')) return 'subagent';
        return tools.length > 0 ? 'main' : 'auxiliary';
      },
      performCall: async (call, context) =>
        markHiddenAsBlocked(await performCall(call, context, environment), call, installation),
      listOfferedTools: ({ tools, user }) =>
        mapOfferedTools([...tools, ...listMatches(user.join('\n'), DEFERRED_TOOL)], qwen, INDIRECT_TOOLS),
      extractPluginText: (messages) => messages.flatMap(extractMessageText),
    };
  },
};
