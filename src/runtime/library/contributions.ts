import { join } from 'node:path';
import type { MarkdownKind } from '../../formats/dialect.ts';
import {
  findNameCollisions,
  resolveNameCollision,
  type Caller,
  type NameCollision,
} from '../../formats/name-collisions.ts';
import { HOSTS } from '../../formats/registry.ts';
import { formatHookName } from '../../ir/inventory.ts';
import type { Instruction, Plugin } from '../../ir/types.ts';
import { getRuleSkills } from '../../polyfills/rule-skills.ts';
import { createRegistry } from './registry.ts';
import { TIERS, type Candidate, type Entry, type Registry, type Runtime } from './types.ts';

type Named = { name: string } & Partial<Pick<Instruction, 'label' | 'aliases'>>;
type RegistryKey = 'commands' | 'skills' | 'agents' | 'outputStyles' | 'rules' | 'mcpServers' | 'lspServers';

export interface Contributions extends Pick<Runtime, RegistryKey | 'hooks' | 'binPaths' | 'settings'> {
  /** Commands and skills, which share one namespace. The caller decides which of the two gets a name that both have. */
  instructions: Record<'user' | 'model', Registry<Instruction>>;
}

/** Builds the registries of the active plugins. */
export function collectContributions(active: readonly Candidate[]): Contributions {
  const names = new Map<Entry<unknown>, string[][]>();
  const createEntry = <Component>(
    { id, tier, plugin }: Candidate,
    name: string,
    definition: Component,
  ): Entry<Component> => ({
    name: `${plugin.name}:${name}`,
    plugin: id,
    tier,
    definition,
  });
  const buildRegistry = <Component>(kind: string, entries: Entry<Component>[]): Registry<Component> =>
    createRegistry(kind, entries, (entry) => names.get(entry) ?? []);
  const entries = <Component extends Named>(
    getComponents: (plugin: Plugin) => Component[],
    kind?: MarkdownKind,
  ): Entry<Component>[] =>
    active.flatMap((candidate) =>
      getComponents(candidate.plugin).map((component) => {
        const entry = createEntry(candidate, component.name, component);
        names.set(entry, [[entry.name], [component.name], getAliasNames(component, candidate.plugin, kind)]);
        return entry;
      }),
    );

  const commands = entries((plugin) => plugin.commands, 'command');
  const skills = entries((plugin) => [...plugin.skills, ...getRuleSkills(plugin)], 'skill');
  const collisions = new Map<Instruction, NameCollision>();
  for (const collision of active.flatMap(({ plugin }) => findNameCollisions(plugin)))
    collisions.set(collision.command, collision).set(collision.skill, collision);
  const buildInstructionRegistry = (caller: Caller): Registry<Instruction> =>
    createRegistry('command or skill', [...commands, ...skills], (entry) => {
      const { definition } = entry;
      const collision = collisions.get(definition);
      const groups = names.get(entry) ?? [];
      if (!collision) return groups;
      const isTaken = (name: string): boolean =>
        [entry.name, definition.name].includes(name) && resolveNameCollision(collision, name, caller) !== definition;
      return groups.map((group) => group.filter((name) => !isTaken(name)));
    });
  const byPrecedence = active.toSorted((a, b) => TIERS.indexOf(a.tier) - TIERS.indexOf(b.tier));
  const isEnabled = ({ disabled }: { disabled?: boolean }): boolean => !disabled;
  return {
    commands: buildRegistry('command', commands),
    skills: buildRegistry('skill', skills),
    instructions: { user: buildInstructionRegistry('user'), model: buildInstructionRegistry('model') },
    agents: buildRegistry(
      'agent',
      entries((plugin) => plugin.agents, 'agent'),
    ),
    outputStyles: buildRegistry(
      'output style',
      entries((plugin) => plugin.outputStyles, 'output-style'),
    ),
    rules: buildRegistry(
      'rule',
      entries((plugin) => plugin.rules ?? []),
    ),
    mcpServers: buildRegistry(
      'MCP server',
      entries((plugin) => plugin.mcpServers.filter(isEnabled)),
    ),
    lspServers: buildRegistry(
      'LSP server',
      entries((plugin) => plugin.lspServers),
    ),
    hooks: active.flatMap((candidate) =>
      candidate.plugin.hooks.filter(isEnabled).map((hook) => createEntry(candidate, formatHookName(hook), hook)),
    ),
    binPaths: active.filter(({ plugin }) => plugin.bin.length > 0).map(({ root }) => join(root, 'bin')),
    settings: Object.fromEntries(
      byPrecedence.flatMap(({ plugin }) => plugin.settings.map(({ key, value }) => [key, value])),
    ),
  };
}

/** Returns the source host's qualified name, and the aliases with and without the plugin prefix. */
function getAliasNames({ name, label, aliases = [] }: Named, plugin: Plugin, kind?: MarkdownKind): string[] {
  const sourceNames =
    kind && plugin.layout === 'plugin' ? [HOSTS[plugin.format].dialect.getQualifiedName(kind, plugin.name, name)] : [];
  return [
    ...sourceNames,
    ...[...(label ? [label] : []), ...aliases].flatMap((alias) => [alias, `${plugin.name}:${alias}`]),
  ];
}
