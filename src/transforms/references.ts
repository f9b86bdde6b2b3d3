import { enforceLimit } from '../files/limits.ts';
import { findHiddenSkills } from '../formats/name-collisions.ts';
import { HOSTS } from '../formats/registry.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { listPromptComponents } from '../ir/inventory.ts';
import { appendText } from '../ir/segments.ts';
import type { SourceLocation, Plugin, Prompt, ReferenceTarget } from '../ir/types.ts';
import { BUILTIN_AGENTS } from '../ir/vocabulary.ts';
import { type Dialect, getUnprefixedName } from '../formats/dialect.ts';
import { createLocationTracker } from '../syntax/location-tracker.ts';
import { parseTool, type ServerScope } from '../formats/tool-names.ts';

type Kind = 'command' | 'skill' | 'agent';
type NameIndex = Map<string, Partial<Record<Kind, ReferenceTarget>>>;

interface Scope extends ServerScope {
  dialect: Dialect;
  /** Plugin-prefixed names, which are references in any context. */
  qualified: NameIndex;
  /** Unprefixed names, which may be ordinary words. They are references only where the context indicates it. */
  bare: NameIndex;
}

const NAME = String.raw`\w(?:[\w./:-]{0,200}\w)?`;
/** Letters outside ASCII, without the punctuation of Chinese and Japanese. */
const LETTER = String.raw`\u00c0-\u1fff\u3040-\ud7ff`;
/** Chinese has no spaces, so only a verb such as "run" or "use" tells a command from a path or an "and/or". */
const WORD_START = `(?:(?<![${LETTER}])|(?<=[运执]行|[運執]行|[使调調请請]用|输入|輸入))`;
const AGENT_KEY = /(?:subagent_type|agent_type|agentType)[\s"'`*]{0,4}[=:][\s"'`*]{0,4}$|(?<!\w)@agent-$/;
const NOUN_AFTER = /^[`"'*]{0,3} (?:sub-?)?(agent|skill)\b/;
const HTTP_VERB = /\b(?:(?:GET|POST|PUT|PATCH|DELETE)(?:(?: requests?)? (?:to|from|on|at))? +[`"']?|(?:cd|ls) +)$/;
const ROUTE_AFTER = /^[`"']? (?:endpoint|route)\b/;
/** Prefilters, since most lines contain no candidate reference. */
// `a:b`, `_type`, `agentType` or `mcp__`. V8 scans four times as fast when one rare class leads.
const QUALIFIED_PREFILTER = /[:_T](?:(?<=\w:)\w|(?<=_)type|(?<=agentT)ype|(?<=mcp_)_)/g;
const ANY_PREFILTER = /\w:\w|_type|agentType|mcp__|\/[\w\u00c0-\ud7ff]|agent\b|skill\b/g;

/**
 * Converts names in prompts that resolve on the source host to references, and resolves each `agent` field. Returns a
 * function that does the same for a new copy of one of `plugins`.
 */
export function resolveReferences(plugins: readonly Plugin[]): (copy: Plugin) => void {
  const qualified: NameIndex = new Map();
  const scopes = createScopes(plugins, qualified);
  const candidate = createCandidatePattern(scopes.map(([, scope]) => scope));
  const resolvePlugin = (plugin: Plugin, scope: Scope): void => {
    for (const component of listPromptComponents(plugin)) {
      component.prompt = parsePromptReferences(component.prompt, component.places.prompt, scope, candidate);
    }
    resolveAgents(plugin, scope);
  };
  for (const [plugin, scope] of scopes) resolvePlugin(plugin, scope);
  return (copy) => resolvePlugin(copy, createScope(copy, qualified));
}

/** Resolves only `agent` fields, for plugins that are not ported and whose prompts need no rewriting. */
export function resolveAgentFields(plugins: readonly Plugin[]): void {
  if (!plugins.some(({ commands, skills }) => [...commands, ...skills].some(({ agent }) => agent))) return;
  for (const [plugin, scope] of createScopes(plugins)) resolveAgents(plugin, scope);
}

function resolveAgents({ name, commands, skills }: Plugin, scope: Scope): void {
  for (const component of [...commands, ...skills]) {
    if (typeof component.agent === 'string')
      component.agent = resolveAgentName(component.agent, name, scope) ?? component.agent;
  }
}

function createScopes(plugins: readonly Plugin[], qualified: NameIndex = new Map()): [Plugin, Scope][] {
  return plugins.map((plugin) => [plugin, createScope(plugin, qualified)]);
}

function createScope(plugin: Plugin, qualified: NameIndex): Scope {
  const { dialect } = HOSTS[plugin.format];
  const standalone = plugin.layout === 'standalone';
  const bare: NameIndex = new Map();
  const hiddenSkills: ReadonlySet<object> = findHiddenSkills(plugin);
  const kinds = { command: plugin.commands, skill: plugin.skills, agent: plugin.agents };
  for (const kind of ['command', 'skill', 'agent'] as const) {
    for (const component of kinds[kind]) {
      const target: ReferenceTarget = { kind, plugin: plugin.name, name: component.name };
      const addName = (index: NameIndex, name: string): void =>
        void index.set(name, { [kind]: target, ...index.get(name) });
      const label = 'label' in component && component.label ? [component.label] : [];
      const unprefixed = getUnprefixedName(kind, component.name, dialect);
      const listedName = standalone ? unprefixed : dialect.getQualifiedName(kind, plugin.name, component.name);
      for (const name of standalone ? [] : label) addName(qualified, `${plugin.name}:${name}`);
      if (!hiddenSkills.has(component)) {
        if (!standalone) addName(qualified, `${plugin.name}:${component.name}`);
        addName(listedName === unprefixed ? bare : qualified, listedName);
      }
      for (const name of 'aliases' in component ? [...label, ...component.aliases] : []) addName(bare, name);
    }
  }
  const servers = plugin.mcpServers.map(({ name }) => name);
  return { dialect, qualified, bare, servers, plugin: standalone ? undefined : plugin.name };
}

function resolveAgentName(
  name: string,
  plugin: string,
  { qualified, bare, dialect }: Scope,
): ReferenceTarget | undefined {
  const builtin = BUILTIN_AGENTS.find((id) => dialect.builtinAgents[id] === name);
  const pluginAgent = qualified.get(name)?.agent ?? bare.get(name)?.agent;
  return (
    pluginAgent ?? (builtin ? { kind: 'builtin-agent', name: builtin } : qualified.get(`${plugin}:${name}`)?.agent)
  );
}

function parsePromptReferences(
  prompt: Prompt,
  start: SourceLocation | undefined,
  scope: Scope,
  candidate: RegExp,
): Prompt {
  const result: Prompt = [];
  let place = start;
  let references = 0;
  for (const segment of prompt) {
    if (segment.type !== 'text') {
      result.push(segment);
      place = createLocationTracker(segment.spelling, segment.place ?? place)(segment.spelling.length);
      continue;
    }
    const { text } = segment;
    const getLocation = createLocationTracker(text, place);
    let consumed = 0;
    for (const { spelling, index } of findCandidates(
      text,
      candidate,
      scope.bare.size > 0 ? ANY_PREFILTER : QUALIFIED_PREFILTER,
    )) {
      const target = resolveTarget(spelling, text, index, scope);
      if (!target) continue;
      enforceLimit('placeholders', ++references, start ?? createFileLocation('.'));
      appendText(result, text.slice(consumed, index));
      const location = getLocation(index);
      result.push({
        type: 'reference',
        target,
        slash: spelling.startsWith('/'),
        spelling,
        ...(location && { place: location }),
      });
      consumed = index + spelling.length;
    }
    appendText(result, text.slice(consumed));
  }
  return result;
}

/** Non-ASCII names are matched literally, since such text has no word boundary where `/deploy` ends. */
function createCandidatePattern(scopes: Scope[]): RegExp {
  const indexes = new Set(scopes.flatMap(({ qualified, bare }) => [qualified, bare]));
  const isWide = new RegExp(String.raw`^(?=.*[${LETTER}])[\w:${LETTER}-]+$`);
  const wide = [...indexes].flatMap((index) => [...index.keys()]).filter((name) => isWide.test(name));
  const known = String.raw`${WORD_START}\/(?:${wide.join('|')})(?![${LETTER}]|[.:][\w${LETTER}])|`;
  const start = String.raw`(?:(?<![\w./:@$~<\\-])|(?<=@agent-))`;
  return new RegExp(String.raw`${start}(?:${wide.length > 0 ? known : ''}\/?${NAME})(?![\w/-])`, 'g');
}

function* findCandidates(
  text: string,
  candidate: RegExp,
  prefilter: RegExp,
): Generator<{ spelling: string; index: number }> {
  prefilter.lastIndex = 0;
  for (let hit = prefilter.exec(text); hit; hit = prefilter.exec(text)) {
    const start = text.lastIndexOf('\n', hit.index) + 1;
    const end = text.indexOf('\n', hit.index);
    prefilter.lastIndex = end === -1 ? text.length : end;
    for (const match of text.slice(start, prefilter.lastIndex).matchAll(candidate)) {
      yield { spelling: match[0], index: start + match.index };
    }
  }
}

function resolveTarget(spelling: string, text: string, index: number, scope: Scope): ReferenceTarget | undefined {
  const { qualified, bare, dialect, plugin = '' } = scope;
  const getTextBefore = (): string => text.slice(Math.max(0, index - 32), index);
  const getTextAfter = (): string => text.slice(index + spelling.length, index + spelling.length + 16);
  if (spelling.startsWith('/')) {
    const named = qualified.get(spelling.slice(1)) ?? bare.get(spelling.slice(1));
    const isRoute = (): boolean => HTTP_VERB.test(getTextBefore()) || ROUTE_AFTER.test(getTextAfter());
    return named && !isRoute() && !/[)}\]*]$/.test(getTextBefore().replace(/(?<=^|\s)\*\*$/, ''))
      ? (named.command ?? named.skill)
      : undefined;
  }
  if (spelling.startsWith('mcp__')) {
    const tool = parseTool(spelling.replace(/__$/, ''), dialect, scope);
    const isOwn = tool.type === 'mcp' && tool.tool !== undefined && scope.servers.includes(tool.server);
    return isOwn && tool.plugin === scope.plugin ? { kind: 'tool', tool } : undefined;
  }
  const agent = resolveAgentName(spelling, plugin, scope);
  if (agent && AGENT_KEY.test(getTextBefore())) return agent;
  const named = qualified.get(spelling);
  if (!named && !bare.has(spelling)) return undefined;
  const noun = NOUN_AFTER.exec(getTextAfter())?.[1];
  const kind = noun === 'agent' || noun === 'skill' ? noun : undefined;
  if (named) return (kind && named[kind]) ?? named.agent ?? named.skill ?? named.command;
  // An alias is only another way to invoke a command, so prose that mentions it is not rewritten.
  const target = kind && bare.get(spelling)?.[kind];
  const isListedName =
    target &&
    'plugin' in target &&
    (!scope.plugin || dialect.getQualifiedName(target.kind, plugin, target.name) === spelling);
  return isListedName ? target : undefined;
}
