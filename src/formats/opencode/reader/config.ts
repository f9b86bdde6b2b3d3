// Reads opencode.json(c), in the schemas of OpenCode 1 and 2.
import { isPrivatePath } from '../../../files/disk.ts';
import { enforceLimit } from '../../../files/limits.ts';
import { getBaseName, joinPath, getParentPath, resolveTreePath } from '../../../files/paths.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { entrySkipped } from '../../../diagnostics/codes/files.ts';
import { ignoredFileOmitted } from '../../../diagnostics/codes/port-files.ts';
import { fileValueKept } from '../../../diagnostics/codes/opencode-sources.ts';
import { fieldType, pathMissing, pathOutside } from '../../../diagnostics/codes/reading.ts';
import { toUpperSnakeCase } from '../../../ir/options.ts';
import { appendText } from '../../../ir/segments.ts';
import type { SourceLocation, Template } from '../../../ir/types.ts';
import { isGitIgnored } from '../../readers/collect-files.ts';
import { createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import { isPersonalFile } from '../../readers/project/copyable-files.ts';
import type { OpenCodeContext } from './context.ts';
import { CONFIG_FILES } from '../detect.ts';

/** Lists that are concatenated across files. Any other list replaces that of the lower-precedence file. */
const ADDITIVE = new Set(['plugin', 'plugins', 'instructions', 'permissions', 'skills']);

export function mergeData(base: DataNode | undefined, override: DataNode, key = ''): DataNode {
  if (base?.items && override.items && ADDITIVE.has(key)) {
    const items = [...base.items, ...override.items];
    return { ...override, items, value: items.map((item) => item.value) };
  }
  if (!base?.members || !override.members) return override;
  const members = new Map(base.members);
  for (const [name, member] of override.members) members.set(name, mergeData(members.get(name), member, name));
  return { ...override, ...createObjectNode(members, override.place) };
}

/** Merges the root's configuration files. They are never copied, because they may contain API keys. */
export function loadConfig({ tree, kind, directory, collector, excluded }: OpenCodeContext): DataNode {
  const directories = kind === 'project' ? ['', directory] : [directory];
  const files = directories.flatMap((parent) => CONFIG_FILES.map((file) => joinPath(parent, file)));
  let config = createObjectNode(new Map(), createFileLocation(directory || '.'));
  for (const file of files) {
    excluded.add(file);
    const entry = tree.listEntries(getParentPath(file)).find(({ name }) => name === getBaseName(file));
    if (entry?.kind === 'skipped') collector.diagnostics.push(entrySkipped(createFileLocation(file), entry));
    if (entry?.kind !== 'file') continue;
    const data = collector.tryRead(() => tree.readText(file).trim())
      ? collector.readJson(file, { relaxed: true })
      : undefined;
    if (data?.members) config = mergeData(config, data);
    else if (data) collector.refuse(fieldType(data.place, { field: file, expected: 'an object' }));
  }
  return config;
}

/** Splits `text` into literal strings and `{env:}` or `{file:}` substitutions. */
function* splitSubstitutions(text: string): Generator<string | { kind: string; name: string; spelling: string }> {
  let offset = 0;
  for (const { 0: rawText, 1: kind = '', 2: name = '', index } of text.matchAll(/\{(env|file):([^{}]+)\}/g)) {
    yield text.slice(offset, index);
    yield { kind, name, spelling: rawText };
    offset = index + rawText.length;
  }
  yield text.slice(offset);
}

/** Parses a server setting. `{file:}` usually refers to a secret, so the file is never read. */
export function parseServerTemplate(text: string, place: SourceLocation, context: OpenCodeContext): Template {
  const { plugin, excluded, diagnostics } = context;
  const template: Template = [];
  for (const piece of splitSubstitutions(text)) {
    if (typeof piece === 'string') appendText(template, piece);
    else if (piece.kind === 'env') template.push({ type: 'env', name: piece.name, spelling: piece.spelling });
    else {
      const { name, spelling: rawText } = piece;
      const key = `file_${toUpperSnakeCase(name).toLowerCase()}`.replace(/_+/g, '_');
      const description = `The content of ${name}`;
      if (!plugin.options.some((option) => option.key === key)) {
        const located = { place, places: {}, extras: [] };
        enforceLimit('definitions', plugin.options.length + 1, place);
        plugin.options.push({ key, type: 'string', title: name, description, sensitive: true, ...located });
      }
      excluded.add(resolveTreePath(getParentPath(place.file), name) ?? name);
      diagnostics.push(fileValueKept(place, { rawText, option: key }));
      template.push({ type: 'option', key, spelling: rawText });
    }
  }
  return template;
}

/** Replaces each `{file:}` in the text of a command or agent with the file's content. */
export function inlineFileReferences(
  text: string,
  place: SourceLocation,
  { tree, collector, definitions }: OpenCodeContext,
): string {
  let included = 0;
  const pieces = [...splitSubstitutions(text)].map((piece) => {
    if (typeof piece === 'string') return piece;
    if (piece.kind === 'env') return piece.spelling;
    const file = resolveTreePath(
      getParentPath(place.file),
      piece.name.replace(/^~\/(?=\.config\/opencode\/)/, '../../'),
    );
    const isCopyable = file !== undefined && !isPrivatePath(file) && !isPersonalFile(file);
    if (isCopyable && tree.isFile(file) && isGitIgnored(tree, '', file)) {
      collector.refuse({ ...ignoredFileOmitted(createFileLocation(file)), severity: 'error' });
      return '';
    }
    if (isCopyable && tree.isFile(file)) {
      definitions.add(file);
      enforceLimit('parsedBytes', (included += tree.getContent(file).bytes.length), place);
      return tree.readText(file).replace(/\r\n?/g, '\n').trim();
    }
    collector.refuse((isCopyable && !tree.getKind(file) ? pathMissing : pathOutside)(place, { path: piece.name }));
    return '';
  });
  return pieces.join('');
}
