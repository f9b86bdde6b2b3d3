// The descriptor: a ported plugin's metadata that OpenCode's native files cannot store.
import { getPluginDirectoryName } from '../../files/safe-names.ts';
import { BRIDGE_DIRECTORY } from './detect.ts';
import { HOSTS } from '../registry.ts';
import {
  createEmptyAgent,
  createEmptyInstruction,
  createEmptyPlugin,
  createFileLocation,
} from '../../ir/constructors.ts';
import { isObject } from '../../ir/json.ts';
import type {
  Agent,
  Extra,
  Format,
  Hook,
  Instruction,
  Opaque,
  OutputStyle,
  SourceLocation,
  Plugin,
  Prompt,
  Rule,
} from '../../ir/types.ts';
import type { MarkdownKind } from '../dialect.ts';
import type { Syntax } from '../../syntax/placeholder-syntax.ts';

export const DESCRIPTOR_VERSION = 1;

/** Paths are relative to the OpenCode configuration directory, such as `.opencode`. */
export const BRIDGE_FILE = `${BRIDGE_DIRECTORY}/bridge.mjs`;
export const BRIDGE_ENTRY_FILE = 'plugins/plugport.ts';
export const DESCRIPTOR_NAME = 'plugport.json';
/** The subdirectory of a plugin's directory that contains its files. */
export const ROOT_NAME = 'root';

export function getPluginDirectory(plugin: string): string {
  return `${BRIDGE_DIRECTORY}/${getPluginDirectoryName(plugin)}`;
}

/** The file that stores a component's text, and how it is loaded. */
export interface StoredFile {
  file: string;
  /**
   * The file is native to OpenCode, and its frontmatter has the description and every other supported field. Otherwise
   * it is a prompt with placeholders and no frontmatter, which the bridge serves.
   */
  native?: true;
  /** The frontmatter is a table, which OpenCode does not read. */
  table?: true;
  /** The skill's other files are beside `file`, not in the plugin root. */
  assetsBeside?: true;
  /** The file is the component's own in a built repository, in the syntax of the source host. */
  source?: true;
}

/** Returns the placeholders that the bridge interpolates in a native file. A skill keeps its source host's. */
export function getNativeSyntax(kind: 'command' | 'skill' | 'agent', sourceFormat: Format): Syntax {
  if (kind !== 'skill') return HOSTS.opencode.dialect.syntax[kind];
  const { allArguments, fileIncludes } = HOSTS[sourceFormat].dialect.syntax.skill;
  return { allArguments, fileIncludes };
}

/** Whether the component is an MCP server with an empty URL, which the user must supply. */
export function isPlaceholderServer({ kind, value }: Opaque): boolean {
  return kind === 'mcp' && isObject(value) && value.url === '';
}

type WithoutLocations<Component> = Omit<Component, 'place' | 'places' | 'extras'> & { extras?: Omit<Extra, 'place'>[] };

/** A component without its prompt and without the fields that have their default value. */
export type DescriptorEntry<Component> = StoredFile & { name: string } & Partial<
    Omit<WithoutLocations<Component>, 'prompt' | 'hooks'>
  > & {
    hooks?: WithoutLocations<Hook>[];
  };

type ListKey = 'hooks' | 'mcpServers' | 'lspServers' | 'tools' | 'modules' | 'options';
type PlainListKey = 'settings' | 'dependencies' | 'opaque';

/** The plugin's IR without locations, prompts and files. Empty lists are omitted. */
export type Descriptor = Pick<Plugin, 'name' | 'format' | 'layout'> &
  Partial<Pick<Plugin, 'bin' | 'persistentData'>> & {
    version: typeof DESCRIPTOR_VERSION;
    manifest?: WithoutLocations<Plugin['manifest']>;
    commands?: DescriptorEntry<Instruction>[];
    skills?: DescriptorEntry<Instruction>[];
    agents?: DescriptorEntry<Agent>[];
    outputStyles?: DescriptorEntry<OutputStyle>[];
    rules?: WithoutLocations<Rule>[];
    /** The plugin's files are in the OpenCode configuration directory itself, as in the source. */
    inPlace?: true;
    /** The plugin root in a built repository, relative to the OpenCode configuration directory. */
    root?: string;
    /** The source was project configuration, whose paths are relative to the directory that contains it. */
    fromProject?: true;
    /** The TypeScript file that defines the hooks, relative to the OpenCode configuration directory. */
    ejected?: string;
  } & { [Key in ListKey]?: WithoutLocations<Plugin[Key][number]>[] } & {
    [Key in PlainListKey]?: Omit<Plugin[Key][number], 'place'>[];
  };

export interface RestoredPlugin {
  plugin: Plugin;
  stored: Map<object, StoredFile>;
}

/** `readContent` returns the content of a component's file. The plugin's `files` remain empty. */
export function restorePlugin(
  descriptor: Descriptor,
  descriptorFile: string,
  readContent: (stored: StoredFile, kind: MarkdownKind) => { prompt: Prompt; description?: string } | undefined,
): RestoredPlugin {
  const place = createFileLocation(descriptorFile);
  const stored = new Map<object, StoredFile>();
  const addLocation = <Component>(component: Component): Component & { place: SourceLocation } => ({
    ...component,
    place,
  });
  const addLocations = <Component extends WithoutLocations<object>>(
    component: Component,
  ): Component & Pick<Hook, 'place' | 'places' | 'extras'> => ({
    ...addLocation(component),
    places: {},
    extras: (component.extras ?? []).map(addLocation),
  });
  // A component whose file was deleted is omitted.
  const restoreComponents = <Component extends OutputStyle>(
    kind: MarkdownKind,
    entries: DescriptorEntry<Component>[] = [],
    createDefault: (name: string, location: SourceLocation) => Component,
  ): Component[] =>
    entries.flatMap(({ file, native, table, assetsBeside, source, hooks, ...fields }) => {
      const storedFile = { file, native, table, assetsBeside, source };
      const content = readContent(storedFile, kind);
      if (!content) return [];
      const component = Object.assign(
        createDefault(fields.name, place),
        addLocations(fields),
        hooks && { hooks: hooks.map(addLocations) },
        content,
      );
      stored.set(component, storedFile);
      return [component];
    });
  const { name, format, layout } = descriptor;
  const plugin: Plugin = {
    ...createEmptyPlugin(name, format, place),
    layout,
    manifest: addLocations(descriptor.manifest ?? {}),
    commands: restoreComponents('command', descriptor.commands, createEmptyInstruction),
    skills: restoreComponents('skill', descriptor.skills, createEmptyInstruction),
    agents: restoreComponents('agent', descriptor.agents, createEmptyAgent),
    outputStyles: restoreComponents<OutputStyle>('output-style', descriptor.outputStyles, (componentName) => ({
      name: componentName,
      prompt: [],
      ...addLocations({}),
    })),
    ...(descriptor.rules && { rules: descriptor.rules.map(addLocations) }),
    hooks: (descriptor.hooks ?? []).map(addLocations),
    mcpServers: (descriptor.mcpServers ?? []).map(addLocations),
    lspServers: (descriptor.lspServers ?? []).map(addLocations),
    tools: (descriptor.tools ?? []).map(addLocations),
    modules: (descriptor.modules ?? []).map(addLocations),
    options: (descriptor.options ?? []).map(addLocations),
    settings: (descriptor.settings ?? []).map(addLocation),
    dependencies: (descriptor.dependencies ?? []).map(addLocation),
    opaque: (descriptor.opaque ?? []).map(addLocation),
    bin: descriptor.bin ?? [],
    persistentData: descriptor.persistentData ?? [],
  };
  return { plugin, stored };
}
