// Lists the files of a project that may load an original: scripts, build files, CI workflows, other hosts' settings.
import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { isPrivatePath, resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import { tryReadTextFile } from '../files/text-files.ts';
import { isHostState } from '../formats/readers/project/file-kinds.ts';
import { BACKUP_DIRECTORY } from './backup.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const GENERATED_DIRECTORIES = [
  'node_modules',
  '.venv',
  'venv',
  '__pycache__',
  '.git',
  '.hg',
  '.svn',
  '.jj',
  BACKUP_DIRECTORY,
];
/** Files that mention other files without loading them. */
const NON_LOADING_FILE =
  /(?:^|\/)(?:\.\w*ignore|\.gitattributes|CODEOWNERS|\.\w+history|\.viminfo|[^/]*(?:README|CHANGELOG)[^/]*)$|\.(?:log|jsonl|lock|txt|rst|html?|snap|patch|diff|map|bak|backup)$/i;
/** Markdown is loaded only as memory or from a host's directory. Elsewhere it is documentation. */
const LOADED_MARKDOWN = /(?:^|\/)(?:\.[^/]+\/|(?:CLAUDE|CODEBUDDY|AGENTS|GEMINI)(?:\.local)?\.md$)/;
/** A home directory is too large to search, so only startup files, programs and other hosts' settings are. */
const HOME_PATTERNS = ['.*rc', '.*profile', '.zshenv', '.gitconfig', '{bin,.local/bin}/*', '.config/opencode/**'];
const HOST_DIRECTORIES = '.{claude,codebuddy,zcode,codex,cursor,gemini,agents}';

export interface ProjectFiles {
  files: string[];
  /** Each symbolic link with the path of its target. All paths are relative to the project. */
  links: { link: string; target: string }[];
}

export interface SearchScope {
  directory: string;
  /** The host's directory, relative to `directory`. */
  root: string;
  isHome: boolean;
  /** The real path of the output, which is not searched. */
  outputDirectory: string;
}

export function listProjectFiles({ directory, root, isHome, outputDirectory }: SearchScope): ProjectFiles {
  const options = { cwd: directory, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  const output = toTreePath(directory, outputDirectory);
  const prefix = root && `${fastGlob.escapePath(root)}/`;
  const stateDirectories = fastGlob
    .sync(`${prefix}*`, { ...options, onlyDirectories: true })
    .filter((entry) => isHostState(`${path.posix.basename(entry)}/`) && !/(?:^|\/)(?:rules|tasks)$/.test(entry));
  const ignore = [
    ...GENERATED_DIRECTORIES.map((name) => `**/${name}/**`),
    ...[...stateDirectories, ...(output ? [output] : [])].map((entry) => `${fastGlob.escapePath(entry)}/**`),
  ];
  const homePatterns = [...HOME_PATTERNS, `${prefix}**`, `${HOST_DIRECTORIES}/{*,{hooks,skills,commands,agents}/**}`];
  const entries = [
    ...fastGlob.sync(isHome && root ? homePatterns : '**', { ...options, ignore, objectMode: true }),
    ...fastGlob.sync('.git/hooks/!(*.sample)', { ...options, objectMode: true }),
  ];
  const canLoadOriginals = (file: string): boolean =>
    !NON_LOADING_FILE.test(file) &&
    (!isPrivatePath(file) || /^\.git\/hooks\/|\.local\.(?:md|json)$/.test(file)) &&
    (!/\.mdx?$/i.test(file) || root === '' || LOADED_MARKDOWN.test(file));
  return {
    files: entries.filter((entry) => entry.dirent.isFile() && canLoadOriginals(entry.path)).map((entry) => entry.path),
    links: entries
      .filter(({ dirent }) => dirent.isSymbolicLink())
      .flatMap(({ path: link }) => {
        const absolute = path.join(directory, link);
        const immediate = path.resolve(path.dirname(absolute), fs.readlinkSync(absolute));
        const targets = new Set([immediate, resolveRealPath(absolute)].map((target) => toTreePath(directory, target)));
        return [...targets].flatMap((target) => (target ? { link, target } : []));
      }),
  };
}

/** Returns `''` for anything but a readable text file of at most `MAX_FILE_BYTES`. */
export function readSmallTextFile(file: string): string {
  const text = tryReadTextFile(file, MAX_FILE_BYTES) ?? '';
  return text.includes('\0') ? '' : text;
}
