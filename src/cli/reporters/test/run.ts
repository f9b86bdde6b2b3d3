import { constants } from 'node:os';
import { hostUnavailable } from '../../../diagnostics/codes/testing.ts';
import { testPlugin } from '../../../testing/index.ts';
import type { TestResult } from '../../../testing/results.ts';
import type { TestOptions, TestReview } from '../../../testing/test-plugin.ts';
import { clearProgress, flushAndExit, printLines, printProgress } from '../../terminal.ts';
import { confirmTrust, formatReview } from '../trust-prompt.ts';
import { formatGitHubReport } from './github.ts';
import { formatJUnitReport } from './junit.ts';
import { formatTextReport } from './text.ts';

const REPORTERS = {
  text: formatTextReport,
  json: (result: TestResult) => [JSON.stringify(result, null, 2)],
  junit: formatJUnitReport,
  github: formatGitHubReport,
};

export interface TestFlags extends Pick<
  TestOptions,
  'to' | 'from' | 'generated' | 'allowUnsafe' | 'jobs' | 'logDirectory'
> {
  scenario?: string[];
  plugin?: string[];
  host?: TestOptions['hosts'];
  model?: TestOptions['models'];
  trust?: boolean;
  timeout?: number;
  format: keyof typeof REPORTERS;
}

function getExitCode({ ok, diagnostics }: TestResult): number {
  if (diagnostics.some(({ code }) => code === hostUnavailable.code)) return 2;
  return ok ? 0 : 1;
}

export async function runTestCommand(source: string, flags: TestFlags): Promise<void> {
  const controller = new AbortController();

  async function requestTrust(reviews: TestReview[]): Promise<boolean> {
    const texts = reviews.map(({ plugin, scenarioPrograms }) =>
      formatReview(`${plugin.name} ${plugin.manifest.version ?? ''}`.trim(), plugin, {
        otherPrograms: scenarioPrograms,
      }),
    );
    if (!(await confirmTrust(texts, 'run', flags.trust))) return false;
    // Hosts run in process groups of their own, which the terminal's signals do not reach.
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(name, () => controller.abort(128 + constants.signals[name]));
    return true;
  }

  try {
    const result = await testPlugin(source, {
      ...flags,
      scenarios: flags.scenario,
      plugins: flags.plugin,
      hosts: flags.host,
      models: flags.model,
      timeoutMs: flags.timeout && flags.timeout * 1000,
      trust: requestTrust,
      signal: controller.signal,
      onProgress: printProgress,
    });
    printLines(REPORTERS[flags.format](result));
    await flushAndExit(getExitCode(result));
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    clearProgress();
    console.error('Interrupted. Every host has been stopped.');
    await flushAndExit(controller.signal.reason as number);
  }
}
