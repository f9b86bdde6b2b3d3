import { isError, type Diagnostic } from '../../../diagnostics/diagnostic.ts';
import type { ScenarioResult, TestResult } from '../../../testing/results.ts';
import { escapeControlCharacters } from '../../terminal.ts';
import { describeDifference, describeHost, getHostKey } from './describe.ts';

/** XML cannot contain control characters, lone surrogates, U+FFFE or U+FFFF. */
function escapeXml(text: string): string {
  return escapeControlCharacters(text.toWellFormed().replace(/[\ufffe\uffff]/g, '\ufffd')).replace(
    /[&<>"]/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

function formatElement(
  name: string,
  attributes: Record<string, string | number>,
  children: readonly string[] = [],
): string[] {
  const startTag = [
    name,
    ...Object.entries(attributes).map(([key, value]) => `${key}="${escapeXml(String(value))}"`),
  ].join(' ');
  return children.length > 0
    ? [`<${startTag}>`, ...children.map((line) => `  ${line}`), `</${name}>`]
    : [`<${startTag}/>`];
}

function formatTestCase(result: ScenarioResult): string[] {
  const { plugin, scenario, file, line, status, differences, reason = '', log } = result;
  const failures = differences.filter(({ accepted }) => !accepted);
  const output = [
    ...differences.filter(({ accepted }) => accepted).flatMap(describeDifference),
    ...(log ? [`Log: ${log}`] : []),
  ];
  return formatElement(
    'testcase',
    { name: scenario, classname: `${plugin}.${describeHost(result).replaceAll('.', '_')}`, file, line },
    [
      ...(status === 'skipped' ? formatElement('skipped', { message: reason }) : []),
      ...(failures[0]
        ? formatElement(
            'failure',
            { message: failures[0].message },
            failures.flatMap(describeDifference).map(escapeXml),
          )
        : []),
      ...(output.length > 0 ? formatElement('system-out', {}, output.map(escapeXml)) : []),
    ],
  );
}

function countResults(results: readonly ScenarioResult[], errorCount = 0): Record<string, number> {
  const countStatus = (status: string): number => results.filter((result) => result.status === status).length;
  return {
    tests: results.length + errorCount,
    failures: countStatus('failed'),
    errors: errorCount,
    skipped: countStatus('skipped'),
  };
}

function formatErrorCase({ code, file, line, message, hint }: Diagnostic): string[] {
  return formatElement(
    'testcase',
    { name: code, classname: 'plugport', file, line },
    formatElement('error', { message }, [escapeXml(hint)]),
  );
}

/** One suite for each plugin and host. Errors that kept scenarios from running form a suite of their own. */
export function formatJUnitReport({ results, diagnostics }: TestResult): string[] {
  const errors = diagnostics.filter(isError);
  const suites = [...Map.groupBy(results, (result) => `${result.plugin} ${getHostKey(result)}`).values()].flatMap(
    (suite) => {
      const [first] = suite as [ScenarioResult];
      return formatElement(
        'testsuite',
        { name: `${first.plugin} on ${describeHost(first)}`, ...countResults(suite) },
        suite.flatMap(formatTestCase),
      );
    },
  );
  const errorSuite = formatElement(
    'testsuite',
    { name: 'plugport', ...countResults([], errors.length) },
    errors.flatMap(formatErrorCase),
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    ...formatElement('testsuites', { name: 'plugport test', ...countResults(results, errors.length) }, [
      ...suites,
      ...(errors.length > 0 ? errorSuite : []),
    ]),
  ];
}
