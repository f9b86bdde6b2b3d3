import { HOSTS } from '../formats/registry.ts';
import { getOptionEnvName } from '../ir/options.ts';
import type { Format, Json, Template, TemplateSegment, Variable } from '../ir/types.ts';
import { VARIABLES } from '../ir/vocabulary.ts';
import { readVariable, type OptionOwner } from './option-variables.ts';

/** The directories and configuration of a loaded plugin. Paths are absolute. */
export interface PluginContext extends OptionOwner {
  root: string;
  /** Created when a hook first runs. */
  dataDir: string;
  projectDir: string;
  /** The embedder's values, which override the environment and the defaults. */
  optionValues?: Readonly<Record<string, Json>>;
}

/** The variables that are specific to one invocation of a plugin component. */
export type InvocationVariables = Partial<Record<'sessionId' | 'skillDir', string>>;

export function getVariableValue(
  name: Variable,
  plugin: PluginContext,
  invocation: InvocationVariables = {},
): string | undefined {
  return { pluginRoot: plugin.root, pluginData: plugin.dataDir, projectDir: plugin.projectDir, ...invocation }[name];
}

/** Returns the plugin's variables under the environment variable names of `format`. */
export function getVariableEnvironment(
  format: Format,
  plugin: PluginContext,
  invocation?: InvocationVariables,
): Record<string, string> {
  const env: Record<string, string> = {};
  for (const variable of VARIABLES) {
    const value = getVariableValue(variable, plugin, invocation);
    if (value !== undefined) for (const name of HOSTS[format].dialect.variables[variable] ?? []) env[name] = value;
  }
  return env;
}

export function getOptionValue(key: string, plugin: PluginContext): string | undefined {
  const { optionValues = {}, options } = plugin;
  const value =
    (Object.hasOwn(optionValues, key) ? optionValues[key] : undefined) ??
    readVariable(getOptionEnvName(plugin.name, key), plugin) ??
    options?.find((option) => option.key === key)?.default;
  if (value === undefined || value === null) return undefined;
  const stringifyValue = (item: Json): string => (typeof item === 'string' ? item : JSON.stringify(item));
  return Array.isArray(value) ? value.map(stringifyValue).join(',') : stringifyValue(value);
}

/** Shorter values occur in any text by chance, and redacting them there would reveal them. */
const MIN_SECRET_LENGTH = 4;

/**
 * Redacts the values of sensitive options, including their JSON and URL encodings, in text for a model or a log. The
 * longest value is replaced first, because one may contain another.
 */
export function redactSecrets(text: string, plugin: PluginContext): string {
  const encodings = (plugin.options ?? []).flatMap(({ key, sensitive }) => {
    const secret = (sensitive && getOptionValue(key, plugin)?.trim()) || '';
    if (secret.length < MIN_SECRET_LENGTH) return [];
    return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)].map((spelling) => ({
      key,
      spelling,
    }));
  });
  return encodings
    .sort((a, b) => b.spelling.length - a.spelling.length)
    .reduce((rest, { key, spelling }) => rest.replaceAll(spelling, () => `[${key}]`), text);
}

export type Placeholder = Exclude<TemplateSegment, { type: 'text' }>;

export function getPlaceholderValue(
  placeholder: Placeholder,
  plugin: PluginContext,
  invocation?: InvocationVariables,
): string | undefined {
  if (placeholder.type === 'variable') return getVariableValue(placeholder.name, plugin, invocation);
  if (placeholder.type === 'option') return getOptionValue(placeholder.key, plugin);
  const value = readVariable(placeholder.name, plugin);
  return placeholder.fallback === undefined ? value : value || placeholder.fallback;
}

/** Interpolates a configuration string. An unset placeholder becomes empty; `findUnsetVariables` lists those. */
export function renderTemplate(template: Template, plugin: PluginContext, invocation?: InvocationVariables): string {
  return template
    .map((segment) =>
      segment.type === 'text' ? segment.text : (getPlaceholderValue(segment, plugin, invocation) ?? ''),
    )
    .join('');
}

/** Returns the environment variables that `templates` need and that are not set. */
export function findUnsetVariables(templates: readonly Template[], plugin: PluginContext): string[] {
  const names = templates.flat().flatMap((segment) => {
    if (segment.type === 'text' || segment.type === 'variable') return [];
    if (getPlaceholderValue(segment, plugin) !== undefined) return [];
    return segment.type === 'env' ? segment.name : getOptionEnvName(plugin.name, segment.key);
  });
  return [...new Set(names)];
}
