import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { spawn } from 'cross-spawn';
import type { Launch } from '../launch.ts';
import { destroyStreams, killProcessGroup, PROCESS_GROUP_OPTIONS } from '../child-process.ts';
import type { Environment } from '../option-variables.ts';

/** How long a server may take to exit after its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 1000;

/**
 * The MCP client's stdio transport signals only its direct child, which leaves a server started by `npx` or a shell
 * script running. This transport starts a process group and kills the whole group.
 */
export function createProcessTransport(
  { command, args, env, cwd }: Launch,
  inherited: Environment,
  onStderr: (text: string) => void,
): Transport {
  const child = spawn(command, args, { cwd, env: { ...inherited, ...env }, ...PROCESS_GROUP_OPTIONS });
  const started = once(child, 'spawn');
  // `start` reports the failure, unless the connection is closed before it is called.
  started.catch(() => {});
  const exited = new Promise((resolve) => child.once('exit', resolve).on('error', resolve));
  const buffer = new ReadBuffer();
  let closing: Promise<void> | undefined;

  async function stopProcess(): Promise<void> {
    child.stdin?.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.race([exited, setTimeout(GRACE_MS, undefined, { ref: false })]);
      killProcessGroup(child, signal);
    }
    await exited;
    destroyStreams(child);
    transport.onclose?.();
  }

  function receiveChunk(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      // The line exceeds the client's buffer limit. Closing fails the request now instead of at its timeout.
      return void transport.close();
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch (error) {
        transport.onerror?.(error as Error);
      }
    }
  }

  const transport: Transport = {
    async start() {
      await started;
      child.stdout?.on('data', receiveChunk);
      child.stderr?.setEncoding('utf8').on('data', onStderr);
      // If the server has exited, `onclose` fails the pending request.
      child.stdin?.on('error', () => {});
      child.once('close', () => void transport.close());
    },
    send: (message) => new Promise((resolve) => child.stdin?.write(serializeMessage(message), () => resolve())),
    close: () => (closing ??= stopProcess()),
  };
  return transport;
}
