import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { loadValidPlugins, collectPortDiagnostics, readSource } from '../convert/read-source.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { isScenarioFile } from '../formats/scenario-files.ts';
import { noPlugin, pluginUnknown } from '../diagnostics/codes/reading.ts';
import {
  hostUnavailable,
  nothingToTest,
  scenarioInvalid,
  sourceHostUnavailable,
  testNotTrusted,
} from '../diagnostics/codes/testing.ts';
import { collectRefusal, hasErrors, deduplicateDiagnostics, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { resolveTargets, type Targets } from '../ir/format.ts';
import type { Program } from '../ir/programs.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { checkBuiltRepository } from './built-repository.ts';
import { findHosts, listDrivableFormats } from './find-hosts.ts';
import { getHostTitle } from './host-plugin.ts';
import type { PluginReadings } from './prepare-plugin.ts';
import type { ScenarioResult, TestResult } from './results.ts';
import { runPlugin, type PluginRun, type RunOptions } from './run-plugin.ts';
import { loadScenarios } from './scenarios/load.ts';
import { listCalls, type Scenario } from './scenarios/scenario.ts';
import { readConfiguredModels } from '../convert/configured-models.ts';

const DEFAULT_TIMEOUT_MS = 120_000;

/** A plugin whose code a test would run. */
export interface TestReview {
  plugin: Plugin;
  /** The commands that its scenarios run, in addition to the plugin's own programs. */
  scenarioPrograms: Program[];
}

export interface TestOptions {
  /** The hosts to run ports on. One that is named must be installed. The default is every host that has a driver. */
  to?: Targets;
  /** Overrides detection. */
  from?: Format;
  /** Only these plugins of a marketplace. */
  plugins?: readonly string[];
  /** The scenario files to run, in place of the plugin's own. */
  scenarios?: readonly string[];
  /** Runs the generated scenarios even if there are scenario files. */
  generated?: boolean;
  /** For each format, the paths of the programs to use in place of the one on PATH. */
  hosts?: Partial<Record<Format, string | readonly string[]>>;
  /** `true` agrees to everything. A function is asked once, before anything runs. The default is no. */
  trust?: boolean | ((reviews: TestReview[]) => boolean | Promise<boolean>);
  /** As for `convert`. */
  allowUnsafe?: boolean;
  models?: Readonly<Record<string, string>>;
  /** The limit for the start of a host, and for each turn. The default is two minutes. */
  timeoutMs?: number;
  /** The number of hosts that run at once. The default is the number of cores. */
  jobs?: number;
  /** Where the logs of failed scenarios go. The default is a new temporary directory. */
  logDirectory?: string;
  /** Stops every host, after which the test rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
}

function listScenarioPrograms(scenarios: readonly Scenario[]): Program[] {
  return scenarios.flatMap(({ name, setup, turns, generated, env = {} }) => {
    const calls = generated ? [] : turns.flatMap(({ model }) => listCalls(model));
    const commands = calls.flatMap(({ step }) => (step.tool === 'shell' ? step.input.command : []));
    const assignments = Object.entries(env).map(([key, value]) => `${key}=${value}`);
    return [...assignments, ...(setup === undefined ? [] : [setup]), ...commands].map((runs) => ({
      when: `scenario ${name}`,
      runs,
    }));
  });
}

/** `read`, and all plugins of the source that it depends on. */
function addDependencies(read: PluginReadResult, allReads: readonly PluginReadResult[]): PluginReadings {
  const reads = new Set([read]);
  for (const { plugin } of reads)
    for (const other of allReads)
      if (plugin.dependencies.some(({ name }) => name === other.plugin.name)) reads.add(other);
  return [...reads] as [PluginReadResult];
}

async function selectHosts(
  sourceFormat: Format,
  options: TestOptions,
  diagnostics: Diagnostic[],
): Promise<PluginRun['hosts']> {
  const formats = new Set([sourceFormat, ...(listRequiredFormats(options) ?? listDrivableFormats())]);
  const hosts = (
    await Promise.all([...formats].map((format) => findHosts(format, [options.hosts?.[format] ?? []].flat())))
  ).flat();
  const hasHost = hosts.some((host) => 'driver' in host);
  for (const [index, host] of hosts.entries()) {
    if (!('reason' in host)) continue;
    const isRequired =
      listRequiredFormats(options)?.includes(host.format) || options.hosts?.[host.format] !== undefined;
    if (isRequired) diagnostics.push(hostUnavailable(createFileLocation('.'), host));
    else if (index === 0 && hasHost) diagnostics.push(sourceHostUnavailable(createFileLocation('.'), host));
  }
  if (!hasHost && !hasErrors(diagnostics))
    diagnostics.push(
      hostUnavailable(createFileLocation('.'), {
        reason: 'No host is installed, so nothing can be tested.',
        hint: 'Install one, for example with `npm install --global opencode-ai`, or pass its path with --host FORMAT=PATH.',
      }),
    );
  return hosts;
}

function listRequiredFormats({ to }: TestOptions): readonly Format[] | undefined {
  return to === undefined || to === 'all' ? undefined : resolveTargets(to);
}

async function planRuns(source: string, options: TestOptions, diagnostics: Diagnostic[]): Promise<PluginRun[]> {
  if (isScenarioFile(source)) {
    const hint = `Pass the plugin's directory, and select this file with --scenario ${source}.`;
    diagnostics.push(noPlugin(createFileLocation(source), { hint }));
    return [];
  }
  const isLocal = fs.existsSync(source);
  // Without `plugins`, a local marketplace is read whole, so that the dependencies of the selected plugins are there.
  const reading = await readSource(source, {
    from: options.from,
    onProgress: options.onProgress,
    ...(!isLocal && { plugins: options.plugins }),
  });
  const allReads = loadValidPlugins(reading);
  const sourceDirectory = isLocal ? path.relative('.', reading.directory ?? path.dirname(source)) : '';
  const getName = ({ entry, plugin }: PluginReadResult): string => entry?.name ?? plugin.name;
  const isSelected = (read: PluginReadResult): boolean =>
    !options.plugins?.length || options.plugins.includes(getName(read));
  const known = reading.plugins.map(getName);
  const readErrors = collectPortDiagnostics({ ...reading, plugins: reading.plugins.filter(isSelected) }).filter(
    ({ severity }) => severity === 'error',
  );
  diagnostics.push(
    ...readErrors.map((error) =>
      isLocal && error.file !== source ? { ...error, file: path.join(sourceDirectory, error.file) } : error,
    ),
  );
  for (const name of known.length > 0 ? (options.plugins ?? []) : [])
    if (!known.includes(name)) diagnostics.push(pluginUnknown(createFileLocation('.'), { name, known }));
  const reads = allReads.filter(isSelected);
  const [scenarioFile] = options.scenarios ?? [];
  if (scenarioFile !== undefined && reads.length > 1)
    diagnostics.push(
      scenarioInvalid(createFileLocation(scenarioFile), {
        cause: `the source has ${reads.length} plugins.`,
        hint: 'Select one with --plugin.',
      }),
    );
  const repository =
    isLocal && !hasErrors(diagnostics) ? await checkBuiltRepository(reading.directory, diagnostics) : undefined;
  if (hasErrors(diagnostics)) return [];

  const scenariosByRead = new Map<PluginReadResult, Scenario[]>();
  for (const read of reads) scenariosByRead.set(read, await loadScenarios(read, sourceDirectory, options, diagnostics));
  if (hasErrors(diagnostics)) return [];
  const hostsByFormat = new Map<Format, Promise<PluginRun['hosts']>>();
  const runs: PluginRun[] = [];
  for (const [read, scenarios] of scenariosByRead) {
    if (scenarios.length === 0) continue;
    const hosts = await hostsByFormat.getOrInsertComputed(read.plugin.format, (format) =>
      selectHosts(format, options, diagnostics),
    );
    runs.push({ reads: addDependencies(read, allReads), scenarios, hosts, repository });
  }
  if (runs.length === 0) diagnostics.push(nothingToTest(createFileLocation('.')));
  return runs;
}

async function requestTrust(
  runs: readonly PluginRun[],
  { trust = false }: TestOptions,
  diagnostics: Diagnostic[],
): Promise<boolean> {
  const plugins = new Set(runs.flatMap(({ reads }) => reads.map(({ plugin }) => plugin)));
  const reviews = [...plugins].map((plugin) => ({
    plugin,
    scenarioPrograms: listScenarioPrograms(runs.find(({ reads }) => reads[0].plugin === plugin)?.scenarios ?? []),
  }));
  // A prompt's "n" is truthy.
  const answer: unknown = typeof trust === 'function' ? await trust(reviews) : trust;
  if (answer !== true)
    diagnostics.push(testNotTrusted(createFileLocation('.'), { names: [...plugins].map(({ name }) => name) }));
  return answer === true;
}

function createRunOptions(runs: readonly PluginRun[], options: TestOptions): RunOptions {
  const { allowUnsafe, models, signal, timeoutMs = DEFAULT_TIMEOUT_MS, jobs = os.availableParallelism() } = options;
  const totalCount = runs.reduce(
    (count, { scenarios, hosts }) => count + scenarios.length * hosts.filter((host) => 'driver' in host).length,
    0,
  );
  let [startedCount, logCount, logDirectory] = [0, 0, options.logDirectory];
  return {
    allowUnsafe,
    models,
    signal,
    timeoutMs,
    jobs,
    requiredFormats: listRequiredFormats(options) ?? [],
    onScenario: (scenario, host) =>
      options.onProgress?.(`[${++startedCount}/${totalCount}] ${getHostTitle(host)}: ${scenario.name}`),
    saveLog(name, log) {
      logDirectory ??= fs.mkdtempSync(path.join(os.tmpdir(), 'plugport-logs-'));
      const file = path.join(logDirectory, `${++logCount}-${name.replace(/[^\w-]/g, '_')}.log`);
      fs.mkdirSync(logDirectory, { recursive: true });
      fs.writeFileSync(file, log);
      return file;
    },
  };
}

export async function runTests(source: string, options: TestOptions): Promise<TestResult> {
  const diagnostics: Diagnostic[] = [];
  const results: ScenarioResult[] = [];
  const configuredModels = collectRefusal(diagnostics, () => readConfiguredModels('.', source));
  const runs = configuredModels ? await planRuns(source, options, diagnostics) : [];
  const hasHost = runs.some(({ hosts }) => hosts.some((host) => 'driver' in host));
  if (!hasHost || (await requestTrust(runs, options, diagnostics))) {
    const runOptions = { ...createRunOptions(runs, options), configuredModels };
    for (const run of runs) results.push(...(await runPlugin(run, runOptions)));
  }
  if (!hasErrors(diagnostics) && results.every(({ status }) => status === 'skipped'))
    diagnostics.push(nothingToTest(createFileLocation('.')));
  const ok = !hasErrors(diagnostics) && results.every(({ status }) => status !== 'failed');
  return { ok, results, diagnostics: deduplicateDiagnostics(diagnostics) };
}
