import { defineCode, optional } from '../define-code.ts';

export const syncManifestMissing = defineCode('sync-manifest-missing', 'error', {
  summary: '`sync` found no project that declares plugins.',
  message: () => 'No plugins are declared in this directory or in a parent directory within its repository.',
  hint: 'Run `plugport install SOURCE --save --to HOST`, or list `plugins` and `hosts` in plugport.config.json.',
});

export const mergeConflict = defineCode('merge-conflict', 'error', {
  summary: "A project's configuration, settings or lockfile has merge conflict markers.",
  example: { name: 'plugport.lock.json' },
  message: ({ name }) => `${name} has an unresolved merge conflict. Nothing was changed.`,
  hint: ({ name }) =>
    name.includes('lock')
      ? `Keep one side, for example with \`git checkout --theirs ${name}\`. \`plugport sync\` then locks what that side lacks.`
      : 'Resolve the conflict, and run the command again.',
});

export const projectKeyRepeated = defineCode('project-key-repeated', 'error', {
  summary: "An object in a project's configuration, settings or lockfile has the same key twice.",
  example: { key: 'plugins', line: 12 },
  message: ({ key, line }) => `The key \`${key}\` is also on line ${line}, so its value is ambiguous.`,
  hint: 'Delete one of the two. A merge can leave both.',
});

export const lockfileInvalid = defineCode('lockfile-invalid', 'error', {
  summary: 'plugport.lock.json is malformed, or was written by a later release.',
  example: { cause: 'it has no `version`' },
  message: ({ cause }) => `The lockfile cannot be used: ${cause}.`,
  hint: 'Upgrade plugport, or restore the file from git. Deleting it makes `plugport sync` lock the latest revisions.',
});

export const lockfileOutdated = defineCode('lockfile-outdated', 'error', {
  summary: 'The lockfile does not agree with the declared plugins under `--frozen`, or cannot be made to agree.',
  example: { differences: ['`reviewer` is not locked'], frozen: optional(true) },
  message: ({ differences }) => `The lockfile does not agree with the declared plugins: ${differences.join('; ')}.`,
  hint: ({ frozen }) =>
    frozen
      ? 'Run `plugport sync` without --frozen, and commit the lockfile.'
      : 'Declare a source whose version satisfies every plugin that depends on it.',
});

export const digestMismatch = defineCode('digest-mismatch', 'error', {
  summary: "A plugin's files do not have the digest that the lockfile records.",
  example: { name: 'reviewer', expected: '3f2a', actual: optional('91c0'), directory: '~/.cache/plugport' },
  message: ({ name, expected, actual }) =>
    `Nothing was installed: the digest of \`${name}\` is ${actual}, but the lockfile has ${expected}.`,
  hint: ({ name, directory }) =>
    `The lockfile, the source or the cached copy in ${directory} was altered. Delete the store's cache to fetch it again, or review the source with \`plugport update ${name} --dry-run\`.`,
});

export const lockedSourceUnavailable = defineCode('locked-source-unavailable', 'error', {
  summary: 'The revision that the lockfile pins is not in the cache and could not be fetched.',
  example: { name: 'reviewer', pin: 'commit 3f2a91c', cause: 'The repository was not found.' },
  message: ({ name, pin, cause }) => `\`${name}\` is locked to ${pin}, which is unavailable. ${cause}`,
  hint: ({ name }) =>
    `Check the network and your access. If a tag, a branch or an archive was rewritten, review its new content with \`plugport update ${name} --dry-run\`.`,
});

export const sourceNotLockable = defineCode('source-not-lockable', 'error', {
  summary: 'A source cannot be shared with a team, because it needs a path of this machine or a credential.',
  example: { reason: 'its URL contains a credential' },
  message: ({ reason }) => `This source cannot be shared with a team: ${reason}.`,
  hint: 'Publish the plugin in a git repository or move it into the project, or install it without --save.',
});

export const marketplaceUndeclared = defineCode('marketplace-undeclared', 'warning', {
  summary: "A project's settings enable a plugin from a marketplace whose source the project does not declare.",
  example: { id: 'reviewer@team', marketplace: 'team' },
  message: ({ id, marketplace }) => `\`${id}\` is not synced: the project does not declare \`${marketplace}\`.`,
  hint: 'Add its source to `extraKnownMarketplaces` in these settings, or to `marketplaces` in plugport.config.json.',
});

export const notDeclared = defineCode('not-declared', 'error', {
  summary: '`uninstall --save` names a plugin that the project does not declare.',
  example: { name: 'reviewr', declared: ['reviewer'] },
  message: ({ name, declared }) =>
    `The project does not declare \`${name}\`${declared.length > 0 ? `; it declares ${declared.join(', ')}` : ''}.`,
  hint: 'A dependency is removed with the last plugin that needs it. For an install of your own, omit --save.',
});

export const syncHostAbsent = defineCode('sync-host-absent', 'info', {
  summary: '`sync` skips a listed host that is not installed on this machine.',
  example: { host: 'codex' },
  message: ({ host }) =>
    `\`${host}\` is skipped: it is not on PATH. \`plugport sync --to ${host}\` installs for it anyway.`,
  hint: 'Install the host, and run `plugport sync` again.',
});

export const syncHostsUnlisted = defineCode('sync-hosts-unlisted', 'info', {
  summary: "A project lists no hosts, so `sync` installs into plugport's own store.",
  message: () =>
    "No host is selected, so only plugport's runtime loads these plugins. Pass --to HOST, or list `hosts` in plugport.config.json.",
  hint: 'Pass --to HOST, or list `hosts` in plugport.config.json.',
});

export const syncConflict = defineCode('sync-conflict', 'error', {
  summary: 'The user has installed another revision of a locked plugin, on a host that has no project scope.',
  example: { name: 'reviewer', host: optional('codex') },
  message: ({ name, host }) =>
    `\`${name}\` is not synced for ${host}: you have installed another revision of it there.`,
  hint: ({ name, host }) => `Pass --force to replace it, or run \`plugport uninstall ${name} --to ${host}\` first.`,
});

export const syncInstallShared = defineCode('sync-install-shared', 'warning', {
  summary: 'Two projects lock different revisions of a plugin, on a host that has no project scope.',
  example: { name: 'reviewer', host: optional('codex'), projects: ['~/other'] },
  message: ({ name, host, projects }) =>
    `${host} has one \`${name}\` for all projects, so this revision replaces the one for ${projects.join(', ')}.`,
  hint: 'Run `plugport sync` there when you return to that project.',
});

export const syncSharedSettings = defineCode('sync-shared-settings', 'error', {
  summary: "A project's earlier installs use the host's shared settings, where `sync` writes no id of this machine.",
  example: { host: 'claude', names: ['reviewer'] },
  message: ({ host, names }) =>
    `Nothing is synced for ${host}: ${names.join(', ')} must first leave the project's shared settings.`,
  hint: ({ host }) => `Run \`plugport uninstall NAME --to ${host} --scope project\` for each, and sync again.`,
});

export const installLocked = defineCode('install-locked', 'warning', {
  summary: "`update` skips an install that another project's lockfile pins.",
  example: { id: 'reviewer@team' },
  message: ({ id }) => `\`${id}\` is not updated: a project's lockfile pins it.`,
  hint: 'Run `plugport update` in that project.',
});

export const hostInstallsMissing = defineCode('host-installs-missing', 'error', {
  summary: '`--installed-in` found no enabled plugin in the host, or not the one that was named.',
  example: { host: 'Claude Code', name: optional('reviewer') },
  message: ({ host, name }) =>
    `${host} has no ${name === undefined ? 'plugin' : `plugin \`${name}\``} that is installed and enabled for this directory.`,
  hint: "Run the command in the project that has the plugin, with the host's configuration variable set as the host has it.",
});
