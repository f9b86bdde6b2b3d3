import { Argument, type Option } from 'commander';
import { listHostStates } from '../../formats/registry.ts';
import type { LinkOptions, UnlinkOptions } from '../../link/link.ts';
import { CliCommand } from '../command.ts';
import { createChoiceOption, appendValue, createFromOption, createModelOption, type CommonFlags } from '../options.ts';

const createHostArgument = (): Argument =>
  new Argument('<host>', 'the host that loads the plugins').choices(['opencode']);
const createScopeOption = (description: string): Option =>
  createChoiceOption('--scope <scope>', description, ['project', 'user']);

export function register(program: CliCommand): void {
  program
    .command('link')
    .summary("let OpenCode load other hosts' plugins in place")
    .description(
      'Write one plugin file from which OpenCode loads, at each start, the named directories or else the plugins ' +
        `that are installed and enabled in ${listHostStates()
          .map(({ dialect }) => dialect.title)
          .join(', ')}.`,
    )
    .addArgument(createHostArgument())
    .argument('[plugin-dir...]', 'plugins or marketplaces; they replace those linked before')
    .addOption(createScopeOption('where the file goes; by default project with directories, and user without'))
    .addOption(createFromOption())
    .option('--disable <name>', 'disable a plugin in OpenCode only (repeatable)', appendValue)
    .option('--enable <name>', 'enable it again (repeatable)', appendValue)
    .addOption(createModelOption())
    .option('--dry-run', 'show what would load, and write nothing')
    .option('--force', 'replace a link file that was edited')
    .option('--json', 'print the result as JSON')
    .option('--verbose', 'list every finding')
    .addExamples(
      'plugport link opencode',
      'plugport link opencode ./my-plugin',
      'plugport link opencode --disable noisy',
    )
    .action(runLink);

  program
    .command('unlink')
    .summary('remove what link wrote')
    .addArgument(createHostArgument())
    .addOption(createScopeOption("which link; by default the project's, or else the user's"))
    .option('--force', 'remove a link file that was edited')
    .addExamples('plugport unlink opencode', 'plugport unlink opencode --scope user')
    .action(async (_host: string, flags: UnlinkOptions) => {
      await (await import('../reporters/link.ts')).runUnlink(flags);
    });
}

async function runLink(
  _host: string,
  paths: string[],
  flags: LinkOptions & CommonFlags,
  command: CliCommand,
): Promise<void> {
  const invalidModel = Object.values(flags.model ?? {}).find((id) => !id.includes('/'));
  if (invalidModel !== undefined)
    command.error(`error: OpenCode's models are written provider/model, and ${invalidModel} is not`);
  await (await import('../reporters/link.ts')).runLink({ ...flags, folders: paths, models: flags.model });
}
