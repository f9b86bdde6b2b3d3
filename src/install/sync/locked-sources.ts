// Converts between the sources of this machine and their form in a lockfile, which has no credential and no machine path.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { sourceNotLockable } from '../../diagnostics/codes/sync.ts';
import { collectRefusal, Refusal } from '../../diagnostics/diagnostic.ts';
import { isRepository, listAncestorDirectories } from '../../files/ancestors.ts';
import { computeDigest } from '../../files/digest.ts';
import { resolveRealPath } from '../../files/disk.ts';
import { toTreePath } from '../../files/paths.ts';
import { createJsonObject, isObject, omitUndefined } from '../../ir/json.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import { getSourceLocation, redactSource, stripRedactedCredentials, type Source } from '../../store/sources.ts';
import type { DataNode } from '../../syntax/data-node.ts';
import { findCredentialValues } from '../../transforms/credentials/find.ts';
import type { LockedSource } from './lockfile.ts';

/** `url` without a password or token. A credential in its query is replaced by asterisks. */
export function removeUrlCredentials(url: string): string {
  const redacted = redactSource({ type: 'git', url: url.replace(/^(ssh:\/\/[^/:@]*):[^/]*@/i, '$1@') });
  const source = stripRedactedCredentials(redacted) ?? redacted;
  return 'url' in source ? source.url : url;
}

/** `file` as `./x` or `../x` from `root`, unless it is outside the repository of `root`. */
export function toProjectPath(root: string, file: string): string | undefined {
  const repository = listAncestorDirectories(root).find(isRepository) ?? root;
  const realPath = resolveRealPath(file);
  if (toTreePath(repository, realPath) === undefined) return undefined;
  const relativePath = path.relative(root, realPath).replaceAll(path.sep, '/');
  return /^\.\.(?:\/|$)/.test(relativePath) ? relativePath : `./${relativePath}`;
}

/** A source that only this machine can resolve is a `Refusal`. */
export function toLockedSource(source: Source, root: string): LockedSource {
  switch (source.type) {
    case 'local':
      return omitUndefined({ type: 'local', path: toProjectPath(root, source.path) });
    case 'github':
      return omitUndefined(source);
    case 'git':
      if (path.isAbsolute(source.url)) break;
      return omitUndefined({ ...source, url: removeUrlCredentials(source.url) });
    case 'npm':
      return omitUndefined({ ...source, registry: source.registry && removeUrlCredentials(source.registry) });
    case 'archive':
    case 'catalogue': {
      const { headers: _, ...fields } = source;
      return omitUndefined({ ...fields, url: removeUrlCredentials(source.url) });
    }
    case 'settings':
      return { type: 'settings', sha256: computeDigest(JSON.stringify(source.manifest)) };
    default:
  }
  const reason = 'it is not a git repository, an npm package, an HTTP URL or a path in the repository';
  throw new Refusal(sourceNotLockable(getSourceLocation(source), { reason }));
}

/** `source`, if `locked` was made from it. An HTTP URL that parses as a git URL may have proved to be a manifest. */
export function matchLockedSource(source: Source, locked: LockedSource, root: string): Source | undefined {
  const isManifest = locked.type === 'catalogue' && source.type === 'git' && !source.ref && !source.path;
  const resolved: Source = isManifest ? { type: 'catalogue', url: source.url } : source;
  const lockedForm = collectRefusal([], () => toLockedSource(resolved, root));
  return isDeepStrictEqual(lockedForm, locked) ? resolved : undefined;
}

/** The source to fetch, if `locked` has all that is needed for it. */
export function fromLockedSource(locked: LockedSource, root: string): Source | undefined {
  if (locked.type === 'settings') return undefined;
  if (locked.type !== 'local') return locked;
  return locked.path === undefined ? undefined : { type: 'local', path: path.resolve(root, locked.path) };
}

/** A marketplace entry without its download headers and the credentials of its URLs. Any other credential is a `Refusal`. */
export function toLockedDefinition(entry: DataNode, marketplace: Source): JsonObject {
  const sanitize = (value: Json | undefined): Json | undefined => {
    if (typeof value === 'string') return removeUrlCredentials(value);
    return isObject(value) ? sanitizeMembers(value, ['url', 'registry']) : value;
  };
  const sanitizeMembers = (members: JsonObject, keys: string[]): JsonObject =>
    createJsonObject({
      ...members,
      headers: undefined,
      ...Object.fromEntries(keys.map((key) => [key, sanitize(members[key])])),
    });
  const definition = sanitizeMembers(isObject(entry.value) ? entry.value : {}, ['source']);
  const { source: _, ...otherMembers } = definition;
  if (findCredentialValues(otherMembers).length === 0) return definition;
  const reason = `its entry ${JSON.stringify(definition.name)} contains a credential`;
  throw new Refusal(sourceNotLockable(getSourceLocation(marketplace), { reason }));
}
