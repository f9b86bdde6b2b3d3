import fs from 'node:fs';
import path from 'node:path';
import { BUILD_DIRECTORY } from '../files/generated-files.ts';
import { build, type BuildOptions, type BuildResult } from './build.ts';

const DEBOUNCE_MS = 100;
const UNWATCHED_NAMES = new Set(['.git', 'node_modules', BUILD_DIRECTORY]);

export interface WatchOptions extends Omit<BuildOptions, 'check'> {
  /** Ends the iteration. */
  signal?: AbortSignal;
}

/** Builds `directory`, and again after each change in it. Yields the first result, and each later one that writes a file or has other diagnostics. */
export async function* watchBuild(
  directory = '.',
  { signal, ...options }: WatchOptions = {},
): AsyncGenerator<BuildResult> {
  if (!fs.existsSync(directory)) return yield await build(directory, options);
  let change = Promise.withResolvers<void>();
  const ignore = (file: string): boolean => file.split(path.sep).some((name) => UNWATCHED_NAMES.has(name));
  const watcher = fs.watch(directory, { recursive: true, ignore }, () => change.resolve());
  // The watcher reports a directory that is removed while it is being listed as an error, and continues.
  watcher.on('error', () => change.resolve());
  const stopWaiting = (): void => change.resolve();
  signal?.addEventListener('abort', stopWaiting);
  try {
    let previousDiagnostics: string | undefined;
    while (!signal?.aborted) {
      change = Promise.withResolvers();
      const result = await build(directory, options);
      // Writing a manifest triggers one more build, which changes nothing.
      const diagnostics = JSON.stringify(result.diagnostics);
      const hasWritten = result.written && Object.values(result.files).some((paths) => paths.length > 0);
      if (hasWritten || diagnostics !== previousDiagnostics) yield result;
      previousDiagnostics = diagnostics;
      await change.promise;
      await new Promise((resume) => setTimeout(resume, DEBOUNCE_MS));
    }
  } finally {
    signal?.removeEventListener('abort', stopWaiting);
    watcher.close();
  }
}
