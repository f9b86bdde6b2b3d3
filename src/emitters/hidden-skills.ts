// Reports the two cases in which a port cannot hide a skill as a command of the same name does on the source host.
import { behaviourDiffers } from '../diagnostics/codes/adaptation.ts';
import { findNameCollisions } from '../formats/name-collisions.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Format, Plugin } from '../ir/types.ts';
import type { ReportBuilder } from './report-builder.ts';

export function reportHiddenSkills(plugin: Plugin, target: Format, report: ReportBuilder): void {
  if (plugin.format === target) return;
  const [source, { title }] = [HOSTS[plugin.format].dialect, HOSTS[target].dialect];
  for (const { command, skill, isSkillHidden } of findNameCollisions(plugin)) {
    if (!isSkillHidden || (command.description !== undefined && !skill.invocation.model)) continue;
    const difference = skill.invocation.model
      ? `${source.title} gives the model the command \`${command.name}\` in place of this skill. In ${title} the model can load the skill too, because a component preloads it.`
      : `${source.title} lists the command \`${command.name}\` to the model with the description of this skill. ${title} does not.`;
    report.markPartial(
      skill,
      behaviourDiffers(skill.place, {
        difference,
        alternative: 'Rename the command or the skill.',
        affects: ['prompt'],
      }),
    );
  }
}
