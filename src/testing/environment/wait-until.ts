import { setTimeout as sleep } from 'node:timers/promises';

/** The interval grows with the wait, because a probe may be a request that slows the host. */
const MIN_POLL_INTERVAL_MS = 5;
const MAX_POLL_INTERVAL_MS = 100;

/** Polls `probe` until it returns a truthy value. Rejects when `signal` aborts. */
export async function waitUntil<Value>(
  description: string,
  probe: () => Value | Promise<Value>,
  signal = AbortSignal.timeout(60_000),
): Promise<NonNullable<Value>> {
  for (let intervalMs = MIN_POLL_INTERVAL_MS; !signal.aborted; intervalMs *= 1.25) {
    const value = await probe();
    if (value) return value;
    await sleep(Math.min(intervalMs, MAX_POLL_INTERVAL_MS));
  }
  throw new Error(`Timed out waiting for ${description}.`);
}
