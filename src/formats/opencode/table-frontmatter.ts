// Table frontmatter: a row of field names, a separator row and one row of values, then a blank line and the body.
import type { Json, JsonObject } from '../../ir/types.ts';
import { opencode } from './dialect.ts';

export interface Table {
  fields: JsonObject;
  /** The raw text and start position of each field's cell. */
  cells: Map<string, { text: string; line: number; column: number }>;
  /** Line endings are normalised to `\n`. */
  body: string;
  bodyLine: number;
}

const KNOWN_FIELDS = new Set(Object.values(opencode.fields).flat());
const ROW = String.raw`[ \t]*\|[^\n]*`;
/** Some authors put the table between the `---` delimiters of YAML frontmatter. */
const TABLE = new RegExp(
  String.raw`^((?:[ \t\n]*\n)?(---[ \t]*\n)?)(${ROW})\n[ \t]*\|[ \t:|-]*\n(${ROW})(?:\n|$)(?!${ROW})`,
);
const JSON_CELL = /^(?:["[{]|(?:true|false|null|-?\d[\d.eE+-]*)$)/;

function splitRow(row: string): { text: string; column: number }[] {
  let offset = 0;
  const cells = row.split(/(?<!\\)\|/).map((cell) => {
    const column = offset + cell.length - cell.trimStart().length + 1;
    offset += cell.length + 1;
    return { text: cell.trim().replaceAll('\\|', '|'), column };
  });
  return cells.slice(1, cells.at(-1)?.text ? undefined : -1);
}

/** Parses a cell as JSON if possible, otherwise as text in which `<br>` is a line break. */
function parseCell(text: string): Json {
  try {
    if (JSON_CELL.test(text)) return JSON.parse(text) as Json;
  } catch {
    // Not JSON, for example `[file]`, so the cell is text.
  }
  return text.replace(/<br ?\/?>/g, '\n');
}

function printCell(value: Json): string {
  const plain = typeof value === 'string' ? value.replaceAll('\n', '<br>') : '';
  const roundTrips = plain && plain === plain.trim() && !/[\p{Cc}\p{Cs}]/u.test(plain) && parseCell(plain) === value;
  return roundTrips ? plain.replaceAll('|', '\\|') : printJson(value);
}

function printJson(value: Json): string {
  return JSON.stringify(value).replaceAll('|', '\\|');
}

/** Strips capitalisation, bold and code formatting from a known field name. A quoted name is used verbatim. */
function parseFieldName(text: string): string {
  const name = parseCell(text);
  const plain = text.replace(/^(\*\*|__|`)(.*)\1$/, '$2').toLowerCase();
  return KNOWN_FIELDS.has(plain) ? plain : typeof name === 'string' ? name : text;
}

/** Parses table frontmatter at the start of `source`. Returns undefined for a table that is part of the body. */
export function parseTable(source: string): Table | undefined {
  const normalized = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const [match, before = '', fenced, names = '', values = ''] = TABLE.exec(normalized) ?? [];
  if (!match) return undefined;
  const keys = splitRow(names).map(({ text }) => parseFieldName(text));
  if (!keys.some((key) => KNOWN_FIELDS.has(key))) return undefined;

  const line = before.split('\n').length + 2;
  const row = splitRow(values);
  // An unescaped pipe shifts the later cells, and is most likely in the description. No cell is dropped, because it may
  // be a restriction.
  const descriptionIndex = keys.includes('description') ? keys.indexOf('description') : keys.length - 1;
  const [first, next] = [row[descriptionIndex], row[descriptionIndex + row.length - keys.length]];
  if (first && next && row.length > keys.length) {
    const text = values.slice(first.column - 1, next.column - 1).replaceAll('\\|', '|') + next.text;
    row.splice(descriptionIndex, row.length - keys.length + 1, { text, column: first.column });
  }
  const cells = new Map(keys.flatMap((key, index) => (row[index]?.text ? [[key, { ...row[index], line }]] : [])));
  const rest = normalized.slice(match.length);
  const closing = (fenced ? /^(?:\s*---[ \t]*(?:\n|$))?/ : /^(?:[ \t]*\n)?/).exec(rest)?.[0] ?? '';
  return {
    fields: Object.fromEntries([...cells].map(([key, { text }]) => [key, parseCell(text)])),
    cells,
    body: rest.slice(closing.length),
    bodyLine: line + closing.split('\n').length,
  };
}

export function printTable(fields: Record<string, Json | undefined>, body: string): string {
  const columns = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined
      ? []
      : { name: parseFieldName(printCell(key)) === key ? printCell(key) : printJson(key), cell: printCell(value) },
  );
  // A known column distinguishes frontmatter from a table in the body.
  if (!columns.some(({ name }) => KNOWN_FIELDS.has(name))) columns.unshift({ name: 'description', cell: '' });
  const formatRow = (cells: string[]): string => `| ${cells.join(' | ')} |\n`;
  const separator = `|${'---|'.repeat(columns.length)}\n`;
  return `${formatRow(columns.map(({ name }) => name))}${separator}${formatRow(columns.map(({ cell }) => cell))}\n${body}`;
}
