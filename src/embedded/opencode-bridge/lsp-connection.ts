import type { Json, JsonObject } from '../../ir/types.ts';
import { killProcessGroup, spawnProgram } from '../../runtime/child-process.ts';
import { createFrameReader, formatFrame, RpcConnection, type RpcHandler } from '../../runtime/json-rpc.ts';
import type { Launch } from '../../runtime/launch.ts';

/** How long a server may take to respond to `shutdown`, and again to exit. */
const SHUTDOWN_TIMEOUT_MS = 1000;

export interface LspConnection {
  request(method: string, params: JsonObject | undefined, timeoutMs: number): Promise<Json>;
  notify(method: string, params: JsonObject): void;
  /** Sends `shutdown` and `exit`. Kills the server if it keeps running, or when this process exits. */
  close(): void;
}

export interface LspProcess {
  launch: Launch;
  onMessage: RpcHandler;
  onExit(): void;
}

/** Starts a language server, and exchanges messages with a `Content-Length` header over its standard streams. */
export function connectLanguageServer(server: LspProcess): LspConnection {
  const { command: program, args, cwd, env } = server.launch;
  const child = spawnProgram([program, ...args], { cwd, env: { ...process.env, ...env } });
  child.stderr.resume();
  const rpc = new RpcConnection((message) => child.stdin.write(formatFrame(message)), server.onMessage);
  const readMessages = createFrameReader(rpc);
  const request: LspConnection['request'] = (method, params, ms) =>
    rpc.request(method, params, { ms, message: `${program} did not answer ${method}` });

  function failConnection(message: string): void {
    if (rpc.failure !== undefined) return;
    rpc.rejectRequests((rpc.failure = message));
    killServer();
    server.onExit();
  }

  function killServer(): void {
    process.off('exit', killServer);
    // On Windows the direct child may be the cmd.exe of a .cmd file.
    if (process.platform === 'win32') killProcessGroup(child);
    else child.kill();
  }

  async function shutDownServer(): Promise<void> {
    if (rpc.failure !== undefined) return;
    rpc.rejectRequests(`${program} was stopped`);
    process.once('exit', killServer);
    await request('shutdown', undefined, SHUTDOWN_TIMEOUT_MS).catch(() => {});
    rpc.notify('exit');
    setTimeout(failConnection, SHUTDOWN_TIMEOUT_MS, `${program} was stopped`).unref();
  }

  child.on('error', (error) => failConnection(error.message)).on('exit', () => failConnection(`${program} has ended`));
  // Ignores the broken pipe, because the `exit` handler reports a more useful error.
  child.stdin.on('error', () => {});
  child.stdout.on('data', (chunk: Buffer) => {
    try {
      readMessages(chunk);
    } catch {
      failConnection(`${program} does not speak the language server protocol`);
    }
  });

  return { request, notify: (method, params) => rpc.notify(method, params), close: () => void shutDownServer() };
}
