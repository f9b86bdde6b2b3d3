// Finds credentials in raw configuration text, which may be syntactically invalid.
import { isPrivatePath } from '../../files/disk.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { secretLiteral } from '../../diagnostics/codes/validation.ts';
import { collectRefusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listAllHooks } from '../../ir/inventory.ts';
import type { Content, UserOption } from '../../ir/types.ts';
import { readMarkdown } from '../../syntax/frontmatter/markdown.ts';
import type { PluginReadResult } from '../../formats/readers/read-result.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import {
  findCredentials,
  findCredentialValues,
  isCredentialName,
  isLikelyCredential,
  PROSE_KEY,
  removeOverlaps,
  VARIABLE,
  type Credential,
} from './find.ts';

/** The maximum number of characters displayed from one line. */
const MAX_DISPLAY_LENGTH = 8192;
/** A JSON string whose escapes are blanked out, or the rest of the line after one that is not closed. */
const STRING = /"([^"\n]*)"?(\s*:)?/g;

/** Finds candidate credentials in the strings of valid or invalid JSON. A key or flag labels the next string. */
export function findJsonCredentials(text: string): Credential[] {
  const credentials: Credential[] = [];
  let name: string | undefined;
  for (const { 1: blanked = '', 2: colon, index } of text.replace(/\\./g, '__').matchAll(STRING)) {
    const offset = index + 1;
    const value = text.slice(offset, offset + blanked.length);
    // A word under `key` is the name of a setting.
    const isSearched = !colon && !PROSE_KEY.test(name ?? '') && !(name === 'key' && /^[a-z][a-z_.-]*$/i.test(value));
    for (const { start, end } of isSearched ? findCredentials(value, name) : [])
      credentials.push({ start: offset + start, end: offset + end });
    name = colon || /^--[\w-]+$/.test(value) ? value : undefined;
  }
  return credentials;
}

/** Searches the frontmatter as raw text and as parsed data, so that the YAML style makes no difference. */
function findFrontmatterCredentials(text: string, file: string): Credential[] {
  const parsed = collectRefusal([], () => readMarkdown(text, file, []).frontmatter);
  const frontmatter = text.slice(0, Math.max(0, text.indexOf('\n---')));
  const values = ['hooks', 'mcpServers'].flatMap((key) => findCredentialValues(parsed?.members?.get(key)?.value));
  const located = values.flatMap((value) => {
    const start = frontmatter.indexOf(value);
    return start < 0 ? [] : { start, end: start + value.length };
  });
  return [...findCredentials(frontmatter), ...located].sort((a, b) => a.start - b.start);
}

function reportFileCredentials(file: string, { tree }: PluginReadResult): Diagnostic[] {
  const text = tree.readText(file);
  const candidates = /\.md$/i.test(file) ? findFrontmatterCredentials(text, file) : findJsonCredentials(text);
  const getLocation = createLocationTracker(text, createFileLocation(file));
  return removeOverlaps(candidates.filter(({ start, end }) => isLikelyCredential(text.slice(start, end)))).map(
    ({ start, end }) => secretLiteral(getLocation(start, end - start)),
  );
}

/** The credential in an option's default. For a sensitive option that is the whole value, unless it is a URL. */
export function findDefaultCredential({ key, default: value, sensitive }: UserOption): string | undefined {
  const isSecret = sensitive && !(typeof value === 'string' && value.includes('://'));
  return findCredentialValues(value, isSecret ? 'secret' : key).find(isLikelyCredential);
}

/** Caches results, because one marketplace manifest may define the servers of all its plugins. */
const diagnosticsByContent = new WeakMap<Content, Diagnostic[]>();

/** Reports each credential in option defaults and in the files, valid or not, that define hooks and servers. */
export function reportLiteralSecrets(result: PluginReadResult): Diagnostic[] {
  const { plugin, tree } = result;
  const components = [
    ...listAllHooks(plugin),
    ...plugin.mcpServers,
    ...plugin.lspServers,
    ...plugin.opaque.filter(({ kind, value }) => value !== undefined && ['hook', 'mcp', 'lsp'].includes(kind)),
  ];
  const inFiles = [...new Set(components.map(({ place }) => place.file))].flatMap((file) => {
    if (!tree.isFile(file) || isPrivatePath(file) || !/\.(?:jsonc?|md)$/i.test(file)) return [];
    return diagnosticsByContent.getOrInsertComputed(
      tree.getContent(file),
      () => collectRefusal([], () => reportFileCredentials(file, result)) ?? [],
    );
  });
  const inDefaults = plugin.options
    .filter((option) => findDefaultCredential(option) !== undefined)
    .map(({ places, place }) => secretLiteral(places.default ?? place))
    .filter(({ file, line }) => !inFiles.some((other) => other.file === file && other.line === line));
  return [...inFiles, ...inDefaults];
}

/** Replaces every candidate credential in a line with asterisks, preserving column positions. */
export function redactLine(fullLine: string): string {
  const line = fullLine.slice(0, MAX_DISPLAY_LENGTH);
  if (!/["=@]|--|:\/\/|\w{16}/.test(line)) return line;
  const characters = line.split('');
  for (const { start, end } of [...findJsonCredentials(line), ...findCredentials(line)]) {
    if (!VARIABLE.test(line.slice(start, end))) characters.fill('*', start, end);
  }
  return characters.join('');
}

/**
 * Whether `line` may have a credential that `redactLine` misses: under a YAML or single-quoted key, or after a flag.
 */
export function mayEvadeRedaction(line: string, previousLine: string): boolean {
  const keys = line.slice(0, MAX_DISPLAY_LENGTH).match(/(?<![\w-])[\w-]+(?='?:)/g) ?? [];
  const flag = /-([\w-]+)\W{0,4}$/.exec(previousLine.slice(-100))?.[1];
  return keys.some(isCredentialName) || (flag !== undefined && isCredentialName(flag));
}
