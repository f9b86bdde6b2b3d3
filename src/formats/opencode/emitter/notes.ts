// Reports, once per plugin, minor OpenCode differences that do not change what a component does.
import { openCodeNote } from '../../../diagnostics/codes/opencode-output.ts';
import { listAllHooks } from '../../../ir/inventory.ts';
import type { OpenCodePortContext } from './context.ts';

export function reportMinorDifferences({ plugin, options, report }: OpenCodePortContext): void {
  if (plugin.format === 'opencode') return;
  const instructions = [...plugin.commands, ...plugin.skills];
  const hooks = listAllHooks(plugin);
  const notes = [
    {
      component: instructions.find(({ invocation, tools }) => invocation.model && tools.preApproved.length > 0),
      difference:
        "When the model loads a command or skill, `allowed-tools` does not skip OpenCode's permission prompts.",
      hint: 'Type it yourself, if your rules ask about those tools.',
    },
    {
      component: instructions.find(({ invocation, fork }) => invocation.user && fork),
      difference: "After a forked skill that you type, the main model gets a turn with the subagent's answer.",
      hint: "Open the subagent's session for its own words.",
      affects: ['turn-end' as const],
    },
    {
      component: hooks.find(({ event }) => event === 'SessionStart'),
      difference: 'SessionStart fires at the first prompt of a session, and not when it is opened.',
      hint: 'Nothing to do, unless the hook greets you.',
    },
    {
      component: hooks.find(({ event }) => event === 'Stop'),
      difference:
        "OpenCode 1's `opencode run --attach` ends at the first answer, while a turn that a Stop hook continues goes on in the server.",
      hint: 'Omit --attach, or use OpenCode 2.',
    },
    {
      component: options.eject ? plugin.hooks[0] : undefined,
      difference: 'Ejected hooks run before or after those of other plugins, and not together with them.',
      hint: 'Nothing to do, unless hooks of several plugins rewrite the same call.',
    },
  ];
  for (const { component, ...note } of notes) if (component) report.addDiagnostic(openCodeNote(component.place, note));
}
