// A team's repository, its plugins' remotes, and clones that each have their own store.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import { listInstalled } from '../../../../src/index.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../../support/files.ts';
import { createMarketplaceManifest, createPluginFiles, createRepository } from '../remotes.ts';

export const CONFIG = 'plugport.config.json';
export const LOCKFILE = 'plugport.lock.json';

/** Keeps its flags in config.toml as Codex does, and enables a plugin each time that it is added. */
const CODEX = `#!/bin/sh
file="$CODEX_HOME/config.toml"
touch "$file"
[ "$2" = marketplace ] && exit
sed -i "/^.plugins.\\"$3\\".$/,+1d" "$file"
[ "$2" = remove ] || printf '[plugins."%s"]\\nenabled = true\\n' "$3" >> "$file"
`;

/** For each test, puts only `opencode`, `codex` and the system's programs on PATH, and gives Codex an empty directory. */
export function useStubHosts() {
  const programs = createTemporaryDirectory({ opencode: '#!/bin/sh\n', codex: CODEX });
  beforeEach(() => {
    vi.stubEnv('PATH', [programs, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter));
    vi.stubEnv('CODEX_HOME', createTemporaryDirectory());
    vi.stubEnv('NEO_HOME', createTemporaryDirectory());
  });
  afterEach(() => vi.unstubAllEnvs());
}

/** `app` depends on `base`. Each plugin's `note.txt` has `revision`. */
export const createMarketplaceFiles = (revision: string): Files => ({
  ...createMarketplaceManifest(
    'team',
    ['app', 'base', 'extra'].map((name) => ({ name, source: `./${name}` })),
  ),
  ...createPluginFiles('app', { dependencies: ['base'] }, 'app/'),
  ...createPluginFiles('base', {}, 'base/'),
  ...createPluginFiles('extra', {}, 'extra/'),
  ...Object.fromEntries(['app', 'base', 'extra'].map((name) => [`${name}/note.txt`, revision])),
});

export function createClone(files: Files = {}, home = createTemporaryDirectory()) {
  const project = createTemporaryDirectory(files);
  const git = (...args: string[]) => execFileSync('git', args, { cwd: project, encoding: 'utf8' });
  git('init', '-q');
  const readText = (name: string) => fs.readFileSync(path.join(project, name), 'utf8');
  const listUnignoredFiles = () => git('ls-files', '-co', '--exclude-standard').split('\n').filter(Boolean);
  return {
    home,
    project,
    options: { home, project, trust: true },
    git,
    readText,
    listUnignoredFiles,
    readLock: () => JSON.parse(readText(LOCKFILE)).plugins,
    /** What `git add -A` would commit. */
    readCommittedFiles: () => Object.fromEntries(listUnignoredFiles().map((name) => [name, readText(name)])),
    /** `NAME HOST NOTE` for each install. */
    listInstalls: () =>
      listInstalled({ home, project })
        .map(({ name, host = 'store', folder }) => `${name} ${host} ${readFiles(folder)['note.txt']}`)
        .sort(),
  };
}

/** A marketplace at revision `one`, and a clone whose configuration declares its `app`. */
export function createTeam(hosts = ['opencode']) {
  const remote = createRepository(createMarketplaceFiles('one'));
  const config = { hosts, marketplaces: { team: `${remote.url}#main` }, plugins: { app: 'app@team' } };
  return { remote, config, lead: createClone({ [CONFIG]: config }) };
}

export const listErrorCodes = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);

export const listActions = ({ plugins }) => plugins.map(({ name, action }) => `${name} ${action}`).sort();
