// Writes a plugin, as each host is to get it, into a temporary directory.
import fs from 'node:fs';
import path from 'node:path';
import { convertReadResult } from '../convert/convert.ts';
import { createEmitOptions, type PortOptions } from '../convert/emit-options.ts';
import { planPlugin } from '../emitters/plan-plugin.ts';
import { loadEmitter } from '../emitters/registry.ts';
import { joinPath, getRelativePath } from '../files/paths.ts';
import type { InstalledPlugin } from '../formats/driver.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import type { Format } from '../ir/types.ts';
import { addBundledServers } from './bundled-servers.ts';
import { instrumentHooks } from './hook-trace.ts';
import { mapReportRows, type HostPlugin } from './host-plugin.ts';
import { listProjectFiles, listSourceFiles } from './source-files.ts';
import type { ConfiguredModels } from '../convert/configured-models.ts';

export type TestPortOptions = Pick<PortOptions, 'allowUnsafe' | 'models'> & { configuredModels?: ConfiguredModels };

/** The plugin under test, followed by its dependencies. */
export type PluginReadings = readonly [PluginReadResult, ...PluginReadResult[]];

/** Rejects with a `Refusal` if `convert` would not write the plugin. */
async function writePort(
  read: PluginReadResult,
  to: Format,
  out: string,
  options: TestPortOptions,
): Promise<HostPlugin> {
  const { plugin: source } = read;
  const { plugins, outputs, diagnostics } = await convertReadResult(
    { plugins: [read], diagnostics: [] },
    { ...options, to, out },
  );
  const name = outputs[0]?.plugins[0];
  if (!plugins[0]?.written || name === undefined) {
    const reason = diagnostics.find(({ severity }) => severity === 'error') ?? diagnostics.at(-1);
    throw reason ? new Refusal(reason) : new Error(`The port of ${source.name} was not written.`);
  }
  const installation = { plugins: [{ name, directory: out, source }] as const };
  return { source, format: to, installation, rows: mapReportRows(source, plugins[0].components), diagnostics };
}

/** Not so for an IR file, for a port, and for what a marketplace entry or a project's settings define. */
async function canHostLoadFiles({ plugin, tree, from, entry, isBridged }: PluginReadResult): Promise<boolean> {
  const { layout } = HOSTS[plugin.format].dialect;
  if (
    isBridged ||
    (from ?? plugin.format) !== plugin.format ||
    !tree.isDirectory(plugin.root) ||
    listSourceFiles({ plugin, tree }).length === 0
  )
    return false;
  if (!layout) return (await loadEmitter(plugin.format)).getProjectDirectory !== undefined;
  return plugin.layout === 'plugin' && (!entry || tree.isFile(joinPath(plugin.root, layout.manifest)));
}

async function writeSource(read: PluginReadResult, out: string, options: TestPortOptions): Promise<HostPlugin> {
  const { plugin: source, tree } = read;
  if (!(await canHostLoadFiles(read)))
    return { ...(await writePort(read, source.format, out, options)), diagnostics: [] };
  const projectFiles = listProjectFiles(read);
  const root = projectFiles.length > 0 ? '' : source.root;
  for (const file of [...listSourceFiles(read), ...projectFiles]) {
    const { bytes, mode } = tree.getContent(file);
    const destination = path.join(out, getRelativePath(root, file));
    fs.mkdirSync(path.dirname(destination), { recursive: true });
    fs.writeFileSync(destination, bytes, { mode });
  }
  // The plan for the source's own format has the names under which its host lists the components.
  const { components } = await planPlugin(source, source.format, createEmitOptions([source], { allowUnsafe: true }));
  const rows = mapReportRows(
    source,
    components.map(({ kind, name, as }) => ({ kind, name, as, fate: 'exact' })),
  );
  // Drivers use the name in paths, and a source's name may be any text.
  const name = source.name.replace(/[\\/]|^\.+$/g, '_');
  const installation = { plugins: [{ name, directory: out, source }] as const };
  return { source, format: source.format, installation, rows, diagnostics: [] };
}

/** The source itself if `format` is its own, and otherwise its port. */
export async function preparePlugin(
  reads: PluginReadings,
  format: Format,
  directory: string,
  options: TestPortOptions,
): Promise<HostPlugin> {
  const prepared: HostPlugin[] = [];
  for (const [index, read] of reads.entries()) {
    const out = path.join(directory, String(index));
    const written =
      format === read.plugin.format ? writeSource(read, out, options) : writePort(read, format, out, options);
    prepared.push(await addBundledServers(await written));
  }
  const plugins = prepared.map(({ installation }) => installation.plugins[0]) as [InstalledPlugin];
  return { ...(prepared[0] as HostPlugin), installation: { plugins } };
}

/** `plugin` with hooks that record their runs. Its report stays that of the real port. */
export async function prepareTracedPlugin(
  plugin: HostPlugin,
  read: PluginReadResult,
  out: string,
  options: TestPortOptions,
): Promise<HostPlugin> {
  const tracedRead = { ...read, plugin: instrumentHooks(read.plugin) };
  const [original, ...dependencies] = plugin.installation.plugins;
  const { installation } = await writePort(tracedRead, plugin.format, out, { ...options, allowUnsafe: true });
  return {
    ...plugin,
    installation: { plugins: [{ ...installation.plugins[0], source: original.source }, ...dependencies] },
  };
}
