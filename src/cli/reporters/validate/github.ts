import type { Finding, ValidateResult } from '../../../validate/validate.ts';
import { formatAnnotation } from '../github-annotations.ts';
import { formatValidationSummary, formatFindingMessage } from './summary.ts';

/** Formats one workflow command per line. Errors come first, since GitHub limits the number of annotations. */
export function render(result: ValidateResult, visibleFindings: Finding[]): string[] {
  const annotations = ['error', 'warning', 'info'].flatMap((severity) =>
    visibleFindings
      .filter((finding) => finding.severity === severity)
      .map((finding) =>
        formatAnnotation(finding.severity, finding, finding.code, [formatFindingMessage(finding), finding.hint]),
      ),
  );
  return [...annotations, formatValidationSummary(result)];
}
