import { portability, type Portability } from '../../convert/portability.ts';
import { HOSTS } from '../../formats/registry.ts';
import { maskCredentials } from '../../transforms/credentials/find.ts';
import { listUnanalyzedItems } from '../../formats/unanalyzed-items.ts';
import { FORMATS } from '../../ir/format.ts';
import type { Fate } from '../../ir/plan.ts';
import { listPrograms } from '../../ir/programs.ts';
import type { Ir, Plugin } from '../../ir/types.ts';
import { FATE_COLORS, formatKindCounts } from './components.ts';
import { formatPortMatrix, type PortSummary } from './port-matrix.ts';
import { formatTable, type Cell } from './table.ts';
import { formatCount, escapeControlCharacters, colorize } from '../terminal.ts';
import { readConfiguredModels } from '../../convert/configured-models.ts';

/**
 * Formats each plugin as a block that starts with a blank line. For several plugins, one plugin-by-target summary
 * replaces the tables of components, unless `verbose` is set.
 */
export async function formatInspection({ plugins }: Ir, source: string, verbose = false): Promise<string[]> {
  const matrices = await portability(plugins, readConfiguredModels('.', source));
  const inspected = plugins.map((plugin, index) => ({
    plugin,
    matrix: matrices[index] ?? { components: [], refusedBy: [] },
  }));
  const listPorts = (): PortSummary[] =>
    inspected.flatMap(({ plugin: { name }, matrix: { components, refusedBy } }) =>
      FORMATS.map((to) => ({
        name,
        to,
        isRefused: refusedBy.includes(to),
        components: components.map(({ fates }) => ({ fate: fates[to] ?? 'dropped' })),
      })),
    );
  return [
    ...(plugins.length > 1 ? formatPortMatrix(listPorts(), verbose) : []),
    ...inspected.flatMap(({ plugin, matrix }) => [
      '',
      ...formatPlugin(plugin, matrix, verbose || plugins.length === 1),
    ]),
  ];
}

function formatPlugin(plugin: Plugin, matrix: Portability, listsComponents: boolean): string[] {
  const { version, description } = plugin.manifest;
  const formatItem = (label: string, text: string): string =>
    `  ${escapeControlCharacters(label)}: ${colorize('cyan', escapeControlCharacters(maskCredentials(text)))}`;
  const programs = listPrograms(plugin).map(({ when, runs }) => formatItem(when, runs));
  const unread = listUnanalyzedItems(plugin).map(({ subject, content }) => formatItem(subject, content));
  const refused = matrix.refusedBy.join(', ');
  return [
    `${colorize('bold', escapeControlCharacters([plugin.name, version].filter(Boolean).join(' ')))} (${HOSTS[plugin.format].dialect.title})`,
    ...(description ? [`  ${escapeControlCharacters(description)}`] : []),
    `  ${formatKindCounts(matrix.components) || 'no components'}; ${formatCount(plugin.files.length, 'file')}`,
    ...(programs.length > 0 ? ['', colorize('bold', 'Runs'), ...programs] : []),
    ...(unread.length > 0 ? ['', colorize('bold', 'Not read, and may run programs'), ...unread] : []),
    ...(listsComponents && matrix.components.length > 0
      ? [
          '',
          ...formatPortabilityMatrix(matrix),
          colorize('dim', '`convert --to FORMAT --dry-run` gives the reason for each fate.'),
        ]
      : []),
    ...(refused ? [colorize('red', `Not written for ${refused}; \`convert --dry-run\` says why.`)] : []),
  ];
}

function formatPortabilityMatrix({ components }: Portability): string[] {
  const formatFate = (fate: Fate | undefined): Cell => (fate ? { text: fate, style: FATE_COLORS[fate] } : '-');
  return formatTable(
    ['Component', ...FORMATS],
    components.map(({ kind, name, fates }) => [
      `${kind} ${name}`,
      ...FORMATS.map((format) => formatFate(fates[format])),
    ]),
  );
}
