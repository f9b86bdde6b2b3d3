import { compileMatcher, getMatcherText } from '../../compile-matcher.ts';
import { opencode } from '../dialect.ts';
import { HOSTS } from '../../registry.ts';
import type { Behavior } from '../../../ir/behaviors.ts';
import { hookDiffers, hookUnsupported } from '../../../diagnostics/codes/hooks.ts';
import { guardCannotAsk } from '../../../diagnostics/codes/opencode-output.ts';
import { modelUnmapped } from '../../../diagnostics/codes/porting.ts';
import { isGuard } from '../../../ir/inventory.ts';
import type { Agent, Hook, Instruction } from '../../../ir/types.ts';
import { getInputLimitations } from '../../../emitters/hooks/input-limitations.ts';
import { detectHookUsage } from '../../../emitters/hooks/usage.ts';
import { getCoveredTools } from '../../../emitters/hooks/matchers.ts';
import { HOST, type OpenCodePortContext } from './context.ts';

interface Difference {
  difference: string;
  hint: string;
  affects?: readonly Behavior[];
}

/** The events that the bridge fires, each with its difference from the source host, if any. */
const EVENTS: Readonly<Record<string, Difference | undefined>> = {
  PreToolUse: undefined,
  PermissionRequest: {
    difference:
      'This hook runs before each command, edit, web request and MCP call that your OpenCode rules do not allow or deny. If it gives no decision, OpenCode by default runs the call without asking.',
    hint: 'Set `permission` to `ask` in opencode.json for the tools that the hook decides on.',
    affects: ['hook-trigger'],
  },
  PostToolUse: undefined,
  PostToolUseFailure: undefined,
  UserPromptSubmit: undefined,
  UserPromptExpansion: undefined,
  SessionStart: undefined,
  SubagentStart: undefined,
  SubagentStop: undefined,
  PreCompact: undefined,
  PostCompact: undefined,
  Stop: undefined,
  SessionEnd: {
    difference:
      'SessionEnd fires when a session is deleted or OpenCode ends, always with the reason `other`, and not when OpenCode 1 is killed.',
    hint: 'Do work that must not be missed in a Stop hook.',
    affects: ['hook-trigger'],
  },
  Notification: {
    difference: 'Notification fires only for `permission_prompt` and `idle_prompt`.',
    hint: 'Check that the hook needs no other kind.',
    affects: ['hook-trigger'],
  },
};

/** Differences that apply only if the hook's command or scripts match every pattern in `patterns`. */
const USAGE_DIFFERENCES: (Difference & { event: string; patterns: RegExp[] })[] = [
  {
    event: 'PreToolUse',
    patterns: [/["']ask\\?["']/, /permission_?decision/i],
    difference: 'Where this guard answers "ask", OpenCode 1 cannot ask and blocks the call.',
    hint: 'Use OpenCode 2, which asks.',
  },
  {
    event: 'PermissionRequest',
    patterns: [/updatedInput/],
    difference:
      'Where only OpenCode asks, as before reading `.env`, the call can no longer be rewritten, so you are asked.',
    hint: 'Rewrite the call in a PreToolUse hook.',
  },
  {
    event: 'UserPromptSubmit',
    patterns: [/exit\W{1,2}2\b|["']block\\?["']/],
    difference: "In OpenCode 2's `opencode run`, a prompt that this hook blocks fails without the hook's reason.",
    hint: 'Look for the reason in the session.',
  },
];

const TODO_TOOL_DIFFERENCE: Difference = {
  difference: 'OpenCode 2 has no to-do tool by default, so this hook does not fire there.',
  hint: 'Set `experimental.todo` in opencode.json.',
  affects: ['hook-trigger'],
};

const START_SOURCES = ['startup', 'resume', 'compact'];
const TOOLS = new Set([...Object.keys(opencode.tools), ...Object.values(opencode.toolAliases)]);

/** A hook that never fires is not a lost guard, because the event that it guards does not occur. */
function getNeverFiresReason(hook: Hook): string | undefined {
  const { event, matcher, protocol } = hook;
  const text = getMatcherText(matcher);
  const tools = getCoveredTools(hook);
  const areToolsMissing = tools.length > 0 && !tools.some((id) => TOOLS.has(id)) && !/mcp/i.test(text);
  if (areToolsMissing) return `${HOST} has none of the tools that this hook matches (${text || tools.join(', ')}).`;
  if (event !== 'SessionStart' || START_SOURCES.some((item) => compileMatcher(matcher, protocol)(item)))
    return undefined;
  return `A session in ${HOST} starts as ${START_SOURCES.join(', ')} and never as \`${text}\`.`;
}

function getHookDifferences(hook: Hook, { plugin }: OpenCodePortContext): Difference[] {
  const { contains } = detectHookUsage(hook, plugin);
  const used = USAGE_DIFFERENCES.filter(({ event, patterns }) => event === hook.event && patterns.every(contains));
  return [
    EVENTS[hook.event] ?? [],
    used,
    getInputLimitations(hook, plugin, opencode.format),
    getCoveredTools(hook).join() === 'todo-write' ? TODO_TOOL_DIFFERENCE : [],
  ].flat();
}

/** Returns the reason why the bridge cannot run a hook, if it cannot. */
export function getUnsupportedReason({ event, handler }: Hook): string | undefined {
  if (!Object.hasOwn(EVENTS, event)) return `${HOST} has no ${event} event.`;
  return handler.type === 'mcp-tool'
    ? `${HOST} lets no plugin call an MCP tool, as this ${event} hook does.`
    : undefined;
}

export function dropHook(
  { report }: OpenCodePortContext,
  hook: Hook,
  reason: string,
  owner?: Agent | Instruction,
): void {
  if (isGuard(hook)) report.markUnsafe(owner ?? hook, owner ? 'partial' : 'dropped', hook.place, reason);
  else report[owner ? 'markPartial' : 'markDropped'](owner ?? hook, hookUnsupported(hook.place, { reason }));
}

function mapHookModel({ report, options: { models } }: OpenCodePortContext, hook: Hook, component: object): Hook {
  const { handler } = hook;
  if (!('prompt' in handler) || handler.model === undefined || handler.model.includes('/')) return hook;
  const model = Object.hasOwn(models, handler.model) ? models[handler.model] : undefined;
  if (model?.includes('/')) return { ...hook, handler: { ...handler, model } };
  report.markPartial(component, modelUnmapped(hook.place, { model: handler.model, host: HOST }));
  return hook;
}

/** Returns the hooks that the bridge will run. Frontmatter hooks count towards the fate of `owner`. */
export function portHooks(port: OpenCodePortContext, owner?: Agent | Instruction): Hook[] {
  const { report, plugin } = port;
  const hooks = (owner ?? plugin).hooks.filter(({ handler }) => handler.type !== 'module');
  const guard = hooks.find((hook) => isGuard(hook) && hook.event === 'PreToolUse');
  if (guard) report.addDiagnostic(guardCannotAsk(guard.place));
  return hooks.flatMap((hook) => {
    const component = owner ?? hook;
    const reason = getUnsupportedReason(hook);
    if (reason) {
      dropHook(port, hook, reason, owner);
      return [];
    }
    report.markPorted(component, 'adapted');
    // A hook that never fires is kept for a later port to a host where it does.
    const neverFiresReason = getNeverFiresReason(hook);
    if (neverFiresReason)
      report[owner ? 'markPartial' : 'markDropped'](
        component,
        hookUnsupported(hook.place, { reason: neverFiresReason }),
      );
    else
      for (const item of getHookDifferences(hook, port)) report.markPartial(component, hookDiffers(hook.place, item));
    // The hook engine implements the key that lets a prompt hook continue the turn.
    const { continueKey } = HOSTS[hook.protocol].protocol.quirks;
    report.selectExtras(hook, 'hook', { owner: component, passthroughKeys: continueKey ? [continueKey] : [] });
    return mapHookModel(port, hook, component);
  });
}
