// OpenCode 2's `policies`. A denial overrides every permission rule, and an `allow` only cancels an earlier denial.
import { isObject } from '../../ir/json.ts';
import type { Extra } from '../../ir/types.ts';
import { V2_KEY_ALIASES, type Rule } from './permission-rules.ts';
import { matchesRulePattern } from './rule-patterns.ts';

type Action = 'tool' | 'mcp' | 'skill';
type Setting = Pick<Extra, 'key' | 'value'>;

export const POLICY_FIELDS = ['experimental', 'policies'];

/** Returns the statements for `action`.use, whose earlier form is `integration.use` with the prefix `action:`. */
function listStatements(settings: readonly Setting[], action: Action): Omit<Rule, 'key'>[] {
  const [experimental, policies] = POLICY_FIELDS.map((field) => settings.find(({ key }) => key === field)?.value);
  return [isObject(experimental) && experimental.policies, policies].flat().flatMap((statement) => {
    const { action: name, resource, effect } = isObject(statement) ? statement : {};
    if (typeof resource !== 'string' || (effect !== 'allow' && effect !== 'deny')) return [];
    if (name === `${action}.use`) return { pattern: resource, effect };
    const isPrefixed = name === 'integration.use' && action !== 'tool' && resource.startsWith(`${action}:`);
    return isPrefixed ? { pattern: resource.slice(action.length + 1), effect } : [];
  });
}

export function isDeniedByPolicy(settings: readonly Setting[], action: Exclude<Action, 'tool'>, name: string): boolean {
  const statement = listStatements(settings, action).findLast(({ pattern }) => matchesRulePattern(pattern, name));
  return statement?.effect === 'deny';
}

/** Converts the `tool.use` statements, whose resource is `tool:input`. The list is independent of the permission rules. */
export function listPolicyRules(settings: readonly Setting[]): Rule[] {
  return listStatements(settings, 'tool').map(({ pattern: resource, effect }) => {
    const [key = '', pattern = '*'] = resource.split(/:(.*)/s);
    return { key: V2_KEY_ALIASES.get(key) ?? key, pattern, effect };
  });
}
