// Writes JSON in the formatting that a file already has.
import { findNodeAtLocation, parseTree, stripComments } from 'jsonc-parser';
import type { Json } from '../ir/types.ts';

function detectFormatting(text: string): { indent: string; newline: string } {
  return { indent: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ', newline: text.includes('\r\n') ? '\r\n' : '\n' };
}

/** `value` as the text of a whole file, with the indentation and line endings of `previousText`. */
export function formatJsonFile(value: unknown, previousText = ''): string {
  const { indent, newline } = detectFormatting(previousText);
  return `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', newline);
}

/**
 * `text` with `value` at `keys`; a last key of -1 appends to an array. No other token or comment moves, whereas
 * jsonc-parser's `modify` reformats the lines around its edit.
 */
export function setJsonValue(text: string, keys: readonly (string | -1)[], value: Json): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const [key, parentKeys] = [keys.at(-1), keys.slice(0, -1)];
  if (key === undefined) return formatJsonFile(value, text);
  if (!root) return setJsonValue(`{}\n${text}`, keys, value);
  const replaceRange = (start: number, end: number, inserted: string): string =>
    text.slice(0, start) + inserted + text.slice(end);
  const existing = findNodeAtLocation(root, [...keys]);
  if (existing) return replaceRange(existing.offset, existing.offset + existing.length, formatInline(value));
  const parent = findNodeAtLocation(root, parentKeys);
  if (!parent && key === -1) return setJsonValue(text, parentKeys, [value]);
  if (!parent) return setJsonValue(setJsonValue(text, parentKeys, {}), keys, value);

  const entry = (key === -1 ? '' : `${JSON.stringify(key)}: `) + formatInline(value);
  const { indent, newline } = detectFormatting(text);
  const getLineIndent = (offset: number): string =>
    /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
  const closingOffset = parent.offset + parent.length - 1;
  // After the last token or comment inside the container.
  const contentEnd = text.slice(0, closingOffset).trimEnd().length;
  const last = parent.children?.at(-1);
  if (!last) {
    if (key === -1) return replaceRange(parent.offset + 1, parent.offset + 1, entry);
    const outerIndent = getLineIndent(parent.offset);
    return replaceRange(contentEnd, closingOffset, newline + outerIndent + indent + entry + newline + outerIndent);
  }
  const lastEnd = last.offset + last.length;
  const hasTrailingComma = stripComments(text.slice(lastEnd, contentEnd)).includes(',');
  if (!text.slice(parent.offset, last.offset).includes('\n')) return replaceRange(lastEnd, lastEnd, `, ${entry}`);
  const [before, after] = hasTrailingComma ? ['', ','] : [',', ''];
  const line = newline + getLineIndent(last.offset) + entry + after;
  return replaceRange(lastEnd, contentEnd, before + text.slice(lastEnd, contentEnd) + line);
}

const formatInline = (value: Json): string =>
  JSON.stringify(value, null, 1).replace(/(?<=\[)\n *|\n *(?=\])|(\n *)/g, (_, separator) => (separator ? ' ' : ''));
