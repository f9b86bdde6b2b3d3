import { createLocationTracker } from '../../syntax/location-tracker.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getRawText } from '../../ir/segments.ts';
import type { SourceLocation, Segment, ToolRule } from '../../ir/types.ts';
import type { PortContext, Placement } from './port-context.ts';
import { applyPromptPolyfills } from '../../polyfills/polyfill.ts';
import { replaceSigils } from '../../polyfills/prompt-escapes.ts';
import { CHARACTER_TAGS, type Mark } from '../../polyfills/prompt-footer.ts';
import type { Syntax } from '../../syntax/placeholder-syntax.ts';
import { escapeTags } from '../../syntax/placeholders.ts';

export interface PrintedBody {
  text: string;
  /**
   * Whether the author wrote the text for this host, so that it is kept verbatim. A previous port's text is
   * regenerated.
   */
  isOriginalText: boolean;
  /** The lines of the prompt footer. */
  footer: Set<string>;
  marks: Set<Mark>;
  /** The argument names that the frontmatter must declare. */
  argumentNames: string[];
  /** The rules that the frontmatter must pre-approve for the shell blocks to run. */
  approvals: ToolRule[];
  /** Prints an additional placeholder or text segment, for use in a footer line. */
  printSegment: (segment: Segment) => string;
}

export interface BodyPrintState extends PrintedBody {
  placement: Placement;
  port: PortContext;
  syntax: Syntax;
  /** Whether the source host checks each of the prompt's shell blocks against permissions. */
  areBlocksChecked: boolean;
}

export function reportPromptDifference(
  { port, placement: { component } }: BodyPrintState,
  createDiagnostic: (place: SourceLocation) => Diagnostic,
  place?: SourceLocation,
): void {
  port.report.markPartial(component, createDiagnostic(place ?? component.places.prompt ?? component.place));
}

export function hasTextEscapes({ polyfills }: PortContext): boolean {
  return polyfills.some(({ stage }) => stage === 'text');
}

/** Escapes literal `text` so that the host does not interpolate it. */
export function escapeText(text: string, state: BodyPrintState): string {
  const { port, syntax } = state;
  if (state.isOriginalText) return text;
  const untagged = escapeTags(text);
  if (untagged !== text) state.footer.add('{{@}} stands for two opening braces and an at sign.');
  if (hasTextEscapes(port)) return applyPromptPolyfills(port.polyfills, 'text', untagged, syntax);
  return replaceSigils(untagged, syntax, (sigil, offset) =>
    printSigilTag(sigil, untagged.slice(offset, offset + 12), state),
  );
}

/** Returns the tag for `sigil`, and reports its first use. `excerpt` is the text that starts with `sigil`. */
function printSigilTag(sigil: '$' | '!', excerpt: string, state: BodyPrintState): string {
  const { port, footer, placement } = state;
  const { component } = placement;
  const line = `${CHARACTER_TAGS[sigil]} stands for ${sigil === '$' ? 'a dollar sign' : 'an exclamation mark'}.`;
  if (!footer.has(line)) {
    const text = /^.[\w.]*/.exec(excerpt)?.[0] ?? sigil;
    const rawText = getRawText(component.prompt);
    const place = createLocationTracker(rawText, component.places.prompt)(Math.max(0, rawText.indexOf(excerpt)));
    reportPromptDifference(
      state,
      (at) => codes.textMisread(at, { text, host: port.dialect.title, escaped: true }),
      place,
    );
  }
  footer.add(line);
  return CHARACTER_TAGS[sigil];
}
