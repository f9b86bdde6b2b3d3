// Loading zod/mini and constructing one host's schemas would add a tenth to a short run. So the bundles test each
// value with a predicate that is generated from its schema, and load zod only to describe a value that fails.
import { basename } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Plugin } from 'esbuild';
import type * as z from 'zod/mini';
import { DELEGATIONS, type Schema } from '../src/formats/schema.ts';
import { isObject } from '../src/ir/json.ts';

/** Each host's schemas, and that of scenarios. */
const SCHEMA_FILE = /src.(?:formats.[\w-]+.schemas|testing.scenarios.schema)\.ts$/;

function printCall(predicate: unknown, value: string): string {
  if (predicate === isObject) return `isObject(${value})`;
  return predicate === Array.isArray ? `Array.isArray(${value})` : `(${String(predicate)})(${value})`;
}

function compileCheck(check: z.core.$ZodCheck<never>, value: string): string {
  const { pattern, fn, minimum } = check._zod.def as { pattern?: RegExp; fn?: unknown; minimum?: number };
  if (check._zod.def.check === 'min_length') return `${value}.length >= ${minimum}`;
  if (!pattern && !fn) throw new Error(`Cannot precompile the zod check "${check._zod.def.check}".`);
  return pattern ? `${String(pattern)}.test(${value})` : printCall(fn, value);
}

/** Returns a JavaScript expression that is true if the expression `value` satisfies `schema`. */
function compileSchema(schema: z.core.$ZodType | undefined, value: string): string {
  if (!schema) return 'true';
  const delegation = DELEGATIONS.get(schema);
  if (delegation) {
    const branches = delegation.schemas.map((branch) => compileSchema(branch, value));
    if (!delegation.condition) return `(${branches.join(' && ')})`;
    return `(${printCall(delegation.condition, value)} ? ${branches[0]} : ${branches[1] ?? 'true'})`;
  }
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const checks = (def.checks ?? []).map((check) => compileCheck(check, value));
  return `(${[compileType(def, value), ...checks].join(' && ')})`;
}

function compilePredicate(schema: z.core.$ZodType): string {
  return `(value) => ${compileSchema(schema, 'value')}`;
}

/** The lazy schemas that are being compiled. Each is a function that is named after its index. */
const openRecursions: z.core.$ZodLazyDef[] = [];

function compileRecursion(def: z.core.$ZodLazyDef, value: string): string {
  if (openRecursions.includes(def)) return `test${openRecursions.indexOf(def)}(${value})`;
  const name = `test${openRecursions.push(def) - 1}`;
  const body = compileSchema(def.getter(), 'value');
  openRecursions.pop();
  return `(function ${name}(value) { return ${body}; })(${value})`;
}

function compileType(def: z.core.$ZodTypes['_zod']['def'], value: string): string {
  switch (def.type) {
    case 'unknown':
      return 'true';
    case 'never':
      return 'false';
    case 'string':
    case 'boolean':
      return `typeof ${value} === '${def.type}'`;
    case 'number':
      return `Number.isFinite(${value})`;
    case 'null':
      return `${value} === null`;
    case 'literal':
      return `${JSON.stringify(def.values)}.includes(${value})`;
    case 'enum':
      return `${JSON.stringify(Object.values(def.entries))}.includes(${value})`;
    case 'custom':
      return printCall(def.fn, value);
    case 'lazy':
      return compileRecursion(def, value);
    case 'optional':
      return `(${value} === undefined || ${compileSchema(def.innerType, value)})`;
    case 'nullable':
      return `(${value} === null || ${compileSchema(def.innerType, value)})`;
    case 'union':
      return `(${def.options.map((option) => compileSchema(option, value)).join(' || ')})`;
    case 'array':
      return `Array.isArray(${value}) && ${value}.every(${compilePredicate(def.element)})`;
    case 'record':
      return `isObject(${value}) && Object.keys(${value}).every(${compilePredicate(def.keyType)})
        && Object.values(${value}).every(${compilePredicate(def.valueType)})`;
    case 'object': {
      const fields = Object.entries(def.shape).map(([key, field]) =>
        compileSchema(field, `${value}[${JSON.stringify(key)}]`),
      );
      const isClosed = `Object.keys(${value}).every((key) => ${JSON.stringify(Object.keys(def.shape))}.includes(key))`;
      return [`isObject(${value})`, ...fields, ...(def.catchall ? [isClosed] : [])].join(' && ');
    }
    default:
      throw new Error(`Cannot precompile the zod type "${def.type}".`);
  }
}

/** Replaces each file of schemas with a module of the same exports that evaluates the original only on a failure. */
export const withPrecompiledSchemas: Plugin = {
  name: 'with-precompiled-schemas',
  setup(bundler) {
    // The commands keep `zod` external, which would otherwise include this subpath.
    bundler.onResolve({ filter: /^zod\/mini$/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
    bundler.onLoad({ filter: SCHEMA_FILE }, async ({ path: file, suffix }) => {
      if (suffix) return undefined;
      const schemas = (await import(pathToFileURL(file).href)) as Record<string, Schema>;
      const exports = Object.entries(schemas).map(
        ([name, schema]) => `export const ${name} = guard('${name}', ${compilePredicate(schema)});`,
      );
      return {
        contents: `import { isObject } from '../../ir/json.ts';
          const guard = (name, isValid) => ({
            safeParse(value, options) {
              // A predicate that refers to a variable of its module throws here, and zod decides instead.
              try { if (isValid(value)) return { success: true, data: value }; } catch {}
              return require('./${basename(file)}?original')[name].safeParse(value, options);
            },
          });
          ${exports.join('\n')}`,
      };
    });
  },
};
