import coerce from 'semver/functions/coerce.js';
import satisfies from 'semver/functions/satisfies.js';

/**
 * Whether a plugin's `version` satisfies a dependency's `range`, as Claude Code decides it: `1.0` is 1.0.0, a prerelease
 * needs a range that names one, and neither a missing version nor an invalid range ever matches.
 */
export function satisfiesRange(version: string | undefined, range: string | undefined): boolean {
  return !range || satisfies(coerce(version, { includePrerelease: true }) ?? '', range);
}
