import path from 'node:path';
import { vi } from 'vitest';
import { listHostStates } from '../../../src/formats/registry.ts';
import { readLink } from '../../../src/link/link-file.ts';
import { resolveLinks } from '../../../src/link/resolve.ts';
import { createTemporaryDirectory, writeFiles, type Files } from '../../support/files.ts';
import { createPluginFiles } from '../runtime/library/plugins.ts';

/** Creates a HOME (`home/`) and a repository (`work/`). `files` receives their parent directory. */
export function createMachine(files: (top: string) => Files) {
  const top = createTemporaryDirectory({ 'work/.git/HEAD': '', 'home/.profile': '' });
  writeFiles(top, files(top));
  vi.stubEnv('HOME', path.join(top, 'home'));
  const variables = listHostStates().flatMap((host) => [host.homeVariable ?? [], host.pluginsVariable ?? []].flat());
  for (const name of [...variables, 'XDG_CONFIG_HOME', 'OPENCODE_CONFIG_DIR']) vi.stubEnv(name, undefined);
  const project = path.join(top, 'work');
  const directories = { user: path.join(top, 'home/.config/opencode'), project: path.join(project, '.opencode') };
  /** Returns what one link loads when OpenCode starts. */
  async function loadLink(scope: 'user' | 'project' = 'user', directory = project) {
    const link = readLink(directories[scope])!;
    const { plugins, diagnostics } = await resolveLinks(link, directory);
    const mounted = plugins.filter((one) => one.state === 'active' && one.link === link);
    return { mounted, ids: mounted.map(({ id }) => id), codes: diagnostics.map(({ code }) => code) };
  }
  return { top, project, folders: directories, start: loadLink };
}

/** Creates Claude Code's or CodeBuddy's state, with each plugin at `cache/<name>`. */
export const createHostState = (
  top: string,
  home: string,
  records: Record<string, object>,
  settings: object,
): Files => ({
  [`home/${home}/settings.json`]: settings,
  [`home/${home}/plugins/installed_plugins.json`]: {
    version: 2,
    plugins: Object.fromEntries(
      Object.entries(records).map(([name, record]) => [
        `${name}@m`,
        [{ scope: 'user', installPath: `${top}/cache/${name}`, ...record }],
      ]),
    ),
  },
});
export const enablePlugins = (...names: string[]) => ({
  enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@m`, true])),
});
export const createCachedPlugins = (...names: string[]) =>
  Object.assign({}, ...names.map((name) => createPluginFiles(`cache/${name}`, {})));
