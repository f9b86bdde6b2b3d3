import { posix } from 'node:path';
import { isPrivatePath } from '../files/disk.ts';
import { isUnder, joinPath, getRelativePath } from '../files/paths.ts';
import { STATE_DIRECTORY } from '../files/receipts.ts';
import { detectSchemaDialects } from '../formats/readers/detect.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS } from '../formats/registry.ts';
import { ROOT_MANIFEST } from '../formats/root-manifest.ts';
import { listInventory } from '../ir/inventory.ts';

type Source = Pick<PluginReadResult, 'plugin' | 'tree'>;

/** Returns the root manifest that the plugin's host would load in place of the one that was read. */
function findHidingManifest({ plugin, tree }: Source): string | undefined {
  const file = joinPath(plugin.root, ROOT_MANIFEST);
  const schemaDialects = tree.isFile(file) ? detectSchemaDialects(tree.readText(file)) : [];
  const isPreferred = schemaDialects.some(
    ({ format }) => HOSTS[format].protocol.quirks.extension?.host === plugin.format,
  );
  return isPreferred ? file : undefined;
}

/** For a host's directory in a project, such as `.opencode`, the paths in the tree of the settings and used files beside it. */
export function listProjectFiles({ plugin, tree }: Source): string[] {
  const { projectDetector } = HOSTS[plugin.format];
  if (plugin.root !== projectDetector?.directory) return [];
  const usedFiles = (plugin.omittedFiles ?? []).flatMap(({ path, reason }) =>
    reason === 'outside' ? posix.join(plugin.root, path) : [],
  );
  return [...projectDetector.configFiles, ...usedFiles].filter(
    (file) => !isUnder('..', file) && !isPrivatePath(file) && tree.isFile(file),
  );
}

/**
 * The paths in the tree of all files of a plugin's directory, except private files and plugport's output. It does not
 * rely on the files that the IR lists, so that a test notices one which the ports lack.
 */
export function listSourceFiles({ plugin, tree }: Source): string[] {
  const { root, layout, files } = plugin;
  const usesPackages = files.some(({ path }) => path.split('/').includes('node_modules'));
  // Standalone configuration is part of a project, of which only the directories that it uses count.
  const usedPaths = [...listInventory(plugin).map(({ place }) => place.file), ...files.map(({ path }) => path)];
  const isUsed = (directory: string): boolean =>
    layout === 'plugin' ||
    directory.includes('/') ||
    usedPaths.some((path) => isUnder(directory, path) || path.includes(`/${directory}/`));
  const hidingManifest = findHidingManifest({ plugin, tree });
  return tree.walkFiles(root, {
    include(path, { name, kind }) {
      if (isPrivatePath(getRelativePath(root, path)) || path === hidingManifest) return false;
      if (kind !== 'directory') return true;
      const isOutput =
        name === STATE_DIRECTORY || (layout === 'plugin' && tree.isDirectory(joinPath(path, STATE_DIRECTORY)));
      return !isOutput && (name === 'node_modules' ? usesPackages : isUsed(path));
    },
  });
}
