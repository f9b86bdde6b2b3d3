import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { escapeControlCharacters, colorize, formatCount } from '../terminal.ts';
import { getTargetNeutralKey, groupByCause, listOtherNames } from './causes.ts';

/** A cause with more diagnostics than this is shown as one example and a count. */
const MAX_GROUP_SIZE = { error: 5, warning: 2, info: 1 };
/** More causes of notes than this are shown as one line of codes. */
const MAX_NOTE_CAUSE_COUNT = 6;
const MAX_LISTED_NAMES = 5;
const MAX_NAME_LENGTH = 40;

interface DisplayOptions {
  verbose: boolean;
  hasSeveralPlugins: boolean;
}

/**
 * Formats diagnostics grouped by severity, by target if there are several, and by cause. Unless `verbose` is set, a
 * repeated cause is printed once with a count. With `hasSeveralPlugins`, each location identifies its plugin.
 */
export function formatDiagnostics(
  diagnostics: readonly Diagnostic[],
  verbose = false,
  hasSeveralPlugins = listPlugins(diagnostics).length > 1,
): string[] {
  const options = { verbose, hasSeveralPlugins };
  const hasSeveralTargets = new Set(diagnostics.flatMap(({ target }) => target ?? [])).size > 1;
  const formatSections = (title: string, color: 'red' | 'yellow' | 'dim', items: Diagnostic[] = []): string[] => {
    const printedKeys = new Set<string>();
    const byTarget = Map.groupBy(items, ({ target }) => (hasSeveralTargets ? target : undefined));
    return [...byTarget].flatMap(([target, group]) => [
      '',
      colorize(['bold', color], target ? `${title}: ${HOSTS[target].dialect.title}` : title),
      ...formatNewCauses(group, printedKeys, options),
    ]);
  };
  const { error, warning, info = [] } = Object.groupBy(diagnostics, ({ severity }) => severity);
  const collapsesNotes =
    !verbose && info.length > 0 && (hasSeveralTargets || groupByCause(info).length > MAX_NOTE_CAUSE_COUNT);
  return [
    ...formatSections('Errors', 'red', error),
    ...formatSections('Differences and warnings', 'yellow', warning),
    ...(collapsesNotes
      ? ['', colorize(['bold', 'dim'], 'Notes'), colorize('dim', `  ${formatCodeCounts(info)}. --verbose lists them.`)]
      : formatSections('Notes', 'dim', info)),
  ];
}

/** Formats `diagnostics` by cause. Warnings that an earlier target also has, in `printedKeys`, are only counted. */
function formatNewCauses(diagnostics: Diagnostic[], printedKeys: Set<string>, options: DisplayOptions): string[] {
  const isRepeated = (diagnostic: Diagnostic): boolean =>
    !options.verbose && diagnostic.severity !== 'error' && printedKeys.has(getTargetNeutralKey(diagnostic));
  const { fresh = [], repeated = [] } = Object.groupBy(groupByCause(diagnostics), (group) =>
    group.every(isRepeated) ? 'repeated' : 'fresh',
  );
  for (const diagnostic of diagnostics) printedKeys.add(getTargetNeutralKey(diagnostic));
  return [
    ...fresh.flatMap((group, index) => formatCause(group, fresh[index + 1]?.[0], options)),
    ...(repeated.length > 0 ? [`  The same as for a target above: ${formatCodeCounts(repeated.flat())}`] : []),
  ];
}

/** Consecutive diagnostics, up to and including `next`, share one line for the same hint. */
function formatCause(group: Diagnostic[], next: Diagnostic | undefined, options: DisplayOptions): string[] {
  const [example, ...others] = group;
  if (!example) return [];
  const isTruncated = !options.verbose && group.length > MAX_GROUP_SIZE[example.severity];
  const visible = isTruncated ? [example] : group;
  return visible.flatMap((diagnostic, index) => {
    const { message, hint, code, severity } = diagnostic;
    const needsHint = severity !== 'info' && hint !== (visible[index + 1] ?? next)?.hint;
    const details = [...(isTruncated ? [describeOthers(others, example, options)] : []), ...(needsHint ? [hint] : [])];
    return [
      `  ${formatLocation(diagnostic, options)}${escapeControlCharacters(message)} ${colorize('dim', `[${code}]`)}`,
      ...details.map((detail) => colorize('dim', `    ${escapeControlCharacters(detail)}`)),
    ];
  });
}

function formatLocation({ file, line, column, plugin }: Diagnostic, { hasSeveralPlugins }: DisplayOptions): string {
  const parts = [
    // The files of a fetched plugin are relative to its own root.
    ...(hasSeveralPlugins && plugin !== undefined && !file.split(/[\\/]/).includes(plugin) ? [`(${plugin})`] : []),
    ...(file === '.' ? [] : [line === 1 && column === 1 ? file : `${file}:${line}:${column}`]),
  ];
  return parts.length > 0 ? `${colorize('cyan', escapeControlCharacters(parts.join(' ')))}  ` : '';
}

/** Describes the omitted diagnostics of a cause, such as "and 4 more in tides, charts: `opus`". */
function describeOthers(others: Diagnostic[], example: Diagnostic, { hasSeveralPlugins }: DisplayOptions): string {
  const plugins = hasSeveralPlugins ? listPlugins(others) : [];
  const names = listOtherNames(others, example);
  const files = names.length > 0 ? [] : [...new Set(others.map(({ file }) => file))].filter((file) => file !== '.');
  const [noun, locations] = plugins.length > 0 ? ['plugin', plugins] : ['file', files];
  const locationText = locations.length > MAX_LISTED_NAMES ? formatCount(locations.length, noun) : locations.join(', ');
  const listedNames = names.filter(({ length }) => length <= MAX_NAME_LENGTH).slice(0, MAX_LISTED_NAMES);
  const nameText =
    listedNames.length > 0 ? `: ${listedNames.join(', ')}${listedNames.length < names.length ? ', …' : ''}` : '';
  return `and ${others.length} more${locationText && ` in ${locationText}`}${nameText}`;
}

function listPlugins(diagnostics: readonly Diagnostic[]): string[] {
  return [...new Set(diagnostics.flatMap(({ plugin }) => plugin ?? []))];
}

/** Formats the count of each code, such as "model-unmapped (3), hook-differs (1)". */
function formatCodeCounts(diagnostics: readonly Diagnostic[]): string {
  return [...Map.groupBy(diagnostics, ({ code }) => code)]
    .map(([code, { length }]) => `${code} (${length})`)
    .join(', ');
}
