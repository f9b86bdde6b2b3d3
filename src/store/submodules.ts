// Selects the submodules of a checkout that contain plugin files, by the rules that Claude Code documents.
import fs from 'node:fs';
import path from 'node:path';
import { createDiskTree } from '../files/disk.ts';
import { normalizeTreePath, isUnder, joinPath, getParentPath, toTreePath } from '../files/paths.ts';
import { readMarketplaceManifest } from '../formats/readers/plugin/marketplace.ts';
import { getManifestRoot } from '../formats/readers/manifest-root.ts';
import { findMarketplaceManifest } from '../formats/readers/detect-source.ts';
import { collectRefusal } from '../diagnostics/diagnostic.ts';

export const GITMODULES = '.gitmodules';

const COMPONENT_DIRECTORY = /^(?:commands|skills|agents|hooks|bin|output-styles)(?:\/|$)/;

export interface Submodule {
  /** Relative to the repository root. */
  path: string;
  /** As written in `.gitmodules`. */
  url: string;
  commit: string;
}

export interface Checkout {
  directory: string;
  commit: string;
  /** Runs git in the checkout's repository and returns its stdout. With `allowNoMatch`, a failure without output is accepted. */
  runGit: (args: string[], options?: { allowNoMatch?: boolean }) => Promise<string>;
}

/** Returns the submodules that the plugin or marketplace at `sourcePath` needs, except `update = none` ones. */
export async function selectSubmodules(checkout: Checkout, sourcePath: string): Promise<Submodule[]> {
  const { directory, commit, runGit } = checkout;
  const entries = (await runGit(['ls-tree', '-r', '-z', commit])).split('\0').map((line) => {
    const [, mode, objectId = '', file = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    return { mode, objectId, file };
  });
  const urls = await readSubmoduleUrls(checkout);
  const submodules = entries.flatMap(({ mode, objectId, file }): Submodule[] => {
    const url = mode === '160000' ? urls.get(file) : undefined;
    return url === undefined ? [] : [{ path: file, url, commit: objectId }];
  });

  const root = normalizeTreePath(getManifestRoot(sourcePath) ?? sourcePath) ?? '';
  const listedRoots = listPluginRoots(directory, root);
  const linkTargets = entries
    .filter(({ mode }) => mode === '120000')
    .flatMap(({ file }) => resolveLink(directory, file) ?? []);
  // A repository that is a project and a marketplace at once often has submodules that only its build uses.
  const requiredPaths = [...(listedRoots?.filter(Boolean) ?? [root]), ...linkTargets];
  const isUsedByRootPlugin = async ({ path: submodulePath }: Submodule): Promise<boolean> => {
    if (COMPONENT_DIRECTORY.test(submodulePath) || fs.existsSync(path.join(directory, 'SKILL.md'))) return true;
    const args = ['grep', '-l', '-F', '-e', submodulePath, commit, '--', `:!${GITMODULES}`];
    return (await runGit(args, { allowNoMatch: true })) !== '';
  };

  const selected: Submodule[] = [];
  for (const submodule of submodules) {
    const overlaps = requiredPaths.some(
      (requiredPath) => isUnder(requiredPath, submodule.path) || isUnder(submodule.path, requiredPath),
    );
    if (overlaps || (listedRoots?.includes('') && (await isUsedByRootPlugin(submodule)))) selected.push(submodule);
  }
  return selected;
}

/** Maps each submodule's path to its URL. */
async function readSubmoduleUrls({ commit, runGit }: Checkout): Promise<Map<string, string>> {
  const output = await runGit(['config', '-z', '--no-includes', '--blob', `${commit}:${GITMODULES}`, '--list']);
  const values = new Map(output.split('\0').map((item) => item.split('\n', 2) as [string, string | undefined]));
  const urls = new Map<string, string>();
  for (const [key, submodulePath] of values) {
    const [, section] = /^(submodule\..*)\.path$/s.exec(key) ?? [];
    const url = section && values.get(`${section}.url`);
    if (url && submodulePath && values.get(`${section}.update`) !== 'none') urls.set(submodulePath, url);
  }
  return urls;
}

/** Returns the local entry paths of the marketplace at `root`, or undefined if there is no readable one. */
function listPluginRoots(directory: string, root: string): string[] | undefined {
  const absolute = path.join(directory, root);
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  if (toTreePath(fs.realpathSync(directory), fs.realpathSync(absolute)) === undefined) return undefined;
  return collectRefusal([], () => {
    const tree = createDiskTree(absolute);
    const [dialect, file] = findMarketplaceManifest(tree) ?? [];
    if (!dialect || !file) return undefined;
    const { entries } = readMarketplaceManifest(tree, file, dialect, []).marketplace;
    const roots = entries.flatMap(({ source }) => (source.type === 'local' ? joinPath(root, source.path) : []));
    return tree.isFile(dialect.layout.manifest) ? [root, ...roots] : roots;
  });
}

/** Returns the repository path that a symbolic link points to, or undefined if it points outside. */
function resolveLink(directory: string, link: string): string | undefined {
  const absolute = path.join(directory, link);
  // Without `core.symlinks`, git writes the target into a regular file.
  const target = fs.lstatSync(absolute).isSymbolicLink()
    ? fs.readlinkSync(absolute)
    : fs.readFileSync(absolute, 'utf8');
  return path.isAbsolute(target) ? undefined : normalizeTreePath(joinPath(getParentPath(link), target)) || undefined;
}

/** Resolves a `./` or `../` submodule URL against the URL of its superproject, as git does. */
export function resolveSubmoduleUrl(url: string, parentUrl: string): string {
  const [, prefix = '', rest] = /^((?:\.\.?\/)+)(.*)$/s.exec(url) ?? [];
  if (rest === undefined) return url;
  let base = parentUrl.replace(/\/*$/, '/');
  for (const _ of prefix.matchAll(/\.\.\//g)) base = base.replace(/[^/:]+\/$/, '');
  return base + rest;
}
