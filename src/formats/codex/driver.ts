import fs from 'node:fs';
import path from 'node:path';
import { ROLES_DIRECTORY } from '../../polyfills/agent-roles.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { HostEnvironment, ModelToolCall } from '../driver-environment.ts';
import type { CallContext, CallResult, HostDriver, HostSession, Installation, SessionCall } from '../driver.ts';
import { codex } from './dialect.ts';
import { approveHooks, requestList, startAppServer, type AppServer, type SkillList } from './driver-client.ts';

const MARKETPLACE = 'plugport-test';
const AGENT_NAMESPACE = 'multi_agent_v1';
const THREAD_SETTINGS = { sandbox: 'danger-full-access', approvalPolicy: 'never' };
const HOOK_BLOCK = /^[\w ]+ blocked by PreToolUse hook: ([^]*?)(?:\. Tool: \S+)?$/;
/** Their feedback is the reason of a refusal, which is in the result of the call or is shown only to the user. */
const REFUSAL_EVENTS = ['preToolUse', 'userPromptSubmit'];
const RUNNING_COMMAND = /^Process running with session ID (\d+)$/m;
const FRONTMATTER = /^---\n[^]*?\n---\n/;
/** The shell also does the work of the tools that Codex lacks. */
const TOOL_IDS: Record<string, string[]> = {
  exec_command: ['shell', 'read', 'glob', 'grep'],
  write_stdin: ['shell'],
  apply_patch: ['write', 'edit'],
  view_image: ['read'],
  web_search: ['web-search'],
  tool_search: [],
  // Codex defers the tools of servers, and offers these three if there is a server.
  list_mcp_resources: ['mcp'],
  list_mcp_resource_templates: ['mcp'],
  read_mcp_resource: ['mcp'],
};

// Later models reach their tools only through a script runner. This one is offered them directly.
const formatConfig = (modelUrl: string): string => `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "${modelUrl}/v1"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
daemon_updates = false
remote_plugin = false
statsig_gates = false
`;

/** Codex installs only from a marketplace. */
function createMarketplace(environment: HostEnvironment, { plugins }: Installation): string {
  const marketplace = path.join(environment.root, 'marketplace');
  for (const { name, directory } of plugins)
    fs.cpSync(directory, path.join(marketplace, name), { recursive: true, verbatimSymlinks: true });
  const manifest = { name: MARKETPLACE, plugins: plugins.map(({ name }) => ({ name, source: `./${name}` })) };
  environment.writeFiles({ [`../marketplace/${codex.layout.marketplaceFiles[0]}`]: manifest });
  return marketplace;
}

/** Copies the plugins' role files as `install` does, and returns the names of the roles. */
function installRoles(environment: HostEnvironment, { plugins }: Installation): string[] {
  return plugins.flatMap(({ name, directory }) => {
    const source = path.join(directory, ROLES_DIRECTORY);
    if (!fs.existsSync(source)) return [];
    fs.cpSync(source, `${environment.home}/.codex/agents`, { recursive: true });
    // With this model, a role that may not search the web starts only if no agent can.
    environment.writeFiles({
      '~/.codex/config.toml': `web_search = "disabled"\n${formatConfig(environment.model.url)}`,
    });
    return fs.readdirSync(source).map((file) => `${name}:${path.basename(file, '.toml').slice(`${name}--`.length)}`);
  });
}

async function installPlugins(
  server: AppServer,
  environment: HostEnvironment,
  installation: Installation,
): Promise<Pick<HostSession, 'pluginRoot' | 'pluginData'>> {
  const source = installation.repository ?? createMarketplace(environment, installation);
  const { marketplaceName } = await server.request<{ marketplaceName: string }>('marketplace/add', { source });
  const marketplacePath = codex.layout.marketplaceFiles.map((file) => path.join(source, file)).find(fs.existsSync);
  for (const { name } of installation.plugins)
    await server.request('plugin/install', { marketplacePath, pluginName: name });
  await approveHooks(server, environment.cwd);
  const [{ name }] = installation.plugins;
  const cache = `${environment.home}/.codex/plugins/cache/${marketplaceName}/${name}`;
  return {
    pluginRoot: `${cache}/${fs.readdirSync(cache)[0]}`,
    pluginData: `${environment.home}/.codex/plugins/data/${name}-${marketplaceName}`,
  };
}

function createPatchCall(action: string, file: string, ...lines: string[]): ModelToolCall {
  return {
    tool: 'apply_patch',
    input: ['*** Begin Patch', `*** ${action} File: ${file}`, ...lines, '*** End Patch'].join('\n'),
  };
}

const prefixLines = (prefix: string, text: string): string => text.replace(/\n$/, '').replace(/^/gm, prefix);

/** The reason of the hook that blocked the call, without the host's own text. `undefined` for any other `resultText`. */
export function extractBlockReason(resultText: string): string | undefined {
  return HOOK_BLOCK.exec(resultText)?.[1];
}

async function invokeTool(call: ModelToolCall, context: CallContext): Promise<CallResult & { text: string }> {
  const { text = 'unsupported call' } = (await context.invoke(call)) ?? {};
  const reason = extractBlockReason(text);
  if (reason !== undefined) return { text, status: 'blocked', output: reason };
  if (text.startsWith('unsupported ')) return { text, status: 'unavailable' };
  const output = /^Output:\n?([^]*)/m.exec(text)?.[1];
  return { text, status: output === undefined ? 'failed' : 'ran', output };
}

async function runCommand(cmd: string, context: CallContext): Promise<CallResult & { text: string }> {
  const limits = { yield_time_ms: 30_000, max_output_tokens: 100_000 };
  let result = await invokeTool({ tool: 'exec_command', input: { cmd, ...limits } }, context);
  for (let sessionId; (sessionId = RUNNING_COMMAND.exec(result.text)?.[1]);) {
    const next = await invokeTool(
      { tool: 'write_stdin', input: { session_id: Number(sessionId), ...limits } },
      context,
    );
    result = { ...next, output: `${result.output}${next.output ?? ''}` };
  }
  return { ...result, hasCommandFailed: /^Process exited with code [1-9]/m.test(result.text) };
}

async function readFile(file: string, context: CallContext): Promise<CallResult> {
  const result = await runCommand(`cat ${quoteShell(file)}`, context);
  return result.hasCommandFailed ? { status: 'failed' } : result;
}

async function runSubagent(input: { message: string; agent_type?: string }, context: CallContext): Promise<CallResult> {
  const result = await invokeTool({ tool: 'spawn_agent', namespace: AGENT_NAMESPACE, input }, context);
  const agentId = /"agent_id":"([^"]+)"/.exec(result.text)?.[1];
  if (agentId === undefined) return result;
  const waitCall = { tool: 'wait_agent', namespace: AGENT_NAMESPACE, input: { targets: [agentId] } };
  while ((await context.invoke(waitCall))?.text.includes('"timed_out":true'));
  // An open subagent counts against a limit, beyond which `spawn_agent` fails.
  await context.invoke({ tool: 'close_agent', namespace: AGENT_NAMESPACE, input: { target: agentId } });
  return { status: 'ran' };
}

/** Codex has no tool for files or skills, so the model reads both with the shell. */
async function performCall(
  call: SessionCall,
  context: CallContext,
  { skills }: SkillList,
  roles: string[],
): Promise<CallResult> {
  const omitOutput = ({ status, output }: CallResult): CallResult =>
    status === 'ran' ? { status } : { status, output };
  switch (call.type) {
    case 'shell':
      return runCommand(call.command, context);
    case 'read':
      return omitOutput(await readFile(call.path, context));
    case 'write':
      return omitOutput(await invokeTool(createPatchCall('Add', call.path, prefixLines('+', call.content)), context));
    case 'edit': {
      const hunk = ['@@', prefixLines('-', call.oldText), prefixLines('+', call.newText)];
      return omitOutput(await invokeTool(createPatchCall('Update', call.path, ...hunk), context));
    }
    case 'skill': {
      const skill = skills.find(({ name }) => name === call.name);
      const { status, output } = skill ? await readFile(skill.path, context) : { status: 'unavailable' as const };
      return { status, output: output?.replace(FRONTMATTER, '') };
    }
    // A plugin's agent is a role if it has tool limits, and otherwise a skill that the subagent is told to follow.
    case 'agent':
      if (call.name === undefined) return runSubagent({ message: call.prompt }, context);
      if (roles.includes(call.name)) return runSubagent({ message: call.prompt, agent_type: call.name }, context);
      return runSubagent({ message: `$${call.name}\n${call.prompt}` }, context);
    case 'plugin-tool': {
      const [, namespace, tool = call.name] = /^(mcp__.+?)__(.+)$/.exec(call.name.replaceAll('-', '_')) ?? [];
      const result = await invokeTool({ tool, namespace, input: call.input }, context);
      return result.output?.startsWith('tool call error: ') ? { status: 'failed' } : result;
    }
    case 'builtin':
      return { status: 'unavailable' };
  }
}

export const codexDriver: HostDriver = {
  program: 'codex',
  configure(environment) {
    environment.writeFiles({ '~/.codex/config.toml': formatConfig(environment.model.url) });
  },
  async startSession(environment, installation) {
    const { cwd } = environment;
    const roles = installRoles(environment, installation);
    let server = await startAppServer(environment);
    const directories = await installPlugins(server, environment, installation);
    const [skillList, { thread }] = await Promise.all([
      requestList<SkillList>(server, 'skills/list', cwd),
      server.request<{ thread: { id: string } }>('thread/start', { cwd, ...THREAD_SETTINGS }),
    ]);
    const threadId = thread.id;
    type ServerList = { data: { name: string; serverInfo: object | null }[] };
    const listServers = (): Promise<ServerList> => server.request('mcpServerStatus/list', { threadId });
    const hasServers = installation.plugins.some(({ source }) => source.mcpServers.length + source.tools.length > 0);
    // Codex starts servers in the background, and a turn gets only those that are ready. The list waits for them.
    if (hasServers) await listServers();

    async function runTurn(method: string, params: object = {}): Promise<void> {
      server.notifications.length = 0;
      await server.request(method, { threadId, ...params });
      const { error } = await server.process.waitFor('the turn ended', () => {
        const completions = server.notifications.filter((notification) => notification.method === 'turn/completed');
        return completions.find((notification) => notification.params?.threadId === threadId)?.params?.turn;
      });
      if (error) throw new Error(`The turn failed: ${error.message}`);
    }
    const sendPrompt = (text: string): Promise<void> => runTurn('turn/start', { input: [{ type: 'text', text }] });

    return {
      ...directories,
      version: /^[^/]+\/(\S+)/.exec(server.userAgent)?.[1],
      sendPrompt,
      sendCommand: (name, args) => sendPrompt(`$${name} ${args}`.trim()),
      compact: () => runTurn('thread/compact/start'),
      async resume() {
        await server.process.finish();
        server = await startAppServer(environment);
        await server.request('thread/resume', { threadId, ...THREAD_SETTINGS });
        if (hasServers) await listServers();
      },
      async listComponents() {
        const { data } = await listServers();
        return {
          names: skillList.skills.map(({ name }) => name),
          connectedServers: data.flatMap(({ name, serverInfo }) => (serverInfo ? name : [])),
        };
      },
      classifyRequest({ headers, tools }) {
        if (tools.length === 0) return 'auxiliary';
        return headers['x-openai-subagent'] === undefined ? 'main' : 'subagent';
      },
      async performCall(call, context) {
        // The model is not told the file of a skill that only the user may invoke.
        const isHidden =
          call.type === 'skill' &&
          skillList.skills.some(({ name }) => name === call.name) &&
          !environment.model.requests.some(({ text }) => text.includes(`\n- ${call.name}: `));
        if (isHidden) return { status: 'blocked' };
        const startIndex = server.notifications.length;
        const result = await performCall(call, context, skillList, roles);
        // Codex marks the error result of a server only in its notification, not in the text for the model.
        const hasToolFailed = server.notifications
          .slice(startIndex)
          .some(({ params }) => params?.item?.type === 'mcpToolCall' && params.item.status === 'failed');
        return call.type === 'plugin-tool' && result.status === 'ran' && hasToolFailed ? { status: 'failed' } : result;
      },
      listOfferedTools: ({ tools }) =>
        tools.flatMap((tool) => TOOL_IDS[tool] ?? (tool.startsWith('mcp__') ? 'mcp' : tool)),
      extractPluginText(messages) {
        const hookRuns = server.notifications.flatMap(
          ({ method, params }) => (method === 'hook/completed' && params?.run) || [],
        );
        // Codex also lists the context of a hook that blocked the prompt, although it then sends no request.
        const hookTexts = (messages.length > 0 ? hookRuns : []).flatMap(({ eventName, entries }) =>
          entries
            .filter(({ kind }) => kind === 'context' || (kind === 'feedback' && !REFUSAL_EVENTS.includes(eventName)))
            .map(({ text }) => ({ text, event: eventName.replace(/^./, (letter) => letter.toUpperCase()) })),
        );
        const skillTexts = messages.flatMap(({ role, text }) => {
          const skillFile = /^<skill>\n<name>.*\n<path>.*\n([^]*)<\/skill>/.exec(text)?.[1];
          return role === 'user' && skillFile !== undefined ? { text: skillFile.replace(FRONTMATTER, '') } : [];
        });
        return [...hookTexts, ...skillTexts];
      },
    };
  },
};
