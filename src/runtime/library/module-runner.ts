import { fork, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { PluginContext } from '../context.ts';
import type { HandlerRequest, Verdict } from '../hooks/types.ts';
import { getPluginEnvironment } from '../option-variables.ts';
import { killProcessGroup, PROCESS_GROUP_OPTIONS } from '../child-process.ts';

/** The file name of the built `module-process` entry, which the loader writes to the root of a plugin with modules. */
export const MODULE_PROGRAM = 'plugport-module-process.mjs';

export type ModuleRequest = HandlerRequest & { path: string; key: string };
export type ModuleCall = Omit<ModuleRequest, 'signal'> & { id: number };
export type ModuleResponse = { id: number } & ({ verdict: Verdict } | { failure: string });

/** Imported code cannot be unloaded, so a plugin's modules run in a process that ends when `unloaded` aborts. */
export function createModuleRunner(
  context: PluginContext,
  unloaded: AbortSignal,
): (request: ModuleRequest) => Promise<Verdict> {
  const { name, root, dataDir, projectDir } = context;
  const pendingCalls = new Map<number, (response?: ModuleResponse) => void>();
  let child: ChildProcess | undefined;
  let callCount = 0;

  function startProcess(): ChildProcess {
    const options = { cwd: projectDir, env: getPluginEnvironment(context), ...PROCESS_GROUP_OPTIONS };
    const started = fork(join(root, MODULE_PROGRAM), { ...options, execArgv: [], stdio: 'ignore' });
    const stopProcess = (): void => {
      if (child !== started) return;
      child = undefined;
      unloaded.removeEventListener('abort', stopProcess);
      killProcessGroup(started);
      for (const settle of pendingCalls.values()) settle();
    };
    unloaded.addEventListener('abort', stopProcess);
    started.on('error', stopProcess).on('exit', stopProcess);
    started.on('message', (response: ModuleResponse) => pendingCalls.get(response.id)?.(response));
    // While a hook is pending, its timeout timer keeps the agent's process alive.
    started.unref();
    started.channel?.unref();
    return started;
  }

  return async ({ hook, event: { signal: _signal, transcriptPath: _transcript, ...event }, path, key }) => {
    const id = callCount++;
    const response = await new Promise<ModuleResponse | undefined>((resolve) => {
      pendingCalls.set(id, resolve);
      (child ??= startProcess()).send({
        id,
        plugin: { name, root, dataDir, projectDir },
        hook,
        event,
        path,
        key,
      } satisfies ModuleCall);
    });
    pendingCalls.delete(id);
    if (response && 'verdict' in response) return response.verdict;
    // A guard that returned no verdict denies the call.
    if (getEventTraits(event.name).precedesCall)
      return { decision: 'deny', reason: `The guard of ${name} ended without an answer.` };
    throw new Error(response?.failure ?? 'its process ended');
  };
}
