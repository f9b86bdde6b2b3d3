import { joinPath } from '../../files/paths.ts';
import { claude as capabilities } from './capabilities.ts';
import { splitWords } from '../dialect.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { componentNotLoaded } from '../../diagnostics/codes/reading.ts';
import { componentSkipped, fieldIgnored, nameDiscouraged } from '../../diagnostics/codes/validation.ts';
import { argumentMisread } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { flattenSegments } from '../../ir/segments.ts';
import { checkIgnoredAgentFields } from '../../lint/rules/ignored-fields.ts';
import { checkToolPatterns } from '../../lint/rules/tools.ts';
import type { HostChecks, LintContext } from '../../lint/lint-context.ts';
import { checkClaudeHooks } from './lint-hooks.ts';
import * as schemas from './schemas.ts';

/** After a parse failure, Claude Code quotes each value that has a YAML special character, and retries. */
export const QUOTED_ON_RETRY = /^([a-zA-Z_-]+):\s+(?!\s)(?=.*(?:[{}[\]*&#!|>%@`]|: ))(?![|>][+-]?\s*$)(.+)$/;

/** Project settings that a plugin cannot have, and whose loss removes a restriction. */
const PROJECT_SETTINGS = new Map([
  ['hooks', 'Move them to hooks/hooks.json.'],
  ['permissions', "Enforce them with a PreToolUse hook, or leave them to the user's settings."],
]);

const PLUGIN_FILES = new Map([
  ['hooks/hooks.json', 'Move its `hooks` to settings.json.'],
  ['.mcp.json', "Move it to the project's root."],
]);

function* checkName({ plugin }: LintContext): Generator<Diagnostic> {
  const { name, manifest } = plugin;
  if (!manifest.places.name || /\s/.test(name)) return;
  if (/^(?:claude|anthropics?|cc-plugin)(?:-|$)/i.test(name)) {
    yield nameDiscouraged(manifest.places.name, { name, reason: "is reserved for Anthropic's own plugins" });
  } else if (/[^a-z0-9-]|^-|--|-$/.test(name)) {
    yield nameDiscouraged(manifest.places.name, { name, reason: 'is refused by the Claude.ai marketplace' });
  }
}

/** Observed in Claude Code 2.1.358: the plugin installs, and then loads nothing. */
function* checkEntry({ plugin, entry, dialect, tree, rawFiles, host }: LintContext): Generator<Diagnostic> {
  const { layout } = dialect;
  if (!layout || !entry?.places.strict || !tree.isFile(joinPath(plugin.root, layout.manifest))) return;
  const { members } = rawFiles.getObjectAt(entry.place) ?? {};
  const key = ['commands', 'agents', 'skills', 'hooks'].find((kind) => members?.has(kind));
  if (!key || members?.get('strict')?.value !== false) return;
  const reason = `its entry has \`strict: false\` and \`${key}\`, although the plugin has a manifest`;
  yield componentSkipped(entry.places.strict, {
    kind: 'plugin',
    host,
    reason,
    fix: 'Remove `strict`, or the manifest.',
  });
}

function* checkComponents({ plugin, prompts, tree, host }: LintContext): Generator<Diagnostic> {
  for (const { part } of prompts) {
    const firstArgument =
      'legacyOneBased' in part && flattenSegments(part.prompt).find(({ type }) => type === 'argument');
    if (!firstArgument || firstArgument.type !== 'argument') continue;
    const problem = `counts from 0 in ${host}, so the first argument is \`$0\``;
    yield argumentMisread(firstArgument.place ?? part.place, {
      rawText: firstArgument.spelling,
      problem,
      fix: 'Count from `$0`, or name the `arguments`.',
    });
  }
  for (const { key, place } of plugin.layout === 'plugin' ? plugin.settings : []) {
    const alternative = PROJECT_SETTINGS.get(key);
    if (alternative) yield fieldIgnored(place, { field: key, host, alternative });
  }
  for (const [path, fix] of plugin.layout === 'standalone' ? PLUGIN_FILES : []) {
    const file = joinPath(plugin.root, path);
    if (tree.isFile(file))
      yield componentNotLoaded(createFileLocation(file), { host, reason: 'only a plugin has this file', fix });
  }
  // At a repository root, CLAUDE.md is intended for the plugin's developers.
  const memoryFile = joinPath(plugin.root, 'CLAUDE.md');
  if (plugin.layout === 'plugin' && tree.isFile(memoryFile) && !tree.getKind(joinPath(plugin.root, '.git'))) {
    yield componentNotLoaded(createFileLocation(memoryFile), {
      host,
      reason: 'a plugin has no memory file',
      fix: 'Make it a skill.',
    });
  }
}

export const claudeChecks: HostChecks = {
  schemas,
  tools: [...(capabilities.otherTools ?? []), ...splitWords('SendUserFile Artifact StructuredOutput')],
  modelId: { pattern: /claude|anthropic|^arn:|^(?:best|default|opusplan)$|^\w+\[1m\]$/, label: 'a full model id' },
  frontmatterRepair: { command: QUOTED_ON_RETRY, skill: QUOTED_ON_RETRY, agent: QUOTED_ON_RETRY },
  enforcesRanges: true,
  rules: [checkName, checkEntry, checkComponents, checkClaudeHooks, checkToolPatterns, checkIgnoredAgentFields],
};
