// Limitations of a hook's input, judged for every target from its protocol.
import type { HookInput } from '../../formats/protocol.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isGuard } from '../../ir/inventory.ts';
import type { Format, Hook, Plugin } from '../../ir/types.ts';
import type { Limitation } from './context.ts';
import { getCoveredTools } from './matchers.ts';
import { detectHookUsage } from './usage.ts';

const INPUT_DESCRIPTIONS: Record<HookInput, string> = {
  'token-usage': 'token counts in the transcript',
  'tool-use-result': '`toolUseResult` in the transcript',
  'structured-patch': '`structuredPatch` or `originalFile` for an edit',
  'subagent-call-count': '`totalToolUseCount` for a subagent',
  'subagent-tokens': '`totalTokens` for a subagent',
};

export function rewritesTranscript(hook: Hook, target: Format): boolean {
  return HOSTS[hook.protocol].protocol.transcript === 'messages' && HOSTS[target].protocol.transcript === 'items';
}

/** Whether `hook` gets the turn's prompt on Stop from its source host, and not from `target`. */
export function needsStopPrompt({ event, protocol }: Hook, target: Format): boolean {
  const hasPromptOnStop = (format: Format): boolean => HOSTS[format].protocol.quirks.hasPromptOnStop === true;
  return getEventTraits(event).endsTurn === true && hasPromptOnStop(protocol) && !hasPromptOnStop(target);
}

/** For a command, some hosts give a hook the typed line as its `prompt`, and others the expanded text. */
function getPromptLimitations(hook: Hook, plugin: Plugin, target: Format): Limitation[] {
  const { contains } = detectHookUsage(hook, plugin);
  const { protocol, dialect } = HOSTS[target];
  const { startsTurn } = getEventTraits(hook.event);
  const createLimitation = (difference: string): Limitation[] => [
    { difference, hint: 'Have the hook accept both the typed line and the expanded text.', affects: ['typed-command'] },
  ];
  if (HOSTS[hook.protocol].protocol.quirks.submitsExpandedCommands) {
    // The bridge, unlike the shim, knows the expanded text when the turn ends.
    const getsTypedLine = startsTurn || (needsStopPrompt(hook, target) && dialect.layout !== undefined);
    const hasCommands = plugin.commands.length > 0;
    if (!getsTypedLine || protocol.quirks.submitsExpandedCommands || !hasCommands || !contains(/\bprompt\b/)) return [];
    return createLimitation(`In ${dialect.title} this hook gets a command as it was typed, and not its expanded text.`);
  }
  if (!startsTurn || !protocol.quirks.submitsExpandedCommands || !contains(`${plugin.name}:`)) return [];
  return createLimitation(`In ${dialect.title} this hook gets the expanded text of a command, and not the typed line.`);
}

/** Returns the inputs that `hook` uses, that its source host provides, and that `target` does not. */
export function getInputLimitations(hook: Hook, plugin: Plugin, target: Format): Limitation[] {
  const { contains, uses } = detectHookUsage(hook, plugin);
  const source = HOSTS[hook.protocol].protocol;
  const { protocol, dialect } = HOSTS[target];
  // Hooks get these inputs in the payload of one event; the others are in the transcript.
  const isRelevant = (input: HookInput): boolean =>
    input === 'token-usage' || input === 'tool-use-result' || getEventTraits(hook.event).hasOutput === true;
  // A host with another transcript format lists the inputs that the shim builds, which its own hooks do not get.
  const limitations = (source.transcript === 'messages' ? (source.quirks.hookInputs ?? []) : [])
    .filter((input) => !protocol.quirks.hookInputs?.includes(input) && isRelevant(input) && uses(input))
    .map((input): Limitation => ({
      difference: `In ${dialect.title} this hook gets no ${INPUT_DESCRIPTIONS[input]}.`,
      hint: 'Check that the hook works without that input.',
      affects: [input.startsWith('subagent') ? 'subagent-hook' : 'hook-input'],
    }));
  const hasOtherTranscript =
    (source.transcript !== protocol.transcript || source.transcript !== 'messages') && source.transcript !== 'latest';
  if (hasOtherTranscript && !rewritesTranscript(hook, target) && uses('transcript'))
    limitations.push({
      difference:
        protocol.transcript === 'latest'
          ? `The transcript that ${dialect.title} gives a hook contains only the latest message.`
          : `The transcript of ${dialect.title} has another format.`,
      hint: 'Read `last_assistant_message` or `prompt` from the payload where that is enough.',
      affects: ['hook-input'],
    });
  limitations.push(...getPromptLimitations(hook, plugin, target));
  const canContinue = (other: Hook): boolean =>
    getEventTraits(other.event).endsTurn === true && detectHookUsage(other, plugin).uses('block', 'deny');
  const { submitsContinuations } = protocol.quirks;
  const hasOtherTrigger =
    getEventTraits(hook.event).startsTurn && submitsContinuations !== source.quirks.submitsContinuations;
  if (hasOtherTrigger && plugin.hooks.some(canContinue))
    limitations.push({
      difference: `In ${dialect.title} this hook ${submitsContinuations ? 'also fires' : 'does not fire'} when another hook continues the turn.`,
      hint: 'Count iterations in the hook that continues the turn.',
      affects: ['continued-turn'],
    });
  if (needsStopPrompt(hook, target) && contains('clearContext'))
    limitations.push({
      difference: `\`clearContext\` has no effect in ${dialect.title}, so the model keeps the conversation.`,
      hint: 'Check that the hook works with the earlier messages still present.',
    });
  const splitsPatches = (protocol.patches || protocol.quirks.patchesForSomeModels) && !source.patches;
  if (splitsPatches && isGuard(hook) && getCoveredTools(hook).includes('edit') && uses('apply-edit'))
    limitations.push({
      difference:
        'This guard gets each hunk of a patch as an Edit of the file as it was, and so misses what only several hunks do together.',
      hint: 'Check the file again in a PostToolUse hook.',
    });
  return limitations;
}
