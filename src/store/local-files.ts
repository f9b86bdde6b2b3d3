// The files of an install that are valid on this machine only. No receipt lists them, and git ignores them.
import fs from 'node:fs';
import path from 'node:path';
import { removeEmptyDirectories } from '../files/empty-directories.ts';
import { getLocalRecordPath, LOCAL_RECORD_VERSION, readLocalRecord, type LocalRecord } from '../files/local-record.ts';
import { normalizeTreePath, joinPath } from '../files/paths.ts';
import { replaceFile } from '../files/replace-file.ts';
import { removeDirectory } from './cache.ts';
import { PACKAGES_DIRECTORY } from '../transforms/file-references/packages.ts';

export interface LocalPackages {
  /** The cached `node_modules` directory to copy. */
  source: string;
  digest: string;
}

export interface LocalFiles {
  /** The install's directory under `data/`, if it is not the default one. */
  data?: string;
  packages?: LocalPackages;
}

export interface LocalLocation {
  /** The output directory. It is never removed. */
  out: string;
  /** The directory that contains the plugin's receipts directory. */
  stateParent: string;
  name: string;
  /** The plugin root, relative to `stateParent`. */
  root: string;
}

function writeGitIgnore(directory: string): void {
  fs.mkdirSync(directory, { recursive: true });
  fs.writeFileSync(path.join(directory, '.gitignore'), '*\n');
}

function writeRecord(
  { out, stateParent, name }: LocalLocation,
  { data, packages }: Omit<LocalRecord, 'localVersion'>,
): void {
  const file = getLocalRecordPath(stateParent, name);
  const directory = path.dirname(file);
  if (data !== undefined || packages) {
    const record: LocalRecord = { localVersion: LOCAL_RECORD_VERSION, data, packages };
    writeGitIgnore(directory);
    replaceFile(file, `${JSON.stringify(record, null, 2)}\n`);
  } else if (fs.existsSync(file)) {
    fs.rmSync(file);
    if (fs.readdirSync(directory).every((entry) => entry === '.gitignore')) removeDirectory(directory);
    removeEmptyDirectories(path.dirname(directory), out);
  }
}

/** Makes the plugin's local files match `local`; with none, removes them. Returns whether its packages changed. */
export function syncLocalFiles(location: LocalLocation, { data, packages }: LocalFiles = {}): boolean {
  const { out, stateParent, name, root } = location;
  const getDirectory = (pluginRoot: string): string =>
    path.join(stateParent, joinPath(normalizeTreePath(pluginRoot) ?? '', PACKAGES_DIRECTORY));
  const recorded = readLocalRecord(stateParent, name);
  const previous = recorded?.packages;
  const isCurrent = packages
    ? previous?.digest === packages.digest && previous.root === root && fs.existsSync(getDirectory(root))
    : !previous;
  if (isCurrent) {
    if (recorded?.data !== data) writeRecord(location, { data, packages: previous });
    return false;
  }

  // A record without a digest marks the directory as incomplete, so the run after a kill replaces it.
  if (previous) {
    writeRecord(location, { data, packages: { root: previous.root } });
    removeDirectory(getDirectory(previous.root));
    removeEmptyDirectories(path.dirname(getDirectory(previous.root)), out);
  }
  if (packages) {
    writeRecord(location, { data, packages: { root } });
    removeDirectory(getDirectory(root));
    writeGitIgnore(getDirectory(root));
    const mode = fs.constants.COPYFILE_FICLONE;
    fs.cpSync(packages.source, getDirectory(root), { recursive: true, verbatimSymlinks: true, mode });
  }
  writeRecord(location, { data, packages: packages && { root, digest: packages.digest } });
  return true;
}
