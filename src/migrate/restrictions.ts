import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { setJsonValue } from '../syntax/edit-json.ts';
import { parseJson } from '../syntax/json.ts';
import type { PackagedPlugin } from '../transforms/packaging/package.ts';
import { NameMapper } from '../transforms/packaging/rename.ts';
import { spliceText, type TextEdit } from '../transforms/packaging/rewrite-text.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { restrictionAdded } from '../diagnostics/codes/migration.ts';
import { fieldType } from '../diagnostics/codes/reading.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createLiteral } from '../ir/segments.ts';

/** After each deny or ask rule for a migrated component, inserts the same rule with its new name or path. */
export function addRenamedRestrictions(
  text: string,
  file: string,
  { plugin, getRelocatedRules }: PackagedPlugin,
  diagnostics: Diagnostic[],
): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const renames = new NameMapper(plugin);
  const edits = ['deny', 'ask'].flatMap((list) => {
    const rules = (root && findNodeAtLocation(root, ['permissions', list])?.children) ?? [];
    const existingRules = new Set<unknown>(rules.map(({ value }) => value));
    return rules.flatMap(({ value, offset, length }): TextEdit[] => {
      const oldName: unknown = value;
      if (typeof oldName !== 'string') return [];
      const added = renames
        .deriveRestrictions(oldName, getRelocatedRules)
        .filter((newName) => !existingRules.has(newName));
      for (const newName of added) {
        existingRules.add(newName);
        diagnostics.push(restrictionAdded(createFileLocation(file), { oldName, newName }));
      }
      const separator = /\r?\n[ \t]*$/.exec(text.slice(Math.max(0, offset - 80), offset))?.[0] ?? ' ';
      const end = offset + length;
      const inserted = added.map((newName) => `,${separator}${JSON.stringify(newName)}`).join('');
      return [{ start: end, end, replacement: createLiteral(inserted) }];
    });
  });
  return spliceText(
    text,
    edits.sort((a, b) => a.start - b.start),
  );
}

export interface AddedRule {
  list: 'deny' | 'ask';
  oldName: string;
  newName: string;
}

/** Appends each of `rules` to its list in the settings `text`, unless the list already contains it. */
export function addRules(text: string, file: string, rules: readonly AddedRule[], diagnostics: Diagnostic[]): string {
  return rules.reduce(
    (edited, { list, oldName, newName }) => {
      const { members } = parseJson(edited, file, { relaxed: true });
      const permissions = members?.get('permissions');
      const existing = permissions?.members?.get(list);
      if (!members || (permissions && !permissions.members) || (existing && !existing.items))
        throw new Refusal(fieldType(createFileLocation(file), { field: `permissions.${list}`, expected: 'a list' }));
      if (existing?.items?.some(({ value }) => value === newName)) return edited;
      diagnostics.push(restrictionAdded(createFileLocation(file), { oldName, newName }));
      return setJsonValue(edited, ['permissions', list, -1], newName);
    },
    text.trim() ? text : '{}\n',
  );
}
