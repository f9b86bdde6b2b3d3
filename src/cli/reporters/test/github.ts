import type { TestResult } from '../../../testing/results.ts';
import { formatAnnotation } from '../github-annotations.ts';
import { describeDifference, describeHost } from './describe.ts';
import { formatTextReport } from './text.ts';

/** An annotation for each failure, followed by the text report. */
export function formatGitHubReport(testResult: TestResult): string[] {
  const failures = testResult.results.flatMap((result) =>
    result.differences
      .filter(({ accepted }) => !accepted)
      .map((difference) =>
        formatAnnotation(
          'error',
          difference,
          `${result.scenario}, on ${describeHost(result)}`,
          describeDifference(difference),
        ),
      ),
  );
  return [
    ...testResult.diagnostics.map((diagnostic) =>
      formatAnnotation(diagnostic.severity, diagnostic, diagnostic.code, [diagnostic.message, diagnostic.hint]),
    ),
    ...failures,
    // The runner would take a line that starts with `::` or contains `##[` for a command.
    ...formatTextReport(testResult).map((line) =>
      line.replace(/^(\s*):(?=:)/, '$1\\u003a').replaceAll('##[', '#\\u0023['),
    ),
  ];
}
