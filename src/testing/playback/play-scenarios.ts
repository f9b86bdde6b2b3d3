// Plays scenarios that share one host start, in a temporary environment.
import fs from 'node:fs';
import path from 'node:path';
import type { HostEnvironment } from '../../formats/driver-environment.ts';
import type { InstalledPlugin, Installation } from '../../formats/driver.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { listAllHooks } from '../../ir/inventory.ts';
import { runWithTimeout } from '../../runtime/signals.ts';
import { createEnvironment } from '../environment/environment.ts';
import type { HostPlugin, TestHost } from '../host-plugin.ts';
import { getHostSettings, hasVersionedSettings, type Scenario } from '../scenarios/scenario.ts';
import { playTurn, type PlaybackContext } from './play-turn.ts';
import { readProjectFiles } from './project-files.ts';
import { createRecorder, type Recorder, type StateRecord, type TurnRecord } from './record-turn.ts';

/** A process that a turn started and that runs for longer is taken for a server. */
const BACKGROUND_HOOK_TIMEOUT_MS = 10_000;

export interface ScenarioRecord {
  turns: (TurnRecord & { state: StateRecord })[];
  state: StateRecord;
  /** Project paths that were not recorded, since the host writes to them. */
  hostPaths: readonly string[];
}

export type ScenarioOutcome = { record: ScenarioRecord } | { skipReason: string } | { error: string };

export interface PlaybackResult {
  outcomes: Map<Scenario, ScenarioOutcome>;
  /** The output of the host and all that the model received. */
  log: string;
}

export interface PlaybackOptions {
  /** The limit for the start of the host, and for each turn. */
  timeoutMs: number;
  signal?: AbortSignal;
  onScenario?: (scenario: Scenario) => void;
}

/** The plugin's code may write to its own directory, so no two runs share one. */
function copyInstallation({ plugins, repository }: Installation, { root }: HostEnvironment): Installation {
  const copyDirectory = (directory: string, name: string): string => {
    fs.cpSync(directory, path.join(root, name), { recursive: true, verbatimSymlinks: true });
    return path.join(root, name);
  };
  if (repository !== undefined) return { plugins, repository: copyDirectory(repository, 'repository') };
  const copies = plugins.map((plugin) => ({
    ...plugin,
    directory: copyDirectory(plugin.directory, `plugins/${plugin.name}`),
  }));
  return { plugins: copies as [InstalledPlugin] };
}

async function readVersion(environment: HostEnvironment): Promise<string | undefined> {
  return /\d+\.\d+\.\d+\S*/.exec((await environment.runCli(['--version'])).stdout)?.[0];
}

async function prepareProject(scenario: Scenario, host: TestHost, environment: HostEnvironment): Promise<void> {
  environment.writeFiles({ ...scenario.files, ...getHostSettings(scenario, host.format, host.version).files });
  if (scenario.setup === undefined) return;
  const { code, stderr } = await environment.spawn(['-ec', scenario.setup], '/bin/sh').finish();
  if (code !== 0) throw new Error(`\`setup\` exited with ${code}. ${stderr.trim()}`);
}

/** Runs `action`, and then waits for the processes that it left running. */
async function waitForBackgroundHooks<Result>(
  environment: HostEnvironment,
  action: () => Promise<Result>,
): Promise<Result> {
  const earlierIds = environment.listProcessIds();
  const result = await action();
  const deadline = Date.now() + BACKGROUND_HOOK_TIMEOUT_MS;
  await environment.waitUntil(
    'background hooks',
    () => Date.now() > deadline || environment.listProcessIds().every((id) => earlierIds.includes(id)),
  );
  return result;
}

function formatLog(environment: HostEnvironment): string {
  const loggedTexts = new Set<string>();
  const requests = environment.model.requests.map(({ tools, messages }, index) => {
    const texts = [`tools: ${tools.join(' ')}`, ...messages.map(({ role, text }) => `[${role}] ${text}`)];
    const newTexts = texts.filter((text) => !loggedTexts.has(text) && loggedTexts.add(text));
    return `--- model request ${index + 1}, without the text of earlier requests\n${newTexts.join('\n')}\n`;
  });
  return [...requests, environment.getLog()].join('\n');
}

/** A host that fails or times out gives an `error` outcome. Only an abort of `options.signal` rejects. */
export async function playScenarios(
  scenarios: readonly Scenario[],
  host: TestHost,
  plugin: HostPlugin,
  options: PlaybackOptions,
): Promise<PlaybackResult> {
  const { driver, format } = host;
  const environment = await createEnvironment(driver, { command: [host.program], env: scenarios[0]?.env });
  const outcomes = new Map<Scenario, ScenarioOutcome>();
  const hasBackgroundHooks = listAllHooks(plugin.source).some(({ background }) => background);
  let started: { context: PlaybackContext; recorder: Recorder } | undefined;

  async function runStage<Result>(description: string, action: () => Promise<Result>): Promise<Result> {
    return runWithTimeout(options.timeoutMs, options.signal, action).catch((error: unknown) => {
      throw new Error(`${description} failed: ${getErrorMessage(error).trim()}`, { cause: error });
    });
  }

  async function startHost(): Promise<NonNullable<typeof started>> {
    const session = await driver.startSession(environment, copyInstallation(plugin.installation, environment));
    host.version ??= session.version;
    // Otherwise `git status` would list the plugin on the hosts that install it in the project.
    environment.writeFiles({ '.git/info/exclude': (session.hostPaths ?? []).map((name) => `/${name}\n`).join('') });
    const { root, home, project: projectDir, model } = environment;
    const directories = { root, home, projectDir, pluginRoot: session.pluginRoot, pluginData: session.pluginData };
    const context = { session, model, plugin, directories };
    return { context, recorder: createRecorder(environment, context) };
  }

  async function playScenario(scenario: Scenario): Promise<ScenarioOutcome> {
    if (hasVersionedSettings(scenario, format))
      host.version ??= await runStage('--version', () => readVersion(environment));
    const skipReason = scenario.generated?.skipReason ?? getHostSettings(scenario, format, host.version).skip;
    if (skipReason !== undefined) return { skipReason };
    await runStage('Preparing the project', () => prepareProject(scenario, host, environment));
    // Some hosts run their start-up hooks before the first prompt, and others with it.
    const baseline = readProjectFiles(environment.project, started?.context.session.hostPaths);
    const { context, recorder } = (started ??= await runStage('Starting the host', startHost));
    recorder.setBaseline(baseline);
    const turns: ScenarioRecord['turns'] = [];
    for (const [index, turn] of scenario.turns.entries()) {
      await runStage(`Turn ${index + 1}`, async () => {
        const play = (): ReturnType<typeof playTurn> => playTurn(turn, context);
        const played = await (hasBackgroundHooks ? waitForBackgroundHooks(environment, play) : play());
        // The same holds for the hooks that follow compaction or a restart.
        const defersEffects = Boolean(turn.compact ?? turn.resume) && index < scenario.turns.length - 1;
        const record = recorder.recordTurn(turn, played, defersEffects);
        turns.push({ ...record, state: await recorder.recordState(turn.expect) });
      });
    }
    const state = await runStage('Listing the components', () => recorder.recordState(scenario.expect));
    host.version ??= context.session.version ?? (await runStage('--version', () => readVersion(environment)));
    return { record: { turns, state, hostPaths: context.session.hostPaths ?? [] } };
  }

  try {
    let failedScenario: Scenario | undefined;
    for (const scenario of scenarios) {
      options.onScenario?.(scenario);
      const outcome = failedScenario
        ? { skipReason: `It continues "${failedScenario.name}", which did not finish.` }
        : await playScenario(scenario).catch((error: unknown) => ({ error: getErrorMessage(error) }));
      options.signal?.throwIfAborted();
      if ('error' in outcome) failedScenario = scenario;
      outcomes.set(scenario, outcome);
    }
    return { outcomes, log: formatLog(environment) };
  } finally {
    await environment.stop();
  }
}
