// The plugins that a project declares, in plugport.config.json and in its hosts' shared settings.
import fs from 'node:fs';
import path from 'node:path';
import { fieldType } from '../../diagnostics/codes/reading.ts';
import { marketplaceUndeclared } from '../../diagnostics/codes/sync.ts';
import { configInvalid } from '../../diagnostics/codes/validation.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Format, SourceLocation } from '../../ir/types.ts';
import { satisfiesRange } from '../../runtime/versions.ts';
import { readDeclaredSource } from '../../store/marketplaces.ts';
import type { Host } from '../../store/records.ts';
import { parseEnabledPlugin, parseSource, type Source } from '../../store/sources.ts';
import { findClosestNode, listMembers, type DataNode } from '../../syntax/data-node.ts';
import { parseConfig } from '../../validate/config-schema.ts';
import { CONFIG_FILE } from '../../validate/config.ts';
import { fromLockedSource, matchLockedSource } from './locked-sources.ts';
import { ANY_VERSION, isUnpinned, listReachablePlugins, type Lock, type LockedPlugin } from './lockfile.ts';
import { parseProjectJson } from './project-json.ts';
import type { SyncProject } from './project.ts';
import type { SyncHost } from './summary.ts';
import type { ConfiguredModels } from '../../convert/configured-models.ts';

export interface PluginDeclaration {
  source: Source;
  from?: Format;
  /** The key that declares it. */
  location: SourceLocation;
  /** For each host whose shared settings enable the plugin: its id there. */
  nativeIds: Partial<Record<Host, string>>;
}

export interface SyncManifest {
  root: string;
  hosts?: SyncHost[];
  models?: ConfiguredModels;
  plugins: Map<string, PluginDeclaration>;
  marketplaces: Map<string, Source>;
  warnings: Diagnostic[];
}

/** `parseSource`, except that `owner/repo` stays remote in a project that has a directory named like the owner. */
function parseDeclaredSource(text: string, root: string): Source {
  const source = parseSource(text, root);
  if (source.type !== 'local' || fs.existsSync(source.path)) return source;
  const remote = parseSource(text, path.join(root, CONFIG_FILE));
  return remote.type === 'local' ? source : remote;
}

function listSetting(settings: DataNode, field: string): [string, DataNode][] {
  return listMembers(settings.members?.get(field), (location) => fieldType(location, { field, expected: 'an object' }));
}

/** Uses no network. The configuration overrides the settings for a name that both have. */
export async function parseManifest({ root, config, settings }: SyncProject): Promise<SyncManifest> {
  const configNode = parseProjectJson(config);
  const { hosts, models, plugins = {}, marketplaces = {} } = parseConfig(configNode);
  const manifest: SyncManifest = { root, hosts, models, plugins: new Map(), marketplaces: new Map(), warnings: [] };
  for (const [name, value] of Object.entries(plugins)) {
    const { source: text, from } = typeof value === 'string' ? { source: value, from: undefined } : value;
    const { place, keyLocation: location = place } = findClosestNode(configNode, ['plugins', name]);
    const source = parseDeclaredSource(text, root);
    if (source.type === 'marketplace' && source.plugin !== name) {
      throw new Refusal(configInvalid(location, { cause: `the key of \`${text}\` must be \`${source.plugin}\`` }));
    }
    manifest.plugins.set(name, { source, from, location, nativeIds: {} });
  }
  for (const [name, text] of Object.entries(marketplaces)) {
    manifest.marketplaces.set(name, parseDeclaredSource(text, root));
  }

  const settingsNodes = settings.map((file) => ({ host: file.host, node: parseProjectJson(file) }));
  for (const [name, node] of settingsNodes.flatMap(({ node }) => listSetting(node, 'extraKnownMarketplaces'))) {
    if (manifest.marketplaces.has(name)) continue;
    const value = node.members?.get('source')?.value ?? null;
    const source =
      typeof value === 'string' ? parseDeclaredSource(value, root) : await readDeclaredSource(name, value, root);
    manifest.marketplaces.set(name, source);
  }
  for (const { host, node } of settingsNodes) {
    for (const [id, { value, place, keyLocation: location = place }] of listSetting(node, 'enabledPlugins')) {
      const source = parseEnabledPlugin(id, value);
      if (!source) continue;
      if (manifest.plugins.has(source.plugin) || manifest.marketplaces.has(source.name)) {
        manifest.plugins.getOrInsert(source.plugin, { source, location, nativeIds: {} }).nativeIds[host] = id;
      } else {
        manifest.warnings.push(marketplaceUndeclared(location, { id, marketplace: source.name }));
      }
    }
  }
  return manifest;
}

/**
 * The source from which `locked` is fetched on this machine, with the manifest's credentials and paths. Undefined if
 * the manifest now declares another.
 */
export function findCurrentSource(name: string, locked: LockedPlugin, manifest: SyncManifest): Source | undefined {
  const { root, plugins, marketplaces } = manifest;
  const declaration = plugins.get(name);
  const matchSource = (source: Source): Source | undefined => matchLockedSource(source, locked.source, root);
  if (declaration) {
    const { source, from } = declaration;
    if (from !== locked.from) return undefined;
    if (source.type !== 'marketplace') return locked.marketplace === undefined ? matchSource(source) : undefined;
    if (source.name !== locked.marketplace) return undefined;
  }
  const marketplace = locked.marketplace === undefined ? undefined : marketplaces.get(locked.marketplace);
  if (marketplace) return matchSource(marketplace);
  const dependantSource = plugins
    .values()
    .map(({ source }) => matchSource(source))
    .find(Boolean);
  return dependantSource ?? fromLockedSource(locked.source, root);
}

/** One clause for each difference between the manifest and the lock. Empty if they agree. */
export function listDisagreements(manifest: SyncManifest, lock: Lock): string[] {
  const required = new Set(listReachablePlugins(lock, manifest.plugins.keys()));
  const mismatches = [...required].flatMap((name) => {
    const locked = lock.get(name);
    if (!locked) return `\`${name}\` is not locked`;
    if (!findCurrentSource(name, locked, manifest)) return `\`${name}\` is locked to another source`;
    return Object.entries(locked.dependencies ?? {}).flatMap(([dependency, range]) => {
      const provider = lock.get(dependency);
      const isSatisfied =
        !provider || isUnpinned(provider) || range === ANY_VERSION || satisfiesRange(provider.version, range);
      return isSatisfied ? [] : `\`${name}\` needs \`${dependency}\` ${range}`;
    });
  });
  const extraneous = [...lock.keys()].filter((name) => !required.has(name));
  return [...mismatches, ...extraneous.map((name) => `\`${name}\` is locked but no longer declared`)];
}
