// Reads plugins at their pins and verifies their digests. Every install by `sync` is read here, on every machine alike.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { digestMismatch, lockedSourceUnavailable, lockfileInvalid } from '../../diagnostics/codes/sync.ts';
import { collectAsyncRefusal, Refusal } from '../../diagnostics/diagnostic.ts';
import { computeContentDigest } from '../../files/content.ts';
import { computeDigest } from '../../files/digest.ts';
import { createDiskTree } from '../../files/disk.ts';
import { getRelativePath } from '../../files/paths.ts';
import { findEntryNode } from '../../formats/readers/plugin/marketplace.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { omitUndefined } from '../../ir/json.ts';
import { createCandidateReader, type Candidate } from '../candidates.ts';
import { mapConcurrently } from './fetcher.ts';
import { fromLockedSource } from './locked-sources.ts';
import { isUnpinned, type LockedPlugin } from './lockfile.ts';
import { LOCKFILE } from './project.ts';
import { toLockedDependencies, type Resolution, type ResolveContext } from './resolve.ts';
import { fetchListedSource, pinSource, type FetchedSource } from '../../store/fetch.ts';
import { readRecordedMarketplace } from '../../store/marketplaces.ts';
import { isSameOrigin, type Source } from '../../store/sources.ts';

export interface LockedCandidate extends Candidate {
  /** The lock entry, with its digest. */
  locked: LockedPlugin;
}

/** The name of the one-entry marketplace that is built from a `definition`, if the project has no name for it. */
const DEFAULT_MARKETPLACE_NAME = 'marketplace';

/**
 * Covers the paths and bytes of all files under the plugin's root, and its entry in a remote marketplace. Unlike the
 * digest that a user trusts, it does not depend on the readers, so every release of plugport computes the same.
 */
function computePluginDigest({ directory, plugin, origin, readResult }: Candidate, { source }: LockedPlugin): string {
  const tree = createDiskTree(directory);
  const files = tree
    .walkFiles(plugin.root)
    .map((file) => [getRelativePath(plugin.root, file), computeContentDigest(tree.getContent(file))]);
  const entry = source.type === 'local' ? undefined : findEntryNode(readResult.marketplaceData, origin.entry);
  return `sha256-${computeDigest(JSON.stringify([files, entry?.value ?? null]))}`;
}

const pinLockedSource = (source: Source, pin: string | undefined): Source =>
  source.type === 'archive' ? { ...source, sha256: pin } : pinSource(source, pin);

function getPinnedOrigin({ locked: { definition, marketplace, pin }, source }: Resolution): Source {
  if (definition) {
    return { type: 'settings', manifest: { name: marketplace ?? DEFAULT_MARKETPLACE_NAME, plugins: [definition] } };
  }
  // A release tag of a marketplace in a local repository.
  if (source.type === 'local' && pin !== undefined) return { type: 'git', url: source.path, sha: pin };
  return pinLockedSource(source, pin);
}

/** Fetches the files of a remote entry at `entryPin`. `declaredSource` is the entry's source in the marketplace that was read. */
async function fetchLockedEntry(
  name: string,
  declaredSource: Source,
  { locked, source }: Resolution,
  { manifest, fetchSource }: ResolveContext,
): Promise<FetchedSource> {
  const fetchAtPin = async (entrySource: Source): Promise<FetchedSource> => {
    const fetched = await fetchListedSource(pinLockedSource(entrySource, locked.entryPin), source, { fetchSource });
    return { ...fetched, source: entrySource };
  };
  const lockedSource = locked.entrySource && fromLockedSource(locked.entrySource, manifest.root);
  // A local marketplace has no pin, so its entry may name another source by now.
  if (source.type === 'local' && lockedSource && !isSameOrigin(declaredSource, lockedSource))
    return fetchAtPin(lockedSource);
  if (!locked.definition) return fetchAtPin(declaredSource);
  return fetchAtPin(declaredSource).catch(async (error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    // `definition` has no headers and no credentials. The marketplace's current entry may supply them.
    const current = await collectAsyncRefusal([], async () => readRecordedMarketplace(await fetchSource(source)));
    const entry = current?.entries.find((other) => other.name === name && isSameOrigin(other.source, declaredSource));
    if (!entry) throw error;
    return fetchAtPin(entry.source);
  });
}

/**
 * Reads `resolutions` concurrently, and returns those that could be read, in the same order. A failure or a digest
 * mismatch is an error in `context.diagnostics`. `keptCredentials` is what each plugin's install has recorded.
 */
export async function readLockedPlugins(
  resolutions: ReadonlyMap<string, Resolution>,
  context: ResolveContext,
  keptCredentials: ReadonlyMap<string, readonly string[] | undefined> = new Map(),
): Promise<Map<string, LockedCandidate>> {
  const { manifest, fetchSource, options, diagnostics } = context;
  const read = createCandidateReader({ ...options, fetchSource }, diagnostics);
  const lockfileLocation = createFileLocation(path.join(manifest.root, LOCKFILE));
  let readCount = 0;

  const readPlugin = async (name: string, resolution: Resolution): Promise<LockedCandidate | undefined> => {
    const { locked, source } = resolution;
    const pin = locked.entryPin ?? locked.pin;
    const explainFailure = (error: unknown): never => {
      if (!(error instanceof Refusal) || pin === undefined) throw error;
      const { file, message } = error.diagnostic;
      throw new Refusal(lockedSourceUnavailable(createFileLocation(file), { name, pin, cause: message }));
    };
    const [candidate] = await read(
      { source: getPinnedOrigin(resolution), from: locked.from, keepCredentials: keptCredentials.get(name) },
      {
        names: [name],
        preferMarketplace: locked.isEntry,
        fetchEntry: (declaredSource) =>
          fetchLockedEntry(name, declaredSource, resolution, context).catch(explainFailure),
      },
    ).catch(explainFailure);
    options.onProgress?.(`[${++readCount}/${resolutions.size}] ${name}`);
    if (!candidate) return undefined;

    const digest = isUnpinned(locked) ? undefined : computePluginDigest(candidate, locked);
    if (locked.digest !== undefined && digest !== locked.digest) {
      const details = { name, expected: locked.digest, actual: digest, directory: candidate.directory };
      throw new Refusal(digestMismatch(lockfileLocation, details));
    }
    const { plugin, origin, fetchedFrom, fetchedOrigin } = candidate;
    // An edit of the lockfile alone must not add a plugin to what the manifest declares.
    if (digest !== undefined && !isDeepStrictEqual(toLockedDependencies(plugin), locked.dependencies)) {
      throw new Refusal(
        lockfileInvalid(lockfileLocation, { cause: `\`${name}\` declares other dependencies than its entry lists` }),
      );
    }
    // The version of a release tag overrides the manifest's.
    const version = locked.version ?? plugin.manifest.version;
    return {
      ...candidate,
      id: locked.marketplace === undefined ? candidate.id : `${plugin.name}@${locked.marketplace}`,
      plugin: version === plugin.manifest.version ? plugin : { ...plugin, manifest: { ...plugin.manifest, version } },
      origin: { ...origin, source },
      fetchedFrom: fetchedFrom === fetchedOrigin.source ? source : fetchedFrom,
      locked: omitUndefined({ ...locked, digest }),
    };
  };

  const results = await mapConcurrently([...resolutions], async ([name, resolution]) => {
    const candidate = await collectAsyncRefusal(diagnostics, () => readPlugin(name, resolution), name);
    return candidate ? [[name, candidate] as const] : [];
  });
  return new Map(results.flat());
}
