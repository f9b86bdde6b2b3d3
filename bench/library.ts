import { convert, install, migrate, readPlugins, validate } from '../src/index.ts';
import { createRuntime } from '../src/runtime.ts';
import {
  removeDirectories,
  getCorpusPlugin,
  getCorpusMarketplace,
  getCorpusProject,
  getTemporaryPath,
} from './inputs.ts';
import { compareJobs, type Job } from './measure.ts';

export async function benchmarkLibrary(): Promise<void> {
  const [out, home] = [getTemporaryPath('out'), getTemporaryPath('store')];
  const createJob = (name: string, run: Job['run']): Job => ({
    name,
    run,
    prepare: () => removeDirectories(out, home),
  });
  const createJobs = (label: string, source: string): Job[] => [
    createJob(`readPlugins, ${label}`, () => readPlugins(source)),
    createJob(`convert to OpenCode, ${label}`, () => convert(source, { to: 'opencode', out })),
    createJob(`validate, ${label}`, () => validate([source])),
    createJob(`install, ${label}`, () => install(source, { home, trust: true })),
    createJob(`createRuntime, ${label}`, async () => (await createRuntime({ plugins: [source], home })).close()),
  ];
  await compareJobs('Library, in a running process', 11, [
    ...createJobs('one plugin', getCorpusPlugin()),
    ...createJobs('wshobson/agents', getCorpusMarketplace()),
    createJob('migrate, one project', () => migrate(getCorpusProject(), { name: 'team', out })),
  ]);
}
