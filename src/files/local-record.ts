// The machine-specific state that `install` writes beside a port. The OpenCode bridge also reads it.
import fs from 'node:fs';
import path from 'node:path';

export const LOCAL_RECORD_VERSION = 1;

export interface LocalRecord {
  localVersion: typeof LOCAL_RECORD_VERSION;
  /** The name of the plugin's directory under the store's `data/`. */
  data?: string;
  /** The `node_modules` in the plugin root `root`. `digest` identifies its lockfile, and is absent while it is written. */
  packages?: { root: string; digest?: string };
}

/** `stateParent` is the directory that contains `.plugport`, and `name` is the name of the plugin's directory. */
export function getLocalRecordPath(stateParent: string, name: string): string {
  return path.join(stateParent, '.plugport', 'local', `${name}.json`);
}

export function readLocalRecord(stateParent: string, name: string): LocalRecord | undefined {
  const file = getLocalRecordPath(stateParent, name);
  return fs.existsSync(file) ? (JSON.parse(fs.readFileSync(file, 'utf8')) as LocalRecord) : undefined;
}
