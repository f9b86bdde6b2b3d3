import { splitWords } from '../dialect.ts';
import { isNonEmptyList, isNotFalse, SKILL_METADATA_KEYS, type HostKeys, type KeyList } from '../keys.ts';

const instruction: KeyList = {
  active: ['allowed-tools'],
  descriptive: SKILL_METADATA_KEYS,
  ignored: splitWords('context agent model arguments'),
};

/** Taken from the API schema that ships with the program, and from running it. Its file parsers are closed source. */
export const copilotKeys: HostKeys = {
  version: '1.0.102',
  scopes: {
    command: instruction,
    skill: instruction,
    agent: {
      active: splitWords(`mcp-servers user-invocable target handoffs deferred-tool-loading strict-tools-list
        include-custom-instructions`),
      restrictions: { hooks: () => true, 'disable-model-invocation': isNotFalse, infer: (value) => !isNotFalse(value) },
      descriptive: splitWords('metadata argument-hint license'),
      ignored: ['disallowedTools'],
    },
    manifest: { active: ['extensions'], descriptive: ['category', 'tags'], ignored: ['userConfig'] },
    hook: {
      ignored: ['if'],
      hints: { commandWindows: 'This is the `powershell` key. On Windows the port runs the POSIX command.' },
    },
    mcp: {
      active: splitWords(`auth oidc filterMapping deferTools disableToolCache disableSecretMasking oauthClientId
        oauthPublicClient oauthGrantType headersRefreshTtlMs slowConnectionThresholdMs events notifications`),
      restrictions: {
        tools: (tools) => ![tools].flat().includes('*'),
        excludeTools: isNonEmptyList,
        oauthScopes: isNonEmptyList,
      },
      descriptive: ['displayName'],
    },
    lsp: { active: splitWords('cwd rootUri requestTimeoutMs initializationTimeoutMs spawnTimeoutMs warmupTimeoutMs') },
  },
};
