import { targetsTool } from '../../ir/builtin-tools.ts';
import type { PermissionSyntax, Restriction } from '../permissions.ts';
import { formatToolName } from '../tool-names.ts';
import { PERMISSION_TOOLS } from './agent-fields.ts';
import { opencode } from './dialect.ts';
import { parseRuleFields, PERMISSION_FIELDS, type Rule } from './permission-rules.ts';
import { listPolicyRules } from './policies.ts';
import { lowerRules } from './reader/permissions.ts';

/** OpenCode's `*` also matches `/`, and a pattern must match the whole path, which may be relative or absolute. */
function translatePathPattern(pattern: string): string[] {
  const path = pattern
    .replace(/^(?:\*\*\/|\.\/|~\/|\/+)+/, '')
    .replace(/\/$/, '/*')
    .replace(/\*\*(?:\/\*?)?/g, '*');
  const paths = /[.*][^/]*$/.test(path) ? [path] : [path, `${path}/*`];
  return paths.flatMap((candidate) => (candidate.startsWith('*') ? candidate : [candidate, `*/${candidate}`]));
}

function translatePattern(key: string, pattern: string | undefined): string[] | undefined {
  if (pattern === undefined) return ['*'];
  if (key === 'bash') return [pattern];
  return (key === 'read' || key === 'edit') && !/[[{]/.test(pattern) ? translatePathPattern(pattern) : undefined;
}

function toRestrictions(rules: readonly Rule[], servers: readonly string[]): Restriction[] {
  const { policy } = lowerRules(rules, servers);
  const restrictions = [
    ...policy.ask.map((rule): Restriction => ({ ...rule, effect: 'ask' })),
    ...policy.denied.map((rule): Restriction => ({ ...rule, effect: 'deny' })),
  ];
  // An allowlist has no equivalent among deny and ask rules, so it is reported as untranslated.
  const allowlist = {
    type: 'other',
    format: 'opencode',
    name: 'the denial of everything that is not allowed',
  } as const;
  return policy.only ? [...restrictions, { tool: allowlist, effect: 'deny' }] : restrictions;
}

/** Writes the `permission` map of OpenCode 1, which OpenCode 2 also reads. The last matching rule decides. */
export const openCodePermissions: PermissionSyntax = {
  destination: 'opencode.json',
  translate(restriction) {
    const { tool, pattern } = restriction;
    const key =
      tool.type === 'mcp'
        ? formatToolName(tool, opencode)
        : Object.entries(PERMISSION_TOOLS).find(([, ids]) => targetsTool(restriction, ...ids))?.[0];
    return key === undefined ? key : translatePattern(key, pattern)?.map((text) => `${key} ${text}`);
  },
  serialize(entries) {
    const patternsByKey = new Map<string, Map<string, string>>();
    for (const { effect, text } of entries) {
      const [key = '', ...words] = text.split(' ');
      const patterns = patternsByKey.get(key) ?? new Map<string, string>();
      patternsByKey.set(key, patterns);
      patterns.delete(words.join(' '));
      patterns.set(words.join(' '), effect);
    }
    const members = [...patternsByKey].map(([key, patterns]) => [
      key,
      (patterns.size === 1 && patterns.get('*')) || Object.fromEntries(patterns),
    ]);
    return JSON.stringify({ permission: Object.fromEntries(members) }, null, 2);
  },
  parse(settings, servers) {
    const fields = settings.filter(({ key }) => PERMISSION_FIELDS.includes(key)).map(({ key, value }) => [key, value]);
    const permissionRules = parseRuleFields(Object.fromEntries(fields));
    return [permissionRules, listPolicyRules(settings)].flatMap((rules) => toRestrictions(rules, servers));
  },
};
