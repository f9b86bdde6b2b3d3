// The host-neutral hook events. Their names and fields are Claude Code's; a host's codec translates its own.
import type { Json, JsonObject } from './types.ts';

const SESSION_SOURCES = ['startup', 'resume', 'clear', 'compact', 'fork'] as const;

/** Fields that any event may have. */
export type CommonFields = {
  permission_mode?: string;
  prompt_id?: string;
  /** Set inside a subagent. */
  agent_id?: string;
  agent_type?: string;
  model?: string;
  effort?: Json;
};

export type StopFields = {
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: Json[];
  session_crons?: Json[];
};

/** The fields of each event. An event is listed only if its full payload has been verified on a host. */
export interface HookEventFields extends Record<HookEventName, JsonObject> {
  SessionStart: { source?: (typeof SESSION_SOURCES)[number] };
  SessionEnd: { reason?: string };
  UserPromptSubmit: { prompt?: string };
  UserPromptExpansion: {
    prompt?: string;
    expansion_type?: string;
    command_name?: string;
    command_args?: string;
    command_source?: string;
  };
  PreToolUse: CommonFields;
  PermissionRequest: { permission_suggestions?: Json[] };
  PermissionDenied: { reason?: string };
  PostToolUse: { duration_ms?: number };
  PostToolUseFailure: { error?: string; is_interrupt?: boolean; duration_ms?: number };
  SubagentStart: CommonFields;
  SubagentStop: StopFields & { agent_transcript_path?: string };
  Stop: StopFields;
  PreCompact: { trigger?: 'manual' | 'auto'; custom_instructions?: string | null };
  PostCompact: { trigger?: 'manual' | 'auto'; compact_summary?: string };
  Notification: { notification_type?: string; message?: string; title?: string };
}

export type HookEventName = keyof typeof EVENT_TRAITS;
export type EventFields<Name extends HookEventName> = CommonFields & HookEventFields[Name];

/** What generic code needs to know about an event. */
export interface EventTraits {
  /** The event has a tool call, and matchers test the tool's name. */
  isToolEvent?: true;
  /** A hook can forbid the call, which makes it a guard. */
  canForbidCall?: true;
  /** Fires before every call, whether or not the host prompts for permission. */
  precedesCall?: true;
  /** Fires after the call has run. It has either the tool's output, which a hook may replace, or an error. */
  followsCall?: true;
  hasOutput?: true;
  hasError?: true;
  /** The main agent or a subagent is about to stop. A denial makes it continue. */
  isStop?: true;
  hasPrompt?: true;
  startsTurn?: true;
  endsTurn?: true;
  startsSession?: true;
  endsSession?: true;
  /** The field that matchers test. An event with neither this nor a tool call ignores matchers. */
  matchedField?: string;
  /** Every value of `matchedField`, if the set is closed. */
  matchedValues?: readonly string[];
}

const EVENT_TRAITS = {
  PreToolUse: { isToolEvent: true, canForbidCall: true, precedesCall: true },
  PermissionRequest: { isToolEvent: true, canForbidCall: true },
  PermissionDenied: { isToolEvent: true },
  PostToolUse: { isToolEvent: true, followsCall: true, hasOutput: true },
  PostToolUseFailure: { isToolEvent: true, followsCall: true, hasError: true },
  UserPromptSubmit: { hasPrompt: true, startsTurn: true },
  UserPromptExpansion: { hasPrompt: true, matchedField: 'command_name' },
  Stop: { isStop: true, endsTurn: true },
  SubagentStart: { matchedField: 'agent_type' },
  SubagentStop: { isStop: true, matchedField: 'agent_type' },
  SessionStart: { startsSession: true, matchedField: 'source', matchedValues: SESSION_SOURCES },
  SessionEnd: { endsSession: true, matchedField: 'reason' },
  PreCompact: { matchedField: 'trigger', matchedValues: ['manual', 'auto'] },
  PostCompact: { matchedField: 'trigger', matchedValues: ['manual', 'auto'] },
  Setup: { matchedField: 'trigger' },
  ConfigChange: { matchedField: 'source' },
  Notification: { matchedField: 'notification_type' },
  StopFailure: { matchedField: 'error' },
  InstructionsLoaded: { matchedField: 'load_reason' },
  FileChanged: { matchedField: 'file_path' },
  Elicitation: { matchedField: 'mcp_server_name' },
  ElicitationResult: { matchedField: 'mcp_server_name' },
  PostToolBatch: {},
  MessageDisplay: {},
  TaskCreated: {},
  TaskCompleted: {},
  TeammateIdle: {},
  CwdChanged: {},
  DirectoryAdded: {},
  WorktreeCreate: {},
  WorktreeRemove: {},
  Interrupt: {},
  FinalStop: {},
  PreModelSwitch: {},
  PostModelSwitch: {},
  PreSkillShellCommand: {},
  BeforeModel: {},
  AfterModel: {},
  BeforeToolSelection: {},
  SessionDelete: {},
  TodoCreated: {},
  TodoCompleted: {},
  userPromptTransformed: {},
  preMcpToolCall: {},
  errorOccurred: {},
  afterAgentResponse: {},
  afterAgentThought: {},
  beforeTabFileRead: {},
  afterTabFileEdit: {},
  workspaceOpen: {},
} satisfies Record<string, EventTraits>;

/** `name` may be any string, because hosts add events. An unknown event has no traits. */
export function getEventTraits(name: string): EventTraits {
  return Object.hasOwn(EVENT_TRAITS, name) ? EVENT_TRAITS[name as HookEventName] : {};
}
