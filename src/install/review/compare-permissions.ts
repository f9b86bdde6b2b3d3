// Which permissions a new revision of a plugin gains or loses.
import { HOSTS } from '../../formats/registry.ts';
import { formatToolRule } from '../../formats/tool-names.ts';
import { formatHookName, isGuard, listAllHooks, listInventory } from '../../ir/inventory.ts';
import type { Agent, Plugin, ToolRule } from '../../ir/types.ts';

/** One statement about what a plugin may do. A grant widens that, and a restriction narrows it. */
interface Permission {
  type: 'grant' | 'restriction';
  /** The component that it belongs to. Absent for one of the whole plugin. */
  owner?: string;
  text: string;
}

function listPermissions(plugin: Plugin | undefined): Permission[] {
  if (!plugin) return [];
  const formatRule = (rule: ToolRule): string =>
    formatToolRule(rule, HOSTS[plugin.format].dialect) ?? JSON.stringify(rule);
  const componentPermissions = listInventory(plugin).flatMap(({ kind, name, component }): Permission[] => {
    if (typeof component === 'string' || !('tools' in component)) return [];
    const { tools, permissionMode }: Partial<Agent> & Pick<Agent, 'tools'> = component as Agent;
    const owner = `${kind} ${name}`;
    const describeRules = (type: Permission['type'], label: string, rules: readonly ToolRule[] = []): Permission[] =>
      rules.map((rule) => ({ type, owner, text: `${label} ${formatRule(rule)}` }));
    return [
      ...describeRules('grant', 'use without a prompt of', tools.preApproved),
      ...describeRules('grant', 'use of', tools.only),
      ...(tools.only ? [] : [{ type: 'grant', owner, text: 'use of all tools' } as const]),
      ...(permissionMode ? [{ type: 'grant', owner, text: `permission mode ${permissionMode}` } as const] : []),
      ...describeRules('restriction', 'denial of', tools.denied),
      ...describeRules('restriction', 'prompt before', tools.ask),
    ];
  });
  const hookPermissions = listAllHooks(plugin).flatMap((hook): Permission[] => {
    const label = `hook ${formatHookName(hook)}${hook.condition ? ` if ${formatRule(hook.condition)}` : ''}`;
    const variables = hook.handler.type === 'http' ? hook.handler.allowedEnv : [];
    return [
      ...(isGuard(hook) ? [{ type: 'restriction', text: `guard ${label}` } as const] : []),
      ...(isGuard(hook) && hook.failClosed
        ? [{ type: 'restriction', text: `blocking when ${label} fails` } as const]
        : []),
      ...variables.map((variable) => ({ type: 'grant', text: `sending $${variable} from ${label}` }) as const),
    ];
  });
  return [...componentPermissions, ...hookPermissions];
}

export function comparePermissions(previous: Plugin | undefined, next: Plugin): Record<'gained' | 'lost', string[]> {
  const [previousPermissions, nextPermissions] = [listPermissions(previous), listPermissions(next)];
  const formatPermission = ({ owner, text }: Permission): string => (owner ? `${owner}: ${text}` : text);
  const subtractPermissions = (permissions: Permission[], others: Permission[]): Permission[] => {
    const [lines, owners] = [new Set(others.map(formatPermission)), new Set(others.map(({ owner }) => owner))];
    // The restrictions of a component that is added or removed, and its default access to tools, are no change.
    const isImplied = ({ type, owner, text }: Permission): boolean =>
      owner !== undefined && !owners.has(owner) && (type === 'restriction' || text === 'use of all tools');
    return permissions.filter((permission) => !lines.has(formatPermission(permission)) && !isImplied(permission));
  };
  const added = subtractPermissions(nextPermissions, previousPermissions);
  const removed = subtractPermissions(previousPermissions, nextPermissions);
  const listLines = (grants: Permission[], restrictions: Permission[], suffix: string): string[] => [
    ...new Set([
      ...grants.filter(({ type }) => type === 'grant').map(formatPermission),
      ...restrictions.filter(({ type }) => type === 'restriction').map((item) => `${formatPermission(item)} ${suffix}`),
    ]),
  ];
  return { gained: listLines(added, removed, 'is removed'), lost: listLines(removed, added, 'is added') };
}
