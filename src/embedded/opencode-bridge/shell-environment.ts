import { delimiter, join } from 'node:path';
import type { Catalog, CatalogPlugin } from './catalog.ts';
import { getSessionChain, getRootSession, type Runtime, type Session } from './runtime.ts';
import { HOSTS } from '../../formats/registry.ts';

/** True if one of the plugin's commands, skills or agents is active, or a shell call runs one of its files. */
function isPluginActive({ plugin, context }: CatalogPlugin, session: Session, { agents }: Catalog): boolean {
  const components = getSessionChain(session).flatMap(({ active, agent = '' }) => [
    agents.get(agent),
    ...active.map(({ entry }) => entry),
  ]);
  const mentionsPlugin = (command: unknown): boolean =>
    typeof command === 'string' && [context.root, ...plugin.bin].some((name) => command.includes(name));
  return (
    components.some((part) => part?.plugin === plugin) ||
    [...session.calls].some(({ call }) => mentionsPlugin(call.input.command))
  );
}

/** The user's programs also react to variables such as CLAUDECODE, so only the session id is always set. */
function getSessionVariables(catalog: Catalog, session: Session): Record<string, string> {
  const { id, env } = getRootSession(session);
  const hostVariables = catalog.plugins.flatMap((owner) => {
    const variables = Object.entries(HOSTS[owner.plugin.format].protocol.env(owner.plugin.name, id));
    return isPluginActive(owner, session, catalog) ? variables : variables.filter(([, value]) => value === id);
  });
  return { ...Object.fromEntries(hostVariables), ...env };
}

/** Returns the source host's shell environment: its variables, hook exports and each plugin's `bin/` on PATH. */
export function getShellEnvironment(
  { catalog }: Runtime,
  session: Session | undefined,
  path = process.env.PATH,
): Record<string, string> {
  const env = session ? getSessionVariables(catalog, session) : {};
  const binDirectories = catalog.plugins.flatMap(({ plugin, context }) =>
    plugin.bin.length > 0 ? join(context.root, 'bin') : [],
  );
  // Plugin directories come last on PATH, so that they cannot shadow the user's programs.
  return binDirectories.length > 0
    ? { ...env, PATH: [env.PATH ?? path, ...binDirectories].filter(Boolean).join(delimiter) }
    : env;
}
