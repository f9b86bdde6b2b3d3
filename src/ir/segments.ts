import type { Prompt, Segment } from './types.ts';

/** Returns the raw source text of `segments`, without escapes. */
export function getRawText(segments: readonly Segment[]): string {
  return segments.map((segment) => (segment.type === 'text' ? segment.text : segment.spelling)).join('');
}

/** Returns every segment, including those nested in shell blocks and file includes. */
export function flattenSegments(prompt: Prompt): Segment[] {
  const all: Segment[] = [];
  for (const segment of prompt) {
    all.push(segment);
    if (segment.type !== 'shell' && segment.type !== 'file') continue;
    for (const inner of segment.type === 'shell' ? segment.command : segment.path) all.push(inner);
  }
  return all;
}

export function createLiteral(text: string): { type: 'text'; text: string }[] {
  return text ? [{ type: 'text', text }] : [];
}

/** Appends `text`, merging it with a preceding text segment so that equal prompts have equal segments. */
export function appendText(segments: Segment[], text: string): void {
  const last = segments.at(-1);
  if (last?.type === 'text') last.text += text;
  else if (text) segments.push({ type: 'text', text });
}

/** Marks the highest positional argument as receiving all remaining arguments. */
export function markRestArgument(prompt: Prompt): void {
  const used = flattenSegments(prompt).filter((segment) => segment.type === 'argument');
  const highest = used.reduce((maximum, { index }) => Math.max(maximum, index), 0);
  for (const argument of used) if (argument.index === highest) argument.rest = true;
}
