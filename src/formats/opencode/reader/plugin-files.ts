import { listAncestors, isUnder, joinPath, getRelativePath } from '../../../files/paths.ts';
import { STATE_DIRECTORY } from '../../../files/receipts.ts';
import { SourceTree } from '../../../files/tree.ts';
import type { PluginFile } from '../../../ir/types.ts';
import { listCopiedFiles } from '../../readers/collect-files.ts';
import { splitWords } from '../../dialect.ts';
import { ReadCollector } from '../../readers/read-result.ts';
import { listCopyableFiles } from '../../readers/project/copyable-files.ts';
import { toPluginPath, type OpenCodeContext } from './context.ts';
import { getComponentDirectories, GENERATED } from '../detect.ts';

/**
 * Returns the files to copy. A package and a project's `.opencode` are copied entirely. The user's global directory
 * also contains accounts and caches, so only its components are copied. From any other directory, including
 * `node_modules`, only used files are copied.
 */
export function collectPluginFiles(context: OpenCodeContext): PluginFile[] {
  const { tree, kind, directory, used, excluded, definitions, rewritten, collector } = context;
  const copiesAll = kind !== 'directory' || tree.name === '.opencode';
  const components = splitWords('command agent mode skill tool plugin').flatMap((name) =>
    getComponentDirectories(directory, name),
  );
  const selected = [...(copiesAll ? [directory] : [...components, joinPath(directory, 'package.json')]), ...used];
  const [roots, ancestors] = [new Set(selected), new Set(selected.flatMap(listAncestors))];
  const usedPrefixes = new Set([...used].flatMap((path) => [path, ...listAncestors(path)]));
  const isIncluded = (path: string): boolean => {
    if (excluded.has(path)) return false;
    if (usedPrefixes.has(path)) return true;
    const isGenerated =
      kind !== 'package' && isUnder(directory, path) && GENERATED.includes(getRelativePath(directory, path));
    const parents = listAncestors(path);
    const isInstalled =
      path.includes('node_modules') &&
      !parents.some(
        (candidate) =>
          used.has(candidate) && (candidate.includes('node_modules') || tree.isFile(`${candidate}/SKILL.md`)),
      );
    return (
      !isGenerated &&
      !isInstalled &&
      (ancestors.has(path) || [path, ...parents].some((candidate) => roots.has(candidate)))
    );
  };
  const usedCode = [...used].filter((path) => /\.[cm]?[jt]sx?$/.test(path) || path.includes('node_modules/'));
  const codePrefixes = new Set(usedCode.flatMap((path) => [path, ...listAncestors(path)]));
  const isUsedCode = (path: string): boolean => codePrefixes.has(path) || path.includes('node_modules/');
  const view = new ReadCollector(
    new SourceTree(tree.name, {
      // Hides an earlier port's receipts, which would mark the directory as output and exclude it.
      list: (parent) =>
        tree
          .listEntries(parent)
          .filter(
            ({ name }) =>
              (name !== STATE_DIRECTORY || !isUnder(parent, directory)) && isIncluded(joinPath(parent, name)),
          ),
      isIgnored: (path, root) => !isUsedCode(path) && tree.isIgnored(path, root),
      read: (file) => rewritten.get(file) ?? tree.getContent(file),
    }),
  );
  const files = (kind === 'package' ? listCopiedFiles : listCopyableFiles)({ root: '', definitions }, view);
  for (const diagnostic of view.diagnostics) collector.diagnostics.push(diagnostic);
  collector.refused ||= view.refused;
  return files.map((file) => ({ ...file, path: toPluginPath(file.path, context) }));
}
