import { tryCommand, tryHook, type TryHookOptions, type TryOptions } from '../../loader/try.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { HookOutcome } from '../../runtime/hooks/types.ts';
import { formatDiagnostics } from './diagnostics.ts';
import {
  clearProgress,
  formatCount,
  escapeControlCharacters,
  colorize,
  printLines,
  printJson,
  printProgress,
} from '../terminal.ts';

export type TryFlags = TryHookOptions & { plugin?: string[]; json?: boolean; shell?: boolean };

const EXIT_INTERRUPTED = 130;

/** Adds an abort signal, because hooks and shell blocks run in separate process groups that Ctrl-C does not reach. */
function createTryOptions(flags: TryFlags): TryFlags & TryOptions {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => controller.abort());
  return { ...flags, plugins: flags.plugin, onProgress: printProgress, signal: controller.signal };
}

/** Prints only the result to stdout, so that it can be piped. Diagnostics go to stderr. */
function printTryResult(
  result: { diagnostics: Diagnostic[] },
  lines: string[] | undefined,
  { json, signal }: TryFlags,
): void {
  process.exitCode = signal?.aborted ? EXIT_INTERRUPTED : lines ? 0 : 1;
  if (signal?.aborted) return;
  if (json) return printJson(result);
  const findings = formatDiagnostics(result.diagnostics.filter(({ severity }) => severity !== 'info' || !lines));
  clearProgress();
  if (findings.length > 0) process.stderr.write(`${findings.slice(1).join('\n')}\n`);
  printLines(lines ?? []);
}

/** Escapes the control characters in plugin text, except newlines and tabs. */
const escapeMultilineText = (text: string): string => text.replace(/[^\n\t]+/g, escapeControlCharacters);

export async function runTryCommand(source: string, name: string, args: string[], flags: TryFlags): Promise<void> {
  const options = createTryOptions(flags);
  const argumentText = args.map((arg) => (/^\S+$/.test(arg) ? arg : `"${arg.replace(/["\\]/g, '\\$&')}"`)).join(' ');
  const result = await tryCommand(source, name, argumentText, options);
  const { text } = result;
  printTryResult(
    result,
    text === undefined ? undefined : [(process.stdout.isTTY ? escapeMultilineText(text) : text).trimEnd()],
    options,
  );
}

function formatHookOutcome({
  decision,
  reason,
  halt,
  input,
  output,
  env,
  context = [],
  messages = [],
}: Partial<HookOutcome>): string[] {
  const rows: [string, string | undefined][] = [
    ['decision', decision],
    ['reason', reason],
    ['ends turn', halt === '' ? 'yes' : halt],
    ['new input', JSON.stringify(input)],
    ['new output', JSON.stringify(output)],
    ['sets env', env && Object.keys(env).join(', ')],
    ...context.map((text): [string, string] => ['to model', text]),
    ...messages.map((text): [string, string] => ['to user', text]),
  ];
  return rows.flatMap(([label, text]) =>
    text
      ? `  ${colorize('dim', label.padEnd(10))} ${escapeMultilineText(text).replaceAll('\n', `\n${' '.repeat(13)}`)}`
      : [],
  );
}

export async function runTryHook(source: string, event: string, flags: TryFlags): Promise<void> {
  const options = createTryOptions(flags);
  const result = await tryHook(source, event, options);
  const { ran, background = [], skipped = [] } = result;
  const outcomeText = formatHookOutcome(result);
  const lines = [
    colorize(
      'bold',
      ran
        ? `${formatCount(ran, 'hook')} ran${outcomeText.length > 0 ? ':' : ' and said nothing.'}`
        : 'No hook matches.',
    ),
    ...outcomeText,
    ...background.flatMap((outcome) => ['Later, in the background:', ...formatHookOutcome(outcome)]),
    ...skipped.map((hook) => `${escapeControlCharacters(hook)} needs a model, and was taken to agree.`),
  ];
  printTryResult(result, ran === undefined ? undefined : lines, options);
}
