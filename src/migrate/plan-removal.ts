import fs from 'node:fs';
import path from 'node:path';
import { computeDigest } from '../files/digest.ts';
import { isUnder, getParentPath } from '../files/paths.ts';
import { listExistingPaths, parseSettings } from '../formats/readers/project/detect.ts';
import { SCRIPT_EXTENSION } from '../formats/readers/project/file-kinds.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Removal } from './backup.ts';
import type { PackagedPlugin } from '../transforms/packaging/package.ts';
import { getLocationKey } from '../transforms/packaging/relocation-risks.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { originalKept } from '../diagnostics/codes/migration.ts';
import {
  memoryStays,
  permissionsStay,
  settingsStay,
  skillSwitchedOff,
  toolSwitchedOff,
} from '../diagnostics/codes/standalone.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listInventory, listRunnableComponents, type InventoryItem } from '../ir/inventory.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Agent, Format, Instruction, SourceLocation } from '../ir/types.ts';
import { ComponentIndex } from './component-index.ts';
import { findExternalRestrictions, findGuardRestrictions } from './external-restrictions.ts';
import type { MigrationContext } from './external-settings.ts';
import { createKeepReasonFinder, findMemoryIncludes } from './kept-components.ts';
import { listProjectFiles, readSmallTextFile } from './project-files.ts';
import { UseFinder, type Uses } from './remaining-uses.ts';
import { planSettingsEdits, readRemainingSettings } from './settings-edits.ts';

export interface RemovalPlan {
  removals: Removal[];
  /** The components that remain in the project, as `kind name`. */
  kept: string[];
  diagnostics: Diagnostic[];
}

export interface WrittenOutput {
  to: Format;
  /** In the order of the plugin's inventory. */
  components: readonly ComponentReport[];
  /** The digests of the output files. Undefined in a dry run. */
  digests?: ReadonlySet<string>;
  /** The real path of the output. */
  outputDirectory: string;
}

export function getComponentKey({ kind, name }: Pick<InventoryItem, 'kind' | 'name'>): string {
  return `${kind} ${name}`;
}

/** Plans the removal of the project's originals that the plugin replaces. */
export function planRemoval(context: MigrationContext, packaged: PackagedPlugin, output: WrittenOutput): RemovalPlan {
  const { plugin, tree, origins } = packaged;
  const { directory, home, isHome, externalSettings } = context;
  const inventory = listInventory(plugin);
  const index = new ComponentIndex(plugin, inventory);
  const originals = new Originals(packaged, inventory);

  const getKeepReason = createKeepReasonFinder(packaged, output.to);
  for (const [position, item] of inventory.entries()) {
    const reason = getKeepReason(item, output.components[position]);
    if (reason) originals.keepComponents([item], reason);
  }
  for (const { bareName } of packaged.risks)
    if (bareName)
      originals.keepComponents(index.find(bareName.kind, bareName.oldName), 'a hook tests for it by this name');
  const restrictions = findExternalRestrictions(packaged, index, externalSettings, home);
  const localRestrictions = parseLocalSettings(packaged).flatMap((data) =>
    findGuardRestrictions(data, index, { home, projectDirectory: directory }),
  );
  for (const restriction of [...restrictions, ...localRestrictions]) {
    originals.keepComponents(restriction.components, `${restriction.diagnostic.file} restricts it by this name`);
    if (localRestrictions.includes(restriction)) originals.diagnostics.push(restriction.diagnostic);
  }
  for (const file of listUnmigratedPaths(packaged)) originals.keepFiles(file);
  for (const { path: pluginPath, role, content } of plugin.files) {
    const origin = origins.get(pluginPath) ?? '';
    if (role === 'asset' && output.digests?.has(computeDigest(content.bytes)) === false && tree.isFile(origin))
      originals.keepFiles(origin, 'the plugin does not contain it');
  }
  const finder = new UseFinder(packaged, index, inventory, [...originals.files]);
  keepUsedOriginals(originals, finder, context, packaged, output);

  // A rule of one project must not spread to all projects, so a home directory gets none.
  const addedRules = isHome ? [] : restrictions.flatMap(({ rule }) => rule ?? []);
  const { diagnostics } = originals;
  const edits = planSettingsEdits(
    packaged,
    { entries: originals.listEntries(), addedRules, to: output.to },
    diagnostics,
  );
  // Settings are edited first, so that no hook is ever left without its script.
  const removals = [...edits, ...planDeletions(directory, packaged, originals.files)];
  return { removals, kept: [...originals.keptComponents].map(getComponentKey), diagnostics };
}

/** The migrated files and settings entries that are still to be removed. */
class Originals {
  readonly files: Set<string>;
  readonly keptComponents = new Set<InventoryItem>();
  /** The files that were removed from `files`, in order. */
  readonly keptFiles = new Set<string>();
  readonly diagnostics: Diagnostic[] = [];
  private readonly entries = new Map<string, SourceLocation>();
  private readonly filesBelow = new Map<string, string[]>();
  private readonly definitions: Map<string, InventoryItem[]>;

  constructor({ plugin, tree, origins }: PackagedPlugin, inventory: readonly InventoryItem[]) {
    const copied = plugin.files.flatMap((file) => origins.get(file.path) ?? []);
    const files = new Set(copied.filter((file) => isUnder(plugin.root, file) && tree.isFile(file)));
    for (const { place } of inventory) {
      if (/\.jsonc?$/.test(place.file) && !files.has(place.file)) this.entries.set(getLocationKey(place), place);
      else if (isUnder(plugin.root, place.file)) files.add(place.file);
    }
    for (const file of files)
      for (let path = file; path; path = getParentPath(path)) this.filesBelow.getOrInsert(path, []).push(file);
    this.files = files;
    this.definitions = Map.groupBy(inventory, ({ place }) => place.file);
  }

  listEntries(): SourceLocation[] {
    return [...this.entries.values()];
  }

  /** Whether `path` is, or contains, a file that is still to be removed. */
  isRemoved(path: string): boolean {
    return this.filesBelow.get(path)?.some((file) => this.files.has(file)) === true;
  }

  isDefinition(file: string): boolean {
    return this.definitions.has(file);
  }

  keepComponents(items: readonly InventoryItem[], reason: string): void {
    for (const item of items.filter((candidate) => !this.keptComponents.has(candidate))) {
      const { kind, place } = item;
      this.keptComponents.add(item);
      this.diagnostics.push(
        originalKept(place, { component: `${kind === 'mcp' ? 'MCP server' : kind} \`${item.name}\``, reason }),
      );
      this.entries.delete(getLocationKey(place));
      this.takeFiles(kind === 'skill' ? getParentPath(place.file) : place.file);
    }
  }

  /** Keeps the file or directory `path` with the components that it defines. Without `reason`, nothing is reported. */
  keepFiles(path: string, reason?: string): void {
    const files = this.takeFiles(path);
    if (!reason) return;
    for (const file of files) this.keepComponents(this.definitions.get(file) ?? [], reason);
    if (files.some((file) => !this.isDefinition(file)))
      this.diagnostics.push(originalKept(createFileLocation(path), { component: 'original', reason }));
  }

  private takeFiles(path: string): string[] {
    const files = (this.filesBelow.get(path)?.splice(0) ?? []).filter((file) => this.files.delete(file));
    for (const file of files) this.keptFiles.add(file);
    return files;
  }
}

/** Keeps what the remaining files use. Each original that is kept may use others, so this runs to a fixed point. */
function keepUsedOriginals(
  originals: Originals,
  finder: UseFinder,
  { directory, isHome, externalSettings }: MigrationContext,
  packaged: PackagedPlugin,
  { outputDirectory }: WrittenOutput,
): void {
  const { plugin } = packaged;
  const keepUses = ({ paths, components }: Uses, referrer: string): void => {
    const reason = `${referrer} uses it`;
    originals.keepComponents(components, reason);
    for (const { path: used, isLoaded } of paths) {
      if (!isUnder(plugin.root, used) || (!isLoaded && originals.isDefinition(used))) continue;
      for (const kept of finder.expandPath(used, isLoaded)) originals.keepFiles(kept, reason);
    }
  };
  const keepPaths = (paths: string[], referrer: string): void =>
    keepUses({ paths: paths.map((used) => ({ path: used, isLoaded: false })), components: [] }, referrer);
  keepPaths([...packaged.stillUsed, ...packaged.globbed], 'a script or a hook');
  keepPaths([...findMemoryIncludes(packaged)], 'a memory file');
  // The text of a rule is not rewritten, so it still names the project's files.
  for (const { name, text } of plugin.rules ?? []) keepUses(finder.findInFile(`${name}.md`, text), `the rule ${name}`);
  for (const { data } of externalSettings)
    keepUses(finder.findInFile(data.place.file, JSON.stringify(data.value)), data.place.file);

  const { files, links } = listProjectFiles({ directory, root: plugin.root, isHome, outputDirectory });
  for (const { link, target } of links) {
    if (isUnder(plugin.root, target) && !originals.isRemoved(link))
      originals.keepFiles(target, `the link ${link} points to it`);
  }
  const componentsByValue = new Map<unknown, Agent | Instruction>(
    listRunnableComponents(plugin).map((part) => [part, part]),
  );
  const searched = new Set<string | InventoryItem>();
  const searchFile = (file: string, text = readSmallTextFile(path.join(directory, file))): void => {
    searched.add(file);
    keepUses(finder.findInFile(file, text), file);
  };
  let searchedEntryCount = -1;
  for (let previousSize = -1; previousSize < originals.keptFiles.size + originals.keptComponents.size;) {
    previousSize = originals.keptFiles.size + originals.keptComponents.size;
    const entries = originals.listEntries();
    if (entries.length !== searchedEntryCount)
      for (const [file, text] of readRemainingSettings(packaged, entries)) searchFile(file, text);
    searchedEntryCount = entries.length;
    for (const file of files) if (!searched.has(file) && !originals.files.has(file)) searchFile(file);
    for (const item of originals.keptComponents) {
      if (searched.has(item)) continue;
      searched.add(item);
      const part = componentsByValue.get(item.component);
      if (part) originals.keepComponents(finder.findInComponent(part), `the ${getComponentKey(item)} uses it`);
      // A module may import any neighbouring file.
      if (SCRIPT_EXTENSION.test(item.place.file)) keepPaths([plugin.root], item.place.file);
    }
  }
}

/** Parses the personal settings files, unless their hooks were migrated. */
function parseLocalSettings({ plugin, tree }: PackagedPlugin): ReturnType<typeof parseSettings>[] {
  const layout = HOSTS[plugin.format].project;
  return (layout ? listExistingPaths(tree, layout, [layout.localSettings]) : [])
    .filter((file) => tree.isFile(file) && !plugin.hooks.some(({ place }) => place.file === file))
    .flatMap((file) => collectRefusal([], () => parseSettings(tree, file)) ?? []);
}

function listUnmigratedPaths({ diagnostics }: PackagedPlugin): string[] {
  const unmigratedCodes = [memoryStays, permissionsStay, settingsStay, skillSwitchedOff, toolSwitchedOff].map(
    ({ code }) => code,
  );
  return diagnostics
    .filter(({ code }) => unmigratedCodes.includes(code))
    .map(({ file }) => file.replace(/\/SKILL\.md$/i, ''));
}

/** A file reached through a symlink belongs to the link's target, so only the symlink is deleted. */
function planDeletions(directory: string, { plugin, tree }: PackagedPlugin, files: ReadonlySet<string>): Removal[] {
  const links = new Set<string>();
  const removals = [...files].flatMap((file): Removal[] => {
    let link: string | undefined;
    for (let ancestor = file; ancestor !== plugin.root; ancestor = getParentPath(ancestor)) {
      if (fs.lstatSync(path.join(directory, ancestor)).isSymbolicLink()) link = ancestor;
    }
    if (link !== undefined) links.add(link);
    return link === undefined ? [{ path: file, before: tree.getContent(file).bytes }] : [];
  });
  const unusedLinks = [...links].filter((link) => tree.walkFiles(link).every((file) => files.has(file)));
  return [...unusedLinks.map((link) => ({ path: link })), ...removals];
}
