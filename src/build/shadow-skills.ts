// Gives a skill's port precedence over the source's skill, on a host that loads both under one name.
import { readEmbeddedProgram } from '../convert/emit-options.ts';
import { getBaseName, getParentPath, joinPath } from '../files/paths.ts';
import { SKILL_FILE } from '../formats/readers/plugin/markdown-files.ts';
import { decodeContent } from '../ir/plan.ts';
import { formatFilteredCommand } from '../polyfills/user-only-guard.ts';
import { quoteShell } from '../syntax/shell/scanner.ts';
import { hasSameFields } from './equivalence.ts';
import { readSourceFile, type ShadowedSkill, type SharedRoot } from './shared-root.ts';

const HOOK_SCRIPT = 'skill-path.mjs';
/** The host lists both skills, so they must agree in these fields. It reads the others only from the skill that it loads. */
const LISTING_KEYS = ['name', 'description', 'disable', 'disable-model-invocation', 'user-invocable'];

/** Whether a ported prompt tells users to type `/name`, which the host does not resolve if two skills have `name`. */
function hasSlashReference(name: string, { placements, portedFiles }: SharedRoot): boolean {
  const reference = new RegExp(String.raw`(?<![^\s\x60"'(*])/${RegExp.escape(name)}(?![\w/:-])`);
  return placements.some(({ path }) => {
    const content = portedFiles.get(path);
    return content !== undefined && reference.test(decodeContent(content));
  });
}

/**
 * Returns where the port of the skill at `path` takes precedence, or undefined if it cannot. The host prefers the
 * skill with the fewest path segments, and then the first in alphabetical order: `plugport/codebuddy-x` to `skills/x`.
 */
export function findShadowingLocation(path: string, root: SharedRoot): ShadowedSkill | undefined {
  const { dialect, publishing, placements, portedFiles, directory } = root;
  // Such an override would remove the port, or the hook of `addSkillPathHook`.
  const isOverridden = ['skills', 'hooks'].some((key) => Object.hasOwn(root.manifestOverrides, key));
  if (publishing.skillPathTool === undefined || isOverridden) return undefined;
  const skillDirectory = getParentPath(path);
  if (getParentPath(skillDirectory) !== dialect.layout.locations.skills?.defaults[0]) return undefined;
  const placement = placements.find((candidate) => candidate.path === path);
  const [source, ported] = [readSourceFile(root, path), portedFiles.get(path)];
  // A command that starts the skill would have the same qualified name.
  if (!placement || placement.hasStarter || !source || !ported) return undefined;
  if (!hasSameFields({ source, ported, path, kind: 'skill' }, LISTING_KEYS, dialect)) return undefined;
  // The model resolves such a command from its list of skills, which omits a user-only skill.
  const isUserOnly = 'invocation' in placement.component && !placement.component.invocation.model;
  if (isUserOnly && hasSlashReference(placement.name, root)) return undefined;
  return {
    component: placement.component,
    name: `${root.name}:${placement.name}`,
    path: joinPath(`${directory}-${getBaseName(skillDirectory)}`, SKILL_FILE),
  };
}

/** A call may select one of two skills by its path, so a hook sets that to the port's. A failed hook blocks the call. */
export function addSkillPathHook({
  shadowedSkills,
  publishing,
  dialect,
  directory,
  manifest,
  generated,
}: SharedRoot): void {
  if (shadowedSkills.length === 0) return;
  const formatPath = (path: string): string => `"\${${dialect.variables.pluginRoot?.[0]}}"/${quoteShell(path)}`;
  const script = joinPath(directory, HOOK_SCRIPT);
  const args = shadowedSkills.flatMap(({ name, path }) => [quoteShell(name), formatPath(path)]);
  const names = shadowedSkills.map(({ name }) => name);
  const command = formatFilteredCommand(names, ['node', formatPath(script), ...args].join(' '));
  const hooks = { PreToolUse: [{ matcher: `^${publishing.skillPathTool}$`, hooks: [{ type: 'command', command }] }] };
  manifest.hooks = manifest.hooks === undefined ? hooks : [manifest.hooks, hooks].flat();
  generated.push({ path: script, content: readEmbeddedProgram(HOOK_SCRIPT) });
}
