// Rules and guards that are not migrated, and that restrict a migrated component by its name in the project.
import path from 'node:path';
import { getNestedMember } from '../formats/readers/project/detect.ts';
import type { PackagedPlugin } from '../transforms/packaging/package.ts';
import { externalRestrictionOutdated } from '../diagnostics/codes/migration.ts';
import { guardNameOutdated, localServersOmitted } from '../diagnostics/codes/standalone.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { listInventory, type InventoryItem } from '../ir/inventory.ts';
import type { DataNode } from '../syntax/data-node.ts';
import { ComponentIndex } from './component-index.ts';
import type { ExternalSettings, MigrationContext } from './external-settings.ts';
import type { AddedRule } from './restrictions.ts';
import { readSmallTextFile } from './project-files.ts';

export interface ExternalRestriction {
  /** The restricted components. Their originals are kept. */
  components: InventoryItem[];
  /** For a deny or ask rule, the rule that restricts the plugin in the same way. */
  rule?: AddedRule;
  diagnostic: Diagnostic;
}

export function findExternalRestrictions(
  { getRelocatedRules }: PackagedPlugin,
  index: ComponentIndex,
  settings: readonly ExternalSettings[],
  home: string,
): ExternalRestriction[] {
  return settings.flatMap(({ data, projectDirectory }) => {
    const rules = (['deny', 'ask'] as const).flatMap((list) => {
      const items = getNestedMember(data, ['permissions', list])?.items ?? [];
      const existing = new Set(items.map(({ value }) => value));
      return items.flatMap(({ value: oldName, place }): ExternalRestriction[] => {
        if (typeof oldName !== 'string') return [];
        return index.renames
          .deriveRestrictions(oldName, getRelocatedRules)
          .filter((newName) => !existing.has(newName))
          .map((newName) => ({
            components: index.findRestricted(oldName),
            rule: { list, oldName, newName },
            diagnostic: externalRestrictionOutdated(place, { oldName, newName }),
          }));
      });
    });
    return [...rules, ...findGuardRestrictions(data, index, { home, projectDirectory })];
  });
}

/** Warns about external rules and guards that do not cover the plugin, and about the user's local-scope servers. */
export function reportExternalSettings(
  packaged: PackagedPlugin,
  { directory, externalSettings, home }: MigrationContext,
): Diagnostic[] {
  const index = new ComponentIndex(packaged.plugin, listInventory(packaged.plugin));
  const localServers = externalSettings.flatMap(({ data, isProjectEntry }) => {
    const { members, place } = getNestedMember(data, ['mcpServers']) ?? {};
    return isProjectEntry && members?.size && place
      ? localServersOmitted(place, { directory, names: [...members.keys()] })
      : [];
  });
  return [
    ...findExternalRestrictions(packaged, index, externalSettings, home).map(({ diagnostic }) => diagnostic),
    ...localServers,
  ];
}

/** Returns the guards in the settings `data` whose matcher, command or script names a migrated component. */
export function findGuardRestrictions(
  data: DataNode,
  index: ComponentIndex,
  directories: { home: string; projectDirectory: string },
): ExternalRestriction[] {
  const groups = ['PreToolUse', 'PermissionRequest'].flatMap(
    (event) => getNestedMember(data, ['hooks', event])?.items ?? [],
  );
  return groups.flatMap(({ value, place }) => {
    const definition = JSON.stringify(value).replaceAll('\\"', '"');
    const code = [definition, ...listCommandPaths(definition, directories).map(readSmallTextFile)].join('\n');
    return index
      .findOutdatedNames(code)
      .map((name) => ({ components: index.find(name.kind, name.oldName), diagnostic: guardNameOutdated(place, name) }));
  });
}

function listCommandPaths(
  command: string,
  { home, projectDirectory }: { home: string; projectDirectory: string },
): string[] {
  const words = command.replace(/(?<=\$\{?\w+\}?)"/g, '').match(/[^\s"';&|()]*\/[^\s"';&|()]+/g) ?? [];
  return words.map((word) =>
    path.resolve(
      projectDirectory,
      word.replace(/^(?:~|\$\{?HOME\}?)(?=\/)/, () => home).replace(/^\$\{?[A-Z]+_PROJECT_DIR\}?/, '.'),
    ),
  );
}
