import { fieldMissing, fieldType } from '../../diagnostics/codes/reading.ts';
import { fieldIgnored, fieldRejected } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { joinPath } from '../../files/paths.ts';
import type { HostSchemas, SchemaIssue } from '../../formats/schema.ts';
import { findClosestNode, type DataNode } from '../../syntax/data-node.ts';
import { isMarkdown, listSourceFiles, type LintContext } from '../lint-context.ts';

function reportIssue(issue: SchemaIssue, root: DataNode, noun: string, host: string): Diagnostic[] {
  const { code, path, message, params } = issue;
  const [node, parent] = [findClosestNode(root, path), findClosestNode(root, path.slice(0, -1))];
  const { value, place, keyLocation = place, members } = node;
  const [field = noun, parentKey] = path.filter((key) => typeof key === 'string').reverse();
  if (params?.isMissing || ('discriminator' in issue && (node === parent || (value ?? '') === ''))) {
    return [fieldMissing(parent.place, { field, owner: parentKey ? `\`${parentKey}\`` : `The ${noun}` })];
  }
  if (params?.isIgnored) return [fieldIgnored(keyLocation, { field, host, alternative: message })];
  if (code === 'unrecognized_keys') {
    const known = message.split(',');
    return issue.keys.map((key) => fieldRejected(members?.get(key)?.keyLocation ?? place, { field: key, host, known }));
  }
  return [fieldType(code === 'invalid_key' ? keyLocation : place, { field, expected: message })];
}

/** Validates the object `root` against `schema`, in source order. Messages refer to `root` as `noun`. */
export function applySchema(schema: HostSchemas['server'], root: DataNode, noun: string, host: string): Diagnostic[] {
  const issues: SchemaIssue[] = schema?.safeParse(root.value).error?.issues ?? [];
  return issues
    .flatMap((issue) => reportIssue(issue, root, noun, host).map((item) => ({ ...item, ...issue.overrides })))
    .sort((a, b) => a.line - b.line || a.column - b.column);
}

/** Validates the raw files of a plugin against the host's schemas. */
export function* checkSchemas(context: LintContext): Generator<Diagnostic> {
  const { plugin, dialect, host, checks, rawFiles, prompts, hooks } = context;
  const check = (name: keyof HostSchemas, noun: string, root: DataNode | undefined): Diagnostic[] =>
    root?.members ? applySchema(checks.schemas[name], root, noun, host) : [];

  for (const { kind, part } of prompts) {
    const { place } = part;
    yield* check(kind, kind, isMarkdown(place.file) ? rawFiles.getFile(place.file) : rawFiles.getObjectAt(place));
  }
  for (const { place } of hooks) yield* check('handler', 'handler', rawFiles.getObjectAt(place));
  for (const { place } of plugin.mcpServers) yield* check('server', 'server', rawFiles.getObjectAt(place));

  const { layout } = dialect;
  if (!layout || plugin.layout !== 'plugin') return;
  const resolvePaths = (paths: readonly string[] = []): string[] => paths.map((path) => joinPath(plugin.root, path));
  const manifest = plugin.manifest.place.file;
  if (resolvePaths([layout.manifest, ...layout.otherManifests]).includes(manifest)) {
    yield* check('manifest', 'manifest', rawFiles.getFile(manifest));
  }
  const isReplaced = layout.locations.hooks?.custom === 'replaces' && 'hooks' in plugin.manifest.places;
  const hookFiles = new Set([
    ...resolvePaths(isReplaced ? [] : layout.locations.hooks?.defaults),
    ...listSourceFiles(plugin.hooks),
  ]);
  const isUnwrapped = (file: string): boolean =>
    context.diagnostics.some((diagnostic) => diagnostic.file === file && diagnostic.code === 'hooks-wrapper');
  for (const file of hookFiles) {
    const isInline = file === manifest || file === context.entry?.place.file;
    if (!isInline && !isUnwrapped(file)) yield* check('hooksFile', 'hooks file', rawFiles.getFile(file));
  }
  for (const file of resolvePaths(layout.locations.mcpServers?.defaults)) {
    yield* check('mcpFile', 'MCP file', rawFiles.getFile(file));
  }
}
