// Installs the npm packages that a plugin locks, under the limits that Claude Code sets so that no package code runs.
import fs from 'node:fs';
import path from 'node:path';
import validVersion from 'semver/functions/valid.js';
import { computeDigest } from '../files/digest.ts';
import { joinPath } from '../files/paths.ts';
import { getCacheDirectory, publishDirectory, runInTemporaryDirectory } from './cache.ts';
import { runProgram } from './programs.ts';
import { getStoreHome, type StoreOptions } from './state.ts';
import { listMissingPackages, PACKAGES_DIRECTORY } from '../transforms/file-references/packages.ts';
import { preparePlugin } from '../emitters/integrity/prepare-plugin.ts';
import { parseJson } from '../syntax/json.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { npmInstallFailed } from '../diagnostics/codes/store.ts';
import { collectRefusal, Refusal } from '../diagnostics/diagnostic.ts';
import { isObject } from '../ir/json.ts';
import { decodeContent } from '../ir/plan.ts';
import type { Json, Plugin, PluginFile } from '../ir/types.ts';

/** In npm's order of precedence. */
const NPM_LOCKFILES = ['npm-shrinkwrap.json', 'package-lock.json'];
const LOCKFILE = /^(?:npm-shrinkwrap\.json|package-lock\.json|bun\.lockb?)$/;
const INSTALL_TIMEOUT_MS = 10 * 60 * 1000;

export interface NpmLock {
  /** Whether a hook, server or script of the plugin is known to load one of the packages. */
  isRequired: boolean;
  /** The command that the user can run if `installable` is absent. */
  installCommand: string;
  /** Absent for a lockfile of Bun, or one that names a git repository, a directory or a workspace. */
  installable?: InstallableLock;
}

export interface InstallableLock {
  /** `package.json` and the lockfile. */
  files: PluginFile[];
  packageCount: number;
  /** Covers `files` and the platform, since optional packages differ between platforms. */
  digest: string;
}

/** Undefined if the plugin locks no packages, ships them, or locks only development tools that it does not load. */
export function findNpmLock(plugin: Plugin): NpmLock | undefined {
  if (!plugin.files.some(({ path: file }) => LOCKFILE.test(file))) return undefined;
  if (plugin.files.some(({ path: file }) => file.startsWith(`${PACKAGES_DIRECTORY}/`))) return undefined;
  const { traces, index, lockedPackages } = preparePlugin(plugin);
  if (!lockedPackages) return undefined;
  const isRequired = traces.some((trace) => listMissingPackages(trace, lockedPackages, index).length > 0);
  if (!isRequired && !lockedPackages.hasRuntimeDependencies) return undefined;
  return { isRequired, installCommand: lockedPackages.installCommand, installable: readInstallableLock(plugin) };
}

function readInstallableLock({ files }: Plugin): InstallableLock | undefined {
  const [manifest, lockfile] = [['package.json'], NPM_LOCKFILES].map(
    (names) => names.flatMap((name) => files.find((file) => file.path === name) ?? [])[0],
  );
  if (!manifest || !lockfile) return undefined;
  const lock = collectRefusal([], () => parseJson(decodeContent(lockfile.content), lockfile.path).value);
  // Only lockfile versions 2 and 3 have `packages`.
  if (!isObject(lock) || !isObject(lock.packages)) return undefined;
  const packages = Object.entries(lock.packages).filter(([location]) => location !== '');
  if (!packages.every(([location, entry]) => isRegistryPackage(location, entry))) return undefined;
  const digests = [manifest, lockfile].map(({ content }) => computeDigest(content.bytes));
  return {
    files: [manifest, lockfile],
    packageCount: packages.length,
    digest: computeDigest([...digests, process.platform, process.arch].join()),
  };
}

/** npm would run the `prepare` script of a git or directory dependency. Plain HTTP is safe only with a hash. */
function isRegistryPackage(location: string, entry: Json): boolean {
  if (!location.startsWith(`${PACKAGES_DIRECTORY}/`) || location.split(/[\\/]/).includes('..')) return false;
  if (!isObject(entry) || entry.link || typeof entry.version !== 'string' || !validVersion(entry.version)) return false;
  const { resolved, integrity } = entry;
  if (resolved === undefined) return true;
  return (
    typeof resolved === 'string' &&
    (integrity ? /^https?:\/\// : /^https:\/\//).test(resolved) &&
    !/\.git(?:#|$)|#/.test(resolved)
  );
}

/**
 * Returns a cached `node_modules` directory for `lock`. npm runs in a directory that has only the two files, so it reads
 * the user's `.npmrc` and never the plugin's.
 */
export async function fetchNpmPackages(plugin: Plugin, lock: InstallableLock, options: StoreOptions): Promise<string> {
  const home = getStoreHome(options);
  const cached = getCacheDirectory(home, 'npm-packages', lock.digest);
  if (fs.existsSync(cached)) return cached;
  options.onProgress?.(`Installing the npm packages of ${plugin.name}`);
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    for (const { path: file, content } of lock.files)
      fs.writeFileSync(path.join(temporaryDirectory, file), content.bytes);
    const flags = [
      '--ignore-scripts',
      '--include=dev',
      '--prefer-offline',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
    ];
    const env = { ...process.env, npm_config_allow_git: 'none' };
    const args = ['ci', ...flags, `--prefix=${temporaryDirectory}`];
    const { status, errorMessage } = await runProgram('npm', args, {
      cwd: temporaryDirectory,
      env,
      timeout: INSTALL_TIMEOUT_MS,
    });
    if (status !== 'done') {
      const location = createFileLocation(joinPath(plugin.root, 'package.json'));
      const cause = errorMessage || `npm did not finish within ${INSTALL_TIMEOUT_MS / 60_000} minutes.`;
      throw new Refusal({ ...npmInstallFailed(location, { name: plugin.name, cause }), plugin: plugin.name });
    }
    const installed = path.join(temporaryDirectory, PACKAGES_DIRECTORY);
    // Every package may be an optional one for another platform.
    fs.mkdirSync(installed, { recursive: true });
    publishDirectory(installed, cached);
    return cached;
  });
}
