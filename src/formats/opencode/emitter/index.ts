import { getPluginDirectoryName } from '../../../files/safe-names.ts';
import {
  DESCRIPTOR_NAME,
  DESCRIPTOR_VERSION,
  getPluginDirectory,
  BRIDGE_ENTRY_FILE,
  type Descriptor,
} from '../descriptor.ts';
import { opencode } from '../dialect.ts';
import { keepsNames } from '../names.ts';
import { tablesNeedBridge } from '../../../diagnostics/codes/opencode-output.ts';
import { createJsonFile, createTextFile } from '../../../ir/plan.ts';
import { quoteShell } from '../../../syntax/shell/scanner.ts';
import type { Plugin, Rule } from '../../../ir/types.ts';
import type { EmitOptions, Emitter, Plan } from '../../../emitters/emitter.ts';
import { ReportBuilder } from '../../../emitters/report-builder.ts';
import { copyPluginFiles, getRootDirectory } from './plugin-files.ts';
import { portCode } from './code.ts';
import { portConfiguration } from './configuration.ts';
import { stripLocations } from './descriptor-entries.ts';
import { reportHiddenSkills } from '../../../emitters/hidden-skills.ts';
import { portHooks } from './hooks.ts';
import { portAgent, portInstruction, portOutputStyle } from './markdown.ts';
import { reportMinorDifferences } from './notes.ts';
import { portNativeAgent, portNativeInstruction, canRemainNative } from './native-markdown.ts';
import { createPackageFiles } from './package.ts';
import { CONFIG_DIRECTORY, type OpenCodePortContext } from './context.ts';
import { getBridgeFiles, bridgeEntryFile } from './bridge-files.ts';

/** The bridge delivers rules from the descriptor, because OpenCode loads instructions only from its own settings. */
function portRule({ report }: OpenCodePortContext, rule: Rule): Rule {
  report.selectExtras(rule, 'rule');
  report.markPorted(rule, 'adapted', rule.name);
  return { ...rule, extras: [] };
}

function portComponents(port: OpenCodePortContext): Partial<Descriptor> {
  const { plugin } = port;
  const portInstructions = (kind: 'command' | 'skill'): Descriptor['commands'] =>
    plugin[`${kind}s`].flatMap((component) =>
      canRemainNative(port, component)
        ? portNativeInstruction(port, component, kind)
        : portInstruction(port, component, kind),
    );
  const components = {
    commands: portInstructions('command'),
    skills: portInstructions('skill'),
    agents: plugin.agents.flatMap((component) =>
      canRemainNative(port, component) ? portNativeAgent(port, component) : portAgent(port, component),
    ),
    outputStyles: plugin.outputStyles.map((style) => portOutputStyle(port, style)),
    rules: stripLocations(plugin.rules?.map((rule) => portRule(port, rule))),
    ...stripLocations(portConfiguration(port)),
  };
  reportHiddenSkills(plugin, opencode.format, port.report);
  if (copyPluginFiles(port)) for (const entry of components.skills ?? []) if (entry.native) entry.assetsBeside = true;
  return components;
}

function getEjectedPath(plugin: string): string {
  const file = `plugins/${getPluginDirectoryName(plugin)}.ts`;
  return file.toLowerCase() === BRIDGE_ENTRY_FILE ? file.replace(/ts$/, 'hooks.ts') : file;
}

/** An OpenCode npm package needs no generated files to be published. */
function isPackageAlready({ format, layout, modules, files, commands, skills, agents, mcpServers }: Plugin): boolean {
  const hasOnlyCode = modules.length > 0 && [commands, skills, agents, mcpServers].every((list) => list.length === 0);
  return (
    format === 'opencode' && layout === 'plugin' && hasOnlyCode && files.some(({ path }) => path === 'package.json')
  );
}

async function emitPlugin(source: Plugin, options: EmitOptions): Promise<Plan> {
  // In another host's standalone configuration, matchers and tool lists already use plugin-qualified tool names.
  const plugin: Plugin = keepsNames(source) ? source : { ...source, layout: 'plugin' };
  const report = new ReportBuilder(plugin, opencode, options);
  const inPlace = keepsNames(plugin) && !options.package;
  const port: OpenCodePortContext = { plugin, options, report, files: [], inPlace, movedDirectories: new Map() };
  const { files } = port;
  const isVerbatim = options.package && isPackageAlready(plugin);
  const components = portComponents(port);
  const hooks = portHooks(port);
  const hasTableFrontmatter = [...(components.agents ?? []), ...(components.commands ?? [])].some(({ table }) => table);
  if (hasTableFrontmatter) report.addDiagnostic(tablesNeedBridge(plugin.manifest.place));
  reportMinorDifferences(port);
  portCode(port, isVerbatim);
  if (isVerbatim) return report.buildPlan(plugin.files.map(({ path, content }) => ({ path, content })));

  const ejected = options.eject && !inPlace ? getEjectedPath(plugin.name) : undefined;
  const lists = Object.entries({ ...components, hooks: ejected ? [] : stripLocations(hooks) }).filter(
    ([, list]) => Array.isArray(list) && list.length > 0,
  );
  if (!inPlace || lists.length > 0) {
    const { name, format, layout, manifest, modules, tools } = plugin;
    const descriptor: Descriptor = {
      version: DESCRIPTOR_VERSION,
      name,
      format,
      layout,
      inPlace: inPlace || undefined,
      fromProject: source.layout === 'standalone' || undefined,
      ejected,
      manifest: stripLocations(manifest),
      ...Object.fromEntries(lists),
      ...(!inPlace && modules.length + tools.length > 0 && stripLocations({ modules, tools })),
    };
    files.push(
      createJsonFile(`${getPluginDirectory(name)}/${DESCRIPTOR_NAME}`, descriptor),
      ...getBridgeFiles(options),
    );
    if (ejected)
      files.push(createTextFile(ejected, await (await import('./eject.ts')).generateEjectedSource(plugin, hooks)));
    if (options.package) files.push(...createPackageFiles(plugin, ejected));
    else if (!ejected) files.push(bridgeEntryFile);
  }
  const prefix = options.package ? '' : `${CONFIG_DIRECTORY}/`;
  const plan = report.buildPlan(files.map((file) => ({ ...file, path: prefix + file.path })));
  return { ...plan, root: (prefix + getRootDirectory(port)).slice(0, -1) };
}

export const openCodeEmitter: Emitter = {
  planPlugin: emitPlugin,
  getProjectDirectory: (options) => (options.package ? undefined : CONFIG_DIRECTORY),
  getNextSteps({ out, plugins }, options) {
    if (!options.package) return [out === '.' ? 'opencode' : `cd ${quoteShell(out)} && opencode`];
    const directory = plugins.length > 1 ? `${out}/plugins/NAME` : out;
    return [
      `# To try it, add the absolute path of ${directory} to "plugin" in opencode.json. To share it:`,
      `(cd ${quoteShell(directory)} && npm publish)`,
    ];
  },
};
