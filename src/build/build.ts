import path from 'node:path';
import { CONFIG_FILE } from '../convert/configured-models.ts';
import { generatedFileIgnored, targetsMissing } from '../diagnostics/codes/build.ts';
import * as credentialCodes from '../diagnostics/codes/credentials.ts';
import { pathUnportable } from '../diagnostics/codes/files.ts';
import {
  collectAsyncRefusal,
  deduplicateDiagnostics,
  hasErrors,
  Refusal,
  type Diagnostic,
} from '../diagnostics/diagnostic.ts';
import type { Owner } from '../files/changes.ts';
import { BUILD_DIRECTORY, BUILD_OWNER_PREFIX, readBuildReceipts } from '../files/generated-files.ts';
import { isUnder, joinPath } from '../files/paths.ts';
import { checkPathPortability } from '../files/portable-paths.ts';
import { writeOutput } from '../files/writer.ts';
import type { GeneratedFile } from '../formats/publishing.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { FORMATS, resolveTargets, type Targets } from '../ir/format.ts';
import { createTextFile } from '../ir/plan.ts';
import type { Format } from '../ir/types.ts';
import { loadConfig } from './config.ts';
import { describeConflict, reportDrift } from './drift.ts';
import { findRepositoryUrl } from './install-commands.ts';
import { findMarketplaceConflicts, getMarketplaceFile } from './marketplaces.ts';
import { planSourceHost, planTarget, type TargetPlan } from './plan-target.ts';
import { readBuildSource, type BuildSource } from './source.ts';

export interface BuildOptions {
  /** Builds only these targets, and keeps the files of the others. The default is `targets` of the configuration file. */
  to?: Targets;
  /** Reports outdated files as errors, without writing. */
  check?: boolean;
  /** Replaces files that plugport does not own or that were edited. */
  force?: boolean;
}

export type TargetReport = Pick<TargetPlan, 'to' | 'plugins' | 'installCommands'> & { fileCount: number };

export interface BuildResult {
  /** Whether the command would exit with 0. */
  ok: boolean;
  written: boolean;
  /** The source's format. Undefined if it could not be read. */
  from?: Format;
  /** The source host is first, if it installs the repository as it is. */
  targets: TargetReport[];
  /** These paths, and those of the diagnostics, are relative to the built directory. */
  files: { added: string[]; changed: string[]; removed: string[] };
  diagnostics: Diagnostic[];
}

const GIT_ATTRIBUTES =
  '# Written by `plugport build`, as is everything in this directory.\n* linguist-generated -text\n';

/** Marks each directory of generated files as generated, and keeps git from converting line endings in it. */
function planGitAttributes({ files }: TargetPlan, { reads }: BuildSource): GeneratedFile[] {
  const directories = new Set(reads.map(({ plugin }) => joinPath(plugin.root, BUILD_DIRECTORY)));
  const usedDirectories = [...directories].filter((directory) => files.some((file) => isUnder(directory, file.path)));
  return [...new Set([BUILD_DIRECTORY, ...usedDirectories])].map((directory) => ({
    ...createTextFile(`${directory}/.gitattributes`, GIT_ATTRIBUTES),
    shared: true,
  }));
}

export function createOwner(format: Format, files: readonly GeneratedFile[]): Owner {
  return { name: BUILD_OWNER_PREFIX + format, format, files };
}

/** Plans `selected`, and the source host. `allTargets` also has the targets whose files a partial build keeps. */
export async function planBuild(
  directory: string,
  source: BuildSource,
  selected: readonly Format[],
  allTargets = selected,
): Promise<TargetPlan[]> {
  const url = findRepositoryUrl(directory, source);
  const conflicts = findMarketplaceConflicts(source, allTargets);
  const marketplaceFiles = [source.format, ...allTargets].flatMap((format) => getMarketplaceFile(format) ?? []);
  const sourcePlan = await planSourceHost(source, url);
  const plans = sourcePlan ? [sourcePlan] : [];
  for (const to of FORMATS.filter((format) => selected.includes(format) && format !== sourcePlan?.to)) {
    const plan = await planTarget(to, { source, url, marketplaceFiles, marketplaceConflict: conflicts.get(to) });
    // A host's programs are shared by its plugins.
    const files = [...new Map(plan.files.map((file, index) => [file.shared ? file.path : index, file])).values()];
    const diagnostics = [...plan.diagnostics, ...checkPathPortability(files, '')];
    plans.push({ ...plan, files: [...files, ...planGitAttributes(plan, source)], diagnostics });
  }
  return plans;
}

/** Corrects the diagnostics about credentials in the source, which are written for `convert`. */
function describeCredentials(diagnostics: readonly Diagnostic[], targets: readonly TargetReport[]): Diagnostic[] {
  const copiedPlugins = new Set(
    targets.flatMap(({ plugins }) => plugins.flatMap((item) => (item.selfContained ? item.name : []))),
  );
  return diagnostics.flatMap((diagnostic) => {
    // Only a copy has a script in which the credential is replaced.
    if (diagnostic.code === credentialCodes.credentialInScript.code && !copiedPlugins.has(diagnostic.plugin ?? ''))
      return [];
    const createDiagnostic = Object.values(credentialCodes).find(({ code }) => code === diagnostic.code);
    if (!createDiagnostic?.argumentNames.includes('configFile')) return diagnostic;
    const { hint, args } = createDiagnostic(diagnostic, { ...diagnostic.args, configFile: CONFIG_FILE } as never);
    return { ...diagnostic, hint, args };
  });
}

/** Writes `plans`, or compares them with the files on disk, and removes the files of `removedTargets`. */
async function writePlans(
  directory: string,
  { tree }: BuildSource,
  { plans, removedTargets }: { plans: readonly TargetPlan[]; removedTargets: readonly Format[] },
  { check, force }: BuildOptions,
): Promise<Pick<BuildResult, 'written' | 'files' | 'diagnostics'>> {
  const owners = [
    ...plans.map(({ to, files }) => createOwner(to, files)),
    ...removedTargets.map((format) => createOwner(format, [])),
  ];
  const changes = await writeOutput(directory, [{ root: '', stateParent: BUILD_DIRECTORY, owners }], {
    force,
    dryRun: check,
    ignoresJsonFormatting: true,
    isReleased: (file) => tree.isFile(file),
  });
  const files: BuildResult['files'] = { added: [], changed: [], removed: [] };
  for (const { path: file, change } of changes.files) files[change].push(file);
  const conflicts = changes.conflicts.map((conflict) => describeConflict(conflict, path.resolve(directory)));
  const conflictPaths = new Set(conflicts.map(({ file }) => file));
  const outdatedFiles = check ? changes.files.filter((change) => !conflictPaths.has(change.path)) : [];
  const ignoredPaths = files.added.filter((file) => tree.isIgnored(file, ''));
  return {
    written: !check && conflicts.length === 0,
    files,
    diagnostics: [
      ...conflicts,
      ...reportDrift(
        outdatedFiles,
        plans.flatMap((plan) => plan.files),
      ),
      ...ignoredPaths.map((file) => generatedFileIgnored(createFileLocation(file))),
    ],
  };
}

async function runBuild(directory: string, options: BuildOptions, result: BuildResult): Promise<void> {
  const config = await loadConfig(directory);
  const builtTargets = [...new Set(readBuildReceipts(directory).map(({ format }) => format))];
  const configuredTargets = config.targets ?? builtTargets;
  const selected = options.to === undefined ? configuredTargets : resolveTargets(options.to);
  const { diagnostics } = result;
  const source = await readBuildSource(directory, config, diagnostics);
  if (!source) return;
  if (selected.length === 0 && builtTargets.length === 0)
    throw new Refusal(targetsMissing(createFileLocation(CONFIG_FILE)));
  const allTargets = options.to === undefined ? selected : [...selected, ...configuredTargets, ...builtTargets];
  const plans = await planBuild(directory, source, selected, allTargets);
  result.from = source.format;
  result.targets = plans.map(({ to, plugins, installCommands, files }) => ({
    to,
    plugins,
    installCommands,
    fileCount: files.length,
  }));
  for (const plan of plans)
    for (const diagnostic of plan.diagnostics) diagnostics.push({ ...diagnostic, target: plan.to });
  if (diagnostics.some(({ code }) => code === pathUnportable.code)) return;

  const removedTargets =
    options.to === undefined ? builtTargets.filter((format) => plans.every(({ to }) => to !== format)) : [];
  const output = await writePlans(directory, source, { plans, removedTargets }, options);
  result.written = output.written;
  result.files = output.files;
  for (const diagnostic of output.diagnostics) diagnostics.push(diagnostic);
}

/**
 * Writes, beside the plugin or marketplace in `directory`, what each target needs to install it from there. Returns
 * diagnostics for invalid input; throws only if a write fails.
 */
export async function build(directory = '.', options: BuildOptions = {}): Promise<BuildResult> {
  const files = { added: [], changed: [], removed: [] };
  const result: BuildResult = { ok: false, written: false, targets: [], files, diagnostics: [] };
  await collectAsyncRefusal(result.diagnostics, () => runBuild(directory, options, result));
  const diagnostics = describeCredentials(deduplicateDiagnostics(result.diagnostics), result.targets);
  return { ...result, ok: !hasErrors(diagnostics), diagnostics };
}
