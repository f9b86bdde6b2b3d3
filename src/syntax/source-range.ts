import type { SourceLocation } from '../ir/types.ts';

/**
 * A location with an exclusive end, which diagnostics report. The end is private, so JSON and object spreads omit it:
 * it changes neither IR files nor the trust digests that are computed from them.
 */
export class SourceRange implements SourceLocation {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly #endLine: number;
  readonly #endColumn: number;

  constructor({ file, line, column }: SourceLocation, endLine: number, endColumn: number) {
    this.file = file;
    this.line = line;
    this.column = column;
    this.#endLine = endLine;
    this.#endColumn = endColumn;
  }

  get endLine(): number {
    return this.#endLine;
  }

  get endColumn(): number {
    return this.#endColumn;
  }
}

/** Returns the range of a token that has `length` characters and no line break. */
export function createTokenRange(start: SourceLocation, length: number): SourceRange {
  return new SourceRange(start, start.line, start.column + length);
}
