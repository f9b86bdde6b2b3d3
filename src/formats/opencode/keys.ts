import { SKILL_METADATA_KEYS, type HostKeys } from '../keys.ts';

/**
 * Taken from the type declarations of OpenCode 1 and the configuration schema of OpenCode 2. OpenCode 1 sends an
 * agent's unlisted keys to the model provider, so the agent list cannot be complete.
 */
export const openCodeKeys: HostKeys = {
  version: '1.19.6 and 2.2.5',
  scopes: {
    skill: { descriptive: SKILL_METADATA_KEYS },
    mcp: { active: ['codemode', 'identity', 'pool', 'protocol'] },
  },
};
