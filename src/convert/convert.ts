import fs from 'node:fs';
import path from 'node:path';
import type { EmitOptions, Emitter, Plan } from '../emitters/emitter.ts';
import { createPlanner, type Planner } from '../emitters/plan-plugin.ts';
import { loadEmitter } from '../emitters/registry.ts';
import { selectPlans } from '../emitters/select-plans.ts';
import { getReceiptFileName, type Changes, type Owner, type OwnerGroup } from '../files/changes.ts';
import { ContentSpool } from '../files/content-spool.ts';
import { checkPathPortability } from '../files/portable-paths.ts';
import { STATE_DIRECTORY } from '../files/receipts.ts';
import { writeOutput } from '../files/writer.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { applyRelocationRisks } from '../transforms/packaging/relocation-risks.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { outputDrift } from '../diagnostics/codes/files.ts';
import { portRemoved } from '../diagnostics/codes/marketplaces.ts';
import {
  collectAsyncRefusal,
  collectRefusal,
  hasErrors,
  deduplicateDiagnostics,
  type Diagnostic,
} from '../diagnostics/diagnostic.ts';
import { resolveTargets, type Targets } from '../ir/format.ts';
import { hasBehaviorDifference, type ComponentReport } from '../ir/plan.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';
import type { Format, Marketplace, MarketplaceEntry, Plugin } from '../ir/types.ts';
import { readConfiguredModels, type ConfiguredModels } from './configured-models.ts';
import { createSourceDirectoryPredicate, createOutputFilter, type Destination } from './destination.ts';
import { createEmitOptions, type PortOptions } from './emit-options.ts';
import { MAX_WHOLE_PLUGINS } from './plugin-outline.ts';
import {
  loadValidPlugins,
  collectPortDiagnostics,
  readSource,
  type ReadOptions,
  type LocatedReadResult,
} from './read-source.ts';
import { findStalePorts } from './stale-ports.ts';

/** The receipt owner of the marketplace manifest. */
const MANIFEST_OWNER = 'marketplace.json';

export interface ConvertOptions extends ReadOptions, PortOptions {
  to: Targets;
  /** The plugin's root, or the project directory for OpenCode. Multiple targets each use `<out>/<format>`. */
  out?: string;
  /** Plans and reports the conversion without writing files. */
  dryRun?: boolean;
  /** Reports each outdated output file as an error, without writing files. */
  check?: boolean;
  /** Sets `ok` to false if any component's fate is `partial` or `dropped`. */
  strict?: boolean;
  /** Names of plugins with `defaultEnabled: false` to write even for a target that will enable them. */
  enable?: readonly string[];
  /** Overwrites files that plugport does not own or that were edited. */
  force?: boolean;
}

export interface PluginReport {
  name: string;
  from: Format;
  to: Format;
  out: string;
  /** Whether the plugin was written to the output directory. */
  written: boolean;
  /** Set if the port is not written because of the plugin itself, and not because of `dryRun`, `check` or a conflict. */
  refused?: true;
  components: ComponentReport[];
}

export interface OutputReport {
  to: Format;
  /** The directory that contains the output files. */
  folder: string;
  written: boolean;
  /** The plugins that were written, or that only `dryRun`, `check` or a conflict prevented from being written. */
  plugins: string[];
  files: { added: string[]; changed: string[]; removed: string[] };
  /** Shell commands that try the output. A line that starts with `#` is a comment. */
  nextSteps: string[];
}

export interface ConvertResult {
  /** Whether the command would exit with 0. */
  ok: boolean;
  plugins: PluginReport[];
  outputs: OutputReport[];
  diagnostics: Diagnostic[];
}

/** Converts `source` and writes the output. Returns diagnostics for invalid input; throws only if a write fails. */
export async function convert(source: string, options: ConvertOptions): Promise<ConvertResult> {
  const diagnostics: Diagnostic[] = [];
  const configuredModels = collectRefusal(diagnostics, () => readConfiguredModels('.', source));
  if (!configuredModels) return { ok: false, plugins: [], outputs: [], diagnostics };
  const readOptions = { ...options, limitsMemory: true, maxWholePlugins: MAX_WHOLE_PLUGINS };
  return convertReadResult(await readSource(source, readOptions), { ...options, configuredModels });
}

/** The options that apply after the source has been read. */
type WriteOptions = Omit<ConvertOptions, 'include'> & { configuredModels?: ConfiguredModels };

export async function convertReadResult(readResult: LocatedReadResult, options: WriteOptions): Promise<ConvertResult> {
  const targets = resolveTargets(options.to);
  const sourceOptions = createEmitOptions(
    loadValidPlugins(readResult, options).map(({ plugin }) => plugin),
    options,
  );
  const result: ConvertResult = {
    ok: true,
    plugins: [],
    outputs: [],
    diagnostics: collectPortDiagnostics(readResult),
  };
  const planners = targets.length > 1 ? new WeakMap<Plugin, Planner>() : undefined;
  for (const to of readResult.plugins.length > 0 || readResult.marketplace ? targets : []) {
    const emitter = await loadEmitter(to);
    const emitOptions = { ...sourceOptions, models: { ...options.configuredModels?.[to], ...options.models } };
    const projectDirectory = emitter.getProjectDirectory?.(emitOptions);
    const name =
      readResult.marketplace?.name ?? (readResult.plugins.length > 1 ? 'plugins' : readResult.plugins[0]?.plugin.name);
    const defaultOutput = projectDirectory === undefined ? `${name?.replace(/[^\w.\u00a0-\uffff-]/g, '-')}-${to}` : '.';
    const out =
      options.out !== undefined && targets.length > 1 ? path.join(options.out, to) : (options.out ?? defaultOutput);
    const firstIndex = result.diagnostics.length;
    const spool = new ContentSpool();
    await collectAsyncRefusal(result.diagnostics, () =>
      convertToTarget(
        { to, emitter, emitOptions, out, projectDirectory, spool, planners },
        readResult,
        options,
        result,
      ),
    ).finally(() => spool.close());
    for (const diagnostic of result.diagnostics.splice(firstIndex))
      result.diagnostics.push({ ...diagnostic, target: to });
  }
  const hasDifferences = result.plugins.some(({ components }) => components.some(hasBehaviorDifference));
  const ok = !hasErrors(result.diagnostics) && !(options.strict && hasDifferences);
  return { ...result, ok, diagnostics: deduplicateDiagnostics(result.diagnostics) };
}

interface ConversionTarget extends Destination {
  to: Format;
  emitter: Emitter;
  emitOptions: EmitOptions;
  spool: ContentSpool;
  /** Shares the analysis of each plugin between several targets. */
  planners?: WeakMap<Plugin, Planner>;
}

interface AcceptedPort {
  report: PluginReport;
  root: string;
  owner: Owner;
  entry?: MarketplaceEntry;
  packageInstall?: Plan['packageInstall'];
}

async function convertToTarget(
  target: ConversionTarget,
  readResult: LocatedReadResult,
  options: WriteOptions,
  result: ConvertResult,
): Promise<void> {
  const { to, out, projectDirectory, emitter, emitOptions } = target;
  const accepted = await planPorts(target, readResult, options, result);
  const owners = accepted.map(({ owner }) => owner);
  const stale = findStalePorts(readResult, target, owners, Boolean(options.plugins?.length));
  const ports = [...accepted, ...stale];
  const groups: OwnerGroup[] =
    projectDirectory === undefined
      ? ports.map(({ root, owner }) => ({ root, owners: [owner] }))
      : [{ root: '', stateParent: projectDirectory, owners: ports.map(({ owner }) => owner) }];
  const marketplace = readResult.marketplace && buildOutputMarketplace(readResult.marketplace, accepted, out, options);
  const manifestPlan = marketplace?.entries.length ? emitter.planMarketplace?.(marketplace, emitOptions) : undefined;
  result.diagnostics.push(...(manifestPlan?.diagnostics ?? []));
  // If no entry remains, the marketplace manifest from a previous run must be removed.
  const hasOldManifest =
    marketplace &&
    projectDirectory === undefined &&
    fs.existsSync(path.join(out, STATE_DIRECTORY, getReceiptFileName(MANIFEST_OWNER)));
  if (manifestPlan?.files.length || (hasOldManifest && !options.plugins?.length))
    groups.push({ root: '', owners: [{ name: MANIFEST_OWNER, format: to, files: manifestPlan?.files ?? [] }] });
  else if (ports.length === 0) return;

  const isSourceDirectory =
    readResult.directory === undefined ? undefined : createSourceDirectoryPredicate(readResult.directory, target);
  const dryRun = options.dryRun === true || options.check === true;
  const changes = await writeOutput(out, groups, { force: options.force, dryRun, isSourceDirectory });
  const written = !dryRun && changes.conflicts.length === 0;
  for (const { report } of accepted) report.written = written;
  for (const diagnostic of changes.conflicts.concat(options.check ? reportOutputDrift(changes, out) : []))
    result.diagnostics.push(diagnostic);
  for (const {
    root,
    owner: { name },
    successor,
  } of changes.conflicts.length === 0 ? stale : []) {
    result.diagnostics.push({
      ...portRemoved(createFileLocation(path.join(out, projectDirectory ?? root)), { name, successor }),
      plugin: name,
    });
  }
  const plugins = owners.map(({ name }) => name);
  const listPaths = (kind: string): string[] =>
    changes.files.filter(({ change }) => change === kind).map((file) => file.path);
  const installSteps = accepted
    .flatMap(({ packageInstall }) => packageInstall ?? [])
    .map(({ command, directory }) => `(cd ${quoteShell(directory)} && ${command})`);
  result.outputs.push({
    to,
    folder: path.join(out, projectDirectory ?? ''),
    written,
    plugins,
    files: { added: listPaths('added'), changed: listPaths('changed'), removed: listPaths('removed') },
    nextSteps: written
      ? [
          ...installSteps,
          ...emitter.getNextSteps({ out, plugins, marketplace: manifestPlan?.name ?? marketplace?.name }, emitOptions),
        ]
      : [],
  });
}

/** Adds a report for every plugin to `result`, and returns the ports that may be written. */
async function planPorts(
  target: ConversionTarget,
  readResult: LocatedReadResult,
  options: WriteOptions,
  result: ConvertResult,
): Promise<AcceptedPort[]> {
  const { to, out, projectDirectory, emitOptions, spool, planners } = target;
  const hasPluginDirectories =
    projectDirectory === undefined && (readResult.marketplace !== undefined || readResult.plugins.length > 1);
  const excludeOutputFiles = createOutputFilter(readResult.directory, target);
  const getOutputDirectory = (name: string): string => (hasPluginDirectories ? path.join(out, 'plugins', name) : out);
  const planOptions = { ...emitOptions, getOutputDirectory };
  const planned: { read: PluginReadResult; plugin: Plugin; plan: Plan; report: PluginReport }[] = [];
  for (const [index, pluginResult] of readResult.plugins.entries()) {
    const { plugin, refused, from = plugin.format } = pluginResult;
    if (readResult.plugins.length > 1)
      options.onProgress?.(`[${index + 1}/${readResult.plugins.length}] ${plugin.name} to ${to}`);
    const { plugin: wholePlugin } = (await readResult.expandOutline?.(pluginResult)) ?? pluginResult;
    const source = refused ? undefined : excludeOutputFiles(wholePlugin);
    const planner = source === plugin ? planners?.getOrInsertComputed(plugin, createPlanner) : undefined;
    const plan = source && (await (planner ?? createPlanner(source))(to, planOptions));
    const directory = getOutputDirectory(plan?.name ?? plugin.name);
    const report: PluginReport = { name: plugin.name, from, to, out: directory, written: false, components: [] };
    if (!plan) report.refused = true;
    result.plugins.push(report);
    if (!plan) continue;
    const unportable = checkPathPortability(plan.files, directory).map((diagnostic) => ({
      ...diagnostic,
      plugin: plugin.name,
    }));
    const files = plan.files.map((file) => spool.storeFile(file));
    const diagnostics = [...plan.diagnostics, ...unportable];
    // A message may have a substring of a file's text, which keeps all of it in memory. A clone does not.
    const retained = pluginResult.isOutline ? structuredClone(diagnostics) : diagnostics;
    planned.push({ read: pluginResult, plugin, plan: { ...plan, files, diagnostics: retained }, report });
  }
  const accepted: AcceptedPort[] = [];
  for (const [{ read: pluginResult, plugin, plan, report }, decision] of selectPlans(planned, to, options.enable)) {
    report.components = applyRelocationRisks(decision.components, pluginResult);
    for (const diagnostic of decision.diagnostics) result.diagnostics.push(diagnostic);
    if (!decision.isWritten) {
      report.refused = true;
      continue;
    }
    const { name = plugin.name, files, packageInstall } = plan;
    const { entry } = pluginResult;
    const listing = entry && readResult.marketplace && { marketplace: readResult.marketplace.name, entry: entry.name };
    const root = hasPluginDirectories ? `plugins/${name}` : '';
    accepted.push({ report, root, entry, packageInstall, owner: { name, format: to, listing, files } });
  }
  return accepted;
}

/** Builds the output's marketplace from this run's ports, the ports of previous runs and the remote entries. */
function buildOutputMarketplace(
  marketplace: Marketplace,
  accepted: AcceptedPort[],
  out: string,
  { plugins, fetch }: WriteOptions,
): Marketplace {
  const names = new Map(accepted.map(({ entry, owner }) => [entry, owner.name]));
  const entries = marketplace.entries.flatMap((entry): MarketplaceEntry[] => {
    const wasWritten = (): boolean => fs.existsSync(path.join(out, 'plugins', entry.name, STATE_DIRECTORY));
    const name = names.get(entry) ?? (wasWritten() ? entry.name : undefined);
    if (name !== undefined) return [{ ...entry, name, source: { type: 'local', path: `plugins/${name}` } }];
    // With `fetch`, a remote entry without a port was refused or unreachable. Listing it would install the original.
    return entry.source.type === 'local' || fetch || plugins?.length ? [] : [entry];
  });
  return { ...marketplace, entries };
}

function reportOutputDrift({ files }: Changes, out: string): Diagnostic[] {
  return files.map(({ path: file, change }) => outputDrift(createFileLocation(path.join(out, file)), { change }));
}
