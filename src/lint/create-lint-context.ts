import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { HOSTS } from '../formats/registry.ts';
import { listAllHooks } from '../ir/inventory.ts';
import type { Plugin } from '../ir/types.ts';
import type { LintContext, RawFileIndex } from './lint-context.ts';

export async function createLintContext(
  readResult: PluginReadResult,
  siblings: ReadonlyMap<string, Plugin>,
  rawFiles: RawFileIndex,
): Promise<LintContext> {
  const { plugin } = readResult;
  const { dialect } = HOSTS[plugin.format];
  const prompts = [
    ...plugin.commands.map((part) => ({ kind: 'command' as const, part })),
    ...plugin.skills.map((part) => ({ kind: 'skill' as const, part })),
    ...plugin.agents.map((part) => ({ kind: 'agent' as const, part })),
  ];
  const hooks = listAllHooks(plugin);
  const nativeHooks = hooks.filter(({ protocol, handler }) => protocol === plugin.format && handler.type !== 'module');
  const checks = await HOSTS[plugin.format].loadChecks();
  return { ...readResult, dialect, host: dialect.title, checks, rawFiles, siblings, prompts, hooks, nativeHooks };
}
