// Runs every program that is copied into output on Node.js 22, the oldest version that the docs promise for them.
import { fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { SHIM_DESCRIPTOR, SHIM_SCRIPT } from '../../src/formats/shim-files.ts';
import type { Format } from '../../src/ir/types.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, REPO, createTemporaryDirectory, type Files } from '../support/files.ts';
import { createPluginFiles } from '../unit/runtime/hooks/support.ts';
import { AGENT_GUARD_SCRIPT } from '../../src/polyfills/agent-roles.ts';
import { GUARD_SCRIPT } from '../../src/polyfills/user-only-guard.ts';

const NODE = process.env.PLUGPORT_NODE22 ?? '';
const EMBEDDED_DIRECTORY = path.join(REPO, 'dist/embedded');
const OPENCODE_PROJECT = {
  '.opencode/tools/add.ts': `import { tool } from "@opencode-ai/plugin";
    export default tool({ description: "Adds", args: { a: tool.schema.number() }, execute: async ({ a }) => String(a + 1) });`,
  '.opencode/plugins/guard.ts': `export const Guard = async ({ $ }) => ({
    "tool.execute.before": async (_input, output) => { throw new Error(await $\`printf %s \${output.args.command}\`.text()) } });`,
};
const GUARDED_PLUGIN = createPluginFiles(
  'claude',
  [{ matcher: 'Bash', if: 'Bash(rm *)', command: 'echo denied >&2; exit 2' }],
  {
    'commands/greet.md': '---\ndescription: "Greets"\nallowed-tools: Bash(echo:*)\n---\n!`echo hello` $ARGUMENTS',
  },
);

function runNode(args: string[], cwd: string, input?: object) {
  const env = { PATH: process.env.PATH, HOME: createTemporaryDirectory() };
  const { status, stdout, stderr } = spawnSync(NODE, args, {
    cwd,
    env,
    input: JSON.stringify(input),
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}

function convertSource(source: Files | string, to: Format) {
  const outputDirectory = createTemporaryDirectory();
  const sourceDirectory = typeof source === 'string' ? source : createTemporaryDirectory(source);
  const { code, stdout, stderr } = runPlugport(['convert', sourceDirectory, '--to', to, '-o', outputDirectory]);
  expect(code, stdout + stderr).toBe(0);
  return outputDirectory;
}

function runShim(pluginRoot: string, tool_name: string, command: string) {
  const { hooks } = JSON.parse(fs.readFileSync(path.join(pluginRoot, SHIM_DESCRIPTOR), 'utf8'));
  const key = Object.keys(hooks).find((candidate) => hooks[candidate].hook.event === 'PreToolUse')!;
  const cwd = createTemporaryDirectory();
  const payload = { hook_event_name: 'PreToolUse', session_id: 's', cwd, tool_name, tool_input: { command } };
  return runNode([path.join(pluginRoot, SHIM_SCRIPT), key], cwd, payload);
}

/** Calls the OpenCode 1 hooks of the plugin that `importCode` defines: a command, then a guarded tool call. */
function runBridge(importCode: string, project: string) {
  const script = `${importCode}
const respond = (data) => async () => ({ data });
const client = { session: { get: respond({}) }, app: { agents: respond([]), log: respond() }, tui: { showToast: respond() } };
const hooks = await plugin.server({ client, directory: process.cwd(), worktree: process.cwd() });
await hooks.config({});
const parts = [{ type: 'text', text: '' }];
await hooks['command.execute.before']({ command: 'my-p/greet', sessionID: 's', arguments: 'world' }, { parts });
const call = hooks['tool.execute.before']({ tool: 'bash', sessionID: 's', callID: '1' }, { args: { command: 'rm a' } });
console.log(parts[0].text, await call.catch((error) => error.message));`;
  return runNode(['--input-type=module', '-e', script], project);
}

beforeAll(() => {
  if (!NODE) throw new Error('Set PLUGPORT_NODE22 to the path of a Node.js 22 executable.');
  expect(runNode(['--version'], REPO).stdout).toMatch(/^v22\./);
});

test('each embedded program has a test in this file', () => {
  expect(fs.readdirSync(EMBEDDED_DIRECTORY).sort()).toEqual([
    'agent-guard.mjs',
    'code-sdk.mjs',
    'link.mjs',
    'module-hooks.mjs',
    'module-process.mjs',
    'oauth-proxy.mjs',
    'opencode-bridge.mjs',
    'shim.cjs',
    'skill-path.mjs',
    'tool-server.mjs',
    'user-only-guard.mjs',
  ]);
});

test('shim.cjs blocks a command for CodeBuddy and a patch for Codex', () => {
  const pluginRoot = convertSource(GUARDED_PLUGIN, 'codebuddy');
  expect(runShim(pluginRoot, 'Bash', 'ls && rm a')).toMatchObject({ status: 2, stderr: 'denied' });
  expect(runShim(pluginRoot, 'Bash', 'ls')).toEqual({ status: 0, stdout: '', stderr: '' });
  const patch = '*** Begin Patch\n*** Add File: frozen.txt\n+text\n*** End Patch';
  const { stdout } = runShim(convertSource(getCaseInput('guard-blocks-edit'), 'codex'), 'apply_patch', patch);
  expect(stdout).toMatch(/"deny".*frozen\.txt is frozen/);
});

test('module-hooks.mjs runs the guard of an OpenCode module', () => {
  const { stdout } = runShim(convertSource(OPENCODE_PROJECT, 'claude'), 'Bash', 'rm a');
  expect(JSON.parse(stdout).hookSpecificOutput).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: 'rm a',
  });
});

test('tool-server.mjs serves a tool that imports code-sdk.mjs', async () => {
  const pluginRoot = convertSource(OPENCODE_PROJECT, 'claude');
  const { mcpServers } = JSON.parse(fs.readFileSync(path.join(pluginRoot, '.mcp.json'), 'utf8'));
  const args = mcpServers.tools.args.map((arg: string) => arg.replace('${CLAUDE_PLUGIN_ROOT}', pluginRoot));
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command: NODE, args, cwd: createTemporaryDirectory() }));
  expect((await client.listTools()).tools).toMatchObject([{ name: 'add', inputSchema: { required: ['a'] } }]);
  expect((await client.callTool({ name: 'add', arguments: { a: 1 } })).content).toEqual([{ type: 'text', text: '2' }]);
});

test('module-process.mjs returns the decision of a module', async () => {
  const root = convertSource(OPENCODE_PROJECT, 'claude');
  const { hooks } = JSON.parse(fs.readFileSync(path.join(root, SHIM_DESCRIPTOR), 'utf8'));
  const { hook } = Object.values<any>(hooks).find((entry) => entry.hook.event === 'PreToolUse');
  const child = fork(path.join(EMBEDDED_DIRECTORY, 'module-process.mjs'), { execPath: NODE, execArgv: [] });
  onTestFinished(() => void child.kill());
  const call = { tool: { type: 'builtin', id: 'shell' }, input: { command: 'rm a' } };
  child.send({
    id: 1,
    plugin: { name: 'p', root, dataDir: createTemporaryDirectory(), projectDir: createTemporaryDirectory() },
    hook,
    event: { name: 'PreToolUse', sessionId: 's', call },
    path: path.join(root, hook.handler.path),
    key: hook.handler.key,
  });
  expect(await once(child, 'message')).toMatchObject([
    { id: 1, verdict: { decision: 'deny', reason: 'rm a' } },
    undefined,
  ]);
});

test('oauth-proxy.mjs loads, and exits with its input', () => {
  const args = [path.join(EMBEDDED_DIRECTORY, 'oauth-proxy.mjs'), 'http://127.0.0.1/mcp', 'client', '1'];
  expect(runNode(args, EMBEDDED_DIRECTORY)).toEqual({ status: 0, stdout: '', stderr: '' });
});

test('agent-guard.mjs denies a tool that the agent lacks', () => {
  const agent = '---\nname: a\ndescription: Reads.\ntools: Read\n---\nRead.';
  const pluginRoot = convertSource({ '.claude-plugin/plugin.json': { name: 'p' }, 'agents/a.md': agent }, 'codex');
  const call = { hook_event_name: 'PreToolUse', agent_type: 'p:a', tool_name: 'Bash', tool_input: { command: 'rm a' } };
  expect(runNode([AGENT_GUARD_SCRIPT], pluginRoot, call).stdout).toContain('"deny"');
});

test('user-only-guard.mjs refuses a user-only skill', () => {
  const skill = '---\nname: ship\ndescription: Ships.\ndisable-model-invocation: true\n---\nShip.';
  const pluginRoot = convertSource(
    { '.claude-plugin/plugin.json': { name: 'p' }, 'skills/ship/SKILL.md': skill },
    'codebuddy',
  );
  const result = runNode([GUARD_SCRIPT, 'p', 'ship'], pluginRoot, { tool_input: { skill: 'ship' } });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Only the user may start ship') });
});

test('skill-path.mjs adds the path of a port', () => {
  const args = ['skill-path.mjs', 'p:a', '/a/SKILL.md', 'p:b', '/b/SKILL.md'];
  const { stdout } = runNode(args, EMBEDDED_DIRECTORY, { tool_input: { command: 'p:b ' } });
  expect(JSON.parse(stdout).hookSpecificOutput.updatedInput).toEqual({ command: 'p:b ', path: '/b/SKILL.md' });
});

test('opencode-bridge.mjs expands a command and runs a guard', () => {
  const importCode = `import { portedPlugins } from './.opencode/plugport/bridge.mjs';
const plugin = portedPlugins(new URL('./.opencode/', import.meta.url));`;
  expect(runBridge(importCode, convertSource(GUARDED_PLUGIN, 'opencode'))).toEqual({
    status: 0,
    stdout: 'hello world denied\n',
    stderr: '',
  });
});

test('link.mjs reads a plugin, expands its command and runs its guard', () => {
  const project = createTemporaryDirectory({ 'package.json': { type: 'module' } });
  expect(
    runPlugport(['link', 'opencode', createTemporaryDirectory(GUARDED_PLUGIN)], {
      cwd: project,
      env: { HOME: createTemporaryDirectory() },
    }).code,
  ).toBe(0);
  const importCode = `import plugin from './.opencode/plugins/plugport-link.js';`;
  expect(runBridge(importCode, project)).toEqual({ status: 0, stdout: 'hello world denied\n', stderr: '' });
});
