import { SKILL_METADATA_KEYS, type HostKeys } from '../keys.ts';

/** The standard's schemas are closed, but a client may act on further keys, so no list is complete. */
export const agentPluginsKeys: HostKeys = {
  version: '1.0.0',
  scopes: {
    skill: { descriptive: SKILL_METADATA_KEYS },
    manifest: { active: ['extensions'] },
  },
};
