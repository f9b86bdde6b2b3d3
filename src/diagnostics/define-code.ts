import type { Behavior } from '../ir/behaviors.ts';
import type { SourceLocation } from '../ir/types.ts';
import type { Diagnostic, DiagnosticArguments, Severity, SourceEnd } from './diagnostic.ts';

/** A diagnostic registry entry, from which docs/rules.md, the SARIF rules and `plugport explain` derive. */
export interface CodeInfo {
  readonly code: string;
  readonly severity: Severity;
  readonly summary: string;
  readonly argumentNames: readonly string[];
  readonly createExample: () => Diagnostic;
}

/** Every code accepts these beside its arguments. They replace the definition's values. */
type Overrides = Partial<Pick<Diagnostic, 'hint' | 'affects'>>;

type Widen<Value> = Value extends boolean
  ? boolean
  : Value extends string
    ? string
    : Value extends number
      ? number
      : Value extends object
        ? readonly string[]
        : undefined;

/** The argument types that `Example` declares. A key whose value may be undefined is optional. */
type Arguments<Example> = { [Key in keyof Example]?: Widen<Example[Key]> } & {
  [Key in keyof Example as undefined extends Example[Key] ? never : Key]: Widen<Example[Key]>;
};

interface CodeDefinition<Example> {
  summary: string;
  /** Declares the arguments by example. They are public JSON: a diagnostic keeps these keys and no others. */
  example?: Example;
  message: (args: Arguments<NoInfer<Example>>) => string;
  hint: string | ((args: Arguments<NoInfer<Example>>) => string);
  affects?: readonly Behavior[];
}

type Location = SourceLocation & Partial<SourceEnd>;

type Code<Example> = CodeInfo &
  ([keyof Example] extends [never]
    ? (location: Location, args?: Overrides) => Diagnostic
    : (location: Location, args: Arguments<Example> & Overrides) => Diagnostic);

/** A list argument, such as the plugin names of a marketplace, is truncated to this length in `args`. */
const MAX_LIST_LENGTH = 50;

/** Marks an argument of an `example` as optional. */
export function optional<Value>(value?: Value): Value | undefined {
  return value;
}

/** Returns the factory of the diagnostics that have `code`. */
export function defineCode<Example extends DiagnosticArguments = Record<never, never>>(
  code: string,
  severity: Severity,
  { summary, example, message, hint, affects }: CodeDefinition<Example>,
): Code<Example> {
  const argumentNames = Object.keys(example ?? {});
  const createDiagnostic = (location: Location, input: DiagnosticArguments | Overrides = {}): Diagnostic => {
    const { file, line, column, endLine = line, endColumn = column } = location;
    const values = input as DiagnosticArguments & Parameters<typeof message>[0];
    const overrides = input as Overrides;
    const args: DiagnosticArguments = {};
    for (const key of argumentNames) {
      const value: DiagnosticArguments[string] = values[key];
      if (value !== undefined) args[key] = typeof value === 'object' ? value.slice(0, MAX_LIST_LENGTH) : value;
    }
    const behaviors = overrides.affects ?? affects;
    return {
      code,
      severity,
      message: message(values),
      hint: overrides.hint ?? (typeof hint === 'string' ? hint : hint(values)),
      file,
      line,
      column,
      endLine,
      endColumn,
      args,
      ...(behaviors?.length && { affects: behaviors }),
    };
  };
  const createExample = (): Diagnostic => createDiagnostic({ file: '.', line: 1, column: 1 }, example);
  return Object.assign(createDiagnostic, { code, severity, summary, argumentNames, createExample });
}
