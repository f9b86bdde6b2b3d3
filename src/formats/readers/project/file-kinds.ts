import { isPrivatePath } from '../../../files/disk.ts';
import { getBaseName, getParentPath } from '../../../files/paths.ts';
import type { SourceTree } from '../../../files/tree.ts';
import { collectRefusal } from '../../../diagnostics/diagnostic.ts';
import { splitWords } from '../../dialect.ts';
import { isPersonalFile } from './copyable-files.ts';

export const SCRIPT_EXTENSION = /\.(?:(?:ba|z)?sh|fish|[cm]?[jt]s|py|rb|pl|php|lua|ps1|bat|cmd|awk|jq|jar|go|exe)$/i;

/** Matches a path relative to a host directory. The readers select which files under these directories are copied. */
export const COMPONENT_DIRECTORY = /^(?:commands?|skills?|agents?|output-styles)(?:\/|$)/;

/** Matches a host's internal files: settings, memory, sessions, caches, credentials and installs. */
const HOST_STATE = new RegExp(
  `^(?:${splitWords(String.raw`settings\b.* \.?mcp\.json \.(?:claude|codebuddy)\.json.* config\.json opencode\.jsonc? models\.json (?:CLAUDE|CODEBUDDY|AGENTS)\.md
    rules agent-memory.* memory projects sessions? session-env plans todos tasks teams logs? debug traces telemetry statsig
    [^/]*cache .*cache(?:\.json|(?=/)) state tmp temp worktrees plugins shell-snapshots file-history history\b.* ide backups cli local
    local_storage blobs node_modules`).join('|')})(?:/|$)`,
  'i',
);

/** Returns whether `hostPath`, relative to a host directory, must never be copied, even if it is referenced. */
export function isHostState(hostPath: string): boolean {
  return (
    HOST_STATE.test(hostPath) ||
    isPrivatePath(hostPath) ||
    isPersonalFile(hostPath) ||
    /\.(?:db|sqlite3?|lock|pid)$/.test(hostPath)
  );
}

export function isUnderAny(paths: ReadonlySet<string>, file: string): boolean {
  return paths.has(file) || (file !== '' && isUnderAny(paths, getParentPath(file)));
}

export function isScript(tree: SourceTree, file: string): boolean {
  if (!tree.isFile(file)) return false;
  if (getBaseName(file).includes('.')) return SCRIPT_EXTENSION.test(file);
  const { mode, bytes } = tree.getContent(file);
  return (mode & 0o100) !== 0 || new TextDecoder().decode(bytes.subarray(0, 5)).startsWith('#!');
}

export function isShellScript(file: string, text: string): boolean {
  return /\.(?:ba|z)?sh$/.test(file) || /^#!.*\b(?:ba|da|z)?sh\b/.test(text);
}

/** Returns `undefined` for a file that is binary, too large or unreadable. */
export function tryReadText(tree: SourceTree, file: string): string | undefined {
  return tree.isFile(file) ? collectRefusal([], () => tree.readText(file)) : undefined;
}
