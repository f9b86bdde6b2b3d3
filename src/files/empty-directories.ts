import fs from 'node:fs';
import path from 'node:path';

/** Removes `directory` and its ancestors below `boundary`, stopping at the first that is not empty. */
export function removeEmptyDirectories(directory: string, boundary: string): void {
  for (let current = directory; current.length > boundary.length; current = path.dirname(current)) {
    try {
      fs.rmdirSync(current);
    } catch {
      return;
    }
  }
}
