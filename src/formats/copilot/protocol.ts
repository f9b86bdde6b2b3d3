import { claudeProtocol as claude } from '../claude/protocol.ts';
import { splitWords } from '../dialect.ts';
import type { Protocol } from '../protocol.ts';

export const copilotProtocol: Protocol = {
  ...claude,
  timeoutsMs: { default: 30_000 },
  shell: 'bash',
  windowsShells: ['powershell'],
  allowsCustomShell: true,
  interpolatesCommand: true,
  sequential: true,
  // Under a PascalCase event, payloads have the first of these names.
  matcherAliases: {
    bash: ['Bash'],
    view: ['Read'],
    create: ['Write'],
    edit: ['Edit'],
    glob: ['Glob'],
    grep: ['Grep'],
    task: ['Agent', 'Task'],
    web_fetch: ['WebFetch'],
    web_search: ['WebSearch'],
  },
  env: (_plugin, sessionId) => (sessionId ? { COPILOT_CLI: '1' } : {}) as Record<string, string>,
  optionPrefixes: [],
  envFile: false,
  transcript: 'other',
  blockingEvents: splitWords('PreToolUse PermissionRequest UserPromptSubmit Stop SubagentStop'),
  plainContextEvents: [],
  contextEvents: splitWords('SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure SubagentStart'),
  stopBeforeTool: [],
  contextContinues: 'never',
  replacesOutput: 'text',
  deliversBackgroundOutput: false,
  quirks: {
    continuesAfterTool: true,
    fuzzyEdits: true,
    joinsTextBlocks: true,
    stopsAtDenial: true,
    patchesForSomeModels: true,
    submitsExpandedCommands: true,
    skipsStartAfterCompaction: true,
    failedCommandEvent: 'PostToolUse',
    startsInPluginRoot: { except: [] },
    equivalentToolNames: { shell: ['powershell'], write: ['apply_patch'], edit: ['apply_patch'], grep: ['rg'] },
    lastContextEvents: ['UserPromptSubmit'],
  },
};
