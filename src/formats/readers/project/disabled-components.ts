import { getParentPath } from '../../../files/paths.ts';
import { getUnprefixedName } from '../../dialect.ts';
import type { StandaloneLayout } from '../../standalone-layout.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { serverSwitchedOff, skillOverridden, skillSwitchedOff } from '../../../diagnostics/codes/standalone.ts';
import { collectRefusal } from '../../../diagnostics/diagnostic.ts';
import type { DataNode } from '../../../syntax/data-node.ts';
import type { PluginReadContext } from '../plugin/context.ts';
import { listExistingPaths, getNestedMember, parseSettings, findServerFile } from './detect.ts';
import { isUnderAny } from './file-kinds.ts';

/**
 * Applies the settings that disable servers and skills, including the personal file, where hosts record user choices.
 */
export function applyDisabledComponents(
  settings: DataNode[],
  layout: StandaloneLayout,
  context: PluginReadContext,
): void {
  const layers = [
    ...settings,
    ...parseValidSettings(listExistingPaths(context.tree, layout, [layout.localSettings]), context),
  ];
  disableServers(layers, layout, context);
  overrideSkills(layers, layout, context);
}

function parseValidSettings(files: string[], { tree }: PluginReadContext): DataNode[] {
  return files.flatMap((file) => (tree.isFile(file) && collectRefusal([], () => parseSettings(tree, file))) || []);
}

function disableServers(layers: DataNode[], layout: StandaloneLayout, context: PluginReadContext): void {
  const { tree, plugin, diagnostics } = context;
  for (const scope of ['user', 'project'] as const) {
    const files = findServerFile(tree, layout, scope);
    const lists = [
      ...(scope === 'project' ? layers.map((layer) => getNestedMember(layer, layout.disabledServersSetting)) : []),
      ...parseValidSettings(layout.disabledServersFileKey ? files : [], context).map((file) =>
        getNestedMember(file, layout.disabledServersFileKey),
      ),
    ];
    const locations = new Map(lists.flatMap((list) => list?.items ?? []).map(({ value, place }) => [value, place]));
    for (const server of plugin.mcpServers) {
      const place = server.place.file === files[0] ? locations.get(server.name) : undefined;
      if (!place) continue;
      server.disabled = true;
      diagnostics.push(serverSwitchedOff(place, server));
    }
  }
}

/** Omits a disabled skill, since not every host prevents the model from loading a hidden one. */
function overrideSkills(
  layers: DataNode[],
  { overrides: setting, dialect }: StandaloneLayout,
  context: PluginReadContext,
): void {
  if (!setting) return;
  const { plugin, diagnostics } = context;
  const maps = layers.flatMap((layer) => layer.members?.get(setting.key)?.members ?? []);
  const disabledPaths = new Set<string>();
  for (const key of setting.kinds) {
    plugin[key] = plugin[key].filter((component) => {
      const name = getUnprefixedName('command', component.name, dialect);
      const overrides = maps.flatMap((map) => map.get(name) ?? map.get(component.label ?? name) ?? []);
      if (overrides.some(({ value }) => value === 'off')) {
        diagnostics.push(skillSwitchedOff(createFileLocation(component.place.file), { name, setting: setting.key }));
        if (component.path) disabledPaths.add(key === 'skills' ? getParentPath(component.path) : component.path);
        return false;
      }
      for (const { value, place } of overrides) {
        const userOnly = value === 'user-invocable-only';
        if (userOnly) component.invocation = { ...component.invocation, model: false };
        if (userOnly || value === 'name-only') diagnostics.push(skillOverridden(place, { name, userOnly }));
      }
      return true;
    });
  }
  if (disabledPaths.size > 0) plugin.files = plugin.files.filter(({ path }) => !isUnderAny(disabledPaths, path));
}
