// Tests a repository in which `build` has run as users install it: from its root, with the files that are there.
import path from 'node:path';
import type { BuildResult } from '../build/build.ts';
import { buildDrift, packageEntryMissing } from '../diagnostics/codes/build.ts';
import { outputConflict } from '../diagnostics/codes/files.ts';
import { unsafeAllowed } from '../diagnostics/codes/porting.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { readBuildReceipts } from '../files/generated-files.ts';
import type { InstalledPlugin } from '../formats/driver.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Format } from '../ir/types.ts';
import { mapReportRows, type HostPlugin } from './host-plugin.ts';
import { preparePlugin, type PluginReadings, type TestPortOptions } from './prepare-plugin.ts';

export interface BuiltRepository {
  directory: string;
  result: BuildResult;
}

/** Returns undefined if `directory` has no build. An outdated build is an error, since its report would be wrong. */
export async function checkBuiltRepository(
  directory: string | undefined,
  diagnostics: Diagnostic[],
): Promise<BuiltRepository | undefined> {
  if (directory === undefined || readBuildReceipts(directory).length === 0) return undefined;
  const { build } = await import('../build/build.ts');
  const result = await build(directory, { check: true });
  const isBlocking = ({ code, severity }: Diagnostic): boolean =>
    severity === 'error' && (result.from === undefined || code === buildDrift.code || code === outputConflict.code);
  for (const error of result.diagnostics.filter(isBlocking))
    diagnostics.push({ ...error, file: path.relative('.', path.join(directory, error.file)) || '.' });
  return { directory: path.resolve(directory), result };
}

/** Prepares the plugin as `repository` has it for `format`, or as an ordinary port if it is not built for that host. */
export async function prepareInstallation(
  reads: PluginReadings,
  format: Format,
  directory: string,
  options: TestPortOptions,
  repository?: BuiltRepository,
): Promise<HostPlugin> {
  const target = repository?.result.targets.find(({ to }) => to === format);
  const built = reads.flatMap(
    ({ plugin }) => target?.plugins.find(({ name, as }) => name === plugin.name && as !== undefined) ?? [],
  );
  const [first] = built;
  if (!repository || !first || built.length < reads.length) return preparePlugin(reads, format, directory, options);
  // Drivers read from the ordinary port what users copy by hand, such as Codex's role files.
  const isUnsafe = repository.result.diagnostics.some(
    ({ code, target: to }) => code === unsafeAllowed.code && to === format,
  );
  const port = await preparePlugin(reads, format, directory, { ...options, allowUnsafe: isUnsafe });
  const { layout } = HOSTS[format].dialect;
  // A host with manifests and without marketplaces installs a plugin's own directory, which may be the root.
  const installsFromRoot = layout?.marketplaceFiles.length !== 0 && built.every((plugin) => plugin.installsFromRoot);
  // Only a package manifest that does not export the build gets here without a directory of its own.
  if (!installsFromRoot && !layout) {
    const reason = repository.result.diagnostics.find(({ code }) => code === packageEntryMissing.code);
    if (reason) throw new Refusal(reason);
  }
  const plugins = port.installation.plugins.map((plugin, index): InstalledPlugin => ({
    ...plugin,
    name: built[index]?.as ?? plugin.name,
    ...(!installsFromRoot && { directory: path.join(repository.directory, built[index]?.directory ?? '') }),
  })) as [InstalledPlugin];
  const installation = { plugins, ...(installsFromRoot && { repository: repository.directory }) };
  if (first.components.length === 0) return { ...port, installation };
  const diagnostics = repository.result.diagnostics.filter(
    ({ plugin, target: to }) => plugin === first.name && to === format,
  );
  return { ...port, installation, rows: mapReportRows(port.source, first.components), diagnostics };
}
