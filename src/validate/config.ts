import fs from 'node:fs';
import path from 'node:path';
import { readTextFile } from '../files/text-files.ts';
import { parseJson } from '../syntax/json.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { ValidateConfig } from './config-schema.ts';
import { CONFIG_FILE } from '../convert/configured-models.ts';

export { CONFIG_FILE };

/** A configuration, ready to apply. Paths are absolute. */
export interface Policy {
  rules: NonNullable<ValidateConfig['rules']>;
  isIgnored(file: string): boolean;
}

export type PolicyFinder = (directory: string) => Promise<Policy>;

/** Returns a lookup of a directory's policy: `config` if given, else the nearest config file in its repository. */
export function createPolicyFinder(config: string | undefined): PolicyFinder {
  const policies = new Map<string, Promise<Policy>>();
  const findNearestPolicy = (directory: string): Promise<Policy> => {
    const file = path.join(directory, CONFIG_FILE);
    if (fs.existsSync(file)) return loadPolicy(file);
    const isRoot = path.dirname(directory) === directory || fs.existsSync(path.join(directory, '.git'));
    return isRoot ? loadPolicy(undefined) : getPolicy(path.dirname(directory));
  };
  const getPolicy: PolicyFinder = (directory) => {
    const key = config ?? directory;
    const policy =
      policies.get(key) ?? (config === undefined ? findNearestPolicy(directory) : loadPolicy(path.resolve(config)));
    policies.set(key, policy);
    return policy;
  };
  return getPolicy;
}

/** Throws a `Refusal` if the file is invalid. */
async function loadPolicy(file: string | undefined): Promise<Policy> {
  if (file === undefined) return { rules: {}, isIgnored: () => false };
  const data = parseJson(readTextFile(file), file, { relaxed: true });
  const { rules = {}, ignore = [] } = (await import('./config-schema.ts')).parseConfig(data);
  const cwd = path.dirname(file);
  const ignored = new Set<string>();
  if (ignore.length > 0) {
    const { default: glob } = await import('fast-glob');
    // As in .gitignore, a leading slash anchors the pattern at the config file's directory.
    const patterns = ignore.map((pattern) => pattern.replace(/^(!?)\/+/, '$1') || '.');
    const options = { cwd, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
    for (const match of glob.sync(patterns, { ...options, ignore: ['**/node_modules/*/**', '**/.git/**'] })) {
      ignored.add(path.resolve(cwd, match));
    }
  }
  const isIgnored = (candidate: string): boolean =>
    ignored.has(candidate) || (candidate.length > cwd.length && isIgnored(path.dirname(candidate)));
  return { rules, isIgnored };
}

/** Returns `finding` with its configured severity, or nothing if disabled or ignored. Its path is absolute. */
export function applyPolicy<Finding extends Diagnostic>(finding: Finding, policy: Policy): Finding[] {
  const severity = policy.rules[finding.code] ?? finding.severity;
  return severity === 'off' || policy.isIgnored(finding.file) ? [] : [{ ...finding, severity }];
}
