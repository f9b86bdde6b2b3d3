// What a valid manifest and lockfile require, cached by their text so that a `sync` with nothing to do parses neither.
import fs from 'node:fs';
import path from 'node:path';
import packageManifest from '../../../package.json' with { type: 'json' };
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { computeDigest } from '../../files/digest.ts';
import { readOptionalText } from '../../files/text-files.ts';
import type { SyncProject } from './project.ts';
import { getCacheDirectory } from '../../store/cache.ts';
import type { Host } from '../../store/records.ts';

/** In `hosts`: plugport's own store, which the runtime loads. */
export const STORE_TARGET = 'store';
export type SyncHost = Host | typeof STORE_TARGET;

export interface RequiredPlugin {
  name: string;
  /** Changes with the plugin's lock entry and with the release of plugport that ports it. */
  key: string;
  /** For each host whose shared settings enable the plugin: its id there. */
  nativeIds: Partial<Record<Host, string>>;
}

export interface SyncSummary {
  root: string;
  hosts?: SyncHost[];
  /** Each after its dependencies. */
  plugins: RequiredPlugin[];
  warnings: Diagnostic[];
}

export const computeSyncKey = (value: unknown): string =>
  computeDigest(JSON.stringify([packageManifest.version, value]));

const getSummaryFile = (storeDirectory: string, { root }: SyncProject): string =>
  getCacheDirectory(storeDirectory, 'sync', computeDigest(root));

/** The summary that was saved for exactly these files. */
export function readCachedSummary(storeDirectory: string, project: SyncProject): SyncSummary | undefined {
  const [checksum, json] = readOptionalText(getSummaryFile(storeDirectory, project)).split('\n');
  return json && checksum === computeSyncKey([project, json]) ? (JSON.parse(json) as SyncSummary) : undefined;
}

/** The checksum covers the summary too, so an incomplete write is a cache miss. */
export function saveSummary(storeDirectory: string, project: SyncProject, summary: SyncSummary): void {
  const [file, json] = [getSummaryFile(storeDirectory, project), JSON.stringify(summary)];
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `${computeSyncKey([project, json])}\n${json}`);
}
