import fs from 'node:fs';
import path from 'node:path';
import { resolveRealPath } from './disk.ts';

/** The name is fixed, so that the next run replaces the file that a killed one left. */
export function getStagingPath(file: string): string {
  return `${resolveRealPath(file)}.plugport-next`;
}

/** Writes `file`, or the target of that symbolic link, atomically. `mode` defaults to that of the existing file. */
export function replaceFile(file: string, data: string | Uint8Array, mode?: number): void {
  const [target, stagingPath] = [resolveRealPath(file), getStagingPath(file)];
  const existing = fs.statSync(target, { throwIfNoEntry: false });
  const fileMode = mode ?? existing?.mode;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.writeFileSync(stagingPath, data, { flush: true, mode: fileMode });
  // A run as root, such as in a container, must not take the file from its owner.
  if (existing?.uid && process.getuid?.() === 0) fs.chownSync(stagingPath, existing.uid, existing.gid);
  if (fileMode !== undefined) fs.chmodSync(stagingPath, fileMode);
  fs.renameSync(stagingPath, target);
}
