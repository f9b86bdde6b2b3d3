import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { enforceLimit } from '../files/limits.ts';
import type { Json, JsonObject, SourceLocation } from '../ir/types.ts';

/** A value parsed from JSON or frontmatter, with its source location. */
export interface DataNode {
  value: Json;
  place: SourceLocation;
  /** The location of the key, for an object member. */
  keyLocation?: SourceLocation;
  /** The raw text of a single-line frontmatter value: YAML parses `[file]` as a list and `1.0` as 1. */
  rawText?: string;
  /** Whether YAML parsed the rest of a frontmatter value's line as a comment, as in `issue #12`. */
  isTruncatedByComment?: boolean;
  /** On the root node of a JSON file, the keys overridden by a later duplicate in the same object. */
  duplicateKeys?: { key: string; first: SourceLocation; duplicate: SourceLocation }[];
  members?: Map<string, DataNode>;
  items?: DataNode[];
}

export function createObjectNode(members: Map<string, DataNode>, place: SourceLocation): DataNode {
  // Once `__proto__` is an own property, assigning to it does not change the prototype.
  const value: JsonObject = members.has('__proto__') ? { ['__proto__']: null } : {};
  members.forEach((member, key) => (value[key] = member.value));
  return { value, place, members };
}

/** Returns the node at `path`, or the deepest existing node along it. */
export function findClosestNode(root: DataNode, path: readonly PropertyKey[]): DataNode {
  return path.reduce(
    (parent: DataNode, key) => parent.members?.get(String(key)) ?? parent.items?.[Number(key)] ?? parent,
    root,
  );
}

/** Creates nodes that all share one location. The depth limit also stops a self-referential YAML alias. */
export function createDataNode(value: unknown, place: SourceLocation, depth = 0): DataNode {
  enforceLimit('dataDepth', depth, place);
  if (Array.isArray(value)) {
    const items = value.map((item) => createDataNode(item, place, depth + 1));
    return { value: items.map((item) => item.value), place, items };
  }
  if (typeof value === 'object' && value !== null) {
    return createObjectNode(
      new Map(Object.entries(value).map(([key, member]) => [key, createDataNode(member, place, depth + 1)])),
      place,
    );
  }
  if (typeof value === 'number') return { value: Number.isFinite(value) ? value : String(value), place };
  return { value: typeof value === 'string' || typeof value === 'boolean' ? value : null, place };
}

/** Returns the members of `node`, which may be absent. `createError` reports a value that is not an object. */
export function listMembers(
  node: DataNode | undefined,
  createError: (location: SourceLocation) => Diagnostic,
): [string, DataNode][] {
  if (node && !node.members) throw new Refusal(createError(node.place));
  return [...(node?.members ?? [])];
}
