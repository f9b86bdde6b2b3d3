// A sensitive option reaches the hooks and servers of its own plugin, and neither the model nor another plugin.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { HostEnvironment } from '../../src/formats/driver-environment.ts';
import { waitUntil } from '../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, createTemporaryDirectory, writeFiles } from '../support/files.ts';
import { OPENCODE_VERSIONS, startCodex, startOpenCode } from '../support/hosts.ts';
import { createHooks } from '../unit/runtime/library/plugins.ts';
import { createStepBuilders } from './opencode/ported.ts';

const SECRET = 'FAKE-s3cret-value';
const SERVER = path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs');
/** Prints 1 to show that the shell ran, then its option variables in a form that redaction would not recognize. */
const PRINT_OPTIONS = 'echo $((0 + 1)); env | grep _OPTION_ | tr a-z A-Z';

const createServerArguments = (record: string) => ['-c', 'env > "$0"; exec node "$1"', record, SERVER];

/** The plugins of the fixture, each with a hook and a server that record their environment in `recordDirectory`. */
function createPlugins(recordDirectory: string) {
  const directory = createTemporaryDirectory();
  fs.cpSync(getCaseInput('sensitive-option-in-shell'), directory, { recursive: true });
  return ['sa', 'sb'].map((name) => {
    const server = {
      command: 'sh',
      args: createServerArguments(path.join(recordDirectory, `${name}-server`)),
      env: name === 'sa' ? { TOKEN: '${user_config.token}' } : {},
    };
    const command = `: "$CLAUDE_PLUGIN_OPTION_TOKEN"; env > '${path.join(recordDirectory, `${name}-hook`)}'`;
    const { hooks } = JSON.parse(fs.readFileSync(path.join(directory, name, 'hooks/hooks.json'), 'utf8'));
    return writeFiles(path.join(directory, name), {
      '.mcp.json': { mcpServers: { [name]: server } },
      'hooks/hooks.json': { hooks: { ...hooks, ...createHooks('UserPromptSubmit', command) } },
    });
  });
}

function runPlugportInHost(host: HostEnvironment, ...args: string[]) {
  const { code, stdout, stderr } = runPlugport(args, { cwd: host.project, env: { HOME: host.home } });
  expect(code, stdout + stderr).toBe(0);
}

async function expectIsolation(host: HostEnvironment, results: string[], recordDirectory: string, recordCount: number) {
  expect(results).toEqual([expect.stringMatching(/^1$/m)]);
  expect(results[0]).not.toMatch(/S3CRET|UNLOADED/);
  expect(host.readFile('other-plugin-saw.txt') ?? '').not.toContain(SECRET);
  await waitUntil('every process to start', () => fs.readdirSync(recordDirectory).length === recordCount);
  const findRecords = (value: string) =>
    fs
      .readdirSync(recordDirectory)
      .filter((name) => fs.readFileSync(path.join(recordDirectory, name), 'utf8').includes(value));
  expect(findRecords(SECRET)).toEqual(['sa-hook', 'sa-server']);
  expect(findRecords('unloaded-value').filter((name) => name !== 'user-server')).toEqual([]);
}

describe.each(OPENCODE_VERSIONS)('in OpenCode %i', (version) => {
  test.each(['convert', 'link'])('after %s, the variable is hidden', async (command) => {
    const recordDirectory = createTemporaryDirectory();
    const userServer = {
      type: 'local',
      command: ['sh', ...createServerArguments(path.join(recordDirectory, 'user-server'))],
    };
    const host = await startOpenCode(version, {
      env: { PLUGPORT_OPTION_SA_TOKEN: SECRET, PLUGPORT_OPTION_ABSENT_TOKEN: 'unloaded-value' },
      files: { 'opencode.json': { mcp: { user: userServer } } },
    });
    onTestFinished(() => host.stop());
    const plugins = createPlugins(recordDirectory);
    if (command === 'link') runPlugportInHost(host, 'link', 'opencode', ...plugins);
    else for (const source of plugins) runPlugportInHost(host, 'convert', source, '--to', 'opencode', '-o', '.');
    const { results } = await host.runTurn({ text: embedScript(createStepBuilders(version).shell(PRINT_OPTIONS)) });
    await expectIsolation(host, results, recordDirectory, 5);
  });
});

test('in Codex, the secret file supplies the value', async () => {
  const recordDirectory = createTemporaryDirectory();
  const host = await startCodex({ files: { '~/.plugport/secrets/PLUGPORT_OPTION_SA_TOKEN': `${SECRET}\n` } });
  onTestFinished(() => host.stop());
  const market = path.join(host.home, 'market');
  const plugins = createPlugins(recordDirectory).map((source) => {
    const name = path.basename(source);
    runPlugportInHost(host, 'convert', source, '--to', 'codex', '-o', path.join(market, name));
    return { name, source: `./${name}` };
  });
  host.writeFiles({ '~/market/.agents/plugins/marketplace.json': { name: 'm', plugins } });
  await host.installPlugins(market, 'sa@m', 'sb@m');
  await host.approveHooks();
  const { results } = await host.runPrompt(embedScript({ tool: 'exec_command', input: { cmd: PRINT_OPTIONS } }));
  await expectIsolation(host, results, recordDirectory, 4);
});
