import { getEventTraits } from '../../ir/hook-events.ts';
import { formatHookName, listRunnableComponents } from '../../ir/inventory.ts';
import { getTraceId } from '../hook-trace.ts';
import { getListedName, type Component, type HostPlugin } from '../host-plugin.ts';
import { normalizeWhitespace } from '../playback/normalize.ts';
import type { ScenarioRecord } from '../playback/play-scenarios.ts';
import type { StateRecord, TurnRecord } from '../playback/record-turn.ts';
import { listCalls, type DocumentPath, type Scenario, type ScriptedCall } from '../scenarios/scenario.ts';
import type { Expectation, SubagentExpectation } from '../scenarios/schema.ts';
import { CauseFinder } from './causes.ts';
import { stripPeriod } from './compare-text.ts';
import { describeCall } from './describe-call.ts';
import { formatDiff, formatTextDiff, type Cause, type ObservedDifference } from './difference.ts';

type AddFailure = (path: DocumentPath, message: string, causes: Cause[], diff?: string[]) => void;

/** The turns that one `expect` covers. */
interface Scope {
  plugin: HostPlugin;
  turns: readonly TurnRecord[];
  state: StateRecord;
  causes: CauseFinder;
  /** The causes of the failed expectations on calls. A text or a file may be wrong as a consequence. */
  getCallCauses(): Cause[];
  getTextCauses(text: string): Cause[];
}

const STATUS_TEXTS = {
  ran: 'it ran',
  blocked: 'it was blocked',
  failed: 'it failed',
  unavailable: 'the host has no such tool or component',
  unfinished: 'the turn ended before its result reached the model',
  'not reached': 'the turn ended before it',
};

const getSearchText = (text: string): string => stripPeriod(normalizeWhitespace(text));

function checkText(expectation: Expectation, scope: Scope, addFailure: AddFailure): void {
  const { modelReceives = [], modelReceivesOnce = [], modelNeverReceives = [] } = expectation;
  const allText = scope.turns
    .flatMap((turn) => [turn.lastRequestText, turn.newText, ...turn.pluginTexts.map(({ text }) => text)])
    .join('\n');
  const lastText = scope.turns.findLast(({ lastRequestText }) => lastRequestText)?.lastRequestText ?? '';
  const fail = (key: string, index: number, text: string, problem: string): void =>
    addFailure([key, index], `${JSON.stringify(text)} ${problem}.`, [
      ...scope.getTextCauses(normalizeWhitespace(text)),
      ...scope.getCallCauses(),
    ]);
  for (const [index, text] of modelReceives.entries())
    if (!allText.includes(getSearchText(text))) fail('modelReceives', index, text, 'did not reach the model');
  for (const [index, text] of modelNeverReceives.entries())
    if (allText.includes(getSearchText(text))) fail('modelNeverReceives', index, text, 'reached the model');
  for (const [index, text] of modelReceivesOnce.entries()) {
    const count = lastText.split(getSearchText(text)).length - 1;
    if (count !== 1) fail('modelReceivesOnce', index, text, `occurs ${count} times in the last request`);
  }
}

function checkFiles({ files = {} }: Expectation, scope: Scope, addFailure: AddFailure): void {
  for (const [file, expected] of Object.entries(files)) {
    const actual = scope.state.files.get(file)?.trimEnd();
    const expectedText = typeof expected === 'string' ? expected.trimEnd() : expected?.contains;
    const isMet =
      typeof expected === 'object' && expected !== null ? actual?.includes(expected.contains) : actual === expectedText;
    const causes = (): Cause[] => [...scope.causes.getFileCauses(file), ...scope.getCallCauses()];
    if (!isMet)
      addFailure(
        ['files', file],
        `The file ${file} is not as expected.`,
        causes(),
        formatTextDiff(expectedText, actual),
      );
  }
}

function checkComponents(
  { listed = [], serversConnected = [] }: Expectation,
  { plugin, state }: Scope,
  addFailure: AddFailure,
): void {
  const { names = [], connectedServers = [] } = state.components ?? {};
  const isIn = (hostNames: string[], component: Component): boolean =>
    hostNames.includes(getListedName(plugin, component) ?? '');
  for (const component of listRunnableComponents(plugin.source)) {
    const index = listed.indexOf(component.name);
    if (index >= 0 && !isIn(names, component))
      addFailure(['listed', index], `The host does not list \`${component.name}\`.`, [{ component, behaviors: [] }]);
  }
  for (const component of plugin.source.mcpServers) {
    const index = serversConnected.indexOf(component.name);
    const causes: Cause[] = [{ component, behaviors: ['connection', 'variable'] }];
    if (index >= 0 && !isIn(connectedServers, component))
      addFailure(['serversConnected', index], `The server \`${component.name}\` is not connected.`, causes);
  }
}

function checkCall(call: ScriptedCall, turn: TurnRecord, causes: CauseFinder, addFailure: AddFailure): void {
  const { step, parent } = call;
  const { blocked, toolsOffered = [], toolsNeverOffered = [], toolsAllowed }: SubagentExpectation = step.expect ?? {};
  const { status = 'not reached', offeredTools } = turn.calls.get(step) ?? {};
  const subject = describeCall(step);
  const getStatusCauses = (): Cause[] => {
    if (parent && turn.calls.get(parent)?.status !== 'ran')
      return causes.getCallCauses({ step: parent }, 'extra-block');
    if (status === 'not reached' || status === 'unfinished') return causes.getTurnEndCauses();
    return causes.getCallCauses(call, blocked ? 'missed-block' : 'extra-block');
  };
  if (blocked !== undefined && status !== (blocked ? 'blocked' : 'ran'))
    return addFailure(
      ['blocked'],
      `${subject} should ${blocked ? 'be blocked' : 'run'}, but ${STATUS_TEXTS[status]}.`,
      getStatusCauses(),
    );
  if (toolsOffered.length + toolsNeverOffered.length === 0 && !toolsAllowed) return;
  if (!offeredTools)
    return addFailure([], `${subject} started no subagent.`, [...getStatusCauses(), ...causes.getSubagentCauses(step)]);
  const missing = toolsOffered.filter((id) => !offeredTools.includes(id));
  const isForbidden = (id: string): boolean =>
    toolsNeverOffered.some((one) => one === id) || toolsAllowed?.some((one) => one === id) === false;
  const extra = [...new Set(offeredTools)].filter(isForbidden);
  if (missing.length > 0) {
    const diff = formatDiff([missing.join(', ')], []);
    addFailure(
      ['toolsOffered'],
      `The subagent of ${subject} is offered too few tools.`,
      causes.getSubagentCauses(step, 'missing-tools'),
      diff,
    );
  }
  if (extra.length > 0) {
    const diff = formatDiff([], [extra.join(', ')]);
    addFailure(
      [],
      `The subagent of ${subject} is offered a forbidden tool.`,
      causes.getSubagentCauses(step, 'extra-tools'),
      diff,
    );
  }
}

/** A Stop hook runs again after it has continued the turn. A hook that follows a call needs the call to have run. */
function checkHookRuns(
  { generated }: Scenario,
  turn: TurnRecord | undefined,
  causes: CauseFinder,
  addFailure: AddFailure,
): void {
  const haveCallsRun = [...(turn?.calls.values() ?? [])].every(({ status }) => status === 'ran');
  for (const hook of generated?.tracedHooks ?? []) {
    const count = turn?.hookRuns.filter((id) => id === getTraceId(hook)).length ?? 0;
    const isMet = getEventTraits(hook.event).isStop ? count >= 1 : count === 1;
    if (isMet || (!haveCallsRun && !getEventTraits(hook.event).precedesCall)) continue;
    addFailure([], `The hook ${formatHookName(hook)} ran ${count} times.`, causes.getHookRunCauses(hook));
  }
}

/** `sourceRecord` only serves to find the component from which a missing text comes. */
export function checkExpectations(
  scenario: Scenario,
  plugin: HostPlugin,
  record: ScenarioRecord,
  sourceRecord: ScenarioRecord = record,
): ObservedDifference[] {
  const failures: ObservedDifference[] = [];
  const callCausesByTurn = scenario.turns.map((): Cause[] => []);
  const createCauseFinder = (start: number, end: number): CauseFinder =>
    new CauseFinder(plugin.source, scenario, scenario.turns.slice(start, end), [record.turns.slice(start, end)]);
  const createAdder =
    (...basePath: PropertyKey[]): AddFailure =>
    (path, message, causes, diff) =>
      void failures.push({ kind: 'expectation', message, diff, causes, path: [...basePath, ...path] });

  function checkScope(
    expectation: Expectation | undefined,
    start: number,
    end: number,
    state: StateRecord,
    addFailure: AddFailure,
  ): void {
    if (!expectation) return;
    const causes = createCauseFinder(start, end);
    const earlierTurns = scenario.turns.slice(0, end);
    const interruptions = earlierTurns.flatMap(({ compact, resume }) =>
      compact ? 'compaction' : resume ? 'resume' : [],
    ) as ('compaction' | 'resume')[];
    const scope: Scope = {
      plugin,
      state,
      causes,
      turns: record.turns.slice(start, end),
      getCallCauses: () => callCausesByTurn.slice(start, end).flat(),
      getTextCauses(text) {
        const texts = [...sourceRecord.turns, ...record.turns].flatMap(({ pluginTexts }) => pluginTexts);
        const { text: wholeText = text, ...origin } = texts.find((one) => one.text.includes(text)) ?? {};
        const [firstLine = ''] = text.split('\n');
        const line = wholeText.split('\n').find((one) => one.includes(firstLine)) ?? firstLine;
        const textCauses = createCauseFinder(0, end).getTextCauses(line, origin);
        return textCauses.map(({ component, behaviors }) => ({
          component,
          behaviors: [...behaviors, ...interruptions],
        }));
      },
    };
    for (const check of [checkText, checkFiles, checkComponents]) check(expectation, scope, addFailure);
  }

  for (const [index, turn] of scenario.turns.entries()) {
    const turnRecord = record.turns[index] as ScenarioRecord['turns'][number];
    const causes = createCauseFinder(index, index + 1);
    const failureCount = failures.length;
    for (const call of listCalls(turn.model))
      checkCall(call, turnRecord, causes, createAdder('turns', index, ...call.path, 'expect'));
    callCausesByTurn[index] = failures.slice(failureCount).flatMap((failure) => failure.causes);
    checkScope(turn.expect, index, index + 1, turnRecord.state, createAdder('turns', index, 'expect'));
  }
  checkScope(scenario.expect, 0, scenario.turns.length, record.state, createAdder('expect'));
  checkHookRuns(scenario, record.turns.at(-1), createCauseFinder(0, scenario.turns.length), createAdder());
  return failures;
}
