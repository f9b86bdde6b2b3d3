// Added marketplaces, and changes to their entries.
import { defineCode, optional } from '../define-code.ts';

export const marketplaceUnknown = defineCode('marketplace-unknown', 'error', {
  summary: 'No marketplace of this name has been added.',
  example: { name: 'taem', known: ['team'] },
  message: ({ name, known }) =>
    `No marketplace \`${name}\` has been added${known.length ? `; there is ${known.join(', ')}` : ''}.`,
  hint: 'Add it with `plugport marketplace add SOURCE`.',
});

export const marketplaceMissing = defineCode('marketplace-missing', 'error', {
  summary: 'A source that was passed as a marketplace has no marketplace manifest.',
  message: () => 'This source contains no marketplace manifest, such as `.claude-plugin/marketplace.json`.',
  hint: "Pass the marketplace's root directory. A single plugin needs no marketplace: `plugport install SOURCE`.",
});

export const marketplaceUncached = defineCode('marketplace-uncached', 'warning', {
  summary: "A marketplace's plugins cannot be listed, because it is no longer in the cache.",
  message: () => 'The copy of this marketplace is no longer in the cache, so its plugins are not listed.',
  hint: '`plugport marketplace update` fetches it again.',
});

export const marketplaceNameInvalid = defineCode('marketplace-name-invalid', 'error', {
  summary: "A marketplace's name is not valid in `name@marketplace`.",
  example: { name: 'team/tools' },
  message: ({ name }) => `\`${name}\` cannot name a marketplace: it is empty, or contains \`@\` or a slash.`,
  hint: 'Choose another with --name.',
});

export const entryRenamed = defineCode('entry-renamed', 'warning', {
  summary: 'The `renames` of a marketplace manifest gives an installed plugin a new name, which `update` applies.',
  example: { id: 'review@team', successor: 'reviewer' },
  message: ({ id, successor }) => `The marketplace has renamed \`${id}\` to \`${successor}\`.`,
  hint: 'Change any settings, rules and option variables that contain the old name.',
});

export const entryRetired = defineCode('entry-retired', 'warning', {
  summary:
    'A marketplace has withdrawn an installed plugin, or merged it into another installed one. An entry that is deleted without `renames` is an error.',
  example: { id: 'review@team', successor: optional<string>() },
  message: ({ id, successor }) =>
    `\`${id}\` is disabled: the marketplace has ${successor === undefined ? 'withdrawn it' : `replaced it with \`${successor}\``}.`,
  hint: 'Uninstall it, or enable it again to use the copy that you have.',
});

export const portRemoved = defineCode('port-removed', 'warning', {
  summary: 'Converting a marketplace again removes the port of an entry that it has withdrawn or renamed.',
  example: { name: 'review', successor: optional<string>() },
  message: ({ name, successor }) =>
    `The port of \`${name}\` is removed: the marketplace has ${successor === undefined ? 'withdrawn it' : `renamed it to \`${successor}\``}.`,
  hint: 'To keep using it, convert the plugin by itself.',
});
