import { dependencyLoop, dependencyUnmet, pluginShadowed } from '../../diagnostics/codes/runtime.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Dependency } from '../../ir/types.ts';
import type { Candidate, PluginStatus } from './types.ts';

type OrderCandidate = Omit<Candidate, 'dataDir'>;

export interface LoadOrder<Item> {
  /** In dependency order. */
  active: Item[];
  inactive: Map<Item, Exclude<PluginStatus['state'], 'active'>>;
  diagnostics: Diagnostic[];
}

export interface LoadRules {
  /** Returns the user's enabled flag for a plugin id or name. */
  getEnabledFlag: (key: string) => boolean | undefined;
  /** If undefined, versions are not compared. */
  satisfies?: (version: string | undefined, range: string) => boolean;
}

/** Decides which plugins load, and in which order. */
export function resolveLoadOrder<Item extends OrderCandidate>(
  candidates: readonly Item[],
  rules: LoadRules,
): LoadOrder<Item> {
  const result: LoadOrder<Item> = { active: [], inactive: new Map(), diagnostics: [] };
  const selected = new Map<string, Item>();
  for (const candidate of candidates) {
    const { id, tier, plugin, defaultEnabled = plugin.manifest.defaultEnabled } = candidate;
    // User and project configuration is named after its directory, so it must not shadow a plugin of that name.
    const key = tier === 'user' || tier === 'project' ? `${tier}/${plugin.name}` : plugin.name;
    const existing = selected.get(key);
    if (!(rules.getEnabledFlag(id) ?? rules.getEnabledFlag(plugin.name) ?? defaultEnabled ?? true)) {
      result.inactive.set(candidate, 'disabled');
    } else if (existing) {
      result.inactive.set(candidate, 'shadowed');
      const by = `\`${existing.id}\` in ${existing.root}`;
      result.diagnostics.push({
        ...pluginShadowed(plugin.manifest.place, { id, shadowedBy: by }),
        plugin: plugin.name,
      });
    } else selected.set(key, candidate);
  }
  sortByDependencies(result, selected, rules);
  return result;
}

/** A depth-first search with an explicit stack, because a dependency chain may be as long as the plugin list. */
function sortByDependencies<Item extends OrderCandidate>(
  result: LoadOrder<Item>,
  selected: Map<string, Item>,
  rules: LoadRules,
): void {
  const { active, inactive, diagnostics } = result;
  const disabled = new Set([...inactive.keys()].map(({ plugin }) => plugin.name));
  const stack: { item: Item; next: number }[] = [];
  const depths = new Map<Item, number | 'done'>();
  const blockPlugin = (item: Item, diagnostic: Diagnostic): void => {
    inactive.set(item, 'blocked');
    diagnostics.push({ ...diagnostic, plugin: item.plugin.name });
  };
  const getUnmetReason = ({ name, version: range }: Dependency): string | undefined => {
    const provider = selected.get(name);
    if (!provider) return disabled.has(name) ? 'is disabled' : 'is missing';
    if (inactive.has(provider)) return 'is not loaded either';
    const { version } = provider.plugin.manifest;
    if (!range || rules.satisfies?.(version, range) !== false) return undefined;
    return version ? `is ${version}, not ${range}` : `has no version, so it does not satisfy ${range}`;
  };
  const pushItem = (item: Item): void => void depths.set(item, stack.push({ item, next: 0 }) - 1);

  for (const start of selected.values()) {
    if (!depths.has(start)) pushItem(start);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const { item } = top;
      const dependency = inactive.has(item) ? undefined : item.plugin.dependencies[top.next];
      const provider = dependency && selected.get(dependency.name);
      const depth = provider && depths.get(provider);
      if (!dependency) {
        stack.pop();
        depths.set(item, 'done');
        if (!inactive.has(item)) active.push(item);
      } else if (provider && depth === undefined) pushItem(provider);
      else if (typeof depth === 'number') {
        for (const { item: member, next } of stack.slice(depth)) {
          const { name, place } = member.plugin.dependencies[next] ?? dependency;
          blockPlugin(
            member,
            dependencyLoop(place, { name: member.plugin.name, dependency: name, cycleLength: stack.length - depth }),
          );
        }
      } else {
        const reason = getUnmetReason(dependency);
        if (reason)
          blockPlugin(
            item,
            dependencyUnmet(dependency.place, { name: item.plugin.name, dependency: dependency.name, reason }),
          );
        top.next++;
      }
    }
  }
}
