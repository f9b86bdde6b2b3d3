import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { ClaudeClient, ClaudeSession } from '../../src/formats/claude/driver-client.ts';
import { waitUntil } from '../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, createTemporaryDirectory, readFiles, writeFiles } from '../support/files.ts';
import { CLAUDE_HOSTS, startClaude, startOpenCode } from '../support/hosts.ts';
import { getInventory } from './inventory.ts';

const SERVER = fs.readFileSync(path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs'));

/** Migrates a project to a directory whose name has a space, and deletes the project. */
function migrateProject(project: string, ...flags: string[]) {
  const out = path.join(createTemporaryDirectory(), 'shared tools');
  const { code, stdout } = runPlugport(['migrate', '--name', 'team-tools', '-o', out, '--json', ...flags], {
    cwd: project,
  });
  expect(code, stdout).toBe(0);
  fs.rmSync(project, { recursive: true });
  return { out, report: JSON.parse(stdout) };
}

/** CodeBuddy accepts prompts before its plugins have loaded. */
async function startSession(host: ClaudeClient, command: string, tools: string[]) {
  const session = await host.openSession({ args: ['--allowedTools', ...tools] });
  const typed = `/team-tools:${command}`;
  await waitUntil(typed, async () => /subagent_type=|all-42/.test((await session.runTurn(typed)).user.join()));
  return session;
}

describe.each(CLAUDE_HOSTS)('the standalone fixture, installed from its marketplace in %s', (name) => {
  let host: ClaudeClient;
  let session: ClaudeSession;
  let out: string;

  beforeAll(async () => {
    const project = createTemporaryDirectory();
    fs.cpSync(getCaseInput('migrate-standalone-config'), project, { recursive: true });
    ({ out } = migrateProject(project, '--to', name, '--marketplace'));
    host = await startClaude(name);
    expect((await host.runCli(['plugin', 'marketplace', 'add', out])).code).toBe(0);
    expect((await host.runCli(['plugin', 'install', 'team-tools@team-tools-marketplace'])).code).toBe(0);
    session = await startSession(host, 'audit', ['Write', 'Agent']);
  });
  afterAll(() => host.stop());

  it('finds the agent that its command references', async () => {
    const { user } = await session.runTurn('/team-tools:audit');
    const agent = /subagent_type="([^"]+)" on the last change/.exec(user.join())?.[1];
    expect(agent).toBe(name === 'claude' ? 'team-tools:auditor' : 'auditor');
    const input = { description: 'audit', prompt: 'Look.', subagent_type: agent, run_in_background: false };
    const { requests } = await session.runTurn(embedScript({ tool: 'Agent', input }));
    expect(requests.some(({ system }) => system.includes('Audit the change.'))).toBe(true);
  });

  it('runs the bundled hook once, which logs into this project', async () => {
    await session.runTurn(
      embedScript({ tool: 'Write', input: { file_path: path.join(host.project, 'a.txt'), content: 'a' } }),
    );
    expect(host.readFile('notes.log')).toBe('wrote\n');
    expect(JSON.stringify(readFiles(out))).not.toContain('stays-on-this-machine');
  });
});

describe.each(CLAUDE_HOSTS)('a larger project, enabled by the printed settings in %s', (name) => {
  const directory = `.${name}`;
  let host: ClaudeClient;
  let session: ClaudeSession;

  beforeAll(async () => {
    const createGuard = { type: 'command', command: `${directory}/hooks/guard.sh` };
    const project = writeFiles(createTemporaryDirectory(), {
      [`${directory}/settings.json`]: { hooks: { PreToolUse: [{ matcher: 'mcp__my-db__.*', hooks: [createGuard] }] } },
      [`${directory}/hooks/guard.sh`]: `#!/bin/sh\n. "$CLAUDE_PROJECT_DIR/${directory}/lib/why.sh"\nexit 2\n`,
      [`${directory}/lib/why.sh`]: 'echo guarded-by-the-team >&2\n',
      [`${directory}/commands/status.md`]: `---\nallowed-tools: Bash(sh ${directory}/scripts/status.sh:*)\n---\nSay !\`sh ${directory}/scripts/status.sh\``,
      [`${directory}/scripts/status.sh`]: 'echo all-$((6 * 7))-well\n',
      [`${directory}/skills/style/SKILL.md`]: '---\nname: style\ndescription: Our style.\n---\nWrite in haiku.',
      [`${directory}/agents/poet.md`]: '---\nname: poet\ndescription: Writes.\nskills: [style]\n---\nBe a poet.',
      [`${directory}/mcp/server.mjs`]: SERVER,
      '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: [`${directory}/mcp/server.mjs`] } } },
    });
    const { report } = migrateProject(project, '--marketplace');
    host = await startClaude(name, { files: { [`${directory}/settings.json`]: report.settings } });
    host.writeFiles({ '~/.claude.json': { projects: { [host.project]: { hasTrustDialogAccepted: true } } } });
    // A host installs the plugins in its settings during one session, and loads them in the next.
    await getInventory(host);
    session = await startSession(host, 'status', ['DeferExecuteTool']);
  });
  afterAll(() => host.stop());

  it("runs a command's script from the plugin", async () => {
    expect((await session.runTurn('/team-tools:status')).text).toContain('all-42-well');
  });

  it('guards the renamed tools of its server', async () => {
    const tool = name === 'claude' ? 'mcp__plugin_team-tools_my-db__peek' : 'mcp__plugin_team_tools_my_db__peek';
    const calls =
      name === 'claude'
        ? [{ tool, input: {} }]
        : [
            { tool: 'ToolSearch', input: { tool_names: [tool] } },
            { tool: 'DeferExecuteTool', input: { toolName: tool, params: {} } },
          ];
    expect((await session.runTurn(embedScript(...calls))).results.join()).toContain('guarded-by-the-team');
  });

  it('gives an agent the skill that it lists', async () => {
    const subagent_type = name === 'claude' ? 'team-tools:poet' : 'poet';
    const input = { description: 'write', prompt: 'Write.', subagent_type, run_in_background: false };
    const { requests } = await session.runTurn(embedScript({ tool: 'Agent', input }));
    expect(requests.find(({ system }) => system.includes('Be a poet.'))?.text.includes('Write in haiku.')).toBe(true);
  });
});

describe.each(CLAUDE_HOSTS)("a project's deny rules after migration in %s", (name) => {
  const directory = `.${name}`;
  const scripts = `${directory}/skills/ship/scripts`;
  const createSkill = (title: string, frontmatter = '') =>
    `---\nname: ${title}\ndescription: Helps.\n${frontmatter}---\n`;
  const createGuard = (rule: string) => ({ type: 'command', if: rule, command: 'echo guarded >&2; exit 2' });
  const files = {
    [`${directory}/settings.json`]: {
      permissions: {
        deny: [
          `Bash(${scripts}/prod.sh:*)`,
          `Read(./${directory}/skills/ship/customers.csv)`,
          `Edit(/${directory}/hooks/**)`,
        ],
      },
      skillOverrides: { old: 'off' },
      enableAllProjectMcpServers: true,
      hooks: {
        PreToolUse: [
          { matcher: 'Bash', hooks: [createGuard(`Bash(${scripts}/stage.sh *)`)] },
          { matcher: 'Read', hooks: [createGuard(`Read(${directory}/skills/ship/staff.csv)`)] },
        ],
        Stop: [{ hooks: [{ type: 'command', command: `${directory}/hooks/a.sh` }] }],
      },
    },
    [`${directory}/hooks/a.sh`]: '#!/bin/sh\n',
    [`${directory}/skills/old/SKILL.md`]: `${createSkill('old')}Retired.`,
    [`${directory}/skills/ship/SKILL.md`]: `${createSkill('ship', `allowed-tools: Bash(${scripts}/*)\n`)}Ship. $ARGUMENTS`,
    ...Object.fromEntries(['prod', 'stage', 'test'].map((one) => [`${scripts}/${one}.sh`, '#!/bin/sh\necho it-ran\n'])),
    ...Object.fromEntries(['customers', 'staff'].map((one) => [`${directory}/skills/ship/${one}.csv`, 'private'])),
    '.mcp.json': {
      mcpServers: { on: { command: 'touch', args: ['ran-on'] }, off: { command: 'touch', args: ['ran-off'] } },
      disabledMcpServers: ['off'],
    },
  };
  const createBashCall = (command: string) => ({ tool: 'Bash', input: { command, description: 'Run' } });
  const denied = expect.stringContaining('denied');
  const [guarded, ran] = [expect.stringContaining('guarded'), expect.stringContaining('it-ran')];

  it.each(['in place', 'installed'])('still apply with the plugin %s', async (how) => {
    const host = await startClaude(name, { files });
    onTestFinished(() => host.stop());
    const flags = how === 'installed' ? ['--marketplace', '-o', createTemporaryDirectory()] : [];
    expect(runPlugport(['migrate', '--name', 'team', '--remove-original', ...flags], { cwd: host.project }).code).toBe(
      0,
    );
    let root = path.join(host.project, 'team');
    if (flags[2]) {
      await host.runCli(['plugin', 'marketplace', 'add', flags[2]]);
      await host.runCli(['plugin', 'install', 'team@team-marketplace']);
      root = (await host.listInstalledPlugins())[0].installPath;
    }
    const args = ['--allowedTools', 'Bash', 'Read', 'Write', 'Skill'];
    const session = await host.openSession({ args, plugins: flags[2] ? [] : [root] });
    const createScriptCall = (line: string) => createBashCall(`"${root}"/skills/ship/scripts/${line}`);
    const createReadCall = (file: string) => ({ tool: 'Read', input: { file_path: `${root}/skills/ship/${file}` } });
    const createWriteCall = (file_path: string) => ({ tool: 'Write', input: { file_path, content: 'a' } });
    await waitUntil('the hooks', async () =>
      (await session.runTurn(embedScript(createScriptCall('stage.sh')))).results.join().includes('guarded'),
    );
    const { results } = await session.runTurn(
      embedScript(
        ...['prod.sh', 'prod.sh now', 'stage.sh now', 'test.sh'].map(createScriptCall),
        ...['customers.csv', 'staff.csv'].map(createReadCall),
        ...[`${root}/hooks/b.sh`, `${host.project}/src/hooks/use.ts`].map(createWriteCall),
        ...['team:old', 'old'].map((one) => ({ tool: 'Skill', input: { skill: one } })),
      ),
    );
    expect(results.slice(0, 7)).toEqual([denied, denied, guarded, ran, denied, guarded, denied]);
    expect(host.readFile('src/hooks/use.ts')).toBe('a');
    expect(results.slice(8).join()).not.toMatch(/Launching|Retired/);
    if (name !== 'codebuddy') return;
    await waitUntil('the server', () => fs.existsSync(path.join(host.project, 'ran-on')));
    expect(fs.existsSync(path.join(host.project, 'ran-off'))).toBe(false);
  });

  if (name === 'claude')
    it('a skill does not approve the denied calls in a project without the rules', async () => {
      const { out } = migrateProject(createTemporaryDirectory(files));
      const host = await startClaude(name);
      onTestFinished(() => host.stop());
      const calls = ['test.sh', 'prod.sh', 'prod.sh now'].map((line) =>
        createBashCall(`"${out}"/skills/ship/scripts/${line}`),
      );
      const args = ['--permission-mode', 'default'];
      const { results } = await host.runPrompt(`/team-tools:ship ${embedScript(...calls)}`, { args, plugins: [out] });
      expect(results).toEqual([ran, denied, denied]);
    });
});

it("a Claude Code project's guard and tool list still apply to its server in OpenCode", async () => {
  const createGuard = { type: 'command', command: '.claude/hooks/guard.sh' };
  const project = createTemporaryDirectory({
    '.claude/settings.json': { hooks: { PreToolUse: [{ matcher: 'mcp__my-db__.*', hooks: [createGuard] }] } },
    '.claude/hooks/guard.sh': '#!/bin/sh\nif grep -q mcp__my-db__wipe; then echo guarded-by-the-team >&2; exit 2; fi\n',
    '.claude/agents/reader.md': '---\nname: reader\ndescription: Reads.\ntools: mcp__my-db__peek\n---\nRead.',
    '.claude/mcp/server.mjs': SERVER,
    '.mcp.json': { mcpServers: { 'my-db': { command: 'node', args: ['.claude/mcp/server.mjs'] } } },
  });
  const host = await startOpenCode(1, { project: migrateProject(project, '--to', 'opencode').out });
  onTestFinished(() => host.stop());
  const [peek, wipe] = ['team-tools_my-db_peek', 'team-tools_my-db_wipe'];
  const { results } = await host.runTurn({ text: embedScript({ tool: peek, input: {} }, { tool: wipe, input: {} }) });
  expect(results).toEqual([expect.stringContaining('peek label'), expect.stringContaining('guarded-by-the-team')]);
  expect((await host.runTurn({ text: 'hello', agent: 'team-tools/reader' })).tools).toEqual([peek]);
});
