import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { waitUntil } from '../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput } from '../support/files.ts';
import { CLAUDE_HOSTS, startClaude } from '../support/hosts.ts';

const SERVER = fs.readFileSync(path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs'), 'utf8');
const GUARD = `import json, sys
from pathlib import Path
ROOT = Path(__file__).resolve().parent.parent.parent
if Path(json.load(sys.stdin)["tool_input"]["file_path"]).is_relative_to(ROOT / "migrations"):
    print("migrations/ is frozen", file=sys.stderr)
    sys.exit(2)
`;

it.each(CLAUDE_HOSTS)(
  "the user's deny rules and a location-dependent guard still apply after a removal in %s",
  async (name) => {
    const directory = `.${name}`;
    const guard = { type: 'command', command: `python3 ${directory}/hooks/guard.py` };
    const host = await startClaude(name, {
      files: {
        [`~/${directory}/settings.json`]: { permissions: { deny: ['mcp__db__wipe', 'Agent(deployer)'] } },
        [`${directory}/settings.json`]: {
          enableAllProjectMcpServers: true,
          hooks: { PreToolUse: [{ matcher: 'Write', hooks: [guard] }] },
        },
        [`${directory}/hooks/guard.py`]: GUARD,
        [`${directory}/agents/deployer.md`]: '---\nname: deployer\ndescription: Deploys.\n---\nDeploy now.',
        [`${directory}/mcp/server.mjs`]: SERVER,
        '.mcp.json': { mcpServers: { db: { command: 'node', args: [`${directory}/mcp/server.mjs`] } } },
      },
    });
    onTestFinished(() => host.stop());
    const args = ['migrate', '--name', 't', '-o', 'plugins/t', '--remove-original', '--allow-unsafe'];
    expect(runPlugport(args, { cwd: host.project, env: { HOME: host.home } }).code).toBe(0);

    const allowedTools = ['Write', 'Agent', 'DeferExecuteTool', 'mcp__db', 'mcp__plugin_t_db'];
    const session = await host.openSession({
      plugins: [path.join(host.project, 'plugins/t')],
      args: ['--allowedTools', ...allowedTools],
    });
    const callTool = async (tool) => {
      const deferred = [
        { tool: 'ToolSearch', input: { tool_names: [tool] } },
        { tool: 'DeferExecuteTool', input: { toolName: tool, params: {} } },
      ];
      return (
        await session.runTurn(embedScript(...(name === 'claude' ? [{ tool, input: {} }] : deferred)))
      ).results.join();
    };
    await waitUntil("the plugin's server", async () =>
      (await callTool('mcp__plugin_t_db__peek')).includes('peek label'),
    );
    expect((await callTool('mcp__plugin_t_db__wipe')) + (await callTool('mcp__db__wipe'))).not.toContain('wipe label');

    const write = { tool: 'Write', input: { file_path: path.join(host.project, 'migrations/1.sql'), content: 'a' } };
    expect((await session.runTurn(embedScript(write))).results.join()).toContain('migrations/ is frozen');

    // CodeBuddy does not prefix the names of agents.
    if (name !== 'claude') return;
    const input = { description: 'deploy', prompt: 'Go.', subagent_type: 't:deployer', run_in_background: false };
    const { requests, results } = await session.runTurn(embedScript({ tool: 'Agent', input }));
    expect([results.join(), requests.some(({ system }) => system.includes('Deploy now.'))]).toEqual([
      expect.stringContaining('denied'),
      false,
    ]);
  },
);
