import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HostProcess } from '../../formats/driver-environment.ts';
import { killProcesses, listProcessTree } from './process-tree.ts';
import { destroyStreams, killProcessGroup, PROCESS_GROUP_OPTIONS, waitForExit } from '../../runtime/child-process.ts';

/** Only this many characters at the end of each output stream are kept. */
const MAX_OUTPUT_LENGTH = 16 * 1024 * 1024;
/** The time between SIGTERM and SIGKILL. */
const GRACE_PERIOD_MS = 2000;
/** The time to wait for output after the exit, if a descendant keeps the pipes open. */
const DRAIN_TIMEOUT_MS = 500;

export interface StartedProcess extends HostProcess {
  /** The id of the process group, for as long as the process runs. */
  getGroupId(): number | undefined;
  /** Waits for the exit, and closes the streams, which a daemon may keep open. */
  closeAfterExit(): Promise<void>;
}

function appendOutput(output: string, text: string): string {
  return output.length > 2 * MAX_OUTPUT_LENGTH ? output.slice(-MAX_OUTPUT_LENGTH) + text : output + text;
}

function parseJsonLine(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    // Plugins can write to the host's standard output too.
    return undefined;
  }
}

/** Starts `program` as the leader of a new process group. */
export function startProcess(
  program: string,
  args: readonly string[],
  options: { cwd: string; env: Record<string, string> },
): StartedProcess {
  const child = spawn(program, args, { ...options, ...PROCESS_GROUP_OPTIONS });
  const output = { stdout: '', stderr: '' };
  const updates = new EventEmitter().setMaxListeners(0);
  let hasExited = false;
  const exited = waitForExit(child, DRAIN_TIMEOUT_MS).then(() => {
    hasExited = true;
    updates.emit('update');
  });

  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      output[name] = appendOutput(output[name], text);
      updates.emit('update');
    });
  }
  // A program may exit before it reads its input. Its exit code reports that.
  child.stdin.on('error', () => {});
  child.on('error', (error) => (output.stderr += error.message));

  const getGroupId = (): number | undefined => ((child.exitCode ?? child.signalCode) === null ? child.pid : undefined);
  const closeAfterExit = (): Promise<void> => exited.then(() => destroyStreams(child));
  return {
    getGroupId,
    closeAfterExit,
    getOutput: () => ({ code: child.exitCode, ...output }),
    write: (text) => void child.stdin.write(text),
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    onOutput: (listener) => void child.stdout.on('data', listener),
    onMessage(listener) {
      createInterface({ input: child.stdout }).on('line', (line) => {
        const message = parseJsonLine(line);
        if (message !== undefined) listener(message);
      });
    },
    async waitFor(description, probe) {
      for (;;) {
        const value = probe();
        if (value) return value;
        if (hasExited) break;
        await once(updates, 'update');
      }
      const lastOutput = (output.stderr.trim() || output.stdout.trim()).slice(-500);
      throw new Error(
        `The host exited with ${child.exitCode ?? child.signalCode} before ${description}. ${lastOutput}`,
      );
    },
    async finish() {
      child.stdin.end();
      await exited;
      return { code: child.exitCode, ...output };
    },
    async stop() {
      const groupId = getGroupId();
      if (groupId !== undefined) {
        const processIds = listProcessTree([groupId]);
        killProcessGroup(child, 'SIGTERM');
        await Promise.race([once(child, 'exit'), sleep(GRACE_PERIOD_MS, undefined, { ref: false })]);
        killProcesses([...processIds, ...listProcessTree([groupId])]);
      }
      await closeAfterExit();
    },
  };
}
