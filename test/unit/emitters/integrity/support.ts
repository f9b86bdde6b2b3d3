import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { convert, type ConvertOptions } from '../../../../src/convert/convert.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../../support/files.ts';
import { createPluginFiles } from '../../runtime/hooks/support.ts';

/** The plugin root of `my-p` in OpenCode output. */
export const OPENCODE_ROOT = '.opencode/plugport/my-p/root';
export const GUARD_SCRIPT = '#!/bin/sh\nif grep -q "rm -rf"; then echo denied >&2; exit 2; fi\n';
export const START_GUARD = '"${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"';

/** Creates the Claude Code plugin `my-p` with one hook, by default a guard on Bash. */
export function createHookPlugin(command: string, files: Files = {}, event = 'PreToolUse'): Files {
  return createPluginFiles('claude', [{ event, matcher: event === 'PreToolUse' ? 'Bash' : undefined, command }], files);
}

export function prefixPaths(directory: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([file, value]) => [`${directory}/${file}`, value]));
}

export function createLink(directory: string, link: string, target: string) {
  fs.mkdirSync(path.dirname(path.join(directory, link)), { recursive: true });
  fs.symlinkSync(target, path.join(directory, link));
  return directory;
}

export function runGit(directory: string, ...args: string[]) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd: directory, env, encoding: 'utf8', stdio: 'pipe' });
}

/** Commits everything that git does not ignore, and `forcedPaths`. */
export function commitAll(directory: string, ...forcedPaths: string[]) {
  runGit(directory, 'init', '-q');
  runGit(directory, 'add', '-A');
  if (forcedPaths.length > 0) runGit(directory, 'add', '--force', ...forcedPaths);
  runGit(directory, 'commit', '-qm', 'Initial');
  return directory;
}

/** Commits `directory`, and clones it as Git for Windows does by default. */
export function cloneWithAutocrlf(directory: string) {
  const clone = path.join(createTemporaryDirectory(), 'clone');
  runGit(commitAll(directory), 'clone', '-q', '-c', 'core.autocrlf=true', '.', clone);
  return clone;
}

/** Converts to OpenCode by default. `files` are those under the plugin root of the output. */
export async function convertSource(source: string, options: Partial<ConvertOptions> = {}) {
  const { to = 'opencode', out = path.join(createTemporaryDirectory(), 'out') } = options;
  const result = await convert(source, { ...options, to, out });
  const root = to === 'opencode' ? path.join(out, OPENCODE_ROOT) : out;
  return {
    ...result,
    out,
    root,
    files: fs.existsSync(root) ? readFiles(root) : {},
    fates: result.plugins[0]?.components.map(({ fate }) => fate),
    findDiagnostics: (code: string) => result.diagnostics.filter((diagnostic) => diagnostic.code === code),
  };
}

/** Runs the guards of `source` on a Bash call and returns the outcome. */
export function tryGuard(source: string, command = 'rm -rf x') {
  const input = JSON.stringify({ command });
  const { stdout, stderr } = runPlugport(
    ['try', 'hook', source, 'PreToolUse', '--tool', 'Bash', '--input', input, '--json'],
    {
      cwd: createTemporaryDirectory(),
      env: { HOME: createTemporaryDirectory() },
    },
  );
  if (!stdout) throw new Error(stderr);
  const result = JSON.parse(stdout);
  return result.outcome ?? result;
}

/** A package.json and a lockfile for the package `ms`. */
export const LOCKED_PACKAGES: Files = {
  'package.json': { name: 'kit', dependencies: { ms: '2.1.3' } },
  'package-lock.json': { lockfileVersion: 3, packages: { 'node_modules/ms': { version: '2.1.3' } } },
};
export const INSTALLED_PACKAGE: Files = {
  'node_modules/ms/package.json': { name: 'ms' },
  'node_modules/ms/index.js': 'module.exports = "rm -rf";\n',
};
/** Denies what the package `ms` exports. */
export const PACKAGE_GUARD = createHookPlugin('node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"', {
  'guard.cjs': `if (require('fs').readFileSync(0, 'utf8').includes(require('ms'))) { console.error('denied'); process.exit(2); }\n`,
});
