import { isObject } from '../../ir/json.ts';
import type { Json } from '../../ir/types.ts';
import { splitWords } from '../dialect.ts';
import { isNonEmptyList, SKILL_METADATA_KEYS, type HostKeys } from '../keys.ts';

/** `auto` is the default and `approve` never asks. Every other approval mode makes Codex ask the user. */
function requiresApproval(mode: Json = 'auto'): boolean {
  return mode !== 'auto' && mode !== 'approve';
}

const WINDOWS_HINT =
  'On Windows the port runs the POSIX `command`. Check that it works there, for example in Git Bash.';

/** Taken from the serde types in the source of Codex, such as `RawMcpServerConfig` and `HookHandlerConfig`. */
export const codexKeys: HostKeys = {
  version: '0.183.0',
  scopes: {
    command: { isComplete: true },
    skill: { descriptive: SKILL_METADATA_KEYS, isComplete: true },
    manifest: { active: ['apps', 'extensions'], descriptive: ['interface'], isComplete: true },
    hook: {
      active: splitWords('command_windows additionalContextLimit includeWorkspaceRoots'),
      hints: { commandWindows: WINDOWS_HINT, command_windows: WINDOWS_HINT },
      isComplete: true,
    },
    mcp: {
      active: splitWords(`auth bearer_token http_headers_helper http_headers_helper_env_vars oauth_resource required
        startup_readiness startup_timeout_ms supports_parallel_tool_calls tool_input_schema_max_bytes`),
      restrictions: {
        enabled_tools: () => true,
        disabled_tools: isNonEmptyList,
        omit_tools_from: isNonEmptyList,
        default_tools_approval_mode: requiresApproval,
        tools: (tools) =>
          !isObject(tools) ||
          Object.values(tools).some((tool) => isObject(tool) && requiresApproval(tool.approval_mode)),
        // The server is confined to another execution environment.
        environment_id: (id) => id !== 'local',
      },
      descriptive: ['name'],
      isComplete: true,
    },
  },
};
