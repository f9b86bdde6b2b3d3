// Lays out one plugin's ordinary plan in the repository: around the source's files, or as a self-contained copy.
import { loadedUnported, portOverridden, skillShadowed } from '../diagnostics/codes/build.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { EmitOptions, Plan } from '../emitters/emitter.ts';
import { resolvePlacements } from '../emitters/plugin/placement.ts';
import type { PluginTarget } from '../emitters/plugin/port-context.ts';
import { BUILD_DIRECTORY } from '../files/generated-files.ts';
import { joinPath } from '../files/paths.ts';
import type { GeneratedFile } from '../formats/publishing.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { listInventory, type InventoryItem } from '../ir/inventory.ts';
import { asString, mergePatch, parseObject } from '../ir/json.ts';
import { createJsonFile, decodeContent, type ComponentReport } from '../ir/plan.ts';
import type { PluginOverrides } from '../validate/build-config.ts';
import type { MarketplaceConflict } from './marketplaces.ts';
import { applyComponentOverrides } from './overrides.ts';
import { omitRepositoryFiles } from './repository-files.ts';
import { sharePlugin } from './share-plugin.ts';
import { isProgram, readSourceFile, type Conflict, type SharedRoot } from './shared-root.ts';
import { isInstallable, type BuildSource } from './source.ts';

export interface AcceptedPlan {
  read: PluginReadResult;
  plan: Plan;
  overrides: PluginOverrides;
}

export interface PluginLayout {
  /** The plugin's name on the target. */
  name: string;
  /** The directory that the target installs, relative to the repository root. */
  directory: string;
  isSelfContained: boolean;
  /** Why the plugin is copied, unless the configuration asks for that. */
  copyReason?: string;
  files: GeneratedFile[];
  components: ComponentReport[];
  diagnostics: Diagnostic[];
}

export interface LayoutContext extends PluginTarget {
  source: BuildSource;
  siblings: EmitOptions['siblings'];
  marketplaceFiles: readonly string[];
  marketplaceConflict?: MarketplaceConflict;
}

function findSourceConflict(read: PluginReadResult, context: LayoutContext): Conflict {
  const { source, dialect, marketplaceFiles, marketplaceConflict } = context;
  if (!isInstallable(read) || !HOSTS[read.plugin.format].dialect.layout)
    return 'the source is not a plugin directory with a manifest';
  if (source.reads.some((other) => other !== read && other.plugin.root === read.plugin.root))
    return 'several plugins have the same directory, which can hold only one manifest';
  if (marketplaceConflict?.listsSource === false)
    return `its marketplace manifest and \`${marketplaceConflict.file}\` cannot both be at the root`;
  const preceding = HOSTS[dialect.format].publishing?.precedingManifests?.find(
    (path) => readSourceFile(read, path) ?? marketplaceFiles.includes(joinPath(read.plugin.root, path)),
  );
  return preceding && `it would read \`${preceding}\` instead of its own manifest`;
}

type Report = Pick<Plan, 'components' | 'diagnostics'>;

/**
 * Corrects the report of the ordinary plan. A component that the target loads without its port is `partial`, and loses
 * the port's diagnostics. A shadowed skill has another name.
 */
function reportSharedRoot({ plugin, dialect, unported, shadowedSkills }: SharedRoot, plan: Report): Report {
  if (unported.length + shadowedSkills.length === 0) return plan;
  const unportedComponents = new Set(unported.flatMap((item) => item.components));
  const unportedFiles = new Set(unported.map(({ file }) => file));
  const inventory = listInventory(plugin);
  const args = { host: dialect.title, format: dialect.format };
  const correctRow = (row: ComponentReport, item: InventoryItem | undefined): ComponentReport => {
    const shadowed = shadowedSkills.find(({ component }) => component === item?.component);
    if (shadowed)
      return { ...row, as: shadowed.name, fate: 'partial', codes: [...(row.codes ?? []), skillShadowed.code] };
    if (!item || !unportedComponents.has(item.component)) return row;
    const as =
      row.as && item.kind !== 'hook'
        ? dialect.getQualifiedName(item.kind as 'command', plugin.name, item.name)
        : row.as;
    return { kind: row.kind, name: row.name, as, fate: 'partial', codes: [loadedUnported.code] };
  };
  const addedDiagnostics = [
    ...[...unportedFiles].map((file) => loadedUnported(createFileLocation(file), args)),
    ...shadowedSkills.map(({ component, name }) => skillShadowed(component.place, { ...args, name })),
  ];
  return {
    components: plan.components.map((row, index) => correctRow(row, inventory[index])),
    diagnostics: [
      ...plan.diagnostics.filter(({ file }) => !unportedFiles.has(file)),
      ...addedDiagnostics.map((diagnostic) => ({ ...diagnostic, plugin: plugin.name })),
    ],
  };
}

export function layOutPlugin({ read, plan, overrides }: AcceptedPlan, context: LayoutContext): PluginLayout {
  const { plugin, tree } = read;
  const { source, dialect, siblings, marketplaceConflict } = context;
  const { format, layout, title } = dialect;
  const placements = resolvePlacements(plugin, context, siblings);
  const plannedManifest = plan.files.find(({ path }) => path === layout.manifest);
  const manifest = (plannedManifest && parseObject(decodeContent(plannedManifest.content))) ?? {};
  const publishing = HOSTS[format].publishing ?? {};
  const manifestPaths = [layout.manifest, ...layout.marketplaceFiles, ...(publishing.precedingManifests ?? [])];
  const files = applyComponentOverrides(plan.files, placements, overrides, dialect).filter(
    ({ path }) => !manifestPaths.includes(path),
  );
  const { manifest: patch = {}, selfContained } = overrides;
  const name = asString(patch.name) ?? plan.name ?? plugin.name;
  const origin = plugin.manifest.place.file;
  const overrideWarnings = Object.keys(layout.locations)
    .filter((key) => Object.hasOwn(patch, key))
    .map((key) => ({
      ...portOverridden(source.config.locate('overrides', format, 'manifest', key), { host: title, key }),
      plugin: plugin.name,
    }));
  const neededFiles = omitRepositoryFiles(files, plugin);
  const root: SharedRoot = {
    plugin,
    name,
    tree,
    dialect,
    placements,
    publishing,
    directory: joinPath(BUILD_DIRECTORY, format),
    allowsUnported: selfContained === false || marketplaceConflict?.listsSource === true,
    manifestOverrides: patch,
    portedFiles: new Map([...plan.files, ...files].map(({ path, content }) => [path, content])),
    pending: new Map(neededFiles.map(({ path, content }) => [path, content])),
    handledPaths: new Set(),
    manifest: { ...manifest },
    generated: [],
    unported: [],
    shadowedSkills: [],
  };
  const copyReason = selfContained ? undefined : (findSourceConflict(read, context) ?? sharePlugin(root));
  const isSelfContained = selfContained === true || copyReason !== undefined;
  const copyDirectory =
    source.reads.length > 1 ? `${root.directory}/plugins/${plan.name ?? plugin.name}` : root.directory;
  const directory = isSelfContained ? copyDirectory : plugin.root;
  const manifestFile = createJsonFile(layout.manifest, mergePatch(isSelfContained ? manifest : root.manifest, patch));
  const getOrigin = (path: string): string | undefined =>
    placements.find((placement) => placement.path === path)?.component.place.file ??
    (tree.isFile(joinPath(plugin.root, path)) ? joinPath(plugin.root, path) : isProgram(path) ? undefined : origin);
  const generated = isSelfContained
    ? neededFiles.map(({ path, content }) => ({ path, content, origin: getOrigin(path) }))
    : root.generated;
  const { components, diagnostics } = isSelfContained ? plan : reportSharedRoot(root, plan);
  return {
    name,
    directory,
    isSelfContained,
    copyReason,
    files: [{ ...manifestFile, origin }, ...generated].map((file) => ({
      ...file,
      path: joinPath(directory, file.path),
    })),
    components,
    diagnostics: [...diagnostics, ...overrideWarnings],
  };
}
