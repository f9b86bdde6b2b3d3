import { getBaseName, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import type { Layout, LocatedKey } from '../../formats/dialect.ts';
import { SKILL_FILE } from '../../formats/readers/plugin/markdown-files.ts';
import { LAYOUT_DIALECTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { entrySkipped } from '../../diagnostics/codes/files.ts';
import { componentNotLoaded } from '../../diagnostics/codes/reading.ts';
import { fileMisplaced } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { SourceLocation } from '../../ir/types.ts';
import { listSourceFiles, isMarkdown, type LintContext } from '../lint-context.ts';

/** `rules` is not listed, because that name is common for a directory of a plugin's own data. */
const KEYS = ['commands', 'skills', 'agents', 'outputStyles', 'hooks', 'mcpServers', 'lspServers'] as const;

/** Normalizes names that differ only by letter case, punctuation or a plural to the same string. */
function normalizeName(name: string): string {
  return name.toLowerCase().replace(/^\.(?=.*\.)|[-_]|s(?=\.|$)/g, '');
}

/** Maps every host's default component paths to their component key. */
const DEFAULT_PATHS = new Map(
  KEYS.flatMap((key) =>
    LAYOUT_DIALECTS.flatMap(({ layout }) => layout.locations[key]?.defaults ?? []).map((path) => [path, key] as const),
  ),
);
const KEY_BY_NORMALIZED_PATH = new Map(
  [...DEFAULT_PATHS].map(([path, key]) => [path.split('/').map(normalizeName).join('/'), key]),
);
const HOOKS_DIRECTORY = normalizeName('hooks');

/** Yields the entries of `directory` whose names resemble a default component path. */
function* findSimilarPaths(
  directory: string,
  tree: SourceTree,
  prefix = '',
): Generator<[path: string, key: LocatedKey]> {
  for (const { name } of tree.listEntries(directory)) {
    const [path, normalized] = [joinPath(directory, name), joinPath(prefix, normalizeName(name))];
    const key = KEY_BY_NORMALIZED_PATH.get(normalized);
    if (key) yield [path, key];
    else if (normalized === HOOKS_DIRECTORY) yield* findSimilarPaths(path, tree, normalized);
  }
}

/** Reports apparent components at paths that the host does not load. */
export function* checkPlacement(context: LintContext): Generator<Diagnostic> {
  const { plugin, dialect, tree, host } = context;
  const { layout } = dialect;
  if (!layout || context.refused) return;
  const { root } = plugin;
  let used: Set<string> | undefined;
  const isUnused = (path: string): boolean => !(used ??= collectUsedPaths(context)).has(path);
  if (plugin.layout !== 'plugin') return yield* checkSkillDirectories(context, layout, isUnused);
  const isUnloaded = (path: string): boolean =>
    isUnused(path) && (tree.isFile(path) || tree.walkFiles(path).some(isMarkdown));
  const hasFrontmatter = (path: string): boolean =>
    tree.walkFiles(path).some((file) => isMarkdown(file) && tree.readText(file).startsWith('---'));
  // A path that this host ignores may be intended for another host.
  const isForOtherHost = (path: string): boolean =>
    DEFAULT_PATHS.has(getRelativePath(root, path)) &&
    LAYOUT_DIALECTS.some(
      ({ layout: { manifest } }) => manifest !== layout.manifest && tree.isFile(joinPath(root, manifest)),
    );

  for (const [path, key] of findSimilarPaths(root, tree)) {
    const location = layout.locations[key];
    const [suggestion] = location?.defaults ?? [];
    const reportNotLoaded = (reason: string, fix: string): Diagnostic =>
      componentNotLoaded(createFileLocation(path), { host, reason, fix });
    if (suggestion === undefined) {
      if (!isForOtherHost(path) && DEFAULT_PATHS.has(getRelativePath(root, path)) && isUnloaded(path)) {
        yield reportNotLoaded('it has no such component', 'Remove it, or port it with `plugport convert`.');
      }
    } else if (!location?.defaults.includes(getRelativePath(root, path))) {
      const mayBeComponent = plugin[key]?.length === 0 || hasFrontmatter(path);
      if (mayBeComponent && !isForOtherHost(path) && isUnloaded(path))
        yield fileMisplaced(createFileLocation(path), { host, suggestion });
    } else if (
      location.custom === 'replaces' &&
      key in plugin.manifest.places &&
      !isForOtherHost(path) &&
      isUnloaded(path)
    ) {
      yield reportNotLoaded(`\`${key}\` in the manifest replaces this default`, `List it under \`${key}\` too.`);
    } else {
      for (const entry of tree.listEntries(path)) {
        if (entry.kind === 'skipped') yield entrySkipped(createFileLocation(joinPath(path, entry.name)), entry);
      }
    }
  }
  const manifestDirectory = getParentPath(layout.manifest);
  for (const [path, key] of manifestDirectory ? findSimilarPaths(joinPath(root, manifestDirectory), tree) : []) {
    const [suggestion] = layout.locations[key]?.defaults ?? [];
    if (suggestion && isUnloaded(path)) yield fileMisplaced(createFileLocation(path), { host, suggestion });
  }
  yield* checkSkillDirectories(context, layout, isUnused);
}

/** Returns the files that produced a component or a diagnostic, and their ancestor directories. */
function collectUsedPaths({ plugin, diagnostics, parsed }: LintContext): Set<string> {
  const components: { place: SourceLocation }[] = [
    ...KEYS.flatMap<{ place: SourceLocation }>((key) => plugin[key]),
    ...plugin.opaque,
  ];
  const used = new Set<string>();
  for (const file of [
    ...listSourceFiles(components),
    ...diagnostics.map((diagnostic) => diagnostic.file),
    ...(parsed?.keys() ?? []),
  ]) {
    for (let path = file; path && !used.has(path); path = getParentPath(path)) used.add(path);
  }
  return used;
}

function* checkSkillDirectories(
  { plugin, tree, host, entry }: LintContext,
  layout: Layout,
  isUnused: (path: string) => boolean,
): Generator<Diagnostic> {
  // A marketplace entry may select only some skills of a shared directory.
  if (entry && plugin.root === '') return;
  const directory = joinPath(plugin.root, layout.locations.skills?.defaults[0] ?? 'skills');
  if (tree.isFile(joinPath(directory, SKILL_FILE))) return;
  for (const { name, kind } of tree.listEntries(directory)) {
    const path = joinPath(directory, name);
    if (/^[._]|^readme|^(?:shared|common|references|scripts|assets|templates)$/i.test(name)) continue;
    if (kind === 'directory' && !tree.isFile(joinPath(path, SKILL_FILE)) && isUnused(path)) {
      if (tree.walkFiles(path).some((file) => getBaseName(file) === SKILL_FILE)) continue;
      const fix = `Add ${SKILL_FILE}, or move the directory out of ${getBaseName(directory)}/.`;
      yield componentNotLoaded(createFileLocation(path), { host, reason: `the directory has no ${SKILL_FILE}`, fix });
    } else if (kind === 'file' && isMarkdown(name) && tree.readText(path).startsWith('---')) {
      const fix = `Move it to ${name.slice(0, -'.md'.length)}/${SKILL_FILE}.`;
      yield componentNotLoaded(createFileLocation(path), { host, reason: 'a skill needs a directory of its own', fix });
    }
  }
}
