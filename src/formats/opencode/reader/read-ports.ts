// Reads plugport's OpenCode output back into the original plugins, including later edits.
import { getBaseName, normalizeTreePath, joinPath, getParentPath } from '../../../files/paths.ts';
import type { SourceTree } from '../../../files/tree.ts';
import { getCodeEntries } from '../../code/ported-code.ts';
import { HOSTS } from '../../registry.ts';
import { createEmptyPlugin, createFileLocation } from '../../../ir/constructors.ts';
import { descriptorUnreadable } from '../../../diagnostics/codes/opencode-sources.ts';
import { pathMissing } from '../../../diagnostics/codes/reading.ts';
import { collectAsyncRefusal, Refusal, type Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { listPromptComponents } from '../../../ir/inventory.ts';
import type { Plugin, PluginFile } from '../../../ir/types.ts';
import { listCopiedFiles } from '../../readers/collect-files.ts';
import type { MarkdownKind } from '../../dialect.ts';
import type { MarkdownFile } from '../../../syntax/frontmatter/markdown.ts';
import { parseJson } from '../../../syntax/json.ts';
import { parsePrompt } from '../../../syntax/parse-prompt.ts';
import { ReadCollector, type PluginReadResult } from '../../readers/read-result.ts';
import { getLoaderPath } from '../names.ts';
import { parseDescriptorValue } from './parse-descriptor-value.ts';
import * as layout from '../descriptor.ts';
import { LINK_FILE, BRIDGE_DIRECTORY } from '../detect.ts';
import { opencode } from '../dialect.ts';
import { readYamlOrTableMarkdown } from './documents.ts';
import { applyFrontmatterEdits } from './port-edits.ts';
import { rereadCode } from './restore-code.ts';
import { parsePlaceholders } from '../../../syntax/placeholders.ts';

export interface PortsReadResult {
  results: PluginReadResult[];
  /** The components that the bridge serves for configuration that was emitted under its original names. */
  inPlace: Plugin[];
  /** The files and directories of the tree that belong to the ports. */
  ownedPaths: string[];
}

export async function readPorts(tree: SourceTree, directory: string): Promise<PortsReadResult> {
  const descriptors = tree
    .listEntries(joinPath(directory, BRIDGE_DIRECTORY))
    .map(({ name }) => joinPath(directory, `${BRIDGE_DIRECTORY}/${name}/${layout.DESCRIPTOR_NAME}`))
    .filter((file) => tree.isFile(file));
  const ports: PortsReadResult = { results: [], inPlace: [], ownedPaths: [joinPath(directory, LINK_FILE)] };
  if (tree.isFile(joinPath(directory, layout.BRIDGE_FILE)) || descriptors.length > 0) {
    ports.ownedPaths.push(joinPath(directory, BRIDGE_DIRECTORY), joinPath(directory, layout.BRIDGE_ENTRY_FILE));
  }
  for (const file of descriptors) {
    const collector = new ReadCollector(tree);
    const refusals: Diagnostic[] = [];
    let plugin: Plugin | undefined = createEmptyPlugin(
      getBaseName(getParentPath(file)),
      'opencode',
      createFileLocation(file),
    );
    await collectAsyncRefusal(refusals, async () => {
      const descriptor = await loadDescriptor(file, tree);
      if (descriptor.inPlace) {
        const readPrompt = createPromptReader(descriptor, directory, collector);
        const readServedPrompt: typeof readPrompt = (stored, kind) =>
          stored.native ? undefined : readPrompt(stored, kind);
        ports.inPlace.push(layout.restorePlugin(descriptor, file, readServedPrompt).plugin);
      }
      plugin = descriptor.inPlace
        ? undefined
        : await readPort(descriptor, file, directory, ports.ownedPaths, collector);
    });
    for (const refusal of refusals) collector.refuse(refusal);
    if (plugin) ports.results.push(collector.buildResult(plugin));
  }
  return ports;
}

async function loadDescriptor(file: string, tree: SourceTree): Promise<layout.Descriptor> {
  const createDescriptorError = (reason: string): Refusal =>
    new Refusal(descriptorUnreadable(createFileLocation(file), { reason }));
  const { value, members = new Map() } = parseJson(tree.readText(file), file, { extraDepth: 8 });
  const version = Number(members.get('version')?.value);
  if (version > layout.DESCRIPTOR_VERSION) throw createDescriptorError('was written by a later release of plugport');
  if (version !== layout.DESCRIPTOR_VERSION) throw createDescriptorError('has no `version`');
  const descriptor = value as unknown as layout.Descriptor;
  let plugin: Plugin;
  try {
    const readEmptyPrompt = ({ file: stored }: layout.StoredFile): { prompt: [] } => {
      if (!normalizeTreePath(stored)) throw createDescriptorError(`names \`${stored}\`, which is outside the output`);
      return { prompt: [] };
    };
    ({ plugin } = layout.restorePlugin(descriptor, file, readEmptyPrompt));
  } catch (error) {
    throw error instanceof TypeError ? createDescriptorError('has a field of the wrong shape') : error;
  }
  for (const unit of [...plugin.tools, ...plugin.modules]) unit.needs = [];
  const { pluginSchema } = await import('../../../ir/plugin.ts');
  parseDescriptorValue(pluginSchema, plugin, createFileLocation(file));
  return descriptor;
}

type Documents = Map<string, MarkdownFile & { kind: MarkdownKind }>;

/** The returned reader adds each native file that it parses to `documents`. */
function createPromptReader(
  { format }: layout.Descriptor,
  directory: string,
  { tree }: ReadCollector,
  documents?: Documents,
): Parameters<typeof layout.restorePlugin>[2] {
  return ({ file, native }, kind) => {
    const path = joinPath(directory, file);
    if (!tree.isFile(path)) return undefined;
    if (!native || kind === 'output-style')
      return { prompt: parsePlaceholders(tree.readText(path).replaceAll('\r\n', '\n')) };
    const document = readYamlOrTableMarkdown(tree.readText(path), path, []);
    documents?.set(file, { ...document, kind });
    const syntax = layout.getNativeSyntax(kind, format);
    return { prompt: parsePrompt(document.body, { dialect: opencode, syntax, place: document.bodyLocation }) };
  };
}

async function readPort(
  descriptor: layout.Descriptor,
  file: string,
  directory: string,
  ownedPaths: string[],
  collector: ReadCollector,
): Promise<Plugin> {
  const { name, commands = [], skills = [], agents = [], outputStyles = [] } = descriptor;
  const entries = [...commands, ...skills, ...agents, ...outputStyles];
  const markOwned = (path: string): number => ownedPaths.push(joinPath(directory, path));
  for (const entry of [...commands, ...agents, ...outputStyles]) markOwned(entry.file);
  for (const skill of skills) markOwned(skill.native ? getParentPath(skill.file) : skill.file);
  const documents: Documents = new Map();
  const { plugin, stored } = layout.restorePlugin(
    descriptor,
    file,
    createPromptReader(descriptor, directory, collector, documents),
  );
  const components = listPromptComponents(plugin);

  // The root contains the source's definition files for scripts to read. They must not define components again.
  const root = joinPath(getParentPath(file), layout.ROOT_NAME);
  const { locations, settingsFile } = HOSTS[plugin.format].dialect.layout ?? {};
  const configuration = [locations?.hooks, locations?.mcpServers, locations?.lspServers].flatMap(
    (item) => item?.defaults ?? [],
  );
  const definitionPaths = [...entries.map(({ path }) => path), ...configuration, settingsFile];
  const definitions = new Set(definitionPaths.flatMap((path) => (path ? joinPath(root, path) : [])));
  const files = new Map(listCopiedFiles({ root, definitions }, collector).map((item) => [item.path, item]));
  const kept = new Set(components.map(({ path }) => path));
  for (const { path = '' } of entries) if (!kept.has(path)) files.delete(path);

  for (const component of components) {
    const storedFile = stored.get(component);
    const document = storedFile && documents.get(storedFile.file);
    if (document) applyFrontmatterEdits(component, document, plugin, collector);
    if (!storedFile?.native || document?.kind !== 'skill') continue;
    const sourcePath = component.path ?? `skills/${component.name}/SKILL.md`;
    for (const asset of readSkillAssets(joinPath(directory, storedFile.file), sourcePath, collector))
      files.set(asset.path, asset);
  }

  const code = getCodeEntries(plugin);
  for (const entry of code) markOwned(getLoaderPath(name, entry));
  // The port is a plugin whatever the source layout was, and must not be packaged again.
  const restored = await rereadCode({ ...plugin, layout: 'plugin', root, files: [...files.values()] }, code);
  const { ejected } = descriptor;
  if (!ejected) return restored;
  markOwned(ejected);
  const source = joinPath(directory, ejected);
  if (!collector.tree.isFile(source)) throw new Refusal(pathMissing(createFileLocation(file), { path: ejected }));
  const { hooks, modules } = (await import('./ejected.ts')).readEjectedHooks(
    collector.tree.readText(source),
    source,
    ejected,
  );
  return { ...restored, hooks: [...restored.hooks, ...hooks], modules: [...restored.modules, ...modules] };
}

function readSkillAssets(skillFile: string, sourcePath: string, collector: ReadCollector): PluginFile[] {
  return listCopiedFiles({ root: getParentPath(skillFile), definitions: new Set([skillFile]) }, collector)
    .filter(({ role }) => role !== 'definition')
    .map((asset) => ({ ...asset, path: joinPath(getParentPath(sourcePath), asset.path) }));
}
