import { describe, expect, it, vi } from 'vitest';
import { compileMatcher } from '../../../src/formats/compile-matcher.ts';
import { packageStandalone } from '../../../src/transforms/packaging/package.ts';
import {
  createAgent,
  getCodes,
  createHookSettings,
  packageFiles,
  readTestProject,
  SCRIPT,
} from '../migrate/project.ts';

const ROOT = '${CLAUDE_PLUGIN_ROOT}';
const packageHook = (command: string, files = {}, options = {}) =>
  packageFiles(
    { '.claude/settings.json': createHookSettings(command), '.claude/hooks/a.sh': SCRIPT, ...files },
    options,
  );

describe('scripts', () => {
  it.each([
    ['$CLAUDE_PROJECT_DIR/.claude/hooks/a.sh', `"${ROOT}"/hooks/a.sh`],
    ['"${CLAUDE_PROJECT_DIR}"/.claude/hooks/a.sh -v', `"${ROOT}"/hooks/a.sh -v`],
    ['"${CLAUDE_PROJECT_DIR:-.}/.claude/hooks/a.sh"', `"${ROOT}/hooks/a.sh"`],
    ['sh .claude/hooks/a.sh; sh ./.claude/hooks/a.sh', `sh "${ROOT}"/hooks/a.sh; sh "${ROOT}"/hooks/a.sh`],
    ["sh '.claude/hooks/a.sh'", `sh ''"${ROOT}"'/hooks/a.sh'`],
    ['"$(git rev-parse --show-toplevel)/.claude/hooks/a.sh"', `"${ROOT}/hooks/a.sh"`],
    ['/srv/app/.claude/hooks/a.sh', `"${ROOT}"/hooks/a.sh`],
    ['cd "$CLAUDE_PROJECT_DIR/.claude/hooks" && ./a.sh', `cd "${ROOT}/hooks" && ./a.sh`],
    ['sh .claude/hooks/a.sh >> .claude/hooks/out.txt', `sh "${ROOT}"/hooks/a.sh >> .claude/hooks/out.txt`],
    ['sh .claude/hooks/a.sh "$CLAUDE_PROJECT_DIR/src"', `sh "${ROOT}"/hooks/a.sh "$CLAUDE_PROJECT_DIR/src"`],
  ])('rewrites the path in %s', (command, expected) => {
    expect(packageHook(command, { 'src/app.js': '' }, { sourceDirectory: '/srv/app' })).toMatchObject({
      runs: [expected],
      paths: ['hooks/a.sh'],
      diagnostics: [],
    });
  });

  it('resolves names with spaces, and other scripts', () => {
    const result = packageHook('".claude/钩子/my check.sh" && .claude/钩子/my\\ check.sh', {
      '.claude/钩子/my check.sh': SCRIPT,
    });
    expect(result.runs).toEqual([`"${ROOT}/钩子/my check.sh" && "${ROOT}"/钩子/my\\ check.sh`]);
  });

  it('uses the longest matching name, and includes a script whose name ends like a cache', () => {
    const files = {
      '.claude/jobs/clear': SCRIPT,
      '.claude/jobs/clear-cache': SCRIPT,
      '.claude/a b.sh': SCRIPT,
      '.claude/a': SCRIPT,
    };
    const result = packageHook('.claude/jobs/clear-cache; ".claude/a b.sh"', files);
    expect(result.runs).toEqual([`"${ROOT}"/jobs/clear-cache; "${ROOT}/a b.sh"`]);
    expect(result.paths).toEqual(['a b.sh', 'jobs/clear', 'jobs/clear-cache']);
  });

  it("includes a script's sibling and referenced files, but no private files", () => {
    const result = packageHook('node .claude/hooks/js/main.js', {
      '.claude/hooks/js/main.js': "require('../../lib/log');\n",
      '.claude/hooks/config/rules.json': '{}',
      '.claude/hooks/config/rules.local.json': '{}',
      '.claude/hooks/.env': 'A=1',
      '.claude/hooks/run.log': '',
      '.claude/hooks/.venv/bin/python': '',
      '.claude/lib/log.js': '',
      '.claude/unused/b.sh': SCRIPT,
    });
    expect(result.paths).toEqual(['hooks/a.sh', 'hooks/config/rules.json', 'hooks/js/main.js', 'lib/log.js']);
    expect(new Set(getCodes(result))).toEqual(new Set(['private-file-left-out', 'environment-left-out']));
  });

  it('rewrites paths inside shell scripts, except write targets', () => {
    const result = packageHook('.claude/hooks/a.sh', {
      '.claude/hooks/a.sh':
        '#!/bin/sh\n# see .claude/lib/b.sh\n. $CLAUDE_PROJECT_DIR/.claude/lib/b.sh\ndate >> .claude/hooks/seen.txt\n',
      '.claude/hooks/seen.txt': 'yesterday',
      '.claude/lib/b.sh': SCRIPT,
    });
    expect(result.texts).toEqual({
      'hooks/a.sh': `#!/bin/sh\n# see .claude/lib/b.sh\n. "${ROOT}"/lib/b.sh\ndate >> .claude/hooks/seen.txt\n`,
      'lib/b.sh': SCRIPT,
    });
    expect(result.plugin.files[0]?.content.mode).toBe(0o755);
  });

  it.each([
    ['path-not-rerooted', 'open(os.path.join(root, ".claude", "hooks", "a.sh"))'],
    ['script-climbs', 'root = os.path.join(os.path.dirname(__file__), "../..")'],
  ])('reports %s in a script that it cannot rewrite', (code, line) => {
    const result = packageHook('python3 .claude/hooks/b.py', { '.claude/hooks/b.py': `import os\n${line}\n` });
    expect(result.diagnostics).toMatchObject([{ code, file: '.claude/hooks/b.py', line: 2 }]);
  });

  it.each([
    ['script-absent', '.claude/hooks/gone.sh'],
    ['script-outside', 'bash ~/bin/notify.sh'],
    ['script-outside', 'tools/check.sh'],
    ['path-stays', 'eslint -c .claude/eslint.json src/app.js'],
    ['script-stays', 'sh .claude/tasks/build.sh'],
  ])('reports %s for %s and leaves it unchanged', (code, command) => {
    const scripts = { 'tools/check.sh': SCRIPT, '.claude/tasks/build.sh': SCRIPT };
    const result = packageHook(command, { ...scripts, '.claude/eslint.json': '{}', 'src/app.js': '' });
    expect([getCodes(result), result.runs, result.paths]).toEqual([[code], [command], []]);
  });

  it.each([[true], [['./tools/check.sh']], [['/srv/app/tools/check.sh']]])('includes %j', (include) => {
    const files = {
      'tools/check.sh': '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\nnode src/app.js\n',
      'tools/lib.sh': SCRIPT,
      'tools/release.sh': SCRIPT,
      'src/app.js': '',
    };
    expect(
      packageHook('"$CLAUDE_PROJECT_DIR"/tools/check.sh src/app.js', files, { include, sourceDirectory: '/srv/app' }),
    ).toMatchObject({
      runs: [`"${ROOT}"/tools/check.sh src/app.js`],
      paths: ['tools/check.sh', 'tools/lib.sh'],
      diagnostics: [],
    });
  });

  it('does not rewrite the patterns that a guard matches files against', () => {
    const guard = '#!/bin/sh\ncase "$1" in .claude/hooks/*) exit 2;; esac\n';
    expect(packageHook('.claude/hooks/a.sh', { '.claude/hooks/a.sh': guard }).texts).toEqual({ 'hooks/a.sh': guard });
  });

  it('keeps an included file out of the directories that a host loads', () => {
    expect(packageHook('bin/lint', { 'bin/lint': SCRIPT }, { include: true }).runs).toEqual([
      `"${ROOT}"/project/bin/lint`,
    ]);
  });

  it.each(['../x.sh', 'nope.sh', '.', '.env', '.claude', '.claude/settings.json'])('refuses to include %s', (path) => {
    const result = packageHook('true', { '.env': 'A=1' }, { include: [path] });
    expect([result.refused, getCodes(result)]).toEqual([true, ['include-invalid']]);
  });

  it("moves a server's script but not its data", () => {
    const server = { command: 'node', args: ['.claude/mcp/s.js', './docs'], env: { STORE: '.claude/notes.json' } };
    const result = packageFiles({
      '.mcp.json': { mcpServers: { s: server } },
      '.claude/mcp/s.js': '',
      '.claude/notes.json': '{}',
      'docs/a.md': '',
    });
    expect([result.runs, result.paths]).toEqual([[`node ${ROOT}/mcp/s.js ./docs`], ['mcp/s.js']]);
  });

  it('rewrites paths in prompts and their tool rules, except paths that refer to the project', () => {
    const stays =
      'List .claude/commands/ and .claude/settings.json. Append it to .claude/todo.md, then fix src/app.js.';
    const result = packageFiles({
      '.claude/commands/go.md': `---\nallowed-tools: Bash(sh .claude/scripts/*)\n---\n!\`sh .claude/scripts/a.sh\` @.claude/style.md Follow \`.claude/docs/pr.md\`. ${stays}`,
      '.claude/scripts/a.sh': SCRIPT,
      '.claude/style.md': '',
      '.claude/todo.md': '',
      '.claude/docs/pr.md': '',
      '.claude/settings.json': {},
      'src/app.js': '',
    });
    expect(result.prompts).toEqual([
      `!\`sh "${ROOT}"/scripts/a.sh\` @${ROOT}/style.md Follow \`${ROOT}/docs/pr.md\`. ${stays}`,
    ]);
    expect(result.plugin.commands[0]?.tools.preApproved.map(({ pattern }) => pattern)).toEqual([
      'sh ${pluginRoot}/scripts/*',
      'sh "${pluginRoot}"/scripts/*',
    ]);
    expect(result.paths).toEqual(['commands/go.md', 'docs/pr.md', 'scripts/a.sh', 'style.md']);
  });
});

it('reads a directory the same number of times for many references as for one', () => {
  const countDirectoryReads = (mentions: number) => {
    const lines = 'cat .claude/data/a.txt .claude/data/*.txt .claude/data; sh .claude/skills/a\n'.repeat(mentions);
    const readResult = readTestProject({
      '.claude/settings.json': createHookSettings(lines),
      '.claude/commands/a.md': lines,
      '.claude/skills/a/run.sh': SCRIPT,
      '.claude/data/a.txt': '',
    });
    const entries = vi.spyOn(readResult.tree, 'listEntries');
    packageStandalone(readResult);
    return entries.mock.calls.length;
  };
  expect(countDirectoryReads(50)).toBe(countDirectoryReads(1));
});

describe('data that a prompt references', () => {
  it.each([
    ['Create a pull request from the template in .claude/forms/pr.md', true],
    ['Write it according to `.claude/forms/pr.md`', true],
    ['Fill in .claude/forms/$ARGUMENTS.md', true],
    ['Save your answer to `.claude/forms/pr.md`', false],
    ['Update .claude/forms/pr.md', false],
    ['Look through .claude/forms/', false],
  ])('%s: moves %s', (prompt, moves) => {
    const result = packageFiles({ '.claude/commands/a.md': prompt, '.claude/forms/pr.md': '' });
    expect([result.prompts, result.paths.includes('forms/pr.md'), getCodes(result)]).toEqual(
      moves ? [[prompt.replace('.claude', ROOT)], true, []] : [[prompt], false, ['path-stays']],
    );
  });
});

describe('names', () => {
  const servers = { '.mcp.json': { mcpServers: { 'my-db': { command: 'db' } } } };
  const getPackagedMatcher = (directory: string, event: string, matcher: string) => {
    const hooks = { [event]: [{ matcher, hooks: [{ type: 'command', command: 'true' }] }] };
    const files = {
      ...servers,
      [`${directory}/settings.json`]: { hooks },
      [`${directory}/agents/a.md`]: createAgent('auditor'),
    };
    return compileMatcher(packageFiles(files).plugin.hooks[0]!.matcher);
  };

  it.each([
    'mcp__my-db__drop',
    'Bash|mcp__my-db__.*',
    '^mcp__(my-db|other)__drop$',
    'mcp__my.*',
    'mcp__.*__drop',
    'mcp__.*my-db.*',
  ])('the matcher %s is updated for the renamed server', (matcher) => {
    expect(getPackagedMatcher('.claude', 'PreToolUse', matcher)('mcp__plugin_my-kit_my-db__drop')).toBe(true);
    expect(getPackagedMatcher('.codebuddy', 'PreToolUse', matcher)('mcp__plugin_my_kit_my_db__drop')).toBe(true);
    expect(getPackagedMatcher('.claude', 'PreToolUse', matcher)('mcp__mail__send')).toBe(false);
  });

  it('accepts a server name of any length', () => {
    const name = 's'.repeat(100_000);
    expect(
      packageHook(`echo mcp__${name}__a`, { '.mcp.json': { mcpServers: { [name]: { command: 'db' } } } }).runs[0],
    ).toBe(`echo mcp__plugin_my-kit_${name}__a`);
  });

  it("reports the new location of an agent's memory, on a host that prefixes its name", () => {
    const getDiagnostics = (directory: string) =>
      packageFiles({ [`${directory}/agents/a.md`]: createAgent('scribe', 'memory: project\n') }).diagnostics;
    expect(getDiagnostics('.claude')).toMatchObject([
      { code: 'agent-memory-moves', hint: expect.stringContaining('`my-kit-scribe`') },
    ]);
    expect(getDiagnostics('.codebuddy')).toEqual([]);
  });

  it("does not change other servers' names", () => {
    for (const matcher of ['mcp__my-db-2__drop', 'mcp__(my-db|my-db-2)__.*', 'mcp__my-db.*']) {
      expect(getPackagedMatcher('.claude', 'PreToolUse', matcher)('mcp__my-db-2__drop')).toBe(true);
    }
  });

  it.each(['auditor', '^audit.*', '^(auditor|Explore)$'])(
    'the matcher %s is updated for the renamed agent',
    (matcher) => {
      expect(getPackagedMatcher('.claude', 'SubagentStop', matcher)('my-kit:auditor')).toBe(true);
      expect(getPackagedMatcher('.codebuddy', 'SubagentStop', matcher)('auditor')).toBe(true);
    },
  );

  it('renames in references, tool lists and scripts, and does not mutate its input', () => {
    const readResult = readTestProject({
      ...servers,
      '.claude/commands/deploy.md': 'Run /deploy with subagent_type="auditor" and mcp__my-db__query.',
      '.claude/agents/a.md': createAgent(
        'auditor',
        'tools: mcp__my-db__query, mcp__mail__send, Agent(auditor)\ndisallowedTools: mcp__my-db__drop\n',
      ),
      '.claude/settings.json': createHookSettings('.claude/hooks/g.py'),
      '.claude/hooks/g.py': 'if tool == "mcp__my-db__drop": deny()',
    });
    const before = JSON.stringify(readResult.plugin);
    const { plugin } = packageStandalone(readResult, { name: 'my-kit' });
    expect(JSON.stringify(readResult.plugin)).toBe(before);
    expect(plugin.commands[0]?.prompt.filter(({ type }) => type === 'reference')).toMatchObject([
      { target: { kind: 'command', plugin: 'my-kit' } },
      { target: { kind: 'agent', plugin: 'my-kit' } },
      { target: { tool: { plugin: 'my-kit', tool: 'query' } } },
    ]);
    const { only, denied } = plugin.agents[0]!.tools;
    expect(only).toEqual([
      { tool: { type: 'mcp', plugin: 'my-kit', server: 'my-db', tool: 'query' } },
      { tool: { type: 'mcp', server: 'mail', tool: 'send' } },
      { tool: { type: 'builtin', id: 'agent' }, pattern: 'my-kit:auditor' },
    ]);
    expect(denied.map(({ tool }) => 'plugin' in tool)).toEqual([true, false]);
    expect(String(plugin.files.at(-1)?.content.bytes)).toContain('"mcp__plugin_my-kit_my-db__drop"');
  });

  it('lists what is not migrated and the rules that need a new name, and prints no value', () => {
    const result = packageFiles({
      ...servers,
      '.claude/settings.json': {
        permissions: {
          deny: ['mcp__my-db__drop', 'Agent(auditor)'],
          allow: ['Bash(curl -u me:hidden-value)', 'mcp__my-db'],
        },
        env: { NOTE: 'hidden-value' },
        model: 'opus',
      },
      '.claude/agents/a.md': createAgent('auditor', 'mcpServers:\n  - a: {command: a, env: {KEY: hidden-value}}\n'),
      'CLAUDE.md': '',
    });
    expect(result.diagnostics.map(({ code, file }) => `${code} ${file}`)).toEqual([
      ...[
        'permissions-stay',
        'restriction-outdated',
        'restriction-outdated',
        'setting-outdated',
        'env-stays',
        'settings-stay',
      ].map((code) => `${code} .claude/settings.json`),
      'memory-stays CLAUDE.md',
      'agent-servers-stay .claude/agents/a.md',
    ]);
    expect(result.everything).toContain('`mcp__plugin_my-kit_my-db__drop`');
    expect(result.everything).not.toContain('hidden-value');
    expect(result.plugin).toMatchObject({ settings: [], opaque: [] });
  });
});
