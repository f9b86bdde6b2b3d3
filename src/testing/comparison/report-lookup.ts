// Finds the diagnostics of a port's report that name an observed difference.
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { searchScripts } from '../../emitters/hooks/script-search.ts';
import { getBaseName } from '../../files/paths.ts';
import type { Behavior } from '../../ir/behaviors.ts';
import { listInventory, type InventoryItem } from '../../ir/inventory.ts';
import { decodeContent, type ComponentReport } from '../../ir/plan.ts';
import type { HostPlugin } from '../host-plugin.ts';
import { normalizeWhitespace } from '../playback/normalize.ts';
import { readProjectFiles } from '../playback/project-files.ts';
import type { Cause } from './difference.ts';
import { listFragments } from './text-fragments.ts';

export interface ReportMatch {
  row: ComponentReport;
  codes: string[];
}

/** Of the components that start before `diagnostic` in its file, the last one. Else the first one in that file. */
function findOwner({ file, line, column }: Diagnostic, inventory: readonly InventoryItem[]): InventoryItem | undefined {
  const items = inventory
    .filter(({ place }) => place.file === file)
    .toSorted((a, b) => a.place.line - b.place.line || a.place.column - b.place.column);
  return (
    items.findLast(({ place }) => place.line < line || (place.line === line && place.column <= column)) ?? items[0]
  );
}

/** Returns the lines of Markdown files that only the source or only the port has. */
function getChangedText({ source, installation }: HostPlugin): string {
  const collectLines = (files: [string, string][]): Set<string> =>
    new Set(files.flatMap(([path, text]) => (path.endsWith('.md') ? normalizeWhitespace(text).split('\n') : [])));
  const sourceLines = collectLines(source.files.map(({ path, content }) => [path, decodeContent(content)]));
  const portLines = collectLines([...readProjectFiles(installation.plugins[0].directory)]);
  return [...sourceLines.symmetricDifference(portLines)].join('\n');
}

export function createReportLookup(port: HostPlugin): (causes: readonly Cause[]) => ReportMatch[] {
  const { source, rows, diagnostics } = port;
  let changedText: string | undefined;
  const isChangedLine = (line: string): boolean =>
    listFragments(line).some((fragment) => (changedText ??= getChangedText(port)).includes(fragment));
  const inventory = listInventory(source);
  const locations = new Map(inventory.map(({ component, place }) => [component, place]));
  const rowCodes = new Set(rows.values().flatMap(({ codes = [] }) => codes));
  const owners = new Map(
    diagnostics.filter(({ affects }) => affects).map((diagnostic) => [diagnostic, findOwner(diagnostic, inventory)]),
  );

  function listCodes({ component, behaviors, line }: Cause, row: ComponentReport): string[] {
    if (row.fate === 'dropped') return row.codes ?? [];
    const isCause = (behavior: Behavior): boolean =>
      behavior === 'prompt-file' ? line !== undefined && isChangedLine(line) : behaviors.includes(behavior);
    return [...owners].flatMap(([diagnostic, owner]) => {
      const { affects, affectedKind, code, severity, file } = diagnostic;
      if (!affects?.some(isCause)) return [];
      if (affectedKind !== undefined) return affectedKind === row.kind ? code : [];
      // A script belongs to each component that leads to it.
      if (!owner) return searchScripts(JSON.stringify(component), source).contains(getBaseName(file)) ? code : [];
      // Components that have no location of their own share that of the manifest.
      const matchesRow = severity === 'info' || !rowCodes.has(code) || row.codes?.includes(code);
      return owner.place === locations.get(component) && matchesRow ? code : [];
    });
  }

  return (causes) =>
    causes.flatMap((cause) => {
      const row = rows.get(cause.component);
      const codes = row ? listCodes(cause, row) : [];
      return row && codes.length > 0 ? { row, codes } : [];
    });
}
