import type { PluginContext } from '../context.ts';
import { omitOptionVariables } from '../option-variables.ts';
import { getShellArgv, runProcess } from '../process.ts';

const TIMEOUT_MS = 30_000;
const PRINT_ENVIRONMENTS = 'set -- "$(cat)"; env -0; printf "\\0"; eval "$1" >/dev/null; env -0';

/**
 * Returns the variables that `scripts`, the contents of each hook's `CLAUDE_ENV_FILE`, set. Claude Code runs them in
 * order in the model's shell, so each sees the exports of the previous ones and none of the variables of a hook.
 */
export async function evaluateEnvScripts(
  scripts: readonly string[],
  { projectDir, env = process.env }: PluginContext,
): Promise<Record<string, string>> {
  const { stdout } = await runProcess({
    argv: getShellArgv(PRINT_ENVIRONMENTS, 'bash'),
    cwd: projectDir,
    env: omitOptionVariables(env),
    stdin: scripts.join('\n'),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const [before = [], after = []] = stdout.split('\0\0').map((listing) => listing.split('\0'));
  const changed = after.filter((entry) => /^(?!_=|SHLVL=)\w+=/.test(entry) && !before.includes(entry));
  return Object.fromEntries(changed.map((entry) => entry.split(/=(.*)/s, 2)));
}
