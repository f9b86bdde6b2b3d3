// For an agent that embeds the runtime: brings the store in line with the plugins that its settings declare.
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Json } from '../ir/types.ts';
import type { UpdateOptions } from './execute-jobs.ts';
import { fetchDeclaredMarketplaces, type FetchDeclaredOptions, type MarketplaceStatus } from '../store/marketplaces.ts';

export interface ReconcileOptions extends FetchDeclaredOptions, Pick<UpdateOptions, 'trust' | 'project' | 'scope'> {
  /** The `enabledPlugins` setting. Each enabled `name@marketplace` that the store lacks is installed, if `trust` agrees. */
  enabledPlugins?: Readonly<Record<string, Json>>;
}

export interface PluginReconcileStatus {
  /** `name@marketplace`. */
  id: string;
  status: 'installed' | 'untrusted' | 'failed';
  /** Why it is not installed. */
  diagnostic?: Diagnostic;
}

export interface Reconciled {
  marketplaces: MarketplaceStatus[];
  /** A marketplace was added or now has another source, or a plugin was installed. */
  needsReload: boolean;
  /** One status for each enabled plugin. */
  plugins: PluginReconcileStatus[];
}

/**
 * Fetches each declared marketplace that the store lacks or has from another source, then installs the enabled plugins
 * that it lacks. `declared` has the shape of the `extraKnownMarketplaces` setting; a source may also be text. Do not
 * await it at start-up. One failure stops no other, and nothing is removed, updated or run.
 */
export async function reconcileMarketplaces(
  declared: Record<string, { source: Json }>,
  options: ReconcileOptions = {},
): Promise<Reconciled> {
  const { marketplaces, needsReload } = await fetchDeclaredMarketplaces(declared, options);
  if (!options.enabledPlugins) return { marketplaces, plugins: [], needsReload };
  const installed = await (await import('./enabled-plugins.ts')).installEnabledPlugins(marketplaces, options);
  return { marketplaces, plugins: installed.plugins, needsReload: needsReload || installed.needsReload };
}
