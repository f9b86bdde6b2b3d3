// Points a target's manifest at the source's commands, skills, agents and rules, and generates only those that must differ.
import { isAutoDiscovered } from '../emitters/plugin/copied-files.ts';
import { getParentPath, getRelativePath, isUnder, joinPath } from '../files/paths.ts';
import { LOCATION_KEYS } from '../formats/default-directories.ts';
import type { ComponentLocation } from '../formats/dialect.ts';
import { getKeyEffect } from '../formats/key-tables.ts';
import { isGitIgnored } from '../formats/readers/collect-files.ts';
import { SKILL_FILE } from '../formats/readers/plugin/markdown-files.ts';
import { isGuard, restrictsTools } from '../ir/inventory.ts';
import { createTextFile, decodeContent } from '../ir/plan.ts';
import type { Content } from '../ir/types.ts';
import { listMarkdownComponents } from '../polyfills/component-kinds.ts';
import { applyNotLoadedSuffix } from '../polyfills/not-loaded-suffix.ts';
import { applyFooter } from '../polyfills/prompt-footer.ts';
import { getPathToRoot } from '../polyfills/skill-relative-root.ts';
import { SKILL_SETTINGS_FILE } from '../polyfills/user-only-file.ts';
import { hasSameText, isSameComponent } from './equivalence.ts';
import { findShadowingLocation } from './shadow-skills.ts';
import { describeFixedPath, readSourceFile, type Conflict, type SharedRoot } from './shared-root.ts';

/** The kinds of component that are files in a directory, each with its key in a manifest. */
export const DIRECTORY_KEYS = { ...LOCATION_KEYS, rule: 'rules' } as const;
export type DirectoryKind = keyof typeof DIRECTORY_KEYS;

function isDiscovered(path: string, kind: DirectoryKind, root: SharedRoot): boolean {
  if (kind !== 'rule') return isAutoDiscovered(path, DIRECTORY_KEYS[kind], root);
  const { locations, ruleFiles } = root.dialect.layout;
  const hasRuleExtension = ruleFiles?.extensions.some((extension) => path.toLowerCase().endsWith(extension)) === true;
  return hasRuleExtension && path.startsWith(`${locations.rules?.defaults[0]}/`);
}

/** The files of one kind of component. */
interface Comparison {
  /** The port's files for which the source's are right. */
  reused: string[];
  changed: string[];
  /** The source's files that the target discovers by default and must not load. */
  superfluous: string[];
}

function listPortedPaths(kind: DirectoryKind, location: ComponentLocation, root: SharedRoot): string[] {
  if (location.convertedToSkills) return [];
  const key = DIRECTORY_KEYS[kind];
  const declaredPaths = [root.manifest[key] ?? []]
    .flat()
    .filter((path) => typeof path === 'string')
    .map((path) => path.replace(/^\.\/?/, ''));
  const discovered =
    declaredPaths.length > 0 && location.custom === 'replaces'
      ? []
      : [...root.pending.keys()].filter((path) => isDiscovered(path, kind, root));
  return [
    ...new Set([...discovered, ...declaredPaths.map((path) => (kind === 'skill' ? joinPath(path, SKILL_FILE) : path))]),
  ];
}

function compareComponents(kind: DirectoryKind, location: ComponentLocation, root: SharedRoot): Comparison {
  const { plugin, tree, dialect, pending } = root;
  const ported = new Set(listPortedPaths(kind, location, root));
  const discovered = tree
    .walkFiles(joinPath(plugin.root, location.defaults[0] ?? ''))
    .filter((file) => isDiscovered(getRelativePath(plugin.root, file), kind, root))
    .filter((file) => !isGitIgnored(tree, plugin.root, file))
    .map((file) => getRelativePath(plugin.root, file));
  const assets = discovered.filter((path) => !ported.has(path));
  const isReusable = (path: string): boolean => {
    const [source, content] = [readSourceFile(root, path), pending.get(path)];
    if (!source || !content) return false;
    if (kind === 'rule') return hasSameText(source, content);
    if (!isSameComponent({ source, ported: content, path, kind }, dialect)) return false;
    if (kind !== 'skill') return true;
    const directory = getParentPath(path);
    // A host that searches a skill's directory would load an example in it as another skill.
    if (assets.some((asset) => isUnder(directory, asset))) return false;
    const settingsPath = joinPath(directory, SKILL_SETTINGS_FILE);
    const [sourceSettings, settings] = [readSourceFile(root, settingsPath), pending.get(settingsPath)];
    return !settings || (sourceSettings !== undefined && hasSameText(sourceSettings, settings));
  };
  const reused = new Set([...ported].filter(isReusable));
  return {
    reused: [...reused],
    changed: [...ported.difference(reused)],
    superfluous: discovered.filter((path) => !reused.has(path)),
  };
}

/** Rewrites a skill for `newPath`. Its other files are not copied: they remain in the source's skill directory. */
function relocateSkill(path: string, newPath: string, content: Content, root: SharedRoot): Content {
  const [oldRoot, newRoot] = [getPathToRoot(path), getPathToRoot(newPath)];
  const directory = getParentPath(path);
  const isInSource = readSourceFile(root, path) !== undefined;
  const sourceDirectory = joinPath(newRoot, directory);
  let text = decodeContent(content).replaceAll(`\`${oldRoot}\` from the `, `\`${newRoot}\` from the `);
  if (isInSource)
    text = text.replace('the one that holds this file', () => `\`${sourceDirectory}\` from the directory of this file`);
  for (const variable of root.dialect.variables.skillDir ?? []) {
    const placeholder = `\${${variable}}`;
    text = text.replace(
      new RegExp(`${RegExp.escape(placeholder)}(/${RegExp.escape(oldRoot)})?`, 'g'),
      (_, rootSuffix) => {
        if (rootSuffix) return `${placeholder}/${newRoot}`;
        return isInSource ? `${placeholder}/${sourceDirectory}` : placeholder;
      },
    );
  }
  const hasOtherFiles = root.tree.listEntries(joinPath(root.plugin.root, directory)).length > 1;
  const note = `This skill's own directory is \`${sourceDirectory}\` from the directory of this file. Its files are there, and the skill's relative paths start there.`;
  const needsNote = isInSource && (hasOtherFiles || decodeContent(content).includes('../'));
  return createTextFile(newPath, applyFooter(text, [], needsNote ? [note] : [])).content;
}

function generateComponent(kind: DirectoryKind, path: string, newPath: string, root: SharedRoot): void {
  const { pending, generated, placements, plugin } = root;
  const content = pending.get(path);
  if (!content) return;
  const origin = (placements.find((placement) => placement.path === path)?.component ?? plugin.manifest).place.file;
  generated.push({
    path: newPath,
    origin,
    content: kind === 'skill' ? relocateSkill(path, newPath, content, root) : content,
  });
  pending.delete(path);
  if (kind !== 'skill') return;
  // These must be beside the skill: its settings, and the support files of a skill that the emitter has moved.
  const skillDirectory = getParentPath(path);
  const isMoved = !readSourceFile(root, path);
  for (const [file, fileContent] of pending) {
    const isSupportFile = isMoved && isUnder(skillDirectory, file) && !readSourceFile(root, file);
    if (!isSupportFile && file !== joinPath(skillDirectory, SKILL_SETTINGS_FILE)) continue;
    generated.push({
      path: joinPath(getParentPath(newPath), getRelativePath(skillDirectory, file)),
      content: fileContent,
      origin,
    });
    pending.delete(file);
  }
}

/** Returns the manifest paths for components that are reused or generated, or undefined if the host accepts none. */
function listManifestPaths(
  kind: DirectoryKind,
  { accepts, defaults: [defaultDirectory = ''], listedByPath }: ComponentLocation,
  { reused, changed }: Omit<Comparison, 'superfluous'>,
  { directory }: SharedRoot,
): { paths: string[]; generated: string[] } | undefined {
  const all = [...reused, ...changed];
  const generatedDirectory = joinPath(directory, defaultDirectory);
  const isInDefault = (path: string): boolean => isUnder(defaultDirectory, path);
  if (all.length === 0) return { paths: [], generated: [] };
  if (reused.length === 0 && accepts.includes('directory') && changed.every(isInDefault))
    return { paths: [generatedDirectory], generated: changed };
  const files = [...reused, ...changed.map((path) => joinPath(directory, path))];
  if (kind === 'skill')
    return accepts.includes('directory') ? { paths: files.map(getParentPath), generated: changed } : undefined;
  // The name of a listed file does not include its directories.
  if (accepts.includes('file') && !listedByPath && all.every((path) => getParentPath(path) === defaultDirectory))
    return { paths: files, generated: changed };
  return accepts.includes('directory') ? { paths: [generatedDirectory], generated: all } : undefined;
}

/** Accepts that the target loads the source's `paths`, if none is an asset or has a restriction that could be lost. */
function acceptUnported(kind: DirectoryKind, paths: readonly string[], root: SharedRoot): boolean {
  const components = Map.groupBy(
    listMarkdownComponents(root.plugin).map(({ component }) => component),
    ({ path }) => path,
  );
  const isUnrestricted = (path: string): boolean =>
    components.get(path)?.every((component) => {
      if (!('tools' in component)) return true;
      const isUserOnly = 'invocation' in component && !component.invocation.model;
      return (
        !isUserOnly &&
        !restrictsTools(component.tools) &&
        !component.hooks.some(isGuard) &&
        !component.extras.some((extra) => getKeyEffect(extra, kind) === 'restriction')
      );
    }) === true;
  // An agent's limits are in its frontmatter, so they hold if only its prompt differs from the port's.
  const keepsAgentLimits = (path: string): boolean => {
    const [source, ported] = [readSourceFile(root, path), root.pending.get(path)];
    if (kind !== 'agent' || !source || !ported) return false;
    return isSameComponent({ source, ported, path, kind }, root.dialect, { ignoresBody: true });
  };
  if (!root.allowsUnported || !paths.every((path) => isUnrestricted(path) || keepsAgentLimits(path))) return false;
  for (const path of paths)
    root.unported.push({ file: joinPath(root.plugin.root, path), components: components.get(path) ?? [] });
  return true;
}

export function shareComponents(kind: DirectoryKind, root: SharedRoot): Conflict {
  const key = DIRECTORY_KEYS[kind];
  const location = root.dialect.layout.locations[key];
  if (!location) return undefined;
  const { manifest, publishing, pending, handledPaths } = root;
  const comparison = compareComponents(kind, location, root);
  let { reused, changed } = comparison;
  const { superfluous } = comparison;
  for (const path of [...reused, ...superfluous]) handledPaths.add(path);
  if (changed.length + superfluous.length === 0) return undefined;
  for (const path of superfluous) pending.delete(applyNotLoadedSuffix(path) ?? '');

  const [defaultDirectory = ''] = location.defaults;
  const conflict = describeFixedPath(superfluous[0], defaultDirectory);
  const shadowingPaths: string[] = [];
  if (location.custom === 'adds') {
    const isShadowing = publishing.shadowingKeys?.includes(key) === true;
    const loaded: string[] = [];
    for (const path of superfluous) {
      const skill = kind === 'skill' && changed.includes(path) ? findShadowingLocation(path, root) : undefined;
      if (skill) {
        root.shadowedSkills.push(skill);
        shadowingPaths.push(getParentPath(skill.path));
        generateComponent(kind, path, skill.path, root);
      } else if (!isShadowing || !changed.includes(path)) loaded.push(path);
    }
    if (loaded.length > 0 && !acceptUnported(kind, loaded, root)) return describeFixedPath(loaded[0]);
    const unportedComponents = new Set(root.unported.flatMap(({ components }) => components));
    const skipped = root.placements
      .filter(({ component }) => unportedComponents.has(component))
      .map(({ path }) => path);
    for (const path of skipped) pending.delete(path);
    changed = changed.filter((path) => pending.has(path));
    reused = reused.filter((path) => !isDiscovered(path, kind, root));
    if (changed.length + shadowingPaths.length === 0) return undefined;
  } else if (location.custom !== 'replaces') return conflict;

  const listing = listManifestPaths(kind, location, { reused, changed }, root);
  if (!listing || (listing.paths.length === 0 && publishing.nonEmptyKeys?.includes(key))) return conflict;
  // The last component of a name wins, and an unlisted default directory is read last.
  const hasShadowed = location.custom === 'adds' && superfluous.some((path) => changed.includes(path));
  manifest[key] = [...(hasShadowed ? [defaultDirectory] : []), ...shadowingPaths, ...listing.paths].map(
    (path) => `./${path}`,
  );
  for (const path of listing.generated) generateComponent(kind, path, joinPath(root.directory, path), root);
  return undefined;
}
