import { joinPath } from '../../../files/paths.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { privateFileLeftOut } from '../../../diagnostics/codes/files.ts';
import { environmentLeftOut } from '../../../diagnostics/codes/relocation.ts';
import type { PluginFile } from '../../../ir/types.ts';
import { listCopiedFiles, type CollectFilesOptions } from '../collect-files.ts';
import type { ReadCollector } from '../read-result.ts';

/** These directories contain absolute paths of the machine that created them. */
const ENVIRONMENT_DIRECTORY = /^(?:.*?\/)?(?:\.?venv|node_modules\/\.bin)(?=\/)/s;
const PERSONAL_FILE =
  /(?:^|\/)(?:\.?(?:credentials?|secrets?|auth|tokens?)\.(?:json|ya?ml|toml|txt)|[^/]*\.(?:log|pem|key|local\.\w+))$|(?:^|\/)logs\/[^/]*\.(?:jsonl?|txt)$/i;

/** Matches logs, keys and local overrides, which a working directory may contain and a published plugin does not. */
export function isPersonalFile(path: string): boolean {
  return PERSONAL_FILE.test(path) && !path.includes('node_modules/');
}

/** Returns the files of one standalone configuration directory that may be copied into a plugin. */
export function listCopyableFiles(options: CollectFilesOptions, collector: ReadCollector): PluginFile[] {
  return listCopiedFiles(options, collector).filter(({ path, role }) => {
    const file = joinPath(options.root, path);
    const environment = ENVIRONMENT_DIRECTORY.exec(file)?.[0];
    if (role === 'definition') return true;
    if (environment) collector.diagnostics.push(environmentLeftOut(createFileLocation(environment)));
    else if (isPersonalFile(path)) collector.diagnostics.push(privateFileLeftOut(createFileLocation(file)));
    else return true;
    return false;
  });
}
