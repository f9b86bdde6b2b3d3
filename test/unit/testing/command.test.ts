// The built command, with a script in place of the host.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { waitUntil } from '../../../src/testing/environment/wait-until.ts';
import { listDrivableFormats } from '../../../src/testing/find-hosts.ts';
import { CLI, runPlugport } from '../../support/cli.ts';
import { REPO, createTemporaryDirectory, readFiles } from '../../support/files.ts';

const SCENARIO = 'name: "::a <b> & c"\nsetup: echo ready\nturns:\n  - prompt: Hello\n';

/** The host never responds. It records its environment, and starts a child and a daemon in sessions of their own. */
function createFixture(scenario = SCENARIO) {
  const [records, temporary] = [createTemporaryDirectory(), createTemporaryDirectory()];
  const script = `#!/bin/sh
PATH=/usr/bin:/bin
env > "${records}/env"
echo still starting >&2
setsid sleep 300 & child=$!
(setsid sleep 300 & echo $! > "${records}/daemon")
echo $$ $child $(cat "${records}/daemon") > "${records}/partial"; mv "${records}/partial" "${records}/ids"
wait
`;
  const cwd = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    'hooks/hooks.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'echo from-hook' }] }] } },
    'tests/a.plugport.yaml': scenario,
  });
  const env = {
    PATH: createTemporaryDirectory({ claude: script }),
    TMPDIR: temporary,
    ANTHROPIC_API_KEY: 'real-key',
    MY_TOKEN: 'secret',
  };
  const readRecord = (name) => readFiles(records)[name];
  const listRunningIds = () =>
    readRecord('ids')
      .match(/\d+/g)!
      .filter(
        (id) => fs.existsSync(`/proc/${id}/stat`) && !fs.readFileSync(`/proc/${id}/stat`, 'utf8').includes(') Z '),
      );
  const runTest = (...args) => runPlugport(['test', ...args], { cwd, env });
  return { cwd, env, temporary, readRecord, listRunningIds, runTest };
}

it('shows what would run, and runs nothing without trust', () => {
  const { runTest, readRecord } = createFixture();
  const { code, stdout, stderr } = runTest();
  expect(stderr).toMatch(/hook Stop: echo from-hook\n.*scenario .*: echo ready/);
  expect([code, stdout, readRecord('env')]).toEqual([1, expect.stringContaining('[test-not-trusted]'), undefined]);
});

it('reports an invalid scenario with its line, before it asks for trust', () => {
  const { code, stdout, stderr } = createFixture('name: a\nturns:\n  - promt: Hello\n').runTest('--trust');
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/tests\/a\.plugport\.yaml:3:5 .*\n +Did you mean `prompt`\?/);
});

it.each([
  [['--to', 'codex'], '`codex` is not on PATH'],
  [['--to', 'zcode'], 'no program that can run'],
  [[], 'No host is installed'],
])('exits with 2 and skips the hosts for %j', (args, cause) => {
  const { cwd } = createFixture();
  const { code, stdout } = runPlugport(['test', '--trust', '--json', ...args], {
    cwd,
    env: { PATH: createTemporaryDirectory() },
  });
  const { ok, results, diagnostics } = JSON.parse(stdout);
  expect([code, ok, [...new Set(results.map(({ status }) => status))]]).toEqual([2, false, ['skipped']]);
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(cause) }]);
});

it('prints a refused port once, and fails each scenario on its host', () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] };
  const cwd = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    'hooks/hooks.json': { hooks },
    'a.plugport.yaml': 'name: a\nturns: [{ prompt: x }]\n---\nname: b\nturns: [{ prompt: x }]\n',
  });
  const env = { PATH: createTemporaryDirectory({ codex: '#!/bin/sh\n' }) };
  const { stdout } = runPlugport(['test', '--trust', '--to', 'codex'], { cwd, env });
  expect(stdout.match(/cannot be written for Codex/g)).toHaveLength(1);
  expect(stdout).toContain('2 failed');
});

describe.runIf(process.platform === 'linux')('a host that hangs', () => {
  it('is isolated, and killed at the timeout with its log kept', () => {
    const { cwd, temporary, runTest, readRecord, listRunningIds } = createFixture();
    const sourceFiles = readFiles(cwd);
    const { code, stdout } = runTest('--trust', '--json', '--timeout', '3');
    const [result] = JSON.parse(stdout).results;
    expect([code, result.status, result.differences[0].message]).toEqual([
      1,
      'failed',
      expect.stringContaining('timed out'),
    ]);
    expect(fs.readFileSync(result.log, 'utf8')).toContain('still starting');
    expect(listRunningIds()).toEqual([]);
    expect(readRecord('env')).toContain(`HOME=${temporary}/`);
    expect(readRecord('env')).toContain('ANTHROPIC_API_KEY=dummy');
    expect(readRecord('env')).not.toMatch(/real-key|secret/);
    expect(readFiles(cwd)).toEqual(sourceFiles);
    expect(fs.readdirSync(temporary)).toEqual([path.basename(path.dirname(result.log))]);
  });

  it('leaves no process and no directory after Ctrl-C', async () => {
    const { cwd, env, temporary, readRecord, listRunningIds } = createFixture();
    const child = spawn(process.execPath, [CLI, 'test', '--trust'], {
      cwd,
      env: { ...process.env, ...env },
      stdio: 'ignore',
    });
    await waitUntil('the host to start', () => readRecord('ids'));
    expect(listRunningIds()).toHaveLength(3);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([130, null]);
    expect([listRunningIds(), fs.readdirSync(temporary)]).toEqual([[], []]);
  });
});

describe("a scenario's name stays text", () => {
  const { cwd, env, runTest } = createFixture(SCENARIO.replace('echo ready', 'exit 3'));

  it('in JUnit', () => {
    const { stdout } = runTest('--trust', '--format', 'junit');
    const hostCount = listDrivableFormats().length;
    expect(stdout).toContain(`test" tests="${hostCount}" failures="1" errors="0" skipped="${hostCount - 1}">`);
    expect(stdout).toMatch(/<testcase name="::a &#60;b&#62; &#38; c".*>\n *<failure message=".*exited with 3/);
  });

  it("in the annotations of the action's step", () => {
    const inputs = { GITHUB_ACTION_PATH: REPO, INPUT_PATH: '.\n', INPUT_TO: '' };
    const PATH = `${env.PATH}:${path.dirname(process.execPath)}:/usr/bin:/bin`;
    const options = { cwd, env: { ...process.env, ...env, ...inputs, PATH }, encoding: 'utf8' } as const;
    const { status, stdout } = spawnSync('bash', [path.join(REPO, 'scripts/action-test.sh')], options);
    expect(status).toBe(1);
    expect(stdout.match(/^\s*::.*/gm)).toEqual([
      expect.stringMatching(
        /^::error file=tests\/a\.plugport\.yaml,line=1,col=1,endLine=1,endColumn=1,title=%3A%3Aa <b> & c%2C on Claude Code::Failed: /,
      ),
    ]);
  });
});
