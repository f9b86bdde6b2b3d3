import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { runPlugport } from '../../support/cli.ts';
import { getCaseInput, REPO, createTemporaryDirectory, readFiles, type Files } from '../../support/files.ts';
import { createPlugin, TOKEN } from './claude-defects.ts';
import { createDescribedMarkdown, createHooksConfig } from './defect.ts';

const OUTPUTS = ['text', 'json', 'sarif', 'github', 'markdown'];
const prefixPaths = (directory: string, files: Files) =>
  Object.fromEntries(Object.entries(files).map(([file, content]) => [`${directory}/${file}`, content]));
const broken = createPlugin({
  'hooks/hooks.json': createHooksConfig({ command: 'sh "${CLAUDE_PLUGIN_ROOT}/gone.sh"' }),
});
const warned = createPlugin({ 'agents/a.md': createDescribedMarkdown('model: sonet') });
const runValidate = (cwd: string, ...args: string[]) => runPlugport(['validate', ...args], { cwd });
const getJsonReport = (cwd: string, ...args: string[]) => JSON.parse(runValidate(cwd, '--json', ...args).stdout);

it('prints a code frame, a hint and a summary', () => {
  expect(runValidate(createTemporaryDirectory(prefixPaths('p', warned)), 'p', '--strict')).toEqual({
    code: 1,
    stderr: '',
    stdout: `p/agents/a.md:3:8 warning Claude Code does not know the model \`sonet\`. [model-unknown]
  3 | model: sonet
    |        ^
  hint: Did you mean \`sonnet\`?

Failed under --strict: 1 warning in 1 plugin.
`,
  });
});

it('exits with 0 for warnings, 1 for a missing path and 2 for a usage error', () => {
  const cwd = createTemporaryDirectory(warned);
  expect(
    [[], ['gone'], ['--format', 'xml'], ['--config', 'gone.json']].map((args) => runValidate(cwd, ...args).code),
  ).toEqual([0, 1, 2, 2]);
});

it('finds the plugins of a repository, and prints paths relative to the working directory', () => {
  const cwd = createTemporaryDirectory({
    ...prefixPaths('a/deep/one', broken),
    ...prefixPaths('two', warned),
    ...prefixPaths('two/test/inner', broken),
    ...prefixPaths('node_modules/x', broken),
    'grafana/plugin.json': { id: 'panel' },
    '.claude/commands/own.md': createDescribedMarkdown(),
  });
  const { plugins, diagnostics } = getJsonReport(path.join(cwd, 'a'), '..', 'deep/one');
  expect(plugins.map((diagnostic: any) => diagnostic.path)).toEqual(['../.claude', 'deep/one', '../two']);
  expect(diagnostics.map(({ file }: any) => file)).toEqual(['../two/agents/a.md', 'deep/one/hooks/hooks.json']);
});

it('resolves a manifest or its directory to the plugin', () => {
  const { plugins } = getJsonReport(
    createTemporaryDirectory(createPlugin()),
    '.claude-plugin',
    '.claude-plugin/plugin.json',
  );
  expect(plugins).toMatchObject([{ format: 'claude', path: '.' }]);
});

it('applies the nearest configuration', () => {
  const config = { rules: { 'model-unknown': 'error', 'description-missing': 'off' }, ignore: ['old/**'] };
  const cwd = createTemporaryDirectory({
    ...prefixPaths('old/p', broken),
    ...prefixPaths('p', { ...warned, 'commands/a.md': 'Do it.' }),
    'plugport.config.json': `\ufeff// Ours.\n${JSON.stringify(config)}`,
  });
  for (const target of ['.', 'p']) {
    expect(getJsonReport(cwd, target)).toMatchObject({
      ok: false,
      diagnostics: [{ code: 'model-unknown', severity: 'error' }],
    });
  }
});

it("applies a plugin's own configuration inside its marketplace", () => {
  const plugins = ['p', 'q'].map((name) => ({ name, source: `./${name}` }));
  const cwd = createTemporaryDirectory({
    '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'A' }, plugins },
    ...prefixPaths('p', { ...warned, 'plugport.config.json': { rules: { 'model-unknown': 'off' } } }),
    ...prefixPaths('q', { ...warned, ...createPlugin({}, { name: 'q' }) }),
  });
  expect(getJsonReport(cwd).diagnostics).toMatchObject([{ file: 'q/agents/a.md' }]);
});

it('escapes the braces of a SARIF message', () => {
  const cwd = createTemporaryDirectory(createPlugin({ 'agents/a.md': createDescribedMarkdown('model: "{0}"') }));
  expect(JSON.parse(runValidate(cwd, '--format', 'sarif').stdout).runs[0].results[0].message.text).toContain('`{{0}}`');
});

it('writes SARIF with a rule for each result', () => {
  const { runs, version } = JSON.parse(
    runValidate(createTemporaryDirectory(prefixPaths('a b', broken)), '--format', 'sarif').stdout,
  );
  const physicalLocation = {
    artifactLocation: { uri: 'a%20b/hooks/hooks.json' },
    region: { startLine: 8, startColumn: 24, endLine: 8, endColumn: 62 },
  };
  const rule = {
    id: 'hook-script-missing',
    fullDescription: { text: expect.stringContaining('Example: The hook runs') },
    help: { text: expect.stringContaining('\nFix: ') },
  };
  expect(version).toBe('2.1.0');
  expect(runs).toMatchObject([
    {
      tool: { driver: { name: 'plugport', rules: [rule] } },
      results: [
        {
          ruleId: 'hook-script-missing',
          level: 'error',
          locations: [{ physicalLocation }],
          properties: { args: { path: 'gone.sh' } },
        },
      ],
    },
  ]);
});

describe("a plugin's text is escaped", () => {
  const cwd = createTemporaryDirectory(
    createPlugin({ 'agents/a,b.md': createDescribedMarkdown('model: "x|<b>%\\n::error::\\e[2J"') }),
  );

  it('in annotations', () => {
    const [annotation, ...rest] = runValidate(cwd, '--format', 'github').stdout.trimEnd().split('\n');
    expect(annotation).toMatch(
      /^::warning file=agents\/a%2Cb\.md,line=3,col=8,endLine=3,endColumn=32,title=model-unknown::.*<b>%25\\n.*%0AUse /,
    );
    expect(rest).toEqual(['Passed: 1 warning in 1 plugin.']);
  });

  it('in a table', () => {
    const row = runValidate(cwd, '--format', 'markdown').stdout.trimEnd().split('\n').at(-1)!;
    expect([row.split('|').length, row.includes('<b>')]).toEqual([6, false]);
  });

  it('on a terminal', () => expect(runValidate(cwd).stdout).not.toContain('\x1b'));
});

describe('a secret is never printed', () => {
  const line = `{"s": {"command": "x", "cwd": ".", "args": ["--token", "${TOKEN}"], "env": {"DB_PASSWORD": "hunter2hunter2"}}}`;
  const off = { 'plugport.config.json': { rules: { 'secret-literal': 'off' } } };

  it.each<[string, Files, string[]]>([
    ['in any output', { '.mcp.json': line }, OUTPUTS],
    ['with the rule off', { '.mcp.json': line, ...off }, ['text']],
    ['in a file that does not parse', { '.mcp.json': line.replace('"args"', 'args') }, ['text']],
    ['in single quotes', { '.mcp.json': "{\n'API_KEY': 'hunter2'}" }, ['text']],
    ['on the line after its flag', { '.mcp.json': '[\n"--password"\n"hunter2"]' }, ['text']],
    [
      'in a header',
      { '.mcp.json': '{', 'agents/a.md': createDescribedMarkdown('mcpServers: {s: {env: {PASSWORD: hunter2}}}') },
      ['text'],
    ],
  ])('%s', (_title, files, outputs) => {
    const cwd = createTemporaryDirectory(createPlugin(files));
    for (const output of outputs) {
      const { stdout } = runValidate(cwd, '--format', output, '--to', 'codebuddy');
      expect(stdout).toContain('.mcp.json');
      expect(stdout).not.toMatch(new RegExp(`${TOKEN.slice(4, 12)}|hunter2`));
    }
  });
});

it("reports the emitters' diagnostics for other hosts, and writes nothing", () => {
  const cwd = createTemporaryDirectory();
  const args = [getCaseInput('guard-blocks-edit'), '--to', 'opencode,agent-plugins'];
  const { ok, plugins, diagnostics } = getJsonReport(cwd, ...args);
  expect([ok, ...plugins[0].ports.map(({ portable }: any) => portable)]).toEqual([false, true, false]);
  expect(diagnostics).toContainEqual(expect.objectContaining({ code: 'unsafe-port', target: 'agent-plugins' }));
  expect(runValidate(cwd, ...args, '--format', 'markdown').stdout).toMatch(
    /\| Component \| opencode \| agent-plugins \|\n.*\n.*\| adapted \| partial \|/,
  );
  expect(readFiles(cwd)).toEqual({});
});

it.each(['neo', 'codex', 'agent-plugins', 'opencode'])('reports nothing for a port to %s', (to) => {
  const cwd = createTemporaryDirectory(
    prefixPaths(
      'p',
      createPlugin({ 'commands/a/b.md': createDescribedMarkdown(), 'agents/c.md': createDescribedMarkdown() }),
    ),
  );
  runPlugport(['convert', 'p', '--to', to, '-o', 'out'], { cwd });
  expect(getJsonReport(cwd, 'out', '--from', to)).toMatchObject({ plugins: [{ name: 'p' }], diagnostics: [] });
});

it("runs the action's step", () => {
  const cwd = createTemporaryDirectory({ ...prefixPaths('a b', broken), ...prefixPaths('$(c)', warned) });
  const { runs, inputs } = parse(fs.readFileSync(path.join(REPO, 'action.yml'), 'utf8'));
  const given: Record<string, string> = { path: 'a b\n$(c)\n', to: 'opencode', sarif: 'new/out.sarif' };
  const step = runs.steps.find(({ name }) => name === 'Validate');
  const env = Object.entries<string>(step.env).map(([name, expression]) => {
    const input = /inputs\.(\w+)/.exec(expression)![1]!;
    return [name, given[input] ?? inputs[input].default];
  });
  const { status, stdout } = spawnSync('bash', ['-c', step.run], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...Object.fromEntries(env), GITHUB_ACTION_PATH: REPO, GITHUB_STEP_SUMMARY: 'summary.md' },
  });
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^::error file=a b\/hooks.*\n(?:.*\n)*::warning file=\$\(c\)/),
  ]);
  const files = readFiles(cwd);
  expect(files['summary.md']).toContain('### Portability');
  expect(JSON.parse(files['new/out.sarif']!).runs[0].results.length).toBeGreaterThan(1);
});

it('runs the entry of the pre-commit hook', () => {
  const [{ entry }] = parse(fs.readFileSync(path.join(REPO, '.pre-commit-hooks.yaml'), 'utf8'));
  const { status, stdout } = spawnSync(path.join(REPO, entry), ['--strict'], {
    cwd: createTemporaryDirectory(warned),
    encoding: 'utf8',
  });
  expect([status, stdout]).toEqual([1, expect.stringContaining('[model-unknown]')]);
});
