import { CliCommand } from '../command.ts';
import { printLines, printJson } from '../terminal.ts';

export function register(program: CliCommand): void {
  program
    .command('list')
    .summary('list the installed plugins')
    .description("List the plugins that are installed for this project and for you, in plugport's store and for hosts.")
    .option('--json', 'print them as JSON')
    .addExamples('plugport list', 'plugport list --json')
    .action(async ({ json }: { json?: boolean }) => {
      const { listInstalled } = await import('../../store/installed.ts');
      const { formatInstalledPlugins } = await import('../reporters/install.ts');
      const plugins = listInstalled();
      if (json) printJson({ plugins });
      else printLines(formatInstalledPlugins(plugins));
    });
}
