import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Format, SourceLocation } from '../ir/types.ts';
import type { DifferenceKind } from './comparison/difference.ts';

/** A failed expectation, a difference from the source host, or a failure of the host. It is located in its scenario. */
export interface Difference extends SourceLocation {
  kind: DifferenceKind;
  message: string;
  /** `- ` starts a line of the source host or of the expectation, and `+ ` a line of this host. */
  diff: string[];
  /** The codes of the diagnostics that name it in the port's report, and their components. Empty if it is unexpected. */
  codes: string[];
  components: Pick<ComponentReport, 'kind' | 'name'>[];
  /** Whether the scenario passes in spite of it. */
  accepted: boolean;
}

export interface ScenarioResult extends SourceLocation {
  plugin: string;
  scenario: string;
  host: Format;
  /** `null` if the host did not run. */
  version: string | null;
  /** The path of the host's program, if it is installed. */
  program?: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Whether it was compared with a run on the source host. */
  compared: boolean;
  differences: Difference[];
  /** Why it was skipped. */
  reason?: string;
  /** The path of a file with the host's output and the model's input. It is kept if the scenario failed. */
  log?: string;
}

export interface TestResult {
  /** Whether the command would exit with 0. */
  ok: boolean;
  results: ScenarioResult[];
  diagnostics: Diagnostic[];
}
