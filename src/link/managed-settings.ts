// The restrictions that an administrator's Claude Code settings put on plugins.
import fs from 'node:fs';
import path from 'node:path';
import type { Json } from '../ir/types.ts';
import { getNestedValue } from './settings-files.ts';

/** Returns `file` and then the files in its sibling `.d` directory, in order of increasing precedence. */
export function listManagedFiles(file: string | undefined): string[] {
  if (file === undefined) return [];
  const directory = file.replace(/\.json$/, '.d');
  const names = fs.globSync('*.json', { cwd: directory }).sort();
  return [file, ...names.map((name) => path.join(directory, name))];
}

/** Returns whether the managed settings `layers` forbid plugins in a `skills` directory. Lists are merged. */
export function isSkillsDirectoryBlocked(layers: (Json | undefined)[]): boolean {
  const listValues = (...keys: string[]): Json[] =>
    layers.flatMap((layer) => keys.map((key) => getNestedValue(layer, key))).filter((value) => value !== undefined);
  const hasSkillsDirectory = (lists: Json[]): boolean =>
    lists.flat().some((source) => getNestedValue(source, 'source') === 'skills-dir');
  const lock = listValues('strictPluginOnlyCustomization').at(-1);
  const allowlists = listValues('strictKnownMarketplaces', 'allowedMarketplaces');
  return (
    lock === true ||
    (Array.isArray(lock) && lock.length > 0) ||
    (allowlists.length > 0 && !hasSkillsDirectory(allowlists)) ||
    hasSkillsDirectory(listValues('blockedMarketplaces'))
  );
}
