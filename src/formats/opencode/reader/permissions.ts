// Lowers ordered rules into the IR's unordered lists. If order cannot be represented, the result is stricter.
import { createBuiltinTool } from '../../../ir/builtin-tools.ts';
import type { JsonObject, Tool, ToolId, ToolPolicy, ToolRule } from '../../../ir/types.ts';
import { parseTool } from '../../tool-names.ts';
import { PERMISSION_TOOLS } from '../agent-fields.ts';
import { opencode } from '../dialect.ts';
import { formatServerName } from '../names.ts';
import type { Effect, Rule } from '../permission-rules.ts';
import { matchesRulePattern } from '../rule-patterns.ts';

export interface LoweredRules {
  policy: ToolPolicy;
  /** Rules that `policy` represents only in a stricter form. */
  overruled: Rule[];
  /** Rules that deny something other than a tool. */
  lost: Rule[];
}

/** The tools that one key controls. A denial must also cover `equivalents`, other hosts' tools for the same job. */
interface ToolGroup {
  name: string;
  tools: Tool[];
  equivalents?: Tool[];
}

/** A coarse rule matches more than its source rule, so it may only restrict. */
type CoarseRule = Rule & { coarse?: true };

/** Represents any name or text that no rule contains literally. */
const UNNAMED = '\0';
const EQUIVALENT_TOOLS: Record<string, ToolId> = { bash: 'powershell', edit: 'notebook-edit' };
const EXTERNAL_DIRECTORY_KEY = 'external_directory';
/** Keys that name no current OpenCode tool, or a tool that no other host has. */
const NON_TOOL_KEYS = new Set([
  EXTERNAL_DIRECTORY_KEY,
  ...'doom_loop list todoread plan_enter plan_exit codesearch execute write patch'.split(' '),
]);

/** Conservative: two patterns are disjoint only if their literal prefixes or literal suffixes differ. */
function mayOverlap(a: string, b: string): boolean {
  const [first = [], second = []] = [a, b].map((pattern) => pattern.replace(/ \*$/, '*').split(/[*?]/));
  const affixesMatch = (index: number, test: 'startsWith' | 'endsWith'): boolean => {
    const [one = '', other = ''] = [first.at(index), second.at(index)];
    return one[test](other) || other[test](one);
  };
  return affixesMatch(0, 'startsWith') && affixesMatch(-1, 'endsWith');
}

/** In OpenCode, `*` also matches path separators, and paths are relative to the project. */
function translatePattern({ pattern, effect }: Rule, subject: string): string {
  if (subject !== 'read' && subject !== 'edit') return effect === 'allow' ? pattern : pattern.replaceAll('?', '*');
  const path = pattern.replace(/^\$HOME\//, '~/').replace(/^\*\//, '**/');
  // On other hosts a bare file name matches at any depth, which is safe only for a denial.
  if (!path.includes('/')) return path.startsWith('*') ? path : `${effect === 'deny' ? '.' : ''}/${path}`;
  return path.replace(/^\//, '//').replace(/(?<!\*\*)\/\*(?=[^*/])/g, '/**/*');
}

function getToolGroups(
  rules: readonly Rule[],
  servers: readonly string[],
): { named: ToolGroup[]; foreign: ToolGroup[] } {
  const named = Object.entries(PERMISSION_TOOLS).map(([name, ids]): ToolGroup => ({
    name,
    tools: ids.map(createBuiltinTool),
    equivalents: EQUIVALENT_TOOLS[name] && [createBuiltinTool(EQUIVALENT_TOOLS[name])],
  }));
  const serverKeys = servers.map((server) => `${formatServerName(server)}_*`);
  const keys = rules
    .map(({ key }) => key)
    .filter((key) => !Object.hasOwn(PERMISSION_TOOLS, key) && !NON_TOOL_KEYS.has(key));
  const foreign = [...new Set([...serverKeys, ...keys])].flatMap((key): ToolGroup[] => {
    const parsed = parseTool(key, opencode, { servers });
    const server = /^([^*?]+?)_?\*$/.exec(key)?.[1];
    const isLiteral = parsed.type === 'mcp' ? key !== formatServerName(parsed.server) : !/[*?]/.test(key);
    // A wildcard that matches no server of this configuration is assumed to name one of the user's servers.
    if (!isLiteral && (!server || serverKeys.some((serverKey) => matchesRulePattern(key, serverKey)))) return [];
    const [, userServer, tool] = (parsed.type === 'other' && isLiteral && /^([^_]+)_(.+)$/.exec(key)) || [];
    const equivalents: Tool[] = userServer ? [{ type: 'mcp', server: userServer, tool }] : [];
    return [
      {
        name: key.replaceAll('*', UNNAMED),
        tools: [isLiteral || !server ? parsed : { type: 'mcp', server }],
        equivalents,
      },
    ];
  });
  return { named, foreign };
}

/** Returns the default effect for the tool `name`, and the later pattern-specific rules that still apply. */
function evaluateRules(name: string, rules: readonly CoarseRule[]): { effect: Effect; whole?: Rule; some: Rule[] } {
  let whole: Rule | undefined;
  let some: Rule[] = [];
  for (const rule of rules) {
    if (!matchesRulePattern(rule.key, name) || (rule.coarse && whole?.effect === 'deny')) continue;
    if (/^\*+$/.test(rule.pattern)) [whole, some] = [rule, []];
    else some.push(rule);
  }
  return { effect: whole?.effect ?? 'allow', whole, some };
}

/** The IR cannot represent a cross-server key such as `*_delete`, so the rule restricts those servers entirely. */
function coarsenRule(rule: Rule, servers: readonly string[]): CoarseRule[] {
  const start = /^([^*?]*)(?:\?|\*.)/.exec(rule.key)?.[1];
  const isWithinServer = servers.some((server) => start?.startsWith(`${formatServerName(server)}_`));
  if (start === undefined || rule.key === '*_*' || rule.effect === 'allow' || isWithinServer) return [rule];
  return [rule, { ...rule, key: start ? `${start}*` : '*_*', coarse: true }];
}

export function lowerRules(sourceRules: readonly Rule[], servers: readonly string[]): LoweredRules {
  const rules = sourceRules.flatMap((rule) => coarsenRule(rule, servers));
  const { named, foreign } = getToolGroups(rules, servers);
  const anyMcp: ToolGroup = { name: `${UNNAMED}_${UNNAMED}`, tools: [{ type: 'mcp', server: '*' }] };
  const outcomes = [...named, ...foreign, anyMcp].map((subject) => ({
    subject,
    ...evaluateRules(subject.name, rules),
  }));
  const [only, denied, ask]: [ToolRule[], ToolRule[], ToolRule[]] = [[], [], []];
  const overruled = new Set(sourceRules.filter((rule) => coarsenRule(rule, servers).length > 1));
  let closed = evaluateRules(UNNAMED, rules).effect === 'deny';
  const wholeDenials: ToolRule[] = [];

  for (const { subject, effect, some } of outcomes) {
    const whole = subject.tools.map((tool) => ({ tool }));
    // Narrower keys with a more permissive effect than this one: `docs_read: allow` after `docs_*: deny`.
    const inner = outcomes.filter((other) => other.subject !== subject && isWithin(other.subject, subject));
    const exempted = inner.filter((other) => other.effect !== 'deny');
    const grants = some.filter((rule) => rule.effect !== 'deny');
    if (effect === 'deny' && (grants.length > 0 || exempted.length > 0)) closed = true;
    else if (effect === 'deny') {
      wholeDenials.push(...whole, ...(subject.equivalents ?? []).map((tool) => ({ tool })));
      continue;
    } else only.push(...whole);
    if (effect === 'ask') ask.push(...whole);
    for (const other of effect === 'ask' ? inner : [])
      if (other.effect === 'allow' && other.whole) overruled.add(other.whole);

    for (const [index, rule] of some.entries()) {
      const uses = subject.tools.map((tool) => ({ tool, pattern: translatePattern(rule, subject.name) }));
      const overlapsEarlierRule = (isRelevant: (other: Effect) => boolean): boolean =>
        some.some((one, at) => at < index && isRelevant(one.effect) && mayOverlap(one.pattern, rule.pattern));
      if (rule.effect === 'deny' && (effect !== 'deny' || overlapsEarlierRule((other) => other !== 'deny')))
        denied.push(...uses);
      if (rule.effect === 'deny') continue;
      if (effect === 'deny') only.push(...uses);
      if (rule.effect === 'ask' && effect !== 'ask') ask.push(...uses);
      const isStricter = (other: Effect): boolean => other !== rule.effect && other !== 'allow';
      if ((effect === 'ask' && isStricter(effect)) || overlapsEarlierRule(isStricter)) overruled.add(rule);
    }
  }

  // With an allowlist, denials are redundant unless `*` would allow the denied server.
  const opensMcp = outcomes.some(({ subject, effect }) => subject === anyMcp && effect !== 'deny');
  const partlyDenied = outcomes.some(({ subject, effect }) => {
    const [tool] = subject.tools;
    return effect === 'deny' && tool?.type === 'mcp' && !wholeDenials.some((rule) => rule.tool === tool);
  });
  const grants = only.filter(({ tool }) => !(partlyDenied && tool === anyMcp.tools[0]));
  const isDenialNeeded = ({ tool }: ToolRule): boolean =>
    !closed ||
    // A custom tool becomes a tool of a server on other hosts.
    (tool.type === 'other' && opensMcp) ||
    (tool.type === 'mcp' && tool.server !== '*' && (opensMcp || grants.some((rule) => coversTool(rule.tool, tool))));
  const outside = evaluateRules(EXTERNAL_DIRECTORY_KEY, rules);
  return {
    policy: {
      ...(closed && { only: grants }),
      denied: [...wholeDenials.filter(isDenialNeeded), ...denied],
      ask,
      preApproved: [],
    },
    overruled: [...overruled],
    lost: [outside.whole ?? [], outside.some]
      .flat()
      .filter(({ key, effect }) => key === EXTERNAL_DIRECTORY_KEY && effect === 'deny'),
  };
}

function coversTool(wide: Tool, narrow: Tool): boolean {
  if (wide.type !== 'mcp' || narrow.type !== 'mcp') return false;
  return (
    wide.server === '*' || (wide.server === narrow.server && matchesRulePattern(wide.tool ?? '*', narrow.tool ?? '*'))
  );
}

function isWithin({ tools: [narrow] }: ToolGroup, { tools: [wide] }: ToolGroup): boolean {
  return narrow !== undefined && wide !== undefined && coversTool(wide, narrow);
}

export function getRuleEffect(rules: readonly Rule[], key: string, use: string): Effect {
  return (
    rules.findLast((rule) => matchesRulePattern(rule.key, key) && matchesRulePattern(rule.pattern, use))?.effect ??
    'allow'
  );
}

/** Returns the restrictive rules and their exceptions. Any other `allow` would override the user's own rules. */
export function filterRestrictions(rules: readonly Rule[]): Rule[] {
  const isRestrictive = (rule: Rule): boolean => rule.effect !== 'allow';
  const keysOverlap = (a: Rule, b: Rule): boolean =>
    matchesRulePattern(a.key, b.key) || matchesRulePattern(b.key, a.key);
  return rules.filter(
    (rule, index) =>
      isRestrictive(rule) ||
      rules.slice(0, index).some((earlier) => isRestrictive(earlier) && keysOverlap(earlier, rule)),
  );
}

/** Serialises `rules` as a `permission` map. Keys are unique, so each takes the position of its last rule. */
export function printRules(rules: readonly Rule[]): JsonObject {
  const byKey = new Map<string, Map<string, Effect>>();
  for (const { key, pattern, effect } of rules) {
    for (const other of pattern === '*' ? byKey.keys() : []) if (matchesRulePattern(key, other)) byKey.delete(other);
    const uses = byKey.get(key) ?? new Map<string, Effect>();
    byKey.delete(key);
    uses.delete(pattern);
    byKey.set(key, uses.set(pattern, effect));
  }
  return Object.fromEntries(
    [...byKey].map(([key, uses]) => [key, (uses.size === 1 && uses.get('*')) || Object.fromEntries(uses)]),
  );
}
