export const OPTION_PREFIX = 'PLUGPORT_OPTION_';
/** In `PLUGPORT_HOME`. Each file is named after an option's variable, and holds its value. */
export const SECRETS_DIRECTORY = 'secrets';

export function toUpperSnakeCase(name: string): string {
  return name.replace(/[^A-Za-z0-9]/g, '_').toUpperCase();
}

/** The environment variable that sets a user option where the host has no setting for it. */
export function getOptionEnvName(plugin: string, key: string): string {
  return `${OPTION_PREFIX}${toUpperSnakeCase(plugin)}_${toUpperSnakeCase(key)}`;
}

/** The path to show for the file that supplies a sensitive option in place of its environment variable. */
export function formatSecretPath(plugin: string, key: string): string {
  return `~/.plugport/${SECRETS_DIRECTORY}/${getOptionEnvName(plugin, key)}`;
}
