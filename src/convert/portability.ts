import { isError, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { createPlanner } from '../emitters/plan-plugin.ts';
import { selectPlans, type PlanDecision, type PlannedPlugin } from '../emitters/select-plans.ts';
import { FORMATS } from '../ir/format.ts';
import { listInventory } from '../ir/inventory.ts';
import type { Fate } from '../ir/plan.ts';
import type { ComponentKind, Format, Plugin } from '../ir/types.ts';
import { createEmitOptions } from './emit-options.ts';
import type { ConfiguredModels } from './configured-models.ts';

export interface Portability {
  components: { kind: ComponentKind; name: string; fates: Partial<Record<Format, Fate>> }[];
  /** The targets that refuse the plugin. */
  refusedBy: Format[];
}

/**
 * Plans each plugin for each target, as `convert` would. The result is indexed by plugin and then by target, and has only
 * the diagnostics that `isKept` accepts, which must include the errors.
 */
export async function decidePorts(
  plugins: readonly Plugin[],
  targets: readonly Format[],
  configuredModels: ConfiguredModels,
  isKept: (diagnostic: Diagnostic) => boolean = () => true,
): Promise<PlanDecision[][]> {
  const options = createEmitOptions(plugins);
  const plansByTarget = targets.map((to) => ({
    to,
    options: { ...options, models: configuredModels[to] ?? {} },
    planned: [] as PlannedPlugin[],
  }));
  for (const plugin of plugins) {
    const planTarget = createPlanner(plugin);
    for (const { to, options: targetOptions, planned } of plansByTarget) {
      const { components, diagnostics } = await planTarget(to, targetOptions);
      planned.push({ plugin, plan: { components, diagnostics: diagnostics.filter(isKept) } });
    }
  }
  // Enabling a plugin is the user's choice and does not affect its portability.
  const enabledNames = plugins.map(({ name }) => name);
  const decisionsByTarget = plansByTarget.map(({ to, planned }) => [
    ...selectPlans(planned, to, enabledNames).values(),
  ]);
  return plugins.map((_plugin, index) => decisionsByTarget.flatMap((decisions) => decisions[index] ?? []));
}

/** Computes the fate of each component of each plugin on every target. */
export async function portability(
  plugins: readonly Plugin[],
  configuredModels: ConfiguredModels = {},
): Promise<Portability[]> {
  const decisionsByPlugin = await decidePorts(plugins, FORMATS, configuredModels, isError);
  return plugins.map((plugin, pluginIndex) => {
    const decisions = decisionsByPlugin[pluginIndex] ?? [];
    const components = listInventory(plugin).map(({ kind, name }, rowIndex) => ({
      kind,
      name,
      fates: Object.fromEntries(FORMATS.map((to, index) => [to, decisions[index]?.components[rowIndex]?.fate])),
    }));
    return { components, refusedBy: FORMATS.filter((_to, index) => !decisions[index]?.isWritten) };
  });
}
