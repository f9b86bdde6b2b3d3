import { createFileLocation } from '../ir/constructors.ts';
import { receiptUnreadable } from '../diagnostics/codes/files.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { isFormat } from '../ir/format.ts';
import type { Format } from '../ir/types.ts';
import { normalizeTreePath, joinPath } from './paths.ts';
import type { SourceTree } from './tree.ts';

export const STATE_DIRECTORY = '.plugport';
export const RECEIPT_VERSION = 1;
/** The file name suffix of a receipt whose files are still being moved from staging. */
export const PENDING_SUFFIX = '.pending';

/** The files that one plugin or marketplace manifest owns in an output directory. */
export interface Receipt {
  receiptVersion: typeof RECEIPT_VERSION;
  owner: string;
  format: Format;
  /** The marketplace entry that `convert` ported it from, so that a later run can remove it with its entry. */
  listing?: { marketplace: string; entry: string };
  /** SHA-256 digests by path, relative to the output directory. */
  files: Record<string, string>;
}

export function parseReceipt(text: string, file: string): Receipt {
  const createRefusal = (reason: string): Refusal =>
    new Refusal(receiptUnreadable(createFileLocation(file), { reason }));
  let receipt: Partial<Receipt> | null;
  try {
    receipt = JSON.parse(text) as Partial<Receipt> | null;
  } catch {
    throw createRefusal('is not valid JSON');
  }
  const { receiptVersion, owner, format, listing, files } = receipt ?? {};
  if (Number(receiptVersion) > RECEIPT_VERSION) throw createRefusal('was written by a later release of plugport');
  if (receiptVersion !== RECEIPT_VERSION || typeof owner !== 'string' || !format || !isFormat(format) || !files) {
    throw createRefusal('is missing a field');
  }
  if (Object.keys(files).some((path) => normalizeTreePath(path) !== path))
    throw createRefusal('names a path outside the output');
  return { receiptVersion, owner, format, listing, files };
}

/** Reads the receipts of an output directory that is used as a source. */
export function readReceipts(tree: SourceTree, directory: string): Receipt[] {
  const stateDirectory = joinPath(directory, STATE_DIRECTORY);
  return tree
    .listEntries(stateDirectory)
    .filter(({ name, kind }) => kind === 'file' && name.endsWith('.json'))
    .map(({ name }) => parseReceipt(tree.readText(`${stateDirectory}/${name}`), `${stateDirectory}/${name}`));
}
