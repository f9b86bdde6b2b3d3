// Separates what a plugin contributes from OpenCode's own text, in tool results and in other messages.
import { INEXACT_EDIT_PREFIX } from '../../runtime/hooks/exact-edits.ts';
import { PERMISSION_DENIED } from '../driver-calls.ts';
import type { ModelMessage } from '../driver-environment.ts';
import type { CallResult, PluginText, SessionCall } from '../driver.ts';

const UNAVAILABLE =
  /Model tried to call unavailable tool|^No tool named |^Skill ".*" not found|^Unable to load skill|^Unknown agent/;
/** A tool's own errors. Version 1 reports them exactly as it reports the refusal of a hook. */
const TOOL_ERROR =
  /^(?:File .*not found|Could not find oldString|Found multiple matches|No changes to apply|The \w+ tool was called with invalid|Invalid arguments|You must read|MCP error|MCP tool ".*" on server)/;
const RULE_BLOCK = /^The user (?:has specified a rule|rejected)|^Permission denied/;
const SHELL_WRAPPING = /^\(no output\)$|^Exited with code \d+$|^<shell_metadata>[^]*?<\/shell_metadata>$/gm;
/** For each tool, the text of its own. What remains was appended by a plugin. */
const RESULT_WRAPPING: Record<SessionCall['type'], RegExp> = {
  shell: SHELL_WRAPPING,
  read: /^<path>[^]*<\/(?:content|entries)>|^Read (?:file|directory) .*(?:\n\d+: .*)*/g,
  write: /^.*/g,
  edit: /^.*/g,
  skill:
    /<\/?skill_content\b.*>|^# Skill: .*|^Relative paths in this skill .*|^Note: file list is sampled.*|<skill_files>[^]*<\/skill_files>/gm,
  agent: /^<(task|subagent) [^]*<\/\1>/g,
  'plugin-tool': /^$/g,
  builtin: /^[^]*/g,
};
/** What the bridge sends again after compaction is earlier text, which is compared as history. */
const RETAINED_PROMPT = /<skill_content name=[^]*?<\/skill_content>/g;
/** Plugins append to the system prompt, after the last of the host's own sections. */
const SYSTEM_PROMPT_SUFFIX = /^[^]*(?:<\/available_skills>|<\/env>(?:\nWhen you create a worktree .*)?)([^]*)/;
/** Precedes each skill that is loaded together with an agent. */
const SKILL_HEADING = /^# Skill: .*/gm;
const HOST_MESSAGE =
  /^(?:What did we do so far\?|<conversation-checkpoint>|Continue if you have next steps|Called the Read tool|Summarize the task tool output|The following tool was executed by the user|The user ran \/.* in a subagent|<path>)/;

/** `errorMessage` is set if the call ended with an error. */
export function parseResult(call: SessionCall, text: string, errorMessage: string | undefined): CallResult {
  if (UNAVAILABLE.test(errorMessage ?? text)) return { status: 'unavailable' };
  if (errorMessage === undefined) return { status: 'ran', output: text.replace(RESULT_WRAPPING[call.type], '') };
  if (errorMessage.includes(PERMISSION_DENIED) || RULE_BLOCK.test(errorMessage)) return { status: 'blocked' };
  const isToolError = TOOL_ERROR.test(errorMessage) || errorMessage.startsWith(INEXACT_EDIT_PREFIX);
  return isToolError ? { status: 'failed' } : { status: 'blocked', output: errorMessage };
}

export function extractMessageText({ role, text }: ModelMessage): PluginText[] {
  if (role === 'system') {
    const suffix = SYSTEM_PROMPT_SUFFIX.exec(text)?.[1]?.replace(RETAINED_PROMPT, '') ?? '';
    // A memory file has no end marker.
    return suffix.includes('Instructions from: ') ? [] : [{ text: suffix.replace(SKILL_HEADING, '') }];
  }
  if (role !== 'user' || HOST_MESSAGE.test(text)) return [];
  const feedback = /^Stop hook feedback:\n([^]*)/.exec(text)?.[1];
  if (feedback !== undefined) return [{ text: feedback, event: 'Stop' }];
  return [{ text: text.replace(/^You are a subagent spawned by another session\.\n/, '') }];
}
