import { findNameCollisions, resolveNameCollision, type Caller } from '../../formats/name-collisions.ts';
import type { Agent, Format, Hook, Instruction, SourceLocation, Plugin } from '../../ir/types.ts';
import type { CallStep, HostSettings, ScenarioDocument, Step, Turn } from './schema.ts';

export type DocumentPath = readonly PropertyKey[];

export interface Scenario extends ScenarioDocument {
  /** The location of a value of the document. For a generated scenario, that of its component. */
  locate(path?: DocumentPath): SourceLocation;
  /** Set for a scenario that was generated from the IR. */
  generated?: {
    /** Why it cannot run on any host. */
    skipReason?: string;
    /** The hooks that its last turn must fire. Their handlers are instrumented to record each run. */
    tracedHooks?: Hook[];
  };
}

/** A call of a turn's script. `path` is relative to the turn. */
export interface ScriptedCall {
  step: CallStep;
  path: DocumentPath;
  /** The call that started the subagent which makes this call. */
  parent?: CallStep;
}

export function listCalls(
  steps: readonly Step[] = [],
  parentPath: DocumentPath = [],
  parent?: CallStep,
): ScriptedCall[] {
  return steps.flatMap((step, index) => {
    if ('text' in step) return [];
    const path = [...parentPath, 'model', index];
    return [{ step, path, parent }, ...('model' in step ? listCalls(step.model, path, step) : [])];
  });
}

/** Splits `scenarios` into the sequences that share one host start. */
export function groupScenarios(scenarios: readonly Scenario[]): Scenario[][] {
  const groups: Scenario[][] = [];
  for (const scenario of scenarios) {
    if (scenario.continue) groups.at(-1)?.push(scenario);
    else groups.push([scenario]);
  }
  return groups;
}

export function hasVersionedSettings({ hosts = {} }: Scenario, format: Format): boolean {
  return Object.keys(hosts).some((key) => key.startsWith(`${format}@`));
}

/** The settings of every matching key of `hosts`. Those of a longer key take precedence. */
export function getHostSettings({ hosts = {} }: Scenario, format: Format, version = ''): HostSettings {
  const matchingEntries = Object.entries(hosts)
    .filter(([key]) => key === format || `${format}@${version}.`.startsWith(`${key}.`))
    .toSorted(([a], [b]) => a.length - b.length);
  return Object.assign({}, ...matchingEntries.map(([, settings]) => settings));
}

function findInstruction(plugin: Plugin, name: string, caller: Caller): Instruction | undefined {
  const collision = findNameCollisions(plugin).find(({ skill }) => skill.name === name);
  if (collision) return resolveNameCollision(collision, `${plugin.name}:${name}`, caller);
  return [...plugin.commands, ...plugin.skills].find((instruction) => instruction.name === name);
}

/** The component whose prompt `step` loads. */
export function findCalledComponent(plugin: Plugin, step: CallStep): Instruction | Agent | undefined {
  if (step.tool === 'skill') return findInstruction(plugin, step.input.name, 'model');
  return step.tool === 'agent' ? plugin.agents.find(({ name }) => name === step.input?.name) : undefined;
}

export function findTypedComponent(plugin: Plugin, { command }: Turn): Instruction | undefined {
  return command === undefined ? undefined : findInstruction(plugin, command, 'user');
}
