// The JSON Schemas of a host's manifest and hooks file. They combine the IR's schemas of the values that the shared
// readers copy, the structure in the host's dialect, and the host's schemas.ts, which the validator applies.
import * as z from 'zod';
import type { ComponentLocation, LayoutDialect } from '../../src/formats/dialect.ts';
import { formatEventName } from '../../src/formats/event-names.ts';
import { DELEGATIONS } from '../../src/formats/schema.ts';
import { dependencySchema, userOptionSchema } from '../../src/ir/components.ts';
import { isObject } from '../../src/ir/json.ts';
import { manifestSchema } from '../../src/ir/plugin.ts';
import type { Json, JsonObject } from '../../src/ir/types.ts';

type Fields = Record<string, z.ZodType>;
export type HostSchemas = Partial<Record<string, z.core.$ZodType>>;

const string = z.string();
const strings = z.array(string);
const boolean = z.boolean();

/** Hosts keep adding keys, so unknown keys are allowed; `plugport validate` reports the harmful ones. */
function createObject(optional: Fields, required: Fields = {}): z.ZodObject {
  return z.object(optional).partial().extend(required);
}

function pickFields(fields: Fields, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([key]) => keys.includes(key)));
}

function toJsonSchema(schema: z.core.$ZodType | undefined): JsonObject {
  if (!schema) return {};
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => void Object.assign(jsonSchema, describeCustomSchema(zodSchema)),
  });
  return json as JsonObject;
}

/** The keywords for a schema that zod cannot convert, because it delegates or marks an ignored key. */
function describeCustomSchema(schema: z.core.$ZodTypes): JsonObject {
  const { def } = schema._zod;
  if (def.type === 'custom' && def.params?.isIgnored) {
    const [issue] = z.safeParse(schema, null).error?.issues ?? [];
    return { description: `Has no effect. ${issue?.message}`, deprecated: true };
  }
  const { schemas = [], condition, published } = DELEGATIONS.get(schema) ?? {};
  if (published) return toJsonSchema(published);
  const [first = {}, second = {}] = schemas.map(toJsonSchema);
  if (!condition) return mergeSchemas(first, second);
  if (schemas[1]) return { anyOf: [first, second] };
  // The keywords for objects do not apply to other values. JSON Schema cannot express the other conditions.
  const { type: _, ...objectKeywords } = first;
  return condition === isObject ? objectKeywords : {};
}

/** Returns the keywords of both schemas. Where they have different scalar values or lists, `second` takes precedence. */
function mergeSchemas(first: JsonObject, second: JsonObject): JsonObject {
  const merged = { ...first };
  for (const [key, value] of Object.entries(second)) {
    const other: Json | undefined = first[key];
    merged[key] = isObject(other) && isObject(value) ? mergeSchemas(other, value) : value;
  }
  return merged;
}

function createLocation({ defaults, custom, accepts }: ComponentLocation, isDotted: boolean): z.ZodType {
  const path = isDotted ? string.regex(/^\.(?:\/|$)/) : string;
  const item = accepts.includes('inline') ? z.union([path, createObject({})]) : path;
  const effect = { adds: 'Adds to', replaces: 'Replaces', fallback: 'Applies only without', ignored: 'Never changes' };
  const kinds = accepts.join(', ');
  return z.union([item, z.array(item)]).describe(`${effect[custom]} ${defaults[0]}. Accepts: ${kinds}.`);
}

export function renderManifestSchema({ layout }: LayoutDialect, schemas: HostSchemas): JsonObject {
  const option = userOptionSchema
    .pick({ type: true, title: true, description: true, required: true, sensitive: true })
    .partial();
  const optionalFields = {
    userConfig: z.record(string, option),
    dependencies: z.array(z.union([string, dependencySchema.omit({ place: true })])),
    settings: createObject({}),
    persistentData: strings,
  };
  const fields: Fields = {
    ...manifestSchema.pick({
      version: true,
      description: true,
      author: true,
      homepage: true,
      repository: true,
      license: true,
      keywords: true,
    }).shape,
    author: manifestSchema.shape.author.unwrap().required({ name: true }),
    ...pickFields(optionalFields, layout.manifestKeys),
  };
  for (const [key, location] of Object.entries(layout.locations)) {
    fields[key] = createLocation(location, layout.dottedPaths);
  }
  const manifest = createObject(fields, { name: string.regex(layout.namePattern) });
  return mergeSchemas(toJsonSchema(manifest), toJsonSchema(schemas.manifest));
}

export function renderHooksSchema(dialect: LayoutDialect, schemas: HostSchemas): JsonObject {
  const {
    events,
    layout: { hooks },
  } = dialect;
  const optionalFields = {
    timeout: z
      .number()
      .positive()
      .describe(hooks.timeoutUnitMs === 1 ? 'In milliseconds.' : 'In seconds.'),
    timeoutMs: z.number().positive(),
    args: strings.describe('With arguments, the command runs without a shell.'),
    if: string.describe('A permission rule, such as `Bash(git *)`, that the call must match.'),
    async: boolean,
    asyncRewake: boolean,
    once: boolean,
    enabled: boolean,
    statusMessage: string,
  };
  const requiredFields: Record<string, Fields> = {
    command: { command: string },
    process: { command: string },
    http: { url: string },
    prompt: { prompt: string },
    agent: { prompt: string },
    skill: { skill: string },
    mcp_tool: { server: string, tool: string },
  };
  const isListed = hooks.shape === 'listed';
  // A listed handler needs no `type`, and the host may have other keys for its command.
  const variants = hooks.handlerTypes.map((type) =>
    isListed
      ? createObject({ type: z.literal(type), matcher: string, ...requiredFields[type] })
      : createObject({}, { type: z.literal(type), ...requiredFields[type] }),
  );
  const handler = mergeSchemas(
    { ...toJsonSchema(createObject(pickFields(optionalFields, hooks.keys))), anyOf: variants.map(toJsonSchema) },
    toJsonSchema(schemas.handler),
  );
  const isGrouped = hooks.shape !== 'flat';
  const group = createObject({ matcher: string }, { hooks: z.array(z.unknown().meta(handler)) });
  const listedItem = mergeSchemas(handler, toJsonSchema(group.partial()));
  const event = { type: 'array', items: isListed ? listedItem : isGrouped ? toJsonSchema(group) : handler };
  const eventNames = new Set([
    ...events.map((name) => formatEventName(name, dialect)),
    ...Object.keys(hooks.eventNames ?? {}),
  ]);
  const eventMap = createObject(
    Object.fromEntries([...eventNames].map((name) => [name, z.unknown().meta({ $ref: '#/definitions/event' })])),
  );
  const file = toJsonSchema(isGrouped ? createObject({ description: string, hooks: eventMap }) : eventMap);
  return { ...mergeSchemas(file, toJsonSchema(schemas.hooksFile)), definitions: { event } };
}
