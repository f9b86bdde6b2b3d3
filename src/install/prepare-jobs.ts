import path from 'node:path';
import { createOutputFilter } from '../convert/destination.ts';
import { createEmitOptions, type PortOptions } from '../convert/emit-options.ts';
import type { LocatedReadResult } from '../convert/read-source.ts';
import { HOSTS } from '../formats/registry.ts';
import { nameTaken, skillsListedTwice } from '../diagnostics/codes/store.ts';
import { hasErrors, Refusal } from '../diagnostics/diagnostic.ts';
import type { EmitOptions } from '../emitters/emitter.ts';
import { checkCopy } from '../emitters/integrity/check-plan.ts';
import { preparePlugin } from '../emitters/integrity/prepare-plugin.ts';
import type { Candidate, CandidateReader } from './candidates.ts';
import { createRangeIndex, mapInDependencyOrder, resolveDependencies } from './dependencies.ts';
import { isSameTarget, listVisibleInstalls, type InstallOutcome, type TargetOptions } from './targets.ts';
import { getHostTarget, getOutputLayout, portPackage, type Port } from '../store/host-files.ts';
import { createPackage, type Package } from '../store/packages.ts';
import type { InstallRecord, StoreState, SyncRecord, Target } from '../store/records.ts';
import { describeSource, getSourceLocation, isSameOrigin } from '../store/sources.ts';
import { getStoreHome, readState } from '../store/state.ts';
import { readConfiguredModels } from '../convert/configured-models.ts';

type PortSettings = Pick<PortOptions, 'allowUnsafe' | 'models'>;
export type JobOptions = TargetOptions & PortSettings;

/** A plugin that is prepared for installation. */
export interface Job extends Candidate {
  target: Target;
  contents: Package;
  /** The install that it replaces, as it was before the store was locked. */
  previous?: InstallRecord;
  sync?: SyncRecord;
  port?: Port;
  portSettings: PortSettings;
}

/** Indexes the installs of `target` by both plugin name and port name. */
export function indexInstallsByName({ installs }: StoreState, target: Target): Map<string, InstallRecord> {
  const targetInstalls = installs.filter((record) => isSameTarget(target, record));
  return new Map(
    targetInstalls.flatMap((record) => [record.port?.name ?? record.name, record.name].map((name) => [name, record])),
  );
}

/** Returns whether the job is a later version of the install, rather than a same-named plugin from another source. */
export function isSamePlugin(
  { plugin, origin, formerName }: Pick<Job, 'plugin' | 'origin' | 'formerName'>,
  { name, source }: InstallRecord,
): boolean {
  return name === formerName || (name === plugin.name && isSameOrigin(source, origin.source));
}

/** Returns the install that `job` replaces. Throws if it is from another source, unless `force` is set. */
export function findReplacedInstall(
  job: Pick<Job, 'plugin' | 'port' | 'origin' | 'formerName' | 'canReplace'>,
  installs: ReadonlyMap<string, InstallRecord>,
  { force }: TargetOptions,
): InstallRecord | undefined {
  const { plugin, port, origin, formerName = plugin.name } = job;
  const previous = installs.get(plugin.name) ?? (port && installs.get(port.name)) ?? installs.get(formerName);
  if (!previous || force || job.canReplace || isSamePlugin(job, previous)) return previous;
  throw new Refusal(
    nameTaken(getSourceLocation(origin.source), { name: previous.name, source: describeSource(previous.source) }),
  );
}

/** Resolves dependencies, and runs every check that needs neither a prompt nor a file write. */
export async function prepareJobs(
  selected: Candidate[],
  target: Target,
  read: CandidateReader,
  options: JobOptions,
  outcome: InstallOutcome,
): Promise<Job[]> {
  const storeDirectory = getStoreHome(options);
  const state = readState(storeDirectory);
  const candidates = await resolveDependencies(selected, {
    read,
    installedByName: new Map(
      listVisibleInstalls(state.installs, target)
        .toReversed()
        .map((record) => [record.name, record]),
    ),
    getInstalledRanges: createRangeIndex(storeDirectory, state, target),
    options,
    diagnostics: outcome.diagnostics,
  });
  return createJobs(candidates, target, options, outcome);
}

/** `prepareJobs` for `candidates` whose dependencies are resolved. Each must come after its dependencies. */
export async function createJobs(
  candidates: readonly Candidate[],
  target: Target,
  options: JobOptions,
  { diagnostics }: InstallOutcome,
): Promise<Job[]> {
  const { host } = target;
  const storeDirectory = getStoreHome(options);
  const state = readState(storeDirectory);
  const installs = indexInstallsByName(state, target);
  const layout = host && (await getOutputLayout(storeDirectory, getHostTarget(state, target, host)));
  const getOutputDirectory = (name: string): string =>
    path.join(layout?.out ?? storeDirectory, layout?.getPluginRoot?.(name) ?? '');
  const configuredModels = host && readConfiguredModels(options.project ?? '.')[host];
  const siblings = new Map<LocatedReadResult, EmitOptions['siblings']>();

  return mapInDependencyOrder(candidates, diagnostics, async (candidate, index): Promise<Job | undefined> => {
    if (candidates.length > 1) options.onProgress?.(`[${index + 1}/${candidates.length}] ${candidate.id}`);
    const { plugin, readResult } = candidate;
    // A plugin that is installed from its own directory must not include the output of a previous install.
    const destination = layout
      ? { out: getOutputDirectory(plugin.name), projectDirectory: layout.projectDirectory }
      : { out: storeDirectory, projectDirectory: '' };
    const sourcePlugin = createOutputFilter(readResult.directory, destination)(plugin);
    // The runtime loads the store package directly, so the package gets the same checks as a port.
    const prepared = host ? undefined : preparePlugin(sourcePlugin);
    const contents = createPackage(prepared?.plugin ?? sourcePlugin);
    const previous = installs.get(candidate.formerName ?? plugin.name);
    const portSettings = {
      // A stored `allowUnsafe` applies only to the package digest that it was granted for.
      allowUnsafe:
        options.allowUnsafe ?? (previous?.trusted === contents.digest ? previous.port?.allowUnsafe : undefined),
      models:
        (options.models ?? configuredModels) ? { ...configuredModels, ...options.models } : previous?.port?.models,
    };
    const siblingPlugins = siblings.getOrInsertComputed(
      readResult,
      ({ plugins }) => createEmitOptions(plugins.map((result) => result.plugin)).siblings,
    );
    const emitOptions = { ...createEmitOptions([plugin], portSettings), getOutputDirectory };
    const port =
      host &&
      (await portPackage(
        contents,
        host,
        siblingPlugins.has(plugin.name) ? { ...emitOptions, siblings: siblingPlugins } : emitOptions,
      ));
    const findings = prepared
      ? checkCopy(prepared, options.allowUnsafe ?? previous?.trusted === contents.digest)
      : (port?.diagnostics ?? []);
    for (const diagnostic of findings) diagnostics.push(diagnostic);
    if (hasErrors(findings)) return undefined;
    const [skill] = plugin.skills;
    if (host && skill && plugin.layout === 'standalone' && HOSTS[host].loadsSkillsOf === plugin.format) {
      diagnostics.push({ ...skillsListedTwice(skill.place, { host: HOSTS[host].dialect.title }), plugin: plugin.name });
    }
    const replaced = findReplacedInstall({ ...candidate, port }, installs, options);
    return { ...candidate, target, contents, port, portSettings, previous: replaced };
  });
}
