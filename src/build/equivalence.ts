// Decides whether a source file is already right for a target, although the emitter would format it differently.
import { isDeepStrictEqual } from 'node:util';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { LayoutDialect, MarkdownKind } from '../formats/dialect.ts';
import { getKeyEffect } from '../formats/key-tables.ts';
import { HOSTS } from '../formats/registry.ts';
import { isObject, mapValues, parseObject } from '../ir/json.ts';
import { decodeContent } from '../ir/plan.ts';
import type { Content, Json, JsonObject } from '../ir/types.ts';
import { findFileCodec } from '../syntax/file-codecs.ts';

/** Ignores line endings, which git may convert at checkout, so that every machine builds the same files. */
export function hasSameText(a: Content, b: Content): boolean {
  if (a === b || Buffer.compare(a.bytes, b.bytes) === 0) return true;
  const normalizeText = ({ bytes }: Content): string => Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n');
  return normalizeText(a) === normalizeText(b);
}

function hasByteOrderMark({ bytes }: Content): boolean {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
}

/** Removes from a comma-separated list the plain names that grant nothing, on a host whose tools are all known. */
function omitUnknownTools(list: Json | undefined, { format, tools, toolAliases }: LayoutDialect): Json | undefined {
  const otherTools = HOSTS[format].capabilities?.otherTools;
  if (!otherTools || typeof list !== 'string') return list;
  const knownNames = new Set([...Object.values(tools), ...Object.keys(toolAliases), ...otherTools]);
  return list
    .split(', ')
    .filter((name) => knownNames.has(name) || !/^[A-Z][A-Za-z]*$/.test(name))
    .join(', ');
}

interface Document {
  fields: JsonObject;
  body: string;
}

/** A source file and its port, which have the same `path`. */
export interface FilePair {
  source: Content;
  ported: Content;
  path: string;
  kind: MarkdownKind;
}

/** Returns undefined if a file has a byte order mark or invalid YAML, which hosts read in different ways. */
function decodeFiles(
  { source, ported, path, kind }: FilePair,
  { layout }: LayoutDialect,
): [Document, Document] | undefined {
  if (hasByteOrderMark(source)) return undefined;
  const diagnostics: Diagnostic[] = [];
  const [actual, expected] = [source, ported].map((content) => {
    const decoded = collectRefusal(diagnostics, () =>
      findFileCodec(path, kind, layout)?.decode(decodeContent(content), path, diagnostics),
    );
    return decoded && { fields: decoded.frontmatter.value as JsonObject, body: decoded.body.trim() };
  });
  return actual && expected && diagnostics.length === 0 ? [actual, expected] : undefined;
}

/** Whether the target reads the same values of the frontmatter `keys` from both files. */
export function hasSameFields(files: FilePair, keys: readonly string[], dialect: LayoutDialect): boolean {
  const [actual, expected] = decodeFiles(files, dialect) ?? [];
  return !!actual && keys.every((key) => isDeepStrictEqual(actual.fields[key], expected?.fields[key]));
}

/** Whether the target reads the same component from both files. */
export function isSameComponent(files: FilePair, dialect: LayoutDialect, { ignoresBody = false } = {}): boolean {
  if (hasSameText(files.source, files.ported)) return true;
  const [actual, expected] = decodeFiles(files, dialect) ?? [];
  if (!actual || !expected || (!ignoresBody && actual.body !== expected.body)) return false;
  const [{ kind }, { format, models }] = [files, dialect];
  const isIgnored = (key: string, value: Json): boolean => {
    if (key === 'model' && typeof value === 'string')
      return models.inherit.includes(value) || HOSTS[format].publishing?.ignoredModels?.includes(value) === true;
    if (kind === 'skill' && HOSTS[format].capabilities?.skillKeys) return false;
    return !['active', 'restriction'].includes(getKeyEffect({ format, key, value }, kind));
  };
  return Object.entries({ ...expected.fields, ...actual.fields }).every(([key, value]) => {
    if (!Object.hasOwn(expected.fields, key)) return isIgnored(key, value);
    const [actualValue, expectedValue] = [actual.fields[key], expected.fields[key]];
    return (
      isDeepStrictEqual(actualValue, expectedValue) ||
      (key === 'tools' && omitUnknownTools(actualValue, dialect) === expectedValue)
    );
  });
}

/** Returns the servers of a server file by name. The wrapper `key` is optional, and so is the default `type`. */
export function readServers(content: Content, key: string): JsonObject {
  const file = parseObject(decodeContent(content)) ?? {};
  const servers = isObject(file[key]) ? file[key] : file;
  return mapValues(servers, (server) => (isObject(server) && server.command ? { type: 'stdio', ...server } : server));
}

/** Whether the target reads the same hooks or servers from `source` as from `ported`. */
export function isSameConfiguration(source: Content, ported: Content, key: string): boolean {
  if (hasByteOrderMark(source)) return false;
  const parseContent = (content: Content): JsonObject | undefined =>
    key === 'mcpServers' ? readServers(content, key) : parseObject(decodeContent(content));
  return isDeepStrictEqual(parseContent(source), parseContent(ported));
}
