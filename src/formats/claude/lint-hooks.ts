// Checks for well-formed hooks that Claude Code does not run as written.
import { getEventTraits } from '../../ir/hook-events.ts';
import { canRunHandler } from '../protocols.ts';
import { hookInvalid } from '../../diagnostics/codes/reading.ts';
import * as codes from '../../diagnostics/codes/validation.ts';
import { matcherDead } from '../../diagnostics/codes/validation-hooks.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../registry.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Hook, SourceLocation } from '../../ir/types.ts';
import { findUnknownHandlerTypes } from '../../lint/rules/hooks.ts';
import { isMarkdown, getFieldLocation, type LintContext } from '../../lint/lint-context.ts';

/** If a hook for one of these events cannot be loaded, Claude Code rejects the whole plugin. */
const GUARD_EVENTS = ['PreToolUse', 'PermissionRequest'];
const HANDLER_KEYS = ['if', 'timeout', 'async'];
/** Tutorials read the tool call from these variables, but Claude Code sets none of them. */
const NONEXISTENT_VARIABLE = /\$\{?((?:CLAUDE_)?TOOL_(?:INPUT|OUTPUT|NAME)\w*|CLAUDE_FILE_PATHS?)(?![\w:-])/;

export function* checkClaudeHooks(context: LintContext): Generator<Diagnostic> {
  for (const hook of context.nativeHooks) {
    yield* checkHandler(hook, context);
    yield* checkCondition(hook, context);
    yield* checkAgentMatcher(hook, context);
  }
  yield* checkFiles(context);
}

function* checkHandler(hook: Hook, { plugin, host }: LintContext): Generator<Diagnostic> {
  const { handler, event } = hook;
  if (!canRunHandler(hook, HOSTS.claude.protocol)) {
    const reason = `${handler.type} handlers are not run on ${event}`;
    const diagnostic = codes.componentSkipped(getFieldLocation(hook, 'handler'), {
      kind: 'hook',
      host,
      reason,
      fix: 'Use a command.',
    });
    yield { ...diagnostic, severity: 'warning' };
  }
  if (handler.type !== 'shell') return;
  const location = getFieldLocation(hook, 'command');
  if (handler.command.some(({ type }) => type === 'option')) {
    const reason = '`${user_config.key}` is refused in a shell command';
    const fix = 'Pass it in `args`, or read `$CLAUDE_PLUGIN_OPTION_<KEY>`.';
    yield codes.componentSkipped(location, { kind: 'hook', host, reason, fix });
  }
  const text = getRawText(handler.command);
  if (plugin.layout === 'standalone' && /\$\{?CLAUDE_PLUGIN_ROOT\}?"?\//.test(text)) {
    yield codes.variableLiteral(location, {
      rawText: '${CLAUDE_PLUGIN_ROOT}',
      host,
      suggestion: '${CLAUDE_PROJECT_DIR}',
    });
  }
  const [, name] = NONEXISTENT_VARIABLE.exec(text) ?? [];
  if (name && !new RegExp(String.raw`(?<![\w\${])${name}\b`).test(text)) {
    const fix = 'Read the call from the JSON on standard input, as with `jq -r .tool_input.file_path`.';
    yield codes.variableLiteral(location, { rawText: `$${name}`, host, fix });
  }
}

function checkCondition(hook: Hook, { host, dialect }: LintContext): Diagnostic[] {
  const { condition, event } = hook;
  if (!condition || !dialect.events.includes(event)) return [];
  const reportSkipped = (reason: string, fix: string): Diagnostic[] => [
    codes.componentSkipped(getFieldLocation(hook, 'condition'), { kind: 'hook', host, reason, fix }),
  ];
  if (!getEventTraits(event).isToolEvent)
    return reportSkipped(`\`if\` tests a tool call, and ${event} has none`, 'Remove `if`.');
  const { tool, pattern = '' } = condition;
  const isInvalidRule =
    (tool.type === 'other' && /[\s|,]/.test(tool.name)) || /^[^(]*\)[\s|,&]+[A-Z]\w*\(/.test(pattern);
  return isInvalidRule
    ? reportSkipped('`if` takes one rule, such as `Bash(git *)`', 'Give each rule a handler of its own.')
    : [];
}

function checkAgentMatcher(hook: Hook, { plugin, dialect }: LintContext): Diagnostic[] {
  const { event, matcher } = hook;
  if (plugin.layout !== 'plugin' || matcher.type !== 'names' || !event.startsWith('Subagent')) return [];
  return matcher.names
    .filter((name) => plugin.agents.some((agent) => agent.name === name))
    .map((name) => ({ matcher: name, suggestion: dialect.getQualifiedName('agent', plugin.name, name) }))
    .filter(({ suggestion }) => !matcher.names.includes(suggestion))
    .map((args) => matcherDead(getFieldLocation(hook, 'matcher'), { ...args, subject: 'agent of this plugin' }));
}

/** Reports keys that are nested one level too high, and errors that stop the whole plugin from loading. */
function* checkFiles({ plugin, parsed, dialect, host }: LintContext): Generator<Diagnostic> {
  const isPlugin = plugin.layout === 'plugin';
  const reportPluginSkipped = (location: SourceLocation, reason: string, fix: string): Diagnostic =>
    codes.componentSkipped(location, { kind: 'plugin', host, reason, fix });
  for (const [file, data] of parsed ?? []) {
    const events = isMarkdown(file) ? undefined : data?.members?.get('hooks')?.members;
    if (!events) continue;
    for (const [key, { items, keyLocation }] of data?.members ?? []) {
      if (!keyLocation || !items?.some(({ members }) => members?.has('hooks')) || !/^[A-Z]/.test(key)) continue;
      const reason = `\`${key}\` is outside \`hooks\``;
      yield isPlugin && GUARD_EVENTS.includes(key)
        ? reportPluginSkipped(keyLocation, reason, 'Move it inside.')
        : hookInvalid(keyLocation, { reason });
    }
    for (const { members } of [...events.values()].flatMap(({ items }) => items ?? [])) {
      for (const field of members?.has('hooks') ? HANDLER_KEYS : []) {
        const location = members?.get(field)?.keyLocation;
        if (location)
          yield codes.fieldIgnored(location, { field, host, alternative: 'Move it into each handler of the group.' });
      }
    }
    const handlerTypes = dialect.layout?.hooks.handlerTypes ?? [];
    for (const event of isPlugin ? GUARD_EVENTS : []) {
      const handlers = events.get(event)?.items?.flatMap(({ members }) => members?.get('hooks')?.items ?? []) ?? [];
      for (const { type, place: location } of findUnknownHandlerTypes(handlers, dialect)) {
        yield reportPluginSkipped(
          location,
          `a ${event} handler has the unknown type \`${type}\``,
          `Use ${handlerTypes.join(', ')}.`,
        );
      }
    }
  }
}
