import { joinPath, getParentPath } from '../files/paths.ts';
import type { SourceTree } from '../files/tree.ts';
import { splitWords } from '../formats/dialect.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import * as codes from '../diagnostics/codes/validation.ts';
import {
  dependencyMissing,
  dependencyCycle,
  entryMismatch,
  pluginUnlisted,
} from '../diagnostics/codes/validation-marketplace.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import type { Dependency, Marketplace, SourceLocation } from '../ir/types.ts';
import { getFieldLocation, type HostChecks } from '../lint/lint-context.ts';
import { applySchema } from '../lint/rules/schemas.ts';

/** Marketplace manifests have many keys for other tools, so only a near match of one of these is reported. */
const MARKETPLACE_KEYS = splitWords(
  'description version category strict dependencies commands agents skills mcpServers lspServers',
);

/** Checks the marketplace manifest, and the constraints that span its plugins. */
export function* checkMarketplace(
  { marketplace, marketplaceData, plugins }: SourceReadResult,
  tree: SourceTree,
  checks: HostChecks,
): Generator<Diagnostic> {
  if (!marketplace) return;
  const { title, layout } = HOSTS[marketplace.format].dialect;
  const { schemas, sharedNames = [] } = checks;
  if (marketplaceData) yield* applySchema(schemas.marketplace, marketplaceData, 'marketplace', title);

  for (const { key, place } of [marketplace, ...marketplace.entries].flatMap(({ extras }) => extras)) {
    const suggestion = findClosestName(key, MARKETPLACE_KEYS);
    if (suggestion && suggestion !== key) yield codes.fieldUnknown(place, { field: key, host: title, suggestion });
  }
  for (const { plugin, entry } of plugins) {
    const manifestValues = { name: plugin.name, version: plugin.manifest.version };
    for (const field of ['name', 'version'] as const) {
      const [entryValue, actual] = [entry?.[field], manifestValues[field]];
      if (!entry || !entryValue || !actual || entryValue === actual) continue;
      const diagnostic = entryMismatch(getFieldLocation(entry, field), {
        field,
        entryValue,
        pluginValue: actual,
      });
      const isFatal = field === 'name' && checks.entryNamesMustMatch;
      yield { ...diagnostic, plugin: plugin.name, ...(isFatal && { severity: 'error' }) };
    }
  }
  yield* checkDependencies(marketplace, plugins, checks);

  for (const kind of sharedNames) {
    const owners = new Map<string, string>();
    for (const { plugin } of plugins) {
      const components: { name: string; place: SourceLocation }[] = plugin[kind];
      for (const { name, place } of components) {
        const other = owners.get(name);
        if (other === undefined) owners.set(name, plugin.name);
        else
          yield {
            ...codes.nameClash(place, { name, otherComponent: `one in the plugin ${other}` }),
            plugin: plugin.name,
          };
      }
    }
  }

  const listedPaths = new Set(
    marketplace.entries.flatMap(({ source }) => (source.type === 'local' ? source.path : [])),
  );
  // A remote entry may be published from this same directory.
  const names = new Set(marketplace.entries.map(({ name }) => name));
  for (const directory of new Set([...listedPaths].filter(Boolean).map(getParentPath))) {
    for (const { name } of tree.listEntries(directory)) {
      const root = joinPath(directory, name);
      const manifest = layout && joinPath(root, layout.manifest);
      if (manifest && !listedPaths.has(root) && !names.has(name) && tree.isFile(manifest)) {
        yield pluginUnlisted(createFileLocation(manifest));
      }
    }
  }
}

function* checkDependencies(
  marketplace: Marketplace,
  plugins: readonly PluginReadResult[],
  { severities }: HostChecks,
): Generator<Diagnostic> {
  const entryNames = new Set(marketplace.entries.map(({ name }) => name));
  const applyHostSeverity = (diagnostic: Diagnostic, plugin: string): Diagnostic => ({
    ...diagnostic,
    plugin,
    severity: severities?.[diagnostic.code] ?? diagnostic.severity,
  });
  const dependenciesByPlugin = new Map<string, Dependency[]>();
  for (const { plugin, entry } of plugins) {
    const local = plugin.dependencies.filter(
      (dependency) => (dependency.marketplace ?? marketplace.name) === marketplace.name,
    );
    dependenciesByPlugin.set(entry?.name ?? plugin.name, local);
    for (const { name, place } of local) {
      if (!entryNames.has(name))
        yield applyHostSeverity(
          dependencyMissing(place, { name, suggestion: findClosestName(name, entryNames) }),
          plugin.name,
        );
    }
  }

  // Depth-first search with an explicit stack, since a chain may be as long as the marketplace.
  const finished = new Set<string>();
  for (const first of dependenciesByPlugin.keys()) {
    const stack = finished.has(first) ? [] : [{ name: first, next: 0 }];
    const depths = new Map([[first, 0]]);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const dependency = dependenciesByPlugin.get(top.name)?.[top.next++];
      if (!dependency) {
        finished.add(top.name);
        stack.pop();
      } else if (!finished.has(dependency.name)) {
        const depth = depths.get(dependency.name);
        if (depth === undefined) depths.set(dependency.name, stack.push({ name: dependency.name, next: 0 }) - 1);
        else {
          const names = [...stack.slice(depth, depth + 12).map(({ name }) => name), dependency.name];
          yield applyHostSeverity(dependencyCycle(dependency.place, { names }), top.name);
        }
      }
    }
  }
}
