// A fast path for the simple YAML subset that four in five real frontmatter blocks use. It is many times as fast as the
// libraries, which handle the rest. Property tests verify that both give the same results.
import type { Json, SourceLocation } from '../../ir/types.ts';
import { createDataNode, type DataNode } from '../data-node.ts';
import { createTokenRange, SourceRange } from '../source-range.ts';

const KEY = /^(?!(?:true|false|null)$)[a-z][\w-]{0,99}$/i;
/** A key, the rest of its line, and the indented lines below it. */
const FIELD = /(\n+)([\w-]+):( +|(?!.))(.*)((?:\n .*)*)/y;
/** A YAML plain scalar that contains no comment or mapping and parses as a string. */
const PLAIN = /^(?!(?:true|false|null)$)(?:[a-z<]|\d+\.\d+\.)(?!.*(?::(?: |$)| #))/i;
const QUOTED = /^"[^"\\]*"$/;
const UNPRINTABLE = /[^\n -~\u00a0-\u2027\u202a-\ufefe\uff00-\ufffd]/;

/** Returns undefined if `frontmatter` needs a YAML parser. It starts at the end of the opening delimiter's line. */
export function parsePlainFields(
  frontmatter: string,
  { file, line }: SourceLocation,
): Map<string, DataNode> | undefined {
  if (UNPRINTABLE.test(frontmatter)) return undefined;
  const members = new Map<string, DataNode>();
  for (FIELD.lastIndex = 0; FIELD.lastIndex < frontmatter.length;) {
    const { 1: breaks = '', 2: key = '', 3: gap = '', 4: rest = '', 5: nestedText } = FIELD.exec(frontmatter) ?? [];
    if (!KEY.test(key)) return undefined;
    const rawText = trimTrailingSpaces(rest);
    const lines = nestedText ? nestedText.slice(1).split('\n') : undefined;
    const value = lines ? parseBlockValue(rawText, lines) : (parseScalar(rawText) ?? parseFlowList(rawText));
    if (value === undefined) return undefined;
    line += breaks.length;
    const start = rawText ? { file, line, column: key.length + gap.length + 2 } : { file, line: line + 1, column: 3 };
    const endColumn = lines ? (lines.at(-1) ?? '').trimEnd().length + 1 : start.column + rawText.length;
    const data = createDataNode(value, new SourceRange(start, line + (lines?.length ?? 0), endColumn));
    data.keyLocation = createTokenRange({ file, line, column: 1 }, key.length);
    if (!lines) data.rawText = rawText;
    else if (lines.length === 1 && !rawText) data.rawText = lines[0]?.trim();
    members.set(key, data);
    line += lines?.length ?? 0;
  }
  return members;
}

function trimTrailingSpaces(text: string): string {
  return text.endsWith(' ') ? text.replace(/(?<! ) +$/, '') : text;
}

function parseScalar(rawText: string): string | boolean | undefined {
  if (PLAIN.test(rawText)) return /\s$/.test(rawText) ? undefined : rawText;
  if (QUOTED.test(rawText)) return rawText.slice(1, -1);
  return rawText === 'true' || rawText === 'false' ? rawText === 'true' : undefined;
}

function requireAllDefined<Value>(values: (Value | undefined)[]): Value[] | undefined {
  return values.every((value) => value !== undefined) ? values : undefined;
}

function parseFlowList(rawText: string): Json | undefined {
  const inner = /^\[([^[\]{}]*)\]$/.exec(rawText)?.[1];
  const items = inner?.split(',').map((item) => trimTrailingSpaces(item.replace(/^ +/, '')));
  return items && requireAllDefined((items.at(-1) ? items : items.slice(0, -1)).map(parseScalar));
}

/** Folded or literal text, a list or a flat map, indented by two spaces. */
function parseBlockValue(indicator: string, indented: string[]): Json | undefined {
  const lines = indented.map((line) => line.slice(2));
  if (!/^ {2}\S/.test(indented[0] ?? '') || indented.some((line) => !line.startsWith('  '))) return undefined;
  if (/^[>|]-?$/.test(indicator) && lines.every((line) => /^\S/.test(line))) {
    return lines.join(indicator.startsWith('>') ? ' ' : '\n') + (indicator.endsWith('-') ? '' : '\n');
  }
  if (indicator) return undefined;
  if (lines.every((line) => line.startsWith('- ')))
    return requireAllDefined(lines.map((line) => parseScalar(line.slice(2))));
  if (lines[0]?.startsWith('[')) return parseFlowList(lines.map((line) => line.replace(/^ +/, '')).join(' '));
  const pairs = requireAllDefined(
    lines.map((line): [string, Json] | undefined => {
      const [, key = '', rawText = ''] = /^([^:]*): (.*)/.exec(line) ?? [];
      const value = parseScalar(rawText);
      return KEY.test(key) && value !== undefined ? [key, value] : undefined;
    }),
  );
  return pairs && Object.fromEntries(pairs);
}

const YAML_1_1_WORD = /^(?:y|n|yes|no|on|off|e[-+]?\d+)$/i;

/** Serializes a string, a boolean or a map of those, if no YAML version needs more than quotes for it. */
export function serializePlainField(key: string, value: unknown, indent = ''): string | undefined {
  if (!KEY.test(key) || !isPlainScalar(key)) return undefined;
  if (typeof value === 'boolean') return `${indent}${key}: ${value}\n`;
  if (typeof value === 'string') {
    if (UNPRINTABLE.test(value)) return undefined;
    if (/^[a-z#]/i.test(value)) return `${indent}${key}: ${isPlainScalar(value) ? value : JSON.stringify(value)}\n`;
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value) || indent) return undefined;
  const lines = Object.entries(value).map(([inner, text]) => serializePlainField(inner, text, '  '));
  return lines.length > 0 && !lines.includes(undefined) ? `${key}:\n${lines.join('')}` : undefined;
}

function isPlainScalar(text: string): boolean {
  return PLAIN.test(text) && !/\n|\s$/.test(text) && !YAML_1_1_WORD.test(text);
}
