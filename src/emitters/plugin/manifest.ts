import { isSharedKey } from '../../formats/key-tables.ts';
import { getEnvOptionName, hasEnvOptions } from '../../formats/readers/plugin/env-options.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import { componentUnsupported, fieldUnsupported } from '../../diagnostics/codes/porting.ts';
import { createJsonObject } from '../../ir/json.ts';
import { formatSecretPath, getOptionEnvName } from '../../ir/options.ts';
import type { Dependency, Json, JsonObject, UserOption } from '../../ir/types.ts';
import { toValidPluginName } from './names.ts';
import type { PortContext, PluginTarget } from './port-context.ts';

type Members = Record<string, Json | undefined>;

/** Builds every manifest field except the component locations. */
export function buildManifestFields(port: PortContext): JsonObject {
  const { plugin, dialect, report } = port;
  if (port.name !== plugin.name) {
    const details = { name: plugin.name, newName: port.name, reason: `it is not valid in ${dialect.title}` };
    report.addDiagnostic(codes.nameChanged(plugin.manifest.places.name ?? plugin.manifest.place, details));
  }
  return createJsonObject({
    $schema: dialect.layout.manifestSchema,
    name: port.name,
    ...buildMetadata(port),
    ...buildOptionFields(port),
    dependencies: buildDependencies(port),
    persistentData: buildPersistentData(port),
    ...report.selectManifestExtras(),
  });
}

/** Omits values that the target rejects, since one invalid value would stop the whole plugin from loading. */
function buildMetadata(port: PortContext): Members {
  const { plugin, dialect, capabilities, report, isSourceHost } = port;
  const { place, places, extras: _, ...fields } = plugin.manifest;
  if (isSourceHost) return fields;
  const { version, author, homepage, defaultEnabled } = fields;
  const reportAdjusted = (field: string, difference: string): undefined => {
    report.addDiagnostic(codes.fieldAdjusted(places[field] ?? place, { field, difference }));
  };
  const reportRejected = (field: string): undefined =>
    reportAdjusted(field, `is omitted, because ${dialect.title} would refuse it`);
  const accepted = version === undefined ? undefined : normalizeVersion(version, port);
  if (accepted && accepted !== version) reportAdjusted('version', `is written as ${accepted}`);
  const { defaultVersion } = capabilities.manifest;
  if (version === undefined && defaultVersion)
    reportAdjusted('version', `is written as ${defaultVersion}, because ${dialect.title} needs one`);
  const isInvalidEmail = author?.email !== undefined && capabilities.manifest.email?.test(author.email) === false;
  const email = isInvalidEmail ? reportRejected('author.email') : author?.email;
  const url =
    author?.url && capabilities.manifest.personKeys?.includes('url') === false
      ? reportRejected('author.url')
      : author?.url;
  const members: Members = {
    ...fields,
    version: version === undefined ? defaultVersion : (accepted ?? reportRejected('version')),
    author: author && (author.name ? createJsonObject({ ...author, email, url }) : reportRejected('author')),
    homepage: homepage === undefined || URL.canParse(homepage) ? homepage : reportRejected('homepage'),
    defaultEnabled: capabilities.manifest.optIn ? defaultEnabled : undefined,
  };
  for (const [field, value] of Object.entries(members)) {
    if (value !== undefined && capabilities.manifest.keys?.includes(field) === false)
      members[field] = reportRejected(field);
  }
  return members;
}

/** Returns `version` if the target accepts it, else its three-part form without `v` or build metadata, if accepted. */
function normalizeVersion(version: string, { capabilities }: PortContext): string | undefined {
  const padded = version
    .replace(/^v/, '')
    .replace(/\+.*/, '')
    .replace(/^\d+$/, '$&.0')
    .replace(/^\d+\.\d+$/, '$&.0');
  return [version, padded].find((form) => capabilities.manifest.version?.test(form) ?? true);
}

function buildOptionFields(port: PortContext): Members {
  const { envOptionsKey, schemaOptionsKey } = port.dialect.layout;
  if (envOptionsKey) return { [envOptionsKey]: buildEnvOptions(port) };
  if (schemaOptionsKey && hasEnvOptions(port.plugin, port.dialect))
    return { [schemaOptionsKey]: buildOptionSchema(port) };
  return { userConfig: buildUserConfig(port) };
}

function buildOptionSchema(port: PortContext): JsonObject | undefined {
  const { options } = port.plugin;
  if (options.length === 0) return undefined;
  const properties = options.map((option) => {
    const { required: _, sensitive: __, ...definition } = buildOptionDefinition(option, port);
    return [option.key, definition];
  });
  const required = options.flatMap((option) => (option.required ? option.key : []));
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function buildUserConfig(port: PortContext): JsonObject | undefined {
  const { plugin, dialect, capabilities, report } = port;
  if (dialect.layout.manifestKeys.includes('userConfig')) {
    const hasChannels = plugin.format === dialect.format || isSharedKey(dialect.format, 'manifest', 'channels');
    const entries = plugin.options.flatMap((option) => {
      if (!option.ofChannel || !hasChannels) return [[option.key, buildOptionDefinition(option, port)]];
      report.markPorted(option, 'exact', option.key);
      return [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }
  for (const option of plugin.options) {
    const difference = `${dialect.title} has no options for plugins, so \`${option.key}\` is read from ${option.sensitive ? 'a file or ' : ''}the environment.`;
    const variable = getOptionEnvName(plugin.name, option.key);
    const filter = capabilities.optionFilter ? `, unless you put ${capabilities.optionFilter}` : '';
    const alternative = option.sensitive
      ? `Write the value to ${formatSecretPath(plugin.name, option.key)}. If you set ${variable} instead, other plugins' hooks can read it, and so can the model's shell${filter}.`
      : `Set ${variable} before you start ${dialect.title}.`;
    report.markPartial(option, codes.behaviourDiffers(option.place, { difference, alternative }));
    report.selectExtras(option, 'option');
  }
  return undefined;
}

/** Such options have no type and no default, and the host asks for each of them at installation. */
function buildEnvOptions({ plugin, dialect, report }: PortContext): Json[] | undefined {
  const entries = plugin.options.map((option) => {
    const { key, title, description, sensitive, place } = option;
    report.markPorted(option, 'exact', key);
    for (const field of [
      option.type !== 'string' && 'type',
      option.default !== undefined && 'default',
      option.required && 'required',
    ])
      if (field) report.markPartial(option, fieldUnsupported(place, { field, host: dialect.title }));
    const envVar = getEnvOptionName(key, plugin, dialect);
    return createJsonObject({
      name: title ?? key,
      description,
      envVar,
      key: envVar === key || /^[a-z0-9_]+$/.test(key) ? undefined : key,
      sensitive,
      ...report.selectExtras(option, 'option'),
    });
  });
  return entries.length > 0 ? entries : undefined;
}

function buildOptionDefinition(
  option: UserOption,
  { dialect, capabilities, report, isSourceHost }: PortContext,
): JsonObject {
  const { key, type, title, description, required, sensitive, place } = option;
  const { richOptions } = capabilities.manifest;
  const isRefused = !richOptions && !isSourceHost && typeof option.default === 'object';
  if (isRefused) report.markPartial(option, fieldUnsupported(place, { field: 'default', host: dialect.title }));
  for (const field of richOptions ? (['title', 'description'] as const) : []) {
    const difference = `is added for the option \`${key}\`, because ${dialect.title} needs one`;
    if (option[field] === undefined) report.addDiagnostic(codes.fieldAdjusted(place, { field, difference }));
  }
  report.markPorted(option, 'exact', key);
  return createJsonObject({
    type,
    title: title ?? (richOptions && key),
    description: description ?? (richOptions && (title ?? key)),
    default: isRefused ? undefined : option.default,
    required,
    sensitive,
    ...report.selectExtras(option, 'option'),
  });
}

export function formatDependencyName({ name, marketplace }: Dependency, target: PluginTarget): string {
  return [toValidPluginName(name, target), ...(marketplace ? [marketplace] : [])].join('@');
}

function buildDependencies(port: PortContext): Json[] | undefined {
  const { plugin, dialect, capabilities, report, isSourceHost } = port;
  const host = dialect.title;
  const form = capabilities.manifest.dependencies;
  const values = plugin.dependencies.flatMap((dependency): Json[] => {
    const { name, version, marketplace, place } = dependency;
    const alternative = `Port and install \`${name}\` as well.`;
    report.markPorted(dependency, 'exact', toValidPluginName(name, port));
    if (!form)
      report.markDropped(dependency, componentUnsupported(place, { component: 'dependencies', host, alternative }));
    else if (form === 'advisory' && !isSourceHost) {
      report.markPartial(
        dependency,
        codes.behaviourDiffers(place, { difference: `${host} installs no dependency.`, alternative }),
      );
    }
    if (form === 'versioned' || (isSourceHost && version)) {
      return [
        version || marketplace
          ? createJsonObject({ name: toValidPluginName(name, port), version, marketplace })
          : toValidPluginName(name, port),
      ];
    }
    if (form && version) report.markPartial(dependency, fieldUnsupported(place, { field: 'version', host }));
    return form ? [formatDependencyName(dependency, port)] : [];
  });
  return values.length > 0 ? values : undefined;
}

function buildPersistentData({ plugin, dialect, report }: PortContext): string[] | undefined {
  const isKept = dialect.layout.manifestKeys.includes('persistentData');
  for (const path of plugin.persistentData) {
    const alternative = `An update replaces \`${path}\`; keep what must last outside the plugin's directory.`;
    const details = { component: 'files that outlive an update inside the plugin', host: dialect.title, alternative };
    if (isKept) report.markPorted(`persistent-data:${path}`, 'exact', path);
    else report.markDropped(`persistent-data:${path}`, componentUnsupported(plugin.manifest.place, details));
  }
  return isKept && plugin.persistentData.length > 0 ? plugin.persistentData : undefined;
}
