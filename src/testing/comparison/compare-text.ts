// Compares what the plugin sent to the model on two hosts. Hosts wrap and order that text differently, so the unit of
// comparison is the line: each line that one driver attributes to the plugin must have reached the other model too.
import { getEventTraits } from '../../ir/hook-events.ts';
import { maskVolatileValues, normalizeWhitespace } from '../playback/normalize.ts';
import type { RecordedText, TurnRecord } from '../playback/record-turn.ts';
import { matchesLiterals, splitPromptLines } from '../prompt-lines.ts';
import type { CallStep } from '../scenarios/schema.ts';
import { createRuleLineTest } from './compare-rules.ts';
import { formatDiff, type Cause, type ObservedDifference } from './difference.ts';
import type { TurnPair } from './turn-pair.ts';

/** A shorter line must be a whole line of the other text, since it could occur anywhere by chance. */
const MIN_SUBSTRING_LENGTH = 8;

interface PluginLine extends Omit<RecordedText, 'text'> {
  line: string;
}

/** Some hosts remove the period at the end of a hook's reason. */
export const stripPeriod = (line: string): string => line.replace(/(?<=.)\.$/, '');

function createLineSearch({ scenario }: TurnPair, ...texts: string[]): (line: string) => boolean {
  const text = maskVolatileValues(texts.join('\n'), scenario.ignore);
  const lines = new Set(text.split('\n').map(stripPeriod));
  return (line) =>
    lines.has(stripPeriod(line)) || (line.length >= MIN_SUBSTRING_LENGTH && text.includes(stripPeriod(line)));
}

function listExtractedLines({ scenario, port }: TurnPair, { pluginTexts }: TurnRecord): PluginLine[] {
  const isRuleLine = createRuleLineTest(port.source);
  return pluginTexts.flatMap(({ text, ...origin }) =>
    maskVolatileValues(text, scenario.ignore)
      .split('\n')
      .filter((line) => !isRuleLine(line))
      .map((line) => ({ ...origin, line })),
  );
}

/** No driver can tell an agent's prompt from the rest of the system prompt, so its lines are found through the IR. */
function listAgentLines({ scenario, causes }: TurnPair, { newText }: TurnRecord): PluginLine[] {
  const patterns = causes.invocations
    .flatMap(({ component }) => ('mode' in component ? splitPromptLines(component.prompt) : []))
    .map(({ literals }) => literals.map(normalizeWhitespace))
    .filter((literals) => literals.join('').length >= MIN_SUBSTRING_LENGTH);
  // A line with a tag is among the extracted lines, in its resolved form.
  const lines = newText
    .split('\n')
    .filter((line) => !line.includes('{{@') && patterns.some((literals) => matchesLiterals(literals, line)));
  return lines.map((line) => ({ line: maskVolatileValues(line, scenario.ignore) }));
}

function createLineDifference(diff: string[], causes: Cause[], occasion = ''): ObservedDifference {
  return { kind: 'text', message: `The model receives other text${occasion}.`, diff, path: [], causes };
}

/** `flowCauses` are those of the differences in the calls and in the end of the turn, which also change what hooks say. */
export function compareText(pair: TurnPair, flowCauses: readonly Cause[]): ObservedDifference[] {
  const { turn, expected, actual, causes, translateLine } = pair;
  const [expectedLines, actualLines] = [expected, actual].map((record) => [
    ...listExtractedLines(pair, record),
    ...listAgentLines(pair, record),
  ]) as [PluginLine[], PluginLine[]];
  const isInExpected = createLineSearch(
    pair,
    expected.newText,
    ...expectedLines.flatMap(({ line }) => [line, translateLine(line)]),
  );
  const isInActual = createLineSearch(pair, actual.newText, ...actualLines.map(({ line }) => line));
  const hasOtherOutcome = (step: CallStep | undefined): boolean =>
    step !== undefined && expected.calls.get(step)?.status !== actual.calls.get(step)?.status;
  const uncalledComponents = causes.invocations
    .filter(({ step }) => hasOtherOutcome(step))
    .map(({ component }) => component);

  function findCauses({ line, ...origin }: PluginLine): Cause[] | undefined {
    // Some hosts append the arguments to the prompt, and others show them beside it.
    const isArguments = line === turn.arguments || causes.invocations.some(({ step, args }) => step && line === args);
    if (isArguments || hasOtherOutcome(origin.step)) return undefined;
    const promptCauses = causes.getPromptLineCauses(line, origin);
    if (promptCauses.some(({ component }) => uncalledComponents.some((uncalled) => uncalled === component)))
      return undefined;
    if (promptCauses.length > 0) return promptCauses;
    const ownCauses = causes.getTextCauses(line, origin);
    if (origin.step) return ownCauses;
    // If no component takes part in the turn, the driver has mistaken text of the host for text of the plugin.
    return ownCauses.length > 0 ? [...ownCauses, ...flowCauses] : undefined;
  }

  const missingLines = expectedLines.filter(({ line }) => !isInActual(line) && !isInActual(translateLine(line)));
  // A port may add to the reason of a refusal.
  const extraLines = actualLines.filter(
    ({ line, step }) => !isInExpected(line) && !(step && actual.calls.get(step)?.status === 'blocked'),
  );
  return [
    ...missingLines.map((line) => ({ diff: formatDiff([line.line], []), lineCauses: findCauses(line) })),
    ...extraLines.map((line) => ({ diff: formatDiff([], [line.line]), lineCauses: findCauses(line) })),
  ].flatMap(({ diff, lineCauses }) => (lineCauses ? createLineDifference(diff, lineCauses) : []));
}

/**
 * Checks that the text of earlier turns is still there after a restart. Hosts keep different parts of a compacted
 * conversation, so after compaction only start-up context and the prompts of commands and skills count.
 */
export function compareRetainedText(pair: TurnPair, earlierPairs: readonly TurnPair[]): ObservedDifference[] {
  const { port, expected, actual, translateLine } = pair;
  const interruptions = earlierPairs.slice(earlierPairs.findLastIndex(({ turn }) => !turn.compact && !turn.resume) + 1);
  if (interruptions.length === 0 || expected.lastRequestText === '' || actual.lastRequestText === '') return [];
  const wasCompacted = earlierPairs.some(({ turn }) => turn.compact);
  const behavior = interruptions.some(({ turn }) => turn.compact) ? 'compaction' : 'resume';
  const [isInExpected, isInActual] = [
    createLineSearch(pair, expected.lastRequestText),
    createLineSearch(pair, actual.lastRequestText),
  ];
  const startHooks = port.source.hooks.filter(({ event }) => getEventTraits(event).startsSession);
  return earlierPairs.flatMap((earlier) => {
    const wasInActual = createLineSearch(pair, earlier.actual.lastRequestText);
    return listExtractedLines(pair, earlier.expected).flatMap(({ line, ...origin }) => {
      const spellings = [line, translateLine(line)];
      if (!isInExpected(line) || !spellings.some(wasInActual) || spellings.some(isInActual)) return [];
      const components = earlier.causes.getTextCauses(line, origin).map(({ component }) => component);
      const isPromptLine = earlier.causes.getPromptLineCauses(line, origin).length > 0;
      const isStartContext = line !== earlier.turn.prompt && startHooks.some((hook) => components.includes(hook));
      if (components.length === 0 || (wasCompacted && !isPromptLine && !isStartContext)) return [];
      // A hook may have sent a line that a prompt has too.
      const prompts = earlierPairs.flatMap((other) => other.causes.getPromptLineCauses(line));
      const causes = [...components, ...prompts.map(({ component }) => component)].map((component): Cause => ({
        component,
        behaviors: [behavior],
      }));
      return createLineDifference(
        formatDiff([line], []),
        causes,
        behavior === 'resume' ? ' after the restart' : ' after compaction',
      );
    });
  });
}
