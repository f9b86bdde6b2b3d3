// The plugin-by-target summary of a run with several plugins.
import { hasBehaviorDifference, type ComponentReport } from '../../ir/plan.ts';
import type { Format } from '../../ir/types.ts';
import { colorize, formatCount } from '../terminal.ts';
import { formatTable, type Cell } from './table.ts';

const MAX_ROW_COUNT = 20;

export interface PortSummary {
  name: string;
  to: Format;
  isRefused: boolean;
  components: readonly Pick<ComponentReport, 'fate'>[];
}

const countDifferences = ({ components }: PortSummary): number => components.filter(hasBehaviorDifference).length;

function formatCell(port: PortSummary | undefined): Cell {
  if (!port || port.isRefused) return { text: 'refused', style: 'red' };
  const differenceCount = countDifferences(port);
  if (differenceCount === 0) return { text: 'ok', style: 'green' };
  return { text: `${differenceCount}/${port.components.length}`, style: 'yellow' };
}

function formatLegend(port: PortSummary): string {
  const [differenceCount, componentCount] = [countDifferences(port), port.components.length];
  return `${differenceCount}/${componentCount} means ${differenceCount} partial or dropped out of ${formatCount(componentCount, 'component')}.`;
}

/** Formats one row per plugin that differs on some target, with refused plugins first. `verbose` lists every plugin. */
export function formatPortMatrix(ports: readonly PortSummary[], verbose = false): string[] {
  const targets = [...new Set(ports.map(({ to }) => to))];
  const plugins = [...Map.groupBy(ports, ({ name }) => name)]
    .map(([name, pluginPorts]) => ({
      name,
      ports: pluginPorts,
      refusalCount: pluginPorts.filter(({ isRefused }) => isRefused).length,
      differenceCount: pluginPorts.reduce((sum, port) => sum + countDifferences(port), 0),
    }))
    .toSorted((a, b) => b.refusalCount - a.refusalCount || b.differenceCount - a.differenceCount);
  const differing = plugins.filter(({ refusalCount, differenceCount }) => refusalCount + differenceCount > 0);
  const visible = verbose ? plugins : differing.slice(0, MAX_ROW_COUNT);
  if (visible.length === 0) return ['', 'No component is partial or dropped.'];
  const rows = visible.map((plugin) => [
    plugin.name,
    ...targets.map((target) => formatCell(plugin.ports.find(({ to }) => to === target))),
  ]);
  const [hiddenCount, unchangedCount] = [differing.length - visible.length, plugins.length - differing.length];
  const example = visible
    .flatMap((plugin) => plugin.ports)
    .find((port) => !port.isRefused && countDifferences(port) > 0);
  const footer = [
    ...(example ? [formatLegend(example)] : []),
    ...(hiddenCount > 0 ? [`Not listed: ${formatCount(hiddenCount, 'plugin')} with fewer differences.`] : []),
    ...(unchangedCount > 0 && !verbose
      ? [`Not listed: ${formatCount(unchangedCount, 'plugin')} without differences.`]
      : []),
  ];
  return ['', ...formatTable(['Plugin', ...targets], rows), colorize('dim', footer.join(' '))];
}
