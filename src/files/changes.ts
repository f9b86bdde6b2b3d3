import path from 'node:path';
import { createFileLocation } from '../ir/constructors.ts';
import { outputConflict, outputOverlapsSource } from '../diagnostics/codes/files.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { PlannedFile } from '../ir/plan.ts';
import type { Content, Format } from '../ir/types.ts';
import { computeContentDigest, LazyContent } from './content.ts';
import { computeDigest } from './digest.ts';
import { OutputDirectory, type ExistingFile, type StoredReceipt } from './output-directory.ts';
import { compareStrings, joinPath } from './paths.ts';
import { PENDING_SUFFIX, RECEIPT_VERSION, STATE_DIRECTORY, type Receipt } from './receipts.ts';

/** A plugin or marketplace manifest with its planned files. An empty `files` removes it from the output. */
export interface Owner {
  name: string;
  format: Format;
  listing?: Receipt['listing'];
  files: readonly PlannedFile[];
}

/** Owners that share a root directory and a receipt directory. */
export interface OwnerGroup {
  /** Relative to the output directory; empty for the output directory itself. */
  root: string;
  /** The parent of the receipt directory, relative to `root`, such as `.opencode`. */
  stateParent?: string;
  owners: readonly Owner[];
}

export interface FileChange {
  /** Relative to the output directory. */
  path: string;
  owner: string;
  change: 'added' | 'changed' | 'removed';
  content?: Content;
}

export interface ReceiptChange {
  path: string;
  /** Undefined when the owner is removed. A large output has thousands of receipts, so their texts are not kept. */
  printText?: () => string;
  /** Receipts that interrupted runs left for this owner. */
  superseded: string[];
}

export interface Changes {
  files: FileChange[];
  receipts: ReceiptChange[];
  conflicts: Diagnostic[];
}

export interface ChangeOptions {
  /** Replaces files that plugport does not own or that were edited. */
  force?: boolean;
  /** Treats a JSON file that a formatter has rewritten as unchanged. */
  ignoresJsonFormatting?: boolean;
  /** Tests a file that a receipt lists and that is no longer planned. Such a file is the user's, and is not removed. */
  isReleased?: (file: string) => boolean;
  /** Tests the real path of an output directory. Source directories are never written to, even with `force`. */
  isSourceDirectory?: (directory: string) => boolean;
}

/** Compares the owners' planned files with the files and receipts on disk. Writes nothing. */
export function computeChanges(
  outputDirectory: string,
  groups: readonly OwnerGroup[],
  options: ChangeOptions,
): Changes {
  const { force, isSourceDirectory } = options;
  const changes: Changes = { files: [], receipts: [], conflicts: [] };
  const disk = new OutputDirectory(outputDirectory, options.ignoresJsonFormatting);
  // Caches digests, because many plugins may plan the same content, such as the shim. A `LazyContent` has its own.
  const digests = new Map<Content, string>();
  const reportConflict = (file: string, reason: string, forceEffect: string | false = 'replaces it'): void => {
    if (!(force && forceEffect))
      changes.conflicts.push(
        outputConflict(createFileLocation(path.join(outputDirectory, file)), {
          reason,
          forceEffect: forceEffect || undefined,
        }),
      );
  };

  for (const { root, stateParent = '', owners } of groups) {
    const stateDirectory = joinPath(joinPath(root, stateParent), STATE_DIRECTORY);
    const stored = disk.readReceipts(stateDirectory);
    const replaced = new Set(owners.map(({ name }) => name));
    const claims = groupClaimsByPath(stored);
    // Receipts are written with mode 644. A mount that shows one as executable, such as WSL's /mnt/c, keeps no modes.
    const hasFileModes = !(stored[0] && Number(disk.inspectFile(stored[0].path)?.mode) & EXECUTABLE_BIT);
    const planned = new Map<string, { owner: string; digest: string }>();

    for (const { name: owner, files } of owners) {
      for (const { path: file, content, shared } of files) {
        const target = joinPath(root, file);
        const otherOwner =
          planned.get(file)?.owner ?? claims.get(file)?.find((claim) => !replaced.has(claim.owner))?.owner;
        if (otherOwner !== undefined && !shared)
          reportConflict(target, `this file belongs to ${otherOwner}`, !planned.has(file) && 'replaces it');
        if (planned.has(file)) continue;
        const digest = digests.get(content) ?? computeContentDigest(content);
        if (!(content instanceof LazyContent)) digests.set(content, digest);
        planned.set(file, { owner, digest });
        const existing = disk.inspectFile(target);
        if (existing && claims.has(file) && isCurrent(existing, digest, content, hasFileModes)) continue;
        changes.files.push({ path: target, owner, change: existing ? 'changed' : 'added', content });
        if (
          !existing ||
          existing.isDirectory ||
          claims.get(file)?.some((claim) => existing.matchesDigest(claim.digest))
        )
          continue;
        reportConflict(
          target,
          claims.has(file) ? 'this file was edited since plugport wrote it' : 'plugport did not write this file',
        );
      }
    }

    for (const [file, fileClaims] of claims) {
      if (planned.has(file) || fileClaims.some(({ owner }) => !replaced.has(owner))) continue;
      const target = joinPath(root, file);
      const existing = disk.inspectFile(target);
      if (!existing || existing.isDirectory || options.isReleased?.(target)) continue;
      changes.files.push({ path: target, owner: fileClaims[0]?.owner ?? '', change: 'removed' });
      if (!fileClaims.some(({ digest }) => existing.matchesDigest(digest))) {
        reportConflict(target, 'this file is no longer needed, but was edited since plugport wrote it');
      }
    }
    changes.receipts.push(
      ...computeReceiptChanges(stateDirectory, stored, owners, (file) => planned.get(file)?.digest),
    );
  }

  const removed = new Set(changes.files.filter(({ change }) => change === 'removed').map((file) => file.path));
  for (const file of changes.files.filter(({ change }) => change === 'changed')) {
    if (disk.hasOtherFiles(file.path, removed))
      reportConflict(file.path, 'a directory exists where a file must be written', false);
  }
  for (const file of disk.blockingFiles) {
    if (!removed.has(file)) reportConflict(file, 'a file exists where a directory must be written', false);
  }
  for (const link of disk.externalLinks)
    reportConflict(link, 'this link points outside the output directory', 'writes through it');
  for (const [directory, real] of disk.realPaths) {
    if (directory && real && isSourceDirectory?.(real))
      throw new Refusal(outputOverlapsSource(createFileLocation(path.join(outputDirectory, directory))));
  }
  return changes;
}

// Windows has no executable bit, so comparing it there would always report a change.
const EXECUTABLE_BIT = process.platform === 'win32' ? 0 : 0o100;

/** Line endings are compared only for scripts, which different line endings would break. */
function isCurrent(existing: ExistingFile, digest: string, { mode }: Content, hasFileModes: boolean): boolean {
  const hasOtherMode = hasFileModes && ((existing.mode ^ mode) & EXECUTABLE_BIT) !== 0;
  return (existing.isScript ? existing.digest === digest : existing.matchesDigest(digest)) && !hasOtherMode;
}

function groupClaimsByPath(stored: StoredReceipt[]): Map<string, { owner: string; digest: string }[]> {
  const claims = stored.flatMap(({ receipt: { owner, files } }) =>
    Object.entries(files).map(([file, digest]) => ({ owner, file, digest })),
  );
  return Map.groupBy(claims, ({ file }) => file);
}

/** Owner names may contain any character, and two may differ only by case. */
export function getReceiptFileName(owner: string): string {
  return /^[a-z0-9][a-z0-9-]{3,99}[a-z0-9]$/.test(owner)
    ? `${owner}.json`
    : `${owner.replace(/\W/g, '-').slice(0, 100)}_${computeDigest(owner).slice(0, 8)}.json`;
}

function computeReceiptChanges(
  stateDirectory: string,
  stored: StoredReceipt[],
  owners: readonly Owner[],
  getPlannedDigest: (file: string) => string | undefined,
): ReceiptChange[] {
  const serializeReceipt = (
    { owner, format, listing }: Pick<Receipt, 'owner' | 'format' | 'listing'>,
    files: [string, string | undefined][],
  ): string => {
    // V8 would create a hidden class for each path in an ordinary object.
    const sorted = Object.create(null) as Record<string, string | undefined>;
    for (const [file, digest] of files.sort(([a], [b]) => compareStrings(a, b))) sorted[file] = digest;
    return `${JSON.stringify({ receiptVersion: RECEIPT_VERSION, owner, format, listing, files: sorted }, null, 2)}\n`;
  };
  const texts = new Map(stored.map((entry) => [entry.path, entry.text]));
  const pending = Map.groupBy(
    stored.filter((entry) => entry.path.endsWith(PENDING_SUFFIX)),
    ({ receipt }) => receipt.owner,
  );
  const replaced = new Set(owners.map(({ name }) => name));
  const ownerChanges = owners.map(({ name, format, listing, files }): ReceiptChange => ({
    path: `${stateDirectory}/${getReceiptFileName(name)}`,
    printText: files.length
      ? () =>
          serializeReceipt(
            { owner: name, format, listing },
            files.map((file) => [file.path, getPlannedDigest(file.path)]),
          )
      : undefined,
    superseded: pending.get(name)?.map((entry) => entry.path) ?? [],
  }));
  // When a shared file changes, the receipts of its other owners need the new digest.
  const otherChanges = stored
    .filter(({ receipt, path: file }) => !replaced.has(receipt.owner) && !file.endsWith(PENDING_SUFFIX))
    .map(({ receipt, path: file }): ReceiptChange => ({
      path: file,
      printText: () =>
        serializeReceipt(
          receipt,
          Object.entries(receipt.files).map(([owned, digest]) => [owned, getPlannedDigest(owned) ?? digest]),
        ),
      superseded: [],
    }));
  // Git may have converted the line endings of a committed receipt.
  const isStored = ({ path: file, printText }: ReceiptChange): boolean =>
    texts.has(file) ? printText?.() === texts.get(file)?.replaceAll('\r\n', '\n') : !printText;
  return [...ownerChanges, ...otherChanges].filter((change) => !isStored(change) || change.superseded.length > 0);
}
