// A guard whose credential is missing fails with an ordinary error, and hosts then allow the call.
import { guardRequiresCredential } from '../../diagnostics/codes/credentials.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS, DEFAULT_DIALECT } from '../../formats/registry.ts';
import { isGuard, listAllHooks, listRunnableComponents } from '../../ir/inventory.ts';
import { toUpperSnakeCase } from '../../ir/options.ts';
import { createLiteral } from '../../ir/segments.ts';
import type { Hook, Plugin } from '../../ir/types.ts';
import { listEntryPoints } from '../file-references/entry-points.ts';
import { getHandlerText } from '../packaging/file-mentions.ts';
import { escapeRegex } from '../packaging/rewrite-text.ts';
import { readScriptText } from './replace-in-files.ts';
import { createUsedFileFinder } from './used-files.ts';

/** Returns a function that lists those of `names` that are in the command of a hook or in a script that it uses. */
function createNameFinder(plugin: Plugin, names: string[]): (hook: Hook) => Set<string> {
  const pattern = new RegExp(String.raw`\b(?:${names.map(escapeRegex).join('|')})\b`, 'g');
  const namesByScript = new Map<string, string[]>();
  for (const file of plugin.files) {
    const matches = readScriptText(file).match(pattern);
    if (matches) namesByScript.set(file.path, matches);
  }
  const findUsedFiles = createUsedFileFinder(plugin, [...namesByScript.keys()]);
  const entryPoints = Map.groupBy(listEntryPoints(plugin), ({ hook }) => hook);
  return (hook) => {
    const scripts = (entryPoints.get(hook) ?? []).flatMap(findUsedFiles);
    const inScripts = scripts.flatMap((script) => namesByScript.get(script) ?? []);
    return new Set([...inScripts, ...(getHandlerText(hook).match(pattern) ?? [])]);
  };
}

function listOptionVariables({ protocol }: Hook, key: string): string[] {
  return HOSTS[protocol].protocol.optionPrefixes.map((prefix) => prefix + toUpperSnakeCase(key));
}

/** Adds a hook before each guard that reads one of `variables` or `optionKeys`. It blocks while that has no value. */
export function addCredentialChecks(
  plugin: Plugin,
  { variables, optionKeys }: { variables: readonly string[]; optionKeys: readonly string[] },
  diagnostics: Diagnostic[],
): void {
  const guards = listAllHooks(plugin).filter(isGuard);
  const optionNames = guards.flatMap((guard) => optionKeys.flatMap((key) => listOptionVariables(guard, key)));
  const allNames = [...new Set([...variables, ...optionNames])];
  if (guards.length === 0 || allNames.length === 0) return;
  const findNames = createNameFinder(plugin, allNames);
  const createChecks = (hook: Hook): Hook[] => {
    const command = getHandlerText(hook);
    const usedNames = findNames(hook);
    const isUsed = (name: string): boolean => usedNames.has(name);
    const optionVariables = optionKeys.flatMap((key) => {
      const names = listOptionVariables(hook, key);
      return command.includes(`user_config.${key}}`) || names.some(isUsed) ? names.slice(0, 1) : [];
    });
    return [...variables.filter(isUsed), ...optionVariables].map((variable) => {
      diagnostics.push(guardRequiresCredential(hook.place, { variable }));
      return createCheck(hook, variable);
    });
  };
  for (const owner of [plugin, ...listRunnableComponents(plugin)])
    owner.hooks = owner.hooks.flatMap((hook) => (isGuard(hook) ? [...createChecks(hook), hook] : hook));
}

function createCheck({ protocol, matcher, condition, handler, place }: Hook, variable: string): Hook {
  const message = `A guard needs the credential ${variable}, which is not set. The user must set it and restart.`;
  return {
    event: 'PreToolUse',
    // The protocol of plugin modules has no command hooks.
    protocol: handler.type === 'module' ? DEFAULT_DIALECT.format : protocol,
    matcher: handler.type === 'module' ? { type: 'any' } : matcher,
    ...(condition && { condition }),
    handler: { type: 'shell', command: createLiteral(`[ -n "$${variable}" ] || { echo '${message}' >&2; exit 2; }`) },
    place,
    places: {},
    extras: [],
  };
}
