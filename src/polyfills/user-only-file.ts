// Disables model invocation of a skill with a settings file in its directory, where frontmatter cannot.
import { parseDocument, type Document } from 'yaml';
import { enforceLimit } from '../files/limits.ts';
import { getParentPath, joinPath } from '../files/paths.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { createTextFile, decodeContent } from '../ir/plan.ts';
import type { FilePolyfill } from './polyfill.ts';

/** Relative to the skill's directory. */
export const SKILL_SETTINGS_FILE = 'agents/openai.yaml';
const POLICY_KEY_PATH = ['policy', 'allow_implicit_invocation'];
const USER_ONLY_TEXT = 'policy:\n  allow_implicit_invocation: false\n';

function parseSettings(text: string, file: string): Document {
  enforceLimit('headerCharacters', text.length, createFileLocation(file));
  return parseDocument(text, { uniqueKeys: false, prettyErrors: false });
}

export function isUserOnly(text: string, file: string): boolean {
  return (
    POLICY_KEY_PATH.every((key) => text.includes(key)) && parseSettings(text, file).getIn(POLICY_KEY_PATH) === false
  );
}

/** Disables implicit invocation in the skill's settings `text`. Replaces the text if the key cannot be set. */
function setUserOnly(text: string, file: string): string {
  if (isUserOnly(text, file)) return text;
  const document = parseSettings(text, file);
  try {
    document.setIn(POLICY_KEY_PATH, false);
    return document.toString();
  } catch {
    return USER_ONLY_TEXT;
  }
}

function getSettingsPath(skillFile = ''): string {
  return joinPath(getParentPath(skillFile), SKILL_SETTINGS_FILE);
}

/** `enforcesUserOnly` is `native` if the file is an extension that some clients of the format ignore. */
export function createUserOnlyFile(enforcesUserOnly: 'all' | 'native'): FilePolyfill {
  return {
    stage: 'files',
    enforcesUserOnly,
    apply: (files, { plugin, components, files: sourceFiles }) => [
      ...files,
      ...components.flatMap(({ component, kind, path }) => {
        if (kind !== 'skill' || !('invocation' in component) || component.invocation.model) return [];
        const source = sourceFiles.get(getSettingsPath(component.path));
        const text = source && setUserOnly(decodeContent(source.content), joinPath(plugin.root, source.path));
        return createTextFile(getSettingsPath(path), text ?? USER_ONLY_TEXT);
      }),
    ],
    revert(plugin) {
      const files = new Map(plugin.files.map((file) => [file.path, file]));
      for (const skill of plugin.skills) {
        const file = files.get(getSettingsPath(skill.path));
        if (!file) continue;
        const text = decodeContent(file.content);
        if (isUserOnly(text, joinPath(plugin.root, file.path))) skill.invocation.model = false;
        if (text === USER_ONLY_TEXT) files.delete(file.path);
      }
      plugin.files = [...files.values()];
    },
  };
}
