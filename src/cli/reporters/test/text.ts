import type { ScenarioResult, TestResult } from '../../../testing/results.ts';
import { formatDiagnostics } from '../diagnostics.ts';
import { formatTable } from '../table.ts';
import { escapeControlCharacters, colorize } from '../../terminal.ts';
import { describeDifference, describeHost, describeTotals, getHostKey } from './describe.ts';

const STATUS_COLORS = { passed: 'green', failed: 'red', skipped: 'dim' } as const;

function formatDetails(result: ScenarioResult): string[] {
  const { plugin, scenario, differences, log } = result;
  if (differences.length === 0) return [];
  const lines = differences.flatMap((difference) => {
    const [summary = '', ...diff] = describeDifference(difference).map(escapeControlCharacters);
    const location = colorize('cyan', escapeControlCharacters(`${difference.file}:${difference.line}`));
    return [
      `  ${location}  ${difference.accepted ? summary : colorize('red', summary)}`,
      ...diff.map((line) => `  ${line}`),
    ];
  });
  return [
    colorize('bold', escapeControlCharacters(`${plugin}: ${scenario}, on ${describeHost(result)}`)),
    ...lines,
    ...(log ? [`  Log: ${escapeControlCharacters(log)}`] : []),
    '',
  ];
}

function formatCell(result: ScenarioResult | undefined): string {
  return result?.status === 'passed' && result.differences.length > 0 ? 'passed*' : (result?.status ?? '');
}

/** The scenarios of one plugin by host. A host that ran nothing has no column. */
function formatScenarioTable(plugin: string, results: readonly ScenarioResult[]): string[] {
  const columns = [...Map.groupBy(results, getHostKey).values()].filter((column) =>
    column.some(({ status }) => status !== 'skipped'),
  );
  const resultsByScenario = columns.map((column) => new Map(column.map((result) => [result.scenario, result])));
  const scenarios = [...new Set(results.map(({ scenario }) => scenario))];
  const headings = columns.map(([first]) => describeHost(first as ScenarioResult).padEnd('skipped'.length));
  const rows = scenarios.map((scenario) => [
    scenario,
    ...resultsByScenario.map((column) => {
      const result = column.get(scenario);
      return { text: formatCell(result), style: STATUS_COLORS[result?.status ?? 'skipped'] };
    }),
  ]);
  return columns.length > 0 ? [...formatTable([plugin, ...headings], rows), ''] : [];
}

/** An error such as a refused port fails every scenario on its host, and is printed only for the first. */
function omitRepeatedErrors(results: readonly ScenarioResult[]): ScenarioResult[] {
  const printedErrors = new Set<string>();
  return results.filter((result) => {
    const [difference] = result.differences;
    const key = `${result.plugin} ${getHostKey(result)} ${difference?.message}`;
    return difference?.kind !== 'error' || (!printedErrors.has(key) && printedErrors.add(key));
  });
}

export function formatTextReport(testResult: TestResult): string[] {
  const { results, diagnostics } = testResult;
  const hasReportedDifferences = results.some((result) => formatCell(result) === 'passed*');
  const skipReasons = new Set(results.flatMap(({ reason }) => reason ?? []));
  const notes = [
    ...(hasReportedDifferences ? ["* With differences that the port's report names."] : []),
    ...[...skipReasons]
      .filter((reason) => !diagnostics.some(({ args }) => args.reason === reason))
      .map((reason) => `Skipped: ${escapeControlCharacters(reason)}`),
    ...formatDiagnostics(diagnostics),
  ];
  return [
    ...omitRepeatedErrors(results).flatMap(formatDetails),
    ...[...Map.groupBy(results, ({ plugin }) => plugin)].flatMap(([plugin, pluginResults]) =>
      formatScenarioTable(plugin, pluginResults),
    ),
    ...(notes.length > 0 ? [...notes.slice(notes[0] === '' ? 1 : 0), ''] : []),
    colorize('bold', describeTotals(testResult)),
  ];
}
