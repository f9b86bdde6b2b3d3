import type { BuildResult } from '../../build/build.ts';
import type { Format } from '../../ir/types.ts';
import { CliCommand } from '../command.ts';
import { parseFormats, type CommonFlags } from '../options.ts';
import { flushAndExit, printJson, printLines } from '../terminal.ts';

type BuildFlags = CommonFlags & { to?: Format[]; check?: boolean; watch?: boolean; force?: boolean };

export function register(program: CliCommand): void {
  program
    .command('build')
    .summary('make a repository installable on every host')
    .description(
      "Write, beside a plugin or a marketplace, the manifests and ported files with which other hosts install it from the same repository. They point at the source's own files wherever those are already right.",
    )
    .argument('[directory]', 'the root of the repository', '.')
    .option('--to <formats>', 'only these targets (default: `targets` in plugport.config.json)', parseFormats)
    .option('--check', 'write nothing, and exit 1 if the generated files are out of date')
    .option('--watch', 'build again after each change')
    .option('--force', 'replace files that plugport does not own or that were edited')
    .option('--json', 'print the result as JSON')
    .option('--verbose', 'list every diagnostic')
    .addExamples('plugport build', 'plugport build --to codex,opencode', 'plugport build --check')
    .action(runBuild);
}

async function runBuild(directory: string, flags: BuildFlags, command: CliCommand): Promise<void> {
  if (flags.check && flags.watch) command.error('error: --check cannot be used with --watch');
  const { formatBuildResult } = await import('../reporters/build.ts');
  const printResult = (result: BuildResult, isBrief = false): void =>
    flags.json ? printJson(result) : printLines(formatBuildResult(result, { ...flags, isBrief }));
  if (!flags.watch) {
    const result = await (await import('../../build/build.ts')).build(directory, flags);
    printResult(result, flags.check);
    return flushAndExit(result.ok ? 0 : 1);
  }
  let buildCount = 0;
  for await (const result of (await import('../../build/watch.ts')).watchBuild(directory, flags)) {
    printResult(result, buildCount++ > 0);
    if (buildCount === 1 && !flags.json) printLines(['', 'Watching for changes. Press Ctrl+C to stop.']);
    process.exitCode = result.ok ? 0 : 1;
  }
}
