import type { Finding, ValidateResult } from '../../../validate/validate.ts';

export function render(result: ValidateResult, diagnostics: Finding[]): string[] {
  return [JSON.stringify({ ...result, diagnostics }, null, 2)];
}
