// Plans renaming the source's hooks and MCP files, since some hosts load the default names whatever their manifest says.
import { movedFileMentioned } from '../diagnostics/codes/build.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { getBaseName, getParentPath, joinPath } from '../files/paths.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import { decodeContent } from '../ir/plan.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { setJsonValue } from '../syntax/edit-json.ts';
import { parseJson } from '../syntax/json.ts';
import type { FileEdit } from './project-files.ts';
import { omitRepositoryFiles } from './repository-files.ts';
import { isInstallable, type BuildSource } from './source.ts';

/** `path` and `newPath` are relative to the plugin root, and the others to the repository root. */
export interface DefaultMove {
  read: PluginReadResult;
  key: 'hooks' | 'mcpServers';
  manifest: string;
  path: string;
  newPath: string;
  from: string;
  to: string;
}

/** Lists the default files that the manifest can name instead. One that it already names is from an interrupted run. */
export function listDefaultMoves({ reads, tree }: BuildSource): DefaultMove[] {
  const moves = reads.filter(isInstallable).flatMap((read) => {
    const { format, root } = read.plugin;
    const { layout } = HOSTS[format].dialect;
    const manifest = joinPath(root, layout?.manifest ?? '');
    if (!layout || !tree.isFile(manifest)) return [];
    const { members } = parseJson(tree.readText(manifest), manifest);
    const newPaths = { hooks: `hooks/${format}-hooks.json`, mcpServers: `${format}-mcp.json` } as const;
    return (['hooks', 'mcpServers'] as const).flatMap((key): DefaultMove | [] => {
      const { defaults = [], accepts = [] } = layout.locations[key] ?? {};
      const path = defaults.find((candidate) => tree.isFile(joinPath(root, candidate)));
      const newPath = newPaths[key];
      const to = joinPath(root, newPath);
      const declared = members?.get(key)?.value;
      const isNamedElsewhere =
        declared !== undefined && ![newPath, ...defaults].some((candidate) => declared === `./${candidate}`);
      if (path === undefined || !accepts.includes('file') || isNamedElsewhere || tree.getKind(to)) return [];
      // Beside `strict: false`, a manifest may name no component. The entry's own path would have to change too.
      if (read.entry?.places.strict ?? read.entry?.places[key]) return [];
      if (!tree.isDirectory(getParentPath(to))) return [];
      return { read, key, manifest, path, newPath, from: joinPath(root, path), to };
    });
  });
  return [...new Map(moves.map((move) => [move.from, move])).values()];
}

/** Whether a target would otherwise run the hooks unported, and so needs a copy. Session start hooks need none. */
function avoidsCopy({ read: { plugin }, path }: DefaultMove, targets: readonly Format[]): boolean {
  const alwaysLoadsFile = (format: Format): boolean => {
    const location = HOSTS[format].dialect.layout?.locations.hooks;
    return format !== plugin.format && location?.custom === 'adds' && location.defaults.includes(path);
  };
  return targets.some(alwaysLoadsFile) && plugin.hooks.some(({ event }) => !getEventTraits(event).startsSession);
}

/** Whether a host could lose the hooks: it has a manifest here that the build does not point at their port. */
function hasUnmanagedManifest({ read: { plugin, tree }, manifest }: DefaultMove, targets: readonly Format[]): boolean {
  return LAYOUT_DIALECTS.some(({ format, layout }) => {
    const file = joinPath(plugin.root, layout.manifest);
    const isManaged = targets.includes(format) && layout.locations.hooks?.accepts.includes('file') === true;
    return file !== manifest && tree.isFile(file) && !isManaged;
  });
}

/** Whether anything but the source host's loader of this plugin may read the file: a script, a prompt or a link. */
function hasOtherReader({ read, path, from, manifest }: DefaultMove, { reads, tree }: BuildSource): boolean {
  const { plugin } = read;
  const usedFiles = new Set(omitRepositoryFiles(plugin.files, plugin).map((file) => file.path));
  const namesFile = (file: Plugin['files'][number]): boolean =>
    (file.role === 'manifest' ? joinPath(plugin.root, file.path) !== manifest : usedFiles.has(file.path)) &&
    decodeContent(file.content).includes(getBaseName(path));
  const loadsFile = (other: PluginReadResult): boolean =>
    other !== read && other.plugin.hooks.some(({ place }) => tree.resolveLinks(place.file) === from);
  // Hosts look for `modules` only in the default file.
  const hasModules = parseJson(tree.readText(from), from).members?.has('modules') === true;
  return hasModules || tree.resolveLinks(from) !== from || reads.some(loadsFile) || plugin.files.some(namesFile);
}

/** Whether `init` makes `move` unasked. `.mcp.json` never qualifies, since it may be project configuration too. */
export function isAutomaticMove(move: DefaultMove, source: BuildSource, targets: readonly Format[]): boolean {
  return (
    move.key === 'hooks' &&
    avoidsCopy(move, targets) &&
    !hasUnmanagedManifest(move, targets) &&
    !hasOtherReader(move, source)
  );
}

/** Names the new file of each of `moves` in its manifest. */
export function planManifestEdits({ tree }: BuildSource, moves: readonly DefaultMove[]): FileEdit[] {
  return [...Map.groupBy(moves, ({ manifest }) => manifest)].flatMap(([path, group]) => {
    const original = tree.readText(path);
    const text = group.reduce((current, { key, newPath }) => setJsonValue(current, [key], `./${newPath}`), original);
    return text === original ? [] : { path, text };
  });
}

/** Reports the files of each plugin that name one of its moved files, such as a test that reads the hooks. */
export function reportMentions(moves: readonly DefaultMove[]): Diagnostic[] {
  return moves.flatMap(({ read: { plugin }, path, from, to }) =>
    plugin.files
      .filter(({ role, content }) => role !== 'manifest' && decodeContent(content).includes(path))
      .map((file) => movedFileMentioned(createFileLocation(joinPath(plugin.root, file.path)), { from, to })),
  );
}
