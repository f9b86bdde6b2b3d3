import path from 'node:path';
import { isPrivatePath } from '../../files/disk.ts';
import { isUnder, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import { HOSTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { ignoredFileOmitted } from '../../diagnostics/codes/port-files.ts';
import { skillSwitchedOff } from '../../diagnostics/codes/standalone.ts';
import { scriptClimbs } from '../../diagnostics/codes/relocation.ts';
import type { Plugin, PluginFile } from '../../ir/types.ts';
import { isGitIgnored } from '../../formats/readers/collect-files.ts';
import { splitWords } from '../../formats/dialect.ts';
import type { ReadCollector } from '../../formats/readers/read-result.ts';
import { COMPONENT_DIRECTORY, isHostState, isScript, tryReadText } from '../../formats/readers/project/file-kinds.ts';
import { isPersonalFile, listCopyableFiles } from '../../formats/readers/project/copyable-files.ts';
import { matchesWildcard } from '../../syntax/wildcards.ts';

/** Hosts load components from these plugin directories, so a project file cannot keep a path under them. */
const RESERVED_DIRECTORIES = splitWords('commands skills agents output-styles hooks bin workflows themes monitors');
const RELATIVE_PATH = /(?:\.\.?\/){0,9}[\w@.-]{1,200}(?:\/[\w@.-]{1,200}){0,9}/g;
const SCRIPT_RELATIVE_MARKER = /dirname|__file__|import\b|require\b|from\b|DIR\b|%\/\*/;

/** The source files to copy into the plugin. The host directory becomes the plugin root. */
export class PackageFiles {
  private readonly collector: ReadCollector;
  /** The files, keyed by source path. */
  readonly files = new Map<string, PluginFile>();
  /** The files that may refer to other files, which excludes definitions and installed packages. */
  readonly assets = new Set<string>();
  /** Maps each host directory, as configuration refers to it, to its source path. */
  readonly hostDirectories = new Map<string, string>();
  private readonly directories = new Set<string>();
  private readonly visited = new Set<string>();
  private readonly tree: SourceTree;
  private readonly hasLayout: boolean;
  /** The definitions of disabled skills, which copying would re-enable. */
  private readonly disabledFiles: Set<string>;

  constructor({ root, format, files }: Plugin, collector: ReadCollector) {
    this.collector = collector;
    const tree = (this.tree = collector.tree);
    this.hostDirectories.set(root || (tree.name.startsWith('.') ? tree.name : `.config/${tree.name}`), root);
    this.hasLayout = HOSTS[format].dialect.layout !== undefined;
    this.disabledFiles = new Set(
      collector.diagnostics.filter(({ code }) => code === skillSwitchedOff.code).map(({ file }) => file),
    );
    const sharedDirectory = HOSTS[format].project?.sharedDirectory;
    if (sharedDirectory && root) this.hostDirectories.set(sharedDirectory, sharedDirectory);
    for (const file of files) {
      const origins = [...this.hostDirectories.values()].map((directory) => joinPath(directory, file.path));
      // A reader may have generated the file, in which case no origin exists.
      this.addFile(origins.find((origin) => tree.isFile(origin)) ?? joinPath(root, file.path), file);
    }
  }

  /** Returns `file` relative to the host directory that contains it, if any. */
  getHostRelativePath(file: string): string | undefined {
    const directory = [...this.hostDirectories.values()].find((candidate) => isUnder(candidate, file));
    return directory === undefined ? undefined : getRelativePath(directory, file);
  }

  /** Returns the plugin path for the source path `file`. */
  getDestination(file: string): string {
    const hostPath = this.getHostRelativePath(file);
    if (hostPath !== undefined) return hostPath;
    const topLevelName = file.replace(/\/.*/s, '');
    const isNameUsed = [...this.hostDirectories.values()].some((directory) =>
      this.tree.getKind(joinPath(directory, topLevelName)),
    );
    const mayLoad =
      !this.hasLayout ||
      RESERVED_DIRECTORIES.includes(topLevelName) ||
      topLevelName.startsWith('.') ||
      topLevelName.endsWith('.json');
    return isNameUsed || mayLoad ? `project/${file}` : file;
  }

  /** Returns the text that follows the plugin root in place of the path's `first` segment. */
  getDestinationPrefix(first: string): string {
    return this.hostDirectories.has(first) ? '' : `/${this.getDestination(first)}`;
  }

  /** Returns the files that `glob` may match, directly or through a parent directory. It over-approximates. */
  matchGlob(glob: string): string[] {
    const wildcardPattern = glob.replace(/\*\*\/|\?|\[[^[\]]*\]|\{[^{}]*\}/g, '*').replace(/\/$/, '');
    const [start = ''] = wildcardPattern.split('*');
    return [...this.files.keys()].filter(
      (file) => file.startsWith(start) && matchesWildcard(joinPath(wildcardPattern, '*'), `${file}/`),
    );
  }

  hasPath(file: string): boolean {
    return this.files.has(file) || this.directories.has(file);
  }

  canCopy(file: string): boolean {
    const hostPath = this.getHostRelativePath(file);
    return hostPath === undefined
      ? !isPrivatePath(file) && !isPersonalFile(file)
      : hostPath !== '' && !isHostState(hostPath);
  }

  /** Adds a file, or all copyable files of a directory. */
  addPath(file: string): void {
    if (this.visited.has(file) || !this.canCopy(file)) return;
    this.visited.add(file);
    const isDirectory = this.tree.isDirectory(file);
    if (!isDirectory && isGitIgnored(this.tree, '', file) && !isScript(this.tree, file))
      return void this.collector.diagnostics.push(ignoredFileOmitted(createFileLocation(file)));
    const copyableFiles = isDirectory
      ? listCopyableFiles({ root: '', directory: file, definitions: new Set() }, this.collector)
      : [];
    for (const candidate of this.tree.isFile(file) ? [file] : copyableFiles.map((entry) => entry.path)) {
      this.addFile(candidate, {
        path: this.getDestination(candidate),
        role: 'asset',
        content: this.tree.getContent(candidate),
      });
    }
  }

  /** Adds a script and, inside a host directory, the whole top-level subdirectory that contains it. */
  addScript(file: string): void {
    const hostPath = this.getHostRelativePath(file) ?? '';
    const topLevelName = file.slice(0, file.length - hostPath.length) + hostPath.replace(/\/.*/s, '');
    const includesDirectory = hostPath !== '' && !COMPONENT_DIRECTORY.test(hostPath);
    // Adding a directory omits its git-ignored files, and the script may be one.
    if (this.canCopy(file)) for (const path of includesDirectory ? [topLevelName, file] : [file]) this.addPath(path);
  }

  /** Adds the files that `script` refers to by relative path, such as `../lib/log.sh` or a module. */
  addScriptDependencies(script: string): void {
    const isInHostDirectory = this.getHostRelativePath(script) !== undefined;
    // The siblings of a script in a subdirectory were already added with that subdirectory.
    const parentPathsOnly = this.getHostRelativePath(script)?.includes('/');
    const extension = path.posix.extname(script);
    for (const [row, line] of (tryReadText(this.tree, script) ?? '').split('\n').entries()) {
      if (parentPathsOnly && !line.includes('..')) continue;
      const isScriptRelative = SCRIPT_RELATIVE_MARKER.test(line);
      const isImport = /^\s*(?:import|from)\b|\brequire\b|\bfrom ['"]/.test(line);
      for (const { 0: rawPath, index } of line.matchAll(RELATIVE_PATH)) {
        const name = line[index - 1] === '$' ? rawPath.replace(/^\w+\/?/, '') : rawPath;
        if (parentPathsOnly && !name.startsWith('..')) continue;
        const base = path.posix.join(getParentPath(script), name).replace(/^\.$/, '');
        const module = joinPath(getParentPath(script), name.replace(/^\./, '').replaceAll('.', '/'));
        const modules = [base + extension, `${base}/index${extension}`, `${module}.py`, `${module}/__init__.py`];
        const file = [base, ...(isImport ? modules : [])].find((candidate) => this.tree.isFile(candidate));
        const traversesParent = /^\.\.(?:\/|$)/.test(name) && isScriptRelative;
        const escapesPackage = isInHostDirectory
          ? this.getHostRelativePath(base) === undefined || base.startsWith('..')
          : !file;
        if (traversesParent && escapesPackage)
          this.collector.diagnostics.push(
            scriptClimbs({ ...createFileLocation(script), line: row + 1 }, { path: name }),
          );
        else if (file && isScript(this.tree, file) && (getParentPath(script) || isScriptRelative)) this.addScript(file);
        else if (file && (isInHostDirectory || getParentPath(script))) this.addPath(file);
        else if (traversesParent && this.tree.isDirectory(base)) this.addScript(base);
      }
    }
  }

  private addFile(origin: string, file: PluginFile): void {
    if (this.files.has(origin) || this.disabledFiles.has(origin)) return;
    this.files.set(origin, file);
    if (file.role === 'asset' && !origin.includes('node_modules/')) this.assets.add(origin);
    for (
      let ancestor = getParentPath(origin);
      ancestor && this.getHostRelativePath(ancestor) !== '';
      ancestor = getParentPath(ancestor)
    )
      this.directories.add(ancestor);
  }
}
