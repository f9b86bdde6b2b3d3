import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { createDiskTree } from '../files/disk.ts';
import { normalizeTreePath, isUnder } from '../files/paths.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { packageChanged } from '../diagnostics/codes/store.ts';
import { collectRefusal, Refusal } from '../diagnostics/diagnostic.ts';
import { IR_VERSION } from '../ir/format.ts';
import type { Content, Plugin, PluginFile } from '../ir/types.ts';
import { removeDirectory } from './cache.ts';
import type { DataRecord, InstallRecord, StoreState } from './records.ts';

/**
 * A plugin's IR, with a hash for each file's content. The user trusts its digest. Loading it instead of re-reading the
 * files ensures that the reviewed plugin is the one that runs, even if a marketplace entry defined it.
 */
interface PackageDescription {
  irVersion: number;
  plugin: Omit<Plugin, 'files'>;
  files: (Omit<PluginFile, 'content'> & { sha256: string; executable: boolean })[];
}

export interface Package {
  plugin: Plugin;
  description: string;
  digest: string;
}

const DESCRIPTION_FILE = 'description.json';

const getPackagesDirectory = (home: string): string => path.join(home, 'packages');

/** Returns the plugin root of the package `name`. */
export function getPackageRoot(home: string, name: string): string {
  return path.join(getPackagesDirectory(home), name, 'files');
}

export const getDataDirectory = (home: string, id: string): string => path.join(home, 'data', toDirectoryName(id));

/** Converts any string to a safe directory name. */
export function toDirectoryName(text: string): string {
  const sanitized = text.replace(/[^\w@.-]/g, '-').slice(0, 100);
  return sanitized === text ? text : `${sanitized}-${computeDigest(text).slice(0, 8)}`;
}

export function createPackage(plugin: Plugin): Package {
  const { files, ...rest } = plugin;
  const fileEntries = files.map(({ path: file, role, content }) => ({
    path: file,
    role,
    sha256: computeDigest(content.bytes),
    executable: (content.mode & 0o100) !== 0,
  }));
  const description = JSON.stringify({
    irVersion: IR_VERSION,
    plugin: rest,
    files: fileEntries,
  } satisfies PackageDescription);
  return { plugin, description, digest: computeDigest(description) };
}

export function writeContent(file: string, { bytes, mode }: Content): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, bytes, { mode: mode | 0o600 });
}

/** Writes a new copy and returns its name. `removeUnusedPackages` deletes it unless the state references it. */
export function writePackage(home: string, { plugin, description }: Package): string {
  fs.mkdirSync(getPackagesDirectory(home), { recursive: true });
  const name = path.basename(fs.mkdtempSync(path.join(getPackagesDirectory(home), `${toDirectoryName(plugin.name)}-`)));
  const root = getPackageRoot(home, name);
  fs.mkdirSync(root);
  for (const { path: file, content } of plugin.files) writeContent(path.join(root, file), content);
  fs.writeFileSync(path.join(root, '..', DESCRIPTION_FILE), description);
  return name;
}

/** Returns the plugin if its copy matches the trusted digest. Added files and persistent data are ignored. */
export function openPackage(home: string, record: InstallRecord): Plugin | undefined {
  const root = getPackageRoot(home, record.package);
  const file = path.join(root, '..', DESCRIPTION_FILE);
  const text = fs.existsSync(file) && fs.existsSync(root) ? fs.readFileSync(file, 'utf8') : '';
  if (computeDigest(text) !== record.trusted) return undefined;
  const { irVersion, plugin, files } = JSON.parse(text) as PackageDescription;
  if (irVersion !== IR_VERSION) return undefined;
  const tree = createDiskTree(root);
  const isIntact = ({ path: relativePath, sha256 }: PackageDescription['files'][number]): boolean =>
    isPersistent(plugin, relativePath) ||
    (tree.isFile(relativePath) && computeDigest(tree.getContent(relativePath).bytes) === sha256);
  if (!collectRefusal([], () => files.every(isIntact))) return undefined;
  const present = files
    .filter((entry) => tree.isFile(entry.path))
    .map(({ path: relativePath, role }) => ({ path: relativePath, role, content: tree.getContent(relativePath) }));
  return { ...plugin, files: present };
}

export function createPackageChangedError(home: string, record: InstallRecord): Refusal {
  return new Refusal(packageChanged(createFileLocation(getPackageRoot(home, record.package)), record));
}

export function isPersistent({ persistentData }: Pick<Plugin, 'persistentData'>, file: string): boolean {
  return persistentData.some((kept) => isUnder(kept, file));
}

/** A host runs its own copy, so only the store's installs have data here. */
const listPersistentPaths = ({ host, persistentData }: InstallRecord): string[] =>
  host ? [] : persistentData.filter((kept) => normalizeTreePath(kept));

function replaceWithCopy(from: string, to: string): void {
  removeDirectory(to);
  if (fs.existsSync(from)) fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

/** Saves the copy's `persistentData` paths for the next copy. Call it before a copy is retired. */
export function saveData(home: string, record: InstallRecord, { kept }: DataRecord): void {
  const root = getPackageRoot(home, record.package);
  for (const relativePath of fs.existsSync(root) ? listPersistentPaths(record) : []) {
    replaceWithCopy(path.join(root, relativePath), path.join(home, 'kept', kept, relativePath));
  }
}

export function restoreData(home: string, record: InstallRecord, { kept }: DataRecord): void {
  for (const relativePath of listPersistentPaths(record)) {
    const saved = path.join(home, 'kept', kept, relativePath);
    if (fs.existsSync(saved)) replaceWithCopy(saved, path.join(getPackageRoot(home, record.package), relativePath));
  }
}

/** `saveData` for the copy `from`, including the paths that only its successor `to` declares persistent. */
export function transferData(home: string, from: InstallRecord, to: InstallRecord, data: DataRecord): void {
  const existingPaths = to.persistentData.filter((relativePath) =>
    fs.existsSync(path.join(getPackageRoot(home, from.package), relativePath)),
  );
  saveData(home, { ...from, persistentData: [...new Set([...from.persistentData, ...existingPaths])] }, data);
}

/** Removes copies that the state does not reference: replaced ones and those of killed runs. Requires the lock. */
export function removeUnusedPackages(home: string, { installs }: StoreState): void {
  const used = new Set(installs.flatMap((record) => [record.package, record.previous]));
  for (const name of fs.existsSync(getPackagesDirectory(home)) ? fs.readdirSync(getPackagesDirectory(home)) : []) {
    if (!used.has(name)) removeDirectory(path.join(getPackagesDirectory(home), name));
  }
}
