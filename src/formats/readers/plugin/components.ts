import { enforceLimit } from '../../../files/limits.ts';
import { joinPath } from '../../../files/paths.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { componentDuplicate, fieldMissing } from '../../../diagnostics/codes/reading.ts';
import type { Instruction, SourceLocation } from '../../../ir/types.ts';
import { createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import type { LocatedKey, MarkdownKind } from '../../dialect.ts';
import { restrictHiddenSkills } from '../../name-collisions.ts';
import { readMarkdown } from '../../../syntax/frontmatter/markdown.ts';
import { addOpaqueComponent, type PluginReadContext } from './context.ts';
import { readHookSource } from './hooks.ts';
import { resolveDeclaredPath, readJsonSources, type Locations } from './locations.ts';
import { openDocument, readAgent, readInstruction, readOutputStyle, type Document } from './markdown.ts';
import {
  findComponentFiles,
  reportNotLoaded,
  SKILL_FILE,
  findSkillFiles,
  splitSkillDirectories,
  type ComponentFile,
} from './markdown-files.ts';
import { readLspServers, readMcpServers } from './servers.ts';

/** Reads the components at the locations that `getLocations` returns into the plugin. */
export function readComponents(getLocations: (key: LocatedKey) => Locations, context: PluginReadContext): void {
  const { plugin, dialect, tree, collector } = context;
  const { locations, lenientSkillDiscovery, naming } = dialect.layout;
  const readAll = <Part>(
    files: ComponentFile[],
    kind: MarkdownKind,
    read: (document: Document) => Part | undefined,
  ): Part[] =>
    files
      .map((componentFile) => collector.readComponent(() => read(openDocument(componentFile, kind, context))))
      .filter((component) => component !== undefined);

  const mcp = getLocations('mcpServers');
  const isBundle = (path: string): boolean => /\.(?:mcpb|dxt)$/.test(path);
  for (const path of mcp.paths.filter(isBundle))
    addOpaqueComponent(context, 'mcp', path, { value: path, place: createFileLocation(path) });
  const readServerSources = (sources: Locations): { data: DataNode }[] =>
    collector.readComponent(() => readJsonSources(sources, context)) ?? [];
  const mcpSources = readServerSources({ ...mcp, paths: mcp.paths.filter((path) => !isBundle(path)) });
  plugin.mcpServers = keepLastByName(mcpSources.flatMap(({ data }) => readMcpServers(data, context)));
  plugin.lspServers = keepLastByName(
    readServerSources(getLocations('lspServers')).flatMap(({ data }) => readLspServers(data, context)),
  );
  plugin.hooks = readJsonSources(getLocations('hooks'), context).flatMap((source) => readHookSource(source, context));

  if (context.skipsMarkdown) {
    for (const key of ['commands', 'skills', 'agents', 'outputStyles'] as const) getLocations(key);
    return;
  }
  const commandLocations = getLocations('commands');
  const commandFiles = findComponentFiles('command', commandLocations.paths, locations.commands ?? {}, context);
  const { commands, skills } = lenientSkillDiscovery
    ? splitSkillDirectories(commandFiles, context)
    : { commands: commandFiles, skills: [] };
  plugin.commands = keepFirstByName('command', context, [
    ...readAll(commands, 'command', (document) =>
      isConvertibleToSkill(document, context) ? readInstruction(document, 'command', context) : undefined,
    ),
    ...commandLocations.inline.flatMap((map) => readCommandMap(map, context)),
  ]);

  const skillPaths = getLocations('skills').paths;
  if (lenientSkillDiscovery && skillPaths.length === 0 && tree.isFile(joinPath(plugin.root, SKILL_FILE)))
    skillPaths.push(plugin.root);
  const allSkills = [...findSkillFiles(skillPaths, locations.skills?.nested === true, context), ...skills];
  plugin.skills = keepFirstByName(
    'skill',
    context,
    readAll(allSkills, 'skill', (document) => readInstruction(document, 'skill', context)),
  );

  if (naming.precedence === 'skill') {
    const loaded = new Set(keepFirstByName('command', context, [...plugin.skills, ...plugin.commands]));
    plugin.commands = plugin.commands.filter((command) => loaded.has(command));
  }

  const prefixed = naming.agentDirectories && plugin.layout === 'plugin';
  const agentFiles = findComponentFiles('agent', getLocations('agents').paths, locations.agents ?? {}, context);
  const agents = readAll(agentFiles, 'agent', (document) =>
    readAgent(prefixed ? document : { ...document, directories: [] }, context),
  );
  plugin.agents = keepFirstByName('agent', context, agents);
  restrictHiddenSkills(plugin);

  const styleFiles = findComponentFiles('output-style', getLocations('outputStyles').paths, { nested: true }, context);
  const styles = readAll(styleFiles, 'output-style', (document) => readOutputStyle(document, context));
  plugin.outputStyles = keepFirstByName('output style', context, styles);
}

/** A host that converts commands to skills silently skips those that it cannot convert. */
function isConvertibleToSkill({ frontmatter, body, bodyLocation }: Document, context: PluginReadContext): boolean {
  const { convertedToSkills } = context.dialect.layout.locations.commands ?? {};
  if (!convertedToSkills) return true;
  const unsupportedReason = frontmatter.members?.get('description')?.value
    ? Buffer.byteLength(body) > convertedToSkills.maxBytes
      ? `more than ${convertedToSkills.maxBytes} bytes`
      : convertedToSkills.skips.test(body) && 'a placeholder'
    : 'no `description`';
  if (!unsupportedReason) return true;
  context.definitions.delete(bodyLocation.file);
  reportNotLoaded(bodyLocation.file, `it takes no command with ${unsupportedReason}`, 'Make it a skill.', context);
  return false;
}

const MAP_KEYS = new Map([
  ['argumentHint', 'argument-hint'],
  ['allowedTools', 'allowed-tools'],
]);

/** Reads `{name: {source or content, description, ...}}`. The map's fields override the file's frontmatter. */
function readCommandMap(map: DataNode, context: PluginReadContext): Instruction[] {
  return [...(map.members ?? [])].flatMap(([stem, entry]) => {
    const { source, content, ...overrides } = Object.fromEntries(entry.members ?? []);
    const loadDocument = (): Document | undefined => {
      if (source) {
        const file = resolveDeclaredPath('source', source, context);
        return file ? openDocument({ file, directories: [], stem }, 'command', context) : undefined;
      }
      if (typeof content?.value === 'string') {
        return {
          ...readMarkdown(content.value, entry.place.file, context.diagnostics),
          bodyLocation: content.place,
          directories: [],
          stem,
        };
      }
      context.diagnostics.push(fieldMissing(entry.place, { field: 'source', owner: `The command \`${stem}\`` }));
      return undefined;
    };
    const document = stem ? context.collector.readComponent(loadDocument) : undefined;
    if (!document) return [];
    const renamed = Object.entries(overrides).map(([key, data]): [string, DataNode] => [
      MAP_KEYS.get(key) ?? key,
      data,
    ]);
    const frontmatter = createObjectNode(
      new Map([...(document.frontmatter.members ?? []), ...renamed]),
      source ? document.frontmatter.place : entry.place,
    );
    return readInstruction({ ...document, frontmatter }, 'command', context);
  });
}

function keepLastByName<Part extends { name: string }>(components: Part[]): Part[] {
  return [...new Map(components.map((component) => [component.name, component])).values()];
}

function keepFirstByName<Part extends { name: string; place: SourceLocation }>(
  kind: string,
  context: PluginReadContext,
  components: Part[],
): Part[] {
  const byName = new Map<string, Part>();
  for (const component of components) {
    enforceLimit('nameCharacters', component.name.length, component.place);
    const other = byName.get(component.name)?.place.file;
    if (other === undefined) byName.set(component.name, component);
    else
      context.diagnostics.push(componentDuplicate(component.place, { kind, name: component.name, otherFile: other }));
  }
  return [...byName.values()];
}
