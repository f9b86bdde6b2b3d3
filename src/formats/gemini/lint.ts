import { componentSkipped, fieldIgnored, variableLiteral } from '../../diagnostics/codes/validation.ts';
import { matcherDead } from '../../diagnostics/codes/validation-hooks.ts';
import { argumentMisread } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { resolveTreePath } from '../../files/paths.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Agent, Instruction, SourceLocation } from '../../ir/types.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { getFieldLocation, type HostChecks, type LintContext } from '../../lint/lint-context.ts';
import { AGENT_NAME, OTHER_TOOLS } from './capabilities.ts';
import * as schemas from './schemas.ts';

/** The inputs that the host supplies to an agent's template. Options are also interpolated there. */
const TEMPLATE_INPUTS = ['query', 'cliVersion', 'activeModel', 'today'];

export const ANY_FIELD_LINE = /^([\w-]+):\s+(?!\s)(.*)$/;

/** Yields each match of the global `pattern` in the literal text of a prompt. */
export function* findLiteralText(
  { prompt, place, places }: Agent | Instruction,
  pattern: RegExp,
): Generator<{ rawText: string; location: SourceLocation }> {
  const text = prompt
    .map((segment) => (segment.type === 'text' ? segment.text : segment.spelling.replace(/./g, ' ')))
    .join('');
  const getLocation = createLocationTracker(text, places.prompt);
  for (const { 0: rawText, index } of text.matchAll(pattern)) yield { rawText, location: getLocation(index) ?? place };
}

/** Reports Claude Code's placeholders in a command with the brace syntax. */
export function* checkCommands({ plugin, host }: LintContext): Generator<Diagnostic> {
  for (const command of plugin.commands) {
    for (const { rawText, location } of findLiteralText(command, /\$ARGUMENTS\b|(?<!\S)!`|\$\{extensionPath\}/g)) {
      const problem = `stays as it is in a command of ${host}`;
      if (rawText.startsWith('${'))
        yield variableLiteral(location, { rawText, host, fix: 'Move the text into the command.' });
      else
        yield argumentMisread(location, {
          rawText,
          problem,
          fix: `Write \`${rawText === '!`' ? '!{command}' : '{{args}}'}\`.`,
        });
    }
  }
}

function* checkAgents({ plugin, host, rawFiles }: LintContext): Generator<Diagnostic> {
  const inputs = [...TEMPLATE_INPUTS, ...plugin.options.map(({ key }) => key)];
  for (const agent of plugin.agents) {
    const report = (location: SourceLocation, reason: string, fix: string): Diagnostic =>
      componentSkipped(location, { kind: 'agent', host, reason, fix });
    if (rawFiles.getFile(agent.place.file)?.members?.get('kind')?.value === 'remote') continue;
    if (!AGENT_NAME.test(agent.name))
      yield report(
        getFieldLocation(agent, 'name'),
        'its name is not a slug',
        'Use lower-case letters, digits, `-` and `_`.',
      );
    for (const { tool } of agent.tools.only ?? []) {
      if (tool.type === 'other' && !OTHER_TOOLS.includes(tool.name) && !tool.name.startsWith('discovered_tool_'))
        yield report(
          getFieldLocation(agent, 'tools'),
          `it has no tool \`${tool.name}\``,
          'Use names such as `read_file`.',
        );
    }
    for (const { rawText, location } of findLiteralText(agent, /\$\{\w+\}/g)) {
      if (!inputs.includes(rawText.slice(2, -1)))
        yield report(location, `it takes \`${rawText}\` for a missing input`, 'Write the name without braces.');
    }
  }
}

function* checkHooks({ nativeHooks, plugin, tree, host }: LintContext): Generator<Diagnostic> {
  for (const hook of nativeHooks) {
    const { event, matcher, handler } = hook;
    const { matchedField, matchedValues, precedesCall } = getEventTraits(event);
    const location = getFieldLocation(hook, 'matcher');
    const [value] = matcher.type === 'names' ? matcher.names : [];
    // The shared rule checks the events whose values are all known.
    if (matchedField && !matchedValues && value && /\W/.test(value))
      yield matcherDead(location, {
        matcher: value,
        subject: `${matchedField}, which ${host} compares as plain text`,
        suggestion: undefined,
      });
    if (!precedesCall || handler.type !== 'shell') continue;
    const paths = getRawText(handler.command).match(/(?<=\$\{extensionPath\}"?\/)[^\s"']+/g) ?? [];
    const files = paths.flatMap((path) => resolveTreePath(plugin.root, path) ?? []).filter((file) => tree.isFile(file));
    const texts = files.map((file) => new TextDecoder().decode(tree.getContent(file).bytes));
    // A script that serves several hosts also has the top-level key.
    if (texts.some((text) => text.includes('permissionDecision') && !/\bdecision\b/.test(text))) {
      const alternative = 'The tool runs anyway. Print `decision` and `reason` at the top level.';
      yield fieldIgnored(getFieldLocation(hook, 'command'), { field: 'permissionDecision', host, alternative });
    }
  }
}

export const geminiChecks: HostChecks = {
  schemas,
  tools: OTHER_TOOLS,
  // The host reads a skill's name and description line by line if the frontmatter is not YAML.
  frontmatterRepair: { skill: ANY_FIELD_LINE },
  sharedNames: ['skills', 'agents', 'mcpServers'],
  rules: [checkCommands, checkAgents, checkHooks],
};
