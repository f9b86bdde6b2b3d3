// A SubagentStart and PreToolUse hook for Codex. It gives a role its prompt, and denies the tools that the role lacks.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readOptionalText } from '../../files/text-files.ts';
import type { RolePolicy, RoleRule } from '../../polyfills/agent-roles.ts';
import { isCommandCovered, matchesAnyCommand } from '../../syntax/shell/patterns.ts';
import { isReadOnlyCommand } from '../../syntax/shell/read-only.ts';
import { scanShell } from '../../syntax/shell/scanner.ts';

interface Call {
  hook_event_name: string;
  agent_type?: string;
  model?: string;
  cwd: string;
  tool_name?: string;
  tool_input?: { command?: string };
}

/** These have no effect of their own. Each call that a script in `exec` makes reaches this hook. */
const INERT_TOOLS = /^(?:exec|wait|tool_search|update_plan)$/;
const TOOL_IDS: [name: RegExp, id: string][] = [
  [/^write_stdin$/, 'shell'],
  [/^view_image$/, 'read'],
  [/^web\W?run$/, 'web-search'],
  [/^request_user_input/, 'ask-user'],
  [/^(?!mcp__).*(?:_agents?|send_input|send_message|followup_task)$/, 'agent'],
];
/** Codex has no tools that read or search files, so these programs do their work. */
const FILE_READERS = /^(?:cat|cut|echo|find|grep|head|ls|pwd|sort|tail|true|uniq|wc)$/;
const OTHER_FILE_READERS =
  /^(?:sed -n \d+(?:,\d+)?p|nl -ba)(?: [^-\s]\S*)*$|^rg(?: (?:-[gnilSF]|--files|--hidden|[^-\s]\S*))*$/;
/** These models search through a tool that hooks see. With any other, the provider searches by itself. */
const HOOKED_SEARCH_MODELS = /^gpt-(?:5\.6|6|daybreak)[.-]/;

const call: Call = JSON.parse(readFileSync(0, 'utf8'));
const root = join(import.meta.dirname, '..');

function matchesTool({ tool }: RoleRule, name: string): boolean {
  return tool.endsWith('*') ? name.startsWith(tool.slice(0, -1)) : tool === name;
}

/** A pattern cannot be checked here, so it allows nothing, and denies the whole tool. */
function isToolAllowed({ only, denied }: RolePolicy, name: string): boolean {
  const isListed = only?.some((rule) => matchesTool(rule, name) && rule.pattern === undefined) ?? true;
  return isListed && !denied.some((rule) => matchesTool(rule, name));
}

function isCommandAllowed(policy: RolePolicy, script: string): boolean {
  const listPatterns = (rules: RoleRule[]): string[] =>
    rules.flatMap(({ tool, pattern = '*' }) => (tool === 'shell' ? pattern : []));
  const interpolate = (pattern: string): string => pattern.replaceAll('${pluginRoot}', () => root);
  const { quoting } = scanShell(script);
  const hasExpansion = [...script.matchAll(/[$`{*?[]/g)].some(
    ({ 0: character, index }) => quoting[index] === 'none' || (quoting[index] !== 'single' && /[$`]/.test(character)),
  );
  const readsFiles = (words: string[]): boolean =>
    !hasExpansion &&
    isToolAllowed(policy, 'read') &&
    ((FILE_READERS.test(words[0] ?? '') && isReadOnlyCommand(words, false)) ||
      OTHER_FILE_READERS.test(words.map((word) => word.replace(/\s/g, '_')).join(' ')));
  if (isCommandCovered([], script, interpolate, readsFiles)) return true;
  if (listPatterns(policy.denied).some((pattern) => matchesAnyCommand(pattern, script, interpolate))) return false;
  return !policy.only || isCommandCovered(listPatterns(policy.only), script, interpolate, readsFiles);
}

function isCallAllowed(policy: RolePolicy): boolean {
  const { tool_name: name = '', tool_input: input } = call;
  if (name === 'Bash') return isCommandAllowed(policy, input?.command ?? '');
  if (name === 'apply_patch') {
    const onlyUpdates = !/^\s*\*\*\* (?:Add File|Delete File|Move to):/m.test(input?.command ?? '');
    return isToolAllowed(policy, 'write') || (onlyUpdates && isToolAllowed(policy, 'edit'));
  }
  return INERT_TOOLS.test(name) || isToolAllowed(policy, TOOL_IDS.find(([pattern]) => pattern.test(name))?.[1] ?? name);
}

function hasUnhookedSearch(): boolean {
  if (HOOKED_SEARCH_MODELS.test(call.model ?? '')) return false;
  const [userConfig = '', projectConfig = ''] = [
    process.env.CODEX_HOME || join(homedir(), '.codex'),
    join(call.cwd, '.codex'),
  ].map((directory) => readOptionalText(join(directory, 'config.toml')));
  const [topLevel = ''] = userConfig.split(/^\s*\[/m);
  const isDisabled = /^\s*web_search\s*=\s*["']disabled["']/m.test(topLevel);
  return !isDisabled || /^\s*web_search\s*=\s*["'](?!disabled)/m.test(`${userConfig}\n${projectConfig}`);
}

function createPrompt(policy: RolePolicy): string {
  if (!isToolAllowed(policy, 'web-search') && hasUnhookedSearch()) {
    return (
      `Use no tool, and reply only with this: ${call.agent_type} may not search the web, which Codex cannot prevent with ` +
      `the model ${call.model}. Use a later model, or set web_search = "disabled" in config.toml.`
    );
  }
  const file = join(root, policy.promptFile);
  return `Your instructions, from the file ${file}:\n\n${readFileSync(file, 'utf8')}`;
}

function createDenial({ source: { only, denied } }: RolePolicy): object {
  const limit = only ? `may use only ${only.join(', ') || 'no tool'}` : `may not use ${denied.join(', ')}`;
  const reason = `${call.agent_type} ${limit}. To read files, use plain cat, sed -n, ls, find, grep or rg with quoted patterns.`;
  return { permissionDecision: 'deny', permissionDecisionReason: reason };
}

const policies: Record<string, RolePolicy> = JSON.parse(
  readFileSync(import.meta.filename.replace(/mjs$/, 'json'), 'utf8'),
);
const policy = Object.hasOwn(policies, call.agent_type ?? '') ? policies[call.agent_type ?? ''] : undefined;
const isStart = call.hook_event_name === 'SubagentStart';
if (policy && (isStart || !isCallAllowed(policy))) {
  const output = isStart ? { additionalContext: createPrompt(policy) } : createDenial(policy);
  process.stdout.write(JSON.stringify({ hookSpecificOutput: { hookEventName: call.hook_event_name, ...output } }));
}
