// The trust prompt of `install`, `update` and `sync`.
import { revealHiddenCharacters } from '../../diagnostics/hidden-characters.ts';
import type { Review } from '../../install/review/trust.ts';
import { clearProgress, formatCount } from '../terminal.ts';
import { confirmTrust, formatReview } from './trust-prompt.ts';
import { formatChangeSummary, formatFileDiffs, formatRevisionChange } from './updates.ts';

function formatInstallReview(review: Review): string[] {
  const { id, source, pin, plugin, changed, previous, changes, npmPackageCount } = review;
  const { version } = plugin.manifest;
  const heading = `${id}${version ? ` ${version}` : ''}${changed ? ' (changed)' : ''} from ${source}${pin ? ` at ${pin}` : ''}`;
  const notes = npmPackageCount
    ? [`Installs ${formatCount(npmPackageCount, 'npm package')} from its lockfile, without their scripts`]
    : [];
  const changeLines = [
    ...(previous ? formatRevisionChange(previous, { version, pin }) : []),
    ...(changes ? formatChangeSummary(changes) : []),
  ];
  return formatReview(heading, plugin, { notes })
    .toSpliced(-1, 0, ...changeLines)
    .map(revealHiddenCharacters);
}

/**
 * Prints `reviews`. Unless `isTrusted` is set, it first prints the diff of each changed plugin, and then prompts for
 * confirmation. Without a terminal, returns `isTrusted`.
 */
export function confirmInstallTrust(reviews: Review[], isTrusted = false): Promise<boolean> {
  const diffs = isTrusted ? [] : reviews.flatMap(({ id, changes }) => (changes ? formatFileDiffs(id, changes) : []));
  clearProgress();
  if (diffs.length > 0) process.stderr.write(`${diffs.join('\n')}\n`);
  return confirmTrust(reviews.map(formatInstallReview), 'install', isTrusted);
}
