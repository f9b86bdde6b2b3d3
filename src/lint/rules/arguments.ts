import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { argumentMisread } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getRawText } from '../../ir/segments.ts';
import type { LintContext } from '../lint-context.ts';

/** Reports prices, awk fields and other hosts' placeholders that the host would wrongly replace or leave as is. */
export function* checkArguments({ prompts, dialect, host }: LintContext): Generator<Diagnostic> {
  for (const { kind, part } of prompts) {
    const { positional, allArguments, shell } = dialect.syntax[kind];
    if (kind === 'agent' || positional?.extended) continue;
    const fence = shell && !shell.fence && /^```![ \t]*$/m.exec(getRawText(part.prompt));
    if (fence) {
      const location = createLocationTracker(fence.input, part.places.prompt)(fence.index) ?? part.place;
      const [problem, fix] = [
        `as the language of a code fence runs nothing in ${host}`,
        'Write each command as !`command`.',
      ];
      yield argumentMisread(location, { rawText: '!', problem, fix });
    }
    for (const [index, segment] of part.prompt.entries()) {
      const next = part.prompt[index + 1];
      const [bracket] = (segment.type === 'arguments' && next?.type === 'text' && /^\[\d+\]/.exec(next.text)) || [];
      if (!bracket || segment.type === 'text') continue;
      const problem = `gives all arguments in ${host}, and then \`${bracket}\``;
      const fix = positional ? 'Count from `$1`.' : 'Say in words which argument is meant.';
      yield argumentMisread(segment.place ?? part.place, { rawText: `$ARGUMENTS${bracket}`, problem, fix });
    }
    // Blank out the placeholders that the reader recognised, so that only unrecognised ones match.
    const body = part.prompt
      .map((segment) => (segment.type === 'text' ? segment.text : segment.spelling.replaceAll('$', ' ')))
      .join('');
    const unexpected =
      positional?.greedy && !positional.extended
        ? findNumberedPlaceholder(body, positional.pattern)
        : !allArguments && /\$ARGUMENTS\b/.exec(body);
    if (!unexpected) continue;
    const location = createLocationTracker(body, part.places.prompt)(unexpected.index) ?? part.place;
    const rawText = unexpected[0].replace(/[.,]$/, '');
    const [problem, fix] = !positional
      ? [`stays as it is in a ${kind} of ${host}`, "Ask the model to take the input from the user's message."]
      : rawText === '$0'
        ? [`is no argument in ${host}, which counts from \`$1\``, 'Count from `$1`.']
        : [
            `is taken for an argument by ${host}, and replaced`,
            'Reword it; there is no escape for `$` before a digit.',
          ];
    yield argumentMisread(location, { rawText, problem, fix });
  }
}

/** Returns the first `$0`, or other `$` before a number that the host would replace. */
function findNumberedPlaceholder(body: string, replaced = /\$/): RegExpExecArray | undefined {
  for (const match of body.matchAll(/\$\d[\w.,]{0,32}/g)) {
    if (/^\$0[.,]?$/.test(match[0]) || replaced.test(match[0])) return match;
  }
  return undefined;
}
