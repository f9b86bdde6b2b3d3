// Searches a command or prompt together with the plugin's scripts that it leads to. Nothing is executed.
import { posix } from 'node:path';
import { decodeContent, toBuffer } from '../../ir/plan.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Hook, Plugin, PluginFile } from '../../ir/types.ts';

export interface ScriptSearch {
  /** Whether the text, or a plugin script reachable from it, matches the pattern. */
  contains: (pattern: RegExp | string) => boolean;
  scriptCount: number;
}

const MAX_SCRIPT_BYTES = 2 * 1024 * 1024;
const SCRIPT = /(?:^|\/)[^./]+$|\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|lua|ps1|cmd|jq)$/;
/** These have the stem of the script that they describe, so only a mention of the whole name leads to them. */
const TEST_OR_DECLARATION = /\.(?:test|spec|d)\.[cm]?[jt]s$/;
const DATA = /\.(?:jsonc?|ya?ml|toml|txt|ini|conf|cfg|csv|list)$/;

/** A command or script. Many hooks share a script, so it is read once and each search result is cached. */
interface SearchableText {
  /** `key` is `String(pattern)`, which takes longer to compute than a cached result to look up. */
  contains: (pattern: RegExp | string, key?: string) => boolean;
  /** The words in the text that are script names. */
  stems: string[];
  getCompoundWords: () => string[];
}

interface Script {
  load: () => SearchableText;
  /** Text that must occur beside the stem, such as `guard.spec`. */
  requiredName?: string;
}

type ScriptsByStem = Map<string, Script[]>;

function createSearchableText(text: string, scripts: ScriptsByStem): SearchableText {
  const matchCache = new Map<string, boolean>();
  let compoundWords: string[] | undefined;
  return {
    getCompoundWords: () =>
      (compoundWords ??= [...new Set(text.split(/\\[bnt]|__|[^\w-]+?/))].filter(
        (word) => word.length <= 200 && /[-_]/.test(word) && /[a-z]{2}/i.test(word) && !word.includes('--'),
      )),
    stems: [...new Set(text.match(/[\w-]+/g))].filter((word) => scripts.has(word)),
    contains(pattern, key = String(pattern)) {
      let isMatch = matchCache.get(key);
      if (isMatch === undefined) {
        isMatch = typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text);
        matchCache.set(key, isMatch);
      }
      return isMatch;
    },
  };
}

function combineSearches(texts: readonly SearchableText[]): ScriptSearch['contains'] {
  return (pattern) => {
    const key = String(pattern);
    return texts.some(({ contains }) => contains(pattern, key));
  };
}

const scriptsByFiles = new WeakMap<Plugin['files'], ScriptsByStem>();

function indexScripts(plugin: Plugin): ScriptsByStem {
  const cached = scriptsByFiles.get(plugin.files);
  if (cached) return cached;
  const scripts: ScriptsByStem = new Map();
  scriptsByFiles.set(plugin.files, scripts);
  for (const file of plugin.files.filter(({ path }) => SCRIPT.test(path))) {
    const { name, dir } = posix.parse(file.path);
    const stem = (['index', '__init__'].includes(name) && posix.basename(dir)) || name;
    let text: SearchableText | undefined;
    const readText = (): string => (file.content.bytes.length > MAX_SCRIPT_BYTES ? '\0' : decodeContent(file.content));
    const script: Script = {
      load: () => (text ??= createSearchableText(readText(), scripts)),
      requiredName: TEST_OR_DECLARATION.test(file.path) ? name : undefined,
    };
    for (const key of new Set([name, stem].flatMap((fileName) => fileName.match(/[\w-]+/)?.[0] ?? []))) {
      if (!scripts.get(key)?.push(script)) scripts.set(key, [script]);
    }
  }
  return scripts;
}

/** Follows every word that is a script name, which finds imports and sourced files in any language. */
function findReachableScripts(start: string, plugin: Plugin): SearchableText[] {
  const scripts = indexScripts(plugin);
  const reached = new Set([createSearchableText(start, scripts)]);
  const unreachedByStem: ScriptsByStem = new Map();
  for (const { stems, contains } of reached) {
    const isNamed = ({ requiredName }: Script): boolean => requiredName === undefined || contains(requiredName);
    for (const stem of stems) {
      const unreached: Script[] = [];
      for (const script of unreachedByStem.get(stem) ?? scripts.get(stem) ?? []) {
        if (isNamed(script)) reached.add(script.load());
        else unreached.push(script);
      }
      unreachedByStem.set(stem, unreached);
    }
  }
  return [...reached];
}

/** Returns the words with `-` or `_` in the hook's command, its reachable scripts and the data files they name. */
export function collectCompoundWords({ handler }: Hook, plugin: Plugin): string[] {
  const start = handler.type === 'module' ? handler.path : listHandlerTemplates(handler).map(getRawText).join(' ');
  const texts = findReachableScripts(start, plugin);
  const lists = plugin.files
    .filter(({ path, content }) => DATA.test(path) && content.bytes.length <= MAX_SCRIPT_BYTES)
    .filter(({ path }) => combineSearches(texts)(posix.basename(path)))
    .map(({ content }) => createSearchableText(decodeContent(content), new Map()));
  return [...texts, ...lists].flatMap(({ getCompoundWords }) => getCompoundWords());
}

export function searchScripts(start: string, plugin: Plugin): ScriptSearch {
  const texts = findReachableScripts(start, plugin);
  return { contains: combineSearches(texts), scriptCount: texts.length - 1 };
}

const textSearchCache = new WeakMap<Plugin['files'], Map<string, boolean>>();

/** Returns whether any script of the plugin has `text`. That is far cheaper than finding the reachable scripts. */
export function hasScriptWithText(plugin: Plugin, text: string): boolean {
  const hasText = ({ content }: PluginFile): boolean => toBuffer(content).includes(text);
  const results = textSearchCache.get(plugin.files) ?? new Map<string, boolean>();
  const result = results.get(text) ?? plugin.files.some((file) => SCRIPT.test(file.path) && hasText(file));
  textSearchCache.set(plugin.files, results.set(text, result));
  return result;
}
