import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { extractSync } from 'tar';
import yauzl from 'yauzl';
import { isSystemError } from '../files/disk.ts';
import { normalizeTreePath } from '../files/paths.ts';
import { archiveRefused } from '../diagnostics/codes/remote-sources.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import type { SourceLocation } from '../ir/types.ts';

export const MAX_ARCHIVE_BYTES = 2 ** 30;
const MAX_ENTRIES = 100_000;
/** The extended attributes that macOS archivers store beside each file. `commands/._a.md` would be read as a command. */
const APPLE_DOUBLE_PATH = /(?:^|\/)(?:__MACOSX(?:\/|$)|\._[^/]*$)/;

/** Returns the destination path of an archive entry, or throws if the entry is not allowed. */
type CheckEntry = (name: string, size: number) => string;

/** Extracts a zip or tar archive into the new directory `destination`. */
export async function extractArchive(archive: string, destination: string, location: SourceLocation): Promise<void> {
  let [entryCount, byteCount] = [0, 0];
  const checkEntry: CheckEntry = (name, size) => {
    const relativePath = normalizeTreePath(name);
    if (relativePath === undefined) throw new Error(`\`${name}\` is outside it`);
    if ((entryCount += 1) > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} entries`);
    if ((byteCount += size) > MAX_ARCHIVE_BYTES) throw new Error('it unpacks to more than 1 GiB');
    return path.join(destination, relativePath);
  };
  fs.mkdirSync(destination);
  try {
    if ((await text(fs.createReadStream(archive, { end: 3 }))) === 'PK\x03\x04') await extractZip(archive, checkEntry);
    else extractTar(archive, destination, checkEntry);
  } catch (error) {
    if (!(error instanceof Error) || (isSystemError(error) && error.code === 'ENOSPC')) throw error;
    throw new Refusal(archiveRefused(location, { reason: error.message }));
  }
}

/** Returns the content root of an extracted archive, which is usually a single top-level directory. */
export function findContentDirectory(destination: string): string {
  const [only, ...others] = fs
    .readdirSync(destination, { withFileTypes: true })
    .filter(({ name }) => name !== '.DS_Store');
  return only?.isDirectory() && others.length === 0 && !isComponentDirectory(only.name)
    ? path.join(destination, only.name)
    : destination;
}

const isComponentDirectory = (name: string): boolean => /^(?:\..*|commands|skills|agents|hooks)$/.test(name);

function extractTar(file: string, cwd: string, checkEntry: CheckEntry): void {
  // With `strict`, tar throws instead of skipping a link that leaves the directory or a path through a link.
  extractSync({
    file,
    cwd,
    strict: true,
    preserveOwner: false,
    filter: (name, entry) => Boolean(checkEntry(name, entry.size)) && !APPLE_DOUBLE_PATH.test(name),
  });
}

async function extractZip(file: string, checkEntry: CheckEntry): Promise<void> {
  const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(file, { lazyEntries: true });
  const openEntry = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
  const links = new Map<string, string>();
  const extractEntry = async (entry: yauzl.Entry): Promise<void> => {
    const target = checkEntry(entry.fileName, entry.uncompressedSize);
    if (entry.fileName.endsWith('/') || APPLE_DOUBLE_PATH.test(entry.fileName)) return;
    const mode = entry.externalFileAttributes >>> 16;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if ((mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK) links.set(target, await text(await openEntry(entry)));
    else await pipeline(await openEntry(entry), fs.createWriteStream(target, { mode: mode & 0o100 ? 0o755 : 0o644 }));
  };
  await new Promise((resolve, reject) => {
    zip.on('entry', (entry: yauzl.Entry) => void extractEntry(entry).then(() => zip.readEntry(), reject));
    zip.on('end', resolve).on('error', reject).readEntry();
  }).finally(() => zip.close());
  // Symlinks are created last, so nothing is written through one. Readers follow only those that stay inside.
  for (const [link, target] of links) fs.symlinkSync(target, link);
}
