import fs from 'node:fs';
import path from 'node:path';
import { FORMATS } from '../src/ir/format.ts';
import { getProgramPath } from '../test/support/hosts.ts';
import {
  removeDirectories,
  CLI,
  generateMarketplace,
  getCorpusPlugin,
  getCorpusMarketplace,
  getCorpusProject,
  REPO,
  getTemporaryPath,
} from './inputs.ts';
import { compareJobs, formatDuration, runProcess, printTable, type Job } from './measure.ts';

const NODE = 'empty Node';
const CLAUDE = 'claude plugin validate';
const out = getTemporaryPath('out');
const store = getTemporaryPath('store');
const resetOutput = (): void => removeDirectories(out, store);
const env = { ...process.env, PLUGPORT_HOME: store };

function createPlugportJob(name: string, args: string[], against: Job['against']): Job {
  return { name, against, prepare: resetOutput, run: () => runProcess(process.execPath, [CLI, ...args], { env }) };
}

function createCommonJobs(source: string, baseline: string, opencode: Job['against']): Job[] {
  const against = { [baseline]: undefined };
  const quiet = { ...process.env, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };
  return [
    ...FORMATS.map((to) =>
      createPlugportJob(
        `convert --to ${to}`,
        ['convert', source, '--to', to, '-o', out, '--allow-unsafe'],
        to === 'opencode' ? opencode : against,
      ),
    ),
    createPlugportJob('convert --to all', ['convert', source, '--to', 'all', '-o', out, '--allow-unsafe'], against),
    { name: CLAUDE, run: () => runProcess(getProgramPath('claude'), ['plugin', 'validate', source], { env: quiet }) },
    createPlugportJob('validate', ['validate', source], { ...against, [CLAUDE]: 0.33 }),
    createPlugportJob('inspect', ['inspect', source], { 'convert --to opencode': undefined }),
    createPlugportJob('validate --to opencode', ['validate', source, '--to', 'opencode'], against),
    createPlugportJob('validate --to all', ['validate', source, '--to', 'all'], { 'convert --to opencode': undefined }),
    createPlugportJob('install', ['install', source, '--trust'], against),
  ];
}

const emptyNode: Job = { name: NODE, run: () => runProcess(process.execPath, ['-e', '0']) };

/** Variables such as NODE_EXTRA_CA_CERTS change Node's startup time, and so every ratio to it. */
export async function benchmarkStartup(): Promise<void> {
  await compareJobs("Command line, one plugin, in the caller's environment", 41, [
    emptyNode,
    createPlugportJob('convert --to opencode', ['convert', getCorpusPlugin(), '--to', 'opencode', '-o', out], {
      [NODE]: 2.5,
    }),
  ]);
}

export async function benchmarkPlugin(): Promise<void> {
  // rulesync converts project configuration, so the plugin's components are copied into a project.
  const project = getTemporaryPath('rulesync');
  const prepareProject = (): void => {
    removeDirectories(project);
    for (const kind of ['commands', 'agents', 'skills']) {
      fs.cpSync(path.join(getCorpusPlugin(), kind), path.join(project, '.claude', kind), { recursive: true });
    }
  };
  const rulesync = path.join(REPO, 'bench/peers/node_modules/.bin/rulesync');
  const repository = getTemporaryPath('repository');
  fs.cpSync(getCorpusPlugin(), repository, { recursive: true });
  runProcess(process.execPath, [CLI, 'build', repository, '--to', 'codebuddy,codex,opencode']);
  await compareJobs('Command line, one plugin', 41, [
    emptyNode,
    {
      name: 'rulesync',
      prepare: prepareProject,
      run: () =>
        runProcess(rulesync, ['convert', '--from', 'claudecode', '--to', 'opencode', '-f', '*'], { cwd: project }),
    },
    ...createCommonJobs(getCorpusPlugin(), NODE, { [NODE]: undefined, rulesync: 0.17 }),
    createPlugportJob('build --check', ['build', repository, '--check'], { [NODE]: 3 }),
    createPlugportJob('migrate', ['migrate', getCorpusProject(), '--name', 'team', '-o', out], { [NODE]: undefined }),
  ]);
}

export async function benchmarkMarketplace(): Promise<void> {
  await compareJobs('Command line, wshobson/agents', 21, [
    { name: 'cp -r', prepare: resetOutput, run: () => runProcess('cp', ['-r', getCorpusMarketplace(), out]) },
    ...createCommonJobs(getCorpusMarketplace(), 'cp -r', { 'cp -r': 4 }),
  ]);
}

const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

export async function benchmarkScaling(): Promise<void> {
  const jobs: Record<string, (source: string) => string[]> = {
    // These two targets stand for the two emitters.
    ...Object.fromEntries(
      ['opencode', 'codex'].map((to) => [
        `convert --to ${to}`,
        (source: string) => [CLI, 'convert', source, '--to', to, '-o', out, '--allow-unsafe'],
      ]),
    ),
    validate: (source) => [CLI, 'validate', source],
    inspect: (source) => [CLI, 'inspect', source],
    install: (source) => [CLI, 'install', source, '--trust'],
    'runtime load': (source) => [
      '-e',
      'import(process.argv[1]).then((library) => library.createRuntime({ plugins: [process.argv[2]] }))',
      path.join(REPO, 'dist/lib/runtime.js'),
      source,
    ],
  };
  const sources = [1000, 10_000].map(generateMarketplace);
  const rows = Object.entries(jobs).map(([name, argsFor]) => {
    const [small, large] = sources.map((source) => {
      resetOutput();
      const start = performance.now();
      const stderr = runProcess(process.execPath, ['--import', REPORT_MEMORY, ...argsFor(source)], { env });
      return { ms: performance.now() - start, megabytes: Math.round(Number(/peak (\d+)/.exec(stderr)?.[1]) / 1024) };
    });
    if (!small || !large) throw new Error('Two sizes are measured.');
    return [
      name,
      formatDuration(small.ms),
      formatDuration(large.ms),
      `${(large.ms / small.ms).toFixed(1)}x`,
      `${large.megabytes} MB`,
    ];
  });
  printTable(
    'Generated marketplaces (one run)',
    ['Job', '1,000 plugins', '10,000 plugins', 'Growth', 'Peak memory'],
    rows,
  );
}
