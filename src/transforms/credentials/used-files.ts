// Finds the files that a plugin uses at run time, as opposed to its tests and unrelated source code.
import { decodeContent } from '../../ir/plan.ts';
import type { Plugin } from '../../ir/types.ts';
import type { EntryPoint } from '../file-references/entry-points.ts';
import { createFileIndex, traceEntryPoint } from '../file-references/trace.ts';
import { FileMentions } from '../packaging/file-mentions.ts';

/** Code and prose, which count as used only if the trace reaches them. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rs|go|java|c|cpp|cs|md|map)$/i;

/** Returns a function that lists those of `candidates`, which are paths in `plugin`, that an entry point runs or reads. */
export function createUsedFileFinder({ files }: Plugin, candidates: string[]): (entryPoint: EntryPoint) => string[] {
  if (candidates.length === 0) return () => [];
  const index = createFileIndex(files);
  // A script may compute the directory of a data file or shell script, so such a file's name counts as a use.
  const namedPaths = candidates.filter((path) => !SOURCE_FILE.test(path));
  const references = new FileMentions(namedPaths, () => undefined);
  const namedPathsByScript = new Map<string, string[]>();
  const findNamedPaths = (script: string): string[] => {
    const content = index.read(script);
    return content ? references.findDirect(decodeContent(content), script) : [];
  };
  return (entryPoint) => {
    const trace = traceEntryPoint(entryPoint, index);
    const scripts = namedPaths.length > 0 ? [...trace.executedFiles] : [];
    return [
      ...candidates.filter((path) => trace.files.has(path)),
      ...scripts.flatMap((path) => namedPathsByScript.getOrInsertComputed(path, findNamedPaths)),
    ];
  };
}
