import { defineCode, optional } from '../define-code.ts';

export const openCodeDiffers = defineCode('opencode-differs', 'warning', {
  summary: 'A component works in OpenCode, with a difference that the bridge cannot remove.',
  example: { difference: 'OpenCode 1 does not wait for this hook.' },
  message: ({ difference }) => difference,
  hint: 'Run it in OpenCode and check that it still works.',
});

export const openCodeNote = defineCode('opencode-note', 'info', {
  summary: 'A component works in OpenCode with a minor difference, or with one that applies to a single run mode.',
  example: { difference: 'This hook runs with the first prompt.' },
  message: ({ difference }) => difference,
  hint: 'Nothing to do.',
});

export const guardCannotAsk = defineCode('guard-cannot-ask', 'info', {
  summary: 'Plugins cannot prompt the user in OpenCode 1, so a guard\'s "ask" decision blocks the call there.',
  message: () =>
    'If this guard answers "ask", OpenCode 2 asks the user and OpenCode 1 blocks the call with its reason.',
  hint: 'Nothing to do, unless the guard asks often; then use OpenCode 2.',
});

export const optionFromEnvironment = defineCode('option-from-environment', 'info', {
  summary: 'OpenCode has no plugin settings, so an option is read from an environment variable.',
  example: { key: 'region', variable: 'REVIEWER_REGION', secretPath: optional<string>() },
  message: ({ key, variable }) => `The option \`${key}\` is read from ${variable} when OpenCode runs.`,
  hint: ({ variable, secretPath }) =>
    secretPath
      ? `Write the value to ${secretPath}, or set ${variable} for OpenCode alone: the model's shell may read your shell profile.`
      : `Set ${variable} before you start OpenCode, unless you use the default.`,
});

export const tablesNeedBridge = defineCode('tables-need-bridge', 'info', {
  summary: 'OpenCode does not read table frontmatter, so the bridge applies its fields.',
  message: () => 'OpenCode ignores table frontmatter. With its plugins disabled, these agents have no tool limits.',
  hint: 'Omit --frontmatter table, unless a tool of yours needs the tables.',
});

export const ignoredByGit = defineCode('ignored-by-git', 'warning', {
  summary: "The plugin's `.gitignore` is copied with it, and excludes some of its files from the project's repository.",
  example: { names: ['dist'] },
  message: ({ names }) =>
    `This file excludes ${names.join(', ')} from git, so a clone of the project will be incomplete.`,
  hint: 'If the plugin needs it and it contains no secret, remove its pattern. Otherwise delete it from the source.',
});
