import type { SourceTree } from '../../../files/tree.ts';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import type { ComponentKind, Plugin } from '../../../ir/types.ts';
import type { DataNode } from '../../../syntax/data-node.ts';
import type { LayoutDialect } from '../../dialect.ts';
import type { ReadCollector } from '../read-result.ts';
import type { ServerScope } from '../../tool-names.ts';

/** State shared by the component readers of one plugin. They mutate `plugin`. */
export interface PluginReadContext {
  tree: SourceTree;
  dialect: LayoutDialect;
  plugin: Plugin;
  collector: ReadCollector;
  diagnostics: Diagnostic[];
  /** The tree paths of the files whose content the IR represents. */
  definitions: Set<string>;
  /** The value being read is in a component's frontmatter. */
  inFrontmatter?: boolean;
  /** Commands, skills, agents and output styles are located but not read. */
  skipsMarkdown?: boolean;
}

export function createReadContext(plugin: Plugin, dialect: LayoutDialect, collector: ReadCollector): PluginReadContext {
  return {
    tree: collector.tree,
    dialect,
    plugin,
    collector,
    diagnostics: collector.diagnostics,
    definitions: new Set(),
  };
}

/** Servers are read first, so that tool names can refer to them. */
export function getServerScope({ plugin }: PluginReadContext): ServerScope {
  const servers = plugin.mcpServers.map(({ name }) => name);
  return plugin.layout === 'plugin' ? { plugin: plugin.name, servers } : { servers };
}

/** Records an entry that cannot be lowered, so that it still gets a fate. */
export function addOpaqueComponent(
  { plugin, dialect }: PluginReadContext,
  kind: ComponentKind,
  name: string,
  data: DataNode,
): void {
  plugin.opaque.push({ kind, name, format: dialect.format, value: data.value, place: data.place });
}
