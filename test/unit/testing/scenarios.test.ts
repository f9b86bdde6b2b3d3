import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { convert, readPlugins } from '../../../src/index.ts';
import { checkScenarios } from '../../../src/testing/scenarios/check-references.ts';
import { generateScenarios } from '../../../src/testing/scenarios/generate.ts';
import { parseScenarios } from '../../../src/testing/scenarios/parse.ts';
import { getHostSettings, groupScenarios } from '../../../src/testing/scenarios/scenario.ts';
import { REPO, createTemporaryDirectory, readFiles } from '../../support/files.ts';

const SAMPLE = path.join(REPO, 'test/conformance/components');
const [plugin] = (await readPlugins(SAMPLE)).plugins;

function loadText(text) {
  const diagnostics = [];
  const scenarios = parseScenarios(text, 'a.plugport.yaml', diagnostics);
  return { scenarios, diagnostics: [...diagnostics, ...checkScenarios(scenarios, plugin)] };
}

const START = 'name: a\nturns:\n  - prompt: Hello\n';
const withStep = (step) => `${START}    model:\n      - ${step}\n`;

describe('an invalid scenario', () => {
  it.each([
    ['', 1, 'the file is empty'],
    ['- a', 1, 'the scenario must be a map'],
    ['name: a\nturns: [\n', 3, 'Flow sequence'],
    ['name: a\nname: b\n', 2, 'unique'],
    ['name: a\n', 1, '`turns` is missing'],
    [`version: 2\n${START}`, 1, 'reads only version 1'],
    [`${START}expect:\n  modelRecieves: [a]\n`, 5, 'Did you mean `modelReceives`?'],
    [`${START}expect:\n  modelReceives:\n    - 42\n`, 6, 'must be a string in quotes'],
    [`${START}    command: route\n`, 3, 'exactly one of'],
    [`${START}files:\n  ../outside: x\n`, 5, 'must be a path in the project'],
    [withStep('{ tool: Bash, input: { command: ls } }'), 5, 'cannot be `Bash`. Write `shell`.'],
    [withStep('{ tool: shel, input: { command: ls } }'), 5, 'Did you mean `shell`?'],
    [withStep('{ tool: terminate }'), 5, 'The valid values are shell, read, write'],
    [withStep('{ tool: shell, input: { cmd: ls } }'), 5, 'key `cmd`. The valid keys are command.'],
    [withStep('{ tool: shell, input: { command: ls }, expect: { block: true } }'), 5, 'Did you mean `blocked`?'],
    [withStep('{ text: a, expect: {} }'), 5, 'cannot have the key `expect`'],
    [withStep('run ls'), 5, 'must be a map with `tool` or `text`'],
    [`${START}expect:\n  files: { a: { contain: b } }\n`, 5, 'Did you mean `contains`?'],
    ['name: a\nturn:\n  - prompt: Hello\n', 2, 'Did you mean `turns`?'],
    ['name: a\nturns:\n  - prompt: Fix: this\n', 3, 'put text that contains `: `'],
    [withStep('{ tool: write, input: { path: a } }'), 5, '`turns[0].model[0].input.content` is missing'],
    [withStep('{ tool: read, input: { file_path: a } }'), 5, 'cannot have the key `file_path`'],
    [withStep('{ input: {} }'), 5, 'needs `tool` or `text`'],
    [withStep('{ tool: skill, input: { name: "components:weave" } }'), 5, 'Did you mean `weave`?'],
    [withStep('{ tool: mcp, input: { server: maths, tool: a } }'), 5, 'no MCP server `maths`'],
    ['name: a\nturns:\n  - resume: true\n', 3, 'no conversation'],
    [`continue: true\n${START}`, 1, 'nothing to continue'],
    [`${START}ignore: ['(']\n`, 4, 'Invalid regular expression'],
    [`${START}hosts:\n  codx: {}\n`, 5, 'must be a format'],
    [`${START}hosts:\n  codex:\n    knownDifferences: [hook-diffrs]\n`, 6, 'Did you mean `hook-differs`?'],
    [`${START}---\n${START}`, 5, 'also named `a`'],
  ])('%j has an error in line %i', (text, line, cause) => {
    const diagnostics = loadText(text).diagnostics.map((item) => ({ ...item, text: `${item.message} ${item.hint}` }));
    expect(diagnostics).toMatchObject([{ code: 'scenario-invalid', line, text: expect.stringContaining(cause) }]);
  });

  it('has all of its schema errors reported at once, in source order', () => {
    const { diagnostics } = loadText(`expect: { modelRecieves: [a] }\n${withStep('{ tool: bash }')}ignor: []\n`);
    expect(diagnostics.map(({ line }) => line)).toEqual([1, 6, 7]);
  });

  it('is refused if an alias contains itself', () => {
    expect(loadText('name: a\nturns: &turns [*turns]\n').diagnostics).toMatchObject([{ severity: 'error' }]);
  });
});

it('reads CRLF line ends and empty documents like a clean file', () => {
  const getContent = (text) => JSON.stringify(loadText(text));
  expect(getContent(`---\n${START}---\n`.replaceAll('\n', '\r\n'))).toBe(getContent(START));
});

it('applies the settings of a version over those of its format', () => {
  const hosts = 'hosts:\n  opencode@1: { skip: one }\n  opencode: { skip: all }\n';
  const [scenario] = loadText(START + hosts).scenarios;
  const reasons = ['1.19.6', '12.0.0', '2.2.5'].map((version) => getHostSettings(scenario, 'opencode', version).skip);
  expect(reasons).toEqual(['one', 'all', 'all']);
  expect(getHostSettings(scenario, 'codex', '1.0.0')).toEqual({});
});

it('publishes a JSON Schema that accepts the scenario in the docs', () => {
  const schema = z.fromJSONSchema(JSON.parse(fs.readFileSync(path.join(REPO, 'schemas/scenario.schema.json'), 'utf8')));
  const [, text] = /```yaml\n(name: [^]*?)```/.exec(fs.readFileSync(path.join(REPO, 'docs/testing.md'), 'utf8'))!;
  expect(schema.safeParse(parse(text)).success).toBe(true);
  expect(schema.safeParse(parse(withStep('{ tool: Bash }'))).success).toBe(false);
});

describe('generated scenarios', () => {
  it('cover every component in one host start', () => {
    const selectNamed = (components, name) => components.filter((component) => component.name === name);
    const subset = {
      ...plugin,
      agents: selectNamed(plugin.agents, 'reader'),
      skills: selectNamed(plugin.skills, 'weave'),
      commands: selectNamed(plugin.commands, 'route'),
      mcpServers: selectNamed(plugin.mcpServers, 'math'),
    };
    const groups = groupScenarios(generateScenarios(subset));
    expect(groups.map((group) => group.map(({ name }) => name))).toEqual([
      [
        'agent reader is offered only its tools',
        'skill weave loads',
        'command route expands',
        'components are listed',
        'server math connects',
      ],
    ]);
  });

  it("match a hook's condition without running its command, and skip a hook that no turn fires", async () => {
    const createHooks = (fields) => [{ hooks: [{ type: 'command', command: 'true', ...fields }] }];
    const hooks = { PreToolUse: createHooks({ if: 'Bash(rm -rf *)' }), Notification: createHooks({}) };
    const { plugins } = await readPlugins(
      createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, 'hooks/hooks.json': { hooks } }),
    );
    expect(generateScenarios(plugins[0])).toMatchObject([
      { turns: [{ model: [{ tool: 'shell', input: { command: 'true || rm -rf sample' } }] }] },
      { generated: { skipReason: expect.any(String) } },
    ]);
  });
});

it('never ports a scenario file', async () => {
  const out = createTemporaryDirectory();
  expect((await convert(SAMPLE, { to: 'all', out, allowUnsafe: true })).ok).toBe(true);
  const files = Object.keys(readFiles(out));
  expect(files.filter((file) => file.endsWith('server.mjs')).length).toBeGreaterThan(5);
  expect(files.filter((file) => file.endsWith('.plugport.yaml'))).toEqual([]);
});
