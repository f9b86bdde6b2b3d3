// Reads single text files by their absolute paths. A plugin's own files are read through a `SourceTree` instead.
import fs from 'node:fs';

const MAX_TEXT_BYTES = 16 * 1024 * 1024;

/** Decodes `file` as UTF-8, without a byte order mark. */
export function readTextFile(file: string): string {
  return new TextDecoder().decode(fs.readFileSync(file));
}

/** Like `readTextFile`, but a missing file is empty. */
export function readOptionalText(file: string): string {
  return fs.existsSync(file) ? readTextFile(file) : '';
}

/** Returns undefined unless `file` is a readable regular file of at most `maxBytes`. Keeps a byte order mark. */
export function tryReadTextFile(file: string, maxBytes = MAX_TEXT_BYTES): string | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= maxBytes ? fs.readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
