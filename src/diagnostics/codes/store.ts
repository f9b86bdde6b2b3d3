import { defineCode, optional } from '../define-code.ts';

export const storeUnreadable = defineCode('store-unreadable', 'error', {
  summary: "plugport's record of installs and marketplaces is damaged or comes from a later release.",
  example: { reason: 'is damaged' },
  message: ({ reason }) => `The store's state ${reason}.`,
  hint: 'Nothing was changed. Upgrade plugport, or repair the file or restore it from a backup.',
});

export const packageChanged = defineCode('package-changed', 'error', {
  summary:
    'An installed copy differs from the one that the user trusted, or an earlier release stored it in another form.',
  example: { name: 'reviewer' },
  message: ({ name }) => `The installed copy of \`${name}\` is not the one that was trusted, so it is not used.`,
  hint: ({ name }) => `\`plugport update ${name}\` restores it from its source.`,
});

export const nameTaken = defineCode('name-taken', 'error', {
  summary: 'A plugin or a marketplace with this name already exists, from another source.',
  example: { name: 'reviewer', source: 'team/plugins' },
  message: ({ name, source }) => `The name \`${name}\` is taken by the one from ${source}.`,
  hint: 'Remove that one first, or replace it with --force.',
});

export const trustRequired = defineCode('trust-required', 'error', {
  summary: 'A new or changed plugin is installed only once the user has agreed to what it runs.',
  example: { names: ['reviewer'] },
  message: ({ names }) => `Nothing was installed: ${names.join(', ')} ${names.length > 1 ? 'are' : 'is'} not trusted.`,
  hint: 'Review what would run. Then answer yes in a terminal, or pass --trust.',
});

export const dependencyUnavailable = defineCode('dependency-unavailable', 'error', {
  summary: 'A plugin is not installed because one of its dependencies cannot be installed.',
  example: { name: 'reviewer', dependency: 'linter', reason: 'is in no added marketplace' },
  message: ({ name, dependency, reason }) =>
    `\`${name}\` cannot be installed or updated: it needs \`${dependency}\`, which ${reason}.`,
  hint: ({ dependency }) =>
    `Install a matching version of \`${dependency}\` first, or add the marketplace that lists it.`,
});

export const dependencyGone = defineCode('dependency-gone', 'warning', {
  summary: 'An enabled plugin depends on one that is now disabled or uninstalled.',
  example: { name: 'linter', dependants: ['reviewer'] },
  message: ({ name, dependants }) =>
    `\`${name}\` is disabled or uninstalled, but is needed by ${dependants.join(', ')}.`,
  hint: 'Install or enable it again, or disable what needs it.',
});

export const dependencyOutgrown = defineCode('dependency-outgrown', 'warning', {
  summary:
    "A plugin's new version is outside the range that an enabled plugin requires. The runtime does not load the dependant.",
  example: { name: 'linter', version: optional('2.0.0'), range: optional('^1.0.0'), dependant: 'reviewer' },
  message: ({ name, version, range, dependant }) => `\`${name}\` is now ${version}, but ${dependant} needs ${range}.`,
  hint: ({ name, dependant }) => `Update ${dependant}, or install a matching version of \`${name}\`.`,
});

export const dependencyHeld = defineCode('dependency-held', 'error', {
  summary:
    'A plugin keeps its installed version, because the new one is outside the range that an enabled plugin requires.',
  example: { name: 'linter', version: optional('2.0.0'), range: '^1.0.0', dependant: 'reviewer' },
  message: ({ name, version = 'no version', range, dependant }) =>
    `\`${name}\` is not updated: its source has ${version}, but ${dependant} needs ${range}.`,
  hint: ({ dependant }) => `Update or disable ${dependant} first. With --force, the runtime blocks ${dependant}.`,
});

export const npmInstallFailed = defineCode('npm-install-failed', 'error', {
  summary:
    "A plugin's locked npm packages could not be installed. It is a warning if no component is known to load one.",
  example: { name: 'reviewer', cause: 'npm exited with code 1.' },
  message: ({ name, cause }) => `The npm packages of \`${name}\` could not be installed: ${cause}`,
  hint: 'Check the network and your npm configuration, and run the command again.',
});

export const dataNotShared = defineCode('data-not-shared', 'warning', {
  summary: 'A plugin replaced one of the same name from another source, and does not get its data.',
  example: { name: 'reviewer', directory: '~/.plugport/data/reviewer' },
  message: ({ name }) => `This data belongs to the \`${name}\` that was replaced. The new one cannot read it.`,
  hint: ({ directory }) => `If it is the same plugin from a new location, copy the files to ${directory}.`,
});

export const notUpdated = defineCode('not-updated', 'warning', {
  summary: 'An installed plugin could not be read from its recorded source, and is not updated.',
  example: { id: 'reviewer@team' },
  message: ({ id }) => `\`${id}\` could not be read from this source, and is not updated.`,
  hint: 'If it has moved, install it or add its marketplace from the new location with --force. If it is gone, uninstall it.',
});

export const notInstalled = defineCode('not-installed', 'error', {
  summary: 'No plugin of this name is installed here. For `uninstall` that is only a warning.',
  example: { name: 'reviewr', scopeDescription: 'in this project', suggestions: ['reviewer'] },
  message: ({ name, scopeDescription }) => `\`${name}\` is not installed ${scopeDescription}.`,
  hint: ({ suggestions }) =>
    suggestions.length > 0
      ? `Did you mean ${suggestions.join(' or ')}?`
      : '`plugport list` shows what is installed. A copy of a project needs its plugins installed again. `uninstall --to opencode` also removes what `convert` wrote.',
});

export const targetUnsupported = defineCode('target-unsupported', 'error', {
  summary: 'The host does not support this install scope, or the format is not a host.',
  example: { reason: 'Codex has no project scope' },
  message: ({ reason }) => `Nothing can be installed there: ${reason}.`,
  hint: 'Choose another --to or --scope, or write the files with `plugport convert`.',
});

export const hostRefused = defineCode('host-refused', 'error', {
  summary: "The host's own plugin command failed.",
  example: { command: 'claude plugin install', errorOutput: 'permission denied' },
  message: ({ command, errorOutput }) => `\`${command}\` failed: ${errorOutput}`,
  hint: 'Fix the cause and run the same plugport command again.',
});

export const nothingToInstall = defineCode('nothing-to-install', 'error', {
  summary: 'A marketplace was given as the source, and it has no local plugin.',
  message: () => 'This marketplace has no local plugin.',
  hint: 'Select a remote entry with --plugin NAME, or all of them with --fetch.',
});

export const skillsListedTwice = defineCode('skills-listed-twice', 'warning', {
  summary: 'The host also loads the skills of an installed configuration from their original directory.',
  example: { host: 'OpenCode' },
  message: ({ host }) =>
    `${host} also loads the original skills wherever this configuration applies, so you may see each twice. The model is offered only the port.`,
  hint: 'Set OPENCODE_DISABLE_CLAUDE_CODE_SKILLS=1 for OpenCode 1, or move the skills out with `plugport migrate --remove-original`.',
});
