// Expands commands and skills as their source host would.
import { getNativeModel } from '../../formats/opencode/agent-fields.ts';
import { getReferenceName } from '../../formats/opencode/reference-name.ts';
import { HOSTS } from '../../formats/registry.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import type { Instruction, OutputStyle, ToolRule } from '../../ir/types.ts';
import { getPluginEnvironment } from '../../runtime/option-variables.ts';
import { expandPrompt, renderPrompt } from '../../runtime/prompts/expand.ts';
import { createExpansion, findSkill, type Catalog, type CatalogEntry } from './catalog.ts';
import { getRootSession, type Runtime, type Session, type Invoker } from './runtime.ts';
import { getShellEnvironment } from './shell-environment.ts';
import { isDeniedByUserRules } from './user-rules.ts';

/** A shell block must not run a command that the agent's tool rules would deny to the model. */
function canRunShellBlocks({ catalog }: Runtime, session: Session): boolean {
  const isShell = (rule: ToolRule): boolean => targetsTool(rule, 'shell');
  const { only, denied = [], ask = [] } = catalog.agents.get(session.agent ?? '')?.component.tools ?? {};
  return ![...denied, ...ask].some(isShell) && (only?.some((rule) => isShell(rule) && !rule.pattern) ?? true);
}

/** A command without a description uses the first line of its prompt. */
function getDescription(entry: CatalogEntry<Instruction>): string | undefined {
  const { kind, component } = entry;
  const getFirstLine = (): string | undefined => /[^\s#].{0,99}/.exec(renderPreview(entry))?.[0];
  return component.description ?? (kind === 'command' ? getFirstLine() : undefined);
}

/** OpenCode has no argument hint field, so the hint is appended to the description in the command list. */
export function getUserDescription(entry: CatalogEntry<Instruction>): string | undefined {
  return [getDescription(entry), entry.component.argumentHint].filter(Boolean).join(' ') || undefined;
}

/** Returns the text that tells the model when to load the skill. OpenCode omits a skill without one from its list. */
export function getModelDescription(entry: CatalogEntry<Instruction>): string | undefined {
  const { invocation, whenToUse } = entry.component;
  return (invocation.model && [getDescription(entry), whenToUse].filter(Boolean).join(' - ')) || undefined;
}

/** The content that OpenCode stores for a served skill, whose text is read and expanded only when it is loaded. */
export const SKILL_PLACEHOLDER = 'Load this skill with the skill tool.';

/** Returns the skills that have no native file, and the commands that the model may load as skills. */
export function getServedSkills({ instructions }: Catalog): CatalogEntry<Instruction>[] {
  return [...instructions.values()].filter(({ kind, native, component }) =>
    kind === 'skill' ? !native : component.invocation.model,
  );
}

/** Renders the prompt without interpolating arguments, shell blocks or files. */
export function renderPreview(entry: CatalogEntry<OutputStyle>): string {
  return renderPrompt(entry.component.prompt, createExpansion(entry)).trim();
}

export function renderPreloadedSkills(
  catalog: Catalog,
  { plugin, component }: CatalogEntry<{ skills: string[] }>,
): string[] {
  return component.skills.flatMap((name) => {
    const skill = findSkill(catalog, plugin.name, name);
    if (!skill?.component.invocation.model) return [];
    return `# Skill: ${skill.name}\nBase directory for this skill: ${createExpansion(skill).skillDir}\n\n${renderPreview(skill)}`;
  });
}

/** Returns the agent that runs the instruction, or undefined if the current agent does. */
export function resolveAgent({
  plugin,
  native,
  component: { agent, fork },
}: CatalogEntry<Instruction>): string | undefined {
  if (native?.agent) return native.agent;
  if (!fork && plugin.format !== 'opencode') return undefined;
  const named = typeof agent === 'object' ? getReferenceName(plugin, agent) : plugin.format === 'opencode' && agent;
  // The planning subagent of other hosts is read-only, like OpenCode's `explore`.
  const isPlanAgent = typeof agent === 'object' && agent.kind === 'builtin-agent' && agent.name === 'plan';
  return isPlanAgent ? 'explore' : named || (fork ? 'general' : undefined);
}

/** OpenCode keeps a command's model for later turns. Other hosts use it for one turn only. */
export function usesTemporaryModel({ plugin, component }: CatalogEntry<Instruction>): boolean {
  return plugin.format !== 'opencode' && !component.fork && getNativeModel(component) !== undefined;
}

/** Applies the instruction's tool rules for the rest of the turn, and its hooks for the rest of the session. */
export function activateInstruction(
  runtime: Runtime,
  session: Session,
  entry: CatalogEntry<Instruction>,
  by: Invoker,
): void {
  const root = getRootSession(session);
  session.active.push({ entry, by });
  if (root.hookedComponents.has(entry.name)) return;
  root.hookedComponents.add(entry.name);
  runtime.engine.addHooks(entry.context, entry.component.hooks, root.id);
}

/** Throws if a shell block fails in a way that would abort the command on the source host. */
export async function expandInstruction(
  runtime: Runtime,
  session: Session,
  entry: CatalogEntry<Instruction>,
  args: string,
  by: Invoker,
): Promise<string> {
  const expansion = createExpansion(entry);
  const { text, failure } = await expandPrompt(entry.component.prompt, {
    ...expansion,
    plugin: {
      ...entry.context,
      env: { ...getPluginEnvironment(entry.context), ...getShellEnvironment(runtime, session) },
    },
    arguments: args,
    mentions: by === 'user',
    tools: entry.component.tools,
    sessionId: getRootSession(session).id,
    shell: canRunShellBlocks(runtime, session) ? 'run' : 'request',
    denies: (use) => isDeniedByUserRules(runtime.host, session.agent, use, entry.context, by === 'user'),
  });
  if (failure) throw new Error(`${entry.name} was not run, since ${failure}`);
  const base = entry.kind === 'skill' ? [`Base directory for this skill: ${expansion.skillDir}`] : [];
  const expanded = [...base, text.trim(), ...renderPreloadedSkills(runtime.catalog, entry)].join('\n\n');
  if (HOSTS[entry.plugin.format].protocol.quirks.retainsPrompts && !entry.component.fork) {
    session.loadedPrompts.delete(entry.name);
    session.loadedPrompts.set(entry.name, expanded);
  }
  return expanded;
}

export function runInSubagent(
  runtime: Runtime,
  session: Session,
  entry: CatalogEntry<Instruction>,
  prompt: string,
): Promise<string> {
  const agent = resolveAgent(entry) ?? 'general';
  return runtime.host.runChild({ parent: session.id, agent, prompt, model: getNativeModel(entry.component) });
}

/** Returns the skill tool's input schema, extended with `args`. `key` is the name field in this OpenCode version. */
export function createSkillSchema(key: 'name' | 'id'): object {
  const properties = {
    [key]: { type: 'string', description: 'An available skill' },
    args: { type: 'string', description: 'Arguments for the skill, if it takes any' },
  };
  return { type: 'object', properties, required: [key] };
}
