import { MAX_PATH_LENGTH } from '../../files/limits.ts';
import {
  getBaseName,
  normalizeTreePath,
  isUnder,
  joinPath,
  getParentPath,
  getRelativePath,
} from '../../files/paths.ts';
import { HOSTS } from '../../formats/registry.ts';
import { findHostPath } from '../../transforms/file-references/host-paths.ts';
import {
  isRelative,
  findShellLaunches,
  findLaunch,
  ROOT,
  type Launch,
} from '../../transforms/file-references/launches.ts';
import { listExistingPaths } from '../../formats/readers/project/detect.ts';
import { startsInPluginRoot } from '../../formats/protocols.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { hostPathUsed } from '../../diagnostics/codes/port-files.ts';
import * as codes from '../../diagnostics/codes/validation.ts';
import {
  hookScriptMissing,
  serverScriptMissing,
  scriptRelative,
  scriptNotShipped,
  scriptNotExecutable,
  scriptCrlf,
} from '../../diagnostics/codes/validation-scripts.ts';
import { linkDead } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { Hook, SourceLocation, Segment, Template } from '../../ir/types.ts';
import { getFieldLocation, type PromptComponent, type LintContext } from '../lint-context.ts';

const HOME_DIRECTORY = /^\/(?:Users|home)\/(?!linuxbrew\/)[\w.-]+\//;
/** Without a `#!` line, a shell would run these files as shell scripts. */
const NEEDS_INTERPRETER = /\.(?:py|[cm]?js|ts|rb)$/;
/** These directories are created on the user's machine, for example by a SessionStart hook. */
const INSTALLED_DEPENDENCY_PATH = /(?:^|\/)(?:node_modules|\.?venv)\//;

interface ScriptLaunch extends Launch {
  /** True if a hook or a shell block may set the script's executable bit. */
  isPrepared?: boolean;
}

/** Checks the scripts that hooks, servers and shell blocks run, and the programs in `bin/`. */
export function* checkScripts(context: LintContext): Generator<Diagnostic> {
  const { plugin } = context;
  const hooks = context.hooks.filter(({ disabled }) => !disabled);
  const blocks = context.prompts.flatMap(({ part }) => listShellBlocks(part));
  const shellTexts = [...blocks, ...hooks.map(({ handler }) => (handler.type === 'shell' ? handler.command : []))];
  const isPrepared = shellTexts.some((text) => /\bchmod\s/.test(getRawText(text)));
  for (const hook of hooks) {
    const { handler } = hook;
    const place = getFieldLocation(hook, 'command');
    const hostPath = findHostPath(listHandlerTemplates(handler).map(getRawText).join(' '), plugin, { isCommand: true });
    if (hostPath && plugin.layout === 'plugin') yield hostPathUsed(place, hostPath);
    if (handler.type === 'exec') yield* checkWords(getCommandWords(handler, context), place, 'hook', context);
    for (const launch of listHookLaunches(hook, context)) {
      yield* checkLaunch({ ...launch, isPrepared }, place, 'hook', context);
    }
  }
  for (const block of isPrepared ? [] : blocks) {
    // A shell block's missing script is reported as a dead link by `checkReferences`.
    for (const { script, isDirect, isOptional } of findShellLaunches(renderWithRootMarker(block, context))) {
      const file = joinPath(plugin.root, normalizeTreePath(script.replace(ROOT, '.')) ?? '');
      const isInPlugin = plugin.layout === 'plugin' && script.startsWith(`${ROOT}/`) && context.tree.isFile(file);
      if (isInPlugin && isDirect && !isOptional) yield* checkExecutable(file, context);
    }
  }
  const mcp = plugin.mcpServers.flatMap(({ transport, disabled, ...server }) =>
    transport.type === 'stdio' && !disabled ? { ...server, ...transport } : [],
  );
  for (const server of [...mcp, ...plugin.lspServers]) {
    const words = getCommandWords(server, context);
    yield* checkWords(words, getFieldLocation(server, 'command'), 'server', context);
    const launch = findLaunch(words);
    if (!launch) continue;
    const cwd = 'cwd' in server && server.cwd && renderWithRootMarker(server.cwd, context);
    const script = cwd && isRelative(launch.script) ? `${cwd}/${launch.script}` : launch.script;
    yield* checkLaunch(
      { ...launch, script },
      getFieldLocation(server, launch.isDirect ? 'command' : 'args'),
      'server',
      context,
    );
  }
  for (const name of plugin.bin) {
    const file = joinPath(plugin.root, `bin/${name}`);
    // A file with an extension may be intended for an interpreter, or for Windows.
    if (!name.includes('.') && readFirstLine(file, context).startsWith('#!')) yield* checkExecutable(file, context);
  }
}

function renderWithRootMarker(template: readonly Segment[], { plugin }: LintContext): string {
  const rootVariable = plugin.layout === 'plugin' ? 'pluginRoot' : 'projectDir';
  const texts = template.map((segment) => {
    if (segment.type === 'text') return segment.text;
    return segment.type === 'variable' && segment.name === rootVariable ? ROOT : '$unknown';
  });
  return texts.join('');
}

function getCommandWords({ command, args }: { command: Template; args: Template[] }, context: LintContext): string[] {
  return [command, ...args].map((word) => renderWithRootMarker(word, context));
}

/** Reports shell syntax in a command that is started without a shell. */
function checkWords(
  [program = '', first = '']: string[],
  place: SourceLocation,
  kind: string,
  { host }: LintContext,
): Diagnostic[] {
  const reportSkipped = (reason: string, fix: string): Diagnostic[] => [
    codes.componentSkipped(place, { kind, host, reason, fix }),
  ];
  if (/^[\w.-]+ +\S/.test(program)) {
    return reportSkipped('no shell splits its `command` into words', 'Move all but the program to `args`.');
  }
  const isQuoted = [program, first].some((word) => /^["']/.test(word) && word[1] === ROOT);
  return isQuoted
    ? reportSkipped('no shell removes the quotes around its path', 'Remove them; spaces do no harm here.')
    : [];
}

function listShellBlocks({ prompt }: PromptComponent): Segment[][] {
  return prompt.flatMap((segment) => (segment.type === 'shell' ? [segment.command] : []));
}

function listHookLaunches(hook: Hook, context: LintContext): Launch[] {
  const isRooted = startsInPluginRoot(hook) && !('cwd' in hook.handler);
  return listHandlerLaunches(hook, context).map((launch) =>
    isRooted && isRelative(launch.script) ? { ...launch, script: `${ROOT}/${launch.script}` } : launch,
  );
}

function listHandlerLaunches({ handler }: Hook, context: LintContext): Launch[] {
  if (handler.type === 'exec') return [findLaunch(getCommandWords(handler, context)) ?? []].flat();
  const isPosix = handler.type === 'shell' && handler.shell !== 'powershell';
  return isPosix ? findShellLaunches(renderWithRootMarker(handler.command, context)) : [];
}

function* checkLaunch(
  launch: ScriptLaunch,
  place: SourceLocation,
  launcher: 'hook' | 'server',
  context: LintContext,
): Generator<Diagnostic> {
  const { plugin, tree, dialect } = context;
  const { script, isDirect, isShell, isData, isOptional, isPrepared } = launch;
  const isRooted = script.startsWith(`${ROOT}/`);
  const path = isRooted || isRelative(script) ? normalizeTreePath(script.replace(ROOT, '.')) : undefined;
  // Hosts install a copy of only the plugin directory.
  if (isRooted && path === undefined && plugin.layout === 'plugin' && !isOptional) {
    yield scriptNotShipped(place, { path: script.slice(`${ROOT}/`.length) });
  }
  if (HOME_DIRECTORY.test(script) && plugin.layout === 'plugin' && !isOptional) {
    yield scriptNotShipped(place, { path: script });
  }
  if (!path || path.length > MAX_PATH_LENGTH || /[$`*?[{]/.test(path) || INSTALLED_DEPENDENCY_PATH.test(path)) return;
  const file = plugin.layout === 'plugin' ? joinPath(plugin.root, path) : resolveProjectPath(path, context);
  if (file === undefined) return;
  if (!isRooted && plugin.layout === 'plugin') {
    const variable =
      launcher === 'hook' || dialect.syntax.mcp.variables ? dialect.variables.pluginRoot?.[0] : undefined;
    const suggestion = variable
      ? `Write \`\${${variable}}/${path}\`.`
      : "Give the command the plugin's directory to start in.";
    if (tree.isFile(file)) yield scriptRelative(place, { path: script, suggestion });
  } else if (tree.isFile(file)) {
    if (isDirect) {
      for (const diagnostic of checkExecutable(file, context)) {
        if (isPrepared && diagnostic.code === scriptNotExecutable.code) continue;
        // The command after `||` may be a working fallback.
        yield isOptional ? { ...diagnostic, severity: 'warning' } : diagnostic;
      }
    } else if (isShell && readFirstLine(file, context).endsWith('\r')) {
      yield { ...scriptCrlf(createFileLocation(file), { isDirect: false }), severity: 'warning' };
    }
  } else if (!isOptional && (isRooted || /^\.\w+\//.test(path)) && !mayExist(file, launch, context)) {
    const nearest = findClosestName(getBaseName(file), tree.listEntries(getParentPath(file)));
    const createDiagnostic = isData ? linkDead : launcher === 'hook' ? hookScriptMissing : serverScriptMissing;
    const diagnostic = createDiagnostic(place, { path, suggestion: nearest && joinPath(getParentPath(path), nearest) });
    // A checkout omits the directories that a project builds or installs, such as `vendor/bin`.
    const mayBeBuilt =
      plugin.layout !== 'plugin' && !isUnder(plugin.root, file) && !tree.isDirectory(getParentPath(file));
    yield mayBeBuilt ? { ...diagnostic, severity: 'warning' } : diagnostic;
  }
}

/** Returns the tree path of a project file, or undefined for a home directory, whose hooks run in any project. */
function resolveProjectPath(path: string, { plugin, tree }: LintContext): string | undefined {
  const layout = HOSTS[plugin.format].project;
  if (!layout) return path;
  if (listExistingPaths(tree, layout, layout.homeMarkers).length > 0) return undefined;
  if (plugin.root !== '') return path;
  return isUnder(layout.directory, path) ? getRelativePath(layout.directory, path) : undefined;
}

/** Node, Bun and tsx resolve extensions themselves, and a symlink that was not followed may have any target. */
function mayExist(file: string, { isDirect, isTranspiled }: Launch, { tree }: LintContext): boolean {
  if (isTranspiled && tree.isFile(file.replace(/\.js$/, '.ts'))) return true;
  if (!isDirect && (tree.isDirectory(file) || tree.isFile(`${file}.js`) || tree.isFile(`${file}.ts`))) return true;
  for (let path = file; path; path = getParentPath(path)) if (tree.getKind(path) === 'skipped') return true;
  return false;
}

function* checkExecutable(file: string, context: LintContext): Generator<Diagnostic> {
  // Windows has no executable bit.
  const isExecutable = process.platform === 'win32' || (context.tree.getContent(file).mode & 0o100) !== 0;
  if (!isExecutable) yield scriptNotExecutable(createFileLocation(file));
  const line = readFirstLine(file, context);
  if (/^#!.*\r$/s.test(line)) yield scriptCrlf(createFileLocation(file), { isDirect: true });
  if (NEEDS_INTERPRETER.test(file) && line.trim() !== '' && !line.startsWith('#!')) {
    const [reason, fix] = [
      'it is run directly, and does not start with `#!`',
      'Add that line, or name the interpreter.',
    ];
    yield codes.componentSkipped(createFileLocation(file), { kind: 'script', host: context.host, reason, fix });
  }
}

function readFirstLine(file: string, { tree }: LintContext): string {
  return Buffer.from(tree.getContent(file).bytes.subarray(0, 512)).toString().split('\n', 1)[0] ?? '';
}
