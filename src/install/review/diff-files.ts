// Unified diffs of a plugin's files.
import { structuredPatch } from 'diff';
import { revealHiddenCharacters } from '../../diagnostics/hidden-characters.ts';
import { compareStrings } from '../../files/paths.ts';
import type { PluginFile } from '../../ir/types.ts';

/** Past this many added and removed lines, a file is shown as replaced whole, which takes linear time. */
const MAX_EDIT_LENGTH = 2000;

export interface FileDiff {
  path: string;
  change: 'added' | 'removed' | 'changed';
  /** Set if the executable bit changes, or a new file has it. */
  isExecutable?: boolean;
  /** The hunks of a unified diff, with hidden characters made visible. Absent for a binary or a removed file. */
  diff?: string;
}

/** A shell runs a script that has invalid UTF-8 or a later NUL, so only a NUL in the first line makes a file binary. */
function decodeText(file: PluginFile | undefined): string | undefined {
  const text = file ? new TextDecoder('utf-8', { ignoreBOM: true }).decode(file.content.bytes) : '';
  return /^(?!#!)(?:\uFFFD|[^\n]*\0)/.test(text) ? undefined : text;
}

function formatHunks(previousText: string, nextText: string): string {
  const patch = structuredPatch('', '', previousText, nextText, '', '', { context: 3, maxEditLength: MAX_EDIT_LENGTH });
  const prefixLines = (prefix: string, text: string): string[] =>
    Array.from(text.matchAll(/[^\n]+\n?|\n/g), ([line]) => prefix + line.replace('\n', ''));
  const lines = patch
    ? patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: hunkLines }) => [
        `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
        ...hunkLines.filter((line) => !line.startsWith('\\')),
      ])
    : ['@@ whole file @@', ...prefixLines('-', previousText), ...prefixLines('+', nextText)];
  return lines.map(revealHiddenCharacters).join('\n');
}

/** The files that differ, sorted by path. */
export function diffFiles(previousFiles: readonly PluginFile[], nextFiles: readonly PluginFile[]): FileDiff[] {
  const indexByPath = (files: readonly PluginFile[]): Map<string, PluginFile> =>
    new Map(files.map((file) => [file.path, file]));
  const [previousByPath, nextByPath] = [indexByPath(previousFiles), indexByPath(nextFiles)];
  const hasExecutableBit = (file: PluginFile | undefined): boolean => ((file?.content.mode ?? 0) & 0o100) !== 0;
  return [...new Set([...previousByPath.keys(), ...nextByPath.keys()])]
    .sort(compareStrings)
    .flatMap((file): FileDiff[] => {
      const [previous, next, path] = [previousByPath.get(file), nextByPath.get(file), revealHiddenCharacters(file)];
      if (!next) return [{ path, change: 'removed' }];
      const isExecutable = hasExecutableBit(next) === hasExecutableBit(previous) ? undefined : hasExecutableBit(next);
      if (previous && Buffer.compare(previous.content.bytes, next.content.bytes) === 0) {
        return isExecutable === undefined ? [] : [{ path, change: 'changed', isExecutable, diff: '' }];
      }
      const nextText = decodeText(next);
      const diff = nextText === undefined ? undefined : formatHunks(decodeText(previous) ?? '', nextText);
      return [{ path, change: previous ? 'changed' : 'added', isExecutable, diff }];
    });
}
