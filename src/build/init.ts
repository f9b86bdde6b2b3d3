import fs from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../convert/configured-models.ts';
import { loadedUnported, rootNotShared } from '../diagnostics/codes/build.ts';
import { collectAsyncRefusal, hasErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { replaceFile } from '../files/replace-file.ts';
import type { SourceTree } from '../files/tree.ts';
import { HOSTS } from '../formats/registry.ts';
import { FORMATS, resolveTargets, type Targets } from '../ir/format.ts';
import { parseObject } from '../ir/json.ts';
import type { Format, JsonObject } from '../ir/types.ts';
import { formatJsonFile, setJsonValue } from '../syntax/edit-json.ts';
import { adoptManifests, findHandWrittenFiles, recordManifests } from './adopt.ts';
import { planBuild } from './build.ts';
import { loadConfig } from './config.ts';
import { isAutomaticMove, listDefaultMoves, planManifestEdits, reportMentions } from './default-moves.ts';
import { getMarketplaceFile } from './marketplaces.ts';
import { planGeneratedMarkers, planPackageEdits, planWorkflow, type FileEdit } from './project-files.ts';
import { isInstallable, readBuildSource, type BuildSource } from './source.ts';

export interface InitOptions {
  /** The default is every host that installs from a repository, and every host that has a hand-written manifest. */
  to?: Targets;
  /** Overrides format detection. */
  from?: Format;
  /** Also writes a GitHub Actions workflow that checks the build. */
  workflow?: boolean;
  /**
   * Moves the source's hooks and MCP servers out of the default files, so that more hosts can share its directory. By
   * default, the first run moves only a hooks file that would cause a copy and that nothing else reads.
   */
  moveDefaults?: boolean;
}

export interface InitResult {
  /** Whether the command would exit with 0. */
  ok: boolean;
  from?: Format;
  /** The names of the source's plugins. */
  plugins: string[];
  targets: Format[];
  /** Paths are relative to the directory. `adopted` are the hand-written manifests that the next build replaces. */
  files: { written: string[]; moved: { from: string; to: string }[]; adopted: string[] };
  /** The default files that `moveDefaults` would move. */
  movable: string[];
  diagnostics: Diagnostic[];
}

function listDefaultTargets(source: BuildSource): Format[] {
  const installsRepositories = (format: Format): boolean =>
    getMarketplaceFile(format) !== undefined || HOSTS[format].publishing?.loadPackager !== undefined;
  return FORMATS.filter((format) => installsRepositories(format) || findHandWrittenFiles(source, format).length > 0);
}

/** Keeps the other keys of an existing file, and its comments if it has any. */
function planConfigFile(tree: SourceTree, keys: JsonObject): FileEdit[] {
  const original = tree.isFile(CONFIG_FILE) ? tree.readText(CONFIG_FILE) : '';
  const existing = original === '' ? { version: 1 } : parseObject(original);
  const text = existing
    ? formatJsonFile({ ...existing, ...keys }, original)
    : Object.entries(keys).reduce((current, [key, value]) => setJsonValue(current, [key], value), original);
  const isUnchanged =
    text === original || JSON.stringify(parseObject(text) ?? text) === JSON.stringify(parseObject(original));
  return isUnchanged ? [] : [{ path: CONFIG_FILE, text }];
}

function writeEdits(directory: string, edits: readonly FileEdit[], result: InitResult): void {
  for (const edit of edits) {
    replaceFile(path.join(directory, edit.path), edit.text);
    result.files.written.push(edit.path);
  }
}

async function runInit(directory: string, options: InitOptions, result: InitResult): Promise<void> {
  const existing = await loadConfig(directory);
  const config = { ...existing, from: options.from ?? existing.from };
  const readDiagnostics: Diagnostic[] = [];
  const source = await readBuildSource(directory, config, readDiagnostics);
  if (!source) return void result.diagnostics.push(...readDiagnostics.filter(({ severity }) => severity === 'error'));
  const { format: from, tree, reads } = source;
  const requested =
    options.to === undefined ? (config.targets ?? listDefaultTargets(source)) : resolveTargets(options.to);
  const targets = requested.filter((format) => format !== from || !isInstallable(reads[0]));
  const plans = await planBuild(directory, source, targets);
  const adoptionDiagnostics: Diagnostic[] = [];
  // An invalid hand-written manifest is refused here, before any file is moved.
  const { overrides, manifests } = adoptManifests(
    source,
    plans.filter(({ to }) => targets.includes(to)),
    adoptionDiagnostics,
  );
  const moves = listDefaultMoves(source);
  const selectedMoves = moves.filter(
    (move) => options.moveDefaults ?? (config.targets === undefined && isAutomaticMove(move, source, targets)),
  );
  if (selectedMoves.length > 0) {
    result.diagnostics.push(...reportMentions(selectedMoves));
    writeEdits(directory, planManifestEdits(source, selectedMoves), result);
    for (const move of selectedMoves) fs.renameSync(path.join(directory, move.from), path.join(directory, move.to));
    result.files.moved = selectedMoves.map((move) => ({ from: move.from, to: move.to }));
    return runInit(directory, { ...options, moveDefaults: false }, result);
  }
  result.diagnostics.push(...adoptionDiagnostics);
  // The configuration is written first, so that the next build replaces no manifest whose fields it does not have.
  const edits = [
    ...planConfigFile(tree, { from, targets, ...(overrides && { overrides }) }),
    ...(await planPackageEdits(source, targets)),
    ...planGeneratedMarkers(source, plans),
    ...(options.workflow ? planWorkflow(tree) : []),
  ];
  writeEdits(directory, edits, result);
  result.diagnostics.push(...(await recordManifests(directory, manifests)));
  result.files.adopted = [...manifests.values()].flat().map((file) => file.path);
  const isAvoidable = ({ code }: Diagnostic): boolean => code === rootNotShared.code || code === loadedUnported.code;
  const movable = plans.some(({ diagnostics }) => diagnostics.some(isAvoidable)) ? moves.map((move) => move.from) : [];
  Object.assign(result, { from, plugins: reads.map(({ plugin }) => plugin.name), targets, movable });
}

/**
 * Prepares the repository in `directory` for `build`: writes plugport.config.json, with the fields of hand-written
 * manifests as overrides. Returns diagnostics for invalid input; throws only if a write fails.
 */
export async function init(directory = '.', options: InitOptions = {}): Promise<InitResult> {
  const result: InitResult = {
    ok: false,
    plugins: [],
    targets: [],
    files: { written: [], moved: [], adopted: [] },
    movable: [],
    diagnostics: [],
  };
  await collectAsyncRefusal(result.diagnostics, () => runInit(directory, options, result));
  return { ...result, ok: !hasErrors(result.diagnostics) };
}
