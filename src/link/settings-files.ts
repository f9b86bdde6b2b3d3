// Reads the JSON files in which hosts keep their settings and install records.
import fs from 'node:fs';
import path from 'node:path';
import { createDiskTree } from '../files/disk.ts';
import { parseJson } from '../syntax/json.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { isObject } from '../ir/json.ts';
import type { Json } from '../ir/types.ts';

export function getNestedValue(value: Json | undefined, keys: string | string[] | undefined): Json | undefined {
  const segments = typeof keys === 'string' ? keys.split('.') : keys;
  return segments?.reduce(
    (current, key) => (isObject(current) && Object.hasOwn(current, key) ? current[key] : undefined),
    value,
  );
}

/** Returns undefined for a missing or blank file. Throws a `Refusal` if unreadable: it may disable plugins. */
export function readJson(file: string | undefined): Json | undefined {
  if (file === undefined || !fs.existsSync(file)) return undefined;
  // Settings files are often symlinks into a dotfiles repository.
  const realPath = fs.realpathSync(file);
  try {
    const text = createDiskTree(path.dirname(realPath)).readText(path.basename(realPath));
    return text.trim() ? parseJson(text, file, { relaxed: true }).value : undefined;
  } catch (error) {
    throw error instanceof Refusal ? new Refusal({ ...error.diagnostic, file }) : error;
  }
}
