// Converts between offsets and locations. Lines end at LF, CRLF or CR, and columns count UTF-16 code units.
import type { SourceLocation } from '../ir/types.ts';
import { SourceRange } from './source-range.ts';

/** Returns the location of `offset`, or the range of the `length` characters there. */
type LocationTracker<Result = SourceLocation> = (offset: number, length?: number) => Result;

/** Returns the offset of each line of `text`, whose first line starts at `firstOffset`. */
function findLineOffsets(text: string, firstOffset: number): number[] {
  const offsets = [firstOffset];
  for (const lineEnding = /\r\n?|\n/g; lineEnding.test(text);) offsets.push(lineEnding.lastIndex);
  return offsets;
}

/** `text` begins at `start`. Each search begins at the previous result, so ascending offsets take linear time. */
export function createLocationTracker(text: string, start: SourceLocation): LocationTracker;
export function createLocationTracker(
  text: string,
  start?: SourceLocation,
): LocationTracker<SourceLocation | undefined>;
export function createLocationTracker(
  text: string,
  start?: SourceLocation,
): LocationTracker<SourceLocation | undefined> {
  if (!start) return () => undefined;
  let lineOffsets: number[] | undefined;
  let index = 0;
  const locate = (offset: number): SourceLocation => {
    lineOffsets ??= findLineOffsets(text, 1 - start.column);
    while (index > 0 && (lineOffsets[index] ?? 0) > offset) index--;
    while ((lineOffsets[index + 1] ?? Infinity) <= offset) index++;
    return { file: start.file, line: start.line + index, column: offset - (lineOffsets[index] ?? 0) + 1 };
  };
  return (offset, length) => {
    const location = locate(offset);
    const end = length && locate(offset + length);
    return end ? new SourceRange(location, end.line, end.column) : location;
  };
}

/** Returns the inverse of a location tracker for the whole text of a file. A byte order mark has no column. */
export function createOffsetFinder(text: string): (location: Omit<SourceLocation, 'file'>) => number {
  const lineOffsets = findLineOffsets(text, text.startsWith('\ufeff') ? 1 : 0);
  return ({ line, column }) => (lineOffsets[line - 1] ?? text.length) + column - 1;
}
