import { findProgram } from '../files/find-program.ts';
import { HOSTS } from '../formats/registry.ts';
import { FORMATS } from '../ir/format.ts';
import type { Format } from '../ir/types.ts';
import { getHostTitle, type TestHost } from './host-plugin.ts';

export interface UnavailableHost {
  format: Format;
  reason: string;
}

export function listDrivableFormats(): Format[] {
  return FORMATS.filter((format) => HOSTS[format].loadDriver);
}

/** One entry for each of `programs`, or for the host's usual program if there are none. */
export async function findHosts(
  format: Format,
  programs: readonly string[] = [],
): Promise<(TestHost | UnavailableHost)[]> {
  const title = getHostTitle({ format });
  const driver = await HOSTS[format].loadDriver?.();
  if (!driver) return [{ format, reason: `${title} has no program that can run against a scripted model.` }];
  // A temporary HOME does not isolate a host there.
  if (process.platform === 'win32') return [{ format, reason: `${title} cannot be tested on Windows; use WSL.` }];
  return (programs.length > 0 ? programs : [driver.program]).map((name) => {
    const program = findProgram(name);
    const cause = name.includes('/') ? `${name} is not an executable file` : `\`${name}\` is not on PATH`;
    return program === undefined
      ? { format, reason: `${title} is not installed: ${cause}.` }
      : { format, driver, program };
  });
}
