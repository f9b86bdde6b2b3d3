import fs from 'node:fs';
import path from 'node:path';
import { resolveRealPath } from '../files/disk.ts';
import { DESCRIPTOR_NAME, getPluginDirectory } from '../formats/opencode/descriptor.ts';
import { LINK_FILE, BRIDGE_DIRECTORY } from '../formats/opencode/detect.ts';
import { listOpenCodeDirectories } from '../formats/opencode/directories.ts';
import type { OpenCodeVersion } from '../formats/opencode/tool-calls.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { linkedConverted } from '../diagnostics/codes/link.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listDisabledByDefault } from '../ir/enablement.ts';
import { listAllHooks, listRunnableComponents } from '../ir/inventory.ts';
import type { Plugin } from '../ir/types.ts';
import { resolveLoadOrder } from '../runtime/library/load-order.ts';
import type { PluginStatus } from '../runtime/library/types.ts';
import { satisfiesRange } from '../runtime/versions.ts';
import { readLink, type Link } from './link-file.ts';
import { readLinkedDirectories, readInstalledPlugins, type DiscoveredPlugin } from './read-linked.ts';

export interface LinkedPlugin extends DiscoveredPlugin {
  /** `converted` means that a converted copy is loaded instead. */
  state: PluginStatus['state'] | 'converted';
  /** The link that loads the plugin. */
  link: Link;
}

/**
 * Returns the plugins of every link that applies in `start`, active ones first and in load order. Each link computes
 * this list and loads only its own plugins, so none loads twice. The nearest link takes precedence.
 */
export async function resolveLinks(
  currentLink: Link,
  start: string,
  { program, version = 2 }: { program?: string; version?: OpenCodeVersion } = {},
): Promise<{ plugins: LinkedPlugin[]; diagnostics: Diagnostic[] }> {
  const directory = resolveRealPath(start);
  const directories = [...listOpenCodeDirectories(directory, version), currentLink.directory];
  // Dotfiles are often symbolic links, so a link file is identified by its real path and not by its directory.
  const getLinkFilePath = (configDirectory: string): string => resolveRealPath(path.join(configDirectory, LINK_FILE));
  const byFile = new Map(directories.map((configDirectory) => [getLinkFilePath(configDirectory), configDirectory]));
  const ownFile = program === undefined ? getLinkFilePath(currentLink.directory) : resolveRealPath(program);
  const links = [...byFile.set(ownFile, currentLink.directory)].flatMap(([file, configDirectory]) =>
    file === ownFile ? currentLink : (collectRefusal([], () => readLink(configDirectory)) ?? []),
  );
  const installedLink = links.find(({ settings }) => settings.folders.length === 0);
  // A linked directory overrides an installed plugin of the same name, whichever link lists it.
  const orderedLinks = [
    ...links.filter(({ settings }) => settings.folders.length > 0),
    ...(installedLink ? [installedLink] : []),
  ];

  const diagnostics: Diagnostic[] = [];
  const discovered: (DiscoveredPlugin & { link: Link })[] = [];
  for (const link of orderedLinks) {
    const linkedDirectories = link.settings.folders.map((rawPath) => path.resolve(link.directory, rawPath));
    const result = await (link === installedLink
      ? readInstalledPlugins(directory, program)
      : readLinkedDirectories(linkedDirectories, link.settings.from, program));
    for (const candidate of result.found) discovered.push({ ...candidate, link });
    // A plugin of the project's `skills` directory is reported as not loaded only if no link names it.
    const isLinked = ({ code, file }: Diagnostic): boolean =>
      code === 'linked-untrusted' && discovered.some(({ root }) => resolveRealPath(root) === resolveRealPath(file));
    if (link === currentLink)
      for (const diagnostic of result.diagnostics) if (!isLinked(diagnostic)) diagnostics.push(diagnostic);
  }

  const models = new Map(links.toReversed().flatMap(({ settings }) => Object.entries(settings.models ?? {})));
  for (const { plugin } of models.size > 0 ? discovered : []) mapModels(plugin, models);

  const enabledFlags = links.map(({ settings }) => new Map(Object.entries(settings.switches)));
  const choices = new Map(
    discovered.map(({ id, plugin, host }) => {
      const settings = enabledFlags.map((map) => map.get(id) ?? map.get(plugin.name));
      // An installed plugin is found only if the user has enabled it in its host.
      return [plugin, settings.find((flag) => flag !== undefined) ?? (host && true)];
    }),
  );
  const disabled = listDisabledByDefault([...choices.keys()], (plugin) => choices.get(plugin));
  const candidates = discovered.map((candidate) => {
    const isDisabledByDefault =
      candidate.plugin.manifest.defaultEnabled === false && disabled.has(candidate.plugin.name);
    return {
      ...candidate,
      tier: 'plugin' as const,
      defaultEnabled: choices.get(candidate.plugin) ?? !isDisabledByDefault,
    };
  });
  const { active, inactive, ...arranged } = resolveLoadOrder(candidates, {
    getEnabledFlag: () => undefined,
    satisfies: satisfiesRange,
  });
  const ownNames = new Set(discovered.filter(({ link }) => link === currentLink).map(({ plugin }) => plugin.name));
  diagnostics.push(...arranged.diagnostics.filter(({ plugin = '' }) => ownNames.has(plugin)));

  const convertedDirectories = directories.filter((configDirectory) =>
    fs.existsSync(path.join(configDirectory, BRIDGE_DIRECTORY)),
  );
  const loading = active.map((candidate): LinkedPlugin => {
    const { name } = candidate.plugin;
    const configDirectory = convertedDirectories.find((convertedDirectory) =>
      fs.existsSync(path.join(convertedDirectory, getPluginDirectory(name), DESCRIPTOR_NAME)),
    );
    if (configDirectory && candidate.link === currentLink)
      diagnostics.push(linkedConverted(createFileLocation('.'), { name, directory: configDirectory }));
    return { ...candidate, state: configDirectory ? 'converted' : 'active' };
  });
  return {
    plugins: [...loading, ...[...inactive].map(([candidate, state]) => ({ ...candidate, state }))],
    diagnostics,
  };
}

function mapModels(plugin: Plugin, models: ReadonlyMap<string, string>): void {
  for (const component of listRunnableComponents(plugin)) {
    const name = component.model && models.get(component.model.name);
    if (name) component.model = { format: 'opencode', name };
  }
  for (const { handler } of listAllHooks(plugin)) {
    if ('model' in handler && handler.model) handler.model = models.get(handler.model) ?? handler.model;
  }
}
