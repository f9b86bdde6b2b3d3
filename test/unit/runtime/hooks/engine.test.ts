import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test, vi } from 'vitest';
import { splitPatch } from '../../../../src/formats/patch.ts';
import type { Format } from '../../../../src/ir/types.ts';
import { runWithTimeout } from '../../../../src/runtime/signals.ts';
import { createBuiltinCall, createTestEngine, createPrintCommand, createHookOutput } from './support.ts';

const createDecisionCommand = (permissionDecision: string, more = {}) =>
  createPrintCommand(
    createHookOutput('PreToolUse', { permissionDecision, permissionDecisionReason: permissionDecision, ...more }),
  );
const waitUntil = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000 });
const isAlive = (pid: string) =>
  /^\d+ \(.*\) [^Z]/.test(fs.existsSync(`/proc/${pid}`) ? fs.readFileSync(`/proc/${pid}/stat`, 'utf8') : '');

describe('hook selection', () => {
  test.each([
    ['claude', 'Bash', 'shell', 1],
    ['claude', 'Bas', 'shell', 0],
    ['claude', 'Read, Bash', 'shell', 1],
    ['claude', 'Ba.h', 'shell', 1],
    ['claude', 'bash', 'shell', 0],
    ['claude', 'Task', 'agent', 1],
    ['claude', 'Edit|Write', 'todo-write', 0],
    ['claude', 'Bash(', 'shell', 0],
    ['codebuddy', 'Bas', 'shell', 1],
    ['codebuddy', 'Task', 'agent', 0],
    ['codex', 'Edit', 'write', 1],
    ['codex', '(?i)bash', 'shell', 1],
    ['claude', '(?i)bash', 'shell', 0],
  ] as const)('in %s, %s on %s runs %i', async (format, matcher, id, countRuns) => {
    const { fire } = createTestEngine([{ matcher, command: 'true' }], { format });
    expect(await fire('PreToolUse', { call: createBuiltinCall(id) })).toMatchObject({ ran: countRuns });
  });

  test("a plugin's MCP tool has its source host name", async () => {
    const call = { tool: { type: 'mcp', plugin: 'my-p', server: 'my-s', tool: 'get-it' }, input: {} };
    const countRuns = async (format: any, matcher: string) =>
      (await createTestEngine([{ matcher, command: 'true' }], { format }).fire('PreToolUse', { call })).ran;
    expect(await countRuns('claude', 'mcp__plugin_my-p_my-s__get-it')).toBe(1);
    expect(await countRuns('codebuddy', 'mcp__plugin_my_p_my_s__get_it')).toBe(1);
    expect(await countRuns('codex', 'mcp__my_s__.*')).toBe(1);
  });

  test('other events match their own field, or ignore the matcher', async () => {
    const { fire } = createTestEngine(
      ['SessionStart', 'Stop'].map((event) => ({ event, matcher: 'startup', command: 'true' })),
    );
    expect((await fire('SessionStart', { fields: { source: 'startup' } })).ran).toBe(1);
    expect((await fire('SessionStart', { fields: { source: 'resume' } })).ran).toBe(0);
    expect((await fire('Stop')).ran).toBe(1);
  });

  test('`if` matches inside compound commands, and never matches outside tool events', async () => {
    const { tool, fire } = createTestEngine(
      ['PreToolUse', 'Stop'].map((event) => ({ event, if: 'Bash(git push:*)', command: 'true' })),
    );
    expect((await tool('cd x && A=1 git push origin')).ran).toBe(1);
    expect((await tool('git pull')).ran).toBe(0);
    expect((await fire('Stop')).ran).toBe(0);
  });

  test("CodeBuddy's `if` accepts globs, and matches events without a tool", async () => {
    const specs = ['PreToolUse', 'Stop'].map((event) => ({ event, if: 'Read(/x/*.{c,h})', command: 'true' }));
    const { fire } = createTestEngine(specs, { format: 'codebuddy' });
    const countRuns = async (file_path: string) =>
      (await fire('PreToolUse', { call: createBuiltinCall('read', { file_path }) })).ran;
    expect([await countRuns('/x/a.h'), await countRuns('/x/a.o'), (await fire('Stop')).ran]).toEqual([1, 0, 1]);
  });

  test('a hook whose matcher backtracks excessively is not run, and a guard then blocks', async () => {
    const { fire } = createTestEngine(
      ['PreToolUse', 'PostToolUse'].map((event) => ({ event, matcher: '^(a+)+$', command: 'true' })),
    );
    const call = { tool: { type: 'other', format: 'claude', name: `${'a'.repeat(60)}!` }, input: {} };
    const told = { ran: 0, context: [], messages: [expect.stringContaining('too long')] };
    expect(await fire('PreToolUse', { call })).toMatchObject({ ...told, decision: 'deny' });
    expect(await fire('PreToolUse', { call })).toMatchObject({ ...told, decision: 'deny' });
    expect(await fire('PostToolUse', { call })).toEqual(told);
  });

  test('FileChanged matches the file name', async () => {
    const { fire } = createTestEngine([{ event: 'FileChanged', matcher: 'Makefile', command: 'true' }]);
    const countRuns = async (file_path: string) => (await fire('FileChanged', { fields: { file_path } })).ran;
    expect([await countRuns('/a/Makefile'), await countRuns('/a/b')]).toEqual([1, 0]);
  });

  test.each([
    ['codex', 'PreToolUse'],
    ['codebuddy', 'PermissionRequest'],
  ] as const)('a prompt hook that %s skips on %s neither runs nor blocks', async (format, event) => {
    const { fire } = createTestEngine([{ event, type: 'prompt', prompt: 'p' }], { format });
    expect(await fire(event, { call: createBuiltinCall('shell') })).toEqual({ ran: 0, context: [], messages: [] });
  });

  test('identical commands run once, and removed commands do not run', async () => {
    const { tool, remove, engine } = createTestEngine([{ command: 'true' }, { matcher: 'Bash', command: 'true' }]);
    expect((await tool()).ran).toBe(1);
    remove();
    expect([(await tool()).ran, engine.hasListeners('PreToolUse')]).toEqual([0, false]);
  });

  test('a denial does not consume `once`', async () => {
    const { tool } = createTestEngine([{ once: true, command: 'exit 2' }], { format: 'neo' });
    expect([(await tool('rm -r')).decision, (await tool('rm -r')).decision]).toEqual(['deny', 'deny']);
  });

  test('`once` runs a hook once per session', async () => {
    const { fire } = createTestEngine([{ event: 'SessionStart', once: true, command: 'true' }], { format: 'neo' });
    const countRuns = async (sessionId: string) => (await fire('SessionStart', { sessionId })).ran;
    expect([await countRuns('a'), await countRuns('a'), await countRuns('b')]).toEqual([1, 0, 1]);
  });
});

describe('hook input', () => {
  const capturePayload = async (format: any, name: string, more: object, event = name) => {
    const { fire, file } = createTestEngine([{ event, command: 'cat > in' }], { format });
    await fire(name, more);
    return JSON.parse(file('in'));
  };
  const write = { ...createBuiltinCall('write', { file_path: '/x/a', content: 'hi\n' }), id: 'c1', output: 'done' };

  test('each protocol gets its own payload', async () => {
    const event = { call: write, transcriptPath: async () => '/t' };
    expect(await capturePayload('claude', 'PostToolUse', event)).toMatchObject({
      hook_event_name: 'PostToolUse',
      transcript_path: '/t',
      tool_name: 'Write',
      tool_use_id: 'c1',
      tool_response: { filePath: '/x/a' },
    });
    expect(await capturePayload('codebuddy', 'PostToolUse', event)).toMatchObject({
      tool_response: 'done',
      agent_type: 'cli',
    });
    expect(await capturePayload('zcode', 'PreToolUse', event)).toMatchObject({
      toolName: 'Write',
      tool_name: 'Write',
      mode: 'build',
    });
    expect(await capturePayload('codex', 'PreToolUse', event)).toMatchObject({
      tool_name: 'apply_patch',
      tool_input: { command: '*** Begin Patch\n*** Add File: /x/a\n+hi\n*** End Patch' },
    });
  });

  test("a failure reaches CodeBuddy's PostToolUse hooks", async () => {
    const event = { call: createBuiltinCall('read'), fields: { error: 'gone' } };
    expect(await capturePayload('codebuddy', 'PostToolUseFailure', event, 'PostToolUse')).toMatchObject({
      hook_event_name: 'PostToolUse',
      tool_response: { is_error: true, error: 'gone' },
    });
  });

  test("CodeBuddy's hooks get the exit code of a command", async () => {
    const call = { ...createBuiltinCall('shell'), id: 'c1' };
    expect(await capturePayload('codebuddy', 'PostToolUse', { call: { ...call, output: 'o' } })).toMatchObject({
      call_id: 'c1',
      tool_response: { exitCode: 0, stdout: 'o' },
    });
    const failure = { call, fields: { error: 'Exit code 3\no' } };
    expect(await capturePayload('codebuddy', 'PostToolUseFailure', failure, 'PostToolUse')).toMatchObject({
      tool_response: { exitCode: 3, stdout: 'o', is_error: true },
    });
  });

  test('fields that the source host always sends are present', async () => {
    const call = createBuiltinCall('shell');
    expect(await capturePayload('claude', 'Stop', {})).toMatchObject({
      last_assistant_message: '',
      background_tasks: [],
    });
    expect(await capturePayload('claude', 'PermissionRequest', { call })).toMatchObject({ permission_suggestions: [] });
  });

  test('a guard blocks a call whose payload cannot be built', async () => {
    const { fire } = createTestEngine([{ command: 'true' }]);
    const input = JSON.parse(`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
    const getTranscriptPath = () => Promise.reject(new Error('disk full'));
    expect(await fire('PreToolUse', { call: createBuiltinCall('shell', input) })).toMatchObject({ decision: 'deny' });
    expect(
      (await fire('PreToolUse', { call: createBuiltinCall('shell'), transcriptPath: getTranscriptPath })).reason,
    ).toContain('disk full');
  });

  test.each([
    'cat ${CLAUDE_PLUGIN_ROOT}/note',
    'cat $CLAUDE_PLUGIN_ROOT/note',
    'cat "${CLAUDE_PLUGIN_ROOT}/note"',
    'echo "$(cat ${CLAUDE_PLUGIN_ROOT}/note)"',
    `sh -c 'cat "\${CLAUDE_PLUGIN_ROOT}/note"'`,
  ])('%s works with special characters in the root path', async (command) => {
    const { fire } = createTestEngine([{ event: 'SessionStart', command }], { files: { note: 'heron' } });
    expect(await fire('SessionStart')).toMatchObject({ context: ['heron'], messages: [] });
  });

  test('options come from the embedder, the environment or the default, and are not evaluated', async () => {
    const userConfig = Object.fromEntries(
      ['a', 'b', 'c'].map((key) => [key, { type: 'string', title: key, description: key, default: 'default' }]),
    );
    const command = `printf '%s|' \${user_config.a} '\${user_config.b}' "$CLAUDE_PLUGIN_OPTION_C"`;
    const env = { PLUGPORT_OPTION_MY_P_A: 'env', PLUGPORT_OPTION_MY_P_B: `x'; $(echo y)` };
    const { fire, plugin } = createTestEngine([{ event: 'SessionStart', command }], {
      format: 'codebuddy',
      manifest: { userConfig },
      env,
    });
    Object.assign(plugin, { optionValues: { a: '* `id`' } });
    expect((await fire('SessionStart')).context).toEqual([`* \`id\`|x'; $(echo y)|default|`]);
  });

  test('a sensitive option reaches the hook and is redacted from its output', async () => {
    const userConfig = { key: { type: 'string', title: 'k', description: 'k', sensitive: true } };
    const command = 'echo "$CLAUDE_PLUGIN_OPTION_KEY" | tee seen >&2; exit 2';
    const { tool, file } = createTestEngine([{ command }], {
      manifest: { userConfig },
      env: { PLUGPORT_OPTION_MY_P_KEY: 'hunter2' },
    });
    expect([(await tool()).reason, file('seen')]).toEqual(['[key]', 'hunter2\n']);
  });

  test('argv commands get their arguments without a shell', async () => {
    const { fire, plugin } = createTestEngine([
      { event: 'SessionStart', command: 'echo', args: ['${CLAUDE_PLUGIN_ROOT}', '$HOME;'] },
    ]);
    expect((await fire('SessionStart')).context).toEqual([`${plugin.root} $HOME;`]);
  });

  test('CLAUDE_ENV_FILE sets variables', async () => {
    const command = `echo 'export A="x y"; export PATH="$PATH:/more"' >> "$CLAUDE_ENV_FILE"`;
    const { env } = await createTestEngine([{ event: 'SessionStart', command }]).fire('SessionStart');
    expect(env).toEqual({ A: 'x y', PATH: `${process.env.PATH}:/more` });
  });

  test('CLAUDE_ENV_FILE keeps the PATH entry of each hook, and a variable that the hook also has', async () => {
    const { fire, plugin } = createTestEngine(
      [`'export PATH="/a:$PATH"'`, `'export PATH="/b:$PATH"'`, `"export CLAUDE_PLUGIN_ROOT='$CLAUDE_PLUGIN_ROOT'"`].map(
        (line) => ({ event: 'SessionStart', command: `echo ${line} >> "$CLAUDE_ENV_FILE"` }),
      ),
    );
    const { env } = await fire('SessionStart');
    expect(env).toEqual({ PATH: `/b:/a:${process.env.PATH}`, CLAUDE_PLUGIN_ROOT: plugin.root });
  });
});

describe('hook output', () => {
  test('deny overrides ask, ask overrides allow, and all context is kept', async () => {
    const runDecisions = (...words: string[]) =>
      createTestEngine(
        words.map((word) => ({ command: createDecisionCommand(word, { additionalContext: word }) })),
      ).tool();
    expect(await runDecisions('allow', 'deny', 'ask')).toMatchObject({
      decision: 'deny',
      reason: 'deny',
      context: ['allow', 'deny', 'ask'],
    });
    expect(await runDecisions('ask', 'allow')).toMatchObject({ decision: 'ask', reason: 'ask' });
  });

  test.each([
    ['claude', 'echo out; echo err >&2; exit 2', { decision: 'deny', reason: 'err' }],
    ['codebuddy', 'echo out; echo err >&2; exit 2', { decision: 'deny', reason: 'out' }],
    ['claude', `${createDecisionCommand('deny')}; exit 1`, { decision: 'deny' }],
    ['codex', `${createDecisionCommand('deny')}; exit 1`, { decision: undefined }],
    ['codex', createDecisionCommand('ask'), { decision: undefined }],
    ['codex', createDecisionCommand('allow'), { decision: undefined }],
    ['claude', createPrintCommand({ hookSpecificOutput: { permissionDecision: 'allow' } }), { decision: undefined }],
    ['codebuddy', createPrintCommand({ hookSpecificOutput: { permissionDecision: 'deny' } }), { decision: 'deny' }],
    ['claude', createPrintCommand({ continue: false, stopReason: 'end' }), { decision: undefined, halt: 'end' }],
    ['zcode', createPrintCommand({ continue: false, stopReason: 'end' }), { decision: 'deny', halt: undefined }],
    ['zcode', createPrintCommand({ additionalContext: 'c' }), { context: ['c'] }],
    [
      'claude',
      createPrintCommand(createHookOutput('PreToolUse', { updatedInput: { command: 'x' } })),
      { input: { command: 'x' } },
    ],
    ['claude', createPrintCommand({ systemMessage: 'hi' }), { messages: ['hi'], context: [] }],
    ['claude', 'echo plain; echo {', { context: [], messages: [] }],
  ] as const)('%s parses %s', async (format, command, expected) => {
    const outcome = await createTestEngine([{ command }], { format }).tool();
    expect({ decision: undefined, halt: undefined, ...outcome }).toMatchObject(expected);
  });

  test.each([{ command: '${CLAUDE_PLUGIN_ROOT}/missing.sh' }, { command: 'no-such-program', args: [] }])(
    'a hook that cannot start is reported and blocks nothing: %j',
    async (spec) => {
      const { decision, messages } = await createTestEngine([spec]).tool();
      expect([decision, messages]).toEqual([
        undefined,
        [expect.stringMatching(/^The PreToolUse hook of my-p could not/)],
      ]);
    },
  );

  test('a hook that fails closed blocks', async () => {
    expect(
      (await createTestEngine([{ command: 'exit 1', onError: 'deny' }], { format: 'zcode' }).tool()).decision,
    ).toBe('deny');
  });

  test("ZCode's `onError` applies only before a tool call", async () => {
    const { fire } = createTestEngine([{ event: 'Stop', command: 'exit 1', onError: 'deny' }], { format: 'zcode' });
    expect((await fire('Stop')).decision).toBeUndefined();
  });

  test.each([
    ['too large', `"${'x'.repeat(5_000_000)}"`],
    ['too deep', '['.repeat(100_000) + ']'.repeat(100_000)],
    ['one level too deep', '['.repeat(256) + ']'.repeat(256)],
  ])('a guard whose rewrite is %s to be parsed blocks', async (_how, value) => {
    const handleRequest = JSON.stringify(createHookOutput('PreToolUse', { updatedInput: { a: 0 } })).replace(
      '0',
      value,
    );
    const { tool } = createTestEngine([{ command: 'cat "$CLAUDE_PLUGIN_ROOT/answer"' }], {
      files: { answer: handleRequest },
    });
    expect((await tool()).decision).toBe('deny');
  });

  test.each([
    ['claude', 'Stop', {}, 'more'],
    ['claude', 'SubagentStop', {}, 'more'],
    ['codebuddy', 'Stop', {}, undefined],
    ['zcode', 'Stop', {}, undefined],
    ['zcode', 'Stop', { continue: true }, 'more'],
  ] as const)(
    'in %s, context on %s together with %j continues the turn with %s',
    async (format, event, more, reason) => {
      const command = createPrintCommand({ ...createHookOutput(event, { additionalContext: 'more' }), ...more });
      const outcome = await createTestEngine([{ event, command }], { format }).fire(event);
      expect([outcome.decision, outcome.reason]).toEqual([reason && 'deny', reason]);
    },
  );

  test('unbounded output is truncated', async () => {
    const { context } = await createTestEngine([{ event: 'SessionStart', command: 'yes | head -c 20000000' }]).fire(
      'SessionStart',
    );
    expect(context[0].length).toBeLessThan(10_100);
  });

  test.each([
    ['claude', 8],
    ['zcode', 3],
  ] as const)('a %s Stop hook continues the turn %i times', async (format, cap) => {
    const { fire, file } = createTestEngine([{ event: 'Stop', command: 'cat >> in; echo more >&2; exit 2' }], {
      format,
    });
    let count = 0;
    while ((await fire('Stop')).decision === 'deny') count++;
    const active = file('in')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).stop_hook_active);
    expect([count, active]).toEqual([cap, [false, ...Array(cap).fill(true)]]);
    expect((await fire('Stop')).decision).toBe('deny');
  });
});

describe('processes', () => {
  test('handlers run concurrently, but sequentially for ZCode', async () => {
    const createBarrierHook = (mine: string, other: string) => ({
      command: `touch ${mine}; until [ -e ${other} ]; do sleep 0.01; done`,
    });
    expect(await createTestEngine([createBarrierHook('a', 'b'), createBarrierHook('b', 'a')]).tool()).toMatchObject({
      ran: 2,
      messages: [],
    });
    const { tool, file } = createTestEngine([{ command: 'sleep 0.1; echo 1 >> log' }, { command: 'echo 2 >> log' }], {
      format: 'zcode',
    });
    await tool();
    expect(file('log')).toBe('1\n2\n');
  });

  test.each([
    ['claude', undefined],
    ['codebuddy', 'deny'],
  ] as const)('a timeout in %s gives %s', async (format, decision) => {
    const outcome = await createTestEngine([{ command: 'sleep 60', timeout: 0.05 }], { format }).tool();
    expect([outcome.decision, outcome.messages]).toEqual([decision, [expect.stringContaining('timed out')]]);
  });

  test("closing kills a hook's child processes, and its guard does not allow the call", async () => {
    const { tool, file, engine, plugin } = createTestEngine([{ command: 'sleep 60 & echo $! > pid; wait' }]);
    const outcome = tool();
    await waitUntil(() => expect(isAlive(file('pid').trim())).toBe(true));
    engine.close(plugin);
    expect((await outcome).decision).toBe('deny');
    await waitUntil(() => expect(isAlive(file('pid').trim())).toBe(false));
  });

  test('a child process that keeps the pipes open does not delay the result', async () => {
    const { fire, file } = createTestEngine([{ event: 'SessionStart', command: 'sleep 100 & echo $! > pid; echo up' }]);
    expect((await fire('SessionStart')).context).toEqual(['up']);
    process.kill(Number(file('pid')));
  });

  test('background hooks make no decision, and only a rewake hook resumes the model', async () => {
    const onBackground = vi.fn();
    const createDelayedCommand = (word: string) => `until [ -e go ]; do sleep 0.01; done; echo ${word} >&2; exit 2`;
    const specs = [
      { async: true, command: createDelayedCommand('async') },
      { asyncRewake: true, command: createDelayedCommand('rewake') },
    ];
    const { tool, engine, plugin } = createTestEngine(specs, { host: { onBackground } });
    expect(await tool()).toEqual({ ran: 2, context: [], messages: [] });
    fs.writeFileSync(`${plugin.projectDir}/go`, '');
    await engine.waitForBackgroundHooks();
    expect(onBackground.mock.calls.map(([outcome]) => [outcome.decision, outcome.reason])).toEqual([
      ['deny', 'rewake'],
    ]);
  });

  test.each([
    ['claude', 1],
    ['zcode', 0],
  ] as const)('the output of a background hook of %s is delivered %i times', async (format, times) => {
    const onBackground = vi.fn();
    const specs = [{ async: true, command: createPrintCommand({ systemMessage: 'hi' }) }];
    const { tool, engine } = createTestEngine(specs, { format, host: { onBackground } });
    await tool();
    await engine.waitForBackgroundHooks();
    expect(onBackground).toHaveBeenCalledTimes(times);
  });

  test('a timeout still fires after garbage collection', async () => {
    setFlagsFromString('--expose-gc');
    const never = runWithTimeout(200, new AbortController().signal, () => new Promise(() => {}));
    setImmediate(() => runInNewContext('gc()'));
    await expect(never).rejects.toThrow('timed out');
  });
});

test('a guard with unbounded output blocks', async () => {
  const outcome = await createTestEngine([{ command: 'yes' }]).tool();
  expect(outcome).toMatchObject({ decision: 'deny', reason: expect.stringContaining('256 MiB') });
});

test("a guard runs in the project directory when the call's working directory is missing", async () => {
  const { fire, plugin } = createTestEngine([{ command: 'pwd >&2; exit 2' }]);
  const outcome = await fire('PreToolUse', {
    cwd: path.join(plugin.projectDir, 'gone'),
    call: createBuiltinCall('shell'),
  });
  expect(outcome).toMatchObject({ decision: 'deny', reason: fs.realpathSync(plugin.projectDir) });
});

describe('patches', () => {
  const patch =
    '*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n*** Move to: c\n@@\n keep\n-old\n+new\n*** Delete File: d\n*** End Patch';
  const call = { ...createBuiltinCall('edit'), patch };

  test('each file is one call', async () => {
    const { fire, file, plugin } = createTestEngine([{ matcher: 'Edit|Write', command: 'cat >> in' }]);
    await fire('PreToolUse', { call });
    const seen = file('in')
      .replaceAll(plugin.projectDir, '')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(seen.map(({ tool_name, tool_input }) => [tool_name, ...Object.values(tool_input)])).toEqual([
      ['Write', '/a', 'new\n'],
      ['Edit', '/b', 'keep\nold', 'keep\nnew', false],
      ['Write', '/c', 'keep\nnew\n'],
      ['Write', '/d', ''],
    ]);
  });

  test('each hunk is one Edit, including its empty lines', () => {
    const hunks = '*** Update File: a\n-one\n\n\n two\n\n@@ def f\n@@ def g\n three\n+four\n*** End of File\n';
    expect(splitPatch(hunks, '/').map(({ input }) => [input.old_string, input.new_string])).toEqual([
      ['one\n\n\ntwo', '\n\ntwo'],
      ['three', 'three\nfour'],
    ]);
  });

  test('one denial denies the patch, one approval does not allow it, and a rewrite is not lost', async () => {
    const dispatchWithEditHook = async (command: string) =>
      createTestEngine([{ matcher: 'Edit', command }]).fire('PreToolUse', { call });
    expect((await dispatchWithEditHook(createDecisionCommand('deny'))).decision).toBe('deny');
    expect((await dispatchWithEditHook(createDecisionCommand('allow'))).decision).toBeUndefined();
    expect(
      await dispatchWithEditHook(createDecisionCommand('allow', { updatedInput: { file_path: '/z' } })),
    ).toMatchObject({
      decision: 'deny',
      reason: expect.stringContaining('/z'),
    });
  });

  test('a Codex hook receives the whole patch', async () => {
    const { fire, file } = createTestEngine([{ command: 'cat >> in' }], { format: 'codex' });
    await fire('PreToolUse', { call });
    expect(JSON.parse(file('in')).tool_input).toEqual({ command: patch });
  });
});

describe('on a host with fuzzy edit matching', () => {
  const getEditDecision = async (text: string, input: object, spec: object = {}, format: Format = 'claude') => {
    const { fire, plugin } = createTestEngine([{ command: 'true', ...spec }], {
      format,
      host: { format: 'codebuddy' },
    });
    fs.writeFileSync(path.join(plugin.projectDir, 'a'), text);
    return (await fire('PreToolUse', { call: createBuiltinCall('edit', { file_path: 'a', new_string: '', ...input }) }))
      .decision;
  };

  test.each([
    ['a\nb\n', { old_string: 'a ' }, 'deny'],
    ['\uFEFFa\r\nb\r\n', { old_string: 'a\nb' }, undefined],
    ['a\r\nb\r\n', { old_string: 'a\r\nb' }, 'deny'],
    ['a\na\n', { old_string: 'a' }, 'deny'],
    ['a\na\n', { old_string: 'a', replace_all: true }, undefined],
    ['a\n', { old_string: '' }, 'deny'],
    ['', { old_string: '' }, undefined],
  ])('an edit of %j with %j has the same result as in Claude Code', async (text, input, decision) => {
    expect(await getEditDecision(text, input)).toBe(decision);
  });

  test("an exact match is required only for an edit that another host's guard has checked", async () => {
    const loose = { old_string: 'a ' };
    expect(await getEditDecision('a', loose, { matcher: 'Bash' })).toBeUndefined();
    expect(await getEditDecision('a', loose, { async: true })).toBeUndefined();
    expect(await getEditDecision('a', loose, {}, 'codebuddy')).toBeUndefined();
  });
});

describe('other handlers', () => {
  test('http posts the payload, with only the allowed variables in its headers', async () => {
    let seen: unknown;
    const handleRequest = async (request, response) => {
      seen = [request.headers.key, JSON.parse(await text(request)).tool_name];
      response.statusCode = request.url === '/bad' ? 500 : 200;
      response.end(JSON.stringify({ decision: 'block', reason: 'no' }));
    };
    const server = createServer((request, response) => void handleRequest(request, response));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const postToRoute = (route: string) => {
      const url = `http://127.0.0.1:${(server.address() as any).port}${route}`;
      return createTestEngine([{ type: 'http', url, headers: { key: '$A-${B}' }, allowedEnvVars: ['A'] }], {
        env: { A: 'a', B: 'b' },
      }).tool();
    };
    expect([await postToRoute('/'), seen]).toMatchObject([{ decision: 'deny', reason: 'no' }, ['a-', 'Bash']]);
    expect(await postToRoute('/bad')).toEqual({ ran: 1, context: [], messages: [expect.stringContaining('500')] });
    server.close();
  });

  test('a model decides a prompt hook', async () => {
    const askModel = vi.fn(async () => 'Sure:\n```json\n{"ok": false, "reason": "risky"}\n```');
    const { tool } = createTestEngine([{ type: 'prompt', prompt: 'Safe? $ARGUMENTS' }], { host: { askModel } });
    expect(await tool('echo $&')).toMatchObject({ decision: 'deny', reason: 'risky' });
    expect(askModel).toHaveBeenCalledWith(
      expect.objectContaining({ prompt: expect.stringMatching(/^Safe\? \{.*echo \$&/) }),
    );
  });

  test('an MCP tool gets input from the payload', async () => {
    const callMcpTool = async ({ input }: any) => JSON.stringify({ decision: 'block', reason: input.c });
    const spec = { type: 'mcp_tool', server: 's', tool: 't', input: { c: '${tool_input.command}' } };
    expect((await createTestEngine([spec], { host: { callMcpTool } }).tool('pwd')).reason).toBe('pwd');
  });

  test('a skill responds like a command', async () => {
    const runSkill = async ({ skill }: any) => `from ${skill}`;
    const { fire } = createTestEngine([{ event: 'SessionStart', type: 'skill', skill: 'x' }], {
      format: 'neo',
      host: { runSkill },
    });
    expect((await fire('SessionStart')).context).toEqual(['from x']);
  });

  test("CodeBuddy's prompt hook continues a turn only with `continueOnBlock`", async () => {
    const host = { askModel: async () => '{"ok": false, "reason": "more"}' };
    const dispatchStop = (more: object) =>
      createTestEngine([{ event: 'Stop', type: 'prompt', prompt: 'p', ...more }], { format: 'codebuddy', host }).fire(
        'Stop',
      );
    expect(await dispatchStop({})).toEqual({ ran: 1, context: [], messages: ['more'] });
    expect(await dispatchStop({ continueOnBlock: true })).toMatchObject({ decision: 'deny', reason: 'more' });
  });

  test('a module receives the changes of earlier modules, and no call that one denied', async () => {
    const runModule = vi.fn(async ({ key, event: { call } }: any): Promise<any> => {
      if (key === 'guard') return call.input.command === 'rm a' ? { decision: 'deny', reason: 'no' } : {};
      return { input: { command: `${call.input.command} ${key}` } };
    });
    const { engine, plugin, tool } = createTestEngine([], { host: { runModule } });
    const common = { event: 'PreToolUse', protocol: 'opencode', matcher: { type: 'any' } } as const;
    engine.addHooks(
      plugin,
      ['a', 'guard', 'b'].map((key) => ({ ...common, handler: { type: 'module', path: 'p.ts', key } })),
    );
    expect((await tool('ls')).input).toEqual({ command: 'ls a b' });
    expect(await tool('rm')).toMatchObject({ decision: 'deny', reason: 'no' });
    expect(runModule).toHaveBeenCalledTimes(5);
  });

  test('a module guard that cannot load blocks', async () => {
    const { engine, plugin, tool } = createTestEngine([], {
      host: { runModule: () => Promise.reject(new Error('gone')) },
    });
    const handler = { type: 'module', path: 'p.ts', key: 'tool.execute.before' } as const;
    engine.addHooks(plugin, [{ event: 'PreToolUse', protocol: 'opencode', matcher: { type: 'any' }, handler }]);
    expect(await tool()).toMatchObject({ decision: 'deny', reason: expect.stringContaining('gone') });
  });

  test('a guard that the embedder cannot run blocks; any other hook is only reported', async () => {
    const { tool, fire } = createTestEngine(
      ['PreToolUse', 'Stop'].map((event) => ({ event, type: 'agent', prompt: 'p' })),
    );
    expect((await tool()).decision).toBe('deny');
    expect(await fire('Stop')).toEqual({ ran: 1, context: [], messages: [expect.stringContaining('cannot run')] });
  });
});
