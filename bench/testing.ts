import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createCodexClient } from '../src/formats/codex/driver-client.ts';
import type { HostEnvironment, ModelToolCall } from '../src/formats/driver-environment.ts';
import { HOSTS } from '../src/formats/registry.ts';
import { convert } from '../src/index.ts';
import type { Format } from '../src/ir/types.ts';
import { embedScript } from '../src/testing/model/embedded-script.ts';
import { createPinnedEnvironment, getProgramPath, PROGRAM_NAMES, type ProgramName } from '../test/support/hosts.ts';
import { CLI, generateMarketplace, getTemporaryPath } from './inputs.ts';
import { compareJobs, type Job } from './measure.ts';

const COMMAND = 'touch ran';
const SCENARIO = `turns: [{ prompt: Work, model: [{ tool: shell, input: { command: ${COMMAND} } }] }]
expect: { files: { ran: '' } }
`;

const createPrompt = (tool: string, input: ModelToolCall['input'] = { command: COMMAND }): string =>
  embedScript({ tool, input });

/** Installs `port` for the program `name`, and returns the arguments of its headless run. */
async function prepareHeadlessRun(name: ProgramName, environment: HostEnvironment, port: string): Promise<string[]> {
  switch (name) {
    case 'claude':
    case 'codebuddy':
      return ['-p', createPrompt('Bash'), '--allowedTools', 'Bash', '--plugin-dir', port];
    case 'opencode1':
      fs.cpSync(port, environment.project, { recursive: true });
      return ['run', '--title', 'test', createPrompt('bash')];
    case 'opencode2':
      fs.cpSync(port, environment.project, { recursive: true });
      return ['run', '--standalone', '--title', 'test', createPrompt('shell')];
    case 'codex': {
      const codex = createCodexClient(environment);
      await codex.installPlugins(port, 'plugin-0@plugin-0');
      await codex.approveHooks();
      return ['exec', '--sandbox', 'danger-full-access', createPrompt('exec_command', { cmd: COMMAND })];
    }
    case 'copilot': {
      const prompt = createPrompt('bash', { command: COMMAND, description: 'command' });
      return ['-p', prompt, '--allow-all-tools', '--plugin-dir', port];
    }
    case 'gemini':
      await environment.getCliOutput(['extensions', 'install', port, '--consent']);
      return ['-p', createPrompt('run_shell_command'), '--approval-mode=yolo'];
    case 'qwen':
      fs.cpSync(port, `${environment.home}/.qwen/extensions/plugin-0`, { recursive: true });
      return ['-p', createPrompt('run_shell_command'), '--approval-mode=yolo'];
  }
}

/** The whole command, with its conversion and install, against one headless run of a host that has the port already. */
export async function benchmarkTesting(): Promise<void> {
  const source = path.join(generateMarketplace(1), 'plugins/plugin-0');
  for (const name of PROGRAM_NAMES) {
    const format = name.replace(/\d$/, '') as Format;
    const driver = await HOSTS[format].loadDriver?.();
    if (!driver) throw new Error(`${format} has no driver.`);
    const port = getTemporaryPath(`port-${name}`);
    await convert(source, { to: format, out: port, allowUnsafe: true });
    const args = ['test', source, '--trust', '--allow-unsafe', '--to', format, '--jobs', '1'];
    let environment: HostEnvironment;
    let headlessArgs: string[];
    const hasInstallCommand = name === 'codex' || name === 'gemini';
    const runHeadless = async (): Promise<void> => {
      await environment.getCliOutput(headlessArgs);
      if (environment.readFile('ran') === undefined) throw new Error(`${name} did not run the command.`);
    };
    const installJob: Job = {
      name: 'install and headless run',
      async prepare() {
        await environment.stop();
        environment = await createPinnedEnvironment(driver, name);
      },
      async run() {
        headlessArgs = await prepareHeadlessRun(name, environment, port);
        await runHeadless();
      },
    };
    const createTestJob = (count: number): Job => {
      const file = getTemporaryPath(`${count}.plugport.yaml`);
      fs.writeFileSync(
        file,
        Array.from({ length: count }, (_, index) => `name: call ${index}\n${SCENARIO}`).join('---\n'),
      );
      const hostArgs = ['--scenario', file, '--host', `${format}=${getProgramPath(name)}`];
      return {
        name: `plugport test, for each of ${count}`,
        operationCount: count,
        prepare: () => environment.stop(),
        run: () => execFileSync(process.execPath, [CLI, ...args, ...hostArgs], { stdio: 'pipe' }),
        against: { 'headless run': 1.3, ...(hasInstallCommand && { 'install and headless run': undefined }) },
      };
    };
    // Only on these two is the command's own start a large part of a scenario.
    const isFastHost = name === 'claude' || name === 'codex';
    await compareJobs(`One scenario on ${name}`, isFastHost ? 11 : 3, [
      {
        name: 'headless run',
        async prepare() {
          environment = await createPinnedEnvironment(driver, name);
          headlessArgs = await prepareHeadlessRun(name, environment, port);
        },
        run: runHeadless,
      },
      ...(hasInstallCommand ? [installJob] : []),
      ...(isFastHost ? [1, 5] : [1]).map(createTestJob),
    ]);
  }
}
