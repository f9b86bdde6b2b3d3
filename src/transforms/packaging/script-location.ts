// Lexical analysis of the paths that a script computes from its own location. A depth counts the segments that are
// removed from the script's path: 0 is the file, 1 its directory, 2 that directory's parent.

const SCRIPT_FILE_PATTERN =
  /__file__|__FILE__|__filename|import\.meta\.(?:url|filename|path)\b|\$\{?0\b|BASH_SOURCE|argv\[0\]|process\.argv\[1\]|\$PSCommandPath|\$MyInvocation/;
const SCRIPT_DIRECTORY_PATTERN =
  /__dirname|import\.meta\.dir(?:name)?\b|__dir__|__DIR__|\$PSScriptRoot|sys\.path\[0\]|FindBin|%~dp0|new URL\(\s*["'`]/g;
const ASCENT = /\bdirname\b|\.parents\[(\d+)\]|\.parents?\b|(?<![.\w])\.\.(?![.\w])|%\/\*|Split-Path|\bpardir\b/g;
const DESCENT = /\/\s*["']?\.?\w|,\s*["']\.?\w/;
const ASSIGNMENT = /^\s*(?:(?:export|const|let|var|local|readonly|my)\s+)*\$?([\w.]+)\s*(?::[\w.[\] ]+)?=(?!=)/;
const COMMENT = /^\s*(?:#|\/\/|\/?\*\s)/;
const CHANGES_DIRECTORY = /(?<![\w-])(?:cd|pushd|chdir)\b/;
/** Git searches every parent directory for the repository. */
const SEARCHES_PARENTS = /(?<![\w./-])git["' ]/;

export interface LocationUse {
  line: number;
  /** The depth is an upper bound. It is `Infinity` for a search of the parent directories. */
  depth: number;
  /** Whether the expression continues into a subdirectory or a file. */
  descends: boolean;
  text: string;
}

export interface LocationAnalysis {
  /** The expressions that start at the script's location, directly or through variables. */
  uses: LocationUse[];
  /** The first line that takes the parent of an untracked value, which a function call may have derived from `uses`. */
  untrackedAscentLine?: number;
}

/** Joins each line that ends inside an argument list with the next. */
function splitStatements(text: string): { line: number; text: string }[] {
  const statements: { line: number; text: string }[] = [];
  let isContinued = false;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    if (COMMENT.test(line)) continue;
    const previous = statements.at(-1);
    if (isContinued && previous && previous.text.length < 400) previous.text += line;
    else statements.push({ line: index + 1, text: line });
    isContinued = /[(,\\]$/.test(line.trimEnd());
  }
  return statements;
}

function countAscents(expression: string): number {
  return expression
    .matchAll(ASCENT)
    .reduce((count, [token, index]) => count + (token === '.parents' ? Infinity : Number(index ?? 0) + 1), 0);
}

export function analyzeLocationUses(script: string): LocationAnalysis {
  const analysis: LocationAnalysis = { uses: [] };
  if (!SCRIPT_FILE_PATTERN.test(script) && script.search(SCRIPT_DIRECTORY_PATTERN) < 0) return analysis;
  const variableDepths = new Map<string, number>();
  let workingDepth: number | undefined;
  for (const { line, text } of splitStatements(script)) {
    if (/^\s*(?:from\s+\S+\s+)?import\s/.test(text)) continue;
    const [assignment = '', variable] = ASSIGNMENT.exec(text) ?? [];
    const outerWorkingDepth = workingDepth;
    let resultDepth: number | undefined;
    for (const expression of text.slice(assignment.length).split(/&&|\|\||;/)) {
      const rest = expression.replace(/\d?>\s*\/dev\/null/g, '').replace(SCRIPT_DIRECTORY_PATTERN, '');
      const words = new Set(rest.match(/\w+/g));
      const usesWorkingDirectory = /\.\.|\bpwd\b|\bPWD\b/.test(rest) || SEARCHES_PARENTS.test(rest);
      const baseDepth = [
        SCRIPT_FILE_PATTERN.test(expression) ? 0 : undefined,
        expression.search(SCRIPT_DIRECTORY_PATTERN) >= 0 && !/new URL\((?!.*import\.meta)/.test(expression)
          ? 1
          : undefined,
        usesWorkingDirectory ? workingDepth : undefined,
        ...[...words].map((word) => variableDepths.get(word)),
      ].reduce((deepest, depth) => (depth === undefined ? deepest : Math.max(deepest ?? 0, depth)));
      const ascentCount = countAscents(rest);
      if (baseDepth === undefined) {
        if (ascentCount > 0) analysis.untrackedAscentLine ??= line;
        continue;
      }
      const isLoop = ascentCount > 0 && variable !== undefined && words.has(variable) && variableDepths.has(variable);
      const depth = isLoop || (baseDepth > 0 && SEARCHES_PARENTS.test(rest)) ? Infinity : baseDepth + ascentCount;
      const descends = DESCENT.test(rest);
      analysis.uses.push({ line, depth, descends, text: expression });
      resultDepth = descends ? Math.max(0, depth - 1) : depth;
      if (CHANGES_DIRECTORY.test(rest)) workingDepth = resultDepth;
    }
    if (/\(\s*(?:CDPATH=\S* +)?cd\b/.test(text)) workingDepth = outerWorkingDepth;
    if (variable && resultDepth !== undefined) variableDepths.set(variable.replace(/.*\./, ''), resultDepth);
  }
  return analysis;
}
