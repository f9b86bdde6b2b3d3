import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { HostEnvironment } from '../../src/formats/driver-environment.ts';
import { runPlugport } from '../support/cli.ts';
import { createTemporaryDirectory } from '../support/files.ts';

/** Runs plugport as the host's user, with the host on PATH if it has a plugin command. */
export function createCommandRunner(host: HostEnvironment, to: string, program?: string) {
  onTestFinished(() => host.stop());
  const bin = createTemporaryDirectory();
  if (program) fs.symlinkSync(program, path.join(bin, to));
  return (...args: string[]) => {
    const env = { ...host.env, PATH: `${bin}:${host.env.PATH}` };
    const flags = args[0] === 'list' ? ['--json'] : ['--to', to, '--json'];
    const { code, stdout } = runPlugport([...args, ...flags], { cwd: host.cwd, env });
    expect(code, stdout).toBe(0);
    return JSON.parse(stdout);
  };
}
