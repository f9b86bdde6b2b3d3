// Reads linked and installed plugins in place.
import path from 'node:path';
import type { SourceTree } from '../files/tree.ts';
import { createEntryFinder, type EntryFinder } from '../formats/readers/plugin/marketplace-entries.ts';
import { HOSTS, listHostStates } from '../formats/registry.ts';
import { getStateDirectory } from '../formats/opencode/state-directory.ts';
import { addNameFooters } from '../polyfills/name-footer.ts';
import { resolveAndRevertPolyfills } from '../polyfills/revert.ts';
import { attemptLoad, selectRunnablePlugins } from '../sources/runnable-plugins.ts';
import { mountBundles } from '../store/bundles.ts';
import { createDataNode } from '../syntax/data-node.ts';
import { detectManifestDialects } from '../formats/readers/detect.ts';
import type { LayoutDialect } from '../formats/dialect.ts';
import { findMarketplaceFile, readMarketplaceManifest } from '../formats/readers/plugin/marketplace.ts';
import { findManifestFile, readLayoutPlugin, type Listing } from '../formats/readers/plugin/plugin.ts';
import { omitUnenforceable } from '../formats/unportable-restrictions.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { detectSource } from '../formats/readers/detect-source.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { linkedDirectoryMissing, linkedRemote, linkedUnlisted, linkNotPlugin } from '../diagnostics/codes/link.ts';
import { collectRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listRunnableComponents } from '../ir/inventory.ts';
import type { Format, JsonObject, Plugin, PluginFile } from '../ir/types.ts';
import { listHostInstalls, SKILLS_DIRECTORY_ORIGIN, type HostInstall } from './installs.ts';
import { readWithCache, type TrackedFileSystem } from './read-cache.ts';

export interface DiscoveredPlugin {
  id: string;
  plugin: Plugin;
  root: string;
  /** The host in which the plugin is installed. */
  host?: Format;
  data?: string;
  options?: JsonObject;
}

/** The plugins that were read, and the diagnostics from reading them. */
export interface DiscoveryResult {
  found: DiscoveredPlugin[];
  diagnostics: Diagnostic[];
}

/** Lists a plugin's other files, which may include `node_modules`, only if one of them can restrict a skill. */
function readPluginInPlace(
  tree: SourceTree,
  root: string,
  dialect: LayoutDialect,
  listing?: Listing,
): PluginReadResult {
  const { polyfills = [] } = HOSTS[dialect.format];
  const files = polyfills.some((polyfill) => polyfill.stage === 'files' && polyfill.enforcesUserOnly);
  return readLayoutPlugin(tree, root, dialect, listing, { files });
}

/** Omits defects that also occur on the source host: `validate` reports those, not every OpenCode start. */
function selectLinkablePlugins(readResult: SourceReadResult, directory: string, diagnostics: Diagnostic[]): Plugin[] {
  const keepErrorsOnly = ({ diagnostics: found, ...read }: PluginReadResult): PluginReadResult => ({
    ...read,
    diagnostics: read.refused ? found.filter(({ severity }) => severity === 'error') : [],
  });
  const plugins = readResult.plugins.map(keepErrorsOnly);
  return selectRunnablePlugins({ ...readResult, plugins }, directory, diagnostics).flatMap((read) => {
    const omissions: Diagnostic[] = [];
    const plugin = collectRefusal(omissions, () => omitUnenforceable(read.plugin, 'OpenCode', omissions));
    for (const omission of omissions) diagnostics.push({ ...omission, file: path.resolve(directory, omission.file) });
    if (!plugin) return [];
    const needed = listHostStates().some(
      ({ dialect, needsDependencies }) => needsDependencies && dialect.format === plugin.format,
    );
    return needed ? plugin : { ...plugin, dependencies: [] };
  });
}

/** Avoids the general reader, which would bundle ts-morph and zod for formats that a link does not load. */
async function readLinkedDirectory(
  disk: TrackedFileSystem,
  directory: string,
  from: Format | undefined,
  diagnostics: Diagnostic[],
): Promise<DiscoveredPlugin[]> {
  if (!disk.isDirectory(directory))
    throw new Refusal(linkedDirectoryMissing(createFileLocation('.'), { name: path.basename(directory), directory }));
  const tree = disk.openTree(directory);
  const readResult: SourceReadResult = { plugins: [], diagnostics: [] };
  const readRoot = (root: string, dialect?: LayoutDialect, listing?: Listing): void => {
    if (!tree.isDirectory(root))
      readResult.diagnostics.push(
        linkedDirectoryMissing(createFileLocation('.'), { name: root, directory: path.join(directory, root) }),
      );
    else if (dialect) readResult.plugins.push(readPluginInPlace(tree, root, dialect, listing));
  };
  await attemptLoad(readResult.diagnostics, directory, () => {
    const contents = detectSource(tree, { from });
    if (contents.type === 'project') throw new Refusal(linkNotPlugin(createFileLocation('.')));
    if (contents.type === 'plugins')
      return contents.directories.forEach(({ root, dialects }) => readRoot(root, dialects[0]));
    for (const [{ source, name, place }, listing] of contents.manifest.listings) {
      if (source.type !== 'local') readResult.diagnostics.push(linkedRemote(place, { name }));
      else {
        const ownDialects =
          from || findManifestFile(tree, source.path, contents.dialect)
            ? []
            : detectManifestDialects(tree, source.path);
        readRoot(source.path, ownDialects[0] ?? contents.dialect, listing);
      }
    }
  });
  return selectLinkablePlugins(readResult, directory, diagnostics).map((plugin) => ({
    id: `${plugin.name}@inline`,
    plugin,
    root: path.join(directory, plugin.root),
  }));
}

/** Resolves references last, since a prompt may name a component of any plugin that was read with it. */
async function finalizePlugins(disk: TrackedFileSystem, result: DiscoveryResult): Promise<DiscoveryResult> {
  const plugins = result.found.map(({ plugin }) => plugin);
  // One prompt that exceeds a limit must not disable every plugin's guards.
  collectRefusal(result.diagnostics, () => resolveAndRevertPolyfills(plugins));
  for (const discovered of result.found) {
    const findArchive = (file: string): PluginFile | undefined => {
      const tree = disk.openTree(discovered.root);
      return tree.isFile(file) ? { path: file, role: 'asset', content: tree.getContent(file) } : undefined;
    };
    const mounted = await mountBundles(discovered.plugin, getStateDirectory(), { host: 'OpenCode', findArchive });
    // Tracked, so that a deleted copy is unpacked again.
    for (const directory of mounted.directories) disk.isDirectory(directory);
    result.diagnostics.push(...mounted.diagnostics);
    discovered.plugin = { ...addNameFooters(mounted.plugin, 'opencode'), files: [] };
  }
  return result;
}

/** `program` is the path of the running link file. If given, the result is cached for its next start. */
export function readLinkedDirectories(
  directories: string[],
  from: Format | undefined,
  program?: string,
): Promise<DiscoveryResult> {
  return readWithCache(program, [directories, from], async (disk) => {
    const { found, diagnostics }: DiscoveryResult = { found: [], diagnostics: [] };
    for (const directory of directories) {
      await attemptLoad(diagnostics, directory, async () => {
        for (const discovered of await readLinkedDirectory(disk, directory, from, diagnostics)) found.push(discovered);
      });
    }
    return finalizePlugins(disk, { found, diagnostics });
  });
}

interface MarketplaceIndex {
  findEntry?: EntryFinder;
  byName: Map<string, { listing: Listing; path?: string }>;
}

/** If the marketplace manifest is missing or invalid, its plugins are read from their own manifests. */
function indexMarketplace(
  disk: TrackedFileSystem,
  directory: string,
  { host: { dialect } }: HostInstall,
): MarketplaceIndex {
  const tree = disk.isDirectory(directory) ? disk.openTree(directory) : undefined;
  const manifest = collectRefusal([], () => {
    const file = tree && findMarketplaceFile(tree, dialect);
    return tree && file ? readMarketplaceManifest(tree, file, dialect, []) : undefined;
  });
  const byName = new Map(
    [...(manifest?.listings ?? [])].map(([{ name, source }, listing]) => [
      name,
      { listing, path: source.type === 'local' ? source.path : undefined },
    ]),
  );
  return { findEntry: manifest && createEntryFinder(manifest.marketplace), byName };
}

function readInstall(
  disk: TrackedFileSystem,
  install: HostInstall,
  marketplaces: Map<string, MarketplaceIndex>,
  diagnostics: Diagnostic[],
): DiscoveredPlugin[] {
  const { name, host, marketplace, plugins } = install;
  const { dialect } = host;
  const cacheKey = `${dialect.format} ${marketplace?.directory}`;
  if (marketplace && !marketplaces.has(cacheKey))
    marketplaces.set(cacheKey, indexMarketplace(disk, marketplace.directory, install));
  const index = marketplaces.get(cacheKey);
  const entry = index?.byName.get(name);
  const location = createFileLocation(install.record);
  // A renamed plugin runs from its old copy until its host next starts and rewrites the record.
  if (host.needsEntry && index?.findEntry && !index.findEntry(name))
    throw new Refusal(linkedUnlisted(location, { name, host: dialect.title }));
  const inPlace = host.runsFromMarketplace && marketplace?.isLocal && entry?.path !== undefined;
  const [directory, relativePath = ''] = inPlace ? [marketplace.directory, entry.path] : [install.directory];
  const root = path.join(directory, relativePath);
  if (!disk.isDirectory(root))
    throw new Refusal(linkedDirectoryMissing(location, { name, directory: root, host: dialect.title }));
  // A cached copy's directory is named after its version, so a plugin without a manifest needs an explicit name.
  const listing = entry?.listing ?? {
    entry: createDataNode({ name }, location),
    replacesManifest: false,
    atRoot: false,
  };
  const read = readPluginInPlace(disk.openTree(directory), relativePath, dialect, listing);
  return selectLinkablePlugins({ plugins: [read], diagnostics: [] }, directory, diagnostics).map((plugin) => {
    const id = install.id ?? `${plugin.name}@${install.origin ?? 'inline'}`;
    const data = host.getDataName && path.join(plugins, 'data', host.getDataName(id));
    return { id, plugin, root, host: dialect.format, data };
  });
}

/** Reads the plugins that the user has installed and enabled for a project, in every host. */
export async function readInstalledPlugins(directory: string, program?: string): Promise<DiscoveryResult> {
  const diagnostics: Diagnostic[] = [];
  const installs: HostInstall[] = [];
  for (const host of listHostStates()) {
    await attemptLoad(diagnostics, host.dialect.title, () =>
      installs.push(...listHostInstalls(host, directory, diagnostics)),
    );
  }
  const key = installs.map(({ id, host, directory, marketplace, plugins }) => [
    id,
    host.dialect.format,
    directory,
    marketplace,
    plugins,
  ]);
  const result = await readWithCache(program, key, async (disk) => {
    const read: DiscoveryResult = { found: [], diagnostics: [] };
    const marketplaces = new Map<string, MarketplaceIndex>();
    for (const install of installs) {
      await attemptLoad(read.diagnostics, install.name, () =>
        read.found.push(...readInstall(disk, install, marketplaces, read.diagnostics)),
      );
    }
    return finalizePlugins(disk, read);
  });
  // Settings are applied after caching, so that option values are never written to the cache.
  const settings = new Map(installs.map((install) => [install.host.dialect.format, install.settings]));
  const found = result.found.flatMap((discovered) => {
    const { id, plugin, host = plugin.format } = discovered;
    const { getEnabledFlag, getOptions, areHooksDisabled, getResolvedVersion } = settings.get(host) ?? {};
    const defaultFlag = id.endsWith(`@${SKILLS_DIRECTORY_ORIGIN}`) ? plugin.manifest.defaultEnabled : undefined;
    if ((getEnabledFlag?.(id) ?? defaultFlag) === false) return [];
    if (areHooksDisabled?.(id)) for (const part of [plugin, ...listRunnableComponents(plugin)]) part.hooks = [];
    plugin.manifest.version = getResolvedVersion?.(id) ?? plugin.manifest.version;
    return { ...discovered, options: getOptions?.(id) };
  });
  return { found, diagnostics: [...diagnostics, ...result.diagnostics] };
}
