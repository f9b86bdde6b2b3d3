import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

/** State shared between shim runs. Each value is a file, because the host runs shims concurrently. */
export interface ShimState {
  read(name: string): string | undefined;
  write(name: string, text: string): string;
  remove(name: string): void;
  /** Removes the values that are older than `MAX_AGE_MS`. */
  removeExpired(): void;
  /** Removes and returns the values whose names start with `prefix`. */
  take(prefix: string): string[];
}

function ignoreMissingFile<Result>(operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return undefined;
  }
}

export function openState(directory: string): ShimState {
  const toFileName = (name: string): string => name.replace(/[^\w.-]/g, '_').slice(0, 200);
  const getPath = (name: string): string => join(directory, toFileName(name));
  // Files use this path while written or taken, so that no other shim reads a partial value or takes it too.
  const temporaryPath = getPath(`.${process.pid}`);
  const state: ShimState = {
    read: (name) => ignoreMissingFile(() => readFileSync(getPath(name), 'utf8')),
    write(name, text) {
      mkdirSync(directory, { recursive: true, mode: 0o700 });
      state.removeExpired();
      writeFileSync(temporaryPath, text);
      renameSync(temporaryPath, getPath(name));
      return getPath(name);
    },
    remove: (name) => rmSync(getPath(name), { force: true }),
    removeExpired() {
      for (const name of ignoreMissingFile(() => readdirSync(directory)) ?? []) {
        const modifiedMs = statSync(getPath(name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
        if (Date.now() - modifiedMs > MAX_AGE_MS) state.remove(name);
      }
    },
    take(prefix) {
      const names = ignoreMissingFile(() => readdirSync(directory).sort()) ?? [];
      const takeValue = (name: string): string => {
        renameSync(getPath(name), temporaryPath);
        const text = readFileSync(temporaryPath, 'utf8');
        rmSync(temporaryPath);
        return text;
      };
      return names
        .filter((name) => name.startsWith(toFileName(prefix)))
        .flatMap((name) => ignoreMissingFile(() => takeValue(name)) ?? []);
    },
  };
  return state;
}
