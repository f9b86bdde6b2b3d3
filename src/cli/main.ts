import { CommanderError } from 'commander';
import { describeSystemError, isSystemError } from '../files/disk.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { formatDiagnostics } from './reporters/diagnostics.ts';
import { createProgram } from './program.ts';
import { clearProgress, escapeControlCharacters } from './terminal.ts';

const EXIT_REFUSED = 1;
const EXIT_USAGE_OR_IO = 2;

/** Prefers `dest`, because the `path` of a failed rename is only a staged file. */
function getErrorPath({ dest, path }: { dest?: string; path?: string }): string {
  return dest ?? path ?? 'a file';
}

function reportError(error: unknown): number {
  clearProgress();
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE_OR_IO;
  if (error instanceof Refusal) {
    console.error(formatDiagnostics([error.diagnostic]).slice(1).join('\n'));
    return EXIT_REFUSED;
  }
  if (isSystemError(error))
    console.error(
      escapeControlCharacters(`error: cannot ${error.syscall} ${getErrorPath(error)}: ${describeSystemError(error)}`),
    );
  else console.error('plugport failed with a fault of its own; please report this:\n', error);
  return EXIT_USAGE_OR_IO;
}

// A pipe reader such as `head` may close early. EPIPE does not change the exit code.
process.stdout.on('error', (error) => {
  if (!isSystemError(error) || error.code !== 'EPIPE') process.exit(EXIT_USAGE_OR_IO);
});

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = reportError(error);
  });
