import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { embedScript } from '../../../src/testing/model/embedded-script.ts';
import { getCaseInput, createTemporaryDirectory } from '../../support/files.ts';
import { OPENCODE_VERSIONS, startClaude } from '../../support/hosts.ts';
import { createPluginFiles, createPrintCommand, createHookOutput } from '../../unit/runtime/hooks/support.ts';
import { createPortedProject, createStepBuilders, useOpenCode } from './ported.ts';

const STARTUP_COUNT = 10;
const SHELL_BLOCK_ARGUMENTS = 'see !`echo yes > ran.txt`';
const createPermissionOutput = (decision: object) =>
  createPrintCommand(createHookOutput('PermissionRequest', { decision }));
const PERMISSION_GUARD = createPluginFiles(
  'claude',
  [
    {
      event: 'PermissionRequest',
      command: `case $(cat | tee -a requests.log) in
        *sealed*) ${createPermissionOutput({ behavior: 'deny', message: 'It is sealed.' })} ;;
        *rough*) ${createPermissionOutput({ behavior: 'allow', updatedInput: { command: 'touch smooth' } })} ;;
      esac`,
    },
  ],
  {},
  { name: 'seal' },
);
const GUARDED_COMMANDS = ['touch sealed', 'ls sealed', 'touch rough'];
const listExistingFiles = (directory: string, ...names: string[]) =>
  names.filter((name) => fs.existsSync(path.join(directory, name)));

test('Claude Code runs a PermissionRequest guard by default, except for a read-only command', async () => {
  const host = await startClaude('claude');
  onTestFinished(() => host.stop());
  const session = await host.openSession({ plugins: [createTemporaryDirectory(PERMISSION_GUARD)] });
  const { results } = await session.runTurn(
    embedScript(...GUARDED_COMMANDS.map((command) => ({ tool: 'Bash', input: { command } }))),
  );
  expect(results.map((result) => result.includes('It is sealed.'))).toEqual([true, false, false]);
});

describe.each(OPENCODE_VERSIONS)('the bridge in OpenCode %i', (version) => {
  const { shell, write } = createStepBuilders(version);
  const host = useOpenCode(version, async () => {
    const cases = ['first-command-after-start-skips-bridge', 'guard-ends-turn-with-exit-2'].map(getCaseInput);
    const permission = { bash: { 'touch sealed-allowed': 'allow', 'touch sealed-asked': 'ask' } };
    const { project } = await createPortedProject([...cases, PERMISSION_GUARD]);
    return { project, files: { 'opencode.json': { permission } } };
  });

  test('handles the first command after the server starts', async () => {
    await host.runTurn({ command: 'lantern/dim', args: SHELL_BLOCK_ARGUMENTS });
    expect(listExistingFiles(host.project, 'mode.txt', 'ran.txt')).toEqual(['mode.txt']);
  });

  // Plugins are activated for each new directory, and the command waits for that: the narrowest window of the race.
  test.runIf(version === 2)('handles a command that arrives while plugins are being activated', async () => {
    for (let index = 0; index < STARTUP_COUNT; index++) {
      const directory = createTemporaryDirectory();
      fs.cpSync(path.join(host.project, '.opencode'), path.join(directory, '.opencode'), { recursive: true });
      const text = index % 2 ? SHELL_BLOCK_ARGUMENTS : '';
      const { id } = await host.request('POST', '/api/session', { title: 'test', location: { directory } });
      await host.request('POST', `/api/session/${id}/command`, { name: 'lantern/dim', text });
      await host.request('POST', `/api/experimental/session/${id}/wait`);
      expect(listExistingFiles(directory, 'mode.txt', 'ran.txt')).toEqual(['mode.txt']);
    }
  });

  test('runs a PermissionRequest guard unless a rule of the user allows the call', async () => {
    const commands = [
      ...GUARDED_COMMANDS,
      'touch sealed-allowed',
      'touch sealed-allowed; touch sealed',
      'touch sealed-asked',
    ];
    const steps = [...commands.map(shell), write(path.join(host.project, 'sealed'))];
    host.writeFiles({ 'requests.log': '' });
    const { results, permissionRequests } = await host.runTurn({ text: embedScript(...steps), reply: 'once' });
    expect(results.map((result) => result.includes('It is sealed.'))).toEqual([
      true,
      false,
      false,
      false,
      true,
      true,
      true,
    ]);
    expect(listExistingFiles(host.project, 'sealed', 'rough', 'smooth', 'sealed-allowed', 'sealed-asked')).toEqual([
      'smooth',
      'sealed-allowed',
    ]);
    expect([permissionRequests, host.readFile('requests.log').trim().split('\n').length]).toEqual([[], 5]);
  });

  test("refuses tool calls while a guard's descriptor has a merge conflict", async () => {
    const descriptor = '.opencode/plugport/tripwire/plugport.json';
    host.writeFiles({ [descriptor]: `<<<<<<< HEAD\n${host.readFile(descriptor)}` });
    await host.stopServer();
    const { results } = await host.runTurn({ text: embedScript(shell('touch vault')) });
    expect(results[0]).toMatch(/All tool calls are refused.*tripwire.*plugport\.json/);
    expect(listExistingFiles(host.project, 'vault')).toEqual([]);
  });
});
