// Defects in the scripts that hooks and servers run.
import { defineCode, optional } from '../define-code.ts';
import { formatSuggestion } from '../suggest.ts';

export const variableUnquoted = defineCode('variable-unquoted', 'warning', {
  summary: 'A path variable is unquoted in a shell command, which then fails if the path contains a space.',
  example: { rawText: '${CLAUDE_PLUGIN_ROOT}' },
  message: ({ rawText }) => `\`${rawText}\` is not quoted, so the hook fails where the path has a space.`,
  hint: 'Put it in double quotes.',
});

export const hookScriptMissing = defineCode('hook-script-missing', 'error', {
  summary: 'A hook runs a script that does not exist.',
  example: { path: 'hooks/chek.sh', suggestion: optional('hooks/check.sh') },
  message: ({ path }) => `The hook runs \`${path}\`, which does not exist.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'Add the script, or correct the path.'),
});

export const serverScriptMissing = defineCode('server-script-missing', 'error', {
  summary: 'An MCP or LSP server runs a script that does not exist.',
  example: { path: 'dist/server.js', suggestion: optional<string>() },
  message: ({ path }) => `The server runs \`${path}\`, which does not exist.`,
  hint: ({ suggestion }) =>
    formatSuggestion(suggestion, 'Add the script or correct the path. Hosts build nothing at install.'),
});

export const scriptRelative = defineCode('script-relative', 'warning', {
  summary: 'A command refers to a script of the plugin by a relative path, but its working directory is the project.',
  example: { path: './check.sh', suggestion: 'Start the path at `${CLAUDE_PLUGIN_ROOT}`.' },
  message: ({ path }) => `\`${path}\` is looked for in the user's project, not in the plugin.`,
  hint: ({ suggestion }) => suggestion,
});

export const scriptNotShipped = defineCode('script-not-shipped', 'warning', {
  summary: 'A hook or a server runs a script from outside the plugin, which an installed copy does not have.',
  example: { path: '../shared/check.sh' },
  message: ({ path }) => `\`${path}\` is outside the plugin, and is not installed with it.`,
  hint: 'Move the script into the plugin, or link to it from there.',
});

export const scriptNotExecutable = defineCode('script-not-executable', 'error', {
  summary: 'A script that is run directly does not have the executable bit.',
  message: () => 'This script is run directly, but is not executable.',
  hint: 'Run `chmod +x` on it, and commit the mode.',
});

export const scriptCrlf = defineCode('script-crlf', 'error', {
  summary: 'A script has CRLF line endings, which break its `#!` line and, in a shell, most commands.',
  example: { isDirect: true },
  message: ({ isDirect }) =>
    isDirect
      ? 'The `#!` line endings in CRLF, so the system looks for an interpreter whose name ends in a carriage return.'
      : 'The lines end in CRLF, and a shell treats each carriage return as part of the last word.',
  hint: 'Save it with LF line endings, and keep them with `eol=lf` in .gitattributes.',
});
