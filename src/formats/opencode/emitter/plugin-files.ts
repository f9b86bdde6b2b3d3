// Copies the plugin's files into the output.
import { getBaseName, getParentPath, getRelativePath } from '../../../files/paths.ts';
import { toBuffer } from '../../../ir/plan.ts';
import { getPluginDirectory, ROOT_NAME } from '../descriptor.ts';
import { listRunnableComponents } from '../../../ir/inventory.ts';
import { flattenSegments } from '../../../ir/segments.ts';
import type { Plugin, PluginFile } from '../../../ir/types.ts';
import type { OpenCodePortContext } from './context.ts';

const NON_EXECUTABLE_FILE =
  /(?:^|\/)(?:LICEN[CS]E|NOTICE|\.git\w+)$|\.(?:md|txt|json|ya?ml|csv|png|jpe?g|gif|svg|webp|pdf)$/i;

export function getRootDirectory({ plugin, inPlace }: OpenCodePortContext): string {
  return inPlace ? '' : `${getPluginDirectory(plugin.name)}/${ROOT_NAME}/`;
}

/** Returns the nearest of `directories` that contains `path`. */
function findContainingDirectory(path: string, directories: Pick<ReadonlySet<string>, 'has'>): string | undefined {
  const parent = getParentPath(path);
  if (directories.has(parent)) return parent;
  return parent === '' ? undefined : findContainingDirectory(parent, directories);
}

/** Whether the plugin may depend on its directory layout: a script, a server, or a path that leaves a skill. */
function needsPluginRoot(plugin: Plugin): boolean {
  const components = listRunnableComponents(plugin);
  const programs = [plugin.hooks, plugin.mcpServers, plugin.lspServers, plugin.bin, plugin.modules, plugin.tools];
  const directories = new Set(plugin.skills.map(({ path = '' }) => getParentPath(path)));
  // A skill at the plugin root contains every other skill.
  const skillsOverlap =
    directories.size < plugin.skills.length ||
    [...directories].some((item) => findContainingDirectory(item, directories) !== undefined);
  const mayReferenceRoot = ({ path, content }: PluginFile): boolean => {
    if (!NON_EXECUTABLE_FILE.test(path)) return true;
    if (findContainingDirectory(path, directories) === undefined) return false;
    const bytes = toBuffer(content);
    return bytes.includes('../') || bytes.includes('PLUGIN_ROOT');
  };
  return (
    programs.some((list) => list.length > 0) ||
    skillsOverlap ||
    components.some(
      ({ hooks, prompt }) =>
        hooks.length > 0 ||
        flattenSegments(prompt).some((item) => item.type === 'variable' && item.name === 'pluginRoot'),
    ) ||
    plugin.files.some(mayReferenceRoot) ||
    // OpenCode 1 would load this asset as a skill.
    plugin.files.some(({ path, role }) => role === 'asset' && getBaseName(path) === 'SKILL.md')
  );
}

/**
 * A plugin with scripts keeps its whole tree, and the bridge points each skill at its directory in it. Otherwise a
 * skill's files are copied beside its SKILL.md, and the source's definition files, which nothing reads, are omitted.
 * Returns whether the skills' files were moved.
 */
export function copyPluginFiles(port: OpenCodePortContext): boolean {
  const { plugin, files, movedDirectories, inPlace } = port;
  const keepsTree = !inPlace && needsPluginRoot(plugin);
  const kept = new Set([...plugin.opaque, ...plugin.tools, ...plugin.modules].map(({ path }) => path));
  const written = new Set(files.map(({ path }) => path));
  const root = getRootDirectory(port);
  for (const { path, role, content } of plugin.files) {
    if (role === 'definition' && !keepsTree && !kept.has(path)) continue;
    const skill = keepsTree ? undefined : findContainingDirectory(path, movedDirectories);
    const target = skill ? `${movedDirectories.get(skill)}/${getRelativePath(skill, path)}` : root + path;
    if (!written.has(target)) files.push({ path: target, content });
  }
  return !keepsTree;
}
