import { HOSTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import * as codes from '../../diagnostics/codes/standalone.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Extra, Json, Opaque, Plugin } from '../../ir/types.ts';
import type { MoveResult } from './move-files.ts';
import { listPermissionRules } from './relocate-rules.ts';
import { NameMapper } from './rename.ts';

const PERMISSION_KEYS = ['permissions', 'permission', 'tools', 'policies'];

/** Removes from `plugin`, in place, the items that a plugin cannot contain, and reports the action that each needs. */
export function removeUnmigratableItems(
  plugin: Plugin,
  getRelocatedRules: MoveResult['getRelocatedRules'],
  diagnostics: Diagnostic[],
): void {
  const renames = new NameMapper(plugin);
  const otherSettings: Extra[] = [];
  // An override setting that already has a warning must not be reported as still working.
  const isOverridden = diagnostics.some(({ code }) =>
    [codes.skillOverridden.code, codes.skillSwitchedOff.code].includes(code),
  );
  const overridden = isOverridden ? HOSTS[plugin.format].project?.overrides?.key : undefined;
  for (const setting of plugin.settings) {
    const { key, value, place } = setting;
    const outdated = reportOutdatedNames(setting, renames, getRelocatedRules);
    if (PERMISSION_KEYS.includes(key))
      diagnostics.push(codes.permissionsStay(place, { key, rules: listRestrictions(value) }));
    else if (key === 'env') diagnostics.push(codes.envStays(place, { names: Object.keys(value ?? {}) }));
    else if (outdated.length === 0 && key !== overridden) otherSettings.push(setting);
    for (const diagnostic of outdated) diagnostics.push(diagnostic);
  }
  for (const [file, settings] of Map.groupBy(otherSettings, ({ place }) => place.file)) {
    diagnostics.push(codes.settingsStay(createFileLocation(file), { keys: settings.map(({ key }) => key) }));
  }
  plugin.settings = [];

  const isMemory = ({ kind }: Opaque): boolean => kind === 'memory' || kind === 'rule';
  for (const { place } of plugin.opaque.filter(isMemory)) diagnostics.push(codes.memoryStays(place));
  // An entry that its host cannot read was already reported, and may contain a credential in any form.
  const isUnread = ({ kind, value }: Opaque): boolean => ['mcp', 'hook', 'lsp'].includes(kind) && value !== undefined;
  plugin.opaque = plugin.opaque.filter((component) => !isMemory(component) && !isUnread(component));

  for (const agent of plugin.agents) {
    if (agent.memory && HOSTS[plugin.format].project?.memoryByQualifiedName) {
      const directory = renames.components.agent.get(agent.name)?.replace(/[^\w-]/g, '-') ?? agent.name;
      diagnostics.push(codes.agentMemoryMoves(agent.places.memory ?? agent.place, { name: agent.name, directory }));
    }
    const servers = agent.extras.find(({ key }) => key === 'mcpServers');
    if (!servers || HOSTS[plugin.format].dialect.fields.agent.includes(servers.key)) continue;
    diagnostics.push(codes.agentServersStay(servers.place, agent));
    agent.extras = agent.extras.filter((extra) => extra !== servers);
    plugin.files = plugin.files.filter(({ path }) => path !== agent.path);
  }
}

/** Omits allow rules, because hosts record whole commands in them, including any tokens. */
function listRestrictions(permissions: Json): string[] {
  return listPermissionRules(permissions, ['deny', 'ask']);
}

/** Reports the names and paths in a setting that no longer match once their component is in the plugin. */
function reportOutdatedNames(
  { key, value, place }: Extra,
  renames: NameMapper,
  getRelocatedRules: MoveResult['getRelocatedRules'],
): Diagnostic[] {
  const listChangedNames = (
    names: string[],
    rename: (oldName: string) => string[],
  ): { oldName: string; newName: string }[] => {
    const seen = new Set(names);
    return names.flatMap((oldName) =>
      rename(oldName).flatMap((newName) => (seen.size < seen.add(newName).size ? { oldName, newName } : [])),
    );
  };
  if (key === 'permissions') {
    const restricting = listChangedNames(listRestrictions(value), (oldName) =>
      renames.deriveRestrictions(oldName, getRelocatedRules),
    );
    const allowing = listChangedNames(listPermissionRules(value, ['allow']), (oldName) => [
      renames.renameRule(oldName),
    ]);
    return [
      ...restricting.map((pair) => codes.restrictionOutdated(place, pair)),
      ...allowing.map((pair) => codes.settingOutdated(place, { key, ...pair })),
    ];
  }
  if ((key !== 'agent' && key !== 'outputStyle') || typeof value !== 'string') return [];
  const names = renames.components[key === 'agent' ? key : 'output-style'];
  return listChangedNames([value], (oldName) => [names.get(oldName) ?? oldName]).map((pair) =>
    codes.settingOutdated(place, { key, ...pair }),
  );
}
