// Explains, for `build --check` and for conflicts, why the files on disk differ from the plan.
import path from 'node:path';
import { buildDrift } from '../diagnostics/codes/build.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { FileChange } from '../files/changes.ts';
import { toTreePath } from '../files/paths.ts';
import type { GeneratedFile } from '../formats/publishing.ts';
import { createFileLocation } from '../ir/constructors.ts';

/** Makes the path of a writer's conflict relative to `directory`, and replaces its hint, which is about `convert`. */
export function describeConflict(conflict: Diagnostic, directory: string): Diagnostic {
  const file = toTreePath(directory, path.resolve(conflict.file)) ?? conflict.file;
  if (conflict.args.forceEffect === undefined) return { ...conflict, file, hint: 'Move it.' };
  const hint =
    'Keep what you wrote as `overrides` in plugport.config.json, which `plugport init` does for a hand-written manifest, and exempt generated files from formatters. --force discards the file.';
  return { ...conflict, file, hint };
}

/** Returns one diagnostic for each cause: a source file, the release of plugport, or files to add or to remove. */
export function reportDrift(changes: readonly FileChange[], planned: readonly GeneratedFile[]): Diagnostic[] {
  const origins = new Map(planned.map((file) => [file.path, file.origin]));
  const getCause = ({ path: file, change }: FileChange): { location: string; cause: string } => {
    if (change === 'added') return { location: '.', cause: 'are missing' };
    if (change === 'removed') return { location: '.', cause: 'are no longer needed' };
    const origin = origins.get(file);
    return origin === undefined
      ? { location: '.', cause: 'come from another release of plugport' }
      : { location: origin, cause: 'are out of date after a change to this file or to the configuration' };
  };
  const groups = new Map<string, { location: string; cause: string; files: string[] }>();
  for (const change of changes) {
    const { location, cause } = getCause(change);
    groups.getOrInsert(`${location}\0${cause}`, { location, cause, files: [] }).files.push(change.path);
  }
  return [...groups.values()].map(({ location, cause, files }) =>
    buildDrift(createFileLocation(location), { cause, count: files.length, files }),
  );
}
