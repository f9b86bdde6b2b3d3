// Constructors for the zod schemas of host files. The error message of a schema names the expected value.
// scripts/precompile-schemas.ts copies each predicate as text, so a predicate may use only globals and `isObject`.
import * as z from 'zod/mini';
import { isObject, mapValues } from '../ir/json.ts';

export type Schema = z.ZodMiniType;
export type SchemaIssue = z.core.$ZodIssue & Pick<Delegation, 'overrides'> & { params?: Record<string, unknown> };
type SchemaName = 'manifest' | 'marketplace' | 'hooksFile' | 'handler' | 'mcpFile' | 'server';
/** The exports of a host's schemas.ts; `command`, `skill` and `agent` describe frontmatter. */
export type HostSchemas = Partial<Record<SchemaName | 'command' | 'skill' | 'agent', Pick<Schema, 'safeParse'>>>;
type Fields = Record<string, Schema>;
type Predicate = (value: unknown) => boolean;

/** `condition` selects the first of `schemas` or else the second; without it, all apply. */
export interface Delegation {
  schemas: (Schema | undefined)[];
  condition?: Predicate;
  overrides?: { severity: 'warning' };
  /** The form that editors are shown, if it is simpler than `schemas`. */
  published?: Schema;
}

/** The schemas that pass their value on to others. Generators need this, because zod sees only a function. */
export const DELEGATIONS = new WeakMap<object, Delegation>();

function delegate(delegation: Delegation): Schema {
  const { schemas, condition, overrides } = delegation;
  const schema = z.unknown().check(({ value, issues }) => {
    for (const selected of condition ? [schemas[condition(value) ? 0 : 1]] : schemas) {
      for (const issue of selected?.safeParse(value).error?.issues ?? []) {
        issues.push({ ...issue, ...(overrides && { overrides }), input: value } as z.core.$ZodRawIssue);
      }
    }
  });
  DELEGATIONS.set(schema, delegation);
  return schema;
}

/** Applies `consequent` to a value that satisfies `condition`, and `alternative` to any other. */
export const when = (condition: Predicate, consequent: Schema, alternative?: Schema): Schema =>
  delegate({ condition, schemas: [consequent, alternative] });
export const allOf = (...schemas: Schema[]): Schema => delegate({ schemas });
/** For values that the host's own validator rejects but the host still loads. */
export const tolerated = (schema: Schema): Schema =>
  delegate({ schemas: [schema], overrides: { severity: 'warning' } });

export const anything = z.unknown();
export const string = z.string('text');
export const boolean = z.boolean('true or false');
export const matching = (expected: string, pattern: RegExp): z.ZodMiniString =>
  z.string(expected).check(z.regex(pattern));
export const oneOf = (...allowed: string[]): Schema => z.enum(allowed, `one of ${allowed.join(', ')}`);

/** The readers report an empty URL, and a URL with a variable cannot be checked. */
export const url = z
  .string('a full URL, such as https://example.com/path')
  .check(z.refine((value) => value === '' || value.includes('${') || URL.canParse(value)));

/** A key that the host ignores, although the author expects it to work. `hint` says what to write instead. */
export function ignored(hint: string, condition?: Predicate): Schema {
  const schema = z.custom(() => false, { error: hint, params: { isIgnored: true } });
  return condition ? when(condition, schema) : schema;
}

/** Validates the items or member values of a container. The readers report a container of the wrong type. */
export function each(container: 'array' | 'record', schema: Schema): Schema {
  const [array, record] = [z.array(schema), z.record(string, schema)];
  const published = container === 'array' ? array : record;
  return delegate({ condition: Array.isArray, schemas: [array, when(isObject, record)], published });
}

export const keys = (expected: string, pattern: RegExp): Schema =>
  when(isObject, z.record(matching(expected, pattern), anything, expected));

const missing = z.custom(() => false, { params: { isMissing: true } });
const isBlank: Predicate = (value) => (value ?? '') === '';

/** Keys are optional unless `required`. `closed` rejects other keys, with the keys of `fields` as the message. */
export function object(fields: Fields, { required = [] as string[], closed = false } = {}): z.ZodMiniObject {
  const shape: Fields = mapValues(fields, z.optional);
  for (const key of required) {
    shape[key] = delegate({ condition: isBlank, schemas: [missing, fields[key]], published: fields[key] ?? anything });
  }
  if (!closed) return z.object(shape, 'an object');
  const knownKeys = Object.keys(fields).join();
  return z.strictObject(shape, { error: ({ code }) => (code === 'invalid_type' ? 'an object' : knownKeys) });
}

export const requires = (...required: string[]): z.ZodMiniObject => object({}, { required });

/** An object whose member `tag` selects one of `variants`. */
export function tagged(tag: string, variants: Record<string, z.ZodMiniObject>): Schema {
  const options = Object.entries(variants).map(([name, variant]) => z.extend(variant, { [tag]: z.literal(name) }));
  return z.discriminatedUnion(tag, options as [(typeof options)[number]], `one of ${Object.keys(variants).join(', ')}`);
}
