import type { Finding, PortReport, ValidateResult } from '../../../validate/validate.ts';
import { formatFateCounts } from '../components.ts';
import { formatCount } from '../../terminal.ts';

/** Formats a one-line summary, such as "Failed: 1 error and 2 warnings in 3 plugins." */
export function formatValidationSummary({ ok, plugins, marketplaces, diagnostics, fixed }: ValidateResult): string {
  const countSeverity = (severity: string): number => diagnostics.filter((found) => found.severity === severity).length;
  const formatCounts = (...counts: [number, string][]): string =>
    counts
      .flatMap(([total, noun]) => (total > 0 ? formatCount(total, noun) : []))
      .join(', ')
      .replace(/, (?!.*,)/, ' and ');
  const found = formatCounts(
    [countSeverity('error'), 'error'],
    [countSeverity('warning'), 'warning'],
    [countSeverity('info'), 'note'],
  );
  const checkedText = formatCounts([marketplaces.length, 'marketplace'], [plugins.length, 'plugin']);
  const remoteCount = marketplaces.reduce((sum, marketplace) => sum + marketplace.remote, 0);
  const status = ok ? 'Passed' : countSeverity('error') > 0 ? 'Failed' : 'Failed under --strict';
  return [
    `${status}: ${found || 'no findings'}${checkedText && ` in ${checkedText}`}.`,
    ...(fixed.length > 0 ? [`Fixed ${formatCount(fixed.length, 'finding')}.`] : []),
    ...(remoteCount > 0 ? [`Not checked: ${formatCount(remoteCount, 'remote plugin')}.`] : []),
  ].join(' ');
}

/** Returns the finding's message, prefixed with its target host if it has one. */
export function formatFindingMessage({ message, target }: Finding): string {
  return target ? `(to ${target}) ${message}` : message;
}

export function formatPortSummary({ portable, components }: PortReport): string {
  return [portable ? '' : 'refused', formatFateCounts(components)].filter(Boolean).join(', ') || 'no components';
}
