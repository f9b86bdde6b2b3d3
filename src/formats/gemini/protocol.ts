import { claudeProtocol as claude } from '../claude/protocol.ts';
import { splitWords } from '../dialect.ts';
import type { Protocol } from '../protocol.ts';

export const geminiProtocol: Protocol = {
  ...claude,
  timeoutsMs: { default: 60_000 },
  shell: 'bash',
  windowsShells: ['powershell'],
  interpolatesCommand: true,
  matcherAliases: {},
  env: (_plugin, sessionId) => ({ GEMINI_CLI: '1', ...(sessionId && { GEMINI_SESSION_ID: sessionId }) }),
  projectVariables: splitWords('GEMINI_PROJECT_DIR GEMINI_CWD CLAUDE_PROJECT_DIR'),
  // An option's key is the name of its variable.
  optionPrefixes: [''],
  envFile: false,
  exitCodes: true,
  failureEvent: 'PostToolUse',
  transcript: 'other',
  blockingEvents: splitWords('PreToolUse PostToolUse UserPromptSubmit Stop'),
  plainContextEvents: [],
  contextEvents: splitWords('SessionStart UserPromptSubmit PostToolUse'),
  stopBeforeTool: ['deny', 'halt'],
  contextContinues: 'never',
  replacesOutput: 'block',
  deliversBackgroundOutput: false,
  maxContinuations: 100,
  quirks: {
    skipsStartAfterCompaction: true,
    submitsExpandedCommands: true,
    hasPromptOnStop: true,
    submitsContinuations: true,
    integerTimeouts: true,
    fuzzyEdits: true,
    hookInputs: ['structured-patch'],
    omitsOriginalFile: true,
    blocksOnFailure: true,
    verifiesFiles: true,
  },
  // The host appends the whole typed line, which starts with the command's name.
  arguments: { ...claude.arguments, label: '' },
};
