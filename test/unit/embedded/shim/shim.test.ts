import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { SHIM_DESCRIPTOR, SHIM_SCRIPT } from '../../../../src/formats/shim-files.ts';
import { writeFiles } from '../../../support/files.ts';
import { installPort } from './install-port.ts';
import {
  createPluginFiles,
  portHooks,
  readTestPlugin,
  createPrintCommand,
  createHookOutput,
} from '../../runtime/hooks/support.ts';

const createBashPayload = (command = 'ls') => ({ tool_name: 'Bash', tool_input: { command } });
const refuse = 'echo no >&2; exit 2';

describe.concurrent('guards', () => {
  test('on Neo, a guard still fires only for its own tools', async () => {
    const { fire } = installPort('claude', 'neo', [{ matcher: 'Write', command: refuse }]);
    expect(await fire('PreToolUse', createBashPayload())).toMatchObject([{ code: 0, stdout: '' }]);
    expect(await fire('PreToolUse', { tool_name: 'Write' })).toMatchObject([{ code: 2, stderr: 'no' }]);
  });

  test('a guard blocks, with a reason, without Node or without its descriptor', async () => {
    const { fire, root } = installPort(
      'claude',
      'codebuddy',
      ['PreToolUse', 'PermissionRequest'].map((event) => ({ event, command: 'true' })),
    );
    const reason = expect.stringContaining('needs Node.js');
    expect(await fire('PreToolUse', createBashPayload(), { PATH: '/nowhere' })).toMatchObject([
      { code: 2, stderr: reason },
      { code: 0, stdout: '' },
    ]);
    const [{ json }] = await fire('PermissionRequest', createBashPayload(), { PATH: '/nowhere' });
    expect(json.hookSpecificOutput.decision).toEqual({ behavior: 'deny', message: reason });
    fs.rmSync(path.join(root, SHIM_DESCRIPTOR));
    expect(await fire('PreToolUse', createBashPayload())).toMatchObject([
      { code: 2, stderr: expect.stringContaining(SHIM_DESCRIPTOR) },
      { code: 0, stdout: '' },
    ]);
  });

  test('in Codex, `ask` blocks and a rewrite is marked', async () => {
    const getResponse = async (fields: object) =>
      (
        await installPort('claude', 'codex', [
          { command: createPrintCommand(createHookOutput('PreToolUse', fields)) },
        ]).fire('PreToolUse', createBashPayload())
      )[0].json?.hookSpecificOutput;
    expect(await getResponse({ permissionDecision: 'ask' })).toMatchObject({ permissionDecision: 'deny' });
    expect(await getResponse({ permissionDecision: 'allow' })).toBeUndefined();
    expect(await getResponse({ updatedInput: { command: 'x' } })).toMatchObject({
      permissionDecision: 'allow',
      updatedInput: { command: 'x' },
    });
  });

  test.each([
    ['a whole name', 'grep -q __drop-table && exit 2', 'db__drop_table', 'deny'],
    ['a name with both signs', 'grep -q drop-old_rows && exit 2', 'db__drop_old_rows', 'deny'],
    ['a server', 'grep -q mcp__my-db__ && exit 2', 'my_db__drop', 'deny'],
    ['a piece of a name', "grep -qE '__(drop|wipe)-all' && exit 2", 'db__drop_all_rows', 'deny'],
    ['a list in the plugin', 'grep -qf "$CLAUDE_PLUGIN_ROOT/names.txt" && exit 2', 'db__wipe_rows', 'deny'],
    ['a name in both spellings', 'grep -q drop_table && exit 2 # drop-table', 'db__drop_table', 'deny'],
    ['a piece by chance', 'grep -q _delete && exit 2 # find -delete', 'db__rows_delete', 'deny'],
    ['the names that it allows', "grep -qE 'get-user-info|get-user\"' || exit 2", 'db__get_user_info', undefined],
    ['nothing like it', 'grep -q list_rows || exit 2 # drop-table', 'db__list_rows', undefined],
  ])('a guard with the matcher %s checks an MCP tool as in the source host', async (_what, command, name, decision) => {
    const { fire } = installPort('claude', 'codex', [{ matcher: 'mcp__.*', command }], { 'names.txt': 'wipe-rows\n' });
    const [{ json }] = await fire('PreToolUse', { tool_name: `mcp__${name}`, tool_input: {} });
    expect(json?.hookSpecificOutput?.permissionDecision).toBe(decision);
  });

  test.each([
    [{ command: refuse, if: 'Bash(rm *)' }, true, 'deny'],
    [{ command: refuse, if: 'Bash(rm *)' }, false, undefined],
    [{ command: 'cat >> log' }, true, undefined],
  ])('in Codex, only a hook that can deny commands blocks a terminal: %j, %s', async (spec, tty, decision) => {
    const { fire, cwd } = installPort('claude', 'codex', [{ matcher: 'Bash', ...spec }]);
    const createTranscriptRecord = (call_id: string, args: object) =>
      JSON.stringify({ payload: { type: 'function_call', call_id, arguments: JSON.stringify(args) } });
    writeFiles(cwd, {
      t: [
        'x'.repeat(2 ** 21),
        createTranscriptRecord('own', { tty }),
        createTranscriptRecord('next', { tty: !tty }),
      ].join('\n'),
    });
    const payload = { ...createBashPayload('bash'), tool_use_id: 'own', transcript_path: path.join(cwd, 't') };
    const [{ json }] = await fire('PreToolUse', payload);
    expect(json?.hookSpecificOutput?.permissionDecision).toBe(decision);
  });

  test.each([
    ['Bash', refuse, 'terminal'],
    ['mcp__db__.*', refuse, 'hyphens'],
    ['Edit', 'node -e "text.replace(input.old_string)"', 'each hunk'],
  ])('the report lists what a guard on %s can still miss in Codex', (matcher, command, word) => {
    const { diagnostics } = portHooks(
      readTestPlugin('claude', createPluginFiles('claude', [{ matcher, command }])),
      'codex',
    );
    expect(diagnostics.filter(({ code }) => code === 'hook-differs')).toMatchObject([
      { message: expect.stringContaining(word) },
    ]);
  });

  test('a guard that times out on a patch blocks it before the Codex timeout', async () => {
    const { fire, root } = installPort('claude', 'codex', [{ matcher: 'Write', command: 'sleep 60' }]);
    const descriptor = JSON.parse(fs.readFileSync(path.join(root, SHIM_DESCRIPTOR), 'utf8'));
    descriptor.hooks[1].registered.timeoutMs = 5100;
    writeFiles(root, { [SHIM_DESCRIPTOR]: descriptor });
    const [{ json }] = await fire('PreToolUse', {
      ...createBashPayload('*** Add File: a\n+a'),
      tool_name: 'apply_patch',
    });
    expect(json.hookSpecificOutput).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('smaller patches'),
    });
  });

  test.each([
    [{ permissionDecision: 'deny', permissionDecisionReason: '拒'.repeat(9000), additionalContext: '否'.repeat(9000) }],
    [{ updatedInput: { command: 'x'.repeat(40_000) } }],
  ])("a decision is not lost when the output exceeds ZCode's limit (%#)", async (fields) => {
    const spec = { if: 'Bash', command: 'cat "${CLAUDE_PLUGIN_ROOT}/answer"' };
    const { fire } = installPort('claude', 'zcode', [spec], { answer: createHookOutput('PreToolUse', fields) });
    const [{ stdout, json }] = await fire('PreToolUse', createBashPayload());
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(32_768);
    expect(json.hookSpecificOutput.permissionDecision).toBe('deny');
  });

  test("a Codex rewrite does not skip Claude Code's permission prompt", async () => {
    const command = createPrintCommand(
      createHookOutput('PreToolUse', { permissionDecision: 'allow', updatedInput: { command: 'x' } }),
    );
    const [{ json }] = await installPort('codex', 'claude', [{ command }]).fire('PreToolUse', createBashPayload());
    expect(json).toEqual(createHookOutput('PreToolUse', { updatedInput: { command: 'x' } }));
  });

  test.each([
    ['codebuddy', 'mcp__plugin_my-p_my-s__get-it', 'mcp__plugin_my_p_my_s__get_it'],
    ['codebuddy', 'mcp__plugin_my-p_my-s__.*', 'mcp__plugin_my_p_my_s__get_it'],
    ['codebuddy', 'mcp__plugin_other-p_s__.*', 'mcp__plugin_other_p_s__x'],
    ['codex', 'mcp__plugin_my-p_my-s__get-it', 'mcp__my_s__get_it'],
    ['codex', 'mcp__users-own__.*', 'mcp__users_own__x'],
    ['neo', 'mcp__plugin_my-p_my-s__.*', 'mcp__my-s__x'],
  ] as const)('in %s, %s guards %s', async (to, matcher, tool_name) => {
    const { fire, file } = installPort('claude', to, [{ matcher, command: 'cat >> in' }], {
      '.mcp.json': { 'my-s': { command: 'x' } },
    });
    await fire('PreToolUse', { tool_name });
    await fire('PreToolUse', { tool_name: 'mcp__else__x' });
    expect(JSON.parse(file('in')).tool_name).toMatch(new RegExp(`^${matcher}$`));
  });

  test("CodeBuddy's wrapper around an MCP tool is not a separate call", async () => {
    const { fire, file } = installPort('claude', 'codebuddy', [{ command: 'cat >> in' }]);
    for (const tool_name of ['DeferExecuteTool', 'mcp__s__t'])
      await fire('PreToolUse', { tool_name, tool_input: { toolName: 'mcp__s__t' } });
    expect(JSON.parse(file('in')).tool_name).toBe('mcp__s__t');
  });

  test.each([
    [refuse, 'no', 2],
    [createPrintCommand({ systemMessage: 'hi' }), 'hi', 0],
  ])('in CodeBuddy, the shim does not exit until %s has been read', async (command, output, code) => {
    const { root, cwd } = installPort('claude', 'codebuddy', [{ command }]);
    const child = spawn(process.execPath, [path.join(root, SHIM_SCRIPT), '1'], { cwd, env: { HOME: cwd } });
    child.stdin.end(JSON.stringify({ hook_event_name: 'PreToolUse', cwd, ...createBashPayload() }));
    let read = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (read += chunk));
    // Simulates a busy host that closes its end of the pipe late.
    Object.assign(child.stdout, { allowHalfOpen: true });
    const readAll = new Promise((resolve) => child.stdout.on('end', resolve));
    const exited = once(child, 'exit');
    await readAll;
    await pause(300);
    expect([read, child.exitCode]).toEqual([expect.stringContaining(output), null]);
    child.stdout.destroy();
    expect((await exited)[0]).toBe(code);
  });

  test('a large payload arrives without truncation', async () => {
    const { fire, file } = installPort('claude', 'codebuddy', [{ command: 'cat > in' }]);
    const content = 'é'.repeat(3_000_000);
    await fire('PreToolUse', { tool_name: 'Write', tool_input: { content } });
    expect(JSON.parse(file('in')).tool_input.content === content).toBe(true);
  });

  test('a command that two matchers share runs once', async () => {
    const { fire, file } = installPort(
      'claude',
      'codebuddy',
      ['Bash', 'Bash|Read'].map((matcher) => ({ matcher, command: 'echo x >> log' })),
    );
    await fire('PreToolUse', createBashPayload());
    await fire('PreToolUse', { tool_name: 'Read' });
    expect(file('log')).toBe('x\nx\n');
  });
});

describe.concurrent('features that the host does not support', () => {
  test('plain output becomes context in ZCode', async () => {
    const [{ json }] = await installPort('claude', 'zcode', [{ event: 'SessionStart', command: 'echo heron' }]).fire(
      'SessionStart',
    );
    expect(json).toEqual(createHookOutput('SessionStart', { additionalContext: 'heron' }));
  });

  test.each(['codebuddy', 'zcode', 'codex'] as const)('feedback after a tool becomes context in %s', async (to) => {
    const [{ json }] = await installPort('claude', to, [{ event: 'PostToolUse', command: refuse }]).fire(
      'PostToolUse',
      createBashPayload(),
    );
    expect(json).toEqual(createHookOutput('PostToolUse', { additionalContext: 'no' }));
  });

  test('context from before a tool call is delivered after it in CodeBuddy, once', async () => {
    const { fire } = installPort('claude', 'codebuddy', [
      { command: createPrintCommand(createHookOutput('PreToolUse', { additionalContext: 'c' })) },
    ]);
    await fire('PreToolUse', createBashPayload());
    expect(await fire('PostToolUse', { ...createBashPayload(), session_id: 'other' })).toMatchObject([{ stdout: '' }]);
    expect(await fire('PostToolUse', createBashPayload())).toMatchObject([
      { json: createHookOutput('PostToolUse', { additionalContext: 'c' }) },
    ]);
    expect(await fire('PostToolUse', createBashPayload())).toMatchObject([{ code: 0, stdout: '' }]);
  });

  test('context on Stop continues the turn in Codex', async () => {
    const command = createPrintCommand(createHookOutput('Stop', { additionalContext: 'more' }));
    const [{ json }] = await installPort('claude', 'codex', [{ event: 'Stop', command }]).fire('Stop');
    expect(json).toEqual({ decision: 'block', reason: 'more' });
  });

  test("CodeBuddy's single post-tool event is split into success and failure", async () => {
    const { fire, file } = installPort(
      'claude',
      'codebuddy',
      ['PostToolUse', 'PostToolUseFailure'].map((event) => ({ event, command: `cat >> ${event}` })),
    );
    await fire('PostToolUse', { tool_name: 'Read', tool_response: { is_error: true, error: 'gone' } });
    await fire('PostToolUse', { tool_name: 'Read', tool_response: 'text' });
    expect(JSON.parse(file('PostToolUseFailure')).error).toBe('gone');
    expect(JSON.parse(file('PostToolUse')).tool_response.file.content).toBe('text');
  });

  test("the error of CodeBuddy's failed command has its exit code and both streams", async () => {
    const { fire, file } = installPort('claude', 'codebuddy', [{ event: 'PostToolUseFailure', command: 'cat > in' }]);
    const tool_response = { is_error: true, exitCode: 3, stdout: 'out\n', stderr: 'err', error: 'err' };
    await fire('PostToolUse', { ...createBashPayload(), tool_response });
    expect(JSON.parse(file('in')).error).toBe('Exit code 3\nout\nerr');
  });

  test('the continuation limit and `once` persist across processes', async () => {
    const { fire } = installPort('zcode', 'claude', [{ event: 'Stop', command: refuse }]);
    const decisions = [];
    for (let round = 0; round < 4; round++)
      decisions.push((await fire('Stop', { stop_hook_active: round > 0 }))[0].json.decision);
    expect(decisions).toEqual(['block', 'block', 'block', undefined]);
    const single = installPort('neo', 'claude', [{ event: 'SessionStart', once: true, command: 'echo x >> log' }]);
    for (const session_id of ['a', 'a', 'b']) await single.fire('SessionStart', { session_id });
    expect(single.file('log')).toBe('x\nx\n');
  });

  test('agents have their source host names', async () => {
    const spec = { event: 'SubagentStop', matcher: 'my-p:scout', command: 'cat >> in' };
    const { fire, file } = installPort('claude', 'codebuddy', [spec], {
      'agents/scout.md': '---\ndescription: d\n---\nx',
    });
    for (const agent_type of ['scout', 'other']) await fire('SubagentStop', { agent_type });
    expect(JSON.parse(file('in')).agent_type).toBe('my-p:scout');
  });

  test("a transcript is converted to Claude Code's format", async () => {
    const command = `cat "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')" > seen`;
    const { fire, file, cwd } = installPort('claude', 'codex', [{ event: 'Stop', command }]);
    const payload = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'hi' }] };
    writeFiles(cwd, { t: `{"type":"session_meta"}\n${JSON.stringify({ payload })}\n{"cut` });
    await fire('Stop', { transcript_path: path.join(cwd, 't') });
    expect(JSON.parse(file('seen')).message).toMatchObject({
      role: 'assistant',
      content: [{ type: 'text', text: 'hi' }],
    });
  });

  test('a hook does not see the variables by which scripts detect the running host', async () => {
    const { fire, file } = installPort('claude', 'codex', [{ event: 'Stop', command: 'env > seen' }]);
    await fire('Stop');
    expect(file('seen').match(/^\w*PLUGIN_DATA/gm)).toEqual(['CLAUDE_PLUGIN_DATA']);
  });

  test('a hook from Codex gets a `turn_id`, by which scripts detect that host', async () => {
    const { fire, file } = installPort('codex', 'claude', [{ command: 'cat > seen' }]);
    await fire('PreToolUse', { ...createBashPayload(), prompt_id: 'p1' });
    expect(JSON.parse(file('seen')).turn_id).toBe('p1');
  });

  test('Neo does not wait for a background hook', async () => {
    const command = 'until [ -e go ]; do sleep 0.01; done; cat > in';
    const { fire, file, cwd } = installPort('claude', 'neo', [
      { event: 'PostToolUse', async: true, command, timeout: 30 },
    ]);
    await fire('PostToolUse', createBashPayload());
    writeFiles(cwd, { go: '' });
    await vi.waitFor(() => expect(JSON.parse(file('in')).tool_name).toBe('Bash'), { timeout: 20_000 });
  });

  test('a hook that fails is shown to the user', async () => {
    const [{ json }] = await installPort('claude', 'codebuddy', [{ command: 'no-such-program' }]).fire(
      'PreToolUse',
      createBashPayload(),
    );
    expect(json).toEqual({ systemMessage: expect.stringContaining('could not start') });
  });
});

test('on Gemini CLI, which skips an extension whose files have changed, Python writes no bytecode', async () => {
  const command = 'echo "flag $PYTHONDONTWRITEBYTECODE" >&2; exit 2';
  const { fire } = installPort('claude', 'gemini', [{ matcher: 'Bash', command }]);
  const [result] = await fire('PreToolUse', { tool_name: 'run_shell_command', tool_input: { command: 'ls' } });
  expect(result.stdout + result.stderr).toContain('flag 1');
});
