// Shim settings that keep host-specific behaviour from letting a call bypass a hook.
import { getPayloadToolName } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { ShimEntry } from '../../polyfills/shim.ts';
import { isGuard } from '../../ir/inventory.ts';
import type { Format, Hook, ToolId } from '../../ir/types.ts';
import { needsStopPrompt } from './input-limitations.ts';
import { collectCompoundWords } from './script-search.ts';
import { detectHookUsage } from './usage.ts';
import { getCoveredTools, targetsMcpTools } from './matchers.ts';
import type { HookPortContext } from './context.ts';

/** Bounded, because the shim parses the word list at every start. */
const MAX_WORDS = 2000;
/** A hint that matches every name. */
const ANY_HYPHEN = '-';

/** Whether MCP tool names may reach the hook without the hyphens that they have on the source host. */
export function losesHyphens(hook: Hook, port: HookPortContext): boolean {
  const dropsHyphens = (format: Format, plugin?: string): boolean =>
    !getPayloadToolName({ type: 'mcp', plugin, server: 'a', tool: '-' }, format).endsWith('-');
  return (
    getEventTraits(hook.event).isToolEvent === true &&
    dropsHyphens(port.host.format, port.targetName) &&
    !dropsHyphens(hook.protocol) &&
    (hook.matcher.type !== 'names' || targetsMcpTools(hook, port))
  );
}

/** Whether `hook` can deny every call of the tool `id`. */
function guardsTool(hook: Hook, id: ToolId): boolean {
  return getEventTraits(hook.event).precedesCall === true && isGuard(hook) && getCoveredTools(hook).includes(id);
}

/** Whether the hook can deny a shell command, and the model could bypass it by typing into a host terminal. */
export function blocksTerminal(hook: Hook, { plugin, host }: HookPortContext): boolean {
  const hasTerminal = (format: Format): boolean => HOSTS[format].hookCodec.isTerminalRequested !== undefined;
  if (!hasTerminal(host.format) || hasTerminal(hook.protocol) || !guardsTool(hook, 'shell')) return false;
  const { uses, contains, runsExternalCode } = detectHookUsage(hook, plugin);
  if (runsExternalCode || hook.failClosed || hook.handler.type === 'module') return true;
  return uses('block', 'halt') || contains(/deny|\bask\b/i);
}

/** Whether the hook guards both Read and the shell on a host that reads files only through its shell. */
export function checksShellReads(hook: Hook, { host }: HookPortContext): boolean {
  return !host.tools.read && guardsTool(hook, 'read') && guardsTool(hook, 'shell');
}

/** Whether the hook may read a file's earlier content from the result of an edit, which the host omits. */
function needsSnapshots(hook: Hook, { plugin, protocol }: HookPortContext): boolean {
  const { hookInputs, omitsOriginalFile } = HOSTS[hook.protocol].protocol.quirks;
  const hasInput = hookInputs?.includes('structured-patch') && !omitsOriginalFile;
  const followsEdit =
    getEventTraits(hook.event).hasOutput && getCoveredTools(hook).some((id) => id === 'edit' || id === 'write');
  if (!protocol.quirks.omitsOriginalFile || !hasInput || !followsEdit || hook.handler.type === 'rules') return false;
  const { uses, runsExternalCode } = detectHookUsage(hook, plugin);
  return runsExternalCode || uses('structured-patch');
}

function collectHyphenHints(hook: Hook, port: HookPortContext): string[] {
  const { plugin } = port;
  const all = [...new Set([...collectCompoundWords(hook, plugin), ...plugin.tools.map(({ name }) => name)])];
  const getSuffix = (word: string): string => word.split(/[-_]/).slice(-2).join();
  const hyphenated = new Set(all.filter((word) => word.includes('-')).map(getSuffix));
  // A word without a hyphen is kept only if a hyphenated word has the same suffix.
  const words = all.filter((word) => hyphenated.has(getSuffix(word))).sort();
  if (words.length > MAX_WORDS) return [ANY_HYPHEN];
  return detectHookUsage(hook, plugin).runsExternalCode && targetsMcpTools(hook, port) ? [ANY_HYPHEN, ...words] : words;
}

export function getShimSafeguards(hook: Hook, port: HookPortContext): Omit<ShimEntry, 'hook' | 'registered'> {
  const words = losesHyphens(hook, port) ? collectHyphenHints(hook, port) : [];
  return {
    ...(words.length > 0 && { words }),
    ...(needsSnapshots(hook, port) && { snapshots: true }),
    ...(needsStopPrompt(hook, port.host.format) && { storesPrompt: true }),
    ...(blocksTerminal(hook, port) && { noTerminal: true }),
    ...(checksShellReads(hook, port) && { checksShellReads: true }),
  };
}
