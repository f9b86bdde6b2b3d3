// Finds the ports in an output directory whose marketplace entry has been withdrawn or renamed since they were written.
import fs from 'node:fs';
import path from 'node:path';
import type { Owner } from '../files/changes.ts';
import { OutputDirectory } from '../files/output-directory.ts';
import { joinPath } from '../files/paths.ts';
import { STATE_DIRECTORY } from '../files/receipts.ts';
import { createEntryFinder } from '../formats/readers/plugin/marketplace-entries.ts';
import { listDeclaredNames } from '../formats/readers/plugin/marketplace.ts';
import type { SourceReadResult } from '../formats/readers/read-result.ts';
import type { Destination } from './destination.ts';

export interface StalePort {
  /** The port's subdirectory of the output directory, or empty if plugins share one directory. */
  root: string;
  /** An owner with no files, so that writing it removes the port. */
  owner: Owner;
  /** The name of the port that replaces this one. */
  successor?: string;
}

/**
 * `planned` are the owners that this run writes. A renamed port is stale only if its successor is among them. With
 * `isPartial`, the run covers only selected entries, so a missing entry may have a successor that it does not write.
 */
export function findStalePorts(
  { marketplace, marketplaceData }: SourceReadResult,
  { out, projectDirectory }: Destination,
  planned: readonly Owner[],
  isPartial: boolean,
): StalePort[] {
  if (!marketplace || !fs.existsSync(out)) return [];
  const plannedNames = new Set(planned.map(({ name }) => name));
  const namesByEntry = new Map(planned.map(({ name, listing }) => [listing?.entry, name]));
  const [findEntry, declaredNames] = [createEntryFinder(marketplace), listDeclaredNames(marketplaceData)];
  const pluginsDirectory = path.join(out, 'plugins');
  const names = fs.statSync(pluginsDirectory, { throwIfNoEntry: false })?.isDirectory()
    ? fs.readdirSync(pluginsDirectory)
    : [];
  const roots =
    projectDirectory === undefined
      ? names.filter((name) => !plannedNames.has(name)).map((name) => `plugins/${name}`)
      : [''];

  const disk = new OutputDirectory(out);
  const stale = new Map<string, StalePort>();
  for (const root of roots) {
    for (const { receipt } of disk.readReceipts(joinPath(projectDirectory ?? root, STATE_DIRECTORY))) {
      const { owner: name, format, listing } = receipt;
      if (listing?.marketplace !== marketplace.name || plannedNames.has(name)) continue;
      const current = findEntry(listing.entry);
      const successor = current ? namesByEntry.get(current) : undefined;
      const isWithdrawn =
        current === null || (current === undefined && !isPartial && !declaredNames.has(listing.entry));
      if (successor !== undefined || isWithdrawn)
        stale.set(name, { root, owner: { name, format, files: [] }, successor });
    }
  }
  return [...stale.values()];
}
