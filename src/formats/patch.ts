import { resolve } from 'node:path';
import type { ToolCall } from './hook-codec.ts';

const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

interface Hunk {
  before: string[];
  after: string[];
}

interface PatchedFile {
  action: string;
  path: string;
  movedTo?: string;
  hunks: Hunk[];
}

function parsePatch(patch: string, cwd: string): PatchedFile[] {
  const files: PatchedFile[] = [];
  // An empty line inside a hunk is a context line whose leading space was stripped.
  let emptyLineCount = 0;
  for (const line of patch.split(/\r?\n/)) {
    const [, action, name = ''] = HEADER.exec(line) ?? [];
    const file = files.at(-1);
    const hunk = file?.hunks.at(-1);
    if (action === 'Move to' && file) file.movedTo = resolve(cwd, name.trim());
    else if (action) files.push({ action, path: resolve(cwd, name.trim()), hunks: [{ before: [], after: [] }] });
    else if (line.startsWith('@@')) file?.hunks.push({ before: [], after: [] });
    else if (hunk && /^[ +-]/.test(line)) {
      const continuesHunk = file?.action === 'Update File' && hunk.before.length + hunk.after.length > 0;
      const text = '\n'.repeat(continuesHunk ? emptyLineCount : 0);
      if (text) for (const side of [hunk.before, hunk.after]) side.push(text.slice(1));
      if (!line.startsWith('+')) hunk.before.push(line.slice(1));
      if (!line.startsWith('-')) hunk.after.push(line.slice(1));
    }
    emptyLineCount = line ? 0 : emptyLineCount + 1;
  }
  return files;
}

/** Splits a patch into an Edit per hunk and a Write per other file. A deletion is a Write with empty content. */
export function splitPatch(patch: string, cwd: string): ToolCall[] {
  return parsePatch(patch, cwd).flatMap(({ action, path, movedTo, hunks }): ToolCall[] => {
    const createWriteCall = (file_path: string): ToolCall => ({
      tool: { type: 'builtin', id: 'write' },
      input: { file_path, content: hunks.flatMap(({ after }) => after.map((line) => `${line}\n`)).join('') },
    });
    if (action !== 'Update File') return [createWriteCall(path)];
    const nonEmptyHunks = hunks.filter(({ before, after }) => before.length + after.length > 0);
    const edits = (nonEmptyHunks.length > 0 ? nonEmptyHunks : hunks.slice(0, 1)).map(({ before, after }): ToolCall => ({
      tool: { type: 'builtin', id: 'edit' },
      input: { file_path: path, old_string: before.join('\n'), new_string: after.join('\n'), replace_all: false },
    }));
    return [...edits, ...(movedTo ? [createWriteCall(movedTo)] : [])];
  });
}

/** Returns the patch that is equivalent to a Write or Edit call. */
export function createPatch({ tool, input }: ToolCall): string | undefined {
  if (tool.type !== 'builtin' || typeof input.file_path !== 'string') return undefined;
  const prefixLines = (prefix: string, text: unknown): string[] =>
    typeof text === 'string' && text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => prefix + line)
      : [];
  const wrapPatch = (...parts: string[][]): string => ['*** Begin Patch', ...parts.flat(), '*** End Patch'].join('\n');
  if (tool.id === 'write') return wrapPatch([`*** Add File: ${input.file_path}`], prefixLines('+', input.content));
  if (tool.id !== 'edit') return undefined;
  const header = [`*** Update File: ${input.file_path}`, '@@'];
  return wrapPatch(header, prefixLines('-', input.old_string), prefixLines('+', input.new_string));
}
