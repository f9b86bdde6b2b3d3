// Selects which of a source's planned plugins are written for a target, in addition to each plan's own errors.
import { noComponents, pluginDisabled } from '../diagnostics/codes/porting.ts';
import { hasErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Plan } from './emitter.ts';
import { HOSTS } from '../formats/registry.ts';
import { listDisabledByDefault } from '../ir/enablement.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { ComponentKind, Format, Plugin } from '../ir/types.ts';

/** These kinds only configure other components. */
const SUPPORTING_KINDS: readonly ComponentKind[] = ['option', 'setting', 'persistent-data'];

export interface PlannedPlugin {
  plugin: Plugin;
  plan: Pick<Plan, 'components' | 'diagnostics'>;
}

export interface PlanDecision {
  isWritten: boolean;
  /** The plan's rows and diagnostics, including the reason if the plugin is not written. */
  components: ComponentReport[];
  diagnostics: Diagnostic[];
}

function hasWorkingComponent({ components }: PlannedPlugin['plan']): boolean {
  return components.some(({ kind, fate }) => fate !== 'dropped' && !SUPPORTING_KINDS.includes(kind));
}

/**
 * Decides whether each of `planned` is written for `to`. A plugin that is disabled by default is not written for a
 * target that would enable it, unless it is in `enabledNames`. A plugin without a working component is written only
 * together with a working plugin, which may depend on it. Both cases are errors if the target gets no working plugin.
 */
export function selectPlans<Planned extends PlannedPlugin>(
  planned: readonly Planned[],
  to: Format,
  enabledNames: readonly string[] = [],
): Map<Planned, PlanDecision> {
  const host = HOSTS[to].dialect.title;
  const enabled = new Set(enabledNames);
  const plugins = HOSTS[to].capabilities?.manifest.optIn ? [] : planned.map(({ plugin }) => plugin);
  // The source host itself ignores `defaultEnabled` if it has no opt-in, so a copy for it enables nothing new.
  const disabledNames = listDisabledByDefault(plugins, ({ name, format }) =>
    enabled.has(name) || format === to ? true : undefined,
  );
  const isAccepted = ({ plugin, plan }: PlannedPlugin): boolean =>
    !hasErrors(plan.diagnostics) && !disabledNames.has(plugin.name);
  const hasWorkingPlugin = planned.some((item) => isAccepted(item) && hasWorkingComponent(item.plan));

  const severity = hasWorkingPlugin ? 'warning' : 'error';
  const decidePlan = (item: PlannedPlugin): PlanDecision => {
    const { name, manifest } = item.plugin;
    const { components, diagnostics } = item.plan;
    if (disabledNames.has(name)) {
      const reason = pluginDisabled(manifest.places.defaultEnabled ?? manifest.place, { name, host });
      return {
        isWritten: false,
        components: components.map((row) => ({
          kind: row.kind,
          name: row.name,
          fate: 'dropped',
          codes: [reason.code],
        })),
        diagnostics: [{ ...reason, severity, plugin: name }],
      };
    }
    const isWritten = hasWorkingPlugin && isAccepted(item);
    if (hasErrors(diagnostics) || hasWorkingComponent(item.plan)) return { isWritten, components, diagnostics };
    const hasDropped = components.some(({ fate }) => fate === 'dropped');
    const reason = noComponents(manifest.place, { host: hasDropped ? host : undefined });
    return { isWritten, components, diagnostics: [...diagnostics, { ...reason, severity, plugin: name }] };
  };
  return new Map(planned.map((item) => [item, decidePlan(item)]));
}
