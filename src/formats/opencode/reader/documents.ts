// Finds and parses the Markdown files of commands, agents and skills.
import { getBaseName, joinPath, getParentPath, getRelativePath } from '../../../files/paths.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { tableHeader } from '../../../diagnostics/codes/opencode-sources.ts';
import { componentDuplicate, componentNotLoaded } from '../../../diagnostics/codes/reading.ts';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { createDataNode, createObjectNode, type DataNode } from '../../../syntax/data-node.ts';
import { readMarkdown, type MarkdownFile } from '../../../syntax/frontmatter/markdown.ts';
import { SKILL_FILE } from '../../readers/plugin/markdown-files.ts';
import type { OpenCodeContext } from './context.ts';
import { getComponentDirectories } from '../detect.ts';
import { PERMISSION_FIELDS } from '../permission-rules.ts';
import { parseTable } from '../table-frontmatter.ts';

export interface Document extends Omit<MarkdownFile, 'hasFrontmatter'> {
  /** The name in OpenCode, with slashes as separators. */
  name: string;
  /** The path-derived name. Set only if `name` comes from the frontmatter. */
  pathName?: string;
  /** Absent for a definition in a configuration file. */
  file?: string;
}

function toYamlFlowEntries(cell: string): string {
  return cell
    .replace(/^`(.*)`$/s, '$1')
    .replace(/^\{(.*)\}$/s, '$1')
    .replaceAll('\n', ', ')
    .replaceAll('\u00a0', ' ')
    .replace(/:(?=(?:true|false|allow|ask|deny)\s*(?:[,}]|$))/g, ': ');
}

/** Parses a Markdown file whose frontmatter is YAML or a table. */
export function readYamlOrTableMarkdown(text: string, file: string, diagnostics: Diagnostic[]): MarkdownFile {
  const table = parseTable(text);
  if (!table) return readMarkdown(text, file, diagnostics);
  diagnostics.push(tableHeader(createFileLocation(file)));
  const members = [...table.cells].map(([key, { text: rawText, line, column }]): [string, DataNode] => {
    const place = { file, line, column };
    const value = table.fields[key];
    // Authors write a map as `bash: false, edit: false`, with or without braces or backticks.
    const pairs = PERMISSION_FIELDS.includes(key) && typeof value === 'string' && value.includes(':') ? value : '';
    const map = pairs && readMarkdown(`---\nmap: {${toYamlFlowEntries(pairs)}}\n---\n`, file, []);
    return [key, { ...createDataNode(map ? map.frontmatter.members?.get('map')?.value : value, place), rawText }];
  });
  const bodyLocation = { file, line: table.bodyLine, column: 1 };
  return {
    frontmatter: createObjectNode(new Map(members), createFileLocation(file)),
    hasFrontmatter: true,
    body: table.body,
    bodyLocation,
  };
}

function listFiles(directory: string, { tree, excluded }: OpenCodeContext): string[] {
  return tree.walkFiles(directory, { include: (path, { name }) => name !== 'node_modules' && !excluded.has(path) });
}

/** A later document replaces an earlier one with the same name. */
function readDocuments(
  kind: string,
  namedFiles: [name: string, file: string][],
  context: OpenCodeContext,
): Map<string, Document> {
  const { tree, collector, diagnostics, definitions, used } = context;
  const documents = new Map<string, Document>();
  for (const [name, file] of namedFiles) {
    const parsed = collector.tryRead(() => readYamlOrTableMarkdown(tree.readText(file), file, diagnostics));
    if (!parsed) continue;
    const earlier = documents.get(name)?.file;
    if (earlier) diagnostics.push(componentDuplicate(createFileLocation(earlier), { kind, name, otherFile: file }));
    documents.set(name, { ...parsed, name, file });
    definitions.add(file);
    used.add(getBaseName(file) === SKILL_FILE ? getParentPath(file) : file);
  }
  return documents;
}

export function readMarkdownDocuments(
  kind: 'command' | 'agent' | 'mode',
  context: OpenCodeContext,
): Map<string, Document> {
  const namedFiles = getComponentDirectories(context.directory, kind).flatMap((directory) =>
    listFiles(directory, context)
      .filter((file) => /[^/]\.md$/.test(file))
      .map((file): [string, string] => [getRelativePath(directory, file).slice(0, -'.md'.length), file]),
  );
  return readDocuments(kind, namedFiles, context);
}

/** `extraDirectories` come from the configuration. A skill is named after its directory, as in OpenCode 2. */
export function readSkillDocuments(extraDirectories: readonly string[], context: OpenCodeContext): Document[] {
  const { tree, diagnostics, dialect } = context;
  const namedFiles = [
    ...new Set([...getComponentDirectories(context.directory, 'skill'), ...extraDirectories]),
  ].flatMap((directory) =>
    listFiles(directory, context).flatMap((file): [string, string][] => {
      const name = getBaseName(file);
      if (name === SKILL_FILE) return [[getBaseName(getParentPath(file)) || context.plugin.name, file]];
      if (name.toUpperCase() === SKILL_FILE.toUpperCase()) {
        const details = {
          host: dialect.title,
          reason: 'the name is not in capitals',
          fix: `Rename it to ${SKILL_FILE}.`,
        };
        diagnostics.push(componentNotLoaded(createFileLocation(file), details));
        return [];
      }
      // OpenCode 2 also loads a single-file skill, and offers it to the model if it has a description.
      const isFlat =
        getParentPath(file) === directory && /.\.md$/.test(name) && !tree.isFile(joinPath(directory, SKILL_FILE));
      return isFlat && /\s*---\s[^]*?^description:/my.test(tree.readText(file))
        ? [[name.slice(0, -'.md'.length), file]]
        : [];
    }),
  );
  return [
    ...readDocuments('skill', [...new Map(namedFiles.map((pair) => [pair[1], pair])).values()], context).values(),
  ];
}
