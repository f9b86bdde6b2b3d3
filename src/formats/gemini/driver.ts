import fs from 'node:fs';
import { listMatches } from '../../syntax/matches.ts';
import { encodeSessionCall, findUserAgentVersion, mapOfferedTools } from '../driver-calls.ts';
import type { ModelMessage } from '../driver-environment.ts';
import type { CallContext, CallResult, HostDriver, PluginText, SessionCall } from '../driver.ts';
import { gemini } from './dialect.ts';
import { COMPLETION_TOOL, generateContentProtocol } from './driver-model.ts';
import { decodeEntities, getExtensionDirectories, markHiddenAsBlocked, stripCommandName } from './driver-session.ts';
import { openTerminal } from './driver-terminal.ts';
import { encodeArguments } from './hook-codec.ts';
import { parseShellResult, unwrapUntrusted } from './tool-results.ts';

const SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-flash', disableLoopDetection: true },
  tools: { shell: { enableInteractiveShell: false } },
  ui: { hideBanner: true, hideTips: true, showSpinner: false, loadingPhrases: 'off' },
  ide: { hasSeenNudge: true },
  // The host logs the end of an event only if it has a hook.
  hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'true' }] }] },
};

const HOOK_CONTEXT = /\s*<hook_context>([^]*?)<\/hook_context>/g;
const REWRITE_NOTE = /\s*\[System\] Tool input parameters .*/;
const HOOK_BLOCK = /^(?:Tool execution blocked|Agent execution stopped by hook): ([^]*)/;
const REPLACED_RESULT = /^Tool result blocked: ([^]*)/;
const RULE_BLOCK = /denied by policy|^\[Operation Cancelled\]|^Unauthorized tool call/;
const UNAVAILABLE = /^Tool ".*" not found|params\/(?:agent_)?name must be equal to|(?:Subagent|Agent) .* not found/;
/** User messages that the host writes itself. */
const HOST_MESSAGE = /^\s*(?:<session_context>|<state_snapshot>|<summary>|Use the skill \S+$)/;
const SKILL_TEXT = /<instructions>\n?([^]*)<\/instructions>/;
const FILE_CONTENT = /\n?--- Content from referenced files ---[^]*/;

function parseResult(call: SessionCall, { text: rawText, isError }: ModelMessage): CallResult {
  const text = unwrapUntrusted(rawText.replace(HOOK_CONTEXT, '').replace(REWRITE_NOTE, ''));
  const [, reason] = HOOK_BLOCK.exec(text) ?? [];
  const [, replacement] = REPLACED_RESULT.exec(text) ?? [];
  if (reason !== undefined) return { status: 'blocked', output: reason };
  if (replacement !== undefined) return { status: 'ran', output: replacement };
  if (isError) return { status: RULE_BLOCK.test(text) ? 'blocked' : UNAVAILABLE.test(text) ? 'unavailable' : 'failed' };
  if (call.type === 'skill') return { status: 'ran', output: SKILL_TEXT.exec(text)?.[1] };
  if (call.type !== 'shell') return { status: 'ran', output: call.type === 'plugin-tool' ? text : undefined };
  const { output, exitCode } = parseShellResult(text);
  return { status: 'ran', output, hasCommandFailed: exitCode !== 0 };
}

async function performCall(call: SessionCall, context: CallContext): Promise<CallResult> {
  const toolCall = encodeSessionCall(call, gemini, (id, { args: _args, description: _description, ...input }) => {
    const tool = gemini.tools[id];
    const hostInput = encodeArguments(
      { type: 'builtin', id },
      id === 'edit' ? { ...input, instruction: 'Edit' } : input,
    );
    return tool === undefined ? undefined : { tool, input: hostInput };
  });
  const result = toolCall && (await context.invoke(toolCall));
  return result ? parseResult(call, result) : { status: 'unavailable' };
}

function extractMessageText({ role, text, callId }: ModelMessage): PluginText[] {
  if (role === 'system' || HOST_MESSAGE.test(text)) return [];
  const contexts = listMatches(text, HOOK_CONTEXT).map((context) => ({ text: decodeEntities(context) }));
  // For a skill that the user typed, the host makes a call of its own.
  if (role === 'tool') return [...contexts, { text: (callId === undefined && SKILL_TEXT.exec(text)?.[1]) || '' }];
  return [...contexts, { text: stripCommandName(text.replace(HOOK_CONTEXT, '').replace(FILE_CONTENT, '')) }];
}

export const geminiDriver: HostDriver = {
  program: 'gemini',
  modelProtocol: generateContentProtocol,
  configure(environment) {
    environment.writeFiles({ '~/.gemini/settings.json': SETTINGS });
    Object.assign(environment.env, {
      GOOGLE_GEMINI_BASE_URL: environment.model.url,
      GEMINI_API_KEY: 'dummy',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      // An install would otherwise store its signing key in the user's keychain.
      GEMINI_FORCE_FILE_STORAGE: 'true',
      NO_COLOR: '1',
    });
  },
  async startSession(environment, installation) {
    for (const { directory } of installation.plugins)
      await environment.getCliOutput(['extensions', 'install', directory, '--consent', '--skip-settings']);
    const directories = getExtensionDirectories(environment, '.gemini', installation.plugins[0]);
    let terminal = await openTerminal(environment);
    let pendingCallCount = 0;
    const sendPrompt = (text: string): Promise<void> => terminal.submit(text, () => pendingCallCount > 0);
    // The user types a skill's name with the plugin's prefix, and the model passes it without.
    const getTypedName = (name: string): string =>
      fs.existsSync(`${directories.pluginRoot}/commands/${name.replaceAll(':', '/')}.toml`)
        ? name
        : `${installation.plugins[0].name}:${name}`;
    return {
      ...directories,
      get version() {
        return findUserAgentVersion(environment.model, 'GeminiCLI');
      },
      sendPrompt,
      sendCommand: (name, args) => sendPrompt(`/${getTypedName(name)} ${args}`.trim()),
      compact: () => terminal.compact(),
      async resume() {
        await terminal.close();
        terminal = await openTerminal(environment, ['--resume', 'latest']);
      },
      async listComponents(expectedNames) {
        if (environment.model.requests.length === 0) await terminal.submit('Hello');
        const { system = '', tools = [] } =
          environment.model.requests.findLast((request) => request.tools.includes('invoke_agent')) ?? {};
        const servers = installation.plugins.flatMap(({ source }) => source.mcpServers.map(({ name }) => name));
        const commands: string[] = [];
        for (const name of expectedNames) if (await terminal.hasCommand(name)) commands.push(name);
        return {
          names: [...listMatches(system, /<name>(.*)<\/name>/g), ...listMatches(system, /^- (\S+) -> /gm), ...commands],
          connectedServers: servers.filter((name) =>
            tools.some((tool) => tool.startsWith(`${gemini.mcpTools.prefix(name)}_`)),
          ),
        };
      },
      classifyRequest({ tools }) {
        if (tools.includes(COMPLETION_TOOL)) return 'subagent';
        return tools.length > 0 ? 'main' : 'auxiliary';
      },
      async performCall(call, context) {
        pendingCallCount++;
        const result = await performCall(call, context).finally(() => pendingCallCount--);
        return markHiddenAsBlocked(result, call, installation);
      },
      listOfferedTools: ({ tools }) => mapOfferedTools(tools, gemini, [COMPLETION_TOOL]),
      extractPluginText: (messages) => messages.flatMap(extractMessageText),
    };
  },
};
