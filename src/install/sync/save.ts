// `install --save` and `uninstall --save`: edit the manifest, then sync.
import { nothingToInstall, targetUnsupported } from '../../diagnostics/codes/store.ts';
import { notDeclared, sourceNotLockable } from '../../diagnostics/codes/sync.ts';
import { hasErrors, isError, Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { resolveRealPath } from '../../files/disk.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { removeJsonEntries } from '../../migrate/remove-json.ts';
import { resolveSource, type SourceFetcher } from '../../store/fetch.ts';
import type { MarketplaceRecord } from '../../store/records.ts';
import { describeSource, getSourceLocation, stripRedactedCredentials, type Source } from '../../store/sources.ts';
import { findMarketplace, getStoreHome, readState } from '../../store/state.ts';
import { setJsonValue } from '../../syntax/edit-json.ts';
import { createCandidateReader } from '../candidates.ts';
import type { UpdateOptions } from '../execute-jobs.ts';
import type { InstallOptions } from '../install.ts';
import { resolveTarget, type InstallOutcome, type TargetOptions } from '../targets.ts';
import { createSourceFetcher } from './fetcher.ts';
import { toLockedSource } from './locked-sources.ts';
import { parseManifest, type SyncManifest } from './manifest.ts';
import { parseProjectJson } from './project-json.ts';
import { findSyncProject, readSyncProject, type ProjectFile, type SyncProject } from './project.ts';
import { syncProject } from './sync-project.ts';

/** `source` as the manifest spells it: without credentials, and with a path relative to `root`. */
function formatSpecifier(source: Source, root: string): string {
  const locked = source.type === 'marketplace' ? source : toLockedSource(source, root);
  const createRefusal = (reason: string, hint?: string): Refusal =>
    new Refusal(sourceNotLockable(getSourceLocation(source), { reason, hint }));
  if (locked.type === 'settings') throw createRefusal("only a host's settings can declare an inline marketplace");
  if (locked.type === 'local') {
    if (locked.path === undefined) {
      const hint =
        'Move it into the project, or give its git URL: `file:///path#ref` for a repository on this machine.';
      throw createRefusal('its directory is outside the repository', hint);
    }
    return locked.path;
  }
  if (!('url' in locked)) return describeSource(locked);
  if (stripRedactedCredentials(locked)) throw createRefusal('the query of its URL contains a credential');
  return locked.url + describeSource({ ...locked, url: '' });
}

function locateProject({ project = '.', scope }: TargetOptions): SyncProject {
  if (scope === 'user') {
    throw new Refusal(
      targetUnsupported(createFileLocation('.'), { reason: '--save applies to a project, not to a user' }),
    );
  }
  return findSyncProject(project) ?? readSyncProject(resolveRealPath(project));
}

export async function saveInstall(text: string, options: InstallOptions, outcome: InstallOutcome): Promise<void> {
  const { root } = locateProject(options);
  const { host } = resolveTarget({ to: options.to });
  const source = await resolveSource(text);
  const specifier = formatSpecifier(source, root);
  if (options.include?.length) {
    const reason = '--include copies git-ignored files, which other clones do not have';
    throw new Refusal(sourceNotLockable(getSourceLocation(source), { reason }));
  }
  const fetchSource = createSourceFetcher(options);
  const names =
    source.type === 'marketplace' ? [source.plugin] : await listNames(source, fetchSource, options, outcome);
  if (hasErrors(outcome.diagnostics)) return;
  const { from } = options;
  let addedMarketplace: MarketplaceRecord | undefined;

  const editProject = async (project: SyncProject): Promise<SyncProject> => {
    const { hosts = [], marketplaces } = await parseManifest(project);
    let configText = project.config.text ?? '{}\n';
    if (host && !hosts.includes(host)) configText = setJsonValue(configText, ['hosts', -1], host);
    if (source.type === 'marketplace' && !marketplaces.has(source.name)) {
      addedMarketplace = findMarketplace(readState(getStoreHome(options)), source.name);
      const marketplaceSpecifier = formatSpecifier(addedMarketplace.source, root);
      configText = setJsonValue(configText, ['marketplaces', source.name], marketplaceSpecifier);
    }
    for (const name of names) {
      configText = setJsonValue(configText, ['plugins', name], from ? { source: specifier, from } : specifier);
    }
    return { ...project, config: { ...project.config, text: configText } };
  };
  const overrideSources = ({ plugins, marketplaces }: SyncManifest): void => {
    for (const [name, declaration] of plugins) if (names.includes(name)) declaration.source = source;
    if (addedMarketplace?.source.type === 'catalogue') marketplaces.set(addedMarketplace.name, addedMarketplace.source);
  };
  const request = { editProject, overrideSources, fetchSource, selectRefreshed: () => names, presentHost: host };
  await syncProject(root, request, { ...options, to: undefined }, outcome);
}

/** The names of the plugins that `install` would select from `source`. */
async function listNames(
  source: Source,
  fetchSource: SourceFetcher,
  options: InstallOptions,
  outcome: InstallOutcome,
): Promise<string[]> {
  const diagnostics: Diagnostic[] = [];
  const read = createCandidateReader({ ...options, fetchSource }, diagnostics);
  const names = options.plugins?.length ? options.plugins : undefined;
  const candidates = await read({ source, from: options.from }, { names, fetch: options.fetch });
  outcome.diagnostics.push(...diagnostics.filter(isError));
  if (candidates.length === 0 && !hasErrors(diagnostics)) throw new Refusal(nothingToInstall(createFileLocation('.')));
  return candidates.map(({ origin, plugin }) => origin.entry ?? plugin.name);
}

/** Removes the plugin from the configuration, and from each settings file that enables it. */
export async function saveUninstall(nameOrId: string, options: UpdateOptions, outcome: InstallOutcome): Promise<void> {
  const { root } = locateProject(options);
  const editProject = async (project: SyncProject): Promise<SyncProject> => {
    const { plugins } = await parseManifest(project);
    const name = [nameOrId, nameOrId.replace(/@[^@]*$/, '')].find((candidate) => plugins.has(candidate));
    if (name === undefined) {
      throw new Refusal(notDeclared(createFileLocation('.'), { name: nameOrId, declared: [...plugins.keys()] }));
    }
    const removeMember = <File extends ProjectFile>(file: File, parentKey: string, key?: string): File => {
      const members = parseProjectJson(file).members?.get(parentKey)?.members;
      const location = key === undefined ? undefined : members?.get(key)?.keyLocation;
      return location && file.text !== undefined ? { ...file, text: removeJsonEntries(file.text, [location]) } : file;
    };
    const { nativeIds = {} } = plugins.get(name) ?? {};
    return {
      ...project,
      config: removeMember(project.config, 'plugins', name),
      settings: project.settings.map((file) => removeMember(file, 'enabledPlugins', nativeIds[file.host])),
    };
  };
  await syncProject(root, { editProject }, { ...options, to: undefined }, outcome);
}
