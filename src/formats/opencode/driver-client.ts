// Controls OpenCode 1 or 2 through its HTTP server. One server handles any number of sessions.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HostEnvironment, HostProcess, ModelTraffic } from '../driver-environment.ts';
import type { OpenCodeVersion } from './tool-calls.ts';

type ResourceKind = 'command' | 'agent' | 'skill' | 'mcp';

export type OpenCodePrompt = ({ text: string } | { command: string; args?: string }) & {
  agent?: string;
  /** The session to continue. The default is a new one. */
  session?: string;
  /** The reply to every permission request. The default is `reject`; `none` leaves them to a plugin. */
  reply?: 'once' | 'always' | 'reject' | 'none';
  /** The reason of a rejection. Without one, a rejection ends the turn. */
  replyMessage?: string;
  /** Cancels the forms with which version 2 asks for the input that an MCP server requests. */
  cancelsForms?: boolean;
  /** Keeps the turn open until it returns a truthy value, for work that continues after the host has responded. */
  until?: (traffic: ModelTraffic) => unknown;
};

interface PermissionRequest {
  id: string;
  sessionID: string;
}

export interface OpenCodeTurn extends ModelTraffic {
  session: string;
  /** The host's error response to the prompt, if there was one. */
  error?: string;
  permissionRequests: PermissionRequest[];
}

interface Server {
  process: HostProcess;
  url: string;
  version: string;
  majorVersion: OpenCodeVersion;
}

export interface OpenCodeClient extends HostEnvironment {
  /** Starts the server, unless it is running. Every other method calls it. */
  getServer(): Promise<Server>;
  /** `route` is specific to the major version. */
  request<Result>(method: string, route: string, body?: object): Promise<Result>;
  /** The host's own records, whose members differ between the major versions. */
  listResources<Result>(kind: ResourceKind | 'plugin' | 'config'): Promise<Result>;
  listNames(kind: ResourceKind): Promise<string[]>;
  createSession(agent?: string): Promise<string>;
  runTurn(prompt: OpenCodePrompt): Promise<OpenCodeTurn>;
  /** The next request starts a server that reads the files again. */
  stopServer(): Promise<void>;
}

const PERMISSION_POLL_INTERVAL_MS = 100;
let portCount = 0;

/** The port is below the range that the system assigns, so that nothing takes it before the host does. */
async function findFreePort(): Promise<number> {
  for (;;) {
    const port = 12_000 + ((process.pid * 50 + portCount++) % 20_000);
    const probe = createServer().listen(port, '127.0.0.1');
    if (!(await once(probe, 'listening').then(Boolean, () => false))) continue;
    await once(probe.close(), 'close');
    return port;
  }
}

async function sendRequest<Result>(
  { env, signal }: HostEnvironment,
  method: string,
  url: string,
  body?: object,
): Promise<Result> {
  const authorization = `Basic ${btoa(`opencode:${env.OPENCODE_SERVER_PASSWORD}`)}`;
  const headers = { 'content-type': 'application/json', authorization };
  const response = await fetch(url, { method, headers, signal, ...(body && { body: JSON.stringify(body) }) });
  const text = await response.text();
  const { pathname } = new URL(url);
  if (!response.ok) throw new Error(`${method} ${pathname}: ${response.status} ${text.slice(0, 700)}`);
  const result = text ? JSON.parse(text) : undefined;
  return pathname.startsWith('/api/') ? (result?.data ?? result) : result;
}

async function startServer(environment: HostEnvironment): Promise<Server> {
  const port = String(await findFreePort());
  const child = environment.spawn(['serve', '--hostname', '127.0.0.1', '--port', port, '--print-logs']);
  const url = await child.waitFor('it listened', () => {
    const { stdout, stderr } = child.getOutput();
    return /listening on (http:\/\/[\d.]+:\d+)\s/.exec(stdout + stderr)?.[1];
  });
  // Each version responds to the other's route with an error or a web page.
  const { version } = await sendRequest<{ version: string }>(environment, 'GET', `${url}/api/info`).catch(() =>
    sendRequest<{ version: string }>(environment, 'GET', `${url}/global/health`),
  );
  const majorVersion = /^[01]\./.test(version) ? 1 : 2;
  // Version 2 responds before its plugins, which include the file loaders, are active.
  if (majorVersion === 2) {
    const listPlugins = (): Promise<unknown[]> => sendRequest(environment, 'GET', `${url}/api/plugin`);
    await environment.waitUntil('the plugins to load', async () => (await listPlugins()).length);
  }
  return { process: child, url, version, majorVersion };
}

export function createOpenCodeClient(environment: HostEnvironment): OpenCodeClient {
  let server: Promise<Server> | undefined;
  const getServer = (): Promise<Server> => (server ??= startServer(environment));
  const isVersion1 = async (): Promise<boolean> => (await getServer()).majorVersion === 1;
  const getPrefix = async (): Promise<string> => ((await isVersion1()) ? '' : '/api');
  const request: OpenCodeClient['request'] = async (method, route, body) =>
    sendRequest(environment, method, (await getServer()).url + route, body);

  async function listResources(kind: ResourceKind | 'plugin' | 'config'): Promise<unknown> {
    if (kind !== 'plugin') return request('GET', `${await getPrefix()}/${kind}`);
    if (await isVersion1()) return (await request<{ plugin?: unknown[] }>('GET', '/config')).plugin ?? [];
    const plugins = await request<{ source?: { type: string } }[]>('GET', '/api/plugin');
    return plugins.filter(({ source }) => source?.type !== 'builtin');
  }

  async function createSession(agent?: string): Promise<string> {
    // Without a title, the host asks the model for one.
    const body = { title: 'test', ...(!(await isVersion1()) && { agent }) };
    return (await request<{ id: string }>('POST', `${await getPrefix()}/session`, body)).id;
  }

  async function sendPrompt(session: string, prompt: OpenCodePrompt): Promise<void> {
    const route = `${await getPrefix()}/session/${session}`;
    const post = (action: string, body: object): Promise<void> => request('POST', `${route}/${action}`, body);
    const { agent } = prompt;
    if (await isVersion1()) {
      return 'text' in prompt
        ? post('message', { agent, parts: [{ type: 'text', text: prompt.text }] })
        : post('command', { agent, command: prompt.command, arguments: prompt.args ?? '' });
    }
    if ('text' in prompt) await post('prompt', { text: prompt.text });
    else await post('command', { name: prompt.command, text: prompt.args ?? '' });
    await request('POST', `/api/experimental/session/${session}/wait`);
  }

  /** One reply also settles the other requests of its session, so this replies only to the first. */
  async function replyToPermissionRequest(prompt: OpenCodePrompt): Promise<PermissionRequest[]> {
    const { reply = 'reject', replyMessage: message } = prompt;
    if (reply === 'none') return [];
    const listRoute = (await isVersion1()) ? '/permission' : '/api/permission/request';
    const [pending] = await request<PermissionRequest[]>('GET', listRoute);
    if (!pending) return [];
    const [route, body] = (await isVersion1())
      ? [`/permission/${pending.id}/reply`, { reply, message }]
      : [`/api/session/${pending.sessionID}/permission/${pending.id}/reply`, { decision: reply, message }];
    await request('POST', route, body).catch((error: Error) => {
      // A plugin may have replied first.
      if (!error.message.includes(': 404 ')) throw error;
    });
    return [pending];
  }

  async function cancelForms(): Promise<void> {
    for (const { id, sessionID } of await request<PermissionRequest[]>('GET', '/api/form'))
      await request('DELETE', `/api/session/${sessionID}/form/${id}`);
  }

  return {
    ...environment,
    getServer,
    request,
    createSession,
    listResources: listResources as OpenCodeClient['listResources'],
    async listNames(kind) {
      const resources = (await listResources(kind)) as { id?: string; name: string }[] | object;
      return Array.isArray(resources) ? resources.map(({ id, name }) => id ?? name) : Object.keys(resources);
    },
    async runTurn(prompt) {
      const session = prompt.session ?? (await createSession(prompt.agent));
      const startIndex = environment.model.requests.length;
      const getTraffic = (): ModelTraffic => environment.model.getTraffic(startIndex);
      const permissionRequests: PermissionRequest[] = [];
      let error: string | undefined;
      const finished = sendPrompt(session, prompt)
        .catch((cause: Error) => (error = cause.message))
        .then(() => environment.waitUntil('the end of the turn', () => !prompt.until || prompt.until(getTraffic())));
      while (!(await Promise.race([finished, sleep(PERMISSION_POLL_INTERVAL_MS)]))) {
        permissionRequests.push(...(await replyToPermissionRequest(prompt)));
        if (prompt.cancelsForms) await cancelForms();
      }
      return { ...getTraffic(), session, error, permissionRequests };
    },
    async stopServer() {
      const running = await server;
      server = undefined;
      await running?.process.stop();
    },
  };
}
