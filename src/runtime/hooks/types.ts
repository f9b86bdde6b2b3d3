import type { HookEvent, Verdict } from '../../formats/hook-codec.ts';
import type { Extra, Format, Hook, Json } from '../../ir/types.ts';
import type { PluginContext } from '../context.ts';

export type { HookEvent, ToolCall, Verdict } from '../../formats/hook-codec.ts';

/** An IR hook without the fields that only reports need. */
export type RunnableHook = Omit<Hook, 'place' | 'places' | 'extras'> & { extras?: Omit<Extra, 'place'>[] };

export interface HookOutcome extends Verdict {
  context: string[];
  messages: string[];
  /** How many handlers were started. */
  ran: number;
}

export interface HandlerRequest {
  plugin: PluginContext;
  hook: RunnableHook;
  event: HookEvent;
  /** Aborts when the hook times out. */
  signal: AbortSignal;
}

/** Callbacks that the embedding host provides. A guard blocks if the callback that it needs is missing. */
export interface HookHost {
  /** The host that executes tool calls. If it has `fuzzyEdits`, an edit that a foreign guard checked must be exact. */
  format?: Format;
  /** Sends the complete prompt to a model (`prompt`) or a subagent with tools (`agent`), and returns the response. */
  askModel?(request: HandlerRequest & { kind: 'prompt' | 'agent'; prompt: string; model?: string }): Promise<string>;
  /** Runs a skill as a subagent with `prompt`, and returns its response. */
  runSkill?(request: HandlerRequest & { skill: string; prompt: string }): Promise<string>;
  /** Returns the text of the tool's result, which is parsed like a command's output. */
  callMcpTool?(request: HandlerRequest & { server: string; tool: string; input: Json }): Promise<string>;
  /** `path` is absolute. */
  runModule?(request: HandlerRequest & { path: string; key: string }): Promise<Verdict>;
  /** Called when a background hook ends with output. On `deny`, the host should wake the model with the reason. */
  onBackground?(outcome: HookOutcome, event: HookEvent): void;
  /** Whether another process runs `hook`. It is registered only so that an identical handler does not run twice. */
  isRunExternally?(hook: RunnableHook): boolean;
  /** Storage for the `once` and continuation counters, for a host process that is shorter-lived than its sessions. */
  counters?: { get(key: string): number | undefined; set(key: string, count: number): void; delete(key: string): void };
}
