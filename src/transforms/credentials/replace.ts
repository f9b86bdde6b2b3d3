import { joinPath } from '../../files/paths.ts';
import {
  credentialReplaced,
  credentialDefaultRemoved,
  credentialNotReplaceable,
  credentialInText,
  hookNeedsShell,
  credentialFieldLeftOut,
} from '../../diagnostics/codes/credentials.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { listAllHooks, listInventory } from '../../ir/inventory.ts';
import { isObject } from '../../ir/json.ts';
import { getOptionEnvName } from '../../ir/options.ts';
import { createLiteral, getRawText } from '../../ir/segments.ts';
import { scanShell, quoteShellExpansion, type Quoting } from '../../syntax/shell/scanner.ts';
import type { Json, SourceLocation, Plugin, Segment, Template } from '../../ir/types.ts';
import {
  getSearchableText,
  rewriteTexts,
  spliceSegments,
  spliceText,
  type TextEdit,
  type TextContext,
} from '../packaging/rewrite-text.ts';
import { registerFileCredentials, replaceFileCredentials, type FileContext } from './replace-in-files.ts';
import { findCredentials, findCredentialValues, PROSE_KEY } from './find.ts';
import { addCredentialChecks } from './guard-checks.ts';
import { findDefaultCredential } from './scan-config.ts';
import { convertToShellHandler } from './shell-handler.ts';
import { CredentialVariables } from './variables.ts';

export interface CredentialOptions {
  /** Literal credentials to copy unchanged, each by the variable that would replace it, or `all`. */
  keepCredentials?: readonly string[];
}

/**
 * Replaces, in place, each literal credential of `plugin` with an environment variable or a sensitive option, and
 * returns the variables. `origins` maps its files to their source paths, if those are not under `plugin.root`.
 */
export function replaceCredentials(
  plugin: Plugin,
  diagnostics: Diagnostic[],
  { keepCredentials, origins }: CredentialOptions & { origins?: ReadonlyMap<string, string> },
): string[] {
  const variables = new CredentialVariables(plugin, diagnostics, keepCredentials);
  const getOrigin = (path: string): string => origins?.get(path) ?? joinPath(plugin.root, path);
  const context: FileContext = { plugin, variables, diagnostics, getOrigin };
  const optionKeys = removeOptionDefaults(context);
  replaceInTemplates(context);
  replaceInRawValues(context);
  omitCredentialFields(context);
  registerFileCredentials(context);
  if (variables.byValue.size === 0) return [];
  replaceCopies(context);
  replaceFileCredentials(context);
  for (const hook of listAllHooks(plugin)) {
    const shell = convertToShellHandler(hook.handler);
    if (shell) diagnostics.push(hookNeedsShell(hook.place, { isHttp: hook.handler.type === 'http' }));
    hook.handler = shell ?? hook.handler;
  }
  const required = variables.listRequiredVariables();
  addCredentialChecks(plugin, { variables: required, optionKeys }, diagnostics);
  return required;
}

/** Returns the keys of the options that lost their default. */
function removeOptionDefaults({ plugin, variables, diagnostics }: FileContext): string[] {
  return plugin.options.flatMap((option) => {
    const credential = findDefaultCredential(option);
    const value = credential && typeof option.default === 'string' ? option.default : credential;
    const variable = getOptionEnvName(plugin.name, option.key);
    const place = option.places.default ?? option.place;
    if (value === undefined || !variables.registerValue(value, variable, place)) return [];
    delete option.default;
    Object.assign(option, { sensitive: true, required: true });
    diagnostics.push(credentialDefaultRemoved(place, { key: option.key, variable }));
    return option.key;
  });
}

function createReference(variable: string, { format }: Plugin): Template {
  const spelling = HOSTS[format].dialect.formatEnvReference?.(variable) ?? `\${${variable}}`;
  return [{ type: 'env', name: variable, spelling }];
}

function createShellReference(variable: string, quoting: Quoting | undefined, { hook, place }: TextContext): Template {
  if (hook?.handler.type !== 'shell' || hook.handler.shell !== 'powershell')
    return createLiteral(quoteShellExpansion(`\${${variable}}`, quoting ?? 'none'));
  if (quoting === 'single') throw new Refusal(credentialNotReplaceable(place, { variable }));
  return createLiteral(`\${env:${variable}}`);
}

/** `name` is the variable, header or flag whose value is `segments`. */
function createEdits(
  segments: readonly Segment[],
  name: string | undefined,
  site: TextContext,
  context: FileContext,
): TextEdit[] {
  const { plugin, variables, diagnostics } = context;
  const text = getSearchableText(segments);
  const credentials = findCredentials(text, name);
  if (credentials.length === 0) return [];
  const isLiteral = createLiteralTest(segments);
  const quoting = site.kind === 'shell' ? scanShell(text).quoting : [];
  const isStandalone = plugin.layout === 'standalone';
  let previousEnd = 0;
  return credentials.flatMap(({ start, end, label = 'token' }): TextEdit[] => {
    const value = text.slice(start, end);
    // An argument may be a script, as after `sh -c`.
    const isScript = site.kind === 'word' && site.field === 'args' && /\$[({]|\$[A-Z_]{3}|`/.test(value);
    const isComputed = isScript || (site.kind === 'shell' && quoting[start] !== 'single' && /[$`]/.test(value));
    // The commands of prompts are full of flags such as `--key`, so there a name is not enough.
    const isAmbiguous = site.field === 'prompt' && !/^(?=.*\d)[^/]{16}/.test(value);
    if (start < previousEnd || isComputed || isAmbiguous || !isLiteral(start) || !isLiteral(end - 1)) return [];
    const isOwnName = isStandalone && site.field === 'env' && label === site.key;
    const owner = site.hook ? (isStandalone ? plugin.name : 'hook') : site.owner;
    const baseName = isOwnName ? label : `${owner}_${label.replace(/^authorization$/i, 'token')}`;
    const variable = variables.assignVariable(value, baseName, site.place);
    if (!variable) return [];
    previousEnd = end;
    diagnostics.push(credentialReplaced(site.place, { variable }));
    if (site.hook?.handler.type === 'http') site.hook.handler.allowedEnv.push(variable);
    const replacement =
      site.kind === 'shell' ? createShellReference(variable, quoting[start], site) : createReference(variable, plugin);
    return [{ start, end, replacement }];
  });
}

function createLiteralTest(segments: readonly Segment[]): (offset: number) => boolean {
  const mask = segments
    .map((segment) => (segment.type === 'text' ? 't' : '_').repeat(getRawText([segment]).length))
    .join('');
  return (offset) => mask[offset] === 't';
}

function replaceInTemplates(context: FileContext): void {
  const { plugin, variables, diagnostics } = context;
  rewriteTexts(plugin, (segments, site) => {
    if (site.field === 'prompt' && site.kind !== 'shell') return segments;
    const name = site.field === 'args' ? /^--?([\w-]+)$/.exec(site.key ?? '')?.[1] : site.key;
    const withoutFallbacks = segments.flatMap((segment): (typeof segment | Template[number])[] => {
      if (segment.type !== 'env' || !segment.fallback) return [segment];
      const { name: variable, fallback } = segment;
      const hasCredential = [variable, name]
        .flatMap((key) => findCredentialValues(fallback, key))
        .some((candidate) => variables.isCredential(candidate));
      if (!hasCredential || !variables.registerValue(fallback, variable, site.place)) return [segment];
      diagnostics.push(credentialReplaced(site.place, { variable }));
      return createReference(variable, plugin);
    });
    return spliceSegments(withoutFallbacks, createEdits(withoutFallbacks, name, site, context));
  });
}

/** Replaces credentials in the JSON that the IR does not model: extra server fields, OAuth settings, unread entries. */
function replaceInRawValues(context: FileContext): void {
  const { plugin } = context;
  const replaceValue = (value: Json, key: string, owner: { name: string; place: SourceLocation }): Json => {
    if (typeof value === 'string' && !PROSE_KEY.test(key)) {
      const kind = key === 'headersHelper' ? 'shell' : 'word';
      const site: TextContext = { kind, field: 'args', owner: owner.name, place: owner.place };
      return spliceText(value, createEdits(createLiteral(value), key, site, context));
    }
    if (Array.isArray(value)) {
      const getFlag = (item: Json | undefined): string =>
        typeof item === 'string' && /^--[\w-]+$/.test(item) ? item : key;
      return value.map((item, index) => replaceValue(item, getFlag(value[index - 1]), owner));
    }
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, replaceValue(item, name, owner)]));
  };
  for (const server of [...plugin.mcpServers, ...plugin.lspServers]) {
    for (const extra of server.extras) extra.value = replaceValue(extra.value, extra.key, server);
    const oauth = ('transport' in server && server.transport.type !== 'stdio' && server.transport.oauth) || {};
    for (const [key, value] of Object.entries(oauth)) oauth[key] = replaceValue(value, key, server);
  }
  for (const server of plugin.lspServers)
    server.initializationOptions &&= replaceValue(server.initializationOptions, '', server);
  // Standalone configuration omits its unread entries.
  for (const component of plugin.layout === 'plugin' ? plugin.opaque : [])
    component.value &&= replaceValue(component.value, '', component);
}

/** Frontmatter cannot read a variable, so a field with a credential is omitted. */
function omitCredentialFields({ plugin, variables, diagnostics }: FileContext): void {
  for (const component of [...plugin.agents, ...plugin.commands]) {
    component.extras = component.extras.filter(({ key, value, place }) => {
      // These two fields of a standalone agent are not migrated, and have their own diagnostics.
      if (plugin.layout === 'standalone' && (key === 'mcpServers' || key === 'hooks')) return true;
      // Permission rules have patterns for keys, and omitting them would widen the agent's permissions.
      const isRules = /^(?:permissions?|tools|hooks)$/.test(key);
      const credentials = findCredentialValues(value, key).filter(
        (credential) => variables.assignVariable(credential, `${component.name}_${key}`, place) !== undefined,
      );
      if (credentials.length === 0 || isRules) return true;
      diagnostics.push(credentialFieldLeftOut(place, { field: key }));
      return false;
    });
  }
}

/** Replaces the other occurrences of the registered values in the IR. */
function replaceCopies({ plugin, variables, diagnostics }: FileContext): void {
  const pattern = variables.createCopyPattern('utf8');
  if (!pattern) return;
  const getVariable = (value: string): string => variables.byValue.get(value) ?? '';
  rewriteTexts(plugin, (segments, site) => {
    const text = getSearchableText(segments);
    const matches = [...text.matchAll(pattern)];
    const quoting = site.kind === 'shell' && matches.length > 0 ? scanShell(text).quoting : [];
    const edits = matches.map(({ 0: value, index: start }): TextEdit => {
      const variable = getVariable(value);
      const range = { start, end: start + value.length };
      const isProse = site.kind === 'prose' || site.kind === 'include';
      diagnostics.push((isProse ? credentialInText : credentialReplaced)(site.place, { variable }));
      if (isProse) return { ...range, replacement: createLiteral(`$${variable}`) };
      if (site.hook?.handler.type === 'http') site.hook.handler.allowedEnv.push(variable);
      const replacement =
        site.kind === 'word' ? createReference(variable, plugin) : createShellReference(variable, quoting[start], site);
      return { ...range, replacement };
    });
    return spliceSegments(segments, edits);
  });
  const replaceInObject = (container: object, place: SourceLocation): void => {
    for (const [key, value] of Object.entries(container) as [string, unknown][]) {
      if (typeof value === 'object' && value !== null) replaceInObject(value, place);
      else if (typeof value === 'string' && key !== 'name' && key !== 'path' && value.search(pattern) >= 0) {
        const replaced = value.replace(pattern, (credential) => {
          diagnostics.push(credentialInText(place, { variable: getVariable(credential) }));
          return `$${getVariable(credential)}`;
        });
        Object.assign(container, { [key]: replaced });
      }
    }
  };
  // Descriptions, tool rules and fields that the IR does not model.
  for (const { component, place } of [
    { part: plugin.manifest, place: plugin.manifest.place },
    ...listInventory(plugin),
  ])
    if (typeof component === 'object') replaceInObject(component, place);
}
