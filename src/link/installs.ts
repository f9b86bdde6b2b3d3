// Lists the plugins that a host has installed and enabled for a project. Only user files may name a directory.
import fs from 'node:fs';
import path from 'node:path';
import { listAncestorDirectories, isRepository } from '../files/ancestors.ts';
import { resolveRealPath } from '../files/disk.ts';
import { normalizeTreePath, toTreePath } from '../files/paths.ts';
import { getHostHome, type HostState } from '../formats/installed-state.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { linkedUntrusted } from '../diagnostics/codes/link.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { isObject } from '../ir/json.ts';
import type { Json, JsonObject } from '../ir/types.ts';
import { isSkillsDirectoryBlocked, listManagedFiles } from './managed-settings.ts';
import { getNestedValue, readJson } from './settings-files.ts';

export const SKILLS_DIRECTORY_ORIGIN = 'skills-dir';

export interface HostInstall {
  /** Absent for a directory that is loaded in place, whose manifest supplies the name. */
  id?: string;
  /** The part of the id after `@`, used if `id` is absent. Defaults to `inline`. */
  origin?: string;
  name: string;
  host: HostState;
  directory: string;
  /** The file that records the install's path. */
  record: string;
  /** The marketplace that lists the plugin. Its entry may define the plugin. */
  marketplace?: { directory: string; isLocal: boolean };
  /** The host's plugins directory. */
  plugins: string;
  /** Shared by all installs of a host. */
  settings: HostSettings;
}

/** Each function takes a plugin's id. */
interface HostSettings {
  /** Undefined if no settings file mentions the plugin. */
  getEnabledFlag: (id: string) => Json | undefined;
  getOptions: (id: string) => JsonObject | undefined;
  areHooksDisabled: (id: string) => boolean;
  /** The version of the release tag that the host installed, which overrides the manifest's. */
  getResolvedVersion: (id: string) => string | undefined;
}

interface HostRecord {
  id: string;
  directory: string;
  project?: string;
  resolvedVersion?: string;
}

const asNonEmptyString = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && value ? value : undefined;
const asStringList = (value: Json | undefined): string[] =>
  Array.isArray(value) ? value.flatMap((item) => asNonEmptyString(item) ?? []) : [];

/** Returns the records that apply in `directory`, project scope first. Reads Claude Code's and ZCode's formats. */
function readInstallRecords(file: string, directory: string): HostRecord[] {
  const plugins = getNestedValue(readJson(file), 'plugins');
  const pairs = Array.isArray(plugins)
    ? plugins.map((record) => [asNonEmptyString(getNestedValue(record, 'id')), record] as const)
    : Object.entries(isObject(plugins) ? plugins : {}).flatMap(([id, list]) =>
        [list].flat().map((record) => [id, record] as const),
      );
  const records = pairs.flatMap(([id, record]): HostRecord | [] => {
    const [installPath, projectPath, scope] = ['installPath', 'projectPath', 'scope'].map((key) =>
      asNonEmptyString(getNestedValue(record, key)),
    );
    if (!id || !installPath) return [];
    const hostRecord = {
      id,
      directory: path.resolve(path.dirname(file), installPath),
      resolvedVersion: asNonEmptyString(getNestedValue(record, 'resolvedVersion')),
    };
    if (scope !== 'project' && scope !== 'local') return hostRecord;
    const project = projectPath && resolveRealPath(projectPath);
    return project && toTreePath(project, directory) !== undefined ? { ...hostRecord, project } : [];
  });
  return records.sort((a, b) => (b.project?.length ?? 0) - (a.project?.length ?? 0));
}

/** `workingDirectory` is a real path. */
export function listHostInstalls(host: HostState, workingDirectory: string, diagnostics: Diagnostic[]): HostInstall[] {
  const home = getHostHome(host);
  if (!fs.existsSync(home)) return [];
  const plugins = path.resolve(process.env[host.pluginsVariable ?? ''] || path.join(home, 'plugins'));
  const [userFile, recordFile] = [path.join(home, host.userSettings), path.join(plugins, 'installed_plugins.json')];
  const records = host.installs === 'records' ? readInstallRecords(recordFile, workingDirectory) : [];
  const user = readJson(userFile);

  const projects = [
    workingDirectory,
    ...listAncestorDirectories(workingDirectory).filter(isRepository),
    ...records.flatMap(({ project }) => project ?? []),
  ];
  const projectFiles = [...new Set(projects)]
    .sort((a, b) => a.length - b.length)
    .flatMap((project) => host.projectSettings.map((file) => path.join(project, file)));
  const managed = listManagedFiles(host.managedSettings?.[process.platform]).map(readJson);
  const layers = [user, ...projectFiles.map(readJson), ...managed];
  const getSetting = (keys: string | string[] | undefined, selected = layers): Json | undefined =>
    selected.map((layer) => getNestedValue(layer, keys)).findLast((value) => value !== undefined);
  if (getSetting(host.pluginsEnabledKey) === false) return [];

  const readEnabledFlag = (id: string, selected = layers): Json | undefined =>
    getSetting(host.enabled === undefined ? undefined : [...host.enabled.split('.'), id], selected);
  const versions = new Map(records.toReversed().map(({ id, resolvedVersion }) => [id, resolvedVersion]));
  const settings: HostSettings = {
    getEnabledFlag: (id) => readEnabledFlag(id),
    getOptions: (id) => [getNestedValue(user, host.getOptionsKeyPath?.(id))].find(isObject),
    areHooksDisabled: (id) =>
      getSetting(host.disableHooksKey) === true ||
      (getSetting('allowManagedHooksOnly', managed) === true && readEnabledFlag(id, managed) !== true),
    getResolvedVersion: (id) => versions.get(id),
  };
  const common = { host, plugins, record: userFile, settings };
  if (typeof host.installs === 'function') {
    const installs = host.installs({
      home,
      readJson: (file) => readJson(path.join(home, file)),
      listPluginDirectories: (parent) => listPluginDirectories(path.join(home, parent), host),
      getEnabledFlag: settings.getEnabledFlag,
    });
    return installs.map((install) => ({ ...common, ...install }));
  }
  if (host.installs === 'directories') {
    const trust = JSON.stringify(readJson(host.trustFile && path.join(home, host.trustFile)));
    const names = [...new Set(asStringList(getNestedValue(user, host.enabled)))].filter(
      (name) => normalizeTreePath(name) === name,
    );
    return names.flatMap((name) => {
      if (trust === undefined || trust.includes(JSON.stringify(name))) {
        return { ...common, id: `${name}@${host.dialect.format}`, name, directory: path.join(plugins, name) };
      }
      diagnostics.push(linkedUntrusted(createFileLocation(userFile), { name, host: host.dialect.title }));
      return [];
    });
  }

  const knownMarketplaces = records.length > 0 ? readJson(path.join(plugins, 'known_marketplaces.json')) : undefined;
  const seen = new Set<string>();
  const installed = records.flatMap(({ id, directory }): HostInstall[] => {
    const enabledFlag = readEnabledFlag(id);
    // An array lists the allowed versions, and also means enabled.
    if (seen.has(id) || (enabledFlag !== true && !Array.isArray(enabledFlag))) return [];
    seen.add(id);
    const [, name = id, marketplaceName = ''] = /^(.+)@([^@]*)$/s.exec(id) ?? [];
    const location = asNonEmptyString(getNestedValue(knownMarketplaces, [marketplaceName, 'installLocation']));
    const isLocal = getNestedValue(knownMarketplaces, [marketplaceName, 'source', 'source']) === 'directory';
    const marketplace = location === undefined ? undefined : { directory: location, isLocal };
    return [{ ...common, id, name, directory, record: recordFile, marketplace }];
  });
  const inline = asStringList(getNestedValue(user, host.inlineDirectoriesKey))
    .filter((directory) => path.isAbsolute(directory))
    .map((directory): HostInstall => ({ ...common, name: path.basename(directory), directory }));
  if (!host.loadsSkillsDirectory || isSkillsDirectoryBlocked(managed)) return [...inline, ...installed];

  const userDirectory = path.join(home, 'skills');
  const projectDirectory = path.join(workingDirectory, host.home, 'skills');
  const isSeparate = resolveRealPath(projectDirectory) !== resolveRealPath(userDirectory);
  for (const directory of isSeparate ? listPluginDirectories(projectDirectory, host) : []) {
    const name = path.basename(directory);
    if (readEnabledFlag(`${name}@${SKILLS_DIRECTORY_ORIGIN}`) === false) continue;
    const hint = 'If you trust it, name its directory in `plugport link opencode DIR`.';
    diagnostics.push(
      linkedUntrusted(createFileLocation(directory), { name, host: host.dialect.title, isFromProject: true, hint }),
    );
  }
  const inSkillsDirectory = listPluginDirectories(userDirectory, host).map((directory): HostInstall => ({
    ...common,
    origin: SKILLS_DIRECTORY_ORIGIN,
    name: path.basename(directory),
    directory,
  }));
  return [...inline, ...installed, ...inSkillsDirectory];
}

/** Returns the subdirectories of `parent` that have the host's plugin manifest. */
function listPluginDirectories(parent: string, { dialect }: HostState): string[] {
  const names = fs.statSync(parent, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(parent).sort() : [];
  return names
    .map((name) => path.join(parent, name))
    .filter((directory) => fs.existsSync(path.join(directory, dialect.layout.manifest)));
}
