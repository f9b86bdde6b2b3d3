// Makes a shell block respect the user's deny rules, on a host that runs blocks without a permission check.
import { getRawText } from '../ir/segments.ts';
import { parsePrompt } from '../syntax/parse-prompt.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';
import type { PromptPolyfill } from './polyfill.ts';

/** The host's command line: from /proc, or else from `ps`. The block's shell is a child of the host. */
const HOST_ARGUMENTS = String.raw`$(tr -d '\0' 2>/dev/null </proc/$PPID/cmdline || ps -ww -o args= -p $PPID 2>/dev/null)`;

/** Returns the command in the `else` branch of a guard that starts with one of `prefixes`. */
function extractGuardedCommand(script: string, prefixes: readonly string[]): string | undefined {
  const prefix = prefixes.find((candidate) => script.startsWith(candidate));
  if (prefix === undefined) return undefined;
  const branches = script.slice(prefix.length);
  // Escaped quotes are masked with text of the same length, so that the offsets remain valid.
  const masked = /^'[^']*'\nelse (.*)\nfi$/s.exec(branches.replaceAll("'\\''", '____'))?.[1];
  return masked === undefined ? undefined : branches.slice(-masked.length - '\nfi'.length, -'\nfi'.length);
}

/**
 * The guarded command runs unless one of `settingsFiles` or a flag may deny a tool, or the flags cannot be read. In
 * those cases the block asks the model to run the command, so that the host's rules decide.
 */
export function createDenyGuard(settingsFiles: readonly string[]): PromptPolyfill {
  const fileTest = `grep -qs '"deny"' ${settingsFiles.map((file) => `"${file}"`).join(' ')}`;
  const flagPatterns = "''|*--disallowed*|*--settings*|*--tools*";
  const prefix = `if case "${HOST_ARGUMENTS}" in ${flagPatterns}) ;; *) ${fileTest};; esac; then echo `;
  // Ports written by 0.1.0 test only the settings files.
  const knownPrefixes = [prefix, `if ${fileTest}; then echo `];
  return {
    stage: 'shell-block',
    markers: [fileTest],
    apply(command) {
      const request = quoteShell(`(run this shell command first and use its output here: ${command})`);
      return `${prefix}${request}\nelse ${command}\nfi`;
    },
    revert: (prompt, syntax, dialect) =>
      prompt.map((segment) => {
        if (segment.type !== 'shell') return segment;
        const command = extractGuardedCommand(getRawText(segment.command), knownPrefixes);
        const [block] = command === undefined ? [] : parsePrompt(`!\`${command}\``, { dialect, syntax });
        return block?.type === 'shell' ? { ...segment, command: block.command, run: 'checked' } : segment;
      }),
  };
}
