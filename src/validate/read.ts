import { joinPath } from '../files/paths.ts';
import { SourceTree } from '../files/tree.ts';
import type { SourceReadResult } from '../formats/readers/read-result.ts';
import { LAYOUT_DIALECTS } from '../formats/registry.ts';
import { readTree, type TreeOptions } from '../sources/read-tree.ts';

const MARKETPLACE_MANIFESTS = new Set(LAYOUT_DIALECTS.flatMap(({ layout }) => layout.marketplaceFiles));

/**
 * Reads a directory that may be both a marketplace and a plugin. With `preferMarketplace` it reads both, even if the
 * marketplace does not list the plugin. Otherwise it reads only the plugin.
 */
export async function readPluginOrMarketplace(tree: SourceTree, options: TreeOptions): Promise<SourceReadResult> {
  const treeWithoutMarketplace = new SourceTree(tree.name, {
    list: (directory) =>
      tree.listEntries(directory).filter(({ name }) => !MARKETPLACE_MANIFESTS.has(joinPath(directory, name))),
    read: (file) => tree.getContent(file),
  });
  if (!options.preferMarketplace) return readTree(treeWithoutMarketplace, options);
  const result = await readTree(tree, options);
  const isPlugin = LAYOUT_DIALECTS.some(({ layout }) => layout.manifest.includes('/') && tree.isFile(layout.manifest));
  if (!isPlugin || result.plugins.some(({ plugin }) => plugin.root === '')) return result;
  return { ...result, plugins: [...result.plugins, ...(await readTree(treeWithoutMarketplace, options)).plugins] };
}
