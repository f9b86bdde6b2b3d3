// The credential detector. Replacement, validation and redaction all use it.

/** The range of a literal credential in a text. `label` is the name that it is assigned to, if any. */
export interface Credential {
  start: number;
  end: number;
  label?: string;
}

const SECRET_NAME =
  /token(?!s|iz)|secret|pass(?:word|wd|phrase)|api_?key|credential|cookie|bearer|(?:^|_)(?:key|pass|pwd|pat|auth|authorization|dsn|sig|signature)$/;
const NON_SECRET_NAME =
  /(?:^|_)(?:file|path|dir|url|uri|endpoint|host|type|mode|name|limit|ttl|expiry|header|env|var|count|budget|size|length|timeout|store|provider|backend|source|method|scheme|strategy|format|prefix|domain|region|issuer|audience|scopes?)$|^(?:old)?pwd$|(?:^|_)(?:no|public|sort|project|cache|partition|primary)_/;
/** A name that also selects a setting, as in `--auth oauth`. Its value is a credential only if it is not a word. */
const AMBIGUOUS_NAME = /^_*(?:key|auth)$/;
const NON_SECRET_VALUE =
  /^(?:true|false|yes|no|none|null|allow|ask|deny|\d{1,3})$|^(?:-|\.{0,2}\/[\w.]+\/|\.\/|~\/|\$[({]|\$[A-Z_]\w*$|\{(?:env|file):|%\w+%$)/i;
/** Each issuer's prefix, and the rest of its tokens. Here and below, `x{8}x*` replaces `x{8,}`, which can overflow the stack. */
const ISSUED_TOKENS: [prefix: RegExp, rest: RegExp][] = [
  [/[spr]k[-_]/, /(?=[\w-]{0,80}\d)[\w-]{16}[\w-]*/],
  [/(?:gh[pousr]|github_pat|ntn|hf|lin_api|sbp)_/, /\w{16}\w*/],
  [/(?:xox[abprs]|glpat)-/, /[\w-]{10}[\w-]*/],
  [/AKI/, /A[A-Z0-9]{16}/],
  [/AI/, /za[\w-]{30}[\w-]*/],
  [/eyJ/, /[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*/],
];
/** Starts at the last character of a prefix, and captures the prefix. V8 scans five times as fast for a rare character. */
const PREFIXED_TOKEN = new RegExp(
  `[-_IJ](?:${ISSUED_TOKENS.map(([prefix, rest]) => String.raw`(?<=\b(${prefix.source}))${rest.source}`).join('|')})`,
  'g',
);
/** Prefixes that identifiers have too, as in `pk_orders_2024_customer` and `hf_hub_download_retries`. */
const AMBIGUOUS_PREFIX = /^(?:[spr]k|hf|ntn)[-_]/;
/** The operator and the value of an assignment in code or data, or the password of a URL. */
const ASSIGNED_VALUE = /[:=][ \t]{0,8}["'`]?(?:(?:Bearer|Basic|Token) )?([\w+.-]{20}[\w+.-]*={0,2})(?![\w+.(/-])/dg;
/** The default in `${NAME:-default}`. */
const VARIABLE_DEFAULT = /\$\{(\w+):-([^{}]+)\}/g;
export const VARIABLE = /\$\{|\{(?:env|file):|^\$\w+$/;
const PLACEHOLDER = /^[<[]|your|example|sample|dummy|changeme|placeholder|xxx|\*\*\*/i;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*_[A-Z\d_]+$/;
/** A shell word that continues in other quotes, as `'TOKEN='"$TOKEN"` does in a launcher. */
const QUOTED_VARIABLE = /^\\?"\$[\w(]/;
export const PROSE_KEY = /^(?:description|title|statusMessage|prompt|sha\d*|\$schema)$/;
const URL_IN_TEXT = /(?<![\w+.-])[a-z][\w+.-]{0,30}:\/\/[^\s"'`]+/gi;
const SCHEME = String.raw`(?:(?:Bearer|Basic|Token|Bot|ApiKey) +)?`;
const SHELL_VALUE = /"([^"]+)"|'([^']+)'|([^\s"';&|]+)/dy;
/** A value inside another, as in `token=$A,password=b`. */
const LISTED_VALUE = /"([^"]+)"|'([^']+)'|([^\s"';&|,]+)/dy;
const HEADER_VALUE = new RegExp(String.raw`${SCHEME}([^\s"'\\]+)(?=["'\\]|$)`, 'diy');
/** `NAME=value`, `--name value`, and `Name: value` as in a header or in JSON. */
const LABELLED_PATTERNS: [label: RegExp, value: RegExp][] = [
  [/(?<![\w-])([\w-]{1,80})=/g, SHELL_VALUE],
  [/(?<![\w-])--([\w-]{1,80}) +/g, SHELL_VALUE],
  [/(?<=^|["'])([\w-]{1,80})\\?["']?: *\\?["']?/g, HEADER_VALUE],
];

/** Programs that take a password under a flag that does not name it. */
const PROGRAM_PATTERNS: [program: RegExp, password: RegExp][] = [
  [/\bcurl\b/, /\s(?:-u ?|--(?:proxy-)?user )["']?[^\s:"']{0,200}:([^\s"';&|]+)/dg],
  [/(?:^|[\s/])(?:mysql|mysqldump|mysqladmin|mariadb) /, /\s-p["']?([^\s"';&|]+)/dg],
  // A later `-p` is the port of the program that it runs.
  [/\bsshpass /, /\bsshpass +(?:-v +)?-p *(?:"([^"]+)"|'([^']+)'|([^\s"';&|]+))/dg],
];

export function toSnakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^a-z0-9]+/gi, '_')
    .toLowerCase();
}

export function isCredentialName(name: string): boolean {
  const normalized = toSnakeCase(name);
  return SECRET_NAME.test(normalized) && !NON_SECRET_NAME.test(normalized);
}

/** Whether `text` is a UUID or has a long run of mixed letters and digits. Commit and image hashes are public. */
function isRandomToken(text: string): boolean {
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return true;
  const runs = /^[\w+=.-]+$/.test(text) ? (text.match(/[A-Za-z\d]{20}[A-Za-z\d]*/g) ?? []) : [];
  return runs.some((run) => /\d\D+\d/.test(run));
}

/** Whether a candidate is a real value, and not a placeholder, a variable or a short word. */
export function isLikelyCredential(value: string): boolean {
  return (
    value.length >= 6 && ![VARIABLE, VARIABLE_NAME, QUOTED_VARIABLE, PLACEHOLDER].some((pattern) => pattern.test(value))
  );
}

function findPrefixedTokens(text: string): Credential[] {
  const isRandomRun = (run: string): boolean => /\d|[a-z][A-Z]/.test(run);
  return [...text.matchAll(PREFIXED_TOKEN)].flatMap((match) => {
    const [suffix, ...prefixes] = match;
    const [start, end] = [match.index + 1 - prefixes.join('').length, match.index + suffix.length];
    const token = text.slice(start, end);
    if (text[start - 1] === '-' && text[start - 2] !== ':') return [];
    const isToken = !AMBIGUOUS_PREFIX.test(token) || token.match(/[A-Za-z\d]{12}[A-Za-z\d]*/g)?.some(isRandomRun);
    return isToken ? { start, end } : [];
  });
}

/**
 * The credentials in a script, a data file or prose, in order. A name is not enough there: the value must have an
 * issuer's prefix or, unless `isProse`, be random and assigned to a credential name.
 */
export function findFileCredentials(text: string, isProse: boolean): Credential[] {
  const credentials = findPrefixedTokens(text);
  for (const { 1: value = '', index, indices } of isProse ? [] : text.matchAll(ASSIGNED_VALUE)) {
    const [start, end] = indices?.[1] ?? [0, 0];
    if (!isRandomToken(value)) continue;
    const before = text.slice(Math.max(0, index - 80), index);
    const label =
      /:\/\/[^\s/:]*$/.test(before) && text[end] === '@' ? 'password' : /([\w-]+)["'\]\s]*$/.exec(before)?.[1];
    if (label && isCredentialName(label) && !AMBIGUOUS_NAME.test(toSnakeCase(label)))
      credentials.push({ start, end, label });
  }
  return removeOverlaps(
    sortCredentials(credentials).filter(({ start, end }) => isLikelyCredential(text.slice(start, end))),
  );
}

function sortCredentials(credentials: Credential[]): Credential[] {
  return credentials.sort((a, b) => a.start - b.start || b.end - a.end || Number(!a.label) - Number(!b.label));
}

/** Keeps the first of each overlapping group in the sorted `credentials`. */
export function removeOverlaps(credentials: readonly Credential[]): Credential[] {
  let previousEnd = 0;
  return credentials.filter(({ start, end }) => {
    if (start < previousEnd) return false;
    previousEnd = end;
    return true;
  });
}

/** The credential values in parsed configuration. `key` is the property whose value is `value`. */
export function findCredentialValues(value: unknown, key?: string): string[] {
  if (typeof value === 'string') return findCredentials(value, key).map(({ start, end }) => value.slice(start, end));
  if (Array.isArray(value)) return value.flatMap((item) => findCredentialValues(item, key));
  return Object.entries(value ?? {}).flatMap(([innerKey, item]) =>
    PROSE_KEY.test(innerKey) ? [] : findCredentialValues(item, innerKey),
  );
}

/** The credentials in a text, in order. `name` is that of the variable, header or flag whose whole value it is. */
export function findCredentials(text: string, name?: string): Credential[] {
  const credentials: Credential[] = [];
  const addCredential = (start: number, end: number, label?: string): void => {
    const value = text.slice(start, end);
    const isSetting =
      label !== undefined && AMBIGUOUS_NAME.test(toSnakeCase(label)) && /^[a-z][a-z_.-]{0,23}2?$/.test(value);
    if (value && !NON_SECRET_VALUE.test(value) && !isSetting) credentials.push({ start, end, label });
  };
  if (name !== undefined) {
    const scheme = new RegExp(`^${SCHEME}`, 'i').exec(text)?.[0].length ?? 0;
    const isRandom = isRandomToken(text) && !/(?:^|_)(?:id|sha|commit|rev|ref|hash)$/.test(toSnakeCase(name));
    if (isCredentialName(name) || isRandom || /^(?:Bearer|Basic) \S+$/.test(text))
      addCredential(scheme, text.length, name);
  }
  for (const { 0: url, index } of text.matchAll(URL_IN_TEXT)) {
    const { password, user } =
      /^[^/]*\/\/(?:[^/:]*:(?<password>[^/]+)|(?<user>[^/:]{16}[^/:]*))@/d.exec(url)?.indices?.groups ?? {};
    const [start, end] = password ?? user ?? [0, 0];
    addCredential(index + start, index + end, password ? 'password' : 'token');
    for (const { 0: segment, index: segmentIndex } of url.matchAll(/(?<=[^/]\/|=)[^/?&#=]+/g)) {
      if (isRandomToken(segment) && !/^[\da-f]{40}$|\.git\b/.test(segment))
        addCredential(index + segmentIndex, index + segmentIndex + segment.length);
    }
  }
  for (const [labels, value] of LABELLED_PATTERNS) {
    // Unquoted values nest at most two deep, or a long run of labels would be searched once for each.
    let [outerEnd, innerEnd] = [0, 0];
    for (const { 0: rawLabel, 1: label = '', index } of text.matchAll(labels)) {
      if (index < innerEnd || !isCredentialName(label)) continue;
      const isInner = index < outerEnd;
      const pattern = isInner ? LISTED_VALUE : value;
      const start = (pattern.lastIndex = index + rawLabel.length);
      const range = pattern.exec(text)?.indices?.findLast(Boolean);
      if (!range) continue;
      addCredential(...range, label);
      if (isInner) innerEnd = range[1];
      else if (range[0] === start) outerEnd = range[1];
    }
  }
  for (const [, password] of PROGRAM_PATTERNS.filter(([program]) => program.test(text))) {
    for (const { indices } of text.matchAll(password)) {
      const range = indices?.findLast(Boolean);
      if (range) addCredential(...range, 'password');
    }
  }
  for (const { 0: expansion, 1: variable, 2: fallback = '', index } of text.matchAll(VARIABLE_DEFAULT)) {
    const offset = index + expansion.length - fallback.length - 1;
    for (const { start, end, label } of findCredentials(fallback, variable))
      addCredential(offset + start, offset + end, label);
  }
  for (const { start, end } of findPrefixedTokens(text)) addCredential(start, end);
  return sortCredentials(credentials);
}

/** Masks credentials in a command or URL for reports. Only plain tokens are masked, so masking cannot hide code. */
export function maskCredentials(text: string): string {
  let [masked, offset] = ['', 0];
  for (const { start, end } of findCredentials(text)) {
    if (start < offset || !/^\w[\w+/=%.~-]{7}[\w+/=%.~-]*$/.test(text.slice(start, end))) continue;
    [masked, offset] = [`${masked}${text.slice(offset, start)}***`, end];
  }
  return masked + text.slice(offset);
}
