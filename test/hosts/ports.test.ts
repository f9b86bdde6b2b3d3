// Ports in real Claude Code and CodeBuddy: what depends on the host's own names, settings and commands.
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { convert } from '../../src/convert/convert.ts';
import type { ClaudeClient, ClaudeSession } from '../../src/formats/claude/driver-client.ts';
import { HOSTS } from '../../src/formats/registry.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { REPO, createTemporaryDirectory } from '../support/files.ts';
import { CLAUDE_HOSTS, startClaude } from '../support/hosts.ts';

const SOURCE_FORMATS = ['claude', 'codebuddy', 'zcode', 'neo', 'opencode'];

describe.each(CLAUDE_HOSTS)('in %s', (to) => {
  const { dialect } = HOSTS[to];
  const directories: string[] = [];
  let host: ClaudeClient;
  let session: ClaudeSession;

  const callMcpTool = async (server: string, plugin: string, tool: string) => {
    const toolName = `${dialect.mcpTools.prefix(server, plugin)}__${tool}`;
    const steps =
      to === 'claude'
        ? [{ tool: toolName }]
        : [
            { tool: 'ToolSearch', input: { tool_names: [toolName] } },
            { tool: 'DeferExecuteTool', input: { toolName, params: {} } },
          ];
    return (await session.runTurn(embedScript(...steps))).results.at(-1)?.replaceAll('\\"', '"');
  };

  beforeAll(async () => {
    const createUserOnlySkill = (more: string, text: string) =>
      `---\ndescription: d\ndisable-model-invocation: true\n${more}---\n${text}`;
    const hazards = createTemporaryDirectory({
      '.claude-plugin/plugin.json': { name: 'dock' },
      'commands/launch.md': createUserOnlySkill('', 'Launching'),
      'skills/hoist/SKILL.md': createUserOnlySkill('', 'Hoisting'),
      'skills/dredge/SKILL.md': createUserOnlySkill('context: fork\n', 'Dredging'),
    });
    const sources = [
      ...SOURCE_FORMATS.filter((from) => from !== to).map((from) => `plugins/${from}`),
      hazards,
      'plugins/codex',
      'plugins/agent-plugins',
      'cases/custom-and-nested-paths/input',
    ];
    for (const source of sources) {
      const out = path.join(createTemporaryDirectory(), 'a b');
      const { diagnostics } = await convert(path.resolve(REPO, 'fixtures', source), { to, out });
      expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
      directories.push(out);
    }
    host = await startClaude(to, { env: { KITE_KEY: 'k' } });
    const servers = [
      { server: 'vane', plugin: 'kite-shop', tool: 'wind' },
      { server: 'oven', plugin: 'bread-oven', tool: 'bake' },
    ];
    const allowed = servers.map(({ server, plugin, tool }) => `${dialect.mcpTools.prefix(server, plugin)}__${tool}`);
    const args = ['--allowedTools', 'Skill', 'DeferExecuteTool', ...allowed];
    session = await host.openSession({ plugins: directories, args });
  });
  afterAll(() => host?.stop());

  test('a Neo skill with a tool list becomes an agent that cannot write', async () => {
    const input = {
      subagent_type: dialect.getQualifiedName('agent', 'star-atlas', 'observer'),
      description: 'look',
      prompt: 'Look.',
      run_in_background: false,
    };
    const { requests } = await session.runTurn(embedScript({ tool: 'Agent', input }));
    const { tools } = requests.find(({ system }) => system.includes('You are the observer.'))!;
    expect(tools).toContain('Read');
    expect(tools.filter((name) => ['Write', 'Edit', 'Bash', 'Agent'].includes(name))).toEqual([]);
  });

  const createSkillCall = (name: string) => ({ tool: 'Skill', input: { skill: name } });

  test('denies the model a user-only skill under each of its names', async () => {
    const names = ['dock:launch', '/dock:launch', 'dock:hoist', 'dock:dredge', ...(to === 'claude' ? [] : ['hoist'])];
    const { results } = await session.runTurn(embedScript(...names.map(createSkillCall)));
    expect(results).toEqual(names.map(() => expect.stringMatching(/Only the user may|disable-model-invocation/)));
  });

  if (to === 'codebuddy')
    test('lets the model load a user-only skill that the user has just invoked', async () => {
      const { results } = await session.runTurn(
        `/hoist ${embedScript(createSkillCall('hoist'), createSkillCall('dock:launch'))}`,
      );
      expect(results).toEqual([expect.stringContaining('Hoisting'), expect.stringContaining('Only the user may')]);
      const { requests } = await session.runTurn(`/dock:dredge ${embedScript(createSkillCall('dock:dredge'))}`);
      expect(requests.some(({ user }) => user.join().includes('Dredging'))).toBe(true);
    });

  test('starts servers in their plugin directory if they require it', async () => {
    expect(await callMcpTool('vane', 'kite-shop', 'wind')).toContain(`"cwd":"${directories.at(-3)}"`);
    expect(await callMcpTool('oven', 'bread-oven', 'bake')).toContain(`"cwd":"${directories.at(-2)}"`);
  });

  if (to === 'codebuddy')
    test('delegates a checked shell block to the model once the user denies a tool', async () => {
      host.writeFiles({ '.codebuddy/settings.local.json': { permissions: { deny: ['Bash(echo:*)'] } } });
      const prompt = (await session.runTurn('/tide-tables:trip Cork Brest')).user.at(-1);
      expect(prompt).toContain('use its output here: echo high-water)');
      expect(prompt).toContain('subagent_type: "pilot"');
    });

  if (to === 'codebuddy')
    test("runs a user-invoked command under its agent's restrictions", async () => {
      const start = embedScript({ tool: 'Skill', input: { skill: 'tide-tables:survey', args: 'the bay' } });
      const { requests } = await session.runTurn(`/tide-tables:survey ${start}`);
      const told = requests.filter(({ text }) => text.includes('Take soundings of'));
      expect(requests[0]?.user.at(-1)).toContain('Start the skill `tide-tables:survey`');
      expect(told).toHaveLength(1);
      expect(told[0]?.tools).not.toContain('Write');
    });

  if (to === 'codebuddy')
    test('loads custom and nested paths', async () => {
      const { init, text, body } = await session.runTurn('hello');
      expect(init.slash_commands.filter((name: string) => name.endsWith(':reset'))).toHaveLength(2);
      expect(init.mcp_servers.filter(({ status }: { status: string }) => status === 'connected')).toHaveLength(
        directories.length - 1,
      );
      expect(JSON.stringify(body.tools)).toContain('- scout: ');
      expect(text + JSON.stringify(body.tools)).toMatch(/- haiku\b/);
    });

  if (to === 'claude')
    test('passes `claude plugin validate`', async () => {
      for (const directory of directories) {
        const { code, stdout } = await host.runCli(['plugin', 'validate', directory]);
        expect(code, stdout).toBe(0);
      }
    });
});
