// Hints for a source path that is mistyped or is near the intended directory.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { nothingToMigrate } from '../diagnostics/codes/migration.ts';
import { noPlugin } from '../diagnostics/codes/reading.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import { isRepository, listAncestorDirectories } from '../files/ancestors.ts';
import { createDiskTree } from '../files/disk.ts';
import type { SourceTree } from '../files/tree.ts';
import { findMarketplaceManifest } from '../formats/readers/detect-source.ts';
import { detectManifestDialects } from '../formats/readers/detect.ts';
import { detectProjectFormats } from '../formats/readers/project/index.ts';

const MAX_SEARCHED_DIRECTORIES = 200;
const MAX_LISTED_DIRECTORIES = 3;

type SourceKind = 'plugin' | 'marketplace' | 'project';

const isDirectory = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();
const formatPath = (directory: string): string => `\`${path.relative('.', directory) || '.'}\``;

/** Returns undefined if `directory` cannot be read. */
function inspectDirectory<Result>(directory: string, inspect: (tree: SourceTree) => Result): Result | undefined {
  return isDirectory(directory) ? collectRefusal([], () => inspect(createDiskTree(directory))) : undefined;
}

function detectKind(directory: string): SourceKind | undefined {
  return inspectDirectory(directory, (tree) => {
    if (detectManifestDialects(tree, '').length > 0) return 'plugin';
    if (findMarketplaceManifest(tree)) return 'marketplace';
    return detectProjectFormats(tree).length > 0 ? 'project' : undefined;
  });
}

function listSubdirectoryNames(directory: string): string[] {
  const entries = inspectDirectory(directory, (tree) => tree.listEntries('')) ?? [];
  return entries.filter(({ kind }) => kind === 'directory').map(({ name }) => name);
}

/** Names the nearest ancestor of one of `kinds`, or else such subdirectories. The home directory is never suggested. */
function suggestNearbyDirectory(directory: string, kinds: readonly SourceKind[]): string | undefined {
  const isCandidate = (candidate: string): boolean => {
    const kind = detectKind(candidate);
    return kind !== undefined && kinds.includes(kind);
  };
  const home = os.homedir();
  const ancestor = listAncestorDirectories(directory, (candidate) => candidate === home || isRepository(candidate))
    .slice(1)
    .find((candidate) => candidate !== home && isCandidate(candidate));
  if (ancestor)
    return `This directory is inside the ${detectKind(ancestor)} at ${formatPath(ancestor)}. Pass that path.`;
  const subdirectories = listSubdirectoryNames(directory)
    .slice(0, MAX_SEARCHED_DIRECTORIES)
    .map((name) => path.join(directory, name))
    .filter(isCandidate);
  if (subdirectories.length === 0) return undefined;
  return `Pass a subdirectory, such as ${subdirectories.slice(0, MAX_LISTED_DIRECTORIES).map(formatPath).join(' or ')}.`;
}

function getHint({ code }: Diagnostic, source: string): string | undefined {
  const directory = path.resolve(source);
  if (code === sourceMissing.code) {
    const name = findClosestName(path.basename(directory), listSubdirectoryNames(path.dirname(directory)));
    return name && `Did you mean \`${path.join(path.dirname(source), name)}\`?`;
  }
  if (code === noPlugin.code) return suggestNearbyDirectory(directory, ['plugin', 'marketplace']);
  if (code !== nothingToMigrate.code) return undefined;
  const kind = detectKind(directory);
  if (kind === 'plugin' || kind === 'marketplace')
    return `This directory is a ${kind} already. To port it to another host, use \`plugport convert\`.`;
  return kind ? undefined : suggestNearbyDirectory(directory, ['project']);
}

/** If `diagnostic` says that the local path `source` is not a source, replaces its hint with the likely intended path. */
export function addSourceHint<Item extends Diagnostic>(diagnostic: Item, source: string): Item {
  return { ...diagnostic, hint: (source && getHint(diagnostic, source)) || diagnostic.hint };
}
