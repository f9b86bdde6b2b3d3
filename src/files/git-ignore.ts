// Decides which entries of a working tree are untracked and git-ignored. The user's global excludes file is not read,
// so the result is the same on every machine.
import fs from 'node:fs';
import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { createFileLocation } from '../ir/constructors.ts';
import { includeInvalid } from '../diagnostics/codes/relocation.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { createDiskTree, isRegularFile, resolveRealPath } from './disk.ts';
import { listAncestors, normalizeTreePath, isUnder, joinPath, toTreePath } from './paths.ts';
import { readTextFile } from './text-files.ts';
import type { IgnoreTest, SourceTree } from './tree.ts';

/** The patterns in force in one directory, rewritten to start at `repository`. */
interface IgnoreScope {
  repository: string;
  patterns: string[];
  /** Compiled matchers, by the repository-relative directory that they exempt. */
  matchers: Map<string, Ignore>;
}

/** Rewrites the patterns of the `.gitignore` in `directory` so that they start at the top of the repository. */
export function rebasePatterns(text: string, directory: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '' && !line.startsWith('#'));
  if (directory === '') return lines;
  const prefix = directory.replace(/[\\*?[\]]/g, '\\$&');
  return lines.map((line) => {
    const [, negation, pattern = ''] = /^(!?)(.*)$/s.exec(line) ?? [];
    const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
    return `${negation}/${prefix}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

export function compilePatterns(patterns: readonly string[]): Ignore {
  return ignore({ allowRelativePaths: true }).add(patterns);
}

/** A much faster `toTreePath` for a `descendant` known to be inside `ancestor`. It runs for every file. */
function sliceAncestor(ancestor: string, descendant: string): string {
  return descendant.slice(ancestor.length).replaceAll(path.sep, '/').replace(/^\//, '');
}

function readRegularFile(file: string): string {
  return isRegularFile(file) ? readTextFile(file) : '';
}

/** In a linked worktree or a submodule, `.git` is a file that names the git directory. */
function readRepositoryExcludes(repository: string): string {
  const pointer = /^gitdir: (.+)/.exec(readRegularFile(path.join(repository, '.git')))?.[1];
  const gitDirectory = path.resolve(repository, pointer ?? '.git');
  const commonDirectory = path.resolve(gitDirectory, readRegularFile(path.join(gitDirectory, 'commondir')).trim());
  return readRegularFile(path.join(commonDirectory, 'info/exclude'));
}

/** The tracked files under `directory` and their parent directories. Empty if git is missing or fails. */
function listTrackedPaths(directory: string): Set<string> {
  // A git hook that runs plugport exports GIT_DIR and GIT_INDEX_FILE, which may name another repository.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_')));
  // The repository's own configuration can name programs in `core.fsmonitor` and in a promisor remote.
  const { stdout } = process
    .getBuiltinModule('node:child_process')
    .spawnSync('git', ['-c', 'core.fsmonitor=false', 'ls-files', '-z'], {
      cwd: directory,
      env: { ...env, GIT_NO_LAZY_FETCH: '1' },
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
  const files = (stdout ?? '').normalize().split('\0');
  return new Set(files.flatMap((file) => [file, ...listAncestors(file)]));
}

/** Omits the patterns that ignore `exemptDirectory` as a whole. */
function getMatcher({ patterns, matchers }: IgnoreScope, exemptDirectory: string): Ignore {
  const fullMatcher = matchers.getOrInsertComputed('', () => compilePatterns(patterns));
  return matchers.getOrInsertComputed(exemptDirectory, () =>
    fullMatcher.ignores(`${exemptDirectory}/`)
      ? compilePatterns(patterns.filter((pattern) => !compilePatterns([pattern]).ignores(`${exemptDirectory}/`)))
      : fullMatcher,
  );
}

function createIgnoreTest(tree: SourceTree, sourceRoot: string, includedPaths: readonly string[]): IgnoreTest {
  const scopes = new Map<string, IgnoreScope | undefined>();
  const trackedPaths = new Map<string, Set<string>>();

  const createScope = (directory: string): IgnoreScope | undefined => {
    const treePath = directory.length < sourceRoot.length ? undefined : sliceAncestor(sourceRoot, directory);
    const hasEntry = (name: string): boolean =>
      treePath === undefined
        ? fs.existsSync(path.join(directory, name))
        : tree.getKind(joinPath(treePath, name)) !== undefined;
    const parent = path.dirname(directory);
    const inherited = hasEntry('.git')
      ? { repository: directory, patterns: rebasePatterns(readRepositoryExcludes(directory), ''), matchers: new Map() }
      : parent === directory
        ? undefined
        : getScope(parent);
    if (!inherited || !hasEntry('.gitignore')) return inherited;
    const { repository, patterns } = inherited;
    const text = readRegularFile(path.join(directory, '.gitignore'));
    const ownPatterns = rebasePatterns(text, sliceAncestor(repository, directory));
    return { repository, patterns: [...patterns, ...ownPatterns], matchers: new Map() };
  };
  const getScope = (directory: string): IgnoreScope | undefined => scopes.getOrInsertComputed(directory, createScope);

  const isIgnored: IgnoreTest = (file, pluginRoot) => {
    if (includedPaths.some((included) => isUnder(included, file) || isUnder(file, included))) return false;
    if (file === '') return false;
    const absolute = joinPath(sourceRoot, file);
    const scope = getScope(path.dirname(absolute));
    if (!scope?.patterns.length) return false;
    const { repository } = scope;
    const matcher = getMatcher(scope, sliceAncestor(repository, joinPath(sourceRoot, pluginRoot)));
    if (!matcher.ignores(sliceAncestor(repository, absolute) + (tree.isDirectory(file) ? '/' : ''))) return false;
    const listedDirectory = repository.length > sourceRoot.length ? repository : sourceRoot;
    const tracked = trackedPaths.getOrInsertComputed(listedDirectory, listTrackedPaths);
    return !tracked.has(sliceAncestor(listedDirectory, absolute).normalize());
  };
  // A link has the content of its target, so an ignored target makes the link ignored too.
  return (file, pluginRoot) => {
    const target = tree.resolveLinks(file);
    const isIncluded = includedPaths.some((included) => isUnder(included, file));
    return target === file ? isIgnored(file, pluginRoot) : !isIncluded && isIgnored(target, pluginRoot);
  };
}

/**
 * Creates a disk tree that also detects git-ignored entries. Nothing under a path of `include` counts as ignored. Each
 * such path is absolute or relative to `directory`; one outside the tree throws a `Refusal`.
 */
export function createWorkingTree(directory: string, include: readonly string[] = []): SourceTree {
  const tree = createDiskTree(directory, (self, sourceRoot) => createIgnoreTest(self, sourceRoot, includedPaths));
  const includedPaths = include.map((rawPath) => {
    const treePath = normalizeTreePath(rawPath) ?? toTreePath(resolveRealPath(directory), resolveRealPath(rawPath));
    if (rawPath && treePath !== undefined && tree.getKind(treePath)) return treePath;
    const refusal = includeInvalid(createFileLocation('.'), {
      path: rawPath,
      reason: 'is no file or directory of the source',
    });
    throw new Refusal({ ...refusal, hint: "Pass its path relative to the source's root." });
  });
  return tree;
}
