import {
  componentSkipped,
  fieldIgnored,
  nameDiscouraged,
  optionUndeclared,
} from '../../diagnostics/codes/validation.ts';
import { hookPayloadMisread } from '../../diagnostics/codes/validation-hooks.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { detectHookUsage } from '../../emitters/hooks/usage.ts';
import { getBaseName, getParentPath } from '../../files/paths.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isObject } from '../../ir/json.ts';
import { getRawText } from '../../ir/segments.ts';
import { getServerTemplates } from '../../runtime/launch.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import * as schemas from './schemas.ts';

function* checkComponents({ plugin, rawFiles, host }: LintContext): Generator<Diagnostic> {
  for (const { place, prompt } of plugin.agents) {
    if (!getRawText(prompt).trim())
      yield componentSkipped(place, {
        kind: 'agent',
        host,
        reason: 'it has no prompt',
        fix: 'Add text after the frontmatter.',
      });
    const frontmatter = rawFiles.getFile(place.file)?.members;
    const flag = plugin.layout === 'plugin' && !frontmatter?.has('permissionMode') && frontmatter?.get('readonly');
    const alternative = 'Add `permissionMode: readonly`, the only form that the plugin loader reads.';
    if (flag && flag.value === true)
      yield fieldIgnored(flag.keyLocation ?? place, { field: 'readonly', host, alternative });
  }
  for (const skill of plugin.skills) {
    const { name, path = '' } = skill;
    if (![name, ''].includes(getBaseName(getParentPath(path))))
      yield nameDiscouraged(getFieldLocation(skill, 'name'), { name, reason: "is not that of the skill's directory" });
  }
}

/** The marketplace requires the manifest to declare each variable that a server uses. */
function* checkVariables({ plugin }: LintContext): Generator<Diagnostic> {
  const variables = plugin.manifest.extras.find(({ key }) => key === 'variables')?.value;
  // The reader has replaced the variables of a schema that it reads as options.
  if (!isObject(variables) && plugin.options.length === 0) return;
  const declared = isObject(variables) && isObject(variables.properties) ? variables.properties : {};
  for (const server of plugin.mcpServers) {
    for (const segment of getServerTemplates(server).flat()) {
      const isRequired = segment.type === 'env' && segment.spelling === `\${${segment.name}}`;
      if (isRequired && !(segment.name in declared)) yield optionUndeclared(server.place, { key: segment.name });
    }
  }
}

function* checkHooks({ plugin, nativeHooks, host }: LintContext): Generator<Diagnostic> {
  for (const hook of nativeHooks) {
    const { contains } = detectHookUsage(hook, plugin);
    const { isToolEvent, isStop } = getEventTraits(hook.event);
    const report = (field: string, suggestion: string): Diagnostic =>
      hookPayloadMisread(getFieldLocation(hook, 'command'), { field, host, suggestion });
    if (isStop && contains('stop_hook_active') && !contains('loop_count'))
      yield report('stop_hook_active', 'loop_count');
    if (isToolEvent && contains(/["']Bash["']/) && !contains('Shell')) yield report('Bash', 'Shell');
    if (isToolEvent && contains('new_string') && !contains(/content|edits/)) yield report('new_string', 'content');
  }
}

export const cursorChecks: HostChecks = {
  schemas,
  frontmatterRepair: {},
  entryNamesMustMatch: true,
  sharedNames: ['commands', 'skills', 'agents'],
  rules: [checkComponents, checkVariables, checkHooks],
};
