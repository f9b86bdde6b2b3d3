// What a reviewer needs to know about a new revision of a plugin.
import { revealHiddenCharacters } from '../../diagnostics/hidden-characters.ts';
import { listUnanalyzedItems } from '../../formats/unanalyzed-items.ts';
import { listInventory } from '../../ir/inventory.ts';
import { listPrograms } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Plugin } from '../../ir/types.ts';
import { maskCredentials } from '../../transforms/credentials/find.ts';
import { comparePermissions } from './compare-permissions.ts';
import type { FileDiff } from './diff-files.ts';

export interface PluginChanges {
  /** Each is a kind and a name, such as `command review`. */
  components: { added: string[]; removed: string[]; changed: string[] };
  /** `gained` is what the plugin may now do or no longer prevents; `lost` is the reverse. */
  permissions: { gained: string[]; lost: string[] };
  /** The commands that it runs and the addresses that it contacts, each with its trigger. */
  programs: { added: string[]; removed: string[] };
  files: FileDiff[];
}

export interface PluginRevision {
  version?: string;
  /** The commit, version or hash of its source. */
  pin?: string;
}

const subtractItems = (items: readonly string[], others: readonly string[]): string[] =>
  [...new Set(items).difference(new Set(others))].map(revealHiddenCharacters);

/** Each component's definition by its label. Locations are omitted, since an edit elsewhere in the file shifts them. */
function indexComponents(plugin: Plugin | undefined): Map<string, string> {
  const omitLocations = (key: string, value: unknown): unknown =>
    key === 'place' || key === 'places' ? undefined : value;
  const groups = Map.groupBy(plugin ? listInventory(plugin) : [], ({ kind, name }) => `${kind} ${name}`);
  return new Map(
    [...groups].map(([label, items]) => [
      label,
      JSON.stringify(
        items.map(({ component }) => component),
        omitLocations,
      ),
    ]),
  );
}

function listProgramLines(plugin: Plugin | undefined): string[] {
  if (!plugin) return [];
  // A variable such as NODE_OPTIONS changes what a server's command runs.
  const environments = [
    ...plugin.mcpServers.map(({ name, transport }) => ({
      when: `mcp ${name}`,
      env: transport.type === 'stdio' ? transport.env : {},
    })),
    ...plugin.lspServers.map(({ name, env }) => ({ when: `lsp ${name}`, env })),
  ];
  return [
    ...listPrograms(plugin).map(({ when, runs }) => `${when}: ${runs}`),
    ...environments.flatMap(({ when, env }) =>
      Object.entries(env).map(([variable, value]) => `${when}: environment ${variable}=${getRawText(value)}`),
    ),
    ...listUnanalyzedItems(plugin).map(({ subject, content }) => `${subject}: ${content}`),
  ].map(maskCredentials);
}

/** Without `previous`, everything in `next` is reported as added. Hidden characters are made visible in every string. */
export async function comparePlugins(previous: Plugin | undefined, next: Plugin): Promise<PluginChanges> {
  const [previousComponents, nextComponents] = [indexComponents(previous), indexComponents(next)];
  const [previousLabels, nextLabels] = [[...previousComponents.keys()], [...nextComponents.keys()]];
  const changedLabels = previousLabels.filter(
    (label) => nextComponents.has(label) && nextComponents.get(label) !== previousComponents.get(label),
  );
  const [previousPrograms, nextPrograms] = [listProgramLines(previous), listProgramLines(next)];
  const { gained, lost } = comparePermissions(previous, next);
  return {
    components: {
      added: subtractItems(nextLabels, previousLabels),
      removed: subtractItems(previousLabels, nextLabels),
      changed: changedLabels.map(revealHiddenCharacters),
    },
    permissions: { gained: gained.map(revealHiddenCharacters), lost: lost.map(revealHiddenCharacters) },
    programs: {
      added: subtractItems(nextPrograms, previousPrograms),
      removed: subtractItems(previousPrograms, nextPrograms),
    },
    files: (await import('./diff-files.ts')).diffFiles(previous?.files ?? [], next.files),
  };
}
