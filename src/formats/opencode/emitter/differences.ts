// Reports the differences in commands, skills and agents that the bridge cannot compensate for.
import { posix } from 'node:path';
import { targetsTool } from '../../../ir/builtin-tools.ts';
import { opencode } from '../dialect.ts';
import { HOSTS } from '../../registry.ts';
import { isMainAgent } from '../../../ir/inventory.ts';
import { isCommandApproved } from '../../../syntax/shell/approval.ts';
import { fieldUnsupported, limitNarrowed } from '../../../diagnostics/codes/porting.ts';
import { getRawText } from '../../../ir/segments.ts';
import { interpolateShell } from '../../../syntax/shell/scanner.ts';
import type { Agent, Instruction, ToolId, ToolRule } from '../../../ir/types.ts';
import { reportDifference, HOST, type OpenCodePortContext } from './context.ts';
import { hostCaveat } from '../../../diagnostics/codes/adaptation.ts';

function filterToolRules(id: ToolId, rules: readonly ToolRule[] = []): ToolRule[] {
  return rules.filter((rule) => targetsTool(rule, id));
}

function reportUnsupported<Component extends Agent | Instruction>(
  { report }: OpenCodePortContext,
  component: Component,
  fields: (keyof Component & string)[],
): void {
  for (const field of fields.filter((key) => component[key])) {
    report.markPartial(component, fieldUnsupported(component.places[field] ?? component.place, { field, host: HOST }));
  }
}

function reportUncoveredBlocks(port: OpenCodePortContext, component: Instruction): void {
  const patterns = filterToolRules('shell', component.tools.preApproved).map(({ pattern = '*' }) => pattern);
  // Variable values are known only at run time, so both the pattern and the script use the variable's name.
  const substituteNames = (pattern: string): string => pattern.replace(/\$\{(\w+)\}/g, '$1');
  const [block, ...otherBlocks] = component.prompt
    .filter((segment) => segment.type === 'shell')
    .filter(({ run, command }) => {
      const script = interpolateShell(command, (placeholder) =>
        placeholder.type === 'variable' ? placeholder.name : 'value',
      );
      return (
        run === 'checked' &&
        !isCommandApproved(patterns, script, {
          interpolate: substituteNames,
          resolvePath: (path) => posix.normalize(path),
          readOnly: 'all',
        })
      );
    });
  if (!block) return;
  const [firstLine = ''] = getRawText(block.command).trim().split('\n', 1);
  const others = otherBlocks.length > 0 ? ` and ${otherBlocks.length} more` : '';
  reportDifference(
    port,
    component,
    block.place,
    `\`allowed-tools\` does not cover the shell block \`${firstLine}\`${others}, so the model is asked to run it. ` +
      `${HOSTS[port.plugin.format].dialect.title} may run it by itself, if your settings allow it or it only reads.`,
    'Add each of its commands to `allowed-tools`. A pattern covers no shell variable and no file outside the project.',
    ['shell-block'],
  );
}

export function reportInstruction(port: OpenCodePortContext, component: Instruction, kind: 'command' | 'skill'): void {
  reportUnsupported(port, component, ['effort', 'background', 'temperature']);
  reportUncoveredBlocks(port, component);
  if (component.fork && typeof component.agent === 'string' && port.plugin.format !== 'opencode') {
    reportDifference(
      port,
      component,
      component.places.agent,
      `The agent \`${component.agent}\` is not part of this source, so the general subagent runs this ${kind}.`,
      'Convert it together with the plugin that has the agent.',
    );
  }
}

function reportTools(port: OpenCodePortContext, agent: Agent): void {
  const { plugin, report } = port;
  const { name, mode, tools, places } = agent;
  const hint = 'Check that the agent works with the remaining tools.';
  // Tool search is unnecessary on a host that offers all tools at once.
  const missing = (tools.only ?? []).flatMap(({ tool }) =>
    tool.type === 'builtin' && tool.id !== 'tool-search' && !opencode.tools[tool.id] ? tool.id : [],
  );
  if (missing.length > 0) {
    const difference = `${HOST} does not have these tools of \`${name}\`: ${[...new Set(missing)].join(', ')}.`;
    reportDifference(port, agent, places.tools, difference, hint, ['missing-tools']);
  }
  if (plugin.format === 'opencode') return;
  if (filterToolRules('agent', tools.only).length > 0 && mode === 'subagent' && !isMainAgent(plugin, agent)) {
    const difference = `\`${name}\` cannot delegate: by default ${HOST} lets no subagent start another.`;
    reportDifference(
      port,
      agent,
      places.tools,
      difference,
      'Set `experimental.subagent_depth` to 2 or more in opencode.json.',
      ['missing-tools'],
    );
  }
  if (filterToolRules('web-search', tools.only).length > 0) {
    const caveat = `In version 1 with a provider other than OpenCode's own, \`${name}\` searches the web with Exa after you agree.`;
    report.addDiagnostic(hostCaveat(places.tools ?? agent.place, { host: HOST, caveat }));
  }
  const shell = filterToolRules('shell', tools.only);
  if (plugin.format === 'claude' && shell.length > 0 && shell.every(({ pattern }) => pattern !== undefined)) {
    const difference = `\`${name}\` can run only the commands that its \`tools\` name, with no pipe into any other. Claude Code gives it the whole shell, under your permission rules.`;
    report.markPartial(agent, limitNarrowed(places.tools ?? agent.place, { difference }));
  }
}

export function reportAgent(port: OpenCodePortContext, agent: Agent): void {
  const { name, permissionMode, temperature, places } = agent;
  reportUnsupported(port, agent, ['effort', 'background']);
  if (permissionMode === 'plan') {
    const difference = `${HOST} has no plan mode for a subagent, so \`${name}\` can neither edit nor run commands.`;
    port.report.markPartial(agent, limitNarrowed(places.permissionMode ?? agent.place, { difference }));
  } else if (permissionMode !== 'default') reportUnsupported(port, agent, ['permissionMode']);
  reportTools(port, agent);
  if (temperature !== undefined && port.plugin.format !== 'opencode') {
    const difference = `${HOST} 2 does not send an agent's temperature.`;
    reportDifference(port, agent, places.temperature, difference, 'Set it on the model in your configuration.');
  }
}
