import os from 'node:os';
import path from 'node:path';
import { listAncestorDirectories, isRepository } from '../../files/ancestors.ts';
import type { OpenCodeVersion } from './tool-calls.ts';

function getDefaultUserDirectory(): string {
  return path.resolve(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config'), 'opencode');
}

/**
 * Returns the user's OpenCode directory. Both versions read `OPENCODE_CONFIG_DIR`, and version 2 then reads no other.
 */
export function getOpenCodeUserDirectory(): string {
  return path.resolve(process.env.OPENCODE_CONFIG_DIR || getDefaultUserDirectory());
}

/**
 * Returns the directories from which OpenCode loads plugins when it starts in `directory`, nearest first. Version 1
 * stops at the repository root and adds `~/.opencode`; version 2 continues to the file system root.
 */
export function listOpenCodeDirectories(directory: string, version: OpenCodeVersion): string[] {
  const ignoresProject = /^(?:1|true)$/i.test(process.env.OPENCODE_DISABLE_PROJECT_CONFIG ?? '');
  const ancestors = ignoresProject
    ? []
    : listAncestorDirectories(directory, version === 1 ? isRepository : () => false);
  const extra = version === 1 ? [path.join(os.homedir(), '.opencode'), getDefaultUserDirectory()] : [];
  return [...ancestors.map((ancestor) => path.join(ancestor, '.opencode')), getOpenCodeUserDirectory(), ...extra];
}
