// Runs one plugin in real Claude Code and in the hook engine, and compares the results.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { ClaudeClient } from '../../src/formats/claude/driver-client.ts';
import { claudeProtocol } from '../../src/formats/claude/protocol.ts';
import { createHookEngine } from '../../src/runtime/hooks/engine.ts';
import type { HookOutcome } from '../../src/runtime/hooks/types.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { startClaude } from '../support/hosts.ts';
import {
  createBuiltinCall,
  createPluginFiles,
  readTestPlugin,
  createPrintCommand,
  createHookOutput,
  type Spec,
} from '../unit/runtime/hooks/support.ts';

const createPreToolOutput = (fields: object) => createPrintCommand(createHookOutput('PreToolUse', fields));
const createPostToolOutput = (fields: object) => createPrintCommand(createHookOutput('PostToolUse', fields));
const deny = { permissionDecision: 'deny', permissionDecisionReason: 'WORD' };

/** Each hook responds only to its own call. WORD is a placeholder for a word unique to the case. */
const ANSWERS: Spec[] = [
  { command: 'echo out; echo WORD >&2; exit 2' },
  { command: 'echo WORD >&2; exit 1' },
  { command: 'echo WORD' },
  { command: 'sleep 30', timeout: 1 },
  { command: createPreToolOutput(deny) },
  { command: `${createPreToolOutput(deny)}; exit 1` },
  { command: createPrintCommand({ hookSpecificOutput: deny }) },
  { command: createPrintCommand({ decision: 'block', reason: 'WORD' }) },
  { command: createPrintCommand({ systemMessage: 'WORD' }) },
  { command: createPrintCommand({ additionalContext: 'WORD' }) },
  { command: createPreToolOutput({ additionalContext: 'WORD' }) },
  { command: createPreToolOutput({ updatedInput: { command: 'echo WORD' } }) },
  { event: 'PostToolUse', command: 'echo WORD' },
  { event: 'PostToolUse', command: 'echo WORD >&2; exit 2' },
  { event: 'PostToolUse', command: createPrintCommand({ decision: 'block', reason: 'WORD' }) },
  { event: 'PostToolUse', command: createPostToolOutput({ additionalContext: 'WORD' }) },
  { event: 'PostToolUse', command: createPostToolOutput({ updatedToolOutput: 'WORD' }) },
  {
    event: 'PostToolUse',
    command: createPostToolOutput({ updatedToolOutput: { stdout: 'WORD', stderr: '', interrupted: false } }),
  },
];
const FILTERS: Spec[] = [
  ...['Bas', 'Read, Bash', 'bash', 'Rea.', 'Write|Edit', 'Bash(', '*'].map((matcher) => ({ matcher })),
  ...[
    'Bash(true *)',
    'Bash(true:*)',
    'Bash(tru *)',
    'Read(*.txt)',
    'Read(sub/**)',
    'Read(/sub/*)',
    'Read(*.md)',
    'Read(*.T[w-y]T)',
    'Read(*.[!t]xt)',
    'Read(*.{txt,md})',
    'Read(./a.txt)',
    'Read(/a.txt)',
    'Read(sub/)',
    'Edit(*.txt)',
  ].map((rule) => ({ if: rule })),
];
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop'];

const files = createPluginFiles('claude', [
  ...ANSWERS.map((spec, n) => ({
    ...spec,
    if: `Bash(echo case${n})`,
    command: `${spec.command as string} # ${n}`.replace('WORD', `word${n}x`),
  })),
  ...FILTERS.map((spec, n) => ({ ...spec, command: `echo ${n} >> fired` })),
  ...EVENTS.map((event) => ({ event, command: 'cat >> payloads; echo >> payloads' })),
  ...['SessionStart', 'UserPromptSubmit'].map((event) => ({ event, command: `echo plain${event}` })),
  { event: 'SessionStart', command: `echo '\${CLAUDE_PLUGIN_ROOT}' > quoted; env > env` },
  { event: 'Stop', command: createPrintCommand(createHookOutput('Stop', { additionalContext: 'again' })) },
]);

let host: ClaudeClient;
let turn: Awaited<ReturnType<ClaudeClient['runPrompt']>>;
const projectDir = createTemporaryDirectory();
const predicted: { pre: HookOutcome; post?: HookOutcome }[] = [];
const openings: string[] = [];

beforeAll(async () => {
  const rooted = Object.fromEntries(Object.entries(files).map(([file, value]) => [`~/p/${file}`, value]));
  host = await startClaude('claude', { files: { ...rooted, 'sub/a.txt': 'text' } });
  const getProjectPath = (file: string) => path.join(host.project, file);
  const createCalls = (file: (name: string) => string) => [
    ...ANSWERS.map((_, n) => ['Bash', 'shell', { command: `echo case${n}` }] as const),
    ['Bash', 'shell', { command: 'echo a && true b' }] as const,
    ['Read', 'read', { file_path: file('sub/a.txt') }] as const,
    ['Write', 'write', { file_path: file('b.txt'), content: 'b' }] as const,
    ['Read', 'read', { file_path: file('missing') }] as const,
  ];
  const args = ['--allowedTools', 'Bash', 'Read', 'Write'];
  turn = await host.runPrompt(embedScript(...createCalls(getProjectPath).map(([tool, , input]) => ({ tool, input }))), {
    plugins: [`${host.home}/p`],
    args,
  });

  const engine = createHookEngine();
  engine.addHooks(
    { name: 'my-p', root: `${host.home}/p`, dataDir: projectDir, projectDir, env: { PATH: process.env.PATH } },
    readTestPlugin('claude', files).hooks,
  );
  const dispatchEvent = (name: string, more = {}) => engine.dispatch({ name, sessionId: 's', ...more });
  openings.push(...(await dispatchEvent('SessionStart', { fields: { source: 'startup' } })).context);
  openings.push(...(await dispatchEvent('UserPromptSubmit', { fields: { prompt: 'p' } })).context);
  for (const [, id, input] of createCalls((file) => path.join(projectDir, file))) {
    const call = { ...createBuiltinCall(id, input), output: 'text' };
    const pre = await dispatchEvent('PreToolUse', { call });
    const failed = JSON.stringify(input).includes('missing');
    const dispatchPostEvent = () =>
      failed
        ? dispatchEvent('PostToolUseFailure', { call, fields: { error: 'e' } })
        : dispatchEvent('PostToolUse', { call });
    predicted.push({ pre, post: pre.decision === 'deny' ? undefined : await dispatchPostEvent() });
  }
  while ((await dispatchEvent('Stop')).decision === 'deny');
});
afterAll(() => host?.stop());

const readBothLogs = async (file: string) => {
  const splitLines = (text: string) => text.split('\n').filter(Boolean);
  return [splitLines(host.readFile(file) ?? ''), splitLines(await readFile(path.join(projectDir, file), 'utf8'))];
};

test.each(ANSWERS.map((spec, n) => [spec, n] as const))('the engine interprets %j as Claude Code does', (_spec, n) => {
  const { pre, post } = predicted[n];
  const told = JSON.stringify([pre, post].map((outcome) => ({ ...outcome, messages: [] })));
  expect(turn.text.includes(`word${n}x`)).toBe(told.includes(`word${n}x`));
  expect(turn.results[n].includes('hook error')).toBe(pre.decision === 'deny');
});

test('the same matchers and conditions fire', async () => {
  const [real, engineResult] = await readBothLogs('fired');
  const countMatches = (lines: string[]) =>
    FILTERS.map((spec, n) => [spec, lines.filter((line) => line === String(n)).length]);
  expect(countMatches(engineResult)).toEqual(countMatches(real));
});

test('every field that the engine sends is one that Claude Code sends', async () => {
  const [real, engineResult] = (await readBothLogs('payloads')).map((lines) => lines.map((line) => JSON.parse(line)));
  const getEventOrder = (payloads: any[]) =>
    payloads.map((each) => [each.hook_event_name, each.tool_name, each.stop_hook_active]);
  expect(getEventOrder(engineResult)).toEqual(getEventOrder(real));
  expect(real.filter((each) => each.stop_hook_active)).toHaveLength(claudeProtocol.maxContinuations);
  engineResult.forEach(({ permission_mode: _mode, ...payload }, n) => {
    expect(Object.keys(real[n])).toEqual(expect.arrayContaining(Object.keys(payload)));
    expect(Object.keys(real[n].tool_response ?? {})).toEqual(
      expect.arrayContaining(Object.keys(payload.tool_response ?? {})),
    );
  });
});

test('plain-text output, variables and single quotes behave identically', async () => {
  expect(openings.filter((text) => turn.text.includes(text))).toEqual(['plainSessionStart', 'plainUserPromptSubmit']);
  const [real, engineResult] = await readBothLogs('quoted');
  expect(engineResult).toEqual(real);
  const [hostResult, mine] = (await readBothLogs('env')).map((lines) =>
    lines.flatMap((line) => /^CLAUDE\w+/.exec(line) ?? []),
  );
  expect(mine.filter((name) => !hostResult.includes(name))).toEqual(['CLAUDE_SESSION_ID']);
});
