import path from 'node:path';
import { normalizeTreePath, joinPath } from '../../../files/paths.ts';
import type { SourceTree } from '../../../files/tree.ts';
import * as codes from '../../../diagnostics/codes/reading.ts';
import { Refusal, type Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../registry.ts';
import { omitUndefined } from '../../../ir/json.ts';
import type { EntrySource, Marketplace, MarketplaceEntry } from '../../../ir/types.ts';
import { createDataNode, createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import type { LayoutDialect } from '../../dialect.ts';
import { FieldReader, type FieldContext } from '../../../syntax/field-reader.ts';
import { parseJson } from '../../../syntax/json.ts';
import { getManifestKeys, readPerson } from './manifest.ts';
import type { Listing } from './plugin.ts';

export interface MarketplaceManifest {
  marketplace: Marketplace;
  rawData: DataNode;
  listings: Map<MarketplaceEntry, Listing>;
}

export const DEPENDENCY_ALLOWLIST_KEY = 'allowCrossMarketplaceDependenciesOn';

/** The other marketplaces from which installing one of this marketplace's plugins may install dependencies. */
export function getDependencyAllowlist({ extras }: Marketplace): string[] {
  const value = extras.find(({ key }) => key === DEPENDENCY_ALLOWLIST_KEY)?.value;
  return Array.isArray(value) ? value.filter((name) => typeof name === 'string') : [];
}

/** The name of every entry in the marketplace manifest `data`, including entries that are too malformed to read. */
export function listDeclaredNames(data: DataNode | undefined): Set<string> {
  const names = listEntryNodes(data).map((item) => item.members?.get('name')?.value);
  return new Set(names.filter((name) => typeof name === 'string'));
}

/** The entry `name` of the marketplace manifest `data`. */
export function findEntryNode(data: DataNode | undefined, name: string | undefined): DataNode | undefined {
  return listEntryNodes(data).find((item) => name !== undefined && item.members?.get('name')?.value === name);
}

function listEntryNodes(data: DataNode | undefined): DataNode[] {
  const plugins = data?.members?.get('plugins');
  return plugins?.items ?? listKeyedEntries(plugins?.members);
}

/** Converts `{ NAME: entry }` to a list of entries. An entry's own `name` overrides its key. */
function listKeyedEntries(entries: Map<string, DataNode> | undefined): DataNode[] {
  return [...(entries ?? [])].map(([name, { members, place, keyLocation = place }]) =>
    createObjectNode(new Map([['name', createDataNode(name, keyLocation)], ...(members ?? [])]), place),
  );
}

/** Returns the marketplace manifest that the host would read at the tree root. */
export function findMarketplaceFile(tree: SourceTree, { layout }: LayoutDialect): string | undefined {
  return layout.marketplaceFiles.find((file) => tree.isFile(file));
}

/** Reads the marketplace manifest without its plugins. Throws a `Refusal` if it cannot be parsed. */
export function readMarketplaceManifest(
  tree: SourceTree,
  file: string,
  dialect: LayoutDialect,
  diagnostics: Diagnostic[],
): MarketplaceManifest {
  const context: FieldContext = { dialect, diagnostics };
  const data = parseJson(tree.readText(file), file);
  const fields = new FieldReader(data, context);
  const isKeyed = HOSTS[dialect.format].capabilities?.marketplace?.keyedEntries && fields.isObject('plugins');
  const items = isKeyed
    ? listKeyedEntries(fields.readObject('plugins', 'entries'))
    : fields.readArray('plugins', 'entries');
  if (!items) throw new Refusal(codes.fieldMissing(data.place, { field: 'plugins', owner: 'The marketplace' }));
  const name = fields.readString('name');
  if (!name) diagnostics.push(codes.fieldMissing(data.place, { field: 'name', owner: 'The marketplace' }));
  fields.readAny('$schema');
  const metadata = new FieldReader(fields.readAny('metadata') ?? { value: null, place: data.place }, context);
  const directory = metadata.readString('pluginRoot') ?? '';
  // A host that applies `pluginRoot` to every path ignores one that does not exist.
  const appliesToAll =
    HOSTS[dialect.format].capabilities?.marketplace?.pluginRootForAllPaths === true &&
    tree.isDirectory(normalizeTreePath(directory) ?? '');
  const pluginRoot = { directory, appliesToAll };

  const listings = new Map<MarketplaceEntry, Listing>();
  for (const item of items) {
    const entry = readEntry(item, pluginRoot, dialect, context);
    const replacesManifest = item.members?.get('strict')?.value === false;
    if (entry)
      listings.set(entry, {
        entry: item,
        replacesManifest,
        atRoot: entry.source.type === 'local' && entry.source.path === '',
      });
  }
  const marketplace = omitUndefined({
    name: name || tree.name,
    format: dialect.format,
    owner: readPerson(fields, 'owner', context),
    description: fields.readString('description') ?? metadata.readString('description'),
    version: fields.readString('version') ?? metadata.readString('version'),
    entries: [...listings.keys()],
    ...fields.collectMetadata(),
  });
  return { marketplace, rawData: data, listings };
}

function readEntry(
  data: DataNode,
  pluginRoot: { directory: string; appliesToAll: boolean },
  dialect: LayoutDialect,
  context: FieldContext,
): MarketplaceEntry | undefined {
  const fields = new FieldReader(data, context);
  const name = fields.readString('name');
  const sourceNode =
    fields.readAny('source') ?? (dialect.layout.impliedSources ? data.members?.get('name') : undefined);
  if (!name || !sourceNode) {
    context.diagnostics.push(codes.fieldMissing(data.place, { field: name ? 'source' : 'name', owner: 'The entry' }));
    return undefined;
  }
  const source = readEntrySource(sourceNode, dialect, context);
  if (source.type === 'local') {
    // `./x` is relative to the marketplace root, and a bare `x` to its `pluginRoot`.
    const isPrefixed = !(pluginRoot.appliesToAll ? /^\// : /^[./]/).test(source.path);
    const root = normalizeTreePath(isPrefixed ? joinPath(pluginRoot.directory, source.path) : source.path);
    if (root === undefined) {
      context.diagnostics.push(codes.pathOutside(sourceNode.place, source));
      return undefined;
    }
    source.path = root;
  }
  if (
    source.type === 'archive' &&
    HOSTS[dialect.format].capabilities?.marketplace?.archiveHeaders?.parent === 'entry'
  ) {
    Object.assign(source, omitUndefined({ headers: fields.readStringMap('headers') }));
  }
  const entry = {
    name,
    source,
    description: fields.readString('description'),
    version: fields.readString('version'),
    category: fields.readString('category'),
    tags: fields.readStrings('tags'),
  };
  // A local entry's manifest fields are merged into its plugin, so they are not extras.
  for (const key of source.type === 'local' ? (data.members?.keys() ?? []) : []) {
    if (key === 'strict' || getManifestKeys(dialect).includes(key)) fields.readAny(key);
  }
  return omitUndefined({ ...entry, ...fields.collectMetadata() });
}

export function readEntrySource(data: DataNode, dialect: LayoutDialect, context: FieldContext): EntrySource {
  if (typeof data.value === 'string') {
    const isUrl = /^(?:[a-z][a-z+]+:\/\/|git@)/.test(data.value);
    return isUrl ? { type: 'git', url: data.value } : { type: 'local', path: data.value };
  }
  const fields = new FieldReader(data, context);
  const { sources, archiveHeaders, archiveType, shaAlias } = HOSTS[dialect.format].capabilities?.marketplace ?? {};
  const [kind, directory, repo, url] = ['source', 'path', 'repo', 'url'].map((key) => fields.readString(key));
  const sha = fields.readString('sha') ?? (shaAlias && fields.readString(shaAlias));
  const pin = { path: directory, ref: fields.readString('ref'), sha };
  const isGit = kind === 'github' || kind === 'git' || kind === 'git-subdir' || kind === 'url';
  const name = fields.readString('package');
  if (kind === 'local' && directory !== undefined) return { type: 'local', path: directory };
  if (kind === 'directory' && directory && sources?.includes('directory')) {
    return { type: path.win32.isAbsolute(directory) ? 'directory' : 'local', path: directory };
  }
  if (url && (kind === 'archive' || fields.readString('type') === 'zip')) {
    return omitUndefined({
      type: 'archive',
      url,
      sha256: fields.readString('sha256'),
      path: directory,
      headers: archiveHeaders?.parent === 'source' ? fields.readStringMap('headers') : undefined,
      stripRoot: archiveType ? fields.readBoolean('stripRoot') : undefined,
    });
  }
  const shorthand = repo ?? (url && /^[\w-][\w.-]*\/[\w.-]+$/.test(url) ? url : undefined);
  if (isGit && shorthand) return omitUndefined({ type: 'github', repo: shorthand, ...pin });
  if (isGit && url) return omitUndefined({ type: 'git', url, ...pin });
  if (kind === 'npm' && name) {
    // A version that is appended to the package name overrides `version`.
    const [, packageName = name, version] = /^((?:@[^@/:]+\/)?[^@/:]+)@(.+)$/.exec(name) ?? [];
    return omitUndefined({
      type: 'npm',
      package: packageName,
      version: version ?? fields.readString('version'),
      registry: fields.readString('registry'),
    });
  }
  return { type: 'other', format: dialect.format, value: data.value };
}
