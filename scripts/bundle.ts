import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import fg from 'fast-glob';
import { filterHostMembers, selectEmbeddedMembers, withLazyHosts } from './host-members.ts';
import { withPrecompiledSchemas } from './precompile-schemas.ts';

// esbuild, which starts at the first build, would spend a quarter of its time collecting garbage.
process.env.GOGC ??= '800';

// External to the bundles, so that only the features that import them load them.
const HEAVY_PACKAGES = [
  'ts-morph',
  'prettier',
  'fast-glob',
  '@modelcontextprotocol/client',
  'tar',
  'yauzl',
  'semver',
  'cross-spawn',
  'diff',
];

/**
 * Unused modules that would be loaded at every start: gray-matter only splits frontmatter, commander spawns no
 * subcommand executable, and jsonc-parser formats nothing.
 */
const withoutUnusedParts: Plugin = {
  name: 'without-unused-parts',
  setup(bundler) {
    const unused = { path: 'unused', namespace: 'unused' };
    bundler.onResolve({ filter: /^(?:\.|\.\/lib)\/engines$/ }, ({ importer }) =>
      importer.includes('gray-matter') ? unused : undefined,
    );
    // gray-matter would also copy each text into a buffer, for a property that nothing reads.
    bundler.onLoad({ filter: /gray-matter.lib.to-file\.js$/ }, () => ({
      contents: 'module.exports = (content) => ({ content, data: {} });',
    }));
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      /node_modules.commander/.test(importer) ? unused : undefined,
    );
    bundler.onResolve({ filter: /^\.\/string-intern$/ }, ({ resolveDir }) => ({
      path: path.join(resolveDir, 'string-intern.js'),
      sideEffects: false,
    }));
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** In CommonJS, esbuild copies all of a module's exports for each file that imports it by default. This makes one copy. */
const withSharedBuiltins: Plugin = {
  name: 'with-shared-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(?:fs|os|path)$/ }, ({ path: name, kind }) =>
      kind === 'import-statement' ? { path: name, namespace: 'builtin' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'builtin' }, async ({ path: name }) => {
      const members = Object.keys(await import(name)).filter((key) => key !== 'default');
      const exports = members.map((key) => `export const ${key} = /* @__PURE__ */ (() => all.${key})();`);
      return { contents: `const all = require('${name}'); export default all; ${exports.join('')}` };
    });
  },
};

const shared: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  format: 'esm',
  // jsonc-parser's `main` is a UMD file that cannot be bundled.
  mainFields: ['module', 'main'],
  plugins: [withoutUnusedParts, withPrecompiledSchemas],
  logLevel: 'warning',
};

const withCommonJsPackages: BuildOptions = {
  ...shared,
  minify: true,
  banner: {
    js: `import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);`,
  },
  external: HEAVY_PACKAGES,
};

/** Programs that are copied into output run on the Node.js of the plugin's user. */
const EMBEDDED_TARGET = 'node22';

function bundleEmbeddedProgram(name: string, options: BuildOptions): Promise<unknown> {
  return build({
    ...options,
    target: EMBEDDED_TARGET,
    entryPoints: [`src/embedded/entries/${name}.ts`],
    outfile: `dist/embedded/${name}.${options.format === 'cjs' ? 'cjs' : 'mjs'}`,
    plugins: [withoutUnusedParts, selectEmbeddedMembers(name)],
  });
}

// Node's ES module loader alone would take a fifth of a short run.
const commonJs: BuildOptions = { ...shared, format: 'cjs', define: { 'import.meta.dirname': '__dirname' } };

/** esbuild leaves regex literals unescaped, and one non-ASCII character doubles the size of a source in memory. */
function escapeNonAscii(source: string): string {
  return source.replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function computeSourceDigest(source: string): string {
  return hash('sha256', source).slice(0, 32);
}

/** The launcher has the rest of the shim as a string, which it compiles with a code cache. */
async function bundleShim(): Promise<void> {
  const { outputFiles } = await build({
    ...commonJs,
    target: EMBEDDED_TARGET,
    minify: true,
    entryPoints: ['src/embedded/shim/main.ts'],
    write: false,
    plugins: [withSharedBuiltins, withLazyHosts, selectEmbeddedMembers('shim')],
  });
  const source = `(function (module, require) {${escapeNonAscii(outputFiles[0]?.text ?? '')}})`;
  const constants = { MAIN_SOURCE: JSON.stringify(source), MAIN_DIGEST: JSON.stringify(computeSourceDigest(source)) };
  await bundleEmbeddedProgram('shim', { ...commonJs, define: { ...commonJs.define, ...constants } });
}

const command: BuildOptions = {
  ...commonJs,
  minify: true,
  external: [...HEAVY_PACKAGES, 'zod'],
  supported: { 'dynamic-import': false },
};

/** Bundles the script that the launcher runs: with all commands, or with one to reduce load time. */
async function bundleCommands(name: string): Promise<[name: string, digest: string]> {
  const withoutOthers: Plugin = {
    name: 'without-other-commands',
    setup(bundler) {
      bundler.onLoad({ filter: /cli.commands.\w+\.ts$/ }, ({ path: file }) =>
        name === 'all' || path.basename(file, '.ts') === name
          ? undefined
          : { contents: 'export function register() {}' },
      );
    },
  };
  const { outputFiles } = await build({
    ...command,
    entryPoints: ['src/cli/main.ts'],
    write: false,
    plugins: [
      withoutUnusedParts,
      withSharedBuiltins,
      withPrecompiledSchemas,
      withoutOthers,
      filterHostMembers((member) => member !== 'loadDriver' || name === 'all' || name === 'test'),
    ],
  });
  const source = escapeNonAscii(outputFiles[0]?.text ?? '');
  writeFileSync(`dist/cli/${name}.cjs`, source);
  return [name, computeSourceDigest(source)];
}

async function bundleLauncher(): Promise<void> {
  mkdirSync('dist/cli', { recursive: true });
  const digests = await Promise.all(['all', 'convert', 'validate', 'test', 'sync', 'build'].map(bundleCommands));
  const define = { ...command.define, BUNDLE_DIGESTS: JSON.stringify(Object.fromEntries(digests)) };
  await build({ ...command, define, entryPoints: ['src/cli/cli.ts'], outfile: 'dist/cli.cjs' });
}

for (const entry of existsSync('dist') ? readdirSync('dist') : []) {
  if (entry !== 'types') rmSync(`dist/${entry}`, { recursive: true });
}

await Promise.all([
  bundleLauncher(),
  build({
    ...withCommonJsPackages,
    entryPoints: ['src/index.ts', 'src/runtime.ts'],
    outdir: 'dist/lib',
    // Node.js prints the whole source line of an error that an embedder does not catch.
    lineLimit: 120,
    splitting: true,
  }),
  // These programs are copied into users' output, where they run with no dependencies.
  ...fg
    .sync('src/embedded/entries/!(shim|link).ts')
    .map((file) => bundleEmbeddedProgram(path.basename(file, '.ts'), shared)),
  bundleShim(),
  bundleEmbeddedProgram('link', {
    ...withCommonJsPackages,
    // A link checks dependency ranges and unpacks bundles, and runs where plugport's packages are not installed.
    external: HEAVY_PACKAGES.filter((name) => name !== 'semver' && name !== 'yauzl'),
  }),
]);
