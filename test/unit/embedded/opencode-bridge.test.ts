import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { createBridge } from '../../../src/embedded/opencode-bridge/bridge.ts';
import { createCatalog } from '../../../src/embedded/opencode-bridge/catalog.ts';
import { invokeCommand } from '../../../src/embedded/opencode-bridge/commands.ts';
import { onPrompt } from '../../../src/embedded/opencode-bridge/session-lifecycle.ts';
import type { Host } from '../../../src/embedded/opencode-bridge/host.ts';
import { evaluateToolRules } from '../../../src/embedded/opencode-bridge/tool-policies.ts';
import { createRuntime, mountCatalog, getSession } from '../../../src/embedded/opencode-bridge/runtime.ts';
import { loadStoredPlugins } from '../../../src/embedded/opencode-bridge/stored-plugins.ts';
import { onBeforeTool } from '../../../src/embedded/opencode-bridge/tool-calls.ts';
import { createTemporaryDirectory, type Files } from '../../support/files.ts';
import { createHooks } from '../runtime/library/plugins.ts';

async function createTestBridge(files: Files) {
  const directory = createTemporaryDirectory({ 'a.toy': '' });
  await convert(createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files }), {
    to: 'opencode',
    out: directory,
  });
  const loadCatalog = () => createCatalog(loadStoredPlugins(path.join(directory, '.opencode')), directory);
  const host = {
    version: 2,
    directory,
    getParentId: async () => undefined,
    notifyUser() {},
    async interrupt() {},
  } as unknown as Host;
  return { runtime: createRuntime(host, loadCatalog()), load: loadCatalog, directory };
}

test.each([
  ['Ship it.', 'allow'],
  ['Something else.', undefined],
])('a command approves tools only for its own prompt: %s', async (prompt, decision) => {
  const { runtime } = await createTestBridge({ 'commands/c.md': '---\nallowed-tools: Bash\n---\nShip it.' });
  const session = await getSession(runtime, 's');
  await invokeCommand(runtime, session, runtime.catalog.commands.get('p/c')!, '');
  await onPrompt(runtime, session, prompt);
  const call = { tool: { type: 'builtin', id: 'shell' }, input: { command: 'make' } } as const;
  expect(evaluateToolRules(runtime, session, call)?.decision).toBe(decision);
});

test('a reload terminates the language servers of the previous plugins', async () => {
  const silent = {
    command: process.execPath,
    args: ['-e', 'process.stdin.resume()'],
    extensionToLanguage: { '.toy': 'toy' },
  };
  const { runtime, load: loadCatalog, directory } = await createTestBridge({ '.lsp.json': { silent } });
  const failed = vi.fn();
  runtime.languageServers.sendRequest(path.join(directory, 'a.toy'), 'textDocument/hover', {}).catch(failed);
  mountCatalog(runtime, loadCatalog());
  await vi.waitFor(() => expect(String(failed.mock.lastCall)).toContain('was stopped'));
});

const SHELL_CALL = { name: 'shell', args: { command: 'ls' } };
const createHooksFile = (event: string, command = 'true') => ({
  'hooks/hooks.json': { hooks: createHooks(event, command) },
});
const addConflictMarker = (text: string) => `<<<<<<< HEAD\n${text}`;

test.each([
  ['a guard and a conflict marker', createHooksFile('PreToolUse'), addConflictMarker, 1],
  [
    'a guard and a later version',
    createHooksFile('PermissionRequest'),
    (text: string) => text.replace('"version": 1', '"version": 2'),
    1,
  ],
  [
    'a tool limit and a conflict marker',
    { 'agents/a.md': '---\nname: a\ndescription: A.\ntools: Read\n---\nRead.' },
    addConflictMarker,
    1,
  ],
  ['truncated text', createHooksFile('PreToolUse'), (text: string) => text.slice(0, text.indexOf('"hooks"')), 1],
  ['no text', createHooksFile('PreToolUse'), () => '', 1],
  ['no restriction and a conflict marker', createHooksFile('Stop'), addConflictMarker, 0],
])('an unreadable descriptor with %s', async (_description, files, damage, expectedErrorCount) => {
  const { load: loadCatalog, directory } = await createTestBridge(files);
  const descriptorFile = path.join(directory, '.opencode/plugport/p/plugport.json');
  fs.writeFileSync(descriptorFile, damage(fs.readFileSync(descriptorFile, 'utf8')));
  const { guardErrors, warnings } = loadCatalog();
  expect([guardErrors.length, warnings]).toEqual([expectedErrorCount, [expect.stringContaining(descriptorFile)]]);
});

test('a bridge whose plugins fail to load denies tool calls', async () => {
  const bridge = createBridge('test', () => Promise.reject(new Error('EMFILE')));
  const client = { session: { get: async () => ({ data: {} }) } };
  const hooks: any = await bridge.server({ client, directory: createTemporaryDirectory(), worktree: '/' });
  const call = hooks['tool.execute.before']({ tool: 'bash', sessionID: 's', callID: '1' }, { args: {} });
  await expect(call).rejects.toThrow(/All tool calls are refused.*EMFILE/);
});

test('after a hook ends the turn, calls are denied until the next prompt', async () => {
  const haltOnce = `test -e halted || { touch halted; echo '{"continue":false}'; }`;
  const { runtime } = await createTestBridge(createHooksFile('PreToolUse', haltOnce));
  const session = await getSession(runtime, 's');
  for (const id of ['1', '2'])
    await expect(onBeforeTool(runtime, session, id, SHELL_CALL)).rejects.toThrow('ended the turn');
  await onPrompt(runtime, session, 'Go on.');
  expect(await onBeforeTool(runtime, session, '3', SHELL_CALL)).toEqual({});
});

test('OpenCode 1 sends no model request after a hook ends the turn, even if the interrupt fails', async () => {
  const { directory } = await createTestBridge(createHooksFile('PreToolUse', `echo '{"continue":false}'`));
  const client = {
    session: { get: async () => ({ data: {} }), messages: async () => ({ data: [] }), abort: async () => ({}) },
    tui: { showToast() {} },
    app: { log() {} },
  };
  const bridge = createBridge('halt', () => loadStoredPlugins(path.join(directory, '.opencode')));
  const hooks: any = await bridge.server({ client, directory, worktree: '/' });
  const requestModel = (agent: string) => hooks['chat.params']({ sessionID: 's', agent, message: { agent: 'build' } });
  const call = hooks['tool.execute.before']({ tool: 'bash', sessionID: 's', callID: '1' }, { args: { command: 'ls' } });
  await expect(call).rejects.toThrow('ended the turn');
  await expect(requestModel('build')).rejects.toThrow('ended the turn');
  await expect(requestModel('compaction')).resolves.toBeUndefined();
  await hooks['chat.message']({ sessionID: 's' }, { message: { agent: 'build' }, parts: [{ text: 'Go on.' }] });
  await expect(requestModel('build')).resolves.toBeUndefined();
});
