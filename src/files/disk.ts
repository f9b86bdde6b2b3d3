import fs from 'node:fs';
import path from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { createFileLocation } from '../ir/constructors.ts';
import { fileUnreadable } from '../diagnostics/codes/files.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { Content } from '../ir/types.ts';
import { ContentCache, LazyContent, type FileRange } from './content.ts';
import { omitGeneratedEntries } from './generated-files.ts';
import { enforceLimit, MAX_PATH_LENGTH } from './limits.ts';
import { joinPath, getParentPath, toTreePath } from './paths.ts';
import { SourceTree, type Entry, type IgnoreTest } from './tree.ts';

export function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** Returns text such as "permission denied", without the system call and path that Node.js adds. */
export function describeSystemError(error: NodeJS.ErrnoException): string {
  return getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
}

/** Returns `absolute` if it exists, otherwise its nearest existing ancestor. */
export function findExistingAncestor(absolute: string): string {
  let existing = absolute;
  while (!fs.existsSync(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing);
  return existing;
}

/** Follows symbolic links. Returns false for an inaccessible path. */
export function isRegularFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

/** Returns the real path of `file`, which need not exist. */
export function resolveRealPath(file: string): string {
  const absolute = path.resolve(file);
  // Truncates the path, because each ancestor lookup is linear in its length.
  const existing = findExistingAncestor(
    absolute.length > MAX_PATH_LENGTH ? path.dirname(absolute.slice(0, MAX_PATH_LENGTH)) : absolute,
  );
  return path.join(fs.realpathSync.native(existing), path.relative(existing, absolute));
}

/** Creates a tree backed by `directory`. Symbolic links are followed only if their target is inside it. It omits the files of `plugport build`. */
export function createDiskTree(
  directory: string,
  createIgnoreTest?: (tree: SourceTree, root: string) => IgnoreTest,
): SourceTree {
  const root = fs.realpathSync.native(directory);
  const linkTargets = new Map<string, string>();
  let ignoreTest: IgnoreTest | undefined;

  const followLink = (parent: string, name: string): Entry => {
    const link = path.join(root, parent, name);
    if (!fs.existsSync(link)) return { name, kind: 'skipped', reason: 'the link leads nowhere' };
    const target = fs.realpathSync.native(link);
    const relativeTarget = toTreePath(root, target);
    if (relativeTarget === undefined) return { name, kind: 'skipped', reason: 'the link leaves the source' };
    if (isPrivatePath(relativeTarget)) return { name, kind: 'skipped', reason: 'the link leads to private data' };
    const entry = classifyEntry(name, fs.statSync(target));
    for (let ancestor = parent; entry.kind === 'directory'; ancestor = getParentPath(ancestor)) {
      const isCycle = toTreePath(target, fs.realpathSync.native(path.join(root, ancestor))) !== undefined;
      if (isCycle) return { name, kind: 'skipped', reason: 'the link loops' };
      if (ancestor === '') break;
    }
    linkTargets.set(joinPath(parent, name), relativeTarget);
    return entry;
  };

  const listEntries = omitGeneratedEntries(root, (parent) =>
    fs
      .readdirSync(joinPath(root, parent), { withFileTypes: true })
      .map((entry) => (entry.isSymbolicLink() ? followLink(parent, entry.name) : classifyEntry(entry.name, entry))),
  );
  const tree: SourceTree = new SourceTree(path.basename(path.resolve(directory)), {
    list: (parent) => refuseOnSystemError(parent || '.', () => listEntries(parent)),
    read: (file, offset, length) =>
      refuseOnSystemError(file, () => readRange(joinPath(root, file), file, offset, length)),
    isIgnored: (file, pluginRoot) => (ignoreTest ??= createIgnoreTest?.(tree, root))?.(file, pluginRoot) === true,
    linkTargets,
    isExternalFile: (file) => isRegularFile(path.join(root, file)),
  });
  return tree;
}

const PRIVATE_DIRECTORIES = String.raw`\.(?:git|hg|svn|jj|ssh|aws)`;
const PRIVATE_FILES = [
  String.raw`\.(?:npmrc|netrc|pypirc|envrc|git-credentials|dev\.vars)`,
  String.raw`\.env(?:\.[^/]+)?|(?:dev|local|prod|production|secrets?)\.env`,
  String.raw`\.?credentials\.json|id_(?:rsa|ecdsa|ed25519)|(?:[^/]*(?<!public|pub)[-_.]|priv|private)?key\.pem|[^/]+\.(?:p12|pfx)`,
  String.raw`settings\.local\.json|(?:claude|codebuddy|agents|\.(?:claude|codebuddy)/[^/]+)\.local\.md`,
];
// Matches lowercase paths: a case-insensitive regex of this size takes a millisecond to compile.
const PRIVATE_NAME = new RegExp(`(?:^|/)(?:${PRIVATE_DIRECTORIES}(?:/|$)|(?:${PRIVATE_FILES.join('|')})$)`);
const EXAMPLE_ENV = /\.env(?:\.[^/]*)?\.(?:example|sample|template|dist)$/i;

/** Whether `file` is version-control data, a credential or a personal setting. These are never copied. */
export function isPrivatePath(file: string): boolean {
  return PRIVATE_NAME.test(file.toLowerCase()) && !EXAMPLE_ENV.test(file);
}

function classifyEntry(name: string, type: fs.Dirent | fs.Stats): Entry {
  if (type.isFile()) return { name, kind: 'file' };
  if (type.isDirectory()) return { name, kind: 'directory' };
  return { name, kind: 'skipped', reason: 'it is a pipe, a socket or a device' };
}

/** Returns the content of one file, without a tree. Reading it propagates system errors. */
export function openFileContent(file: string): Content {
  return new LazyContent((name, offset, length) => readRange(name, name, offset, length), new ContentCache(), file);
}

function readRange(absolute: string, file: string, offset: number, length: number): FileRange {
  const descriptor = fs.openSync(absolute, 'r');
  try {
    const { size, mode, mtimeMs } = fs.fstatSync(descriptor);
    enforceLimit('fileBytes', size, createFileLocation(file));
    const bytes = Buffer.allocUnsafe(Math.max(Math.min(length, size - offset), 0));
    let count = 0;
    while (count < bytes.length) {
      const readCount = fs.readSync(descriptor, bytes, count, bytes.length - count, offset + count);
      if (readCount === 0) throw new Refusal(fileUnreadable(createFileLocation(file), { cause: 'it ends early' }));
      count += readCount;
    }
    return { bytes, mode: mode & 0o777, size, modifiedMs: mtimeMs };
  } finally {
    fs.closeSync(descriptor);
  }
}

function refuseOnSystemError<Result>(file: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    throw isSystemError(error)
      ? new Refusal(fileUnreadable(createFileLocation(file), { cause: describeSystemError(error) }))
      : error;
  }
}
