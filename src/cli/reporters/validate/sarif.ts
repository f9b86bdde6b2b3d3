import type { Log } from 'sarif';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Finding, ValidateResult } from '../../../validate/validate.ts';
import { DIAGNOSTIC_REGISTRY } from '../../../diagnostics/codes/registry.ts';
import { formatFindingMessage } from './summary.ts';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** In a SARIF message, square brackets denote a link and braces denote a placeholder. */
const escapeMessage = (text: string): string => text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');

export function render(_result: ValidateResult, visibleFindings: Finding[]): string[] {
  const usedCodes = new Set(visibleFindings.map(({ code }) => code));
  const rules = [...DIAGNOSTIC_REGISTRY.values()]
    .filter(({ code }) => usedCodes.has(code))
    .map(({ code, summary, severity, createExample }) => {
      const { message, hint } = createExample();
      return {
        id: code,
        shortDescription: { text: escapeMessage(summary) },
        fullDescription: { text: escapeMessage(`${summary} Example: ${message}`) },
        help: { text: escapeMessage(`${summary}\nExample: ${message}\nFix: ${hint}`) },
        defaultConfiguration: { level: LEVELS[severity] },
      };
    });
  const results = visibleFindings.map((finding) => {
    const uri = finding.file.split('/').map(encodeURIComponent).join('/');
    const { line: startLine, column: startColumn, endLine, endColumn } = finding;
    const region = { startLine, startColumn, endLine, endColumn };
    return {
      ruleId: finding.code,
      level: LEVELS[finding.severity],
      message: { text: escapeMessage(`${formatFindingMessage(finding)} ${finding.hint}`) },
      locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
      properties: { args: finding.args },
    };
  });
  const driver = { name: manifest.name, version: manifest.version, rules };
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  };
  return [JSON.stringify(log, null, 2)];
}
