// The host-neutral values that hooks receive and return, and the codec that translates them for a host.
import type { HookEventName } from '../ir/hook-events.ts';
import type { Hook, Json, JsonObject, Tool } from '../ir/types.ts';

export interface ToolCall {
  tool: Tool;
  /** Has the shape of Claude Code's input for `tool`, whatever the host. */
  input: JsonObject;
  id?: string;
  /** The patch text of a patch tool call, which replaces `input`. Hooks that expect files get one call per file. */
  patch?: string;
  /** After the call: the result as text, from which each codec builds its host's form. */
  output?: string;
  /** After the call: the `tool_response` in Claude Code's format, if the host has one. */
  response?: Json;
  /** The content of each file of the call before it ran, by `file_path`, or null for one that did not exist. */
  originals?: Record<string, string | null>;
  /** Fields of a subagent's `tool_response` that its text does not have. */
  details?: JsonObject;
}

export interface HookEvent {
  name: HookEventName;
  sessionId: string;
  /** Defaults to the plugin's project directory. */
  cwd?: string;
  /** If this is a function, it is called only when a hook runs. */
  transcriptPath?: string | (() => string | Promise<string>);
  call?: ToolCall;
  /** The remaining payload fields, with Claude Code's names: `source`, `prompt`, `agent_type`, `error` and so on. */
  fields?: JsonObject;
  /** On Stop and SubagentStop: how many times in a row a hook has continued the turn. The engine sets it. */
  continuations?: number;
  /** If true, background hooks are not run. */
  skipsBackgroundHooks?: boolean;
  /** Kills the foreground hooks when it aborts. */
  signal?: AbortSignal;
}

/** The result of one handler, or the merged result of several. */
export interface Verdict {
  /**
   * `deny` blocks a tool call or a prompt. After a tool call, it sends `reason` to the model as feedback. On Stop and
   * SubagentStop, it continues the turn with `reason`.
   */
  decision?: 'allow' | 'ask' | 'deny';
  reason?: string;
  /** Replaces the tool's input. It uses Claude Code's format. */
  input?: JsonObject;
  /** Replaces the tool's result. */
  output?: Json;
  /** Additional context for the model. */
  context?: string[];
  /** Messages for the user only: system messages and hook failures. */
  messages?: string[];
  /** Ends the turn. The value is the reason shown to the user, and may be empty. */
  halt?: string;
  /** From `CLAUDE_ENV_FILE`: variables for the session's shell commands. */
  env?: Record<string, string>;
  /** What one hook wrote to `CLAUDE_ENV_FILE`. The engine evaluates the scripts of all hooks into `env`. */
  envScript?: string;
}

/** An event as one hook receives it. */
export interface HookRequest
  extends
    Pick<HookEvent, 'name' | 'sessionId' | 'cwd' | 'call' | 'fields' | 'continuations'>,
    Pick<Hook, 'background' | 'variant' | 'failClosed'> {
  /** The event that the hook is registered for. It differs from `name` where PostToolUse reports a failed call. */
  registeredEvent: string;
  transcriptPath?: string;
  projectDir?: string;
  /** Other calls that the payload may stand for as well as `call`. A hook gets those that its matcher selects. */
  alternativeCalls?: ToolCall[];
  /** Other hosts fire no such event, as for a tool that only calls another one. The shim then runs no hook. */
  isWrapperCall?: boolean;
}

/** The result of a hook process. `code` is null if a signal ended it. */
export interface HookResponse {
  code: number | null;
  stdout: string;
  stderr: string;
}

/**
 * Translates between neutral values and a host's event names and JSON. The engine encodes requests and decodes responses
 * with the codec of the hook's source host. The shim does the reverse with the codec of the running host.
 */
export interface HookCodec {
  /** Codecs of one family share event names and JSON structure. A hook never runs natively in another family. */
  family: string;
  encodeRequest(request: HookRequest, formatTool: (tool: Tool) => string): JsonObject;
  /** `defaultEvent` applies if `payload` names no event. */
  decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest;
  /** `verdict` requests only actions that the host's `Protocol` supports. Context is omitted where it is not accepted. */
  encodeResponse(verdict: Verdict, request: HookRequest): HookResponse;
  /** Returns undefined if the host counts the exit code as a failure of the hook. */
  decodeResponse(response: HookResponse, request: HookRequest): Verdict | undefined;
  /** The part of `decodeRequest` that converts the host's tool arguments. */
  decodeCall(tool: Tool, input: JsonObject): ToolCall;
  /** Returns a call for each target, where one call of the host's tool has several and the neutral input has one. */
  splitCall?(call: ToolCall): ToolCall[];
  /** Defined if a shell call can request a terminal, whose later input no hook sees. */
  isTerminalRequested?(request: HookRequest): boolean;
}

/** Returns a request that is not part of a session, for encoding or decoding a response at conversion time. */
export function createSampleRequest(event: string): HookRequest {
  return { name: event as HookEventName, registeredEvent: event, sessionId: '' };
}
