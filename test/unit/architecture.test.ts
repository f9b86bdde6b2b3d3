import fs from 'node:fs';
import path from 'node:path';
import fg from 'fast-glob';
import { expect, it } from 'vitest';
import { FORMATS } from '../../src/ir/format.ts';
import { REPO } from '../support/files.ts';

const readText = (...segments: string[]) => fs.readFileSync(path.join(REPO, ...segments), 'utf8');

/** The directories in the layer table of docs/architecture.md, lowest first. */
const LAYERS = [...readText('docs/architecture.md').matchAll(/^\| `src\/([\w/]+)` /gm)].map((match) => match[1]);
const ENTRY_FILES = ['index.ts', 'runtime.ts'];
const REGISTRY = 'formats/registry.ts';
/** The highest layer that a host's modules, and the types of `HostDefinition`, may come from. */
const HOST_LAYER = 'lint';
const OPENCODE_PROGRAMS = /^(?:link\/|embedded\/(?:opencode-|entries\/(?:link|opencode-bridge)\.ts))/;

const IMPORT = /^(?:import|export) (?<type>type )?(?:[^;']* from )?'(?<static>[^']+)'|import\('(?<dynamic>[^']+)'\)/gm;

const files = fg.sync('**/*.ts', { cwd: path.join(REPO, 'src') });
const imports = files.flatMap((from) =>
  [...readText('src', from).matchAll(IMPORT)].map(({ groups }) => {
    const specifier = groups.static ?? groups.dynamic;
    const to = specifier.startsWith('.') ? path.posix.join(path.dirname(from), specifier) : specifier;
    return { from, to, isType: Boolean(groups.type), isDynamic: Boolean(groups.dynamic) };
  }),
);
const localImports = imports.filter(({ to }) => files.includes(to));

const formatImport = ({ from, to }) => `${from} imports ${to}`;
const getHost = (file: string) => FORMATS.find((format) => file.startsWith(`formats/${format}/`));

function getLayerIndex(file: string) {
  if (ENTRY_FILES.includes(file)) return LAYERS.length;
  return LAYERS.findIndex((layer) => file.startsWith(`${layer}/`));
}

it('assigns every module to a documented layer', () => {
  expect(localImports.length).toBeGreaterThan(files.length);
  expect(files.filter((file) => getLayerIndex(file) < 0)).toEqual([]);
});

it('imports nothing from a higher layer', () => {
  const violations = localImports.filter(({ from, to, isType }) => {
    const isHostImport = getHost(from) || (from === 'formats/host.ts' && isType);
    return getLayerIndex(to) > (isHostImport ? LAYERS.indexOf(HOST_LAYER) : getLayerIndex(from));
  });
  expect(violations.map(formatImport)).toEqual([]);
});

it("imports a host's directory only through the registry", () => {
  const violations = localImports.filter(({ from, to }) => {
    if (!getHost(to) || getHost(from)) return false;
    if (from === REGISTRY) return path.basename(to) !== 'host.ts';
    return getHost(to) !== 'opencode' || !OPENCODE_PROGRAMS.test(from);
  });
  expect(violations.map(formatImport)).toEqual([]);
});

it('loads no emitter, lint rule or driver with the registry', () => {
  const loaded = new Set([REGISTRY]);
  for (const file of loaded) {
    for (const { from, to, isType, isDynamic } of localImports) {
      if (from === file && !isType && !isDynamic) loaded.add(to);
    }
  }
  expect([...loaded].filter((file) => /\b(?:emitters?|lint|driver|reader)\b/.test(file))).toEqual([]);
});

it('has no cycle of static imports, type imports included', () => {
  // A dynamic import runs after its module is initialized, so the module that it loads may import back.
  const edges = localImports.filter(({ isDynamic }) => !isDynamic);
  const importsByFile = Map.groupBy(edges, ({ from }) => from);
  const cycles: string[] = [];
  const visited = new Set<string>();
  const visitFile = (file: string, stack: string[]) => {
    if (stack.includes(file)) cycles.push([...stack.slice(stack.indexOf(file)), file].join(' -> '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const { to } of importsByFile.get(file) ?? []) visitFile(to, [...stack, file]);
  };
  for (const file of files) visitFile(file, []);
  expect(cycles).toEqual([]);
});

it.each(ENTRY_FILES)('has only re-exports in %s', (file) => {
  expect(
    readText('src', file)
      .replace(/^export [^;()=]* from '[^']+';$|^\/\/.*/gm, '')
      .trim(),
  ).toBe('');
});

it('imports gray-matter, which can execute code, in only one module', () => {
  expect(imports.filter(({ to }) => to === 'gray-matter').map(({ from }) => from)).toEqual([
    'syntax/frontmatter/markdown.ts',
  ]);
});
