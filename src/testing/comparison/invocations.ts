// The components and hooks that take part in the turns of a scenario.
import { getEventTraits } from '../../ir/hook-events.ts';
import type { Agent, Hook, Instruction, Plugin } from '../../ir/types.ts';
import { matchesCall } from '../hook-matching.ts';
import type { Component } from '../host-plugin.ts';
import type { TurnRecord } from '../playback/record-turn.ts';
import { findCalledComponent, findTypedComponent, listCalls } from '../scenarios/scenario.ts';
import type { CallStep, Turn } from '../scenarios/schema.ts';

const TURN_EVENTS = ['SessionStart', 'UserPromptSubmit', 'UserPromptExpansion', 'Stop', 'InstructionsLoaded'];
const CALL_EVENTS = ['PostToolBatch', 'CwdChanged', 'FileChanged'];
const SUBAGENT_EVENTS = ['SubagentStart', 'SubagentStop'];

/** A component whose prompt a turn loads. */
export interface Invocation {
  component: Instruction | Agent;
  args: string;
  /** The call that loads it. Absent if the user invokes it. */
  step?: CallStep;
  /** The component that names it as its agent or among its skills. Absent if it is invoked directly. */
  loader?: Instruction | Agent;
}

/** `invocation`, the agent that runs its component, and the skills that either preloads. */
function addIndirectInvocations(invocation: Invocation, plugin: Plugin): Invocation[] {
  const { component: loader, step } = invocation;
  const target = 'invocation' in loader ? loader.agent : undefined;
  const agents = plugin.agents.filter(
    ({ name }) => typeof target === 'object' && target.kind === 'agent' && target.name === name,
  );
  const skillNames = [loader, ...agents].flatMap(({ skills }) =>
    skills.map((name) => name.replace(`${plugin.name}:`, '')),
  );
  const skills = plugin.skills.filter(({ name }) => skillNames.includes(name));
  return [invocation, ...[...agents, ...skills].map((component) => ({ component, args: '', step, loader }))];
}

export function listInvocations(plugin: Plugin, turns: readonly Turn[]): Invocation[] {
  return turns.flatMap((turn) => {
    const candidates = [
      { component: findTypedComponent(plugin, turn), args: turn.arguments ?? '' },
      ...listCalls(turn.model).map(({ step }) => ({
        component: findCalledComponent(plugin, step),
        args: (step.tool === 'skill' && step.input.arguments) || '',
        step,
      })),
    ];
    return candidates.flatMap(({ component, ...rest }) =>
      component ? addIndirectInvocations({ component, ...rest }, plugin) : [],
    );
  });
}

export function startsSubagent(steps: readonly CallStep[], invocations: readonly Invocation[]): boolean {
  return (
    steps.some(({ tool }) => tool === 'agent') ||
    invocations.some(({ component }) => 'fork' in component && component.fork)
  );
}

/** A hook for failures needs a call that failed on some host, and one for denials a call that was blocked. */
function canFollowCall({ event }: Hook, step: CallStep, records: readonly TurnRecord[]): boolean {
  const calls = records.flatMap((record) => record.calls.get(step) ?? []);
  if (event === 'PermissionDenied') return calls.some(({ status }) => status === 'blocked');
  // Some hosts pass on the error of a server unmarked.
  if (!getEventTraits(event).hasError || step.tool === 'mcp') return true;
  return calls.some(({ status, hasCommandFailed }) => hasCommandFailed || !['ran', 'blocked'].includes(status));
}

/** The hooks that `turns` can fire on the source host. One in frontmatter is mapped to its component, others to themselves. */
export function listFiredHooks(
  plugin: Plugin,
  turns: readonly Turn[],
  invocations: readonly Invocation[],
  records: readonly TurnRecord[],
): Map<Hook, Component> {
  const steps = turns.flatMap(({ model }) => listCalls(model)).map(({ step }) => step);
  const hasSubagent = startsSubagent(steps, invocations);
  const events = turns.flatMap(({ compact, resume }) => {
    if (compact) return ['PreCompact', 'PostCompact', 'SessionStart'];
    if (resume) return ['SessionEnd', 'SessionStart'];
    return [...TURN_EVENTS, ...(steps.length > 0 ? CALL_EVENTS : []), ...(hasSubagent ? SUBAGENT_EVENTS : [])];
  });
  const owners = [
    ...plugin.hooks.map((hook): [Hook, Component] => [hook, hook]),
    ...invocations.flatMap(({ component }) => component.hooks.map((hook): [Hook, Component] => [hook, component])),
  ];
  return new Map(
    owners.filter(
      ([hook]) =>
        !hook.disabled &&
        (events.includes(hook.event) ||
          steps.some((step) => matchesCall(hook, step, plugin) && canFollowCall(hook, step, records))),
    ),
  );
}
