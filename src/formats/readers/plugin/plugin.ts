import { getBaseName, joinPath, getParentPath, getUnportableReason } from '../../../files/paths.ts';
import type { SourceTree } from '../../../files/tree.ts';
import { forbidsInstallation } from './marketplace-entries.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../../registry.ts';
import { SHIM_DESCRIPTOR } from '../../shim-files.ts';
import { createEmptyPlugin, createFileLocation } from '../../../ir/constructors.ts';
import * as codes from '../../../diagnostics/codes/reading.ts';
import { collectRefusal } from '../../../diagnostics/diagnostic.ts';
import { detectSchemaDialects } from '../detect.ts';
import { listCopiedFiles } from '../collect-files.ts';
import { createDataNode, createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import type { LayoutDialect, LocatedKey } from '../../dialect.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import { ReadCollector, type PluginReadResult } from '../read-result.ts';
import { declaresComponents } from '../../unanalyzed-items.ts';
import { readComponents } from './components.ts';
import { createReadContext, type PluginReadContext } from './context.ts';
import { bindEnvOptions, readEnvOptions, readSchemaOptions } from './env-options.ts';
import { readHookSource } from './hooks.ts';
import { readJsonSources, resolveLocations, type DeclaredLocations } from './locations.ts';
import * as manifests from './manifest.ts';
import { readNativeComponents } from './native-components.ts';
import { addRules, readContextFiles, readRuleFiles } from './rules.ts';

/** A plugin's entry in a marketplace manifest. */
export interface Listing {
  entry: DataNode;
  /** The entry is the plugin's complete definition (`strict: false`). */
  replacesManifest: boolean;
  /** The entry's directory is the marketplace root, whose skills other entries may share. */
  atRoot: boolean;
}

const ROOT_MANIFEST = 'plugin.json';

/** Returns the manifest that the host would read in `root`. */
export function findManifestFile(tree: SourceTree, root: string, { layout }: LayoutDialect): string | undefined {
  return [layout.manifest, ...layout.otherManifests]
    .map((file) => joinPath(root, file))
    .find((file) => tree.isFile(file));
}

function selectLayout(tree: SourceTree, root: string, dialect: LayoutDialect): LayoutDialect {
  const { standardExtension } = dialect.layout;
  const manifest = joinPath(root, ROOT_MANIFEST);
  if (!standardExtension || !tree.isFile(manifest)) return dialect;
  const isStandard = collectRefusal([], () => detectSchemaDialects(tree.readText(manifest)).length > 0);
  const layout = { ...dialect.layout, manifest: ROOT_MANIFEST, locations: standardExtension.locations };
  return isStandard ? { ...dialect, layout } : dialect;
}

export function readLayoutPlugin(
  tree: SourceTree,
  root: string,
  dialect: LayoutDialect,
  listing?: Listing,
  { files = true, skipsMarkdown }: { files?: boolean; skipsMarkdown?: boolean } = {},
): PluginReadResult {
  const collector = new ReadCollector(tree);
  const plugin = {
    ...createEmptyPlugin(getBaseName(root) || tree.name, dialect.format, createFileLocation(root || '.')),
    root,
  };
  const context = { ...createReadContext(plugin, selectLayout(tree, root, dialect), collector), skipsMarkdown };
  collector.tryRead(() => {
    readDefinition(context, listing);
    // The shim's descriptor is needed to read its hooks back.
    const directory = files ? root : joinPath(root, getParentPath(SHIM_DESCRIPTOR));
    plugin.files = listCopiedFiles({ root, directory, definitions: context.definitions }, collector);
  });
  return collector.buildResult(plugin);
}

function readDefinition(context: PluginReadContext, listing: Listing | undefined): void {
  const { plugin, dialect } = context;
  const keys = manifests.getManifestKeys(dialect);
  const manifest = openManifest(context, listing);
  const members = new Map(manifest?.members);
  members.delete('$schema');
  const entryLocations = new Map<string, DataNode>();
  listing?.entry.members?.forEach((data, key) => {
    // Skips keys that belong to the marketplace entry itself, such as `source`.
    if (!keys.includes(key) && !declaresComponents({ key, value: data.value })) return;
    if (key in dialect.layout.locations) entryLocations.set(key, data);
    else if (listing.replacesManifest || !members.has(key) || key === 'defaultEnabled') members.set(key, data);
  });
  const policy = listing?.entry.members?.get('policy');
  if (policy && forbidsInstallation(policy.value)) members.set('defaultEnabled', createDataNode(false, policy.place));
  const place = manifest?.place ?? listing?.entry.place ?? plugin.manifest.place;
  const schemaOptions = readSchemaOptions(members, context);
  if (schemaOptions.length > 0) members.delete(dialect.layout.schemaOptionsKey ?? '');
  const definition = createObjectNode(members, place);
  const fields = new FieldReader(definition, context, keys);

  readName(fields, manifest, context);
  const metadata = manifests.readMetadata(fields, context);
  const options = [...manifests.readOptions(fields, context), ...readEnvOptions(fields, context), ...schemaOptions];
  plugin.options = [...options, ...manifests.readChannelOptions(definition, options, context)];
  plugin.dependencies = manifests.readDependencies(fields, context);
  plugin.persistentData = manifests.readPersistentData(fields, context);
  const getDeclared = (key: LocatedKey): DeclaredLocations => {
    const [inManifest, inEntry] = [fields.readAny(key), entryLocations.get(key)];
    const values = [inManifest, inEntry].filter((data) => data !== undefined);
    // Entries that share the marketplace's root each list their own skills; beside a manifest, an entry only adds.
    if (inEntry && key === 'skills' && listing?.atRoot) return { values, effect: 'replaces' };
    return manifest && !inManifest ? { values, effect: 'adds' } : { values };
  };
  readComponents((key) => resolveLocations(key, getDeclared(key), context), context);
  const { ruleFiles, contextFiles } = dialect.layout;
  if (contextFiles) addRules(readContextFiles(fields.readAny(contextFiles.manifestKey), context), context);
  if (ruleFiles)
    addRules(
      readRuleFiles(resolveLocations('rules', getDeclared('rules'), context).paths, ruleFiles, context),
      context,
    );
  bindEnvOptions(context);
  readBinAndSettings(fields, context);
  plugin.manifest = { ...metadata, ...fields.collectMetadata() };
  readVendorHooks(manifest, context);
  readNativeComponents(definition, context);
}

function openManifest(
  { tree, dialect, plugin, collector, diagnostics }: PluginReadContext,
  listing?: Listing,
): DataNode | undefined {
  const { manifest, manifestRequired, manifestSchema } = dialect.layout;
  const diagnosticArgs = { manifest, host: dialect.title };
  const manifestFile = findManifestFile(tree, plugin.root, dialect);
  const misplaced = joinPath(plugin.root, ROOT_MANIFEST);
  if (!manifestFile && manifestRequired && !listing?.replacesManifest)
    diagnostics.push(codes.manifestMissing(plugin.manifest.place, diagnosticArgs));
  if (!manifestFile && !tree.isFile(misplaced)) return undefined;

  const data = collector.readJson(manifestFile ?? misplaced);
  if (!data) return undefined;
  if (!data.members)
    collector.refuse(codes.fieldType(data.place, { field: getBaseName(manifest), expected: 'an object' }));
  const schema = data.members?.get('$schema');
  if (manifestSchema && schema?.value !== manifestSchema) {
    const rawValue = typeof schema?.value === 'string' ? schema.value : undefined;
    const diagnostic = codes.schemaUnknown(schema?.place ?? data.place, { actual: rawValue, expected: manifestSchema });
    if (rawValue) collector.refuse(diagnostic);
    else diagnostics.push(diagnostic);
  }
  if (manifestFile) return data;
  diagnostics.push(codes.manifestMisplaced(data.place, diagnosticArgs));
  return createObjectNode(
    new Map([...(data.members ?? [])].filter(([key]) => manifests.METADATA_KEYS.includes(key))),
    data.place,
  );
}

function readName(
  fields: FieldReader,
  manifest: DataNode | undefined,
  { plugin, dialect, collector, diagnostics }: PluginReadContext,
): void {
  const rawValue = fields.readString('name');
  if (manifest?.members && !manifest.members.get('name')?.value) {
    diagnostics.push(codes.fieldMissing(manifest.place, { field: 'name', owner: 'The manifest' }));
  }
  const name = rawValue || plugin.name;
  const place = fields.places.name ?? plugin.manifest.place;
  plugin.name = name;
  if (name.includes('/') || getUnportableReason(name)) {
    collector.refuse(codes.nameInvalid(place, { name, rule: 'cannot be the name of a directory' }));
  } else if (rawValue && !dialect.layout.namePattern.test(name)) {
    diagnostics.push(
      codes.nameInvalid(place, {
        name,
        rule: `does not match ${dialect.title}'s ${dialect.layout.namePattern.source}`,
      }),
    );
  }
}

/** Reads hooks from a vendor extension of a format without hooks, using that vendor's dialect. */
function readVendorHooks(manifest: DataNode | undefined, context: PluginReadContext): void {
  const { namespace = '', host } = HOSTS[context.dialect.format].protocol.quirks.extension ?? {};
  const dialect = LAYOUT_DIALECTS.find(({ format }) => format === host);
  const getDeclared = manifest?.members?.get('extensions')?.members?.get(namespace)?.members?.get('hooks');
  if (!dialect || !getDeclared) return;
  const vendorContext = { ...context, dialect };
  const sources = readJsonSources(
    resolveLocations('hooks', { values: [getDeclared], hasNoDefault: true }, vendorContext),
    context,
  );
  context.plugin.hooks = sources.flatMap((source) => readHookSource(source, vendorContext));
}

function readBinAndSettings(fields: FieldReader, context: PluginReadContext): void {
  const { tree, dialect, plugin, collector, definitions } = context;
  const { bin, settingsFile } = dialect.layout;
  const programs = bin ? tree.listEntries(joinPath(plugin.root, 'bin')) : [];
  plugin.bin = programs.filter(({ kind, name }) => kind === 'file' && !name.startsWith('.')).map(({ name }) => name);

  const file = settingsFile && joinPath(plugin.root, settingsFile);
  const getDeclared = fields.readAny('settings');
  const hasFile = file !== undefined && tree.isFile(file);
  if (hasFile) definitions.add(file);
  plugin.settings = manifests.readSettings(
    hasFile ? collector.readComponent(() => collector.readJson(file)) : getDeclared,
    context,
  );
}
