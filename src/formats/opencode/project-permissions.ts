// A plugin cannot include OpenCode's top-level rules, so the components that they disable would be enabled.
import { collectRefusal } from '../../diagnostics/diagnostic.ts';
import { getBaseName, isUnder, getParentPath } from '../../files/paths.ts';
import { formatServerName } from './names.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { serverSwitchedOff, skillSwitchedOff, toolSwitchedOff } from '../../diagnostics/codes/standalone.ts';
import type { Plugin, Extra, McpServer } from '../../ir/types.ts';
import { ReadCollector } from '../readers/read-result.ts';
import { parseRuleFields, PERMISSION_FIELDS, type Rule } from './permission-rules.ts';
import { isDeniedByPolicy, listPolicyRules, POLICY_FIELDS } from './policies.ts';
import { matchesRulePattern } from './rule-patterns.ts';

/** A tool name that only wildcard rules match. */
const ANY_TOOL = '\0';

/** Omits, in place, the skills and custom tools that no agent may use, and disables such servers. */
export function omitDeniedComponents(plugin: Plugin, collector: ReadCollector): void {
  const settings = plugin.settings.filter(({ key }) => PERMISSION_FIELDS.includes(key) || POLICY_FIELDS.includes(key));
  const place = settings[0]?.place;
  if (!place) return;
  const sharedRules = parseRuleFields(Object.fromEntries(settings.map(({ key, value }) => [key, value])));
  const ruleLists = [
    sharedRules,
    ...plugin.agents.map(({ tools }) => [...sharedRules, ...parseRuleFields(tools.written?.fields ?? {})]),
  ];
  /** Whether the last rule that covers `key` and `subject` denies, with no exception after it. */
  const isDeniedBy = (rules: Rule[], key: string, subject?: string): boolean => {
    const rule = rules.findLast((candidate) => {
      if (subject !== undefined)
        return matchesRulePattern(candidate.key, key) && matchesRulePattern(candidate.pattern, subject);
      if (candidate.effect === 'deny') return matchesRulePattern(candidate.key, key) && candidate.pattern === '*';
      const isServerException =
        key.endsWith(ANY_TOOL) && (candidate.key.startsWith(key.slice(0, -1)) || candidate.key.startsWith('*'));
      return matchesRulePattern(candidate.key, key) || isServerException;
    });
    return rule?.effect === 'deny';
  };
  const policyRules = listPolicyRules(settings);
  const isDenied = (key: string, subject?: string): boolean =>
    isDeniedBy(policyRules, key, subject) || ruleLists.every((rules) => isDeniedBy(rules, key, subject));

  for (const server of plugin.mcpServers) {
    const toolKey = `${formatServerName(server.name)}_${ANY_TOOL}`;
    if (server.disabled || !(isDeniedByPolicy(settings, 'mcp', server.name) || isDenied(toolKey))) continue;
    server.disabled = true;
    collector.diagnostics.push(serverSwitchedOff(place, server));
  }
  const skills = new Set(
    plugin.skills.filter(
      ({ name, label }) => isDeniedByPolicy(settings, 'skill', name) || isDenied('skill', label ?? name),
    ),
  );
  const tools = new Set(plugin.tools.filter(({ name }) => isDenied(name)));
  plugin.skills = plugin.skills.filter((skill) => !skills.has(skill));
  plugin.tools = plugin.tools.filter((tool) => !tools.has(tool));
  for (const { name, place: location } of skills) {
    const setting = isDeniedByPolicy(settings, 'skill', name) ? 'policies' : 'permission';
    collector.diagnostics.push(skillSwitchedOff(createFileLocation(location.file), { name, setting }));
  }
  for (const tool of tools) collector.diagnostics.push(toolSwitchedOff(tool.place, tool));
  const usedPaths = new Set([...plugin.tools, ...plugin.modules].map(({ path }) => path));
  const omittedPaths = [
    ...[...skills].flatMap(({ path }) =>
      path && getBaseName(path) === 'SKILL.md' ? getParentPath(path) : (path ?? []),
    ),
    ...[...tools].map(({ path }) => path).filter((path) => !usedPaths.has(path)),
  ];
  plugin.files = plugin.files.filter(({ path }) => !omittedPaths.some((omitted) => isUnder(omitted, path)));
}

/** Whether an OpenCode project's permission setting or policy has a deny or ask rule that names the tools of `server`. */
export function restrictsServer({ key, value }: Extra, server: McpServer): boolean {
  const toolPrefix = `${formatServerName(server.name)}_`;
  const rules = !PERMISSION_FIELDS.includes(key)
    ? listPolicyRules([{ key, value }])
    : collectRefusal([], () => parseRuleFields({ [key]: value }));
  return (rules ?? []).some((rule) => {
    const [literalPrefix = ''] = rule.key.split(/[*?]/);
    const mayMatch =
      rule.key.startsWith(toolPrefix) || (literalPrefix !== rule.key && toolPrefix.startsWith(literalPrefix));
    // A rule for `*` is the user's policy for every tool, and not a restriction of this server.
    return rule.effect !== 'allow' && rule.key !== '*' && mayMatch;
  });
}
