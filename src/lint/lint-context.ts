import type { SourceTree } from '../files/tree.ts';
import type { DataNode } from '../syntax/data-node.ts';
import type { Dialect } from '../formats/dialect.ts';
import { readMarkdown } from '../syntax/frontmatter/markdown.ts';
import { parseJson } from '../syntax/json.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Agent, Hook, Instruction, SourceLocation, Plugin } from '../ir/types.ts';
import type { HostSchemas } from '../formats/schema.ts';

export type PromptKind = 'command' | 'skill' | 'agent';
export type PromptComponent = Instruction | Agent;

/** The host-specific data that only validation needs, in addition to the dialect. */
export interface HostChecks {
  /** The host's constraints that are stricter than the readers'. */
  schemas: HostSchemas;
  /** Manifest keys that are valid, although the host's key list does not contain them. */
  toleratedManifestKeys?: readonly string[];
  /** Tools without a neutral id. Absent where the host's tools are not all known. */
  tools?: readonly string[];
  /** The form of model ids other than aliases. Absent if any string may be a model id. */
  modelId?: { pattern: RegExp; label: string };
  /** Matches the lines that the host quotes after a parse failure. If absent, frontmatter must be strict YAML. */
  frontmatterRepair: Partial<Record<PromptKind, RegExp>>;
  /** The scope that the host discards along with a handler of an unknown type. */
  unknownHandlerDrops?: 'file' | 'group';
  /** The host has more events than its dialect lists. */
  allowsUnknownEvents?: boolean;
  /** True if the marketplace entry's name must equal the plugin's name. */
  entryNamesMustMatch?: boolean;
  /** A dependency is met only by a version in its semver range. */
  enforcesRanges?: boolean;
  /** Component kinds whose names are in one namespace for all plugins. */
  sharedNames?: readonly ('commands' | 'skills' | 'agents' | 'mcpServers')[];
  /** Host-specific overrides of the default diagnostic severities. */
  severities?: Record<string, Diagnostic['severity']>;
  rules: readonly LintRule[];
}

/** The input of a lint rule: one plugin and its host. `diagnostics` are those of its reader. */
export interface LintContext extends PluginReadResult {
  dialect: Dialect;
  /** The dialect's title. */
  host: string;
  checks: HostChecks;
  rawFiles: RawFileIndex;
  /** Every plugin of the source by name. */
  siblings: ReadonlyMap<string, Plugin>;
  prompts: { kind: PromptKind; part: PromptComponent }[];
  /** All hooks, including those declared in frontmatter. */
  hooks: Hook[];
  /** The hooks that the host runs natively, excluding module code and hooks behind the shim. */
  nativeHooks: Hook[];
}

export type LintRule = (subject: LintContext) => Iterable<Diagnostic>;

/** Gives access to configuration files as parsed, before conversion to the IR. The reader reports parse errors. */
export class RawFileIndex {
  private readonly tree: SourceTree;
  private readonly files = new Map<string, DataNode | undefined>();
  private readonly objects = new Map<string, Map<string, DataNode>>();

  constructor(tree: SourceTree, { plugins, marketplaceData }: SourceReadResult) {
    this.tree = tree;
    if (marketplaceData) this.files.set(marketplaceData.place.file, marketplaceData);
    for (const { parsed } of plugins) for (const [file, data] of parsed ?? []) this.files.set(file, data);
  }

  /** Returns a parsed JSON file, or the frontmatter of a Markdown file that has one. */
  getFile(file: string): DataNode | undefined {
    if (!this.files.has(file)) {
      this.files.set(file, this.tree.isFile(file) ? collectRefusal([], () => this.parseFile(file)) : undefined);
    }
    return this.files.get(file);
  }

  /** Returns the JSON object that starts at the location, or whose key starts there. */
  getObjectAt({ file, line, column }: SourceLocation): DataNode | undefined {
    let index = this.objects.get(file);
    if (!index) {
      this.objects.set(file, (index = new Map()));
      for (const data of isMarkdown(file) ? [] : walkObjects(this.getFile(file))) {
        for (const place of [data.place, data.keyLocation ?? data.place])
          index.set(`${place.line}:${place.column}`, data);
      }
    }
    return index.get(`${line}:${column}`);
  }

  private parseFile(file: string): DataNode | undefined {
    if (!isMarkdown(file)) return parseJson(this.tree.readText(file), file, { relaxed: true });
    const { frontmatter, hasFrontmatter } = readMarkdown(this.tree.readText(file), file, []);
    return hasFrontmatter ? frontmatter : undefined;
  }
}

export function isMarkdown(file: string): boolean {
  return /\.md$/i.test(file);
}

/** Yields every object in `data`, including `data` itself. */
export function* walkObjects(data: DataNode | undefined): Generator<DataNode> {
  if (data?.members) yield data;
  for (const child of data?.members?.values() ?? data?.items ?? []) yield* walkObjects(child);
}

export function listSourceFiles(components: readonly { place: SourceLocation }[]): string[] {
  return [...new Set(components.map(({ place }) => place.file))];
}

/** Returns the source location of an IR field, or else that of its component. */
export function getFieldLocation(
  component: { place: SourceLocation; places: Record<string, SourceLocation> },
  field: string,
): SourceLocation {
  return component.places[field] ?? component.place;
}

export function splitLines(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
