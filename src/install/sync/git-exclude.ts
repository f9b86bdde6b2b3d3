// Keeps the ports that `sync` writes into a project out of git: a committed port would run without its user's trust.
import fs from 'node:fs';
import path from 'node:path';
import { isRepository, listAncestorDirectories } from '../../files/ancestors.ts';
import { OutputDirectory } from '../../files/output-directory.ts';
import { compareStrings, getParentPath, isUnder, joinPath, listAncestors, toTreePath } from '../../files/paths.ts';
import { tryReadTextFile } from '../../files/text-files.ts';
import { replaceFile } from '../../files/replace-file.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getProjectId } from '../../store/projects.ts';
import type { InstallRecord, StoreState } from '../../store/records.ts';

const BRIDGE_PATHS = Object.values(HOSTS).flatMap(
  ({ installer }) => (installer?.type === 'directory' && installer.bridgePath) || [],
);

/** The repository's `info/exclude`. Linked worktrees share the main one's. */
function findExcludeFile(repository: string): string {
  const readPointer = (directory: string, name: string): string | undefined => {
    const text = tryReadTextFile(path.join(directory, name));
    return text && path.resolve(directory, text.replace(/^gitdir:/, '').trim());
  };
  const gitDirectory = readPointer(repository, '.git') ?? path.join(repository, '.git');
  return path.join(readPointer(gitDirectory, 'commondir') ?? gitDirectory, 'info', 'exclude');
}

/** The receipts of `records`, and the files that no other receipt lists, by their paths from the project. */
function listGeneratedFiles(root: string, records: readonly InstallRecord[]): string[] {
  const receiptPaths = new Set(
    records.flatMap(({ sync }) => (sync?.output?.directory === root && toTreePath(root, sync.output.receipt)) || []),
  );
  const output = new OutputDirectory(root);
  const stored = [...new Set([...receiptPaths].map(getParentPath))].flatMap((state) => output.readReceipts(state));
  const listFiles = (isSynced: boolean): string[] =>
    stored
      .filter((entry) => receiptPaths.has(entry.path) === isSynced)
      .flatMap((entry) => [entry.path, ...Object.keys(entry.receipt.files)]);
  const otherPaths = new Set(listFiles(false).flatMap((file) => [file, ...listAncestors(file)]));
  // The bridge directory's own .gitignore overrides a pattern for a file in it, but not one for a whole directory.
  const toPattern = (file: string): string => {
    const directory = listAncestors(file).findLast(
      (ancestor) => BRIDGE_PATHS.some((bridgePath) => isUnder(bridgePath, ancestor)) && !otherPaths.has(ancestor),
    );
    return directory === undefined ? file : `${directory}/`;
  };
  return [
    ...new Set(
      listFiles(true)
        .filter((file) => !otherPaths.has(file))
        .map(toPattern),
    ),
  ].sort(compareStrings);
}

/** Rewrites the project's own block in `info/exclude`, if the project is in a repository. */
export function excludeGeneratedFiles(root: string, state: StoreState): void {
  const repository = listAncestorDirectories(root).find(isRepository);
  if (repository === undefined) return;
  const projectId = getProjectId(state, root);
  const records = state.installs.filter(({ sync }) => sync?.owners[projectId]);
  const patterns = listGeneratedFiles(root, records).map(
    (file) => `/${joinPath(toTreePath(repository, root) ?? '', file).replace(/[\\*?[ ]/g, '\\$&')}\n`,
  );
  const [start, end] = [`# plugport sync ${projectId}\n`, `# end of plugport sync ${projectId}\n`];
  const block = patterns.length > 0 ? start + patterns.join('') + end : '';
  const file = findExcludeFile(repository);
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const previous = new RegExp(`^${start}[^]*?^${end}`, 'm').exec(text)?.[0] ?? '';
  if (block !== previous) replaceFile(file, text.replace(previous, '').replace(/[^\n]$/, '$&\n') + block);
}
