import { getUnportableReason } from '../files/paths.ts';
import { collectAsyncRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listInventory, type InventoryItem } from '../ir/inventory.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { planWithoutUnsafeComponents } from './drop-unsafe.ts';
import type { EmitOptions, Plan } from './emitter.ts';
import { checkPlan, type CheckOptions } from './integrity/check-plan.ts';
import { addGitRules } from './integrity/git-rules.ts';
import { preparePlugin, type PreparedPlugin } from './integrity/prepare-plugin.ts';
import { planWithRuleSkills } from './on-demand-rules.ts';
import { planWithUnpackedBundles } from './mcp-bundles.ts';
import { planWithNameFooters } from './name-footers.ts';
import { loadEmitter } from './registry.ts';
import { checkTextBlocks } from './server-differences.ts';

export interface PlanOptions extends EmitOptions, Pick<CheckOptions, 'installsPackages'> {
  /** Returns the base directory of the planned paths, given the plugin's name on the target. Used only in messages. */
  getOutputDirectory?: (name: string) => string;
  /** Whether the plugin runs from its source directory, so that no file is copied or omitted. */
  runsInPlace?: boolean;
}

export type Planner = (to: Format, options: PlanOptions) => Promise<Plan>;

/** Plans one plugin for one format. Each diagnostic names the plugin, and a `Refusal` becomes a diagnostic. */
export function planPlugin(plugin: Plugin, to: Format, options: PlanOptions): Promise<Plan> {
  return createPlanner(plugin)(to, options);
}

/** Returns `planPlugin` bound to `plugin`, for several formats. The analysis of the plugin is cached across calls. */
export function createPlanner(plugin: Plugin): Planner {
  // The IR contains the content of `commands/a:b.md`, so the port can omit a file whose name Windows rejects.
  const portable = {
    ...plugin,
    files: plugin.files.filter(({ path, role }) => role === 'asset' || !getUnportableReason(path)),
  };
  const inventory = listInventory(plugin);
  let cached: PreparedPlugin | undefined;
  const planTarget = async (to: Format, options: PlanOptions): Promise<Plan> => {
    const emitter = await loadEmitter(to);
    const prepared = options.runsInPlace ? undefined : (cached ??= preparePlugin(portable));
    const source = prepared?.plugin ?? portable;
    const emitPlan = async (adapted: Plugin): Promise<Plan> => {
      const emitted = await emitter.planPlugin(adapted, options);
      const items = adapted === source ? inventory : listInventory(adapted);
      return { ...emitted, components: sortByInventoryOrder(emitted.components, items) };
    };
    // A plugin that runs in place already has its bundles unpacked, and none of its components can be omitted.
    const emitPortPlan = (adapted: Plugin): Promise<Plan> =>
      planWithUnpackedBundles(adapted, to, (unpacked) =>
        planWithNameFooters(unpacked, to, (annotated) => planWithoutUnsafeComponents(annotated, emitPlan)),
      );
    const emitLinkPlan = (adapted: Plugin): Promise<Plan> => planWithNameFooters(adapted, to, emitPlan);
    const plan = await planWithRuleSkills(source, to, options.runsInPlace ? emitLinkPlan : emitPortPlan);
    if (!prepared) return plan;
    const outputDirectory = options.getOutputDirectory?.(plan.name ?? plugin.name);
    const diagnostics = [...prepared.diagnostics, ...plan.diagnostics, ...checkTextBlocks(plugin, to)];
    return addGitRules(
      prepared,
      checkPlan(prepared, { ...plan, diagnostics }, { ...options, target: to, outputDirectory }),
    );
  };
  return async (to, options) => {
    const refusals: Diagnostic[] = [];
    const plan = (await collectAsyncRefusal(refusals, () => planTarget(to, options))) ?? {
      files: [],
      components: [],
      diagnostics: refusals,
    };
    return { ...plan, diagnostics: plan.diagnostics.map((diagnostic) => ({ ...diagnostic, plugin: plugin.name })) };
  };
}

/**
 * Sorts rows so that row n describes inventory item n. Rows that a port adds, such as the custom tool server, come
 * last.
 */
function sortByInventoryOrder(components: ComponentReport[], inventory: InventoryItem[]): ComponentReport[] {
  const remainingCounts = new Map<string, number>();
  for (const { kind } of inventory) remainingCounts.set(kind, (remainingCounts.get(kind) ?? 0) + 1);
  const [sourceRows, added]: [ComponentReport[], ComponentReport[]] = [[], []];
  for (const row of components) {
    const remainingCount = remainingCounts.get(row.kind) ?? 0;
    remainingCounts.set(row.kind, remainingCount - 1);
    (remainingCount > 0 ? sourceRows : added).push(row);
  }
  return [...sourceRows, ...added];
}
