import fs from 'node:fs';
import path from 'node:path';
import { getUserCacheDirectory } from '../../files/cache-directory.ts';
import { computeDigest } from '../../files/digest.ts';
import { encodeSessionCall, mapOfferedTools } from '../driver-calls.ts';
import type { HostEnvironment, ModelMessage, ModelRequest, ModelToolCall } from '../driver-environment.ts';
import type { CallContext, CallResult, HostDriver, Installation, PluginText, SessionCall } from '../driver.ts';
import { copilot as capabilities } from './capabilities.ts';
import { copilot } from './dialect.ts';
import { openClient } from './driver-client.ts';
import { CONTINUATION_PREFIX, SHELL_FOOTER } from './hook-codec.ts';
import { encodeArguments } from './tool-calls.ts';

const HOOK_BLOCK =
  /^(?:Denied by (?:user via )?preToolUse hook(?: prompt| from ".*" \(hook errored\))?|Permission denied by a PermissionRequest hook):? ?([^]*)/;
const UNAVAILABLE = /^(?:Tool '.*' does not exist|Skill ".*" not found|Unknown agent_type)/;
const FAILURE = /^(?:Path .* (?:does not exist|already exists)|No match found|Multiple matches found|MCP server '.*':)/;
const TOOL_CONTEXT = /\n\nTool "\S+" succeeded\. Additional guidance from postToolUse hooks:\n([^]*)/;
const CONTEXT_MESSAGE =
  /^(?:Additional context from preToolUse hook|Tool "\S+" failed\. Additional guidance .*):\n([^]*)/;
const PROMPT = /^<current_datetime>.*\n\n([^]*?)(?:\n\n<system_reminder>\n([^]*)\n<\/system_reminder>)?$/;
const SKILL_CONTEXT = /<skill-context name=.*\n.*\n\n(?:Related files .*\n(?: {2}.*\n)+\n)?([^]*)\n<\/skill-context>/;

/** Returns the directory of each plugin. */
async function installPlugins(environment: HostEnvironment, { plugins, repository }: Installation): Promise<string[]> {
  if (repository === undefined) return plugins.map(({ directory }) => directory);
  const added = await environment.getCliOutput(['plugin', 'marketplace', 'add', repository]);
  const marketplace = /Marketplace "(.+)" added/.exec(added)?.[1];
  const directories: string[] = [];
  for (const { name, directory } of plugins) {
    const installed = await environment.getCliOutput(['plugin', 'install', `${name}@${marketplace}`]);
    directories.push(/loaded live from (.+), so edits/.exec(installed)?.[1] ?? directory);
  }
  return directories;
}

function createToolCall(call: SessionCall): ModelToolCall | undefined {
  // `create` refuses an existing file, so the model replaces its text.
  const oldText =
    call.type === 'write' &&
    fs.statSync(call.path, { throwIfNoEntry: false })?.isFile() &&
    fs.readFileSync(call.path, 'utf8');
  if (oldText) return createToolCall({ type: 'edit', path: call.path, oldText, newText: call.content });
  return encodeSessionCall(call, copilot, (id, input) => {
    const tool = copilot.tools[id];
    if (call.type === 'skill') return { tool: 'skill', input: { skill: call.name.split(':').at(-1) } };
    const required =
      id === 'shell' ? { description: 'command', initial_wait: 600 } : id === 'agent' && { name: 'task' };
    const args = encodeArguments({ tool: { type: 'builtin', id }, input });
    return tool === undefined ? undefined : { tool, input: { ...required, ...args } };
  });
}

async function performCall(call: SessionCall, context: CallContext): Promise<CallResult> {
  const toolCall = createToolCall(call);
  const text = toolCall && (await context.invoke(toolCall))?.text.replace(TOOL_CONTEXT, '');
  if (text === undefined || UNAVAILABLE.test(text)) return { status: 'unavailable' };
  const reason = HOOK_BLOCK.exec(text)?.[1];
  if (reason !== undefined) return { status: 'blocked', output: reason };
  if (call.type !== 'shell') {
    return FAILURE.test(text)
      ? { status: 'failed' }
      : { status: 'ran', output: call.type === 'plugin-tool' ? text : '' };
  }
  const hasCommandFailed = Number(SHELL_FOOTER.exec(text)?.[1]) > 0;
  return { status: 'ran', hasCommandFailed, output: text.replace(SHELL_FOOTER, '') };
}

function extractMessageText({ role, text }: ModelMessage): PluginText[] {
  if (role === 'tool') return [{ text: TOOL_CONTEXT.exec(text)?.[1] ?? '', event: 'PostToolUse' }];
  // The summary of a compacted conversation quotes the user's messages.
  if (role !== 'user' || text.startsWith('The conversation history has been summarized')) return [];
  const toolContext = CONTEXT_MESSAGE.exec(text)?.[1];
  if (toolContext !== undefined) return [{ text: toolContext }];
  const [, prompt, promptContext = ''] = PROMPT.exec(text) ?? [];
  const skill = SKILL_CONTEXT.exec(text)?.[1];
  if (prompt === undefined) return [skill === undefined ? { text, event: 'SessionStart' } : { text: skill }];
  const isContinuation = prompt.startsWith(CONTINUATION_PREFIX);
  return [
    isContinuation ? { text: prompt.slice(CONTINUATION_PREFIX.length), event: 'Stop' } : { text: skill ?? prompt },
    { text: promptContext, event: 'UserPromptSubmit' },
  ];
}

function isMainRequest({ system }: ModelRequest): boolean {
  return /^You are (?:the )?GitHub Copilot.* You are an interactive/.test(system);
}

/** Agents are listed only as the values of the `task` tool's `agent_type`, and skills in the `skill` tool. */
function listOfferedComponents({ body, text }: ModelRequest): string[] {
  const json = JSON.stringify(body);
  const agents = /"agent_type":\{[^{}]*?"enum":(\[.*?\])/.exec(json)?.[1] ?? '[]';
  return [...JSON.parse(agents), ...[...(json + text).matchAll(/<name>([^<]+)<\/name>/g)].map(([, name]) => name)];
}

export const copilotDriver: HostDriver = {
  program: 'copilot',
  configure({ env, model }) {
    Object.assign(env, {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
      COPILOT_PROVIDER_API_KEY: 'dummy',
      COPILOT_MODEL: 'scripted',
      // The program unpacks 235 MB of its own code here. In the temporary HOME, every start would repeat that.
      COPILOT_PKG_CACHE_HOME: path.resolve(getUserCacheDirectory(), 'copilot'),
      NO_COLOR: '1',
    });
  },
  async startSession(environment, installation) {
    const [{ name: plugin, source }] = installation.plugins;
    const directories = await installPlugins(environment, installation);
    const [pluginRoot = ''] = directories;
    const dataName = computeDigest(JSON.stringify({ source: 'local', path: pluginRoot }));
    // A skill with the plugin's own name gets no prefix.
    const qualifyName = (name: string): string => [...new Set([plugin, name.split(':').at(-1)])].join(':');
    let client = await openClient(environment, directories);
    return {
      version: client.version,
      pluginRoot,
      pluginData: `${environment.home}/.copilot/plugin-data/_direct/${dataName}`,
      sendPrompt: (text) => client.sendPrompt(text),
      sendCommand: (name, text) => client.sendCommand(qualifyName(name), text),
      compact: () => client.compact(),
      async resume() {
        await client.close();
        client = await openClient(environment, directories, client.sessionId);
      },
      async listComponents() {
        if (!environment.model.requests.some(isMainRequest)) await client.sendPrompt('Hello');
        const requests = environment.model.requests.filter(isMainRequest);
        const commands = await client.listCommands();
        const offered = requests.slice(0, 1).flatMap(listOfferedComponents);
        const isConnected = (server: string): boolean =>
          requests.some(({ tools }) => tools.some((tool) => tool.startsWith(`${copilot.mcpTools.prefix(server)}-`)));
        return {
          names: [...commands, ...offered].flatMap((name) => [
            name,
            `${plugin}:${name}`,
            name.replace(`${plugin}:`, ''),
          ]),
          connectedServers: [...source.mcpServers.map(({ name }) => name), 'tools'].filter(isConnected),
        };
      },
      classifyRequest: (request) => (isMainRequest(request) ? 'main' : 'subagent'),
      async performCall(call, context) {
        const result = await performCall(call, context);
        // The host says that a skill is missing if only the user may invoke it.
        const isHidden = call.type === 'skill' && result.status === 'unavailable';
        return isHidden && (await client.listCommands()).includes(qualifyName(call.name))
          ? { status: 'blocked' }
          : result;
      },
      listOfferedTools: ({ tools }) =>
        mapOfferedTools(tools, copilot, capabilities.otherTools, (tool) => tool.includes('-')),
      extractPluginText: (messages) => messages.flatMap(extractMessageText),
    };
  },
};
