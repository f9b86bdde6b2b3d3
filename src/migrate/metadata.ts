import path from 'node:path';
import { toTreePath } from '../files/paths.ts';
import { listInventory } from '../ir/inventory.ts';
import { omitUndefined } from '../ir/json.ts';
import type { Json, Manifest, Marketplace, Person, Plugin } from '../ir/types.ts';

export interface ManifestOptions extends Pick<
  Manifest,
  'version' | 'description' | 'homepage' | 'repository' | 'license'
> {
  /** A name, or `Name <email>`. */
  author?: string;
}

const KIND_LABELS = {
  command: 'commands',
  skill: 'skills',
  agent: 'agents',
  hook: 'hooks',
  mcp: 'MCP servers',
  tool: 'tools',
};

export function createManifest(plugin: Plugin, options: ManifestOptions): Manifest {
  const kinds = new Set<string>(listInventory(plugin).map(({ kind }) => kind));
  const labels = Object.entries(KIND_LABELS).flatMap(([kind, label]) => (kinds.has(kind) ? label : []));
  const contents = labels.join(', ').replace(/, (?=[^,]*$)/, ' and ') || 'configuration';
  const { version = '0.1.0', description = `The shared ${contents} of ${plugin.name}.`, homepage, license } = options;
  // The URL is often pasted from `git remote` and may contain a token.
  const repository = options.repository?.replace(/^(https?:\/\/)[^/]*@/i, '$1');
  const author = parsePerson(options.author ?? `${plugin.name} maintainers`);
  return omitUndefined({ ...plugin.manifest, version, description, author, homepage, repository, license });
}

function parsePerson(text: string): Person {
  const [, name, email] = /^([^<]*)<([^<>]+)>\s*$/.exec(text) ?? [];
  return email ? { name: name?.trim() || email, email } : { name: text };
}

/** Creates a marketplace that lists one plugin. */
export function createSinglePluginMarketplace({ name, format, manifest }: Plugin, marketplace: string): Marketplace {
  const { place, author: owner, description, version } = manifest;
  const locationFields = { place, places: {}, extras: [] };
  const entry = { name, source: { type: 'local', path: '' }, description, version, ...locationFields } as const;
  return { name: marketplace, format, owner, description, entries: [entry], ...locationFields };
}

/** Creates project settings that install the plugin for teammates, from its repository or else its directory. */
export function createTeamSettings(
  { name, manifest }: Plugin,
  marketplace: string,
  project: string,
  out: string,
): Json {
  const { repository } = manifest;
  const repo = /^(?:https:\/\/github\.com\/|git@github\.com:)?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(
    repository ?? '',
  )?.[1];
  const relativePath = toTreePath(project, out);
  const local = { source: 'directory', path: relativePath ? `./${relativePath}` : path.resolve(out) };
  const source: Json = repo ? { source: 'github', repo } : repository ? { source: 'git', url: repository } : local;
  return {
    extraKnownMarketplaces: { [marketplace]: { source } },
    enabledPlugins: { [`${name}@${marketplace}`]: true },
  };
}
