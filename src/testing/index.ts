import type { TestResult } from './results.ts';
import type { TestOptions } from './test-plugin.ts';

/**
 * Runs a plugin on its source host and its ports on theirs, against a scripted model, and compares what happened.
 * This executes the plugin's code. Bad input gives diagnostics; only failed I/O and an abort reject.
 */
export async function testPlugin(source: string, options: TestOptions = {}): Promise<TestResult> {
  // Users of the rest of the library do not pay for loading it.
  return (await import('./test-plugin.ts')).runTests(source, options);
}
