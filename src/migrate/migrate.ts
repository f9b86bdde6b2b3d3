import fs from 'node:fs';
import path from 'node:path';
import { getReceiptFileName } from '../files/changes.ts';
import { createDiskTree, resolveRealPath } from '../files/disk.ts';
import { runWithLock } from '../files/lock.ts';
import { getUnportableReason } from '../files/paths.ts';
import { readReceipts, STATE_DIRECTORY } from '../files/receipts.ts';
import { writeOutput } from '../files/writer.ts';
import { HOSTS } from '../formats/registry.ts';
import type { MigrationContext } from './external-settings.ts';
import { locateProject, type Project } from '../sources/read-project.ts';
import { addSourceHint } from '../sources/source-hints.ts';
import { selectUsedFiles } from '../transforms/file-references/select-files.ts';
import { packageStandalone, type PackagedPlugin } from '../transforms/packaging/package.ts';
import { createFileLocation } from '../ir/constructors.ts';
import * as codes from '../diagnostics/codes/migration.ts';
import { nameInvalid } from '../diagnostics/codes/reading.ts';
import { restrictionOutdated } from '../diagnostics/codes/standalone.ts';
import {
  collectAsyncRefusal,
  hasErrors,
  isError,
  Refusal,
  deduplicateDiagnostics,
  type Diagnostic,
} from '../diagnostics/diagnostic.ts';
import { listInventory } from '../ir/inventory.ts';
import { getInstaller, isInstallHost } from '../store/installers.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';
import type { Format, Json } from '../ir/types.ts';
import { BACKUP_DIRECTORY, listBackups, findCompletedRemoval, removeOriginals, undoRemoval } from './backup.ts';
import { createManifest, createSinglePluginMarketplace, createTeamSettings, type ManifestOptions } from './metadata.ts';
import { translatePermissions, type EquivalentPermissions } from './equivalent-permissions.ts';
import { reportExternalSettings } from './external-restrictions.ts';
import { getComponentKey, planRemoval } from './plan-removal.ts';
import { convertReadResult, type ConvertOptions, type ConvertResult } from '../convert/convert.ts';
import type { PortOptions } from '../convert/emit-options.ts';
import { readMigrationSource } from './read-source.ts';
import { readConfiguredModels } from '../convert/configured-models.ts';

export interface MigrateOptions
  extends ManifestOptions, PortOptions, Pick<ConvertOptions, 'dryRun' | 'strict' | 'force' | 'keepCredentials'> {
  name: string;
  /** The host whose configuration to migrate, if the project has configuration for several. */
  from?: Format;
  /** Defaults to the source host. */
  to?: Format;
  /** Defaults to `./<name>`. */
  out?: string;
  /** Project files and directories to copy. `true` copies every script that a hook or a server runs. */
  include?: readonly string[] | true;
  /** Also migrates the hooks in the personal settings file and, with `includeMemory`, the personal memory file. */
  includeLocal?: boolean;
  /** Also migrates memory files such as CLAUDE.md, as always-on rules. */
  includeMemory?: boolean;
  /** Removes the migrated configuration from the project after the plugin validates, and keeps a backup. */
  removeOriginal?: boolean;
  /** Writes a marketplace that contains the plugin. A string sets its name, which defaults to `<name>-marketplace`. */
  marketplace?: boolean | string;
}

export interface MigrateResult extends ConvertResult {
  /** With `marketplace`, the project settings that enable the plugin for teammates. */
  settings?: Json;
  /** For another host, the project's deny and ask rules in that host's syntax. They are never written. */
  permissions?: EquivalentPermissions;
  /**
   * With `removeOriginal`, the affected project-relative paths. `onlyAddedTo` lists the edited files from which nothing
   * was removed. A dry run has no `backup`.
   */
  removal?: { deleted: string[]; edited: string[]; onlyAddedTo?: string[]; backup?: string };
}

/**
 * Packages project or user configuration as a plugin. Returns diagnostics for invalid input; throws only if a write
 * fails.
 */
export async function migrate(source: string, options: MigrateOptions): Promise<MigrateResult> {
  const initialDiagnostics: Diagnostic[] = [];
  const result = await collectAsyncRefusal(initialDiagnostics, () => {
    for (const name of [options.name, options.marketplace]) if (typeof name === 'string') checkName(name);
    const project = locateProject(source, options.from);
    const backups = path.join(project.directory, BACKUP_DIRECTORY);
    const mayChangeProject = !options.dryRun && (options.removeOriginal === true || fs.existsSync(backups));
    const runMigration = (): Promise<MigrateResult> => {
      initialDiagnostics.push(...rollBackPendingRemovals(project.directory, options));
      return migrateProject(project, options);
    };
    return mayChangeProject ? runWithLock(backups, runMigration) : runMigration();
  });
  const diagnostics = [...initialDiagnostics, ...(result?.diagnostics ?? [])].map((item) =>
    addSourceHint(item, source),
  );
  return result ? { ...result, diagnostics } : createEmptyResult(diagnostics);
}

function createEmptyResult(diagnostics: Diagnostic[]): MigrateResult {
  return { ok: !hasErrors(diagnostics), plugins: [], outputs: [], diagnostics };
}

/** Throws unless `name` is valid on every host as a directory name, a command prefix and a segment of tool names. */
function checkName(name: string): void {
  const isValid = /^(?=.{1,64}$)[a-z0-9]+(?:[-_][a-z0-9]+)*$/.test(name);
  const rule = isValid ? getUnportableReason(name) : 'must be up to 64 lower-case letters, digits and hyphens';
  if (rule) throw new Refusal(nameInvalid(createFileLocation('.'), { name, rule }));
}

async function migrateProject(project: Project, options: MigrateOptions): Promise<MigrateResult> {
  const { name } = options;
  // An unset shell variable must not resolve to the current directory.
  const outputDirectory = options.out || name;
  const { directory } = project;

  const { sourceResult, environment } = await readMigrationSource(project, options);
  const { home } = environment;
  const root = options.marketplace ? path.join(outputDirectory, 'plugins', name) : outputDirectory;
  const packaged =
    sourceResult &&
    packageStandalone(sourceResult, {
      name,
      sourceDirectory: directory,
      home,
      include: options.include,
      allowUnsafe: options.allowUnsafe,
      keepCredentials: options.keepCredentials,
      out: resolveRealPath(root),
      to: options.to ?? sourceResult.plugin.format,
    });
  const pluginResult = packaged && selectUsedFiles(packaged);
  if (pluginResult?.refused) return createEmptyResult(pluginResult.diagnostics.filter(isError));
  const components = pluginResult ? listInventory(pluginResult.plugin).map(getComponentKey) : [];

  // Rewriting the plugin would delete every component that was already removed from the project.
  const previousRemoval = fs.existsSync(outputDirectory)
    ? findCompletedRemoval(directory, resolveRealPath(outputDirectory))
    : undefined;
  if (previousRemoval) {
    const kept = new Set(previousRemoval.journal.kept);
    const added = components.filter((component) => !kept.has(component));
    const location = createFileLocation(path.relative(directory, previousRemoval.directory));
    return createEmptyResult([
      added.length > 0
        ? codes.pluginIsOnlyCopy(location, { outputDirectory, newComponents: added })
        : codes.alreadyMigrated(location, { outputDirectory }),
    ]);
  }
  if (!pluginResult || components.length === 0) {
    const host = project.from && HOSTS[project.from].dialect.title;
    return createEmptyResult([
      codes.nothingToMigrate(createFileLocation('.'), { host }),
      ...(pluginResult?.diagnostics ?? []),
    ]);
  }

  if (!options.out && isOutputOccupied(outputDirectory))
    return createEmptyResult([codes.outputNameTaken(createFileLocation(outputDirectory))]);
  const result = await writePlugin(pluginResult, directory, outputDirectory, options);

  if (!result.outputs[0]?.plugins.length || hasErrors(result.diagnostics)) return result;
  const to = options.to ?? pluginResult.plugin.format;
  const isSameHost = to === pluginResult.plugin.format;
  for (const diagnostic of reportExternalSettings(pluginResult, environment)) result.diagnostics.push(diagnostic);
  const permissions = sourceResult && (await translatePermissions(sourceResult.plugin, name, to));
  if (permissions) result.permissions = permissions;
  if (environment.isHome || (options.removeOriginal && !options.marketplace))
    suggestInstall(result, outputDirectory, to, environment);
  if (options.removeOriginal && result.ok)
    return removeMigratedOriginals(result, pluginResult, environment, outputDirectory, options);
  result.diagnostics.push(
    codes.originalsRemain(createFileLocation('.'), { hasHooks: pluginResult.plugin.hooks.length > 0, isSameHost }),
  );
  return result;
}

/** The plugin replaces the configuration only once it is installed in the same scope. */
function suggestInstall(
  { outputs: [output] }: MigrateResult,
  outputDirectory: string,
  to: Format,
  { isHome, directory }: MigrationContext,
): void {
  if (!output?.written || !isInstallHost(to)) return;
  const isProjectScope = !isHome && getInstaller(to).hasProjectScope;
  const projectPath = isProjectScope ? path.relative(resolveRealPath('.'), directory) : '';
  const pluginPath = projectPath ? path.relative(directory, resolveRealPath(outputDirectory)) : outputDirectory;
  const source = quoteShell(path.isAbsolute(pluginPath) || pluginPath.startsWith('.') ? pluginPath : `./${pluginPath}`);
  output.nextSteps = [
    isProjectScope ? '# Install it for this project:' : '# Install it for all your projects:',
    ...(projectPath ? [`cd ${quoteShell(projectPath)}`] : []),
    `plugport install ${source} --to ${to} --scope ${isProjectScope ? 'project' : 'user'}`,
  ];
}

function isOutputOccupied(outputDirectory: string): boolean {
  if (!fs.existsSync(outputDirectory) || fs.existsSync(path.join(outputDirectory, STATE_DIRECTORY))) return false;
  return !fs.statSync(outputDirectory).isDirectory() || fs.readdirSync(outputDirectory).length > 0;
}

/** Rolls back removals that were interrupted by a kill, so that this run reads the complete project. */
function rollBackPendingRemovals(directory: string, { dryRun }: MigrateOptions): Diagnostic[] {
  return listBackups(directory)
    .filter(({ isPending }) => isPending)
    .map((backup) => {
      if (!dryRun) undoRemoval(directory, backup);
      return codes.removalInterrupted(createFileLocation('.'), { restored: !dryRun });
    });
}

async function writePlugin(
  pluginResult: PackagedPlugin,
  directory: string,
  outputDirectory: string,
  options: MigrateOptions,
): Promise<MigrateResult> {
  const { to = pluginResult.plugin.format, name, marketplace: marketplaceOption } = options;
  const plugin = Object.assign(pluginResult.plugin, { manifest: createManifest(pluginResult.plugin, options) });
  const configuredModels = readConfiguredModels('.', directory);
  const writeOptions = { ...options, configuredModels, to, out: outputDirectory };
  if (!marketplaceOption)
    return convertReadResult({ plugins: [pluginResult], diagnostics: [], directory }, writeOptions);

  const { title: host, layout } = HOSTS[to].dialect;
  if (!layout?.marketplaceFiles.length)
    throw new Refusal(codes.marketplaceUnsupported(createFileLocation('.'), { host }));
  const marketplace = createSinglePluginMarketplace(
    plugin,
    marketplaceOption === true ? `${name}-marketplace` : marketplaceOption,
  );
  const plugins = [{ ...pluginResult, entry: marketplace.entries[0] }];
  const result = await convertReadResult({ plugins, marketplace, diagnostics: [], directory }, writeOptions);
  // A previous run without `marketplace` wrote the plugin at the output root.
  if (
    result.outputs[0]?.written &&
    fs.existsSync(path.join(outputDirectory, STATE_DIRECTORY, getReceiptFileName(name)))
  ) {
    await writeOutput(outputDirectory, [{ root: '', owners: [{ name, format: to, files: [] }] }]);
  }
  if (!result.ok || !HOSTS[to].project?.enablesPlugins) return result;
  return {
    ...result,
    settings: createTeamSettings(plugin, marketplace.name, directory, resolveRealPath(outputDirectory)),
  };
}

async function removeMigratedOriginals(
  result: MigrateResult,
  pluginResult: PackagedPlugin,
  environment: MigrationContext,
  outputDirectory: string,
  { name, dryRun }: MigrateOptions,
): Promise<MigrateResult> {
  const { directory } = environment;
  const [report] = result.plugins;
  if (!report) return result;
  const errors = dryRun ? [] : await validateOutput(report.out, report.to);
  if (errors.length > 0) {
    return {
      ...result,
      ok: false,
      diagnostics: [...result.diagnostics, codes.removalRefused(createFileLocation('.')), ...errors],
    };
  }
  const receipts = dryRun
    ? undefined
    : [report.out, result.outputs[0]?.folder ?? outputDirectory].flatMap((outputPath) =>
        readReceipts(createDiskTree(outputPath), ''),
      );
  const digests = receipts && new Set(receipts.flatMap(({ files }) => Object.values(files)));
  const { removals, kept, diagnostics } = planRemoval(environment, pluginResult, {
    ...report,
    digests,
    outputDirectory: resolveRealPath(outputDirectory),
  });
  const listPaths = (edited: boolean): string[] =>
    removals.filter(({ after }) => (after !== undefined) === edited).map((removal) => removal.path);
  const onlyAddedTo = removals.filter(({ onlyAdds }) => onlyAdds).map((removal) => removal.path);
  const journal = { name, out: path.relative(directory, resolveRealPath(outputDirectory)), kept };
  const backup = dryRun || removals.length === 0 ? undefined : removeOriginals(directory, removals, journal);
  const isApplicable = ({ code }: Diagnostic): boolean =>
    code !== restrictionOutdated.code || report.to !== report.from;
  return {
    ...result,
    diagnostics: deduplicateDiagnostics([...result.diagnostics.filter(isApplicable), ...diagnostics]),
    removal: {
      deleted: listPaths(false),
      edited: listPaths(true),
      ...(onlyAddedTo.length > 0 && { onlyAddedTo }),
      ...(backup && { backup: path.relative(directory, backup) }),
    },
  };
}

async function validateOutput(outputDirectory: string, from: Format): Promise<Diagnostic[]> {
  const { validate } = await import('../validate/validate.ts');
  const { diagnostics } = await validate([outputDirectory], { from });
  return diagnostics.filter(isError);
}
