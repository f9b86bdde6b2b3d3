// Removes the files that `exclude` in plugport.config.json or --exclude matches from the plugins of a source.
import fs from 'node:fs';
import path from 'node:path';
import { excludedFileNeeded } from '../diagnostics/codes/build.ts';
import { configInvalid } from '../diagnostics/codes/validation.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { listAncestorDirectories } from '../files/ancestors.ts';
import { compilePatterns } from '../files/git-ignore.ts';
import { joinPath, toTreePath } from '../files/paths.ts';
import { readTextFile } from '../files/text-files.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { SourceLocation } from '../ir/types.ts';
import { parseJson } from '../syntax/json.ts';
import { listEntryPoints } from '../transforms/file-references/entry-points.ts';
import { createFileIndex, traceEntryPoint } from '../transforms/file-references/trace.ts';
import { CONFIG_FILE } from './configured-models.ts';

/** Tests a path that is relative to the source's root. */
type ExclusionTest = (file: string) => boolean;

function readConfiguredPatterns(file: string): string[] {
  const node = parseJson(readTextFile(file), file, { relaxed: true }).members?.get('exclude');
  if (!node) return [];
  const invalidNode = node.items ? node.items.find(({ value }) => typeof value !== 'string' || value === '') : node;
  if (invalidNode)
    throw new Refusal(configInvalid(invalidNode.place, { cause: '`exclude` must be a list of patterns' }));
  return node.value as string[];
}

/** Accepts `./docs` for `/docs`. In .gitignore syntax it would match nothing. */
function compileExclusions(patterns: readonly string[]): ReturnType<typeof compilePatterns> {
  return compilePatterns(patterns.map((pattern) => pattern.replace(/^(!?)\.\//, '$1/')));
}

/**
 * Combines `patterns` with those of the configuration file in `directory` or, with `searchesAncestors`, of the nearest
 * one above it. Returns undefined if there is no pattern. Throws a `Refusal` if `exclude` is invalid.
 */
export function createExclusionTest(
  directory: string,
  patterns: readonly string[],
  searchesAncestors: boolean,
): ExclusionTest | undefined {
  const root = path.resolve(directory);
  const configDirectory = (searchesAncestors ? listAncestorDirectories(root) : [root]).find((candidate) =>
    fs.existsSync(path.join(candidate, CONFIG_FILE)),
  );
  const configured = configDirectory ? readConfiguredPatterns(path.join(configDirectory, CONFIG_FILE)) : [];
  if (configured.length + patterns.length === 0) return undefined;
  const prefix = toTreePath(configDirectory ?? root, root) ?? '';
  const [configMatcher, flagMatcher] = [compileExclusions(configured), compileExclusions(patterns)];
  // A source in an excluded directory, such as an example in `docs`, is not what the configuration describes.
  const appliesConfig = prefix === '' || !configMatcher.ignores(`${prefix}/`);
  return (file) => flagMatcher.ignores(file) || (appliesConfig && configMatcher.ignores(joinPath(prefix, file)));
}

/** Returns `result` without its excluded files. It is refused if a component needs one of them. */
export function excludeFiles(result: PluginReadResult, isExcluded: ExclusionTest): PluginReadResult {
  const { plugin } = result;
  const excluded = plugin.files.filter((file) => isExcluded(joinPath(plugin.root, file.path)));
  if (result.refused || excluded.length === 0) return result;
  const excludedPaths = new Set(excluded.map((file) => file.path));
  const neededFiles = new Map<string, SourceLocation>();
  for (const file of excluded.filter(({ role }) => role === 'definition'))
    neededFiles.set(file.path, createFileLocation(joinPath(plugin.root, file.path)));
  const index = createFileIndex(plugin.files);
  for (const entryPoint of listEntryPoints(plugin, { includePrompts: true })) {
    for (const file of traceEntryPoint(entryPoint, index).files.intersection(excludedPaths))
      neededFiles.getOrInsert(file, entryPoint.location);
  }
  const errors = [...neededFiles].map(([file, location]) => ({
    ...excludedFileNeeded(location, { path: joinPath(plugin.root, file) }),
    plugin: plugin.name,
  }));
  return {
    ...result,
    plugin: { ...plugin, files: plugin.files.filter((file) => !excludedPaths.has(file.path)) },
    diagnostics: [...result.diagnostics, ...errors],
    refused: errors.length > 0,
  };
}
