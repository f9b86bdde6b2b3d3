import { printParseErrorCode, visit, type JSONPath } from 'jsonc-parser';
import { enforceLimit } from '../files/limits.ts';
import { jsonInvalid } from '../diagnostics/codes/syntax.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { Json, SourceLocation } from '../ir/types.ts';
import { createObjectNode, type DataNode } from './data-node.ts';
import { findPasteArtifact } from './paste-artifacts.ts';
import { createTokenRange, SourceRange } from './source-range.ts';

const CAUSES: Record<string, string> = {
  InvalidSymbol: 'this is not a JSON value; a string needs straight double quotes',
  InvalidCommentToken: 'comments are not allowed',
  PropertyNameExpected: 'a key in double quotes is expected, and no comma may follow the last member',
  ValueExpected: 'a value is expected, and no comma may follow the last item',
  InvalidEscapeCharacter: 'a backslash must be doubled',
  InvalidCharacter: 'a string contains a raw control character',
  UnexpectedEndOfString: 'a string is not closed',
  EndOfFileExpected: 'text follows the value',
};

interface JsonOptions {
  relaxed?: boolean;
  extraDepth?: number;
  includes?: (path: JSONPath) => boolean;
}

interface OpenContainer {
  place: SourceLocation;
  members?: Map<string, DataNode>;
  items: DataNode[];
  key?: { name: string; place: SourceLocation };
}

/**
 * Parses JSON with source locations, throwing a `Refusal` at the first syntax error. `relaxed` allows comments and
 * trailing commas; `extraDepth` raises the depth limit for files that wrap nested values. Objects and arrays whose path
 * fails `includes` are validated and left empty.
 */
export function parseJson(
  text: string,
  file: string,
  { relaxed = false, extraDepth = 0, includes }: JsonOptions = {},
): DataNode {
  const createLocation = (line: number, column: number): SourceLocation => ({
    file,
    line: line + 1,
    column: column + 1,
  });
  const root: OpenContainer = { place: createLocation(0, 0), items: [] };
  const stack: OpenContainer[] = [];
  const duplicateKeys: DataNode['duplicateKeys'] = [];
  const addNode = (data: DataNode): void => {
    const { members, items, key } = stack.at(-1) ?? root;
    const first = key && members?.get(key.name)?.keyLocation;
    if (first) duplicateKeys.push({ key: key.name, first, duplicate: key.place });
    if (members && key) members.set(key.name, Object.assign(data, { keyLocation: key.place }));
    else items.push(data);
  };
  const beginContainer = (container: OpenContainer, getPath: () => JSONPath): boolean => {
    enforceLimit('dataDepth', stack.push(container) - extraDepth, container.place);
    return includes?.(getPath()) ?? true;
  };
  const endContainer = (_offset: number, length: number, line: number, column: number): void => {
    const { place: start, members, items } = stack.pop() ?? root;
    const place = new SourceRange(start, line + 1, column + length + 1);
    addNode(members ? createObjectNode(members, place) : { value: items.map((item) => item.value), place, items });
  };
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, column, getPath) =>
        beginContainer({ place: createLocation(line, column), members: new Map(), items: [] }, getPath),
      onArrayBegin: (_offset, _length, line, column, getPath) =>
        beginContainer({ place: createLocation(line, column), items: [] }, getPath),
      onObjectEnd: endContainer,
      onArrayEnd: endContainer,
      onObjectProperty: (name, _offset, length, line, column) => {
        (stack.at(-1) ?? root).key = { name, place: createTokenRange(createLocation(line, column), length) };
      },
      onLiteralValue: (value: Json, _offset, length, line, column) =>
        addNode({ value, place: createTokenRange(createLocation(line, column), length) }),
      onError: (error, _offset, length, line, column) => {
        const artifact = findPasteArtifact(text, root.place.file);
        if (artifact) throw new Refusal(jsonInvalid(artifact.location, artifact));
        const name = printParseErrorCode(error);
        const cause = text.trim()
          ? (CAUSES[name] ?? name.replace(/\B[A-Z]/g, ' $&').toLowerCase())
          : 'the file is empty';
        throw new Refusal(jsonInvalid(createTokenRange(createLocation(line, column), length), { cause }));
      },
    },
    { disallowComments: !relaxed, allowTrailingComma: relaxed },
  );
  const rootNode = root.items[0] ?? { value: null, place: root.place };
  return duplicateKeys.length > 0 ? { ...rootNode, duplicateKeys } : rootNode;
}
