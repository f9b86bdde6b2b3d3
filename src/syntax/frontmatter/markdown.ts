import matter from 'gray-matter';
import { isMap, isNode, isScalar, parseDocument, stringify } from 'yaml';
import { enforceLimit } from '../../files/limits.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import {
  headerEscapeCode,
  headerLanguage,
  headerUnclosed,
  headerMisplaced,
  headerLoose,
} from '../../diagnostics/codes/syntax.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Json, SourceLocation } from '../../ir/types.ts';
import { createDataNode, createObjectNode, type DataNode } from '../data-node.ts';
import { createLocationTracker } from '../location-tracker.ts';
import { createRawFieldNode, parseLineFields, splitFields, type RawField } from './line-parser.ts';
import { parsePlainFields, serializePlainField } from './plain-yaml.ts';

export interface MarkdownFile {
  /** An empty object if the file has no frontmatter. */
  frontmatter: DataNode;
  hasFrontmatter: boolean;
  /** Line endings are normalized to `\n`. */
  body: string;
  bodyLocation: SourceLocation;
}

/** Trailing dashes and whitespace belong to the delimiter, unless other text follows on the line. */
const CLOSING_DELIMITER = /\n(---(?:[- \t]*(?=\n|$))?)/;
// oxlint-disable-next-line no-control-regex
const COLORED_DELIMITER = /^(?:\x1b\[[\d;]*m){1,9}---/;
/** gray-matter only splits: its YAML parser has no alias limit and no locations, and its JavaScript parser runs code. */
const ENGINES = { yaml: () => ({}), javascript: () => ({}) };
/** Detects the most common syntax error, `description: Use when: x`, without a YAML parser. */
const SECOND_COLON = /^[\w-]+: +[a-z][^#\n]*: /im;

/**
 * Splits a Markdown file and parses its frontmatter as YAML or by lines. Invalid YAML is parsed field by field, so one
 * invalid value does not affect the others.
 */
export function readMarkdown(
  source: string,
  file: string,
  diagnostics: Diagnostic[],
  style: 'yaml' | 'lines' = 'yaml',
): MarkdownFile {
  const normalized = source.includes('\r') ? source.replace(/\r\n?/g, '\n') : source;
  const { 1: blank = '', 2: language } = /^(\s*)---(?!-)[ \t]*(?![ \t])([\w-]*)[ \t]*\n/.exec(normalized) ?? [];
  const startLocation: SourceLocation = { file, line: countLines(blank) + 1, column: 1 };
  if (language) throw new Refusal(headerLanguage(startLocation, { language }));
  const text = normalized.slice(blank.length);
  const closing = language === undefined ? null : CLOSING_DELIMITER.exec(text);
  const header = closing ? text.slice(0, closing.index) : (COLORED_DELIMITER.exec(text)?.[0] ?? '');
  reportEscapeCode(header, startLocation, diagnostics);
  if (!closing || blank) {
    if (!/^---[ \t]*\n\s*[\w-]+:/.test(text)) {
      const bodyLocation = createFileLocation(file);
      const frontmatter = createObjectNode(new Map(), bodyLocation);
      return { frontmatter, hasFrontmatter: false, body: normalized, bodyLocation };
    }
    if (!closing) throw new Refusal(headerUnclosed(startLocation));
    diagnostics.push(headerMisplaced(startLocation));
  }

  // gray-matter takes quadratic time over blank lines, so the limits are enforced before it runs.
  enforceLimit('headerCharacters', closing.index - '---'.length, startLocation);
  const lineCount = countLines(header);
  enforceLimit('headerLines', lineCount, startLocation);
  // gray-matter uses its whole input as a property key, which makes V8 hash it and keep a copy, so it gets no body.
  // The values are then substrings of a copy of the frontmatter, and do not keep the body in memory either.
  const { matter: yaml } = matter(header + closing[0], { delimiters: ['---', closing[1] ?? '---'], engines: ENGINES });
  const body = text.slice(header.length + closing[0].length).replace(/^\n/, '');
  const members =
    style === 'lines'
      ? parseLineFields(yaml, startLocation)
      : (parsePlainFields(yaml, startLocation) ?? parseYamlFields(yaml, startLocation, diagnostics));
  const bodyLocation = { file, line: startLocation.line + lineCount + 2, column: 1 };
  return { frontmatter: createObjectNode(members, startLocation), hasFrontmatter: true, body, bodyLocation };
}

/** Text that is copied from a terminal's output has color codes, which most viewers hide. */
function reportEscapeCode(header: string, start: SourceLocation, diagnostics: Diagnostic[]): void {
  const offset = header.indexOf('\x1b[');
  if (offset >= 0) diagnostics.push(headerEscapeCode(createLocationTracker(header, start)(offset)));
}

/** Serializes Markdown with frontmatter that YAML 1.1 and 1.2 parse identically, each string on one line. */
export function serializeMarkdown(fields: Record<string, Json | undefined>, body: string): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (present.length === 0) return /^\s*---/.test(body) ? `---\n\n---\n${body}` : body;
  return `---\n${present.map(([key, value]) => serializePlainField(key, value) ?? serializeYamlField(key, value)).join('')}---\n${body}`;
}

function serializeYamlField(key: string, value: Json | undefined): string {
  return stringify(
    { [key]: value },
    {
      compat: 'yaml-1.1',
      lineWidth: 0,
      blockQuote: false,
      doubleQuotedAsJSON: true,
      singleQuote: false,
      aliasDuplicateObjects: false,
      // A plain scalar may span lines, and one of them could close the frontmatter.
      defaultStringType: JSON.stringify(value).includes('\\n') ? 'QUOTE_DOUBLE' : 'PLAIN',
      defaultKeyType: 'PLAIN',
    },
  );
}

function countLines(text: string): number {
  let count = 0;
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) count++;
  return count;
}

function parseYamlFields(
  text: string,
  startLocation: SourceLocation,
  diagnostics: Diagnostic[],
): Map<string, DataNode> {
  const parsed =
    /^\n[\w-]+: /.test(text) && SECOND_COLON.test(text) ? startLocation : parseStrictFields(text, startLocation);
  if (parsed instanceof Map) return parsed;
  const fields = splitFields(text, startLocation);
  const members = new Map<string, DataNode>();
  const invalidFields: RawField[] = [];
  for (const field of fields) {
    const data = parseSingleField(field);
    if (!data || field.isMistyped) invalidFields.push(field);
    members.set(field.key, data ?? createRawFieldNode(field));
  }
  for (const field of invalidFields) diagnostics.push(reportInvalidField(field));
  if (invalidFields.length === 0) diagnostics.push(headerLoose(parsed, { spansLines: true }));
  return members;
}

function reportInvalidField({ key, text, location, keyLocation, isMistyped }: RawField): Diagnostic {
  if (isMistyped)
    return headerLoose(keyLocation, { spansLines: true, fix: `Start this line with \`${key}:\`, unindented.` });
  const fix =
    key !== 'description' && /^[ \t]*\n/.test(text)
      ? 'Indent its lines with spaces, and start each item of a list with `- `.'
      : undefined;
  return headerLoose(location, { field: key, spansLines: /\n\S/.test(text), fix });
}

/** Returns undefined if the field is invalid YAML even in isolation. */
function parseSingleField({ key, text, keyLocation }: RawField): DataNode | undefined {
  const lines = `${key}: ${text}`;
  if (lines.search(SECOND_COLON) === 0) return undefined;
  const parsed =
    parsePlainFields(`\n${lines}`, { ...keyLocation, line: keyLocation.line - 1 }) ??
    parseStrictFields(lines, keyLocation);
  return parsed instanceof Map && parsed.size === 1 ? parsed.get(key) : undefined;
}

/** Returns the fields, or the location of the first syntax error. `text` starts on the line of `start`. */
function parseStrictFields(text: string, start: SourceLocation): Map<string, DataNode> | SourceLocation {
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false, logLevel: 'silent' });
  const getLocation = createLocationTracker(text, { file: start.file, line: start.line, column: 1 });
  const { errors, contents } = document;
  if (errors[0]) return getLocation(errors[0].pos[0]);
  if (contents === null) return new Map();
  if (!isMap(contents)) return getLocation(contents.range[0]);
  const members = new Map<string, DataNode>();
  for (const { key, value } of contents.items) {
    if (!isScalar(key)) return start;
    const range = isNode(value) ? value.range : key.range;
    let parsed: unknown;
    try {
      parsed = isNode(value) ? value.toJS(document) : null;
    } catch {
      // An alias that is undefined, as in `*.ts`, or that expands without bound.
      return getLocation(range[0]);
    }
    const rawText = text.slice(range[0], range[1]).trim();
    const keyLocation = getLocation(key.range[0], key.range[1] - key.range[0]);
    const data: DataNode = { ...createDataNode(parsed, getLocation(range[0], rawText.length)), keyLocation };
    if (!rawText.includes('\n')) data.rawText = rawText;
    if (rawText === parsed && /^ #\S/.test(text.slice(range[1], range[1] + 3))) data.isTruncatedByComment = true;
    members.set(String(key.value), data);
  }
  return members;
}
