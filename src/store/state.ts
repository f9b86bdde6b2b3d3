import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runWithLock } from '../files/lock.ts';
import { readTextFile } from '../files/text-files.ts';
import { replaceFile } from '../files/replace-file.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { storeUnreadable } from '../diagnostics/codes/store.ts';
import { marketplaceUnknown } from '../diagnostics/codes/marketplaces.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { parseObject } from '../ir/json.ts';
import { type MarketplaceRecord, type StoreState, STORE_VERSION } from './records.ts';
import { migrateFromVersion1 } from './state-migration.ts';

export interface StoreOptions {
  /** The store directory. Defaults to `PLUGPORT_HOME`, or else `~/.plugport`. */
  home?: string;
  /** Called before each slow step starts. */
  onProgress?: (line: string) => void;
}

export function getStoreHome({ home }: StoreOptions = {}): string {
  return path.resolve(home || process.env.PLUGPORT_HOME || path.join(os.homedir(), '.plugport'));
}

// Directly in `~/.plugport`, the file would be mistaken for a receipt when the home directory is a source.
const getStateFilePath = (home: string): string => path.join(home, 'state', 'store.json');

/** Needs no lock: the file is always replaced atomically. */
export function readState(home: string): StoreState {
  const file = getStateFilePath(home);
  if (!fs.statSync(file, { throwIfNoEntry: false }))
    return { storeVersion: STORE_VERSION, marketplaces: [], installs: [], projects: [], data: [] };
  const createRefusal = (reason: string): Refusal => new Refusal(storeUnreadable(createFileLocation(file), { reason }));
  const state = parseObject(readTextFile(file)) as Partial<StoreState> | undefined;
  if (!state) throw createRefusal('is not valid JSON');
  const { marketplaces, installs, projects, data } = state;
  const storeVersion: unknown = state.storeVersion;
  if (Number(storeVersion) > STORE_VERSION) throw createRefusal('was written by a later release of plugport');
  const hasRequiredFields =
    isListOf(marketplaces, { name: 'string', source: 'object', folder: 'string' }) &&
    isListOf(installs, INSTALL_FIELDS);
  if (!hasRequiredFields) throw createRefusal('is missing a field');
  if (storeVersion === 1)
    return { storeVersion: STORE_VERSION, ...migrateFromVersion1(home, { marketplaces, installs }) };
  const isCurrent =
    storeVersion === STORE_VERSION &&
    isListOf(projects, { id: 'string', path: 'string' }) &&
    isListOf(data, { name: 'string', sources: 'object', directory: 'string', kept: 'string' });
  if (!isCurrent) throw createRefusal('is missing a field');
  return { storeVersion, marketplaces, installs, projects, data };
}

const INSTALL_FIELDS = {
  id: 'string',
  name: 'string',
  source: 'object',
  package: 'string',
  dependencies: 'object',
  persistentData: 'object',
};

function isListOf<Item>(list: Item[] | undefined, fields: { [Key in keyof Item]?: string }): list is Item[] {
  const hasFields = (item: Item): boolean =>
    Object.entries(fields).every(([key, type]) => typeof item?.[key as keyof Item] === type);
  return Array.isArray(list) && list.every(hasFields);
}

/** Runs `change` under an inter-process lock. Changes to `state` are saved only when it calls `commit`. */
export function updateState<Result>(
  home: string,
  change: (state: StoreState, commit: () => void) => Result | Promise<Result>,
): Promise<Result> {
  return runWithLock(path.dirname(getStateFilePath(home)), () => {
    const state = readState(home);
    return change(state, () => replaceFile(getStateFilePath(home), `${JSON.stringify(state, null, 2)}\n`, 0o600));
  });
}

export function findMarketplace({ marketplaces }: StoreState, name: string): MarketplaceRecord {
  const match = marketplaces.find((marketplace) => marketplace.name === name);
  if (match) return match;
  throw new Refusal(
    marketplaceUnknown(createFileLocation(name), { name, known: marketplaces.map((record) => record.name) }),
  );
}
