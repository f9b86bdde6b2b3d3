// What a test driver is given to work with. `src/testing` implements these types.

export interface ModelMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  text: string;
  /** For the role `tool`: the id of the call that the message is the result of. */
  callId?: string;
  /** For the role `tool`: the protocol's error flag, if it has one. */
  isError?: boolean;
}

export interface ModelToolCall {
  tool: string;
  /** A string is the input of a free-form tool, such as a patch. */
  input?: unknown;
  /** The group that contains `tool`, in protocols that group tools. */
  namespace?: string;
}

/** One response of the scripted model: a tool call, parallel tool calls, or text. */
export type ModelStep = ModelToolCall | ModelToolCall[] | { text: string };

/** A response that is ready for serialization. `text` counts only if `calls` is empty. */
export interface ModelResponse {
  id: string;
  model: string;
  text: string;
  calls: (ModelToolCall & { id: string })[];
}

/** One request of a host to the model, independent of the protocol. */
export interface ModelRequest {
  model: string;
  tools: string[];
  messages: ModelMessage[];
  /** The text of `messages` by role, oldest first. */
  system: string;
  user: string[];
  results: string[];
  /** The text of all messages. */
  text: string;
  headers: Record<string, string | string[] | undefined>;
  body: unknown;
}

/** The wire format of one model API. */
export interface ModelProtocol {
  route: RegExp;
  parseRequest(body: unknown, path: string): Pick<ModelRequest, 'model' | 'tools' | 'messages'> & { stream: boolean };
  formatResponse(response: ModelResponse): object;
  formatEventStream(response: ModelResponse): string;
}

/** The last request that offered tools, which contains the whole conversation, and all requests of the period. */
export interface ModelTraffic extends ModelRequest {
  requests: ModelRequest[];
}

export interface ScriptedModel {
  url: string;
  requests: ModelRequest[];
  /** Requests to other paths, which get `{}`. HTTP hooks can post here. */
  posts: { path: string; body: unknown }[];
  /** Chooses the response. If it returns `undefined`, the model follows the script that is embedded in the prompt. */
  respond?: (request: ModelRequest, callId: string) => ModelStep | undefined | Promise<ModelStep | undefined>;
  onRequest(listener: () => void): void;
  /** The traffic from `requests[startIndex]` on. */
  getTraffic(startIndex: number): ModelTraffic;
  close(): void;
}

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A running program of the host. */
export interface HostProcess {
  getOutput(): CliResult;
  /** Writes `text` to standard input. */
  write(text: string): void;
  /** Writes `message` to standard input as a line of JSON. */
  send(message: object): void;
  /** Calls `listener` with each chunk of standard output. */
  onOutput(listener: (text: string) => void): void;
  /** Calls `listener` with each line of standard output that is a JSON object. */
  onMessage(listener: (message: unknown) => void): void;
  /** Calls `probe` after each output until it returns a truthy value. Rejects if the process exits first. */
  waitFor<Value>(description: string, probe: () => Value): Promise<NonNullable<Value>>;
  /** Closes standard input and waits for the exit. */
  finish(): Promise<CliResult>;
  /** Terminates the process and its descendants. */
  stop(): Promise<void>;
}

/** Keys are paths in the project, or in HOME after `~/`. Objects are written as JSON; a `#!` file is executable. */
export type FileContents = Record<string, string | object>;

/** A host's program with a temporary HOME, a project and a scripted model. */
export interface HostEnvironment {
  /** The temporary directory, which `stop` removes. */
  root: string;
  project: string;
  home: string;
  cwd: string;
  /** All environment variables of the host. A change applies to the next process. */
  env: Record<string, string>;
  model: ScriptedModel;
  /** Aborts when the environment stops. */
  signal: AbortSignal;
  writeFiles(files: FileContents): void;
  /** `undefined` if `path`, a key of `FileContents`, is not a file. */
  readFile(path: string): string | undefined;
  /** Starts the host, or `program` in its place. */
  spawn(args: readonly string[], program?: string): HostProcess;
  runCli(args: readonly string[]): Promise<CliResult>;
  /** Returns the standard output of the host, and rejects unless it exits with 0. */
  getCliOutput(args: readonly string[]): Promise<string>;
  /** Polls `probe` until it returns a truthy value. */
  waitUntil<Value>(description: string, probe: () => Value | Promise<Value>): Promise<NonNullable<Value>>;
  /** The ids of the host's running processes and their descendants. */
  listProcessIds(): number[];
  /** The command line and the output of every process so far. */
  getLog(): string;
  /** Terminates every process, stops the model and removes `root`. */
  stop(): Promise<void>;
}
