// Plans each local `.mcpb` bundle as a stdio server with its unpacked files, for a target that does not load bundles.
import { buffer } from 'node:stream/consumers';
import { componentUnsupported, fieldUnsupported } from '../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { getErrorMessage } from '../diagnostics/errors.ts';
import { enforceLimit } from '../files/limits.ts';
import { getRelativePath, isUnder, normalizeTreePath } from '../files/paths.ts';
import { getServerSyntax } from '../formats/dialect.ts';
import { readOptionMap } from '../formats/readers/plugin/manifest.ts';
import { HOSTS } from '../formats/registry.ts';
import { parseTool } from '../formats/tool-names.ts';
import { listInventory } from '../ir/inventory.ts';
import { mapValues } from '../ir/json.ts';
import { decodeContent, type ComponentReport } from '../ir/plan.ts';
import type {
  Agent,
  Format,
  Instruction,
  McpServer,
  Opaque,
  Plugin,
  PluginFile,
  Template,
  ToolRule,
} from '../ir/types.ts';
import { findClosestNode } from '../syntax/data-node.ts';
import { FieldReader } from '../syntax/field-reader.ts';
import { parseJson } from '../syntax/json.ts';
import { parseTemplate } from '../syntax/parse-prompt.ts';
import type { Plan } from './emitter.ts';

interface Bundle extends Pick<Plugin, 'files' | 'options'> {
  server: McpServer & { transport: { type: 'stdio' } };
  hasPlatformOverrides: boolean;
}

export interface BundleSource {
  /** The title of the host that cannot load bundles itself. */
  host: string;
  /** Returns the file at `path` in the plugin. The default looks in the plugin's `files`. */
  findArchive?: (path: string) => PluginFile | undefined;
}

interface UnpackOptions extends BundleSource {
  /** If true, only the manifest of `archive` is read. */
  isUnpacked?: (archive: PluginFile) => boolean;
  /** Moves the files of `bundle` out of the plugin. */
  relocate?: (bundle: Bundle, archive: PluginFile) => Promise<Bundle>;
}

interface UnpackResult {
  plugin: Plugin;
  /** By the opaque component that names the bundle. */
  bundles: Map<object | string, Bundle>;
  /** By the path of the bundle. */
  failures: Map<string, Diagnostic>;
}

async function unzipBundle(
  { content }: PluginFile,
  directory: string,
  { place }: Opaque,
  isManifestOnly: boolean,
): Promise<PluginFile[]> {
  const zip = await (await import('yauzl')).default.fromBufferPromise(Buffer.from(content.bytes));
  enforceLimit('entries', zip.entryCount, place);
  const files: PluginFile[] = [];
  let byteCount = 0;
  for await (const entry of zip.eachEntry()) {
    const path = normalizeTreePath(entry.fileName);
    if (!path || entry.fileName.endsWith('/') || (isManifestOnly && path !== 'manifest.json')) continue;
    enforceLimit('pluginBytes', (byteCount += entry.uncompressedSize), place);
    const bytes = await buffer(await zip.openReadStreamPromise(entry));
    const mode = (entry.externalFileAttributes >>> 16) & 0o100 ? 0o755 : 0o644;
    files.push({ path: `${directory}/${path}`, role: 'asset', content: { bytes, mode } });
  }
  return files;
}

/** Throws an error whose message is the reason if `archive` cannot be ported. */
async function readBundle(
  archive: PluginFile,
  opaque: Opaque,
  plugin: Plugin,
  isManifestOnly = false,
): Promise<Bundle> {
  const { place } = opaque;
  const { dialect } = HOSTS[opaque.format];
  const directory = archive.path.replace(/\.(\w+)$/, '-$1');
  if (plugin.files.some(({ path }) => isUnder(directory, path))) throw new Error(`\`${directory}\` already exists`);
  const files = await unzipBundle(archive, directory, opaque, isManifestOnly);
  const manifestFile = files.find(({ path }) => path === `${directory}/manifest.json`);
  if (!manifestFile) throw new Error('it has no manifest.json');
  const root = parseJson(decodeContent(manifestFile.content), place.file);
  const context = { dialect, diagnostics: [] };
  const [manifest, config] = [root, findClosestNode(root, ['server', 'mcp_config'])].map(
    (node) => new FieldReader(node, context),
  ) as [FieldReader, FieldReader];
  const [name, command] = [manifest.readString('name'), config.readString('command')];
  if (!name || !command) throw new Error('its manifest has no `name` or no `server.mcp_config.command`');
  if (plugin.mcpServers.some((server) => server.name === name)) throw new Error(`another server is named \`${name}\``);
  const options = readOptionMap(manifest.readObject('user_config'), context);
  if (options.some(({ extras }) => extras.some(({ key, value }) => key === 'multiple' && value === true)))
    throw new Error('one of its options takes several values');

  const parseField = (text: string): Template =>
    parseTemplate(
      text
        .replaceAll('${__dirname}', () => `\${${dialect.variables.pluginRoot?.[0]}}/${directory}`)
        .replace(/\$\{(?:\/|pathSeparator)\}/g, '/')
        .replace(
          /\$\{(DESKTOP|DOCUMENTS|DOWNLOADS)\}/g,
          (_, key: string) => `\${HOME}/${key[0]}${key.slice(1).toLowerCase()}`,
        ),
      dialect,
      getServerSyntax('args', dialect),
    );
  const transport = {
    type: 'stdio' as const,
    command: parseField(command),
    args: (config.readStrings('args') ?? []).map(parseField),
    env: mapValues(config.readStringMap('env') ?? {}, parseField),
  };
  return {
    server: { name, transport, place, places: {}, extras: [] },
    files,
    options: options
      .filter(({ key }) => !plugin.options.some((option) => option.key === key))
      .map((option) => ({ ...option, place, places: {} })),
    hasPlatformOverrides: Boolean(config.readObject('platform_overrides')?.size),
  };
}

/** The reader did not know the server, so it took the rules that name its tools for another plugin's. */
function addBundle(plugin: Plugin, opaque: Opaque, archive: PluginFile, { server, files, options }: Bundle): Plugin {
  const { dialect } = HOSTS[opaque.format];
  const resolveRule = (rule: ToolRule): ToolRule => {
    if (rule.tool.type !== 'mcp' || rule.tool.plugin) return rule;
    const name = `mcp__${rule.tool.server}__${rule.tool.tool ?? '*'}`;
    return { ...rule, tool: parseTool(name, dialect, { plugin: plugin.name, servers: [server.name] }) };
  };
  const resolveRules = <Component extends Agent | Instruction>(component: Component): Component => {
    const { only, denied, ask, preApproved } = component.tools;
    const lists = mapValues({ denied, ask, preApproved, ...(only && { only }) }, (rules) => rules.map(resolveRule));
    return { ...component, tools: { ...component.tools, ...lists } };
  };
  return {
    ...plugin,
    commands: plugin.commands.map(resolveRules),
    skills: plugin.skills.map(resolveRules),
    agents: plugin.agents.map(resolveRules),
    mcpServers: [...plugin.mcpServers, server],
    options: [...plugin.options, ...options],
    files: [...plugin.files.filter((file) => file !== archive), ...files],
    opaque: plugin.opaque.filter((component) => component !== opaque),
  };
}

/** Returns `source` with a stdio server in place of each bundle that can be unpacked. */
export async function unpackBundles(source: Plugin, options: UnpackOptions): Promise<UnpackResult> {
  const {
    host,
    findArchive = (path) => source.files.find((file) => file.path === path),
    isUnpacked,
    relocate,
  } = options;
  const bundles = new Map<object | string, Bundle>();
  const failures = new Map<string, Diagnostic>();
  let plugin = source;
  for (const opaque of source.opaque) {
    const { kind, name, value, place } = opaque;
    if (kind !== 'mcp' || value !== name) continue;
    try {
      const archive = findArchive(getRelativePath(source.root, name));
      if (!archive) throw new Error('it is not a file of the plugin');
      const unpacked = await readBundle(archive, opaque, plugin, isUnpacked?.(archive));
      const bundle = (await relocate?.(unpacked, archive)) ?? unpacked;
      plugin = addBundle(plugin, opaque, archive, bundle);
      bundles.set(opaque, bundle);
    } catch (error) {
      const component = `the bundle \`${name}\`, which cannot be unpacked (${getErrorMessage(error)})`;
      failures.set(
        name,
        componentUnsupported(place, { component, host, alternative: 'Declare its server in `.mcp.json`.' }),
      );
    }
  }
  return { plugin, bundles, failures };
}

/** Reports each server's fate as its bundle's. `createPlan` must return its rows in inventory order. */
export async function planWithUnpackedBundles(
  source: Plugin,
  to: Format,
  createPlan: (plugin: Plugin) => Promise<Plan>,
): Promise<Plan> {
  if (source.format === to) return createPlan(source);
  const host = HOSTS[to].dialect.title;
  const { plugin, bundles, failures } = await unpackBundles(source, { host });
  const plan = await createPlan(plugin);
  const diagnostics = plan.diagnostics.map(
    (diagnostic) => (diagnostic.code === 'component-unsupported' && failures.get(diagnostic.file)) || diagnostic,
  );
  if (bundles.size === 0) return { ...plan, diagnostics };

  const added = new Set<object | string>([...bundles.values()].flatMap(({ server, options }) => [server, ...options]));
  const inventory = listInventory(plugin);
  const rowsByComponent = new Map(inventory.map(({ component }, index) => [component, plan.components[index]]));
  const otherRows = plan.components.filter((_, index) => !added.has(inventory[index]?.component ?? '')).values();
  const rows = listInventory(source).flatMap(({ component, name, place }): ComponentReport | [] => {
    const bundle = bundles.get(component);
    const row = bundle ? rowsByComponent.get(bundle.server) : otherRows.next().value;
    if (!bundle || !row) return row ?? [];
    if (!bundle.hasPlatformOverrides || row.fate === 'dropped')
      return { ...row, name, fate: row.fate === 'exact' ? 'adapted' : row.fate };
    diagnostics.push(fieldUnsupported(place, { field: 'platform_overrides', host }));
    return { ...row, name, fate: 'partial', codes: [...(row.codes ?? []), 'field-unsupported'] };
  });
  const optionRows = [...bundles.values()].flatMap(({ options }) =>
    options.flatMap((option) => rowsByComponent.get(option) ?? []),
  );
  return { ...plan, components: [...rows, ...otherRows, ...optionRows], diagnostics };
}
