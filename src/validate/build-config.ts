// The keys of plugport.config.json that `build` reads. They use zod/mini, which loads in a sixth of the time of zod.
import * as z from 'zod/mini';
import { FORMATS } from '../ir/format.ts';
import type { JsonObject } from '../ir/types.ts';

const describeOptional = <Schema extends z.ZodMiniType>(
  schema: Schema,
  description: string,
): z.ZodMiniOptional<Schema> => z.optional(schema).check(z.describe(description));

const formatSchema = z.enum(FORMATS);
const fieldsSchema = z.record(z.string(), z.unknown()) as unknown as z.ZodMiniType<JsonObject>;
const componentsSchema = describeOptional(
  z.record(z.string(), fieldsSchema),
  'Frontmatter fields to set, by the name of the component in the source. `null` removes a field.',
);

const pluginOverridesShape = {
  manifest: describeOptional(fieldsSchema, 'Merged into the generated manifest. `null` removes a field.'),
  commands: componentsSchema,
  skills: componentsSchema,
  agents: componentsSchema,
  selfContained: describeOptional(
    z.boolean(),
    '`true` always copies the port. `false` avoids a copy where no restriction is lost.',
  ),
  allowUnsafe: describeOptional(z.boolean(), 'Writes a port that permits what the original forbids.'),
  skip: describeOptional(z.boolean(), 'Builds nothing for this host.'),
};

const hostOverridesSchema = z.strictObject({
  ...pluginOverridesShape,
  marketplace: describeOptional(
    fieldsSchema,
    'Merged into the generated marketplace manifest. The entries of `plugins` are merged by `name`.',
  ),
  plugins: describeOptional(
    z.record(z.string(), z.strictObject(pluginOverridesShape)),
    'Overrides for single plugins of a marketplace, by name.',
  ),
});

export const buildConfigShape = {
  from: describeOptional(
    formatSchema,
    'The format of the source that `plugport build` reads. The default is to detect it.',
  ),
  targets: describeOptional(z.array(formatSchema), 'The hosts that `plugport build` writes for.'),
  exclude: describeOptional(
    z.array(z.string().check(z.minLength(1))),
    "Patterns in .gitignore syntax, from this file's directory, of files that ports do not copy.",
  ),
  keepCredentials: describeOptional(
    z.array(z.string()),
    'The variables whose literal values are public, so that `plugport build` does not replace them.',
  ),
  overrides: describeOptional(
    z.partialRecord(formatSchema, hostOverridesSchema),
    'For each target, fields that `plugport build` sets in what it generates.',
  ),
};

/** Accepts only a file that has no other keys than these. Any other file needs the complete schema. */
export const buildConfigSchema = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(1)),
  // `readConfiguredModels` validates it.
  models: z.optional(z.unknown()),
  ...buildConfigShape,
});

export type BuildConfig = z.infer<typeof buildConfigSchema>;
export type HostOverrides = z.infer<typeof hostOverridesSchema>;
export type PluginOverrides = Omit<HostOverrides, 'marketplace' | 'plugins'>;
