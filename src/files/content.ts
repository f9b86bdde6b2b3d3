// File contents that are read on demand. The functions at the end do not load a large file into memory.
import { fileUnreadable } from '../diagnostics/codes/files.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { Content } from '../ir/types.ts';
import { computeChunksDigest, computeDigest } from './digest.ts';

/** A larger file is read in chunks of this size. It is a multiple of 3, so each chunk encodes to Base64 separately. */
export const CHUNK_BYTES = 768 * 1024;
const HEAD_BYTES = 1024;

export interface FileRange extends Content {
  /** Of the whole file. Both are undefined for a file in memory, whose range is always the whole file. */
  size?: number;
  modifiedMs?: number;
}

/** Reads at most `length` bytes of `file` from `offset`. It may throw a `Refusal`. */
export type RangeReader = (file: string, offset: number, length: number) => FileRange;

/** A file of this size takes about as long to read as to open. */
const SMALL_FILE_BYTES = 64 * 1024;

/** The garbage collector frees a short-lived buffer at once, and a long-lived one only in its rare full collections. */
const MAX_RECENT_FILES = 128;

/**
 * Limits the total size of the loaded contents to `maxBytes`. Commands pass over all files several times, so evicting
 * the oldest would never give a hit. The first small files stay loaded, and the others share a quarter of the limit.
 */
export class ContentCache {
  maxBytes = Infinity;
  #pinnedByteCount = 0;
  readonly #recent: LazyContent[] = [];
  #recentByteCount = 0;

  add(content: LazyContent): void {
    const { size } = content;
    if (this.maxBytes === Infinity) return;
    if (size <= SMALL_FILE_BYTES && this.#pinnedByteCount + size <= this.maxBytes * 0.75) {
      this.#pinnedByteCount += size;
      return;
    }
    if (this.#recentByteCount + size > this.maxBytes * 0.25 || this.#recent.length >= MAX_RECENT_FILES) {
      for (const recent of this.#recent.splice(0)) recent.unload();
      this.#recentByteCount = 0;
    }
    this.#recent.push(content);
    this.#recentByteCount += size;
  }
}

export class LazyContent implements Content {
  readonly #readRange: RangeReader;
  readonly #cache: ContentCache;
  readonly #file: string;
  #stats?: { size: number; mode: number; modifiedMs?: number };
  #bytes?: Uint8Array;
  #digest?: string;

  constructor(readRange: RangeReader, cache: ContentCache, file: string) {
    this.#readRange = readRange;
    this.#cache = cache;
    this.#file = file;
  }

  get bytes(): Uint8Array {
    return this.#bytes ?? this.#read(0, Infinity);
  }

  get mode(): number {
    return this.#getStats().mode;
  }

  get size(): number {
    return this.#getStats().size;
  }

  /** It is computed once, for all targets. */
  get digest(): string {
    return (this.#digest ??=
      this.size > CHUNK_BYTES ? computeChunksDigest(readContentChunks(this)) : computeDigest(this.bytes));
  }

  /** Returns `length` bytes from `offset`, and loads the whole file only if it is small. */
  readRange(offset: number, length: number): Uint8Array {
    if (this.size > CHUNK_BYTES && !this.#bytes) return this.#read(offset, length);
    return this.bytes.subarray(offset, offset + length);
  }

  /** Loads the file, so that it outlives its source, unless the cache would unload it again. */
  retain(): void {
    if (this.#cache.maxBytes === Infinity) this.#bytes ??= this.#read(0, Infinity);
  }

  unload(): void {
    this.#bytes = undefined;
  }

  #getStats(): { size: number; mode: number } {
    if (!this.#stats) this.#read(0, CHUNK_BYTES);
    return this.#stats as { size: number; mode: number };
  }

  /** Checks are made on one read of a file and output from another, so a file that changes in between is refused. */
  #read(offset: number, length: number): Uint8Array {
    const { bytes, mode, size = bytes.length, modifiedMs } = this.#readRange(this.#file, offset, length);
    this.#stats ??= { size, mode, modifiedMs };
    if (size !== this.#stats.size || modifiedMs !== this.#stats.modifiedMs)
      throw new Refusal(fileUnreadable(createFileLocation(this.#file), { cause: 'it changed while it was read' }));
    if (bytes.length === size) {
      this.#bytes = bytes;
      this.#cache.add(this);
    }
    return bytes;
  }
}

export function getContentSize(content: Content): number {
  return content instanceof LazyContent ? content.size : content.bytes.length;
}

function readContentRange(content: Content, offset: number, length: number): Uint8Array {
  return content instanceof LazyContent
    ? content.readRange(offset, length)
    : content.bytes.subarray(offset, offset + length);
}

/** Returns the first `length` bytes, which tell a script or a binary file from text. */
export function readContentHead(content: Content, length = HEAD_BYTES): Uint8Array {
  return readContentRange(content, 0, length);
}

export function* readContentChunks(content: Content): Generator<Uint8Array> {
  // `bytes` may be a getter that reads or prints the content.
  const source = content instanceof LazyContent ? content : { bytes: content.bytes, mode: content.mode };
  const size = getContentSize(source);
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) yield readContentRange(source, offset, CHUNK_BYTES);
}

export function computeContentDigest(content: Content): string {
  return content instanceof LazyContent ? content.digest : computeDigest(content.bytes);
}
