import { splitWords } from '../dialect.ts';
import type { Protocol } from '../protocol.ts';

export const claudeProtocol: Protocol = {
  windowsShells: ['git-bash', 'powershell'],
  timeoutsMs: {
    default: 600_000,
    prompt: 30_000,
    agent: 60_000,
    UserPromptSubmit: 30_000,
    Interrupt: 30_000,
    PreModelSwitch: 30_000,
    PostModelSwitch: 30_000,
    MessageDisplay: 10_000,
    SessionEnd: 1500,
  },
  shell: 'sh',
  allowsCustomShell: false,
  interpolatesCommand: false,
  sequential: false,
  matcherAliases: { Agent: ['Task'] },
  lenientConditions: false,

  env: (_plugin, sessionId) => ({ CLAUDECODE: '1', ...(sessionId && { CLAUDE_CODE_SESSION_ID: sessionId }) }),
  optionPrefixes: ['CLAUDE_PLUGIN_OPTION_'],
  envFile: true,

  patches: false,
  exitCodes: false,
  failureEvent: 'PostToolUseFailure',
  marksFailures: true,
  transcript: 'messages',

  blockingEvents: splitWords(`PreToolUse PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit
    UserPromptExpansion Stop SubagentStop TaskCreated TaskCompleted TeammateIdle ConfigChange WorktreeCreate PreCompact
    Elicitation ElicitationResult PreModelSwitch PreSkillShellCommand`),
  plainContextEvents: splitWords('SessionStart UserPromptSubmit UserPromptExpansion PreCompact PostModelSwitch'),
  contextEvents:
    splitWords(`SessionStart Setup UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse PostToolUseFailure
    PostToolBatch SubagentStart PostModelSwitch`),
  supportsAsk: true,
  stopBeforeTool: ['halt'],
  contextContinues: 'always',
  replacesOutput: 'shaped',
  timeoutBlocks: false,
  deliversBackgroundOutput: true,
  maxContinuations: 8,

  quirks: {
    eventsWithoutConversation: ['SessionStart', 'SessionEnd', 'SubagentStart'],
    hookInputs: ['token-usage', 'tool-use-result', 'structured-patch', 'subagent-call-count', 'subagent-tokens'],
    retainsPrompts: true,
    keepsShellDirectory: true,
    escapesShellMarker: true,
    supportsElicitation: true,
    prefersStructuredContent: true,
  },
  arguments: { joined: false, append: { command: 'unused', skill: 'unused' }, label: 'ARGUMENTS: ' },
};
