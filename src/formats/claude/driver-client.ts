// Controls Claude Code, or a host with the same command line, in headless mode.
import { PERMISSION_DENIED } from '../driver-calls.ts';
import type { CliResult, HostEnvironment, ModelTraffic } from '../driver-environment.ts';

/** The members of stream-json events that the drivers read. */
export interface StreamEvent {
  type: string;
  subtype?: string;
  session_id?: string;
  request_id?: string;
  response?: { request_id: string; response?: unknown; error?: string };
  claude_code_version?: string;
  hook_event?: string;
  stdout?: string;
  stderr?: string;
  exit_code?: number;
  slash_commands?: string[];
  skills?: string[];
  agents?: string[];
  tools?: string[];
  mcp_servers?: { name: string; status: string }[];
  plugin_errors?: unknown[];
  plugin_warnings?: unknown[];
}

export interface InitializeResponse {
  commands?: { name: string }[];
  agents?: { name: string }[];
  available_output_styles?: string[];
}

export interface RunOptions {
  /** Plugin directories to load in place, in addition to the installed plugins. */
  plugins?: readonly string[];
  /** Further flags, such as `['--allowedTools', 'Bash']`. */
  args?: readonly string[];
}

export interface ClaudeTurn extends ModelTraffic {
  events: StreamEvent[];
  /** The last `system/init` event of `events`. */
  init?: StreamEvent;
}

export interface ClaudeSession {
  initializeResponse: InitializeResponse;
  sendControlRequest(request: { subtype: string }): Promise<unknown>;
  /** Continues the conversation. `results` has only the tool results of this turn. Permission requests are denied. */
  runTurn(prompt: string): Promise<ClaudeTurn>;
  /** Waits for a result that no prompt has caused, and discards the events up to it. */
  skipResult(): Promise<void>;
  close(): Promise<CliResult>;
}

export interface ClaudeClient extends HostEnvironment {
  /** Starts one process for one prompt. */
  runPrompt(prompt: string, options?: RunOptions): Promise<ClaudeTurn & CliResult>;
  /** Starts one process for any number of prompts. */
  openSession(options?: RunOptions): Promise<ClaudeSession>;
  listInstalledPlugins(): Promise<{ id: string; version: string; enabled: boolean; installPath: string }[]>;
}

export const PRIVACY_VARIABLES = { DISABLE_TELEMETRY: '1', DISABLE_AUTOUPDATER: '1', DISABLE_ERROR_REPORTING: '1' };

function createTurn(traffic: ModelTraffic, events: StreamEvent[]): ClaudeTurn {
  return { ...traffic, events, init: events.findLast(({ subtype }) => subtype === 'init') };
}

async function openSession(environment: HostEnvironment, flags: string[]): Promise<ClaudeSession> {
  const child = environment.spawn(['-p', '--input-format', 'stream-json', ...flags]);
  const events: StreamEvent[] = [];
  let [requestCount, earlierResultCount] = [0, 0];
  child.onMessage((message) => {
    const event = message as StreamEvent;
    events.push(event);
    if (event.type !== 'control_request') return;
    // `action` answers a server's elicitation, and the other keys a permission request.
    const response = { behavior: 'deny', allowed: false, message: PERMISSION_DENIED, action: 'decline' };
    child.send({ type: 'control_response', response: { subtype: 'success', request_id: event.request_id, response } });
  });

  async function sendControlRequest(request: { subtype: string }): Promise<unknown> {
    const requestId = `request_${++requestCount}`;
    child.send({ type: 'control_request', request_id: requestId, request });
    const response = await child.waitFor(
      `it responded to \`${request.subtype}\``,
      () => events.findLast((event) => event.response?.request_id === requestId)?.response,
    );
    if (response.error !== undefined) throw new Error(`\`${request.subtype}\` failed: ${response.error}`);
    return response.response ?? response;
  }

  return {
    initializeResponse: (await sendControlRequest({ subtype: 'initialize' })) as InitializeResponse,
    sendControlRequest,
    async runTurn(text) {
      const startIndex = environment.model.requests.length;
      child.send({ type: 'user', message: { role: 'user', content: [{ type: 'text', text }] } });
      await child.waitFor('the turn ended', () => events.some(({ type }) => type === 'result'));
      const traffic = environment.model.getTraffic(startIndex);
      const results = traffic.results.slice(earlierResultCount);
      if (traffic.requests.length > 0) earlierResultCount = traffic.results.length;
      return createTurn({ ...traffic, results }, events.splice(0));
    },
    async skipResult() {
      await child.waitFor('it sent a result', () => events.some(({ type }) => type === 'result'));
      events.length = 0;
    },
    close: () => child.finish(),
  };
}

/** `formatPluginFlags` returns the flags that load `directories`. They come last on the command line. */
export function createClaudeClient(
  environment: HostEnvironment,
  formatPluginFlags = (directories: readonly string[]): string[] =>
    directories.flatMap((directory) => ['--plugin-dir', directory]),
): ClaudeClient {
  const formatFlags = ({ plugins = [], args = [] }: RunOptions = {}): string[] => [
    '--output-format',
    'stream-json',
    '--verbose',
    ...args,
    ...formatPluginFlags(plugins),
  ];
  return {
    ...environment,
    async runPrompt(prompt, options) {
      const startIndex = environment.model.requests.length;
      const child = environment.spawn(['-p', prompt, ...formatFlags(options)]);
      const events: StreamEvent[] = [];
      child.onMessage((message) => events.push(message as StreamEvent));
      const result = await child.finish();
      return { ...result, ...createTurn(environment.model.getTraffic(startIndex), events) };
    },
    openSession: (options) => openSession(environment, formatFlags(options)),
    listInstalledPlugins: async () => JSON.parse(await environment.getCliOutput(['plugin', 'list', '--json'])),
  };
}
