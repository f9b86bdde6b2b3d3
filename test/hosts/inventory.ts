import type { ClaudeClient, RunOptions } from '../../src/formats/claude/driver-client.ts';
import { listDescribedComponents } from '../../src/formats/codebuddy/driver.ts';

const selectPluginNames = (names: string[] = []) =>
  names.filter((name) => name.includes(':') && !name.startsWith('model:'));

/** What plugins contribute to a session. CodeBuddy gives agents and skills bare names, and lists no styles or errors. */
export async function getInventory(host: ClaudeClient, options?: RunOptions) {
  const session = await host.openSession(options);
  const turn = await session.runTurn('hello');
  await session.close();
  const init = turn.init!;
  return {
    commands: selectPluginNames(init.slash_commands),
    ...(init.agents
      ? { skills: selectPluginNames(init.skills), agents: selectPluginNames(init.agents) }
      : listDescribedComponents(turn)),
    outputStyles: selectPluginNames(session.initializeResponse.available_output_styles),
    mcpServers: init.mcp_servers,
    mcpTools: init.tools!.filter((tool) => tool.startsWith('mcp__')),
    errors: init.plugin_errors ?? [],
    warnings: init.plugin_warnings ?? [],
  };
}
