import { normalizeTreePath, toTreePath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import { HOSTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { includeInvalid } from '../../diagnostics/codes/relocation.ts';
import type { Format, Plugin } from '../../ir/types.ts';
import type { ReadCollector } from '../../formats/readers/read-result.ts';
import { PackageFiles } from './package-files.ts';
import { listExistingPaths } from '../../formats/readers/project/detect.ts';
import {
  COMPONENT_DIRECTORY,
  isScript,
  isUnderAny,
  SCRIPT_EXTENSION,
  tryReadText,
} from '../../formats/readers/project/file-kinds.ts';
import { getReferenceGlob, createPathReferenceFinder, type PathReference } from './path-references.ts';
import type { TextContext } from './rewrite-text.ts';

export interface MoveOptions {
  /** The source directory and the user's home directory, for configuration that contains them as absolute paths. */
  sourceDirectory?: string;
  home?: string;
  /** Project files and directories to copy. `true` copies every script that a hook or a server runs. */
  include?: readonly string[] | true;
  /** The plugin's output directory. */
  out?: string;
  /** The target format, if it is known. */
  to?: Format;
}

const WRITE_COMMAND_PREFIX = /(?:>|\b(?:tee|touch|mkdir|rm)(?: +-\S+)*) *["']?$/;
const WRITE_INSTRUCTION_PREFIX = new RegExp(
  String.raw`\b(?:(?:write|append|save|add|log|output|copy)\b[^.\n]{0,60}(?<!according|refer) (?:in)?to|` +
    String.raw`(?:record|store|save|log|track|note)\b[^.\n]{0,60} in|update|edit|create|write|overwrite):? (?:the file )?[\`"'*]*$`,
  'i',
);
export const EXECUTION_PREFIX =
  /(?:^|[;&|(`\n]|(?<![\w.-])(?:(?:ba|z)?sh|env|timeout \d+\w?|node|python[\d.]*|tsx|ts-node|bun|deno|run|ruby|perl|php|pwsh|source|exec|then|do)|\s\.)\s*(?:(?:-|\w+=)\S+\s+)*["']?$/;

/** Classifies each path in a configuration as one of its own files or as a path in the project that uses it. */
export class PathUsage {
  private readonly collector: ReadCollector;
  private readonly options: MoveOptions;
  private readonly tree: SourceTree;
  readonly packageFiles: PackageFiles;
  private readonly isHome: boolean;
  /** Whether `~` refers to the source tree, as it also does in a copy of a home directory. */
  private isTildeSource: boolean;
  readonly finders: Record<'anywhere' | 'inHost', (text: string) => PathReference[]>;
  private readonly included = new Set<string>();
  private readonly scriptDirectoryCache = new Map<string, boolean>();
  /** The files that the configuration writes. They are project state, regardless of their location. */
  readonly writtenPaths = new Set<string>();
  readonly promptPaths = new Set<string>();
  /** The globs with which hooks, shell blocks and their scripts read the host directory. */
  readonly globs = new Map<string, PathReference>();

  constructor(plugin: Plugin, collector: ReadCollector, options: MoveOptions) {
    this.collector = collector;
    this.options = options;
    const { sourceDirectory, home, include } = options;
    const tree = (this.tree = collector.tree);
    this.packageFiles = new PackageFiles(plugin, collector);
    const layout = HOSTS[plugin.format].project;
    const homeRelative = sourceDirectory && home ? toTreePath(home, sourceDirectory) : undefined;
    this.isTildeSource = this.isHome =
      homeRelative === '' ||
      this.packageFiles.hostDirectories.has(homeRelative ?? '') ||
      plugin.root.startsWith('.config/') ||
      (layout !== undefined && listExistingPaths(tree, layout, layout.homeMarkers).length > 0);

    const topLevelNames = plugin.root ? tree.listEntries('').map(({ name }): [string, string] => [name, name]) : [];
    const baseDirectory = plugin.root ? sourceDirectory : sourceDirectory?.replace(/[/\\][^/\\]*$/, '');
    this.finders = {
      anywhere: createPathReferenceFinder({
        tree,
        directory: baseDirectory,
        names: new Map([...topLevelNames, ...this.packageFiles.hostDirectories]),
      }),
      inHost: createPathReferenceFinder({ tree, directory: baseDirectory, names: this.packageFiles.hostDirectories }),
    };
    for (const rawPath of include === true ? [] : (include ?? [])) this.includePath(rawPath);
  }

  /** Adds the files that `text` needs to `packageFiles`. */
  scanText(text: string, context: TextContext): void {
    const isPrompt = context.field === 'prompt';
    for (const reference of this.findReferences(text, context)) {
      const { path, rest, anchor } = reference;
      const before = getPrecedingText(text, reference);
      const script = isScript(this.tree, path);
      if (anchor === 'home' && script && !isPrompt && this.packageFiles.getHostRelativePath(path) !== undefined)
        this.isTildeSource = true;
      if (
        rest === 'missing' ||
        !(this.isSourceReference(reference) || (anchor === 'other' && context.kind === 'shell'))
      )
        continue;
      if (isPrompt) this.promptPaths.add(path);
      const hostPath = this.packageFiles.getHostRelativePath(path);
      const isDirectory = this.tree.isDirectory(path);
      const isRun = context.field === 'command' && !isDirectory && EXECUTION_PREFIX.test(before);
      const isSkillScript =
        context.field === 'env' && this.packageFiles.getHostRelativePath(context.owner)?.startsWith('skills/');
      if (hostPath !== undefined && rest === 'open' && context.kind === 'shell' && !isSkillScript)
        this.globs.set(getReferenceGlob(text, reference), reference);
      if (hostPath === undefined) {
        if (this.options.include === true && !isPrompt && this.isExecuted(text, reference, context))
          this.includePath(path);
      } else if (script || isRun) this.packageFiles.addScript(path);
      else if ((context.kind === 'prose' ? WRITE_INSTRUCTION_PREFIX : WRITE_COMMAND_PREFIX).test(before))
        this.writtenPaths.add(path);
      else if (isDirectory && context.kind !== 'prose' && this.containsScript(path)) this.packageFiles.addScript(path);
      else if (
        isDirectory
          ? isPrompt && rest === 'open' && !COMPONENT_DIRECTORY.test(hostPath)
          : isPrompt || /\.(?:md|txt)$/i.test(path)
      )
        this.packageFiles.addPath(path);
    }
  }

  /** Adds the transitive dependencies of the copied scripts. */
  scanScripts(): void {
    for (const file of this.packageFiles.assets) {
      const text = isScript(this.tree, file) ? tryReadText(this.tree, file) : undefined;
      if (text === undefined) continue;
      this.packageFiles.addScriptDependencies(file);
      this.scanText(text, { kind: 'shell', field: 'env', owner: file, place: createFileLocation(file) });
    }
  }

  findReferences(text: string, { kind, field }: TextContext): PathReference[] {
    if (field === 'url' || field === 'headers') return [];
    return kind === 'prose' ? this.findMovableReferences(text) : this.finders.anywhere(text);
  }

  /** Finds references into host directories, or into the whole project if any project path was included. */
  findMovableReferences(text: string): PathReference[] {
    return this.finders[this.included.size > 0 ? 'anywhere' : 'inHost'](text);
  }

  isSourceReference({ anchor }: PathReference): boolean {
    if (anchor === 'home') return this.isTildeSource;
    return anchor === 'absolute' || (anchor !== 'other' && !this.isHome);
  }

  shouldMove(reference: PathReference, { kind }: Pick<TextContext, 'kind'>): boolean {
    const { path, rest } = reference;
    if (
      rest === 'missing' ||
      !this.isSourceReference(reference) ||
      !this.packageFiles.hasPath(path) ||
      this.isState(path)
    )
      return false;
    const hostPath = this.packageFiles.getHostRelativePath(path);
    const isFile = this.tree.isFile(path);
    const isIncluded = isUnderAny(this.included, path);
    if (hostPath === undefined)
      return isFile ? isIncluded || isScript(this.tree, path) : isIncluded && kind !== 'prose';
    if (isFile || isIncluded || hostPath.includes('/')) return true;
    // In prose, `.claude/commands/` refers to that directory of whichever project is open.
    return !COMPONENT_DIRECTORY.test(hostPath) && (rest === 'open' || (kind !== 'prose' && this.containsScript(path)));
  }

  isState(path: string): boolean {
    const hostPath = this.packageFiles.getHostRelativePath(path) ?? '';
    return this.writtenPaths.has(path) && !COMPONENT_DIRECTORY.test(hostPath) && !this.included.has(path);
  }

  private containsScript(directory: string): boolean {
    const hasScript =
      this.scriptDirectoryCache.get(directory) ??
      (this.packageFiles.canCopy(directory) &&
        this.tree.walkFiles(directory).some((file) => SCRIPT_EXTENSION.test(file)));
    this.scriptDirectoryCache.set(directory, hasScript);
    return hasScript;
  }

  /** Returns whether `text` executes the referenced file, rather than passing it as an argument. */
  isExecuted(text: string, reference: PathReference, { kind, field }: TextContext): boolean {
    if (!this.tree.isFile(reference.path) || !this.isSourceReference(reference) || field === 'env') return false;
    if (/(?:^|\/)(?:node_modules|\.?venv)\//.test(reference.path) || kind === 'prose' || kind === 'include')
      return false;
    // A bare word is looked up on the PATH.
    const isPath = /[./]/.test(reference.path + text.slice(reference.start, reference.end));
    return isPath && isScript(this.tree, reference.path) && EXECUTION_PREFIX.test(getPrecedingText(text, reference));
  }

  private includePath(rawPath: string): void {
    const { sourceDirectory } = this.options;
    const path = normalizeTreePath(rawPath) ?? (sourceDirectory && toTreePath(sourceDirectory, rawPath));
    const kind = path ? this.tree.getKind(path) : undefined;
    if (!path || !kind || kind === 'skipped' || !this.packageFiles.canCopy(path)) {
      const reason =
        kind && path
          ? 'contains settings, state or private data, or is a link'
          : 'is no file or directory inside the project';
      return this.collector.refuse(includeInvalid(createFileLocation('.'), { path: rawPath, reason }));
    }
    this.included.add(path);
    this.packageFiles.addPath(path);
  }
}

export function getPrecedingText(text: string, { start }: Pick<PathReference, 'start'>): string {
  return text.slice(Math.max(0, start - 200), start);
}
