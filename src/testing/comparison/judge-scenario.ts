import type { HostPlugin } from '../host-plugin.ts';
import type { ScenarioRecord } from '../playback/play-scenarios.ts';
import type { Difference } from '../results.ts';
import type { Scenario } from '../scenarios/scenario.ts';
import { checkExpectations } from './check-expectations.ts';
import { compareRecords } from './compare-hosts.ts';
import { formatDiff } from './difference.ts';
import { createReportLookup } from './report-lookup.ts';

export interface JudgeOptions {
  /** The run on the source host, if there is one to compare with. */
  sourceRecord?: ScenarioRecord;
  /** If set, exactly these codes must name the differences, and they excuse failed expectations too. */
  knownDifferences?: readonly string[];
}

export function createErrorDifference(scenario: Scenario, message: string): Difference {
  return { kind: 'error', message, diff: [], codes: [], components: [], accepted: false, ...scenario.locate() };
}

/** Each line of text is looked up in the report by itself. Those with the same verdict then form one diff. */
function mergeTextDifferences(differences: readonly Difference[]): Difference[] {
  const groups = Map.groupBy(differences, ({ diff, ...verdict }) =>
    JSON.stringify(verdict.kind === 'text' ? verdict : [verdict, diff]),
  );
  return [...groups.values()].map((group) => {
    const [first] = group as [Difference];
    const lines = [...new Set(group.flatMap(({ diff }) => diff))];
    const selectLines = (sign: string): string[] =>
      lines.flatMap((line) => (line.startsWith(sign) ? line.slice(2) : []));
    return first.kind === 'text' ? { ...first, diff: formatDiff(selectLines('-'), selectLines('+')) } : first;
  });
}

/** The scenario passes if all of the result is `accepted`. */
export function judgeScenario(
  scenario: Scenario,
  plugin: HostPlugin,
  record: ScenarioRecord,
  { sourceRecord, knownDifferences }: JudgeOptions = {},
): Difference[] {
  const findMatches = createReportLookup(plugin);
  const observed = [
    ...checkExpectations(scenario, plugin, record, sourceRecord),
    ...(sourceRecord ? compareRecords(scenario, plugin, sourceRecord, record) : []),
  ];
  const differences = observed.map(({ kind, message, diff = [], path, causes }): Difference => {
    const matches = findMatches(causes);
    const codes = [...new Set(matches.flatMap((match) => match.codes))].sort();
    const components = [...new Set(matches.map(({ row }) => row))].map((row) => ({ kind: row.kind, name: row.name }));
    const isAuthorsExpectation = kind === 'expectation' && !scenario.generated;
    const accepted = knownDifferences
      ? codes.some((code) => knownDifferences.includes(code))
      : codes.length > 0 && !isAuthorsExpectation;
    return { kind, message, diff, codes, components, accepted, ...scenario.locate(path) };
  });
  const unusedCodes = sourceRecord
    ? knownDifferences?.filter((code) => !differences.some(({ codes }) => codes.includes(code)))
    : [];
  const staleEntries = (unusedCodes ?? []).map((code) => ({
    ...createErrorDifference(
      scenario,
      `\`knownDifferences\` lists \`${code}\`, which names no difference on this host.`,
    ),
    ...scenario.locate(['hosts']),
  }));
  return [...mergeTextDifferences(differences), ...staleEntries];
}
