// Which files of a plugin a port contains, and with what mode and line endings.
import { defineCode, optional } from '../define-code.ts';

/** What differs if a hook or a server can start on only one of the hosts. */
const START_BEHAVIORS = ['hook-input', 'connection'] as const;

export const ignoredFileOmitted = defineCode('ignored-file-omitted', 'warning', {
  summary: 'An untracked, git-ignored file or directory is not copied.',
  message: () => 'This path is untracked and git-ignored, so it is not copied.',
  hint: 'If the plugin needs it and it contains no secret, pass its path to --include.',
});

export const ignoredComponentOmitted = defineCode('ignored-component-omitted', 'warning', {
  summary: 'A command, skill, agent or output style in an untracked, git-ignored file is not read.',
  message: () => 'This file is untracked and git-ignored, so the component that it defines is omitted.',
  hint: 'To include it, pass its path, or that of its directory, to --include.',
});

export const ignoredFileCopied = defineCode('ignored-file-copied', 'warning', {
  summary: 'A git-ignored file is copied, because the plugin runs it or it defines a hook or a server.',
  message: () => 'This path is git-ignored, and is copied because the plugin runs it or what it defines.',
  hint: 'Check that it contains no secret before you publish the output.',
});

export const usedFileMissing = defineCode('used-file-missing', 'warning', {
  summary: 'A component that is not a guard uses a file that the port does not have.',
  example: { loss: 'The server runs `bin/server`, which is not copied.', remedy: 'Pass its path to --include.' },
  message: ({ loss }) => loss,
  hint: ({ remedy }) => remedy,
  affects: START_BEHAVIORS,
});

export const usedFileChanged = defineCode('used-file-changed', 'info', {
  summary: 'A hook reads the file of a command, skill or agent, and the port adapts that file to the target.',
  example: { path: 'skills/intro/SKILL.md' },
  message: ({ path }) => `This hook reads \`${path}\`, and gets the text that is adapted to the target.`,
  hint: 'If the hook needs the original text, keep a copy of it in a file that is no component.',
  affects: ['prompt-file'],
});

export const packagesNotInstalled = defineCode('packages-not-installed', 'warning', {
  summary:
    "The target does not install the plugin's locked npm packages. A guard that imports one blocks until they are installed.",
  example: { host: 'Codex', command: 'npm ci', directory: 'out', isGuard: optional(false) },
  message: ({ host, command, directory, isGuard }) =>
    `${host} does not install the npm packages that this needs. Run \`${command}\` in \`${directory}\`.` +
    (isGuard ? ' Until then, this guard blocks every call that it matches.' : ''),
  hint: 'Run it again when the lockfile changes. If the host installs a copy of the plugin, run it before you install.',
  affects: START_BEHAVIORS,
});

export const hostPathUsed = defineCode('host-path-used', 'warning', {
  summary: "A command looks for its script in a host's plugin directory, where a port is never installed.",
  example: { path: '~/.claude/plugins' },
  message: ({ path }) => `This looks for its script in \`${path}\`, which only an install in that host creates.`,
  hint: 'Start the path at `${CLAUDE_PLUGIN_ROOT}`.',
  affects: START_BEHAVIORS,
});

export const hostPathReplaced = defineCode('host-path-replaced', 'warning', {
  summary: "A hook's path to its own script through a host's plugin directory is replaced by the plugin root.",
  example: { path: '~/.claude/plugins' },
  message: ({ path }) => `The port is not installed in \`${path}\`, so this command uses the plugin root instead.`,
  hint: 'Start the path at `${CLAUDE_PLUGIN_ROOT}` in the source too.',
  affects: START_BEHAVIORS,
});

export const lineEndsNormalized = defineCode('line-ends-normalized', 'info', {
  summary: 'A script, or a text file that a guard reads, has CRLF line endings and is written with LF.',
  message: () => 'This file has CRLF line endings, which a POSIX shell misreads, and is written with LF.',
  hint: 'To have git check it out with LF, add `* text=auto eol=lf` to `.gitattributes`.',
  affects: START_BEHAVIORS,
});

export const executableBitAdded = defineCode('executable-bit-added', 'warning', {
  summary:
    'A script that a hook or a server runs directly is not executable in the source, so the port makes it executable.',
  message: () =>
    'This script is started directly and is not executable, as in a Windows checkout. The copy is executable.',
  hint: 'Run `git update-index --chmod=+x` on it in the source.',
  affects: START_BEHAVIORS,
});

export const pluginRootWritten = defineCode('plugin-root-written', 'warning', {
  summary: "A script writes under the plugin root, after which the target no longer runs the plugin's hooks.",
  example: { path: 'cache.json', host: 'Neo', skipsPlugin: false },
  message: ({ path, host, skipsPlugin }) =>
    `This writes to \`${path}\` under the plugin root. ${
      skipsPlugin
        ? `From its next start, ${host} skips an installed copy of the plugin, guards included. \`plugport install\` links the port, which avoids that.`
        : `After each change there, ${host} runs none of the plugin's hooks until you approve them again, and its guards block every call that they match.`
    }`,
  hint: 'Write under `${CLAUDE_PLUGIN_DATA}` instead.',
  affects: ['plugin-root-write'],
});
