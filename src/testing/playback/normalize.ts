// Removes from a text what differs between two runs that behave the same.
import { FOOTER_START } from '../../polyfills/prompt-footer.ts';
import { splitArguments } from '../../runtime/prompts/arguments.ts';
import { parsePlaceholders } from '../../syntax/placeholders.ts';
import type { RunDirectories } from './resolve-call.ts';

const VOLATILE_VALUES: [RegExp, string][] = [
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?:ses|msg|prt)_[\da-z]{20,}\b|\bcall_\d+(?:_\d+)?\b/gi, '<id>'],
  [/\b\d{4}-\d\d-\d\d[T _]\d\d[:-]\d\d(?:[:-]\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?/g, '<time>'],
  [/\b\d\d:\d\d:\d\d(?:\.\d+)?\b|\b[12]\d{9}(?:\d{3}|\.\d+)?\b/g, '<time>'],
  // Drivers add this argument on the hosts that run a subagent in the background by default.
  [/,\s*"run_in_background": ?false/g, ''],
];

/** Collapses white space within lines, and removes empty lines. */
export function normalizeWhitespace(text: string): string {
  return text
    .replace(/[^\S\n]+/g, ' ')
    .replace(/ ?\n[\n ]*/g, '\n')
    .trim();
}

/** Replaces the directories of a run with the variables that scenarios use for them. */
export function createPathNormalizer(directories: RunDirectories): (text: string) => string {
  const { root, home, ...variables } = directories;
  const names = new Map([
    ...Object.entries(variables).map(([name, directory]) => [directory, `\${${name}}`] as const),
    [home, '~'],
    [root, '${temporaryDir}'],
  ]);
  const longestFirst = [...names.keys()].toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((directory) => RegExp.escape(directory)).join('|'), 'g');
  return (text) => text.replace(pattern, (directory) => names.get(directory) ?? directory);
}

/** Replaces ids, times and the matches of the regular expressions `ignore`. */
export function maskVolatileValues(text: string, ignore: readonly string[] = []): string {
  const masked = ignore.reduce((result, source) => result.replace(new RegExp(source, 'gm'), '<ignored>'), text);
  return VOLATILE_VALUES.reduce((result, [pattern, mask]) => result.replace(pattern, mask), masked);
}

/**
 * Reads a ported prompt as its footer tells the model to: the tags stand for `args` and for the plugin's directories.
 * `skillDirectory` is relative to the plugin root.
 */
export function resolvePromptFooter(text: string, args: string, skillDirectory: string): string {
  if (!text.includes(FOOTER_START)) return text;
  const words = splitArguments(args);
  const body = text.replace(/\n<!-- plugport 1(?: [^\s>]+)*?(?: begin -->[^]*?<!-- plugport end)? -->/g, '');
  const resolved = parsePlaceholders(body).map((segment) => {
    if (segment.type === 'text') return segment.text;
    if (segment.type === 'arguments') return args;
    if (segment.type === 'argument') return words[segment.index] ?? '';
    if (segment.type !== 'variable') return segment.spelling;
    return segment.name === 'skillDir' ? `\${pluginRoot}/${skillDirectory}` : `\${${segment.name}}`;
  });
  return resolved.join('');
}
