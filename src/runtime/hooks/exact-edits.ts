import { resolve } from 'node:path';
import { tryReadTextFile } from '../../files/text-files.ts';
import type { ToolCall } from './types.ts';

/** Starts the reason for refusing an inexact edit. Test drivers recognize the refusal by it. */
export const INEXACT_EDIT_PREFIX = 'The text to replace is not in';

/** Reads the file with CRLF converted to LF, as Claude Code does before searching it. */
function readNormalizedText(file: string): string | undefined {
  return tryReadTextFile(file, Infinity)?.replaceAll('\r\n', '\n');
}

/** Returns the reason why an Edit is not an exact match, if so. A guard would then have checked a different change. */
export function getInexactEditReason({ tool, input, patch }: ToolCall, cwd: string): string | undefined {
  const { file_path: file, old_string: old } = input;
  if (tool.type !== 'builtin' || tool.id !== 'edit') return undefined;
  if (typeof file !== 'string' || typeof old !== 'string') return undefined;
  const text = readNormalizedText(resolve(cwd, file));
  if (text === undefined) return undefined;
  const index = text.indexOf(old);
  if (index < 0) {
    return `${INEXACT_EDIT_PREFIX} ${file} exactly as given, so a hook cannot check this edit. Copy it from the file, white space included, with LF line ends.`;
  }
  // A patch hunk has other ways to specify its position.
  if (patch !== undefined) return undefined;
  if (!old) return text.trim() ? `The text to replace is empty, but ${file} is not.` : undefined;
  if (input.replace_all === true || !text.includes(old, index + old.length)) return undefined;
  return `The text to replace is in ${file} more than once. Give more of the lines around it, or replace all.`;
}
