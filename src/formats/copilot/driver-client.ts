// A client for `copilot --server`, the protocol of the Copilot SDK. Of the headless modes, only this one fires sessionStart
// and sessionEnd once per session, as the interactive mode does. `-p` and `--acp` fire both for every prompt.
import { createFrameReader, failOnExit, formatFrame, RpcConnection } from '../../runtime/json-rpc.ts';
import type { HostEnvironment } from '../driver-environment.ts';

interface SessionEvent {
  type?: string;
  data?: { requestId?: string; resolvedByHook?: boolean };
}

export interface CopilotClient {
  version?: string;
  sessionId: string;
  /** These two resolve when the turn has ended. */
  sendPrompt(prompt: string): Promise<void>;
  sendCommand(name: string, input: string): Promise<void>;
  compact(): Promise<void>;
  listCommands(): Promise<string[]>;
  /** Ends the session and the process. */
  close(): Promise<void>;
}

/** Starts the host, and opens a new session or the earlier one `resumedId`. It refuses every prompt for permission. */
export async function openClient(
  environment: HostEnvironment,
  pluginDirectories: readonly string[],
  resumedId?: string,
): Promise<CopilotClient> {
  const child = environment.spawn(['--server', '--stdio']);
  const sessionId = resumedId ?? crypto.randomUUID();
  let idleCount = 0;
  const rpc = new RpcConnection(
    (message) => child.write(formatFrame(message)),
    (_method, { event }: { event?: SessionEvent }) => {
      if (event?.type === 'session.idle') idleCount++;
      if (event?.type === 'permission.requested' && !event.data?.resolvedByHook) {
        const response = { requestId: event.data?.requestId, result: { kind: 'reject' } };
        // The request fails if the turn has ended meanwhile.
        callSession('permissions.handlePendingPermissionRequest', response).catch(() => {});
      }
      return null;
    },
  );
  const callSession = <Result>(method: string, params?: object): Promise<Result> =>
    rpc.request(`session.${method}`, { sessionId, ...params });
  const readFrames = createFrameReader(rpc);
  child.onOutput((text) => readFrames(Buffer.from(text)));
  failOnExit(rpc, child);

  async function sendPrompt(prompt: string, displayPrompt?: string): Promise<void> {
    const previousCount = idleCount;
    await callSession('send', { prompt, displayPrompt });
    await child.waitFor('the turn ended', () => idleCount > previousCount);
  }

  const { version } = await rpc.request<{ version?: string }>('status.get', {});
  await callSession(resumedId ? 'resume' : 'create', {
    model: 'scripted',
    provider: { type: 'openai', baseUrl: `${environment.model.url}/v1`, apiKey: 'dummy' },
    workingDirectory: environment.cwd,
    pluginDirectories,
    enableConfigDiscovery: true,
    enableFileHooks: true,
    requestPermission: true,
  });
  await callSession('permissions.setMode', { mode: 'allow-all' });
  return {
    version,
    sessionId,
    sendPrompt,
    async sendCommand(name, input) {
      const result = await callSession<{ prompt?: string; displayPrompt?: string }>('commands.invoke', { name, input });
      if (result.prompt !== undefined) await sendPrompt(result.prompt, result.displayPrompt);
    },
    compact: () => callSession('history.compact'),
    async listCommands() {
      const { commands } = await callSession<{ commands: { name: string }[] }>('commands.list');
      return commands.map(({ name }) => name);
    },
    async close() {
      await callSession('destroy');
      await child.finish();
    },
  };
}
