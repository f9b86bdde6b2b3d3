// Hooks that deny the tool calls that would bypass ported code on the target host.
import { ADDED_GUARD_START } from '../../formats/code/ported-code.ts';
import type { LayoutDialect } from '../../formats/dialect.ts';
import { listEquivalentTools } from '../../formats/equivalent-tools.ts';
import { codeDiffers } from '../../diagnostics/codes/opencode-sources.ts';
import { HOSTS } from '../../formats/registry.ts';
import { createLiteral } from '../../ir/segments.ts';
import { quoteShell } from '../../syntax/shell/scanner.ts';
import type { CodeUnit, Hook, SourceLocation, ToolId } from '../../ir/types.ts';
import { TOOL_IDS } from '../../ir/vocabulary.ts';
import type { HookPortContext } from '../hooks/context.ts';
import type { ReportBuilder } from '../report-builder.ts';
import { canRun, hasEffect, checkModuleHookSupport } from './limitations.ts';

/** `exemption` is shell code that exits early for the calls that are allowed. */
function createDenyHook(
  place: SourceLocation,
  names: string[],
  reason: string,
  host: LayoutDialect,
  exemption = '',
): Hook {
  const command = createLiteral(`${ADDED_GUARD_START}${exemption}echo ${quoteShell(reason)} >&2; exit 2`);
  const guard = { event: 'PreToolUse', protocol: host.format, place, places: {}, extras: [] };
  return { ...guard, matcher: { type: 'names', names }, handler: { type: 'shell', command } };
}

/** On the source host, a custom tool named like a built-in tool replaces it, often to restrict it. */
export function getReplacedToolId({ name, format }: CodeUnit): ToolId | undefined {
  return TOOL_IDS.find((id) => HOSTS[format].dialect.tools[id] === name);
}

/** Creates hooks that deny the host tools that the plugin replaces. If no hook can, the port is reported unsafe. */
function createReplacementGuards(
  { plugin, host, protocol }: HookPortContext,
  target: LayoutDialect,
  report: ReportBuilder,
): Hook[] {
  return plugin.tools.flatMap((tool): Hook[] => {
    const { name, place } = tool;
    const id = getReplacedToolId(tool);
    if (!id) return [];
    const hostTool = host.tools[id];
    const isHooked = host === target && !protocol.quirks.assumed && !protocol.quirks.unhookedTools?.includes(id);
    if (!hostTool || !isHooked || !canRun(tool)) {
      const reason = canRun(tool)
        ? `${target.title} has no sure way to disable its own`
        : 'cannot run outside its source host';
      report.markUnsafe(tool, 'partial', place, `The tool \`${name}\` replaces a built-in one, and ${reason}.`);
      return [];
    }
    const names = [hostTool, ...listEquivalentTools(id, host).map((other) => other.name)];
    const difference = `The tool \`${name}\` replaces a built-in one. ${host.title} still offers ${names.join(', ')}, so a hook refuses each call and names this tool.`;
    report.markPartial(tool, codeDiffers(place, { difference, affects: ['extra-block'] }));
    return [createDenyHook(place, names, `This plugin replaces that tool. Use its MCP tool ${name} instead.`, host)];
  });
}

/** The output of a background command bypasses the command's result, so a result hook would not see it. */
function createForegroundGuards({ plugin, host }: HookPortContext, report: ReportBuilder): Hook[] {
  const hook = plugin.hooks.find(
    (candidate) => hasEffect(candidate, 'hide-shell-result') && !checkModuleHookSupport(plugin, candidate),
  );
  const shells = listEquivalentTools('shell', host);
  const monitorTools = shells.filter(({ tool }) => tool.type === 'other').map(({ name }) => name);
  if (!hook || monitorTools.length === 0) return [];
  const { place } = hook;
  const difference = `This hook would not see what they print, so ${monitorTools.join(', ')} and background commands are refused.`;
  report.markPartial(hook, codeDiffers(place, { difference }));
  const reason = 'This plugin checks what commands print. Run it in the foreground.';
  const shellTools = [
    host.tools.shell ?? [],
    shells.map(({ name }) => name).filter((name) => !monitorTools.includes(name)),
  ];
  return [
    createDenyHook(place, monitorTools, reason, host),
    createDenyHook(place, shellTools.flat(), reason, host, `grep -Eq '"run_in_background": *"?true' || exit 0; `),
  ];
}

export function createAddedGuards(port: HookPortContext, target: LayoutDialect, report: ReportBuilder): Hook[] {
  return [...createReplacementGuards(port, target, report), ...createForegroundGuards(port, report)];
}
