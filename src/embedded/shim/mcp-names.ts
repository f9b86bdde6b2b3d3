// Some hosts replace hyphens in MCP tool names with underscores. The hook's own text is used to restore them.
import { getMatcherText } from '../../formats/compile-matcher.ts';
import type { ShimEntry } from '../../polyfills/shim.ts';
import { isGuard } from '../../ir/inventory.ts';

function replaceHyphens(word: string): string {
  return word.replaceAll('-', '_');
}

/** Returns whether `word` has a hyphenated fragment, such as `drop-`, that matches part of `name`. */
function hasHyphenatedFragment(name: string, word: string): boolean {
  return word.split('_').some((fragment) => {
    const inner = replaceHyphens(fragment.replace(/^-|-$/g, ''));
    return (
      fragment.includes('-') &&
      name.includes(replaceHyphens(fragment)) &&
      (!inner || `_${name}_`.includes(`_${inner}_`))
    );
  });
}

/** Returns the possible source host names of a server or tool, most likely first. */
export function inferSourceNames(name: string, { hook, words = [] }: ShimEntry): string[] {
  if (!name.includes('_')) return [name];
  const matcherWords = `${getMatcherText(hook.matcher)} ${JSON.stringify(hook.condition?.tool)}`.split(/[^\w-]/);
  // OpenCode joins a server and its tool with one underscore.
  const fullMatches = [...matcherWords.flatMap((word) => [word, ...word.split('__')]), ...words]
    .filter((word) => replaceHyphens(word.slice(-name.length)) === name && (word.at(-name.length - 1) ?? '_') === '_')
    .map((word) => word.slice(-name.length));
  if (fullMatches.some((match) => match !== name)) return [...new Set(fullMatches)];
  // A fragment of a script may match by coincidence, so only guards use it, where a missed call is unsafe.
  const hints = [
    ...matcherWords.map((word) => word.split('__').at(-1) ?? '').filter((word) => word !== '-'),
    ...(isGuard(hook) ? words : []),
  ];
  if (!hints.some((word) => hasHyphenatedFragment(name.toLowerCase(), word.toLowerCase()))) return [name];
  return [...fullMatches.slice(0, 1), name.replaceAll('_', '-'), ...(fullMatches.length > 0 ? [] : [name])];
}
