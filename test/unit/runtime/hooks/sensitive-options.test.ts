// A sensitive option reaches the processes of its own plugin, and no others.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { runProcess } from '../../../../src/runtime.ts';
import { getCaseInput, createTemporaryDirectory } from '../../../support/files.ts';
import { createPlugin, planPort, readPlan } from '../../../support/port.ts';
import { createHooks, createPluginFiles, createTestRuntime } from '../library/plugins.ts';
import { installPort } from '../../embedded/shim/install-port.ts';
import { createTestEngine } from './support.ts';

const SECRET = 'FAKE-s3cret-value';
const USER_CONFIG = { token: { type: 'string', title: 'T', description: 'D', sensitive: true } };
const SERVER = path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs');
const createSecretHome = (variable: string, text = `${SECRET}\n`) =>
  createTemporaryDirectory({ [`secrets/${variable}`]: text });

/** A plugin whose hook, server, header helper and shell block each write their environment to `NAME-KIND.env`. */
function createRecordingPlugin(name: string, manifest = {}) {
  const createRecordCommand = (kind: string) => `env > "$CLAUDE_PROJECT_DIR/${name}-${kind}.env"`;
  const mcpServers = {
    local: { command: 'sh', args: ['-c', `${createRecordCommand('server')}; exec node "$0"`, SERVER] },
    // The helper fails, so nothing connects to the URL.
    remote: { type: 'http', url: 'http://127.0.0.1/', headersHelper: `${createRecordCommand('helper')}; false` },
  };
  const lspServers = { toy: { command: 'env', extensionToLanguage: { '.toy': 'toy' } } };
  return createPluginFiles(
    name,
    { hooks: createHooks('Stop', createRecordCommand('hook')), mcpServers, lspServers, ...manifest },
    { 'commands/show.md': '---\nallowed-tools: Bash\n---\n!`printenv | base64`' },
  );
}

afterEach(() => vi.unstubAllEnvs());

describe('in the runtime', () => {
  // The first name is a prefix of the second, and so of its variables.
  const files = { ...createRecordingPlugin('kit'), ...createRecordingPlugin('kit-vault', { userConfig: USER_CONFIG }) };
  const VARIABLE = 'PLUGPORT_OPTION_KIT_VAULT_TOKEN';

  test.each(['env option', 'file', 'process.env'])('a value from the %s reaches only its plugin', async (source) => {
    if (source === 'process.env') vi.stubEnv(VARIABLE, SECRET);
    const env = {
      'env option': { PATH: process.env.PATH, [VARIABLE]: SECRET },
      file: { PATH: process.env.PATH, PLUGPORT_HOME: createSecretHome(VARIABLE) },
    }[source];
    const { runtime, project } = await createTestRuntime(files, { env, host: { runShell: runProcess } });
    // A reload must still find a value that was removed from process.env.
    await runtime.reload();
    await runtime.dispatch({ name: 'Stop', sessionId: 's' });
    await runtime.mcpTools();
    const records = fs.readdirSync(project).filter((name) => name.endsWith('.env'));
    expect(records).toHaveLength(6);
    expect(records.filter((name) => fs.readFileSync(path.join(project, name), 'utf8').includes(SECRET))).toEqual([
      'kit-vault-helper.env',
      'kit-vault-hook.env',
      'kit-vault-server.env',
    ]);
    const lspValues = runtime.lspServers
      .list()
      .map((server) => ({ ...env, ...runtime.launchOf(server).env })[VARIABLE]);
    expect(lspValues).toEqual([undefined, SECRET]);
    for (const name of ['kit:show', 'kit-vault:show']) {
      const shellEnvironment = Buffer.from((await runtime.expand(name)).text, 'base64').toString();
      expect(shellEnvironment).toContain('PATH=');
      expect(shellEnvironment).not.toContain(SECRET);
    }
    expect(runtime.redact(SECRET)).toBe('[token]');
    expect(execFileSync('env', { encoding: 'utf8' })).not.toContain(SECRET);
  });

  test("a disabled plugin's value is removed from process.env, and a non-sensitive option is not", async () => {
    vi.stubEnv('PLUGPORT_OPTION_OFF_TOKEN', SECRET).stubEnv('PLUGPORT_OPTION_OFF_TONE', 'dry');
    const userConfig = { ...USER_CONFIG, tone: { type: 'string', title: 'T', description: 'D' } };
    await createTestRuntime(createPluginFiles('off', { userConfig }), { enabled: { off: false } });
    expect([process.env.PLUGPORT_OPTION_OFF_TOKEN, process.env.PLUGPORT_OPTION_OFF_TONE]).toEqual([undefined, 'dry']);
  });

  test("another plugin's OpenCode module does not get the value", async () => {
    const guard = `export const Guard = async () => ({ "tool.execute.before": async () => { throw new Error("saw " + process.env.${VARIABLE}) } });`;
    const env = { PATH: process.env.PATH, [VARIABLE]: SECRET };
    const { runtime } = await createTestRuntime({ 'other/.opencode/plugins/guard.js': guard }, { env });
    const call = { tool: runtime.tool('Bash'), input: { command: 'ls' } };
    expect((await runtime.dispatch({ name: 'PreToolUse', sessionId: 's', call })).reason).toBe('saw undefined');
  });
});

describe('the secret file', () => {
  const VARIABLE = 'PLUGPORT_OPTION_MY_P_TOKEN';
  const specs = [{ command: 'printf %s "$CLAUDE_PLUGIN_OPTION_TOKEN" > token.txt; env > env.txt' }];

  test.each([SECRET, `${SECRET}\r\n`, `\uFEFF${SECRET}\n\n`])('is read from %j', async (text) => {
    const env = { PLUGPORT_HOME: createSecretHome(VARIABLE, text) };
    const { tool, file } = createTestEngine(specs, { manifest: { userConfig: USER_CONFIG }, env });
    await tool();
    expect(file('token.txt')).toBe(SECRET);
  });

  test("supplies a shimmed hook, which gets no other plugin's variable", async () => {
    const { fire, file } = installPort('claude', 'codex', specs, {}, { userConfig: USER_CONFIG });
    const payload = { tool_name: 'Bash', tool_input: { command: 'ls' } };
    const env = { PLUGPORT_HOME: createSecretHome(VARIABLE), PLUGPORT_OPTION_OTHER_TOKEN: 'other-value' };
    await fire('PreToolUse', payload, env);
    expect(file('token.txt')).toBe(SECRET);
    expect(file('env.txt')).not.toContain('other-value');
    await fire('PreToolUse', payload, { ...env, [VARIABLE]: 'from-variable' });
    expect(file('token.txt')).toBe('from-variable');
  });

  test.each(['codex', 'neo'] as const)('supplies a local server in %s, and the report names it', async (target) => {
    const server = { command: 'printenv', args: ['TOKEN'], env: { TOKEN: '${user_config.token}' } };
    const source = await createPlugin(
      'claude',
      { '.mcp.json': { mcpServers: { s: server } } },
      { userConfig: USER_CONFIG },
    );
    const plan = await planPort(source, target);
    const { command, args } = plan.json(target === 'neo' ? 'plugin.json' : '.mcp.json').mcpServers.s;
    const runServer = (env: object) =>
      execFileSync(command, args, { env: { PATH: process.env.PATH, ...env }, encoding: 'utf8' });
    const text = `it's "$(x)" \\r`;
    const HOME = createTemporaryDirectory({ '.plugport/secrets/PLUGPORT_OPTION_P_TOKEN': `${text}\r\n` });
    expect(runServer({ HOME })).toBe(`${text}\n`);
    expect(runServer({ HOME, PLUGPORT_HOME: createSecretHome('PLUGPORT_OPTION_P_TOKEN') })).toBe(`${SECRET}\n`);
    expect(runServer({ HOME, PLUGPORT_OPTION_P_TOKEN: 'from-variable' })).toBe('from-variable\n');
    expect(runServer({ HOME: createTemporaryDirectory() })).toBe('\n');
    expect(plan.diagnostics.map(({ hint }) => hint).join()).toMatch(/secrets\/PLUGPORT_OPTION_P_TOKEN.*model's shell/);
    const { transport } = (await readPlan(plan, target, 'p')).plugin.mcpServers[0] as any;
    expect([transport.command[0].text, Object.keys(transport.env)]).toEqual(['printenv', ['TOKEN']]);
  });

  test("cannot supply a remote server in Codex, and the report says that the model's shell can read the variable", async () => {
    const server = {
      type: 'http',
      url: 'https://example.com',
      headers: { Authorization: 'Bearer ${user_config.token}' },
    };
    const source = await createPlugin(
      'claude',
      { '.mcp.json': { mcpServers: { s: server } } },
      { userConfig: USER_CONFIG },
    );
    const messages = (await planPort(source, 'codex')).diagnostics.map(({ message }) => message);
    expect(messages.join()).toContain("only from PLUGPORT_OPTION_P_TOKEN, which the model's shell");
  });
});
