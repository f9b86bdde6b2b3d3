// Rewrites the credentials in a script as reads of environment variables.
import { createLiteral } from '../../ir/segments.ts';
import { scanShell, quoteShellExpansion } from '../../syntax/shell/scanner.ts';
import { isShellScript } from '../../formats/readers/project/file-kinds.ts';
import { spliceText, type TextEdit } from '../packaging/rewrite-text.ts';

export interface Occurrence {
  start: number;
  end: number;
  variable: string;
}

interface Language {
  /** Matches comments and string literals. */
  tokens: RegExp;
  /** Matches a token that is a comment or a docstring. */
  comment: RegExp;
  readVariable: (variable: string) => string;
}

const QUOTED = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'`;
const TRIPLE_QUOTED = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
const JAVASCRIPT: Language = {
  tokens: new RegExp(String.raw`//.*|/\*[^]*?(?:\*/|$)|${QUOTED}|\x60[^\x60\\]*(?:\\[^][^\x60\\]*)*\x60`, 'g'),
  comment: /^\//,
  readVariable: (variable) => `process.env.${variable}`,
};
const PYTHON: Language = {
  tokens: new RegExp(
    String.raw`#.*|(?:^|\n)[ \t]*(?:${TRIPLE_QUOTED})|(?:\b[a-zA-Z]{1,2})?(?:${TRIPLE_QUOTED}|${QUOTED})`,
    'g',
  ),
  comment: /^(?:#|\s*(?:"""|'''))/,
  // An import statement would have to follow any docstring and `from __future__` import.
  readVariable: (variable) => `__import__("os").environ["${variable}"]`,
};

/** Replaces each of the sorted `occurrences` with `${VARIABLE}`, as plain text. */
export function replaceWithPlaceholders(text: string, occurrences: readonly Occurrence[]): string {
  return spliceText(text, occurrences.map(createPlaceholderEdit));
}

function createPlaceholderEdit({ start, end, variable }: Occurrence): TextEdit {
  return { start, end, replacement: createLiteral(`\${${variable}}`) };
}

/** Returns the new text of `file`, or `undefined` if its language or the position of an occurrence is unsupported. */
export function rewriteScript(file: string, text: string, occurrences: readonly Occurrence[]): string | undefined {
  const edits = createEdits(file, text, occurrences);
  return edits?.every((edit) => edit !== undefined) ? spliceText(text, edits) : undefined;
}

function createEdits(
  file: string,
  text: string,
  occurrences: readonly Occurrence[],
): (TextEdit | undefined)[] | undefined {
  if (file.endsWith('.py') || /^#!.*\bpython/.test(text)) return createLiteralEdits(text, occurrences, PYTHON);
  if (/\.[cm]?[jt]s$/.test(file) || /^#!.*\b(?:node|bun)\b/.test(text))
    return createLiteralEdits(text, occurrences, JAVASCRIPT);
  if (!isShellScript(file, text)) return undefined;
  const { quoting } = scanShell(text);
  return occurrences.map(({ start, end, variable }) => {
    const context = quoting[start] ?? 'inert';
    const isComment = /(?:^|\s)#/.test(text.slice(text.lastIndexOf('\n', start) + 1, start));
    if (context === 'inert' && !isComment) return undefined;
    return { start, end, replacement: createLiteral(quoteShellExpansion(`\${${variable}}`, context)) };
  });
}

function createLiteralEdits(
  text: string,
  occurrences: readonly Occurrence[],
  language: Language,
): (TextEdit | undefined)[] {
  const tokens = text.matchAll(language.tokens);
  let current = tokens.next().value;
  const byToken = Map.groupBy(occurrences, ({ start, end }) => {
    while (current && current.index + current[0].length < end) current = tokens.next().value;
    return current && current.index <= start ? current : undefined;
  });
  return [...byToken].flatMap(([token, tokenOccurrences]) => {
    if (!token) return [undefined];
    if (language.comment.test(token[0])) return tokenOccurrences.map(createPlaceholderEdit);
    if (!token[0].startsWith('`')) return [createConcatenation(text, token, tokenOccurrences, language)];
    return tokenOccurrences.map(({ start, end, variable }) =>
      /\$\{[^}]*$/.test(text.slice(token.index, start))
        ? undefined
        : { start, end, replacement: createLiteral(`\${${language.readVariable(variable)}}`) },
    );
  });
}

/** Splits the string literal `token` around `occurrences`: `"Bearer abc"` becomes `("Bearer " + VARIABLE)`. */
function createConcatenation(
  text: string,
  { 0: source, index }: RegExpExecArray,
  occurrences: readonly Occurrence[],
  { readVariable }: Language,
): TextEdit | undefined {
  const [opening = '', prefix = '', quote = ''] = /^([a-z]*)("""|'''|"|')/i.exec(source) ?? [];
  const end = index + source.length;
  const [before, after] = [text.slice(Math.max(0, index - 200), index), text.slice(end, end + 200)];
  const isPropertyKey = /[{,]\s*$/.test(before) && /^\s*:/.test(after);
  // Python joins adjacent literals, and would take a parenthesis after one for a call.
  const isAdjacent = /["'](?:[ \t]*|\s*\n[ \t]+)$/.test(before) || /^(?:[ \t]*|\s*\n[ \t]+)[a-z]?["']/i.test(after);
  const startsAssignedValue = /=\s*$/.test(before) && !/^[ \t]*[a-z]?["']/i.test(after);
  if (!/^[fru]{0,2}$/i.test(prefix) || isPropertyKey || (isAdjacent && !startsAssignedValue)) return undefined;
  const operands: string[] = [];
  let offset = index + opening.length;
  for (const occurrence of [...occurrences, undefined]) {
    const fragment = text.slice(offset, occurrence?.start ?? end - quote.length);
    if (/f/i.test(prefix) && /\{[^}]*$/.test(fragment)) return undefined;
    if (fragment) operands.push(opening + fragment + quote);
    if (occurrence) operands.push(readVariable(occurrence.variable));
    offset = occurrence?.end ?? end;
  }
  return {
    start: index,
    end,
    replacement: createLiteral(operands.length > 1 ? `(${operands.join(' + ')})` : operands.join('')),
  };
}
