// Checks, for every command, that the planned output contains each file that a component starts or loads. A guard with
// a missing file refuses the plugin; any other component becomes `partial`.
import { join } from 'node:path';
import type { Plan } from '../emitter.ts';
import { detectHookUsage, type HookUsage } from '../hooks/usage.ts';
import { getBaseName, isUnder, joinPath } from '../../files/paths.ts';
import { HOSTS } from '../../formats/registry.ts';
import { findHostPath } from '../../transforms/file-references/host-paths.ts';
import {
  installsPackagesItself,
  listMissingPackages,
  PACKAGES_DIRECTORY,
} from '../../transforms/file-references/packages.ts';
import type { Trace } from '../../transforms/file-references/trace.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import * as codes from '../../diagnostics/codes/port-files.ts';
import { unsafeAllowed, unsafePort } from '../../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listInventory, listRunnableComponents, type InventoryItem } from '../../ir/inventory.ts';
import { decodeContent, type ComponentReport } from '../../ir/plan.ts';
import type { Format, OmittedFile, Plugin } from '../../ir/types.ts';
import type { PreparedPlugin } from './prepare-plugin.ts';

export interface CheckOptions {
  /** Undefined for a copy in plugport's store, which the runtime loads. */
  target?: Format;
  allowUnsafe: boolean;
  /** The directory that the plan's paths are relative to, as the user would type it. */
  outputDirectory?: string;
  /** Whether the caller installs the locked packages itself. */
  installsPackages?: boolean;
}

interface Loss {
  loss: string;
  remedy: string;
}

const PACKAGE_MANIFEST = /node_modules\/((?:@[^/]+\/)?[^/]+)\/package\.json$/;

type OmissionReason = OmittedFile['reason'] | 'unplanned';

/** Each `cause` completes "The port does not have it: it ...". */
const EXPLANATIONS: Record<OmissionReason, [cause: string, remedy: string]> = {
  outside: ["is outside the plugin's directory", 'Move or copy it into the plugin.'],
  link: [
    'is behind a link that a copy cannot keep',
    'Replace the link with a copy, or convert a directory that also contains its target.',
  ],
  displaced: [
    "is beside the target of a linked script, and the port has a copy in the link's place",
    "Start the link's target instead.",
  ],
  private: ['has the name of a private file, which is never copied', 'If it contains no secret, rename it.'],
  ignored: ['is git-ignored', 'If it contains no secret, commit it or pass its path to --include.'],
  excluded: [
    "is a host's settings or state, or a personal file",
    'Keep what the script needs beside it, under another name.',
  ],
  unplanned: ['has another path or form on the target', 'Keep what the script needs in a file that is no component.'],
};

/** Returns the files and packages that `trace` uses and the plan omits, grouped by reason. */
function groupMissingFiles(
  trace: Trace,
  omittedFiles: OmittedFile[],
  isPlanned: (path: string) => boolean,
): Map<OmissionReason | undefined, string[]> {
  const { launches, command } = trace.entryPoint;
  const reasons = new Map(omittedFiles.map(({ path, reason }) => [path, reason]));
  // An IR file may not record whether a script outside the plugin existed, and no port contains one.
  const externalScripts = launches.filter(({ script, isOptional }) => isUnder('..', script) && !isOptional);
  const packageManifests = omittedFiles.filter(({ path }) =>
    trace.packages.has(PACKAGE_MANIFEST.exec(path)?.[1] ?? ''),
  );
  const paths = new Set([
    ...trace.files,
    ...externalScripts.map(({ script }) => script),
    ...packageManifests.map(({ path }) => path),
  ]);
  // Emitters relocate the files of prompts and modules, and report that themselves.
  return Map.groupBy(paths, (path) =>
    isUnder('..', path) ? 'outside' : (reasons.get(path) ?? (command && !isPlanned(path) ? 'unplanned' : undefined)),
  );
}

function* findLosses(
  trace: Trace,
  prepared: PreparedPlugin,
  isPlanned: (path: string) => boolean,
  target?: Format,
): Generator<Loss> {
  const { plugin, hostPathsByScript } = prepared;
  const { isGuard, command, hook, location } = trace.entryPoint;
  const subject = isGuard ? 'This guard' : hook ? 'This hook' : 'This component';
  for (const [reason, [path, ...otherPaths]] of groupMissingFiles(trace, plugin.omittedFiles ?? [], isPlanned)) {
    if (!reason) continue;
    const [cause, remedy] = EXPLANATIONS[reason];
    const suffix = otherPaths.length > 0 ? ` The same applies to ${otherPaths.length} more of its files.` : '';
    yield { loss: `${subject} uses \`${path}\`. The port does not have it: it ${cause}.${suffix}`, remedy };
  }
  const scriptHostPath = [...hostPathsByScript].find(([script]) => command && trace.executedFiles.has(script))?.[1];
  const hostPath = findHostPath(command, plugin, { isCommand: true }) ?? scriptHostPath;
  if (hostPath && hostPath.host !== target) {
    const loss = `${subject} looks for its script in \`${hostPath.path}\`, which only an install in that host creates.`;
    yield { loss, remedy: codes.hostPathUsed(location, hostPath).hint };
  }
}

/** Collects diagnostics, and downgrades the fate of the component that each concerns. */
class PlanReport {
  readonly components: ComponentReport[];
  readonly diagnostics: Diagnostic[];
  private readonly rowIndexes: Map<InventoryItem['component'], number>;

  constructor(plugin: Plugin, plan: Plan) {
    this.components = [...plan.components];
    this.diagnostics = [...plan.diagnostics];
    this.rowIndexes = new Map(listInventory(plugin).map(({ component }, rowIndex) => [component, rowIndex]));
  }

  isDropped({ entryPoint }: Trace): boolean {
    return this.components[this.rowIndexes.get(entryPoint.component) ?? -1]?.fate === 'dropped';
  }

  markPartial({ entryPoint }: Trace, diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic);
    const rowIndex = this.rowIndexes.get(entryPoint.component) ?? -1;
    const row = this.components[rowIndex];
    if (!row) return;
    this.components[rowIndex] = {
      ...row,
      fate: 'partial',
      codes: [...new Set([...(row.codes ?? []), diagnostic.code])],
    };
  }
}

/** Reports the scripts that write under the plugin root, on a host whose approval or verification covers every file there. */
function checkRootWrites(traces: Trace[], plugin: Plugin, target: Format, report: PlanReport): void {
  const { format, title } = HOSTS[HOSTS[target].protocol.quirks.extension?.host ?? target].dialect;
  const isForeign = plugin.hooks.some(({ protocol }) => protocol !== format);
  const { approval, verifiesFiles: skipsPlugin = false } = HOSTS[format].protocol.quirks;
  for (const trace of (approval || skipsPlugin) && isForeign ? traces : []) {
    const path = [...trace.writtenPaths].find((writtenPath) => writtenPath !== '' && !isUnder('..', writtenPath));
    if (path === undefined) continue;
    const diagnostic = codes.pluginRootWritten(trace.entryPoint.location, { path, host: title, skipsPlugin });
    report.markPartial(trace, { ...diagnostic, affectedKind: 'hook' });
  }
}

/**
 * Returns those of `fileNames` that a hook's scripts have after a quote or a slash. Few of a plugin's hundreds of
 * prompts are named, so one search rules out a whole list, and a list with a match is halved.
 */
function findMentionedNames(fileNames: string[], contains: HookUsage['contains']): string[] {
  if (!contains(new RegExp(`["'/](?:${fileNames.map((name) => RegExp.escape(name)).join('|')})`))) return [];
  if (fileNames.length <= 1) return fileNames;
  const middle = fileNames.length >> 1;
  return [fileNames.slice(0, middle), fileNames.slice(middle)].flatMap((half) => findMentionedNames(half, contains));
}

/** Reports the hooks whose scripts name the file of a prompt that the plan rewrites. */
function checkChangedFiles({ traces, plugin }: PreparedPlugin, { files, root = '' }: Plan): Diagnostic[] {
  const getText = (all: Plan['files'], file: string): string | undefined => {
    const content = all.find(({ path }) => path === file)?.content;
    return content && decodeContent(content);
  };
  const paths = listRunnableComponents(plugin).flatMap(({ path }) => path ?? []);
  return traces.flatMap(({ entryPoint: { hook, location } }) => {
    const { contains } = (hook && detectHookUsage(hook, plugin)) ?? {};
    if (!contains?.('.md')) return [];
    const mentionedNames = new Set(findMentionedNames([...new Set(paths.map(getBaseName))], contains));
    const changed = paths.find((path) => {
      // Scripts often build a path from its parts.
      const [name = '', directory = ''] = path.split('/').toReversed();
      if (!mentionedNames.has(name) || !contains(directory)) return false;
      const text = getText(files, joinPath(root, path));
      return text !== undefined && text !== getText(plugin.files, path);
    });
    return changed ? codes.usedFileChanged(location, { path: changed }) : [];
  });
}

/** Reports the locked packages that `host` does not install. Returns the command to run, if one is needed. */
function checkPackages(
  traces: Trace[],
  { plugin, index, lockedPackages }: PreparedPlugin,
  { host, directory }: { host: string; directory: string },
  report: PlanReport,
): Plan['packageInstall'] {
  if (!lockedPackages) return undefined;
  const install = { command: lockedPackages.installCommand, directory };
  const dependentTraces = traces.filter((trace) => listMissingPackages(trace, lockedPackages, index).length > 0);
  for (const trace of dependentTraces) {
    const { location, isGuard } = trace.entryPoint;
    report.markPartial(trace, codes.packagesNotInstalled(location, { host, ...install, isGuard }));
  }
  if (dependentTraces.length > 0) return install;
  // The analysis cannot detect an import with a computed specifier.
  const mayNeedPackages =
    lockedPackages.hasRuntimeDependencies &&
    !plugin.files.some(({ path }) => isUnder(PACKAGES_DIRECTORY, path)) &&
    traces.some(({ executedFiles }) => executedFiles.size > 0) &&
    !traces.some((trace) => installsPackagesItself(trace, lockedPackages));
  if (!mayNeedPackages) return undefined;
  report.diagnostics.push(
    codes.packagesNotInstalled(createFileLocation(joinPath(plugin.root, 'package.json')), { host, ...install }),
  );
  return install;
}

/** `plan.components` must be in the order of the plugin's inventory, or empty. */
export function checkPlan(prepared: PreparedPlugin, plan: Plan, options: CheckOptions): Plan {
  if (prepared.traces.length === 0) return plan;
  const { target, allowUnsafe, outputDirectory = '.', installsPackages } = options;
  const { root = '' } = plan;
  const report = new PlanReport(prepared.plugin, plan);
  const traces = prepared.traces.filter((trace) => !report.isDropped(trace));
  const plannedPaths = new Set(plan.files.map(({ path }) => path));
  for (const trace of traces) {
    const { isGuard, location } = trace.entryPoint;
    for (const loss of findLosses(trace, prepared, (path) => plannedPaths.has(joinPath(root, path)), target)) {
      const unsafe = (allowUnsafe ? unsafeAllowed : unsafePort)(location, { ...loss, hint: loss.remedy });
      report.markPartial(trace, isGuard ? unsafe : codes.usedFileMissing(location, loss));
    }
  }
  let packageInstall: Plan['packageInstall'];
  if (target) report.diagnostics.push(...checkChangedFiles({ ...prepared, traces }, plan));
  if (target) checkRootWrites(traces, prepared.plugin, target, report);
  if (target && !HOSTS[target].capabilities?.installsPackages && !installsPackages) {
    const directory = join(outputDirectory, root);
    packageInstall = checkPackages(traces, prepared, { host: HOSTS[target].dialect.title, directory }, report);
  }
  const { components, diagnostics } = report;
  return { ...plan, components, diagnostics, ...(packageInstall && { packageInstall }) };
}

/** Runs `checkPlan` on a copy that keeps the plugin's format and layout. */
export function checkCopy(prepared: PreparedPlugin, allowUnsafe: boolean): Diagnostic[] {
  const { files, name } = prepared.plugin;
  const { diagnostics } = checkPlan(
    prepared,
    { files, components: [], diagnostics: prepared.diagnostics },
    { allowUnsafe },
  );
  return diagnostics.map((diagnostic) => ({ ...diagnostic, plugin: name }));
}
