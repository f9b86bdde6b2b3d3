// Resolves a name that a command and a skill of one plugin share, as the plugin's source host does.
import { listRunnableComponents } from '../ir/inventory.ts';
import type { Instruction, Plugin } from '../ir/types.ts';
import { HOSTS } from './registry.ts';

export interface NameCollision {
  command: Instruction;
  skill: Instruction;
  /** The model gets the command under the shared name, and so can neither see nor load the skill. */
  isSkillHidden: boolean;
}

/** `preload` is an entry of a component's `skills` field. */
export type Caller = 'user' | 'model' | 'preload';

function prefersCommands({ format, layout }: Plugin): boolean {
  return layout === 'plugin' && HOSTS[format].dialect.layout?.naming.precedence === 'command';
}

export function findNameCollisions(plugin: Plugin): NameCollision[] {
  const commands = new Map(plugin.commands.map((command) => [command.name, command]));
  return plugin.skills.flatMap((skill) => {
    const command = commands.get(skill.name);
    return command ? { command, skill, isSkillHidden: command.invocation.model && prefersCommands(plugin) } : [];
  });
}

export function findHiddenSkills(plugin: Plugin): Set<Instruction> {
  return new Set(findNameCollisions(plugin).flatMap(({ skill, isSkillHidden }) => (isSkillHidden ? skill : [])));
}

/** A frontmatter `name` is an alias without the plugin prefix, which a command of that name does not hide. */
function getUnprefixedAlias({ name, label, places }: Instruction): string | undefined {
  return label ?? ('name' in places ? name : undefined);
}

/** Returns the component that `caller` gets under `rawName`: the shared name, with or without the plugin prefix. */
export function resolveNameCollision(collision: NameCollision, rawName: string, caller: Caller): Instruction {
  const { command, skill, isSkillHidden } = collision;
  if (isSkillHidden) return caller !== 'model' && rawName === getUnprefixedAlias(skill) ? skill : command;
  return caller === 'user' || !skill.invocation.model ? command : skill;
}

/**
 * Limits the invocation of each hidden skill, in place, to what its source host allows: the user can type its alias.
 * A skill that a component preloads under that alias stays available to the model, since most hosts preload no other.
 */
export function restrictHiddenSkills(plugin: Plugin): void {
  const hiddenSkills = findHiddenSkills(plugin);
  if (hiddenSkills.size === 0) return;
  const preloadedNames = new Set(listRunnableComponents(plugin).flatMap(({ skills }) => skills));
  for (const skill of hiddenSkills) {
    const alias = getUnprefixedAlias(skill);
    const { user, model } = skill.invocation;
    skill.invocation =
      alias === undefined ? { user: false, model: false } : { user, model: model && preloadedNames.has(alias) };
  }
}
