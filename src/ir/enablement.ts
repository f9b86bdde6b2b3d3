import type { Plugin } from './types.ts';

/**
 * The names of the plugins that stay disabled: those with `defaultEnabled: false`, unless `isEnabled` returns true for
 * them or an enabled plugin depends on them. Claude Code enables the dependencies of an enabled plugin too.
 * `isEnabled` returns `undefined` for a plugin about which the user has made no choice.
 */
export function listDisabledByDefault(
  plugins: readonly Plugin[],
  isEnabled: (plugin: Plugin) => boolean | undefined,
): Set<string> {
  const optional = new Map<string, Plugin>();
  const enabled = new Set<Plugin>();
  for (const plugin of plugins) {
    const choice = isEnabled(plugin);
    if (choice ?? plugin.manifest.defaultEnabled ?? true) enabled.add(plugin);
    else if (choice === undefined) optional.set(plugin.name, plugin);
  }
  for (const { dependencies } of optional.size > 0 ? enabled : []) {
    for (const { name } of dependencies) {
      const dependency = optional.get(name);
      if (dependency) enabled.add(dependency);
      optional.delete(name);
    }
  }
  return new Set(optional.keys());
}
