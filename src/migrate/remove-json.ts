import { createScanner, parseTree, type Node } from 'jsonc-parser';
import { parseJson } from '../syntax/json.ts';
import { createOffsetFinder } from '../syntax/location-tracker.ts';
import type { SourceLocation } from '../ir/types.ts';

/** JSON cannot contain a raw NUL, so it can mark deleted characters. */
const DELETION_MARKER = '\0';

/**
 * Removes the properties and items that start at `locations`, and the containers that become empty. Only their own
 * tokens are removed: jsonc-parser's `modify` would remove adjacent comments and can produce invalid JSON.
 */
export function removeJsonEntries(text: string, locations: readonly SourceLocation[]): string {
  const root = locations[0] && parseTree(text, [], { allowTrailingComma: true });
  if (!root || !locations[0]) return text;
  const findOffset = createOffsetFinder(text);
  const removed = new Set<Node>();
  const kept = new Map<Node, Node[]>();
  const getLastKeptChild = (container: Node): Node | undefined => {
    const children = kept.get(container) ?? [...(container.children ?? [])];
    kept.set(container, children);
    children.length = children.findLastIndex((child) => !removed.has(child)) + 1;
    return children.at(-1);
  };
  const removeNode = (node: Node | undefined): void => {
    const entry = node?.parent?.type === 'property' ? node.parent : node;
    const container = entry?.parent;
    if (!entry || !container) return;
    removed.add(entry);
    // A matcher is meaningless without its handlers, and a server file is invalid without `mcpServers`.
    const isGroup = getPropertyKey(entry) === 'hooks' && container.parent?.type === 'array';
    if (isGroup || (!getLastKeptChild(container) && getPropertyKey(container.parent) !== 'mcpServers'))
      removeNode(container);
  };
  const nodes = indexNodesByOffset(root);
  for (const location of locations) removeNode(nodes.get(findOffset(location)));

  const characters = Buffer.from(text, 'utf16le');
  const markDeleted = (start: number, end: number): void =>
    void characters.fill(DELETION_MARKER, start * 2, end * 2, 'utf16le');
  const scanner = createScanner(text, true);
  const findNextToken = (offset: number): number => (
    scanner.setPosition(offset),
    scanner.scan(),
    scanner.getTokenOffset()
  );
  const findTrailingComma = ({ offset, length }: Node): number | undefined => {
    const next = findNextToken(offset + length);
    return text[next] === ',' ? next : undefined;
  };
  for (const node of removed) {
    for (
      let position = node.offset;
      (position = findNextToken(position)) < node.offset + node.length;
      position = scanner.getPosition()
    ) {
      markDeleted(position, scanner.getPosition());
    }
    const lastKept = node.parent && getLastKeptChild(node.parent);
    const comma = findTrailingComma(node) ?? (lastKept && findTrailingComma(lastKept));
    if (comma !== undefined) markDeleted(comma, comma + 1);
  }
  const edited = characters
    .toString('utf16le')
    .split(/(?<=\n)/)
    .map((line) => (line.includes(DELETION_MARKER) ? stripMarkers(line) : line))
    .join('');
  parseJson(edited, locations[0].file, { relaxed: true, includes: () => false });
  return edited;
}

/** A property and its key share an offset; the key node is stored. */
function indexNodesByOffset(node: Node, nodes = new Map<number, Node>()): Map<number, Node> {
  nodes.set(node.offset, node);
  for (const child of node.children ?? []) indexNodesByOffset(child, nodes);
  return nodes;
}

function getPropertyKey(property: Node | undefined): unknown {
  return property?.type === 'property' ? property.children?.[0]?.value : undefined;
}

function stripMarkers(line: string): string {
  // A single marker is the comma of a kept entry, so the whitespace after it is kept.
  const rest = line.replace(/\0[\0 \t]*\0[ \t]*|\0/g, '');
  return rest.trim() ? rest.replace(/(?<![ \t])[ \t]+(?=\r?\n)/, '') : '';
}
