// Credentials in the files that are copied with a plugin. Bytes are decoded as Latin-1, so other bytes stay unchanged.
import { readContentHead } from '../../files/content.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { credentialNotReplaceable, credentialInText, credentialInScript } from '../../diagnostics/codes/credentials.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listAllHooks } from '../../ir/inventory.ts';
import { toBuffer } from '../../ir/plan.ts';
import type { Content, Plugin, PluginFile } from '../../ir/types.ts';
import { listEntryPoints } from '../file-references/entry-points.ts';
import { SCRIPT_EXTENSION } from '../../formats/readers/project/file-kinds.ts';
import { FileMentions } from '../packaging/file-mentions.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { findFileCredentials, removeOverlaps } from './find.ts';
import { findJsonCredentials } from './scan-config.ts';
import { replaceWithPlaceholders, rewriteScript, type Occurrence } from './scripts.ts';
import { createUsedFileFinder } from './used-files.ts';
import type { CredentialVariables } from './variables.ts';

const PROSE_FILE = /\.(?:mdx?|rst)$/i;

export interface FileContext {
  plugin: Plugin;
  variables: CredentialVariables;
  diagnostics: Diagnostic[];
  /** Maps a path in the plugin to its path in the source. */
  getOrigin: (path: string) => string;
}

function decodeLatin1(content: Content): string {
  return toBuffer(content).toString('latin1');
}

function isBinary(content: Content): boolean {
  return readContentHead(content).includes(0);
}

/** Assigns a variable to each credential that only a file contains. Installed packages are not searched. */
export function registerFileCredentials({ plugin, variables, getOrigin }: FileContext): void {
  for (const { path, content } of plugin.files) {
    if (isBinary(content) || path.includes('node_modules/')) continue;
    const text = decodeLatin1(content);
    const credentials = findFileCredentials(text, PROSE_FILE.test(path));
    if (credentials.length === 0) continue;
    const getLocation = createLocationTracker(text, createFileLocation(getOrigin(path)));
    for (const { start, end, label = 'token' } of credentials) {
      const value = text.slice(start, end);
      const name = `${plugin.layout === 'plugin' ? '' : `${plugin.name}_`}script_${label}`;
      if (!variables.byValue.has(value))
        variables.assignVariable(value, name.replace(/authorization$/i, 'token'), getLocation(start));
    }
  }
}

/** Returns the text of a script, or an empty string for another file. */
export function readScriptText({ path, content }: PluginFile): string {
  const isScript = !PROSE_FILE.test(path) && (SCRIPT_EXTENSION.test(path) || readContentHead(content)[0] === 0x23);
  return isScript && !isBinary(content) ? decodeLatin1(content) : '';
}

/** Indexes the plugin's files. `readScript` is `readScriptText` by path. */
export function indexScripts({ files }: Plugin): { references: FileMentions; readScript: (path: string) => string } {
  const filesByPath = new Map(files.map((file) => [file.path, file]));
  const readScript = (path: string): string => {
    const file = filesByPath.get(path);
    return file ? readScriptText(file) : '';
  };
  return { references: new FileMentions([...filesByPath.keys()], readScript), readScript };
}

/** Those of `candidates` that a program or a prompt of `plugin` may run or read. */
function findUsedFiles(plugin: Plugin, candidates: string[]): Set<string> {
  const entryPoints = candidates.length > 0 ? listEntryPoints(plugin, { includePrompts: true }) : [];
  return new Set(entryPoints.flatMap(createUsedFileFinder(plugin, candidates)));
}

/** Replaces every registered credential in the files. Refuses the plugin if that would break a file that it uses. */
export function replaceFileCredentials({ plugin, variables, diagnostics, getOrigin }: FileContext): void {
  const pattern = variables.createCopyPattern('latin1');
  const components = [
    ...listAllHooks(plugin),
    ...plugin.mcpServers,
    ...plugin.lspServers,
    ...plugin.opaque,
    ...plugin.options,
  ];
  const definitionFiles = new Set(components.map(({ place }) => place.file));
  // A placeholder breaks a file that is neither a script nor text, if the plugin uses that file.
  const refusalsByPath = new Map<string, Diagnostic>();
  const notices: Diagnostic[] = [];

  const replaceInFile = (file: PluginFile): PluginFile => {
    const { path, role, content } = file;
    const origin = getOrigin(path);
    const isDefinition = /\.(?:jsonc?|md)$/i.test(path) && (role !== 'asset' || definitionFiles.has(origin));
    const text = decodeLatin1(content);
    const copies = pattern ? [...text.matchAll(pattern)] : [];
    const ranges = copies.map(({ 0: value, index }) => ({ start: index, end: index + value.length }));
    const occurrences = findOccurrences(text, ranges, variables, isDefinition && definitionFiles.has(origin));
    const [first] = occurrences;
    if (!first) return file;
    const getLocation = createLocationTracker(text, createFileLocation(origin));
    const script = rewriteScript(path, text, occurrences);
    const isText = isDefinition || PROSE_FILE.test(path);
    if (!script && !isText) {
      const refusal = credentialNotReplaceable(getLocation(first.start), first);
      if (isBinary(content)) throw new Refusal(refusal);
      refusalsByPath.set(path, refusal);
    }
    // The credentials of a definition are reported with its component.
    for (const occurrence of isDefinition && !script ? [] : occurrences)
      notices.push((script ? credentialInScript : credentialInText)(getLocation(occurrence.start), occurrence));
    const bytes = Buffer.from(script ?? replaceWithPlaceholders(text, occurrences), 'latin1');
    return { ...file, content: { bytes, mode: content.mode } };
  };
  const files = plugin.files.map(replaceInFile);
  const usedFiles = findUsedFiles(plugin, [...refusalsByPath.keys()]);
  for (const [path, refusal] of refusalsByPath) if (usedFiles.has(path)) throw new Refusal(refusal);
  for (const notice of notices) diagnostics.push(notice);
  plugin.files = files;
}

/** In a file that defines hooks, servers or options, short and escaped values are found too. */
function findOccurrences(
  text: string,
  copies: { start: number; end: number }[],
  { byValue }: CredentialVariables,
  isConfiguration: boolean,
): Occurrence[] {
  const ranges = [...copies];
  const rawForms = new Map<string, string>();
  for (const [value, variable] of isConfiguration ? byValue : []) {
    const raw = Buffer.from(JSON.stringify(value).slice(1, -1)).toString('latin1');
    rawForms.set(raw, variable).set(raw.replaceAll('/', '\\/'), variable);
  }
  for (const raw of rawForms.keys()) {
    // Only a whole word is replaced, since a short value may be part of another word.
    for (let start = text.indexOf(raw); start >= 0; start = text.indexOf(raw, start + raw.length)) {
      const end = start + raw.length;
      if (!/[\w-]/.test(text[start - 1] ?? '') && !/[\w-]/.test(text[end] ?? '')) ranges.push({ start, end });
    }
  }
  const getVariable = ({ start, end }: { start: number; end: number }): string | undefined => {
    const raw = text.slice(start, end);
    return rawForms.get(raw) ?? byValue.get(Buffer.from(raw, 'latin1').toString());
  };
  if (isConfiguration) ranges.push(...findJsonCredentials(text).filter(getVariable));
  return removeOverlaps(ranges.sort((a, b) => a.start - b.start || b.end - a.end)).map((range) => ({
    ...range,
    variable: getVariable(range) ?? '',
  }));
}
