import { NO_TEMPLATE, TEMPLATE_OPENER } from '../../polyfills/prompt-footer.ts';
import { codebuddy as capabilities } from './capabilities.ts';
import { codebuddyProtocol } from './protocol.ts';
import { splitWords } from '../dialect.ts';
import { listKnownKeys } from '../key-tables.ts';
import { createFenceTracker } from '../../syntax/parse-prompt.ts';
import { canRunHandler } from '../protocols.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { componentSkipped, fieldIgnored } from '../../diagnostics/codes/validation.ts';
import { matcherDead } from '../../diagnostics/codes/validation-hooks.ts';
import {
  headerBom,
  toolUnknown,
  argumentMisread,
  templateMisread,
} from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getRawText } from '../../ir/segments.ts';
import type { SourceLocation } from '../../ir/types.ts';
import { checkIgnoredAgentFields } from '../../lint/rules/ignored-fields.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import { QUOTED_ON_RETRY } from '../claude/lint.ts';
import * as schemas from './schemas.ts';

const PROMPT_EVENTS = codebuddyProtocol.quirks.handlerEvents?.prompt ?? [];

function* checkComponents({ plugin, nativeHooks, tree, rawFiles, host }: LintContext): Generator<Diagnostic> {
  for (const { place, path } of plugin.commands) {
    const hasBom = path !== undefined && tree.getContent(place.file).bytes[0] === 0xef;
    if (hasBom && tree.readText(place.file).startsWith('---'))
      yield headerBom(createFileLocation(place.file), { host });
  }
  for (const agent of plugin.agents) {
    const place = getFieldLocation(agent, 'tools');
    const list = rawFiles.getFile(place.file)?.members?.get('tools')?.value;
    if (typeof list === 'string' && /^\w+(?: +\w+)+$/.test(list)) {
      yield componentSkipped(place, { kind: 'agent', host, reason: 'spaces divide its tools', fix: 'Use commas.' });
    }
    if (list === '*') {
      yield componentSkipped(place, { kind: 'agent', host, reason: '`*` names no tool', fix: 'Remove `tools`.' });
    }
    if (list === null || list === '') {
      yield fieldIgnored(place, {
        field: 'tools',
        host,
        alternative: 'The agent gets every tool. Write `[]` for none.',
      });
    }
    for (const { tool, pattern } of agent.tools.only ?? []) {
      const name = tool.type === 'builtin' && tool.id === 'shell' && pattern !== undefined && `Bash(${pattern})`;
      if (name) yield toolUnknown(place, { name, host });
    }
  }
  for (const hook of nativeHooks) {
    const { place, matcher } = hook;
    const names = matcher.type === 'regex' ? matcher.source.split('|') : [];
    if (names.includes('Task') && !names.includes('Agent')) {
      yield matcherDead(getFieldLocation(hook, 'matcher'), {
        matcher: 'Task',
        subject: `subagent's start in ${host}`,
        suggestion: 'Agent',
      });
    }
    if (canRunHandler(hook, codebuddyProtocol)) continue;
    const reason = `prompt handlers run only on ${PROMPT_EVENTS.join(', ')}`;
    yield { ...componentSkipped(place, { kind: 'hook', host, reason, fix: 'Use a command.' }), severity: 'warning' };
  }
}

function* checkBodies({ prompts, dialect, host }: LintContext): Generator<Diagnostic> {
  for (const { kind, part } of prompts) {
    const text = getRawText(part.prompt);
    const getMatchLocation = ({ index }: RegExpExecArray): SourceLocation =>
      createLocationTracker(text, part.places.prompt)(index) ?? part.place;
    const tag = dialect.syntax[kind].template && !text.includes(NO_TEMPLATE) && TEMPLATE_OPENER.exec(text);
    if (tag) yield templateMisread(getMatchLocation(tag), { delimiter: tag[0], host, marker: NO_TEMPLATE });
    // Without `argument-hint`, `$1` may be part of a script or a price.
    const hasHint = part.extras.some(({ key }) => key === 'argument-hint');
    const pattern = hasHint ? /\$[01](?![\w.,}])/ : /(?<=[a-z] )\$1(?=[.:]?$)/m;
    const numbered = kind === 'skill' && pattern.exec(text);
    if (numbered && !hasHint && createFenceTracker(text)(numbered.index)) continue;
    if (!numbered) continue;
    const problem = `stays as it is in a skill of ${host}`;
    yield argumentMisread(getMatchLocation(numbered), { rawText: numbered[0], problem, fix: 'Use `$ARGUMENTS`.' });
  }
}

export const codebuddyChecks: HostChecks = {
  schemas,
  toleratedManifestKeys: [
    ...listKnownKeys('claude', 'manifest'),
    // The manifest keys of WorkBuddy experts.
    ...splitWords(`categoryId expertType agentName teamInfo members profession displayDescription avatar plugin
      defaultInitPrompt quickPrompts`),
  ],
  tools: capabilities.otherTools,
  // Users can define models, so only the aliases that silently fall back are known to be wrong.
  modelId: { pattern: /^(?!(?:sonnet|opus|haiku|fable)$)/, label: 'a product id' },
  frontmatterRepair: { command: QUOTED_ON_RETRY },
  unknownHandlerDrops: 'file',
  enforcesRanges: true,
  sharedNames: ['agents'],
  severities: { 'dependency-missing': 'warning', 'dependency-cycle': 'warning' },
  rules: [checkComponents, checkBodies, checkIgnoredAgentFields],
};
