// Converts tool results, which OpenCode formats for the model, to the form that Claude Code passes to hooks.
import { targetsTool } from '../../ir/builtin-tools.ts';
import type { ToolCall } from '../../runtime/hooks/types.ts';

export interface ToolResult {
  text: string;
  failed: boolean;
  /** Set only for a shell command. */
  exit?: number | null;
}

const SUBAGENT_RESPONSE = /^<(?:task|subagent) .*>\n(?:<task_result>\n)?([^]*?)\n(?:<\/task_result>\n)?<\/\w+>$/;

export function extractResultText({ tool }: ToolCall, { text, failed, exit }: ToolResult): string {
  switch (tool.type === 'builtin' && tool.id) {
    case 'shell': {
      const output = text.replace(/^\(no output\)(?=\s*$|\s+Exited)/, '');
      return (exit ? `Exit code ${exit}\n${output.replace(/Exited with code \d+\s*$/, '')}` : output).trimEnd();
    }
    case 'read':
      return (failed ? undefined : text.match(/(?<=^\d+: ).*/gm)?.join('\n')) ?? text;
    case 'agent':
      return SUBAGENT_RESPONSE.exec(text)?.[1] ?? text;
    default:
      return text;
  }
}

/** Returns the id of the session that produced a subagent's result. */
export function extractSubagentId(call: ToolCall, { text }: ToolResult): string | undefined {
  return targetsTool(call, 'agent') ? /^<.*?"(ses_\w+)"/.exec(text)?.[1] : undefined;
}
