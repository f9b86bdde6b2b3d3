import fs from 'node:fs';
import { readTextFile } from '../../../files/text-files.ts';
import type { Finding, ValidateResult } from '../../../validate/validate.ts';
import { isPrivatePath } from '../../../files/disk.ts';
import { LIMITS } from '../../../files/limits.ts';
import { mayEvadeRedaction, redactLine } from '../../../transforms/credentials/scan-config.ts';
import { secretLiteral } from '../../../diagnostics/codes/validation.ts';
import { splitLines } from '../../../lint/lint-context.ts';
import { escapeControlCharacters, colorize } from '../../terminal.ts';
import { formatDiagnostics } from '../diagnostics.ts';
import { formatPortMatrix } from '../port-matrix.ts';
import { formatPortSummary, formatValidationSummary, formatFindingMessage } from './summary.ts';

const COLORS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;
const CONTEXT_COLUMNS = 48;
const FRAME_WIDTH = 104;

/** With several ports, the findings about them are summarized and grouped as in `convert`. */
export function render(result: ValidateResult, visibleFindings: Finding[], verbose = false): string[] {
  const ports = result.plugins.flatMap(({ name, ports: reports }) =>
    reports.map((port) => ({ ...port, name, isRefused: !port.portable })),
  );
  const hasSeveralPlugins = result.plugins.length > 1;
  const { grouped = [], listed = [] } = Object.groupBy(visibleFindings, ({ target }) =>
    target && ports.length > 1 ? 'grouped' : 'listed',
  );
  const filesWithSecrets = new Set(
    result.diagnostics.filter(({ code }) => code === secretLiteral.code).map(({ file }) => file),
  );
  const readLine = createLineReader();
  const formatLocation = ({ file, line, column }: Finding): string =>
    escapeControlCharacters(`${file}:${line}:${column}`);
  const findings = listed.flatMap((finding) => {
    const { file, line, column, severity, code, hint } = finding;
    // Line 1, column 1 denotes the whole file, so it gets no code frame.
    const hasCodeFrame = (line > 1 || column > 1) && !filesWithSecrets.has(file) && !isPrivatePath(file);
    return [
      `${colorize('bold', formatLocation(finding))} ${colorize(COLORS[severity], severity)} ${escapeControlCharacters(formatFindingMessage(finding))} ${colorize('dim', `[${code}]`)}`,
      ...(hasCodeFrame ? formatCodeFrame(readLine(file, line), finding) : []),
      `  ${colorize('dim', 'hint:')} ${escapeControlCharacters(hint)}`,
      '',
    ];
  });
  const fixed = result.fixed.map(
    (finding) => `${formatLocation(finding)} ${colorize('green', 'fixed')} [${finding.code}]`,
  );
  const summary =
    hasSeveralPlugins && ports.length > 0
      ? formatPortMatrix(ports, verbose).slice(1)
      : ports.map((port) => `${escapeControlCharacters(port.name)} to ${port.to}: ${formatPortSummary(port)}`);
  const portFindings = formatDiagnostics(grouped, verbose, hasSeveralPlugins).slice(1);
  const formatBlock = (lines: string[]): string[] => (lines.length > 0 ? [...lines, ''] : []);
  return [
    ...formatBlock(summary),
    ...findings,
    ...formatBlock(portFindings),
    ...formatBlock(fixed),
    colorize(['bold', result.ok ? 'green' : 'red'], formatValidationSummary(result)),
  ];
}

/** Creates a reader of redacted lines. Findings are sorted by file, so it caches only the current file. */
function createLineReader(): (file: string, line: number) => string | undefined {
  let current = { file: '', lines: [] as string[], line: 0, text: undefined as string | undefined };
  return (file, line) => {
    if (current.file !== file) {
      const stats = fs.statSync(file, { throwIfNoEntry: false });
      const isText = stats?.isFile() && stats.size <= LIMITS.parsedBytes.most;
      const lines = isText ? splitLines(readTextFile(file)) : [];
      current = { file, lines, line: 0, text: undefined };
    }
    const rawLine = current.lines[line - 1];
    if (current.line !== line) {
      const mayLeakSecret = mayEvadeRedaction(rawLine ?? '', current.lines[line - 2] ?? '');
      current = { ...current, line, text: rawLine === undefined || mayLeakSecret ? undefined : redactLine(rawLine) };
    }
    return current.text;
  };
}

function formatCodeFrame(text: string | undefined, { line, column, severity }: Finding): string[] {
  if (text === undefined || column > text.length + 1) return [];
  const start = column - 1 < FRAME_WIDTH - CONTEXT_COLUMNS / 2 ? 0 : column - 1 - CONTEXT_COLUMNS;
  const sliceText = (from: number, to: number): string =>
    escapeControlCharacters(text.slice(from, to).replaceAll('\t', ' '));
  const before = (start > 0 ? '…' : '') + sliceText(start, column - 1);
  const after = sliceText(column - 1, start + FRAME_WIDTH) + (text.length > start + FRAME_WIDTH ? '…' : '');
  const gutter = `  ${line} |`;
  return [
    `${colorize('dim', gutter)} ${before}${after}`,
    `${colorize('dim', '|'.padStart(gutter.length))} ${' '.repeat(getDisplayWidth(before))}${colorize(COLORS[severity], '^')}`,
  ];
}

/** Returns the width of `text` in terminal columns. CJK and full-width characters occupy two. */
function getDisplayWidth(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  return text.replace(/[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\u3000-\u303f\uff01-\uff60]/gu, '  ')
    .length;
}
