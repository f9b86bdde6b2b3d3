// Reads the host's call from the arguments and standard input, and writes the response.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTextFile } from '../../files/text-files.ts';
import { HOSTS } from '../../formats/registry.ts';
import { SHARED_SHIM_DESCRIPTOR, SHIM_DESCRIPTOR } from '../../formats/shim-files.ts';
import { parseObject } from '../../ir/json.ts';
import { SHIM_VERSION, type ShimDescriptor } from '../../polyfills/shim.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { getOwnOptionVariables, maskOptionVariables } from '../../runtime/option-variables.ts';
import { reserveStdout, type Output } from './output.ts';
import { runShim, type ShimCall } from './run.ts';

export interface Launcher extends Pick<ShimCall, 'importModule'> {
  /** The directory of the shim's script. */
  directory: string;
  /** Runs that execute different functions pass different values of `variant`. */
  updateCodeCache(variant: string): void;
}

async function respondToHost(
  descriptorFile: string,
  key: string,
  { directory, importModule }: Launcher,
): Promise<Output & { code: number; variant?: string }> {
  const descriptor: ShimDescriptor = JSON.parse(readTextFile(descriptorFile));
  if (descriptor.version !== SHIM_VERSION) throw new Error('it was written for another version of the shim');
  const payload = parseObject(readFileSync(0, 'utf8'));
  if (!payload) throw new Error('the host sent no JSON object');
  // Hooks run in separate process groups, which the host's signal does not reach.
  const controller = new AbortController();
  const { signal } = controller;
  for (const name of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(name, () => controller.abort());
  // A module hook runs in this process, and its child processes inherit this environment.
  const { env } = process;
  const ownVariables = getOwnOptionVariables({ name: descriptor.plugin, options: descriptor.options });
  for (const name of Object.keys(maskOptionVariables(env))) if (!(name in ownVariables)) delete env[name];
  const root = dirname(directory);
  const { code, stdout, stderr } = await runShim({ root, descriptor, key, payload, env, signal, importModule });
  const hook = descriptor.hooks[key]?.hook;
  return {
    code: code ?? 1,
    stdout: stdout && `${stdout}\n`,
    stderr,
    waitForHost: HOSTS[descriptor.host].protocol.quirks.losesOutputOnExit,
    variant: [descriptor.host, hook?.protocol, hook?.event, hook?.handler.type, Boolean(stdout || stderr)].join('/'),
  };
}

export async function runMain(launcher: Launcher): Promise<never> {
  // In a built repository the hosts share one shim, and each passes its format before the key.
  const [firstArgument = '', secondArgument = ''] = process.argv.slice(2);
  const [descriptorFile, key] = Object.hasOwn(HOSTS, firstArgument)
    ? [join(launcher.directory, firstArgument, SHARED_SHIM_DESCRIPTOR), secondArgument]
    : [join(dirname(launcher.directory), SHIM_DESCRIPTOR), firstArgument];
  const writeOutput = reserveStdout();
  const { code, variant, ...output } = await respondToHost(descriptorFile, key, launcher).catch((error: unknown) => ({
    code: 1,
    variant: undefined,
    stdout: '',
    stderr: `Cannot run the hook in ${descriptorFile}: ${getErrorMessage(error)}\n`,
  }));
  await writeOutput(output);
  if (variant !== undefined) launcher.updateCodeCache(variant);
  // A module hook may have left a timer running.
  process.exit(code);
}
