import { createContext, Script, type Context } from 'node:vm';
import { HOSTS } from './registry.ts';
import type { Format, Matcher } from '../ir/types.ts';

const MATCH_TIMEOUT_MS = 1000;
/** A timeout cannot interrupt V8's regex compiler, which may explore every path through the pattern. */
const MAX_REGEX_PATHS = 100_000;
const MAX_REGEX_LENGTH = 16_384;
/** A simple regex and an input of this length take at most a few million steps. */
const MAX_SIMPLE_LENGTH = 100;
const MAX_CACHED_RESULTS = 1000;

/** Returns undefined if the regex is too complex or the match times out. */
export type MatcherTest = (subject: string) => boolean | undefined;

/** Created lazily: a timeout requires a VM context, which is slow to create. */
let sandbox: { script: Script; context: Context } | undefined;

/** Whether `source` is always fast on short input: it has no repeated group and few backtracking points. */
function isSimpleRegex(source: string): boolean {
  return source.length <= MAX_SIMPLE_LENGTH && !/\)[*+{]/.test(source) && (source.match(/[*+?{(]/g)?.length ?? 0) <= 3;
}

/** Estimates an upper bound on the paths through a valid regex. V8 unrolls a repeated group up to six times. */
function estimatePathCount(source: string): number {
  const outer: [finished: number, current: number][] = [];
  let [finished, current] = [0, 1];
  for (const [token] of source.matchAll(/\\.|\[(?:\\.|[^\\\]])*\]|\(\??|\)[+{]?|[|?*+{]/gs)) {
    if (token.startsWith('(')) {
      outer.push([finished, current]);
      [finished, current] = [0, 1];
    } else if (token.startsWith(')')) {
      const group = (finished + current) ** (token === '){' ? 6 : token.length) * token.length;
      [finished, current] = outer.pop() ?? [0, 1];
      current *= group;
    } else if (token === '|') [finished, current] = [finished + current, 1];
    else if (token.length === 1) current *= 2;
  }
  return finished + current;
}

function testWithTimeout(regex: RegExp, subject: string): boolean | undefined {
  sandbox ??= { script: new Script('regex.test(subject)'), context: createContext() };
  try {
    return sandbox.script.runInContext(Object.assign(sandbox.context, { regex, subject }), {
      timeout: MATCH_TIMEOUT_MS,
    });
  } catch {
    return undefined;
  }
}

/** An invalid regex matches nothing, as in every host. */
export function compileMatcher(matcher: Matcher, sourceHost?: Format): MatcherTest {
  if (matcher.type === 'any') return () => true;
  if (matcher.type === 'names') return (subject) => matcher.names.includes(subject);
  const { source } = matcher;
  if (source.length > MAX_REGEX_LENGTH) return () => undefined;
  let regex: RegExp;
  try {
    const caseless = sourceHost && HOSTS[sourceHost].protocol.quirks.nonJavaScriptRegexes && source.startsWith('(?i)');
    regex = caseless ? new RegExp(source.slice('(?i)'.length), 'i') : new RegExp(source);
  } catch {
    return () => false;
  }
  if (estimatePathCount(source) > MAX_REGEX_PATHS) return () => undefined;
  const isSimple = isSimpleRegex(source);
  const cache = new Map<string, boolean | undefined>();
  return (subject) => {
    if (isSimple && subject.length <= MAX_SIMPLE_LENGTH) return regex.test(subject);
    if (cache.size >= MAX_CACHED_RESULTS) cache.clear();
    if (!cache.has(subject)) cache.set(subject, testWithTimeout(regex, subject));
    return cache.get(subject);
  };
}

export function getMatcherText(matcher: Matcher): string {
  if (matcher.type === 'any') return '';
  return matcher.type === 'names' ? matcher.names.join('|') : matcher.source;
}
