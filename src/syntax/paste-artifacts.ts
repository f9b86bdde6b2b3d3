import { createFileLocation } from '../ir/constructors.ts';
import type { SourceLocation } from '../ir/types.ts';
import { createLocationTracker } from './location-tracker.ts';

/** Text that is pasted from a web page or a chat. A parser's error names only a consequence of each. */
const PASTE_ARTIFACTS = [
  {
    pattern: /^\s*```/,
    cause: 'the text is inside a Markdown code fence',
    hint: 'Remove the lines that start with three backticks.',
  },
  {
    pattern: /^[ \t-]*(?:"?[\w-]+"? ?[:=] ?)?\u00a0/m,
    cause: 'this line has a no-break space',
    hint: 'Replace it with a plain space.',
  },
];

/** For `text` that has a syntax error, returns the paste artifact that explains it, if there is one. */
export function findPasteArtifact(
  text: string,
  file: string,
): { location: SourceLocation; cause: string; hint: string } | undefined {
  const artifact = PASTE_ARTIFACTS.find(({ pattern }) => pattern.test(text));
  if (!artifact) return undefined;
  const { pattern, cause, hint } = artifact;
  return { location: createLocationTracker(text, createFileLocation(file))(text.search(pattern)), cause, hint };
}
