// Omits the files that describe or maintain a repository from a port, so that editing them changes no generated file.
import { isGitRuleFile } from '../formats/git-rule-files.ts';
import { toBuffer, type PlannedFile } from '../ir/plan.ts';
import type { Plugin } from '../ir/types.ts';
import { isProgram } from './shared-root.ts';

const REPOSITORY_DOCUMENT =
  /^(?:README|CHANGELOG|RELEASE[-_]NOTES|CONTRIBUTING|CODE_OF_CONDUCT|SECURITY|AGENTS|CLAUDE|GEMINI)(?:[.-][\w-]+)?\.md$/i;
const REPOSITORY_ENTRY =
  /^(?:docs?|tests?|\.github|\.husky|\.vscode|\.editorconfig|\.prettier[\w.]+|\.pre-commit-config\.yaml|plugport\.\w+\.json)$/;

/** A file in `scripts`, or a dotfile. It may maintain the repository, like a release script. The group is its name. */
const TOOLING_FILE = /^(?:scripts\/|\.)([^/.]+)[^/]*$/;

const getTopLevelName = (path: string): string => path.split('/', 1)[0] ?? path;

/** In Markdown, only a path from the plugin root counts: a bare `docs/` is a directory of the user's project. */
function isMentioned(name: string, file: PlannedFile): boolean {
  const bytes = toBuffer(file.content);
  if (!bytes.includes(name)) return false;
  const prefix = /\.md$/i.test(file.path) ? String.raw`(?:ROOT\}?|Root\}\}|\.\.)["']?/` : String.raw`["'/]`;
  return new RegExp(`${prefix}${RegExp.escape(name)}(?![\\w-])`).test(bytes.toString('latin1'));
}

/**
 * Removes from `files`, whose paths start with `root`, the plugin's copied documents, tests and manifests for other
 * hosts, unless a remaining file names them.
 */
export function omitRepositoryFiles(files: readonly PlannedFile[], plugin: Plugin, root = ''): PlannedFile[] {
  const sourceFiles = new Map(plugin.files.map((file) => [root + file.path, file]));
  const getOptionalName = (file: PlannedFile): string | undefined => {
    const source = sourceFiles.get(file.path);
    if (!source || source.role === 'definition') return undefined;
    const name = getTopLevelName(source.path);
    if (source.role === 'manifest') return source.content === file.content ? name : undefined;
    return REPOSITORY_DOCUMENT.test(name) || REPOSITORY_ENTRY.test(name) ? name : undefined;
  };
  const filesByName = Map.groupBy(files, getOptionalName);
  // A directory with a component in it, such as a skill under `docs`, is needed as a whole.
  const componentNames = new Set(
    plugin.files.flatMap(({ path, role }) => (role === 'definition' ? getTopLevelName(path) : [])),
  );
  const keptFiles = new Set(filesByName.get(undefined));
  filesByName.delete(undefined);
  // A tooling file is used only if a used file contains its name.
  const isUsed = (file: PlannedFile, visited = new Set<PlannedFile>()): boolean => {
    const source = sourceFiles.get(file.path);
    const name = source?.role === 'asset' ? TOOLING_FILE.exec(source.path)?.[1] : undefined;
    if (!source || name === undefined) return true;
    if (isGitRuleFile(source.path)) return false;
    visited.add(file);
    return keptFiles
      .values()
      .some((other) => !visited.has(other) && toBuffer(other.content).includes(name) && isUsed(other, visited));
  };
  for (const file of keptFiles) {
    // plugport's own programs name the manifests of every host.
    if (!sourceFiles.has(file.path) && isProgram(file.path)) continue;
    for (const [name = '', group] of filesByName) {
      if (!componentNames.has(name) && !(isMentioned(name, file) && isUsed(file))) continue;
      filesByName.delete(name);
      for (const member of group) keptFiles.add(member);
    }
  }
  return files.filter((file) => keptFiles.has(file));
}
