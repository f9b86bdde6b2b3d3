// Decides which components keep their originals because the plugin does not replace them in full.
import { normalizeTreePath, isUnder, getParentPath } from '../files/paths.ts';
import path from 'node:path';
import { HOSTS } from '../formats/registry.ts';
import { indexScripts } from '../transforms/credentials/replace-in-files.ts';
import { detectProjectFormats } from '../formats/readers/project/index.ts';
import { findServerFile } from '../formats/readers/project/detect.ts';
import { tryReadText } from '../formats/readers/project/file-kinds.ts';
import { getHandlerText } from '../transforms/packaging/file-mentions.ts';
import type { PackagedPlugin } from '../transforms/packaging/package.ts';
import { getCommandLine } from '../transforms/packaging/relocation-analysis.ts';
import { getLocationKey } from '../transforms/packaging/relocation-risks.ts';
import { agentServersStay, conditionOutdated, memoryIncluded, memoryStays } from '../diagnostics/codes/standalone.ts';
import { isGuard, listRunnableComponents, type InventoryItem } from '../ir/inventory.ts';
import type { ComponentReport } from '../ir/plan.ts';
import { getRawText } from '../ir/segments.ts';
import type { Format, Hook, Plugin } from '../ir/types.ts';

/** Returns a function that gives the reason to keep the original of a component, if there is one. */
export function createKeepReasonFinder(
  packaged: PackagedPlugin,
  to: Format,
): (item: InventoryItem, report?: ComponentReport) => string | undefined {
  const { plugin, tree, diagnostics } = packaged;
  const included = findMemoryIncludes(packaged);
  const memoryFiles = new Set(diagnostics.flatMap(({ code, file }) => (code === memoryIncluded.code ? file : [])));
  const globbed = new Set(packaged.globbed);
  const { sharedDirectory } = HOSTS[plugin.format].project ?? {};
  const otherFormats = detectProjectFormats(tree).filter((format) => format !== plugin.format);
  const sharedFiles = otherFormats
    .flatMap((format) => HOSTS[format].project ?? [])
    .flatMap((layout) => findServerFile(tree, layout, 'project'));
  const areSkillsShared = otherFormats.some((format) => format !== to && HOSTS[format].loadsSkillsOf === plugin.format);
  const filesLosingServers = new Set(
    diagnostics.flatMap(({ code, file }) => (code === agentServersStay.code ? file : [])),
  );
  const agents = new Map(plugin.agents.map((agent) => [agent.place, agent]));
  const atRisk = new Set(packaged.risks.map(({ place }) => getLocationKey(place)));
  const outdatedConditions = new Set(
    diagnostics.filter(({ code }) => code === conditionOutdated.code).map(getLocationKey),
  );
  const hooksByComponent = new Map<unknown, Hook[]>([
    ...plugin.hooks.map((hook): [Hook, Hook[]] => [hook, [hook]]),
    ...listRunnableComponents(plugin).map((component): [object, Hook[]] => [component, component.hooks]),
  ]);
  const unsetVariables = findUnsetVariables(packaged);
  return ({ kind, place, component }, report) => {
    if (!report || report.fate === 'dropped') return 'the plugin does not contain it';
    const agent = kind === 'agent' ? agents.get(place) : undefined;
    const losesFields = report.fate === 'partial' && (agent?.hooks.length || agent?.permissionMode);
    if (agent && (filesLosingServers.has(place.file) || losesFields)) return 'the plugin contains only part of it';
    const hooks = hooksByComponent.get(component) ?? [];
    const hasOutdatedCondition = hooks.some((hook) =>
      outdatedConditions.has(getLocationKey(hook.places.condition ?? hook.place)),
    );
    if (atRisk.has(getLocationKey(place)) || hasOutdatedCondition)
      return 'its paths or names may not work in the plugin';
    if (hooks.some(isGuard) && to !== plugin.format) return 'it guards this host, and the plugin is for another host';
    if (hooks.some(isGuard) && report.fate === 'partial') return 'the plugin contains only part of the guard';
    const variable = unsetVariables.get(component);
    if (variable) return `the plugin's copy needs the variable ${variable}, which is not set`;
    if (memoryFiles.has(place.file)) return 'it is a memory file';
    if (included.has(place.file)) return 'a memory file includes it';
    if (globbed.has(place.file) && place.file.endsWith('.md')) return 'the plugin reads it from the project, by a glob';
    if (sharedDirectory && isUnder(sharedDirectory, place.file)) return 'other hosts read that directory too';
    const isShared = sharedFiles.includes(place.file) || (kind === 'skill' && areSkillsShared);
    return isShared ? 'another host of this project reads that file too' : undefined;
  };
}

/** Maps each component that needs a replaced credential to a variable that the environment does not define. */
function findUnsetVariables({ plugin, credentialVariables }: PackagedPlugin): Map<unknown, string> {
  const unset = credentialVariables.filter((variable) => !process.env[variable]);
  if (unset.length === 0) return new Map();
  const { references, readScript } = indexScripts(plugin);
  return new Map(
    listComponentTexts(plugin).flatMap(([component, text]) => {
      const words = new Set([text, ...references.findReachable(text).map(readScript)].join(' ').match(/\w+/g));
      const variable = unset.find((candidate) => words.has(candidate));
      return variable ? [[component, variable] as const] : [];
    }),
  );
}

function listComponentTexts(plugin: Plugin): [part: object, text: string][] {
  return [
    ...plugin.hooks.map((hook): [object, string] => [hook, getHandlerText(hook)]),
    ...plugin.mcpServers.map((server): [object, string] => [
      server,
      getCommandLine(server) + JSON.stringify([server.transport, server.extras.map(({ value }) => value)]),
    ]),
    ...[...plugin.tools, ...plugin.modules].map((unit): [object, string] => [unit, unit.path]),
    ...listRunnableComponents(plugin).map((component): [object, string] => [
      component,
      [component.path, getRawText(component.prompt), ...component.hooks.map(getHandlerText)].join(' '),
    ]),
  ];
}

/** Returns the files that memory files and rules include with `@`, directly or transitively. */
export function findMemoryIncludes({ tree, diagnostics }: PackagedPlugin): Set<string> {
  const memoryDiagnostics = diagnostics.filter(({ code }) => code === memoryStays.code || code === memoryIncluded.code);
  const files = new Set(memoryDiagnostics.flatMap(({ file }) => (tree.isFile(file) ? file : tree.walkFiles(file))));
  for (const file of files) {
    for (const [, rawPath = ''] of (tryReadText(tree, file) ?? '').matchAll(/(?<![\w`])@(\S{1,400}?\.md)\b/g)) {
      const target = normalizeTreePath(
        rawPath.startsWith('~/') ? rawPath.slice(2) : path.posix.join(getParentPath(file), rawPath),
      );
      if (target && tree.isFile(target)) files.add(target);
    }
  }
  return files;
}
