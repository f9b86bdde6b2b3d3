import { createHash, type Hash } from 'node:crypto';
import { text } from 'node:stream/consumers';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import validRange from 'semver/ranges/valid.js';
import { computeDigest } from '../files/digest.ts';
import { isSystemError } from '../files/disk.ts';
import { LIMITS } from '../files/limits.ts';
import { fetchFailed, archiveRefused } from '../diagnostics/codes/remote-sources.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { getCauseMessage } from '../diagnostics/errors.ts';
import { DEFAULT_DIALECT } from '../formats/registry.ts';
import { redactUrls } from '../diagnostics/urls.ts';
import { parseObject } from '../ir/json.ts';
import { findContentDirectory, MAX_ARCHIVE_BYTES, extractArchive } from './archives.ts';
import { getCacheDirectory, publishDirectory, runInTemporaryDirectory, type CachedSource } from './cache.ts';
import { isHttpUrl, openHttpStream } from './http.ts';
import { runProgram } from './programs.ts';
import { createInvalidSourceError, getSourceLocation, type Source, type SourceOf } from './sources.ts';

const DOWNLOAD_TIMEOUT_MS = 10 * 60 * 1000;
const PROBE_TIMEOUT_MS = 10_000;
const PACKAGE_NAME = /^(?:@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*$/i;
const DIST_TAG = /^[a-z][\w-]*$/i;

const createFetchError = (source: Source, cause: string): Refusal =>
  new Refusal(fetchFailed(getSourceLocation(source), { cause }));

/** Passes `chunks` on, and to `hash`. Throws once they exceed `maxBytes`. */
async function* limitSize(chunks: AsyncIterable<Uint8Array>, maxBytes: number, hash?: Hash): AsyncIterable<Uint8Array> {
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > maxBytes) throw new Error(`it is larger than ${maxBytes / 2 ** 30} GiB`);
    hash?.update(chunk);
    yield chunk;
  }
}

/** Downloads `source.url` to `file`, and returns its SHA-256. */
async function downloadFile(source: SourceOf<'archive' | 'catalogue'>, file: string): Promise<string> {
  if (!isHttpUrl(source.url)) throw createInvalidSourceError(source, 'its URL must start with https:// or http://');
  const hash = createHash('sha256');
  try {
    const chunks = limitSize(await openHttpStream(source, DOWNLOAD_TIMEOUT_MS), MAX_ARCHIVE_BYTES, hash);
    await pipeline(chunks, fs.createWriteStream(file));
  } catch (error) {
    if (isSystemError(error) && /^(?:open|write)$/.test(error.syscall ?? '')) throw error;
    throw createFetchError(
      source,
      `${redactUrls(getCauseMessage(error instanceof AggregateError ? error.errors[0] : error))}.`,
    );
  }
  return hash.digest('hex');
}

/** Returns whether `url` serves a marketplace manifest. Any failure, such as a git server's 404, returns false. */
export async function isMarketplaceUrl(url: string): Promise<boolean> {
  try {
    const body = await text(limitSize(await openHttpStream({ url }, PROBE_TIMEOUT_MS), LIMITS.parsedBytes.most));
    return parseObject(body)?.plugins !== undefined;
  } catch {
    return false;
  }
}

/** The directory contains only the marketplace manifest, so only its remote entries can be read. */
export function fetchMarketplaceManifest(
  source: SourceOf<'catalogue' | 'settings'>,
  home: string,
  onFetchStart: () => void,
): Promise<CachedSource> {
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    const file = path.join(temporaryDirectory, 'files', ...DEFAULT_DIALECT.layout.marketplaceFiles.slice(0, 1));
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (source.type === 'settings') {
      fs.writeFileSync(file, JSON.stringify(source.manifest, null, 2), { mode: 0o600 });
    } else {
      onFetchStart();
      await downloadFile(source, file);
    }
    const pin = computeDigest(fs.readFileSync(file));
    const directory = getCacheDirectory(home, 'catalogue', pin);
    publishDirectory(path.join(temporaryDirectory, 'files'), directory);
    return { directory, pin };
  });
}

export async function fetchArchive(
  source: SourceOf<'archive'>,
  home: string,
  onFetchStart: () => void,
): Promise<CachedSource> {
  const expected = source.sha256?.toLowerCase();
  if (expected !== undefined && !/^[\da-f]{64}$/.test(expected))
    throw createInvalidSourceError(source, '`sha256` is not a SHA-256');
  const name = /\/(\w[\w.-]*?)(?:\.tar)?\.\w+(?:\?|$)/.exec(source.url.replace(/^\w+:\/\//, ''))?.[1] ?? 'archive';
  // Store version 1 cached archives with their AppleDouble files, under `archive` and `whole-archive`.
  const kind = shouldKeepRoot(source) ? 'archive-root' : 'archive-content';
  const getCacheEntry = (pin: string): CachedSource => ({
    directory: path.join(getCacheDirectory(home, kind, pin), name),
    pin,
  });
  if (expected && fs.existsSync(getCacheEntry(expected).directory)) return getCacheEntry(expected);
  onFetchStart();
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    const file = path.join(temporaryDirectory, 'archive');
    const actual = await downloadFile(source, file);
    if (expected && actual !== expected) {
      throw new Refusal(
        archiveRefused(getSourceLocation(source), { reason: `its SHA-256 is ${actual}, not ${expected}` }),
      );
    }
    return extractIfUncached(file, getCacheEntry(actual), source);
  });
}

/** `npm pack` applies the user's registries and credentials, checks integrity and has a cache of its own. */
export async function fetchNpm(source: SourceOf<'npm'>, home: string, onFetchStart: () => void): Promise<CachedSource> {
  const { package: name, registry } = source;
  const version = source.version || 'latest';
  // npm would also accept a directory, a tarball or a git URL here, and would run their `prepare` scripts.
  if (!PACKAGE_NAME.test(name)) throw createInvalidSourceError(source, `\`${name}\` is not the name of an npm package`);
  if (!(DIST_TAG.test(version) || validRange(version)) || /\.(?:tgz|tar|gz)$/i.test(version)) {
    throw createInvalidSourceError(source, `\`${version}\` is not a version, a range or a tag`);
  }
  if (registry !== undefined && !isHttpUrl(registry))
    throw createInvalidSourceError(source, 'its registry is not an HTTP URL');
  onFetchStart();
  return runInTemporaryDirectory(home, async (temporaryDirectory) => {
    // `--prefix` stops npm from searching parent directories for a project.
    const flags = [
      '--ignore-scripts',
      '--loglevel=error',
      `--prefix=${temporaryDirectory}`,
      ...(registry ? [`--registry=${registry}`] : []),
    ];
    const { status, errorMessage } = await runProgram('npm', ['pack', ...flags, '--', `${name}@${version}`], {
      cwd: temporaryDirectory,
    });
    const tarball = fs.readdirSync(temporaryDirectory).find((file) => file.endsWith('.tgz'));
    if (status !== 'done' || !tarball) throw createFetchError(source, errorMessage);
    const file = path.join(temporaryDirectory, tarball);
    const directory = path.join(
      getCacheDirectory(home, 'npm', computeDigest(fs.readFileSync(file))),
      path.posix.basename(name),
    );
    // The tarball is named `scope-name-version.tgz`.
    const pin = tarball.slice(name.replace('@', '').length + 1, -'.tgz'.length);
    return extractIfUncached(file, { directory, pin }, source);
  });
}

/** An entry's `path` starts at the archive's root, above any directory that wraps its content. */
function shouldKeepRoot(source: Source): boolean {
  return source.type === 'archive' && (Boolean(source.path) || source.stripRoot === false);
}

async function extractIfUncached(archive: string, cached: CachedSource, source: Source): Promise<CachedSource> {
  if (fs.existsSync(cached.directory)) return cached;
  const files = `${archive}.files`;
  await extractArchive(archive, files, getSourceLocation(source));
  publishDirectory(shouldKeepRoot(source) ? files : findContentDirectory(files), cached.directory);
  return cached;
}
