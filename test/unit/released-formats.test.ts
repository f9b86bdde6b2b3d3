// What a released version stored must open whole. fixtures/released/README.md describes the archive.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { extractSync } from 'tar';
import { describe, expect, test } from 'vitest';
import { runPlugport } from '../support/cli.ts';
import { REPO, createTemporaryDirectory, readFiles } from '../support/files.ts';

const ORIGINAL_ROOT = '/srv/released';
const SOURCES = ['claude', 'codebuddy', 'zcode', 'neo', 'opencode', 'codex', 'agent-plugins', 'marketplace'];
/** The `convert` arguments that wrote each directory of `outputs/`. */
const OUTPUTS = {
  ...Object.fromEntries(SOURCES.slice(0, -1).map((format) => [format, ['sources/claude', '--to', format]])),
  'opencode-ejected': ['sources/claude', '--to', 'opencode', '--eject'],
  'opencode-package': ['sources/claude', '--to', 'opencode', '--package'],
  'opencode-code': ['sources/opencode', '--to', 'claude'],
  marketplace: ['sources/marketplace', '--to', 'codebuddy'],
};

/** Extracts the archive and rewrites the two kinds of value that depend on its location. */
function extractRelease() {
  const root = createTemporaryDirectory();
  extractSync({ file: path.join(REPO, 'fixtures/released/0.1.0.tar.zst'), cwd: root });
  const resolvePath = (...names) => path.join(root, ...names);
  const replaceText = (file, from, to) => fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(from, to));
  replaceText(resolvePath('home/.plugport/state/store.json'), ORIGINAL_ROOT, root);
  const [oldName, newName] = [ORIGINAL_ROOT, root].map(
    (directory) => `plugport-${hash('sha256', `${directory}/projects/installed`).slice(0, 8)}`,
  );
  const marketplace = resolvePath('home/.plugport/hosts/claude', newName);
  fs.renameSync(resolvePath('home/.plugport/hosts/claude', oldName), marketplace);

  const env = { HOME: resolvePath('home'), PLUGPORT_HOME: '', XDG_CONFIG_HOME: '' };
  const runCommand = (directory, ...args) => runPlugport(args, { cwd: resolvePath(directory), env });
  const runJson = (directory, ...args) => {
    const { code, stdout, stderr } = runCommand(directory, ...args, '--json');
    expect(stdout, stderr).not.toBe('');
    return { code, ...JSON.parse(stdout) };
  };
  const readJson = (file) => JSON.parse(fs.readFileSync(resolvePath(file), 'utf8'));
  return { resolvePath, runCommand, runJson, readJson };
}

const FORBIDDEN_CALL = ['PreToolUse', '--tool', 'Bash', '--input', '{"command":"scuttling"}'];

describe('IR files and ported output', () => {
  const { runJson, readJson } = extractRelease();

  test.each(SOURCES)('the IR of the %s sample keeps every field', (name) => {
    const { plugins, marketplace } = readJson(`ir/${name}.ir.json`);
    expect(runJson('.', 'inspect', `ir/${name}.ir.json`)).toMatchObject({
      code: 0,
      plugins,
      ...(marketplace && { marketplace }),
    });
  });

  test.each(Object.keys(OUTPUTS))('the %s output reads back as it did, and is updated without a conflict', (name) => {
    const { plugins } = readJson(`ir/outputs/${name}.ir.json`);
    expect(runJson('.', 'inspect', `outputs/${name}`)).toMatchObject({ code: 0, plugins });
    const args = ['convert', ...OUTPUTS[name], '--allow-unsafe', '-o', `outputs/${name}`];
    expect(runJson('.', ...args)).toMatchObject({ code: 0, ok: true });
    expect(runJson('.', ...args, '--check')).toMatchObject({ code: 0, ok: true });
  });
});

test.each(['ir/claude.ir.json', 'outputs/codebuddy', 'outputs/opencode'])('the guard in %s still denies', (source) => {
  const { runJson } = extractRelease();
  expect(runJson('.', 'convert', source, '--to', 'claude', '-o', 'new').code).toBe(0);
  expect(runJson('.', 'try', 'hook', 'new', ...FORBIDDEN_CALL)).toMatchObject({ decision: 'deny' });
});

test('a link file keeps its directories, disabled plugins and models, and can be removed', () => {
  const { runCommand, runJson, resolvePath } = extractRelease();
  const linkFile = resolvePath('projects/linked/.opencode/plugins/plugport-link.js');
  const { plugins } = runJson('projects/linked', 'link', 'opencode', '--model', 'opus=mock/large');
  expect(plugins.map(({ id, state }) => [id, state])).toEqual([
    ['tide-tables@inline', 'active'],
    ['counter@inline', 'disabled'],
  ]);
  expect(fs.readFileSync(linkFile, 'utf8')).toContain('"haiku":"mock/small"');
  expect(runCommand('projects/linked', 'unlink', 'opencode').code).toBe(0);
  expect(fs.existsSync(linkFile)).toBe(false);
});

describe('a migration backup', () => {
  const args = ['migrate', '--name', 'team', '-o', 'team'];

  test('protects the plugin that is the only copy', () => {
    const { runJson, resolvePath } = extractRelease();
    const before = readFiles(resolvePath('projects/migrated'));
    expect(runJson('projects/migrated', ...args).diagnostics).toMatchObject([{ code: 'already-migrated' }]);
    expect(readFiles(resolvePath('projects/migrated'))).toEqual(before);
  });

  test('restores the originals after an interrupted removal', () => {
    const { runJson, resolvePath } = extractRelease();
    const backup = resolvePath('projects/migrated/.plugport-backup/team');
    fs.renameSync(path.join(backup, 'removal.json'), path.join(backup, 'pending.json'));
    expect(runJson('projects/migrated', ...args).code).toBe(0);
    expect(readFiles(resolvePath('projects/migrated'))).toMatchObject(readFiles(resolvePath('sources/project')));
  });
});

describe('the store', () => {
  test('lists every install as trusted, with its enabled flag and its marketplace', () => {
    const { runJson } = extractRelease();
    expect(runJson('projects/installed', 'list').plugins).toMatchObject([
      { id: 'counter@local', scope: 'project', enabled: true, trusted: true },
      { id: 'tide-tables@local', host: 'opencode', enabled: true, trusted: true },
      { id: 'tide-tables@local', host: 'claude', enabled: true, trusted: true },
      { id: 'apple@fruit', scope: 'user', enabled: false, trusted: true },
    ]);
    expect(runJson('projects/installed', 'marketplace', 'list').marketplaces).toMatchObject([{ name: 'fruit' }]);
  });

  test('gives a plugin the data that it wrote, before and after an update', async () => {
    const { runJson, resolvePath } = extractRelease();
    const { createRuntime } = await import(path.join(REPO, 'dist/lib/runtime.js'));
    const startSession = async () => {
      const project = resolvePath('projects/installed');
      const runtime = await createRuntime({ home: resolvePath('home/.plugport'), project });
      const { context } = await runtime.dispatch({
        name: 'SessionStart',
        sessionId: 's',
        fields: { source: 'startup' },
      });
      await runtime.close();
      return context;
    };
    expect(await startSession()).toEqual(['xx']);
    fs.writeFileSync(resolvePath('sources/counter/README.md'), 'A new file.');
    expect(runJson('projects/installed', 'update', 'counter', '--trust').code).toBe(0);
    expect(await startSession()).toEqual(['xxx']);
  });

  test('updates and removes an OpenCode install', () => {
    const { runJson, resolvePath } = extractRelease();
    for (const command of [['update', '--trust'], ['uninstall']])
      expect(runJson('projects/installed', ...command, 'tide-tables', '--to', 'opencode').code).toBe(0);
    expect(readFiles(resolvePath('projects/installed'))).toEqual({});
  });
});
