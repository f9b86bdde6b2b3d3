import type { SourceTree } from '../../files/tree.ts';
import { collectRefusal, deduplicateDiagnostics, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Format, Marketplace, MarketplaceEntry, Plugin } from '../../ir/types.ts';
import type { DataNode } from '../../syntax/data-node.ts';
import { parseJson } from '../../syntax/json.ts';

export interface PluginReadResult {
  plugin: Plugin;
  diagnostics: Diagnostic[];
  /** Part of the plugin is unreadable, so it must not be ported or run. Other errors also occur on its source host. */
  refused: boolean;
  /** It is `refused` only for commands, skills, agents, styles or servers, so a runtime may load the rest. */
  isPartlyLoadable?: boolean;
  /** The tree that the plugin's locations and `root` refer to. */
  tree: SourceTree;
  /** The parsed JSON files and frontmatter by path. The value is undefined for a file without frontmatter. */
  parsed?: ReadonlyMap<string, DataNode | undefined>;
  /** The format that a reverted port was read from, where that differs from its source host. */
  from?: Format;
  /** The plugin is a port that a bridge loads on the host `from`. */
  isBridged?: boolean;
  /** The plugin's marketplace entry, if any. */
  entry?: MarketplaceEntry;
  /** Reads a marketplace's plugin from `tree` again. Its references are not resolved. */
  readAgain?: () => Promise<PluginReadResult>;
  /** `plugin` has no prompts, hooks or files, and only describes itself to the other plugins of its marketplace. */
  isOutline?: boolean;
}

export interface SourceReadResult {
  plugins: PluginReadResult[];
  marketplace?: Marketplace;
  /** The parsed marketplace manifest file. */
  marketplaceData?: DataNode;
  /** Resolves the references of a plugin that was read again, in place. */
  resolveAgain?: (plugin: Plugin) => void;
  /** Diagnostics about the whole source, or about entries that produced no plugin. */
  diagnostics: Diagnostic[];
}

/** Collects diagnostics while one plugin is read, so that one invalid file does not hide errors in others. */
export class ReadCollector {
  readonly tree: SourceTree;
  readonly diagnostics: Diagnostic[] = [];
  readonly parsed = new Map<string, DataNode | undefined>();
  refused = false;
  private hasUnreadableComponent = false;

  constructor(tree: SourceTree) {
    this.tree = tree;
  }

  refuse(diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic);
    this.refused = true;
  }

  /** Runs `operation`. If it throws a `Refusal`, marks the plugin as refused and returns undefined. */
  tryRead<Result>(operation: () => Result): Result | undefined {
    const refusals: Diagnostic[] = [];
    const result = collectRefusal(refusals, operation);
    for (const refusal of refusals) this.refuse(refusal);
    return result;
  }

  /** Like `tryRead`, for a component without a plugin-wide guard. A runtime may load the plugin without it. */
  readComponent<Result>(operation: () => Result): Result | undefined {
    const wasRefused = this.refused;
    const result = this.tryRead(operation);
    this.hasUnreadableComponent ||= this.refused;
    this.refused = wasRefused;
    return result;
  }

  readJson(file: string, options?: { relaxed: boolean }): DataNode | undefined {
    const data = this.tryRead(() => parseJson(this.tree.readText(file), file, options));
    if (data) this.parsed.set(file, data);
    return data;
  }

  buildResult(plugin: Plugin): PluginReadResult {
    const diagnostics = deduplicateDiagnostics(this.diagnostics).map((diagnostic) => ({
      ...diagnostic,
      plugin: plugin.name,
    }));
    const { tree, parsed, hasUnreadableComponent } = this;
    const isPartlyLoadable = hasUnreadableComponent && !this.refused;
    return { plugin, diagnostics, refused: this.refused || hasUnreadableComponent, isPartlyLoadable, tree, parsed };
  }
}
