/** Rejects with the signal's reason as soon as `signal` aborts, even if `task` ignores it. */
export function runAbortable<Result>(signal: AbortSignal, task: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    task().then(resolve, reject);
  });
}

/** Runs `task` with a signal that aborts with `signal` or after `timeoutMs`. */
export async function runWithTimeout<Result>(
  timeoutMs: number,
  signal: AbortSignal | undefined,
  task: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  // The first call of `AbortSignal.timeout` takes a millisecond, which counts in the shim.
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), timeoutMs);
  const timeout = controller.signal;
  const combinedSignal = signal ? AbortSignal.any([timeout, signal]) : timeout;
  try {
    return await runAbortable(combinedSignal, () => task(combinedSignal));
  } catch (error) {
    throw timeout.aborted ? new Error(`it timed out after ${timeoutMs / 1000} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}
