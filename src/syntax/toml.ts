// Reads and writes TOML. In a prompt file, the key `prompt` is the body and the other keys are its fields.
import { parse, stringify, TomlError } from 'smol-toml';
import { fieldMissing, fieldType } from '../diagnostics/codes/reading.ts';
import { tomlInvalid } from '../diagnostics/codes/syntax.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { Json } from '../ir/types.ts';
import { createDataNode, createObjectNode, type DataNode } from './data-node.ts';
import type { MarkdownFile } from './frontmatter/markdown.ts';
import { createLocationTracker } from './location-tracker.ts';
import { findPasteArtifact } from './paste-artifacts.ts';

/** Matches a key at the start of a line with the opening quotes of its value, or a span that cannot contain a key. */
const KEY_OR_SPAN =
  /^([ \t]*)["']?([\w-]+)["']?[ \t]*=[ \t]*(?=((?:"""|''')\n?|["']|))|'''[^]*?'{3,5}|"""[^]*?(?<!\\)(?:\\\\)*"{3,5}|["'#].*/gm;

/** Parses `source`, and throws a `Refusal` at a syntax error. Only top-level keys have exact locations. */
export function parseToml(source: string, file: string): DataNode {
  try {
    return createDataNode(parse(source), createFileLocation(file));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const artifact = findPasteArtifact(source, file);
    if (artifact) throw new Refusal(tomlInvalid(artifact.location, artifact));
    const cause = /^Invalid TOML document: (.*)/.exec(error.message)?.[1] ?? error.message;
    throw new Refusal(tomlInvalid({ file, line: error.line, column: error.column }, { cause }));
  }
}

export function readTomlPrompt(source: string, file: string): MarkdownFile {
  const text = source.replaceAll('\r\n', '\n');
  const { members = new Map<string, DataNode>(), place } = parseToml(text, file);
  const getLocation = createLocationTracker(text, place);
  let bodyLocation = place;
  for (const { 0: rawText, 1: indent = '', 2: key = '', 3: opener = '', index } of text.matchAll(KEY_OR_SPAN)) {
    const member = members.get(key);
    if (!member || member.keyLocation) continue;
    member.keyLocation = getLocation(index + indent.length, key.length);
    member.place = getLocation(index + rawText.length);
    if (key === 'prompt') bodyLocation = getLocation(index + rawText.length + opener.length);
  }
  const prompt = members.get('prompt');
  if (!prompt) throw new Refusal(fieldMissing(place, { field: 'prompt', owner: 'The command' }));
  if (typeof prompt.value !== 'string')
    throw new Refusal(fieldType(prompt.place, { field: 'prompt', expected: 'text' }));
  members.delete('prompt');
  return { frontmatter: createObjectNode(members, place), hasFrontmatter: true, body: prompt.value, bodyLocation };
}

/** Writes `body` as a multi-line literal string if that can hold it, so that the prompt stays readable. */
export function serializeTomlPrompt(fields: Record<string, Json | undefined>, body: string): string {
  const isLiteral = !/'''|'$|[^\P{Cc}\t\n]/u.test(body);
  const prompt = isLiteral ? `prompt = '''\n${body}'''\n` : stringify({ prompt: body });
  // A key after a table header would belong to that table, so the prompt precedes the first header.
  const [, scalars = '', tables = ''] = /^((?:[^[\n].*\n)*)([^]*)$/.exec(stringify(fields).trimStart()) ?? [];
  return scalars + prompt + tables;
}
