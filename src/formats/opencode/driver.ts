import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILD_DIRECTORY } from '../../files/generated-files.ts';
import { asString, parseObject } from '../../ir/json.ts';
import { DESCRIPTOR_NAME, ROOT_NAME } from './descriptor.ts';
import { getPluginDirectoryName } from '../../files/safe-names.ts';
import { listAllHooks } from '../../ir/inventory.ts';
import { isObject } from '../../ir/json.ts';
import { encodeSessionCall, mapOfferedTools, PERMISSION_DENIED } from '../driver-calls.ts';
import type { HostEnvironment, ModelToolCall } from '../driver-environment.ts';
import type { HostDriver, HostSession, Installation, SessionCall } from '../driver.ts';
import { BRIDGE_DIRECTORY, CONFIG_FILES, PROJECT_DIRECTORY } from './detect.ts';
import { opencode } from './dialect.ts';
import { createOpenCodeClient, type OpenCodeClient, type OpenCodePrompt } from './driver-client.ts';
import { extractMessageText, parseResult } from './driver-results.ts';
import { toOpenCodeCall, type OpenCodeVersion } from './tool-calls.ts';

const IDLE_POLL_INTERVAL_MS = 50;
/** The number of consecutive polls without activity after which version 1 counts as idle. */
const IDLE_POLL_COUNT = 6;
/** A process that runs for longer is taken for a server. */
const IDLE_HANDLER_TIMEOUT_MS = 20_000;

interface ToolPart {
  callID?: string;
  state?: { error?: string };
}

/** Returns the plugin root that the descriptor in a built repository names. */
function findBuiltRoot(repository: string, directoryName: string): string {
  const packageDirectory = path.join(repository, BUILD_DIRECTORY, opencode.format);
  const pluginDirectory = path.join(BRIDGE_DIRECTORY, directoryName);
  const descriptor = parseObject(
    fs.readFileSync(path.join(packageDirectory, pluginDirectory, DESCRIPTOR_NAME), 'utf8'),
  );
  return path.join(packageDirectory, asString(descriptor?.root) ?? path.join(pluginDirectory, ROOT_NAME));
}

function installPlugins(
  environment: HostEnvironment,
  { plugins, repository }: Installation,
): Pick<HostSession, 'pluginRoot' | 'pluginData' | 'hostPaths'> {
  const hostPaths = [PROJECT_DIRECTORY, ...CONFIG_FILES];
  const configDirectory = path.join(environment.project, PROJECT_DIRECTORY);
  const existingNames = fs.readdirSync(environment.project);
  const packages = repository === undefined ? [] : [repository];
  for (const { directory } of repository === undefined ? plugins : []) {
    const contains = (...names: string[]): boolean => names.some((name) => fs.existsSync(path.join(directory, name)));
    if (contains(PROJECT_DIRECTORY, ...CONFIG_FILES)) {
      fs.cpSync(directory, environment.project, { recursive: true, verbatimSymlinks: true });
      hostPaths.push(...fs.readdirSync(directory).filter((name) => !existingNames.includes(name)));
    } else if (contains('package.json')) packages.push(directory);
    else fs.cpSync(directory, configDirectory, { recursive: true, verbatimSymlinks: true });
  }
  // The package of a built repository has all of its plugins.
  const entries =
    repository === undefined ? packages : [[repository, { plugins: plugins.map(({ source }) => source.name) }]];
  // The user's file is the weakest, so every rule of a plugin still applies.
  const permission = { read: 'allow', external_directory: 'allow', doom_loop: 'allow' };
  environment.writeFiles({ '~/.config/opencode/opencode.json': { permission, plugin: entries, snapshot: false } });
  const directoryName = getPluginDirectoryName(plugins[0].name);
  const baseDirectory = packages[0] ?? configDirectory;
  const portRoot =
    repository === undefined
      ? path.join(baseDirectory, 'plugport', directoryName, 'root')
      : findBuiltRoot(repository, directoryName);
  return {
    pluginRoot: plugins[0].source.format === opencode.format ? baseDirectory : portRoot,
    pluginData: `${environment.home}/.plugport/data/${directoryName}`,
    hostPaths,
  };
}

function createToolCall(call: SessionCall, version: OpenCodeVersion): ModelToolCall | undefined {
  return encodeSessionCall(call, opencode, (id, input) => {
    const hostCall = toOpenCodeCall({ tool: { type: 'builtin', id }, input }, version);
    return hostCall && { tool: hostCall.name, input: hostCall.args };
  });
}

async function waitForServers(client: OpenCodeClient): Promise<string[]> {
  type ServerList = Record<string, { status: string }> | { name: string; status: { status: string } }[];
  return client.waitUntil('the MCP servers to connect', async () => {
    const list = await client.listResources<ServerList>('mcp');
    const states = Array.isArray(list) ? list.map(({ name, status }) => [name, status] as const) : Object.entries(list);
    if (states.some(([, { status }]) => status === 'pending')) return undefined;
    return states.flatMap(([name, { status }]) => (status === 'connected' ? name : []));
  });
}

/**
 * Version 1 responds to a prompt before plugins have handled `session.idle`, and does not tell when they have. The
 * returned function waits until no session is busy and every process started since the last model request has exited.
 */
function createIdleWaiter(client: OpenCodeClient): () => Promise<void> {
  let earlierProcessIds: number[] = [];
  let idleCount = 0;
  client.model.onRequest(() => ([earlierProcessIds, idleCount] = [client.listProcessIds(), 0]));
  return async () => {
    const deadline = Date.now() + IDLE_HANDLER_TIMEOUT_MS;
    for (idleCount = 0; idleCount < IDLE_POLL_COUNT; await sleep(IDLE_POLL_INTERVAL_MS)) {
      const isBusy =
        Object.keys(await client.request<object>('GET', '/session/status')).length > 0 ||
        (Date.now() < deadline && client.listProcessIds().some((id) => !earlierProcessIds.includes(id)));
      idleCount = isBusy ? 0 : idleCount + 1;
    }
  };
}

function parseVersion2Error(text: string): string | undefined {
  const result: unknown = text.startsWith('{"error":{"type":') ? JSON.parse(text) : undefined;
  return isObject(result) && isObject(result.error) ? String(result.error.message as string) : undefined;
}

export const opencodeDriver: HostDriver = {
  program: 'opencode',
  configure({ env, model, root }) {
    // Loading the built-in catalogue of all providers' models would take half of the host's start.
    fs.writeFileSync(`${root}/models.json`, '{}');
    const options = { baseURL: `${model.url}/v1`, apiKey: 'dummy' };
    const provider = { npm: '@ai-sdk/openai-compatible', options, models: { m: {}, m2: {}, 'gpt-5': {} } };
    Object.assign(env, {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_MODELS_PATH: `${root}/models.json`,
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'mock/m',
        enabled_providers: ['mock'],
        provider: { mock: provider },
      }),
      // Version 1 installs its SDK into each configuration directory, and would wait for the registry.
      npm_config_offline: 'true',
    });
  },
  async startSession(environment, installation) {
    const paths = installPlugins(environment, installation);
    const client = createOpenCodeClient(environment);
    const { version, majorVersion } = await client.getServer();
    let servers = await waitForServers(client);
    const session = await client.createSession();
    const hasIdleHandlers = installation.plugins.some(
      ({ source }) => source.modules.length > 0 || listAllHooks(source).some(({ event }) => /Stop|Compact/.test(event)),
    );
    const waitForIdleHandlers = majorVersion === 1 && hasIdleHandlers ? createIdleWaiter(client) : undefined;

    async function runTurn(prompt: OpenCodePrompt): Promise<void> {
      const cancelsForms = majorVersion === 2 && servers.length > 0;
      await client.runTurn({ ...prompt, session, replyMessage: PERMISSION_DENIED, cancelsForms });
      await waitForIdleHandlers?.();
    }

    async function findVersion1Error(callId: string): Promise<string | undefined> {
      const children = await client.request<{ id: string }[]>('GET', `/session/${session}/children`);
      for (const id of [session, ...children.map((child) => child.id)]) {
        const messages = await client.request<{ parts: ToolPart[] }[]>('GET', `/session/${id}/message?limit=3`);
        const part = messages.flatMap(({ parts }) => parts).find(({ callID }) => callID === callId);
        if (part) return part.state?.error;
      }
      return undefined;
    }

    return {
      version,
      ...paths,
      sendPrompt: (text) => runTurn({ text }),
      sendCommand: (command, args) => runTurn({ command, args }),
      async compact() {
        if (majorVersion === 1) {
          await client.request('POST', `/session/${session}/summarize`, { providerID: 'mock', modelID: 'm' });
          return waitForIdleHandlers?.();
        }
        await client.request('POST', `/api/session/${session}/compact`, {});
        await client.request('POST', `/api/experimental/session/${session}/wait`);
      },
      async resume() {
        await client.stopServer();
        servers = await waitForServers(client);
      },
      async listComponents() {
        const names = await Promise.all((['command', 'skill', 'agent'] as const).map((kind) => client.listNames(kind)));
        return { names: names.flat(), connectedServers: await waitForServers(client) };
      },
      classifyRequest({ headers, tools }) {
        if (headers['x-parent-session-id'] !== undefined) return 'subagent';
        return tools.length > 0 ? 'main' : 'auxiliary';
      },
      async performCall(call, context) {
        const toolCall = createToolCall(call, majorVersion);
        // The host would wait for an answer without limit.
        if (toolCall?.tool === 'question')
          return { status: context.tools.includes('question') ? 'blocked' : 'unavailable' };
        const result = toolCall && (await context.invoke(toolCall));
        if (!result) return { status: 'unavailable' };
        const errorMessage =
          majorVersion === 1 ? await findVersion1Error(result.callId) : parseVersion2Error(result.text);
        return parseResult(call, result.text, errorMessage);
      },
      // Version 2 offers `skill` and `execute` even to an agent whose rules refuse all that they could do.
      listOfferedTools: ({ tools }) =>
        mapOfferedTools(tools, opencode, majorVersion === 1 ? [] : ['skill', 'execute'], (tool) =>
          servers.some((name) => tool.startsWith(`${name}_`)),
        ),
      extractPluginText: (messages) => messages.flatMap(extractMessageText),
    };
  },
};
