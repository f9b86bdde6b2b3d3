import { getSubagentEvent } from '../../formats/code/hook-keys.ts';
import { getMatcherText } from '../../formats/compile-matcher.ts';
import { createSampleRequest } from '../../formats/hook-codec.ts';
import type { Protocol } from '../../formats/protocol.ts';
import { canHaltOn, canRunHandler } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import type { Behavior } from '../../ir/behaviors.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isGuard } from '../../ir/inventory.ts';
import { formatSecretPath, getOptionEnvName, toUpperSnakeCase } from '../../ir/options.ts';
import type { Hook, ToolId, Format, UserOption } from '../../ir/types.ts';
import { getInputLimitations } from './input-limitations.ts';
import { detectHookUsage, type HookUsage } from './usage.ts';
import { getCoveredTools, targetsMcpTools } from './matchers.ts';
import { getHandlerType } from './native.ts';
import type { HookPortContext, Limitation } from './context.ts';
import { blocksTerminal, checksShellReads, losesHyphens } from './safeguards.ts';

/** Tools that a host replaces with shell commands when it does not have them. */
const SHELL_EMULATED_TOOLS: readonly ToolId[] = ['read', 'glob', 'grep', 'web-fetch'];
const DEFAULT_HINT = 'Check that the hook still works on the target host.';

/** Returns the target events that together cover the hook's event on the source host. */
export function getTargetEvents(hook: Hook, { protocol, host }: HookPortContext): string[] {
  const { event, protocol: source } = hook;
  const subagentEvent = getSubagentEvent(hook);
  if (subagentEvent && host.events.includes(subagentEvent)) return [event, subagentEvent];
  const listFailureEvents = ({ failureEvent, quirks }: Protocol): string[] => [
    ...new Set([failureEvent, quirks.failedCommandEvent ?? failureEvent]),
  ];
  if (getEventTraits(event).hasError && protocol.marksFailures) return listFailureEvents(protocol);
  if (listFailureEvents(HOSTS[source].protocol).includes(event))
    return [...new Set([event, ...listFailureEvents(protocol)])].filter(
      (name) => name === event || host.events.includes(name),
    );
  return [event];
}

/** Whether the hook can end the turn on its source host, and cannot on the target. */
export function losesHalt({ event, protocol: source, background }: Hook, { protocol }: HookPortContext): boolean {
  return !background && canHaltOn(event, HOSTS[source].protocol) && !canHaltOn(event, protocol);
}

/** Returns the tools that the hook's matcher or code references and that no hook sees on the target. */
function findMissingTools(
  hook: Hook,
  { host, protocol }: HookPortContext,
  contains: HookUsage['contains'] = () => false,
): ToolId[] {
  const isReferenced = (id: ToolId): boolean =>
    hook.matcher.type !== 'any' ||
    Boolean(hook.condition) ||
    contains(new RegExp(`["'|]${formatSourceToolNames([id], hook)}["'|]`));
  return getCoveredTools(hook).filter(
    (id) => (!host.tools[id] || protocol.quirks.unhookedTools?.includes(id)) && isReferenced(id),
  );
}

function formatSourceToolNames(ids: readonly ToolId[], { protocol }: Hook): string {
  return ids.map((id) => HOSTS[protocol].dialect.tools[id]).join(', ');
}

/** Returns a sentence that explains why the hook cannot run on the target, if it cannot. */
export function getUnsupportedReason(hook: Hook, port: HookPortContext): string | undefined {
  const { host, protocol } = port;
  const { type } = hook.handler;
  const [event = hook.event] = getTargetEvents(hook, port);
  // If the host's event list is unpublished, an event that is missing from it may still exist.
  if (!host.events.includes(event) && !protocol.quirks.assumed) return `${host.title} has no ${event} event.`;
  for (const format of hook.protocol === host.format ? [] : [hook.protocol, host.format]) {
    const trigger = HOSTS[format].protocol.quirks.incompatibleEvents?.[event];
    if (trigger) return `${HOSTS[format].dialect.title} fires ${event} ${trigger}, and other hosts do not.`;
  }
  if (['prompt', 'agent', 'skill', 'mcp-tool'].includes(type)) {
    const events = protocol.quirks.handlerEvents?.[type];
    if (!getHandlerType(hook, host) || events?.length === 0 || type === 'mcp-tool') {
      return `${host.title} cannot run this \`${type}\` hook.`;
    }
    if (!canRunHandler({ ...hook, event }, protocol)) return `${host.title} runs no \`${type}\` hook on ${event}.`;
  }
  const missing = findMissingTools(hook, port);
  if (missing.length > 0 && missing.length === getCoveredTools(hook).length && !targetsMcpTools(hook, port)) {
    return `${host.title} has no ${formatSourceToolNames(missing, hook)} that hooks can see, so this one would never fire.`;
  }
  return undefined;
}

/** Whether a hook's `allow` before a tool call skips the host's permission prompt. */
function supportsAllow(format: Format): boolean {
  const { hookCodec } = HOSTS[format];
  const request = createSampleRequest('PreToolUse');
  const response = hookCodec.encodeResponse({ decision: 'allow' }, request);
  return hookCodec.decodeResponse(response, request)?.decision === 'allow';
}

const queuedHooksCache = new WeakMap<readonly Hook[], Set<Hook>>();

/** Returns the hooks that wait for an earlier hook with the same event and matcher under sequential execution. */
function findQueuedHooks(hooks: readonly Hook[]): Set<Hook> {
  const queuedHooks = queuedHooksCache.get(hooks) ?? new Set();
  const queues = new Set<string>();
  for (const hook of queuedHooksCache.has(hooks) ? [] : hooks.filter(({ background }) => !background)) {
    const queue = `${hook.event} ${getMatcherText(hook.matcher)}`;
    if (queues.has(queue)) queuedHooks.add(hook);
    queues.add(queue);
  }
  queuedHooksCache.set(hooks, queuedHooks);
  return queuedHooks;
}

function formatOptionHint(plugin: string, { key, sensitive }: UserOption): string {
  return sensitive ? `Write \`${key}\` to ${formatSecretPath(plugin, key)}.` : `Set ${getOptionEnvName(plugin, key)}.`;
}

/** Returns the hook's limitations on the target that apply with or without the shim. */
export function getHookLimitations(hook: Hook, port: HookPortContext): Limitation[] {
  const { plugin, host, protocol } = port;
  const { contains, uses, runsExternalCode } = detectHookUsage(hook, plugin);
  const { event } = hook;
  const { title } = host;
  const traits = getEventTraits(event);
  const source = HOSTS[hook.protocol].protocol;
  const tools = getCoveredTools(hook);
  const limitations = getInputLimitations(hook, plugin, host.format);
  const addLimitation = (affects: Behavior[], difference: string, hint = DEFAULT_HINT, widens = false): void =>
    void limitations.push({ difference, hint, widens, affects });

  const missing = findMissingTools(hook, port, contains);
  const unhooked = missing.filter((id) => host.tools[id]);
  if (unhooked.length > 0)
    addLimitation(
      ['hook-trigger'],
      `${title} runs no hook for ${formatSourceToolNames(unhooked, hook)}.`,
      `Disable that tool in ${title}.`,
      true,
    );
  const checksReads = checksShellReads(hook, port);
  if (checksReads)
    addLimitation(
      ['shell-read'],
      `${title} reads files through its shell. This guard gets a Read call for each file that a command passes to \`cat\`, \`sed\`, \`rg\` or a similar program, and misses other reads.`,
      'Have the hook check shell commands too.',
    );
  const emulatedTools = missing.filter((id) => SHELL_EMULATED_TOOLS.includes(id) && !(checksReads && id === 'read'));
  if (emulatedTools.length > 0)
    addLimitation(
      ['shell-read'],
      `${title} uses shell commands in place of ${formatSourceToolNames(emulatedTools, hook)}, which this hook does not match.`,
      'Have the hook check shell commands too.',
      !tools.includes('shell'),
    );
  const ownPrefix = HOSTS[hook.protocol].dialect.mcpTools.prefix('', plugin.name);
  const matcherText = getMatcherText(hook.matcher).replaceAll(ownPrefix.includes('plugin_') ? ownPrefix : '\0', '');
  const namesPlugins = host.mcpTools.prefix('', plugin.name).includes('plugin_');
  if (traits.isToolEvent && !namesPlugins && matcherText.includes('mcp__plugin_'))
    addLimitation(
      [],
      `${title} does not name MCP tools after their plugin, so this matcher misses those of other plugins.`,
      "Match the server's name alone, as in `mcp__.*server__`.",
      true,
    );
  const mayMissHyphens = isGuard(hook) && losesHyphens(hook, port) && hook.matcher.type !== 'names';
  if (mayMissHyphens && (targetsMcpTools(hook, port) || contains('mcp__')))
    addLimitation(
      [],
      `${title} turns hyphens in the names of MCP tools into underscores. This guard gets them back only in names that its matcher or its files in the plugin spell.`,
      'If it takes names from elsewhere, have it treat `-` and `_` alike.',
    );
  if (blocksTerminal(hook, port))
    addLimitation(
      [],
      `No hook sees what the model types into a terminal in ${title}, so commands that ask for one are refused. That fails in a session without a transcript, and where a script of the model computes the request.`,
      `Do not rely on this guard in an ephemeral session, and keep the sandbox of ${title} on.`,
    );
  if (protocol.quirks.unreliableEvents?.includes(event))
    addLimitation(['hook-trigger'], `${title} does not always fire ${event}.`);
  if (
    protocol.quirks.stalledEvents?.includes(event) &&
    hook.protocol !== host.format &&
    (runsExternalCode || uses('block'))
  )
    addLimitation(
      ['turn-end'],
      `After a ${event} hook has blocked, a headless session of ${title} never ends the turn.`,
    );
  const isOutputIgnored =
    protocol.quirks.ignoredOutputEvents?.includes(event) && !source.quirks.ignoredOutputEvents?.includes(event);
  if (isOutputIgnored && (runsExternalCode || uses(traits.isStop ? 'block' : 'context')))
    addLimitation(
      ['hook-context', 'turn-end'],
      `In ${title} the output of a ${event} hook may not reach the subagent.`,
      "Put the instruction in the agent's prompt.",
    );
  if (traits.isToolEvent && protocol.quirks.unhookedSubagents && !source.quirks.unhookedSubagents)
    addLimitation(
      ['subagent-hook'],
      `${title} runs no hook for the tool calls of a subagent${isGuard(hook) ? ', so they pass this guard' : ''}.`,
      'Do not let the model start subagents where this hook must see every call.',
    );
  if (
    traits.startsTurn &&
    source.quirks.submitsSubagentTasks &&
    !protocol.quirks.submitsSubagentTasks &&
    contains('agent_')
  )
    addLimitation(['subagent-hook'], `${title} does not fire ${event} for the task of a subagent.`);
  if (traits.matchedField === 'agent_type' && hook.matcher.type !== 'any' && !host.layout.locations.agents)
    addLimitation(
      ['hook-trigger'],
      `${title} loads no agents from a plugin, so a subagent may have another \`agent_type\` than this hook matches.`,
    );
  if (traits.hasOutput && tools.includes('shell') && !protocol.marksFailures && source.failureEvent !== event)
    addLimitation(
      ['failed-command'],
      `${title} also fires PostToolUse after a shell command that failed, and does not say so.`,
    );
  if (
    traits.followsCall &&
    protocol.quirks.detachesSubagents &&
    !source.quirks.detachesSubagents &&
    hook.matcher.type !== 'any' &&
    tools.includes('agent')
  )
    addLimitation(['subagent-hook'], `${title} fires ${event} when a subagent has started, without its result.`);
  if (hook.background === 'rewake' && !host.layout.hooks.keys.includes('asyncRewake'))
    addLimitation(
      ['hook-context', 'turn-end'],
      `The hook runs in the background, but cannot wake the model in ${title}.`,
      'Make it a foreground hook if the model needs its output.',
    );
  const deliversOutput = protocol.deliversBackgroundOutput && host.layout.hooks.keys.includes('async');
  const losesOutput = hook.background && source.deliversBackgroundOutput && !deliversOutput;
  if (losesOutput && uses('context', 'system-message'))
    addLimitation(
      ['hook-context'],
      `The hook runs in the background, and ${title} ignores its output.`,
      'Make it a foreground hook if its output is needed.',
    );
  if (!canRunHandler(hook, source))
    addLimitation(
      ['hook-trigger'],
      `${HOSTS[hook.protocol].dialect.title} never ran this \`${hook.handler.type}\` hook, and ${title} will.`,
      'Remove it if it is not meant to run.',
    );
  if (traits.startsSession && source.envFile && !protocol.envFile && uses('environment-file'))
    addLimitation(
      ['process-environment'],
      `What the hook writes to CLAUDE_ENV_FILE does not reach the shell of ${title}.`,
      `Export those variables before you start ${title}.`,
    );
  const continuesLess = traits.isStop && protocol.maxContinuations < source.maxContinuations;
  if (continuesLess && uses('block', 'context') && !contains(/stop_?hook_?active/i))
    addLimitation(
      ['turn-end'],
      `${title} lets a hook continue a turn at most ${protocol.maxContinuations} times in a row.`,
    );
  if (traits.precedesCall) {
    if (!protocol.supportsAsk && source.supportsAsk && uses('ask'))
      addLimitation([], `A hook cannot prompt for permission in ${title}, so \`ask\` blocks the call.`);
    if (uses('allow') && supportsAllow(hook.protocol) && !supportsAllow(host.format))
      addLimitation([], `\`allow\` does not skip the permission prompt of ${title}.`);
    const coversEdits = tools.some((id) => id === 'edit' || id === 'write');
    if (source.patches !== protocol.patches && coversEdits && uses('rewrite-input'))
      addLimitation(
        ['extra-block'],
        `A rewritten edit cannot be applied in ${title}; the call is blocked and the model is given the new input.`,
      );
    const addsDenial = !source.stopBeforeTool.includes('deny') && protocol.stopBeforeTool.includes('deny');
    if (addsDenial && uses('halt') && !uses('block', 'deny'))
      addLimitation(['extra-block'], `\`continue: false\` also blocks the call in ${title}.`);
  }
  const promptsLess = protocol.quirks.asksOnlyOutsideSandbox && !source.quirks.asksOnlyOutsideSandbox;
  if (promptsLess && isGuard(hook) && !traits.precedesCall && uses('deny'))
    addLimitation(
      [],
      `${title} runs commands and edits inside its sandbox without asking, so this guard does not see them.`,
      'Make it a PreToolUse hook.',
      true,
    );
  if (losesHalt(hook, port) && uses('halt'))
    addLimitation(
      ['turn-end', 'extra-block', 'hook-context'],
      `A ${event} hook cannot end the turn in ${title}. After \`continue: false\` the model is told to stop, and its tool calls are refused until the next prompt.`,
    );
  const losesReplacement = protocol.replacesOutput === 'never' && source.replacesOutput !== 'never';
  if (traits.hasOutput && losesReplacement && uses('replace-output'))
    addLimitation(['tool-output'], `${title} does not let a hook replace the result of a tool.`);
  const handlerJson = JSON.stringify(hook.handler);
  const options = plugin.options.filter(
    ({ key }) => handlerJson.includes(`"key":${JSON.stringify(key)}`) || contains(`OPTION_${toUpperSnakeCase(key)}`),
  );
  if (options.length > 0 && protocol.optionPrefixes.length === 0)
    addLimitation(
      ['hook-input'],
      `${title} gives hooks no user options, so this one takes them from the environment, a file or their defaults.`,
      options.map((option) => formatOptionHint(plugin.name, option)).join(' '),
    );
  if (source.sequential && !protocol.sequential && findQueuedHooks(plugin.hooks).has(hook))
    addLimitation(
      ['hook-input'],
      `${title} runs this hook concurrently with the previous one.`,
      'If the order matters, call both from one script.',
    );
  return limitations;
}
