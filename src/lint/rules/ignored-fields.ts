import { fieldIgnored } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { LintContext } from '../lint-context.ts';

const STANDALONE_ONLY = ['hooks', 'mcpServers', 'permissionMode'];

/** For hosts that ignore the hooks, servers and permission mode of a plugin's agents. */
export function* checkIgnoredAgentFields({ plugin, host }: LintContext): Generator<Diagnostic> {
  const alternative = "It works only in a project's own agents. Remove it, or move it up to the plugin.";
  for (const { key, place } of plugin.layout === 'plugin' ? plugin.agents.flatMap(({ extras }) => extras) : []) {
    if (STANDALONE_ONLY.includes(key)) yield fieldIgnored(place, { field: key, host, alternative });
  }
}
