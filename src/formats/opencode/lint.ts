import { normalizeTreePath, joinPath, getParentPath } from '../../files/paths.ts';
import { getComponentDirectories } from './detect.ts';
import { BUILTIN_AGENTS } from './permission-rules.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { tableHeader } from '../../diagnostics/codes/opencode-sources.ts';
import { componentNotLoaded, pathMissing } from '../../diagnostics/codes/reading.ts';
import { fieldUnknown } from '../../diagnostics/codes/validation.ts';
import { agentModeMissing } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { HostChecks, LintContext } from '../../lint/lint-context.ts';
import * as schemas from './schemas.ts';

/** OpenCode quotes a plain value that contains a colon. */
const COLON_QUOTED = /^([\w-]+):\s+(?!\s)((?![|>"'])(?=.*:).*)$/;

function* checkComponents({ plugin, tree, rawFiles, parsed, host }: LintContext): Generator<Diagnostic> {
  for (const { name, place, places, mode } of plugin.agents) {
    const isDefault = !places.mode && mode === 'all' && !BUILTIN_AGENTS.has(name);
    if (isDefault && rawFiles.getFile(place.file)?.members?.has('mode') === false) yield agentModeMissing(place);
  }
  for (const data of parsed?.values() ?? []) {
    const place = data?.members?.get('mcpServers')?.keyLocation;
    if (place && /opencode\.jsonc?$/.test(place.file))
      yield fieldUnknown(place, { field: 'mcpServers', host, suggestion: 'mcp' });
  }
  for (const { place } of plugin.skills) {
    const args = {
      host: `${host} 1`,
      reason: 'its frontmatter has no `name`',
      fix: 'Add the name of its directory as `name`.',
    };
    if (!rawFiles.getFile(place.file)?.members?.has('name')) yield componentNotLoaded(place, args);
  }
  for (const directory of plugin.layout === 'standalone' ? getComponentDirectories(plugin.root, 'plugin') : []) {
    for (const { name } of tree.listEntries(directory)) {
      const args = {
        host,
        reason: 'only `.ts` and `.js` files are loaded',
        fix: 'Rename it, unless another imports it.',
      };
      if (name.endsWith('.mjs')) yield componentNotLoaded(createFileLocation(`${directory}/${name}`), args);
    }
  }
}

/** OpenCode 1 does not start if a `{file:}` target is missing. It may be a key file that each user supplies. */
function* checkFileValues({ plugin, tree }: LintContext): Generator<Diagnostic> {
  for (const { title: path = '', place } of plugin.options) {
    const file = /^[~/]/.test(path) ? undefined : normalizeTreePath(joinPath(getParentPath(place.file), path));
    if (file && !tree.getKind(file)) yield { ...pathMissing(place, { path }), severity: 'warning' };
  }
}

export const opencodeChecks: HostChecks = {
  schemas,
  frontmatterRepair: { command: COLON_QUOTED, skill: COLON_QUOTED, agent: COLON_QUOTED },
  allowsUnknownEvents: true,
  severities: { [tableHeader.code]: 'warning' },
  rules: [checkComponents, checkFileValues],
};
