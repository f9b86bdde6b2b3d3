import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { migrate, type MigrateOptions } from '../../../../src/migrate/migrate.ts';
import { createWorkingTree } from '../../../../src/files/git-ignore.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../../support/files.ts';
import { assertProperty } from '../../../support/properties.ts';
import { createPluginFiles } from '../../runtime/hooks/support.ts';
import {
  cloneWithAutocrlf,
  commitAll,
  convertSource,
  createHookPlugin,
  createLink,
  GUARD_SCRIPT,
  prefixPaths,
  runGit,
  START_GUARD,
  tryGuard,
} from './support.ts';

const SECRET = 'FAKE-secret-value';
const KIT = createPluginFiles('claude', [], {
  'commands/hi.md': 'Hello',
  'secrets.json': SECRET,
  'private.pem': SECRET,
});
const readAllText = (directory: string) => JSON.stringify(readFiles(directory));

/** Returns the plugin's directory in a committed repository whose root has `ignoreRules`. */
function createCheckout(plugin: Files, ignoreRules = 'secrets.json\n*.pem\n', ...forcedPaths: string[]) {
  const repository = createTemporaryDirectory({ ...prefixPaths('plugins/kit', plugin), '.gitignore': ignoreRules });
  return path.join(commitAll(repository, ...forcedPaths), 'plugins/kit');
}

test('the ignored files are those that git lists', async () => {
  const names = ['a', 'b.txt', 'c d'];
  const files = names.flatMap((name) => [`top/${name}`, `x[1]/${name}`, `x[1]/a.d/${name}`]);
  const pattern = fc
    .tuple(
      fc.constantFrom('', '', '!'),
      fc.constantFrom('', '/', '**/', 'a.d/', '*/'),
      fc.constantFrom(...names, '*', '*.txt', 'a.d/', 'a*', 'top/'),
    )
    .map((pieces) => pieces.join(''));
  const rules = fc.array(pattern, { maxLength: 4 }).map((lines) => lines.join('\r\n'));
  const repository = createTemporaryDirectory(Object.fromEntries(files.map((file) => [file, ''])));
  runGit(repository, 'init', '-q');
  runGit(repository, 'add', 'top/a');
  const property = fc.property(rules, rules, (outerRules, innerRules) => {
    writeFiles(repository, { '.gitignore': `\uFEFF${outerRules}`, 'x[1]/.gitignore': innerRules });
    const listed = runGit(repository, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard').split('\0');
    const tree = createWorkingTree(repository);
    expect(files.filter((file) => tree.isIgnored(file, ''))).toEqual(files.filter((file) => listed.includes(file)));
  });
  await assertProperty(property, 150);
});

describe('untracked, git-ignored files', () => {
  test('are in no npm package, and are reported, except for .git', async () => {
    const source = commitAll(createTemporaryDirectory({ ...KIT, '.gitignore': 'secrets.json\n*.pem\n' }));
    const { out, diagnostics, findDiagnostics } = await convertSource(source, { package: true });
    expect(findDiagnostics('ignored-file-omitted').map(({ file }) => file)).toEqual(['private.pem', 'secrets.json']);
    expect(JSON.stringify(diagnostics)).not.toMatch(/"\.git"|--force/);
    const packed = execFileSync('npm', ['pack', '--dry-run', '--json', '--offline'], { cwd: out, encoding: 'utf8' });
    expect(packed).toContain('index.js');
    expect(packed + readAllText(out)).not.toMatch(new RegExp(`${SECRET}|"path": ".*(?:secrets|private)`));
  });

  test.each([
    ['convert', '--to', 'codex', '-o', 'out'],
    ['install', '--trust'],
    ['install', '--trust', '--to', 'opencode'],
    ['inspect', '--json'],
  ])('%s (case %#) omits them, unless --include lists them', (command, ...flags) => {
    const source = createCheckout(KIT);
    const runCommand = (...more: string[]) => {
      const directory = createTemporaryDirectory();
      const { code, stdout, stderr } = runPlugport([command, source, ...flags, ...more], {
        cwd: directory,
        env: { HOME: directory, PLUGPORT_HOME: path.join(directory, 'store') },
      });
      expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('private.pem')]);
      return stdout + readAllText(directory);
    };
    const secret = new RegExp(`${SECRET}|${Buffer.from(SECRET).toString('base64')}`);
    expect(runCommand()).not.toMatch(secret);
    expect(runCommand('--include', 'secrets.json')).toMatch(secret);
  });

  test('update reuses the paths passed to install', () => {
    const [source, project, home] = [createCheckout(KIT), createTemporaryDirectory(), createTemporaryDirectory()];
    const runCommand = (...args: string[]) =>
      runPlugport([...args, '--trust', '--to', 'opencode'], { cwd: project, env: { HOME: home, PLUGPORT_HOME: home } });
    runCommand('install', source, '--include', 'secrets.json');
    writeFiles(source, { 'secrets.json': 'second-value' });
    expect([runCommand('update').code, readAllText(project)]).toEqual([0, expect.stringContaining('second-value')]);
  });

  test('--include rejects a path that is not in the source', async () => {
    const { ok, diagnostics } = await convertSource(createCheckout(KIT), { include: ['secret.json'] });
    expect([ok, diagnostics.map(({ code }) => code)]).toEqual([false, ['include-invalid']]);
  });

  test('a tracked file is copied regardless of the patterns', async () => {
    const { files } = await convertSource(createCheckout(KIT, '*.json\n*.pem\n', 'plugins/kit/secrets.json'), {
      to: 'claude',
    });
    expect([files['secrets.json'], files['private.pem']]).toEqual([SECRET, undefined]);
  });

  test("the repository's excludes apply, and the user's global excludes do not", () => {
    const source = createCheckout(createPluginFiles('claude', [], { 'commands/a.md': 'A' }));
    writeFiles(source, { 'local.txt': '', 'global.txt': '', '../../.git/info/exclude': 'local.txt\n' });
    const home = createTemporaryDirectory({ '.config/git/ignore': 'global.txt\n' });
    runPlugport(['convert', source, '--to', 'claude', '-o', 'out'], {
      cwd: home,
      env: { HOME: home, XDG_CONFIG_HOME: '' },
    });
    expect(Object.keys(readFiles(path.join(home, 'out'))).filter((file) => file.endsWith('.txt'))).toEqual([
      'global.txt',
    ]);
  });

  test('they are omitted when git is missing, and when the whole plugin is ignored', async () => {
    const out = path.join(createTemporaryDirectory(), 'out');
    expect(
      runPlugport(['convert', createCheckout(KIT), '--to', 'claude', '-o', out], {
        env: { PATH: createTemporaryDirectory() },
      }).code,
    ).toBe(0);
    const ignoredAsWhole = await convertSource(createCheckout(KIT, 'plugins/\nsecrets.json\n*.pem\n'), {
      to: 'claude',
    });
    for (const output of [out, ignoredAsWhole.out]) {
      expect(readAllText(output)).toContain('Hello');
      expect(readAllText(output)).not.toContain(SECRET);
    }
  });

  test('a tracked symlink does not expose one', async () => {
    const source = createLink(createCheckout(KIT), 'settings.txt', 'secrets.json');
    runGit(source, 'add', '-A');
    expect(readAllText((await convertSource(source)).out)).not.toContain(SECRET);
  });

  test("the repository's configuration runs no program", async () => {
    const source = createCheckout(KIT);
    const marker = path.join(createTemporaryDirectory(), 'ran');
    runGit(source, 'config', 'core.fsmonitor', `touch ${marker} #`);
    expect([(await convertSource(source)).ok, fs.existsSync(marker)]).toEqual([true, false]);
  });

  test('an ignored command or skill is not a component', async () => {
    const plugin = { ...KIT, 'commands/mine.md': SECRET, 'skills/own/SKILL.md': `---\ndescription: d\n---\n${SECRET}` };
    const { out, plugins, findDiagnostics } = await convertSource(
      createCheckout(plugin, 'mine.md\nown/\nsecrets.json\n*.pem'),
    );
    expect(plugins[0]!.components.map(({ name }) => name)).toEqual(['hi']);
    expect(findDiagnostics('ignored-component-omitted')).toHaveLength(2);
    expect(readAllText(out)).not.toContain(SECRET);
  });
});

describe('ignored files that the plugin uses', () => {
  test('a built guard and its imports are copied, reported and committed', async () => {
    const plugin = createHookPlugin('node "${CLAUDE_PLUGIN_ROOT}/dist/guard.js"', {
      '.gitignore': 'dist/\n',
      'package.json': { type: 'module' },
      'dist/package.json': { type: 'commonjs' },
      'dist/guard.js': `require('./rules');\n`,
      'dist/rules.js': `console.error('denied');\nprocess.exit(2);\n`,
      'dist/token.txt': SECRET,
    });
    const { out, findDiagnostics } = await convertSource(commitAll(createTemporaryDirectory(plugin)));
    expect(
      findDiagnostics('ignored-file-copied')
        .map(({ file }) => file)
        .sort(),
    ).toEqual(['dist/guard.js', 'dist/package.json', 'dist/rules.js']);
    expect(readAllText(out)).not.toContain(SECRET);
    expect(tryGuard(cloneWithAutocrlf(out)).reason).toBe('denied');
  });

  test('a guard in an ignored hooks file is kept and reported', async () => {
    const { out, findDiagnostics } = await convertSource(
      createCheckout(createHookPlugin(START_GUARD, { 'hooks/guard.sh': GUARD_SCRIPT }), 'hooks/'),
    );
    expect(findDiagnostics('ignored-file-copied').map(({ file }) => file)).toEqual([
      'hooks/hooks.json',
      'hooks/guard.sh',
    ]);
    expect(tryGuard(out).reason).toBe('denied');
  });

  test('a script that a skill references is copied, and a data file makes the skill partial', async () => {
    const skill = '---\ndescription: d\n---\nRun `build/tool.py` with secrets.json.\n';
    const plugin = createPluginFiles(
      'claude',
      [],
      prefixPaths('skills/s', { 'SKILL.md': skill, 'build/tool.py': 'print(1)', 'secrets.json': SECRET }),
    );
    const { files, fates } = await convertSource(createCheckout(plugin, 'build/\nsecrets.json'), { to: 'claude' });
    expect([files['skills/s/build/tool.py'], files['skills/s/secrets.json'], fates]).toEqual([
      'print(1)',
      undefined,
      ['partial'],
    ]);
  });

  test('a data file that a guard reads is not copied, and the plugin is refused until --include lists it', async () => {
    const source = createCheckout(
      createHookPlugin('! grep -qf "${CLAUDE_PLUGIN_ROOT}/secrets.json" || exit 2', { 'secrets.json': 'rm -rf\n' }),
    );
    expect((await convertSource(source)).findDiagnostics('unsafe-port')).toMatchObject([
      { hint: expect.stringContaining('--include') },
    ]);
    expect(tryGuard((await convertSource(source, { include: ['secrets.json'] })).out).decision).toBe('deny');
  });

  test('state that a guard writes is neither copied nor required', async () => {
    const script = '#!/bin/sh\nSTATE="$CLAUDE_PLUGIN_ROOT/secrets.json"\ncat "$STATE" >/dev/null\necho 1 >> "$STATE"\n';
    const { ok, out } = await convertSource(
      createCheckout(createHookPlugin(START_GUARD, { 'hooks/guard.sh': script, 'secrets.json': SECRET })),
    );
    expect([ok, readAllText(out).includes(SECRET), tryGuard(out, 'ls').decision]).toEqual([true, false, undefined]);
  });

  test("in an OpenCode project, a module's imports are copied and other files are not", async () => {
    const project = createTemporaryDirectory({
      '.gitignore': 'built.js\nnotes.txt\n',
      '.opencode/plugins/guard.js': `import { check } from '../lib/built.js';\nexport const Guard = async () => ({ 'tool.execute.before': async () => check() });\n`,
      '.opencode/lib/built.js': 'export const check = () => {};\n',
      '.opencode/notes.txt': SECRET,
    });
    const { files, findDiagnostics } = await convertSource(commitAll(project), { to: 'claude' });
    expect([files['lib/built.js'] !== undefined, files['notes.txt']]).toEqual([true, undefined]);
    expect(findDiagnostics('ignored-file-copied')).toMatchObject([{ file: '.opencode/lib/built.js' }]);
  });
});

describe('migrate', () => {
  const IGNORED_FILES = ['.claude/hooks/config.json', '.claude/commands/mine.md', '.claude/skills/s/data/state.json'];
  const PROJECT = {
    '.claude/settings.json': {
      hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'sh .claude/hooks/n.sh' }] }] },
    },
    '.claude/hooks/n.sh': 'echo ok\n',
    '.claude/skills/s/SKILL.md': '---\nname: s\ndescription: d\n---\nx\n',
    ...Object.fromEntries(IGNORED_FILES.map((file) => [file, SECRET])),
  };

  async function migrateProject(ignoreRules: string[], options: Partial<MigrateOptions> = {}) {
    const project = commitAll(createTemporaryDirectory({ ...PROJECT, '.gitignore': ignoreRules.join('\n') }));
    const out = path.join(createTemporaryDirectory(), 't');
    const { ok, diagnostics } = await migrate(project, { name: 't', out, ...options });
    expect(ok, JSON.stringify(diagnostics)).toBe(true);
    const files = readFiles(out);
    return {
      project,
      diagnostics,
      files,
      secretFiles: Object.keys(files).filter((file) => files[file]!.includes(SECRET)),
    };
  }

  test('copies no ignored file, and --remove-original deletes none', async () => {
    const { project, secretFiles, files } = await migrateProject(IGNORED_FILES, { removeOriginal: true });
    expect([secretFiles, files['hooks/n.sh']]).toEqual([[], 'echo ok\n']);
    for (const file of IGNORED_FILES) expect(fs.readFileSync(path.join(project, file), 'utf8')).toBe(SECRET);
  });

  test('copies and reports an ignored script that a hook runs', async () => {
    const { files, diagnostics, secretFiles } = await migrateProject([...IGNORED_FILES, '.claude/hooks/']);
    expect([secretFiles, files['hooks/n.sh']]).toEqual([[], 'echo ok\n']);
    expect(diagnostics.filter(({ file }) => file === '.claude/hooks/n.sh')).toMatchObject([
      { code: 'ignored-file-copied' },
    ]);
  });

  test('copies a fully ignored configuration directory, except for files that other patterns match', async () => {
    const { secretFiles } = await migrateProject(['.claude/', 'config.json', 'data/']);
    expect(secretFiles).toEqual(['commands/mine.md']);
  });

  test('--include copies an ignored file', async () => {
    const { secretFiles } = await migrateProject(IGNORED_FILES, { include: IGNORED_FILES.slice(0, 2) });
    expect(secretFiles).toEqual(['commands/mine.md', 'hooks/config.json']);
  });
});
