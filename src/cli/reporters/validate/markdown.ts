import type { Finding, ValidatedPlugin, ValidateResult } from '../../../validate/validate.ts';
import { escapeControlCharacters } from '../../terminal.ts';
import { formatPortSummary, formatValidationSummary, formatFindingMessage } from './summary.ts';

/** GitHub limits a job summary to 1 MiB. */
const MAX_ROWS = 500;
const SEVERITY_ORDER = ['error', 'warning', 'info'];

/** Escapes `text` for a Markdown table cell. Spans in backticks are rendered as code. */
function escapeCell(text: string): string {
  const escaped = escapeControlCharacters(text).replace(
    /[\\|<>&*_[\]~$@#!:]/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
  return escaped.replace(/`([^`]+)`/g, '<code>$1</code>').replaceAll('`', '&#96;');
}

function formatTable(header: string[], rows: string[][]): string[] {
  const lines = [header, header.map(() => '---'), ...rows.slice(0, MAX_ROWS)].map((row) => `| ${row.join(' | ')} |`);
  return ['', ...lines, ...(rows.length > MAX_ROWS ? ['', `And ${rows.length - MAX_ROWS} more.`] : [])];
}

/** Formats one row per plugin and, if there is only one plugin, one row per component. */
function formatPortabilityMatrix(plugins: ValidatedPlugin[]): string[] {
  const [first] = plugins;
  if (!first?.ports.length) return [];
  const targets = first.ports.map(({ to }) => to);
  const overview = formatTable(
    ['Plugin', ...targets],
    plugins.map(({ name, ports }) => [escapeCell(name), ...ports.map(formatPortSummary)]),
  );
  const components =
    plugins.length === 1 ? (first.ports.find((port) => port.components.length > 0)?.components ?? []) : [];
  const rows = components.map(({ kind, name }, index) => [
    escapeCell(`${kind} \`${name}\``),
    ...first.ports.map((port) => port.components[index]?.fate ?? '-'),
  ]);
  return ['', '### Portability', ...overview, ...(rows.length > 0 ? formatTable(['Component', ...targets], rows) : [])];
}

export function render(result: ValidateResult, visibleFindings: Finding[]): string[] {
  const rows = visibleFindings
    .toSorted((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity))
    .map((finding) => [
      finding.severity,
      escapeCell(`${finding.file}:${finding.line}:${finding.column}`),
      escapeCell(`${formatFindingMessage(finding)} ${finding.hint}`),
      finding.code,
    ]);
  const findings =
    rows.length > 0 ? ['', '### Findings', ...formatTable(['Severity', 'Place', 'Finding', 'Code'], rows)] : [];
  return [
    '## plugport validate',
    '',
    formatValidationSummary(result),
    ...formatPortabilityMatrix(result.plugins),
    ...findings,
  ];
}
