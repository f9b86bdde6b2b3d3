// The footer of a ported prompt. It explains uninterpolated placeholders to the model and records what to revert.
import { appendText, flattenSegments, getRawText, markRestArgument } from '../ir/segments.ts';
import type { Agent, Instruction, Prompt, Segment } from '../ir/types.ts';
import { parsePlaceholders, printPlaceholders } from '../syntax/placeholders.ts';

/** Records an original property of a component that the port had to change. */
export type Mark =
  // The original kind, who may invoke the component, and whether it ran inline in the conversation.
  | 'command'
  | 'skill'
  | 'agent'
  | 'user-only'
  | 'model-only'
  | 'inline'
  // The highest positional argument received the remaining arguments; a missing argument was empty.
  | 'rest'
  | 'optional'
  // Shell blocks ran after a permission check; or ran unchecked and are pre-approved only so that they still run.
  | 'checked'
  | 'approved'
  // The component only invokes a skill, holds a skill's tool restrictions, or is an alias of a command.
  | 'starter'
  | 'runner'
  | `alias=${string}`
  | typeof NO_TEMPLATE;

/** An invalid template tag, which makes a host that renders prompts as templates send the text unchanged. */
export const NO_TEMPLATE = '{%no-template%}';
export const TEMPLATE_OPENER = /\{[{%#]/;

export const FOOTER_START = '\n<!-- plugport 1';
const OPENING_MARKER = /\n<!-- plugport 1((?: [^\s>]+){0,32}) -->\n/;
const CLOSING_MARKER = '<!-- plugport end -->\n';

/** These tags replace the characters on a host without escapes; a footer line explains each. */
export const CHARACTER_TAGS = { $: '{{@dollar}}', '!': '{{@bang}}' } as const;

/** Appends a footer with `marks` and the instruction `lines` for the model, unless both are empty. */
export function applyFooter(text: string, marks: readonly Mark[], lines: readonly string[] = []): string {
  const opener = text + [FOOTER_START, ...marks].join(' ');
  if (lines.length === 0) return marks.length > 0 ? `${opener} -->\n` : text;
  return `${opener} begin -->\nHow to read the text above:\n${lines.map((line) => `- ${line}\n`).join('')}${CLOSING_MARKER}`;
}

/** Removes the footer of `component` and reverts its tags, in place. Returns its marks, or undefined if it has none. */
export function revertFooter(component: Instruction | Agent): string[] | undefined {
  const footer = splitFooter(component.prompt);
  if (!footer) return undefined;
  component.prompt = parsePromptTags(footer.prompt);
  revertPromptMarks(component, new Set(footer.marks));
  return footer.marks;
}

/** Splits the footer from `prompt`, keeping any text after it. Returns undefined if there is no footer. */
function splitFooter(prompt: Prompt): { prompt: Prompt; marks: string[] } | undefined {
  const getText = (segment: Segment | undefined): string => (segment?.type === 'text' ? segment.text : '');
  const start = prompt.findLastIndex((segment) => getText(segment).includes(FOOTER_START));
  const text = getText(prompt[start]);
  const offset = text.lastIndexOf(FOOTER_START);
  const [opener, rawMarks = ''] = OPENING_MARKER.exec(text.slice(offset)) ?? [];
  if (!opener) return undefined;
  const marks = rawMarks.split(' ').filter((word) => word !== '' && word !== 'begin');
  const after: Prompt = [{ type: 'text', text: text.slice(offset + opener.length) }, ...prompt.slice(start + 1)];
  const closer = opener.endsWith(' begin -->\n') ? CLOSING_MARKER : '';
  const end = after.findIndex((segment) => getText(segment).includes(closer));
  if (end < 0) return undefined;
  const last = getText(after[end]);
  const kept = prompt.slice(0, start);
  appendText(kept, text.slice(0, offset) + last.slice(last.indexOf(closer) + closer.length));
  return { prompt: [...kept, ...after.slice(end + 1)], marks };
}

/** Tags may enclose native placeholders, so those are converted to tags before the whole text is parsed. */
function parsePromptTags(prompt: Prompt): Prompt {
  if (!prompt.some((segment) => segment.type === 'text' && segment.text.includes('{{@'))) return prompt;
  const formatTag = (segment: Segment): string => printPlaceholders([segment], ({ spelling }) => spelling);
  const text = prompt.map((segment) => (segment.type === 'text' ? segment.text : formatTag(segment))).join('');
  const parsed = parsePlaceholders(text.split(CHARACTER_TAGS.$).join('$').split(CHARACTER_TAGS['!']).join('!'));
  // The host does not execute tags, so a tag is never restored as an unchecked shell block.
  const nativeBlocks = new Set(prompt.filter(({ type }) => type === 'shell').map(formatTag));
  for (const segment of parsed) {
    if (segment.type === 'shell' && segment.run === 'unchecked' && !nativeBlocks.has(segment.spelling))
      segment.run = 'request';
  }
  return parsed;
}

function revertPromptMarks(component: Instruction | Agent, marks: ReadonlySet<string>): void {
  const segments = flattenSegments(component.prompt);
  if (marks.has('rest')) markRestArgument(component.prompt);
  const patterns = new Set(component.tools.preApproved.map(({ pattern }) => pattern));
  const addedPatterns = new Set<string | undefined>();
  for (const segment of segments) {
    if (segment.type === 'argument' && marks.has('optional')) segment.whenMissing = 'empty';
    if (segment.type !== 'shell') continue;
    if (marks.has('checked')) segment.run = 'checked';
    if (marks.has('approved') && patterns.has(toRulePattern(segment.command))) {
      segment.run = 'unchecked';
      addedPatterns.add(toRulePattern(segment.command));
    }
  }
  component.tools.preApproved = component.tools.preApproved.filter(({ pattern }) => !addedPatterns.has(pattern));
}

/** Formats a shell block's command as a tool rule pattern, with neutral variable names. */
export function toRulePattern(command: Prompt): string {
  return command
    .map((segment) => (segment.type === 'variable' ? `\${${segment.name}}` : getRawText([segment])))
    .join('');
}
