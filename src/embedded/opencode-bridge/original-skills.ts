// OpenCode itself loads `.claude/skills`, so a port of that configuration would offer the model each skill twice.
import { HOSTS } from '../../formats/registry.ts';
import type { Catalog } from './catalog.ts';

const SKILL_ELEMENT = /^[ \t]*<skill>$[^]*?^[ \t]*<\/skill>\n/gm;

/** Removes from the skill list in `system` each entry that has the source name and the description of a ported skill. */
export function omitOriginalSkills({ plugins }: Catalog, system: string): string {
  const ported = plugins.flatMap(({ plugin, fromProject }) =>
    fromProject && plugin.format === HOSTS.opencode.loadsSkillsOf ? plugin.skills : [],
  );
  const isOriginal = (element: string): boolean => {
    const [, listedName, text] = /<name>(.*)<\/name>\s*<description>([^]+)<\/description>/.exec(element) ?? [];
    // The description of a port may end with the skill's `when_to_use`.
    return ported.some(
      ({ name, label = name, description }) => label === listedName && text && description?.startsWith(text),
    );
  };
  return ported.length > 0 ? system.replace(SKILL_ELEMENT, (element) => (isOriginal(element) ? '' : element)) : system;
}
