import { createFileLocation } from '../../ir/constructors.ts';
import { nameAmbiguous, nameUnknown } from '../../diagnostics/codes/runtime.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import { TIERS, type Entry, type Registry } from './types.ts';

/** Returns an entry's names in groups. A name in an earlier group overrides one in a later group, in any tier. */
export type NameProvider<Component> = (entry: Entry<Component>) => readonly (readonly string[])[];

export function createRegistry<Component>(
  kind: string,
  entries: readonly Entry<Component>[],
  getNames: NameProvider<Component>,
): Registry<Component> {
  const best = new Map<string, { rank: number; matches: Set<Entry<Component>> }>();
  for (const entry of entries) {
    getNames(entry).forEach((names, group) => {
      const rank = TIERS.indexOf(entry.tier) - group * TIERS.length;
      for (const name of names) {
        const existing = best.get(name);
        if (!existing || rank > existing.rank) best.set(name, { rank, matches: new Set([entry]) });
        else if (rank === existing.rank) existing.matches.add(entry);
      }
    });
  }
  const findMatches = (name: string): Entry<Component>[] => [...(best.get(name.replace(/^\//, ''))?.matches ?? [])];
  const find = (name: string): Entry<Component> | undefined => {
    const [first, ...others] = findMatches(name);
    return others.length === 0 ? first : undefined;
  };
  return {
    list: () => entries,
    find,
    get(name) {
      const entry = find(name);
      if (entry) return entry;
      const matches = findMatches(name).map((match) => match.name);
      throw new Refusal(
        matches.length > 0
          ? nameAmbiguous(createFileLocation('.'), { name, matches })
          : nameUnknown(createFileLocation('.'), { kind, name, suggestion: findClosestName(name, best.keys()) }),
      );
    },
  };
}

/** Returns a registry that delegates to `getCurrent`, and so stays valid as plugins are loaded and unloaded. */
export function createLiveRegistry<Component>(getCurrent: () => Registry<Component>): Registry<Component> {
  return {
    list: () => getCurrent().list(),
    find: (name) => getCurrent().find(name),
    get: (name) => getCurrent().get(name),
  };
}
