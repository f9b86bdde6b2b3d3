import { defineCode, optional } from '../define-code.ts';
import { findClosestName, formatSuggestion } from '../suggest.ts';

export const noPlugin = defineCode('no-plugin', 'error', {
  summary: 'The source contains no plugin, marketplace or configuration.',
  example: { format: optional<string>() },
  message: ({ format }) => `No ${format ? `${format} ` : ''}plugin, marketplace or agent configuration was found here.`,
  hint: 'Pass the directory that contains the manifest (such as .claude-plugin/) or the commands/, skills/ or agents/ directory.',
});

export const layoutUnsupported = defineCode('layout-unsupported', 'error', {
  summary: 'The source is in a known layout that plugport does not read.',
  example: { layout: 'a Grok plugin' },
  message: ({ layout }) => `This is ${layout}, which plugport does not read.`,
  hint: 'If its directories follow a supported format, select that format with --from.',
});

export const formatChosen = defineCode('format-chosen', 'info', {
  summary: 'The source matches several formats, and one was read.',
  example: { chosen: 'claude', others: ['codex'] },
  message: ({ chosen, others }) => `Read as ${chosen}; the directory also matches ${others.join(', ')}.`,
  hint: 'Choose another with --from.',
});

export const irInvalid = defineCode('ir-invalid', 'error', {
  summary: 'A file given as a source is not a valid IR file.',
  example: { cause: 'it has no `plugins`' },
  message: ({ cause }) => `This is neither a plugin's directory or manifest nor a valid IR file: ${cause}.`,
  hint: 'Pass the directory of a plugin, or a file written by `plugport inspect --json`.',
});

export const fieldType = defineCode('field-type', 'error', {
  summary: 'A field has a value of the wrong type.',
  example: { field: 'keywords', expected: 'a list of strings' },
  message: ({ field, expected }) => `\`${field}\` must be ${expected}.`,
  hint: ({ expected }) => `Write it as ${expected}.`,
});

export const fieldMissing = defineCode('field-missing', 'error', {
  summary: 'A required field is missing or empty.',
  example: { field: 'name', owner: 'The manifest' },
  message: ({ field, owner }) => `${owner} has no \`${field}\`.`,
  hint: ({ field }) => `Add \`${field}\`.`,
});

export const fieldMisspelt = defineCode('field-misspelt', 'warning', {
  summary: 'A field differs from a known one only in letter case or punctuation, so the host ignores it.',
  example: { field: 'allowed_tools', suggestion: 'allowed-tools', host: 'Claude Code' },
  message: ({ field, suggestion, host }) => `${host} ignores \`${field}\`; the field is spelt \`${suggestion}\`.`,
  hint: ({ suggestion }) => `Rename it to \`${suggestion}\`.`,
});

export const toolsShape = defineCode('tools-shape', 'warning', {
  summary: 'A tool list is neither a string nor a list of names.',
  example: { field: 'tools' },
  message: ({ field }) => `\`${field}\` is not a list of tool names, so it names no tools.`,
  hint: 'Write it as `Read, Grep`.',
});

export const manifestMissing = defineCode('manifest-missing', 'error', {
  summary: 'The host requires a manifest, and the plugin has none.',
  example: { manifest: '.codex-plugin/plugin.json', host: 'Codex' },
  message: ({ manifest, host }) => `${host} needs ${manifest}.`,
  hint: 'Create it, with at least a `name`.',
});

export const manifestMisplaced = defineCode('manifest-misplaced', 'warning', {
  summary: 'The manifest is not where the host looks for it.',
  example: { manifest: '.claude-plugin/plugin.json', host: 'Claude Code' },
  message: ({ host }) => `${host} does not read this file, so only its name and other metadata are used.`,
  hint: ({ manifest }) => `Move it to ${manifest}.`,
});

export const schemaUnknown = defineCode('schema-unknown', 'error', {
  summary: 'An Agent Plugins manifest has no `$schema`, or names a version that clients reject.',
  example: { actual: optional<string>(), expected: 'the URL of a supported schema' },
  message: ({ actual }) => (actual ? `Clients refuse the schema \`${actual}\`.` : 'The manifest has no `$schema`.'),
  hint: ({ expected }) => `Set \`$schema\` to ${expected}.`,
});

export const nameInvalid = defineCode('name-invalid', 'error', {
  summary: "The plugin's name violates the host's naming rule.",
  example: { name: 'My Plugin', rule: 'contains a space' },
  message: ({ name, rule }) => `The name ${JSON.stringify(name)} ${rule}.`,
  hint: 'Use lower-case words joined by hyphens.',
});

export const pathOutside = defineCode('path-outside', 'error', {
  summary: 'A declared path points outside the root directory.',
  example: { path: '../shared' },
  message: ({ path }) => `The path \`${path}\` points outside the root directory, and is not read.`,
  hint: 'Move the file or directory inside the root directory, and write the path as `./name`.',
});

export const pathMissing = defineCode('path-missing', 'error', {
  summary: 'A declared path does not exist.',
  example: { path: './commands' },
  message: ({ path }) => `The path \`${path}\` does not exist.`,
  hint: 'Correct the path, including its letter case, or remove it.',
});

export const pathUndotted = defineCode('path-undotted', 'error', {
  summary: 'A declared path does not start with `./`, as the host requires.',
  example: { path: 'commands', host: 'Claude Code' },
  message: ({ path, host }) => `${host} accepts \`${path}\` only with \`./\` in front.`,
  hint: ({ path }) => `Write \`./${path.replaceAll('\\', '/').replace(/^\.\//, '')}\`.`,
});

export const pathKind = defineCode('path-kind', 'error', {
  summary: 'A manifest key has a file, a directory or an inline definition, and the host does not accept that form.',
  example: { field: 'agents', kind: 'a directory', host: 'Claude Code' },
  message: ({ field, kind, host }) => `${host} does not load ${kind} under \`${field}\`.`,
  hint: 'Use the default directory, or a form that the host accepts.',
});

export const componentNotLoaded = defineCode('component-not-loaded', 'warning', {
  summary: 'A file looks like a component, but its host does not load it.',
  example: { reason: 'a skill needs its own directory', host: 'Claude Code', fix: 'Move it to skills/NAME/SKILL.md.' },
  message: ({ reason, host }) => `${host} does not load this: ${reason}.`,
  hint: ({ fix }) => fix,
});

export const componentDuplicate = defineCode('component-duplicate', 'warning', {
  summary: 'Two components of the same kind have the same name, so only one is loaded.',
  example: { kind: 'agent', name: 'reviewer', otherFile: 'agents/review.md' },
  message: ({ kind, name, otherFile }) =>
    `The ${kind} \`${name}\` is also defined in ${otherFile}, which is the one used.`,
  hint: 'Rename or remove one of them.',
});

export const hooksWrapper = defineCode('hooks-wrapper', 'error', {
  summary: 'The outer `hooks` key is missing where it is needed, or present where it is not, so no hook fires.',
  example: { expectsWrapper: true },
  message: ({ expectsWrapper }) =>
    expectsWrapper
      ? 'The events are not inside a `hooks` key, so none of them fires.'
      : 'The events are inside a `hooks` key here, so none of them fires.',
  hint: ({ expectsWrapper }) =>
    expectsWrapper ? 'Wrap them: {"hooks": { ... }}.' : 'Move the events out of that key.',
});

export const hooksUnreadable = defineCode('hooks-unreadable', 'error', {
  summary: 'A hooks file is missing or cannot be read, so the plugin is neither ported nor loaded.',
  example: { path: 'hooks/hooks.json' },
  message: ({ path }) =>
    `The hooks file \`${path}\` is not a regular file inside the source, so its guards are unknown.`,
  hint: 'Put the file inside the plugin, or remove the manifest entry or the symbolic link that names it.',
});

export const hookInvalid = defineCode('hook-invalid', 'error', {
  summary: 'A hook entry is malformed and never runs.',
  example: { reason: 'it has no `command`' },
  message: ({ reason }) => `This hook never runs: ${reason}.`,
  hint: "Compare it with the host's hook format.",
});

export const hookTypeUnknown = defineCode('hook-type-unknown', 'warning', {
  summary: 'The host has no handler of this type.',
  example: { type: 'http', host: 'ZCode', known: ['command', 'process'] },
  message: ({ type, host }) => `${host} does not run \`${type}\` handlers.`,
  hint: ({ known }) => `Use one of: ${known.join(', ')}.`,
});

export const serverInvalid = defineCode('server-invalid', 'error', {
  summary: 'An MCP or LSP server is incomplete and cannot start.',
  example: { name: 'github', reason: 'it has no `command`' },
  message: ({ name, reason }) => `The server \`${name}\` cannot start: ${reason}.`,
  hint: 'Complete the entry, or remove it.',
});

export const serverPlaceholder = defineCode('server-placeholder', 'warning', {
  summary: 'A remote MCP server has an empty `url`, so it never connects.',
  example: { name: 'github' },
  message: ({ name }) => `The server \`${name}\` has an empty \`url\` and never connects.`,
  hint: 'Set the URL, or remove the entry.',
});

export const entryNotFetched = defineCode('entry-not-fetched', 'info', {
  summary: 'A marketplace entry is remote and was not fetched.',
  example: { name: 'reviewer' },
  message: ({ name }) => `\`${name}\` is remote and was not fetched.`,
  hint: 'Select it with --plugin, or fetch all with --fetch.',
});

export const entryDuplicate = defineCode('entry-duplicate', 'error', {
  summary: 'Two plugins of one marketplace have the same name.',
  example: { name: 'reviewer' },
  message: ({ name }) => `Another plugin of this source is already named \`${name}\`.`,
  hint: 'Rename or remove one of them.',
});

export const pluginUnknown = defineCode('plugin-unknown', 'error', {
  summary: '--plugin names a plugin that the source does not have.',
  example: { name: 'reviewr', known: ['reviewer'] },
  message: ({ name }) => `The source has no plugin \`${name}\`.`,
  hint: ({ name, known }) =>
    formatSuggestion(
      findClosestName(name, known),
      `It has: ${known.slice(0, 12).join(', ')}${known.length > 12 ? ` and ${known.length - 12} more` : ''}.`,
    ),
});
