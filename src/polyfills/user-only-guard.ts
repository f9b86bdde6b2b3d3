// Blocks model invocation of user-only commands and skills with a hook, on a host whose frontmatter only hides them.
import { getRawText } from '../ir/segments.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';
import type { FilePolyfill } from './polyfill.ts';

export const GUARD_SCRIPT = 'hooks/plugport-user-only-1.mjs';

const quoteWords = (words: string[]): string[] => words.map((word) => quoteShell(word));

/**
 * Formats a hook that runs `command` only for a call that contains one of `words`, so that other calls work without
 * Node. If `command` fails, the call is blocked.
 */
export function formatFilteredCommand(words: string[], command: string): string {
  const patterns = quoteWords(words).map((word) => `*${word}*`);
  return `call=$(cat); case $call in ${patterns.join('|')}) printf %s "$call" | ${command} || exit 2;; esac`;
}

/** `tools` are the host's tools that invoke a command or skill by name. */
export function createUserOnlyGuard(tools: readonly string[]): FilePolyfill {
  return {
    stage: 'files',
    apply(files, context) {
      const { plugin, dialect, name: pluginName } = context;
      const guarded = context.components.filter(({ component }) => {
        if (!('invocation' in component) || component.invocation.model) return false;
        // A component that was written for this host keeps its original behaviour: it is only hidden.
        if (plugin.format === dialect.format && !('guard' in component.places)) return false;
        context.markAdapted(component);
        return true;
      });
      if (guarded.length === 0) return files;
      const names = guarded.flatMap(({ kind, name, aliases }) =>
        kind === 'skill'
          ? [name, `${pluginName}:${name}`]
          : [name, ...aliases].map((alias) => `${pluginName}:${alias}`),
      );
      const script = `"\${${dialect.variables.pluginRoot?.[0]}}/${GUARD_SCRIPT}"`;
      const guard = ['node', script, ...quoteWords([pluginName, ...names])].join(' ');
      const command = formatFilteredCommand(
        guarded.flatMap(({ name, aliases }) => [name, ...aliases]),
        guard,
      );
      const entry = { matcher: `^(${tools.join('|')})$`, hooks: [{ type: 'command', command }] };
      const content = context.readEmbeddedProgram('user-only-guard.mjs');
      return [...context.addHook(files, 'PreToolUse', entry), { path: GUARD_SCRIPT, content }];
    },
    // The invocation flags remain in frontmatter, so the next port regenerates the guard.
    revert(plugin) {
      const guard = plugin.hooks.find(
        ({ handler }) => handler.type === 'shell' && getRawText(handler.command).includes(GUARD_SCRIPT),
      );
      if (!guard) return;
      plugin.hooks = plugin.hooks.filter((hook) => hook !== guard);
      plugin.files = plugin.files.filter(({ path }) => path !== GUARD_SCRIPT);
      for (const component of [...plugin.commands, ...plugin.skills]) component.places.guard = guard.place;
    },
  };
}
