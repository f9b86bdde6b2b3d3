import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startsInPluginRoot } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { buildShellCommand } from '../../formats/shell-command.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { mapValues } from '../../ir/json.ts';
import { toUpperSnakeCase } from '../../ir/options.ts';
import type { Format, Handler, Template } from '../../ir/types.ts';
import {
  getOptionValue,
  getPlaceholderValue,
  renderTemplate,
  getVariableEnvironment,
  type Placeholder,
} from '../context.ts';
import { getPluginEnvironment } from '../option-variables.ts';
import { isPowerShell, runProcess, getShellArgv, type ProcessResult } from '../process.ts';
import type { HandlerRequest } from './types.ts';
import { EngineFailure } from './verdict.ts';

type CommandHandler = Extract<Handler, { type: 'shell' | 'exec' }>;

function buildEnvironment({ plugin, hook, event }: HandlerRequest): Record<string, string | undefined> {
  const { protocol } = HOSTS[hook.protocol];
  const { sessionId } = event;
  const env: Record<string, string | undefined> = {
    ...getPluginEnvironment(plugin),
    ...protocol.env(plugin.name, sessionId),
    ...getVariableEnvironment(hook.protocol, plugin, { sessionId }),
  };
  for (const name of protocol.projectVariables ?? []) env[name] = plugin.projectDir;
  for (const { key } of plugin.options ?? []) {
    for (const prefix of protocol.optionPrefixes) env[prefix + toUpperSnakeCase(key)] = getOptionValue(key, plugin);
  }
  return env;
}

/** Adds placeholder values to `env` instead of the script, so that none is parsed as code or shown by `ps`. */
export function buildScript(
  { command, shell }: { command: Template; shell?: string },
  format: Format,
  env: Record<string, string | undefined>,
  getValue: (placeholder: Placeholder) => string | undefined,
): string {
  let count = 0;
  return buildShellCommand(command, format, isPowerShell(shell), (placeholder) => {
    const name = `PLUGPORT_VALUE_${count++}`;
    env[name] = getValue(placeholder) ?? '';
    return isPowerShell(shell) ? `\${env:${name}}` : `\${${name}}`;
  });
}

function buildArgv(
  handler: CommandHandler,
  request: HandlerRequest,
  env: Record<string, string | undefined>,
): string[] {
  const { plugin, hook, event } = request;
  const invocation = { sessionId: event.sessionId };
  if (handler.type === 'exec') {
    return [handler.command, ...handler.args].map((part) => renderTemplate(part, plugin, invocation));
  }
  const command = buildScript(handler, hook.protocol, env, (placeholder) =>
    getPlaceholderValue(placeholder, plugin, invocation),
  );
  // Hooks are written for a POSIX shell, so the user's shell is used only if it is bash or zsh.
  const { shell } = HOSTS[hook.protocol].protocol;
  const userShell = shell === 'user' && /\/(?:ba|z)sh$/.test(env.SHELL ?? '') ? env.SHELL : undefined;
  return getShellArgv(command, handler.shell ?? (shell === 'bash' ? shell : userShell));
}

/** Without a required file the guard would exit with an error, which its source host treats as non-blocking. */
function checkRequiredFiles({ plugin: { root }, hook }: HandlerRequest): void {
  for (const { path, isExecutable, installCommand } of hook.requiredFiles ?? []) {
    const file = join(root, path);
    try {
      accessSync(file, isExecutable ? constants.X_OK : constants.F_OK);
    } catch {
      if (existsSync(file))
        throw new EngineFailure(`cannot run, because ${file} is not executable. Run \`chmod +x\` on it.`);
      const remedy = installCommand
        ? `Run \`${installCommand}\` in ${root}.`
        : 'Restore it, or convert the plugin again.';
      throw new EngineFailure(`cannot run, because ${file} is missing. ${remedy}`);
    }
  }
}

function getWorkingDirectory({ cwd }: CommandHandler, { plugin, hook, event }: HandlerRequest): string {
  if (cwd) return resolve(plugin.projectDir, renderTemplate(cwd, plugin));
  if (startsInPluginRoot(hook)) return plugin.root;
  return event.cwd !== undefined && existsSync(event.cwd) ? event.cwd : plugin.projectDir;
}

export async function runCommand(
  handler: CommandHandler,
  request: HandlerRequest,
  stdin: string,
): Promise<ProcessResult & { envScript?: string }> {
  const { plugin, hook, signal } = request;
  checkRequiredFiles(request);
  const env = {
    ...buildEnvironment(request),
    ...mapValues(handler.env ?? {}, (value) => renderTemplate(value, plugin)),
  };
  const argv = buildArgv(handler, request, env);
  try {
    mkdirSync(plugin.dataDir, { recursive: true });
  } catch {
    // Most hooks store no data, and a guard must also run if the directory is read-only.
  }
  const cwd = getWorkingDirectory(handler, request);
  const runHookProcess = (): Promise<ProcessResult> => runProcess({ argv, cwd, env, stdin, signal });
  if (!getEventTraits(hook.event).startsSession || !HOSTS[hook.protocol].protocol.envFile) return runHookProcess();

  const directory = mkdtempSync(join(tmpdir(), 'plugport-env-'));
  const file = (env.CLAUDE_ENV_FILE = join(directory, 'env.sh'));
  try {
    writeFileSync(file, '');
    const result = await runHookProcess();
    return existsSync(file) ? { ...result, envScript: readFileSync(file, 'utf8') } : result;
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
