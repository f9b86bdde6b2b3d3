import { CliCommand } from '../command.ts';
import { printJson, printLines, printProgress } from '../terminal.ts';

export function register(program: CliCommand): void {
  program
    .command('outdated')
    .summary('list the plugins whose source has changed')
    .description(
      "List the project's locked plugins, and your installs for every host, whose source now has other content. Nothing is changed.",
    )
    .option('--json', 'print them as JSON')
    .addExamples('plugport outdated', 'plugport outdated --json')
    .action(async ({ json }: { json?: boolean }) => {
      const { listOutdated } = await import('../../install/update.ts');
      const { formatOutdatedPlugins } = await import('../reporters/updates.ts');
      const result = await listOutdated({ onProgress: printProgress });
      if (json) printJson(result);
      else printLines(formatOutdatedPlugins(result));
      process.exitCode = result.ok ? 0 : 1;
    });
}
