import { findClosestName, formatSuggestion } from '../../diagnostics/suggest.ts';
import { CliCommand } from '../command.ts';
import { formatColumns } from '../reporters/table.ts';
import { printJson, printLines } from '../terminal.ts';

export function register(program: CliCommand): void {
  program
    .command('explain')
    .summary('describe a diagnostic code')
    .description("Print a diagnostic code's meaning, an example and its fix.")
    .argument('[code]', 'the code in square brackets after a message; without it, every code is listed')
    .option('--json', 'print it as JSON')
    .addExamples('plugport explain model-unmapped')
    .action(async (text: string | undefined, { json }: { json?: boolean }, command: CliCommand) => {
      const { DIAGNOSTIC_REGISTRY } = await import('../../diagnostics/codes/registry.ts');
      if (text === undefined) {
        const codes = [...DIAGNOSTIC_REGISTRY.values()].map(({ code, severity, summary }) => ({
          code,
          severity,
          summary,
        }));
        return json ? printJson({ codes }) : printLines(formatColumns(codes.map((row) => Object.values(row))));
      }
      // Accepts the code as a report prints it, with its brackets.
      const code = text.replace(/^\[|\]$/g, '').toLowerCase();
      const info = DIAGNOSTIC_REGISTRY.get(code);
      if (!info) {
        const hint = formatSuggestion(
          findClosestName(code, DIAGNOSTIC_REGISTRY.keys()),
          '`plugport explain` lists them.',
        );
        return command.error(`error: ${JSON.stringify(code)} is not a diagnostic code. ${hint}`);
      }
      const { severity, summary } = info;
      const { message, hint, args } = info.createExample();
      if (json) printJson({ code, severity, summary, example: { message, hint, args } });
      else printLines([`${code} (${severity})`, summary, '', `Example: ${message}`, `Fix: ${hint}`]);
    });
}
