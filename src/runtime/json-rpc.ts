// The one JSON-RPC client connection, independent of how messages are framed. `vscode-jsonrpc` is not used, since it
// would add half to the size of the OpenCode bridge, which OpenCode parses at every start.
import type { HostProcess } from '../formats/driver-environment.ts';
import type { Json, JsonObject } from '../ir/types.ts';

export interface RpcMessage {
  id?: number | string;
  method?: string;
  params?: JsonObject;
  result?: Json;
  error?: { message: string };
}

/** Receives the peer's notifications and requests. The return value is the result of a request. */
export type RpcHandler = (method: string, params: JsonObject) => Json;

export class RpcConnection {
  /** Why the connection has failed. Every later request rejects with it. */
  failure?: string;
  private readonly pendingRequests = new Map<RpcMessage['id'], (response: RpcMessage) => void>();
  private readonly write: (message: object) => void;
  private readonly handle: RpcHandler;
  private requestCount = 0;

  constructor(write: (message: object) => void, handle: RpcHandler) {
    this.write = (message) => write({ jsonrpc: '2.0', ...message });
    this.handle = handle;
  }

  async request<Result = Json>(
    method: string,
    params?: object,
    timeout?: { ms: number; message: string },
  ): Promise<Result> {
    if (this.failure !== undefined) throw new Error(this.failure);
    const id = ++this.requestCount;
    const { promise, resolve } = Promise.withResolvers<RpcMessage>();
    const timer = timeout && setTimeout(resolve, timeout.ms, { error: timeout });
    this.pendingRequests.set(id, resolve);
    this.write({ id, method, params });
    const { result = null, error } = await promise;
    clearTimeout(timer);
    this.pendingRequests.delete(id);
    if (error) throw new Error(error.message);
    return result as Result;
  }

  notify(method: string, params?: object): void {
    this.write({ method, params });
  }

  receive(message: RpcMessage): void {
    if (message.method === undefined) return this.pendingRequests.get(message.id)?.(message);
    const result = this.handle(message.method, message.params ?? {});
    if (message.id !== undefined) this.write({ id: message.id, result });
  }

  rejectRequests(message: string): void {
    for (const resolve of this.pendingRequests.values()) resolve({ error: { message } });
  }
}

/** Returns `message` with the `Content-Length` header of the language server protocol. */
export function formatFrame(message: object): string {
  const body = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

/** Returns a function that takes the chunks of a stream of such frames. It throws if a body is not JSON. */
export function createFrameReader(connection: RpcConnection): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let missingBytes = 0;
  return (chunk) => {
    chunks.push(chunk);
    if ((missingBytes -= chunk.length) > 0) return;
    let rest = Buffer.concat(chunks);
    for (let end = rest.indexOf('\r\n\r\n'); end >= 0; end = rest.indexOf('\r\n\r\n')) {
      const length = Number(/content-length: *(\d+)/i.exec(rest.toString('latin1', 0, end))?.[1]);
      if ((missingBytes = end + 4 + length - rest.length) > 0) break;
      connection.receive(JSON.parse(rest.toString('utf8', end + 4, end + 4 + length)));
      rest = rest.subarray(end + 4 + length);
    }
    chunks = [rest];
  };
}

/** Fails `connection` when the host under test exits. */
export function failOnExit(connection: RpcConnection, child: HostProcess): void {
  child
    .waitFor('it responded', () => false)
    .catch(({ message }: Error) => connection.rejectRequests((connection.failure = message)));
}

/** Connects to a host under test that reads and writes one message per line. Its exit fails the connection. */
export function connectToHost(child: HostProcess, handle: RpcHandler): RpcConnection {
  const connection = new RpcConnection((message) => child.send(message), handle);
  child.onMessage((message) => connection.receive(message as RpcMessage));
  failOnExit(connection, child);
  return connection;
}
