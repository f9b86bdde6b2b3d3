// Resolves the kind, name and file path of each Markdown component on the target.
import { getBaseName, isUnder, joinPath, getParentPath, getUnportableReason } from '../../files/paths.ts';
import type { MarkdownKind } from '../../formats/dialect.ts';
import { findHiddenSkills, findNameCollisions, resolveNameCollision } from '../../formats/name-collisions.ts';
import { SKILL_FILE } from '../../formats/readers/plugin/markdown-files.ts';
import { formatReference } from '../../formats/print-prompt.ts';
import type { Plugin, ReferenceTarget } from '../../ir/types.ts';
import { getFileCodec } from '../../syntax/file-codecs.ts';
import type { EmitOptions } from '../emitter.ts';
import {
  isValidComponentName,
  toValidPluginName,
  slugifyName,
  MAX_STEM_LENGTH,
  toFileStem,
  NameAllocator,
  toValidComponentName,
  getNameCollisionReason,
  addPluginPrefix,
} from './names.ts';
import type { PortContext, PluginTarget, Placement, PlacementIndex } from './port-context.ts';
import { getDefaultDirectory } from '../../formats/default-directories.ts';
import {
  getForkAgent,
  listMarkdownComponents,
  isForked,
  getTargetKind,
  needsRunner,
  type MarkdownComponent,
} from '../../polyfills/component-kinds.ts';

/** The state of one plugin while its placements are resolved. */
interface PlacementContext extends PluginTarget {
  plugin: Plugin;
  isSourceHost: boolean;
  allocator: NameAllocator;
  /** Each needs another name than its command, since most hosts would prefer the skill. */
  hiddenSkills: ReadonlySet<object>;
  getCollisionReason: (name: string, kind: MarkdownKind) => string | undefined;
}

const SIMPLE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]{0,99}$/u;

/** Returns whether the plugin was written for the target, in which case its raw text is valid there. */
export function isNativePlugin({ format, layout }: Plugin, { dialect }: PluginTarget): boolean {
  return format === dialect.format && layout === 'plugin';
}

export function resolvePlacements(
  plugin: Plugin,
  target: PluginTarget,
  siblings: EmitOptions['siblings'],
): Placement[] {
  const isSourceHost = isNativePlugin(plugin, target);
  const context: PlacementContext = {
    dialect: target.dialect,
    capabilities: target.capabilities,
    plugin,
    isSourceHost,
    allocator: new NameAllocator(),
    hiddenSkills: isSourceHost ? new Set() : findHiddenSkills(plugin),
    getCollisionReason: (name, kind) =>
      isSourceHost ? undefined : getNameCollisionReason(name, kind, plugin, target, siblings),
  };
  const placements = listMarkdownComponents(plugin).map((source) => resolvePlacement(source, context));
  // Aliases and helper components are named last, so that they cannot take a component's name.
  for (const placement of placements) {
    if (!isSourceHost) placement.aliases = reserveAliases(placement, context);
    addHelperComponents(placement, context);
  }
  return placements;
}

function resolvePlacement(source: MarkdownComponent, context: PlacementContext): Placement {
  const { plugin, allocator } = context;
  const { sourceKind, component } = source;
  const kind = getTargetKind(source, plugin, context.dialect);
  const label =
    'label' in component && component.label && SIMPLE_NAME.test(component.label) ? component.label : undefined;
  const sourceDirectory =
    sourceKind === 'skill' && component.path && getBaseName(component.path) === SKILL_FILE
      ? getParentPath(component.path)
      : undefined;
  const preferredName =
    (kind === 'skill' && sourceDirectory ? getSkillName(sourceDirectory, label, context) : undefined) ?? component.name;
  const isHidden = preferredName === component.name && context.hiddenSkills.has(component);
  const requestedName = isHidden ? `${preferredName.slice(0, MAX_STEM_LENGTH)}-skill` : preferredName;
  const { name, renameReason = isHidden ? 'a command of that name hides it on its source host' : undefined } =
    allocateComponentName(requestedName, kind, sourceKind, context);

  const paths = listCandidatePaths(source, kind, name, sourceDirectory, context);
  const addSuffix = (count: number): string => paths.at(-1)?.replace(/(\/SKILL)?\.\w+$/, `-${count}$&`) ?? '';
  const path = allocator.allocateName('file', paths, addSuffix);
  const to =
    kind === 'skill'
      ? getParentPath(path)
      : `${getDefaultDirectory('skill', context.dialect)}/${slugifyName(name) || sourceKind}`;
  const names = 'aliases' in component ? [component.name, ...(label ? [label] : []), ...component.aliases] : [];
  const aliases = [...new Set(names)].filter((alias) => alias !== preferredName && alias !== name);
  const support = sourceKind === 'skill' ? { from: sourceDirectory ?? to, to } : undefined;
  return { sourceKind, component, kind, name, path, renameReason, aliases, support } as Placement;
}

/** A skill's frontmatter name may differ from its directory name. Returns the one that the target uses. */
function getSkillName(directory: string, label: string | undefined, context: PlacementContext): string | undefined {
  const isNamedByFrontmatter = context.dialect.layout.naming.skill === 'header';
  const name = isNamedByFrontmatter ? label : context.plugin.layout === 'plugin' && getBaseName(directory);
  return name && isValidComponentName(name, 'skill', context) ? name : undefined;
}

/** On a host where commands are also skills, a command and a skill of the same name would shadow each other. */
function getNamespace(kind: MarkdownKind, { dialect, isSourceHost }: PlacementContext): MarkdownKind {
  return kind === 'command' && dialect.layout.naming.precedence && !isSourceHost ? 'skill' : kind;
}

function allocateComponentName(
  preferredName: string,
  kind: MarkdownKind,
  sourceKind: MarkdownKind,
  context: PlacementContext,
): Pick<Placement, 'name' | 'renameReason'> {
  const { dialect, plugin, isSourceHost, allocator } = context;
  const isNameInFrontmatter = kind === 'skill' ? dialect.layout.naming.skill === 'header' : kind !== 'command';
  const valid =
    isSourceHost && kind === sourceKind && isNameInFrontmatter
      ? preferredName
      : toValidComponentName(preferredName, kind, sourceKind, context);
  const collision = context.getCollisionReason(valid, kind);
  const first = collision ? addPluginPrefix(valid, kind, plugin, context) : valid;
  const stem = first.slice(0, MAX_STEM_LENGTH);
  const name = allocator.allocateName(
    getNamespace(kind, context),
    [first, `${stem}-${sourceKind}`],
    (count) => `${stem}-${count}`,
  );
  if (name === preferredName) return { name };
  if (name === valid)
    return {
      name,
      renameReason: getUnportableReason(preferredName)
        ? 'its file name is not valid on Windows'
        : `it is not valid in ${dialect.title}`,
    };
  return { name, renameReason: collision ?? 'another component of the port has that name' };
}

function reserveAliases({ aliases, kind }: Placement, context: PlacementContext): string[] {
  return aliases.filter(
    (alias) =>
      isValidComponentName(alias, kind, context) &&
      !context.getCollisionReason(alias, kind) &&
      context.allocator.reserveName(getNamespace(kind, context), alias),
  );
}

function addHelperComponents(placement: Placement, context: PlacementContext): void {
  const { plugin, capabilities, isSourceHost, allocator } = context;
  const { kind, name, component } = placement;
  if (kind !== 'skill' || !capabilities.forksOnlyByTool || !('invocation' in component)) return;
  if (needsRunner(component, context.dialect) && typeof getForkAgent(component, plugin) !== 'object') {
    const runner = `${slugifyName(plugin.name)}-${name}-runner`;
    placement.runner = allocator.allocateName('agent', [runner], (count) => `${runner}-${count}`);
  }
  // A skill that was written for this host keeps its original invocation behaviour.
  const needsStarter =
    isForked(component, plugin, context.dialect) &&
    component.invocation.user &&
    (!isSourceHost || 'starter' in component.places);
  placement.hasStarter = needsStarter && allocator.reserveName('command', name);
}

/** A file keeps its path if the target discovers it there, since prompts and scripts may refer to that path. */
function listCandidatePaths(
  { sourceKind, component }: MarkdownComponent,
  kind: MarkdownKind,
  name: string,
  sourceDirectory: string | undefined,
  context: PlacementContext,
): string[] {
  const { plugin, dialect, capabilities } = context;
  const { locations, naming } = dialect.layout;
  const directory = getDefaultDirectory(kind, context.dialect) ?? '';
  const defaultPath = `${directory}/${toFileStem(name) ?? (slugifyName(name, 'any') || sourceKind)}`;
  if (kind === 'skill') {
    if (!sourceDirectory) return [joinPath(defaultPath, SKILL_FILE)];
    const isListed =
      capabilities.listsSkills && plugin.layout === 'plugin' && !/^(?:command|agent)s(?:\/|$)/.test(sourceDirectory);
    const isDiscovered =
      getParentPath(sourceDirectory) === directory ||
      (isUnder(directory, sourceDirectory) && locations.skills?.nested) ||
      isListed;
    const keepsPath =
      isDiscovered &&
      (naming.skill === 'header' || getBaseName(sourceDirectory) === name) &&
      !getUnportableReason(sourceDirectory);
    return (keepsPath ? [sourceDirectory, defaultPath] : [defaultPath]).map((path) => joinPath(path, SKILL_FILE));
  }
  const { path = '' } = component;
  const isNamedInside = kind === 'agent' || (kind === 'output-style' && plugin.format === dialect.format);
  const keepsPath = isNamedInside && kind === sourceKind && getParentPath(path) === directory && !name.includes(':');
  const { extension } = getFileCodec(dialect.layout.fileCodecs?.[kind]);
  const hasOtherName =
    kind === 'agent' &&
    naming.agentFileSuffix !== undefined &&
    ![defaultPath, defaultPath + naming.agentFileSuffix].some((stem) => path === stem + extension);
  const isReusable = keepsPath && !hasOtherName && path.endsWith(extension) && !getUnportableReason(path);
  return [...(isReusable ? [path] : []), defaultPath + extension];
}

/** If two placements have the same source kind and name, the first is indexed. */
export function indexPlacements(placements: readonly Placement[]): PlacementIndex {
  return new Map(
    placements.toReversed().map((placement) => [`${placement.sourceKind} ${placement.component.name}`, placement]),
  );
}

/** Caches the placements of only the plugins that other plugins refer to. */
const siblingPlacementCache = new WeakMap<EmitOptions['siblings'], Map<string, PlacementIndex>>();

function getSiblingPlacements(
  name: string,
  { options: { siblings }, dialect, capabilities }: PortContext,
): PlacementIndex | undefined {
  const plugin = siblings.get(name);
  if (!plugin) return undefined;
  const cache = siblingPlacementCache.get(siblings) ?? new Map<string, PlacementIndex>();
  const key = `${dialect.format} ${name}`;
  const index = cache.get(key) ?? indexPlacements(resolvePlacements(plugin, { dialect, capabilities }, siblings));
  siblingPlacementCache.set(siblings, cache.set(key, index));
  return index;
}

/** Returns the placement that `target` refers to, which may belong to another plugin of the source. */
export function findPlacement(target: ReferenceTarget, port: PortContext): Placement | undefined {
  if (!('plugin' in target)) return undefined;
  const index = target.plugin === port.plugin.name ? port.placements : getSiblingPlacements(target.plugin, port);
  return index?.get(`${target.kind} ${target.name}`);
}

/** Returns this plugin's placement for `rawName` from frontmatter or a setting, with or without the plugin prefix. */
export function findLocalPlacement(
  kind: 'command' | 'skill' | 'agent',
  rawName: string,
  { plugin, placements }: PortContext,
): Placement | undefined {
  const prefix = `${plugin.name}:`;
  const bare = rawName.startsWith(prefix) ? rawName.slice(prefix.length) : rawName;
  return placements.get(`${kind} ${rawName}`) ?? placements.get(`${kind} ${bare}`);
}

/** Returns the placement of the skill or command that `rawName` in a `skills` field preloads on the source host. */
export function findPreloadedPlacement(rawName: string, port: PortContext): Placement | undefined {
  const command = findLocalPlacement('command', rawName, port);
  const skill = findLocalPlacement('skill', rawName, port);
  if (!command || !skill) return skill ?? command;
  const collision = findNameCollisions(port.plugin).find((candidate) => candidate.skill === skill.component);
  return collision && resolveNameCollision(collision, rawName, 'preload') === command.component ? command : skill;
}

/** Returns the name that invokes a plugin component or a built-in agent on the target. */
export function getQualifiedName(target: ReferenceTarget, port: PortContext): string | undefined {
  if (!('plugin' in target)) return formatReference(target, port.dialect);
  const { kind, name } = findPlacement(target, port) ?? target;
  return port.dialect.getQualifiedName(kind, toValidPluginName(target.plugin, port), name);
}
