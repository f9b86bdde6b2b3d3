// Controls Codex through its command line and its app server.
import type { JsonObject } from '../../ir/types.ts';
import { connectToHost, RpcConnection } from '../../runtime/json-rpc.ts';
import type { CliResult, HostEnvironment, ModelTraffic, HostProcess } from '../driver-environment.ts';

interface NotificationParams {
  threadId?: string;
  item?: { type: string; status?: string };
  turn?: { error?: { message: string } | null };
  run?: { eventName: string; entries: { kind: string; text: string }[] };
}

export interface AppServer {
  userAgent: string;
  notifications: { method: string; params: NotificationParams }[];
  process: HostProcess;
  request: RpcConnection['request'];
}

export interface HookList {
  hooks: { key: string; currentHash: string }[];
  warnings: unknown[];
  errors: unknown[];
}

export interface SkillList {
  skills: { name: string; path: string }[];
  errors: unknown[];
}

export interface CodexClient extends HostEnvironment {
  /** Registers the directory `marketplace` and installs `plugins`, each given as `name@marketplace`. */
  installPlugins(marketplace: string, ...plugins: string[]): Promise<void>;
  listInstalledPlugins(): Promise<JsonObject[]>;
  /** An install succeeds even if skills or hooks are invalid. These two say what was loaded. */
  listSkills(): Promise<SkillList>;
  listHooks(): Promise<HookList>;
  /** Approves every installed hook, as the user would under /hooks. No hook runs without approval. */
  approveHooks(): Promise<void>;
  /** Runs `codex exec`, with no sandbox and no permission requests. */
  runPrompt(prompt: string, args?: readonly string[]): Promise<ModelTraffic & CliResult>;
}

/** Approval requests and questions of the server are declined. */
export async function startAppServer(environment: HostEnvironment): Promise<AppServer> {
  const child = environment.spawn(['app-server']);
  const notifications: AppServer['notifications'] = [];
  const rpc = connectToHost(child, (method, params) => {
    notifications.push({ method, params });
    return { decision: 'decline', action: 'decline', answers: {} };
  });
  const clientInfo = { name: 'plugport', version: '1' };
  const { userAgent } = await rpc.request<{ userAgent: string }>('initialize', { clientInfo });
  rpc.notify('initialized');
  return { userAgent, notifications, process: child, request: (...args) => rpc.request(...args) };
}

/** Sends `skills/list` or `hooks/list` for the directory `cwd`. */
export async function requestList<List>(server: AppServer, method: string, cwd: string): Promise<List> {
  const { data } = await server.request<{ data: [List] }>(method, { cwds: [cwd] });
  return data[0];
}

export async function approveHooks(server: AppServer, cwd: string): Promise<void> {
  const { hooks } = await requestList<HookList>(server, 'hooks/list', cwd);
  if (hooks.length === 0) return;
  const states = hooks.map(({ key, currentHash }) => {
    const [definitionHash, contentHash] = currentHash.split('/');
    return [key, { trusted_hash: definitionHash, trusted_content_hash: contentHash }];
  });
  const edit = { keyPath: 'hooks.state', value: Object.fromEntries(states), mergeStrategy: 'upsert' };
  await server.request('config/batchWrite', { edits: [edit], reloadUserConfig: true });
}

export function createCodexClient(environment: HostEnvironment): CodexClient {
  const { cwd, model } = environment;
  async function withAppServer<Result>(action: (server: AppServer) => Promise<Result>): Promise<Result> {
    const server = await startAppServer(environment);
    return action(server).finally(() => server.process.finish());
  }
  return {
    ...environment,
    async installPlugins(marketplace, ...plugins) {
      await environment.getCliOutput(['plugin', 'marketplace', 'add', marketplace]);
      for (const plugin of plugins) await environment.getCliOutput(['plugin', 'add', plugin]);
    },
    listInstalledPlugins: async () =>
      JSON.parse(await environment.getCliOutput(['plugin', 'list', '--json'])).installed,
    listSkills: () => withAppServer((server) => requestList(server, 'skills/list', cwd)),
    listHooks: () => withAppServer((server) => requestList(server, 'hooks/list', cwd)),
    approveHooks: () => withAppServer((server) => approveHooks(server, cwd)),
    async runPrompt(prompt, args = []) {
      const startIndex = model.requests.length;
      const result = await environment.runCli(['exec', '--sandbox', 'danger-full-access', ...args, prompt]);
      return { ...result, ...model.getTraffic(startIndex) };
    },
  };
}
