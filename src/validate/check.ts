import { joinPath, getParentPath } from '../files/paths.ts';
import { readReceipts } from '../files/receipts.ts';
import type { SourceTree } from '../files/tree.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { privateFileLeftOut } from '../diagnostics/codes/files.ts';
import { fileValueKept } from '../diagnostics/codes/opencode-sources.ts';
import { noComponents } from '../diagnostics/codes/porting.ts';
import * as reading from '../diagnostics/codes/reading.ts';
import { headerLoose } from '../diagnostics/codes/syntax.ts';
import { localSettingsLeftOut } from '../diagnostics/codes/standalone.ts';
import { environmentLeftOut } from '../diagnostics/codes/relocation.ts';
import * as codes from '../diagnostics/codes/validation.ts';
import { scriptNotShipped } from '../diagnostics/codes/validation-scripts.ts';
import { hooksDisabled } from '../diagnostics/codes/validation-hooks.ts';
import { headerDropped, descriptionMissing } from '../diagnostics/codes/validation-prompts.ts';
import {
  collectRefusal,
  deduplicateDiagnostics,
  type Diagnostic,
  collectAsyncRefusal,
} from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { listInventory } from '../ir/inventory.ts';
import type { Plugin } from '../ir/types.ts';
import { createLintContext } from '../lint/create-lint-context.ts';
import { checkMarketplace } from './marketplace.ts';
import { checkOtherManifests, checkOtherMarketplaces } from './other-manifests.ts';
import { checkArguments } from '../lint/rules/arguments.ts';
import { checkCredentials } from '../lint/rules/credentials.ts';
import { checkFrontmatter } from '../lint/rules/frontmatter.ts';
import { checkHooks } from '../lint/rules/hooks.ts';
import { checkKeys } from '../lint/rules/keys.ts';
import { checkManifest } from '../lint/rules/manifest.ts';
import { checkPlacement } from '../lint/rules/placement.ts';
import { checkReferences } from '../lint/rules/references.ts';
import { checkSchemas } from '../lint/rules/schemas.ts';
import { checkScripts } from '../lint/rules/scripts.ts';
import { checkModels, checkToolLists } from '../lint/rules/tools.ts';
import { checkVariables } from '../lint/rules/variables.ts';
import { RawFileIndex, type LintRule } from '../lint/lint-context.ts';

/** The rules that apply to every format. Each host adds its own. */
const RULES: LintRule[] = [
  checkSchemas,
  checkManifest,
  checkPlacement,
  checkFrontmatter,
  checkKeys,
  checkToolLists,
  checkModels,
  checkReferences,
  checkArguments,
  checkHooks,
  checkScripts,
  checkVariables,
  checkCredentials,
];

/** For a manifest that is read without its Markdown components. */
const MANIFEST_RULES: LintRule[] = [checkSchemas, checkManifest, checkKeys, checkHooks, checkScripts, checkCredentials];

const BRIDGED_RULES: LintRule[] = [checkSchemas, checkScripts, checkCredentials];

/** A diagnostic is omitted if one of these more specific codes has the same location. */
const SUPERSEDING_CODES = new Map([
  [headerLoose.code, [headerDropped.code]],
  [reading.hookTypeUnknown.code, [hooksDisabled.code, codes.componentSkipped.code]],
  [reading.toolsShape.code, [reading.fieldType.code]],
  [codes.fieldUnknown.code, [reading.fieldMisspelt.code, codes.fieldIgnored.code, codes.fieldRejected.code]],
  [descriptionMissing.code, [reading.fieldMissing.code, codes.componentSkipped.code]],
  [reading.pathMissing.code, [reading.hooksUnreadable.code]],
  [codes.urlInsecure.code, [reading.fieldType.code]],
  [scriptNotShipped.code, [reading.fieldType.code]],
  [codes.componentSkipped.code, [reading.fieldType.code]],
]);

/** Reader diagnostics about content that is not packaged, which is not a defect on the source host. */
const PACKAGING_CODES = [
  privateFileLeftOut,
  localSettingsLeftOut,
  environmentLeftOut,
  fileValueKept,
  reading.entryNotFetched,
].map(({ code }) => code);

/**
 * Returns the reader's and the lint rules' diagnostics for a source, as its own host loads it. With `isSingleHost`, the
 * manifests of other hosts are not checked.
 */
export async function checkSource(
  source: SourceReadResult,
  tree: SourceTree,
  isSingleHost = false,
): Promise<Diagnostic[]> {
  const { plugins, marketplace, diagnostics } = source;
  const rawFiles = new RawFileIndex(tree, source);
  const siblings = new Map(plugins.map(({ plugin }) => [plugin.name, plugin]));
  const pluginResults = await Promise.all(plugins.map((readResult) => checkPlugin(readResult, siblings, rawFiles)));
  const results = [...diagnostics, ...pluginResults.flat()];
  if (marketplace) {
    const checks = await HOSTS[marketplace.format].loadChecks();
    collectDiagnostics(results, () => checkMarketplace(source, tree, checks));
  }
  if (!isSingleHost) {
    const checkOther = (other: PluginReadResult): Promise<Diagnostic[]> =>
      checkPlugin(other, siblings, rawFiles, MANIFEST_RULES);
    const checks = plugins.map((readResult) => () => checkOtherManifests(readResult, checkOther));
    for (const check of [...checks, () => checkOtherMarketplaces(source, tree)]) {
      for (const diagnostic of (await collectAsyncRefusal(results, check)) ?? []) results.push(diagnostic);
    }
  }
  return omitRedundantDiagnostics(results.filter(({ code }) => !PACKAGING_CODES.includes(code)));
}

async function checkPlugin(
  readResult: PluginReadResult,
  siblings: ReadonlyMap<string, Plugin>,
  rawFiles: RawFileIndex,
  onlyRules?: LintRule[],
): Promise<Diagnostic[]> {
  // A bridged port is read back in its source format, but the bridge's host loads its files.
  const { isBridged, from } = readResult;
  const plugin: Plugin =
    isBridged && from ? { ...readResult.plugin, format: from, layout: 'plugin' } : readResult.plugin;
  const context = await createLintContext({ ...readResult, plugin }, siblings, rawFiles);
  const { checks } = context;
  const results = [...readResult.diagnostics];
  const rules = onlyRules ?? (isBridged ? BRIDGED_RULES : [...RULES, ...checks.rules]);
  for (const rule of rules) collectDiagnostics(results, () => rule(context));
  // Any other finding is the more specific cause of an empty inventory.
  const hasFinding = results.some(({ severity }) => severity !== 'info');
  if (!onlyRules && !hasFinding && listInventory(plugin).length === 0)
    results.push(noComponents(plugin.manifest.place, {}));
  return omitCopiedFileDiagnostics(results, readResult).map((diagnostic) => ({
    ...diagnostic,
    severity: checks.severities?.[diagnostic.code] ?? diagnostic.severity,
    plugin: plugin.name,
  }));
}

/** A port contains copies of source files for its scripts to read. The host is not meant to load them. */
function omitCopiedFileDiagnostics(
  diagnostics: Diagnostic[],
  { tree, plugin: { root } }: PluginReadResult,
): Diagnostic[] {
  const isUnloaded = ({ code }: Diagnostic): boolean =>
    code === reading.componentNotLoaded.code || code === codes.fileMisplaced.code;
  const receipts = diagnostics.some(isUnloaded) ? collectRefusal([], () => readReceipts(tree, root)) : undefined;
  const receiptPaths = new Set<string>();
  for (const file of (receipts ?? []).flatMap(({ files }) => Object.keys(files))) {
    for (let path = joinPath(root, file); path && !receiptPaths.has(path); path = getParentPath(path))
      receiptPaths.add(path);
  }
  return diagnostics.filter((diagnostic) => !isUnloaded(diagnostic) || !receiptPaths.has(diagnostic.file));
}

/** Runs `rule`. A `Refusal` for an unreadable file is collected as a diagnostic too. */
function collectDiagnostics(diagnostics: Diagnostic[], rule: () => Iterable<Diagnostic>): void {
  collectRefusal(diagnostics, () => {
    for (const diagnostic of rule()) diagnostics.push(diagnostic);
  });
}

function omitRedundantDiagnostics(diagnostics: Diagnostic[]): Diagnostic[] {
  const getKey = ({ file, line, column }: Diagnostic, code: string): string => `${code} ${line}:${column} ${file}`;
  const last = new Map(diagnostics.map((diagnostic) => [getKey(diagnostic, diagnostic.code), diagnostic]));
  const kept = diagnostics.filter((diagnostic) => {
    // A reader and a host's schema may both report the same value with different messages.
    if (diagnostic.code === reading.fieldType.code) return last.get(getKey(diagnostic, diagnostic.code)) === diagnostic;
    return !SUPERSEDING_CODES.get(diagnostic.code)?.some((code) => last.has(getKey(diagnostic, code)));
  });
  return deduplicateDiagnostics(kept);
}
