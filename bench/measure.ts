import { spawnSync, type SpawnSyncOptions } from 'node:child_process';

export interface Job {
  name: string;
  run: () => unknown;
  /** The number of operations in one run. The reported time is that of one. */
  operationCount?: number;
  /** Not timed. */
  prepare?: () => unknown;
  /** Baseline jobs of the same table, each with an optional maximum ratio. */
  against?: Record<string, number | undefined>;
}

/** Runs a process. Real inputs have diagnostics, so only a crash or a usage error counts as failure. */
export function runProcess(program: string, args: string[], options: SpawnSyncOptions = {}): string {
  const { status, stderr, error } = spawnSync(program, args, {
    stdio: ['pipe', 'ignore', 'pipe'],
    maxBuffer: Infinity,
    ...options,
  });
  if (status === null || /^\s+at |^error: /m.test(String(stderr)))
    throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? String(stderr)}`);
  return String(stderr);
}

/** Times the jobs interleaved, so that load changes affect all equally, and prints their medians. */
export async function compareJobs(title: string, defaultRounds: number, jobs: Job[]): Promise<void> {
  const rounds = Number(process.env.BENCH_ROUNDS || defaultRounds);
  const times = new Map(jobs.map(({ name }): [string, number[]] => [name, []]));
  // The first round only warms the caches.
  for (let round = 0; round <= rounds; round++) {
    for (const { name, run, prepare, operationCount = 1 } of jobs) {
      await prepare?.();
      const start = performance.now();
      await run();
      if (round > 0) times.get(name)?.push((performance.now() - start) / operationCount);
    }
  }
  const getMedian = (name: string): number => times.get(name)?.toSorted((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN;
  const rows = jobs.map(({ name, against = {} }) => {
    const ratios = Object.entries(against).map(([other, most]) => {
      const ratio = getMedian(name) / getMedian(other);
      const verdict = most === undefined ? '' : ` (target ${most}: ${ratio <= most ? 'met' : 'missed'})`;
      return `${ratio.toFixed(ratio < 0.1 ? 3 : 2)}x ${other}${verdict}`;
    });
    return [name, formatDuration(getMedian(name)), ratios.join('; ')];
  });
  printTable(`${title} (median of ${rounds})`, ['Job', 'Time', 'Ratio'], rows);
}

export function formatDuration(ms: number): string {
  if (ms < 1) return `${(ms * 1000).toFixed(1)} µs`;
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

export function printTable(title: string, head: string[], rows: string[][]): void {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}
