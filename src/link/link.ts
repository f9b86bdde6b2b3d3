import fs from 'node:fs';
import path from 'node:path';
import { listAncestorDirectories } from '../files/ancestors.ts';
import { resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import { writeOutput } from '../files/writer.ts';
import { getOpenCodeUserDirectory } from '../formats/opencode/directories.ts';
import { getManifestRoot } from '../formats/readers/manifest-root.ts';
import { LINK_FILE } from '../formats/opencode/detect.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { nameUnknown } from '../diagnostics/codes/runtime.ts';
import { collectRefusal, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { decodeContent, createTextFile, type PlannedFile } from '../ir/plan.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import type { Format } from '../ir/types.ts';
import { LINK_VERSION, renderLinkFile, readLink, type LinkSettings } from './link-file.ts';
import { readLinkedDirectories } from './read-linked.ts';
import { resolveLinks, type LinkedPlugin } from './resolve.ts';
import { readEmbeddedProgram } from '../convert/emit-options.ts';
import { reportLinkDifferences } from './differences.ts';

export type LinkScope = 'project' | 'user';

export interface UnlinkOptions {
  /** Defaults to the current directory. */
  project?: string;
  scope?: LinkScope;
  /** Replaces or removes a link file that was edited. */
  force?: boolean;
}

export interface LinkOptions extends UnlinkOptions {
  /**
   * The directories to link. If empty, the link loads other hosts' installs, unless only flags or models are being
   * changed.
   */
  folders?: readonly string[];
  from?: Format;
  /** Plugin names or ids. */
  enable?: readonly string[];
  disable?: readonly string[];
  /** Maps a model alias to OpenCode's `provider/model`. */
  models?: Readonly<Record<string, string>>;
  dryRun?: boolean;
}

export interface LinkResult {
  file: string;
  /** False if an error prevented the file from being written. */
  linked: boolean;
  /** The plugins that OpenCode would load through any link if it started in the project now. */
  plugins: { id: string; name: string; format: Format; host?: Format; root: string; state: LinkedPlugin['state'] }[];
  /** The previously linked directories that are no longer linked. */
  replaced: string[];
  diagnostics: Diagnostic[];
}

/** This is not a valid plugin name, so the link's receipt cannot collide with a converted plugin's. */
const RECEIPT_OWNER = 'plugport/link';

/** Returns the OpenCode configuration directories for `scope`, nearest first. */
function listScopeDirectories({ project = '.', scope }: UnlinkOptions): string[] {
  const projectDirectories = listAncestorDirectories(resolveRealPath(project)).map((directory) =>
    path.join(directory, '.opencode'),
  );
  return [
    ...(scope === 'user' ? [] : projectDirectories),
    ...(scope === 'project' ? [] : [resolveRealPath(getOpenCodeUserDirectory())]),
  ];
}

const hasLink = (directory: string): boolean => fs.existsSync(path.join(directory, LINK_FILE));

/** Writes the link file, or removes it if `text` is undefined. Receipt paths are project-relative, as in `convert`. */
async function writeLinkFile(directory: string, text: string | undefined, options: LinkOptions): Promise<Diagnostic[]> {
  const stateParent = path.basename(directory) === '.opencode' ? '.opencode' : '';
  const files: PlannedFile[] =
    text === undefined ? [] : [createTextFile(path.posix.join(stateParent, LINK_FILE), text)];
  const group = { root: '', stateParent, owners: [{ name: RECEIPT_OWNER, format: 'opencode' as const, files }] };
  return (await writeOutput(stateParent ? path.dirname(directory) : directory, [group], options)).conflicts;
}

/** Makes OpenCode load plugins of other hosts in place. */
export async function linkOpenCode(options: LinkOptions = {}): Promise<LinkResult> {
  const { project = '.', folders: sourcePaths = [], enable = [], disable = [], models = {} } = options;
  const isSettingsUpdate = sourcePaths.length === 0 && enable.length + disable.length + Object.keys(models).length > 0;
  // Explicit directories usually concern one project. Installs belong to the user, and each has its own scope.
  const { scope = sourcePaths.length > 0 ? 'project' : 'user' } = options;
  const directory =
    (isSettingsUpdate && listScopeDirectories(options).find(hasLink)) ||
    (listScopeDirectories({ project, scope })[0] ?? '');
  const file = path.join(directory, LINK_FILE);
  const diagnostics: Diagnostic[] = [];
  const previousSettings = collectRefusal(options.force ? [] : diagnostics, () => readLink(directory))?.settings;
  const sourceDirectories = [
    ...new Set(sourcePaths.map((entry) => path.resolve(project, getManifestRoot(entry) ?? entry))),
  ];
  // An unset shell variable must not resolve to the current directory.
  if (sourcePaths.includes('')) diagnostics.push(sourceMissing(createFileLocation('.'), { source: '' }));
  else
    for (const entry of sourceDirectories)
      for (const diagnostic of await validateLinkSource(entry, options.from)) diagnostics.push(diagnostic);

  // A directory inside the project is stored as a relative path, so that the project can be moved.
  const toStoredPath = (entry: string): string =>
    scope === 'project' && toTreePath(path.dirname(directory), resolveRealPath(entry)) !== undefined
      ? path.relative(directory, resolveRealPath(entry)).replaceAll(path.sep, '/')
      : entry;
  const settings: LinkSettings = {
    linkVersion: LINK_VERSION,
    folders: sourceDirectories.map(toStoredPath),
    from: options.from,
    ...(isSettingsUpdate && previousSettings),
    switches: { ...previousSettings?.switches },
    models: { ...previousSettings?.models, ...models },
  };
  const link = { directory, settings };
  const knownPlugins = enable.length + disable.length > 0 ? (await resolveLinks(link, project)).plugins : [];
  for (const key of enable) setEnabledFlag(settings, key, true, knownPlugins, diagnostics);
  for (const key of disable) setEnabledFlag(settings, key, false, knownPlugins, diagnostics);
  const text = renderLinkFile(settings, decodeContent(readEmbeddedProgram('link.mjs')));
  if (!hasErrors(diagnostics)) diagnostics.push(...(await writeLinkFile(directory, text, options)));
  if (hasErrors(diagnostics)) return { file, linked: false, plugins: [], replaced: [], diagnostics };

  const resolved = await resolveLinks(link, project);
  const differences = await reportLinkDifferences(resolved.plugins.filter(({ state }) => state === 'active'));
  return {
    file,
    linked: true,
    plugins: resolved.plugins.map(({ id, plugin: { name, format }, host, root, state }) => ({
      id,
      name,
      format,
      host,
      root,
      state,
    })),
    replaced: (previousSettings?.folders ?? [])
      .filter((entry) => !settings.folders.includes(entry))
      .map((entry) => path.resolve(directory, entry)),
    // The link was written, so an error in one plugin is only a warning.
    diagnostics: [...resolved.diagnostics, ...differences].map((diagnostic) =>
      diagnostic.severity === 'error' ? { ...diagnostic, severity: 'warning' } : diagnostic,
    ),
  };
}

/** Returns errors if `directory` is missing or contains no loadable plugin. */
async function validateLinkSource(directory: string, from: Format | undefined): Promise<Diagnostic[]> {
  if (!fs.existsSync(directory)) return [sourceMissing(createFileLocation(directory), { source: directory })];
  const { found, diagnostics } = await readLinkedDirectories([directory], from);
  return found.length > 0 ? [] : diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'error' }));
}

function setEnabledFlag(
  settings: LinkSettings,
  key: string,
  isEnabled: boolean,
  knownPlugins: LinkedPlugin[],
  diagnostics: Diagnostic[],
): void {
  const names = [...knownPlugins.flatMap(({ id, plugin }) => [id, plugin.name]), ...Object.keys(settings.switches)];
  const suggestion = findClosestName(key, names);
  if (!names.includes(key))
    diagnostics.push(nameUnknown(createFileLocation('.'), { kind: 'linked plugin', name: key, suggestion }));
  // An existing flag keyed by id would override the new flag keyed by name.
  const otherFlags = Object.entries(settings.switches).filter(([other]) => !other.startsWith(`${key}@`));
  settings.switches = Object.fromEntries([...otherFlags, [key, isEnabled]]);
}

/** Removes the nearest link. `file` is absent if there was none, and `remaining` are the links still in effect. */
export async function unlinkOpenCode(
  options: UnlinkOptions = {},
): Promise<{ file?: string; remaining: string[]; diagnostics: Diagnostic[] }> {
  const directory = listScopeDirectories(options).find(hasLink);
  const diagnostics = directory ? await writeLinkFile(directory, undefined, options) : [];
  const remaining = listScopeDirectories({ project: options.project }).filter(hasLink);
  return {
    file: directory && path.join(directory, LINK_FILE),
    remaining: remaining.map((entry) => path.join(entry, LINK_FILE)),
    diagnostics,
  };
}
