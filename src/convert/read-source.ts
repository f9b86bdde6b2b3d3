import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { getContentSize, LazyContent } from '../files/content.ts';
import { createDiskTree, resolveRealPath } from '../files/disk.ts';
import { createWorkingTree } from '../files/git-ignore.ts';
import { enforceLimit } from '../files/limits.ts';
import { HOSTS } from '../formats/registry.ts';
import { readTree, selectPlugins, type TreeOptions } from '../sources/read-tree.ts';
import type { Source } from '../store/sources.ts';
import { reportLiteralSecrets } from '../transforms/credentials/scan-config.ts';
import { replaceCredentials, type CredentialOptions } from '../transforms/credentials/replace.ts';
import { selectUsedFiles } from '../transforms/file-references/select-files.ts';
import { getManifestRoot } from '../formats/readers/manifest-root.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { archiveRefused } from '../diagnostics/codes/remote-sources.ts';
import {
  collectAsyncRefusal,
  collectRefusal,
  Refusal,
  deduplicateDiagnostics,
  isError,
  type Diagnostic,
} from '../diagnostics/diagnostic.ts';
import { IR_VERSION, FORMATS } from '../ir/format.ts';
import type { Format, Ir, Plugin } from '../ir/types.ts';
import { createExclusionTest, excludeFiles } from './exclude.ts';
import { reduceToOutline } from './plugin-outline.ts';

export interface ReadOptions extends CredentialOptions {
  /** Packages standalone configuration even if one of its guards would stop blocking. */
  allowUnsafe?: boolean;
  /** Overrides format detection. */
  from?: Format;
  /** The names of the plugins to read. A named remote entry is fetched. */
  plugins?: readonly string[];
  /** Fetches every remote entry of a marketplace. */
  fetch?: boolean;
  /** Git-ignored files and directories to copy anyway, relative to the source root. */
  include?: readonly string[];
  /** Patterns in .gitignore syntax of files not to copy, in addition to `exclude` of the configuration file. */
  exclude?: readonly string[];
  /** Called with each line of progress output. */
  onProgress?: (line: string) => void;
}

export interface LocatedReadResult extends SourceReadResult {
  /** The directory that source locations are relative to. It is undefined for an IR file. */
  directory?: string;
  /** Returns the whole plugin for one of `plugins`, as `loadValidPlugins` leaves it. It may throw a `Refusal`. */
  expandOutline?: (result: PluginReadResult) => Promise<PluginReadResult>;
}

export interface ReadResult extends Ir {
  diagnostics: Diagnostic[];
}

/**
 * Reads a plugin, a marketplace, standalone configuration or an IR file, without executing any of it. Returns
 * diagnostics for invalid input, and omits a plugin that could not be read completely.
 */
export async function readPlugins(source: string, options: ReadOptions = {}): Promise<ReadResult> {
  return createIr(await readSource(source, options), options);
}

/** Like `readPlugins`, but file contents stay on disk, so the result is valid only while the source is unchanged. */
export async function readPluginsLazily(source: string, options: ReadOptions): Promise<ReadResult> {
  return createIr(await readSource(source, { ...options, limitsMemory: true }), options);
}

function createIr(readResult: SourceReadResult, options: ReadOptions): ReadResult {
  const plugins = loadValidPlugins(readResult, options).map(({ plugin }) => plugin);
  const diagnostics = collectPortDiagnostics(readResult);
  return {
    irVersion: IR_VERSION,
    plugins,
    ...(readResult.marketplace && { marketplace: readResult.marketplace }),
    diagnostics,
  };
}

/** Serializes `ir` as an IR file, which is itself a valid source. */
export async function serializeIr(ir: Ir): Promise<string> {
  return (await import('../formats/readers/ir-file.ts')).serializeIr(ir);
}

/**
 * Collects diagnostics, downgrading to warnings the defects that also exist on the source host. `validate` does not.
 */
export function collectPortDiagnostics(readResult: SourceReadResult): Diagnostic[] {
  const pluginDiagnostics = readResult.plugins.flatMap(({ diagnostics, refused }) =>
    diagnostics.map((diagnostic): Diagnostic =>
      diagnostic.severity === 'error' && !refused ? { ...diagnostic, severity: 'warning' } : diagnostic,
    ),
  );
  return [...readResult.diagnostics, ...pluginDiagnostics];
}

/** Opens every plugin file, so that an unreadable or oversized file is a `Refusal` before any write. */
function loadFiles({ files, manifest }: Plugin): void {
  let total = 0;
  for (const { content } of files) enforceLimit('pluginBytes', (total += getContentSize(content)), manifest.place);
  for (const { content } of files) if (content instanceof LazyContent) content.retain();
}

/** One read result may be loaded several times: once for each install that needs it. */
const loadedPlugins = new WeakSet<PluginReadResult>();

/**
 * Returns the portable plugins, after loading their files and replacing their literal credentials. A plugin
 * with an unreadable file is marked as refused.
 */
export function loadValidPlugins(
  { plugins }: SourceReadResult,
  options: CredentialOptions = {},
): SourceReadResult['plugins'] {
  return plugins.filter((pluginResult) => !loadPlugin(pluginResult, options).refused);
}

/** Modifies and returns `pluginResult`. */
function loadPlugin(pluginResult: PluginReadResult, { keepCredentials }: CredentialOptions): PluginReadResult {
  if (pluginResult.refused || pluginResult.isOutline || loadedPlugins.has(pluginResult)) return pluginResult;
  loadedPlugins.add(pluginResult);
  const refusals: Diagnostic[] = [];
  const warnings: Diagnostic[] = [];
  collectRefusal(refusals, () => {
    loadFiles(pluginResult.plugin);
    // The credentials of standalone configuration were replaced when it was packaged.
    if (pluginResult.plugin.layout !== 'plugin') return;
    for (const diagnostic of reportLiteralSecrets(pluginResult)) warnings.push(diagnostic);
    replaceCredentials(pluginResult.plugin, warnings, { keepCredentials });
  });
  for (const diagnostic of deduplicateDiagnostics([...warnings, ...refusals]))
    pluginResult.diagnostics.push({ ...diagnostic, plugin: pluginResult.plugin.name });
  pluginResult.refused ||= refusals.length > 0;
  return pluginResult;
}

export interface ReadSourceOptions
  extends ReadOptions, Pick<TreeOptions, 'preferMarketplace' | 'fetchEntry' | 'getEntryTree' | 'files'> {
  /** Leaves standalone configuration unpackaged, with its project paths and any credentials. */
  skipPackaging?: boolean;
  /** Reads file contents again instead of keeping them all in memory. */
  limitsMemory?: boolean;
  /** The plugins of a marketplace with more entries than this are returned as outlines. The default is no limit. */
  maxWholePlugins?: number;
  /** Whether the directory was downloaded, in which case an enclosing repository's ignore rules do not apply. */
  isFetched?: boolean;
  /**
   * Whether the caller has validated the directory. If so, it is read as given and its defects are not reported again.
   */
  isValidated?: boolean;
}

export async function readSource(source: string, options: ReadSourceOptions = {}): Promise<LocatedReadResult> {
  const diagnostics: Diagnostic[] = [];
  const reader = fs.existsSync(source) ? readLocalSource : readRemoteSource;
  const result = (await collectAsyncRefusal(diagnostics, () => reader(source, options))) ?? {
    plugins: [],
    diagnostics,
  };
  if (result.plugins.length > 0) return result;
  const { addSourceHint } = await import('../sources/source-hints.ts');
  return { ...result, diagnostics: result.diagnostics.map((diagnostic) => addSourceHint(diagnostic, source)) };
}

function readLocalSource(source: string, options: ReadSourceOptions): Promise<LocatedReadResult> {
  const located = locateSource(source);
  if (!located) return readIrFile(source, options);
  const preferMarketplace = path.basename(source) === 'marketplace.json';
  return readSourceDirectory(located.directory, { preferMarketplace, ...options, from: options.from ?? located.from });
}

async function readRemoteSource(source: string, options: ReadSourceOptions): Promise<LocatedReadResult> {
  const { fetchSource } = await import('../store/fetch.ts');
  const { directory, plugin, source: origin } = await fetchSource(source, options);
  if (!fs.existsSync(directory)) throw new Refusal(sourceMissing(createFileLocation(source), { source }));
  if (plugin === undefined) return readSourceDirectory(directory, options, origin);
  // `name@marketplace` selects the plugin itself, not a marketplace with one entry.
  const readResult = await readSourceDirectory(
    directory,
    { ...options, plugins: [plugin], preferMarketplace: true },
    origin,
  );
  return selectPlugins({ ...readResult, marketplace: undefined }, options);
}

/** `origin` is the source that `directory` was fetched from. */
async function readSourceDirectory(
  directory: string,
  options: ReadSourceOptions,
  origin: Source = { type: 'local', path: directory },
): Promise<LocatedReadResult> {
  const fetchEntry: TreeOptions['fetchEntry'] = async ({ name, source }) => {
    if (!options.fetch && !options.plugins?.includes(name)) return undefined;
    const store = await import('../store/fetch.ts');
    const entryTree = createDiskTree((await store.fetchListedSource(source, origin, options)).directory);
    if (options.limitsMemory) entryTree.limitCache();
    return entryTree;
  };
  const copiesFiles = options.files !== false && !options.skipPackaging;
  const isWorkingTree = copiesFiles && origin.type === 'local' && !options.isFetched;
  const tree = isWorkingTree ? createWorkingTree(directory, options.include) : createDiskTree(directory);
  if (options.limitsMemory) tree.limitCache();
  const isPorted = !options.skipPackaging && !options.isValidated;
  const project =
    isPorted && isWorkingTree && tree.name.startsWith('.')
      ? await (await import('./read-host-directory.ts')).readHostDirectory(directory, tree, options)
      : undefined;
  const root = project?.directory ?? directory;
  const isExcluded = copiesFiles ? createExclusionTest(root, options.exclude ?? [], isWorkingTree) : undefined;
  const selectFiles = (result: PluginReadResult): PluginReadResult => {
    if (!copiesFiles || result.isOutline) return result;
    const selected = selectUsedFiles(result);
    // A fetched entry has a tree of its own, which the patterns do not describe.
    return isExcluded && (result.entry?.source.type ?? 'local') === 'local'
      ? excludeFiles(selected, isExcluded)
      : selected;
  };
  const completePlugin = (result: PluginReadResult): PluginReadResult => loadPlugin(selectFiles(result), options);
  const defects = isPorted ? await import('../lint/source-defects.ts') : undefined;
  const reducePlugin = async (result: PluginReadResult, entryCount = 0): Promise<PluginReadResult> => {
    await defects?.addSourceDefects(result);
    // The syntax trees are as large as the IR, and only the check for defects uses them.
    result.parsed = undefined;
    return entryCount > (options.maxWholePlugins ?? Infinity) ? reduceToOutline(result, completePlugin) : result;
  };
  for (const result of project?.plugins ?? []) await reducePlugin(result);
  const { name, ...readResult } = project ?? {
    ...(await readTree(tree, { fetchEntry, reducePlugin, ...options })),
    name: undefined,
  };
  const plugins = options.skipPackaging
    ? readResult.plugins
    : await packageStandalonePlugins(readResult.plugins, root, { ...options, name });
  const expandOutline = async (outline: PluginReadResult): Promise<PluginReadResult> => {
    if (!outline.isOutline || outline.refused || !outline.readAgain) return outline;
    const result = { ...(await outline.readAgain()), entry: outline.entry };
    readResult.resolveAgain?.(result.plugin);
    const completed = completePlugin(result);
    result.tree.releaseDirectory(result.plugin.root);
    const error = completed.refused && completed.diagnostics.findLast(isError);
    // The plugin was valid when it was first read, so it has changed since.
    if (error) throw new Refusal(error);
    return completed;
  };
  return { ...readResult, directory: root, plugins: plugins.map(selectFiles), expandOutline };
}

async function packageStandalonePlugins(
  plugins: PluginReadResult[],
  directory: string,
  { keepCredentials, allowUnsafe, name }: ReadSourceOptions & { name?: string },
): Promise<PluginReadResult[]> {
  const isStandalone = ({ plugin, refused }: PluginReadResult): boolean => plugin.layout === 'standalone' && !refused;
  if (!plugins.some(isStandalone)) return plugins;
  const { packageStandalone } = await import('../transforms/packaging/package.ts');
  const packageOptions = {
    sourceDirectory: resolveRealPath(directory),
    home: resolveRealPath(os.homedir()),
    keepCredentials,
    allowUnsafe,
    name,
  };
  return plugins.map((pluginResult) =>
    isStandalone(pluginResult) ? packageStandalone(pluginResult, packageOptions) : pluginResult,
  );
}

/** Returns the directory to read for the path `source`, or `undefined` for a file that is not a manifest. */
export function locateSource(source: string): { directory: string; from?: Format } | undefined {
  const stats = fs.existsSync(source) ? fs.statSync(source) : undefined;
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new Refusal(sourceMissing(createFileLocation(source), { source }));
  const directory = getManifestRoot(stats.isDirectory() ? path.join(source, 'plugin.json') : source);
  if (directory === undefined) return undefined;
  // A project's opencode.json is a sibling of its configuration directory.
  const name = path.basename(path.resolve(directory));
  const from = FORMATS.find((format) => HOSTS[format].projectDetector?.directory === name);
  return from ? { directory: path.join(directory, '..'), from } : { directory };
}

async function readIrFile(file: string, options: ReadOptions): Promise<SourceReadResult> {
  if (/\.(?:zip|tgz|tar|gz)$/i.test(file)) {
    const refusal = archiveRefused(createFileLocation(file), { reason: 'archives are read only from a URL' });
    throw new Refusal({ ...refusal, hint: 'Unpack it, and pass its directory.' });
  }
  const { parseIr, createReadResultFromIr } = await import('../formats/readers/ir-file.ts');
  const { bytes } = createDiskTree(path.dirname(file)).getContent(path.basename(file));
  return selectPlugins(createReadResultFromIr(parseIr(new TextDecoder().decode(bytes), file)), options);
}
