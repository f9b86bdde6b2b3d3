// Parses and writes the JSON files that a team commits.
import fs from 'node:fs';
import path from 'node:path';
import { mergeConflict, projectKeyRepeated } from '../../diagnostics/codes/sync.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { replaceFile } from '../../files/replace-file.ts';
import type { DataNode } from '../../syntax/data-node.ts';
import { parseJson } from '../../syntax/json.ts';
import type { ProjectFile } from './project.ts';

const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7})(?: |\r?$)/;

/** Refuses merge conflict markers, and a repeated key, which a merge can leave without any marker. */
export function parseProjectJson({ path: file, text = '{}' }: ProjectFile): DataNode {
  const line = text.split('\n').findIndex((content) => CONFLICT_MARKER.test(content)) + 1;
  if (line > 0) throw new Refusal(mergeConflict({ file, line, column: 1 }, { name: path.basename(file) }));
  const root = parseJson(text, file, { relaxed: true });
  const [repeated] = root.duplicateKeys ?? [];
  if (repeated) throw new Refusal(projectKeyRepeated(repeated.duplicate, { ...repeated, line: repeated.first.line }));
  return root;
}

/** Replaces the file atomically, and keeps its byte order mark. */
export function writeProjectFile({ path: file, text }: ProjectFile): void {
  if (text === undefined) return;
  const previous = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const content = (previous.startsWith('\uFEFF') ? '\uFEFF' : '') + text;
  if (content !== previous) replaceFile(file, content);
}
