import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkModuleHookSupport } from '../emitters/code/limitations.ts';
import { writeOutput } from '../files/writer.ts';
import { DEFAULT_DIALECT } from '../formats/registry.ts';
import { omitUnenforceable } from '../formats/unportable-restrictions.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { codeNeedsHost } from '../diagnostics/codes/opencode-sources.ts';
import { pluginLoadFailed } from '../diagnostics/codes/runtime.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { isGuard } from '../ir/inventory.ts';
import type { CodeUnit, Format, Plugin } from '../ir/types.ts';
import { addNameFooters } from '../polyfills/name-footer.ts';
import type { LoadResult, Loader } from '../runtime/library/library.ts';
import { MODULE_PROGRAM } from '../runtime/library/module-runner.ts';
import type { Candidate, Tier } from '../runtime/library/types.ts';
import { readBuiltinPlugin, type BuiltinPlugin } from './builtin-plugins.ts';
import { createEmitOptions } from '../convert/emit-options.ts';
import { readSource } from '../convert/read-source.ts';
import { attemptLoad, selectRunnablePlugins } from '../sources/runnable-plugins.ts';
import { mountBundles } from '../store/bundles.ts';
import { loadInstalledPlugins } from '../store/installed.ts';
import { getDataDirectory } from '../store/packages.ts';
import { getStoreHome } from '../store/state.ts';

/**
 * A project-relative path to a directory or an IR file, or in-memory IR. IR without a `root` is unpacked to a temporary
 * directory. The default tier is `project` for standalone configuration and `plugin` otherwise.
 */
export type PluginSource =
  | string
  | { path: string; from?: Format; tier?: Exclude<Tier, 'builtin'> }
  | { ir: Plugin; root?: string; tier?: Exclude<Tier, 'builtin'> };

export interface SourceOptions {
  /** The working directory of hooks and servers. Defaults to the current directory. */
  project?: string;
  /** Plugins to load without a trust check or a fetch. They override installed plugins of the same name. */
  plugins?: readonly PluginSource[];
  builtins?: readonly BuiltinPlugin[];
  /** If `false`, the plugins that `plugport install` added to the store are not loaded. */
  store?: boolean;
  /** The directory of the store and of plugin data. Defaults to `PLUGPORT_HOME`, then `~/.plugport`. */
  home?: string;
  /** The host whose tool names and memory file the agent has. A prompt that uses other names then gets a footer. */
  promptFormat?: Format;
}

const HOST = "plugport's runtime";

interface LoadState extends LoadResult {
  temporaryDirectories: string[];
}

export function createLoader(options: SourceOptions): Loader {
  const projectDir = path.resolve(options.project ?? '.');
  const home = getStoreHome(options);

  async function addCandidate(
    load: LoadState,
    input: Plugin,
    tier: Tier,
    overrides: Partial<Candidate>,
  ): Promise<void> {
    const { id = `${input.name}@${tier === 'plugin' ? 'inline' : tier}`, root: directory } = overrides;
    const hasCode = input.modules.length + input.tools.length > 0;
    const mounted = await mountBundles(omitUnenforceable(input, HOST, load.diagnostics), home, { host: HOST });
    load.diagnostics.push(...mounted.diagnostics);
    const enforceable = options.promptFormat ? addNameFooters(mounted.plugin, options.promptFormat) : mounted.plugin;
    const plugin = hasCode ? await prepareRuntimeCode(enforceable, load.diagnostics) : enforceable;
    // A reader may collect a plugin's files from several directories, so they may not all exist under its root.
    const isInPlace =
      directory !== undefined &&
      !hasCode &&
      (tier === 'builtin' || plugin.files.every((file) => fs.existsSync(path.join(directory, file.path))));
    const root = isInPlace ? directory : await unpackPlugin(load, plugin);
    load.candidates.push({ dataDir: getDataDirectory(home, id), ...overrides, id, tier, plugin, root });
  }

  async function addSource(load: LoadState, source: Exclude<PluginSource, string>): Promise<void> {
    const addPlugin = (plugin: Plugin, root?: string): Promise<void> => {
      const tier = source.tier ?? (plugin.layout === 'standalone' ? 'project' : 'plugin');
      return addCandidate(load, plugin, tier, {
        root: root === undefined ? undefined : path.resolve(projectDir, root),
      });
    };
    if ('ir' in source) {
      const { pluginSchema } = await import('../ir/plugin.ts');
      const [issue] = pluginSchema.omit({ files: true }).safeParse(source.ir).error?.issues ?? [];
      if (issue) throw new Error(`it is not IR (${issue.path.join('.')}: ${issue.message})`);
      return addPlugin(source.ir, source.root);
    }
    const file = path.resolve(projectDir, source.path);
    // An unset variable must not make the project's own hooks trusted.
    if (source.path === '') throw new Refusal(sourceMissing(createFileLocation('.'), { source: '' }));
    if (!fs.existsSync(file)) throw new Refusal(sourceMissing(createFileLocation(file), { source: file }));
    const readResult = await readSource(file, { from: source.from, skipPackaging: true });
    const { directory } = readResult;
    for (const { plugin } of selectRunnablePlugins(readResult, directory ?? '.', load.diagnostics)) {
      await attemptLoad(load.diagnostics, plugin.name, () =>
        addPlugin(plugin, directory && path.join(directory, plugin.root)),
      );
    }
  }

  async function addInstalledPlugins(load: LoadState): Promise<void> {
    for (const { id, plugin, diagnostics, ...install } of loadInstalledPlugins({ home, project: projectDir })) {
      for (const diagnostic of diagnostics) load.diagnostics.push(diagnostic);
      const overrides = { id, root: install.folder, dataDir: install.dataFolder, defaultEnabled: install.enabled };
      if (plugin) await attemptLoad(load.diagnostics, id, () => addCandidate(load, plugin, 'plugin', overrides));
    }
  }

  async function addBuiltinPlugin(load: LoadState, builtin: BuiltinPlugin): Promise<void> {
    if (builtin.isAvailable && !(await builtin.isAvailable())) return;
    const root = path.resolve(projectDir, builtin.root ?? '.');
    for (const { plugin } of selectRunnablePlugins(await readBuiltinPlugin(builtin), root, load.diagnostics)) {
      await addCandidate(load, plugin, 'builtin', { root });
    }
  }

  return {
    projectDir,
    async load() {
      const load: LoadState = { candidates: [], diagnostics: [], temporaryDirectories: [] };
      // No hook can start in a missing directory, and the spawn error would misleadingly name the shell.
      if (!fs.existsSync(projectDir)) {
        const missing = sourceMissing(createFileLocation(projectDir), { source: projectDir });
        load.diagnostics.push({ ...missing, hint: 'Hooks and servers run in `project`, so it has to exist.' });
      }
      // `flat` accepts a single string, which would otherwise be iterated by character, and `/` is a valid path.
      for (const input of [options.plugins ?? []].flat()) {
        const source = typeof input === 'object' && input ? input : { path: input };
        const name = 'ir' in source ? source.ir?.name : source.path;
        await attemptLoad(load.diagnostics, name, () => addSource(load, source));
      }
      if (options.store !== false) await attemptLoad(load.diagnostics, home, () => addInstalledPlugins(load));
      for (const builtin of options.builtins ?? [])
        await attemptLoad(load.diagnostics, builtin.name, () => addBuiltinPlugin(load, builtin));
      return load;
    },
    release({ temporaryDirectories = [] }: LoadResult & Partial<LoadState>) {
      for (const directory of temporaryDirectories) fs.rmSync(directory, { recursive: true, force: true });
    },
  };
}

async function unpackPlugin(load: LoadState, { name, format, files }: Plugin): Promise<string> {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'plugport-ir-')));
  load.temporaryDirectories.push(root);
  const [conflict] = (await writeOutput(root, [{ root: '', owners: [{ name, format, files }] }])).conflicts;
  if (conflict) throw new Refusal(conflict);
  return root;
}

/** Transpiles OpenCode modules and wraps custom tools in a server. Reports code that requires OpenCode itself. */
async function prepareRuntimeCode(input: Plugin, diagnostics: Diagnostic[]): Promise<Plugin> {
  // The runtime starts a module once and keeps its state, unlike a port, which starts a process for each hook.
  const omitStateRequirements = (module: CodeUnit): CodeUnit => ({
    ...module,
    needs: module.needs.filter(({ lasting }) => !lasting),
  });
  const plugin = { ...input, modules: input.modules.map(omitStateRequirements) };
  const { name, modules, tools } = plugin;
  for (const unit of [...modules, ...tools]) {
    for (const { what: requirement, place } of unit.needs) {
      diagnostics.push({ ...codeNeedsHost(place, { subject: `\`${unit.name}\``, requirement }), plugin: name });
    }
  }
  const unsupportedHooks = plugin.hooks.filter((hook) => checkModuleHookSupport(plugin, hook));
  const guard = unsupportedHooks.find(isGuard);
  if (guard)
    throw new Refusal(pluginLoadFailed(guard.place, { name, cause: 'it would run without one of its guards' }));
  const { compilePluginCode } = await import('../emitters/code/port-code.ts');
  const options = createEmitOptions([]);
  const runnable = await compilePluginCode(plugin, options, DEFAULT_DIALECT);
  const program = {
    path: MODULE_PROGRAM,
    content: options.readEmbeddedProgram('module-process.mjs'),
    role: 'asset' as const,
  };
  return {
    ...runnable,
    files: [...runnable.files, program],
    hooks: plugin.hooks.filter((hook) => !unsupportedHooks.includes(hook)),
  };
}
