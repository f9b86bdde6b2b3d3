import { spawn } from 'cross-spawn';
import { redactUrls } from '../diagnostics/urls.ts';
import { readOutput } from '../runtime/child-process.ts';

export interface ProgramResult {
  status: 'done' | 'failed' | 'absent';
  stdout: string;
  /** The first lines of the error output, with URL credentials redacted. */
  errorMessage: string;
}

/** Runs git, npm or a host, without a shell and without input. */
export async function runProgram(
  program: string,
  args: readonly string[],
  options: { cwd: string; env?: NodeJS.ProcessEnv; timeout?: number },
): Promise<ProgramResult> {
  try {
    const output = await readOutput(spawn(program, args, options));
    const [stdout, stderr] = [output.stdout.toString(), output.stderr.toString()];
    const lines = (stderr.trim() || stdout.trim()).split('\n').flatMap((line) => line.trim() || []);
    return {
      status: output.code === 0 ? 'done' : 'failed',
      stdout,
      errorMessage: redactUrls(lines.slice(0, 4).join(' ')),
    };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return { status: 'absent', stdout: '', errorMessage: `${program} is not installed, or not on PATH.` };
  }
}
