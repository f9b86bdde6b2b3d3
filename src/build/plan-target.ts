// Plans everything that a build writes for one host.
import { createEmitOptions } from '../convert/emit-options.ts';
import { marketplaceHidden, rootNotShared } from '../diagnostics/codes/build.ts';
import { unsafePort } from '../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { EmitOptions } from '../emitters/emitter.ts';
import { planPlugin } from '../emitters/plan-plugin.ts';
import { selectPlans } from '../emitters/select-plans.ts';
import { BUILD_DIRECTORY } from '../files/generated-files.ts';
import { joinPath } from '../files/paths.ts';
import type { GeneratedFile, RepositoryPackager } from '../formats/publishing.ts';
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { mergePatch } from '../ir/json.ts';
import { createJsonFile, type ComponentReport } from '../ir/plan.ts';
import type { Format } from '../ir/types.ts';
import { applyRelocationRisks } from '../transforms/packaging/relocation-risks.ts';
import { formatInstallCommands, type InstallSource } from './install-commands.ts';
import { findSourceMarketplaceFile, planMarketplaceFile, type MarketplaceConflict } from './marketplaces.ts';
import { getPluginOverrides } from './overrides.ts';
import { layOutPlugin, type AcceptedPlan, type PluginLayout } from './lay-out-plugin.ts';
import { omitRepositoryFiles } from './repository-files.ts';
import { isSourceFile } from './shared-root.ts';
import { isInstallable, type BuildSource } from './source.ts';

export interface BuiltPlugin {
  /** The plugin's name in the source. */
  name: string;
  /** Its name on the target. Undefined if nothing is written for it. */
  as?: string;
  /** The directory that the target installs, relative to the repository root. */
  directory?: string;
  /** Whether that is a copy, instead of the source's own directory. */
  selfContained: boolean;
  /** Whether the target gets the plugin when it is given the root of the repository. */
  installsFromRoot: boolean;
  components: ComponentReport[];
}

export interface TargetPlan {
  to: Format;
  plugins: BuiltPlugin[];
  files: GeneratedFile[];
  diagnostics: Diagnostic[];
  /** Shell commands that install the first plugin. A line that starts with `#` is a comment. */
  installCommands: string[];
}

interface TargetContext {
  source: BuildSource;
  url: string;
  /** The marketplace manifests that the root has after the build. */
  marketplaceFiles: readonly string[];
  marketplaceConflict?: MarketplaceConflict;
}

type LaidOutPlugin = PluginLayout & { read: PluginReadResult };

/** Returns the ordinary plans that may be written, and adds the other plugins to `target`. */
async function selectPorts(source: BuildSource, options: EmitOptions, target: TargetPlan): Promise<AcceptedPlan[]> {
  const { to } = target;
  const planned = [];
  for (const read of source.reads) {
    const overrides = getPluginOverrides(source.config, to, read.plugin.name);
    if (overrides.skip) continue;
    const plan = await planPlugin(read.plugin, to, { ...options, allowUnsafe: overrides.allowUnsafe ?? false });
    planned.push({ read, plugin: read.plugin, plan, overrides });
  }
  // Users of a marketplace choose each plugin. A package loads all of its plugins, so it omits the disabled ones.
  const enabledNames = options.package ? [] : planned.map(({ plugin }) => plugin.name);
  return [...selectPlans(planned, to, enabledNames)].flatMap(([item, decision]) => {
    const components = applyRelocationRisks(decision.components, item.read);
    if (decision.isWritten) return { ...item, plan: { ...item.plan, components, diagnostics: decision.diagnostics } };
    target.plugins.push({ name: item.plugin.name, selfContained: false, installsFromRoot: false, components });
    const hint = `Remove that restriction, or set \`allowUnsafe\` or \`skip\` in \`overrides.${to}\` of the configuration file.`;
    for (const diagnostic of decision.diagnostics)
      target.diagnostics.push(diagnostic.code === unsafePort.code ? { ...diagnostic, hint } : diagnostic);
    return [];
  });
}

function addPlugin(target: TargetPlan, layout: LaidOutPlugin, installsFromRoot: boolean): void {
  const { read, name, directory, isSelfContained, copyReason, components } = layout;
  const { plugin } = read;
  target.plugins.push({
    name: plugin.name,
    as: name,
    directory,
    selfContained: isSelfContained,
    installsFromRoot,
    components,
  });
  for (const file of layout.files) target.files.push(file);
  for (const diagnostic of layout.diagnostics) target.diagnostics.push(diagnostic);
  if (copyReason === undefined) return;
  const args = { host: HOSTS[target.to].dialect.title, directory, reason: copyReason };
  target.diagnostics.push({ ...rootNotShared(plugin.manifest.place, args), plugin: plugin.name });
}

function planPackage(
  accepted: AcceptedPlan[],
  packager: RepositoryPackager,
  { source, url }: TargetContext,
  target: TargetPlan,
): void {
  const { tree, marketplace, reads, config } = source;
  const context = { tree, directory: joinPath(BUILD_DIRECTORY, target.to) };
  for (const { read, plan, overrides } of accepted) {
    const { plugin } = read;
    const { files, copyReason } = packager.planPlugin(
      {
        plugin,
        overrides,
        files: omitRepositoryFiles(plan.files, plugin, plan.root ? `${plan.root}/` : ''),
        isSourceFile: (file) => isInstallable(read) && !overrides.selfContained && isSourceFile(read, file),
      },
      context,
    );
    const isSelfContained = copyReason !== undefined;
    const directory = isSelfContained ? context.directory : plugin.root;
    const reason = overrides.selfContained ? undefined : copyReason;
    addPlugin(
      target,
      { ...plan, read, name: plugin.name, directory, isSelfContained, copyReason: reason, files },
      true,
    );
  }
  if (accepted.length === 0) return;
  const about = reads.length === 1 ? reads[0].plugin : { name: marketplace.name, manifest: marketplace };
  const { files, manifest, diagnostics, packageName } = packager.planEntryPoint(about, context);
  target.files.push(...files);
  target.diagnostics.push(...diagnostics);
  const patched = manifest && mergePatch(manifest, config.overrides?.[target.to]?.manifest ?? {});
  if (patched) target.files.push({ ...createJsonFile(packager.manifest, patched), origin: about.manifest.place.file });
  if (diagnostics.length > 0) for (const plugin of target.plugins) plugin.installsFromRoot = false;
  target.installCommands = packager.getInstallCommands(
    typeof patched?.name === 'string' ? patched.name : packageName,
    url,
    reads.length > 1 ? accepted[0]?.read.plugin.name : undefined,
  );
}

/** Plans the marketplace manifest that lists `layouts`, and returns where users install the first of them from. */
async function planListings(
  layouts: LaidOutPlugin[],
  context: TargetContext,
  target: TargetPlan,
): Promise<InstallSource[]> {
  const { source, marketplaceConflict } = context;
  const { to, diagnostics } = target;
  const root = marketplaceConflict ? joinPath(BUILD_DIRECTORY, to) : '';
  // Without a marketplace of its own at the root, the host finds the plugins that share their directory in the source's.
  const { listed = [], inSource = [] } = Object.groupBy(layouts, ({ isSelfContained }) =>
    isSelfContained || !marketplaceConflict ? 'listed' : 'inSource',
  );
  const planned =
    listed.length > 0 || !marketplaceConflict
      ? await planMarketplaceFile(source, to, { root, plugins: listed }, diagnostics)
      : undefined;
  if (planned) target.files.push(planned.file);
  if (planned && marketplaceConflict?.listsSource)
    diagnostics.push(
      marketplaceHidden(createFileLocation(marketplaceConflict.file), {
        host: HOSTS[to].dialect.title,
        directory: root,
      }),
    );
  for (const layout of layouts) {
    const isListedAtRoot = marketplaceConflict ? !layout.isSelfContained : planned !== undefined;
    addPlugin(target, layout, isListedAtRoot || layout.directory === '');
  }
  return [
    ...inSource.slice(0, 1).map(({ read, directory }) => ({
      directory,
      plugin: (read.entry ?? read.plugin).name,
      marketplace: { name: source.marketplace.name, directory: '' },
    })),
    ...listed.slice(0, 1).map(({ name, directory }) => ({
      directory,
      plugin: name,
      marketplace: planned && { name: planned.name, directory: root },
    })),
  ];
}

/** Plans the source host's marketplace manifest if the repository has none. The source needs nothing else. */
export async function planSourceHost(source: BuildSource, url: string): Promise<TargetPlan | undefined> {
  const { format, reads, tree, marketplace } = source;
  const { capabilities } = HOSTS[format];
  if (!isInstallable(reads[0]) || !capabilities) return undefined;
  const file = findSourceMarketplaceFile(source);
  const plugins = reads.map((read) => ({ read, name: (read.entry ?? read.plugin).name, directory: read.plugin.root }));
  const planned =
    file === undefined || tree.isFile(file)
      ? undefined
      : await planMarketplaceFile(source, format, { root: '', plugins }, []);
  const { plugin, entry } = reads[0];
  const installSource = {
    directory: plugin.root,
    plugin: (entry ?? plugin).name,
    marketplace: file === undefined ? undefined : { name: planned?.name ?? marketplace.name, directory: '' },
  };
  return {
    to: format,
    plugins: plugins.map(({ read, name, directory }) => ({
      name: read.plugin.name,
      as: name,
      directory,
      selfContained: false,
      installsFromRoot: file !== undefined,
      components: [],
    })),
    files: planned ? [planned.file] : [],
    diagnostics: [],
    installCommands: formatInstallCommands(HOSTS[format], installSource, url),
  };
}

export async function planTarget(to: Format, context: TargetContext): Promise<TargetPlan> {
  const { source, url } = context;
  const { capabilities, publishing } = HOSTS[to];
  const target: TargetPlan = { to, plugins: [], files: [], diagnostics: [], installCommands: [] };
  const packager = await publishing?.loadPackager?.();
  const options = createEmitOptions(
    source.reads.map(({ plugin }) => plugin),
    { models: source.models[to], package: packager !== undefined },
  );
  const accepted = await selectPorts(source, options, target);
  const dialect = LAYOUT_DIALECTS.find(({ format }) => format === to);
  if (packager) planPackage(accepted, packager, context, target);
  else if (dialect && capabilities) {
    const layoutContext = { ...context, dialect, capabilities, siblings: options.siblings };
    const layouts = accepted.map((item) => ({ ...layOutPlugin(item, layoutContext), read: item.read }));
    const installSources = await planListings(layouts, context, target);
    target.installCommands = installSources.flatMap((item) => formatInstallCommands(HOSTS[to], item, url));
  } else throw new Error(`The definition of ${to} has neither a layout nor a packager.`);
  return target;
}
