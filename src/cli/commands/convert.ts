import type { ConvertOptions } from '../../convert/convert.ts';
import { FORMATS } from '../../ir/format.ts';
import type { Format } from '../../ir/types.ts';
import { CliCommand } from '../command.ts';
import {
  createChoiceOption,
  appendValue,
  createKeepCredentialOption,
  createIncludeOption,
  createFetchOption,
  createFromOption,
  createModelOption,
  parseFormats,
  createPluginOption,
  requireOption,
  toLibraryOptions,
  type CommonFlags,
} from '../options.ts';
import { flushAndExit, printLines, printJson, printProgress } from '../terminal.ts';

type Flags = Omit<ConvertOptions, 'to'> & CommonFlags & { to: Format[] };

export function register(program: CliCommand): void {
  program
    .command('convert')
    .summary('port a plugin or a marketplace to other hosts')
    .description('Port a plugin or a marketplace to other hosts, and report what differs there.')
    .argument('<source>', 'a directory, an IR file, owner/repo[/dir][#ref], a git URL, npm:name or name@marketplace')
    .option('--to <formats>', `${FORMATS.join(', ')}; a,b or all`, parseFormats)
    .option('-o, --out <dir>', "the plugin's root (default ./<name>-<format>), or for OpenCode the project (default .)")
    .addOption(createFromOption())
    .addOption(createPluginOption())
    .addOption(createFetchOption())
    .addOption(createIncludeOption())
    .option(
      '--exclude <pattern>',
      'do not copy the files that this .gitignore pattern matches (repeatable)',
      appendValue,
    )
    .option(
      '--enable <name>',
      'write a plugin that is disabled by default for hosts that enable it (repeatable)',
      appendValue,
    )
    .option('--dry-run', 'report, and write nothing')
    .option('--check', 'write nothing, and exit 1 if the output is out of date')
    .option('--strict', 'exit 1 if any component is partial or dropped')
    .option('--allow-unsafe', 'write a port that permits what the original forbids')
    .option('--force', 'replace files that plugport does not own or that were edited')
    .addOption(createModelOption())
    .addOption(createKeepCredentialOption())
    .addOption(createChoiceOption('--hooks <mode>', 'native: run hooks without the shim', ['shim', 'native']))
    .addOption(createChoiceOption('--frontmatter <style>', 'OpenCode: the frontmatter style', ['yaml', 'table']))
    .option('--eject', 'OpenCode: write the hooks as editable TypeScript')
    .option('--package', 'OpenCode: write a publishable npm package')
    .option('--json', 'print the report as JSON')
    .option('--verbose', 'list every finding')
    .addExamples(
      'plugport convert ./my-plugin --to opencode',
      'plugport convert ./marketplace --to codebuddy,zcode --plugin reviewer -o ports',
      'plugport convert . --to opencode -o ports/opencode --check',
    )
    .action(runConvert);
}

async function runConvert(source: string, flags: Flags, command: CliCommand): Promise<void> {
  requireOption(command, 'to');
  const openCodeFlag = (['frontmatter', 'eject', 'package'] as const).find((flag) => flags[flag]);
  if (openCodeFlag && !flags.to.includes('opencode')) command.error(`error: --${openCodeFlag} needs --to opencode`);
  const { convert } = await import('../../convert/convert.ts');
  const { formatConvertResult } = await import('../reporters/convert.ts');
  const result = await convert(source, { ...toLibraryOptions(flags), onProgress: printProgress });
  if (flags.json) printJson(result);
  else printLines(formatConvertResult(result, flags));
  await flushAndExit(result.ok ? 0 : 1);
}
