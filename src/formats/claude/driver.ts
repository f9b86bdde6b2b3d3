import path from 'node:path';
import { isObject, parseObject } from '../../ir/json.ts';
import { listConnectedServers, mapOfferedTools, PERMISSION_DENIED } from '../driver-calls.ts';
import type { ModelMessage } from '../driver-environment.ts';
import type { CallResult, HostDriver, PluginText, SessionCall } from '../driver.ts';
import { claude } from './dialect.ts';
import { createClaudeClient, PRIVACY_VARIABLES, type StreamEvent } from './driver-client.ts';
import * as shared from './driver-session.ts';

/** A denial without a reason gets the host's own text, which is not captured. */
const HOOK_BLOCK =
  /^PreToolUse:\S+ hook error: (?:\[[^]*?\]: )?(?:Blocked by hook(?!.))?([^]*?)(?:\n+This hook comes from the \S+ plugin\.)?$/;
const RULE_BLOCK =
  /^(?:<tool_use_error>)?Permission (?:to use .* has been|for this .*) denied|disable-model-invocation/s;
const UNAVAILABLE = /No such tool available|Unknown skill|Agent type .* not found/;
const SHELL_WRAPPING = /^Exit code \d+\n?|^\(Bash completed with no output\)$|\n?Shell cwd was reset to .*$/g;
/** User messages that the host writes itself. */
const HOST_MESSAGE = /^<(?:system-reminder|command-|local-command-|task-notification)|^This session is being continued/;
/** The history has a forked command as it was typed. */
const FORKED_COMMAND = /^\/[\w.-]+:\S.*\n?$/;
/** Precedes the prompt of a skill that the conversation already contains. */
const REINVOCATION_NOTE = /^\(Re-invocation of \/.*/m;

/** The reason of the hook that blocked the call, without the host's own text. `undefined` for any other `resultText`. */
export function extractBlockReason(resultText: string): string | undefined {
  return HOOK_BLOCK.exec(resultText)?.[1]?.replace(/^No stderr output$/, '');
}

function parseResult(call: SessionCall, { text, isError }: ModelMessage): CallResult {
  if (call.type === 'shell' && (!isError || /^Exit code \d/.test(text)))
    return { status: 'ran', output: text.replace(SHELL_WRAPPING, ''), hasCommandFailed: isError };
  if (!isError) return { status: 'ran', output: call.type === 'plugin-tool' ? text : undefined };
  const reason = extractBlockReason(text);
  if (reason !== undefined) return { status: 'blocked', output: reason };
  if (text.includes(PERMISSION_DENIED) || RULE_BLOCK.test(text)) return { status: 'blocked' };
  return { status: UNAVAILABLE.test(text) ? 'unavailable' : 'failed' };
}

function parseHookOutput(stdout: string): unknown[] {
  const output = parseObject(stdout);
  if (!output) return [stdout];
  return [output.reason, isObject(output.hookSpecificOutput) && output.hookSpecificOutput.additionalContext];
}

/** The host joins hook output and its own notes into one message, so the hook events tell which is which. */
function extractHookText(events: readonly StreamEvent[], messages: readonly ModelMessage[]): PluginText[] {
  const context = messages.flatMap(({ role, text }) => (role === 'tool' ? [] : text)).join('\n');
  return events
    .filter(({ subtype }) => subtype === 'hook_response')
    .flatMap(({ hook_event: event, stdout = '', stderr = '', exit_code: exitCode }) =>
      [...parseHookOutput(stdout), exitCode === 2 && stderr].flatMap((text) =>
        typeof text === 'string' && context.includes(text.trim()) ? { text, event } : [],
      ),
    );
}

export const claudeDriver: HostDriver = {
  program: 'claude',
  configure({ env, model }) {
    Object.assign(env, PRIVACY_VARIABLES, {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    });
  },
  async startSession(environment, installation) {
    const { plugins, repository } = installation;
    const client = createClaudeClient(environment);
    if (repository !== undefined) await shared.installFromRepository(client, repository, installation);
    // The host runs the plugins of a local marketplace in place.
    const pluginRoot =
      repository === undefined ? plugins[0].directory : path.resolve(repository, plugins[0].source.root);
    const conversation = await shared.openConversation(client, {
      plugins: repository === undefined ? plugins.map(({ directory }) => directory) : [],
      args: [
        '--include-hook-events',
        '--permission-mode=default',
        '--permission-prompt-tool=stdio',
        ...shared.formatPermissionFlags(installation, claude),
      ],
    });
    const waitForServers = (): Promise<{ name: string; status: string }[]> =>
      environment.waitUntil('the MCP servers to connect', async () => {
        const response = await conversation.getSession().sendControlRequest({ subtype: 'mcp_status' });
        const { mcpServers } = response as { mcpServers: { name: string; status: string }[] };
        return mcpServers.some(({ status }) => status === 'pending') ? undefined : mcpServers;
      });
    await waitForServers();

    return {
      ...conversation,
      get version() {
        return conversation.getEvents().find((event) => event.claude_code_version)?.claude_code_version;
      },
      pluginRoot,
      pluginData: shared.getDataDirectory(environment, '.claude', `${plugins[0].name}@inline`),
      async resume() {
        await conversation.resume();
        await waitForServers();
      },
      async listComponents() {
        const { commands = [], agents = [] } = conversation.getSession().initializeResponse;
        // Skills that only the model can load are missing from `commands`, and appear in the first turn's events.
        if (!conversation.getEvents().some(({ skills }) => skills)) await conversation.sendPrompt('Hello');
        const skills = conversation.getEvents().flatMap((event) => event.skills ?? []);
        const listedSkills = environment.model.requests.flatMap(
          ({ text }) => text.match(/(?<=^- )\S+:\S+?(?=:? |$)/gm) ?? [],
        );
        return {
          names: [...commands, ...agents].map(({ name }) => name).concat(skills, listedSkills),
          connectedServers: listConnectedServers(await waitForServers()),
        };
      },
      classifyRequest({ headers, tools }) {
        if (headers['x-claude-code-agent-id'] !== undefined) return 'subagent';
        return tools.length > 0 ? 'main' : 'auxiliary';
      },
      async performCall(call, context) {
        const toolCall = shared.createToolCall(call, claude);
        const result = toolCall && (await context.invoke(toolCall));
        return result ? parseResult(call, result) : { status: 'unavailable' };
      },
      listOfferedTools: ({ tools }) => mapOfferedTools(tools, claude, ['ToolSearch', 'DeferredToolPlaceholder']),
      extractPluginText: (messages) => [
        ...extractHookText(conversation.getEvents(), messages),
        ...messages
          .filter(({ role, text }) => role === 'user' && !HOST_MESSAGE.test(text) && !FORKED_COMMAND.test(text))
          .map(({ text }) => ({ text: text.replace(REINVOCATION_NOTE, '') })),
      ],
    };
  },
};
