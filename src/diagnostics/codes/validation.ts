import { defineCode, optional } from '../define-code.ts';
import { formatSuggestion } from '../suggest.ts';

export const configInvalid = defineCode('config-invalid', 'error', {
  summary: 'plugport.config.json is not valid.',
  example: { cause: '`ignore` must be a list' },
  message: ({ cause }) => `This configuration cannot be used: ${cause}.`,
  hint: "The package's schemas/config.schema.json describes every key.",
});

export const fieldUnknown = defineCode('field-unknown', 'warning', {
  summary: 'The host is not known to read a key. Outside the manifest, only a likely mistake is reported.',
  example: { field: 'descripton', host: 'Claude Code', suggestion: optional('description') },
  message: ({ field, host }) => `${host} is not known to read \`${field}\` here.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'Remove it, unless another tool reads it.'),
});

export const keyRepeated = defineCode('key-repeated', 'warning', {
  summary: 'A JSON object has a duplicate key, and only the last value is used.',
  example: { key: 'hooks', line: 12 },
  message: ({ key, line }) => `\`${key}\` is repeated on line ${line}, which replaces this one.`,
  hint: 'Merge the two.',
});

export const fieldRejected = defineCode('field-rejected', 'error', {
  summary: 'The host rejects an object that contains an unknown key.',
  example: { field: 'label', host: 'Claude Code', known: ['type', 'title'] },
  message: ({ field, host }) => `${host} rejects an object that contains \`${field}\` here.`,
  hint: ({ known }) => `Remove it. The keys allowed are: ${known.join(', ')}.`,
});

export const fieldIgnored = defineCode('field-ignored', 'warning', {
  summary: 'A field that works in another host or file has no effect here.',
  example: { field: 'hooks', host: 'Claude Code', alternative: 'Move them to hooks/hooks.json.' },
  message: ({ field, host }) => `\`${field}\` has no effect here in ${host}.`,
  hint: ({ alternative }) => alternative,
});

export const manifestAbsent = defineCode('manifest-absent', 'warning', {
  summary: "A plugin has no manifest. Its host loads it, but the host's own validator and other hosts reject it.",
  example: { manifest: '.claude-plugin/plugin.json', name: 'reviewer' },
  message: ({ manifest, name }) =>
    `There is no ${manifest}, so the plugin has no version and is named \`${name}\` after its directory.`,
  hint: 'Create it, with at least a `name`.',
});

export const versionInvalid = defineCode('version-invalid', 'warning', {
  summary: 'The version is not a semantic version, so no version range can match it.',
  example: { version: 'v1' },
  message: ({ version }) => `The version ${JSON.stringify(version)} is not of the form major.minor.patch.`,
  hint: 'Write it like 1.0.0 or 1.0.0-beta.1.',
});

export const nameDiscouraged = defineCode('name-discouraged', 'warning', {
  summary: "The plugin loads under this name, but the host's own validator or plugin directory reports the name.",
  example: { name: 'My_Plugin', reason: 'is not kebab-case' },
  message: ({ name, reason }) => `The name ${JSON.stringify(name)} ${reason}.`,
  hint: 'Name the plugin for what it does, in lower-case words joined by hyphens.',
});

export const pathRedundant = defineCode('path-redundant', 'warning', {
  summary: 'The manifest names the default hooks file, which is loaded anyway.',
  example: { path: './hooks/hooks.json', host: 'Claude Code' },
  message: ({ path, host }) => `${host} loads \`${path}\` by default; its hooks still run once.`,
  hint: 'Remove it from the manifest.',
});

export const fileMisplaced = defineCode('file-misplaced', 'warning', {
  summary: 'A file or directory is misspelt or is in a location that the host does not read.',
  example: { host: 'Claude Code', suggestion: 'hooks/hooks.json' },
  message: ({ host, suggestion }) => `${host} never reads this; it looks for \`${suggestion}\` from the plugin's root.`,
  hint: ({ suggestion }) => `Move it to ${suggestion}.`,
});

export const componentSkipped = defineCode('component-skipped', 'error', {
  summary: 'The host finds a component but drops it or cannot run it, usually without an error message.',
  example: { kind: 'hook', host: 'Codex', reason: 'it skips prompt handlers', fix: 'Use a command.' },
  message: ({ kind, host, reason }) => `${host} cannot use this ${kind}: ${reason}.`,
  hint: ({ fix }) => fix,
});

export const nameClash = defineCode('name-clash', 'warning', {
  summary: 'Two components, or a component and a built-in, have the same name, so one shadows the other.',
  example: { name: 'help', otherComponent: 'a built-in command' },
  message: ({ name, otherComponent }) =>
    `The name \`${name}\` is also that of ${otherComponent}, so one of them is hidden.`,
  hint: 'Rename one of them.',
});

export const optionUndeclared = defineCode('option-undeclared', 'warning', {
  summary: 'A `${user_config.key}` names an option that the manifest does not declare.',
  example: { key: 'regoin', suggestion: optional('region') },
  message: ({ key }) => `The option \`${key}\` is not declared, so it never has a value.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'Declare it under `userConfig` in the manifest.'),
});

export const variableLiteral = defineCode('variable-literal', 'warning', {
  summary: 'The host does not interpolate a variable at this location.',
  example: { rawText: '${PLUGIN_ROOT}', host: 'Claude Code', suggestion: optional<string>(), fix: optional<string>() },
  message: ({ rawText, host }) => `${host} does not interpolate \`${rawText}\` here.`,
  hint: ({ suggestion, fix = 'Use a relative path, or a form that this host expands.' }) =>
    formatSuggestion(suggestion, fix),
});

export const urlInsecure = defineCode('url-insecure', 'warning', {
  summary: 'A server on another machine is reached without TLS.',
  message: () => 'This URL does not use TLS, so requests and their credentials are sent unencrypted.',
  hint: 'Use https://.',
});

export const secretLiteral = defineCode('secret-literal', 'warning', {
  summary:
    'The configuration of a server or a hook appears to contain a literal credential. The value is never printed.',
  message: () => 'This looks like a credential, and everyone who gets these files can read it.',
  hint: 'Revoke it, and read it from an environment variable or a sensitive option.',
});

export const manifestMismatch = defineCode('manifest-mismatch', 'warning', {
  summary: 'Two manifests of one plugin state different versions.',
  example: { version: '1.0.0', otherVersion: '1.1.0', otherFile: '.codex-plugin/plugin.json' },
  message: ({ version, otherVersion, otherFile }) =>
    `The version is ${version} here, and ${otherVersion} in ${otherFile}.`,
  hint: 'Give every manifest of the plugin the same version.',
});
