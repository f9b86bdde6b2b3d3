import { normalizeTreePath } from '../../files/paths.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { formatHookName } from '../../ir/inventory.ts';
import type { Hook, Plugin } from '../../ir/types.ts';
import { matchesCall, matchesName } from '../hook-matching.ts';
import { isTraceable } from '../hook-trace.ts';
import type { Scenario } from './scenario.ts';
import type { CallStep, Turn } from './schema.ts';

/** What fires a hook. The last of `turns` does; the earlier ones prepare it. */
interface Trigger {
  turns: Turn[];
  files?: Record<string, string>;
}

const PROMPT: Trigger = { turns: [{ prompt: 'Hello' }] };
const COMPACTION: Trigger = { turns: [{ prompt: 'Hello' }, { compact: true }, { prompt: 'Hello again' }] };

function createCallTurn(step: CallStep): Turn {
  return { prompt: 'Use the tool.', model: [step] };
}

/** Harmless calls, most likely one of which satisfies the matcher and the condition of `hook`. */
function listCandidateCalls({ event, condition }: Hook, plugin: Plugin): CallStep[] {
  const sample = condition?.pattern?.replaceAll('**/', '').replace(/\*+/g, 'sample');
  // The operand of `||` never runs, but a host matches it.
  const command = sample !== undefined && /^[\w ./:=@-]+$/.test(sample) ? `true || ${sample}` : 'true';
  if (getEventTraits(event).hasError) return [{ tool: 'shell', input: { command: `${command} && false` } }];
  const path = normalizeTreePath(sample?.replace(/^\/+/, '') ?? '') || 'sample.txt';
  const skill = plugin.skills.find(({ invocation }) => invocation.model);
  return [
    { tool: 'shell', input: { command } },
    { tool: 'write', input: { path, content: 'one\n' } },
    { tool: 'read', input: { path } },
    { tool: 'edit', input: { path, oldText: 'one', newText: 'two' } },
    { tool: 'agent' },
    ...(skill ? [{ tool: 'skill' as const, input: { name: skill.name } }] : []),
  ];
}

function findCallTrigger(hook: Hook, plugin: Plugin): Trigger | undefined {
  const step = listCandidateCalls(hook, plugin).find((candidate) => matchesCall(hook, candidate, plugin));
  if (step?.tool !== 'read' && step?.tool !== 'edit') return step && { turns: [createCallTurn(step)] };
  const { path } = step.input;
  // Some hosts edit only a file that the model has read.
  const steps: CallStep[] = step.tool === 'edit' ? [{ tool: 'read', input: { path } }, step] : [step];
  return { files: { [path]: 'one\n' }, turns: steps.map(createCallTurn) };
}

function findSubagentTrigger(hook: Hook, plugin: Plugin): Trigger | undefined {
  const { dialect } = HOSTS[hook.protocol];
  if (matchesName(hook, dialect.builtinAgents.general ?? '')) return { turns: [createCallTurn({ tool: 'agent' })] };
  const agent = plugin.agents.find(({ name }) =>
    matchesName(hook, dialect.getQualifiedName('agent', plugin.name, name)),
  );
  return agent && { turns: [createCallTurn({ tool: 'agent', input: { name: agent.name } })] };
}

function findTrigger(hook: Hook, plugin: Plugin): Trigger | undefined {
  switch (hook.event) {
    case 'UserPromptSubmit':
    case 'Stop':
      return PROMPT;
    case 'SessionStart':
      if (matchesName(hook, 'startup')) return PROMPT;
      return matchesName(hook, 'compact') ? COMPACTION : undefined;
    case 'PreCompact':
    case 'PostCompact':
      return matchesName(hook, 'manual') ? COMPACTION : undefined;
    case 'SubagentStart':
    case 'SubagentStop':
      return findSubagentTrigger(hook, plugin);
    case 'PreToolUse':
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return findCallTrigger(hook, plugin);
    default:
      return undefined;
  }
}

/** Two hooks with different triggers get different descriptions. */
function describeHook(hook: Hook): string {
  const { tool, pattern = '*' } = hook.condition ?? {};
  return tool
    ? `${formatHookName(hook)} if ${tool.type === 'builtin' ? tool.id : tool.type}(${pattern})`
    : formatHookName(hook);
}

/** One scenario for each trigger. All share a session, so the one that checks SessionStart comes first. */
export function generateHookScenarios(plugin: Plugin): Scenario[] {
  const triggers = new Map(
    plugin.hooks.filter(({ disabled }) => !disabled).map((hook) => [hook, findTrigger(hook, plugin)]),
  );
  const getOrder = (hook: Hook): number => (triggers.get(hook) === PROMPT ? 0 : 1);
  const hooksByTrigger = Map.groupBy(
    [...triggers.keys()].toSorted((a, b) => getOrder(a) - getOrder(b)),
    (hook) => JSON.stringify(triggers.get(hook) ?? describeHook(hook)),
  );
  return [...hooksByTrigger.values()].map((hooks, index): Scenario => {
    const [firstHook] = hooks as [Hook];
    const trigger = triggers.get(firstHook);
    const names = [...new Set(hooks.map(describeHook))];
    const tracedHooks = hooks.filter(isTraceable);
    const verb = tracedHooks.length > 0 || !trigger ? 'fires once' : 'has the same effects';
    return {
      name: `${names.length > 1 ? 'each of' : 'hook'} ${names.join(', ')} ${verb}`,
      continue: index > 0,
      turns: [],
      ...trigger,
      locate: () => firstHook.place,
      generated: trigger ? { tracedHooks } : { skipReason: 'No generated turn fires this hook.' },
    };
  });
}
