import type { Format, Handler, ToolId } from '../ir/types.ts';

/** An input of Claude Code's hooks that the shim or the bridge can build only from data of the host. */
export type HookInput =
  'token-usage' | 'tool-use-result' | 'structured-patch' | 'subagent-call-count' | 'subagent-tokens';

/** What a host does with hooks and prompt arguments. Its `HookCodec` has the JSON; field names here are Claude Code's. */
export interface Protocol {
  /** By handler type, else by event, else `default`. */
  timeoutsMs: { default: number } & Record<string, number>;
  /** `user` is `$SHELL`. */
  shell: 'sh' | 'bash' | 'user';
  /** The shells in which the host may run a hook's command on Windows. Empty if that is unknown. */
  windowsShells: readonly ('git-bash' | 'powershell' | 'cmd')[];
  /** A handler's `shell` may name any program. Otherwise it selects only the default shell or PowerShell. */
  allowsCustomShell: boolean;
  /** Variables are substituted textually into shell commands, so they also work inside single quotes. */
  interpolatesCommand: boolean;
  /** Handlers of one event run one after another. */
  sequential: boolean;
  /** Additional names by which a matcher matches a tool. */
  matcherAliases: Record<string, readonly string[]>;
  /** `if` is true on every non-tool event, and its paths are globs with `{a,b}`, relative to the file system root. */
  lenientConditions: boolean;

  /** Returns environment variables beyond the dialect's. `sessionId` is undefined for a server. */
  env: (plugin: string, sessionId?: string) => Record<string, string>;
  /** The environment variables that give a hook the project directory, where the dialect's placeholder is none. */
  projectVariables?: readonly string[];
  /** The prefixes of the environment variables for user options. */
  optionPrefixes: readonly string[];
  /** SessionStart hooks get `CLAUDE_ENV_FILE`. */
  envFile: boolean;

  /** Edits arrive as one patch in `tool_input.command`. */
  patches: boolean;
  /** The `tool_response` of a shell command has its `exitCode`. */
  exitCodes: boolean;
  /** The event of a failed tool call. */
  failureEvent: 'PostToolUse' | 'PostToolUseFailure';
  /** The payload distinguishes failed from successful calls. Otherwise only shell failures are reported. */
  marksFailures: boolean;
  /** The lines of the transcript: Claude Code's messages, Responses API items, only the latest message, or other records. */
  transcript: 'messages' | 'items' | 'latest' | 'other';

  /** Events on which exit code 2 or `decision: "block"` has an effect. */
  blockingEvents: readonly string[];
  /** Events on which plain output reaches the model. */
  plainContextEvents: readonly string[];
  /** Events on which `additionalContext` reaches the model. */
  contextEvents: readonly string[];
  supportsAsk: boolean;
  /** What `continue: false` does on PreToolUse. */
  stopBeforeTool: readonly ('deny' | 'halt')[];
  /** Whether context on Stop and SubagentStop continues the turn. `flagged`: only with `continue: true`. */
  contextContinues: 'always' | 'flagged' | 'never';
  /** How a tool's result is replaced: by `updatedToolOutput` in the tool's own shape or as text, or by blocking. */
  replacesOutput: 'shaped' | 'text' | 'block' | 'never';
  /** A PreToolUse hook that times out blocks the tool. */
  timeoutBlocks: boolean;
  /** The only events on which a handler may fail closed. Absent means all that can be blocked. */
  failsClosedOn?: readonly string[];
  /** A background hook's output is delivered later. */
  deliversBackgroundOutput: boolean;
  /** The maximum number of consecutive times that a Stop hook may continue the turn. */
  maxContinuations: number;

  /** Host behaviours beyond the dialect that affect a port. */
  quirks: {
    /** Handler types that the host accepts, but runs only on these events. */
    handlerEvents?: Partial<Record<Handler['type'], readonly string[]>>;
    /** Events without a conversation for a `prompt` or `agent` handler to evaluate. */
    eventsWithoutConversation?: readonly string[];
    /** The inputs that a hook gets, from the host itself or through the shim or the bridge. */
    hookInputs?: readonly HookInput[];
    /** The result of an edit does not have the file's earlier content, so the shim reads that before the call. */
    omitsOriginalFile?: boolean;
    /** Set if a resumed session gets start-up context that it already has: the text of a compaction in the transcript. */
    compactionMarker?: string;
    /** UserPromptSubmit also fires for the task of a subagent. */
    submitsSubagentTasks?: boolean;
    /** The tool that starts a subagent returns at once. */
    detachesSubagents?: boolean;
    /** No hook fires for the tool calls of a subagent. */
    unhookedSubagents?: boolean;
    /** SessionStart does not fire after compaction. */
    skipsStartAfterCompaction?: boolean;
    /** After compaction the model is sent the loaded commands and skills again. */
    retainsPrompts?: boolean;
    /** The working directory of the main agent's shell persists between commands. */
    keepsShellDirectory?: boolean;
    /** Arguments get a backslash before a `!` that starts a word, and a space between a `!` and a backtick. */
    escapesShellMarker?: boolean;
    /** Some models edit with a patch tool, although `patches` is false. */
    patchesForSomeModels?: boolean;
    /** A handler key without which a `prompt` hook on Stop does not continue the turn. */
    continueKey?: string;
    /** `continue: false` on PostToolUse does not end the turn. */
    continuesAfterTool?: boolean;
    /** By default the host prompts only for calls that leave its sandbox, so PermissionRequest fires only for those. */
    asksOnlyOutsideSandbox?: boolean;
    /** Output with any exit code above 1 blocks, such as the shell's message about a missing program. */
    blocksOnFailure?: boolean;
    /** A regex is tested only against a tool's own name, and not against its `matcherAliases`. */
    hasExactAliases?: boolean;
    /** The event of a shell command that exits with an error, if that is not `failureEvent`. */
    failedCommandEvent?: 'PostToolUse';
    /** A plugin's hooks start in its root instead of the project, except on these events. */
    startsInPluginRoot?: { except: readonly string[] };
    /** The host's other tools that do the job of a tool, and that its codec decodes as that tool. */
    equivalentToolNames?: Partial<Record<ToolId, readonly string[]>>;
    /** UserPromptSubmit gets a command's expanded text instead of what the user typed. */
    submitsExpandedCommands?: boolean;
    /** The context that UserPromptSubmit hooks added is not in a resumed session. */
    losesPromptContextOnResume?: boolean;
    /** UserPromptSubmit also fires for the reason with which a Stop hook continues the turn. */
    submitsContinuations?: boolean;
    /** By default, context of more than 10,000 bytes is truncated. `additionalContextLimit` sets that limit. */
    limitsContext?: boolean;
    /** Stop gets the turn's `prompt`, and can clear the conversation with `clearContext`. */
    hasPromptOnStop?: boolean;
    /** An MCP server can ask the user for input, in every version and also in a headless session. */
    supportsElicitation?: boolean;
    /** The model gets the `structuredContent` of an MCP result in place of its text. */
    prefersStructuredContent?: boolean;
    /** The text blocks of an MCP result reach the model without a separator. */
    joinsTextBlocks?: boolean;
    /** After a hook has denied a call, the later hooks of that event do not run. */
    stopsAtDenial?: boolean;
    /** Events on which only the context of the last hook reaches the model. */
    lastContextEvents?: readonly string[];
    /** A fractional timeout makes the host reject the hooks file. */
    integerTimeouts?: boolean;
    /** Host tools for which no hook fires. */
    unhookedTools?: readonly ToolId[];
    /** The host also applies an edit whose old text matches only approximately. */
    fuzzyEdits?: boolean;
    /** The host's regexes support inline flags, but not lookaround or backreferences. */
    nonJavaScriptRegexes?: boolean;
    /** JSON output with an unknown key is a failure. */
    strictOutput?: boolean;
    /** The maximum number of bytes that the host reads from a hook's output. */
    maxOutputBytes?: number;
    /** Events that have another trigger than their name has on other hosts, each with that trigger. */
    incompatibleEvents?: Readonly<Record<string, string>>;
    /** Events on which a hook's block leaves the turn of a headless session without an end. */
    stalledEvents?: readonly string[];
    /** Events that the host supports but does not always fire. */
    unreliableEvents?: readonly string[];
    /** Events that fire, but whose context or feedback does not reach the subagent. */
    ignoredOutputEvents?: readonly string[];
    /** What the user types before the name of a command, if that is not a slash. */
    commandPrefix?: string;
    /** The host stops reading when a process exits, so final output is sometimes lost; the exit code never is. */
    losesOutputOnExit?: boolean;
    /** A user setting required to enable hooks in frontmatter. */
    frontmatterHooksSetting?: string;
    /** The user action required to enable hooks. */
    approval?: string;
    /** The host does not load an installed copy of a plugin in which any file has changed. */
    verifiesFiles?: boolean;
    /** Nothing is published about the protocol, so all of this table is an assumption. */
    assumed?: boolean;
    /** Hooks exist only as a vendor extension of the manifest, which `host` alone reads. */
    extension?: { namespace: string; host: Format };
  };

  arguments: {
    /** `$ARGUMENTS` of a command is the words joined by spaces, without their quotes. */
    joined: boolean;
    /** Without arguments, a command's `$ARGUMENTS` remains literal. */
    keepsPlaceholderIfEmpty?: boolean;
    /** The arguments to append. `unused`: all, if no placeholder used any. `leftover`: those after the highest used. */
    append: Record<'command' | 'skill', 'unused' | 'leftover' | 'never'>;
    label: string;
  };
}
