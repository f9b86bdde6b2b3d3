// The keys of a marketplace manifest and of its entries that the IR does not model.
import { splitWords } from '../../formats/dialect.ts';
import { METADATA_KEYS } from '../../formats/readers/plugin/manifest.ts';
import { forbidsInstallation } from '../../formats/readers/plugin/marketplace-entries.ts';
import { DEPENDENCY_ALLOWLIST_KEY } from '../../formats/readers/plugin/marketplace.ts';
import { HOSTS } from '../../formats/registry.ts';
import { declaresComponents } from '../../formats/unanalyzed-items.ts';
import { fieldEffectUnknown, fieldLeftOut, fieldUnsupported } from '../../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { Extra, JsonObject, MarketplaceEntry } from '../../ir/types.ts';
import type { PluginTarget } from './port-context.ts';

const DESCRIPTIVE_KEYS = [
  ...METADATA_KEYS,
  ...splitWords('icon metadata interface featured engines description_i18n displayName_i18n'),
];
const ACTIVE_KEYS = [
  DEPENDENCY_ALLOWLIST_KEY,
  ...splitWords(`renames forceRemoveDeletedPlugins relevance policy headersHelper strict dependencies commands skills agents
    mcpServers lspServers outputStyles userConfig`),
];

function isKept({ format, key }: Extra, { dialect, capabilities }: PluginTarget): boolean {
  if (key === DEPENDENCY_ALLOWLIST_KEY && capabilities.marketplace?.dependencyAllowlist) return true;
  return format === dialect.format || (key === 'defaultEnabled' && capabilities.manifest.optIn === true);
}

/** Returns the extras to write for `target`, and reports each omitted one in `diagnostics`. */
export function selectEntryKeys(extras: readonly Extra[], target: PluginTarget, diagnostics: Diagnostic[]): JsonObject {
  const kept = extras.filter((extra) => {
    if (isKept(extra, target)) return true;
    const { format, key: field, place } = extra;
    if (declaresComponents(extra) || ACTIVE_KEYS.includes(field)) {
      diagnostics.push(fieldUnsupported(place, { field, host: target.dialect.title }));
    } else if (DESCRIPTIVE_KEYS.includes(field)) diagnostics.push(fieldLeftOut(place, { field }));
    else diagnostics.push(fieldEffectUnknown(place, { field, host: HOSTS[format].dialect.title }));
    return false;
  });
  return Object.fromEntries(kept.map(({ key, value }) => [key, value]));
}

/** Returns the reason if omitting unsupported keys of `entry` would permit more than the source does. */
export function findLostRestriction({ extras }: MarketplaceEntry, target: PluginTarget): string | undefined {
  const lost = extras.find(
    (extra) =>
      !isKept(extra, target) &&
      (extra.key === 'hooks' ||
        (extra.key === 'defaultEnabled' && extra.value !== true) ||
        (extra.key === 'policy' && forbidsInstallation(extra.value))),
  );
  return lost && `${target.dialect.title} would install it without its \`${lost.key}\``;
}
