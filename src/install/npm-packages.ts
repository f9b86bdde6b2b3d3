import path from 'node:path';
import { HOSTS } from '../formats/registry.ts';
import type { LocalPackages } from '../store/local-files.ts';
import { fetchNpmPackages, findNpmLock } from '../store/npm-packages.ts';
import type { StoreOptions } from '../store/state.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { packagesNotInstalled } from '../diagnostics/codes/port-files.ts';
import { collectAsyncRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Plugin } from '../ir/types.ts';
import type { Job } from './prepare-jobs.ts';

export type FetchedJob = Job & { packages?: LocalPackages };

/**
 * Fetches the plugin's locked npm packages into the cache. A failure is a `Refusal` if the plugin is known to load one,
 * and otherwise a warning in `diagnostics`.
 */
export async function fetchLocalPackages(
  plugin: Plugin,
  options: StoreOptions,
  diagnostics: Diagnostic[],
): Promise<LocalPackages | undefined> {
  const { installable, isRequired } = findNpmLock(plugin) ?? {};
  if (!installable) return undefined;
  const failures: Diagnostic[] = [];
  const fetchPackages = (): Promise<string> => fetchNpmPackages(plugin, installable, options);
  const source = await (isRequired ? fetchPackages() : collectAsyncRefusal(failures, fetchPackages));
  for (const failure of failures) diagnostics.push({ ...failure, severity: 'warning' });
  return source === undefined ? undefined : { source, digest: installable.digest };
}

/** Reports the install command for a lockfile that plugport cannot install, unless the target's port reports it. */
export function reportUninstallablePackages({ contents: { plugin }, target }: Job, directory: string): Diagnostic[] {
  const lock = !target.host || HOSTS[target.host].capabilities?.installsPackages ? findNpmLock(plugin) : undefined;
  if (!lock || lock.installable) return [];
  const location = createFileLocation(path.posix.join(plugin.root, 'package.json'));
  const details = { host: 'plugport', command: lock.installCommand, directory };
  return [{ ...packagesNotInstalled(location, details), plugin: plugin.name }];
}
