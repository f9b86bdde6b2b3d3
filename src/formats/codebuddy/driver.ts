import fs from 'node:fs';
import {
  createClaudeClient,
  PRIVACY_VARIABLES,
  type ClaudeClient,
  type ClaudeSession,
  type InitializeResponse,
} from '../claude/driver-client.ts';
import * as shared from '../claude/driver-session.ts';
import { listMatches } from '../../syntax/matches.ts';
import { findUserAgentVersion, listConnectedServers, mapOfferedTools } from '../driver-calls.ts';
import type { HostEnvironment, ModelRequest } from '../driver-environment.ts';
import type { CallContext, CallResult, HostDriver, Installation, PluginText, SessionCall } from '../driver.ts';
import { codebuddy } from './dialect.ts';

const MARKETPLACE = 'plugport-test';
/** The host lists no skill as a command, so a plugin with a command of this name shows that all have loaded. */
const PROBE = 'plugport-probe';
/** An install from a repository has no probe, so its wait for a skill ends only with this timeout. */
const PLUGIN_LOAD_TIMEOUT_MS = 20_000;
const TOOL_HINT = /\n?<system-reminder data-role="tool-hint">([^]*?)<\/system-reminder>/g;
const HOOK_CONTEXT = /<system-reminder data-role="hook"(?: data-hook-event="(\w+)")?>([^]*?)<\/system-reminder>/g;
const HOOK_BLOCK = /^(?:Error: )?PreToolUse:\S+ hook blocked this tool call: ([^]*)/;
const RULE_BLOCK =
  /^(?:Error: )?Permission (?:denied|to use .* denied)|disable-model-invocation|^Error: Tool .* is not allowed for agent/;
const UNAVAILABLE =
  /^Error: (?:Can not find skill|Tool .* not (?:found|available)|.*[Aa]gent.* (?:not found|not available))/;
const SHELL_RESULT = /^(?:Command: [^]*?\n)?Stdout: ([^]*)\nStderr: ([^]*)\nExit Code: /;
const SKILL_WRAPPING = /^Skill ".*" completed \(forked execution\)\.$|^\[Agent ID: .*\]$|^<command-message>.*/gm;
/** These only find, call or message others, under the same limits. */
const INDIRECT_TOOLS = ['ToolSearch', 'DeferExecuteTool', 'WaitForMcpServers', 'SendMessage'];

/** CodeBuddy's `--plugin-dir` takes a list. A session with such plugins starts with a prompt, since they load after it. */
export function createCodeBuddyClient(environment: HostEnvironment): ClaudeClient {
  const client = createClaudeClient(environment, (directories) =>
    directories.length ? ['--plugin-dir', ...directories] : [],
  );
  return {
    ...client,
    async openSession(options) {
      const session = await client.openSession(options);
      if (options?.plugins?.length) await session.runTurn('hello');
      return session;
    },
  };
}

/** Writes what `plugin install` would, since each call of that command takes as long as a session's start. */
function registerPlugins(environment: HostEnvironment, { plugins }: Installation): string {
  const marketplace = `${environment.root}/marketplace`;
  const getInstallPath = (name: string): string =>
    `${environment.home}/.codebuddy/plugins/cache/${MARKETPLACE}/${name}/local`;
  for (const { name, directory } of plugins)
    fs.cpSync(directory, getInstallPath(name), { recursive: true, verbatimSymlinks: true });
  const names = [...plugins.map(({ name }) => name), PROBE];
  const probeDirectory = getInstallPath(PROBE).replace(environment.home, '~');
  const mapById = (getValue: (name: string) => unknown): object =>
    Object.fromEntries(names.map((name) => [`${name}@${MARKETPLACE}`, getValue(name)]));
  const settings: object = JSON.parse(environment.readFile('~/.codebuddy/settings.json') ?? '{}');
  environment.writeFiles({
    [`${probeDirectory}/.codebuddy-plugin/plugin.json`]: { name: PROBE },
    [`${probeDirectory}/commands/${PROBE}.md`]: '---\ndisable-model-invocation: true\n---\nHello\n',
    '~/.codebuddy/settings.json': { ...settings, enabledPlugins: mapById(() => true) },
    '~/.codebuddy/plugins/installed_plugins.json': {
      version: 2,
      plugins: mapById((name) => [{ scope: 'user', installPath: getInstallPath(name), version: 'local' }]),
    },
    '~/.codebuddy/plugins/known_marketplaces.json': {
      [MARKETPLACE]: {
        type: 'directory',
        source: { source: 'directory', path: marketplace },
        installLocation: marketplace,
        autoUpdate: false,
      },
    },
    '../marketplace/.codebuddy-plugin/marketplace.json': {
      name: MARKETPLACE,
      owner: { name: MARKETPLACE },
      plugins: names.map((name) => ({ name, source: `./${name}` })),
    },
  });
  return getInstallPath(plugins[0].name);
}

/** The first prompt of a process is parsed without waiting for the plugins to load. */
async function waitForCommand(environment: HostEnvironment, session: ClaudeSession, name: string): Promise<void> {
  const deadline = Date.now() + PLUGIN_LOAD_TIMEOUT_MS;
  await environment.waitUntil('the plugins to load', async () => {
    const { commands = [] } = (await session.sendControlRequest({ subtype: 'initialize' })) as InitializeResponse;
    return (
      Date.now() > deadline || commands.some((command) => command.name === `/${name}` || command.name.endsWith(PROBE))
    );
  });
}

function parseResult(call: SessionCall, result: string): CallResult {
  const text = result.replace(TOOL_HINT, '');
  const reason = HOOK_BLOCK.exec(text)?.[1];
  if (reason !== undefined) return { status: 'blocked', output: reason };
  if (RULE_BLOCK.test(text)) return { status: 'blocked' };
  if (UNAVAILABLE.test(text)) return { status: 'unavailable' };
  if (/^(?:Error: |Error executing MCP tool |<tool_use_error>)/.test(text)) return { status: 'failed' };
  if (call.type === 'skill') return { status: 'ran', output: text.replace(SKILL_WRAPPING, '') };
  if (call.type !== 'shell') return { status: 'ran', output: call.type === 'plugin-tool' ? text : '' };
  const streams = SHELL_RESULT.exec(text)?.slice(1) ?? [text];
  return { status: 'ran', output: streams.filter((stream) => stream !== '(empty)').join('\n') };
}

async function performCall(call: SessionCall, context: CallContext): Promise<CallResult> {
  let toolCall = shared.createToolCall(call, codebuddy);
  if (toolCall && call.type === 'plugin-tool') toolCall.tool = toolCall.tool.replaceAll('-', '_');
  if (toolCall && !context.tools.includes(toolCall.tool) && context.tools.includes('ToolSearch')) {
    if (call.type === 'plugin-tool' && context.tools.includes('WaitForMcpServers'))
      await context.invoke({ tool: 'WaitForMcpServers' });
    await context.invoke({ tool: 'ToolSearch', input: { tool_names: [toolCall.tool] } });
    toolCall = { tool: 'DeferExecuteTool', input: { toolName: toolCall.tool, params: toolCall.input } };
  }
  const result = toolCall && (await context.invoke(toolCall));
  return result ? parseResult(call, result.text) : { status: 'unavailable' };
}

/** The events omit agents and skills, so they are read from the descriptions of the tools that start them. */
export function listDescribedComponents({ body, text }: ModelRequest): { agents: string[]; skills: string[] } {
  const { tools = [] } = body as { tools?: { function: { name: string; description: string } }[] };
  const descriptions = new Map(tools.map((tool) => [tool.function.name, tool.function.description]));
  const skillLists = listMatches(
    [...descriptions.values(), text].join('\n'),
    /^skills from plugin: .*\n((?:- .*\n?)+)/gm,
  );
  return {
    agents: listMatches(descriptions.get('Agent') ?? '', /^- ([^\s:]+): (?:(?!^- [^\s:]+: )[^])*?\([^()\s]+@[^)]*\)/gm),
    skills: [...new Set(skillLists.flatMap((list) => listMatches(list, /^- (\S+?)[:;]?(?=\s|$)/gm)))],
  };
}

function extractMessageText(role: string, text: string): PluginText[] {
  if (role === 'tool')
    return [...text.matchAll(TOOL_HINT)].map(([, hint = '']) => ({ text: hint.replace(/^Read lines \d.*/, '') }));
  // The summary of a compacted conversation quotes the user's messages.
  if (role !== 'user' || text.startsWith('<system-reminder data-role="compact-summary">')) return [];
  if (text.startsWith('<command-message>')) return [{ text: text.replace(/^.*/, '') }];
  const query = /<user_query>([^]*)<\/user_query>/.exec(text)?.[1] ?? '';
  const feedback = /^Stop hook feedback:\n(?:\[.*?\]: )?([^]*)/.exec(query)?.[1];
  return [
    ...[...text.matchAll(HOOK_CONTEXT)].map(([, event, context = '']) => ({ text: context, event })),
    feedback === undefined ? { text: query } : { text: feedback, event: 'Stop' },
  ];
}

export const codebuddyDriver: HostDriver = {
  program: 'codebuddy',
  configure({ env, model }) {
    Object.assign(env, PRIVACY_VARIABLES, {
      CODEBUDDY_BASE_URL: model.url,
      CODEBUDDY_API_KEY: 'dummy',
      CODEBUDDY_SKIP_BUILTIN_MARKETPLACE: '1',
      DISABLE_GALILEO: '1',
      // By default a turn waits only seconds for hooks and servers, so that a slow machine would change the result.
      CODEBUDDY_PLUGIN_HOOK_READY_TIMEOUT_MS: '60000',
      CODEBUDDY_SESSION_START_JOIN_TIMEOUT_MS: '60000',
      CODEBUDDY_FIRST_RUN_MCP_PREWAIT_TIMEOUT_MS: '30000',
    });
  },
  async startSession(environment, installation) {
    const { plugins, repository } = installation;
    const client = createCodeBuddyClient(environment);
    const pluginRoot =
      repository === undefined
        ? registerPlugins(environment, installation)
        : await shared.installFromRepository(client, repository, installation);
    const args = shared.formatPermissionFlags(installation, codebuddy, INDIRECT_TOOLS);
    const conversation = await shared.openConversation(client, { args });
    return {
      ...conversation,
      get version() {
        return findUserAgentVersion(environment.model, 'CodeBuddy');
      },
      async sendCommand(name, text) {
        if (conversation.getEvents().length === 0) await waitForCommand(environment, conversation.getSession(), name);
        await conversation.sendCommand(name, text);
      },
      async resume() {
        await conversation.resume();
        // The host first replays the earlier turns, and ends that with a result.
        await conversation.getSession().skipResult();
      },
      pluginRoot,
      pluginData: shared.getDataDirectory(environment, '.codebuddy', `${plugins[0].name}@${MARKETPLACE}`),
      async listComponents(expectedNames) {
        // Only a turn reports the components and the state of the servers.
        const init = await environment.waitUntil('the MCP servers to connect', async () => {
          const event = conversation.getEvents().findLast(({ subtype }) => subtype === 'init');
          if (event && !event.mcp_servers?.some(({ status }) => /^(?:pending|connecting)$/.test(status))) return event;
          await conversation.sendPrompt('Hello');
          return undefined;
        });
        const described = environment.model.requests.map(listDescribedComponents);
        const names = [
          ...(init.slash_commands ?? []),
          ...described.flatMap(({ agents, skills }) => [...agents, ...skills]),
        ];
        // A skill that only the user may invoke shows only when it is invoked.
        for (const name of expectedNames.filter((expectedName) => !names.includes(expectedName))) {
          const wasInvoked = (): boolean =>
            environment.model.requests.some(({ text }) => text.includes(`<skill>\n<name>${name}</name>`));
          if (!wasInvoked()) await conversation.sendCommand(name, '');
          if (wasInvoked()) names.push(name);
        }
        return { names, connectedServers: listConnectedServers(init.mcp_servers) };
      },
      classifyRequest({ headers, tools }) {
        if (headers['x-agent-type'] === 'subagent') return 'subagent';
        return tools.length > 0 ? 'main' : 'auxiliary';
      },
      performCall,
      listOfferedTools: ({ tools }) => mapOfferedTools(tools, codebuddy, INDIRECT_TOOLS),
      extractPluginText: (messages) => messages.flatMap(({ role, text }) => extractMessageText(role, text)),
    };
  },
};
