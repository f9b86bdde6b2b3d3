import { componentSkipped } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import * as schemas from './schemas.ts';

function* checkSkills({ plugin, rawFiles, host }: LintContext): Generator<Diagnostic> {
  for (const skill of plugin.skills) {
    const reportSkipped = (reason: string, fix: string): Diagnostic =>
      componentSkipped(getFieldLocation(skill, 'name'), { kind: 'skill', host, reason, fix });
    if (!rawFiles.getFile(skill.place.file))
      yield reportSkipped('it has no frontmatter', 'Add one with `name` and `description`.');
    else if (skill.label)
      yield reportSkipped('its `name` is not that of its directory', `Write \`name: ${skill.name}\`.`);
  }
}

export const agentPluginsChecks: HostChecks = {
  schemas,
  frontmatterRepair: {},
  allowsUnknownEvents: true,
  rules: [checkSkills],
};
