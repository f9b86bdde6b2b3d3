import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { FileContents, HostEnvironment } from '../../formats/driver-environment.ts';
import type { HostDriver } from '../../formats/driver.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import { startScriptedModel } from '../model/server.ts';
import { startProcess, type StartedProcess } from './host-process.ts';
import { killProcesses, listProcessTree } from './process-tree.ts';
import { waitUntil } from './wait-until.ts';

export interface EnvironmentOptions {
  /** The path of the host's program, and any arguments that precede the driver's. */
  command: readonly [string, ...string[]];
  /** An existing directory, which is used in place and not removed. The default is an empty temporary one. */
  project?: string;
  /** The same for HOME. */
  home?: string;
  /** The directory of the project in which the host starts. */
  subdirectory?: string;
  files?: FileContents;
  env?: Record<string, string>;
  /** The start of the temporary directory's name. */
  prefix?: string;
}

const GIT_CONFIG = '[user]\n\tname = plugport\n\temail = plugport@example.invalid\n';

/** Some hosts run commands in a login shell, where /etc/profile can replace PATH. This restores `searchPath`. */
function formatProfile(searchPath: string): string {
  const quotedPath = quoteShell(searchPath);
  return `case $PATH in *${quotedPath}*) ;; *) PATH=${quotedPath}:$PATH ;; esac\n`;
}

/** Hosts take the root of the repository for the root of the project. This is the least that git accepts as one. */
function initializeRepository(project: string): void {
  const gitDirectory = path.join(project, '.git');
  if (fs.existsSync(gitDirectory)) return;
  for (const name of ['objects', 'refs']) fs.mkdirSync(path.join(gitDirectory, name), { recursive: true });
  fs.writeFileSync(path.join(gitDirectory, 'HEAD'), 'ref: refs/heads/main\n');
}

/** Of the caller's environment variables, the host inherits only PATH. The caller must call `stop`. */
export async function createEnvironment(
  driver: Pick<HostDriver, 'configure' | 'modelProtocol'>,
  options: EnvironmentOptions,
): Promise<HostEnvironment> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), options.prefix ?? 'plugport-')));
  const { project = path.join(root, 'project'), home = path.join(root, 'home') } = options;
  const [cwd, temporaryDirectory] = [path.join(project, options.subdirectory ?? ''), path.join(root, 'tmp')];
  const model = await startScriptedModel(driver.modelProtocol);
  const controller = new AbortController();
  const processes = new Map<StartedProcess, string>();
  let stopped: Promise<void> | undefined;

  const resolvePath = (file: string): string =>
    file.startsWith('~/') ? path.join(home, file.slice(2)) : path.join(project, file);
  const listGroupIds = (): number[] => [...processes.keys()].flatMap((child) => child.getGroupId() ?? []);
  const killAllProcesses = (): void => killProcesses(listProcessTree(listGroupIds(), root));

  async function stopEnvironment(): Promise<void> {
    controller.abort();
    killAllProcesses();
    // A process may have forked between the listing and the signal.
    killAllProcesses();
    process.off('exit', killAllProcesses);
    model.close();
    // The system takes about as long to release a killed host's memory as this takes.
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    await Promise.all([...processes.keys()].map((child) => child.closeAfterExit()));
  }

  const environment: HostEnvironment = {
    root,
    project,
    home,
    cwd,
    model,
    signal: controller.signal,
    env: {
      // The `node` of a version manager is a script that needs the user's HOME.
      PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
      HOME: home,
      TMPDIR: temporaryDirectory,
      PWD: cwd,
      SHELL: '/bin/bash',
      TERM: 'dumb',
      LANG: 'C.UTF-8',
    },
    writeFiles(files) {
      for (const [file, content] of Object.entries(files)) {
        const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
        fs.mkdirSync(path.dirname(resolvePath(file)), { recursive: true });
        fs.writeFileSync(resolvePath(file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
      }
    },
    readFile(file) {
      const isFile = fs.existsSync(resolvePath(file)) && fs.statSync(resolvePath(file)).isFile();
      return isFile ? fs.readFileSync(resolvePath(file), 'utf8') : undefined;
    },
    spawn(args, otherProgram) {
      controller.signal.throwIfAborted();
      const [program, ...leadingArgs] = otherProgram === undefined ? options.command : [otherProgram];
      const child = startProcess(program, [...leadingArgs, ...args], { cwd, env: environment.env });
      processes.set(child, [program, ...leadingArgs, ...args].join(' '));
      return child;
    },
    runCli: (args) => environment.spawn(args).finish(),
    async getCliOutput(args) {
      const { code, stdout, stderr } = await environment.runCli(args);
      if (code !== 0) throw new Error(`\`${args.join(' ')}\` exited with ${code}: ${stdout}${stderr}`);
      return stdout;
    },
    waitUntil: (description, probe) => waitUntil(description, probe, controller.signal),
    listProcessIds: () => listProcessTree(listGroupIds()),
    getLog: () =>
      [...processes]
        .map(([child, commandLine]) => {
          const { stdout, stderr } = child.getOutput();
          return `$ ${commandLine}\n--- stdout\n${stdout}\n--- stderr\n${stderr}\n`;
        })
        .join('\n'),
    stop: () => (stopped ??= stopEnvironment()),
  };

  process.on('exit', killAllProcesses);
  try {
    for (const directory of [cwd, home, temporaryDirectory]) fs.mkdirSync(directory, { recursive: true });
    initializeRepository(project);
    const profile = formatProfile(environment.env.PATH ?? '');
    if (options.home === undefined) environment.writeFiles({ '~/.gitconfig': GIT_CONFIG, '~/.profile': profile });
    environment.writeFiles(options.files ?? {});
    driver.configure(environment);
    Object.assign(environment.env, options.env);
  } catch (error) {
    await environment.stop();
    throw error;
  }
  return environment;
}
