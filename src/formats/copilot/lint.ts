import { componentNotLoaded } from '../../diagnostics/codes/reading.ts';
import { componentSkipped, fieldIgnored } from '../../diagnostics/codes/validation.ts';
import { hookPayloadMisread, matcherDead } from '../../diagnostics/codes/validation-hooks.ts';
import { toolUnknown } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { detectHookUsage } from '../../emitters/hooks/usage.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { Hook } from '../../ir/types.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import { getMatcherText } from '../compile-matcher.ts';
import { formatToolRule } from '../tool-names.ts';
import { copilot as capabilities } from './capabilities.ts';
import { copilot } from './dialect.ts';
import * as schemas from './schemas.ts';

const MAX_DESCRIPTION_LENGTH = capabilities.limits?.description ?? Infinity;

function* checkComponents({ plugin, prompts, rawFiles, host }: LintContext): Generator<Diagnostic> {
  for (const { kind, part } of prompts) {
    const [place, { description = '' }] = [getFieldLocation(part, 'description'), part];
    if (kind === 'agent' && !description)
      yield componentSkipped(place, { kind, host, reason: 'it has no `description`', fix: 'Add `description`.' });
    const reason = `its description has more than ${MAX_DESCRIPTION_LENGTH} characters`;
    if (kind !== 'agent' && description.length > MAX_DESCRIPTION_LENGTH)
      yield componentSkipped(place, { kind, host, reason, fix: 'Shorten it.' });
  }
  for (const agent of plugin.agents) {
    for (const rule of agent.tools.only ?? []) {
      const { tool, pattern } = rule;
      // A name with a hyphen may be the tool of an MCP server.
      const isUnknown =
        tool.type === 'other' && !tool.name.includes('-') && !capabilities.otherTools?.includes(tool.name);
      const name = formatToolRule(rule, copilot) ?? '';
      if (isUnknown || pattern !== undefined) yield toolUnknown(getFieldLocation(agent, 'tools'), { name, host });
    }
    const rawTools = JSON.stringify(rawFiles.getFile(agent.place.file)?.members?.get('tools')?.value ?? '');
    for (const [name, server, tool = '*'] of rawTools.matchAll(/\bmcp__([\w-]+?)(?:__([\w*-]+))?(?![\w-])/g))
      yield toolUnknown(getFieldLocation(agent, 'tools'), { name, host, suggestion: `${server}/${tool}` });
  }
  for (const file of new Set(plugin.lspServers.map(({ place }) => place.file))) {
    const data = rawFiles.getFile(file);
    const reason = 'its servers are not under an `lspServers` key';
    if (data && !data.members?.has('lspServers'))
      yield componentNotLoaded(data.place, { host, reason, fix: 'Add it.' });
  }
}

/** Reports the parts of Claude Code's payload and output that the hook uses, and that the host does not have. */
function* checkPayload(hook: Hook, { plugin, host }: LintContext): Generator<Diagnostic> {
  const { contains } = detectHookUsage(hook, plugin);
  const { isToolEvent, precedesCall, hasOutput } = getEventTraits(hook.event);
  const report = (field: string, suggestion: string): Diagnostic =>
    hookPayloadMisread(getFieldLocation(hook, 'command'), { field, host, suggestion });
  // A script that knows the host's own names probably handles several hosts.
  if (contains(/toolArgs|file_text|old_str\b|text_?result_?for_?llm|COPILOT_/i)) return;
  if (isToolEvent && !hook.variant && contains('tool_input')) yield report('tool_input', 'toolArgs');
  else if (isToolEvent && contains('file_path') && !contains(/["'.]path["'\s]/)) yield report('file_path', 'path');
  if (hasOutput && contains('tool_response'))
    yield report('tool_response', hook.variant ? 'tool_result' : 'toolResult');
  if (!(precedesCall && hook.variant) && contains('hookSpecificOutput'))
    yield report('hookSpecificOutput', precedesCall ? 'permissionDecision' : 'additionalContext');
}

function* checkHooks(context: LintContext): Generator<Diagnostic> {
  const { nativeHooks, rawFiles, host } = context;
  for (const hook of nativeHooks) {
    const [place, matcher] = [getFieldLocation(hook, 'matcher'), getMatcherText(hook.matcher)];
    // The tool names of Claude Code match only under a PascalCase event, and never for skills and MCP tools.
    const [deadName] =
      (hook.variant ? /\bmcp__[\w.*-]*|\bSkill\b/ : /\bmcp__[\w.*-]*|^[A-Z][A-Za-z|]*$/).exec(matcher) ?? [];
    if (deadName && getEventTraits(hook.event).isToolEvent)
      yield matcherDead(place, { matcher: deadName, subject: `tool of ${host} under this event` });
    if (matcher && getEventTraits(hook.event).startsSession)
      yield fieldIgnored(place, { field: 'matcher', host, alternative: 'Test `source` inside the handler.' });
    const args = hook.handler.type === 'shell' ? rawFiles.getObjectAt(hook.place)?.members?.get('args') : undefined;
    const alternative = 'The command runs without them. Use `exec` in place of `command`.';
    if (args) yield fieldIgnored(args.keyLocation ?? args.place, { field: 'args', host, alternative });
    yield* checkPayload(hook, context);
  }
}

export const copilotChecks: HostChecks = {
  schemas,
  frontmatterRepair: {},
  unknownHandlerDrops: 'file',
  sharedNames: ['mcpServers'],
  rules: [checkComponents, checkHooks],
};
