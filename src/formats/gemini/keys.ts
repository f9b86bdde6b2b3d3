import { isObject } from '../../ir/json.ts';
import type { Json } from '../../ir/types.ts';
import { splitWords } from '../dialect.ts';
import { isNonEmptyList, SKILL_METADATA_KEYS, type HostKeys, type KeyList } from '../keys.ts';

export const SERVER_KEYS: KeyList = {
  active: splitWords('tcp authProviderType targetAudience targetServiceAccount trust'),
  restrictions: { includeTools: () => true, excludeTools: isNonEmptyList },
  descriptive: ['description'],
};

/** The host ignores an extension's `allow`. In plan mode, which denies by default, `ask_user` only permits more. */
function isRestrictiveRule(rule: Json): boolean {
  if (!isObject(rule) || rule.decision === 'allow') return false;
  return rule.decision !== 'ask_user' || JSON.stringify(rule.modes) !== '["plan"]';
}

/** Taken from the extension manager, the loaders and the hook runner in the published bundle. */
export const geminiKeys: HostKeys = {
  version: '0.74.1',
  policies: {
    directory: 'policies',
    isRestrictive: (policy) =>
      isObject(policy) && [policy.rule ?? [], policy.safety_checker ?? []].flat().some(isRestrictiveRule),
  },
  scopes: {
    command: { isComplete: true },
    skill: { descriptive: SKILL_METADATA_KEYS, isComplete: true },
    agent: {
      active: splitWords('timeout_mins mcp_servers agent_card_url agent_card_json auth'),
      descriptive: ['kind', 'display_name'],
      isComplete: true,
    },
    manifest: {
      active: ['themes', 'plan', 'migratedTo'],
      restrictions: { excludeTools: isNonEmptyList },
      isComplete: true,
    },
    hook: { active: ['env', 'sequential'], descriptive: ['name', 'description'], isComplete: true },
    mcp: { ...SERVER_KEYS, isComplete: true },
  },
};
