// The interface between `plugport test` and a real host. Names in it are those under which the host lists components.
import type { JsonObject, Plugin, ToolId } from '../ir/types.ts';
import type {
  HostEnvironment,
  ModelMessage,
  ModelProtocol,
  ModelRequest,
  ModelToolCall,
} from './driver-environment.ts';

export interface HostDriver {
  /** The name of the host's program on PATH. */
  program: string;
  /** The model API of the host, if it is none of the common protocols. */
  modelProtocol?: ModelProtocol;
  /** Points the host at the scripted model, with a dummy key, and disables its telemetry and updates. */
  configure(environment: HostEnvironment): void;
  /** Installs the plugins, starts the host and opens a conversation in which every ordinary tool call is permitted. */
  startSession(environment: HostEnvironment, installation: Installation): Promise<HostSession>;
}

export interface Installation {
  /** The plugin under test, followed by its dependencies. The directories are copies, which the driver may change. */
  plugins: readonly [InstalledPlugin, ...InstalledPlugin[]];
  /** If set, the plugins are installed by name from this repository root, as a user would install them. */
  repository?: string;
}

export interface InstalledPlugin {
  name: string;
  directory: string;
  /** The IR of its source. */
  source: Plugin;
}

/** A tool call of a scenario. Paths are absolute. */
export type SessionCall =
  | { type: 'shell'; command: string }
  | { type: 'read'; path: string }
  | { type: 'write'; path: string; content: string }
  | { type: 'edit'; path: string; oldText: string; newText: string }
  | { type: 'skill'; name: string; arguments: string }
  /** Without `name`, the host's general-purpose subagent. */
  | { type: 'agent'; name?: string; prompt: string }
  /** A tool that a plugin adds, usually through an MCP server. */
  | { type: 'plugin-tool'; name: string; input: JsonObject }
  /** Any other built-in tool. `input` has the neutral field names. */
  | { type: 'builtin'; id: ToolId; input: JsonObject };

/**
 * - `ran`: the tool did its work. A shell command has run whatever its exit code.
 * - `blocked`: a hook or a permission rule refused the call.
 * - `failed`: the tool itself reported an error, such as a missing file.
 * - `unavailable`: the host has no such tool, skill or agent.
 */
export type CallStatus = 'ran' | 'blocked' | 'failed' | 'unavailable';

export interface CallResult {
  status: CallStatus;
  /** Whether a shell command exited with another code than 0, if the host tells. */
  hasCommandFailed?: boolean;
  /** What a plugin can influence: command or server output, a skill's text, or a hook's reason. No text of the host. */
  output?: string;
}

export interface CallContext {
  /** The tools that the model is offered. */
  tools: readonly string[];
  /** Has the model make `call`. Resolves with the result that the next request contains, if it contains one. */
  invoke(call: ModelToolCall): Promise<(ModelMessage & { callId: string }) | undefined>;
}

/** Text that reached the model because of a plugin, without the host's wrapping. */
export interface PluginText {
  text: string;
  /** The event of the hook that produced it, if the driver can tell. */
  event?: string;
}

export interface LoadedComponents {
  /** The commands, skills and agents that the host lists, which may include its own. */
  names: string[];
  connectedServers: string[];
}

export interface HostSession {
  /** If the running host does not tell, the program is asked with `--version`. */
  version?: string;
  /** The directories that the host gives the plugin under test. */
  pluginRoot: string;
  pluginData: string;
  /** Project paths to which the host itself writes. */
  hostPaths?: readonly string[];

  /** These four resolve when the host is idle again. */
  sendPrompt(text: string): Promise<void>;
  sendCommand(name: string, args: string): Promise<void>;
  compact(): Promise<void>;
  /** Ends the host's process and continues the conversation in a new one. */
  resume(): Promise<void>;
  /** `expectedNames` lets a driver probe for components that its host loads but does not list. */
  listComponents(expectedNames: readonly string[]): Promise<LoadedComponents>;

  /** An auxiliary request, such as one for a title or of a prompt hook, is no part of a conversation. */
  classifyRequest(request: ModelRequest): 'main' | 'subagent' | 'auxiliary';
  /** Makes the model perform `call`, with as many of the host's tool calls as that takes. */
  performCall(call: SessionCall, context: CallContext): Promise<CallResult>;
  /** Neutral ids, `mcp` for the tools of servers, and the host's name for the rest. Tools that grant nothing are omitted. */
  listOfferedTools(request: ModelRequest): string[];
  /** Called after each turn with the messages that the turn added. Tool results are covered by `performCall`. */
  extractPluginText(messages: readonly ModelMessage[]): PluginText[];
}
