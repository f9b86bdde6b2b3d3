import { referenceDead } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { HostChecks, LintContext } from '../../lint/lint-context.ts';
import * as schemas from './schemas.ts';

function* checkSkillHooks({ plugin, nativeHooks }: LintContext): Generator<Diagnostic> {
  const names = new Set(plugin.skills.map(({ name }) => name));
  for (const { handler, place } of nativeHooks) {
    if (handler.type !== 'skill' || names.has(handler.skill)) continue;
    // The skill may be a user skill, so only a near match is reported.
    const suggestion = findClosestName(handler.skill, plugin.skills);
    if (suggestion) yield referenceDead(place, { kind: 'skill', name: handler.skill, suggestion });
  }
}

export const neoChecks: HostChecks = {
  schemas,
  frontmatterRepair: {},
  allowsUnknownEvents: true,
  severities: { 'version-invalid': 'error' },
  rules: [checkSkillHooks],
};
