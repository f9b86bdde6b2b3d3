// Which components of the plugin could cause each kind of difference, and through which of their behaviors.
import { searchScripts, type ScriptSearch } from '../../emitters/hooks/script-search.ts';
import { getBaseName } from '../../files/paths.ts';
import type { Behavior } from '../../ir/behaviors.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { isGuard } from '../../ir/inventory.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Hook, Plugin } from '../../ir/types.ts';
import { matchesCall } from '../hook-matching.ts';
import type { Component } from '../host-plugin.ts';
import { normalizeWhitespace } from '../playback/normalize.ts';
import type { RecordedText, TurnRecord } from '../playback/record-turn.ts';
import { matchesLiterals, splitPromptLines, type PromptLine } from '../prompt-lines.ts';
import { listCalls, type Scenario, type ScriptedCall } from '../scenarios/scenario.ts';
import type { CallStep, Turn } from '../scenarios/schema.ts';
import type { Cause } from './difference.ts';
import { listFiredHooks, listInvocations, startsSubagent, type Invocation } from './invocations.ts';
import { listFragments } from './text-fragments.ts';

const READING_COMMAND = /\b(?:cat|sed|rg|grep|head|tail)\b/;

/** Whether the port runs a call that it should not, or the reverse. */
export type BlockDirection = 'missed-block' | 'extra-block';

function createCauses(components: readonly (Component | undefined)[], ...behaviors: Behavior[]): Cause[] {
  return components.flatMap((component) => (component === undefined ? [] : { component, behaviors }));
}

function getHookCommand({ handler }: Hook): string {
  return handler.type === 'module' ? handler.path : listHandlerTemplates(handler).map(getRawText).join(' ');
}

function hasShellBlock({ prompt }: Invocation['component']): boolean {
  return prompt.some(({ type }) => type === 'shell');
}

function readsFiles(step: CallStep): boolean {
  return step.tool === 'shell'
    ? READING_COMMAND.test(step.input.command)
    : ['read', 'glob', 'grep'].includes(step.tool);
}

const isContinued = ({ textResponseCount }: TurnRecord): boolean => textResponseCount > 1;

/** Covers all of the turns that it is given. */
export class CauseFinder {
  readonly invocations: Invocation[];
  private readonly plugin: Plugin;
  private readonly calls: ScriptedCall[];
  /** Each hook that can fire, with the component under which it is reported. */
  private readonly hookOwners: Map<Hook, Component>;
  /** The conditions that occur in the turns, and that a diagnostic about a hook can be limited to. */
  private readonly conditions: Behavior[];
  /** The records of the turns, for each host. */
  private readonly hostRecords: readonly (readonly TurnRecord[])[];
  private readonly hasVariables: boolean;
  private readonly promptLines = new Map<Component, PromptLine[]>();
  private readonly hookSearches = new Map<Hook, ScriptSearch>();

  constructor(
    plugin: Plugin,
    scenario: Scenario,
    turns: readonly Turn[],
    hostRecords: readonly (readonly TurnRecord[])[],
  ) {
    const records = hostRecords.flat();
    this.hostRecords = hostRecords;
    this.plugin = plugin;
    this.calls = turns.flatMap(({ model }) => listCalls(model));
    this.invocations = listInvocations(plugin, turns);
    this.hookOwners = listFiredHooks(plugin, turns, this.invocations, records);
    // A hook can store what it read from a command, and act on it in a later turn.
    const turnsSoFar = scenario.turns.slice(0, scenario.turns.findLastIndex((turn) => turns.includes(turn)) + 1);
    const conditions: (Behavior | false)[] = [
      records.some(({ calls }) => calls.values().some((call) => call.hasCommandFailed)) && 'failed-command',
      records.some((record) => record.hasPluginChanged) && 'plugin-root-write',
      turnsSoFar.some(({ command }) => command !== undefined) && 'typed-command',
      // What happens after a continuation cannot be the reason why only one host continues.
      hostRecords.every((ofHost) => ofHost.some(isContinued)) && 'continued-turn',
      startsSubagent(this.listSteps(), this.invocations) && 'subagent-hook',
    ];
    this.conditions = conditions.filter((condition) => condition !== false);
    this.hasVariables = scenario.env !== undefined;
  }

  getCallCauses({ step, parent }: Omit<ScriptedCall, 'path'>, direction: BlockDirection): Cause[] {
    const limit = direction === 'missed-block' ? 'extra-tools' : 'missing-tools';
    const called = this.invocations.filter((invocation) => invocation.step === step && !invocation.loader);
    // The limits of an agent hold in its subagent, and those of a command or skill for the rest of the turn.
    const limiting = this.invocations.filter(({ component, ...invocation }) =>
      'mode' in component ? parent && invocation.step === parent : invocation.step !== step,
    );
    // A server can return an error because of its working directory or its variables.
    const hasFailed = this.hostRecords.flat().some(({ calls }) => calls.get(step)?.status === 'failed');
    const guards = this.listCallHooks(step).filter(isGuard);
    return [
      ...(hasFailed ? createCauses([this.findCalledTool(step)], 'process-environment') : []),
      ...this.getHookCauses(guards, [step], direction),
      ...this.getStoredStateCauses(guards),
      ...createCauses(
        called.map(({ component }) => component),
        direction,
      ),
      ...createCauses([this.findCalledTool(step)], 'connection', 'variable', direction),
      ...createCauses(
        limiting.map(({ component }) => component),
        limit,
        ...(direction === 'extra-block' ? ['tool-name' as const] : []),
      ),
      ...(parent ? this.getSubagentCauses(parent) : []),
    ];
  }

  /** For the tools of the subagent that `step` starts, or without `behaviors` for whether it starts one. */
  getSubagentCauses(step: CallStep, ...behaviors: Behavior[]): Cause[] {
    const components = this.invocations
      .filter((invocation) => invocation.step === step)
      .map(({ component }) => component);
    return createCauses(components, 'delegation', ...behaviors);
  }

  getTurnEndCauses(): Cause[] {
    const hooks = this.listHooks().filter(
      ({ event, background }) => !getEventTraits(event).startsSession && background !== 'detached',
    );
    const typed = this.invocations.filter(({ step, loader }) => !step && !loader).map(({ component }) => component);
    return [
      ...this.getHookCauses(hooks, this.listSteps(), 'turn-end'),
      ...createCauses(typed, 'turn-end', 'shell-block', 'delegation'),
      ...createCauses(typed.filter(hasShellBlock), 'failed-block'),
    ];
  }

  getHookRunCauses(hook: Hook): Cause[] {
    return this.getHookCauses([hook], this.listSteps()).map(({ component, behaviors }) => ({
      component,
      behaviors: behaviors.filter((behavior) => behavior !== 'hook-input'),
    }));
  }

  /** The causes of `line` if it is the expansion of a line of an invoked prompt. Otherwise none. */
  getPromptLineCauses(line: string, { event, step }: Omit<RecordedText, 'text'> = {}): Cause[] {
    return (event ? [] : this.listInvocationsOf(step)).flatMap((invocation) => {
      const matchingLines = this.getPromptLines(invocation).filter(
        ({ literals }) => literals.some(Boolean) && matchesLiterals(literals, line),
      );
      const isLiteral = matchingLines.some(({ literals }) => literals.length === 1);
      return matchingLines.length > 0 ? this.getPromptCauses(invocation, isLiteral ? [] : matchingLines, line) : [];
    });
  }

  getTextCauses(line: string, origin: Omit<RecordedText, 'text'> = {}): Cause[] {
    const { event, step } = origin;
    const promptLineCauses = this.getPromptLineCauses(line, origin);
    if (promptLineCauses.length > 0) return promptLineCauses;
    // Hosts give the feedback of SubagentStop the same label as that of Stop.
    const hooks = step
      ? this.listCallHooks(step)
      : this.listHooks().filter((hook) => hook.event.endsWith(event ?? '') && this.canSendText(hook));
    const mentioning = this.selectMentioning(hooks, line);
    const behaviors: Behavior[] = step ? ['hook-context', 'tool-output'] : ['hook-context'];
    const hookCauses = this.getHookCauses(
      mentioning ?? this.selectMostSimilar(hooks, line),
      step ? [step] : this.listSteps(),
      ...behaviors,
    ).map((cause) => ({ ...cause, line }));
    if (event || mentioning) return hookCauses;
    // A placeholder can expand to whole lines.
    const placeholderCauses = this.listInvocationsOf(step).flatMap((invocation) =>
      this.getPromptCauses(invocation, this.getPromptLines(invocation), line),
    );
    const callCauses = step ? [...this.getProcessCauses(step), ...this.getArgumentCauses(line, step)] : [];
    return [...hookCauses, ...placeholderCauses, ...callCauses];
  }

  getFileCauses(file: string): Cause[] {
    const hooks = this.listHooks();
    const components = this.invocations.map(({ component }) => component);
    return [
      ...this.getHookCauses(this.selectMentioning(hooks, getBaseName(file)) ?? hooks, this.listSteps()),
      ...createCauses(components.filter(hasShellBlock), 'shell-block'),
      ...createCauses(
        this.invocations.flatMap(({ component, args }) => (args.includes('!`') ? component : [])),
        'argument-quoting',
      ),
      ...this.listSteps().flatMap((step) => this.getProcessCauses(step)),
    ];
  }

  private listSteps(): CallStep[] {
    return this.calls.map(({ step }) => step);
  }

  private listHooks(): Hook[] {
    return [...this.hookOwners.keys()];
  }

  private listCallHooks(step: CallStep): Hook[] {
    return this.listHooks().filter((hook) => matchesCall(hook, step, this.plugin));
  }

  /** Without `step`, all of them. */
  private listInvocationsOf(step: CallStep | undefined): Invocation[] {
    return this.invocations.filter((invocation) => !step || invocation.step === step);
  }

  private findCalledTool(step: CallStep): Component | undefined {
    if (step.tool === 'mcp') return this.plugin.mcpServers.find(({ name }) => name === step.input.server);
    return step.tool === 'custom' ? this.plugin.tools.find(({ name }) => name === step.input.name) : undefined;
  }

  /** The hooks whose source contains `text`, if there are any. The others are then not its cause. */
  private selectMentioning(hooks: readonly Hook[], text: string): Hook[] | undefined {
    const mentioning = hooks.filter((hook) => this.isInHookSource(hook, text));
    return mentioning.length > 0 ? mentioning : undefined;
  }

  /** The hooks whose source has the most fragments of `line`. All of them if none has a third of the fragments. */
  private selectMostSimilar(hooks: readonly Hook[], line: string): readonly Hook[] {
    const fragments = listFragments(line);
    const counts = hooks.map((hook) => fragments.filter((fragment) => this.isInHookSource(hook, fragment)).length);
    const maxCount = Math.max(...counts);
    return 3 * maxCount < fragments.length ? hooks : hooks.filter((_, index) => counts[index] === maxCount);
  }

  private isInHookSource(hook: Hook, text: string): boolean {
    const search = this.hookSearches.getOrInsertComputed(hook, () => searchScripts(getHookCommand(hook), this.plugin));
    return search.contains(text);
  }

  /** The text of a Stop hook reaches the model only if it continues the turn. */
  private canSendText({ event }: Hook): boolean {
    return (
      !getEventTraits(event).endsTurn || this.hostRecords.flat().some(isContinued) || this.hostRecords.length === 1
    );
  }

  /** Whether the outputs of `step` on two hosts differ, and only in their white space. */
  private differsInWhitespace(step: CallStep): boolean {
    const outputs = this.hostRecords.flat().flatMap(({ calls }) => calls.get(step)?.output ?? []);
    return new Set(outputs).size > 1 && new Set(outputs.map((output) => output.replace(/\s/g, ''))).size === 1;
  }

  /** If the trigger or the input of a hook differs, all its effects can. */
  private getHookCauses(hooks: readonly Hook[], steps: readonly CallStep[], ...behaviors: Behavior[]): Cause[] {
    const inputs: Behavior[] = ['hook-trigger', 'hook-input', ...this.conditions];
    if (steps.some(readsFiles)) inputs.push('shell-read');
    return createCauses(
      hooks.map((hook) => this.hookOwners.get(hook) ?? hook),
      ...inputs,
      ...behaviors,
    );
  }

  /** A guard can decide by the result of an earlier command, which its script stored when it ran for another event. */
  private getStoredStateCauses(guards: readonly Hook[]): Cause[] {
    if (!this.conditions.includes('failed-command')) return [];
    const commands = new Set(guards.map(getHookCommand));
    const hooks = this.listHooks().filter((hook) => !guards.includes(hook) && commands.has(getHookCommand(hook)));
    return createCauses(
      hooks.map((hook) => this.hookOwners.get(hook) ?? hook),
      'failed-command',
    );
  }

  /** What can change the output and the effects of a shell command or of a server's tool. */
  private getProcessCauses(step: CallStep): Cause[] {
    if (step.tool !== 'shell') {
      // Structured content is JSON, which a server's text may repeat with other indentation.
      if (this.differsInWhitespace(step))
        return createCauses([this.findCalledTool(step)], 'text-blocks', 'tool-output');
      const inherited: Behavior[] = this.hasVariables ? ['inherited-variables'] : [];
      return createCauses([this.findCalledTool(step)], 'process-environment', 'variable', 'tool-output', ...inherited);
    }
    const programs = this.plugin.bin.filter((name) => step.input.command.includes(name)).map((name) => `bin:${name}`);
    const startHooks = this.listHooks().filter(({ event }) => getEventTraits(event).startsSession);
    return createCauses(
      [...this.invocations.map(({ component }) => component), ...programs, ...startHooks],
      'process-environment',
    );
  }

  /** CodeBuddy appends the model's call as `/name arguments` to a prompt that has no placeholder. */
  private getArgumentCauses(line: string, step: CallStep): Cause[] {
    const appendedArgs = /^\/\S+ ?(.*)/.exec(line)?.[1];
    const invocations = this.listInvocationsOf(step).filter(({ args }) => normalizeWhitespace(args) === appendedArgs);
    return createCauses(
      invocations.map(({ component }) => component),
      'model-arguments',
    );
  }

  private getPromptLines({ component }: Invocation): PromptLine[] {
    return this.promptLines.getOrInsertComputed(component, () =>
      splitPromptLines(component.prompt).map(({ literals, behaviors }) => ({
        literals: literals.map(normalizeWhitespace),
        behaviors,
      })),
    );
  }

  /** `text` is from the prompt of `invocation`, and has the placeholders of `promptLines`. */
  private getPromptCauses(invocation: Invocation, promptLines: readonly PromptLine[], text: string): Cause[] {
    const { component, step, loader, args } = invocation;
    const behaviors: Behavior[] = ['prompt', ...new Set(promptLines.flatMap((line) => line.behaviors))];
    if (behaviors.includes('arguments') && /^$|["'$`]/.test(args)) behaviors.push('argument-quoting');
    if (behaviors.includes('arguments') && step) behaviors.push('model-arguments');
    if (/[$@{]|!`/.test(text)) behaviors.push('escaped-text');
    if (!step && !loader) behaviors.push('user-invocation');
    const typedLoader: Behavior[] = step ? [] : ['user-invocation'];
    return [
      ...createCauses([component], ...behaviors),
      ...createCauses([loader], 'mode' in component ? 'delegation' : 'preloaded-skills', ...typedLoader),
    ];
  }
}
