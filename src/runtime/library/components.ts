// Expands and activates the commands, skills and agents of an active plugin.
import { dirname, join } from 'node:path';
import { formatReference } from '../../formats/print-prompt.ts';
import { invocationForbidden } from '../../diagnostics/codes/runtime.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { NEUTRAL_FORMAT } from '../../ir/format.ts';
import type { Agent, Instruction, OutputStyle } from '../../ir/types.ts';
import type { HookEngine } from '../hooks/engine.ts';
import { expandAgentHooks } from '../hooks/selection.ts';
import { expandPrompt, type ExpandedPrompt, type ExpansionContext } from '../prompts/expand.ts';
import { evaluateToolPolicy } from '../tool-policy.ts';
import { validateToolUse } from './events.ts';
import type { Mount } from './mounts.ts';
import type { Activation, Entry, Invocation, RuntimeHost } from './types.ts';

/** References resolve to Claude Code's names, which the registries and `mcpTools` use. */
export function createExpansion({ candidate, context }: Mount, { path = '' }: OutputStyle): ExpansionContext {
  return {
    plugin: context,
    format: candidate.plugin.format,
    skillDir: join(context.root, dirname(path)),
    nameOf: (target) => formatReference(target, HOSTS[NEUTRAL_FORMAT].dialect),
  };
}

export async function expandInstruction(
  mount: Mount,
  { name, definition }: Entry<Instruction>,
  { by = 'user', signal, ...invocation }: Invocation,
  { runShell, denies }: RuntimeHost,
): Promise<ExpandedPrompt> {
  if (!definition.invocation[by]) throw new Refusal(invocationForbidden(definition.place, { name, caller: by }));
  const kind = mount.candidate.plugin.skills.includes(definition) ? 'skill' : 'command';
  const expansion: ExpansionContext = {
    ...createExpansion(mount, definition),
    ...invocation,
    kind,
    tools: definition.tools,
    denies,
    shell: runShell ? 'run' : 'request',
    run: runShell,
    signal: signal ? AbortSignal.any([signal, mount.signal]) : mount.signal,
  };
  const expanded = await expandPrompt(definition.prompt, expansion);
  // A skill refers to its other files by paths relative to its directory.
  const base = kind === 'skill' && definition.path ? `Base directory for this skill: ${expansion.skillDir}\n\n` : '';
  const { skills } = definition;
  const skillInstruction =
    skills.length > 0 ? `First load these skills with the Skill tool: ${skills.join(', ')}.\n\n` : '';
  return { ...expanded, text: base + skillInstruction + expanded.text };
}

export function activateComponent(
  mount: Mount,
  component: Instruction | Agent,
  sessionId: string,
  engine: HookEngine,
  { denies }: RuntimeHost,
): Activation {
  const { context, signal } = mount;
  const removeHooks = engine.addHooks(
    context,
    'mode' in component ? expandAgentHooks(component.hooks) : component.hooks,
    sessionId,
  );
  const end = (): void => {
    signal.removeEventListener('abort', end);
    removeHooks();
  };
  signal.addEventListener('abort', end);
  const { skillDir } = createExpansion(mount, component);
  return {
    async decide(use) {
      validateToolUse(use);
      // After the plugin is unloaded, the component's guards no longer run, so every call is denied.
      if (signal.aborted || (await denies?.(use))) return 'deny';
      return evaluateToolPolicy(component.tools, use, context, { sessionId, skillDir });
    },
    end,
  };
}
