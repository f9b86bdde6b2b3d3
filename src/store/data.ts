// Gives each install its own data directory, for the installs whose data plugport manages: the store's and OpenCode's.
import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { publishDirectory, removeDirectory } from './cache.ts';
import { getInstaller } from './installers.ts';
import { toDirectoryName } from './packages.ts';
import type { DataRecord, InstallRecord, StoreState, Target, Host } from './records.ts';
import { isSameOrigin, redactSource, type Source } from './sources.ts';

export type DataOwner = Target & Pick<InstallRecord, 'id' | 'name'>;

function getManagedDataName(host: Host, name: string): string | undefined {
  const installer = getInstaller(host);
  return installer.type === 'directory' ? installer.getManagedDataName?.(name) : undefined;
}

export const hasManagedData = ({ host }: Target): boolean => !host || getManagedDataName(host, '') !== undefined;

/** Returns the default name under `data/`, used by the first install of a name and by the OpenCode bridge. */
export function getDefaultDataName({ host, id, name }: DataOwner): string {
  return (host && getManagedDataName(host, name)) ?? toDirectoryName(id);
}

/** Returns the data directory name for the port's local record, or undefined if it is the default. */
export function getLocalDataName(owner: DataOwner & Pick<InstallRecord, 'data'>): string | undefined {
  return owner.data === getDefaultDataName(owner) ? undefined : owner.data;
}

const getOwnerKey = ({ host, project, folder, name }: Target & { name: string }): string =>
  JSON.stringify([host, project, folder, name]);

/** An index over `state.data`, which it updates. */
export class DataRegistry {
  private readonly records: DataRecord[];
  private readonly byOwner: Map<string, DataRecord[]>;
  // In lower case, since file systems may ignore case.
  private readonly byDirectory: Map<string, DataRecord>;
  private readonly keptNames: Set<string>;

  constructor({ data }: Pick<StoreState, 'data'>) {
    this.records = data;
    this.byOwner = Map.groupBy(data, getOwnerKey);
    this.byDirectory = new Map(data.map((record) => [record.directory.toLowerCase(), record]));
    this.keptNames = new Set(data.map(({ kept }) => kept.toLowerCase()));
  }

  /** Returns the record whose name under `data/` is `directory`. */
  get(directory: string | undefined): DataRecord | undefined {
    return directory === undefined ? undefined : this.byDirectory.get(directory.toLowerCase());
  }

  /**
   * Returns the record for `owner`: `previous` if given, else that of an earlier install with the same name, target and
   * source, else a new one. `sources` are all the sources that identify the plugin.
   */
  assign(owner: DataOwner, sources: Source[], previous?: DataRecord): DataRecord {
    const { host, project, folder, name } = owner;
    const fields = { host, project, folder, name, sources: sources.map(redactSource) };
    const hasSameSource = (record: DataRecord): boolean =>
      record.sources.some((recorded) => fields.sources.some((source) => isSameOrigin(recorded, source)));
    const existing = previous ?? this.byOwner.get(getOwnerKey(owner))?.findLast(hasSameSource);
    if (existing) return Object.assign(existing, fields);

    const record: DataRecord = {
      ...fields,
      directory: findFreeName(getDefaultDataName(owner), owner, this.byDirectory),
      kept: findFreeName(toDirectoryName(owner.id + (project ?? '') + (host ?? '')), owner, this.keptNames),
    };
    this.records.push(record);
    this.byDirectory.set(record.directory.toLowerCase(), record);
    this.keptNames.add(record.kept.toLowerCase());
    return record;
  }
}

/** Deterministic, so that a run that was killed before its commit chooses the same name again. */
function findFreeName(preferred: string, owner: DataOwner, taken: { has(name: string): boolean }): string {
  let name = preferred;
  while (taken.has(name.toLowerCase())) name = `${preferred}-${computeDigest(name + getOwnerKey(owner)).slice(0, 8)}`;
  return name;
}

/** Starts `owner`'s directory as a copy of the one that it shared in store version 1. It needs no lock, and runs once. */
export function copySharedData(home: string, owner: DataOwner, { directory }: DataRecord): void {
  const shared = path.join(home, 'data', getDefaultDataName(owner));
  const destination = path.join(home, 'data', directory);
  if (shared === destination || fs.existsSync(destination)) return;
  const partial = `${destination}.partial-${process.pid}`;
  try {
    // Without shared data the directory starts empty, or a later call would copy what the other install writes meanwhile.
    fs.mkdirSync(partial, { recursive: true });
    if (fs.existsSync(shared)) fs.cpSync(shared, partial, { recursive: true, verbatimSymlinks: true });
    publishDirectory(partial, destination);
  } finally {
    removeDirectory(partial);
  }
}
