import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../../files/digest.ts';
import { joinPath } from '../../files/paths.ts';

/** A longer or binary file is compared by its digest, and a file beyond the second limit by its size. */
const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_READ_BYTES = 64 * MAX_TEXT_BYTES;

function describeFile(file: string): string {
  const { size } = fs.statSync(file);
  if (size > MAX_READ_BYTES) return `<${size} bytes>`;
  const bytes = fs.readFileSync(file);
  if (size <= MAX_TEXT_BYTES && isUtf8(bytes)) return bytes.toString();
  return `<${size} bytes, SHA-256 ${computeDigest(bytes).slice(0, 12)}>`;
}

/** The content of each regular file below `project`, by its relative path. */
export function readProjectFiles(project: string, excludedPaths: readonly string[] = []): Map<string, string> {
  const files = new Map<string, string>();
  const directories = [''];
  for (const directory of directories) {
    for (const entry of fs.readdirSync(path.join(project, directory), { withFileTypes: true })) {
      const file = joinPath(directory, entry.name);
      if (entry.name === '.git' || excludedPaths.includes(file)) continue;
      if (entry.isDirectory()) directories.push(file);
      else if (entry.isFile()) files.set(file, describeFile(path.join(project, file)));
    }
  }
  return files;
}

/** Returns a text that changes when a file below `directory` is added, removed or written. No file is read. */
export function getDirectoryStamp(directory: string): string {
  const files = fs.readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => path.join(parentPath, name));
  return paths.map((file) => `${file} ${fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs}`).join('\n');
}
