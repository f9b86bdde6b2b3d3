import fs from 'node:fs';
import path from 'node:path';

function isExecutableFile(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** `program` is a path, or a name on PATH. The result is absolute. */
export function findProgram(program: string): string | undefined {
  const directories = program.includes('/') ? ['.'] : (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const extensions = process.platform === 'win32' ? (process.env.PATHEXT ?? '.EXE').split(';') : [''];
  return directories
    .flatMap((directory) => extensions.map((extension) => path.resolve(directory, program + extension)))
    .find(isExecutableFile);
}
