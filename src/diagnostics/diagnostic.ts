import type { Behavior } from '../ir/behaviors.ts';
import type { ComponentKind, Format } from '../ir/types.ts';

export type Severity = 'error' | 'warning' | 'info';

export type DiagnosticArguments = Record<string, string | number | boolean | readonly string[] | undefined>;

/** The position after the last character of a range. It equals the start if the extent is unknown. */
export interface SourceEnd {
  endLine: number;
  endColumn: number;
}

export interface Diagnostic extends SourceEnd {
  code: string;
  severity: Severity;
  message: string;
  hint: string;
  file: string;
  line: number;
  column: number;
  /** The values that `message` and `hint` were rendered from. docs/rules.md lists the keys of each code. */
  args: DiagnosticArguments;
  /** The plugin that it is about, where there is one. */
  plugin?: string;
  /** The target that it is about, if it concerns a port and not the source. */
  target?: Format;
  /** The behaviors of its component that differ in a port, as far as `plugport test` can observe them. */
  affects?: readonly Behavior[];
  /** Set if they differ for every component of this kind. */
  affectedKind?: ComponentKind;
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === 'error';
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(isError);
}

/** An error that propagates a diagnostic to the nearest caller that collects diagnostics. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(diagnostic.message);
    this.diagnostic = diagnostic;
  }
}

/** Runs `operation`. If it throws a `Refusal`, appends the diagnostic and returns undefined. */
export function collectRefusal<Result>(diagnostics: Diagnostic[], operation: () => Result): Result | undefined {
  try {
    return operation();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    diagnostics.push(error.diagnostic);
    return undefined;
  }
}

/** The asynchronous form of `collectRefusal`. `plugin` is set on the collected diagnostic. */
export async function collectAsyncRefusal<Result>(
  diagnostics: Diagnostic[],
  operation: () => Result | Promise<Result>,
  plugin?: string,
): Promise<Result | undefined> {
  try {
    return await operation();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    diagnostics.push({ ...error.diagnostic, ...(plugin && { plugin }) });
    return undefined;
  }
}

/** Deduplicates diagnostics by code, location, message, target and `getScope`, which defaults to the plugin. */
export function deduplicateDiagnostics<Found extends Diagnostic>(
  diagnostics: readonly Found[],
  getScope = (item: Found): string | undefined => item.plugin,
): Found[] {
  const getKey = (item: Found): string =>
    `${item.code}\0${item.file}\0${item.line}:${item.column}\0${item.message}\0${item.target}\0${getScope(item)}`;
  return [...new Map(diagnostics.map((diagnostic) => [getKey(diagnostic), diagnostic])).values()];
}
