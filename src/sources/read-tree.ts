import type { SourceTree } from '../files/tree.ts';
import { CODE_DESCRIPTOR, CODE_FORMAT } from '../formats/code/ported-code.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import * as codes from '../diagnostics/codes/reading.ts';
import { collectAsyncRefusal, collectRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Format, MarketplaceEntry } from '../ir/types.ts';
import { resolveAndRevertPolyfills } from '../polyfills/revert.ts';
import { omitIgnoredComponents } from '../formats/readers/collect-files.ts';
import { hasComponents, detectManifestDialects } from '../formats/readers/detect.ts';
import type { LayoutDialect } from '../formats/dialect.ts';
import type { MarketplaceManifest } from '../formats/readers/plugin/marketplace.ts';
import { findManifestFile, readLayoutPlugin, type Listing } from '../formats/readers/plugin/plugin.ts';
import { readProject } from '../formats/readers/project/index.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { resolveAgentFields } from '../transforms/references.ts';
import { detectSource, type DetectOptions } from '../formats/readers/detect-source.ts';
import { revertShim } from '../polyfills/revert-shim.ts';

export interface TreeOptions extends DetectOptions {
  /** `false` skips file collection, for a plugin that runs in place. */
  files?: boolean;
  /** Reads the source as the host does: ports are not reverted, and references in prompts are not resolved. */
  asHostSees?: boolean;
  /** Also reads hooks from a project's personal settings. */
  includeLocal?: boolean;
  /** Returns the tree of a remote entry, or undefined to skip fetching it. */
  fetchEntry?: (entry: MarketplaceEntry) => Promise<SourceTree | undefined>;
  /** Returns the tree to read in place of an entry's source, such as a host's installed copy. */
  getEntryTree?: (entry: MarketplaceEntry) => SourceTree | undefined;
  /** Returns what is kept of each plugin. It is called before the next is read, and so before references are resolved. */
  reducePlugin?: (result: PluginReadResult, entryCount?: number) => Promise<PluginReadResult>;
}

/** Detects and reads the contents of `tree`. Invalid input produces diagnostics and never throws. */
export async function readTree(tree: SourceTree, options: TreeOptions = {}): Promise<SourceReadResult> {
  const sourceResult: SourceReadResult = { plugins: [], diagnostics: [] };
  await collectAsyncRefusal(sourceResult.diagnostics, () => readSourceInto(sourceResult, tree, options));
  const resolveAll = (): boolean => {
    const plugins = sourceResult.plugins.map(({ plugin }) => plugin);
    if (options.asHostSees) resolveAgentFields(plugins);
    else sourceResult.resolveAgain = resolveAndRevertPolyfills(plugins);
    return true;
  };
  // Names resolve across plugins, so a refusal here leaves all of them partially resolved.
  if (!collectRefusal(sourceResult.diagnostics, resolveAll)) {
    for (const pluginResult of sourceResult.plugins)
      Object.assign(pluginResult, { refused: true, isPartlyLoadable: false });
  }
  return selectPlugins(sourceResult, options);
}

/** Keeps the plugins that `plugins` names, by their entry's name in a marketplace. */
export function selectPlugins(sourceResult: SourceReadResult, options: Pick<TreeOptions, 'plugins'>): SourceReadResult {
  const getName = ({ plugin, entry }: PluginReadResult): string => entry?.name ?? plugin.name;
  const known = sourceResult.marketplace?.entries.map(({ name }) => name) ?? sourceResult.plugins.map(getName);
  const unknown = known.length > 0 ? (options.plugins ?? []).filter((name) => !known.includes(name)) : [];
  return {
    ...sourceResult,
    plugins: sourceResult.plugins.filter((pluginResult) => isSelected(getName(pluginResult), options)),
    diagnostics: [
      ...sourceResult.diagnostics,
      ...unknown.map((name) => codes.pluginUnknown(createFileLocation('.'), { name, known })),
    ],
  };
}

function isSelected(name: string, { plugins }: TreeOptions): boolean {
  return !plugins?.length || plugins.includes(name);
}

async function readSourceInto(sourceResult: SourceReadResult, tree: SourceTree, options: TreeOptions): Promise<void> {
  const contents = detectSource(tree, options);
  if (contents.type === 'marketplace') {
    for (const diagnostic of contents.diagnostics) sourceResult.diagnostics.push(diagnostic);
    return readEntries(sourceResult, tree, contents.manifest, contents.dialect, options);
  }
  if (contents.type === 'project') {
    const [format] = contents.formats;
    for (const pluginResult of format ? await readProject(tree, format, options) : [])
      await addPlugin(sourceResult, pluginResult, options);
    return reportChosenFormat(sourceResult.plugins[0], contents.formats);
  }
  for (const { root, dialects } of contents.directories) {
    const [dialect] = dialects;
    if (!dialect) continue;
    const pluginResult = omitIgnoredComponents(readLayoutPlugin(tree, root, dialect, undefined, options));
    await addPlugin(sourceResult, await revertPort(pluginResult), options);
    reportChosenFormat(
      sourceResult.plugins.at(-1),
      dialects.map(({ format }) => format),
    );
  }
}

async function addPlugin(
  { plugins, marketplace }: SourceReadResult,
  result: PluginReadResult,
  options: TreeOptions,
): Promise<void> {
  plugins.push((await options.reducePlugin?.(result, marketplace?.entries.length)) ?? result);
}

function reportChosenFormat(pluginResult: PluginReadResult | undefined, [chosen, ...others]: Format[]): void {
  if (!pluginResult || !chosen || others.length === 0) return;
  const { manifest, name } = pluginResult.plugin;
  pluginResult.diagnostics.unshift({ ...codes.formatChosen(manifest.place, { chosen, others }), plugin: name });
}

/** Reverts what an earlier port added, so that ports never nest. */
export async function revertPort(pluginResult: PluginReadResult): Promise<PluginReadResult> {
  const refusals: Diagnostic[] = [];
  const revertPolyfills = async (): Promise<void> => {
    pluginResult.plugin = await revertShim(pluginResult.plugin);
    if (!pluginResult.plugin.files.some(({ path }) => path === CODE_DESCRIPTOR)) return;
    const reader = await HOSTS[CODE_FORMAT].loadReader?.();
    if (reader) pluginResult.plugin = await reader.restoreCode(pluginResult.plugin);
  };
  await collectAsyncRefusal(refusals, revertPolyfills, pluginResult.plugin.name);
  if (refusals.length === 0) return pluginResult;
  return {
    ...pluginResult,
    diagnostics: [...pluginResult.diagnostics, ...refusals],
    refused: true,
    isPartlyLoadable: false,
  };
}

async function readEntries(
  sourceResult: SourceReadResult,
  tree: SourceTree,
  { marketplace, rawData, listings }: MarketplaceManifest,
  dialect: LayoutDialect,
  options: TreeOptions,
): Promise<void> {
  sourceResult.marketplace = marketplace;
  sourceResult.marketplaceData = rawData;
  const [entryNames, pluginNames] = [new Set<string>(), new Set<string>()];
  const reserveName = (names: Set<string>, name: string, { place }: MarketplaceEntry): void => {
    if (names.has(name.toLowerCase())) throw new Refusal(codes.entryDuplicate(place, { name }));
    names.add(name.toLowerCase());
  };
  for (const [entry, listing] of listings) {
    if (!isSelected(entry.name, options)) continue;
    const readEntry = async (): Promise<void> => {
      reserveName(entryNames, entry.name, entry);
      const pluginResult = await readListedPlugin(tree, entry, listing, dialect, options);
      if (pluginResult) reserveName(pluginNames, pluginResult.plugin.name, entry);
      if (pluginResult) await addPlugin(sourceResult, { ...pluginResult, entry }, options);
      else sourceResult.diagnostics.push(codes.entryNotFetched(entry.place, entry));
    };
    await collectAsyncRefusal(sourceResult.diagnostics, readEntry, entry.name);
  }
}

async function readListedPlugin(
  tree: SourceTree,
  entry: MarketplaceEntry,
  listing: Listing,
  dialect: LayoutDialect,
  { from, files, fetchEntry, getEntryTree }: TreeOptions,
): Promise<PluginReadResult | undefined> {
  const { source } = entry;
  const copy = getEntryTree?.(entry);
  const [entryTree, root] =
    source.type === 'local' && !copy ? [tree, source.path] : [copy ?? (await fetchEntry?.(entry)), ''];
  if (!entryTree) return undefined;
  if (entryTree.getKind(root) === 'skipped')
    throw new Refusal(codes.pathOutside(entry.places.source ?? entry.place, { path: root }));
  if (!entryTree.isDirectory(root))
    throw new Refusal(codes.pathMissing(entry.places.source ?? entry.place, { path: `./${root}` }));
  // Listed plugins are read in the marketplace's dialect. The format is detected only if that finds nothing.
  const isReadable =
    from ||
    listing.replacesManifest ||
    findManifestFile(entryTree, root, dialect) ||
    (!dialect.layout.manifestRequired && hasComponents(entryTree, root, dialect));
  const chosen = isReadable ? dialect : (detectManifestDialects(entryTree, root)[0] ?? dialect);
  const readAgain = (): Promise<PluginReadResult> =>
    revertPort(omitIgnoredComponents(readLayoutPlugin(entryTree, root, chosen, listing, { files })));
  return { ...(await readAgain()), readAgain };
}
