import { normalizeTreePath, joinPath } from '../../files/paths.ts';
import { listKnownKeys } from '../../formats/key-tables.ts';
import { getManifestKeys } from '../../formats/readers/plugin/manifest.ts';
import { noPlugin } from '../../diagnostics/codes/reading.ts';
import { fieldUnknown, manifestAbsent, pathRedundant, versionInvalid } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listInventory } from '../../ir/inventory.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import { getFieldLocation, type LintContext } from '../lint-context.ts';

const SEMANTIC_VERSION = /^\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

export function* checkManifest({
  plugin,
  dialect,
  host,
  checks,
  rawFiles,
  tree,
  entry,
  diagnostics,
}: LintContext): Generator<Diagnostic> {
  const { manifest } = plugin;
  const { layout } = dialect;
  if (!layout || plugin.layout !== 'plugin') return;
  const hasManifest = tree.isFile(joinPath(plugin.root, layout.manifest));
  if (!layout.manifestRequired && !entry && !hasManifest && !tree.isFile(manifest.place.file)) {
    yield manifestAbsent(manifest.place, { manifest: layout.manifest, name: plugin.name });
  }
  if (entry && !hasManifest && diagnostics.length === 0 && listInventory(plugin).length === 0) {
    yield { ...noPlugin(getFieldLocation(entry, 'source'), {}), severity: 'warning' };
  }
  if (manifest.version !== undefined && !SEMANTIC_VERSION.test(manifest.version)) {
    yield versionInvalid(getFieldLocation(manifest, 'version'), { version: manifest.version });
  }
  for (const { key, place } of manifest.extras) {
    const known = [
      ...getManifestKeys({ layout }),
      ...listKnownKeys(plugin.format, 'manifest'),
      ...(checks.toleratedManifestKeys ?? []),
    ];
    if (!known.includes(key)) yield fieldUnknown(place, { field: key, host, suggestion: findClosestName(key, known) });
  }

  const location = layout.locations.hooks;
  if (location?.custom !== 'adds' || !manifest.places.hooks) return;
  const declared = rawFiles.getObjectAt(manifest.place)?.members?.get('hooks');
  const defaults = location.defaults.map((path) => joinPath(plugin.root, path));
  for (const { value, place } of declared ? (declared.items ?? [declared]) : []) {
    if (typeof value === 'string' && defaults.includes(joinPath(plugin.root, normalizeTreePath(value) ?? ''))) {
      yield pathRedundant(place, { path: value, host });
    }
  }
}
