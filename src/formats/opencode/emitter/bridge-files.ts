// The files that all ported plugins of a project share.
import { splitWords } from '../../dialect.ts';
import { BRIDGE_FILE, BRIDGE_ENTRY_FILE } from '../descriptor.ts';
import { BRIDGE_DIRECTORY } from '../detect.ts';
import { createJsonFile, createTextFile, type PlannedFile } from '../../../ir/plan.ts';
import type { EmitOptions } from '../../../emitters/emitter.ts';

const ENTRY_SOURCE = `// Written by plugport. It runs the hooks, servers and tool limits of the plugins in ../${BRIDGE_DIRECTORY}.
import { portedPlugins, type OpenCodePlugin } from '../${BRIDGE_FILE}';

const plugin: OpenCodePlugin = portedPlugins(new URL('..', import.meta.url));

export default plugin;
`;

const TYPES = `import type { PluginModule } from '@opencode-ai/plugin';
import type { Plugin } from '@opencode/plugin';

/** OpenCode 1 calls \`server\`, and OpenCode 2 \`setup\`. */
export type OpenCodePlugin = PluginModule & Plugin.Plugin;

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export type Tool =
  | { type: 'builtin'; id: string }
  | { type: 'mcp'; plugin?: string; server: string; tool?: string }
  | { type: 'other'; format: string; name: string };

export interface HookEvent {
  name: string;
  sessionId: string;
  cwd?: string;
  /** For the events of a tool. \`input\` has Claude Code's shape, and a patch comes as one call for each file. */
  call?: { tool: Tool; input: Record<string, Json>; id?: string; output?: string };
  /** The rest of the payload, by Claude Code's names: \`prompt\`, \`source\`, \`stop_hook_active\` and so on. */
  fields?: Record<string, Json>;
}

export interface Verdict {
  /** \`deny\` refuses a call or a prompt, is feedback after a call, and continues the turn on Stop. */
  decision?: 'allow' | 'ask' | 'deny';
  reason?: string;
  /** Replaces the tool's input. */
  input?: Record<string, Json>;
  /** Replaces the tool's result. */
  output?: Json;
  /** For the model. */
  context?: string[];
  /** For the user. */
  messages?: string[];
  /** Ends the turn, with this reason. */
  halt?: string;
}

/** Strings may hold {{@pluginRoot}}, {{@pluginData}}, {{@projectDir}} and {{@option key="name"}}. */
export type Action =
  | { type: 'shell'; command: string; shell?: string }
  | { type: 'exec'; command: string; args: string[] }
  | { type: 'http'; url: string; headers: Record<string, string>; allowedEnv: string[] }
  | { type: 'prompt' | 'agent'; prompt: string; model?: string }
  | { type: 'skill'; skill: string };

/** Runs an action as the hook's source host would: with its payload and variables, and interpreting its output. */
export type Run = (event: HookEvent, action: Action) => Promise<Verdict>;

export interface Hook {
  event: string;
  /** The host whose payload and tool names the action and the matcher use. */
  protocol: 'claude' | 'codebuddy' | 'zcode' | 'neo' | 'opencode' | 'codex' | 'agent-plugins';
  matcher: { type: 'any' } | { type: 'names'; names: string[] } | { type: 'regex'; source: string };
  condition?: { tool: Tool; pattern?: string };
  handler: (event: HookEvent, run: Run) => Promise<Verdict | undefined>;
  timeoutMs?: number;
  background?: 'detached' | 'rewake';
  once?: boolean;
  failClosed?: boolean;
  /** A guard blocks while one of these files of the plugin is missing. */
  requiredFiles?: { path: string; isExecutable?: boolean; installCommand?: string }[];
  disabled?: boolean;
  statusMessage?: string;
  /** Further keys of the hook on its source host, such as CodeBuddy's \`continueOnBlock\`. */
  extras?: { format: Hook['protocol']; key: string; value: Json }[];
}

export function portedPlugins(directory: URL): OpenCodePlugin;
export function ejectedPlugin(directory: URL, name: string, hooks: Hook[]): OpenCodePlugin;
`;

/**
 * Paths that must be committed. OpenCode 1 git-ignores the first four throughout its directory, and projects commonly
 * ignore the rest as build output.
 */
const UNIGNORED = splitWords(
  '.gitignore package.json package-lock.json bun.lock bin/ build/ dist/ lib/ out/ *.js *.mjs',
);

const bridgeFilesCache = new WeakMap<EmitOptions['readEmbeddedProgram'], PlannedFile[]>();

/** Returns the same objects for every plugin of a run, so that the bridge is encoded and compared once. */
export function getBridgeFiles({ readEmbeddedProgram }: EmitOptions): PlannedFile[] {
  const files =
    bridgeFilesCache.get(readEmbeddedProgram) ??
    [
      { path: BRIDGE_FILE, content: readEmbeddedProgram('opencode-bridge.mjs') },
      createTextFile(BRIDGE_FILE.replace(/mjs$/, 'd.mts'), TYPES),
      // Without it, the `type` of the project's own package would decide how Node reads the plugins' scripts.
      createJsonFile(`${BRIDGE_DIRECTORY}/package.json`, { private: true }),
      createTextFile(`${BRIDGE_DIRECTORY}/.gitignore`, UNIGNORED.map((name) => `!${name}\n`).join('')),
    ].map((file) => ({ ...file, shared: true }));
  bridgeFilesCache.set(readEmbeddedProgram, files);
  return files;
}

export const bridgeEntryFile: PlannedFile = { ...createTextFile(BRIDGE_ENTRY_FILE, ENTRY_SOURCE), shared: true };
