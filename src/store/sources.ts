import fs from 'node:fs';
import path from 'node:path';
import { remoteInvalid } from '../diagnostics/codes/remote-sources.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { redactUrls } from '../diagnostics/urls.ts';
import { normalizeTreePath } from '../files/paths.ts';
import { createFileLocation } from '../ir/constructors.ts';
import type { EntrySource, JsonObject, SourceLocation, Format } from '../ir/types.ts';
import { findCredentials } from '../transforms/credentials/find.ts';

export type Host = Exclude<Format, 'agent-plugins'>;

/** Where a plugin or a marketplace comes from. A `local` path is absolute. */
export type Source =
  | EntrySource
  | { type: 'catalogue'; url: string; headers?: Record<string, string> }
  /** A marketplace whose manifest is written inline in a host's settings. */
  | { type: 'settings'; manifest: JsonObject }
  /** The plugins that are installed and enabled in a host. */
  | { type: 'installed'; host: Host }
  | { type: 'marketplace'; name: string; plugin: string };
export type SourceOf<Type extends Source['type']> = Extract<Source, { type: Type }>;

const GIT_URL = /^(?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)/i;
const GITHUB_SHORTHAND = /^(?:github:)?([a-z\d][a-z\d-]*\/[\w.-]+)(?:\/(.*))?$/i;
const GITHUB_PAGE = /^https:\/\/github\.com\/([^/]+\/[^/]+)\/(?:tree|blob)\/([^/]+)(?:\/(.*))?$/i;

export const isGitUrl = (url: string): boolean => GIT_URL.test(url);

/** Parses a source argument. It is local if it exists on disk or matches no remote syntax. */
export function parseSource(text: string, cwd = process.cwd()): Source {
  // An unset shell variable must not resolve to the current directory.
  if (!text) throw new Refusal(remoteInvalid(createFileLocation('.'), { reason: 'it is empty' }));
  const local: Source = { type: 'local', path: path.resolve(cwd, text) };
  if (fs.existsSync(local.path)) return local;
  if (text.startsWith('npm:')) {
    const [, name = '', version] = /^npm:(@?[^@]*)(?:@(.*))?$/s.exec(text) ?? [];
    return { type: 'npm', package: name, version };
  }
  const [, address = '', ref] = /^(?:git\+)?([^#]*)(?:#(.*))?$/s.exec(text) ?? [];
  if (isGitUrl(address)) return parseUrl(address, ref);
  const [, plugin, name] = /^([^@/\\]+)@([^@/\\]+)$/.exec(text) ?? [];
  if (plugin && name) return { type: 'marketplace', name, plugin };
  const [, repo, subdirectory] = GITHUB_SHORTHAND.exec(address) ?? [];
  // If a directory `plugins` exists, `plugins/typo` is a mistyped path and not a repository.
  if (!repo || fs.existsSync(path.resolve(cwd, text.split('/', 1).join()))) return local;
  return { type: 'github', repo, path: subdirectory, ref };
}

function parseUrl(url: string, ref: string | undefined): Source {
  const [, repo, pageRef, pagePath] = GITHUB_PAGE.exec(url) ?? [];
  if (repo) return { type: 'github', repo, path: pagePath, ref: ref ?? pageRef };
  const [, file = ''] = /^https?:\/\/[^/]+([^?]*)/i.exec(url) ?? [];
  if (/\.json$/i.test(file)) return { type: 'catalogue', url };
  if (/\.(?:zip|tgz|tar|tar\.gz)$/i.test(file)) return { type: 'archive', url };
  const [, repository = url, subdirectory] = /^(.*?[^:/])\/\/(.*)$/s.exec(url) ?? /^(.*?\.git)\/(.*)$/s.exec(url) ?? [];
  return { type: 'git', url: repository, path: subdirectory, ref };
}

const REDACTED = '***';

/** Returns `source` as the store records it, with `***` for each credential in the userinfo or the query. */
export function redactSource(source: Source): Source {
  if (!('url' in source)) return source;
  const redactParameter = (pair: string): string =>
    findCredentials(pair).length > 0 ? pair.replace(/=.*/s, `=${REDACTED}`) : pair;
  const url = source.url
    // A short user name without a password selects an account. A long one is a token.
    .replace(/^(https?:\/\/)(?![\w.-]{1,15}@)[^/]+@/i, `$1${REDACTED}@`)
    .replace(/\?.*/s, (query) => query.replace(/[^?&]+/g, redactParameter));
  return { ...source, url };
}

/** Removes the redacted userinfo from a recorded source, since a git credential helper may supply it. */
export function stripRedactedCredentials<Kind extends Source>(source: Kind): Kind | undefined {
  return 'url' in source && source.url.includes(REDACTED)
    ? { ...source, url: source.url.replace(`${REDACTED}@`, '') }
    : undefined;
}

/** Formats `source` in command-line syntax, with credentials redacted. */
export function describeSource(source: Source): string {
  const formatSuffix = (separator: string, value?: string): string => (value ? separator + value : '');
  switch (source.type) {
    case 'local':
    case 'directory':
      return redactUrls(source.path);
    case 'github':
      return source.repo + formatSuffix('/', source.path) + formatSuffix('#', source.sha ?? source.ref);
    case 'git':
      return redactUrls(source.url) + formatSuffix('//', source.path) + formatSuffix('#', source.sha ?? source.ref);
    case 'npm':
      return `npm:${source.package}${formatSuffix('@', source.version)}`;
    case 'archive':
    case 'catalogue':
      return redactUrls(source.url);
    case 'settings':
      return 'settings';
    case 'marketplace':
      return `${source.plugin}@${source.name}`;
    case 'installed':
      return `installed in ${source.host}`;
    case 'other':
      return redactUrls(JSON.stringify(source.value));
  }
}

export const getSourceLocation = (source: Source): SourceLocation => createFileLocation(describeSource(source));

export function createInvalidSourceError(source: Source, reason: string): Refusal {
  return new Refusal(remoteInvalid(getSourceLocation(source), { reason }));
}

/** Returns whether two sources have the same origin, ignoring version and URL syntax. */
export function isSameOrigin(a: Source, b: Source): boolean {
  return getSourceOrigin(a) === getSourceOrigin(b);
}

function getSourceOrigin(source: Source): string {
  if (source.type === 'npm') return `npm:${source.package}`;
  if (source.type !== 'git' && source.type !== 'github') return describeSource(source);
  const address = source.type === 'git' ? source.url : `https://github.com/${source.repo}`;
  const repository = address.replace(/^(?:\w+:\/\/(?:[^/]*@)?|[\w.-]+@([\w.-]+):\/?)/, (_, host?: string) =>
    host ? `${host}/` : '',
  );
  return `${repository.replace(/(?:\.git)?\/?$/, '')}//${normalizeTreePath(source.path ?? '.')}`;
}

/** The source for one member of an `enabledPlugins` setting. Undefined if it is disabled, or is plugport's own install. */
export function parseEnabledPlugin(id: string, flag: unknown): SourceOf<'marketplace'> | undefined {
  const [, plugin, name] = /^(.+)@([^@]+)$/s.exec(id) ?? [];
  // A list holds the versions that are allowed.
  const isEnabled = flag === true || Array.isArray(flag);
  if (!isEnabled || !plugin || !name || /^plugport(?:-[\da-f]{8})?$/.test(name)) return undefined;
  return { type: 'marketplace', name, plugin };
}
