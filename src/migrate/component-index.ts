import { getUnprefixedName } from '../formats/dialect.ts';
import { HOSTS } from '../formats/registry.ts';
import { createBareNameFinder } from '../transforms/packaging/bare-names.ts';
import { NameMapper, type BareName } from '../transforms/packaging/rename.ts';
import { parseToolRule } from '../formats/tool-names.ts';
import type { InventoryItem } from '../ir/inventory.ts';
import type { Plugin } from '../ir/types.ts';

type NameKind = BareName['kind'] | 'output-style';

/** Finds migrated components by the names that they have in the project. */
export class ComponentIndex {
  readonly renames: NameMapper;
  private readonly plugin: Plugin;
  private readonly byName: Map<string, InventoryItem[]>;
  private readonly findBareNames: ReturnType<typeof createBareNameFinder>;

  constructor(plugin: Plugin, inventory: readonly InventoryItem[]) {
    const { dialect } = HOSTS[plugin.format];
    this.plugin = plugin;
    this.renames = new NameMapper(plugin);
    this.findBareNames = createBareNameFinder(plugin);
    this.byName = Map.groupBy(inventory, ({ kind, name }) => {
      if (kind === 'mcp') return `mcp ${dialect.mcpTools.prefix(name)}`;
      if (kind === 'agent') return `agent ${getUnprefixedName(kind, name, dialect)}`;
      return kind === 'skill' || kind === 'command'
        ? `command ${getUnprefixedName(kind, name, dialect)}`
        : `${kind} ${name}`;
    });
  }

  /** Skills have the kind `command`, and the name of a server is the prefix of its tools' names. */
  find(kind: NameKind, name: string): InventoryItem[] {
    return this.byName.get(`${kind} ${name}`) ?? [];
  }

  /** Returns the servers whose tools `text` names. */
  findServers(text: string): InventoryItem[] {
    return this.renames.findServers(text).flatMap(({ oldName }) => this.find('mcp', oldName));
  }

  /** Returns the names in a hook's `code` that do not match the plugin's components. */
  findOutdatedNames(code: string): BareName[] {
    return [
      ...this.renames.findServers(code).filter(({ newName }) => !code.includes(newName)),
      ...this.findBareNames(code),
    ];
  }

  /** Returns the components that the permission rule `text` matches only under their project names. */
  findRestricted(text: string): InventoryItem[] {
    if (this.renames.renameRule(text) === text) return [];
    const { tool, pattern = '' } = parseToolRule(text, HOSTS[this.plugin.format].dialect, { servers: [] });
    if (tool.type === 'mcp') return this.findServers(text);
    const kind = tool.type === 'builtin' && tool.id === 'agent' ? 'agent' : 'command';
    return pattern.split(/[\s,]+/).flatMap((name) => this.find(kind, name.replace(/^\//, '')));
  }
}
