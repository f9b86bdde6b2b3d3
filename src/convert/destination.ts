import path from 'node:path';
import { resolveRealPath } from '../files/disk.ts';
import { isUnder, joinPath, toTreePath } from '../files/paths.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { outputOverlapsSource } from '../diagnostics/codes/files.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { listInventory } from '../ir/inventory.ts';
import type { Plugin } from '../ir/types.ts';

/** The output location of one target. */
export interface Destination {
  out: string;
  /** If `out` is a project directory, the subdirectory that contains all output files. */
  projectDirectory?: string;
}

/**
 * Returns a function that removes files under the output directory from a plugin. It throws if an output inside
 * `source` contains plugin files, except that a project's host directory may contain non-component files.
 */
export function createOutputFilter(
  source: string | undefined,
  { out, projectDirectory }: Destination,
): (plugin: Plugin) => Plugin {
  const target = path.join(out, projectDirectory ?? '');
  const relativeOutput =
    source === undefined ? undefined : toTreePath(resolveRealPath(source), resolveRealPath(target));
  if (relativeOutput === undefined) return (plugin) => plugin;
  return (plugin) => {
    const files = plugin.files.filter((file) => !isUnder(relativeOutput, joinPath(plugin.root, file.path)));
    const containsComponents = listInventory(plugin).some(({ place }) => isUnder(relativeOutput, place.file));
    if (
      relativeOutput === '' ||
      containsComponents ||
      (projectDirectory === undefined && files.length < plugin.files.length)
    ) {
      throw new Refusal(outputOverlapsSource(createFileLocation(target)));
    }
    return { ...plugin, files };
  };
}

/** Returns a predicate for real paths inside `source`, excluding an output directory that is nested in `source`. */
export function createSourceDirectoryPredicate(
  source: string,
  { out, projectDirectory }: Destination,
): (directory: string) => boolean {
  const [root, target] = [resolveRealPath(source), resolveRealPath(path.join(out, projectDirectory ?? ''))];
  const containsPath = (outer: string, inner: string): boolean => toTreePath(outer, inner) !== undefined;
  const isOutputInside = containsPath(root, target);
  return (directory) => containsPath(root, directory) && !(isOutputInside && containsPath(target, directory));
}
