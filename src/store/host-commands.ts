import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Owner } from '../files/changes.ts';
import { resolveRealPath } from '../files/disk.ts';
import { STATE_DIRECTORY } from '../files/receipts.ts';
import { replaceFile } from '../files/replace-file.ts';
import { writeOutput } from '../files/writer.ts';
import { createTextFile } from '../ir/plan.ts';
import type { CommandInstaller, DirectoryLinks, InstallStep } from '../formats/installer.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { hostRefused } from '../diagnostics/codes/store.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { HostTarget } from './host-files.ts';
import { getInstaller } from './installers.ts';
import { runProgram } from './programs.ts';
import type { Host } from './records.ts';
import type { StoreOptions } from './state.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';

export interface HostSession {
  /** Runs `steps` for one plugin with the host's CLI, in each of `configDirectories` or else the current one. */
  runSteps(name: string, steps: readonly InstallStep[], configDirectories?: readonly string[]): Promise<void>;
  /** Returns the shell commands that the user must still run. A line that starts with `#` is an instruction. */
  listManualSteps(): string[];
}

/**
 * The host configurations that an install is in: those of `recorded` that still exist, and with `addCurrent`, or if none
 * does, the one that the environment selects. Each is an absolute path, or empty for the host's default.
 */
export function listConfigDirectories(
  host: Host,
  recorded: readonly string[] = [],
  addCurrent = false,
): string[] | undefined {
  const installer = getInstaller(host);
  if (installer.type !== 'command' || !installer.configVariable) return undefined;
  const value = process.env[installer.configVariable];
  const current = value ? path.resolve(value) : '';
  const existing = recorded.filter((directory) => ['', current].includes(directory) || fs.existsSync(directory));
  return addCurrent || existing.length === 0 ? [...new Set([...existing, current])] : existing;
}

/** Copies the `configFiles` of the port at `portDirectory` into the host's configuration. Without it, removes them. */
async function syncConfigFiles(
  { from, to, defaultDirectory }: NonNullable<CommandInstaller['configFiles']>,
  configDirectory: string | undefined,
  owner: Pick<Owner, 'name' | 'format'>,
  portDirectory: string | undefined,
): Promise<void> {
  const source = portDirectory && path.join(portDirectory, from);
  const out = path.join(configDirectory || path.join(os.homedir(), defaultDirectory), to);
  const files = (source && fs.existsSync(source) ? fs.readdirSync(source, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile())
    .map(({ name, parentPath }) => createTextFile(name, fs.readFileSync(path.join(parentPath, name), 'utf8')));
  if (files.length === 0 && !fs.existsSync(path.join(out, STATE_DIRECTORY))) return;
  const { conflicts } = await writeOutput(out, [{ root: '', owners: [{ ...owner, files }] }]);
  if (conflicts[0]) throw new Refusal(conflicts[0]);
}

function writeWorkingDirectory(directory: string, files: Record<string, string>): string {
  for (const [name, text] of Object.entries(files)) replaceFile(path.join(directory, name), text);
  return directory;
}

export function createHostSession(target: HostTarget, marketplace: string, { onProgress }: StoreOptions): HostSession {
  const host = getInstaller(target.host);
  const { title } = HOSTS[target.host].dialect;
  const manualSteps: string[] = [];
  if (host.type === 'directory') {
    return {
      listManualSteps: () => manualSteps,
      async runSteps(name, steps) {
        for (const step of steps)
          manualSteps.push(`# ${host.getInstructions(name, step !== 'disable' && step !== 'uninstall')}`);
      },
    };
  }

  const executedCommands = new Set<string>();
  const runCommand = async (
    args: string[],
    directory: string | undefined,
    alreadyDonePattern?: RegExp,
    unattended?: DirectoryLinks['unattended'],
  ): Promise<void> => {
    const { configVariable: variable } = host;
    const isOtherConfig = variable && directory !== undefined && directory !== listConfigDirectories(target.host)?.[0];
    const env = { ...process.env, ...unattended?.env, ...(isOtherConfig && { [variable]: directory || undefined }) };
    const prefix = isOtherConfig ? ['env', ...(directory ? [`${variable}=${directory}`] : ['-u', variable])] : [];
    const command = [...prefix, host.program, ...args].map((word) => quoteShell(word)).join(' ');
    if (executedCommands.has(command)) return;
    if (manualSteps.length === 0) {
      onProgress?.(command);
      const cwd = unattended ? writeWorkingDirectory(marketplace, unattended.files) : (target.project ?? '.');
      const allArgs = [...args, ...(unattended?.args ?? [])];
      const { status, stdout, errorMessage: errorOutput } = await runProgram(host.program, allArgs, { cwd, env });
      if ((status === 'failed' || host.failurePattern?.test(stdout)) && !alreadyDonePattern?.test(errorOutput)) {
        throw new Refusal(hostRefused(createFileLocation('.'), { command, errorOutput }));
      }
      if (status === 'absent') manualSteps.push(`# ${title} is not on PATH. To finish, run:`);
    }
    if (manualSteps.length > 0) manualSteps.push(command);
    executedCommands.add(command);
  };

  /** The host may have another extension of this name, which only `install` reaches, to be refused. */
  const runLinkStep = async (
    links: DirectoryLinks,
    step: InstallStep,
    name: string,
    directory?: string,
  ): Promise<void> => {
    const port = resolveRealPath(path.join(marketplace, 'plugins', name));
    const isLinked = links.readLink(name, directory) === port;
    if (step === 'install') {
      if (!isLinked) await runCommand([...host.steps.install, port], directory, undefined, links.unattended);
    } else if (host.steps[step].length > 0 && (isLinked || manualSteps.length > 0))
      await runCommand([...host.steps[step], name], directory);
  };
  let hasChanges = false;
  return {
    listManualSteps: () => (manualSteps.length === 0 && hasChanges ? [`# Restart ${title}.`] : manualSteps),
    async runSteps(name, steps, configDirectories) {
      for (const directory of listConfigDirectories(target.host, configDirectories) ?? [undefined]) {
        const runStep = (step: InstallStep, scope = target.hostScope): Promise<void> => {
          if (host.links) return runLinkStep(host.links, step, name, directory);
          const words = host.steps[step].map((word) => word.replace('{scope}', scope));
          return runCommand([...words, `${name}@${target.marketplace}`], directory, host.alreadyDonePatterns?.[step]);
        };
        for (const step of steps) {
          if (step === 'install' && host.registerArgs)
            await runCommand([...host.registerArgs, marketplace], directory, host.alreadyDonePatterns?.register);
          await runStep(step);
          hasChanges = true;
          if (step === 'install' && host.installsForUser && target.project !== undefined) {
            await runStep('disable', 'user');
            await runStep('enable');
          }
        }
        const lastStep = steps.at(-1);
        const isEnabled = lastStep !== 'disable' && lastStep !== 'uninstall';
        if (lastStep && host.configFiles)
          await syncConfigFiles(
            host.configFiles,
            directory,
            { name, format: target.host },
            isEnabled ? path.join(marketplace, 'plugins', name) : undefined,
          );
      }
    },
  };
}
