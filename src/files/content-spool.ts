// Bounds the memory of planned files, all of which must be kept until the writer has checked them for conflicts.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { PlannedFile } from '../ir/plan.ts';
import type { Content } from '../ir/types.ts';
import { LazyContent } from './content.ts';

/** More than a marketplace of 90 plugins generates for one target. */
const DEFAULT_MEMORY_BYTES = 8 * 1024 * 1024;

class SpooledContent implements Content {
  readonly mode: number;
  readonly #spool: ContentSpool;
  readonly #offset: number;
  readonly #size: number;

  constructor(spool: ContentSpool, offset: number, size: number, mode: number) {
    this.mode = mode;
    this.#spool = spool;
    this.#offset = offset;
    this.#size = size;
  }

  get bytes(): Uint8Array {
    return this.#spool.readRange(this.#offset, this.#size);
  }
}

/** Keeps the first `maxMemoryBytes` of generated contents in memory, and the rest in a temporary file. */
export class ContentSpool {
  /** Many plugins plan the same content, such as the shim. */
  readonly #storedByContent = new WeakMap<Content, PlannedFile>();
  #freeMemoryBytes: number;
  #descriptor?: number;
  #fileSize = 0;

  constructor(maxMemoryBytes = DEFAULT_MEMORY_BYTES) {
    this.#freeMemoryBytes = maxMemoryBytes;
  }

  /** Returns an equal file, which is readable until `close`. A source file is already on disk, and is not copied. */
  storeFile(file: PlannedFile): PlannedFile {
    if (file.content instanceof LazyContent) return file;
    const previous = this.#storedByContent.get(file.content);
    if (previous?.path === file.path && previous.shared === file.shared) return previous;
    const stored = { ...file, content: previous?.content ?? this.#append(file.content) };
    this.#storedByContent.set(file.content, stored);
    return stored;
  }

  readRange(offset: number, length: number): Uint8Array {
    const bytes = Buffer.allocUnsafe(length);
    if (this.#descriptor === undefined || fs.readSync(this.#descriptor, bytes, 0, length, offset) !== length)
      throw new Error(`The spool is closed or has no ${length} bytes at offset ${offset}.`);
    return bytes;
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #append({ bytes, mode }: Content): Content {
    this.#freeMemoryBytes -= bytes.length;
    if (this.#freeMemoryBytes >= 0) return { bytes, mode };
    fs.writeFileSync((this.#descriptor ??= openTemporaryFile()), bytes);
    this.#fileSize += bytes.length;
    return new SpooledContent(this, this.#fileSize - bytes.length, bytes.length, mode);
  }
}

/** The file is unlinked at once, so even a killed process leaves nothing behind. */
function openTemporaryFile(): number {
  const file = path.join(os.tmpdir(), `plugport-${crypto.randomUUID()}`);
  const descriptor = fs.openSync(file, 'ax+', 0o600);
  fs.unlinkSync(file);
  return descriptor;
}
