// Each directory here is a sample plugin with one scenario file per behavior.
// The scenarios of a sample share one conversation and one project, so each must use texts and file names of its own.
import { expect, test } from 'vitest';
import { describeDifference, describeHost } from '../../src/cli/reporters/test/describe.ts';
import type { TestOptions } from '../../src/testing/test-plugin.ts';
import { getHostSettings } from '../../src/testing/scenarios/scenario.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { listSamples, runSample } from './run-sample.ts';

async function listFailures(sample: string, options?: TestOptions) {
  const { results, diagnostics, scenarios } = await runSample(sample, createTemporaryDirectory(), options);
  // ZCode and Neo have no driver, so only the expectations of their samples are checked.
  expect(diagnostics.filter(({ code }) => code !== 'source-host-unavailable')).toEqual([]);
  const runs = results.filter(({ program }) => program !== undefined);
  expect(runs).not.toEqual([]);
  return runs.flatMap((result) => {
    const scenario = scenarios.find(({ name }) => name === result.scenario)!;
    const { knownDifferences = [], skip } = getHostSettings(scenario, result.host, result.version ?? '');
    // Unlike the command, this suite accepts a reported difference only if the scenario lists its code.
    const unlisted = result.differences.filter(({ codes }) => !codes.some((code) => knownDifferences.includes(code)));
    if (unlisted.length === 0 && result.status === (skip === undefined ? 'passed' : 'skipped')) return [];
    const heading = `${result.scenario}: ${result.status} on ${describeHost(result)} ${result.reason ?? result.log ?? ''}`;
    return { host: result.host, text: [heading, ...unlisted.flatMap(describeDifference)].join('\n') };
  });
}

test.each(listSamples())('%s', async (sample) => {
  let failures = await listFailures(sample);
  // Gemini CLI is driven through its interactive interface, whose timing can fail a run on a busy machine.
  if (failures.length > 0) {
    console.warn(['Repeating the hosts of these failures:', ...failures.map(({ text }) => text)].join('\n'));
    failures = await listFailures(sample, { to: [...new Set(failures.map(({ host }) => host))] });
  }
  expect(failures.map(({ text }) => text)).toEqual([]);
});
