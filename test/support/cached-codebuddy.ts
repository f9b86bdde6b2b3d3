#!/usr/bin/env node
// Runs the pinned CodeBuddy unchanged, but keeps the compiled code of its 30 MB bundles. That saves 70% of each start.
import fs from 'node:fs';
import Module, { createRequire } from 'node:module';
import path from 'node:path';
import { constants } from 'node:vm';
import { compileWithCache } from '../../src/files/code-cache.ts';

const PACKAGES = path.join(import.meta.dirname, '../hosts/programs/node_modules');
const require = createRequire(import.meta.url);
const loadModule = require.extensions['.js'];

require.extensions['.js'] = (module, file) => {
  if (!/codebuddy-code.dist.codebuddy(?:-headless)?\.js$/.test(file)) return loadModule(module, file);
  const source = `(function (exports, require, module, __filename, __dirname) {${fs.readFileSync(file, 'utf8')}\n})`;
  const { script, updateCodeCache } = compileWithCache(source, {
    filename: file,
    importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    sourceId: require(path.join(file, '../../package.json')).version,
    cachePath: path.join(PACKAGES, '.cache', path.basename(file)),
  });
  // Each subcommand runs other functions.
  process.on('exit', (exitCode) => updateCodeCache(`${exitCode}/${/^[a-z]+$/.exec(process.argv[2] ?? '')?.[0]}`));
  const bundle = script.runInThisContext();
  return bundle.call(module.exports, module.exports, createRequire(file), module, file, path.dirname(file));
};
process.env.CODEBUDDY_DISABLE_COMPILE_CACHE = '1';
process.argv[1] = path.join(PACKAGES, '@tencent-ai/codebuddy-code/bin/codebuddy');
Module.runMain();
