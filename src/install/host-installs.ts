// Reads the plugins that the user has installed and enabled in a host, as the source of `install --installed-in`.
import fs from 'node:fs';
import path from 'node:path';
import { readSource, type LocatedReadResult, type ReadOptions } from '../convert/read-source.ts';
import { sourceMissing } from '../diagnostics/codes/files.ts';
import { nameTaken, targetUnsupported } from '../diagnostics/codes/store.ts';
import { Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createDiskTree, resolveRealPath } from '../files/disk.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS, listHostStates } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { listHostInstalls, SKILLS_DIRECTORY_ORIGIN, type HostInstall } from '../link/installs.ts';
import type { ProjectOptions } from '../store/installed.ts';
import type { Host } from '../store/records.ts';

/** Claude Code writes these into its copy of a plugin while it runs. */
const HOST_MARKER_FILES = /^\.(?:in_use|orphaned_at)(?:\/|$)/;

type HostReadOptions = ProjectOptions & Pick<ReadOptions, 'allowUnsafe' | 'keepCredentials'>;

/** Reads each of `installs`, which share one marketplace, with the entry that may define it. Keyed by entry name. */
async function readMarketplaceInstalls(
  installs: readonly HostInstall[],
  options: HostReadOptions,
): Promise<Map<string | undefined, PluginReadResult>> {
  const { host, marketplace } = installs[0] ?? {};
  if (!host || !marketplace || !fs.existsSync(marketplace.directory)) return new Map();
  const directories = new Map(installs.map(({ name, directory }) => [name, directory]));
  const { plugins } = await readSource(marketplace.directory, {
    ...options,
    from: host.dialect.format,
    plugins: [...directories.keys()],
    preferMarketplace: true,
    isFetched: !marketplace.isLocal,
    getEntryTree({ name, source }) {
      const directory = directories.get(name) ?? '';
      const runsInPlace = host.runsFromMarketplace && marketplace.isLocal && source.type === 'local';
      return runsInPlace || !fs.existsSync(directory) ? undefined : createDiskTree(directory);
    },
    fetchEntry: async () => undefined,
  });
  return new Map(plugins.map((result) => [result.entry?.name, result]));
}

/** For a plugin that no marketplace lists. */
async function readUnlistedInstall(
  { id, name, host, directory, record }: HostInstall,
  options: HostReadOptions,
  diagnostics: Diagnostic[],
): Promise<PluginReadResult | undefined> {
  if (!fs.existsSync(directory)) {
    diagnostics.push({ ...sourceMissing(createFileLocation(record), { source: directory }), plugin: name });
    return undefined;
  }
  const result = await readSource(directory, { ...options, from: host.dialect.format, isFetched: id !== undefined });
  diagnostics.push(...result.diagnostics);
  const pluginResult = result.plugins.find(({ plugin }) => plugin.root === '');
  // Without a manifest it is named after its directory, which in a host's cache is its version.
  if (pluginResult?.plugin.name === path.basename(directory)) pluginResult.plugin.name = name;
  return pluginResult;
}

/** The plugins that `format` loads in `options.project`. Of two with one name, the nearer install is read. */
export async function readHostInstalls(format: Host, options: HostReadOptions): Promise<LocatedReadResult> {
  const host = HOSTS[format].installedState;
  if (!host) {
    const reason = `plugport cannot read the installs of ${format}`;
    const hint = `--installed-in takes ${listHostStates()
      .map(({ dialect }) => dialect.format)
      .join(', ')}.`;
    throw new Refusal({ ...targetUnsupported(createFileLocation('.'), { reason }), hint });
  }
  const { allowUnsafe, keepCredentials } = options;
  const diagnostics: Diagnostic[] = [];
  const installs = listHostInstalls(host, resolveRealPath(options.project ?? '.'), diagnostics);
  const resultsByInstall = new Map<HostInstall, PluginReadResult | undefined>();
  for (const group of Map.groupBy(installs, ({ marketplace }) => marketplace?.directory).values()) {
    const resultsByEntry = await readMarketplaceInstalls(group, { allowUnsafe, keepCredentials });
    for (const install of group) {
      const readUnlisted = (): Promise<PluginReadResult | undefined> =>
        readUnlistedInstall(install, { allowUnsafe, keepCredentials }, diagnostics);
      resultsByInstall.set(install, resultsByEntry.get(install.name) ?? (await readUnlisted()));
    }
  }

  const installedNames = new Set(installs.map(({ name }) => name));
  const resultsByName = new Map<string, PluginReadResult>();
  for (const install of installs) {
    const result = resultsByInstall.get(install);
    if (!result) continue;
    const { plugin } = result;
    const id = install.id ?? `${plugin.name}@${install.origin ?? 'inline'}`;
    const defaultFlag = install.origin === SKILLS_DIRECTORY_ORIGIN ? plugin.manifest.defaultEnabled : undefined;
    if ((install.settings.getEnabledFlag(id) ?? defaultFlag) === false) continue;
    if (resultsByName.has(plugin.name)) {
      const collision = nameTaken(createFileLocation(install.record), {
        name: plugin.name,
        source: 'another marketplace',
      });
      diagnostics.push({
        ...collision,
        severity: 'warning',
        hint: `To port \`${id}\` instead, disable the other in the host.`,
      });
      continue;
    }
    plugin.manifest.version = install.settings.getResolvedVersion(id) ?? plugin.manifest.version;
    plugin.files = plugin.files.filter((file) => !HOST_MARKER_FILES.test(file.path));
    // The host's copy satisfies a dependency, whichever marketplace that names.
    for (const dependency of plugin.dependencies)
      if (installedNames.has(dependency.name)) delete dependency.marketplace;
    resultsByName.set(plugin.name, result);
  }
  return { plugins: [...resultsByName.values()], diagnostics };
}
