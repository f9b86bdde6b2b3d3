import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { DataNode } from '../../syntax/data-node.ts';
import type { Dialect } from '../../formats/dialect.ts';
import { hookTypeUnknown } from '../../diagnostics/codes/reading.ts';
import * as codes from '../../diagnostics/codes/validation.ts';
import { variableUnquoted } from '../../diagnostics/codes/validation-scripts.ts';
import {
  hookEventUnknown,
  hooksDisabled,
  matcherInvalid,
  matcherDead,
  timeoutUnit,
} from '../../diagnostics/codes/validation-hooks.ts';
import { toolUnknown } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { formatEventName } from '../../formats/event-names.ts';
import { getRawText } from '../../ir/segments.ts';
import { interpolateShell, scanShell } from '../../syntax/shell/scanner.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { Hook, SourceLocation } from '../../ir/types.ts';
import { walkObjects, getFieldLocation, type LintContext } from '../lint-context.ts';
import { suggestToolName, listToolNames } from './tools.ts';

/** Matches `Bash(git *)`, but not a group that could continue a name, as in `Notebook(.*)` or `Task(Get|List)`. */
const PERMISSION_RULE = /^(\w+)\((?![?|[\\A-Z]|\.[*+]\))(.+)\)$/;

export function* checkHooks(context: LintContext): Generator<Diagnostic> {
  const { dialect, host, checks } = context;
  for (const hook of context.nativeHooks) {
    if (!dialect.events.includes(hook.event)) {
      const hostEvents = dialect.events.map((event) => formatEventName(event, dialect));
      const suggestion = findClosestName(hook.event, hostEvents);
      if (suggestion || !checks.allowsUnknownEvents)
        yield hookEventUnknown(getFieldLocation(hook, 'event'), { event: hook.event, host, suggestion });
    }
    const { failureEvent, marksFailures } = HOSTS[hook.protocol].protocol;
    if (getEventTraits(hook.event).hasError && marksFailures && failureEvent !== hook.event) {
      const alternative = `Use ${failureEvent}, which fires after a failure too, and test \`tool_response.is_error\`.`;
      yield codes.fieldIgnored(getFieldLocation(hook, 'event'), { field: hook.event, host, alternative });
    }
    yield* checkMatcher(hook, context);
    yield* checkTimeout(hook, context);
    yield* checkQuoting(hook, context);
    yield* checkUnclosedQuote(hook, context);
    yield* checkCondition(hook, context);
  }
  yield* checkUnknownHandlers(context);
}

function* checkMatcher(hook: Hook, context: LintContext): Generator<Diagnostic> {
  const { event, matcher } = hook;
  const place = getFieldLocation(hook, 'matcher');
  if (matcher.type === 'any') return;
  const { isToolEvent: isTool, startsTurn, endsTurn, matchedField, matchedValues } = getEventTraits(event);
  if (startsTurn || endsTurn) {
    const alternative = `${event} hooks fire every time; filter inside the handler.`;
    return yield codes.fieldIgnored(place, { field: 'matcher', host: context.host, alternative });
  }
  if (!isTool && !matchedField) return;
  const cause = matcher.type === 'regex' && getRegexError(matcher.source);
  if (cause) return yield matcherInvalid(place, { cause });

  const aliases = Object.values(HOSTS[hook.protocol].protocol.matcherAliases).flat();
  const known = isTool ? listToolNames(context, aliases) : matchedValues;
  if (!known) return;
  const args = { subject: isTool ? `tool of ${context.host}` : `${matchedField} of ${event}` };
  const suggestName = (name: string): string | undefined =>
    isTool ? suggestToolName(name, known, context) : findClosestName(name, known);
  const reportDeadMatcher = (text: string, suggestion = suggestName(text)): Diagnostic =>
    matcherDead(place, { ...args, matcher: text, suggestion });

  const source = matcher.type === 'regex' ? matcher.source : '';
  const [, tool, pattern = ''] = PERMISSION_RULE.exec(source) ?? [];
  if (tool && (known.includes(tool) || /[\s:]/.test(pattern))) return yield reportDeadMatcher(source, tool);
  if (cannotMatchToolName(source)) return yield reportDeadMatcher(source);
  // Only literal alternatives are checked, so that no regular expression from a plugin is executed.
  const alternatives = source.replace(/^\((.*)\)$/, '$1');
  const names =
    matcher.type === 'names' ? matcher.names : /^[\w\s,|-]+$/.test(alternatives) ? alternatives.split('|') : [];
  const isKnownName = (name: string): boolean =>
    matcher.type === 'names' ? known.includes(name) : known.some((candidate) => candidate.includes(name));
  const unmatched = names.filter((name) => !isKnownName(name));
  for (const name of unmatched) {
    if (isTool && name.startsWith('mcp__')) {
      const suggestion =
        suggestName(name) ?? (matcher.type === 'names' && !/^mcp__.+__./.test(name) ? `${name}__.*` : undefined);
      if (suggestion) yield reportDeadMatcher(name, suggestion);
    } else if (unmatched.length === names.length || suggestName(name)) {
      // Next to a valid name, a name from another host or an older release is harmless.
      yield reportDeadMatcher(name);
    }
  }
  if (names.length === 0 && source.startsWith('mcp__') && suggestName(source)) yield reportDeadMatcher(source);
}

/** True if the expression targets a file name or the call's input, as `.*\.py$` and `tool == "Bash"` do. */
function cannotMatchToolName(source: string): boolean {
  const required = source.replace(/(?<!\\)\([^()]*\)/g, '_');
  return !/[|([]|mcp__/.test(required) && /(?:\\\.|[/="])(?![?*{])/.test(required);
}

function checkCondition(hook: Hook, context: LintContext): Diagnostic[] {
  const { tool } = hook.condition ?? {};
  const known = tool?.type === 'other' && listToolNames(context, []);
  if (!known || known.includes(tool.name) || !/^\w+$/.test(tool.name)) return [];
  const args = { name: tool.name, host: context.host, suggestion: findClosestName(tool.name, known) };
  return [toolUnknown(getFieldLocation(hook, 'condition'), args)];
}

function getRegexError(source: string): string | undefined {
  try {
    RegExp(source);
    return undefined;
  } catch (error) {
    return String(error).split(': ').at(-1)?.toLowerCase();
  }
}

function* checkTimeout(hook: Hook, { dialect, rawFiles }: LintContext): Generator<Diagnostic> {
  const { timeoutMs } = hook;
  if (timeoutMs === undefined) return;
  const inMilliseconds =
    dialect.layout?.hooks.timeoutUnitMs === 1 || rawFiles.getObjectAt(hook.place)?.members?.has('timeoutMs');
  const place = getFieldLocation(hook, 'timeoutMs');
  if (inMilliseconds && timeoutMs <= 120) {
    yield timeoutUnit(place, { value: timeoutMs, unit: 'milliseconds', suggestion: timeoutMs * 1000 });
  } else if (!inMilliseconds && timeoutMs >= 1e6 && timeoutMs % 500_000 === 0) {
    // 1800 and 3600 are likely seconds; 5000 and 30000 are not.
    yield timeoutUnit(place, { value: timeoutMs / 1000, unit: 'seconds', suggestion: timeoutMs / 1e6 });
  }
}

function checkQuoting(hook: Hook, { host }: LintContext): Diagnostic[] {
  const { handler } = hook;
  if (handler.type !== 'shell' || handler.shell === 'powershell') return [];
  const diagnostics: Diagnostic[] = [];
  const isInterpolated =
    HOSTS[hook.protocol].protocol.interpolatesCommand || /\s-\w*c\s|\beval\s/.test(getRawText(handler.command));
  let isAssigned = false;
  const marked = handler.command.map((segment) => {
    const placeholder = { ...segment, isAssigned };
    isAssigned = segment.type === 'text' && /(?:^|[\s;])\w+=$/.test(segment.text);
    return placeholder;
  });
  interpolateShell(marked, (placeholder, quoting) => {
    const splits =
      placeholder.type === 'variable' &&
      placeholder.name !== 'sessionId' &&
      quoting === 'none' &&
      !placeholder.isAssigned;
    if (splits)
      diagnostics.push(variableUnquoted(getFieldLocation(hook, 'command'), { rawText: placeholder.spelling }));
    // Single quotes may be intended for an inner shell, which reads the variable from its environment.
    if (placeholder.type === 'variable' && quoting === 'single' && !isInterpolated) {
      diagnostics.push(
        codes.variableLiteral(getFieldLocation(hook, 'command'), {
          rawText: placeholder.spelling,
          host,
          fix: 'Use double quotes.',
        }),
      );
    }
    return '';
  });
  return diagnostics.slice(0, 1);
}

/** A shell exits with code 2 on a syntax error, which a host treats as a denial. */
function checkUnclosedQuote(hook: Hook, { host }: LintContext): Diagnostic[] {
  const { handler } = hook;
  if (handler.type !== 'shell' || handler.shell === 'powershell') return [];
  const text = getRawText(handler.command);
  // `scanShell` cannot track quotes in these constructs.
  if (/\$'|\$\{[^{}]*["'`]|\bcase\s|`/.test(text)) return [];
  const last = scanShell(`${text} `).quoting.at(-1);
  if (last !== 'single' && last !== 'double') return [];
  const [reason, fix] = [`its command leaves a ${last} quote open`, 'Close it, or move the command into a script.'];
  return [codes.componentSkipped(getFieldLocation(hook, 'command'), { kind: 'hook', host, reason, fix })];
}

function* checkUnknownHandlers({
  plugin,
  dialect,
  checks,
  diagnostics,
  rawFiles,
  host,
}: LintContext): Generator<Diagnostic> {
  const scope = checks.unknownHandlerDrops;
  if (!scope) return;
  const files = new Set(diagnostics.filter(({ code }) => code === hookTypeUnknown.code).map(({ file }) => file));
  const loadedHandlers = new Set(plugin.hooks.map(({ place }) => rawFiles.getObjectAt(place)));
  for (const file of files) {
    const groups = [...walkObjects(rawFiles.getFile(file))].map(({ members }) => members?.get('hooks')?.items ?? []);
    for (const handlers of scope === 'file' ? [groups.flat()] : groups) {
      if (!handlers.some((handler) => loadedHandlers.has(handler))) continue;
      for (const { type, place } of findUnknownHandlerTypes(handlers, dialect)) {
        yield hooksDisabled(place, { type, host, scope });
      }
    }
  }
}

/** Returns the types of the raw `handlers` that the host does not support. */
export function findUnknownHandlerTypes(
  handlers: readonly DataNode[],
  { layout }: Dialect,
): { type: string; place: SourceLocation }[] {
  return handlers
    .flatMap(({ members }) => members?.get('type') ?? [])
    .flatMap(({ value: type, place }) =>
      typeof type === 'string' && !layout?.hooks.handlerTypes.includes(type) ? { type, place } : [],
    );
}
