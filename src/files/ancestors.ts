import path from 'node:path';
import fs from 'node:fs';

/** Returns `directory` and its ancestors, nearest first, until `isLast` matches: by default, at the repository root. */
export function listAncestorDirectories(directory: string, isLast = isRepository): string[] {
  const parent = path.dirname(directory);
  return parent === directory || isLast(directory)
    ? [directory]
    : [directory, ...listAncestorDirectories(parent, isLast)];
}

export function isRepository(directory: string): boolean {
  return fs.existsSync(path.join(directory, '.git'));
}
