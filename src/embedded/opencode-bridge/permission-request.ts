// Claude Code prompts before a command or an edit, and runs PermissionRequest hooks then. OpenCode allows both by
// default, so a guard on that event would never run unless the bridge fired it.
import { isAbsolute, relative } from 'node:path';
import { toTreePath } from '../../files/paths.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import { scanShell } from '../../syntax/shell/scanner.ts';
import type { ToolCall } from '../../runtime/hooks/types.ts';
import { isApprovedByRules } from '../../runtime/tool-policy.ts';
import { getToolUses } from './tool-policies.ts';
import { getRootSession, type Runtime, type Session } from './runtime.ts';
import { findRuleIndex } from './user-rules.ts';

const READ_ONLY_COMMANDS = ['cat *', 'git status *', 'grep *', 'head *', 'ls *', 'pwd', 'tail *', 'wc *'];

/** A tool call expressed in the terms of OpenCode's permission rules. */
interface PermissionQuery {
  permission: string;
  subjects: string[];
}

/** Returns the permission that `call` needs, if Claude Code prompts for it by default. `toolName` is OpenCode's. */
function createPermissionQuery(runtime: Runtime, call: ToolCall, toolName: string): PermissionQuery | undefined {
  const { directory, worktree } = runtime.host;
  const { command, file_path: filePath, path = filePath, url } = call.input;
  if (targetsTool(call, 'shell') && typeof command === 'string') {
    const rules = READ_ONLY_COMMANDS.map((pattern) => ({ tool: call.tool, pattern }));
    if (isApprovedByRules(rules, call, { name: '', root: directory, dataDir: directory, projectDir: directory }))
      return undefined;
    const { commands, isFullyParsed } = scanShell(command);
    return { permission: 'bash', subjects: isFullyParsed ? commands.map(({ words }) => words.join(' ')) : ['*'] };
  }
  if (targetsTool(call, 'write', 'edit')) {
    const files = getToolUses(runtime, call).map(({ input }) => input.file_path);
    return {
      permission: 'edit',
      subjects: files.map((file) => (typeof file === 'string' ? relative(worktree, file) : '*')),
    };
  }
  if (targetsTool(call, 'read', 'glob', 'grep')) {
    const isExternal = typeof path === 'string' && isAbsolute(path) && toTreePath(directory, path) === undefined;
    return isExternal ? { permission: 'external_directory', subjects: [path] } : undefined;
  }
  const requiresApproval = call.tool.type === 'mcp' || targetsTool(call, 'web-fetch', 'web-search');
  return requiresApproval ? { permission: toolName, subjects: [typeof url === 'string' ? url : '*'] } : undefined;
}

/**
 * Returns the permission for which PermissionRequest hooks must run before `call`, unless the user's rules allow or
 * deny it. `willAsk` is true if OpenCode will prompt the user.
 */
export async function findUndecidedPermission(
  runtime: Runtime,
  session: Session,
  call: ToolCall,
  toolName: string,
): Promise<{ permission: string; willAsk: boolean } | undefined> {
  const engines = [runtime.engine, runtime.agentEngines.get(session.agent ?? '')];
  if (!engines.some((engine) => engine?.hasListeners('PermissionRequest'))) return undefined;
  const query = createPermissionQuery(runtime, call, toolName);
  if (!query) return undefined;
  // A built-in subagent has `allow` rules that are not the user's.
  const rules = await runtime.host.getPermissionRules(getRootSession(session).agent);
  const { permission, subjects } = query;
  const actions = subjects.map((subject) => {
    const index = findRuleIndex(rules, permission, subject);
    // The first rule is OpenCode's default, which allows everything.
    return index > 0 ? rules[index]?.action : undefined;
  });
  if (actions.includes('deny') || actions.every((action) => action === 'allow')) return undefined;
  return { permission, willAsk: actions.includes('ask') };
}
