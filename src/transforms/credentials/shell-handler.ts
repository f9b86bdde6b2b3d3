import { appendText, createLiteral } from '../../ir/segments.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { Handler, Template } from '../../ir/types.ts';
import { splitWords } from '../../formats/dialect.ts';

/** The host treats this command's output and failures like the response and failures of an HTTP hook. */
const POST_COMMAND = [...splitWords('curl -fsS --data-binary @- -H'), 'Content-Type: application/json'].map(
  createLiteral,
);

const hasEnvReference = (template: Template): boolean => template.some(({ type }) => type === 'env');

/** Converts a handler with environment variables in its arguments or URL, which hosts do not interpolate. */
export function convertToShellHandler(handler: Handler): Handler | undefined {
  if (handler.type === 'exec' && [handler.command, ...handler.args].some(hasEnvReference)) {
    return createShellHandler([handler.command, ...handler.args]);
  }
  if (handler.type !== 'http' || !hasEnvReference(handler.url)) return undefined;
  const isAllowed = (segment: Template[number]): boolean =>
    segment.type !== 'env' || handler.allowedEnv.includes(segment.name);
  const headers = Object.entries(handler.headers).flatMap(([name, value]) => [
    createLiteral('-H'),
    [...createLiteral(`${name}: `), ...value.filter(isAllowed)],
  ]);
  return createShellHandler([...POST_COMMAND, ...headers, createLiteral('--url'), handler.url]);
}

function createShellHandler(commandWords: Template[]): Handler {
  const command: Template = [];
  for (const [index, word] of commandWords.entries()) {
    appendText(command, `${index > 0 ? ' ' : ''}${word.length === 0 ? "''" : ''}`);
    for (const segment of word) {
      if (segment.type === 'text') appendText(command, quoteShell(segment.text));
      else if (segment.type === 'env') appendText(command, `"${segment.spelling}"`);
      else command.push(...createLiteral('"'), segment, ...createLiteral('"'));
    }
  }
  return { type: 'shell', command };
}
