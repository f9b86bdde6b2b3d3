// Scenarios that follow from the IR alone.
import { findHiddenSkills } from '../../formats/name-collisions.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import { flattenSegments, getRawText } from '../../ir/segments.ts';
import type { Agent, Instruction, SourceLocation, Plugin, ToolId, ToolRule } from '../../ir/types.ts';
import { splitPromptLines } from '../prompt-lines.ts';
import { generateHookScenarios } from './generate-hooks.ts';
import { generateRuleScenarios } from './generate-rules.ts';
import type { Scenario } from './scenario.ts';
import type { ScenarioDocument, SubagentExpectation, Turn } from './schema.ts';

const ARGUMENT_WORDS = ['alpha', 'bravo', 'charlie', 'delta', 'echo', 'foxtrot', 'golf', 'hotel', 'india', 'juliett'];
/** A host compacts a longer conversation by itself, so a new session starts after this much prompt text. */
const MAX_SESSION_PROMPT_LENGTH = 100_000;

function createScenario(location: SourceLocation, document: ScenarioDocument): Scenario {
  return { ...document, locate: () => location, generated: {} };
}

/** The start of the first line that has no placeholder and nothing that a host could take for one. */
function findLiteralText({ prompt }: Instruction | Agent): string[] {
  const line = splitPromptLines(prompt)
    .map(({ literals }) => (literals.length === 1 ? (literals[0] ?? '').trim() : ''))
    .find((text) => text.length >= 8 && !/[$@{!<]/.test(text));
  return line === undefined ? [] : [line.slice(0, 200)];
}

function generateInstructionScenario(instruction: Instruction, kind: 'command' | 'skill'): Scenario[] {
  const { name, prompt, invocation, place } = instruction;
  if (!invocation.user && !invocation.model) return [];
  const segments = flattenSegments(prompt);
  const indexes = segments.flatMap((segment) => (segment.type === 'argument' ? segment.index : []));
  const isTyped = kind === 'command' ? invocation.user : !invocation.model;
  const hasArguments = kind === 'command' || indexes.length > 0 || segments.some(({ type }) => type === 'arguments');
  const wordCount = indexes.reduce((count, index) => Math.max(count, index + 1), 2);
  const args = hasArguments ? ARGUMENT_WORDS.slice(0, wordCount).join(' ') : '';
  const turn: Turn = isTyped
    ? { command: name, arguments: args }
    : { prompt: 'Load the skill.', model: [{ tool: 'skill', input: { name, arguments: args } }] };
  // A shell block may fail in the empty project, and then some hosts send nothing. The comparison still applies.
  const hasShellBlock = segments.some(({ type }) => type === 'shell');
  const expect = { modelReceives: hasShellBlock ? [] : findLiteralText(instruction) };
  return [
    createScenario(place, {
      name: `${kind} ${name} ${kind === 'command' ? 'expands' : 'loads'}`,
      turns: [turn],
      expect,
    }),
  ];
}

function listToolIds(rules: readonly ToolRule[]): (ToolId | 'mcp')[] {
  return rules.flatMap(({ tool }) => (tool.type === 'builtin' ? tool.id : tool.type === 'mcp' ? 'mcp' : []));
}

function generateAgentScenario(agent: Agent): Scenario[] {
  if (agent.mode === 'primary') return [];
  const { only, denied } = agent.tools;
  const expect: SubagentExpectation = {
    blocked: false,
    ...(only && { toolsAllowed: listToolIds(only) }),
    toolsNeverOffered: listToolIds(
      denied.filter(({ tool, pattern }) => tool.type === 'builtin' && pattern === undefined),
    ),
  };
  const turn: Turn = { prompt: 'Start the agent.', model: [{ tool: 'agent', input: { name: agent.name }, expect }] };
  const name = `agent ${agent.name} is offered only its tools`;
  return [createScenario(agent.place, { name, turns: [turn], expect: { modelReceives: findLiteralText(agent) } })];
}

/** These have no turn, and come last, since some drivers send a prompt of their own to list the components. */
function generateListingScenarios(plugin: Plugin): Scenario[] {
  const listed = listRunnableComponents(plugin).map(({ name }) => name);
  const listing = createScenario(plugin.manifest.place, {
    name: 'components are listed',
    turns: [],
    expect: { listed },
  });
  const servers = plugin.mcpServers
    .filter(({ disabled }) => !disabled)
    .map(({ name, place }) =>
      createScenario(place, { name: `server ${name} connects`, turns: [], expect: { serversConnected: [name] } }),
    );
  return listed.length > 0 ? [listing, ...servers] : servers;
}

/** The scenarios continue one another as far as possible, to save host starts. */
export function generateScenarios(plugin: Plugin): Scenario[] {
  const scenarios: Scenario[] = [];
  let promptLength = Infinity;
  function addScenarios(added: Scenario[], component?: Instruction | Agent): void {
    for (const scenario of added) {
      const isContinued = scenarios.length > 0 && (!component || promptLength < MAX_SESSION_PROMPT_LENGTH);
      promptLength = (isContinued ? promptLength : 0) + getRawText(component?.prompt ?? []).length;
      scenarios.push({ ...scenario, continue: isContinued });
      // These settings outlast the turn on some hosts, and would affect the later scenarios.
      if (component && 'invocation' in component && hasSessionSettings(component)) promptLength = Infinity;
    }
  }
  for (const agent of plugin.agents) addScenarios(generateAgentScenario(agent), agent);
  // A scenario names a skill as it names a command, so it cannot invoke a skill that a command hides.
  for (const skill of new Set(plugin.skills).difference(findHiddenSkills(plugin)))
    addScenarios(generateInstructionScenario(skill, 'skill'), skill);
  for (const command of plugin.commands) addScenarios(generateInstructionScenario(command, 'command'), command);
  addScenarios(generateListingScenarios(plugin));
  return [...scenarios, ...generateRuleScenarios(plugin), ...generateHookScenarios(plugin)];
}

function hasSessionSettings({ hooks, agent, fork }: Instruction): boolean {
  return hooks.length > 0 || (agent !== undefined && !fork);
}
