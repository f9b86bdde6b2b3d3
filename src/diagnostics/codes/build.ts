import { defineCode } from '../define-code.ts';

export const targetsMissing = defineCode('targets-missing', 'error', {
  summary: '`build` has no hosts to build for.',
  message: () => 'No target is configured.',
  hint: 'Run `plugport init`, list `targets` in plugport.config.json, or pass --to.',
});

export const excludedFileNeeded = defineCode('excluded-file-needed', 'error', {
  summary: '`exclude` or --exclude matches a file that defines a component, or that a component uses.',
  example: { path: 'scripts/guard.sh' },
  message: ({ path }) => `This component needs \`${path}\`, which is excluded.`,
  hint: ({ path }) => `Narrow the pattern, or add \`!${path}\` after it.`,
});

export const buildDrift = defineCode('build-drift', 'error', {
  summary: 'Under `build --check`, generated files differ from what the source generates now.',
  example: { cause: 'do not match this file', count: 1, files: ['.codex-plugin/plugin.json'] },
  message: ({ cause, count, files }) =>
    `Generated files ${cause}: ${files.slice(0, 3).join(', ')}${count > 3 ? ` and ${count - 3} more` : ''}.`,
  hint: 'Run `plugport build`, and commit the result.',
});

export const rootNotShared = defineCode('root-not-shared', 'info', {
  summary: "A target cannot load a plugin from the source's directory, and gets a self-contained copy.",
  example: { host: 'CodeBuddy', directory: 'plugport/codebuddy', reason: 'it always loads `hooks/hooks.json`' },
  message: ({ host, directory, reason }) =>
    `${host} gets a self-contained copy in \`${directory}\`, because ${reason}.`,
  hint: 'Commit the copy with the source. docs/publishing-reference.md describes how to avoid it.',
});

export const loadedUnported = defineCode('loaded-unported', 'warning', {
  summary:
    'A target loads a source file as it is, because its manifest cannot replace that file. It restricts nothing.',
  example: { host: 'CodeBuddy', format: 'codebuddy' },
  message: ({ host }) => `${host} cannot be told to skip this file, and reads it by its own rules instead of a port.`,
  hint: ({ format }) =>
    `Set \`overrides.${format}.selfContained\` to get a ported copy. For hooks, \`plugport init --move-defaults\` avoids both.`,
});

export const skillShadowed = defineCode('skill-shadowed', 'warning', {
  summary: "A target loads both a skill and its port, and the port takes precedence under the skill's qualified name.",
  example: { host: 'CodeBuddy', format: 'codebuddy', name: 'tides:charts' },
  message: ({ host, name }) =>
    `${host} cannot be told to skip this file, so it lists the skill twice. \`${name}\` loads the port, and the name without the prefix is refused as ambiguous.`,
  hint: ({ format }) => `Set \`overrides.${format}.selfContained\` to get a copy of the plugin, with each skill once.`,
});

export const marketplaceHidden = defineCode('marketplace-hidden', 'warning', {
  summary: "A target prefers another host's marketplace manifest, which does not list its self-contained copies.",
  example: { host: 'ZCode', directory: 'plugport/zcode' },
  message: ({ host, directory }) =>
    `${host} reads this marketplace manifest first, so an install from the repository root does not get the ports in \`${directory}\`.`,
  hint: 'Give users the install commands that `build` prints.',
});

export const portOverridden = defineCode('port-overridden', 'warning', {
  summary: 'A manifest override names the files of a kind of component, so the target does not load their port.',
  example: { host: 'Codex', key: 'hooks' },
  message: ({ host, key }) =>
    `This override sets \`${key}\`, so ${host} does not load the port of the source's ${key}.`,
  hint: 'Remove it, unless the files that it names are maintained for that host.',
});

export const packageEntryMissing = defineCode('package-entry-missing', 'warning', {
  summary: "The repository's own package.json does not export the generated entry point.",
  example: { host: 'OpenCode', entry: './plugport/opencode/index.mjs' },
  message: ({ host, entry }) => `This package does not export \`${entry}\`, so ${host} does not load the build.`,
  hint: ({ entry }) =>
    `Run \`plugport init\`, or add \`"./server": "${entry}"\` to \`exports\`, and its directory to any \`files\`.`,
});

export const generatedFileIgnored = defineCode('generated-file-ignored', 'warning', {
  summary: 'A generated file is git-ignored, so a clone of the repository does not have it.',
  message: () => 'This generated file is git-ignored, so users would not get it.',
  hint: 'Negate the pattern in .gitignore, or add the file once with `git add --force`.',
});

export const fieldNotAdopted = defineCode('field-not-adopted', 'info', {
  summary: '`init` writes no override for a field of a hand-written manifest, because `build` derives it.',
  example: { field: 'version', value: '"1.2.0"' },
  message: ({ field, value }) => `\`${field}\` is ${value} here. \`build\` derives it from the source instead.`,
  hint: 'To keep the value, add it under `overrides` in plugport.config.json.',
});

export const movedFileMentioned = defineCode('moved-file-mentioned', 'warning', {
  summary: 'A file of the plugin contains the old path of a file that `init` has renamed.',
  example: { from: 'hooks/hooks.json', to: 'hooks/claude-hooks.json' },
  message: ({ from, to }) => `This file may refer to \`${from}\`, which is now \`${to}\`.`,
  hint: 'Update the path.',
});
