// Corrects the enabled flags that a host's plugin command leaves in a project's settings files.
import fs from 'node:fs';
import path from 'node:path';
import { resolveRealPath } from '../files/disk.ts';
import { replaceFile } from '../files/replace-file.ts';
import { readOptionalText } from '../files/text-files.ts';
import { HOSTS } from '../formats/registry.ts';
import { removeJsonEntries } from '../migrate/remove-json.ts';
import { runProgram } from '../store/programs.ts';
import type { Host } from '../store/records.ts';
import type { DataNode } from '../syntax/data-node.ts';
import { setJsonValue } from '../syntax/edit-json.ts';
import { parseJson } from '../syntax/json.ts';

type IdFilter = (id: string) => boolean;

/** Returns the members of the object at `keys` in the settings `file` whose ids satisfy `isSelected`. */
function findFlags(file: string, keys: string[], isSelected: IdFilter, marker = '@plugport'): [string, DataNode][] {
  const text = readOptionalText(file);
  if (!text.includes(marker)) return [];
  const root = parseJson(text, file, { relaxed: true });
  const flags = keys.reduce((data: DataNode | undefined, key) => data?.members?.get(key), root);
  return [...(flags?.members ?? [])].filter(([id]) => isSelected(id));
}

function removeFlags(file: string, flags: [string, DataNode][]): void {
  if (flags.length === 0) return;
  const locations = flags.map(([, { place, keyLocation = place }]) => keyLocation);
  replaceFile(file, removeJsonEntries(readOptionalText(file), locations));
}

/**
 * Removes the selected plugin ids from the host's settings in `project`, and returns whether there were any. A host
 * records installs by the project's path, so its own `uninstall` leaves them in a project that was moved or copied.
 */
export function removeEnabledFlags(host: Host, project: string, isSelected: IdFilter): boolean {
  const { projectSettings = [], enabled = '' } = HOSTS[host].installedState ?? {};
  let hasRemoved = false;
  for (const file of projectSettings.map((name) => path.join(project, name))) {
    const flags = findFlags(file, enabled.split('.'), isSelected);
    removeFlags(file, flags);
    hasRemoved ||= flags.length > 0;
  }
  return hasRemoved;
}

/**
 * Keeps the flags of `marketplace` in the personal settings file of `project` itself, and that file out of git.
 * Claude Code writes them at the root of the repository's main checkout, where they would apply to all of it, and
 * CodeBuddy does not make git ignore the file.
 */
export async function confineLocalSettings(host: Host, project: string, marketplace: string): Promise<void> {
  const { projectSettings, enabled = '' } = HOSTS[host].installedState ?? {};
  const name = projectSettings?.at(-1);
  const queries = ['--path-format=absolute', '--show-toplevel', '--git-common-dir', '--git-path', 'info/exclude'];
  const { status, stdout } = await runProgram('git', ['rev-parse', ...queries], { cwd: project });
  const [topLevel, commonDirectory, excludeFile] = stdout.split('\n');
  if (status !== 'done' || !name || !topLevel || !commonDirectory || !excludeFile) return;

  const [localSettingsFile, keys] = [path.join(project, name), enabled.split('.')];
  const roots = new Set([topLevel, path.dirname(commonDirectory)].map(resolveRealPath));
  for (const file of [...roots].filter((root) => root !== project).map((root) => path.join(root, name))) {
    const flags = findFlags(file, keys, (id) => id.endsWith(`@${marketplace}`));
    if (flags.length === 0) continue;
    const text = flags.reduce(
      (current, [id, { value }]) => setJsonValue(current, [...keys, id], value),
      readOptionalText(localSettingsFile),
    );
    replaceFile(localSettingsFile, text);
    removeFlags(file, flags);
  }

  if (!fs.existsSync(localSettingsFile)) return;
  const ignored = await runProgram('git', ['check-ignore', '--quiet', '--no-index', '--', name], { cwd: project });
  if (ignored.status === 'done' || readOptionalText(excludeFile).includes(`**/${name}`)) return;
  fs.mkdirSync(path.dirname(excludeFile), { recursive: true });
  fs.appendFileSync(excludeFile, `\n**/${name}\n`);
}

/** Sets the flag of the plugin `id` in the personal settings of `project`. With `undefined`, removes it. */
export function setPersonalFlag(host: Host, project: string, id: string, value: boolean | undefined): void {
  const { projectSettings = [], enabled = '' } = HOSTS[host].installedState ?? {};
  const [file, keys] = [path.join(project, ...projectSettings.slice(-1)), enabled.split('.')];
  const flags = findFlags(file, keys, (other) => other === id, id);
  if (value === undefined) return removeFlags(file, flags);
  if (flags[0]?.[1].value === value) return;
  replaceFile(file, setJsonValue(readOptionalText(file), [...keys, id], value));
}
