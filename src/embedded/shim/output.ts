// Reserves the shim's standard output for its response.
import { fstatSync } from 'node:fs';
import { Socket } from 'node:net';

/** Exit delays: `LINGER_MS` if the host cannot signal that it read the output, `MAX_WAIT_MS` if it can. */
const LINGER_MS = 100;
const MAX_WAIT_MS = 5000;

export interface Output {
  stdout: string;
  stderr: string;
  /** The host stops reading when the process exits, so the process must stay alive until the output is read. */
  waitForHost?: boolean;
}

function writeStream(stream: NodeJS.WriteStream, text: string): Promise<unknown> {
  return new Promise((resolve) => stream.write(text, resolve));
}

/** A Node.js host connects stdio through sockets, and closes its end after reading to EOF. */
function writeUntilRead(text: string): Promise<void> {
  return new Promise((resolve) => {
    const onDone = (): void => resolve();
    new Socket({ fd: 1 }).on('close', onDone).on('error', onDone).end(text).resume();
    setTimeout(onDone, MAX_WAIT_MS);
  });
}

/** Redirects a module hook's stdout to stderr. Returns a function that writes the response. */
export function reserveStdout(): (output: Output) => Promise<void> {
  const { get: getStdout } = Object.getOwnPropertyDescriptor(process, 'stdout') as { get: () => NodeJS.WriteStream };
  Object.defineProperty(process, 'stdout', { get: () => process.stderr });
  return async ({ stdout, stderr, waitForHost }) => {
    if (stderr) await writeStream(process.stderr, stderr);
    const shouldWait = waitForHost && Boolean(stdout || stderr);
    if (shouldWait && fstatSync(1).isSocket()) return writeUntilRead(stdout);
    if (stdout) await writeStream(getStdout(), stdout);
    if (shouldWait) await new Promise((resolve) => setTimeout(resolve, LINGER_MS));
  };
}
