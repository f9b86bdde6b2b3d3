import { isObject } from '../../../ir/json.ts';
import type { Marketplace, Json } from '../../../ir/types.ts';

/** Returns an entry's current name, `null` if it was withdrawn, or undefined if its renames lead to no entry. */
export type EntryFinder = (name: string) => string | null | undefined;

/** Follows the `renames` of a Claude Code marketplace. As in Claude Code, a listed name is never renamed. */
export function createEntryFinder({ entries, extras }: Marketplace): EntryFinder {
  const entryNames = new Set(entries.map(({ name }) => name));
  const rawRenames = extras.find(({ format, key }) => format === 'claude' && key === 'renames')?.value;
  const renames = new Map(Object.entries(isObject(rawRenames) ? rawRenames : {}));
  return (name) => {
    // The set visits each name once, so a rename cycle terminates.
    const visited = new Set([name]);
    for (const current of visited) {
      if (entryNames.has(current)) return current;
      const next = renames.get(current);
      if (next === null) return null;
      if (typeof next === 'string') visited.add(next);
    }
    return undefined;
  };
}

/** Whether `policy`, the value of a marketplace entry's key of that name, makes Codex refuse to install the entry. */
export function forbidsInstallation(policy: Json | undefined): boolean {
  return isObject(policy) && policy.installation === 'NOT_AVAILABLE';
}
