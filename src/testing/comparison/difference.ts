import type { Behavior } from '../../ir/behaviors.ts';
import type { Component } from '../host-plugin.ts';
import type { DocumentPath } from '../scenarios/scenario.ts';

export type DifferenceKind = 'expectation' | 'call' | 'turn' | 'text' | 'tools' | 'file' | 'hook' | 'error';

/** A component that could cause a difference, if the report says that one of `behaviors` differs for it. */
export interface Cause {
  component: Component;
  behaviors: readonly Behavior[];
  /** The line of a hook's output that differs. */
  line?: string;
}

/** A difference that has not been looked up in the port's report yet. */
export interface ObservedDifference {
  kind: DifferenceKind;
  message: string;
  /** `- ` starts a line of the source host or of the expectation, and `+ ` a line of this host. */
  diff?: string[];
  path: DocumentPath;
  causes: Cause[];
}

const MAX_DIFF_LINES = 5;
const MAX_DIFF_LINE_LENGTH = 200;

export function formatDiff(expectedLines: readonly string[], actualLines: readonly string[]): string[] {
  const formatSide = (sign: string, lines: readonly string[]): string[] => [
    ...lines
      .slice(0, MAX_DIFF_LINES)
      .map(
        (line) => `${sign} ${line.length > MAX_DIFF_LINE_LENGTH ? `${line.slice(0, MAX_DIFF_LINE_LENGTH)}...` : line}`,
      ),
    ...(lines.length > MAX_DIFF_LINES ? [`${sign} ... (${lines.length - MAX_DIFF_LINES} more)`] : []),
  ];
  return [...formatSide('-', expectedLines), ...formatSide('+', actualLines)];
}

/** A diff of two texts, without the lines that they share at their start and end. `undefined` is a missing file. */
export function formatTextDiff(expected: string | undefined, actual: string | undefined): string[] {
  const splitLines = (text: string | undefined): string[] =>
    text === undefined ? ['(no file)'] : (text || '(empty)').split('\n');
  const [expectedLines, actualLines] = [splitLines(expected), splitLines(actual)];
  const firstChange = expectedLines.findIndex((line, index) => line !== actualLines[index]);
  const start = firstChange < 0 ? expectedLines.length : firstChange;
  const [removed, added] = [expectedLines.slice(start), actualLines.slice(start)];
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) [removed, added].forEach((lines) => lines.pop());
  return formatDiff(removed, added);
}
