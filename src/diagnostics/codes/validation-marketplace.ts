// Inconsistencies between the plugins and entries of a marketplace.
import { defineCode, optional } from '../define-code.ts';
import { formatSuggestion } from '../suggest.ts';

export const dependencyMissing = defineCode('dependency-missing', 'error', {
  summary: 'A plugin depends on one that its marketplace does not list.',
  example: { name: 'lintr', suggestion: optional('linter') },
  message: ({ name }) => `The marketplace has no plugin \`${name}\`, so this dependency cannot be met.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'List it, or name the marketplace that has it.'),
});

export const dependencyCycle = defineCode('dependency-cycle', 'error', {
  summary: 'Plugins form a dependency cycle, so none of them can be installed.',
  example: { names: ['reviewer', 'linter', 'reviewer'] },
  message: ({ names }) => `The dependencies form a cycle: ${names.join(' > ')}.`,
  hint: 'Remove one of these dependencies.',
});

export const dependencyVersion = defineCode('dependency-version', 'warning', {
  summary: "A dependency's range excludes the version in its marketplace. Only a git tag could still satisfy it.",
  example: { name: 'linter', range: '^2.0.0', version: optional('1.4.0') },
  message: ({ name, range, version }) =>
    `This needs \`${name}\` at \`${range}\`, but here it has ${version ? `\`${version}\`` : 'no version'}.`,
  hint: 'Change the range or that version. A pre-release satisfies only a range that names one.',
});

export const entryMismatch = defineCode('entry-mismatch', 'warning', {
  summary: "A marketplace entry's name or version differs from its plugin's.",
  example: { field: 'version', entryValue: '1.0.0', pluginValue: '1.1.0' },
  message: ({ field, entryValue, pluginValue }) =>
    `The entry's ${field} is \`${entryValue}\`, but the plugin's own is \`${pluginValue}\`.`,
  hint: 'Make the two equal.',
});

export const pluginUnlisted = defineCode('plugin-unlisted', 'warning', {
  summary: "A plugin is in a marketplace's directory, but the marketplace manifest does not list it.",
  message: () => 'The marketplace does not list this plugin, so nobody can install it from there.',
  hint: 'Add an entry for it, or remove the directory.',
});
