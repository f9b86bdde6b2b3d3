// Finds the paths that a script or command builds from the plugin root or from its own location. The analysis is
// lexical and language-neutral. It over-approximates, so callers keep only the references that resolve to a file.
import { posix } from 'node:path';
import { matchAtOffset } from '../../syntax/regex.ts';

export interface BasedPath {
  /** `script` is the directory of the file that holds the reference. */
  base: 'root' | 'script';
  /** It may start with `..`. A glob or an interpolated variable is `*`. */
  path: string;
}

export interface FileReference extends BasedPath {
  /** For `package` and `python-module`, `path` is the package name or the module path. */
  usage: 'read' | 'write' | 'import' | 'package' | 'python-module' | 'python-search-path';
}

/** In a `BasedPath`, the name of the script itself. */
const SCRIPT_NAME = '\u{e001}';
/** Larger files are bundles, whose minified variable names are reused in every scope. */
const MAX_TRACKED_CHARACTERS = 256 * 1024;
/** How much text before an anchor is examined for its context. */
const CONTEXT_CHARACTERS = 200;
/** Bounds the text that is read after one anchor. */
const MAX_EXPRESSION_CHARACTERS = 1000;

export const ROOT_ANCHOR = /(?:plugin|PLUGIN)_?(?:[Rr]oot|ROOT|[Dd]ir|DIR)\b/;
const DIRECTORY_ANCHOR = /^(?:__dirname|__dir__|__DIR__|PSScriptRoot|import\.meta\.dir(?:name)?|%~dp0)$/;
const FILE_ANCHOR = /^(?:\$\{?0|BASH_SOURCE|__file__|__FILE__|__filename|import\.meta\.(?:url|filename))$/;
const TOKEN = /import\.meta\.\w+|\$\{?0\b|%~dp0|[A-Za-z_]\w*/g;
const ANY_ANCHOR = new RegExp(
  String.raw`${ROOT_ANCHOR.source}|__(?:dir|DIR|file|FILE)|PSScriptRoot|import\.meta|dp0|\$\{?0\b|BASH_SOURCE`,
);

const SUBSCRIPT_OR_DEFAULT = /(?:\[0\])?(?::?-[^}\n]{0,200}(?=\}))?/y;
const CLOSER = /[}"'`)\]]|\.(?:resolve|absolute|toString)\(\)|(?: +[\d&]?> ?[&/\w]+)* *(?:&&|;) *pwd(?: -P)?/y;
const PARENT = /\.parent\b|\.parents\[(\d)\]|%\/\*/y;
const BARE_SEGMENTS = /\/(?:[\w\u00c0-\uffff@.+*~/-]|\$\{\w+\}|\$\w+)*/y;
const LITERAL_SEGMENTS = /\s*([,/+]|\.joinpath\()\s*(["'`])([^"'`\n]*)\2/y;
const QUOTED_PATH_WITH_SPACE = /\}?(\/[^"$\n]* [^"$\n]*)"/y;

const ASSIGNMENT = /(\w+)\s*(?::\s*\w+\s*)?=(?![=>~])[^=;]*$/;
const JOIN_CALL = /^(?:join|resolve|Path)\($/;
const WRITE_BEFORE =
  /(?:(?<![=-])>|\b(?:tee|touch|mkdir)(?: +-\S+)*) *"?(?:\$\{?|\$\(dirname "?\$?\{?)$|\b(?:(?:write|append)File|mkdir|makedirs|createWriteStream)\w*\([^,;]*$/;
const WRITE_AFTER = /^(?:\.(?:write_text|write_bytes|mkdir|touch)\(|,\s*["'][wa]b?\+?["'])/;
const LIST_BEFORE = /\b(?:readdir|listdir|scandir)\w*\([^,;]*$/;
const LIST_AFTER = /^\.(?:r?glob|iterdir)\(/;
const CHANGE_DIRECTORY = /(?:^|[\s;&])(?:cd|pushd) [^;&|]*$/;
const RELATIVE_PATH = /(?<![\w$/}.~-])(?:\.{1,2}\/)*\.?[\w-]+(?:[./][\w.-]*\w)+|(?<![\w$/}.~*\\-])\.[\w-]+/g;

function getAnchorPath(token: string): BasedPath | undefined {
  if (!ANY_ANCHOR.test(token)) return undefined;
  if (ROOT_ANCHOR.test(token)) return { base: 'root', path: '.' };
  if (DIRECTORY_ANCHOR.test(token)) return { base: 'script', path: '.' };
  return FILE_ANCHOR.test(token) ? { base: 'script', path: SCRIPT_NAME } : undefined;
}

/** Evaluates the path expression around an anchor. `before` and `after` are the text on either side of its name. */
function evaluatePath(anchorPath: string, before: string, after: string): { path: string; remainder: string } {
  const enclosingCalls = /[^=,;&|]*$/.exec(before)?.[0] ?? '';
  let path = anchorPath + '/..'.repeat(enclosingCalls.match(/\bdirname\b/g)?.length ?? 0);
  const openCalls: string[] = enclosingCalls.replace(/\([^()]*\)/g, '').match(/\w*\(/g) ?? [];
  let index = matchAtOffset(SUBSCRIPT_OR_DEFAULT, after, 0)?.[0].length ?? 0;
  for (;;) {
    const literal = matchAtOffset(LITERAL_SEGMENTS, after, index);
    const parent = matchAtOffset(PARENT, after, index);
    const bare = matchAtOffset(BARE_SEGMENTS, after, index);
    const accepted = literal && (literal[1] !== ',' || JOIN_CALL.test(openCalls.at(-1) ?? '')) ? literal : undefined;
    // `/"` is a division by a string in Python, and the end of a quoted directory in a shell.
    const match =
      (bare && /["']\$?\{?$/.test(before) ? bare : accepted) ?? parent ?? bare ?? matchAtOffset(CLOSER, after, index);
    if (!match) break;
    index += match[0].length;
    if (match === literal) path += `/${match[3]}`;
    else if (match === parent) path += '/..'.repeat(Number(match[1] ?? 0) + 1);
    else if (match === bare) path += match[0];
    if (match[0] === ')') openCalls.pop();
    if (match[1]?.endsWith('(')) openCalls.push('join(');
  }
  const normalized = posix.normalize(path.replace(/\$\{[^{}]*\}|\$\w+/g, '*')).replace(/(?<=.)\/$/, '');
  return { path: normalized, remainder: after.slice(index) };
}

/** The relative paths in `text`, for text that runs or is read with `directory` as its working directory. */
export function parseRelativePaths(text: string, directory: BasedPath): FileReference[] {
  return [...new Set(text.match(RELATIVE_PATH))].map((path) => ({
    base: directory.base,
    path: posix.join(directory.path, path),
    usage: 'read',
  }));
}

function* parsePathExpressions(text: string): Generator<FileReference> {
  const variables = new Map<string, BasedPath>();
  let hasChangedDirectory = false;
  let lastAssignment = -1;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const anchor = variables.get(token) ?? getAnchorPath(token);
    if (!anchor) continue;
    const { base } = anchor;
    const context = text.slice(Math.max(0, index - CONTEXT_CHARACTERS), index);
    const before = context.slice(context.lastIndexOf('\n') + 1);
    const after = text.slice(index + token.length, index + MAX_EXPRESSION_CHARACTERS);
    if (/^\s*=[^=]/.test(after)) continue;
    const { path, remainder } = evaluatePath(anchor.path, before, after);

    // Of several anchors in one assignment, the first is the value and the others are fallbacks.
    const assignment = text.length <= MAX_TRACKED_CHARACTERS ? ASSIGNMENT.exec(before) : null;
    const assignmentIndex = index - before.length + (assignment?.index ?? 0);
    if (assignment?.[1] && assignmentIndex !== lastAssignment && !ROOT_ANCHOR.test(assignment[1])) {
      variables.set(assignment[1], { base, path });
      lastAssignment = assignmentIndex;
    }
    if (path.includes(SCRIPT_NAME)) continue;
    if (WRITE_BEFORE.test(before) || WRITE_AFTER.test(remainder)) yield { base, path, usage: 'write' };
    else if (before.includes('sys.path')) yield { base, path, usage: 'python-search-path' };
    else if (LIST_BEFORE.test(before) || LIST_AFTER.test(remainder)) yield { base, path: `${path}/*`, usage: 'read' };
    else yield { base, path, usage: 'read' };

    const spaced = /"\$\{?$/.test(before) ? matchAtOffset(QUOTED_PATH_WITH_SPACE, after, 0)?.[1] : undefined;
    if (spaced) yield { base, path: posix.join(anchor.path, spaced), usage: 'read' };
    if (!hasChangedDirectory && CHANGE_DIRECTORY.test(before) && !before.includes('$(cd')) {
      hasChangedDirectory = true;
      yield* parseRelativePaths(text.slice(index + token.length + after.length - remainder.length), { base, path });
    }
  }
}

function* parseJavaScriptImports(text: string): Generator<FileReference> {
  const imports = /\b(?:from|import|require|require_relative)\s*\(?\s*["']([^"'\s]+)["']/g;
  for (const { 0: statement, 1: specifier = '' } of text.matchAll(imports)) {
    if (specifier.startsWith('.') || statement.startsWith('require_relative')) {
      yield { base: 'script', path: specifier, usage: 'import' };
    } else if (/^@?\w[^:]*$/.test(specifier)) {
      const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
      yield { base: 'script', path: name, usage: 'package' };
    }
  }
  for (const [, path = ''] of text.matchAll(/\bURL\(\s*["']([^"'\n:]+)["'],\s*import\.meta\.url/g)) {
    yield { base: 'script', path, usage: 'read' };
  }
}

function* parsePythonImports(text: string): Generator<FileReference> {
  const imports = /^[ \t]*(?:from +(\.*)([\w.]*) +)?import +\(?([\w., ]+)/gm;
  for (const [, dots = '', parent = '', names = ''] of text.matchAll(imports)) {
    const directory = '../'.repeat(Math.max(0, dots.length - 1));
    const modules = names.split(',').map((name) => `${parent}.${name.trim().split(' ')[0]}`);
    for (const segments of modules.map((name) => name.split('.').filter(Boolean))) {
      // Importing `a.b` also runs the `__init__.py` of `a`.
      for (const [index] of segments.entries()) {
        yield { base: 'script', path: directory + segments.slice(0, index + 1).join('/'), usage: 'python-module' };
      }
    }
  }
}

/** Removes whole-line comments, and joins the lines of an argument list. */
export function stripComments(text: string): string {
  return `\n${text}`.replace(/\n[ \t]*(?:#|\/\/|\/?\*[* ]).*/g, '').replace(/([(,])\r?\n[ \t]*/g, '$1 ');
}

export function parseReferences(source: string): FileReference[] {
  const text = stripComments(source);
  const references = [
    ...(ANY_ANCHOR.test(text) ? parsePathExpressions(text) : []),
    ...parseJavaScriptImports(text),
    ...parsePythonImports(text),
  ];
  return [...new Map(references.map((reference) => [Object.values(reference).join('\0'), reference])).values()];
}
