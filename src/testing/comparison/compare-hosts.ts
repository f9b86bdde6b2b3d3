// Compares the record of a scenario on one host with its record on the source host.
import { isUnder } from '../../files/paths.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { formatHookName, restrictsTools } from '../../ir/inventory.ts';
import type { Tool, ToolPolicy } from '../../ir/types.ts';
import { getTraceId } from '../hook-trace.ts';
import type { HostPlugin } from '../host-plugin.ts';
import { maskVolatileValues } from '../playback/normalize.ts';
import type { ScenarioRecord } from '../playback/play-scenarios.ts';
import type { TurnRecord } from '../playback/record-turn.ts';
import { findCalledComponent, listCalls, type Scenario, type ScriptedCall } from '../scenarios/scenario.ts';
import { CauseFinder } from './causes.ts';
import { compareRules } from './compare-rules.ts';
import { compareRetainedText, compareText } from './compare-text.ts';
import { describeCall } from './describe-call.ts';
import { formatDiff, formatTextDiff, type Cause, type ObservedDifference } from './difference.ts';
import { createReferenceTranslator } from './translate-references.ts';
import type { TurnPair } from './turn-pair.ts';

function compareDelegation({ expected, actual, causes }: TurnPair, { step, path }: ScriptedCall): ObservedDifference[] {
  const [expectedText = '', actualText = ''] = [expected, actual].map(({ calls }) =>
    calls.get(step)?.offeredTools ? 'in a subagent' : 'in the conversation',
  );
  if (expectedText === actualText) return [];
  const message = `The call ${describeCall(step)} runs elsewhere.`;
  return [
    {
      kind: 'call',
      message,
      diff: formatDiff([expectedText], [actualText]),
      path,
      causes: causes.getSubagentCauses(step),
    },
  ];
}

/** Gemini CLI quotes the error result of a server as JSON. */
const removeEscapes = (text: string): string => text.replace(/\\+[nrt]?|\s/g, '');

/** Some hosts pass on the error result of a server unmarked, so that their drivers see a success or a hook's refusal. */
function isSameToolError({ expected, actual }: TurnPair, step: ScriptedCall['step']): boolean {
  const [expectedText = '', actualText = ''] = [expected, actual].map(
    ({ pluginTexts }) => pluginTexts.find((text) => text.step === step)?.text,
  );
  const hasFailedWith = ({ calls, newText }: TurnRecord, text: string): boolean =>
    calls.get(step)?.status === 'failed' && removeEscapes(newText).includes(removeEscapes(text));
  if (step.tool !== 'mcp' || expectedText + actualText === '') return false;
  return expectedText === actualText || hasFailedWith(expectedText ? actual : expected, expectedText || actualText);
}

function compareCalls(pair: TurnPair): ObservedDifference[] {
  const { turn, expected, actual, causes } = pair;
  return listCalls(turn.model).flatMap((call): ObservedDifference[] => {
    const { step, path, parent } = call;
    const [expectedStatus, actualStatus] = [expected, actual].map(
      ({ calls }) => calls.get(step)?.status ?? 'not reached',
    );
    if (expectedStatus === actualStatus) return actualStatus === 'ran' ? compareDelegation(pair, call) : [];
    if (isSameToolError(pair, step)) return [];
    // A turn that ends early is one difference, and so is a subagent that does not start.
    const isCutShort = [expectedStatus, actualStatus].some(
      (status) => status === 'not reached' || status === 'unfinished',
    );
    const hasSameParent = parent && expected.calls.get(parent)?.status === actual.calls.get(parent)?.status;
    if (isCutShort && (parent ? !hasSameParent : expected.textResponseCount !== actual.textResponseCount)) return [];
    const direction = actualStatus === 'ran' || expectedStatus === 'blocked' ? 'missed-block' : 'extra-block';
    const callCauses = isCutShort
      ? [...causes.getTurnEndCauses(), ...(parent ? causes.getSubagentCauses(parent) : [])]
      : causes.getCallCauses(call, direction);
    const message = `The call ${describeCall(step)} has another outcome.`;
    return [
      {
        kind: 'call',
        message,
        diff: formatDiff([`${expectedStatus}`], [`${actualStatus}`]),
        path,
        causes: callCauses,
      },
    ];
  });
}

function compareTurnEnd({ expected, actual, causes }: TurnPair): ObservedDifference[] {
  const describeEnd = ({ textResponseCount: count, calls }: TurnRecord): string => {
    if (count === 0) return `ends early, after ${[...calls].length} scripted calls`;
    return count === 1 ? 'ends after the first text response' : `ends after ${count} text responses`;
  };
  if (expected.textResponseCount === actual.textResponseCount) return [];
  const diff = formatDiff([describeEnd(expected)], [describeEnd(actual)]);
  return [
    { kind: 'turn', message: 'The turn ends at another point.', diff, path: [], causes: causes.getTurnEndCauses() },
  ];
}

const getToolId = (tool: Tool): string => (tool.type === 'builtin' ? tool.id : tool.type === 'mcp' ? 'mcp' : tool.name);

function isToolForbidden({ only, denied }: ToolPolicy, id: string): boolean {
  if (only && !only.some(({ tool }) => getToolId(tool) === id)) return true;
  return denied.some(({ tool, pattern }) => tool.type !== 'mcp' && getToolId(tool) === id && pattern === undefined);
}

/** Hosts have different tools, so only those that a policy forbids or lists are compared. */
function compareOfferedTools({ turn, port, expected, actual, causes }: TurnPair): ObservedDifference[] {
  return listCalls(turn.model).flatMap(({ step, path }) => {
    const policy = findCalledComponent(port.source, step)?.tools;
    const [expectedTools, actualTools] = [expected, actual].map(({ calls }) => calls.get(step)?.offeredTools);
    if (!policy || !restrictsTools(policy) || !expectedTools || !actualTools) return [];
    const extra = [...new Set(actualTools)].filter((id) => !expectedTools.includes(id) && isToolForbidden(policy, id));
    const missing = [...new Set(expectedTools)].filter(
      (id) => !actualTools.includes(id) && policy.only && !isToolForbidden(policy, id),
    );
    const createDifference = (
      adjective: string,
      diff: string[],
      behavior: 'extra-tools' | 'missing-tools',
    ): ObservedDifference => ({
      kind: 'tools',
      message: `The subagent of ${describeCall(step)} is offered ${adjective} tools.`,
      diff,
      path,
      causes: causes.getSubagentCauses(step, behavior),
    });
    return [
      ...(extra.length > 0 ? [createDifference('more', formatDiff([], [extra.join(', ')]), 'extra-tools')] : []),
      ...(missing.length > 0 ? [createDifference('fewer', formatDiff([missing.join(', ')], []), 'missing-tools')] : []),
    ];
  });
}

function compareFiles(pair: TurnPair, hostPaths: readonly string[], flowCauses: Cause[]): ObservedDifference[] {
  const { scenario, expected, actual, causes } = pair;
  const maskText = (text: string): string => maskVolatileValues(text, scenario.ignore);
  const [expectedFiles, actualFiles] = [expected, actual].map(({ changedFiles }) => {
    const entries = [...changedFiles].filter(([file]) => !hostPaths.some((hostPath) => isUnder(hostPath, file)));
    // A patch always ends a file with a line break.
    return new Map(
      entries.map(([file, content]) => [
        maskText(file),
        content === undefined ? '(deleted)' : maskText(content).trimEnd(),
      ]),
    );
  }) as [Map<string, string>, Map<string, string>];
  const files = [...new Set([...expectedFiles.keys(), ...actualFiles.keys()])].sort();
  return files
    .filter((file) => expectedFiles.get(file) !== actualFiles.get(file))
    .map((file) => ({
      kind: 'file',
      message: `The file ${file} differs.`,
      diff: formatTextDiff(expectedFiles.get(file) ?? '(not written)', actualFiles.get(file) ?? '(not written)'),
      path: [],
      causes: [...causes.getFileCauses(file), ...flowCauses],
    }));
}

/** A driver may make several calls for one step, so a tool hook is counted only in the scenario that is meant for it. */
function compareHookRuns(
  { scenario, port, expected, actual, causes }: TurnPair,
  flowCauses: Cause[],
): ObservedDifference[] {
  const tracedHooks = scenario.generated?.tracedHooks ?? [];
  const hooks = port.source.hooks.filter(
    (hook) => tracedHooks.includes(hook) || (tracedHooks.length > 0 && !getEventTraits(hook.event).isToolEvent),
  );
  return hooks.flatMap((hook): ObservedDifference[] => {
    const [expectedCount, actualCount] = [expected, actual].map(
      ({ hookRuns }) => hookRuns.filter((id) => id === getTraceId(hook)).length,
    );
    if (expectedCount === actualCount) return [];

    const diff = formatDiff([`runs: ${expectedCount}`], [`runs: ${actualCount}`]);
    const message = `The hook ${formatHookName(hook)} runs another number of times.`;
    return [{ kind: 'hook', message, diff, path: [], causes: [...causes.getHookRunCauses(hook), ...flowCauses] }];
  });
}

export function compareRecords(
  scenario: Scenario,
  port: HostPlugin,
  expectedRecord: ScenarioRecord,
  actualRecord: ScenarioRecord,
): ObservedDifference[] {
  const translateLine = createReferenceTranslator(port);
  const hostPaths = [...expectedRecord.hostPaths, ...actualRecord.hostPaths];
  const pairs = scenario.turns.map((turn, index): TurnPair => {
    // The effects of compaction and of a restart are recorded with the next turn.
    const startIndex =
      scenario.turns.findLastIndex((one, oneIndex) => oneIndex < index && !one.compact && !one.resume) + 1;

    const [expected, actual] = [expectedRecord.turns[index], actualRecord.turns[index]] as [TurnRecord, TurnRecord];
    const causes = new CauseFinder(port.source, scenario, scenario.turns.slice(startIndex, index + 1), [
      [expected],
      [actual],
    ]);
    return { scenario, port, turn, expected, actual, causes, translateLine };
  });
  return pairs.flatMap((pair, index) => {
    const flowDifferences = [...compareCalls(pair), ...compareTurnEnd(pair)];
    const flowCauses = flowDifferences.flatMap(({ causes }) => causes);
    // If one host sends no request at all, the end of the turn says so.
    const isUnsent = flowDifferences.length > 0 && (pair.expected.newText === '' || pair.actual.newText === '');
    const differences = [
      ...flowDifferences,
      ...compareOfferedTools(pair),
      ...(isUnsent ? [] : compareText(pair, flowCauses)),
      ...compareRules(pair),
      ...compareRetainedText(pair, pairs.slice(0, index)),
      ...compareFiles(pair, hostPaths, flowCauses),
      ...compareHookRuns(pair, flowCauses),
    ];
    return differences.map((difference) => ({ ...difference, path: ['turns', index, ...difference.path] }));
  });
}
