import { InvalidArgumentError, Option } from 'commander';
import type { Format } from '../../ir/types.ts';
import { CliCommand } from '../command.ts';
import {
  createChoiceOption,
  appendValue,
  createFromOption,
  createModelOption,
  parseFormat,
  parseFormats,
  createPluginOption,
} from '../options.ts';
import type { TestFlags } from '../reporters/test/run.ts';

type HostPrograms = Partial<Record<Format, string[]>>;

function parseHost(text: string, previous: HostPrograms = {}): HostPrograms {
  const [, name, program] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !program)
    throw new InvalidArgumentError('Write it as FORMAT=PROGRAM, such as opencode=/opt/v2/opencode.');
  const format = parseFormat(name);
  return { ...previous, [format]: [...(previous[format] ?? []), program] };
}

function parseTargets(text: string, previous?: Format[] | 'all'): Format[] | 'all' {
  return text === 'all' || previous === 'all' ? 'all' : parseFormats(text, previous);
}

function parsePositiveInteger(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1 to 999999.');
  return Number(text);
}

export function register(program: CliCommand): void {
  program
    .command('test')
    .summary('run a plugin and its ports on the real hosts, and compare')
    .description(
      "Run a plugin on its source host and its ports on theirs, against a scripted model, and compare what happened. It runs the plugin's code, so it shows what would run and asks first.",
    )
    .argument('[source]', 'anything that convert reads', '.')
    .option(
      '--to <formats>',
      'the hosts for the ports, which must be installed; a,b or all (default: all that are)',
      parseTargets,
    )
    .option('--scenario <file>', "this file instead of the plugin's *.plugport.yaml files (repeatable)", appendValue)
    .option('--generated', 'run the generated scenarios even if there are scenario files')
    .option('--trust', 'agree to what the plugin and its scenarios run without being asked')
    .option(
      '--host <format=program>',
      'this program instead of the one on PATH (repeatable, also for one format)',
      parseHost,
    )
    .addOption(createFromOption())
    .addOption(createPluginOption())
    .option('--allow-unsafe', 'test ports that permit what the original forbids')
    .addOption(createModelOption())
    .option(
      '--timeout <seconds>',
      'the limit for the start of a host and for each turn (default: 120)',
      parsePositiveInteger,
    )
    .option(
      '--jobs <count>',
      'the number of hosts that run at once (default: the number of cores)',
      parsePositiveInteger,
    )
    .option(
      '--log-directory <directory>',
      'where to keep the logs of failed scenarios (default: a temporary directory)',
    )
    .addOption(
      createChoiceOption('--format <output>', 'how to print the results', ['text', 'json', 'junit', 'github']).default(
        'text',
      ),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .addExamples(
      'plugport test ./my-plugin',
      'plugport test --to opencode,codex --scenario tests/guard.plugport.yaml',
      'plugport test --trust --format junit > results.xml',
    )
    .action(async (source: string, flags: TestFlags) =>
      (await import('../reporters/test/run.ts')).runTestCommand(source, flags),
    );
}
