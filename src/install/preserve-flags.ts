// A host's `install` enables a plugin and its dependencies. This keeps off those that the user disabled in the host.
import { replaceFile } from '../files/replace-file.ts';
import { readOptionalText } from '../files/text-files.ts';
import { HOSTS } from '../formats/registry.ts';
import { listConfigDirectories } from '../store/host-commands.ts';
import type { HostTarget } from '../store/host-files.ts';
import { getInstaller } from '../store/installers.ts';
import type { Host } from '../store/records.ts';
import { setJsonValue } from '../syntax/edit-json.ts';
import { readHostFlags, type HostFlags } from './host-flags.ts';
import type { Transaction } from './host-sync.ts';
import { isSameTarget } from './targets.ts';

function disableInFile(host: Host, { file, id }: { file: string; id: string }): void {
  const [text, keys] = [readOptionalText(file), HOSTS[host].installedState?.enabled?.split('.')];
  const installer = getInstaller(host);
  const pattern = installer.type === 'command' ? installer.flagsFile?.createPattern(id) : undefined;
  const edited = keys ? setJsonValue(text, [...keys, id], false) : pattern ? text.replace(pattern, '$1false') : text;
  replaceFile(file, edited);
}

/**
 * Runs `operation`, and then disables again each install at `target` that was disabled in the host before.
 * `operation` receives the names of those installs on the host.
 */
export async function preserveDisabledFlags<Result>(
  { state, commit }: Transaction,
  target: HostTarget,
  operation: (disabledNames: ReadonlySet<string>) => Promise<Result>,
): Promise<Result> {
  const flagsByDirectory = new Map<string | undefined, HostFlags | undefined>();
  const readFlags = (directory: string | undefined): HostFlags | undefined =>
    flagsByDirectory.getOrInsertComputed(directory, () => readHostFlags(state, target, directory));
  const disabled = state.installs.flatMap((record) => {
    const { port, enabled } = record;
    if (!port || !enabled || !isSameTarget(record, target)) return [];
    const directories = (listConfigDirectories(target.host, port.configDirectories) ?? ['']).filter(
      (directory) => port.disabledIn?.includes(directory) || readFlags(directory)?.getInstallFlag(port.name) === false,
    );
    return directories.length > 0 ? { port, directories } : [];
  });
  if (disabled.length === 0) return operation(new Set());

  // The host overwrites its flag, so the run after a kill needs this record of it.
  for (const { port, directories } of disabled) port.disabledIn = directories;
  commit();
  try {
    return await operation(new Set(disabled.map(({ port }) => port.name)));
  } finally {
    flagsByDirectory.clear();
    for (const { port, directories } of disabled) {
      for (const flags of directories.map(readFlags)) {
        const location = flags?.getInstallFlag(port.name) ? flags.locateFlag(port.name) : undefined;
        if (location) disableInFile(target.host, location);
      }
      delete port.disabledIn;
    }
    commit();
  }
}
