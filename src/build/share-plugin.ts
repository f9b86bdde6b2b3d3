// Derives, from a target's ordinary plan, the files that let it load the plugin from the source's own directory.
import { BUILD_DIRECTORY } from '../files/generated-files.ts';
import { getUnportableReason, isUnder, joinPath } from '../files/paths.ts';
import { isGitRuleFile } from '../formats/git-rule-files.ts';
import { isGitIgnored } from '../formats/readers/collect-files.ts';
import { HOSTS } from '../formats/registry.ts';
import { ROOT_MANIFEST } from '../formats/root-manifest.ts';
import { SHARED_SHIM_DESCRIPTOR, SHIM_DESCRIPTOR, SHIM_SCRIPT } from '../formats/shim-files.ts';
import { createTextFile, decodeContent } from '../ir/plan.ts';
import type { Content } from '../ir/types.ts';
import { addSkillPathHook } from './shadow-skills.ts';
import { DIRECTORY_KEYS, shareComponents, type DirectoryKind } from './share-components.ts';
import { CONFIGURATION_KEYS, shareConfiguration } from './share-configuration.ts';
import { isProgram, isSourceFile, readSourceFile, type Conflict, type SharedRoot } from './shared-root.ts';

const SHARED_SHIM = `${BUILD_DIRECTORY}/shim.cjs`;
/** The start of the path of every program that a port adds for its hooks, and of that program's data. */
const PROGRAM_PREFIX = 'hooks/plugport-';

function findManifestConflict({ dialect: { layout } }: SharedRoot): Conflict {
  if (layout.manifest !== ROOT_MANIFEST) return undefined;
  return `other hosts would read its \`${layout.manifest}\` instead of their own manifests`;
}

/** Moves plugport's programs to the target's directory, and rewrites the generated files that name them. */
function relocatePrograms(root: SharedRoot): void {
  const { pending, generated, directory, dialect, plugin, publishing } = root;
  const origin = (plugin.hooks[0] ?? plugin.manifest).place.file;
  const [shim, descriptor] = [pending.get(SHIM_SCRIPT), pending.get(SHIM_DESCRIPTOR)];
  pending.delete(SHIM_SCRIPT);
  pending.delete(SHIM_DESCRIPTOR);
  if (descriptor) generated.push({ path: joinPath(directory, SHARED_SHIM_DESCRIPTOR), content: descriptor, origin });
  const prefixes = [PROGRAM_PREFIX, ...(publishing.movableDirectories ?? [])];
  // A moved program takes the target's directory for the plugin root, so data that refers to the root cannot move.
  const isMovable = ([path, content]: [string, Content]): boolean =>
    prefixes.some((prefix) => path.startsWith(prefix)) &&
    !readSourceFile(root, path) &&
    (isProgram(path) || !decodeContent(content).includes('pluginRoot'));
  const movedFiles = [...pending].filter(isMovable);
  // The shared shim takes the target's format as its first argument, after the closing quote of its path.
  const shimCall = new RegExp(String.raw`/${RegExp.escape(SHIM_SCRIPT)}(\\?["'])?(?= )`, 'g');
  const movedPath = new RegExp(`(?<=[/\`])(?:${prefixes.map((prefix) => RegExp.escape(prefix)).join('|')})`, 'g');
  for (const file of shim || movedFiles.length > 0 ? generated : []) {
    const text = decodeContent(file.content);
    const rewritten = text
      .replace(shimCall, `/${SHARED_SHIM}$1 ${dialect.format}`)
      .replace(movedPath, `${directory}/$&`);
    if (rewritten !== text) file.content = createTextFile(file.path, rewritten).content;
  }
  if (shim) generated.push({ path: SHARED_SHIM, content: shim, shared: true });
  for (const [path, content] of movedFiles) {
    generated.push({ path: joinPath(directory, path), content, origin: isProgram(path) ? undefined : origin });
    pending.delete(path);
  }
}

/** The files that remain in the plan must be the source's own, and the plan must not have omitted any. */
function findFileConflict(root: SharedRoot): Conflict {
  const { plugin, portedFiles, pending, handledPaths } = root;
  for (const [path, content] of pending) {
    if (!handledPaths.has(path) && !isGitRuleFile(path) && !isSourceFile(root, { path, content }))
      return `its port needs its own \`${path}\``;
  }
  const omitted = plugin.files.find(
    ({ path }) => !portedFiles.has(path) && !handledPaths.has(path) && !getUnportableReason(path),
  );
  const loadedPath = omitted?.path ?? findExcludedLoadedPath(root);
  return loadedPath && `it would load \`${loadedPath}\`, which its port omits`;
}

/** The emitter has not seen excluded files, but a host that shares the directory gets them. */
function findExcludedLoadedPath({ plugin, tree, dialect, manifest }: SharedRoot): string | undefined {
  const { contextFiles, nativeComponents = {}, settingsFile } = dialect.layout;
  return [
    ...(contextFiles && !(contextFiles.manifestKey in manifest) ? contextFiles.defaults : []),
    ...Object.keys(nativeComponents),
    ...(HOSTS[dialect.format].capabilities?.extraLoadedPaths ?? []),
    ...(settingsFile === undefined ? [] : [settingsFile]),
  ].find((path) => {
    const file = joinPath(plugin.root, path);
    const isPublished = tree.getKind(file) !== undefined && !isGitIgnored(tree, plugin.root, file);
    return isPublished && !plugin.files.some((copied) => isUnder(path, copied.path));
  });
}

/** Fills the manifest and the lists of `root`, which are meaningless if a conflict is returned. */
export function sharePlugin(root: SharedRoot): Conflict {
  let conflict = findManifestConflict(root);
  const shareKey = (key: string, share: () => Conflict): void => {
    const generatedCount = root.generated.length;
    conflict ??= share();
    if (!Object.hasOwn(root.manifestOverrides, key)) return;
    root.generated.length = generatedCount;
    for (const path of root.pending.keys())
      if (key === 'hooks' && path.startsWith(PROGRAM_PREFIX)) root.pending.delete(path);
  };
  for (const [kind, key] of Object.entries(DIRECTORY_KEYS))
    shareKey(key, () => shareComponents(kind as DirectoryKind, root));
  for (const key of CONFIGURATION_KEYS) shareKey(key, () => shareConfiguration(key, root));
  relocatePrograms(root);
  addSkillPathHook(root);
  return conflict ?? findFileConflict(root);
}
