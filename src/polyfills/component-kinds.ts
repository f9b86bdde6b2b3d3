// Writes a component as another kind if the host lacks its own, or supports its restrictions only on another.
import { isUnder } from '../files/paths.ts';
import { getDefaultDirectory } from '../formats/default-directories.ts';
import type { Dialect, LayoutDialect, MarkdownKind } from '../formats/dialect.ts';
import { HOSTS } from '../formats/registry.ts';
import { createEmptyAgent, createEmptyInstruction } from '../ir/constructors.ts';
import { listRunnableComponents, restrictsTools } from '../ir/inventory.ts';
import { omitUndefined } from '../ir/json.ts';
import type { Agent, Instruction, OutputStyle, Plugin } from '../ir/types.ts';
import { indexOwners, mergeIntoOwner, type MarkedComponent } from './helper-components.ts';

export type MarkdownComponent =
  | { sourceKind: 'command' | 'skill'; component: Instruction }
  | { sourceKind: 'agent'; component: Agent }
  | { sourceKind: 'output-style'; component: OutputStyle };

export const KINDS = ['command', 'skill', 'agent'] as const;
type Kind = (typeof KINDS)[number];
type PromptComponent = Instruction | Agent;
/** The marks in each component's prompt footer. */
export type MarksByComponent = Map<PromptComponent, string[]>;

/** Lists the components in priority order: on a name collision, the first keeps the name. */
export function listMarkdownComponents(plugin: Plugin): MarkdownComponent[] {
  return [
    ...plugin.skills.map((component) => ({ sourceKind: 'skill' as const, component })),
    ...plugin.commands.map((component) => ({ sourceKind: 'command' as const, component })),
    ...plugin.agents.map((component) => ({ sourceKind: 'agent' as const, component })),
    ...plugin.outputStyles.map((component) => ({ sourceKind: 'output-style' as const, component })),
  ];
}

/**
 * Returns the agent that runs `component`. A host with `context` requires a fork, and the main agent counts as none.
 */
export function getForkAgent(component: Instruction, { format }: Plugin): Instruction['agent'] {
  const { fields, mainAgent } = HOSTS[format].dialect;
  return (component.fork || !fields.skill.includes('context')) && component.agent !== mainAgent
    ? component.agent
    : undefined;
}

/** Where only agents support tool limits, a restricted command or skill is forked into a generated runner agent. */
export function needsRunner(component: Instruction, { fields }: Dialect): boolean {
  return (
    restrictsTools(component.tools) && fields.skill.includes('agent') && !fields.skill.includes('disallowed-tools')
  );
}

export function isForked(component: Instruction, plugin: Plugin, target: LayoutDialect): boolean {
  return (
    component.fork === true || typeof getForkAgent(component, plugin) === 'object' || needsRunner(component, target)
  );
}

/** Returns the kind that a component is written as. If it is another kind, the footer must have `sourceKind` as a mark. */
export function getTargetKind(
  { sourceKind, component }: MarkdownComponent,
  plugin: Plugin,
  target: LayoutDialect,
): MarkdownKind {
  const { fields, layout, format } = target;
  const agents = getDefaultDirectory('agent', target);
  const hasAgents = agents !== undefined && !layout.skillsAreAgents;
  if (sourceKind === 'output-style') return sourceKind;
  if (sourceKind === 'agent') {
    const isNativeAgent = plugin.format === format && agents !== undefined && isUnder(agents, component.path ?? '');
    return hasAgents || isNativeAgent ? sourceKind : 'skill';
  }
  if (component.tools.only && sourceKind === 'skill' && hasAgents) return 'agent';
  if (!getDefaultDirectory('command', target)) return 'skill';
  if (!component.invocation.model && !fields.skill.includes('disable-model-invocation')) return 'command';
  const isSkillOnlyField = (field: string): boolean => fields.skill.includes(field) && !fields.command.includes(field);
  const needsSkill =
    (!component.invocation.user && isSkillOnlyField('user-invocable')) ||
    (isForked(component, plugin, target) && isSkillOnlyField('context'));
  return needsSkill ? 'skill' : sourceKind;
}

/**
 * Restores each component's original kind, in place, and merges helper components. Returns a function that updates the
 * references of a plugin accordingly.
 */
export function revertKinds(plugins: readonly Plugin[], allMarks: MarksByComponent): (plugin: Plugin) => void {
  const moved = new Map<string, { kind: Kind; name: string }>();
  for (const plugin of plugins) {
    const entries = KINDS.flatMap((kind) =>
      plugin[`${kind}s`].map((component): MarkedComponent => ({
        kind,
        component,
        marks: allMarks.get(component) ?? [],
      })),
    );
    const owners = indexOwners(entries);
    const remaining = entries.filter((entry) => {
      const owner = mergeIntoOwner(entry, owners) ?? entry;
      moved.set(`${plugin.name}\0${entry.kind}\0${entry.component.name}`, {
        kind: getOriginalKind(owner),
        name: owner.component.name,
      });
      return owner === entry;
    });
    for (const kind of KINDS) plugin[`${kind}s`] = [];
    for (const entry of remaining) {
      const [kind, { component, marks }] = [getOriginalKind(entry), entry];
      if (kind !== 'agent') plugin[`${kind}s`].push(toInstruction(component, marks));
      else
        plugin.agents.push(
          'mode' in component
            ? component
            : { ...createEmptyAgent('', component.place), ...pickSharedFields(component) },
        );
    }
  }
  return (referrer) => {
    for (const segment of listRunnableComponents(referrer).flatMap(({ prompt }) => prompt)) {
      if (segment.type !== 'reference' || !('plugin' in segment.target)) continue;
      const { plugin, kind, name } = segment.target;
      segment.target = { ...segment.target, ...moved.get(`${plugin}\0${kind}\0${name}`) };
    }
  };
}

function getOriginalKind({ kind, marks }: MarkedComponent): Kind {
  return KINDS.find((candidate) => marks.includes(candidate)) ?? kind;
}

function pickSharedFields(component: PromptComponent): Pick<Agent, keyof Agent & keyof Instruction> {
  const { name, path, description, prompt, tools, model, effort, background, skills, hooks, place, places, extras } =
    component;
  return omitUndefined({
    name,
    path,
    description,
    prompt,
    tools,
    model,
    effort,
    background,
    skills,
    hooks,
    place,
    places,
    extras,
  });
}

function toInstruction(component: PromptComponent, marks: string[]): Instruction {
  const instruction =
    'mode' in component
      ? { ...createEmptyInstruction('', component.place), ...pickSharedFields(component), fork: true }
      : component;
  if (marks.includes('user-only')) instruction.invocation.model = false;
  if (marks.includes('model-only')) instruction.invocation.user = false;
  if (marks.includes('inline')) delete instruction.fork;
  return instruction;
}
