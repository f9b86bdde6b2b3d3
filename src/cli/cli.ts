#!/usr/bin/env node
// The launcher: selects the smallest bundle that has the command, and runs it from the code cache.
import { readFileSync } from 'node:fs';
import { constants } from 'node:vm';
import { getUserCacheDirectory } from '../files/cache-directory.ts';
import { compileWithCache } from '../files/code-cache.ts';

/** The digest of each bundle, by the command that it has. The bundler defines it. */
declare const BUNDLE_DIGESTS: Record<string, string> & { all: string };

const [command = '', ...args] = process.argv.slice(2);
const bundle = Object.hasOwn(BUNDLE_DIGESTS, command) ? command : 'all';
const filename = `${import.meta.dirname}/cli/${bundle}.cjs`;
// Each command and target has its own cache, because loading the code of the others would take time.
const targets = args.includes('--to') ? args[args.indexOf('--to') + 1] : '';
const cacheName = `${command}-${targets}`.replace(/\W/g, '-').slice(0, 100);

const { script, updateCodeCache } = compileWithCache(
  `(function (require, __dirname) {${readFileSync(filename, 'latin1')}\n})`,
  {
    filename,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    sourceId: BUNDLE_DIGESTS[bundle] ?? BUNDLE_DIGESTS.all,
    cachePath: `${getUserCacheDirectory()}/${cacheName}`,
  },
);
// A run that fails or prints the help ends early, so it compiles fewer functions.
process.on('exit', (exitCode) => updateCodeCache(`${exitCode}/${args.includes('--help')}`));
script.runInThisContext()(require, `${import.meta.dirname}/cli`);
