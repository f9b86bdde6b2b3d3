import { componentSkipped, fieldIgnored } from '../../diagnostics/codes/validation.ts';
import { toolUnknown, modelUnknown } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { Tool } from '../../ir/types.ts';
import { getFieldLocation, type LintContext } from '../lint-context.ts';

/** Returns the host's built-in tool names, or undefined if they are not all known. */
export function listToolNames({ dialect, checks }: LintContext, aliases: readonly string[]): string[] | undefined {
  return checks.tools && [...Object.values(dialect.tools), ...checks.tools, ...aliases];
}

/** Suggests a tool for an unknown name. A plugin's own server is often named with another context's prefix. */
export function suggestToolName(
  name: string,
  known: readonly string[],
  { plugin, dialect }: LintContext,
): string | undefined {
  if (!name.startsWith('mcp__')) return findClosestName(name, known);
  if (plugin.layout !== 'plugin') return undefined;
  for (const { name: server } of plugin.mcpServers) {
    const expectedPrefix = dialect.mcpTools.prefix(server, plugin.name);
    const actualPrefix = [`mcp__${server}`, `mcp__plugin_${plugin.name}_${server}`].find(
      (prefix) => prefix !== expectedPrefix && `${name}__`.startsWith(`${prefix}__`),
    );
    if (actualPrefix) return expectedPrefix + name.slice(actualPrefix.length);
  }
  return undefined;
}

export function* checkToolLists(context: LintContext): Generator<Diagnostic> {
  const { host, dialect } = context;
  const known = listToolNames(context, Object.keys(dialect.toolAliases));
  if (!known) return;
  const isUnknown = (tool: Tool): boolean =>
    tool.type === 'other' && !tool.name.includes('*') && !known.includes(tool.name);
  for (const { kind, part } of context.prompts) {
    const { only = [], preApproved, denied } = part.tools;
    const rules = [...only, ...preApproved, ...denied];
    for (const [index, { tool }] of rules.entries()) {
      const isForeign = tool.type === 'mcp' && !tool.plugin;
      const name = tool.type === 'other' ? tool.name : isForeign ? `mcp__${tool.server}__${tool.tool ?? '*'}` : '';
      const suggestion = name ? suggestToolName(name, known, context) : undefined;
      const place = getFieldLocation(part, index < rules.length - denied.length ? 'tools' : 'denied');
      if (isUnknown(tool) || (isForeign && suggestion)) yield toolUnknown(place, { name, host, suggestion });
    }
    if (kind === 'agent' && only.length > 0 && only.every(({ tool }) => isUnknown(tool))) {
      const reason = 'none of its tools exists';
      yield componentSkipped(getFieldLocation(part, 'tools'), {
        kind,
        host,
        reason,
        fix: 'Correct the names of its tools.',
      });
    }
  }
}

/** For hosts that grant an agent the whole Bash tool for `Bash(git *)`. */
export function* checkToolPatterns({ plugin, host }: LintContext): Generator<Diagnostic> {
  const alternative = 'The whole tool is allowed. Leave it out, or guard it with a PreToolUse hook.';
  for (const agent of plugin.agents) {
    // A pattern on the agent tool names the agents that it may start.
    const rule = agent.tools.only?.find(
      ({ tool, pattern }) => pattern !== undefined && tool.type === 'builtin' && tool.id !== 'agent',
    );
    if (rule) yield fieldIgnored(getFieldLocation(agent, 'tools'), { field: `(${rule.pattern})`, host, alternative });
  }
}

export function* checkModels({ prompts, dialect, checks, host }: LintContext): Generator<Diagnostic> {
  const { modelId } = checks;
  const aliases = [...dialect.models.aliases, ...dialect.models.inherit];
  for (const { part } of prompts) {
    const model = part.model?.name;
    if (!modelId || !model || aliases.includes(model) || modelId.pattern.test(model)) continue;
    const known = [...dialect.models.aliases, modelId.label].join(', ');
    yield modelUnknown(getFieldLocation(part, 'model'), {
      model,
      host,
      known,
      suggestion: findClosestName(model, aliases),
    });
  }
}
