// Evaluates the tool rules of a session's agent and its active commands and skills.
import { PERMISSION_TOOLS, buildPermissionMap, getNativeRules } from '../../formats/opencode/agent-fields.ts';
import { isPatchTool, toNeutralTool } from '../../formats/opencode/tool-calls.ts';
import { splitPatch } from '../../formats/patch.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import type { OutputStyle, Tool, ToolId, ToolPolicy } from '../../ir/types.ts';
import type { PluginContext } from '../../runtime/context.ts';
import type { ToolCall } from '../../runtime/hooks/types.ts';
import { evaluateToolPolicy } from '../../runtime/tool-policy.ts';
import { matchesTool, type ToolUse } from '../../runtime/tool-rules.ts';
import { getAgentToolPolicy } from './agents.ts';
import { createExpansion, type CatalogEntry } from './catalog.ts';
import { getSessionChain, type Runtime, type Session } from './runtime.ts';
import { findMcpTool, resolvePolicyServers } from './servers.ts';

interface ActivePolicy {
  name: string;
  tools: ToolPolicy;
  context: PluginContext;
  skillDir?: string;
  /** The tools that the agent's native file controls, so that the user can change their permissions there. */
  nativeTools: readonly ToolId[];
}

/** OpenCode 1's tools for invalid calls and JSON output, and OpenCode 2's wrapper, whose inner calls are checked. */
export const INTERNAL_TOOLS = ['invalid', 'StructuredOutput', '_noop', 'execute'];

function getActivePolicies({ catalog }: Runtime, session: Session): ActivePolicy[] {
  const createPolicy = (
    entry: CatalogEntry<OutputStyle>,
    tools: ToolPolicy,
    nativeTools: ToolId[] = [],
  ): ActivePolicy => ({
    ...entry,
    tools: resolvePolicyServers(tools, entry, catalog),
    skillDir: createExpansion(entry).skillDir,
    nativeTools,
  });
  // The source host asks the user before the model loads a skill that pre-approves tools. OpenCode does not.
  const policies = getSessionChain(session)
    .flatMap(({ active }) => active)
    .map(({ entry, by }) =>
      createPolicy(entry, { ...entry.component.tools, ...(by === 'model' && { preApproved: [] }) }),
    );
  const agent = catalog.agents.get(session.agent ?? '');
  if (!agent) return policies;
  const denials = agent.native ? Object.keys(buildPermissionMap(agent.component.tools)) : [];
  const nativeTools = denials.flatMap((key) => PERMISSION_TOOLS[key] ?? []);
  // OpenCode enforces the `ask` rules that were written for it.
  const tools = { ...getAgentToolPolicy(agent), ...(getNativeRules(agent.component.tools) && { ask: [] }) };
  return [...policies, createPolicy(agent, tools, nativeTools)];
}

function appliesToTool({ nativeTools }: ActivePolicy, tool: Tool): boolean {
  return !targetsTool({ tool }, ...nativeTools);
}

export function createMcpToolResolver(runtime: Runtime): (name: string) => Tool | undefined {
  return (name) => findMcpTool(name, runtime.catalog, runtime.servers);
}

/** A patch counts as one tool use per file. */
export function getToolUses({ host }: Runtime, call: ToolCall): ToolUse[] {
  const files = call.patch === undefined ? [] : splitPatch(call.patch, host.directory);
  return files.length > 0 ? files : [call];
}

/** Whether any use of the tool is allowed, so that it should be offered to the model. */
export function isToolOffered(runtime: Runtime, session: Session, name: string): boolean {
  const policies = getActivePolicies(runtime, session);
  if (policies.length === 0 || INTERNAL_TOOLS.includes(name)) return true;
  const tools = (isPatchTool(name) ? ['write', 'edit'] : [name]).map((item) =>
    toNeutralTool(item, createMcpToolResolver(runtime)),
  );
  return tools.some((tool) =>
    policies
      .filter((policy) => appliesToTool(policy, tool))
      .every(
        ({ tools: { only, denied } }) =>
          !denied.some((rule) => rule.pattern === undefined && matchesTool(rule.tool, tool)) &&
          (only?.some((rule) => matchesTool(rule.tool, tool)) ?? true),
      ),
  );
}

/** Returns the decision for `call` and the component that made it. A pre-approval must cover every file of a patch. */
export function evaluateToolRules(
  runtime: Runtime,
  session: Session,
  call: ToolCall,
): { decision: 'deny' | 'ask' | 'allow'; by: string } | undefined {
  const results = getActivePolicies(runtime, session).flatMap((policy) => {
    const { name: by, tools, context, skillDir } = policy;
    const decisions = getToolUses(runtime, call).map((use) =>
      appliesToTool(policy, use.tool) ? evaluateToolPolicy(tools, use, context, { skillDir }) : undefined,
    );
    return decisions.flatMap((decision) =>
      decision && (decision !== 'allow' || decisions.every((item) => item === decision)) ? { decision, by } : [],
    );
  });
  return (['deny', 'ask', 'allow'] as const).flatMap((expected) =>
    results.filter(({ decision }) => decision === expected),
  )[0];
}
