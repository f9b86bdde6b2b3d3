import { getBaseName, joinPath, getParentPath, resolveTreePath } from '../../../files/paths.ts';
import { createMemoryTree, type SourceTree } from '../../../files/tree.ts';
import type { HostReader } from '../../host.ts';
import { DESCRIPTOR_NAME } from '../descriptor.ts';
import { createEmptyPlugin, createFileLocation } from '../../../ir/constructors.ts';
import { noPlugin, pathMissing } from '../../../diagnostics/codes/reading.ts';
import { listInventory } from '../../../ir/inventory.ts';
import type { Plugin } from '../../../ir/types.ts';
import { createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import { METADATA_KEYS, readMetadata } from '../../readers/plugin/manifest.ts';
import { ReadCollector, type PluginReadResult } from '../../readers/read-result.ts';
import { getDefaultPluginName } from '../../readers/project/read.ts';
import type { CodeEntry } from './code/read-code.ts';
import { findCodeEntries, findPackageEntry } from './code-entries.ts';
import { readAgent, readCommand, readSkill, applyReferencedNames, mergeInlineDefinitions } from './components.ts';
import { loadConfig } from './config.ts';
import { createOpenCodeContext, type OpenCodeContext } from './context.ts';
import { detectOpenCode, type OpenCodeRoot } from '../detect.ts';
import { readMarkdownDocuments, readSkillDocuments, type Document } from './documents.ts';
import { collectPluginFiles } from './plugin-files.ts';
import { readRules } from '../permission-rules.ts';
import { adoptAddedComponents } from './port-edits.ts';
import { resolvePortReferences } from './port-references.ts';
import { readPorts, type PortsReadResult } from './read-ports.ts';
import { readLspServers, readMcpServers } from './servers.ts';

export const openCodeReader: HostReader = {
  readProject: async (tree) =>
    (await readOpenCode(tree)).map((result) => ({
      ...result,
      isBridged: getBaseName(result.plugin.manifest.place.file) === DESCRIPTOR_NAME,
    })),
  restoreCode: async (plugin) => (await import('./restore-code.ts')).restoreCode(plugin),
};

/**
 * Reads a project, home directory, configuration directory or npm package without executing any of it. Returns one
 * result for each plugin that plugport ported into it, and one for the remaining configuration.
 */
export async function readOpenCode(tree: SourceTree): Promise<PluginReadResult[]> {
  const roots = detectOpenCode(tree, true);
  const results: PluginReadResult[] = [];
  for (const root of roots) {
    const ports = await readPorts(tree, root.directory);
    results.push(...ports.results);
    const ported = ports.results.map(({ plugin }) => plugin);
    // The entry module of a ported package only starts the bridge.
    if (root.kind === 'package' && ports.results.length > 0) {
      resolvePortReferences(ported);
      continue;
    }
    const name = ports.inPlace[0]?.name ?? getDefaultPluginName(tree);
    const isTaken = results.some(({ plugin }) => plugin.name === name);
    const userConfig = await readUserConfiguration(tree, root, isTaken ? `${name}-config` : name, ports);
    for (const port of ported) adoptAddedComponents(port, userConfig.plugin);
    resolvePortReferences(ported);
    const isEmpty = listInventory(userConfig.plugin).every(({ kind }) => kind === 'setting' || kind === 'memory');
    if (!isEmpty || userConfig.refused) results.push(userConfig);
    else if (results.length === 0 && root === roots.at(-1)) {
      const diagnostic = {
        ...noPlugin(createFileLocation(root.directory || '.'), { format: 'OpenCode' }),
        plugin: userConfig.plugin.name,
      };
      results.push(
        listInventory(userConfig.plugin).length > 0
          ? userConfig
          : { ...userConfig, refused: true, diagnostics: [...userConfig.diagnostics, diagnostic] },
      );
    }
  }
  return results;
}

async function readUserConfiguration(
  tree: SourceTree,
  root: OpenCodeRoot,
  name: string,
  { ownedPaths, inPlace }: PortsReadResult,
): Promise<PluginReadResult> {
  const layout = root.kind === 'package' ? 'plugin' : 'standalone';
  const plugin: Plugin = {
    ...createEmptyPlugin(name, 'opencode', createFileLocation(root.directory || '.')),
    layout,
    root: root.directory,
  };
  const collector = new ReadCollector(tree);
  const context = createOpenCodeContext(root, plugin, collector);
  for (const path of ownedPaths) context.excluded.add(path);
  for (const key of ['commands', 'skills', 'agents', 'mcpServers', 'lspServers', 'options'] as const) {
    Object.assign(plugin, { [key]: inPlace.flatMap((served): object[] => served[key]) });
  }
  const entries =
    collector.tryRead(() => (root.kind === 'package' ? readPackage(context) : readConfiguration(context))) ?? [];
  if (entries.length > 0) {
    const { readCode } = await import('./code/read-code.ts');
    collector.tryRead(() => readCode(entries, context));
  }
  plugin.files = collector.tryRead(() => collectPluginFiles(context)) ?? [];
  return collector.buildResult(plugin);
}

/** Deduplicates components by name, keeping the last. */
function mergeByName<Component extends { name: string }>(served: Component[], overrides: Component[]): Component[] {
  return [...new Map([...served, ...overrides].map((component) => [component.name, component])).values()];
}

/** Returns the code entries, which the caller must still read. */
function readConfiguration(context: OpenCodeContext): CodeEntry[] {
  const { plugin, kind, directory, tree } = context;
  const config = loadConfig(context);
  const fields = new FieldReader(config, context);
  plugin.mcpServers = mergeByName(plugin.mcpServers, readMcpServers(fields.readAny('mcp'), context));
  // `lsp: false` is a setting, not a server list.
  const lsp = config.members?.get('lsp')?.members && fields.readAny('lsp');
  plugin.lspServers = mergeByName(plugin.lspServers, readLspServers(lsp, context));
  readMarkdownComponents(config, fields, context);
  const entries = findCodeEntries(
    [fields.readArray('plugin') ?? [], fields.readArray('plugins') ?? []].flat(),
    context,
  );
  fields.readAny('$schema');
  plugin.settings = fields.collectMetadata().extras.filter(({ value }) => JSON.stringify(value) !== '{}');
  const memory = joinPath(kind === 'project' ? '' : directory, 'AGENTS.md');
  if (tree.isFile(memory))
    plugin.opaque.push({ kind: 'memory', name: memory, format: 'opencode', place: createFileLocation(memory) });
  return entries;
}

function readMarkdownComponents(config: DataNode, fields: FieldReader, context: OpenCodeContext): void {
  const { plugin, collector } = context;
  const shared = readRules(config, collector);
  const readDefinitions = (kind: 'agent' | 'command' | 'mode', keys = [kind, `${kind}s`]): Document[] => {
    const files = readMarkdownDocuments(kind, context);
    const inline = keys.map((key) => fields.readObject(key));
    return mergeInlineDefinitions(kind === 'command' ? kind : 'agent', files, inline, context);
  };
  const agents = readDefinitions('agent');
  const commands = readDefinitions('command');
  // Modes are the legacy name of primary agents.
  const modes = readDefinitions('mode', ['mode']);
  const agentNames = new Set(agents.map(({ name }) => name));
  plugin.agents = mergeByName(plugin.agents, [
    ...applyReferencedNames(agents, commands).flatMap((document) => readAgent(document, shared, context)),
    ...modes
      .filter(({ name }) => !agentNames.has(name))
      .flatMap((document) => readAgent(document, shared, context, 'primary')),
  ]);
  const byName = new Map(plugin.agents.map((agent) => [agent.name, agent]));
  plugin.commands = mergeByName(
    plugin.commands,
    commands.map((document) => readCommand(document, byName, context)),
  );
  const skills = readSkillDocuments(readSkillDirectories(config, fields, context), context);
  plugin.skills = mergeByName(
    plugin.skills,
    skills.map((document) => readSkill(document, shared, context)),
  );
}

/** Returns the source directories that `skills` adds. If it lists anything else, it also remains a setting. */
function readSkillDirectories(config: DataNode, fields: FieldReader, { tree, kind }: OpenCodeContext): string[] {
  const setting = config.members?.get('skills');
  const configured = setting?.items ?? [...(setting?.members?.values() ?? [])].flatMap(({ items }) => items ?? []);
  const directories = configured.flatMap(({ value, place }) => {
    const bases = kind === 'project' ? ['', getParentPath(place.file)] : [getParentPath(place.file)];
    const candidates = typeof value === 'string' ? bases.map((base) => resolveTreePath(base, value)) : [];
    return candidates.find((path) => path && tree.isDirectory(path)) ?? [];
  });
  if (directories.length === configured.length) fields.readAny('skills');
  return directories;
}

/** A package registers its Markdown files in its `config` hook, from directories named as in a project. */
function readPackage(context: OpenCodeContext): CodeEntry[] {
  const { plugin, collector } = context;
  const manifest = collector.readJson('package.json');
  if (!manifest) return [];
  // npm also takes `repository` as an object with a `url`.
  const metadata = [...(manifest.members ?? [])]
    .filter(([key]) => METADATA_KEYS.includes(key))
    .map(([key, node]) => [key, (key === 'repository' && node.members?.get('url')) || node] as const);
  const fields = new FieldReader(createObjectNode(new Map(metadata), manifest.place), context);
  plugin.name = getDefaultPluginName(createMemoryTree(getBaseName(fields.readString('name') ?? plugin.name), []));
  plugin.manifest = { ...readMetadata(fields, context), ...fields.collectMetadata() };
  const emptyConfig = createObjectNode(new Map(), manifest.place);
  readMarkdownComponents(emptyConfig, new FieldReader(emptyConfig, context), context);
  const file = findPackageEntry('', context);
  if (!file)
    collector.refuse(pathMissing(manifest.members?.get('main')?.place ?? manifest.place, { path: 'the entry module' }));
  return file ? [{ kind: 'module', file, name: plugin.name, extras: [] }] : [];
}
