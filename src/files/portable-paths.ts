import path from 'node:path';
import { createFileLocation } from '../ir/constructors.ts';
import { pathUnportable } from '../diagnostics/codes/files.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { PlannedFile } from '../ir/plan.ts';
import { getParentPath, getUnportableReason } from './paths.ts';

/** Reports planned paths that are invalid on some operating system. `directory` is used only in messages. */
export function checkPathPortability(files: readonly PlannedFile[], directory: string): Diagnostic[] {
  const seen = new Map<string, string>();
  const findCollision = (file: string): string | undefined => {
    for (let prefix = file; prefix; prefix = getParentPath(prefix)) {
      const displayPath = prefix === file ? prefix : `${prefix}/`;
      const key = prefix.normalize().toLowerCase();
      const earlier = seen.get(key);
      if (earlier === displayPath && prefix !== file) break;
      if (earlier !== undefined) return `clashes with \`${earlier}\` where letter case does not count`;
      seen.set(key, displayPath);
    }
    return undefined;
  };
  return files.flatMap((file) => {
    const reason = getUnportableReason(file.path) ?? findCollision(file.path);
    return reason ? [pathUnportable(createFileLocation(path.join(directory, file.path)), { reason })] : [];
  });
}
