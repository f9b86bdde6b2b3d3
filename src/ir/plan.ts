import type { ComponentKind, Content } from './types.ts';

export const FATES = ['exact', 'adapted', 'partial', 'dropped'] as const;
export type Fate = (typeof FATES)[number];

export interface ComponentReport {
  kind: ComponentKind;
  name: string;
  /** The name under which the target host lists it. */
  as?: string;
  fate: Fate;
  /** The codes of the diagnostics that say how it differs. */
  codes?: string[];
}

export function hasBehaviorDifference({ fate }: Pick<ComponentReport, 'fate'>): boolean {
  return fate === 'partial' || fate === 'dropped';
}

export interface PlannedFile {
  /** Relative to the output directory, with forward slashes. */
  path: string;
  content: Content;
  /** Other plugins may plan the same file. It is removed with its last owner. */
  shared?: boolean;
}

/** Prints its text on first use, because `inspect` and `validate` plan files only to rate the components. */
class DeferredText implements Content {
  readonly mode = 0o644;
  #source: Uint8Array | (() => string);

  constructor(printText: () => string) {
    this.#source = printText;
  }

  get bytes(): Uint8Array {
    if (typeof this.#source === 'function') this.#source = Buffer.from(this.#source());
    return this.#source;
  }
}

export function createTextFile(path: string, text: string, mode = 0o644): PlannedFile {
  return { path, content: { bytes: Buffer.from(text), mode } };
}

/** `printText` must not throw, and its inputs must not change after this call. */
export function createDeferredFile(path: string, printText: () => string): PlannedFile {
  return { path, content: new DeferredText(printText) };
}

/** Decodes UTF-8 and strips a byte order mark. */
export function decodeContent({ bytes }: Content): string {
  return new TextDecoder().decode(bytes);
}

/** Returns a view of the bytes, without a copy. */
export function toBuffer({ bytes }: Content): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function createJsonFile(path: string, value: unknown): PlannedFile {
  return createTextFile(path, `${JSON.stringify(value, null, 2)}\n`);
}
