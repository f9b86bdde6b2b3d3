import { joinPath, getParentPath } from '../../files/paths.ts';
import { SCHEMA_PREFIX } from '../agent-plugins/dialect.ts';
import { componentNotLoaded, pathMissing } from '../../diagnostics/codes/reading.ts';
import { componentSkipped, fieldIgnored } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { HostChecks, LintContext } from '../../lint/lint-context.ts';
import { isUserOnly, SKILL_SETTINGS_FILE } from '../../polyfills/user-only-file.ts';
import * as schemas from './schemas.ts';

/** Codex quotes a plain value that contains a colon or starts like a list or a map. */
const QUOTED_ON_RETRY = /^([\w-]+):\s+(?!\s)(?=[[{@`]|(?![|>"']).*:(?:\s|$))(.*)$/;

const MAX_NAME_LENGTH = 64;

function* checkComponents({ plugin, nativeHooks, tree, rawFiles, host }: LintContext): Generator<Diagnostic> {
  const agentPluginsManifest = joinPath(plugin.root, 'plugin.json');
  if (tree.isFile(agentPluginsManifest) && tree.readText(agentPluginsManifest).includes(SCHEMA_PREFIX)) {
    const reason = 'it reads the root `plugin.json` of Agent Plugins in its place';
    yield componentNotLoaded(plugin.manifest.place, { host, reason, fix: 'Give each format a directory of its own.' });
  }
  for (const { name, description, place } of plugin.skills) {
    if (name.length > MAX_NAME_LENGTH) {
      const reason = `its name has more than ${MAX_NAME_LENGTH} characters`;
      yield componentSkipped(place, { kind: 'skill', host, reason, fix: 'Shorten it.' });
    }
    const reason = 'it has no `description`';
    if (!description) yield componentSkipped(place, { kind: 'skill', host, reason, fix: 'Add `description`.' });
  }
  for (const { place } of [...plugin.skills, ...plugin.commands]) {
    const flag = rawFiles.getFile(place.file)?.members?.get('disable-model-invocation');
    const policy = joinPath(getParentPath(place.file), SKILL_SETTINGS_FILE);
    if (flag?.value !== true || (tree.isFile(policy) && isUserOnly(tree.readText(policy), policy))) continue;
    const alternative = `Set \`policy.allow_implicit_invocation: false\` in a skill's ${SKILL_SETTINGS_FILE}.`;
    yield fieldIgnored(flag.keyLocation ?? place, { field: 'disable-model-invocation', host, alternative });
  }
  for (const { handler, place } of nativeHooks) {
    const reason = 'prompt handlers are not run';
    if (handler.type === 'prompt') yield componentSkipped(place, { kind: 'hook', host, reason, fix: 'Use a command.' });
  }
}

export const codexChecks: HostChecks = {
  schemas,
  tools: ['Edit', 'Write', 'spawn_agent', 'update_plan', 'view_image', 'write_stdin', 'tool_search'],
  frontmatterRepair: { skill: QUOTED_ON_RETRY },
  unknownHandlerDrops: 'file',
  // Codex installs and loads the plugin without the missing component.
  severities: { [pathMissing.code]: 'warning' },
  entryNamesMustMatch: true,
  sharedNames: ['mcpServers'],
  rules: [checkComponents],
};
