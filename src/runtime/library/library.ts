import { createFileLocation } from '../../ir/constructors.ts';
import { nameUnknown } from '../../diagnostics/codes/runtime.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { JsonObject } from '../../ir/types.ts';
import { getRuleSkills } from '../../polyfills/rule-skills.ts';
import { redactSecrets as redactFor, type PluginContext } from '../context.ts';
import { createHookEngine } from '../hooks/engine.ts';
import type { HookEvent, HookHost, Verdict } from '../hooks/types.ts';
import { mergeVerdicts } from '../hooks/verdict.ts';
import { mapStrings } from '../json-strings.ts';
import { createLaunch } from '../launch.ts';
import { withdrawSensitiveVariables } from '../option-variables.ts';
import { renderPrompt } from '../prompts/expand.ts';
import { resolveLoadOrder, type LoadRules } from './load-order.ts';
import { activateComponent, expandInstruction, createExpansion } from './components.ts';
import { collectContributions } from './contributions.ts';
import { validateEvent } from './events.ts';
import { callTool, resolveToolName, listServerTools } from './mcp-tools.ts';
import type { ModuleRequest } from './module-runner.ts';
import { mountPlugin, type Mount } from './mounts.ts';
import { createLiveRegistry } from './registry.ts';
import type { Candidate, Entry, LibraryOptions, PluginStatus, Runtime } from './types.ts';

export interface LoadResult {
  candidates: Candidate[];
  diagnostics: Diagnostic[];
}

/** Supplies the library's plugins. */
export interface Loader {
  projectDir: string;
  /** Never rejects. */
  load(): Promise<LoadResult>;
  /** Releases the resources of `loaded` after its plugins have stopped. */
  release(loaded: LoadResult): void;
}

export async function createLibrary(loader: Loader, options: LibraryOptions): Promise<Runtime> {
  const host = options.host ?? {};
  const enabledFlags = new Map(Object.entries(options.enabled ?? {}));
  const rules: LoadRules = { getEnabledFlag: (key) => enabledFlags.get(key) };
  const engine = createHookEngine({ ...host, callMcpTool, runModule });
  const teardowns = new Set<Promise<void>>();
  let loaded: LoadResult = { candidates: [], diagnostics: [] };
  let mounts = new Map<string, Mount>();
  // By plugin id. Kept after unloading, because a secret may remain in logs and in the results of pending calls.
  const secretContexts = new Map<string, PluginContext>();
  let loadOrder = resolveLoadOrder(loaded.candidates, rules);
  let contributions = collectContributions([]);
  let queue = Promise.resolve();
  let closed = false;

  /** Mounts and unmounts plugins to match the enabled flags. A plugin that stays active is not remounted. */
  async function syncMounts(): Promise<void> {
    loadOrder = resolveLoadOrder(loaded.candidates, rules);
    contributions = collectContributions(loadOrder.active);
    const activeSet = new Set(loadOrder.active);
    const old = mounts;
    for (const removed of [...old.values()].filter(({ candidate }) => !activeSet.has(candidate))) {
      const teardown = removed.unmount().then(() => void teardowns.delete(teardown));
      teardowns.add(teardown);
    }
    mounts = new Map();
    let reordering = false;
    for (const candidate of loadOrder.active) {
      const kept = old.get(candidate.id);
      const current = kept?.candidate === candidate ? kept : mountPlugin(candidate, loader.projectDir, engine, options);
      if ((reordering ||= current !== kept)) current.reregisterHooks();
      mounts.set(candidate.id, current);
      if (candidate.plugin.options.some(({ sensitive }) => sensitive))
        secretContexts.set(candidate.id, current.context);
    }
    await Promise.all(teardowns);
  }

  async function replacePlugins(next: LoadResult): Promise<void> {
    const previous = loaded;
    loaded = next;
    // Includes disabled plugins, because the agent's shell inherits `process.env`.
    if ((options.env ?? process.env) === process.env)
      for (const { plugin } of next.candidates) withdrawSensitiveVariables(plugin);
    await syncMounts();
    loader.release(previous);
  }

  async function loadPlugins(): Promise<void> {
    if (closed) return;
    const next = await loader.load();
    if (next.candidates.some(({ plugin }) => plugin.dependencies.some(({ version }) => version))) {
      rules.satisfies = (await import('../versions.ts')).satisfiesRange;
    }
    return closed ? loader.release(next) : replacePlugins(next);
  }

  async function closeRuntime(): Promise<void> {
    closed = true;
    await Promise.all([replacePlugins({ candidates: [], diagnostics: [] }), queue]);
  }

  async function setEnabled(key: string, isEnabled: boolean): Promise<void> {
    const matches = loaded.candidates.filter(({ id, plugin }) => id === key || plugin.name === key);
    if (matches.length === 0) {
      const known = loaded.candidates.flatMap(({ id, plugin }) => [id, plugin.name]);
      throw new Refusal(
        nameUnknown(createFileLocation('.'), { kind: 'plugin', name: key, suggestion: findClosestName(key, known) }),
      );
    }
    for (const name of [key, ...matches.map(({ id }) => id)]) enabledFlags.set(name, isEnabled);
    await syncMounts();
  }

  function getMount({ name, plugin, definition }: Entry<object>): Mount {
    const pluginMount = mounts.get(plugin);
    // An entry from before a reload must not run against the new plugin's state.
    const current = pluginMount?.candidate.plugin;
    const isCurrent = Object.values(current ? { ...current, ruleSkills: getRuleSkills(current) } : {}).some(
      (components: unknown) => Array.isArray(components) && components.includes(definition),
    );
    if (pluginMount && isCurrent) return pluginMount;
    throw new Refusal(nameUnknown(createFileLocation('.'), { kind: 'loaded component', name }));
  }

  function redact(text: string): string {
    return [...secretContexts.values()].reduce((rest, context) => redactFor(rest, context), text);
  }

  function isDeclaredEvent(name: string): boolean {
    return loaded.candidates.some(({ plugin }) =>
      [plugin, ...plugin.commands, ...plugin.skills, ...plugin.agents].some(({ hooks }) =>
        hooks.some(({ event }) => event === name),
      ),
    );
  }

  async function runModule(request: ModuleRequest): Promise<Verdict> {
    const owner = [...mounts.values()].find(({ context }) => context === request.plugin);
    return owner ? owner.runModule(request) : {};
  }

  async function callMcpTool(request: Parameters<NonNullable<HookHost['callMcpTool']>>[0]): Promise<string> {
    const { plugin, server, tool: name, input, signal } = request;
    const { mcpServers } = contributions;
    const entry = mcpServers.find(`${plugin.name}:${server}`) ?? mcpServers.get(server.replace(/^plugin:/, ''));
    const call = { name, input: input as JsonObject, signal };
    const { text, isError } = await callTool(getMount(entry), entry.definition, call, redact);
    if (isError) throw new Error(text);
    return text;
  }

  const createStatus = ({ id, tier, plugin, root }: Candidate, state: PluginStatus['state']): PluginStatus => ({
    id,
    name: plugin.name,
    tier,
    state,
    root,
    definition: plugin,
  });

  await loadPlugins();
  return {
    get plugins() {
      const active = loadOrder.active.map((candidate) => createStatus(candidate, 'active'));
      return [...active, ...[...loadOrder.inactive].map(([candidate, state]) => createStatus(candidate, state))];
    },
    get diagnostics() {
      return [
        ...loaded.diagnostics,
        ...loadOrder.diagnostics,
        ...[...mounts.values()].flatMap((item) => item.getDiagnostics()),
      ];
    },
    commands: createLiveRegistry(() => contributions.commands),
    skills: createLiveRegistry(() => contributions.skills),
    agents: createLiveRegistry(() => contributions.agents),
    outputStyles: createLiveRegistry(() => contributions.outputStyles),
    rules: createLiveRegistry(() => contributions.rules),
    mcpServers: createLiveRegistry(() => contributions.mcpServers),
    lspServers: createLiveRegistry(() => contributions.lspServers),
    get hooks() {
      return contributions.hooks;
    },
    get binPaths() {
      return contributions.binPaths;
    },
    get settings() {
      return contributions.settings;
    },

    enable: (plugin) => setEnabled(plugin, true),
    disable: (plugin) => setEnabled(plugin, false),
    reload: () => (queue = queue.then(loadPlugins)),
    close: closeRuntime,
    [Symbol.asyncDispose]: closeRuntime,

    async expand(name, invocation = {}) {
      const entry = typeof name === 'string' ? contributions.instructions[invocation.by ?? 'user'].get(name) : name;
      const expanded = await expandInstruction(getMount(entry), entry, invocation, host);
      return { ...expanded, text: redact(expanded.text), entry };
    },
    render: (entry) =>
      redact(renderPrompt(entry.definition.prompt, createExpansion(getMount(entry), entry.definition))),
    activate: (entry, sessionId) => activateComponent(getMount(entry), entry.definition, sessionId, engine, host),

    async dispatch(typedEvent) {
      const event = typedEvent as HookEvent;
      validateEvent(event, isDeclaredEvent);
      if (closed && getEventTraits(event.name).canForbidCall) {
        return mergeVerdicts([{ decision: 'deny', reason: 'The plugin runtime is closed, so no guard can run.' }], 0);
      }
      const outcome = await engine.dispatch(event);
      if (outcome.ran === 0 || secretContexts.size === 0) return outcome;
      // One plugin's hook may print another's secret. `input` and `env` go to tools, which may need the real value.
      const { decision: _decision, input: _input, env: _env, ...visibleFields } = outcome;
      return { ...outcome, ...(mapStrings(visibleFields, redact) as JsonObject) };
    },
    settled: () => engine.waitForBackgroundHooks(),
    tool: (name, format = NEUTRAL_FORMAT) =>
      resolveToolName(
        name,
        format,
        loadOrder.active.map(({ plugin }) => plugin),
      ),

    async connect(name) {
      const entry = contributions.mcpServers.get(name);
      return getMount(entry).servers.connect(entry.definition);
    },
    async mcpTools() {
      const lists = contributions.mcpServers
        .list()
        .map((entry) => listServerTools(getMount(entry), entry.definition, redact));
      return (await Promise.all(lists)).flat();
    },
    launchOf(entry) {
      const { context, candidate, signal } = getMount(entry);
      return { ...createLaunch(entry.definition, context, candidate.plugin.format), signal };
    },
    redact,
  };
}
