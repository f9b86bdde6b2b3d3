import { HOSTS } from '../../formats/registry.ts';
import type { Plugin } from '../../ir/types.ts';
import { replaceCredentials, type CredentialOptions } from '../credentials/replace.ts';
import { ReadCollector, type PluginReadResult } from '../../formats/readers/read-result.ts';
import { isScript, tryReadText } from '../../formats/readers/project/file-kinds.ts';
import { moveFiles, type MoveResult } from './move-files.ts';
import { findRelocationRisks } from './relocation-analysis.ts';
import { renameReferences, NameMapper } from './rename.ts';
import type { RelocationRisk } from './relocation-risks.ts';
import { removeUnmigratableItems } from './unmigratable-items.ts';
import type { MoveOptions } from './path-usage.ts';

export interface PackageOptions extends MoveOptions, CredentialOptions {
  name?: string;
  /** Packages a guard even if it would stop blocking in the plugin. */
  allowUnsafe?: boolean;
}

export type PackagedPlugin = PluginReadResult & MoveResult & { risks: RelocationRisk[]; credentialVariables: string[] };

/**
 * Converts standalone configuration with resolved references into a plugin that works in any project: copies files,
 * prefixes names, replaces credentials and reports the rest. It does not mutate `pluginResult`.
 */
export function packageStandalone(pluginResult: PluginReadResult, options: PackageOptions = {}): PackagedPlugin {
  const { files, ...fields } = pluginResult.plugin;
  const plugin: Plugin = { ...structuredClone(fields), files, name: options.name ?? fields.name };
  const collector = new ReadCollector(pluginResult.tree);
  collector.refused = pluginResult.refused;
  for (const diagnostic of pluginResult.diagnostics) collector.diagnostics.push(diagnostic);
  const moved = collector.tryRead(() => {
    HOSTS[plugin.format].omitDeniedComponents?.(plugin, collector);
    const result = moveFiles(plugin, collector, options);
    renameReferences(plugin, fields.name);
    renameInScripts(plugin, result, collector);
    const risks = findRelocationRisks(plugin, result, collector, options.allowUnsafe);
    const credentialVariables = replaceCredentials(plugin, collector.diagnostics, {
      ...options,
      origins: result.origins,
    });
    removeUnmigratableItems(plugin, result.getRelocatedRules, collector.diagnostics);
    return { ...result, risks, credentialVariables };
  });
  return {
    ...pluginResult,
    ...collector.buildResult(plugin),
    ...(moved ?? {
      origins: new Map(),
      stillUsed: [],
      unmovedScripts: [],
      globbed: [],
      getRelocatedRules: () => [],
      risks: [],
      credentialVariables: [],
    }),
  };
}

/** Renames MCP tools in scripts, so that a guard that tests a tool name in its code still recognizes it. */
function renameInScripts(plugin: Plugin, { origins }: MoveResult, { tree }: ReadCollector): void {
  if (plugin.mcpServers.length === 0 || plugin.hooks.every(({ handler }) => handler.type === 'module')) return;
  const renames = new NameMapper(plugin);
  plugin.files = plugin.files.map((file) => {
    const origin = origins.get(file.path) ?? '';
    const isPluginScript = !origin.includes('node_modules/') && isScript(tree, origin) && tryReadText(tree, origin);
    const text = isPluginScript ? Buffer.from(file.content.bytes).toString() : '';
    const renamed = renames.renameTools(text);
    return renamed === text ? file : { ...file, content: { bytes: Buffer.from(renamed), mode: file.content.mode } };
  });
}
