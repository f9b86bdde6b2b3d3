// Parses frontmatter that is not valid YAML line by line.
import type { SourceLocation } from '../../ir/types.ts';
import type { DataNode } from '../data-node.ts';
import { createLocationTracker } from '../location-tracker.ts';
import { createTokenRange } from '../source-range.ts';

/** An unparsed top-level frontmatter field. `text` extends from after the colon to the next field. */
export interface RawField {
  key: string;
  text: string;
  keyLocation: SourceLocation;
  location: SourceLocation;
  /** The key is indented by mistake, or is followed by a full-width colon. */
  isMistyped?: boolean;
}

const FIELD_START = /^([A-Za-z_][\w-]*)[ \t]*:[ \t]*/;
const MISTYPED_START = /^[ \t]*([\w-]+)[ \t]*[:\uff1a][ \t]*/;
/** A value that cannot contain nested keys: it starts on its key's line and is not a block, map or open quote. */
const SCALAR_VALUE = /^(?:[^\s>|{"'#&!]|(["'])[^\n]*\1[ \t]*$)/;
/** Common frontmatter keys. An indented line that starts with any other word is taken as part of a value. */
const KNOWN_KEYS = new Set(
  `name description when_to_use argument-hint arguments allowed-tools disallowed-tools model effort
  disable-model-invocation user-invocable context agent background hooks paths shell tools disallowedTools
  maxTurns skills memory isolation color initialPrompt keep-coding-instructions force-for-plugin disable
  disable-noninteractive thoughtLevel permissionMode injectAgentsMd mcpServers usage aliases variant subtask
  subagent mode temperature top_p steps maxSteps hidden disabled options request permission permissions`.split(/\s+/),
);

function parseFieldLine(
  line: string,
  index: number,
  startLocation: SourceLocation,
  pattern = FIELD_START,
): RawField | undefined {
  const [start, key] = pattern.exec(line) ?? [];
  if (!start || !key) return undefined;
  const keyLocation = createTokenRange(
    { ...startLocation, line: startLocation.line + index, column: 1 },
    start.indexOf(key) + key.length,
  );
  const location = { file: keyLocation.file, line: keyLocation.line, column: start.length + 1 };
  return { key, text: line.slice(start.length), keyLocation, location };
}

function parseMistypedField(line: string, index: number, startLocation: SourceLocation): RawField | undefined {
  const field = parseFieldLine(line, index, startLocation, MISTYPED_START);
  return field && KNOWN_KEYS.has(field.key) ? { ...field, isMistyped: true } : undefined;
}

/**
 * Splits non-YAML frontmatter into fields. Descriptions continue over unindented lines, with text such as `user:`
 * inside `<example>` tags, so within such prose only a key that some host knows starts a field.
 */
export function splitFields(frontmatter: string, startLocation: SourceLocation): RawField[] {
  const fields: RawField[] = [];
  const lines = frontmatter.split('\n');
  const lastClosingTag = lines.findLastIndex((line) => line.includes('</example>'));
  const indent = /^(?:\s*[^\S \t])?([ \t]*)[\w-]/.exec(frontmatter)?.[1] ?? '';
  let inProse = false;
  let inExample = false;
  let takesNoKeys = false;
  for (const [index, indented] of lines.entries()) {
    const line = indented.startsWith(indent) ? indented.slice(indent.length) : indented;
    const current = fields.at(-1);
    const mayBeMistyped = takesNoKeys || /^\S/.test(line);
    const field =
      parseFieldLine(line, index, startLocation) ??
      (mayBeMistyped ? parseMistypedField(line, index, startLocation) : undefined);
    if (field && !inExample && (!inProse || KNOWN_KEYS.has(field.key))) {
      takesNoKeys = SCALAR_VALUE.test(field.text);
      fields.push(field);
      inProse = false;
    } else if (current) {
      current.text += `\n${line}`;
      inProse ||= /^[^\s#-]/.test(line);
    }
    if (line.trimStart().startsWith('<example>') && index < lastClosingTag) inExample = true;
    if (line.includes('</example>')) inExample = false;
  }
  return fields.map((field) => ({
    ...field,
    location: createLocationTracker(field.text, field.location)(0, field.text.trimEnd().length),
  }));
}

function stripQuotes(text: string): string {
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1) : text;
}

/** Creates a node whose value is the field's raw text. */
export function createRawFieldNode({ text, location, keyLocation }: RawField): DataNode {
  return { value: stripQuotes(text.replace(/^[>|][+-]?[ \t]*\n/, '').trim()), place: location, keyLocation };
}

/** ZCode's reader: unindented `key: value` lines, one pair of quotes removed, no escapes, and `>` and `|` blocks. */
export function parseLineFields(frontmatter: string, startLocation: SourceLocation): Map<string, DataNode> {
  const members = new Map<string, DataNode>();
  for (const { key, text, location, keyLocation } of splitFields(frontmatter, startLocation).filter(
    (field) => !field.isMistyped,
  )) {
    const [first = '', ...rest] = text.split('\n');
    const block = /^([>|])[+-]?\s*$/.exec(first)?.[1];
    const indented = rest.filter((line) => !/^\S/.test(line)).map((line) => line.trim());
    const value = block ? indented.join(block === '>' ? ' ' : '\n').trim() : stripQuotes(first.trim());
    members.set(key, { value, place: location, keyLocation });
  }
  return members;
}
