// Resolves a version range against `NAME--vVERSION` git tags, as Claude Code does.
import fs from 'node:fs';
import path from 'node:path';
import compareDescending from 'semver/functions/rcompare.js';
import validVersion from 'semver/functions/valid.js';
import { collectAsyncRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { satisfiesRange } from '../runtime/versions.ts';
import type { Candidate, CandidateReader } from './candidates.ts';
import type { GitSource } from '../store/git.ts';
import { stripRedactedCredentials } from '../store/sources.ts';
import { getStoreHome, type StoreOptions } from '../store/state.ts';

/** Returns the tagged release that replaces `candidate`, or `candidate` itself. Equal requests return the same object. */
export type ReleaseSelector = (candidate: Candidate, ranges: readonly string[]) => Promise<Candidate>;

/** Returns the git repository that contains the candidate's files. */
function getRepository({ fetchedFrom: source }: Candidate): GitSource | undefined {
  if (source.type === 'git' || source.type === 'github') return source;
  const isRepository = source.type === 'local' && fs.existsSync(path.join(source.path, '.git'));
  return isRepository ? { type: 'git', url: source.path } : undefined;
}

export function createReleaseSelector(
  read: CandidateReader,
  options: StoreOptions,
  diagnostics: Diagnostic[],
): ReleaseSelector {
  const tagsByRepository = new Map<string, Promise<Map<string, string> | undefined>>();
  const releases = new Map<string, Promise<Candidate | undefined>>();

  // If the repository is unreachable, the cached copy is still installed if it satisfies the ranges.
  const listTags = (repository: GitSource): Promise<Map<string, string> | undefined> =>
    tagsByRepository.getOrInsertComputed(JSON.stringify(repository), async () => {
      const { listGitTags } = await import('../store/git.ts');
      const failures: Diagnostic[] = [];
      const source = stripRedactedCredentials(repository) ?? repository;
      const tags = await collectAsyncRefusal(failures, () => listGitTags(source, getStoreHome(options)));
      for (const failure of failures) diagnostics.push({ ...failure, severity: 'warning' });
      return tags;
    });

  return async (candidate, ranges) => {
    const { origin, plugin, fetchedFrom, readResult } = candidate;
    const [repository, entry] = [getRepository(candidate), origin.entry];
    if (!repository || entry === undefined) return candidate;
    const satisfiesAll = (version?: string): boolean => ranges.every((range) => satisfiesRange(version, range));
    const isPinned = fetchedFrom.type === 'local' || Boolean(repository.sha ?? repository.ref);
    if (isPinned && satisfiesAll(plugin.manifest.version)) return candidate;

    const [tags, prefix] = [await listTags(repository), `${entry}--v`];
    const [version] = [...(tags?.keys() ?? [])]
      .flatMap((tag) => (tag.startsWith(prefix) ? tag.slice(prefix.length) : []))
      .filter((tagVersion) => validVersion(tagVersion) && satisfiesAll(tagVersion))
      .sort(compareDescending);
    const commit = version && tags?.get(prefix + version);
    if (!commit) return candidate;

    const release = releases.getOrInsertComputed(`${candidate.id} ${version}`, async () => {
      const isLocalEntry = readResult.marketplace?.entries.some(
        ({ name, source }) => name === entry && source.type === 'local',
      );
      const selection = { names: [entry], preferMarketplace: true };
      const [tagged] = await (isLocalEntry
        ? read({ ...origin, source: { ...repository, sha: commit } }, selection)
        : read(origin, { ...selection, commit }));
      return (
        tagged && {
          ...candidate,
          // The tag's version overrides the version in the manifest at that commit.
          plugin: { ...tagged.plugin, manifest: { ...tagged.plugin.manifest, version } },
          fetchedFrom: { ...repository, ref: prefix + version, sha: undefined },
          pin: commit,
        }
      );
    });
    return (await release) ?? candidate;
  };
}
