import { claudeProtocol as claude } from '../claude/protocol.ts';
import type { Protocol } from '../protocol.ts';

export const codebuddyProtocol: Protocol = {
  ...claude,
  timeoutsMs: { default: 60_000, prompt: 30_000 },
  shell: 'user',
  interpolatesCommand: true,
  matcherAliases: {},
  lenientConditions: true,
  env: () => ({}),
  optionPrefixes: [...claude.optionPrefixes, 'CODEBUDDY_PLUGIN_OPTION_'],
  envFile: false,
  transcript: 'items',
  exitCodes: true,
  failureEvent: 'PostToolUse',
  blockingEvents: claude.blockingEvents.filter((event) => !event.startsWith('PostTool')),
  contextEvents: claude.contextEvents.filter((event) => event !== 'PreToolUse'),
  stopBeforeTool: ['deny', 'halt'],
  contextContinues: 'never',
  replacesOutput: 'text',
  timeoutBlocks: true,
  maxContinuations: Infinity,
  quirks: {
    handlerEvents: { prompt: ['Stop', 'UserPromptSubmit', 'PreToolUse'] },
    continueKey: 'continueOnBlock',
    unreliableEvents: ['SessionEnd'],
    continuesAfterTool: true,
    fuzzyEdits: true,
    losesOutputOnExit: true,
    frontmatterHooksSetting: 'allowUntrustedFrontmatterHooks',
  },
  arguments: {
    ...claude.arguments,
    joined: true,
    keepsPlaceholderIfEmpty: true,
    append: { command: 'leftover', skill: 'never' },
  },
};
