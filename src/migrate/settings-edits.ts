import { joinPath } from '../files/paths.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listExistingPaths, isStateFile, parseStateFile, readSettingsText } from '../formats/readers/project/detect.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Removal } from './backup.ts';
import type { PackagedPlugin } from '../transforms/packaging/package.ts';
import type { Format, SourceLocation } from '../ir/types.ts';
import { removeJsonEntries } from './remove-json.ts';
import { addRules, addRenamedRestrictions, type AddedRule } from './restrictions.ts';

const EMPTY_SETTINGS = '{}\n';

function readText({ tree }: PackagedPlugin, file: string): string | undefined {
  return tree.isFile(file) ? collectRefusal([], () => readSettingsText(tree, file)) : undefined;
}

/** Returns the text of each settings file with `entries` removed. A state file's history is omitted. */
export function readRemainingSettings(
  packaged: PackagedPlugin,
  entries: readonly SourceLocation[],
): Map<string, string> {
  const { plugin, tree } = packaged;
  const layout = HOSTS[plugin.format].project;
  const byFile = Map.groupBy(entries, ({ file }) => file);
  const names = layout && [...layout.settings, layout.localSettings, ...Object.values(layout.serverFiles).flat()];
  const files = new Set([...(layout && names ? listExistingPaths(tree, layout, names) : []), ...byFile.keys()]);
  return new Map(
    [...files].map((file) => {
      const text = removeJsonEntries(readText(packaged, file) ?? '', byFile.get(file) ?? []);
      return [
        file,
        isStateFile(file) ? JSON.stringify(collectRefusal([], () => parseStateFile(text, file))?.value ?? {}) : text,
      ];
    }),
  );
}

/**
 * Removes `entries` from the settings files. If `to` is the source host, each deny and ask rule gets its counterpart
 * for the plugin, and `addedRules` go into the personal settings.
 */
export function planSettingsEdits(
  packaged: PackagedPlugin,
  { entries, addedRules, to }: { entries: readonly SourceLocation[]; addedRules: readonly AddedRule[]; to: Format },
  diagnostics: Diagnostic[],
): Removal[] {
  const { plugin, tree } = packaged;
  const layout = to === plugin.format ? HOSTS[to].project : undefined;
  const byFile = Map.groupBy(entries, ({ file }) => file);
  const ruleFiles = layout ? listExistingPaths(tree, layout, [...layout.settings, layout.localSettings]) : [];
  const localFiles =
    layout?.localSettings && addedRules.length > 0 ? [joinPath(plugin.root, layout.localSettings)] : [];
  return [...new Set([...byFile.keys(), ...ruleFiles, ...localFiles])].flatMap((file): Removal[] => {
    const isNew = !tree.getKind(file);
    const text = isNew ? EMPTY_SETTINGS : readText(packaged, file);
    if (text === undefined) return [];
    const pruned = removeJsonEntries(text, byFile.get(file) ?? []);
    const renamed = ruleFiles.includes(file) ? addRenamedRestrictions(pruned, file, packaged, diagnostics) : pruned;
    const edited = localFiles.includes(file) ? addRules(renamed, file, addedRules, diagnostics) : renamed;
    if (edited === text) return [];
    const before = isNew ? Buffer.from(text) : tree.getContent(file).bytes;
    const byteOrderMark = before[0] === 0xef ? '\uFEFF' : '';
    return [{ path: file, before, after: Buffer.from(byteOrderMark + edited), onlyAdds: pruned === text, isNew }];
  });
}
