// The npm packages that a plugin locks but does not ship.
import { isObject, parseObject } from '../../ir/json.ts';
import { decodeContent } from '../../ir/plan.ts';
import type { FileIndex, Trace } from './trace.ts';

export const PACKAGES_DIRECTORY = 'node_modules';

const NPM_COMMAND = 'npm ci --ignore-scripts';
const BUN_COMMAND = 'bun install --frozen-lockfile --ignore-scripts';
const COMMAND_BY_LOCKFILE = {
  'package-lock.json': NPM_COMMAND,
  'npm-shrinkwrap.json': NPM_COMMAND,
  'bun.lock': BUN_COMMAND,
  'bun.lockb': BUN_COMMAND,
};
/** Runs a package or a package script from the plugin root. */
const PACKAGE_RUNNER = /(?:cd|--prefix|--cwd)[ =]"?\$\{PLUGIN_ROOT\}/;
const INSTALLS = /\b(?:npm|bun)\b[^;&|]{0,200} (?:ci|install|i)\b/;

export interface LockedPackages {
  installCommand: string;
  names: Set<string>;
  /** Whether `names` has more than development dependencies. */
  hasRuntimeDependencies: boolean;
  /** The names of the package scripts that install the packages themselves. */
  installingScripts: string[];
}

/** Undefined unless the plugin root has a lockfile and a `package.json` with dependencies. */
export function findLockedPackages(index: FileIndex): LockedPackages | undefined {
  const [, installCommand] = Object.entries(COMMAND_BY_LOCKFILE).find(([lockfile]) => index.has(lockfile)) ?? [];
  const content = installCommand && index.read('package.json');
  const manifest = content && parseObject(decodeContent(content));
  if (!installCommand || !isObject(manifest)) return undefined;
  const listNames = (key: string): string[] => (isObject(manifest[key]) ? Object.keys(manifest[key]) : []);
  const runtimeNames = ['dependencies', 'optionalDependencies'].flatMap(listNames);
  const names = new Set([...runtimeNames, ...listNames('devDependencies')]);
  const installingScripts = Object.entries(isObject(manifest.scripts) ? manifest.scripts : {})
    .filter(([, script]) => typeof script === 'string' && INSTALLS.test(script))
    .map(([name]) => name);
  const hasRuntimeDependencies = runtimeNames.length > 0;
  return names.size > 0 ? { installCommand, names, hasRuntimeDependencies, installingScripts } : undefined;
}

/** A command that installs the packages must be able to start without them. */
export function installsPackagesItself({ entryPoint: { command } }: Trace, locked: LockedPackages): boolean {
  return INSTALLS.test(command) || command.split(/\s/).some((word) => locked.installingScripts.includes(word));
}

/** The paths that `installCommand` creates and `trace` needs, other than those that `index` already has. */
export function listMissingPackages(trace: Trace, locked: LockedPackages, index: FileIndex): string[] {
  if (installsPackagesItself(trace, locked)) return [];
  const [{ entryPoint, packages }, { names }] = [trace, locked];
  const { command, launches } = entryPoint;
  const isInstalled = (name: string): boolean => index.has(`${PACKAGES_DIRECTORY}/${name}/package.json`);
  const imported = [...packages.keys()].filter((name) => names.has(name) && !isInstalled(name));
  const launched = launches.filter(({ script }) => script.startsWith(`${PACKAGES_DIRECTORY}/`) && !index.has(script));
  const usesRunner =
    PACKAGE_RUNNER.test(command) && /\b(?:np[mx]|bunx?)\b/.test(command) && ![...names].some(isInstalled);
  return [
    ...imported.map((name) => `${PACKAGES_DIRECTORY}/${name}`),
    ...launched.map(({ script }) => script),
    ...(usesRunner ? [PACKAGES_DIRECTORY] : []),
  ];
}
