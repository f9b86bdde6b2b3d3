// Options that servers refer to as environment variables. See `envOptionsKey` and `schemaOptionsKey` in the layout.
import { enforceLimit } from '../../../files/limits.ts';
import { fieldMissing } from '../../../diagnostics/codes/reading.ts';
import { mapValues, omitUndefined } from '../../../ir/json.ts';
import { getOptionEnvName } from '../../../ir/options.ts';
import type { Plugin, Template, UserOption } from '../../../ir/types.ts';
import type { DataNode } from '../../../syntax/data-node.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import type { Dialect, LayoutDialect } from '../../dialect.ts';
import type { PluginReadContext } from './context.ts';
import { readOptionMap } from './manifest.ts';

/**
 * Returns the variable of the option `key` on a host with such options. An option that the author declared for this host
 * keeps its variable. Any other gets the one that the shim and launchers read.
 */
export function getEnvOptionName(key: string, plugin: Plugin, { format, layout }: Dialect): string {
  const isDeclared =
    plugin.format === format &&
    (layout?.schemaOptionsKey !== undefined ||
      plugin.options.some((option) => option.key === key && option.places.envVar));
  return isDeclared ? key : getOptionEnvName(plugin.name, key);
}

/** Whether the manifest of `dialect` declares the options of `plugin`, and its servers refer to them as variables. */
export function hasEnvOptions(plugin: Plugin, { format, layout }: LayoutDialect): boolean {
  return layout.envOptionsKey !== undefined || (layout.schemaOptionsKey !== undefined && plugin.format === format);
}

const SCHEMA_TYPES = ['string', 'number', 'boolean'] as const;

/** Returns no option, and leaves the key an extra, unless the schema is an object whose properties are all scalars. */
export function readSchemaOptions(manifest: ReadonlyMap<string, DataNode>, context: PluginReadContext): UserOption[] {
  const { schemaOptionsKey = '' } = context.dialect.layout;
  const {
    type: _,
    properties,
    required,
    ...others
  } = Object.fromEntries((schemaOptionsKey && manifest.get(schemaOptionsKey)?.members) || []);
  const isScalar = ({ members }: DataNode): boolean =>
    SCHEMA_TYPES.some((type) => type === members?.get('type')?.value);
  if (!properties?.members?.values().every(isScalar) || Object.keys(others).length > 0) return [];
  const requiredKeys = new Set(required?.items?.map(({ value }) => value));
  return readOptionMap(properties.members, context).map((option) =>
    omitUndefined({
      ...option,
      required: requiredKeys.has(option.key) || undefined,
      // The schema cannot mark a secret, so text without a default is treated as one.
      sensitive: (option.type === 'string' && option.default === undefined) || undefined,
    }),
  );
}

export function readEnvOptions(fields: FieldReader, context: PluginReadContext): UserOption[] {
  const { plugin, dialect, diagnostics } = context;
  const { envOptionsKey } = dialect.layout;
  const portPrefix = getOptionEnvName(plugin.name, '');
  return ((envOptionsKey && fields.readArray(envOptionsKey, 'options')) || []).flatMap((data, index) => {
    enforceLimit('definitions', index + 1, data.place);
    const option = new FieldReader(data, context);
    const variable = option.readString('envVar');
    if (!variable) {
      diagnostics.push(fieldMissing(data.place, { field: 'envVar', owner: 'The setting' }));
      return [];
    }
    const isPorted = variable.startsWith(portPrefix) && variable !== portPrefix;
    // A port records the key where the variable's name does not determine it.
    const key = isPorted ? option.readString('key') || variable.slice(portPrefix.length).toLowerCase() : variable;
    if (isPorted) delete option.places.envVar;
    const title = option.readString('name', 'title');
    return omitUndefined<UserOption>({
      key,
      type: 'string',
      title: title === key ? undefined : title,
      description: option.readString('description'),
      sensitive: option.readRestrictionFlag('sensitive', true),
      ...option.collectMetadata(),
    });
  });
}

/** Replaces the variables of options in the plugin's servers, and passes each server the options that it inherits. */
export function bindEnvOptions({ plugin, dialect }: PluginReadContext): void {
  if (!hasEnvOptions(plugin, dialect) || plugin.options.length === 0) return;
  const keys = new Map(plugin.options.map(({ key }) => [getEnvOptionName(key, plugin, dialect), key]));
  const bindTemplate = (template: Template): Template =>
    template.map((segment) => {
      const key = segment.type === 'env' ? keys.get(segment.name) : undefined;
      if (segment.type !== 'env' || key === undefined) return segment;
      const option = plugin.options.find((candidate) => candidate.key === key);
      if (option && segment.fallback !== undefined) option.default ??= segment.fallback;
      return { type: 'option', key, spelling: segment.spelling };
    });
  const inherited = [...keys].flatMap(([name, key]): [string, Template][] =>
    name === key && dialect.layout.envOptionsKey ? [[name, [{ type: 'option', key, spelling: `\${${name}}` }]]] : [],
  );
  for (const { transport } of plugin.mcpServers) {
    if (transport.type === 'stdio') {
      const { command, args, env, cwd } = transport;
      Object.assign(
        transport,
        { command: bindTemplate(command), args: args.map(bindTemplate) },
        cwd && { cwd: bindTemplate(cwd) },
      );
      transport.env = { ...Object.fromEntries(inherited), ...mapValues(env, bindTemplate) };
    } else
      Object.assign(transport, {
        url: bindTemplate(transport.url),
        headers: mapValues(transport.headers, bindTemplate),
      });
  }
}
