import { splitWords } from '../dialect.ts';
import { isNonEmptyList, isNotFalse, type HostKeys } from '../keys.ts';

/** Taken from the loaders and the hook schema in the source of ZCode. */
export const zcodeKeys: HostKeys = {
  version: '4.2.0',
  scopes: {
    command: { restrictions: { 'disable-noninteractive': isNotFalse }, isComplete: true },
    // Any other key clears the flag `safeToAutoLoad`, which is only displayed.
    skill: { descriptive: ['license', 'metadata'], isComplete: true },
    // An agent with `mcpServers` gets the tools of only those servers.
    agent: { restrictions: { mcpServers: isNonEmptyList }, isComplete: true },
    manifest: {
      active: ['ui'],
      descriptive: splitWords('icon category description_i18n displayName_i18n'),
      isComplete: true,
    },
    option: { isComplete: true },
    hook: { isComplete: true },
    mcp: { active: splitWords('auth isolation protocolVersion'), shared: ['alwaysLoad'], isComplete: true },
  },
};
