// Describes zod issues in plugport's own files: scenarios, the configuration and the lockfile.
import type * as z from 'zod';
import { isObject } from '../ir/json.ts';
import { findClosestName, formatSuggestion } from './suggest.ts';

type Path = readonly PropertyKey[];

export interface SchemaError {
  path: Path;
  /** Whether the last key of `path` is invalid, and not its value. */
  isKey?: boolean;
  /** A clause without a final period, such as "`turns` is missing". */
  cause: string;
  hint?: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'a string in quotes',
  array: 'a list',
  object: 'a map',
  record: 'a map',
  boolean: 'true or false',
};
const MAX_LISTED_NAMES = 40;

/** Returns the closest of `known` to `name`, or else all of them. A name that only lacks its ending is close too. */
export function formatAlternatives(name: string, known: readonly string[], noun: string): string | undefined {
  const suggestion = findClosestName(name, known) ?? (name && known.find((candidate) => candidate.startsWith(name)));
  const list =
    known.length === 0 || known.length > MAX_LISTED_NAMES ? '' : `The valid ${noun} are ${known.join(', ')}.`;
  return formatSuggestion(suggestion, list) || undefined;
}

/** The default message of an issue. For unknown keys it is the list of valid keys, which zod does not report. */
function getDefaultMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'unrecognized_keys': {
      const { shape, keyType } = (issue.inst as z.ZodType).def as { shape?: object; keyType?: z.ZodEnum };
      return Object.keys(shape ?? keyType?.def.entries ?? {}).join();
    }
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return 'must not be empty';
    default:
      return 'is not valid';
  }
}

/** Selects the branch of a union that has the value's type and, if possible, no missing key. */
function selectBranch({ errors, input }: z.core.$ZodIssueInvalidUnion): z.core.$ZodIssue[] | undefined {
  const branches = errors.filter((issues) => !issues.some(({ code, path }) => code === 'invalid_type' && !path.length));
  const isMissingKey = ({ path: [key] }: z.core.$ZodIssue): boolean =>
    key !== undefined && isObject(input) && !(key in input);
  return branches.find((issues) => !issues.some(isMissingKey)) ?? branches.at(-1);
}

function describeIssue(issue: z.core.$ZodIssue, parentPath: Path, rootName: string): SchemaError[] {
  const path = [...parentPath, ...issue.path];
  const formatPath = (keys: Path): string => {
    const text = keys.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return keys.length > 0 ? `\`${text.replace(/^\./, '')}\`` : rootName;
  };
  const subject = formatPath(path);
  const describeKey = (parent: Path, key: string, hint?: string): SchemaError => ({
    path: [...parent, key],
    isKey: true,
    cause: `${formatPath(parent)} cannot have the key \`${key}\``,
    hint,
  });
  const describeValue = (value: unknown, known: readonly unknown[]): SchemaError => {
    const text = typeof value === 'string' && typeof known[0] !== 'number' ? value : JSON.stringify(value ?? null);
    const cause = value === undefined ? `${subject} is missing` : `${subject} cannot be \`${text}\``;
    const customHint = /^[A-Z]/.test(issue.message) ? issue.message : undefined;
    return { path, cause, hint: customHint ?? formatAlternatives(text, known.map(String), 'values') };
  };
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => describeKey(path, key, formatAlternatives(key, issue.message.split(','), 'keys')));
    case 'invalid_key': {
      const [key, [reason]] = [String(path.at(-1)), issue.issues];
      const known = reason?.code === 'invalid_value' ? reason.values.map(String) : undefined;
      const hint = known ? formatAlternatives(key, known, 'keys') : `A key ${reason?.message}.`;
      return [describeKey(path.slice(0, -1), key, hint)];
    }
    case 'invalid_value':
      return [describeValue(issue.input, issue.values)];
    case 'invalid_union': {
      const { discriminator, options = [] } = issue as { discriminator?: string; options?: unknown[] };
      if (discriminator && isObject(issue.input)) return [describeValue(issue.input[discriminator], options)];
      const branch = selectBranch(issue);
      if (branch) return branch.flatMap((branchIssue) => describeIssue(branchIssue, path, rootName));
      break;
    }
    case 'invalid_type':
      if (issue.input === undefined) return [{ path, cause: `${subject} is missing` }];
      if (issue.input === null) return [{ path, cause: `${subject} has no value` }];
      break;
    default:
  }
  return [{ path, cause: `${subject} ${issue.message}` }];
}

/**
 * Validates `value`, which errors refer to as `rootName`. A message in the schema is either a predicate, such as
 * "must be a path", or, for a choice of values, a sentence that becomes the hint.
 */
export function parseWithSchema<Data>(
  schema: z.ZodType<Data>,
  value: unknown,
  rootName: string,
): { data: Data; errors?: undefined } | { data?: undefined; errors: [SchemaError, ...SchemaError[]] } {
  const result = schema.safeParse(value, { reportInput: true, error: getDefaultMessage });
  if (result.success) return { data: result.data };
  const errors = result.error.issues.flatMap((issue) => describeIssue(issue, [], rootName));
  // A misspelled key is also a missing one, and the misspelling is the cause.
  const getParent = ({ path }: SchemaError): string => JSON.stringify(path.slice(0, -1));
  const parentsOfInvalidKeys = new Set(errors.filter(({ isKey }) => isKey).map(getParent));
  const isConsequence = (error: SchemaError): boolean =>
    error.cause.endsWith('is missing') && parentsOfInvalidKeys.has(getParent(error));
  return { errors: errors.filter((error) => !isConsequence(error)) as [SchemaError, ...SchemaError[]] };
}
