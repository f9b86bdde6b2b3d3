// The state of one plugin while its plan for a target is fitted around the files of the source.
import type { Placement } from '../emitters/plugin/port-context.ts';
import { joinPath, isUnder } from '../files/paths.ts';
import type { SourceTree } from '../files/tree.ts';
import type { LayoutDialect } from '../formats/dialect.ts';
import type { GeneratedFile, Publishing } from '../formats/publishing.ts';
import type { InventoryItem } from '../ir/inventory.ts';
import type { PlannedFile } from '../ir/plan.ts';
import type { Content, JsonObject, Plugin } from '../ir/types.ts';
import { hasSameText } from './equivalence.ts';

/** A source file that the target loads instead of its port. */
export interface UnportedFile {
  /** Relative to the repository root. */
  file: string;
  components: InventoryItem['component'][];
}

/** A skill that the target loads twice: from the source, and from its port at `path`, which takes precedence. */
export interface ShadowedSkill {
  component: Placement['component'];
  /** The qualified name, which is the only one that the target resolves. */
  name: string;
  path: string;
}

/** Paths are relative to the plugin root. */
export interface SharedRoot {
  plugin: Plugin;
  /** The plugin's name on the target. */
  name: string;
  tree: SourceTree;
  dialect: LayoutDialect;
  publishing: Publishing;
  placements: readonly Placement[];
  /** The directory for the target's generated files. */
  directory: string;
  /** Set by `selfContained: false`, and if the target reads a marketplace that lists the source's directory. */
  allowsUnported: boolean;
  /** A kind of component whose key is in these is not generated. */
  manifestOverrides: JsonObject;
  /** The files of the ordinary plan. */
  portedFiles: ReadonlyMap<string, Content>;
  /** Those that have not been assigned yet. */
  pending: Map<string, Content>;
  /** The source files that the manifest replaces, or that are reported in `unported`. */
  handledPaths: Set<string>;
  manifest: JsonObject;
  generated: GeneratedFile[];
  unported: UnportedFile[];
  shadowedSkills: ShadowedSkill[];
}

/** The reason that a target cannot share the plugin root, as a clause that follows "because". */
export type Conflict = string | undefined;

/** A host copies only the plugin's directory, so a link that leaves it counts as missing. */
export function readSourceFile(
  { plugin, tree }: Pick<SharedRoot, 'plugin' | 'tree'>,
  path: string,
): Content | undefined {
  const file = joinPath(plugin.root, path);
  return tree.isFile(file) && isUnder(plugin.root, tree.resolveLinks(file)) ? tree.getContent(file) : undefined;
}

/**
 * Whether the source's own file can be used in place of `file` of a port. That includes a file that differs only by a
 * replaced credential, since a host that shares the directory gets the original in any case.
 */
export function isSourceFile(read: Pick<SharedRoot, 'plugin' | 'tree'>, { path, content }: PlannedFile): boolean {
  const source = readSourceFile(read, path);
  if (!source) return false;
  return (
    hasSameText(source, content) || read.plugin.files.some((file) => file.path === path && file.content === content)
  );
}

/** Whether a generated file that the source does not have is one of plugport's programs, and not derived from the source. */
export function isProgram(path: string): boolean {
  return /\.[cm]js$/.test(path);
}

/** Describes a default location that the manifest cannot replace. `sourceFile` is a file of the source in it. */
export function describeFixedPath(sourceFile: string | undefined, location = ''): string {
  return sourceFile === undefined
    ? `it loads only \`${location}\`, and the files there must differ from yours`
    : `it always loads \`${sourceFile}\`, which differs from its port`;
}
