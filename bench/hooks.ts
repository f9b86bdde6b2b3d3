import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { SHIM_SCRIPT } from '../src/formats/shim-files.ts';
import { convert, linkOpenCode } from '../src/index.ts';
import { createRuntime, type HookEvent } from '../src/runtime.ts';
import { OPENCODE_VERSIONS, startOpenCode } from '../test/support/hosts.ts';
import { removeDirectories, generateMarketplace, GUARD_REASON, getTemporaryPath } from './inputs.ts';
import { compareJobs, runProcess, type Job } from './measure.ts';

const getGuardedPlugin = (): string => path.join(generateMarketplace(1), 'plugins/plugin-0');
const getGuardCommand = (): string[] => ['-c', `sh "${getGuardedPlugin()}/hooks/guard.sh"`];

export async function benchmarkDispatch(): Promise<void> {
  // Only generated plugins may be loaded here: the hooks of installed ones must never run.
  const home = getTemporaryPath('dispatch');
  const [one, hundred] = await Promise.all(
    [1, 100].map((size) => createRuntime({ plugins: [generateMarketplace(size)], home, store: false })),
  );
  const createEvent = (id: 'write' | 'read'): HookEvent => ({
    name: 'PreToolUse',
    sessionId: 'bench',
    call: { tool: { type: 'builtin', id }, input: { file_path: '/a' } },
  });
  if ((await one?.dispatch(createEvent('write')))?.ran !== 1) throw new Error('The hook did not run.');
  const command = getGuardCommand();
  await compareJobs('Dispatch in process', 301, [
    { name: 'bare spawn', run: () => once(spawn('/bin/sh', command), 'close') },
    { name: 'one hook matches', run: () => one?.dispatch(createEvent('write')), against: { 'bare spawn': 1.2 } },
  ]);
  await compareJobs('Dispatch with no match; the target is 50 µs', 10_001, [
    { name: '1 plugin', run: () => one?.dispatch(createEvent('read')) },
    { name: '100 plugins', run: () => hundred?.dispatch(createEvent('read')) },
  ]);
}

export async function benchmarkShim(): Promise<void> {
  const out = getTemporaryPath('shimmed');
  await convert(getGuardedPlugin(), { to: 'codex', out, allowUnsafe: true });
  const patch = '*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch';
  const call = {
    hook_event_name: 'PreToolUse',
    session_id: 'bench',
    cwd: out,
    tool_name: 'apply_patch',
    tool_input: { command: patch },
  };
  const [input, env] = [JSON.stringify(call), { ...process.env, PLUGIN_DATA: getTemporaryPath('data') }];
  const runShim = (extraEnv = {}): Buffer =>
    execFileSync(process.execPath, [path.join(out, SHIM_SCRIPT), '1'], { input, env: { ...env, ...extraEnv } });
  if (!runShim().includes(GUARD_REASON)) throw new Error('The hook did not run.');
  const floor = 'empty Node, then the hook';
  const command = getGuardCommand();
  const onlySpawn = ['-e', 'require("child_process").spawn("/bin/sh", process.argv.slice(1))', '--', ...command];
  await compareJobs('A hook through the shim', 51, [
    { name: floor, run: () => [runProcess(process.execPath, ['-e', '0']), runProcess('/bin/sh', command)] },
    { name: 'Node that only spawns the hook', run: () => runProcess(process.execPath, onlySpawn) },
    { name: 'shim', run: runShim, against: { [floor]: 1.3, 'Node that only spawns the hook': undefined } },
    {
      name: 'shim without its code cache',
      run: () => runShim({ NODE_DISABLE_COMPILE_CACHE: '1' }),
      against: { [floor]: undefined },
    },
  ]);
}

/** The state after OpenCode 1's first start, which installs its SDK into each configuration directory. */
const SDK_INSTALLED = Object.fromEntries(
  ['~/.config/opencode', '.opencode'].flatMap((directory): [string, string | object][] => [
    [`${directory}/node_modules/.keep`, ''],
    [`${directory}/package-lock.json`, { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } }],
  ]),
);

/** From starting the server to its first list of commands, which waits for plugins. */
export async function benchmarkBridge(): Promise<void> {
  const source = generateMarketplace(100);
  for (const version of OPENCODE_VERSIONS) {
    const hosts = await Promise.all([0, 1, 2, 3, 4].map(() => startOpenCode(version, { files: SDK_INSTALLED })));
    const [empty, trivial, filesOnly, converted, linked] = hosts;
    if (!empty || !trivial || !filesOnly || !converted || !linked) throw new Error('Five hosts are started.');
    trivial.writeFiles({
      '.opencode/plugins/empty.ts': "export default { id: 'empty', server: async () => ({}), setup() {} };",
    });
    for (const { project } of [filesOnly, converted]) await convert(source, { to: 'opencode', out: project });
    removeDirectories(path.join(filesOnly.project, '.opencode/plugins'));
    await linkOpenCode({ folders: [source], scope: 'project', project: linked.project });
    const createStartupJob = (name: string, host: typeof empty, against?: Job['against']): Job => ({
      name,
      against,
      prepare: () => Promise.all(hosts.map((each) => each.stopServer())),
      run: () => host.listNames('command'),
    });
    const floors = { 'no plugin': 1.1, 'one empty plugin': undefined };
    await compareJobs(`OpenCode ${version} starting`, 41, [
      createStartupJob('no plugin', empty),
      createStartupJob('one empty plugin', trivial),
      createStartupJob('their files without the bridge', filesOnly),
      createStartupJob('100 converted plugins', converted, { ...floors, 'their files without the bridge': undefined }),
      createStartupJob('100 linked plugins', linked, floors),
    ]);
    await Promise.all(hosts.map((host) => host.stop()));
  }
}
