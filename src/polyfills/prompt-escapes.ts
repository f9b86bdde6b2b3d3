// Escapes literal text that a host would interpolate or execute, so that the model receives the original text.
import { appendText } from '../ir/segments.ts';
import type { Segment } from '../ir/types.ts';
import type { PromptPolyfill } from './polyfill.ts';
import type { Syntax } from '../syntax/placeholder-syntax.ts';

/** A shell block without output. It separates a `$` or `!` from the following text. */
const EMPTY_BLOCK = '!`true`';
/** This variable is never set, so the host interpolates its default. */
const UNSET_VARIABLE = 'PLUGPORT_DOLLAR';

const sigilPatterns = new WeakMap<Syntax, RegExp | undefined>();

function createSigilPattern({ positional, shell, allArguments, braces, rejectedText }: Syntax): RegExp | undefined {
  // The brace syntax has an escape for each of its placeholders.
  if (braces) return undefined;
  const patterns = [
    positional?.greedy && !positional.extended && (positional.pattern ?? /\$(?=\d)/),
    allArguments && !positional?.extended && /\$(?=ARGUMENTS)/,
    shell && (shell.anywhere ? /!(?=`)/ : /!(?<!\S!)(?=`[^`]+`)/),
    shell?.fence && /!(?<=^[ \t]*```!)(?=[ \t]*$)/,
    rejectedText,
  ].flatMap((pattern) => (pattern ? pattern.source : []));
  return patterns.length > 0 ? new RegExp(patterns.join('|'), 'gm') : undefined;
}

/** Replaces each `$` or `!` in `text` that would start an argument placeholder or a shell block in `syntax`. */
export function replaceSigils(
  text: string,
  syntax: Syntax,
  replace: (sigil: '$' | '!', offset: number) => string,
): string {
  if (!text.includes('$') && !text.includes('!')) return text;
  if (!sigilPatterns.has(syntax)) sigilPatterns.set(syntax, createSigilPattern(syntax));
  const pattern = sigilPatterns.get(syntax);
  return pattern ? text.replace(pattern, (sigil, offset: number) => replace(sigil === '$' ? '$' : '!', offset)) : text;
}

function unescapeSegments<Item extends Segment>(segments: Item[]): Item[] {
  const result: Item[] = [];
  for (const [index, segment] of segments.entries()) {
    if (segment.type === 'text') appendText(result, segment.text);
    else if (segment.type === 'env' && segment.name === UNSET_VARIABLE) appendText(result, '$');
    else if (segment.type !== 'shell') result.push(segment);
    else if (segment.spelling !== EMPTY_BLOCK || !endsWithSigil(segments[index - 1]))
      result.push({ ...segment, command: unescapeSegments(segment.command) });
  }
  return result;
}

function endsWithSigil(segment: Segment | undefined): boolean {
  return segment?.type === 'text' && (segment.text.endsWith('$') || segment.text.endsWith('!'));
}

/**
 * For a host that interpolates environment variables, then arguments, then shell blocks, each in one pass.
 * `variableSigils` is a global pattern that matches the `$` of each variable that the host interpolates.
 */
export function createPromptEscapes(variableSigils: RegExp): PromptPolyfill {
  return {
    stage: 'text',
    markers: [EMPTY_BLOCK, UNSET_VARIABLE],
    apply(text, syntax) {
      const escapedText = replaceSigils(text, syntax, (sigil) => sigil + EMPTY_BLOCK);
      return syntax.env ? escapedText.replace(variableSigils, () => `\${${UNSET_VARIABLE}:-$}`) : escapedText;
    },
    revert: unescapeSegments,
  };
}
