import fs from 'node:fs';
import path from 'node:path';
import { toTreePath } from '../files/paths.ts';

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** A fetched source. The directory is content-addressed and immutable, so readers need no lock. */
export interface CachedSource {
  directory: string;
  /** The commit, version or hash that the source resolved to. */
  pin?: string;
}

export const getCacheDirectory = (home: string, kind: string, key: string): string =>
  path.join(home, 'cache', kind, key);

/** Returns whether `directory` is in a checkout cached without its submodules, as store version 1 did. */
export function isMissingSubmodules(home: string, directory: string): boolean {
  const [key, repository] = toTreePath(getCacheDirectory(home, 'git', ''), directory)?.split('/') ?? [];
  return Boolean(
    key && repository && fs.existsSync(path.join(getCacheDirectory(home, 'git', key), repository, '.gitmodules')),
  );
}

/** Runs `task` in an empty directory on the cache's file system, and removes those left by killed runs. */
export async function runInTemporaryDirectory<Result>(
  home: string,
  task: (temporaryDirectory: string) => Promise<Result>,
): Promise<Result> {
  const parent = path.join(home, 'cache', 'scratch');
  fs.mkdirSync(parent, { recursive: true });
  for (const entry of fs.readdirSync(parent).map((name) => path.join(parent, name))) {
    const modifiedMs = fs.statSync(entry, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - modifiedMs > ABANDONED_AFTER_MS) removeDirectory(entry);
  }
  const temporaryDirectory = fs.mkdtempSync(parent + path.sep);
  try {
    return await task(temporaryDirectory);
  } finally {
    removeDirectory(temporaryDirectory);
  }
}

/** Renames `staged` to `directory` atomically. If another process did so first, its identical copy is kept. */
export function publishDirectory(staged: string, directory: string): void {
  fs.mkdirSync(path.dirname(directory), { recursive: true });
  try {
    fs.renameSync(staged, directory);
  } catch (error) {
    if (!fs.existsSync(directory)) throw error;
  }
}

export function removeDirectory(directory: string): void {
  fs.rmSync(directory, { recursive: true, force: true });
}
