import { listInventory } from '../../ir/inventory.ts';
import type { ComponentReport } from '../../ir/plan.ts';
import type { SourceLocation, Plugin } from '../../ir/types.ts';
import type { BareName } from './rename.ts';

/** A reason for which the component at `place` may behave differently in the plugin. */
export interface RelocationRisk {
  place: SourceLocation;
  /** The code of the diagnostic that reports the risk. */
  code: string;
  /** The component that the hook code tests for by its unqualified name. */
  bareName?: Pick<BareName, 'kind' | 'oldName'>;
}

/** Returns a map key for a location. Hooks that are derived from one entry have equal locations. */
export function getLocationKey({ file, line, column }: SourceLocation): string {
  return `${file}:${line}:${column}`;
}

/** Marks each component with a risk as `partial`. `components` must be in the order of the plugin's inventory. */
export function applyRelocationRisks(
  components: ComponentReport[],
  { plugin, risks = [] }: { plugin: Plugin; risks?: readonly RelocationRisk[] },
): ComponentReport[] {
  if (risks.length === 0) return components;
  const risksByLocation = Map.groupBy(risks, ({ place }) => getLocationKey(place));
  const inventory = listInventory(plugin);
  return components.map((component, index) => {
    const item = inventory[index];
    const codes = item && risksByLocation.get(getLocationKey(item.place))?.map(({ code }) => code);
    if (!codes || component.fate === 'dropped') return component;
    return { ...component, fate: 'partial', codes: [...new Set([...(component.codes ?? []), ...codes])] };
  });
}
