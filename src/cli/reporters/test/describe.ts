// Wording that the reporters of `test` share. The results contain text from the plugin, which each reporter escapes.
import { HOSTS } from '../../../formats/registry.ts';
import type { Difference, ScenarioResult, TestResult } from '../../../testing/results.ts';

export function describeHost({ host, version }: ScenarioResult): string {
  return `${HOSTS[host].dialect.title} ${version ?? ''}`.trim();
}

/** Distinguishes two programs of one host. */
export function getHostKey({ host, program }: ScenarioResult): string {
  return `${host} ${program}`;
}

function describeVerdict({ kind, codes, components, accepted }: Difference): string {
  if (codes.length === 0) return kind === 'error' || kind === 'expectation' ? 'Failed' : 'Unexpected';
  const subjects = components.map((component) => `${component.kind} ${component.name}`).join(', ');
  return `${accepted ? 'Reported' : 'Failed, although reported'} for ${subjects} [${codes.join(', ')}]`;
}

export function describeDifference(difference: Difference): string[] {
  return [`${describeVerdict(difference)}: ${difference.message}`, ...difference.diff.map((line) => `  ${line}`)];
}

/** One sentence, such as "Failed: 7 passed, 1 failed, 2 skipped." */
export function describeTotals({ ok, results }: TestResult): string {
  const counts = ['passed', 'failed', 'skipped'].flatMap((status) => {
    const resultCount = results.filter((result) => result.status === status).length;
    return resultCount > 0 ? `${resultCount} ${status}` : [];
  });
  return `${ok ? 'Passed' : 'Failed'}: ${counts.join(', ') || 'no scenario ran'}.`;
}
