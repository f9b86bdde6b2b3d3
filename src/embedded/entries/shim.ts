// The shim's launcher. Compiling the hook engine on each call would take longer than running it.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { compileWithCache } from '../../files/code-cache.ts';
import type * as Main from '../shim/main.ts';

/** The bundle of `main.ts` as a function expression, and its digest. The bundler defines both. */
declare const MAIN_SOURCE: string;
declare const MAIN_DIGEST: string;

/** The cache is code that runs outside the host's sandbox, so it is not in ~/.cache, which sandboxes often leave writable. */
function getCachePath(): string | undefined {
  try {
    const directory = process.env.PLUGPORT_HOME || join(homedir(), '.plugport');
    // A relative path would resolve into the project.
    return isAbsolute(directory) ? join(directory, 'cache/shim', MAIN_DIGEST) : undefined;
  } catch {
    // The user has no home directory.
    return undefined;
  }
}

const { script, updateCodeCache } = compileWithCache(MAIN_SOURCE, {
  filename: 'plugport-shim',
  sourceId: MAIN_DIGEST,
  cachePath: getCachePath(),
});
const main = { exports: {} as typeof Main };
script.runInThisContext()(main, require);
void main.exports.runMain({ directory: import.meta.dirname, importModule: (url) => import(url), updateCodeCache });
