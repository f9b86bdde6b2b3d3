import { enforceLimit } from '../../../files/limits.ts';
import { serverInvalid } from '../../../diagnostics/codes/reading.ts';
import { omitUndefined, mapValues } from '../../../ir/json.ts';
import type { JsonObject, LspServer, McpServer, SourceLocation, Template } from '../../../ir/types.ts';
import type { DataNode } from '../../../syntax/data-node.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import { parseServerTemplate } from './config.ts';
import type { OpenCodeContext } from './context.ts';

/** Language ids by file extension. For any other extension, the id is the extension itself. */
const LANGUAGES: Record<string, string> = {
  ts: 'typescript',
  mts: 'typescript',
  cts: 'typescript',
  tsx: 'typescriptreact',
  js: 'javascript',
  mjs: 'javascript',
  cjs: 'javascript',
  jsx: 'javascriptreact',
  py: 'python',
  pyi: 'python',
  rs: 'rust',
  rb: 'ruby',
  cs: 'csharp',
  fs: 'fsharp',
  kt: 'kotlin',
  kts: 'kotlin',
  cc: 'cpp',
  cxx: 'cpp',
  hpp: 'cpp',
  h: 'c',
  ex: 'elixir',
  exs: 'elixir',
  hs: 'haskell',
  ml: 'ocaml',
  sh: 'shellscript',
  bash: 'shellscript',
  md: 'markdown',
  yml: 'yaml',
  tf: 'terraform',
  tex: 'latex',
};

/** Keeps an entry that starts no server, so that it gets a fate. `reason` is undefined if the entry is valid. */
function keepAsOpaque(
  kind: 'mcp' | 'lsp',
  name: string,
  entry: DataNode,
  context: OpenCodeContext,
  reason?: string,
): [] {
  const place = entry.keyLocation ?? entry.place;
  if (reason) context.diagnostics.push(serverInvalid(place, { name, reason }));
  context.plugin.opaque.push({ kind, name, format: 'opencode', value: entry.value, place });
  return [];
}

function readTemplateMap(fields: FieldReader, key: string, context: OpenCodeContext): Record<string, Template> {
  const fieldName = key === 'environment' ? 'env' : key;
  const map = fields.readStringMap(key, fieldName) ?? {};
  return mapValues(map, (text) => parseServerTemplate(text, fields.places[fieldName] as SourceLocation, context));
}

function readCommandLine(fields: FieldReader, context: OpenCodeContext): Template[] {
  return (fields.readStrings('command') ?? []).map((word) =>
    parseServerTemplate(word, fields.places.command as SourceLocation, context),
  );
}

export function readMcpServers(mcp: DataNode | undefined, context: OpenCodeContext): McpServer[] {
  const isServer = (data?: DataNode): boolean => typeof data?.members?.get('type')?.value === 'string';
  const entries = [...(mcp?.members ?? [])].flatMap(([name, entry]): [string, DataNode][] => {
    if (isServer(entry) || (name !== 'servers' && name !== 'timeout')) return [[name, entry]];
    return name === 'servers' ? [...(entry.members ?? [])] : [];
  });
  if (mcp) enforceLimit('definitions', entries.length, mcp.place);
  return [...new Map(entries)].flatMap(([name, entry]) => {
    // `{enabled: false}`, or `{disabled: true}` in OpenCode 2, disables a server that a lower-precedence file defines.
    if (entry.members?.size === 1 && ['enabled', 'disabled'].some((key) => entry.members?.has(key)))
      return keepAsOpaque('mcp', name, entry, context);
    const fields = new FieldReader(entry, context);
    const transport = readTransport(fields, context);
    if (!name) return keepAsOpaque('mcp', name, entry, context, 'it has no name');
    if (typeof transport === 'string') return keepAsOpaque('mcp', name, entry, context, transport);
    const timeoutMs = fields.readField('timeout', 'timeoutMs', 'a number or an object', ({ value, members }) =>
      members ? (members.get('execution') ?? members.get('startup') ?? { value: 0 }).value : value,
    );
    const disabled = [fields.readBoolean('enabled', 'disabled') === false, fields.readBoolean('disabled')].includes(
      true,
    );
    return omitUndefined({
      name,
      transport,
      timeoutMs: typeof timeoutMs === 'number' && timeoutMs > 0 ? timeoutMs : undefined,
      disabled: disabled || undefined,
      ...fields.collectMetadata(),
      place: entry.keyLocation ?? entry.place,
    });
  });
}

/** Returns the transport, or the reason why the entry has none. */
function readTransport(fields: FieldReader, context: OpenCodeContext): McpServer['transport'] | string {
  const type = fields.readString('type');
  if (type === 'local') {
    const cwd = fields.readString('cwd');
    const [command, ...args] = readCommandLine(fields, context);
    if (!command?.length) return 'its `command` is not a list of words';
    const env = readTemplateMap(fields, 'environment', context);
    const directory =
      cwd === undefined ? undefined : parseServerTemplate(cwd, fields.places.cwd as SourceLocation, context);
    return omitUndefined({ type: 'stdio' as const, command, args, env, cwd: directory });
  }
  if (type !== 'remote') return 'its `type` is neither `local` nor `remote`';
  const url = fields.readString('url');
  if (!url) return 'it has no `url`';
  const oauth = fields.readField('oauth', 'oauth', 'an object or false', ({ value, members }) =>
    value === false ? value : members && readOAuth(members),
  );
  const headers = readTemplateMap(fields, 'headers', context);
  return omitUndefined({
    type: 'http' as const,
    url: parseServerTemplate(url, fields.places.url as SourceLocation, context),
    headers,
    oauth,
  });
}

function readOAuth(members: Map<string, DataNode>): JsonObject {
  const toCamelCase = (key: string): string =>
    key.replace(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());
  return Object.fromEntries([...members].map(([key, { value }]) => [toCamelCase(key), value]));
}

export function readLspServers(lsp: DataNode | undefined, context: OpenCodeContext): LspServer[] {
  return [...(lsp?.members ?? [])].flatMap(([name, entry]) => {
    const fields = new FieldReader(entry, context);
    if (fields.readBoolean('disabled') || !name) return keepAsOpaque('lsp', name, entry, context);
    const extensions = fields.readStrings('extensions', 'languages');
    const [command, ...args] = readCommandLine(fields, context);
    if (!command) return keepAsOpaque('lsp', name, entry, context, 'it has no `command`');
    // The entry overrides a built-in OpenCode server, whose file extensions are unknown here.
    if (!extensions) return keepAsOpaque('lsp', name, entry, context);
    const getLanguageId = (suffix: string): string =>
      Object.hasOwn(LANGUAGES, suffix) ? (LANGUAGES[suffix] ?? suffix) : suffix;
    return omitUndefined({
      name,
      command,
      args,
      env: readTemplateMap(fields, 'env', context),
      languages: Object.fromEntries(
        extensions.map((extension) => [extension, getLanguageId(extension.replace(/^\./, ''))]),
      ),
      initializationOptions: fields.readAny('initialization', 'initializationOptions')?.value,
      ...fields.collectMetadata(),
      place: entry.keyLocation ?? entry.place,
    });
  });
}
