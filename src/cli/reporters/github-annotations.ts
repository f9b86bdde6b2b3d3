import type { Severity, SourceEnd } from '../../diagnostics/diagnostic.ts';
import type { SourceLocation } from '../../ir/types.ts';
import { escapeControlCharacters } from '../terminal.ts';

const COMMANDS = { error: 'error', warning: 'warning', info: 'notice' };

const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** Formats a single-line GitHub workflow command. */
export function formatAnnotation(
  severity: Severity,
  location: SourceLocation & Partial<SourceEnd>,
  title: string,
  lines: readonly string[],
): string {
  const { file, line, column, endLine = line, endColumn = column } = location;
  // GitHub accepts columns only for an annotation on a single line.
  const range = endLine === line ? `col=${column},endLine=${endLine},endColumn=${endColumn}` : `endLine=${endLine}`;
  const text = lines.map((textLine) => escapeControlCharacters(textLine).replaceAll('%', '%25')).join('%0A');
  return `::${COMMANDS[severity]} file=${escapeProperty(file)},line=${line},${range},title=${escapeProperty(escapeControlCharacters(title))}::${text}`;
}
