import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { CliCommand } from './command.ts';
import * as completion from './commands/completion.ts';
import * as build from './commands/build.ts';
import * as convert from './commands/convert.ts';
import * as explain from './commands/explain.ts';
import * as init from './commands/init.ts';
import * as inspect from './commands/inspect.ts';
import * as install from './commands/install.ts';
import * as link from './commands/link.ts';
import * as list from './commands/list.ts';
import * as marketplace from './commands/marketplace.ts';
import * as migrate from './commands/migrate.ts';
import * as outdated from './commands/outdated.ts';
import * as sync from './commands/sync.ts';
import * as test from './commands/test.ts';
import * as tryOut from './commands/try.ts';
import * as validate from './commands/validate.ts';

/** Ends each usage error of `command` and its subcommands with the command line that prints its help. */
function addHelpReferences(command: Command, commandLine: string): void {
  command.showHelpAfterError(`Run \`${commandLine} --help\` for usage and examples.`);
  for (const subcommand of command.commands) addHelpReferences(subcommand, `${commandLine} ${subcommand.name()}`);
}

export function createProgram(): CliCommand {
  const program = new CliCommand('plugport')
    .description(
      'Move coding-agent plugins between Claude Code, CodeBuddy, ZCode, Neo, OpenCode, Codex, Copilot CLI, Cursor, Gemini CLI, Qwen Code and Agent Plugins.',
    )
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .addExamples('plugport convert ./my-plugin --to opencode', 'plugport help convert');
  for (const command of [
    convert,
    inspect,
    validate,
    test,
    init,
    build,
    migrate,
    install,
    sync,
    outdated,
    list,
    marketplace,
    link,
    tryOut,
    explain,
    completion,
  ])
    command.register(program);
  addHelpReferences(program, program.name());
  return program;
}
