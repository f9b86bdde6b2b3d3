import { createInterface } from 'node:readline';
import { maskCredentials } from '../../transforms/credentials/find.ts';
import { listUnanalyzedItems } from '../../formats/unanalyzed-items.ts';
import { listInventory } from '../../ir/inventory.ts';
import { listPrograms, type Program } from '../../ir/programs.ts';
import type { Plugin } from '../../ir/types.ts';
import { formatKindCounts } from './components.ts';
import { clearProgress, formatCount, escapeControlCharacters } from '../terminal.ts';

/** What `plugin` adds and runs. `otherPrograms` run in addition to its own, and `notes` are further lines. */
export function formatReview(
  heading: string,
  plugin: Plugin,
  { otherPrograms = [], notes = [] }: { otherPrograms?: readonly Program[]; notes?: readonly string[] },
): string[] {
  const { description } = plugin.manifest;
  const formatItem = (label: string, text: string): string =>
    `    ${escapeControlCharacters(label)}: ${escapeControlCharacters(maskCredentials(text))}`;
  const programs = [...listPrograms(plugin), ...otherPrograms].map(({ when, runs }) => formatItem(when, runs));
  const unread = listUnanalyzedItems(plugin).map(({ subject, content }) => formatItem(subject, content));
  return [
    escapeControlCharacters(heading),
    ...(description ? [`  ${escapeControlCharacters(description)}`] : []),
    `  Adds ${formatKindCounts(listInventory(plugin)) || 'no components'}; ${formatCount(plugin.files.length, 'file')}`,
    ...notes.map((note) => `  ${note}`),
    ...(programs.length > 0 ? ['  Runs, with your rights:', ...programs] : []),
    ...(unread.length > 0 ? ['  Not read by plugport, and may run programs:', ...unread] : []),
    ...(programs.length + unread.length === 0 ? ['  Runs no program by itself'] : []),
    '',
  ];
}

/**
 * Prints the results of `formatReview` and, unless `isTrusted` is set, prompts for confirmation of `action`. Without a
 * terminal, returns `isTrusted`.
 */
export async function confirmTrust(reviews: readonly string[][], action: string, isTrusted = false): Promise<boolean> {
  clearProgress();
  process.stderr.write(`${reviews.flat().join('\n')}\n`);
  if (isTrusted || !process.stdin.isTTY || !process.stderr.isTTY) return isTrusted;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const response = await new Promise<string>((resolve) => {
    terminal.on('close', () => resolve(''));
    terminal.question(
      `Trust and ${action} ${reviews.length > 1 ? formatCount(reviews.length, 'plugin') : 'it'}? [y/N] `,
      resolve,
    );
  });
  terminal.close();
  return /^y(?:es)?$/i.test(response.trim());
}
