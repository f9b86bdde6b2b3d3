import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { install } from '../../../src/index.ts';
import { runPlugport } from '../../support/cli.ts';
import { getCaseInput, createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../support/files.ts';
import { createPluginFiles } from './remotes.ts';

/** Creates a user with an empty HOME, whose PATH contains only `programs`. */
function createUser(projectFiles: Files = {}, programs: Files = {}) {
  const [home, project] = [createTemporaryDirectory(), createTemporaryDirectory(projectFiles)];
  const unset = { PLUGPORT_HOME: '', XDG_CONFIG_HOME: '', NEO_HOME: '' };
  const env = {
    HOME: home,
    PATH: createTemporaryDirectory(programs),
    ...unset,
  };
  const text = (...args: string[]) => runPlugport(args, { cwd: project, env });
  const run = (...args: string[]) => {
    const { code, stdout } = text(...args, '--json');
    const result = JSON.parse(stdout);
    return {
      code,
      ...result,
      errors: result.diagnostics?.filter(({ severity }) => severity === 'error').map((each) => each.code),
    };
  };
  return { home, project, env, run, text };
}

test('without a terminal or --trust, the executable content is listed and nothing is installed', () => {
  const { text, home, project } = createUser();
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo one \u001b[2K two' }] }] };
  const { code, stdout, stderr } = text(
    'install',
    createTemporaryDirectory(createPluginFiles('p', { hooks })),
    '--to',
    'opencode',
  );
  expect([code, readFiles(home), readFiles(project)]).toEqual([1, {}, {}]);
  expect(stderr).toContain('hook SessionStart: echo one \\u001b[2K two');
  expect(stdout).toContain('--trust');
});

test.each([
  ['agent-plugins', 'user'],
  ['codex', 'project'],
])('%s has no %s installs', (host, scope) => {
  expect(createUser().run('install', '.', '--to', host, '--scope', scope)).toMatchObject({
    code: 1,
    errors: ['target-unsupported'],
  });
});

describe('a host that loads plugins from directories', () => {
  const to = ['--to', 'opencode'];

  test('disable removes the files, and enable restores them without the source', () => {
    const { run, project } = createUser();
    const source = createTemporaryDirectory(createPluginFiles('p'));
    run('install', source, ...to, '--trust');
    const installedFiles = readFiles(project);
    fs.rmSync(source, { recursive: true });
    run('disable', 'p', ...to);
    expect(fs.readdirSync(project)).toEqual([]);
    expect(run('list').plugins).toMatchObject([{ id: 'p@local', host: 'opencode', scope: 'project', enabled: false }]);
    run('enable', 'p', ...to);
    expect(readFiles(project)).toEqual(installedFiles);
  });

  test('an edited file blocks uninstall without --force', () => {
    const { run, project } = createUser();
    run('install', createTemporaryDirectory(createPluginFiles('p')), ...to, '--trust');
    const command = Object.keys(readFiles(project)).find((file) => file.endsWith('hello.md'));
    const edited = readFiles(writeFiles(project, { [command]: 'Mine.' }));
    expect(run('uninstall', 'p', ...to)).toMatchObject({ code: 1, errors: ['output-conflict'] });
    expect([readFiles(project), run('list').plugins.length]).toEqual([edited, 1]);
    expect([run('uninstall', 'p', ...to, '--force').code, readFiles(project)]).toEqual([0, {}]);
  });

  test('a user install stays in its directory when the environment specifies another', () => {
    const { run, env } = createUser();
    const [source, first, second] = [
      createTemporaryDirectory(createPluginFiles('p')),
      createTemporaryDirectory(),
      createTemporaryDirectory(),
    ];
    const runInDirectory = (directory: string, ...args: string[]) => {
      env.XDG_CONFIG_HOME = directory;
      run(...args, ...to, '--scope', 'user');
      return [first, second].map((one) => Object.keys(readFiles(one)).length > 0);
    };
    expect(runInDirectory(first, 'install', source, '--trust')).toEqual([true, false]);
    expect(runInDirectory(second, 'update')).toEqual([true, false]);
    expect(runInDirectory(second, 'install', source)).toEqual([true, true]);
    expect(runInDirectory(second, 'disable', 'p')).toEqual([true, false]);
    runInDirectory(second, 'uninstall', 'p');
    expect(runInDirectory(second, 'uninstall', 'p')).toEqual([false, false]);
  });

  test('a clone of the project can uninstall using the receipts', () => {
    const first = createUser();
    first.run('install', createTemporaryDirectory(createPluginFiles('p')), ...to, '--trust');
    const { run, project } = createUser(readFiles(first.project));
    expect([run('uninstall', 'p', ...to).plugins[0].action, readFiles(project)]).toEqual(['uninstalled', {}]);
  });

  test('a plugin that is installed into its own directory does not copy its own output', () => {
    const { run } = createUser(createPluginFiles('p'));
    run('install', '.', ...to, '--trust');
    expect(run('install', '.', ...to).plugins).toMatchObject([{ action: 'unchanged' }]);
  });

  test("Neo's persistent files stay in place through update and uninstall", () => {
    const { run, home } = createUser();
    const source = createTemporaryDirectory({
      'plugin.json': { name: 'p', persistentData: ['notes'] },
      'commands/a.md': 'A',
      notes: 'shipped',
    });
    const directory = path.join(home, '.neo/plugins/p');
    expect(run('install', source, '--to', 'neo', '--trust').nextSteps.join()).toContain('/plugins enable p');
    expect(readFiles(directory).notes).toBe('shipped');
    writeFiles(directory, { notes: 'mine' });
    writeFiles(source, { 'commands/a.md': 'B' });
    expect(run('update', 'p', '--to', 'neo', '--trust').code).toBe(0);
    expect(readFiles(directory)['commands/a.md']).toContain('B');
    run('uninstall', 'p', '--to', 'neo');
    expect(readFiles(path.join(home, '.neo'))).toEqual({ 'plugins/p/notes': 'mine' });
  });
});

describe('a host with a plugin command', () => {
  test('its commands are printed when it is not installed', () => {
    const { run, home } = createUser();
    const { code, nextSteps } = run(
      'install',
      createTemporaryDirectory(createPluginFiles('p')),
      '--to',
      'zcode',
      '--trust',
    );
    const market = path.join(home, '.plugport/hosts/zcode/plugport');
    expect([code, ...nextSteps.slice(1, 3)]).toEqual([
      0,
      `zcode plugins marketplace add ${market}`,
      'zcode plugins install --scope user p@plugport',
    ]);
    expect(JSON.parse(readFiles(market)['marketplace.json']).plugins).toMatchObject([
      { name: 'p', source: './plugins/p' },
    ]);
  });

  test('later commands reach each configuration directory that it was installed in', () => {
    const script = '#!/bin/sh\n[ "$2" = marketplace ] || echo "$2 ${CLAUDE_CONFIG_DIR-default}" >> "$HOME/log"\n';
    const { env, home, project } = createUser({}, { claude: script });
    const [source, work, other] = [
      createTemporaryDirectory(createPluginFiles('p')),
      createTemporaryDirectory(),
      createTemporaryDirectory(),
    ];
    const runWithConfigDirectory = (CLAUDE_CONFIG_DIR: string | undefined, ...args: string[]) =>
      runPlugport([...args, '--to', 'claude'], { cwd: project, env: { ...env, CLAUDE_CONFIG_DIR } });
    runWithConfigDirectory(work, 'install', source, '--trust');
    runWithConfigDirectory(other, 'disable', 'p');
    runWithConfigDirectory(other, 'enable', 'p');
    runWithConfigDirectory(undefined, 'install', source);
    runWithConfigDirectory(other, 'uninstall', 'p');
    expect(readFiles(home).log.trim().split('\n')).toEqual([
      ...['install', 'disable', 'enable', 'install'].map((step) => `${step} ${work}`),
      'install default',
      `uninstall ${work}`,
      'uninstall default',
    ]);
  });

  test('a project install on ZCode is enabled only in that project', () => {
    const { nextSteps } = createUser().run(
      'install',
      createTemporaryDirectory(createPluginFiles('p')),
      '--to',
      'zcode',
      '--scope',
      'project',
      '--trust',
    );
    expect(nextSteps.slice(2).map((step) => step.replace(/ p@plugport-\w+$/, ''))).toEqual([
      'zcode plugins install --scope project',
      'zcode plugins disable --scope user',
      'zcode plugins enable --scope project',
    ]);
  });

  test.each([
    ['Plugin p@plugport is not installed', 0],
    ['p@plugport is still required by q@plugport', 1],
  ])('when uninstalling fails with "%s", the files are removed only with the record', (complaint, left) => {
    const { run, home } = createUser({}, { codebuddy: `#!/bin/sh\n[ "$2" != uninstall ] || echo "✘ ${complaint}"\n` });
    run('install', createTemporaryDirectory(createPluginFiles('p')), '--to', 'codebuddy', '--trust');
    expect(run('uninstall', 'p', '--to', 'codebuddy').code).toBe(left);
    const commands = Object.keys(readFiles(path.join(home, '.plugport/hosts'))).filter((file) => file.endsWith('.md'));
    expect([run('list').plugins.length, commands.length]).toEqual([left, left]);
  });

  test.each([
    ['claude', 'echo "No room" >&2; exit 1'],
    ['codebuddy', 'echo "✘ No room"'],
  ])('a failure of %s is reported, and nothing is recorded', (host, script) => {
    const { run } = createUser({}, { [host]: `#!/bin/sh\n${script}\n` });
    const { code, diagnostics } = run(
      'install',
      createTemporaryDirectory(createPluginFiles('p')),
      '--to',
      host,
      '--trust',
    );
    expect([code, diagnostics.at(-1)]).toMatchObject([
      1,
      { code: 'host-refused', message: expect.stringContaining('No room') },
    ]);
    expect(run('list').plugins).toEqual([]);
  });

  test('a more permissive port is refused, and the override expires with the next change', () => {
    const { run } = createUser();
    const source = createTemporaryDirectory(readFiles(getCaseInput('read-only-agent')));
    const args = ['--to', 'codex', '--trust'];
    const hooks = { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] };
    writeFiles(source, { 'hooks/hooks.json': { hooks } });
    expect(run('install', source, ...args).errors).toContain('unsafe-port');
    expect(run('install', source, ...args, '--allow-unsafe').code).toBe(0);
    expect(run('update', ...args).plugins).toMatchObject([{ action: 'unchanged' }]);
    writeFiles(source, { 'new.txt': '' });
    expect(run('update', ...args).errors).toContain('unsafe-port');
  });
});

test('installing a Claude Code configuration for OpenCode warns that its skills are listed twice', async () => {
  const source = createTemporaryDirectory({ '.claude/skills/s/SKILL.md': '---\nname: s\ndescription: S\n---\nDo it.' });
  const options = {
    to: 'opencode',
    project: createTemporaryDirectory(),
    home: createTemporaryDirectory(),
    trust: true,
  } as const;
  expect((await install(source, options)).diagnostics.map(({ code }) => code)).toContain('skills-listed-twice');
});

describe('Gemini CLI, which links a directory', () => {
  const to = ['--to', 'gemini'];

  test('the printed command asks for consent itself', () => {
    const { run } = createUser();
    const { nextSteps } = run('install', createTemporaryDirectory(createPluginFiles('p')), ...to, '--trust');
    expect(nextSteps.at(-1)).toMatch(/^gemini extensions link \S+\/plugins\/p$/);
  });

  test("uninstall leaves the user's own extension of the same name", () => {
    const { run, home, env } = createUser();
    run('install', createTemporaryDirectory(createPluginFiles('p')), ...to, '--trust');
    writeFiles(home, { '.gemini/extensions/p/.gemini-extension-install.json': { type: 'link', source: '/other' } });
    writeFiles(env.PATH, { gemini: '#!/bin/sh\necho "$@" >>"$HOME/calls"\n' });
    expect(run('uninstall', 'p', ...to).code).toBe(0);
    expect(readFiles(home).calls).toBeUndefined();
  });
});
