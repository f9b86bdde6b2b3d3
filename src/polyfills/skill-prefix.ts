// Writes references to commands and skills with the character that a user types before them on the host.
import type { Capabilities } from '../formats/capabilities.ts';
import type { Prompt } from '../ir/types.ts';

export function applySkillPrefix(qualifiedName: string, capabilities?: Capabilities): string {
  return (capabilities?.skillPrefix ?? '/') + qualifiedName;
}

/** Restores the slash before the names of `plugin`, in place, so that they resolve as references. */
export function revertSkillPrefix(prompt: Prompt, plugin: string, { skillPrefix }: Capabilities): void {
  for (const segment of skillPrefix ? prompt : []) {
    if (segment.type === 'text') segment.text = segment.text.replaceAll(`${skillPrefix}${plugin}:`, `/${plugin}:`);
  }
}
