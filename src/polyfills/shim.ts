import type { Extra, Format, Hook, Matcher, UserOption } from '../ir/types.ts';

/** Incremented for every change that an earlier shim or reader would misinterpret. */
export const SHIM_VERSION = 1;
export const SHIM_MODULE_RUNNER = 'hooks/plugport-modules.mjs';
/** The handler key that replaces `command` on Windows, in hosts that list it. */
export const WINDOWS_COMMAND_KEY = 'commandWindows';
/** The handler key with which 0 lifts a host's limit on the length of context. */
export const CONTEXT_LIMIT_KEY = 'additionalContextLimit';
/** The shim argument that delivers context deferred by an earlier call. */
export const DELIVER = 'deliver';
/** The shim's argument for refusing tool calls after a hook has ended a turn that the host continues. */
export const HALT = 'halt';
/** Relative to the plugin's data directory. State file names start with `DELIVER` or `HALT`. */
export const SHIM_STATE = '.plugport';

export interface ShimEntry {
  /** The hook as defined on the source host. */
  hook: Omit<Hook, 'place' | 'places' | 'extras'> & { extras?: Omit<Extra, 'place'>[] };
  /**
   * The registration written for the host, used to detect later edits of its hooks file. The first event is primary.
   */
  registered: { events: string[]; matcher: Matcher; command: string; timeoutMs: number };
  /** The host's matcher is exact, so the shim does not match again. */
  hostFilters?: boolean;
  /** The previous entry with the same handler. If it or one of its own duplicates also matches, only that runs. */
  twin?: string;
  /** The hook reads the transcript, which must be rewritten for it. */
  transcript?: boolean;
  /** The entry is also registered before edits, to store the files that its hook's `tool_response` describes. */
  snapshots?: boolean;
  /** The entry is also registered for UserPromptSubmit, to store the prompt that its hook gets on Stop. */
  storesPrompt?: boolean;
  /** The words with `-` or `_` in the hook's files, used to restore hyphens in MCP tool names. */
  words?: string[];
  /** The hook guards the shell, so a command must not get a terminal, whose input it would not see. */
  noTerminal?: boolean;
  /** The hook guards Read, which the host lacks, so it also checks each file that a shell command reads. */
  checksShellReads?: boolean;
}

/** The file beside the shim that lists its hooks. The host passes the key of an entry. */
export interface ShimDescriptor {
  version: typeof SHIM_VERSION;
  host: Format;
  plugin: string;
  /** The plugin's name on the host, if different. */
  listedAs?: string;
  /** The plugin's MCP servers. */
  servers: string[];
  /** The host's name for each command, agent and skill that has a different name on the source host. */
  names: Record<string, string>;
  options: Pick<UserOption, 'key' | 'default' | 'sensitive'>[];
  hooks: Record<string, ShimEntry>;
  /** The command that is registered for `DELIVER`. */
  deliver?: string;
  /** The command that is registered for `HALT`. */
  halt?: string;
  /** Further files that were generated for the shim. */
  generated?: string[];
}
