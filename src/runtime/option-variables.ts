// Supplies the values of `PLUGPORT_OPTION_*` variables to the plugin that declares them, and to no other process.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { OPTION_PREFIX, getOptionEnvName, SECRETS_DIRECTORY } from '../ir/options.ts';
import type { UserOption } from '../ir/types.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A plugin that declares options. */
export interface OptionOwner {
  name: string;
  options?: readonly Pick<UserOption, 'key' | 'default' | 'sensitive'>[];
  /** Defaults to the environment of this process. */
  env?: Environment;
}

/** On the global object, because a process may load several copies of this module, and OpenCode 2 reloads them. */
const WITHDRAWN_VALUES = Symbol.for('plugport.withdrawn-options.v1');
const withdrawnValues = ((globalThis as Record<symbol, Map<string, string>>)[WITHDRAWN_VALUES] ??= new Map());
const lastFileValues = new Map<string, string>();

/** Removes the variables of the plugin's sensitive options from `process.env`, so that no child inherits them. */
export function withdrawSensitiveVariables({ name: pluginName, options = [] }: OptionOwner): void {
  for (const { key } of options.filter(({ sensitive }) => sensitive)) {
    const name = getOptionEnvName(pluginName, key);
    const value = process.env[name];
    if (value === undefined) continue;
    withdrawnValues.set(name, value);
    delete process.env[name];
  }
}

function readSecretFile(name: string, env: Environment): string | undefined {
  const file = join(env.PLUGPORT_HOME || join(env.HOME || homedir(), '.plugport'), SECRETS_DIRECTORY, name);
  if (!existsSync(file)) return undefined;
  try {
    lastFileValues.set(file, new TextDecoder().decode(readFileSync(file)).replace(/[\r\n]+$/, ''));
  } catch {
    // A value that a hook has received must still be redacted while the file cannot be opened.
  }
  return lastFileValues.get(file);
}

/** Returns the value of the variable `name` for the plugin. A sensitive option may also come from a file. */
export function readVariable(
  name: string,
  { name: pluginName, options, env = process.env }: OptionOwner,
): string | undefined {
  if (env[name] !== undefined || !name.startsWith(getOptionEnvName(pluginName, ''))) return env[name];
  // An option is undeclared if the plugin was ported through a format that has no options.
  const option = options?.find(({ key }) => getOptionEnvName(pluginName, key) === name);
  if (option && !option.sensitive) return undefined;
  return (env === process.env ? withdrawnValues.get(name) : undefined) ?? readSecretFile(name, env);
}

/** Returns overrides that unset every option variable in `env`. */
export function maskOptionVariables(env: Environment): Record<string, undefined> {
  // Names are case-insensitive on Windows.
  const names = Object.keys(env).filter((name) => name.toUpperCase().startsWith(OPTION_PREFIX));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

export function omitOptionVariables(env: Environment): Record<string, string | undefined> {
  const result = { ...env };
  for (const name of Object.keys(maskOptionVariables(result))) delete result[name];
  return result;
}

/** Returns the variables of the options that `plugin` declares and that have a value. */
export function getOwnOptionVariables(plugin: OptionOwner): Record<string, string> {
  const entries = (plugin.options ?? []).flatMap(({ key }) => {
    const name = getOptionEnvName(plugin.name, key);
    const value = readVariable(name, plugin);
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}

/** Returns the environment that the plugin's hooks and servers inherit. */
export function getPluginEnvironment(plugin: OptionOwner): Record<string, string | undefined> {
  return { ...omitOptionVariables(plugin.env ?? process.env), ...getOwnOptionVariables(plugin) };
}
