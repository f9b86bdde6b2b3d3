import { InvalidArgumentError } from 'commander';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { JsonObject } from '../../ir/types.ts';
import { CliCommand } from '../command.ts';
import { createFromOption, createPluginOption } from '../options.ts';
import type { TryFlags } from '../reporters/try.ts';

function parseInput(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}.`);
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as JsonObject;
  throw new InvalidArgumentError('It must be a JSON object.');
}

export function register(program: CliCommand): void {
  const parentCommand = program
    .command('try')
    .summary('expand a command or run a hook, with no agent')
    .description("Run a plugin's command or hooks through the runtime, in the current directory and with no model.")
    .addExamples('plugport try command ./my-plugin review', 'plugport try hook ./my-plugin SessionStart');
  const addSubcommand = (name: string, description: string): CliCommand =>
    parentCommand
      .command(name)
      .description(description)
      .argument('<source>', 'anything that convert reads')
      .addOption(createFromOption())
      .addOption(createPluginOption())
      .option('--trust', 'let a fetched source run its code')
      .option('--json', 'print the result as JSON');

  addSubcommand('command', 'Print the prompt that a command or skill sends to the model.')
    .argument('<name>', 'its full name, bare name or alias')
    .argument('[args...]', 'what would be typed after it')
    .option('--no-shell', 'run no shell block')
    // The arguments of a plugin command often look like options.
    .allowUnknownOption()
    .addExamples('plugport try command ./my-plugin review src/main.ts "error handling"')
    .action(async (source: string, name: string, args: string[], flags: TryFlags) => {
      await (await import('../reporters/try.ts')).runTryCommand(source, name, args, flags);
    });

  addSubcommand('hook', 'Run the hooks of one event, and print what they decide.')
    .argument('<event>', 'such as PreToolUse or SessionStart')
    .option('--tool <name>', "the tool, as the plugin's source host calls it")
    .option('--input <json>', "the tool's input or, with no tool, fields of the payload", parseInput)
    .option('--output <text>', "the tool's result, for the events after a call")
    .addExamples(
      `plugport try hook ./my-plugin PreToolUse --tool Bash --input '{"command": "rm -rf build"}'`,
      `plugport try hook ./my-plugin UserPromptSubmit --input '{"prompt": "hello"}'`,
    )
    .action(async (source: string, event: string, flags: TryFlags, command: CliCommand) => {
      if (getEventTraits(event).isToolEvent && flags.tool === undefined)
        command.error(`error: ${event} needs --tool <name>`);
      await (await import('../reporters/try.ts')).runTryHook(source, event, flags);
    });
}
