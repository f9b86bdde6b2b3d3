// The files that OpenCode would load as custom tools and as plugin modules.
import { isPrivatePath } from '../../../files/disk.ts';
import { joinPath, getParentPath, getFileStem, resolveTreePath } from '../../../files/paths.ts';
import { pathMissing } from '../../../diagnostics/codes/reading.ts';
import { isObject } from '../../../ir/json.ts';
import type { Extra, Json } from '../../../ir/types.ts';
import type { DataNode } from '../../../syntax/data-node.ts';
import type { CodeEntry } from './code/read-code.ts';
import type { OpenCodeContext } from './context.ts';
import { getComponentDirectories } from '../detect.ts';

const LOADABLE_FILE = /(?<!\.d)\.[jt]s$/;

/** Resolves the conditions of a package's `exports` to a path. */
function resolveExportTarget(value: Json | undefined): string | undefined {
  if (!isObject(value)) return typeof value === 'string' ? value : undefined;
  return ['./server', '.', 'bun', 'import', 'default'].map((key) => resolveExportTarget(value[key])).find(Boolean);
}

/** Returns a package's entry module, or its source file if the build output is missing, as in a checkout. */
export function findPackageEntry(directory: string, { tree, collector }: OpenCodeContext): string | undefined {
  const manifest = joinPath(directory, 'package.json');
  const members = tree.isFile(manifest) ? collector.readJson(manifest)?.members : undefined;
  const declared =
    ['exports', 'module', 'main'].map((key) => resolveExportTarget(members?.get(key)?.value)).find(Boolean) ??
    'index.js';
  const source = declared.replace(/^(?:\.\/)?(?:dist|build|lib|out)\/(?:src\/)?/, 'src/');
  const stems = [declared, source].map((file) => file.replace(/\.m?js$/, ''));
  return [declared, ...stems.flatMap((stem) => [`${stem}.ts`, `${stem}.js`])]
    .map((file) => resolveTreePath(directory, file))
    .find((file) => file && tree.isFile(file));
}

/** `configuredPlugins` are the items of the `plugin` setting. An npm package is kept as an opaque component. */
export function findCodeEntries(configuredPlugins: readonly DataNode[], context: OpenCodeContext): CodeEntry[] {
  const { tree, directory: root, excluded, plugin, used, diagnostics } = context;
  const entries = new Map<string, CodeEntry>();
  const addEntry = (kind: CodeEntry['kind'], path: string, extras: Extra[] = []): boolean => {
    const file = tree.isFile(path) ? path : findPackageEntry(path, context);
    if (!file || isPrivatePath(file)) return false;
    used.add(path || file);
    // A blank file defines nothing, so it is skipped to avoid loading the parser.
    if (context.collector.tryRead(() => tree.readText(file).trim()))
      entries.set(file, { kind, file, name: getFileStem(path || file), extras });
    return true;
  };
  for (const kind of ['tool', 'plugin']) {
    for (const directory of getComponentDirectories(root, kind)) {
      for (const { name, kind: type } of tree.listEntries(directory)) {
        const path = `${directory}/${name}`;
        const isLoaded = type === 'file' ? LOADABLE_FILE.test(name) : kind === 'plugin' && name !== 'node_modules';
        if (isLoaded && !excluded.has(path)) addEntry(kind === 'tool' ? kind : 'module', path);
      }
    }
  }
  for (const { value, place, items, members } of configuredPlugins) {
    const [specifier, options] = members
      ? [members.get('package'), members.get('options')]
      : (items ?? [{ value, place }]);
    const name = typeof specifier?.value === 'string' ? specifier.value : JSON.stringify(value);
    const path = /^(?:file:)?\.\.?\//.test(name)
      ? resolveTreePath(getParentPath(place.file), name.replace(/^file:/, ''))
      : undefined;
    const extras = options ? [{ format: 'opencode' as const, key: 'options', value: options.value, place }] : [];
    if (path !== undefined && addEntry('module', path, extras)) continue;
    if (path !== undefined) diagnostics.push(pathMissing(place, { path: name }));
    plugin.opaque.push({ kind: 'module', name, format: 'opencode', value, place });
  }
  return [...entries.values()];
}
