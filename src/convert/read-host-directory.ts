// Reads a host directory such as `~/.claude` together with its sibling server files, as `migrate` does.
import path from 'node:path';
import type { SourceTree } from '../files/tree.ts';
import type { SourceReadResult } from '../formats/readers/read-result.ts';
import { getDefaultPluginName } from '../formats/readers/project/read.ts';
import { detectSource, type DetectOptions } from '../formats/readers/detect-source.ts';
import { collectRefusal } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { locateProject, readConfiguration } from '../sources/read-project.ts';
import { selectPlugins } from '../sources/read-tree.ts';

/**
 * Reads the project or home directory that contains `directory`, whose tree is `tree`. Returns `undefined` unless
 * `directory` is a host's standalone configuration. `name` is the name of the resulting plugin.
 */
export async function readHostDirectory(
  directory: string,
  tree: SourceTree,
  options: DetectOptions & { include?: readonly string[] },
): Promise<(SourceReadResult & { directory: string; name: string }) | undefined> {
  const project = locateProject(directory, options.from);
  const isContained = project.source !== path.resolve(directory) && project.from && HOSTS[project.from].project;
  const { type = 'project' } = (isContained && collectRefusal([], () => detectSource(tree, options))) || {};
  if (!isContained || type !== 'project') return undefined;
  const include = options.include?.map((file) => (path.isAbsolute(file) ? file : path.posix.join(tree.name, file)));
  const pluginResult = await readConfiguration(project, { include });
  if (!pluginResult) return undefined;
  const name = getDefaultPluginName(tree);
  const renamed = { ...pluginResult, plugin: { ...pluginResult.plugin, name } };
  const { plugins, diagnostics } = selectPlugins({ plugins: [renamed], diagnostics: [] }, options);
  // The plugin keeps its original name until it is packaged, because references in its prompts use that name.
  return { plugins: plugins.length > 0 ? [pluginResult] : [], diagnostics, directory: project.directory, name };
}
