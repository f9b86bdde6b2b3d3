// Checks, without a reader, that the files of a synced install are unchanged at both ends.
import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../../files/digest.ts';
import { OutputDirectory } from '../../files/output-directory.ts';
import { parseReceipt } from '../../files/receipts.ts';
import { getInstaller } from '../../store/installers.ts';
import { openPackage } from '../../store/packages.ts';
import type { InstallRecord } from '../../store/records.ts';

const UNWATCHED_DIRECTORIES = new Set(['.git', 'node_modules']);

/** Changes when a file at or under `paths` is added, removed or modified. It reads no file's content. */
export function computeFingerprint(paths: readonly string[]): string {
  const visited = new Set<string>();
  const describePath = (file: string): unknown => {
    const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
    if (!stats?.isDirectory()) return [stats?.size, stats?.mtimeMs, stats?.ctimeMs];
    const realPath = fs.realpathSync.native(file);
    if (visited.has(realPath)) return null;
    visited.add(realPath);
    const names = fs.readdirSync(file).filter((name) => !UNWATCHED_DIRECTORIES.has(name));
    return names.sort().map((name) => [name, describePath(path.join(file, name))]);
  };
  return computeDigest(JSON.stringify(paths.map(describePath)));
}

/** Whether its local source, and its port or its copy in the store, are as `sync` left them. */
export function hasIntactFiles(record: InstallRecord, storeDirectory: string): boolean {
  const { host, enabled, sync: { localSource, output } = {} } = record;
  if (localSource && computeFingerprint(localSource.paths) !== localSource.fingerprint) return false;
  if (!host) return openPackage(storeDirectory, record) !== undefined;
  if (!enabled && getInstaller(host).type === 'directory') return true;
  if (!output || !fs.existsSync(output.receipt)) return false;
  const { files } = parseReceipt(fs.readFileSync(output.receipt, 'utf8'), output.receipt);
  const directory = new OutputDirectory(output.directory);
  return Object.entries(files).every(([file, digest]) => directory.inspectFile(file)?.matchesDigest(digest));
}
