// Reads the repository that a build writes into, without the files of previous builds.
import { readConfiguredModels, type ConfiguredModels } from '../convert/configured-models.ts';
import { collectPortDiagnostics, loadValidPlugins, readSource } from '../convert/read-source.ts';
import { noPlugin } from '../diagnostics/codes/reading.ts';
import { hasErrors, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createDiskTree } from '../files/disk.ts';
import type { SourceTree } from '../files/tree.ts';
import { findMarketplaceManifest } from '../formats/readers/detect-source.ts';
import { detectManifestDialects } from '../formats/readers/detect.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { LAYOUT_DIALECTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { Format, Marketplace, Plugin } from '../ir/types.ts';
import type { LoadedConfig } from './config.ts';
import { checkOverrideNames } from './overrides.ts';

export interface BuildSource {
  config: LoadedConfig;
  models: ConfiguredModels;
  tree: SourceTree;
  format: Format;
  reads: readonly [PluginReadResult, ...PluginReadResult[]];
  /** The source's marketplace, or one that is derived from its plugins. */
  marketplace: Marketplace;
}

/** Whether the source host loads `read` from its directory as it is. Project configuration and ports need packaging. */
export function isInstallable({ plugin, from }: PluginReadResult): boolean {
  return plugin.layout === 'plugin' && from === undefined;
}

function deriveMarketplace([{ plugin }, ...others]: BuildSource['reads']): Marketplace {
  const { format, manifest } = plugin;
  const createEntry = ({ name, root, manifest: { description, place } }: Plugin): Marketplace['entries'][number] => ({
    name,
    description,
    source: { type: 'local', path: root },
    place,
    places: {},
    extras: [],
  });
  return {
    name: plugin.name,
    format,
    owner: manifest.author?.name ? { name: manifest.author.name } : undefined,
    description: others.length === 0 ? manifest.description : undefined,
    entries: [plugin, ...others.map((read) => read.plugin)].map(createEntry),
    place: manifest.place,
    places: {},
    extras: [],
  };
}

/** A plugin at the root keeps its format beside a marketplace manifest that was hand-written for a later host. */
function detectRootFormat(tree: SourceTree): Format | undefined {
  const [[rootDialect], [marketplaceDialect] = []] = [detectManifestDialects(tree, ''), findMarketplaceManifest(tree)];
  if (!rootDialect || !marketplaceDialect) return undefined;
  const isEarlier = LAYOUT_DIALECTS.indexOf(rootDialect) < LAYOUT_DIALECTS.indexOf(marketplaceDialect);
  return isEarlier ? rootDialect.format : undefined;
}

/** Returns undefined if the source has errors, which are added to `diagnostics`. Invalid overrides throw a `Refusal`. */
export async function readBuildSource(
  directory: string,
  config: LoadedConfig,
  diagnostics: Diagnostic[],
): Promise<BuildSource | undefined> {
  const models = readConfiguredModels(directory);
  let readResult = await readSource(directory, { from: config.from, preferMarketplace: true });
  const from = config.from ?? detectRootFormat(readResult.plugins[0]?.tree ?? createDiskTree(directory));
  if (from !== config.from) readResult = await readSource(directory, { from, preferMarketplace: true });
  const listing = readResult.marketplace;
  // A plugin's own marketplace may list it by the URL of its repository.
  if (listing && readResult.plugins.length === 0 && !hasErrors(readResult.diagnostics))
    readResult = await readSource(directory, { from });
  const [first, ...others] = loadValidPlugins(readResult, config);
  for (const diagnostic of collectPortDiagnostics(readResult)) diagnostics.push(diagnostic);
  if (hasErrors(diagnostics)) return undefined;
  if (!first) throw new Refusal(noPlugin(createFileLocation('.'), {}));
  const reads = [first, ...others] as const;
  checkOverrideNames(
    config,
    reads.map(({ plugin }) => plugin),
  );
  const isListed = listing?.entries.some(({ name }) => name === first.plugin.name) === true;
  const marketplace = readResult.marketplace ?? (isListed ? listing : deriveMarketplace(reads));
  const format = isInstallable(first) ? marketplace.format : (first.from ?? first.plugin.format);
  return { config, models, tree: first.tree, format, reads, marketplace };
}
