import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { normalizeTreePath, toTreePath } from '../files/paths.ts';
import { fetchFailed } from '../diagnostics/codes/remote-sources.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import {
  getCacheDirectory,
  isMissingSubmodules,
  publishDirectory,
  runInTemporaryDirectory,
  type CachedSource,
} from './cache.ts';
import { runProgram } from './programs.ts';
import { createInvalidSourceError, isGitUrl, getSourceLocation, type SourceOf } from './sources.ts';
import { GITMODULES, resolveSubmoduleUrl, selectSubmodules, type Checkout, type Submodule } from './submodules.ts';

export type GitSource = SourceOf<'git' | 'github'>;

const MAX_SUBMODULE_DEPTH = 8;
const FULL_COMMIT = /^[\da-f]{40}$/i;
const COMMIT = /^[\da-f]{4,40}$/i;
/** Excludes option, refspec, pattern and revision syntax. */
const REF = /^(?![-+])(?!.*(?:\.\.|@\{))[^\s:^~?*[\\]+$/;
const REPOSITORY = /^\w[\w-]*\/[\w.-]+$/;

/** Git sets these inside a hook, where they would redirect commands to the user's repository. */
const REPOSITORY_VARIABLES = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$/;

function getRepositoryUrl(source: GitSource): string {
  const address = source.type === 'github' ? source.repo : source.url;
  if (REPOSITORY.test(address)) return `https://github.com/${address.replace(/\.git$/, '')}.git`;
  const isAddress = source.type === 'git' && (isGitUrl(address) || path.isAbsolute(address));
  if (!isAddress || /^\w+:\/\/(?:[^/]*@)?-/.test(address))
    throw createInvalidSourceError(source, 'it names no repository');
  return address;
}

const isLocalUrl = (url: string): boolean => /^file:/i.test(url) || path.isAbsolute(url);

/**
 * Fetches one commit and the submodules that `source.path` needs, without `.git`. A cached full commit id needs no
 * network. `depth` is the number of superprojects above `source`.
 */
export async function fetchGit(
  source: GitSource,
  home: string,
  onFetchStart: () => void,
  depth = 0,
): Promise<CachedSource> {
  const url = getRepositoryUrl(source);
  const revision = source.sha ?? (source.ref || 'HEAD');
  if (!(source.sha === undefined ? REF : COMMIT).test(revision)) {
    throw createInvalidSourceError(
      source,
      `\`${revision}\` is not a ${source.sha === undefined ? 'branch, tag or ' : ''}commit`,
    );
  }
  // A plugin without a manifest is named after its directory.
  const name =
    url
      .split(/[^\w.-]/)
      .map((segment) => segment.replace(/\.git$/, '').replace(/^\.+/, ''))
      .findLast(Boolean) ?? 'repository';
  const sourcePath = normalizeTreePath(source.path ?? '.') ?? '';
  // With submodules, the content depends on the requested path too.
  const getCacheEntry = (commit: string, withSubmodules: boolean): CachedSource => {
    const [kind, key] = withSubmodules ? ['git-submodules', `${url}\0${sourcePath}`] : ['git', url];
    return {
      directory: path.join(getCacheDirectory(home, kind, `${computeDigest(key).slice(0, 12)}-${commit}`), name),
      pin: commit,
    };
  };
  const findCached = (commit: string): CachedSource | undefined =>
    [getCacheEntry(commit, true), getCacheEntry(commit, false)].find(
      ({ directory }) => fs.existsSync(directory) && !isMissingSubmodules(home, directory),
    );
  const pinned = FULL_COMMIT.test(revision) ? findCached(revision.toLowerCase()) : undefined;
  if (pinned) return pinned;

  onFetchStart();
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    const runGit = createGitRunner(temporaryDirectory, source);
    await runGit(['init', '--quiet', '--bare', '--template=']);
    const commit = await fetchCommit(runGit, url, revision);
    if (!commit) {
      throw new Refusal(fetchFailed(getSourceLocation(source), { cause: `the repository has no commit ${revision}.` }));
    }
    const cached = findCached(commit);
    if (cached) return cached;
    const directory = path.join(temporaryDirectory, 'files');
    fs.mkdirSync(directory);
    // These settings produce identical bytes on every machine and disable the user's git hooks.
    const settings = ['core.autocrlf=false', 'core.eol=lf', 'core.hooksPath=hooks', 'core.fsmonitor=false'];
    const flags = [...settings.flatMap((setting) => ['-c', setting]), `--work-tree=${directory}`];
    await runGit([...flags, 'read-tree', '--reset', '-u', commit]);

    const hasSubmodules = fs.existsSync(path.join(directory, GITMODULES));
    for (const submodule of hasSubmodules ? await selectSubmodules({ directory, commit, runGit }, sourcePath) : []) {
      await copySubmodule(submodule, { source, directory, depth }, home);
    }
    const entry = getCacheEntry(commit, hasSubmodules);
    publishDirectory(directory, entry.directory);
    return entry;
  });
}

interface Superproject {
  source: GitSource;
  directory: string;
  depth: number;
}

/** Fetches `submodule` at its recorded commit into the superproject's checkout. */
async function copySubmodule(submodule: Submodule, parent: Superproject, home: string): Promise<void> {
  const createRefusal = (reason: string): Refusal =>
    new Refusal(fetchFailed(getSourceLocation(parent.source), { cause: `submodule \`${submodule.path}\`: ${reason}` }));
  const parentUrl = getRepositoryUrl(parent.source);
  const url = resolveSubmoduleUrl(submodule.url, parentUrl);
  if (parent.depth >= MAX_SUBMODULE_DEPTH)
    throw createRefusal(`it is nested more than ${MAX_SUBMODULE_DEPTH} levels deep.`);
  if (isLocalUrl(url) ? !isLocalUrl(parentUrl) : !isGitUrl(url))
    throw createRefusal('its URL is not that of a remote repository.');
  const destination = fs.realpathSync(path.join(parent.directory, submodule.path));
  if (!toTreePath(fs.realpathSync(parent.directory), destination))
    throw createRefusal('its path is outside the repository.');
  const source: GitSource = { type: 'git', url, sha: submodule.commit };
  const checkout = await fetchGit(source, home, () => {}, parent.depth + 1).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const { diagnostic } = error;
    throw new Refusal({ ...diagnostic, message: `Submodule \`${submodule.path}\`: ${diagnostic.message}` });
  });
  fs.cpSync(checkout.directory, destination, { recursive: true, verbatimSymlinks: true });
}

/** Maps the name of each tag in the repository to its commit. */
export function listGitTags(source: GitSource, home: string): Promise<Map<string, string>> {
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    const output = await createGitRunner(
      temporaryDirectory,
      source,
    )(['ls-remote', '--tags', '--', getRepositoryUrl(source)]);
    // An annotated tag is followed by a `^{}` line with its commit, which replaces the tag object's id.
    const matches = output.matchAll(/^([\da-f]+)\trefs\/tags\/(.+?)(?:\^\{\})?$/gm);
    return new Map(matches.map(([, commit = '', tag = '']) => [tag, commit]));
  });
}

type RunGit = Checkout['runGit'];

function createGitRunner(temporaryDirectory: string, source: GitSource): RunGit {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name))),
    GIT_DIR: path.join(temporaryDirectory, 'repository'),
    GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
    // GitHub prompts for a password if a repository name is mistyped. Credential helpers still work.
    GIT_TERMINAL_PROMPT: '0',
  };
  return async (args, { allowNoMatch = false } = {}) => {
    const { status, stdout, errorMessage } = await runProgram('git', args, { cwd: temporaryDirectory, env });
    if (status === 'done' || (allowNoMatch && !errorMessage)) return stdout.trim();
    throw new Refusal(fetchFailed(getSourceLocation(source), { cause: errorMessage }));
  };
}

/** Returns the commit that `revision` names, or an empty string if the repository does not have it. */
async function fetchCommit(runGit: RunGit, url: string, revision: string): Promise<string> {
  const runFetch = (...args: string[]): Promise<string> =>
    runGit(['fetch', '--quiet', '--no-tags', '--no-auto-gc', '--no-recurse-submodules', ...args]);
  let fetched = FULL_COMMIT.test(revision) ? revision : 'FETCH_HEAD';
  try {
    await runFetch('--depth=1', '--', url, revision);
  } catch (error) {
    // Servers do not resolve short commit ids, and some serve only commits that a branch or tag points to.
    if (!COMMIT.test(revision)) throw error;
    await runFetch('--', url, '+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*');
    fetched = revision;
  }
  return runGit(['rev-parse', '--verify', '--quiet', `${fetched}^{commit}`], { allowNoMatch: true });
}
