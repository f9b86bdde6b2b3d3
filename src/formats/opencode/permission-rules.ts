// Parses OpenCode's three permission syntaxes into one ordered rule list.
import { enforceLimit } from '../../files/limits.ts';
import { permissionIgnored } from '../../diagnostics/codes/opencode-sources.ts';
import { fieldType } from '../../diagnostics/codes/reading.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { createMemoryTree } from '../../files/tree.ts';
import type { Json } from '../../ir/types.ts';
import { createDataNode, type DataNode } from '../../syntax/data-node.ts';
import { ReadCollector } from '../readers/read-result.ts';
import { PERMISSION_TOOLS } from './agent-fields.ts';

export type Effect = 'allow' | 'ask' | 'deny';

/** `key` matches tools and `pattern` their input; both may contain wildcards. The last matching rule wins. */
export interface Rule {
  key: string;
  pattern: string;
  effect: Effect;
}

export const PERMISSION_FIELDS = ['tools', 'permission', 'permissions'];

const EFFECTS: readonly Effect[] = ['allow', 'ask', 'deny'];
const LEGACY_KEY_ALIASES = new Map([
  ['write', 'edit'],
  ['patch', 'edit'],
]);
export const V2_KEY_ALIASES = new Map([
  ['shell', 'bash'],
  ['subagent', 'task'],
]);

/** OpenCode's built-in agents and their rules, which precede the user's rules. */
export const BUILTIN_AGENTS = new Map<string, { mode: 'primary' | 'subagent'; permission: Json }>([
  ['build', { mode: 'primary', permission: {} }],
  ['plan', { mode: 'primary', permission: { edit: 'deny' } }],
  ['general', { mode: 'subagent', permission: { todowrite: 'deny' } }],
  [
    'explore',
    {
      mode: 'subagent',
      permission: {
        '*': 'deny',
        grep: 'allow',
        glob: 'allow',
        bash: 'allow',
        webfetch: 'allow',
        websearch: 'allow',
        read: 'allow',
      },
    },
  ],
]);

/**
 * Reads the rules in `tools`, `permission` and `permissions`. An invalid value rejects the plugin, just as it stops
 * OpenCode 1, because any guess could permit more than the author intended.
 */
export function readRules(owner: DataNode, collector: ReadCollector): Rule[] {
  const { tools, permission, permissions } = Object.fromEntries(
    [...(owner.members ?? [])].filter(([, { value }]) => value !== null),
  );
  const rejectField = (data: DataNode, field: string, expected: string): [] => {
    collector.refuse(fieldType(data.place, { field, expected }));
    return [];
  };
  const parseRule = (key: string, pattern: string, data: DataNode): Rule[] => {
    const effect = EFFECTS.find((candidate) => candidate === data.value);
    if (key !== key.toLowerCase() && Object.hasOwn(PERMISSION_TOOLS, key.toLowerCase())) {
      collector.diagnostics.push(
        permissionIgnored(data.place, { reason: `the tool is spelt \`${key.toLowerCase()}\`` }),
      );
      return [];
    }
    return effect
      ? [{ key: V2_KEY_ALIASES.get(key) ?? key, pattern, effect }]
      : rejectField(data, key, 'allow, ask or deny');
  };

  // `permission` overrides `tools` key by key, and a key keeps its original position.
  const byKey = new Map<string, Rule[]>();
  if (tools && !tools.members) rejectField(tools, 'tools', 'a map of tool names to true or false');
  for (const [name, { value, place }] of tools?.members ?? []) {
    const key = LEGACY_KEY_ALIASES.get(name) ?? name;
    if (typeof value !== 'boolean') rejectField({ value, place }, name, 'true or false');
    else byKey.set(key, parseRule(key, '*', { value: value ? 'allow' : 'deny', place }));
  }
  for (const [key, data] of permission ? (permission.members ?? new Map([['*', permission]])) : []) {
    const patternRules = [...(data.members ?? new Map([['*', data]]))];
    byKey.set(
      key,
      patternRules.flatMap(([pattern, effect]) => parseRule(key, pattern, effect)),
    );
  }

  if (permissions && !permissions.items) {
    collector.diagnostics.push(
      permissionIgnored(permissions.place, { reason: 'a map of rules is spelt `permission`' }),
    );
  }
  const listRules = (permissions?.items ?? []).flatMap((item) => {
    const { action, resource, effect = createDataNode(null, item.place) } = Object.fromEntries(item.members ?? []);
    const pattern = resource?.value ?? '*';
    return typeof action?.value === 'string' && typeof pattern === 'string'
      ? parseRule(action.value, pattern, effect)
      : rejectField(item, 'permissions', 'a list of {action, resource, effect}');
  });
  const rules = [...[...byKey.values()].flat(), ...listRules];
  // Bounded, because rules are compared pairwise.
  enforceLimit('definitions', rules.length, (permission ?? permissions ?? tools ?? owner).place);
  return rules;
}

/** Like `readRules`, for fields whose invalid rules the reader has already reported. */
export function parseRuleFields(fields: object): Rule[] {
  return readRules(createDataNode(fields, createFileLocation('.')), new ReadCollector(createMemoryTree('', [])));
}
