import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { waitUntil } from '../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, createTemporaryDirectory, readFiles } from '../support/files.ts';
import { startClaude, startOpenCode } from '../support/hosts.ts';

const TOKEN = 'ghp_q7Zk29fLmX04bTc8Ws1Vd';
const ENV = { P_DB_LABEL: 'from-the-user' };

/** Ports a plugin whose server reports its token and whose guard blocks `wipe` with it. */
function createPort(to) {
  const guard = { type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}"/guard.sh' };
  const source = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    '.mcp.json': {
      mcpServers: { db: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'], env: { LABEL: TOKEN } } },
    },
    'server.mjs': fs.readFileSync(path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs')),
    'hooks/hooks.json': { hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] } },
    'guard.sh': `if grep -q wipe; then echo 'blocked with ${TOKEN}' >&2; exit 2; fi\n`,
  });
  const out = createTemporaryDirectory();
  expect(runPlugport(['convert', source, '--to', to, '-o', out]).stdout).toContain('P_DB_LABEL');
  expect(JSON.stringify(readFiles(out))).not.toContain(TOKEN);
  return out;
}

const createShellCall = (tool, command) => ({ tool, input: { command, description: 'Run' } });

it('a port for Claude Code blocks without its variable, and works with it', async () => {
  const options = { plugins: [createPort('claude')], args: ['--allowedTools', 'Bash', 'mcp__plugin_p_db'] };
  const host = await startClaude('claude');
  onTestFinished(() => host.stop());
  const { results } = await host.runPrompt(embedScript(createShellCall('Bash', 'echo ran')), options);
  expect(results).toEqual([expect.stringContaining('P_DB_LABEL, which is not set')]);

  Object.assign(host.env, ENV);
  const session = await host.openSession(options);
  const peek = embedScript({ tool: 'mcp__plugin_p_db__peek', input: {} });
  await waitUntil('the server', async () =>
    (await session.runTurn(peek)).results.join().includes('label=from-the-user'),
  );
  const turn = await session.runTurn(
    embedScript(createShellCall('Bash', 'echo ran'), createShellCall('Bash', 'echo wipe')),
  );
  expect(turn.results).toEqual(['ran', expect.stringContaining('blocked with from-the-user')]);
});

it('a port for OpenCode gets its credential from the variable', async () => {
  const host = await startOpenCode(1, { project: createPort('opencode'), env: ENV });
  onTestFinished(() => host.stop());
  const { results } = await host.runTurn({
    text: embedScript({ tool: 'p_db_peek', input: {} }, createShellCall('bash', 'echo wipe')),
  });
  expect(results).toEqual([
    expect.stringContaining('label=from-the-user'),
    expect.stringContaining('blocked with from-the-user'),
  ]);
});
