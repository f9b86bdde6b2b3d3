// Handles the slash commands that the user types.
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { HOSTS } from '../../formats/registry.ts';
import type { Instruction } from '../../ir/types.ts';
import type { Catalog, CatalogEntry } from './catalog.ts';
import { unquotePrompt, ensureStarted, rejectPrompt, rejectIfBlocked, submitPrompt } from './session-lifecycle.ts';
import { getSourceName } from './source-names.ts';
import { expandInstruction } from './instructions.ts';
import { fireHooks, type Runtime, type Session } from './runtime.ts';

/** Returns the expanded prompt. Hooks may block the command before any of its shell blocks runs. */
export async function invokeCommand(
  runtime: Runtime,
  session: Session,
  entry: CatalogEntry<Instruction>,
  args: string,
): Promise<string> {
  if (!entry.component.invocation.user) rejectPrompt(runtime, session, `Only the model can start ${entry.name}.`);
  await ensureStarted(runtime, session);
  const name = getSourceName(entry);
  const commandLine = `${HOSTS[entry.plugin.format].protocol.quirks.commandPrefix ?? '/'}${name} ${args}`.trim();
  const context = await submitPrompt(runtime, session, commandLine);
  const outcome = await fireHooks(runtime, session, 'UserPromptExpansion', {
    expansion_type: 'slash_command',
    command_name: name,
    command_args: args,
    command_source: 'plugin',
    prompt: commandLine,
  });
  rejectIfBlocked(runtime, session, outcome);
  const expanded = await expandInstruction(runtime, session, entry, args, 'user').catch((error: unknown) =>
    rejectPrompt(runtime, session, getErrorMessage(error)),
  );
  const text = [expanded, ...outcome.context].join('\n\n');
  session.transcript?.addMessage('user', `<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`);
  session.invoked = { entry, text, context };
  return text;
}

/** Finds the ported command that starts `prompt`. `opencode run` sends it as text, whereas `claude -p` runs it. */
export function parseCommandPrompt(
  { commands }: Catalog,
  prompt: string,
): [CatalogEntry<Instruction>, args: string] | undefined {
  const [, name = '', args = ''] = /^\/(\S+)\s*(.*)/s.exec(unquotePrompt(prompt)) ?? [];
  const entry = commands.get(name);
  return entry && entry.plugin.format !== 'opencode' ? [entry, args] : undefined;
}
