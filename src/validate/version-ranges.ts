// Separate from the other rules, so that only a source with a version range loads semver.
import validRange from 'semver/ranges/valid.js';
import type { SourceReadResult } from '../formats/readers/read-result.ts';
import { fieldType } from '../diagnostics/codes/reading.ts';
import { dependencyVersion } from '../diagnostics/codes/validation-marketplace.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { satisfiesRange } from '../runtime/versions.ts';

/** Reports dependencies whose range is invalid, or excludes the version in the same marketplace. */
export async function* checkVersionRanges({ marketplace, plugins }: SourceReadResult): AsyncGenerator<Diagnostic> {
  const availableVersions = new Map(
    plugins.flatMap(({ plugin, entry }) => (entry ? [[entry.name, plugin.manifest.version ?? entry.version]] : [])),
  );
  for (const { plugin } of plugins) {
    if (!(await HOSTS[plugin.format].loadChecks()).enforcesRanges) continue;
    for (const { name, version: range, marketplace: from = marketplace?.name, place } of plugin.dependencies) {
      if (!range) continue;
      const version = availableVersions.get(name);
      if (!validRange(range)) {
        yield { ...fieldType(place, { field: 'version', expected: 'a range such as ^1.2.0' }), plugin: plugin.name };
      } else if (from === marketplace?.name && availableVersions.has(name) && !satisfiesRange(version, range)) {
        yield { ...dependencyVersion(place, { name, range, version }), plugin: plugin.name };
      }
    }
  }
}
