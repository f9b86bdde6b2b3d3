import type { MigrateOptions } from '../../migrate/migrate.ts';
import { CliCommand } from '../command.ts';
import {
  appendValue,
  createKeepCredentialOption,
  createFromOption,
  createModelOption,
  parseFormat,
  requireOption,
  toLibraryOptions,
  type CommonFlags,
} from '../options.ts';
import { printLines, printJson } from '../terminal.ts';

type Flags = MigrateOptions & CommonFlags & { marketplaceName?: string };

export function register(program: CliCommand): void {
  program
    .command('migrate')
    .summary("make a plugin of a project's own configuration")
    .description(
      'Make a plugin of the commands, agents, skills, rules, hooks and MCP servers of a project or a home directory.',
    )
    .argument('[project]', 'the directory that contains .claude/, .codebuddy/, .zcode/ or .opencode/', '.')
    .option('--name <name>', "the plugin's name, which prefixes its commands")
    .addOption(createFromOption())
    .option('--to <format>', 'the format to write (default: the same host)', parseFormat)
    .option('-o, --out <dir>', "the plugin's root (default ./<name>)")
    .option(
      '--include [path]',
      'copy a file or directory of the project (repeatable); alone, every script that hooks and servers run',
      (path, previous: string[] | true | undefined) => appendValue(path, previous === true ? [] : previous),
    )
    .option('--include-local', 'take the hooks of settings.local.json too')
    .option('--include-memory', 'take memory files such as CLAUDE.md too, as always-on rules')
    .option('--remove-original', 'remove what was migrated once the plugin validates, keeping a backup')
    .option('--marketplace', 'write a marketplace around the plugin, and print the settings for teammates')
    .option('--marketplace-name <name>', "that marketplace's name (default <name>-marketplace)")
    .option('--version <version>', 'for the manifest (default 0.1.0)')
    .option('--description <text>', 'for the manifest')
    .option('--author <name>', 'for the manifest: a name, or "Name <email>"')
    .option('--license <id>', 'for the manifest')
    .option('--homepage <url>', 'for the manifest')
    .option('--repository <url>', 'for the manifest, and where teammates get the marketplace')
    .addOption(createModelOption())
    .addOption(createKeepCredentialOption())
    .option('--package', 'OpenCode: write a publishable npm package')
    .option('--dry-run', 'report, and change nothing')
    .option('--strict', 'exit 1, and remove nothing, if any component is partial or dropped')
    .option('--allow-unsafe', 'write a plugin that permits what the original forbids')
    .option('--force', 'replace files of the output that plugport does not own or that were edited')
    .option('--json', 'print the report as JSON')
    .option('--verbose', 'list every finding')
    .addExamples(
      'plugport migrate --name team-tools',
      'plugport migrate --name team-tools --include tools/check.sh --marketplace --remove-original',
      'plugport migrate ~ --from claude --name my-tools --to codebuddy',
    )
    .action(runMigrate);
}

async function runMigrate(project: string, flags: Flags, command: CliCommand): Promise<void> {
  requireOption(command, 'name');
  const { migrate } = await import('../../migrate/migrate.ts');
  const { formatMigrationResult } = await import('../reporters/migrate.ts');
  const marketplace = flags.marketplaceName ?? flags.marketplace;
  const result = await migrate(project, { ...toLibraryOptions(flags), marketplace });
  if (flags.json) printJson(result);
  else printLines(formatMigrationResult(result, flags));
  process.exitCode = result.ok ? 0 : 1;
}
