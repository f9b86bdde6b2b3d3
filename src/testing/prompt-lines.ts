// A prompt of the IR as lines, for recognizing its expansion in what the model received.
import type { Behavior } from '../ir/behaviors.ts';
import type { Prompt, Segment } from '../ir/types.ts';

export interface PromptLine {
  /** The literal text before, between and after the line's placeholders. */
  literals: string[];
  /** The kinds of those placeholders. */
  behaviors: Behavior[];
}

const SEGMENT_BEHAVIORS: Partial<Record<Segment['type'], Behavior>> = {
  argument: 'arguments',
  arguments: 'arguments',
  variable: 'variable',
  option: 'variable',
  env: 'variable',
  shell: 'shell-block',
  file: 'file-include',
};

export function splitPromptLines(prompt: Prompt): PromptLine[] {
  let line: PromptLine = { literals: [''], behaviors: [] };
  const lines = [line];
  for (const segment of prompt) {
    if (segment.type !== 'text') {
      const behavior = SEGMENT_BEHAVIORS[segment.type];
      line.literals.push('');
      if (behavior) line.behaviors.push(behavior);
      continue;
    }
    for (const [index, text] of segment.text.split('\n').entries()) {
      if (index > 0) lines.push((line = { literals: [''], behaviors: [] }));
      line.literals[line.literals.length - 1] += text;
    }
  }
  return lines;
}

/** Whether `text` is `literals` with any text between them. */
export function matchesLiterals(literals: readonly string[], text: string): boolean {
  const [first = '', ...others] = literals;
  const last = others.pop();
  if (last === undefined) return text === first;
  let offset = text.startsWith(first) ? first.length : -1;
  for (const literal of others) {
    const index = offset < 0 ? -1 : text.indexOf(literal, offset);
    offset = index < 0 ? -1 : index + literal.length;
  }
  return offset >= 0 && text.length - last.length >= offset && text.endsWith(last);
}
