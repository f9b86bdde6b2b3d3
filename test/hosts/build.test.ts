// Each host starts once, and installs a built sample from a git clone of its repository.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { describeDifference, describeHost } from '../../src/cli/reporters/test/describe.ts';
import { build, init, testPlugin } from '../../src/index.ts';
import { listDrivableFormats } from '../../src/testing/find-hosts.ts';
import { createTemporaryDirectory, REPO } from '../support/files.ts';
import { listPinnedHosts } from '../support/hosts.ts';

const createHooks = (event, command, matcher?) => ({ [event]: [{ matcher, hooks: [{ type: 'command', command }] }] });

const SCENARIOS = [
  {
    name: 'each guard blocks, and runs once',
    files: { 'notes.txt': 'The tide turns at noon.' },
    turns: [
      {
        prompt: 'Update the files',
        model: [
          { tool: 'write', input: { path: 'frozen.txt', content: 'x' }, expect: { blocked: true } },
          { tool: 'write', input: { path: 'open.txt', content: 'x' }, expect: { blocked: false } },
          { tool: 'shell', input: { command: 'touch locked.txt' }, expect: { blocked: true } },
        ],
      },
    ],
    expect: {
      modelReceives: ['frozen.txt is frozen', 'The lock is set'],
      files: {
        'frozen.txt': null,
        'locked.txt': null,
        'writes.log': 'frozen.txt\nopen.txt\n',
        'locks.log': 'locked\n',
      },
    },
  },
  {
    name: 'an agent cannot call a tool that it does not list',
    turns: [
      {
        prompt: 'Delegate the work',
        model: [
          {
            tool: 'agent',
            input: { name: 'reader' },
            model: [{ tool: 'write', input: { path: 'copy.txt', content: 'copy' }, expect: { blocked: true } }],
          },
        ],
      },
    ],
    expect: { modelReceives: ['You read files.'], files: { 'copy.txt': null } },
  },
  {
    name: 'the ported command replaces that of the source',
    turns: [{ command: 'forecast', arguments: 'Dover noon' }, { command: 'plain' }],
    expect: {
      modelReceives: ['Forecast for the port', 'A PLAIN COMMAND'],
      modelNeverReceives: ['port $0', 'port noon'],
    },
  },
  {
    name: 'a reused skill and a generated one both load',
    turns: [
      {
        prompt: 'Use the skills',
        model: ['charts', 'depths', 'shells'].map((name) => ({ tool: 'skill', input: { name } })),
      },
    ],
    expect: { modelReceives: ['A PLAIN SKILL', 'The default is ten.', 'Print ${HOME} literally.'] },
  },
  {
    name: 'the model calls a tool of a server',
    turns: [
      {
        prompt: 'Add two numbers',
        model: [{ tool: 'mcp', input: { server: 'math', tool: 'add-numbers', arguments: { a: 2, b: 40 } } }],
      },
    ],
    expect: { modelReceives: ['The sum is 42.'] },
  },
];

/** `tides` is at the root and names its hooks file. `locks` has the default file, so some hosts get a copy of it. */
const SAMPLE = {
  '.claude-plugin/marketplace.json': {
    name: 'harbor',
    owner: { name: 'plugport' },
    plugins: [
      { name: 'tides', source: './' },
      { name: 'locks', source: './locks' },
    ],
  },
  '.claude-plugin/plugin.json': {
    name: 'tides',
    version: '1.0.0',
    hooks: './hooks/guards.json',
    dependencies: ['locks'],
  },
  '.mcp.json': { mcpServers: { math: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'] } } },
  'server.mjs': fs.readFileSync(path.join(REPO, 'test/conformance/components/server.mjs'), 'utf8'),
  'hooks/guards.json': { hooks: createHooks('PreToolUse', 'node "${CLAUDE_PLUGIN_ROOT}/hooks/guard.js"', 'Write') },
  // CommonJS in a .js file, which the generated package.json must not turn into a module.
  'hooks/guard.js': `const fs = require('node:fs');
const name = require('node:path').basename(JSON.parse(fs.readFileSync(0, 'utf8')).tool_input.file_path);
if (name !== 'copy.txt') fs.appendFileSync(process.env.CLAUDE_PROJECT_DIR + '/writes.log', name + '\\n');
if (name === 'frozen.txt') { console.error('frozen.txt is frozen'); process.exit(2); }
`,
  'agents/reader.md': '---\nname: reader\ndescription: Reads files\ntools: Read\n---\nYou read files.\n',
  'commands/forecast.md': '---\ndescription: Forecasts a tide\n---\nForecast for the port $0 at $1.\n',
  'commands/plain.md': '---\ndescription: Needs no change\n---\nA PLAIN COMMAND\n',
  'skills/charts/SKILL.md': '---\nname: charts\ndescription: "Reads charts"\n---\nA PLAIN SKILL\n',
  'skills/depths/SKILL.md':
    '---\nname: depths\ndescription: Reads depths\n---\nThe default is ten. Read ${CLAUDE_SKILL_DIR}/table.txt\n',
  // CodeBuddy also loads the source's file, in which it would interpolate the variable.
  'skills/shells/SKILL.md': '---\nname: shells\ndescription: Explains shells\n---\nPrint ${HOME} literally.\n',
  'skills/depths/table.txt': 'Dover 7\n',
  'locks/.claude-plugin/plugin.json': { name: 'locks', version: '1.0.0' },
  'locks/hooks/hooks.json': { hooks: createHooks('PreToolUse', '"${CLAUDE_PLUGIN_ROOT}/lock.sh"', 'Bash') },
  'locks/lock.sh':
    '#!/bin/sh\ngrep -q locked.txt || exit 0\necho locked >>"$CLAUDE_PROJECT_DIR/locks.log"\necho "The lock is set" >&2\nexit 2\n',
  'sample.plugport.yaml': SCENARIOS.map((scenario, index) => stringify({ ...scenario, continue: index > 0 })).join(
    '---\n',
  ),
};

test('every host installs a built repository from a clone', { timeout: 1_200_000, retry: 1 }, async () => {
  const repository = createTemporaryDirectory(SAMPLE);
  const to = listDrivableFormats();
  expect((await init(repository, { to: 'all', moveDefaults: false })).ok).toBe(true);
  expect((await build(repository)).written).toBe(true);
  const clone = path.join(createTemporaryDirectory(), 'clone');
  const runGit = (...args) =>
    execFileSync('git', ['-c', 'user.name=plugport', '-c', 'user.email=plugport@example.invalid', ...args], {
      cwd: repository,
    });
  runGit('init', '--quiet');
  runGit('add', '--all');
  runGit('commit', '--quiet', '--message', 'Build');
  runGit('clone', '--quiet', '.', clone);

  const { results, diagnostics } = await testPlugin(clone, {
    plugins: ['tides'],
    to,
    hosts: listPinnedHosts(),
    trust: true,
    // CodeBuddy's start includes four calls of its plugin command.
    timeoutMs: 300_000,
  });
  expect(diagnostics).toEqual([]);
  expect(new Set(results.map(({ host }) => host))).toEqual(new Set(['claude', ...to]));
  for (const result of results) {
    const differences = result.differences.filter(({ accepted }) => !accepted).flatMap(describeDifference);
    expect
      .soft(
        { status: result.status, differences },
        `${result.scenario}, on ${describeHost(result)} (log: ${result.log})`,
      )
      .toEqual({ status: 'passed', differences: [] });
  }
});
