// Completes the selection of a plugin's files once its components are known. It adds the git-ignored files that the
// plugin executes, and records in `omittedFiles` every other file that the plugin uses and a port will not have.
import { posix } from 'node:path';
import { isPrivatePath } from '../../files/disk.ts';
import { listAncestors, getBaseName, isUnder, joinPath, getParentPath } from '../../files/paths.ts';
import { CODE_FORMAT } from '../../formats/code/ported-code.ts';
import { HOSTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { ignoredFileOmitted, ignoredFileCopied } from '../../diagnostics/codes/port-files.ts';
import { decodeContent } from '../../ir/plan.ts';
import type { Content, OmittedFile } from '../../ir/types.ts';
import { listCopiedFiles, isGitIgnored } from '../../formats/readers/collect-files.ts';
import { ReadCollector, type PluginReadResult } from '../../formats/readers/read-result.ts';
import { listEntryPoints } from './entry-points.ts';
import { findLockedPackages, PACKAGES_DIRECTORY } from './packages.ts';
import { createFileIndex, getScriptReferences, resolveReference, traceEntryPoint } from './trace.ts';
import type { FileIndex, Trace } from './trace.ts';

/** How many directories above the plugin root are searched for a hoisted `node_modules`. */
const MAX_HOISTING_DEPTH = 4;

/** The source tree as seen from the plugin root. */
class SourceIndex implements FileIndex {
  private selectedIndex?: FileIndex;
  private readonly result: PluginReadResult;
  private readonly origins: ReadonlyMap<string, string>;

  constructor(result: PluginReadResult, origins: ReadonlyMap<string, string>) {
    this.result = result;
    this.origins = origins;
  }

  /** The files that the readers have selected. */
  get selected(): FileIndex {
    return (this.selectedIndex ??= createFileIndex(this.result.plugin.files));
  }

  /** The tree path of `path`. It starts with `..` outside the source. */
  getSourcePath(path: string): string {
    const { plugin, tree } = this.result;
    const inRoot = posix.join(plugin.root, path).replace(/^\.$/, '');
    // Standalone configuration keeps the files from outside its host's directory under `project/`.
    const isProjectFile = plugin.layout === 'standalone' && path.startsWith('project/') && !tree.getKind(inRoot);
    return this.origins.get(path) ?? (isProjectFile ? path.slice('project/'.length) : inRoot);
  }

  /** Why `path` cannot be copied. `ignored` can still be overridden. */
  getOmissionReason(path: string): OmittedFile['reason'] {
    const { plugin, tree } = this.result;
    const sourcePath = this.getSourcePath(path);
    if (isUnder('..', path)) return 'outside';
    if (isPrivatePath(path)) return 'private';
    if (!tree.isFile(sourcePath)) return 'link';
    return isGitIgnored(tree, plugin.root, sourcePath) ? 'ignored' : 'excluded';
  }

  has(path: string): boolean {
    return this.selected.has(path) || this.result.tree.resolvesToFile(this.getSourcePath(path));
  }

  read(path: string): Content | undefined {
    if (this.selected.has(path)) return this.selected.read(path);
    const isReadable = this.has(path) && this.getOmissionReason(path) === 'ignored';
    return isReadable ? this.result.tree.getContent(this.getSourcePath(path)) : undefined;
  }

  list(directory: string): string[] {
    const inSource = this.result.tree.listEntries(this.getSourcePath(directory)).map(({ name }) => name);
    return [...new Set([...this.selected.list(directory), ...inSource])];
  }
}

/** The `package.json` of each imported package that is installed in the source, by the lookup of Node.js. */
function findInstalledPackages({ packages }: Trace, index: FileIndex): string[] {
  const aboveRoot = Array.from({ length: MAX_HOISTING_DEPTH }, (_, depth) => `${'../'.repeat(depth)}..`);
  return [...packages].flatMap(([name, directory]) => {
    const directories = process.getBuiltinModule(name) ? [] : [directory, ...listAncestors(directory), ...aboveRoot];
    const manifests = directories.map((ancestor) => joinPath(ancestor, `${PACKAGES_DIRECTORY}/${name}/package.json`));
    return manifests.find((manifest) => index.has(manifest)) ?? [];
  });
}

/**
 * A port has a copy in place of each link. Returns the paths at which the copy of `script` would look for the files
 * that the original finds beside the link's target.
 */
function findDisplacedFiles(script: string, index: SourceIndex, { tree, plugin }: PluginReadResult): string[] {
  const sourcePath = index.getSourcePath(script);
  const target = tree.resolveLinks(sourcePath);
  const content = target === sourcePath ? undefined : index.read(script);
  if (!content) return [];
  const targetDirectory = getParentPath(posix.relative(`/${plugin.root}`, `/${target}`));
  // A shell's `$0` and Python's `__file__` name the link; module loaders and `realpath` name its target.
  const resolvesLinks = /\b(?:realpath|readlink|resolve|__dirname|import\.meta)\b/.test(decodeContent(content));
  const references = getScriptReferences(content).filter(
    ({ base, usage }) => base === 'script' && (resolvesLinks || usage !== 'read'),
  );
  return references
    .flatMap((reference) => resolveReference(reference, targetDirectory, index))
    .flatMap((original) => {
      const path = posix.join(
        getParentPath(script),
        posix.relative(`/_/_/_/_/${targetDirectory}`, `/_/_/_/_/${original}`),
      );
      const isSameFile =
        tree.resolveLinks(index.getSourcePath(path)) === tree.resolveLinks(index.getSourcePath(original));
      return isSameFile ? [] : path;
    });
}

/** The git-ignored sources that the readers have already taken: definitions of hooks and servers, and their scripts. */
function listIgnoredSources({ plugin, tree }: PluginReadResult, index: SourceIndex): string[] {
  const definitions = [...plugin.hooks, ...plugin.mcpServers, ...plugin.lspServers].map(({ place }) => place.file);
  const selectsScripts = plugin.layout === 'standalone' || plugin.format === CODE_FORMAT;
  const scripts = selectsScripts ? plugin.files.map(({ path }) => index.getSourcePath(path)) : [];
  const paths = new Set([...definitions, ...scripts].map((path) => path.replace(/(?<=node_modules)\/.*/s, '')));
  return [...paths].filter(
    (path) => tree.getKind(path) && !isPrivatePath(path) && isGitIgnored(tree, plugin.root, path),
  );
}

/** Packaged standalone configuration has `origins`, from plugin paths to tree paths. Added files are entered there. */
export function selectUsedFiles<Reading extends PluginReadResult & { origins?: Map<string, string> }>(
  result: Reading,
): Reading {
  if (result.refused) return result;
  const { plugin, tree, origins = new Map<string, string>() } = result;
  const hasIgnoredFiles = result.diagnostics.some(({ code }) => code === ignoredFileOmitted.code);
  const entryPoints = listEntryPoints(plugin, { includePrompts: hasIgnoredFiles });

  const collector = new ReadCollector(tree);
  const index = new SourceIndex(result, origins);
  const addedFiles = new Map<string, Content>();
  const copiedPaths = new Set(listIgnoredSources(result, index));
  const omissionReasons = new Map<string, OmittedFile['reason']>();

  const addPackages = (manifest: string): void => {
    const directory = manifest.slice(0, manifest.indexOf(PACKAGES_DIRECTORY) + PACKAGES_DIRECTORY.length);
    const sourcePath = index.getSourcePath(directory);
    if (addedFiles.has(manifest)) return;
    copiedPaths.add(sourcePath);
    for (const { path, content } of listCopiedFiles(
      { root: sourcePath, definitions: new Set(), keepsIgnored: true },
      collector,
    ))
      addedFiles.set(joinPath(directory, path), content);
  };

  collector.tryRead(() => {
    const traces = entryPoints.map((entryPoint) => traceEntryPoint(entryPoint, index));
    const lockedPackages =
      traces[0] && HOSTS[plugin.format].capabilities?.installsPackages ? findLockedPackages(index) : undefined;
    const writtenPaths = new Set(traces.flatMap((trace) => [...trace.writtenPaths]));
    const executedFiles = new Set(traces.flatMap((trace) => [...trace.executedFiles]));
    const packageManifests = new Set(traces.flatMap((trace) => findInstalledPackages(trace, index)));
    for (const path of new Set([...traces.flatMap((trace) => [...trace.files]), ...packageManifests])) {
      const sourcePath = index.getSourcePath(path);
      const isPackageFile = path.includes(`${PACKAGES_DIRECTORY}/`);
      const isSelected = index.selected.has(path);
      // The install command creates these.
      if (isPackageFile && !isSelected && lockedPackages && /^(?:\.\.\/)*node_modules\//.test(path)) continue;
      // A linked package, as pnpm creates it, finds its dependencies beside the link's target.
      if (packageManifests.has(path) && tree.resolveLinks(sourcePath) !== sourcePath) omissionReasons.set(path, 'link');
      for (const displaced of executedFiles.has(path) ? findDisplacedFiles(path, index, result) : [])
        omissionReasons.set(displaced, 'displaced');
      if (isSelected) continue;
      const reason = index.getOmissionReason(path);
      if (reason === 'ignored' && isPackageFile) addPackages(path);
      else if (reason === 'ignored' && executedFiles.has(path)) {
        addedFiles.set(path, tree.getContent(sourcePath));
        copiedPaths.add(sourcePath);
      } else if (!writtenPaths.has(path) && !/\.log$/i.test(getBaseName(path))) omissionReasons.set(path, reason);
    }
  });

  const files = [...addedFiles].filter(([path]) => !index.selected.has(path));
  for (const [path] of files) origins.set(path, index.getSourcePath(path));
  const omittedFiles = [...omissionReasons].map(([path, reason]) => ({ path, reason }));
  const notices = [
    ...collector.diagnostics,
    ...[...copiedPaths].map((path) => ignoredFileCopied(createFileLocation(path))),
  ];
  return {
    ...result,
    plugin: {
      ...plugin,
      files: [...plugin.files, ...files.map(([path, content]) => ({ path, role: 'asset', content }) as const)],
      ...(omittedFiles.length > 0 && { omittedFiles }),
    },
    diagnostics: [
      ...result.diagnostics.filter(({ code, file }) => code !== ignoredFileOmitted.code || !copiedPaths.has(file)),
      ...notices.map((notice) => ({ ...notice, plugin: plugin.name })),
    ],
    refused: collector.refused,
  };
}
