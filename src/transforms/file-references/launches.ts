// Finds the scripts that a command line starts.
import { getBaseName } from '../../files/paths.ts';
import { scanShell } from '../../syntax/shell/scanner.ts';

/** A placeholder for the root directory of the analysed files. It occurs in no path and no shell syntax. */
export const ROOT = '\u{e000}';
const INTERPRETER = /^(?:(?:ba|z|da)?sh|node|python[\d.]*|ruby|perl|php|bun|deno|tsx|source|\.)$/;
/** Wrapper words that only execute the next word. */
const LAUNCHER = /^(?:exec|env|command|nohup|timeout|\d+[sm]?|\w+=.*)$/s;
const RUNNER = /^(?:uv|npx|bunx)$/;
const PLAIN_FLAG = /^(?:-[uBeIxA]|-y|--(?:quiet|script|no-project|no-warnings|allow-[\w-]+|enable-source-maps))$/;
const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
/** After one of these, a file may exist that the plugin does not ship. */
const BUILDER = /^(?:npm|pnpm|yarn|make|cargo|go|tsc|pip3?|cp|ln|curl)$/;
const SETUP_SCRIPT = /(?:setup|install|build|bootstrap)[^/]*$/i;

export interface Launch {
  /** The word that names the script. */
  script: string;
  /** The script is executed directly, without an interpreter argument. */
  isDirect: boolean;
  /** The interpreter is a shell. */
  isShell?: boolean;
  /** The interpreter resolves a missing `a.js` to `a.ts`. */
  isTranspiled?: boolean;
  /** The file is only printed, and another hook may have written it. */
  isData?: boolean;
  /** The command handles a missing script. */
  isOptional?: boolean;
}

export function findShellLaunches(text: string): Launch[] {
  const { commands } = scanShell(text);
  const isOptional = /\|\||(?:^|[\s;&(])(?:if|case|test|\[\[?|chmod)\s/.test(text);
  const launches: Launch[] = [];
  let directory: string | undefined;
  let isBuilt = false;
  for (const { words } of commands) {
    const [program = '', operand = ''] = words;
    if (program === 'cd' || program === 'pushd') directory = operand.startsWith(ROOT) ? operand : '$unknown';
    const launch = findLaunch(words);
    const script = launch && directory && isRelative(launch.script) ? `${directory}/${launch.script}` : launch?.script;
    if (launch && script) launches.push({ ...launch, script, isOptional: isOptional || isBuilt });
    isBuilt ||= BUILDER.test(program) || SETUP_SCRIPT.test(script ?? '');
  }
  return launches;
}

export function findLaunch(words: string[]): Launch | undefined {
  const start = words.findIndex((word) => !LAUNCHER.test(word));
  const [program, ...args] = start < 0 ? [] : words.slice(start);
  if (program === undefined) return undefined;
  const name = program.startsWith(ROOT) ? '' : getBaseName(program);
  if (name === 'cat') return args[0]?.startsWith(ROOT) ? { script: args[0], isDirect: false, isData: true } : undefined;
  if (!INTERPRETER.test(name) && !RUNNER.test(name)) {
    return program.includes('/') ? { script: program, isDirect: true } : undefined;
  }
  const script = args.find((word) => !PLAIN_FLAG.test(word) && word !== 'run' && !INTERPRETER.test(word));
  if (!script || script.startsWith('-')) return undefined;
  // A bare word may be a package, a task or a subcommand.
  const isFile = script.startsWith(ROOT) || /^[\w./-]+\.[a-z]+$/.test(script);
  const runsPackage = name.endsWith('x') && RUNNER.test(name) && !args.some((word) => INTERPRETER.test(word));
  const isTranspiled = [name, ...args].some((word) => word === 'tsx' || word === 'bun');
  return isFile && !runsPackage ? { script, isDirect: false, isShell: SHELL.test(name), isTranspiled } : undefined;
}

export function isRelative(script: string): boolean {
  return /^[\w.]/.test(script);
}
