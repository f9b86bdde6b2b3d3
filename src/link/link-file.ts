// The only file that `link` writes: one line of settings, followed by the program that reads them.
import fs from 'node:fs';
import path from 'node:path';
import { LINK_FILE } from '../formats/opencode/detect.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { linkUnreadable } from '../diagnostics/codes/link.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { isObject, parseObject } from '../ir/json.ts';
import type { Format } from '../ir/types.ts';

export const LINK_VERSION = 1;

export interface LinkSettings {
  linkVersion: typeof LINK_VERSION;
  /** Relative to the OpenCode directory. If empty, the link loads the plugins installed in other hosts. */
  folders: string[];
  from?: Format;
  /** Enabled flags by name or id. `true` overrides an outer link and `defaultEnabled`, but not a host's settings. */
  switches: Record<string, boolean>;
  /** Model names, keyed by alias. */
  models?: Record<string, string>;
}

export interface Link {
  /** The OpenCode directory that contains the link file. */
  directory: string;
  settings: LinkSettings;
}

export function renderLinkFile(settings: LinkSettings, program: string): string {
  const notice =
    '// Written by `plugport link opencode`, which also changes it. `plugport unlink opencode` removes it.';
  return `${notice}\nconst PLUGPORT_LINK = ${JSON.stringify(settings)};\n${program}`;
}

/** Reads the settings without running the file. */
export function readLink(directory: string): Link | undefined {
  const file = path.join(directory, LINK_FILE);
  if (!fs.existsSync(file)) return undefined;
  const [, json = ''] = /^const PLUGPORT_LINK = ([^\n]*);\r?\n/m.exec(fs.readFileSync(file, 'utf8')) ?? [];
  const settings = parseObject(json) ?? {};
  const { linkVersion, folders, switches } = settings;
  const createRefusal = (reason: string): Refusal => new Refusal(linkUnreadable(createFileLocation(file), { reason }));
  if (Number(linkVersion) > LINK_VERSION) throw createRefusal('was written by a later release of plugport');
  const hasDirectories = Array.isArray(folders) && folders.every((item) => typeof item === 'string');
  if (linkVersion !== LINK_VERSION || !hasDirectories || !isObject(switches))
    throw createRefusal('has no readable settings');
  return { directory, settings: settings as unknown as LinkSettings };
}
