// The placeholder syntax of prompts that the bridge expands. OpenCode's syntax has no variables or escapes.
import { appendText } from '../ir/segments.ts';
import type { Inline, Prompt, Segment, SegmentOf } from '../ir/types.ts';
import { VARIABLES } from '../ir/vocabulary.ts';

const TAG_START = '{{@';
// Every repeated group is bounded, because each repetition uses stack space in the regex engine.
const JSON_STRING = String.raw`"[^"\\\n]*(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})[^"\\\n]*){0,65536}"`;
const ATTRIBUTE = new RegExp(String.raw` (\w+)(?:=(${JSON_STRING}))?`, 'g');
const TAG = new RegExp(String.raw`\{\{@(\w*)((?: \w+(?:=${JSON_STRING})?){0,8})\}\}`, 'g');

type Attributes = Record<string, string | boolean | undefined>;

function formatTag(name: string, attributes: Attributes = {}): string {
  const rawAttributes = Object.entries(attributes).map(([key, value]) =>
    typeof value === 'string' ? ` ${key}=${JSON.stringify(value)}` : value ? ` ${key}` : '',
  );
  return `${TAG_START}${name}${rawAttributes.join('')}}}`;
}

/** Escapes each tag opener in literal text by replacing it with an empty tag. */
export function escapeTags(text: string): string {
  return text.includes(TAG_START) ? text.replaceAll(TAG_START, formatTag('')) : text;
}

/** References are printed as the literal names that `resolveName` returns. */
export function printPlaceholders(
  prompt: readonly Segment[],
  resolveName: (reference: SegmentOf<'reference'>) => string,
): string {
  const printSegment = (segment: Segment): string => {
    switch (segment.type) {
      case 'text':
        return escapeTags(segment.text);
      case 'reference':
        return resolveName(segment);
      case 'variable':
        return formatTag(segment.name);
      case 'option':
        return formatTag('option', { key: segment.key });
      case 'env':
        return formatTag('env', { name: segment.name, else: segment.fallback });
      case 'arguments':
        return formatTag('arguments');
      case 'argument': {
        const { index, name, rest, whenMissing, spelling } = segment;
        return formatTag(`argument${index + 1}`, { name, rest, else: whenMissing === 'spelling' && spelling });
      }
      case 'shell': {
        const { run, fenced, command } = segment;
        return (
          formatTag('shell', { [run]: run !== 'checked', fenced }) +
          command.map(printSegment).join('') +
          formatTag('end')
        );
      }
      case 'file':
        return formatTag('file') + segment.path.map(printSegment).join('') + formatTag('end');
    }
  };
  return prompt.map(printSegment).join('');
}

function parseAttributes(rawAttributes: string): Attributes {
  const matches = [...rawAttributes.matchAll(ATTRIBUTE)];
  return Object.fromEntries(
    // JSON forbids raw control characters, but an edited value may contain a tab.
    matches.map(([, key, value]) => [key, value ? JSON.parse(value.replace(/\p{Cc}/gu, escapeControl)) : true]),
  );
}

function escapeControl(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

function parseInlineTag(name: string, attributes: Attributes, spelling: string): Inline | undefined {
  const getString = (key: string): string | undefined =>
    typeof attributes[key] === 'string' ? attributes[key] : undefined;
  const [key, label, fallback] = [getString('key'), getString('name'), getString('else')];
  const variable = VARIABLES.find((candidate) => candidate === name);
  if (variable) return { type: 'variable', name: variable, spelling };
  if (name === 'arguments') return { type: 'arguments', spelling };
  // An unset option is rendered as its `spelling`, so this uses the syntax that models recognise.
  if (name === 'option' && key !== undefined) return { type: 'option', key, spelling: `\${user_config.${key}}` };
  if (name === 'env' && label !== undefined) {
    return { type: 'env', name: label, ...(fallback !== undefined && { fallback }), spelling: `\${${label}}` };
  }
  const position = /^argument([1-9]\d{0,8})$/.exec(name)?.[1];
  if (!position) return undefined;
  return {
    type: 'argument',
    index: Number(position) - 1,
    ...(label !== undefined && { name: label }),
    ...(attributes.rest === true && { rest: true }),
    whenMissing: fallback === undefined ? 'empty' : 'spelling',
    spelling: fallback ?? spelling,
  };
}

/** An unknown tag or an unterminated block is kept as literal text. */
export function parsePlaceholders(text: string): Prompt {
  const prompt: Prompt = [];
  let block: { name: string; attributes: Attributes; start: number; inside: Inline[] } | undefined;
  let offset = 0;
  for (const { 0: spelling, 1: name = '', 2: rawAttributes = '', index } of text.matchAll(TAG)) {
    const segments: Segment[] = block?.inside ?? prompt;
    const attributes = parseAttributes(rawAttributes);
    appendText(segments, text.slice(offset, index));
    offset = index + spelling.length;
    if (!block && (name === 'shell' || name === 'file')) {
      block = { name, attributes, start: index, inside: [] };
    } else if (block && name === 'end') {
      prompt.push(createBlockSegment(block.name, block.attributes, block.inside, text.slice(block.start, offset)));
      block = undefined;
    } else {
      const inline = parseInlineTag(name, attributes, spelling);
      if (inline) segments.push(inline);
      else appendText(segments, name ? spelling : TAG_START);
    }
  }
  appendText(prompt, text.slice(block?.start ?? offset));
  return prompt;
}

function createBlockSegment(name: string, attributes: Attributes, inside: Inline[], spelling: string): Segment {
  if (name === 'file') return { type: 'file', path: inside, spelling };
  const run = attributes.unchecked ? 'unchecked' : attributes.request ? 'request' : 'checked';
  return { type: 'shell', command: inside, fenced: attributes.fenced === true, run, spelling };
}
