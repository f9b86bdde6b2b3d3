import type { InitOptions } from '../../build/init.ts';
import { CliCommand } from '../command.ts';
import { createFromOption, parseFormats } from '../options.ts';
import { flushAndExit, printJson, printLines } from '../terminal.ts';

export function register(program: CliCommand): void {
  program
    .command('init')
    .summary('prepare a repository for `plugport build`')
    .description(
      'Detect the source, and write plugport.config.json. The fields of hand-written manifests for other hosts become overrides, and `plugport build` maintains those files from then on.',
    )
    .argument('[directory]', 'the root of the repository', '.')
    .option('--to <formats>', 'the targets (default: every host that installs from a repository)', parseFormats)
    .addOption(createFromOption())
    .option('--workflow', 'also write a GitHub Actions workflow that checks the build')
    .option(
      '--move-defaults',
      "rename all of the source's hooks and MCP files, so that more hosts can share its directory",
    )
    .option('--no-move-defaults', 'rename no file, not even a hooks file that would cause a copy of its plugin')
    .option('--json', 'print the result as JSON')
    .addExamples('plugport init', 'plugport init --to codex,opencode --workflow')
    .action(async (directory: string, flags: InitOptions & { json?: boolean }) => {
      const result = await (await import('../../build/init.ts')).init(directory, flags);
      if (flags.json) printJson(result);
      else printLines((await import('../reporters/build.ts')).formatInitResult(result, flags));
      await flushAndExit(result.ok ? 0 : 1);
    });
}
