// Converts hand-written manifests of other hosts to overrides, so that a build keeps what they say.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { fieldNotAdopted } from '../diagnostics/codes/build.ts';
import { fieldType } from '../diagnostics/codes/reading.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { openFileContent } from '../files/disk.ts';
import { BUILD_DIRECTORY, readBuildReceipts } from '../files/generated-files.ts';
import { OutputDirectory } from '../files/output-directory.ts';
import { getBaseName, joinPath, normalizeTreePath } from '../files/paths.ts';
import { writeOutput } from '../files/writer.ts';
import type { Layout, LocatedKey } from '../formats/dialect.ts';
import type { GeneratedFile } from '../formats/publishing.ts';
import { HOSTS } from '../formats/registry.ts';
import { ROOT_MANIFEST } from '../formats/root-manifest.ts';
import { isObject, mergePatch, parseObject } from '../ir/json.ts';
import { decodeContent } from '../ir/plan.ts';
import type { Format, Json, JsonObject } from '../ir/types.ts';
import type { DataNode } from '../syntax/data-node.ts';
import { parseJson } from '../syntax/json.ts';
import { createOwner } from './build.ts';
import type { TargetPlan } from './plan-target.ts';
import type { BuildSource } from './source.ts';

interface Adoption {
  overrides: JsonObject;
  /** The hand-written files that the build will replace, with their present content. */
  files: GeneratedFile[];
}

/** Lists the hand-written manifests of `format`: each plugin's, and the marketplace's with no plugin name. */
export function findHandWrittenFiles(
  { reads, tree, marketplace }: BuildSource,
  format: Format,
): { file: string; plugin?: string }[] {
  const { layout } = HOSTS[format].dialect;
  if (!layout || layout.manifest === ROOT_MANIFEST) return [];
  const sourceFiles = new Set([marketplace.place.file, ...reads.map(({ plugin }) => plugin.manifest.place.file)]);
  return [
    ...reads.map(({ plugin }) => ({ file: joinPath(plugin.root, layout.manifest), plugin: plugin.name })),
    ...layout.marketplaceFiles.slice(0, 1).map((file) => ({ file })),
  ].filter(({ file }) => tree.isFile(file) && !sourceFiles.has(file));
}

/** Returns the members of `actual` that `generated` does not have with the same value. */
function computePatch(actual: JsonObject, generated: JsonObject): JsonObject {
  const entries = Object.entries(actual).flatMap(([key, value]): [string, Json][] => {
    const other = Object.hasOwn(generated, key) ? generated[key] : undefined;
    if (isDeepStrictEqual(value, other)) return [];
    if (!isObject(value) || !isObject(other)) return [[key, value]];
    const patch = computePatch(value, other);
    return Object.keys(patch).length > 0 ? [[key, patch]] : [];
  });
  return Object.fromEntries(entries);
}

/** An override would pin a version, or point the host at files that are not ported. */
function isDerivedField(key: string, value: Json, { locations }: Layout): boolean {
  const defaults = Object.hasOwn(locations, key) ? locations[key as LocatedKey]?.defaults : undefined;
  const isDefaultPath = (item: Json): boolean =>
    typeof item === 'string' && defaults?.includes(normalizeTreePath(item) ?? '') === true;
  return (
    key === 'version' || (defaults !== undefined && [value].flat().length > 0 && [value].flat().every(isDefaultPath))
  );
}

function computeOverrides(
  node: DataNode,
  generated: JsonObject,
  layout: Layout,
  diagnostics: Diagnostic[],
): JsonObject {
  const entries = Object.entries(computePatch(node.value as JsonObject, generated)).filter(([field, value]) => {
    if (!isDerivedField(field, value, layout)) return true;
    diagnostics.push(
      fieldNotAdopted(node.members?.get(field)?.place ?? node.place, { field, value: JSON.stringify(value) }),
    );
    return false;
  });
  return Object.fromEntries(entries);
}

function computeMarketplaceOverrides(
  node: DataNode,
  generated: JsonObject,
  { layout, plugins }: { layout: Layout; plugins: readonly { name: string }[] },
  diagnostics: Diagnostic[],
): JsonObject {
  const { plugins: _, ...fields } = computeOverrides(node, generated, layout, diagnostics);
  const generatedEntries = new Map(
    [generated.plugins ?? []]
      .flat()
      .filter(isObject)
      .map((entry) => [entry.name, entry]),
  );
  const entries = (node.members?.get('plugins')?.items ?? []).flatMap((item): JsonObject[] => {
    if (!isObject(item.value)) return [];
    const { name = '' } = item.value;
    const generatedEntry = generatedEntries.get(name);
    const isSourcePlugin = plugins.some((plugin) => plugin.name === name);
    if (!generatedEntry && !isSourcePlugin) return [item.value];
    // The build decides which directory the entry points to.
    const { source: _source, ...patch } = computeOverrides(item, generatedEntry ?? { name }, layout, diagnostics);
    return Object.keys(patch).length > 0 ? [{ name, ...patch }] : [];
  });
  return { ...fields, ...(entries.length > 0 && { plugins: entries }) };
}

/** Compares the hand-written manifests of a target with those of `plan`. Throws a `Refusal` if one is not a JSON object. */
function adoptTarget(source: BuildSource, plan: TargetPlan, diagnostics: Diagnostic[]): Adoption {
  const { tree, reads } = source;
  const { layout } = HOSTS[plan.to].dialect;
  const plannedFiles = new Map(plan.files.map((file) => [file.path, file]));
  const readPlannedJson = (file: string): JsonObject => {
    const planned = plannedFiles.get(file);
    return (planned && parseObject(decodeContent(planned.content))) ?? {};
  };
  const overrides: JsonObject = {};
  const pluginOverrides = new Map<string, JsonObject>();
  const files: GeneratedFile[] = [];
  for (const { file, plugin } of findHandWrittenFiles(source, plan.to)) {
    const directory = plan.plugins.find(({ name }) => name === plugin)?.directory;
    if (!layout || (plugin !== undefined && directory === undefined)) continue;
    const node = parseJson(tree.readText(file), file);
    if (!node.members) throw new Refusal(fieldType(node.place, { field: getBaseName(file), expected: 'an object' }));
    const patch =
      directory === undefined
        ? computeMarketplaceOverrides(node, readPlannedJson(file), { layout, plugins: plan.plugins }, diagnostics)
        : computeOverrides(node, readPlannedJson(joinPath(directory, layout.manifest)), layout, diagnostics);
    // Users may install from a file that the build does not replace, so it remains the maintainer's.
    if (plannedFiles.has(file)) files.push({ path: file, content: tree.getContent(file) });
    if (Object.keys(patch).length === 0) continue;
    if (plugin === undefined) overrides.marketplace = patch;
    else if (reads.length === 1) overrides.manifest = patch;
    else pluginOverrides.set(plugin, { manifest: patch });
  }
  if (pluginOverrides.size > 0) overrides.plugins = Object.fromEntries(pluginOverrides);
  return { overrides, files };
}

/**
 * Returns the configuration's `overrides` with the fields of the hand-written manifests, unless there are none, and the
 * manifests that the next build may therefore replace.
 */
export function adoptManifests(
  source: BuildSource,
  plans: readonly TargetPlan[],
  diagnostics: Diagnostic[],
): { overrides?: JsonObject; manifests: Map<Format, GeneratedFile[]> } {
  const configured = (source.config.overrides ?? {}) as Record<string, JsonObject>;
  const manifests = new Map<Format, GeneratedFile[]>();
  let overrides: JsonObject | undefined;
  for (const plan of plans) {
    const adoption = adoptTarget(source, plan, diagnostics);
    const merged = mergePatch(adoption.overrides, configured[plan.to] ?? {}, { keepsNull: true });
    if (Object.keys(adoption.overrides).length > 0) overrides = { ...(overrides ?? configured), [plan.to]: merged };
    // If an existing override contradicts a manifest, the next build reports that file instead of replacing it.
    const hasEveryField = Object.keys(computePatch(adoption.overrides, merged)).length === 0;
    if (hasEveryField && adoption.files.length > 0) manifests.set(plan.to, adoption.files);
  }
  return { overrides, manifests };
}

/** Adds `manifests` to the receipts of their targets, and changes no other file. Returns the writer's conflicts. */
export async function recordManifests(
  directory: string,
  manifests: ReadonlyMap<Format, GeneratedFile[]>,
): Promise<Diagnostic[]> {
  if (manifests.size === 0) return [];
  const receipts = readBuildReceipts(directory);
  const disk = new OutputDirectory(directory, true);
  const owners = [...manifests].map(([to, files]) => {
    // A new receipt replaces the old one. It omits an edited file, which the next build would otherwise overwrite.
    const unedited = receipts
      .filter(({ format }) => format === to)
      .flatMap((receipt) => Object.entries(receipt.files))
      .filter(([file, digest]) => disk.inspectFile(file)?.matchesDigest(digest))
      .map(([file]) => ({ path: file, shared: true, content: openFileContent(path.join(directory, file)) }));
    return createOwner(to, [...files, ...unedited]);
  });
  const groups = [{ root: '', stateParent: BUILD_DIRECTORY, owners }];
  return (await writeOutput(directory, groups, { force: true, isReleased: () => true })).conflicts;
}
