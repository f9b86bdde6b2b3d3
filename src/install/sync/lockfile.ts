// The format of plugport.lock.json.
import * as z from 'zod';
import { lockfileInvalid } from '../../diagnostics/codes/sync.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { parseWithSchema } from '../../diagnostics/schema-errors.ts';
import { compareStrings } from '../../files/paths.ts';
import { FORMATS } from '../../ir/format.ts';
import type { Source } from '../../store/sources.ts';
import { findClosestNode } from '../../syntax/data-node.ts';
import { listInDependencyOrder } from './dependency-order.ts';
import { parseProjectJson } from './project-json.ts';
import type { ProjectFile } from './project.ts';

export const LOCKFILE_VERSION = 1;
/** In `dependencies`: the dependant states no range. */
export const ANY_VERSION = '*';

const gitFields = { path: z.string().optional(), ref: z.string().optional(), sha: z.string().optional() };

const lockedSourceSchema = z
  .discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('local'),
      path: z.string().optional().describe('Relative to the lockfile. Absent if it is outside the repository.'),
    }),
    z.strictObject({ type: z.literal('github'), repo: z.string(), ...gitFields }),
    z.strictObject({ type: z.literal('git'), url: z.string(), ...gitFields }),
    z.strictObject({
      type: z.literal('npm'),
      package: z.string(),
      version: z.string().optional(),
      registry: z.string().optional(),
    }),
    z.strictObject({
      type: z.literal('archive'),
      url: z.string(),
      sha256: z.string().optional(),
      path: z.string().optional(),
      stripRoot: z.boolean().optional(),
    }),
    z.strictObject({ type: z.literal('catalogue'), url: z.string() }),
    z.strictObject({
      type: z.literal('settings'),
      sha256: z.string().describe('Of the marketplace manifest that the settings have inline.'),
    }),
  ])
  .meta({ id: 'Source' });
export type LockedSource = z.infer<typeof lockedSourceSchema>;

const pinSchema = z
  .string()
  .regex(/^(?:[\da-f]{40}|[\da-f]{64}|\d+\.\d+\.\d+[\w.+-]*)$/, 'must be a full commit, a version or a SHA-256');

const lockedPluginSchema = z.strictObject({
  version: z.string().optional(),
  marketplace: z.string().optional().describe('The name under which the project knows `source`.'),
  source: lockedSourceSchema,
  pin: pinSchema.optional().describe('The commit, version or SHA-256 of `source`.'),
  from: z.enum(FORMATS).optional(),
  isEntry: z.literal(true).optional().describe('`source` is a marketplace that has an entry of this name.'),
  entrySource: lockedSourceSchema.optional().describe('The source of the files, if they are not in the marketplace.'),
  entryPin: pinSchema.optional().describe('The commit, version or SHA-256 of `entrySource`.'),
  definition: z
    .record(z.string(), z.json())
    .optional()
    .describe('The entry, for a marketplace manifest that is served without history.'),
  digest: z
    .string()
    .regex(/^sha256-[\da-f]{64}$/, 'must be `sha256-` and 64 hexadecimal digits')
    .optional()
    .describe("Of the plugin's files and its marketplace entry. Absent for a plugin in a local directory."),
  dependencies: z.record(z.string(), z.string()).optional().describe('The version range of each, or `*`.'),
});
export type LockedPlugin = z.infer<typeof lockedPluginSchema>;

export const lockfileSchema = z
  .strictObject({
    lockfileVersion: z.literal(LOCKFILE_VERSION),
    plugins: z.record(z.string().min(1), lockedPluginSchema),
  })
  .meta({ title: 'plugport lockfile' });

/** The locked plugins by name. */
export type Lock = ReadonlyMap<string, LockedPlugin>;

/** Whether the plugin is read from a local directory as it is, with no pin and no digest. */
export const isUnpinned = ({ source, pin, entrySource }: LockedPlugin): boolean =>
  source.type === 'local' && pin === undefined && entrySource === undefined;

/** Whether an earlier revision of `source` can be fetched again. */
export const hasHistory = ({ type }: LockedSource | Source): boolean => type !== 'catalogue' && type !== 'settings';

function findMissingField(plugin: LockedPlugin): keyof LockedPlugin | undefined {
  const { type } = plugin.source;
  if (isUnpinned(plugin)) return undefined;
  const required: (keyof LockedPlugin)[] = ['digest'];
  if (!hasHistory(plugin.source)) required.push('definition', 'entrySource');
  else if (type !== 'local') required.push('pin');
  if (plugin.entrySource) required.push('entryPin');
  return required.find((field) => plugin[field] === undefined);
}

/** An absent file is an empty lock. The first error is a `Refusal` at its location. */
export function parseLockfile(file: ProjectFile): Lock {
  if (file.text === undefined) return new Map();
  const root = parseProjectJson(file);
  const createRefusal = (keys: readonly PropertyKey[], cause: string): Refusal =>
    new Refusal(lockfileInvalid(findClosestNode(root, keys).place, { cause }));
  const { data, errors } = parseWithSchema(lockfileSchema, root.value, 'the file');
  if (errors) throw createRefusal(errors[0].path, errors[0].cause);
  for (const [name, plugin] of Object.entries(data.plugins)) {
    const field = findMissingField(plugin);
    if (field) throw createRefusal(['plugins', name], `\`plugins.${name}.${field}\` is missing`);
    if (plugin.definition && hasHistory(plugin.source)) {
      throw createRefusal(['plugins', name, 'definition'], `the source of \`${name}\` cannot have a \`definition\``);
    }
  }
  return new Map(Object.entries(data.plugins));
}

/** The same lock always gives the same value: plugins sorted by name, and fields in the schema's order. */
export function serializeLock(lock: Lock): z.infer<typeof lockfileSchema> {
  const plugins = Object.fromEntries([...lock].sort(([a], [b]) => compareStrings(a, b)));
  return lockfileSchema.parse({ lockfileVersion: LOCKFILE_VERSION, plugins });
}

/** The plugins that `names` need, directly or not, and `names` themselves: each after its dependencies. */
export function listReachablePlugins(lock: Lock, names: Iterable<string>): string[] {
  return listInDependencyOrder(names, (name) => Object.keys(lock.get(name)?.dependencies ?? {}));
}
