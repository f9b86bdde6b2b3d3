// Generates names that are valid and unique on the target.
import { computeDigest } from '../../files/digest.ts';
import { getUnportableReason } from '../../files/paths.ts';
import type { Dialect, MarkdownKind } from '../../formats/dialect.ts';
import { SKILL_FILE } from '../../formats/readers/plugin/markdown-files.ts';
import type { Plugin } from '../../ir/types.ts';
import type { EmitOptions } from '../emitter.ts';
import type { PluginTarget } from './port-context.ts';
import { listMarkdownComponents, getTargetKind } from '../../polyfills/component-kinds.ts';

/** Reserves space for a suffix within the 64-character limit of the strictest hosts. */
export const MAX_STEM_LENGTH = 56;
/** The maximum length of a directory name. */
const MAX_NAME_LENGTH = 255;

export function slugifyName(name: string, letters: 'ascii' | 'any' = 'ascii'): string {
  const separators = letters === 'ascii' ? /[^a-z0-9]+/g : /[^\p{L}\p{N}]+/gu;
  return name
    .slice(0, MAX_NAME_LENGTH)
    .toLowerCase()
    .replace(separators, '-')
    .slice(0, MAX_STEM_LENGTH)
    .replace(/^-|-$/g, '');
}

/** Non-Latin names have an empty slug, so a hash keeps them distinct. */
function computeShortDigest(name: string): string {
  return computeDigest(name).slice(0, 8);
}

/** Names are written into prompts, where a backtick could open a shell block. */
function isSafeName(name: string): boolean {
  return name !== '' && name.length <= MAX_NAME_LENGTH && !name.includes('`');
}

export function toValidPluginName(name: string, { dialect }: PluginTarget): string {
  const isValidName = (candidate: string): boolean =>
    isSafeName(candidate) && dialect.layout.namePattern.test(candidate);
  if (isValidName(name)) return name;
  return [slugifyName(name), `plugin-${slugifyName(name)}`].find(isValidName) ?? `plugin-${computeShortDigest(name)}`;
}

/** Returns the file path for the component `name`, without the default directory and the extension. */
export function toFileStem(name: string): string | undefined {
  const stem = name.replaceAll(':', '/');
  return /[\s/]/.test(name) || getUnportableReason(stem) ? undefined : stem;
}

/** Returns whether a name of this `kind` may contain `:`, which represents subdirectories. */
function allowsNestedNames(kind: MarkdownKind, { dialect: { layout } }: PluginTarget): boolean {
  return (
    (kind === 'command' ? layout.locations.commands?.nested : kind === 'agent' && layout.naming.agentDirectories) ===
    true
  );
}

export function isValidComponentName(name: string, kind: MarkdownKind, target: PluginTarget): boolean {
  const { dialect, capabilities } = target;
  if (!isSafeName(name) || (name.includes(':') && !allowsNestedNames(kind, target))) return false;
  if (kind === 'command' && dialect.layout.lenientSkillDiscovery && `${name}.md`.endsWith(`:${SKILL_FILE}`))
    return false;
  // Output styles and agents are named in their frontmatter, so the name need not be a valid file name.
  const isNamedInFrontmatter = kind === 'output-style' || (kind === 'agent' && !name.includes(':'));
  return (
    (isNamedInFrontmatter || toFileStem(name) !== undefined) && (capabilities.names?.[kind]?.pattern.test(name) ?? true)
  );
}

export function toValidComponentName(
  name: string,
  kind: MarkdownKind,
  sourceKind: MarkdownKind,
  target: PluginTarget,
): string {
  if (isValidComponentName(name, kind, target)) return name;
  return (
    [slugifyName(name, 'any'), slugifyName(name)].find((candidate) => isValidComponentName(candidate, kind, target)) ??
    `${sourceKind}-${computeShortDigest(name)}`
  );
}

export function addPluginPrefix(name: string, kind: MarkdownKind, plugin: Plugin, target: PluginTarget): string {
  return `${slugifyName(plugin.name)}${allowsNestedNames(kind, target) ? ':' : '-'}${name}`.slice(0, 64);
}

/** Returns whether the host lists the components of all plugins under unqualified names. */
function hasSharedNamespace(kind: MarkdownKind, dialect: Dialect): boolean {
  return kind !== 'output-style' && dialect.getQualifiedName(kind, 'a', '') === dialect.getQualifiedName(kind, 'b', '');
}

/** Maps a kind and name to the first two plugins that use it, which suffices to detect a collision for any plugin. */
type NameOwners = Map<string, [first: string, second?: string]>;

const nameOwnersBySource = new WeakMap<EmitOptions['siblings'], Map<Dialect, NameOwners>>();

/** Builds the index once per source and target, so that converting a marketplace takes linear time. */
function indexNameOwners(siblings: EmitOptions['siblings'], target: PluginTarget): NameOwners {
  const byTarget = nameOwnersBySource.get(siblings) ?? new Map<Dialect, NameOwners>();
  const cached = byTarget.get(target.dialect);
  if (cached) return cached;
  const nameOwners: NameOwners = new Map();
  nameOwnersBySource.set(siblings, byTarget.set(target.dialect, nameOwners));
  for (const plugin of siblings.values()) {
    for (const component of listMarkdownComponents(plugin)) {
      const kind = getTargetKind(component, plugin, target.dialect);
      if (!hasSharedNamespace(kind, target.dialect)) continue;
      const key = `${kind} ${component.component.name.toLowerCase()}`;
      const owners = nameOwners.get(key);
      if (!owners) nameOwners.set(key, [plugin.name]);
      else if (owners[0] !== plugin.name) owners[1] ??= plugin.name;
    }
  }
  return nameOwners;
}

/** Returns the reason if `name` collides with a name outside the plugin, as a clause that follows "since". */
export function getNameCollisionReason(
  name: string,
  kind: MarkdownKind,
  plugin: Plugin,
  target: PluginTarget,
  siblings: EmitOptions['siblings'],
): string | undefined {
  const { dialect, capabilities } = target;
  if (!hasSharedNamespace(kind, dialect)) return undefined;
  const lower = name.toLowerCase();
  const reserved =
    kind === 'agent' ? Object.values(dialect.builtinAgents) : (capabilities.names?.[kind]?.reserved ?? []);
  if (reserved.some((word) => word.toLowerCase() === lower)) return `${dialect.title} has its own ${kind} of that name`;
  const otherOwner = indexNameOwners(siblings, target)
    .get(`${kind} ${lower}`)
    ?.find((other) => other !== plugin.name);
  return (
    otherOwner && `\`${otherOwner}\` has that name too, and in ${dialect.title} all plugins share the names of ${kind}s`
  );
}

/** Tracks the names and paths that one plugin uses, ignoring case. Each kind, and `file`, is a separate namespace. */
export class NameAllocator {
  private readonly reserved = new Set<string>();
  private readonly lastNumbers = new Map<string, number>();

  /** Reserves `name`, and returns whether it was available. */
  reserveName(namespace: MarkdownKind | 'file', name: string): boolean {
    const key = `${namespace} ${name.toLowerCase()}`;
    if (this.reserved.has(key)) return false;
    this.reserved.add(key);
    return true;
  }

  /** Reserves and returns the first available candidate, or else the first available numbered name. */
  allocateName(
    namespace: MarkdownKind | 'file',
    candidates: string[],
    formatNumbered: (count: number) => string,
  ): string {
    const available = candidates.find((name) => this.reserveName(namespace, name));
    if (available !== undefined) return available;
    const series = `${namespace} ${formatNumbered(0).toLowerCase()}`;
    let count = (this.lastNumbers.get(series) ?? 1) + 1;
    while (!this.reserveName(namespace, formatNumbered(count))) count++;
    this.lastNumbers.set(series, count);
    return formatNumbered(count);
  }
}
