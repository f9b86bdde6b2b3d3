// Writes the plugin root as a path from the skill's directory, on a host that has a variable only for the latter.
import { getParentPath } from '../files/paths.ts';
import { appendText } from '../ir/segments.ts';
import type { Prompt } from '../ir/types.ts';

/** Returns the relative path from the directory of `skillFile` to the plugin root. */
export function getPathToRoot(skillFile: string): string {
  return getParentPath(skillFile).replace(/[^/]+/g, '..');
}

/** `skillDirectory` is the host's placeholder for the directory of `skillFile`. */
export function applySkillRelativeRoot(skillDirectory: string, skillFile: string): string {
  return `${skillDirectory}/${getPathToRoot(skillFile)}`;
}

export function revertSkillRelativeRoot(prompt: Prompt, skillFile: string): Prompt {
  const rootSuffix = applySkillRelativeRoot('', skillFile);
  if (rootSuffix === '/') return prompt;
  const result: Prompt = [];
  for (const segment of prompt) {
    const last = result.at(-1);
    const traversesToRoot = segment.type === 'text' && segment.text.startsWith(rootSuffix);
    if (traversesToRoot && last?.type === 'variable' && last.name === 'skillDir') {
      Object.assign(last, { name: 'pluginRoot', spelling: last.spelling + rootSuffix });
      appendText(result, segment.text.slice(rootSuffix.length));
    } else result.push(segment);
  }
  return result;
}
