import fs from 'node:fs';
import path from 'node:path';
import { createDiskTree } from '../files/disk.ts';
import { compareStrings } from '../files/paths.ts';
import type { SourceTree } from '../files/tree.ts';
import { redactLine } from '../transforms/credentials/scan-config.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { noPlugin } from '../diagnostics/codes/reading.ts';
import { collectAsyncRefusal, Refusal, deduplicateDiagnostics } from '../diagnostics/diagnostic.ts';
import type { Targets } from '../ir/format.ts';
import type { Format } from '../ir/types.ts';
import { applyPolicy, createPolicyFinder, type PolicyFinder } from './config.ts';
import { hasMarker, findNestedSources } from './discover.ts';
import { locateSource } from '../convert/read-source.ts';
import type { Finding, PortReport } from './validate-ports.ts';
import { validateSourceTree, type TreeValidation, type ValidatedPlugin } from './validate-tree.ts';

export type { Finding, PortReport, ValidatedPlugin };

export interface ValidateOptions {
  /** Overrides format detection. */
  from?: Format;
  /** Also reports what would differ on these hosts. */
  to?: Targets;
  /** Sets `ok` to false if there is a warning. */
  strict?: boolean;
  /** Applies unambiguous fixes in place. */
  fix?: boolean;
  /** The configuration file. The default is the nearest plugport.config.json at or above each path. */
  config?: string;
}

/** Paths are relative to the current directory, with forward slashes. */
export interface ValidateResult extends TreeValidation {
  /** Whether the command would exit with 0. */
  ok: boolean;
  /** The findings that `fix` repaired, at their original locations. */
  fixed: Finding[];
}

/** The result for one directory, with absolute paths. */
type DirectoryResult = Omit<ValidateResult, 'ok'>;

type DirectoryOptions = ValidateOptions & { preferMarketplace: boolean };

/** Excludes a bare `owner/repo`, so that a mistyped path in CI does not trigger a fetch. */
const EXPLICIT_REMOTE = /^(?:[a-z+]+:\/\/|npm:|github:|\w[\w.-]*@\w[\w.-]*:)/i;

/** One fix can expose another defect, such as one in the script of a hook that had no wrapper. */
const MAX_FIX_ROUNDS = 4;

/**
 * Validates the plugins, marketplaces and projects at `paths` or below a repository root, without executing any of
 * them. Returns diagnostics for invalid input.
 */
export async function validate(
  paths: string | readonly string[],
  options: ValidateOptions = {},
): Promise<ValidateResult> {
  const findPolicy = createPolicyFinder(options.config);
  const results: DirectoryResult[] = [];
  const refusals: Finding[] = [];
  const visited = new Set<string>();
  const visitDirectory = async (directory: string, directoryOptions: DirectoryOptions): Promise<void> => {
    if (visited.has(directory)) return;
    visited.add(directory);
    const policy = await findPolicy(directory);
    const tree = createDiskTree(directory);
    tree.limitCache();
    const nested = hasMarker(tree) ? [] : await findNestedSources(tree, directory);
    const directoryResult = await validateAndFixTree(tree, directory, findPolicy, directoryOptions);
    const isEmpty = directoryResult.diagnostics.some(({ code }) => code === noPlugin.code);
    if (!isEmpty || nested.length === 0) results.push(directoryResult);
    for (const plugin of directoryResult.plugins) visited.add(plugin.path);
    for (const nestedDirectory of nested.filter((root) => !policy.isIgnored(root))) {
      await collectAsyncRefusal(refusals, () =>
        visitDirectory(nestedDirectory, { ...options, fix: directoryOptions.fix, preferMarketplace: true }),
      );
    }
  };
  for (const source of [paths].flat()) {
    await collectAsyncRefusal(refusals, async () => {
      const isRemote = EXPLICIT_REMOTE.test(source) && !fs.existsSync(source);
      const local = isRemote ? (await (await import('../store/fetch.ts')).fetchSource(source)).directory : source;
      const located = locateSource(local);
      if (!located) throw new Refusal(noPlugin(createFileLocation(source), {}));
      await visitDirectory(path.resolve(located.directory), {
        ...options,
        from: options.from ?? located.from,
        // Fixing a remote source would only modify the cache.
        fix: options.fix && !isRemote,
        preferMarketplace: path.basename(source) !== 'plugin.json',
      });
    });
  }
  const result = mergeResults(
    [...results, { plugins: [], marketplaces: [], diagnostics: refusals, fixed: [] }],
    options,
  );
  if (result.plugins.length > 0) return result;
  const { addSourceHint } = await import('../sources/source-hints.ts');
  return { ...result, diagnostics: result.diagnostics.map((diagnostic) => addSourceHint(diagnostic, diagnostic.file)) };
}

async function validateAndFixTree(
  tree: SourceTree,
  directory: string,
  findPolicy: PolicyFinder,
  options: DirectoryOptions,
): Promise<DirectoryResult> {
  const policy = await findPolicy(directory);
  const runValidation = async (current: SourceTree): Promise<DirectoryResult> => {
    const treeResult = { ...(await validateSourceTree(current, { ...options, directory })), fixed: [] };
    const { plugins, marketplaces, diagnostics } = mapResultPaths(treeResult, (file) => path.resolve(directory, file));
    const checked = plugins.filter((plugin) => !policy.isIgnored(plugin.path));
    // A plugin in a marketplace may have its own configuration file.
    const owners = new Map(checked.map((plugin) => [plugin.name, plugin.path]));
    const findings: Finding[] = [];
    for (const finding of diagnostics.filter(({ file }) => !policy.isIgnored(file))) {
      findings.push(...applyPolicy(finding, await findPolicy(owners.get(finding.plugin ?? '') ?? directory)));
    }
    return { plugins: checked, marketplaces, diagnostics: findings, fixed: [] };
  };
  let result = await runValidation(tree);
  for (let round = 0; options.fix && round < MAX_FIX_ROUNDS; round++) {
    const fixed = (await import('./fix.ts')).applyFixes(result.diagnostics);
    if (fixed.length === 0) break;
    result = { ...(await runValidation(createDiskTree(directory))), fixed: [...result.fixed, ...fixed] };
  }
  return result;
}

function mapResultPaths(
  { plugins, marketplaces, diagnostics, fixed }: DirectoryResult,
  mapPath: (file: string) => string,
): DirectoryResult {
  const mapItem = <Item extends { path: string }>(item: Item): Item => ({ ...item, path: mapPath(item.path) });
  const mapFinding = (finding: Finding): Finding => ({ ...finding, file: mapPath(finding.file) });
  return {
    plugins: plugins.map(mapItem),
    marketplaces: marketplaces.map(mapItem),
    diagnostics: diagnostics.map(mapFinding),
    fixed: fixed.map(mapFinding),
  };
}

/** Redacts possible credentials from the message, the hint and the arguments of `finding`. */
function redactFinding(finding: Finding): Finding {
  const [message, hint] = [redactLine(finding.message), redactLine(finding.hint)];
  const isRedacted = message !== finding.message || hint !== finding.hint;
  // The surrounding text may be what identifies a credential, so an argument is not judged by its own text alone.
  const redactArgument = (value: string): string =>
    message.includes(value) || hint.includes(value) ? value : isRedacted ? '***' : redactLine(value);
  const args = Object.entries(finding.args).map(([key, value]) => [
    key,
    typeof value === 'string' ? redactArgument(value) : typeof value === 'object' ? value.map(redactArgument) : value,
  ]);
  return { ...finding, message, hint, args: Object.fromEntries(args) as Finding['args'] };
}

function redactAndSortFindings(findings: Finding[]): Finding[] {
  return findings
    .map(redactFinding)
    .sort((a, b) => compareStrings(a.file, b.file) || a.line - b.line || a.column - b.column);
}

function mergeResults(results: DirectoryResult[], { strict }: ValidateOptions): ValidateResult {
  const cwd = process.cwd();
  const merged = mapResultPaths(
    {
      plugins: results.flatMap(({ plugins }) => plugins),
      marketplaces: results.flatMap(({ marketplaces }) => marketplaces),
      diagnostics: results.flatMap(({ diagnostics }) => diagnostics),
      fixed: results.flatMap(({ fixed }) => fixed),
    },
    (file) => path.relative(cwd, file).replaceAll(path.sep, '/') || '.',
  );
  // Entries that share a directory report the same diagnostics, and so do overlapping paths.
  const diagnostics = redactAndSortFindings(deduplicateDiagnostics(merged.diagnostics, ({ target }) => target));
  const ok = !diagnostics.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  return { ok, ...merged, diagnostics, fixed: redactAndSortFindings(merged.fixed) };
}
