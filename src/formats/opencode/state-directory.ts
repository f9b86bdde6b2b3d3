import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const RETENTION_MS = 30 * 24 * 60 * 60 * 1000;

export function getStateDirectory(...names: string[]): string {
  return resolve(process.env.PLUGPORT_HOME || join(homedir(), '.plugport'), ...names);
}

/** Creates a private directory for disposable files, and removes entries older than `RETENTION_MS`. */
export function createCacheDirectory(name: string): string {
  const directory = getStateDirectory('opencode', name);
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  for (const entry of readdirSync(directory)) {
    const modifiedMs = statSync(join(directory, entry), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (modifiedMs < Date.now() - RETENTION_MS) rmSync(join(directory, entry), { recursive: true, force: true });
  }
  return directory;
}
