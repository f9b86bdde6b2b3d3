import { Option } from 'commander';
import type { ValidateOptions } from '../../validate/validate.ts';
import { CliCommand } from '../command.ts';
import { createChoiceOption, createFromOption, parseFormats } from '../options.ts';
import { flushAndExit, printLines } from '../terminal.ts';

const REPORTERS = {
  text: () => import('../reporters/validate/text.ts'),
  json: () => import('../reporters/validate/json.ts'),
  sarif: () => import('../reporters/validate/sarif.ts'),
  github: () => import('../reporters/validate/github.ts'),
  markdown: () => import('../reporters/validate/markdown.ts'),
};

type Flags = ValidateOptions & { format: keyof typeof REPORTERS; json?: boolean; quiet?: boolean; verbose?: boolean };

export function register(program: CliCommand): void {
  program
    .command('validate')
    .summary('check that plugins work on their source host, and on other hosts')
    .description("Check plugins, marketplaces and projects against their host's rules. Nothing from them is run.")
    .argument('[path...]', 'a plugin, a marketplace, a project, or a repository that contains some', ['.'])
    .option('--to <formats>', 'also report what would differ on these hosts; a,b or all', parseFormats)
    .addOption(createFromOption())
    .addOption(
      createChoiceOption('--format <output>', 'how to print the findings', Object.keys(REPORTERS)).default('text'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--strict', 'exit 1 on warnings too')
    .option('--quiet', 'print only errors')
    .option('--verbose', 'list every plugin and every finding of --to')
    .option('--fix', 'repair, in place, each defect that has an unambiguous fix')
    .option('--config <file>', 'use this file instead of the nearest plugport.config.json')
    .addExamples(
      'plugport validate ./my-plugin',
      'plugport validate . --to opencode,codex --format markdown',
      'plugport validate plugins/* --strict --format sarif > plugport.sarif',
    )
    .action(runValidate);
}

async function runValidate(paths: string[], flags: Flags): Promise<void> {
  const { validate } = await import('../../validate/validate.ts');
  const { render } = await REPORTERS[flags.format]();
  const result = await validate(paths, flags);
  const visibleFindings = result.diagnostics.filter(({ severity }) => !flags.quiet || severity === 'error');
  printLines(render(result, visibleFindings, flags.verbose));
  await flushAndExit(result.ok ? 0 : 1);
}
