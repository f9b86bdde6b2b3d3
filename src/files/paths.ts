import path from 'node:path';

/** Joins paths inside a tree, where the root is the empty string. */
export function joinPath(directory: string, name: string): string {
  return directory && name ? `${directory}/${name}` : directory || name;
}

export function getParentPath(file: string): string {
  return file.slice(0, Math.max(0, file.lastIndexOf('/')));
}

/** Returns the ancestor directories of `file`, from its parent to the root. */
export function listAncestors(file: string): string[] {
  return file ? [getParentPath(file), ...listAncestors(getParentPath(file))] : [];
}

export function getBaseName(file: string): string {
  return file.slice(file.lastIndexOf('/') + 1);
}

/** The name of a file without its extension. */
export function getFileStem(file: string): string {
  return getBaseName(file).replace(/(?<=.)\.\w+$/, '');
}

/** Returns `file` relative to its ancestor `directory`. */
export function getRelativePath(directory: string, file: string): string {
  return directory ? file.slice(directory.length + 1) : file;
}

export function isUnder(directory: string, file: string): boolean {
  return directory === '' || file === directory || file.startsWith(`${directory}/`);
}

/** Normalizes `rawPath`. Returns undefined if it is absolute or escapes its root. */
export function normalizeTreePath(rawPath: string): string | undefined {
  const normalized = path.posix.normalize(rawPath.replaceAll('\\', '/')).replace(/(?<=.)\/$/, '');
  if (/^(?:\/|[A-Za-z]:\/|\.\.(?:\/|$))/.test(normalized) || normalized.includes('\0')) return undefined;
  return normalized === '.' ? '' : normalized;
}

/** Converts the disk path `file` to a tree path under `directory`. Returns undefined if it is outside. */
export function toTreePath(directory: string, file: string): string | undefined {
  return normalizeTreePath(path.relative(directory, file) || '.');
}

const RESERVED_ON_WINDOWS = /(?:^|\/)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.[^/]*)?(?:\/|$)/i;

/** Returns the reason that the relative path `file` is invalid on some operating system, if any. */
export function getUnportableReason(file: string): string | undefined {
  if (/^\/|(?:^|\/)\.{0,2}(?:\/|$)/.test(file)) return 'does not stay inside its directory';
  if (/[<>:"\\|?*]|[^ -~\u00a0-\uffff]/.test(file)) return 'has a character that Windows forbids';
  if (/[. ](?:\/|$)/.test(file)) return 'has a name that ends in a dot or a space, which Windows forbids';
  if (RESERVED_ON_WINDOWS.test(file)) return 'has a name that Windows reserves';
  return file.length > 255 && /(?:^|\/)[^/]{256}/.test(file) ? 'has a name of more than 255 characters' : undefined;
}

/** Compares by UTF-16 code unit, which is locale-independent. */
export function compareStrings(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Resolves `rawPath` against the directory `base`. Returns undefined if the result is outside the tree. */
export function resolveTreePath(base: string, rawPath: string): string | undefined {
  return /^(?:[\\/~]|[A-Za-z]:)/.test(rawPath) ? undefined : normalizeTreePath(joinPath(base, rawPath));
}
