import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { CLI, getCorpusMarketplace, getTemporaryPath } from './inputs.ts';
import { compareJobs, runProcess } from './measure.ts';

const NODE = 'empty Node';
const PLUGIN_COUNT = 5;

/** A `sync` with nothing to do, for five plugins of a git repository that are installed for OpenCode. */
export async function benchmarkSync(): Promise<void> {
  const [remote, project] = [getTemporaryPath('sync-remote'), getTemporaryPath('sync-project')];
  fs.cpSync(getCorpusMarketplace(), remote, { recursive: true, filter: (file) => path.basename(file) !== '.git' });
  const identity = ['-c', 'user.name=plugport', '-c', 'user.email=plugport@example.invalid'];
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Add'], ['init', project]]) {
    execFileSync('git', [...identity, ...args], { cwd: remote, stdio: 'ignore' });
  }
  const names = fs.readdirSync(path.join(remote, 'plugins')).sort().slice(0, PLUGIN_COUNT);
  const plugins = Object.fromEntries(names.map((name) => [name, pathToFileURL(remote).href]));
  fs.writeFileSync(path.join(project, 'plugport.config.json'), JSON.stringify({ hosts: ['opencode'], plugins }));
  const options = { cwd: project, env: { ...process.env, PLUGPORT_HOME: getTemporaryPath('sync-store') } };
  execFileSync(process.execPath, [CLI, 'sync', '--to', 'opencode', '--trust'], { ...options, stdio: 'pipe' });
  await compareJobs(`Sync, ${PLUGIN_COUNT} plugins`, 41, [
    { name: NODE, run: () => runProcess(process.execPath, ['-e', '0']) },
    {
      name: 'sync with nothing to do',
      against: { [NODE]: 3 },
      run: () => runProcess(process.execPath, [CLI, 'sync'], options),
    },
  ]);
}
