// A directory can contain manifests for several hosts. One is read in full; this module checks the others.
import { joinPath } from '../files/paths.ts';
import { readReceipts } from '../files/receipts.ts';
import type { SourceTree } from '../files/tree.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../formats/registry.ts';
import type { DataNode } from '../syntax/data-node.ts';
import { detectManifestDialects } from '../formats/readers/detect.ts';
import { parseJson } from '../syntax/json.ts';
import { readMarketplaceManifest } from '../formats/readers/plugin/marketplace.ts';
import { readLayoutPlugin } from '../formats/readers/plugin/plugin.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';
import { pathMissing } from '../diagnostics/codes/reading.ts';
import { manifestMismatch } from '../diagnostics/codes/validation.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { checkMarketplace } from './marketplace.ts';
import { getFieldLocation } from '../lint/lint-context.ts';

/** A `plugin.json` or `marketplace.json` at the root may belong to another product. */
const isUnambiguous = (file: string): boolean => file.includes('/');

const MANIFEST_FILES = [
  ...new Set(LAYOUT_DIALECTS.flatMap(({ layout }) => [layout.manifest, ...layout.otherManifests])),
].filter(isUnambiguous);

/**
 * Checks the other manifests of `primary`, and the hook and server files that only they name. `checkPlugin` applies a
 * host's rules to a plugin that was read without its Markdown components.
 */
export async function checkOtherManifests(
  primary: PluginReadResult,
  checkPlugin: (readResult: PluginReadResult) => Promise<Diagnostic[]>,
): Promise<Diagnostic[]> {
  const { tree, plugin, parsed } = primary;
  const { root, manifest } = plugin;
  const findings: Diagnostic[] = [];
  const isChecked = (file: string): boolean => file === manifest.place.file || parsed?.has(file) === true;
  // A port contains its source's manifests as plain files.
  if (plugin.layout !== 'plugin' || collectRefusal([], () => readReceipts(tree, root))?.length) return findings;

  const manifests = new Map<string, DataNode | undefined>();
  for (const dialect of collectRefusal(findings, () => detectManifestDialects(tree, root)) ?? []) {
    const file = joinPath(root, dialect.layout.manifest);
    if (dialect.format === plugin.format || isChecked(file) || !tree.isFile(file)) continue;
    const other = readLayoutPlugin(tree, root, dialect, undefined, { files: false, skipsMarkdown: true });
    const ownFiles = new Set([...(other.parsed?.keys() ?? []), ...other.diagnostics.map((finding) => finding.file)]);
    manifests.set(file, other.parsed?.get(file));
    for (const finding of await checkPlugin(other)) {
      if (ownFiles.has(finding.file) && !isChecked(finding.file)) findings.push(finding);
    }
  }
  // Hosts fall back to these, and no dialect has rules for them, so only their syntax and version are checked.
  for (const file of MANIFEST_FILES.map((name) => joinPath(root, name))) {
    if (isChecked(file) || manifests.has(file) || !tree.isFile(file)) continue;
    manifests.set(
      file,
      collectRefusal(findings, () => parseJson(tree.readText(file), file)),
    );
  }
  for (const data of manifests.values()) {
    const { value: version, place } = data?.members?.get('version') ?? {};
    if (!place || typeof version !== 'string' || !manifest.version || version === manifest.version) continue;
    const otherFile = getFieldLocation(manifest, 'version').file;
    findings.push(manifestMismatch(place, { version, otherVersion: manifest.version, otherFile }));
  }
  return findings.map((finding) => ({ ...finding, plugin: plugin.name }));
}

/** Checks the marketplace manifests at the root of `tree`, except the one that was already read. */
export async function checkOtherMarketplaces(
  { marketplace: primary }: SourceReadResult,
  tree: SourceTree,
): Promise<Diagnostic[]> {
  const findings: Diagnostic[] = [];
  for (const dialect of primary ? LAYOUT_DIALECTS : []) {
    const [file] = dialect.layout.marketplaceFiles;
    if (!file || !isUnambiguous(file) || file === primary?.place.file || !tree.isFile(file)) continue;
    const checks = await HOSTS[dialect.format].loadChecks();
    collectRefusal(findings, () => {
      const { marketplace, rawData } = readMarketplaceManifest(tree, file, dialect, findings);
      for (const finding of checkMarketplace(
        { marketplace, marketplaceData: rawData, plugins: [], diagnostics: [] },
        tree,
        checks,
      )) {
        if (finding.file === file) findings.push(finding);
      }
      for (const entry of marketplace.entries) {
        const { source } = entry;
        if (source.type !== 'local' || tree.isDirectory(source.path)) continue;
        findings.push(pathMissing(getFieldLocation(entry, 'source'), { path: `./${source.path}` }));
      }
    });
  }
  return findings;
}
