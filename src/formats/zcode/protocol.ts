import { claudeProtocol as claude } from '../claude/protocol.ts';
import { splitWords } from '../dialect.ts';
import type { Protocol } from '../protocol.ts';

export const zcodeProtocol: Protocol = {
  ...claude,
  windowsShells: ['cmd'],
  timeoutsMs: { default: 60_000 },
  allowsCustomShell: true,
  interpolatesCommand: true,
  sequential: true,
  env: (plugin) => ({ ZCODE_PLUGIN_NAME: plugin, ZCODE_PLUGIN_ID: `${plugin}@inline` }),
  optionPrefixes: [],
  envFile: false,
  transcript: 'latest',
  blockingEvents: splitWords('PreToolUse PermissionRequest UserPromptSubmit Stop'),
  plainContextEvents: [],
  contextEvents: splitWords('SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure'),
  stopBeforeTool: ['deny'],
  contextContinues: 'flagged',
  replacesOutput: 'never',
  failsClosedOn: ['PreToolUse'],
  deliversBackgroundOutput: false,
  maxContinuations: 3,
  // In the source of ZCode 4.2.0, a subagent's runtime is created without a hook runner.
  quirks: { unhookedSubagents: true, continuesAfterTool: true, maxOutputBytes: 32_768 },
  arguments: { joined: false, append: { command: 'unused', skill: 'never' }, label: '' },
};
