import fs from 'node:fs';
import { replaceFile } from '../files/replace-file.ts';
import { readMarkdown } from '../syntax/frontmatter/markdown.ts';
import { parseJson } from '../syntax/json.ts';
import { createOffsetFinder } from '../syntax/location-tracker.ts';
import * as reading from '../diagnostics/codes/reading.ts';
import { headerMisplaced, headerLoose } from '../diagnostics/codes/syntax.ts';
import { scriptNotExecutable, scriptCrlf } from '../diagnostics/codes/validation-scripts.ts';
import { headerDropped, headerBom } from '../diagnostics/codes/validation-prompts.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { SourceLocation } from '../ir/types.ts';

const BOM = '\ufeff';

/** Each repair re-parses the whole file. Findings beyond the limit are reported and fixed by the next run. */
const MAX_REPAIRS_PER_FILE = 100;

/** Returns the repaired text, or undefined if the repair is ambiguous. `offset` is the finding's offset. */
type Repair = (text: string, offset: number, place: SourceLocation) => string | undefined;

const replaceRange = (text: string, offset: number, length: number, inserted: string): string =>
  text.slice(0, offset) + inserted + text.slice(offset + length);

const detectLineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** Quotes a frontmatter value as the reader parsed it. A list or map that is invalid YAML is not repaired. */
const quoteValue: Repair = (text, offset, { file, line, column }) => {
  const source = text.replace(BOM, '');
  const { frontmatter, bodyLocation } = readMarkdown(source, file, []);
  const members = [...(frontmatter.members ?? [])];
  const [key, data] = members.find(([, { keyLocation }]) => keyLocation?.line === line) ?? [];
  if (typeof data?.value !== 'string' || !key || data.place.column !== column) return undefined;
  const laterLines = members.map(([, { keyLocation }]) => keyLocation?.line ?? 0).filter((other) => other > line);
  const end = createOffsetFinder(text)({ line: Math.min(bodyLocation.line - 1, ...laterLines), column: 1 });
  const rawText = text.slice(offset, end).trimEnd();
  const isProse = ['description', 'when_to_use', 'argument-hint'].includes(key);
  const isPlain = rawText.replaceAll('\r\n', '\n') === data.value && /^[^\s"']/.test(rawText);
  // A last line that starts with `#` is ambiguous: it may be a comment, a commented-out field or prose.
  if (/\n[ \t]*#.*$/.test(rawText)) return undefined;
  if (!isPlain || (!isProse && /^[[{]|\n/.test(rawText)) || !/:[ \t]+$/.test(text.slice(0, offset).slice(-80)))
    return undefined;
  return replaceRange(text, offset, rawText.length, JSON.stringify(data.value));
};

const wrapEvents: Repair = (text, offset) => {
  const { members } = parseJson(text.replace(BOM, ''), '');
  const hasOnlyEvents = [...(members ?? [])].every(([key, { items }]) => items && /^[A-Z]/.test(key));
  if (text.slice(0, offset).trim() !== '' || !hasOnlyEvents) return undefined;
  const events = text.slice(offset).trimEnd();
  const indent = /\n([ \t]+)/.exec(events)?.[1];
  const end = detectLineEnding(text);
  const wrapped = indent
    ? `{${end}${indent}"hooks": ${events.replace(/\n(?=.)/g, `\n${indent}`)}${end}}`
    : `{"hooks": ${events}}`;
  return replaceRange(text, offset, events.length, wrapped);
};

const REPAIRS = new Map<string, Repair>([
  [headerLoose.code, quoteValue],
  [headerDropped.code, quoteValue],
  [headerMisplaced.code, (text, offset) => (text.startsWith(BOM) ? BOM : '') + text.slice(offset).trimStart()],
  [headerBom.code, (text) => text.replace(/^\ufeff/, '')],
  [reading.hooksWrapper.code, wrapEvents],
  [
    reading.pathUndotted.code,
    (text, offset) => {
      const [literal] = /^"(?:\.\\\\)?\.?\w(?:[^"\\]|\\.)*"/.exec(text.slice(offset)) ?? [];
      const fixed = literal?.replaceAll('\\\\', '/').replace(/^"(?:\.\/)?/, '"./');
      return literal && fixed && replaceRange(text, offset, literal.length, fixed);
    },
  ],
  [scriptCrlf.code, (text) => text.replaceAll('\r\n', '\n')],
]);

export const FIXABLE_CODES: readonly string[] = [...REPAIRS.keys(), scriptNotExecutable.code];

/** Repairs files in place, and returns the findings that were fixed. Their paths are absolute. */
export function applyFixes<Finding extends Diagnostic>(findings: readonly Finding[]): Finding[] {
  // Keyed by real path, so that a file with two symlinks to it is edited once.
  const byFile = new Map<string, Map<string, Finding>>();
  for (const finding of findings.filter(({ code }) => FIXABLE_CODES.includes(code))) {
    const file = fs.realpathSync(finding.file);
    const key = `${finding.line}:${finding.column} ${finding.code}`;
    byFile.set(file, (byFile.get(file) ?? new Map<string, Finding>()).set(key, finding));
  }
  const fixed: Finding[] = [];
  for (const [file, unique] of byFile) {
    const bytes = fs.readFileSync(file);
    const original = bytes.toString();
    // An edit would corrupt bytes that are not valid UTF-8.
    const isText = bytes.equals(Buffer.from(original));
    let text = original;
    // Repairs run from the end of the file, so that earlier locations remain valid.
    const descending = [...unique.values()].sort((a, b) => b.line - a.line || b.column - a.column);
    for (const finding of descending.slice(0, MAX_REPAIRS_PER_FILE)) {
      if (finding.code === scriptNotExecutable.code) {
        const { mode } = fs.statSync(file);
        fs.chmodSync(file, mode | ((mode & 0o444) >> 2));
        fixed.push(finding);
      }
      const repair = isText ? REPAIRS.get(finding.code) : undefined;
      const repaired = collectRefusal([], () => repair?.(text, createOffsetFinder(text)(finding), finding)) ?? text;
      if (repaired !== text) fixed.push(finding);
      text = repaired;
    }
    if (text !== original) replaceFile(file, text);
  }
  return fixed;
}
