import fs from 'node:fs';
import path from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import type { Format } from '../../src/ir/format.ts';
import { testPlugin, type TestOptions } from '../../src/testing/index.ts';
import type { ScenarioDocument } from '../../src/testing/scenarios/schema.ts';
import { listPinnedHosts, PROGRAM_NAMES } from '../support/hosts.ts';

const FIXTURE_DIRECTORY = path.join(import.meta.dirname, '../../fixtures');

/** The fixtures over which the files of each sample are copied. Other samples are complete plugins. */
const BASE_FIXTURES: Record<string, string[]> = {
  'from-codebuddy': ['plugins/codebuddy'],
  'from-codex': ['plugins/codex'],
  'from-copilot': ['plugins/copilot'],
  'from-cursor': ['plugins/cursor'],
  'from-gemini': ['plugins/gemini'],
  'from-neo': ['plugins/neo'],
  'from-opencode': ['plugins/opencode', 'opencode-project'],
  'from-qwen': ['plugins/qwen'],
  'from-zcode': ['plugins/zcode'],
};

/** The samples that test the targets' behaviors. The others test how a source format is read, and need fewer targets. */
const TARGET_SAMPLES = ['components', 'hooks', 'from-qwen'];

/** Claude Code, OpenCode and Codex stand for the shim, the bridge and a host with few components. */
function selectPrograms(sample: string) {
  if (process.env.PLUGPORT_ALL_HOSTS || TARGET_SAMPLES.includes(sample)) return PROGRAM_NAMES;
  const isSourceHost = (name: string) => name.startsWith(sample.replace('from-', ''));
  return PROGRAM_NAMES.filter((name) => isSourceHost(name) || ['claude', 'opencode2', 'codex'].includes(name));
}

export function listSamples() {
  return fs
    .globSync('*/scenarios', { cwd: import.meta.dirname })
    .map(path.dirname)
    .sort();
}

/** Joins the scenario files of `sample`, in name order, into one conversation, so that each host starts once. */
function joinScenarios(sample: string): ScenarioDocument[] {
  const files = fs.globSync(path.join(import.meta.dirname, sample, 'scenarios/*.plugport.yaml')).sort();
  const scenarios: ScenarioDocument[] = files.flatMap((file) =>
    parseAllDocuments(fs.readFileSync(file, 'utf8')).map((document) => {
      if (document.errors[0]) throw new Error(`${file}: ${document.errors[0].message}`);
      return document.toJS();
    }),
  );
  const env = Object.assign({}, ...scenarios.map((scenario) => scenario.env));
  return scenarios.map((scenario, index) => ({ ...scenario, continue: index > 0, env: index > 0 ? undefined : env }));
}

/** Assembles `sample` in `directory`, and runs its scenarios on the pinned hosts. */
export async function runSample(sample: string, directory: string, options: TestOptions = {}) {
  const pluginDirectory = path.join(directory, sample);
  const fixtures = (BASE_FIXTURES[sample] ?? []).map((name) => path.join(FIXTURE_DIRECTORY, name));
  for (const source of [...fixtures, path.join(import.meta.dirname, sample)])
    fs.cpSync(source, pluginDirectory, { recursive: true });
  const scenarios = joinScenarios(sample);
  const scenarioFile = path.join(directory, 'joined.plugport.yaml');
  fs.writeFileSync(scenarioFile, scenarios.map((scenario) => stringify(scenario)).join('---\n'));
  const hosts = listPinnedHosts(selectPrograms(sample));
  const result = await testPlugin(pluginDirectory, {
    scenarios: [scenarioFile],
    to: Object.keys(hosts) as Format[],
    hosts,
    // A port that permits more is tested too. It passes only where its scenario lists `unsafe-allowed`.
    allowUnsafe: true,
    trust: true,
    ...options,
  });
  return { ...result, scenarios };
}
