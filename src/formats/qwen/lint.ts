import { componentSkipped, fieldIgnored, variableLiteral } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getRawText } from '../../ir/segments.ts';
import { FOOTER_START } from '../../polyfills/prompt-footer.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import { ANY_FIELD_LINE, checkCommands } from '../gemini/lint.ts';
import { getAgentNamePattern, MIN_AGENT_PROMPT_LENGTH } from './capabilities.ts';
import * as schemas from './schemas.ts';

function* checkAgents({ plugin, host, rawFiles, tree }: LintContext): Generator<Diagnostic> {
  for (const agent of plugin.agents) {
    const frontmatter = rawFiles.getFile(agent.place.file)?.members;
    if (!getAgentNamePattern().test(agent.name)) {
      const fix = 'Use 2 to 50 letters, digits, `-` and `_`, and no reserved word such as `main`.';
      yield componentSkipped(getFieldLocation(agent, 'name'), {
        kind: 'agent',
        host,
        reason: 'its name is not valid',
        fix,
      });
    }
    // The footer of a port counts for the host, although it is no part of the prompt.
    const isShort = getRawText(agent.prompt).trim().length < MIN_AGENT_PROMPT_LENGTH;
    if (isShort && !tree.readText(agent.place.file).includes(FOOTER_START)) {
      const reason = `its prompt has fewer than ${MIN_AGENT_PROMPT_LENGTH} characters`;
      yield componentSkipped(agent.place, { kind: 'agent', host, reason, fix: 'Write a longer prompt.' });
    }
    if (frontmatter?.get('tools')?.items?.length === 0) {
      const alternative = 'An empty list gives the agent every tool. Name one, such as `todo_write`.';
      yield fieldIgnored(getFieldLocation(agent, 'tools'), { field: 'tools', host, alternative });
    }
    for (const { tool } of agent.tools.denied) {
      if (tool.type !== 'other' || !['Bash', 'Read', 'Write', 'Task'].includes(tool.name)) continue;
      const alternative = `The agent keeps the tool. Use the name that ${host} gives it, such as \`run_shell_command\`.`;
      yield fieldIgnored(getFieldLocation(agent, 'denied'), { field: tool.name, host, alternative });
    }
  }
}

/** The manifest interpolates `${extensionPath}`, and a hooks file does not, so the hook cannot find its script. */
function* checkHooks({ nativeHooks, host, dialect }: LintContext): Generator<Diagnostic> {
  for (const hook of nativeHooks) {
    const rawText = '${extensionPath}';
    if (hook.handler.type !== 'shell' || hook.place.file.endsWith(dialect.layout?.manifest ?? '')) continue;
    if (!getRawText(hook.handler.command).includes(rawText)) continue;
    const args = { rawText, host, suggestion: '${CLAUDE_PLUGIN_ROOT}' };
    yield { ...variableLiteral(getFieldLocation(hook, 'command'), args), severity: 'error', affects: ['hook-input'] };
  }
}

export const qwenChecks: HostChecks = {
  schemas,
  // The host reads frontmatter line by line if it is not YAML.
  frontmatterRepair: { command: ANY_FIELD_LINE, skill: ANY_FIELD_LINE, agent: ANY_FIELD_LINE },
  toleratedManifestKeys: ['skills', 'agents'],
  sharedNames: ['agents', 'mcpServers'],
  rules: [checkCommands, checkAgents, checkHooks],
};
