import { behaviourDiffers } from '../diagnostics/codes/adaptation.ts';
import { HOSTS } from '../formats/registry.ts';
import { listRunnableComponents } from '../ir/inventory.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Format, Plugin } from '../ir/types.ts';
import { addNameFooters, createNameFooter } from '../polyfills/name-footer.ts';
import type { Plan } from './emitter.ts';
import { describeLostCd } from './shell-differences.ts';

/** Plans `plugin` with a name footer on each prompt that needs one. `createPlan` must return rows in inventory order. */
export async function planWithNameFooters(
  plugin: Plugin,
  to: Format,
  createPlan: (plugin: Plugin) => Promise<Plan>,
): Promise<Plan> {
  const components = plugin.format === to ? [] : listRunnableComponents(plugin);
  const footers = new Map(components.map((component) => [component, createNameFooter(component, plugin.format, to)]));
  if (footers.values().every(({ lines }) => lines.length === 0)) return createPlan(plugin);
  const plan = await createPlan(addNameFooters(plugin, to, (component) => footers.get(component)));
  const diagnostics = [...plan.diagnostics];
  const rows = plan.components.map((row, index): ComponentReport => {
    const component = components[index];
    const footer = component && footers.get(component);
    if (!component || !footer?.lines.length || row.fate === 'dropped') return row;
    const differences = footer.lostCd ? [describeLostCd(component, footer.lostCd, to)] : [];
    if (footer.missingTools.length > 0)
      differences.push(
        behaviourDiffers(component.places.prompt ?? component.place, {
          difference: `The prompt names ${footer.missingTools.join(', ')}, which ${HOSTS[to].dialect.title} does not have.`,
          affects: ['missing-tools'],
        }),
      );
    if (differences.length === 0) return row.fate === 'exact' ? { ...row, fate: 'adapted' } : row;
    diagnostics.push(...differences);
    return { ...row, fate: 'partial', codes: [...new Set([...(row.codes ?? []), behaviourDiffers.code])] };
  });
  return { ...plan, components: rows, diagnostics };
}
