import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { resolveRealPath } from '../files/disk.ts';
import { removeEmptyDirectories } from '../files/empty-directories.ts';
import { normalizeTreePath, toTreePath } from '../files/paths.ts';
import { getStagingPath, replaceFile } from '../files/replace-file.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { sourceChanged, backupUnreadable } from '../diagnostics/codes/migration.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';

export const BACKUP_DIRECTORY = '.plugport-backup';
const JOURNAL_VERSION = 1;
const [PENDING_JOURNAL, COMPLETED_JOURNAL, STAGING_DIRECTORY] = ['pending.json', 'removal.json', '.staging'];

/** The record of one removal, stored in its backup. It is `pending.json` until the last original is removed. */
export interface Journal {
  journalVersion: typeof JOURNAL_VERSION;
  name: string;
  /** The plugin directory, relative to the project. */
  out: string;
  kept: string[];
  /** `after` is the digest of an edited file, and `link` the target of a deleted link. */
  changes: { path: string; after?: string; link?: string }[];
}

export interface Backup {
  directory: string;
  isPending: boolean;
  journal: Journal;
}

export function listBackups(project: string): Backup[] {
  const backupRoot = path.join(project, BACKUP_DIRECTORY);
  const names = fs.existsSync(backupRoot)
    ? fs.readdirSync(backupRoot).filter((name) => name !== STAGING_DIRECTORY)
    : [];
  return names.sort().flatMap((name) => {
    const directory = path.join(backupRoot, name);
    const file = [PENDING_JOURNAL, COMPLETED_JOURNAL]
      .map((journal) => path.join(directory, journal))
      .find((candidate) => fs.existsSync(candidate));
    return file ? { directory, isPending: file.endsWith(PENDING_JOURNAL), journal: readJournal(project, file) } : [];
  });
}

/** Returns the completed removal that migrated to `out`, unless the user has restored all of its originals. */
export function findCompletedRemoval(project: string, out: string): Backup | undefined {
  return listBackups(project).findLast(({ directory, isPending, journal }) => {
    const isRestored = ({ path: file, after }: Journal['changes'][number]): boolean =>
      fs.existsSync(path.join(project, file)) &&
      (!after ||
        fs.readFileSync(path.join(project, file)).equals(fs.readFileSync(path.join(directory, 'files', file))));
    return !isPending && path.resolve(project, journal.out) === out && !journal.changes.every(isRestored);
  });
}

function readJournal(project: string, file: string): Journal {
  try {
    const journal = JSON.parse(fs.readFileSync(file, 'utf8')) as Journal;
    const isInsideProject = (change: Journal['changes'][number]): boolean =>
      normalizeTreePath(change.path) === change.path &&
      toTreePath(project, resolveRealPath(path.dirname(path.join(project, change.path)))) !== undefined;
    const isComplete = typeof journal.out === 'string' && Array.isArray(journal.kept);
    if (journal.journalVersion === JOURNAL_VERSION && isComplete && journal.changes.every(isInsideProject))
      return journal;
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
  }
  throw new Refusal(backupUnreadable(createFileLocation(path.relative(project, file))));
}

/**
 * Backs up and removes the originals, and returns the backup directory. The backup is created by one atomic rename
 * before any original changes, so that `undoRemoval` can recover from a failure or a kill.
 */
export function removeOriginals(
  project: string,
  removals: readonly Removal[],
  metadata: Pick<Journal, 'name' | 'out' | 'kept'>,
): string {
  const staging = path.join(project, BACKUP_DIRECTORY, STAGING_DIRECTORY);
  fs.rmSync(staging, { recursive: true, force: true });
  // The backed-up settings may contain credentials.
  fs.mkdirSync(staging, { recursive: true, mode: 0o700 });
  fs.writeFileSync(path.join(staging, '.gitignore'), '*\n');
  const changes = removals.map(({ path: file, before, after, isNew }): Journal['changes'][number] => {
    const [original, copy] = [path.join(project, file), path.join(staging, 'files', file)];
    if (!before) return { path: file, link: fs.readlinkSync(original) };
    if (isNew && !fs.existsSync(original)) {
      fs.mkdirSync(path.dirname(original), { recursive: true });
      fs.writeFileSync(original, before);
    }
    if (!fs.readFileSync(original).equals(before)) {
      fs.rmSync(staging, { recursive: true });
      throw new Refusal(sourceChanged(createFileLocation(file)));
    }
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    fs.writeFileSync(copy, before, { flush: true });
    fs.chmodSync(copy, fs.statSync(original).mode);
    return { path: file, ...(after && { after: computeDigest(after) }) };
  });
  const journal: Journal = { journalVersion: JOURNAL_VERSION, ...metadata, changes };
  fs.writeFileSync(path.join(staging, PENDING_JOURNAL), `${JSON.stringify(journal, null, 2)}\n`, { flush: true });
  let backup = path.join(project, BACKUP_DIRECTORY, metadata.name);
  for (let count = 2; fs.existsSync(backup); count++)
    backup = path.join(project, BACKUP_DIRECTORY, `${metadata.name}.${count}`);
  fs.renameSync(staging, backup);

  try {
    // Edits run first: they can fail on a full disk, where restoring deleted files would fail too.
    for (const { path: file, after } of removals) if (after) replaceFile(path.join(project, file), after);
    for (const { path: file } of removals.filter(({ after }) => !after)) {
      fs.unlinkSync(path.join(project, file));
      removeEmptyDirectories(path.dirname(path.join(project, file)), project);
    }
  } catch (error) {
    undoRemoval(project, { directory: backup, isPending: true, journal });
    throw error;
  }
  fs.renameSync(path.join(backup, PENDING_JOURNAL), path.join(backup, COMPLETED_JOURNAL));
  return backup;
}

/** Restores the files of an interrupted removal. A file edited since then is kept, along with the backup. */
export function undoRemoval(project: string, { directory, journal }: Backup): void {
  let isRestored = true;
  for (const { path: file, after, link } of journal.changes.toReversed()) {
    const [original, copy] = [path.join(project, file), path.join(directory, 'files', file)];
    const exists = fs.lstatSync(original, { throwIfNoEntry: false }) !== undefined;
    fs.mkdirSync(path.dirname(original), { recursive: true });
    if (link !== undefined) {
      if (!exists) fs.symlinkSync(link, original);
      continue;
    }
    fs.rmSync(getStagingPath(original), { force: true });
    const [before, current] = [fs.readFileSync(copy), exists ? fs.readFileSync(original) : undefined];
    if (current && computeDigest(current) !== after) isRestored &&= current.equals(before);
    else replaceFile(original, before, fs.statSync(copy).mode);
  }
  if (!isRestored)
    return fs.renameSync(path.join(directory, PENDING_JOURNAL), path.join(directory, 'interrupted.json'));
  const staging = path.join(project, BACKUP_DIRECTORY, STAGING_DIRECTORY);
  fs.rmSync(staging, { recursive: true, force: true });
  fs.renameSync(directory, staging);
  fs.rmSync(staging, { recursive: true });
}

/** One change to the project. `before` is absent for a symlink, and `after` for a deletion. */
export interface Removal {
  path: string;
  before?: Uint8Array;
  after?: Uint8Array;
  /** True if the edit only adds rules and removes nothing. */
  onlyAdds?: boolean;
  /** The file does not exist yet. It is first created with the content `before`. */
  isNew?: boolean;
}
