// Records are written by hand here, and looked up in the reports of real ports.
import { describe, expect, it } from 'vitest';
import { loadValidPlugins, readSource } from '../../../src/convert/read-source.ts';
import { judgeScenario } from '../../../src/testing/comparison/judge-scenario.ts';
import {
  createPathNormalizer,
  maskVolatileValues,
  resolvePromptFooter,
} from '../../../src/testing/playback/normalize.ts';
import { preparePlugin } from '../../../src/testing/prepare-plugin.ts';
import { createTemporaryDirectory } from '../../support/files.ts';

const [read] = loadValidPlugins(
  await readSource(
    createTemporaryDirectory({
      '.claude-plugin/plugin.json': { name: 'p' },
      'commands/status.md': '---\ndescription: d\n---\nReport the status.\nBranch: !`git branch`\nUse `p:weave`.\n',
      'commands/greet.md': '---\ndescription: d\n---\nGreet the user warmly.\n',
      'skills/weave/SKILL.md': '---\nname: weave\ndescription: d\n---\nWeave.\n',
      'hooks/hooks.json': {
        hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'exit 2' }] }] },
      },
    }),
  ),
);
const codex = await preparePlugin([read], 'codex', createTemporaryDirectory(), {});
const opencode = await preparePlugin([read], 'opencode', createTemporaryDirectory(), {});

function createRecord({ text = '', calls = [], files = {}, textResponseCount = 1, hasPluginChanged = false }) {
  const state = { files: new Map(Object.entries(files)) };
  const turn = {
    calls: new Map(calls),
    textResponseCount,
    pluginTexts: text ? [{ text }] : [],
    newText: `The system prompt.\n${text}`,
    lastRequestText: text,
    changedFiles: state.files,
    hookRuns: [],
    hasPluginChanged,
    state,
  };
  return { turns: [turn], state, hostPaths: [] };
}

function judgeTurn(port, turn, expected, actual, knownDifferences?) {
  const scenario = { name: 'a', turns: [turn], locate: () => ({ file: 'a.plugport.yaml', line: 1, column: 1 }) };
  return judgeScenario(scenario, port, createRecord(actual), {
    sourceRecord: createRecord(expected),
    knownDifferences,
  });
}

describe('a difference in a prompt', () => {
  const source = { text: 'Report the status.\nBranch: main' };
  const port = { text: 'Report the status.\nBranch: run it yourself' };

  it('is named by the diagnostic on the placeholder of its line', () => {
    expect(judgeTurn(codex, { command: 'status' }, source, port)).toMatchObject([
      {
        diff: ['- Branch: main', '+ Branch: run it yourself'],
        codes: ['block-requested'],
        components: [{ kind: 'command', name: 'status' }],
        accepted: true,
      },
    ]);
  });

  it('is unexpected in a literal line of the same component', () => {
    expect(judgeTurn(codex, { command: 'status' }, source, { text: 'Branch: main' })).toMatchObject([
      { diff: ['- Report the status.'], codes: [], accepted: false },
    ]);
  });

  it('is unexpected in another component', () => {
    expect(judgeTurn(codex, { command: 'greet' }, source, port).map(({ accepted }) => accepted)).toEqual([false]);
  });

  it("is none if only a component's name is translated", () => {
    expect(judgeTurn(opencode, { command: 'status' }, { text: 'Use `p:weave`.' }, { text: 'Use `p.weave`.' })).toEqual(
      [],
    );
  });

  it("is none if a reference has the target's prefix in place of Codex's", async () => {
    const files = {
      '.codex-plugin/plugin.json': { name: 'p' },
      'skills/weave/SKILL.md': '---\nname: weave\ndescription: d\n---\nRun $p:weave again.\n',
    };
    const [codexRead] = loadValidPlugins(await readSource(createTemporaryDirectory(files)));
    const claude = await preparePlugin([codexRead], 'claude', createTemporaryDirectory(), {});
    const texts = [{ text: 'Run $p:weave again.' }, { text: 'Run /p:weave again.' }] as const;
    expect(judgeTurn(claude, { command: 'weave' }, ...texts)).toEqual([]);
  });

  it('fails an expectation, unless the scenario lists its code', () => {
    const turn = { command: 'status', expect: { modelReceives: ['Branch: main'] } };
    const isAccepted = (known?) => judgeTurn(codex, turn, source, port, known).every(({ accepted }) => accepted);
    expect([isAccepted(), isAccepted(['hook-differs']), isAccepted(['block-requested'])]).toEqual([false, false, true]);
  });

  it('fails a scenario that lists a code which names nothing', () => {
    expect(judgeTurn(codex, { command: 'status' }, source, source, ['block-requested'])).toMatchObject([
      { kind: 'error', accepted: false },
    ]);
  });
});

describe('a guard with an unrelated warning', () => {
  const step = { tool: 'shell', input: { command: 'touch a' } };
  const turn = { prompt: 'Hello', model: [step] };
  const blocked = { calls: [[step, { status: 'blocked' }]] };
  const ran = { calls: [[step, { status: 'ran' }]], files: { a: '' } };

  it.each([
    ['Codex', codex, 'hook-differs'],
    ['OpenCode', opencode, 'guard-cannot-ask'],
  ])('excuses no other outcome on %s', (_title, port, code) => {
    expect(port.diagnostics.map((diagnostic) => diagnostic.code)).toContain(code);
    const differences = [
      { kind: 'call', codes: [], accepted: false },
      { kind: 'file', codes: [], accepted: false },
    ];
    expect(judgeTurn(port, turn, blocked, ran)).toMatchObject(differences);
    expect(judgeTurn(port, turn, ran, blocked)).toMatchObject(differences);
  });

  it('excuses no turn that continues', () => {
    expect(judgeTurn(codex, turn, blocked, { ...blocked, textResponseCount: 2 })).toMatchObject([
      { kind: 'turn', accepted: false },
    ]);
  });
});

describe('a diagnostic about a hook', () => {
  const runScript = (name: string) => [
    { hooks: [{ type: 'command', command: `sh "\${CLAUDE_PLUGIN_ROOT}/${name}"` }] },
  ];
  async function portPlugin(to, files) {
    const [source] = loadValidPlugins(
      await readSource(createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files })),
    );
    return preparePlugin([source], to, createTemporaryDirectory(), {});
  }
  const listCodes = (...args: Parameters<typeof judgeTurn>) => judgeTurn(...args).map(({ codes }) => codes);
  const turn = { prompt: 'Hello' };

  it('names only the lines of a prompt file that the port changes', async () => {
    const port = await portPlugin('codex', {
      'hooks/hooks.json': { hooks: { SessionStart: runScript('print.sh') } },
      'print.sh': 'cat "$CLAUDE_PLUGIN_ROOT/skills/weave/SKILL.md"',
      'skills/weave/SKILL.md':
        '---\nname: weave\ndescription: d\n---\nWeave $ARGUMENTS in rows.\nCut the thread last.\n',
    });
    expect(listCodes(port, turn, { text: 'Weave $ARGUMENTS in rows.' }, {})).toEqual([['used-file-changed']]);
    expect(listCodes(port, turn, { text: 'Cut the thread last.' }, {})).toEqual([[]]);
  });

  it('names a difference in the input for a command only if one was typed', async () => {
    const port = await portPlugin('copilot', {
      'hooks/hooks.json': { hooks: { UserPromptSubmit: runScript('mode.sh') } },
      'mode.sh': 'grep -q /p:greet && touch greeted',
      'commands/greet.md': '---\ndescription: d\n---\nGreet.\n',
    });
    const source = { files: { greeted: '' } };
    expect(listCodes(port, { command: 'greet' }, source, {})).toEqual([['hook-differs']]);
    expect(listCodes(port, turn, source, {})).toEqual([[]]);
  });

  it('does not name the text of another hook', async () => {
    const port = await portPlugin('gemini', {
      'hooks/hooks.json': { hooks: { UserPromptSubmit: runScript('mode.sh'), Stop: runScript('usage.sh') } },
      'mode.sh': 'echo "The mode is $MODE from now on, for every response."',
      'usage.sh': 'jq .transcript_path',
    });
    expect(port.diagnostics.flatMap(({ affects }) => affects ?? [])).toContain('hook-input');
    const text = 'The mode is terse from now on, for every response.';
    expect(listCodes(port, turn, { text, textResponseCount: 2 }, { textResponseCount: 2 })).toEqual([[]]);
    expect(listCodes(port, turn, { text: 'terse' }, {})).toEqual([[]]);
  });

  it('names a dropped hook for failures only if a call failed', async () => {
    const port = await portPlugin('codex', {
      'hooks/hooks.json': { hooks: { PostToolUseFailure: [{ matcher: 'Read', ...runScript('log.sh')[0] }] } },
      'log.sh': 'touch log',
      'commands/greet.md': 'Greet.',
    });
    const step = { tool: 'read', input: { path: 'a' } };
    const listCodesAfter = (status: string) => {
      const calls = [[step, { status }]];
      return listCodes(port, { ...turn, model: [step] }, { calls, files: { log: '' } }, { calls });
    };
    expect([listCodesAfter('failed'), listCodesAfter('ran')]).toEqual([[['hook-unsupported']], [[]]]);
  });

  it('names a hook that cannot find its script on Qwen Code, and runs in a port', async () => {
    const source = createTemporaryDirectory({
      'qwen-extension.json': { name: 'p', version: '1.0.0' },
      'hooks/hooks.json': { SessionStart: [{ hooks: [{ type: 'command', command: 'sh ${extensionPath}/start.sh' }] }] },
      'start.sh': 'touch started',
    });
    const [qwenRead] = loadValidPlugins(await readSource(source));
    const port = await preparePlugin([qwenRead], 'claude', createTemporaryDirectory(), {});
    expect(listCodes(port, turn, {}, { files: { started: '' } })).toEqual([['variable-literal']]);
  });

  it("names a guard's decision after a failed command, if its script also records failures", async () => {
    const port = await portPlugin('codex', {
      'hooks/hooks.json': { hooks: { PreToolUse: runScript('gate.sh'), PostToolUse: runScript('gate.sh') } },
      'gate.sh': 'jq .tool_response >> results; grep -q failed results && exit 2',
    });
    const steps = ['false', 'make'].map((command) => ({ tool: 'shell', input: { command } }));
    const listCodesAfter = (hasCommandFailed: boolean) => {
      const createCalls = (status: string) => [
        [steps[0], { status: 'ran', hasCommandFailed }],
        [steps[1], { status }],
      ];
      return listCodes(
        port,
        { ...turn, model: steps },
        { calls: createCalls('ran') },
        { calls: createCalls('blocked') },
      );
    };
    expect([listCodesAfter(true), listCodesAfter(false)]).toEqual([[['hook-differs']], [[]]]);
  });

  it('names the differences of every hook after a write under the plugin root, and none before', async () => {
    const port = await portPlugin('codex', {
      'hooks/hooks.json': { hooks: { SessionStart: runScript('save.sh'), Stop: runScript('report.sh') } },
      'save.sh': 'date > "$CLAUDE_PLUGIN_ROOT/state.txt"',
      'report.sh': 'touch summary.md',
    });
    const source = { files: { 'summary.md': '' } };
    expect(listCodes(port, turn, source, { hasPluginChanged: true })).toEqual([
      ['hooks-need-approval', 'plugin-root-written'],
    ]);
    expect(listCodes(port, turn, source, {})).toEqual([[]]);
  });
});

it('normalizes paths, ids and times', () => {
  const normalizePaths = createPathNormalizer({
    root: '/t',
    home: '/t/h',
    projectDir: '/t/p',
    pluginRoot: '/t/p/.x',
    pluginData: '/t/h/d',
  });
  const text =
    '/t/p/.x/a /t/p/b /t/h/c 01a2f54d-c245-7291-b383-9537771466c0 2027-01-08T12:37:10.569Z 1799411894584 pid 71';
  expect(maskVolatileValues(normalizePaths(text), ['pid \\d+'])).toBe(
    '${pluginRoot}/a ${projectDir}/b ~/c <id> <time> <time> <ignored>',
  );
});

it('reads the tags of a ported prompt as its footer says', () => {
  const footer = '\n<!-- plugport 1 command begin -->\nHow to read the text above:\n- ...\n<!-- plugport end -->';
  expect(resolvePromptFooter(`{{@argument2}} in {{@skillDir}}${footer}`, 'a "b c"', 'skills/s')).toBe(
    'b c in ${pluginRoot}/skills/s',
  );
  expect(resolvePromptFooter('{{@arguments}}', 'a', '')).toBe('{{@arguments}}');
});
