// Reads commands, agents and skills from their files and from the configuration.
import { enforceLimit } from '../../../files/limits.ts';
import { createEmptyAgent, createEmptyInstruction } from '../../../ir/constructors.ts';
import { fieldMissing, fieldType } from '../../../diagnostics/codes/reading.ts';
import { omitUndefined } from '../../../ir/json.ts';
import { appendText } from '../../../ir/segments.ts';
import type { Agent, Instruction, JsonObject, Model, Prompt, ToolPolicy } from '../../../ir/types.ts';
import { createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import { FieldReader } from '../../../syntax/field-reader.ts';
import { parsePrompt } from '../../../syntax/parse-prompt.ts';
import { mergeData, inlineFileReferences } from './config.ts';
import { toPluginPath, type OpenCodeContext } from './context.ts';
import { opencode } from '../dialect.ts';
import type { Document } from './documents.ts';
import { BUILTIN_AGENTS, parseRuleFields, PERMISSION_FIELDS, readRules, type Rule } from '../permission-rules.ts';
import { getRuleEffect, lowerRules, printRules, filterRestrictions } from './permissions.ts';

type Kind = 'command' | 'skill' | 'agent';
type Common = Pick<Agent, 'name' | 'path' | 'description' | 'prompt'>;

const BODY_KEYS = { command: ['template'], agent: ['prompt', 'system'] };
const MODES = ['subagent', 'primary', 'all'] as const;

/** Adds the configuration's inline definitions. The fields of a file with the same name override them. */
export function mergeInlineDefinitions(
  kind: 'command' | 'agent',
  files: ReadonlyMap<string, Document>,
  inline: readonly (Map<string, DataNode> | undefined)[],
  context: OpenCodeContext,
): Document[] {
  const documents = new Map(files);
  for (const [name, entry] of inline.flatMap((map) => [...(map ?? [])])) {
    const place = entry.keyLocation ?? entry.place;
    if (!entry.members || !name) {
      context.collector.refuse(fieldType(entry.place, { field: name, expected: 'an object with a name' }));
      continue;
    }
    const members = new Map(entry.members);
    const text = BODY_KEYS[kind].map((key) => members.get(key)).find((data) => typeof data?.value === 'string');
    for (const key of BODY_KEYS[kind]) members.delete(key);
    const frontmatter = createObjectNode(members, place);
    const file = documents.get(name);
    if (file) documents.set(name, { ...file, frontmatter: mergeData(frontmatter, file.frontmatter) });
    else if (text || kind === 'agent') {
      const body = text ? inlineFileReferences(text.value as string, text.place, context) : '';
      documents.set(name, { name, frontmatter, body, bodyLocation: text?.place ?? place });
    } else context.diagnostics.push(fieldMissing(place, { field: 'template', owner: `The command \`${name}\`` }));
  }
  return [...documents.values()];
}

/**
 * The frontmatter `name` renames an agent in OpenCode 1 but not in OpenCode 2. The path-derived name is used unless the
 * configuration references the frontmatter name, which shows that it targets OpenCode 1.
 */
export function applyReferencedNames(agents: readonly Document[], others: readonly Document[]): Document[] {
  const referencedNames = new Set(
    [...agents, ...others].flatMap(({ frontmatter, body }) => [
      frontmatter.members?.get('agent')?.value,
      ...[...body.matchAll(/subagent_type["']?\s?[=:]\s?["'`]?([\w./-]+)/g)].map(([, name]) => name),
    ]),
  );
  for (const { name } of agents) referencedNames.delete(name);
  return agents.map((agent) => {
    const name = agent.frontmatter.members?.get('name')?.value;
    return typeof name === 'string' && name && referencedNames.delete(name)
      ? { ...agent, name, pathName: agent.name }
      : agent;
  });
}

/** `{env:NAME}` is interpolated only in text that comes from a configuration file. */
function parseEnvPlaceholders(prompt: Prompt): Prompt {
  const result: Prompt = [];
  for (const segment of prompt) {
    if (segment.type !== 'text') result.push(segment);
    for (const [index, piece] of segment.type === 'text' ? segment.text.split(/\{env:([^{}]+)\}/).entries() : []) {
      if (index % 2 === 0) appendText(result, piece);
      else result.push({ type: 'env', name: piece, spelling: `{env:${piece}}` });
    }
  }
  return result;
}

function parseDocument(
  document: Document,
  kind: Kind,
  context: OpenCodeContext,
): { fields: FieldReader; common: Common } {
  const { name, file, frontmatter, body, bodyLocation } = document;
  enforceLimit('nameCharacters', name.length, frontmatter.place);
  const fields = new FieldReader(frontmatter, context, opencode.fields[kind]);
  fields.places.prompt = bodyLocation;
  const prompt = parsePrompt(body, { dialect: opencode, syntax: opencode.syntax[kind], place: bodyLocation });
  const common = {
    name: name.replaceAll('/', ':'),
    path: file && toPluginPath(file, context),
    description: fields.readString('description'),
    prompt: file ? prompt : parseEnvPlaceholders(prompt),
  };
  return { fields, common };
}

export function readModel(fields: FieldReader): Model | undefined {
  const name = fields.readField('model', 'model', '`provider/model`', ({ value, members }) => {
    const parts = members && ['providerID', 'model'].map((key) => members.get(key)?.value);
    if (parts?.every((part) => typeof part === 'string')) return parts.join('/');
    return typeof value === 'string' ? value.trim() : undefined;
  });
  return name ? { format: 'opencode', name } : undefined;
}

export function readTemperature(fields: FieldReader): number | undefined {
  return fields.readField('temperature', 'temperature', 'a number', ({ value }) =>
    typeof value === 'number' ? value : undefined,
  );
}

export function readMaxSteps(fields: FieldReader): number | undefined {
  const [legacySteps, steps = legacySteps] = [
    fields.readNumber('maxSteps', 'maxTurns'),
    fields.readNumber('steps', 'maxTurns'),
  ];
  return steps && Math.min(Math.ceil(steps), Number.MAX_SAFE_INTEGER);
}

export function readMode(fields: FieldReader): Agent['mode'] | undefined {
  return fields.readField('mode', 'mode', 'subagent, primary or all', ({ value }) =>
    MODES.find((mode) => mode === value),
  );
}

function readLabel(fields: FieldReader, { name }: Document): string | undefined {
  const label = fields.readString('name', 'label')?.trim();
  return label && label !== name ? label : undefined;
}

export function buildToolPolicy(rules: readonly Rule[], written: JsonObject, servers: readonly string[]): ToolPolicy {
  const { policy, overruled, lost } = lowerRules(rules, servers);
  const formatRules = (ruleList: Rule[]): string =>
    ruleList
      .map(({ key, pattern, effect }) => `\`${key}${pattern === '*' ? '' : `(${pattern})`}: ${effect}\``)
      .join(', ');
  const narrowed = `Only OpenCode has ordered rules and free wildcards, so the limit is stricter here than with ${formatRules(overruled)}.`;
  const nativeRules = omitUndefined({
    format: 'opencode' as const,
    fields: written,
    narrowed: overruled.length > 0 ? narrowed : undefined,
    lost: lost.length > 0 ? `Only OpenCode can keep an agent inside the project with ${formatRules(lost)}.` : undefined,
  });
  return rules.length > 0 || Object.keys(written).length > 0 ? { ...policy, written: nativeRules } : policy;
}

function getBuiltinRules(agent: string): Rule[] {
  return parseRuleFields({ permission: BUILTIN_AGENTS.get(agent)?.permission });
}

/** `shared` are the top-level rules, which apply to every agent. A disabled agent becomes an opaque component. */
export function readAgent(
  document: Document,
  shared: readonly Rule[],
  context: OpenCodeContext,
  impliedMode?: Agent['mode'],
): Agent[] {
  const { plugin, collector } = context;
  const { frontmatter, body, name } = document;
  const { fields, common } = parseDocument(document, 'agent', context);
  if ([fields.readBoolean('disable'), fields.readBoolean('disabled')].includes(true)) {
    const value = { ...(frontmatter.value as JsonObject), ...(body && { prompt: body }) };
    const source = common.path === undefined ? { value } : { path: common.path };
    plugin.opaque.push({ kind: 'agent', name: common.name, format: 'opencode', ...source, place: frontmatter.place });
    return [];
  }
  const written = PERMISSION_FIELDS.flatMap((key) => {
    // A `permissions` value that is not a list has no effect, and remains an unknown field.
    const data =
      key !== 'permissions' || frontmatter.members?.get(key)?.items ? fields.readAny(key, 'tools') : undefined;
    return data ? [[key, data.value] as const] : [];
  });
  const agentRules = readRules(frontmatter, collector);
  // Top-level denials apply to agents on every host. `ask` is left to each host's own settings.
  const denyRules = shared.map((rule): Rule => (rule.effect === 'ask' ? { ...rule, effect: 'allow' } : rule));
  const rules = [...getBuiltinRules(name), ...denyRules, ...agentRules];
  const inherited = filterRestrictions(shared);
  const rawFields =
    inherited.length > 0 ? { permission: printRules([...inherited, ...agentRules]) } : Object.fromEntries(written);
  const servers = plugin.mcpServers.map((server) => server.name);

  const agent = omitUndefined({
    ...createEmptyAgent(common.name, frontmatter.place),
    ...common,
    mode: readMode(fields) ?? impliedMode ?? BUILTIN_AGENTS.get(name)?.mode ?? 'all',
    tools: buildToolPolicy(rules, rawFields, servers),
    model: readModel(fields),
    temperature: readTemperature(fields),
    maxTurns: readMaxSteps(fields),
    color: fields.readString('color'),
    ...fields.collectMetadata(),
  });
  agent.extras = agent.extras.filter(({ key, value }) => key !== 'name' || value !== (document.pathName ?? name));
  return [agent];
}

/** Agents must be read first: a command whose agent is a subagent runs in a separate session. */
export function readCommand(
  document: Document,
  agents: ReadonlyMap<string, Agent>,
  context: OpenCodeContext,
): Instruction {
  const { fields, common } = parseDocument(document, 'command', context);
  const agent = fields.readString('agent');
  const pluginAgent = agents.get(agent?.replaceAll('/', ':') ?? '');
  const [subtask, subagent = subtask] = [fields.readBoolean('subtask', 'fork'), fields.readBoolean('subagent', 'fork')];
  const isSubagent = (pluginAgent ?? BUILTIN_AGENTS.get(agent ?? ''))?.mode === 'subagent';
  return omitUndefined({
    ...createEmptyInstruction(common.name, document.frontmatter.place),
    ...common,
    label: readLabel(fields, document),
    // OpenCode has no tool by which the model could start a command.
    invocation: { user: true, model: false },
    agent,
    fork: subagent ?? (isSubagent || undefined),
    // Other hosts have no `plan` agent, so the command takes over that agent's restrictions.
    tools: buildToolPolicy(agent === 'plan' && !pluginAgent ? getBuiltinRules(agent) : [], {}, []),
    model: readModel(fields),
    ...fields.collectMetadata(),
  });
}

/** A rule in `shared` may hide a skill from the model, so that only the user can invoke it. */
export function readSkill(document: Document, shared: readonly Rule[], context: OpenCodeContext): Instruction {
  const { fields, common } = parseDocument(document, 'skill', context);
  const label = readLabel(fields, document);
  const autoinvoke = document.frontmatter.members?.get('metadata')?.members?.get('opencode/autoinvoke')?.value;
  const hidden =
    fields.readRestrictionFlag('disable-model-invocation', true, 'invocation') ||
    [false, 'false'].includes(autoinvoke as string) ||
    [document.name, label ?? []].flat().some((name) => getRuleEffect(shared, 'skill', name) === 'deny');
  return omitUndefined({
    ...createEmptyInstruction(common.name, document.frontmatter.place),
    ...common,
    label,
    invocation: { user: true, model: !hidden },
    ...fields.collectMetadata(),
  });
}
