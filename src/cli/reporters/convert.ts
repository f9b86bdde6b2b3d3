import type { ConvertResult, OutputReport } from '../../convert/convert.ts';
import { hostCaveat } from '../../diagnostics/codes/adaptation.ts';
import { isError, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { FATES, type Fate } from '../../ir/plan.ts';
import { formatFateCounts, formatKindCounts, colorizeFate } from './components.ts';
import { formatDiagnostics } from './diagnostics.ts';
import { formatPortMatrix } from './port-matrix.ts';
import { formatSection, formatTable } from './table.ts';
import { formatCount, escapeControlCharacters, colorize } from '../terminal.ts';

const MAX_LISTED_NAMES = 8;

export interface ReportOptions {
  dryRun?: boolean;
  check?: boolean;
  strict?: boolean;
  verbose?: boolean;
}

/** Formats the summary, the diagnostics and the next steps. */
export function formatConvertResult(result: ConvertResult, options: ReportOptions): string[] {
  return [...formatConvertReport(result, options), ...formatNextSteps(result.outputs)];
}

export function formatConvertReport(result: ConvertResult, options: ReportOptions): string[] {
  const { plugins, diagnostics, ok } = result;
  // The result of `--check` depends only on errors, so the differences that the port already has are omitted.
  const isBrief = options.check === true && !options.strict && !options.verbose;
  const relevant = options.verbose ? diagnostics : omitIrrelevantFindings(result);
  const findings = isBrief ? relevant.filter(isError) : relevant;
  const hasSeveralPlugins = plugins.some(({ name }) => name !== plugins[0]?.name);
  const failedStrict = !ok && options.strict && !diagnostics.some(isError);
  return [
    ...formatSummary(result, options, isBrief),
    ...(options.dryRun && options.verbose ? result.outputs.flatMap(formatFileChanges) : []),
    ...formatDiagnostics(findings, options.verbose, hasSeveralPlugins),
    ...(failedStrict ? ['', colorize('red', 'Failed under --strict: some components are partial or dropped.')] : []),
  ];
}

/** Omits the differences of a port that is refused, and the caveats of the host that the user already has. */
function omitIrrelevantFindings({ plugins, diagnostics }: ConvertResult): Diagnostic[] {
  const ports = new Map(plugins.map((port) => [`${port.to} ${port.name}`, port]));
  return diagnostics.filter(({ code, severity, plugin, target }) => {
    const port = ports.get(`${target} ${plugin}`);
    return !port || severity === 'error' || !(port.refused || (code === hostCaveat.code && port.from === port.to));
  });
}

export function formatNextSteps(outputs: readonly OutputReport[]): string[] {
  return outputs.flatMap(({ to, plugins, nextSteps }) => {
    const installsOnlyFirst = plugins.length > 1 && nextSteps.at(-1)?.includes(` ${plugins[0]}@`);
    return formatSection(outputs.length > 1 ? `Next: ${HOSTS[to].dialect.title}` : 'Next', [
      ...nextSteps,
      ...(installsOnlyFirst ? ['# Install each other plugin in the same way.'] : []),
    ]);
  });
}

function formatSummary({ plugins, outputs }: ConvertResult, options: ReportOptions, isBrief: boolean): string[] {
  const targets = [...Map.groupBy(plugins, ({ to }) => to)].map(([to, reports]) => {
    const output = outputs.find((candidate) => candidate.to === to);
    const refusedCount = output ? reports.length - output.plugins.length : 0;
    const status = output ? formatOutputStatus(output, options) : 'not written';
    return {
      to,
      reports,
      components: reports.flatMap(({ components }) => components),
      status: refusedCount > 0 ? `${status}; ${formatCount(refusedCount, 'plugin')} refused` : status,
    };
  });
  const [[first], [firstTarget]] = [plugins, targets];
  if (!first || !firstTarget) return [colorize('bold', 'No plugin was converted.')];
  const pluginCount = firstTarget.reports.length;
  const subject = pluginCount === 1 ? escapeControlCharacters(first.name) : formatCount(pluginCount, 'plugin');
  const title = `${subject}: ${HOSTS[first.from].dialect.title} → `;
  const matrix =
    pluginCount > 1 && !isBrief
      ? formatPortMatrix(
          plugins.map((report) => ({ ...report, isRefused: report.refused === true })),
          options.verbose,
        )
      : [];
  if (targets.length > 1) {
    const rows = targets.map(({ to, components, status }) => [
      to,
      ...FATES.map((fate) => String(components.filter((component) => component.fate === fate).length)),
      status,
    ]);
    const heading = colorize('bold', title + formatCount(targets.length, 'target'));
    return [heading, '', ...formatTable(['Target', ...FATES, 'Output'], rows), ...matrix];
  }
  const { to, components, status } = firstTarget;
  const heading = `${colorize('bold', title + HOSTS[to].dialect.title)}, ${escapeControlCharacters(status)}`;
  if (isBrief || components.length === 0) return [heading, ...matrix];
  const formatNames = (fate: Fate): string[] => {
    const names = components.filter((component) => component.fate === fate).map(({ kind, name }) => `${kind} ${name}`);
    const list = options.verbose ? names : names.slice(0, MAX_LISTED_NAMES);
    if (list.length < names.length) list.push(`and ${names.length - list.length} more`);
    return list.length > 0 ? [`  ${colorizeFate(fate)}: ${escapeControlCharacters(list.join(', '))}`] : [];
  };
  return [
    heading,
    `  ${formatKindCounts(components)}: ${formatFateCounts(components, colorizeFate)}`,
    ...(pluginCount > 1 ? matrix : [...formatNames('partial'), ...formatNames('dropped')]),
  ];
}

function formatOutputStatus(
  { folder: directory, written, files }: OutputReport,
  { dryRun, check }: ReportOptions,
): string {
  const changes = Object.entries(files).flatMap(([change, paths]) =>
    paths.length > 0 ? `${formatCount(paths.length, 'file')} ${change}` : [],
  );
  if (!written && !dryRun && !check) return 'not written';
  if (changes.length === 0) return `${directory} is up to date`;
  if (check) return `${directory} is out of date`;
  return `${written ? 'written to' : 'dry run for'} ${directory} (${changes.join(', ')})`;
}

function formatFileChanges({ folder: directory, files }: OutputReport): string[] {
  const lines = Object.entries(files).flatMap(([change, paths]) => paths.map((path) => `${change} ${path}`));
  return formatSection(`Files for ${escapeControlCharacters(directory)}`, lines);
}
