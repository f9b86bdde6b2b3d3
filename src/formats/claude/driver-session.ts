// The parts of a test session that Claude Code shares with hosts that have its command line and its tools.
import type { Dialect } from '../dialect.ts';
import { encodeSessionCall } from '../driver-calls.ts';
import type { HostEnvironment, ModelToolCall } from '../driver-environment.ts';
import type { HostSession, Installation, SessionCall } from '../driver.ts';
import { formatToolName } from '../tool-names.ts';
import type { ClaudeClient, ClaudeSession, RunOptions, StreamEvent } from './driver-client.ts';

const COMPACT_COMMAND = '/compact';

export interface Conversation extends Pick<HostSession, 'sendPrompt' | 'sendCommand' | 'compact' | 'resume'> {
  getSession(): ClaudeSession;
  /** The events of the last turn, and of a compaction just before it. */
  getEvents(): StreamEvent[];
}

/** `extraTools` are pre-approved in addition to the built-in tools and the plugins' servers. */
export function formatPermissionFlags(
  { plugins }: Installation,
  dialect: Dialect,
  extraTools: string[] = [],
): string[] {
  const serverPrefixes = plugins.flatMap(({ name, source }) =>
    // A plugin's custom tools are ported as a server of this name.
    [...source.mcpServers.map((server) => server.name), 'tools'].map((server) => dialect.mcpTools.prefix(server, name)),
  );
  return ['--allowedTools', ...Object.values(dialect.tools), ...serverPrefixes, ...extraTools];
}

/** Returns the installed directory of the plugin under test. */
export async function installFromRepository(
  client: ClaudeClient,
  repository: string,
  { plugins }: Installation,
): Promise<string> {
  const output = await client.getCliOutput(['plugin', 'marketplace', 'add', repository]);
  // CodeBuddy requires the marketplace's name, and prints it in this form. Claude Code finds a plugin without it.
  const marketplace = /Marketplace '(.+)' added/.exec(output)?.[1];
  for (const { name } of plugins.toReversed())
    await client.getCliOutput(['plugin', 'install', marketplace ? `${name}@${marketplace}` : name]);
  const installed = await client.listInstalledPlugins();
  const record = installed.find(({ id }) => id.startsWith(`${plugins[0].name}@`));
  if (!record) throw new Error(`The host did not install ${plugins[0].name}.`);
  return record.installPath;
}

export async function openConversation(client: ClaudeClient, options: RunOptions): Promise<Conversation> {
  let session = await client.openSession(options);
  let events: StreamEvent[] = [];
  let sessionId = '';
  let compactionEvents: StreamEvent[] = [];
  async function sendPrompt(text: string): Promise<void> {
    const turn = await session.runTurn(text);
    events = [...compactionEvents, ...turn.events];
    compactionEvents = text === COMPACT_COMMAND ? turn.events : [];
    sessionId = events.findLast((event) => event.session_id)?.session_id ?? sessionId;
  }
  return {
    sendPrompt,
    sendCommand: (name, args) => sendPrompt(`/${name} ${args}`.trim()),
    compact: () => sendPrompt(COMPACT_COMMAND),
    async resume() {
      await session.close();
      events = [];
      session = await client.openSession({ ...options, args: ['--resume', sessionId, ...(options.args ?? [])] });
    },
    getSession: () => session,
    getEvents: () => events,
  };
}

/** `undefined` if the host has no such built-in tool. */
export function createToolCall(call: SessionCall, dialect: Dialect): ModelToolCall | undefined {
  return encodeSessionCall(call, dialect, (id, input) => {
    const tool = formatToolName({ type: 'builtin', id }, dialect);
    if (tool === undefined) return undefined;
    return { tool, input: call.type === 'agent' ? { ...input, run_in_background: false } : input };
  });
}

export function getDataDirectory({ home }: HostEnvironment, configDirectory: string, pluginId: string): string {
  return `${home}/${configDirectory}/plugins/data/${pluginId.replace(/[^\w-]/g, '-')}`;
}
