// The components of the mounted plugins, indexed by their OpenCode names.
import { dirname, join } from 'node:path';
import { getPluginDirectoryName } from '../../files/safe-names.ts';
import type { MarkdownKind } from '../../formats/dialect.ts';
import type { FlatHandler } from '../../formats/opencode/flat-handlers.ts';
import { getComponentName } from '../../formats/opencode/names.ts';
import { getReferenceName } from '../../formats/opencode/reference-name.ts';
import { getStateDirectory } from '../../formats/opencode/state-directory.ts';
import { isMainAgent } from '../../ir/inventory.ts';
import { getRuleSkills } from '../../polyfills/rule-skills.ts';
import type { Agent, Instruction, Json, JsonObject, OutputStyle, Plugin } from '../../ir/types.ts';
import type { PluginContext } from '../../runtime/context.ts';
import type { HookEvent, Verdict } from '../../runtime/hooks/types.ts';
import { withdrawSensitiveVariables } from '../../runtime/option-variables.ts';
import type { ExpansionContext } from '../../runtime/prompts/expand.ts';

/** A component that is also a native OpenCode file. */
export interface NativeFile {
  /** The fields of table frontmatter, which OpenCode treats as part of the body. */
  table?: JsonObject;
  /** The `agent` field of a command's frontmatter. */
  agent?: string;
  /** The directory of a skill's other files, if they are not in the plugin root. */
  skillDir?: string;
}

export interface MountedPlugin {
  plugin: Plugin;
  /** An absolute path. */
  root: string;
  /** The directory for the plugin's persistent data. */
  data?: string;
  /** The plugin's project directory. The default is the directory in which OpenCode was started. */
  project?: string;
  /** The source was the standalone configuration of a project or a user. */
  fromProject?: true;
  options?: Record<string, Json>;
  natives?: ReadonlyMap<object, NativeFile>;
  /** The functions that implement the plugin's `module` hooks, by key. */
  handlers?: ReadonlyMap<string, EjectedHandler>;
}

export interface LoadResult {
  mounted: readonly MountedPlugin[];
  /** Shown to the user once. */
  warnings?: string[];
  /** Errors from loading guards or tool restrictions. If there is any, every tool call is denied. */
  guardErrors?: string[];
}

export type EjectedHandler = (
  event: HookEvent,
  run: (event: HookEvent, handler: FlatHandler) => Promise<Verdict>,
) => Promise<Verdict | undefined>;

export interface CatalogPlugin extends Pick<MountedPlugin, 'handlers' | 'fromProject'> {
  plugin: Plugin;
  context: PluginContext;
}

export interface CatalogEntry<Component> extends CatalogPlugin {
  kind: MarkdownKind;
  name: string;
  component: Component;
  native?: NativeFile;
}

export interface Catalog {
  plugins: CatalogPlugin[];
  /** Commands and skills, which share one mechanism. */
  instructions: Map<string, CatalogEntry<Instruction>>;
  /** The instructions that the user can invoke, by name and alias. */
  commands: Map<string, CatalogEntry<Instruction>>;
  agents: Map<string, CatalogEntry<Agent>>;
  styles: Map<string, CatalogEntry<OutputStyle>>;
  warnings: string[];
  guardErrors: string[];
}

export function createCatalog({ mounted, warnings = [], guardErrors = [] }: LoadResult, directory: string): Catalog {
  const catalog: Catalog = {
    plugins: [],
    instructions: new Map(),
    commands: new Map(),
    agents: new Map(),
    styles: new Map(),
    warnings: [...guardErrors, ...warnings],
    guardErrors,
  };
  for (const { plugin, root, data, project = directory, options, natives, handlers, fromProject } of mounted) {
    const context: PluginContext = {
      name: plugin.name,
      root,
      dataDir: data ?? getStateDirectory('data', getPluginDirectoryName(plugin.name)),
      projectDir: project,
      options: plugin.options,
      optionValues: options,
    };
    withdrawSensitiveVariables(context);
    const addEntries = <Component extends OutputStyle>(
      into: Map<string, CatalogEntry<Component>>,
      kind: MarkdownKind,
      components: Component[],
    ): void => {
      for (const component of components) {
        const name = getComponentName(plugin, kind, component.name);
        if (!into.has(name))
          into.set(name, { plugin, context, kind, name, component, native: natives?.get(component) });
      }
    };
    catalog.plugins.push({ plugin, context, handlers, fromProject });
    addEntries(catalog.instructions, 'command', plugin.commands);
    addEntries(catalog.instructions, 'skill', [...plugin.skills, ...getRuleSkills(plugin)]);
    addEntries(catalog.agents, 'agent', plugin.agents);
    addEntries(catalog.styles, 'output-style', plugin.outputStyles);
  }
  for (const entry of catalog.instructions.values()) {
    const { plugin, kind, name, component } = entry;
    if (!component.invocation.user) continue;
    const aliases = [component.label ?? [], component.aliases].flat().filter((alias) => /^[\w-]+$/.test(alias));
    const unusedAliases = aliases
      .map((alias) => getComponentName(plugin, kind, alias))
      .filter((commandName) => !catalog.instructions.has(commandName));
    for (const commandName of [name, ...unusedAliases]) catalog.commands.set(commandName, entry);
  }
  return catalog;
}

export function createExpansion({
  plugin,
  context,
  component,
  native,
  kind,
}: CatalogEntry<OutputStyle>): ExpansionContext {
  return {
    plugin: context,
    format: plugin.format,
    kind: kind === 'skill' ? kind : 'command',
    skillDir: native?.skillDir ?? join(context.root, dirname(component.path ?? '')),
    nameOf: (target) => getReferenceName(plugin, target),
  };
}

/**
 * Finds a skill by its bare name within `plugin`, or by its plugin-qualified name. If a command has that name too, it
 * returns the one that the model may load; if both, the bare name is the skill's and the qualified one the command's.
 */
export function findSkill(catalog: Catalog, plugin: string, name: string): CatalogEntry<Instruction> | undefined {
  const entries = [...catalog.instructions.values()];
  const matches = [
    ...entries.filter((entry) => `${entry.plugin.name}:${entry.component.name}` === name),
    ...entries
      .filter((entry) => entry.plugin.name === plugin && [entry.component.name, entry.component.label].includes(name))
      .reverse(),
  ];
  return matches.find(({ component }) => component.invocation.model) ?? matches[0];
}

export function findDefaultAgent(catalog: Catalog): string | undefined {
  return [...catalog.agents.values()].find(({ plugin, component }) => isMainAgent(plugin, component))?.name;
}
