// Bounds the number of hooks that hold file descriptors at once, across all engines of the process.
import type { RunnableHook } from './types.ts';

/** A child process holds three descriptors, so both limits together stay within `ulimit -n 256`. */
const MAX_FOREGROUND_HOOKS = 32;
/** A separate limit, so that long-running background hooks cannot delay a guard. */
const MAX_BACKGROUND_HOOKS = 16;

export type ReleasePermit = () => void;

/** The result resolves with a permit in FIFO order, or rejects with `signal.reason` if `signal` aborts first. */
function createSemaphore(permitCount: number): (signal: AbortSignal) => Promise<ReleasePermit> {
  const waiters = new Set<() => void>();
  let availableCount = permitCount;
  function releasePermit(): void {
    const [resume] = waiters;
    if (resume) resume();
    else availableCount++;
  }
  return (signal) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (availableCount > 0) {
        availableCount--;
        return resolve(releasePermit);
      }
      const resume = (): void => {
        waiters.delete(resume);
        resolve(releasePermit);
      };
      waiters.add(resume);
      signal.addEventListener('abort', () => waiters.delete(resume) && reject(signal.reason));
    });
}

const acquireForeground = createSemaphore(MAX_FOREGROUND_HOOKS);
const acquireBackground = createSemaphore(MAX_BACKGROUND_HOOKS);

/** Waits until `hook` may start. Other handler types need no permit: they may run hooks themselves, and would deadlock. */
export async function acquirePermit(hook: RunnableHook, signal: AbortSignal): Promise<ReleasePermit | undefined> {
  if (!['shell', 'exec', 'http'].includes(hook.handler.type)) return undefined;
  return (hook.background ? acquireBackground : acquireForeground)(signal);
}
