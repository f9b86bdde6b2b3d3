import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { REPO, createTemporaryDirectory } from '../../../support/files.ts';
import {
  createBuiltinCall,
  createTestEngine,
  createPluginFiles,
  portHooks,
  readTestPlugin,
  createPrintCommand,
  createHookOutput,
  type Spec,
} from './support.ts';

const createSpecs = (count: number, command: string, keys: Spec = {}): Spec[] =>
  Array.from({ length: count }, (_, index) => ({ command: `${command} # ${index}`, ...keys }));

/** Dispatches the event of the first spec through the built library, in a process that may hold 256 file descriptors. */
function dispatchWithDescriptorLimit(specs: Spec[], setupCode = '') {
  const project = createTemporaryDirectory(createPluginFiles('claude', specs));
  const script = `import fs from 'node:fs';
import { createRuntime } from ${JSON.stringify(path.join(REPO, 'dist/lib/runtime.js'))};
const runtime = await createRuntime({ plugins: ['.'], store: false, home: ${JSON.stringify(createTemporaryDirectory())} });
const { stdout } = process;
${setupCode}
const name = ${JSON.stringify(specs[0].event ?? 'PreToolUse')};
const call = name === 'PreToolUse' ? { tool: runtime.tool('Bash'), input: { command: 'ls' } } : undefined;
stdout.write(JSON.stringify(await runtime.dispatch({ name, sessionId: 's', call })));
await runtime.close();`;
  const args = ['-c', 'ulimit -n 256 && exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', script];
  const { stdout, stderr } = spawnSync('sh', args, { cwd: project, encoding: 'utf8' });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe('under ulimit -n 256', () => {
  test('500 guards all run beside 100 background hooks, and the last guard blocks', () => {
    const specs = [
      ...createSpecs(100, 'sleep 600', { async: true }),
      ...createSpecs(499, 'true'),
      { command: 'echo last >&2; exit 2' },
    ];
    expect(dispatchWithDescriptorLimit(specs)).toMatchObject({ decision: 'deny', reason: 'last', messages: [] });
  });

  test('a guard or prompt hook blocks when no file descriptor is available', () => {
    const exhaustDescriptors = `try { for (;;) fs.openSync('/dev/null'); } catch {}`;
    for (const spec of [
      { command: 'true' },
      { command: 'true', args: [] },
      { event: 'UserPromptSubmit', command: 'true' },
    ]) {
      const outcome = dispatchWithDescriptorLimit([spec], exhaustDescriptors);
      expect(outcome).toMatchObject({ decision: 'deny', reason: expect.stringContaining('EMFILE') });
    }
  });
});

describe('the queue', () => {
  test('does not count towards the timeout of a guard', async () => {
    const specs = [...createSpecs(32, 'sleep 4'), { command: 'echo queued >&2; exit 2', timeout: 3 }];
    expect(await createTestEngine(specs).tool()).toMatchObject({ decision: 'deny', reason: 'queued' });
  });

  test('releases the permits of cancelled hooks', async () => {
    const { engine, tool } = createTestEngine(createSpecs(80, 'sleep 600'));
    const outcome = tool();
    engine.close();
    expect(await outcome).toMatchObject({ decision: 'deny', reason: expect.stringContaining('cancelled') });
    expect(await createTestEngine(createSpecs(40, 'true')).tool()).toMatchObject({ ran: 40, messages: [] });
  });
});

describe('a process that the engine cannot start', () => {
  test.each([{ command: 'true' }, { command: 'true', args: [] }])(
    'blocks if the project directory is missing: %j',
    async (spec) => {
      const { plugin, tool } = createTestEngine([spec]);
      plugin.dataDir = createTemporaryDirectory();
      fs.rmSync(plugin.projectDir, { recursive: true });
      expect((await tool()).decision).toBe('deny');
    },
  );

  test.each([
    ['too large', 'x'.repeat(4_000_000)],
    ['not a C string', 'a\0b'],
  ])('blocks a guard, and no other hook, if an environment variable is %s', async (_cause, VALUE) => {
    const specs = [{ command: 'true' }, { event: 'Stop', command: 'true' }];
    const { tool, fire } = createTestEngine(specs, { env: { VALUE } });
    expect((await tool()).decision).toBe('deny');
    const { decision, messages } = await fire('Stop');
    expect([decision, messages]).toEqual([undefined, [expect.stringContaining('could not run')]]);
  });
});

test('a PermissionRequest guard that can deny is unsafe in Codex, which never prompts inside its sandbox', () => {
  const getCodes = (behavior: string) => {
    const command = createPrintCommand(createHookOutput('PermissionRequest', { decision: { behavior } }));
    return portHooks(
      readTestPlugin('claude', createPluginFiles('claude', [{ event: 'PermissionRequest', matcher: 'Bash', command }])),
      'codex',
    ).codes;
  };
  expect(getCodes('deny')).toContain('unsafe-port');
  expect(getCodes('allow')).not.toContain('unsafe-port');
});

describe('JSON with exit code 2', () => {
  const halt = { continue: false, stopReason: 'halted' };
  const dispatchExit2 = (event: string, json: object, format: any = 'claude') =>
    createTestEngine([{ event, command: `${createPrintCommand(json)}; echo from-stderr >&2; exit 2` }], {
      format,
    }).fire(event, {
      call: /Tool|Permission/.test(event) ? createBuiltinCall('shell', { command: 'ls' }) : undefined,
    });

  test.each(['PreToolUse', 'PostToolUse', 'UserPromptSubmit'])('blocks %s and ends the turn', async (event) => {
    expect(await dispatchExit2(event, halt)).toMatchObject({ decision: 'deny', reason: 'from-stderr', halt: 'halted' });
  });

  test('ends the turn on Stop instead of continuing it', async () => {
    expect(await dispatchExit2('Stop', halt)).toMatchObject({ decision: undefined, halt: 'halted' });
  });

  test('delivers its reason, context and message', async () => {
    const fields = { permissionDecision: 'deny', permissionDecisionReason: 'from-json', additionalContext: 'context' };
    expect(
      await dispatchExit2('PreToolUse', { systemMessage: 'message', ...createHookOutput('PreToolUse', fields) }),
    ).toMatchObject({ decision: 'deny', reason: 'from-json', context: ['context'], messages: ['message'] });
  });

  test('can deny a permission request, but cannot allow one', async () => {
    const getDecision = async (behavior: string) =>
      (await dispatchExit2('PermissionRequest', createHookOutput('PermissionRequest', { decision: { behavior } })))
        .decision;
    expect([await getDecision('deny'), await getDecision('allow')]).toEqual(['deny', undefined]);
    const allow = createHookOutput('PreToolUse', { permissionDecision: 'allow' });
    expect((await dispatchExit2('PreToolUse', allow)).decision).toBe('deny');
  });

  test('is ignored for a hook from Codex', async () => {
    expect((await dispatchExit2('UserPromptSubmit', halt, 'codex')).halt).toBeUndefined();
  });
});
