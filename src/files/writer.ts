import fs from 'node:fs';
import path from 'node:path';
import { computeChanges, type ChangeOptions, type Changes, type OwnerGroup } from './changes.ts';
import { readContentChunks } from './content.ts';
import { computeDigest } from './digest.ts';
import { removeEmptyDirectories } from './empty-directories.ts';
import { runWithLock } from './lock.ts';
import { joinPath, getParentPath } from './paths.ts';
import { PENDING_SUFFIX, STATE_DIRECTORY } from './receipts.ts';

export interface WriteOptions extends ChangeOptions {
  dryRun?: boolean;
}

/**
 * Writes each owner's files to `outputDirectory` and removes those no longer planned. Writes nothing if there is a
 * conflict. Throws a `Refusal` for a corrupt receipt, and propagates I/O errors.
 */
export async function writeOutput(
  outputDirectory: string,
  groups: readonly OwnerGroup[],
  options: WriteOptions = {},
): Promise<Changes> {
  if (options.dryRun || groups.length === 0) return computeChanges(outputDirectory, groups, options);
  const outputRoot = path.resolve(outputDirectory);
  const stateDirectory = path.join(
    outputRoot,
    groups.find(({ root }) => root === '')?.stateParent ?? '',
    STATE_DIRECTORY,
  );
  const changes = await runWithLock(stateDirectory, () => {
    const computed = computeChanges(outputDirectory, groups, options);
    if (computed.conflicts.length === 0) applyChanges(outputRoot, path.join(stateDirectory, 'staging'), computed);
    return computed;
  });
  if (changes.receipts.some(({ printText }) => !printText))
    removeEmptyDirectories(path.dirname(stateDirectory), outputRoot);
  return changes;
}

/**
 * Stages all files first, so a full disk leaves the old output intact. Only renames and removals follow, with a pending
 * receipt beside the old one, so after a kill the next run recognizes either version of each file.
 */
function applyChanges(outputDirectory: string, staging: string, { files, receipts }: Changes): void {
  const clearStaging = (): void => {
    if (fs.existsSync(staging)) fs.rmSync(staging, { recursive: true });
  };
  clearStaging();
  try {
    fs.mkdirSync(staging);
    const stageFile = createStagingWriter(path.join(staging, 'files'));
    for (const { path: file, content } of files) {
      // Adds owner write permission, so that a read-only source still produces editable output.
      if (content) stageFile(file, readContentChunks(content), content.mode | 0o600);
    }
    // The digest in the name of a pending receipt keeps it from replacing that of an interrupted run.
    const digests = receipts.map(({ printText }, index) => {
      const text = printText?.();
      if (text !== undefined) fs.writeFileSync(path.join(staging, String(index)), text, { mode: 0o644 });
      return text && computeDigest(text).slice(0, 8);
    });
    const getPendingPath = (file: string, index: number): string | undefined =>
      digests[index] && path.join(outputDirectory, `${file}.${digests[index]}${PENDING_SUFFIX}`);

    for (const [index, { path: file }] of receipts.entries()) {
      const pending = getPendingPath(file, index);
      if (!pending) continue;
      fs.mkdirSync(path.dirname(pending), { recursive: true });
      fs.renameSync(path.join(staging, String(index)), pending);
    }
    for (const { path: file, change } of files) if (change === 'removed') removeFile(outputDirectory, file);
    if (files.some(({ content }) => content)) moveEntries(path.join(staging, 'files'), outputDirectory);
    for (const [index, { path: file, superseded }] of receipts.entries()) {
      const pending = getPendingPath(file, index);
      if (pending) fs.renameSync(pending, path.join(outputDirectory, file));
      for (const old of pending ? superseded : [...superseded, file]) removeFile(outputDirectory, old);
    }
    removeEmptyDirectories(staging, path.dirname(staging));
  } finally {
    clearStaging();
  }
}

function createStagingWriter(staging: string): (file: string, chunks: Iterable<Uint8Array>, mode: number) => void {
  const created = new Set<string>();
  const createDirectory = (directory: string): void => {
    if (created.has(directory)) return;
    if (directory) createDirectory(getParentPath(directory));
    fs.mkdirSync(joinPath(staging, directory));
    created.add(directory);
  };
  return (file, chunks, mode) => {
    createDirectory(getParentPath(file));
    const descriptor = fs.openSync(joinPath(staging, file), 'w', mode);
    try {
      for (const chunk of chunks) fs.writeFileSync(descriptor, chunk);
    } finally {
      fs.closeSync(descriptor);
    }
  };
}

function removeFile(outputDirectory: string, file: string): void {
  const absolute = path.join(outputDirectory, file);
  fs.rmSync(absolute, { force: true });
  removeEmptyDirectories(path.dirname(absolute), outputDirectory);
}

/** Moves the entries of `from` into `to`. A new directory takes a single rename. */
function moveEntries(from: string, to: string): void {
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [joinPath(from, entry.name), joinPath(to, entry.name)];
    if (entry.isDirectory() && fs.existsSync(target)) {
      moveEntries(source, target);
      continue;
    }
    // Conflict detection has already verified that a directory at a file's path contains no files.
    if (fs.lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) fs.rmSync(target, { recursive: true });
    fs.renameSync(source, target);
  }
  fs.rmdirSync(from);
}
