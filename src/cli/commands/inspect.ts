import type { ReadOptions } from '../../convert/read-source.ts';
import { hasErrors } from '../../diagnostics/diagnostic.ts';
import { CliCommand } from '../command.ts';
import { formatDiagnostics } from '../reporters/diagnostics.ts';
import {
  createKeepCredentialOption,
  createIncludeOption,
  createFetchOption,
  createFromOption,
  createPluginOption,
  toLibraryOptions,
  type CommonFlags,
} from '../options.ts';
import { printChunks, printLines, printProgress } from '../terminal.ts';

type Flags = ReadOptions & CommonFlags;

export function register(program: CliCommand): void {
  program
    .command('inspect')
    .summary('show what a plugin contains and runs, and how it ports')
    .description('Show what a plugin contains, what it would run, and what becomes of each component on every target.')
    .argument('<source>', 'anything that convert reads')
    .addOption(createFromOption())
    .addOption(createPluginOption())
    .addOption(createFetchOption())
    .addOption(createIncludeOption())
    .addOption(createKeepCredentialOption())
    .option('--allow-unsafe', 'read a project although a guard would stop blocking in its plugin')
    .option('--json', 'print the IR, which is itself a source')
    .option('--verbose', 'list every finding')
    .addExamples('plugport inspect ./my-plugin', 'plugport inspect ./my-plugin --json > my-plugin.ir.json')
    .action(runInspect);
}

async function runInspect(source: string, flags: Flags): Promise<void> {
  const { readPluginsLazily } = await import('../../convert/read-source.ts');
  const { formatInspection } = await import('../reporters/inspect.ts');
  const options = { ...toLibraryOptions(flags), onProgress: printProgress };
  const { diagnostics, ...ir } = await readPluginsLazily(source, options);
  const findings = formatDiagnostics(diagnostics, flags.verbose, ir.plugins.length > 1);
  if (flags.json) {
    await printChunks((await import('../../formats/readers/ir-file.ts')).serializeIrChunks(ir));
    if (findings.length > 0) process.stderr.write(`${findings.slice(1).join('\n')}\n`);
  } else printLines([...(await formatInspection(ir, source, flags.verbose)), ...findings].slice(1));
  process.exitCode = hasErrors(diagnostics) ? 1 : 0;
}
