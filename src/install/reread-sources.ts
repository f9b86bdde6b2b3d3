import { notUpdated } from '../diagnostics/codes/store.ts';
import { entryRenamed, entryRetired } from '../diagnostics/codes/marketplaces.ts';
import { collectAsyncRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Candidate, CandidateReader } from './candidates.ts';
import { isSameTarget, normalizeTarget } from './targets.ts';
import { updateMarketplace } from '../store/marketplaces.ts';
import type { InstallRecord, PluginOrigin, StoreState, Target } from '../store/records.ts';
import { isSameOrigin, getSourceLocation, type Source } from '../store/sources.ts';
import type { StoreOptions } from '../store/state.ts';

export interface RereadResult {
  selected: { target: Target; candidates: Candidate[] }[];
  /** Installs that their marketplace has withdrawn, or merged into another installed plugin. */
  retired: { record: InstallRecord; diagnostic: Diagnostic }[];
}

const replaceSourceEntry = (source: Source, plugin: string): Source =>
  source.type === 'marketplace' ? { ...source, plugin } : source;

/** Reads the current version of each of `records` from its source, following renames. */
export async function rereadInstallSources(
  records: readonly InstallRecord[],
  { installs }: StoreState,
  read: CandidateReader,
  options: StoreOptions & { dryRun?: boolean },
  diagnostics: Diagnostic[],
): Promise<RereadResult> {
  const result: RereadResult = { selected: [], retired: [] };
  const refreshed = new Map<string, Promise<unknown>>();
  const knownOrigins: (Target & PluginOrigin)[] = [...installs];

  /** Returns false if the source yielded no result for `record`. */
  const rereadInstall = async (record: InstallRecord): Promise<boolean> => {
    const { id, source, entry } = record;
    if (source.type === 'marketplace' && !options.dryRun)
      await refreshed.getOrInsertComputed(source.name, (name) => updateMarketplace(name, options));
    const current = await read.findCurrentEntry(record);
    const name = current ?? entry ?? record.name;
    const updated = { ...record, source: replaceSourceEntry(source, name), entry: entry && name };
    const isRenamed = updated.entry !== entry;
    const isMerged =
      isRenamed &&
      knownOrigins.some(
        (other) => other.entry === name && isSameTarget(record, other) && isSameOrigin(other.source, updated.source),
      );
    const isDelisted = current === undefined && (await read.isDelisted(record));
    if (current === null || isMerged || isDelisted) {
      const diagnostic = entryRetired(getSourceLocation(source), { id, successor: current ?? undefined });
      // Without a successor, a guard that the user relies on may be gone, so the command must fail.
      if (isDelisted && record.enabled) diagnostic.severity = 'error';
      result.retired.push({ record, diagnostic });
      return true;
    }
    if (isRenamed) diagnostics.push(entryRenamed(getSourceLocation(source), { id, successor: name }));
    knownOrigins.push(updated);
    const candidates = await read(updated, { names: [name], preferMarketplace: entry !== undefined });
    result.selected.push({
      target: normalizeTarget(record),
      candidates: candidates.map((candidate) => ({ ...candidate, formerName: record.name })),
    });
    return candidates.length > 0;
  };

  for (const record of records) {
    if (await collectAsyncRefusal(diagnostics, () => rereadInstall(record))) continue;
    diagnostics.push(notUpdated(getSourceLocation(record.source), record));
  }
  return result;
}
