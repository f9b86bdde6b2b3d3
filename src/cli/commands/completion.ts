import { Argument } from 'commander';
import { CliCommand } from '../command.ts';
import { COMPLETION_SCRIPTS } from '../completion/scripts.ts';
import { printLines } from '../terminal.ts';

export function register(program: CliCommand): void {
  program
    .command('completion')
    .summary('print the tab completion script for a shell')
    .description(
      "Print the script that completes plugport's commands, options and formats. Load it in the shell's profile.",
    )
    .addArgument(new Argument('<shell>', 'the shell that loads the script').choices(Object.keys(COMPLETION_SCRIPTS)))
    .addExamples(
      'eval "$(plugport completion bash)"',
      'eval "$(plugport completion zsh)"',
      'plugport completion fish | source',
      'plugport completion powershell | Out-String | Invoke-Expression',
    )
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => printLines([COMPLETION_SCRIPTS[shell]]));

  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .option('--current <word>', 'the word to complete', '')
    .action(async (words: string[], { current }: { current: string }) => {
      const { listCandidates } = await import('../completion/candidates.ts');
      printLines(await listCandidates(program, words, current));
    });
}
