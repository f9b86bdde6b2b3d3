// Loads the plugins that were converted into an OpenCode configuration directory.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { readLocalRecord } from '../../files/local-record.ts';
import { getPluginDirectoryName } from '../../files/safe-names.ts';
import { readTextFile } from '../../files/text-files.ts';
import type { MarkdownKind } from '../../formats/dialect.ts';
import { BRIDGE_DIRECTORY } from '../../formats/opencode/detect.ts';
import { parseSourcePrompt } from '../../formats/opencode/source-prompt.ts';
import { getStateDirectory } from '../../formats/opencode/state-directory.ts';
import { parseLineFields } from '../../syntax/frontmatter/line-parser.ts';
import {
  DESCRIPTOR_NAME,
  DESCRIPTOR_VERSION,
  getNativeSyntax,
  restorePlugin,
  ROOT_NAME,
  type Descriptor,
  type StoredFile,
} from '../../formats/opencode/descriptor.ts';
import { opencode } from '../../formats/opencode/dialect.ts';
import { parseTable } from '../../formats/opencode/table-frontmatter.ts';
import { parsePrompt } from '../../syntax/parse-prompt.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import type { Format, Instruction, JsonObject, Prompt } from '../../ir/types.ts';
import type { ProjectLocation } from './bridge.ts';
import type { LoadResult, MountedPlugin, NativeFile } from './catalog.ts';
import { parsePlaceholders } from '../../syntax/placeholders.ts';

const FRONTMATTER = /^---[ \t]*\n([^]*?)^---[ \t]*(?:\n|$)/m;

/** Parses without a YAML library, which would dominate the bundle size. The required fields are plain text. */
function splitNativeFile(file: string, { table }: StoredFile): { fields: JsonObject; body: string; isTable?: boolean } {
  const text = readTextFile(file).replaceAll('\r\n', '\n');
  const parsed = table && parseTable(text);
  if (parsed) return { ...parsed, isTable: true };
  const [block = '', frontmatter = ''] = (text.startsWith('---') && FRONTMATTER.exec(text)) || [];
  const fields = [...parseLineFields(frontmatter, createFileLocation(file))].map(([key, { value }]) => {
    const escaped = typeof value === 'string' && value.includes('\\') && frontmatter.includes(`${key}: "${value}"`);
    return [key, escaped ? unescapeString(value) : value];
  });
  return { fields: Object.fromEntries(fields), body: text.slice(block.length) };
}

function unescapeString(text: string): string {
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    // YAML has escapes that JSON does not. The value is only a description, so raw text is acceptable.
    return text;
  }
}

function readPrompt(file: string, stored: StoredFile, kind: MarkdownKind, sourceFormat: Format): Prompt {
  if (stored.source) return parseSourcePrompt(readTextFile(file), kind, sourceFormat);
  if (!stored.native || kind === 'output-style') return parsePlaceholders(readTextFile(file));
  return parsePrompt(splitNativeFile(file, stored).body, {
    dialect: opencode,
    syntax: getNativeSyntax(kind, sourceFormat),
  });
}

/** Applies frontmatter fields to a command, because the bridge executes it instead of OpenCode. */
function applyFrontmatter(
  component: Partial<Instruction>,
  { description, model, subtask, subagent = subtask }: JsonObject,
): void {
  if (typeof description === 'string') component.description = description;
  if (typeof model === 'string') component.model = { format: 'opencode', name: model };
  if (subagent !== undefined) component.fork = subagent === true || subagent === 'true';
}

/** Only a converted project has a fixed directory. A plugin uses the host's start directory, as in Claude Code. */
function getProjectDirectory(configDirectory: string, { fromProject }: Descriptor): string | undefined {
  return fromProject && basename(configDirectory) === '.opencode' && dirname(configDirectory) !== homedir()
    ? dirname(configDirectory)
    : undefined;
}

export function readDescriptor(configDirectory: string, name: string): Descriptor {
  const descriptor = JSON.parse(
    readTextFile(join(configDirectory, BRIDGE_DIRECTORY, name, DESCRIPTOR_NAME)),
  ) as Descriptor;
  if (descriptor.version !== DESCRIPTOR_VERSION) throw new Error('another release of plugport wrote it');
  return descriptor;
}

export function mountStoredPlugin(configDirectory: string, name: string, descriptor: Descriptor): MountedPlugin {
  const kinds = new Map<string, MarkdownKind>();
  const { plugin, stored } = restorePlugin(descriptor, DESCRIPTOR_NAME, ({ file }, kind) => {
    kinds.set(file, kind);
    return existsSync(join(configDirectory, file)) ? { prompt: [] } : undefined;
  });
  const natives = new Map<object, NativeFile>();
  for (const [component, storedFile] of stored) {
    const [file, kind = 'command'] = [join(configDirectory, storedFile.file), kinds.get(storedFile.file)];
    // Read lazily on each access: most prompts are never used, and OpenCode 2 allows edits while it runs.
    let prompt: Prompt = [];
    const get = (): Prompt =>
      existsSync(file) ? (prompt = readPrompt(file, storedFile, kind, plugin.format)) : prompt;
    Object.defineProperty(component, 'prompt', { get });
    if (!storedFile.native) continue;
    const { fields = {}, isTable = false } =
      kind === 'agent' && !storedFile.table ? {} : splitNativeFile(file, storedFile);
    if (kind !== 'agent')
      applyFrontmatter(component, kind === 'skill' ? { description: fields.description ?? null } : fields);
    natives.set(component, {
      table: isTable ? fields : undefined,
      agent: kind === 'command' && typeof fields.agent === 'string' ? fields.agent : undefined,
      skillDir: storedFile.assetsBeside && dirname(file),
    });
  }
  const root = descriptor.inPlace
    ? configDirectory
    : join(configDirectory, descriptor.root ?? join(BRIDGE_DIRECTORY, name, ROOT_NAME));
  const dataName = readLocalRecord(configDirectory, name)?.data;
  const data = dataName && getStateDirectory('data', basename(dataName));
  return {
    plugin,
    root,
    data,
    project: getProjectDirectory(configDirectory, descriptor),
    fromProject: descriptor.fromProject,
    natives,
  };
}

/** True if a directory nearer to OpenCode's start directory has the same plugin, whose hooks must fire once. */
function isShadowed(configDirectory: string, name: string, { directory, worktree }: ProjectLocation): boolean {
  const innerDirectory = join(directory, '.opencode');
  if (innerDirectory === configDirectory) return false;
  if (existsSync(join(innerDirectory, BRIDGE_DIRECTORY, name, DESCRIPTOR_NAME))) return true;
  const parentDirectory = dirname(directory);
  return (
    directory !== worktree &&
    parentDirectory !== directory &&
    isShadowed(configDirectory, name, { directory: parentDirectory, worktree })
  );
}

/** False only for a descriptor whose text is complete and has no guard event and no tool limit. */
function mayDeclareRestrictions(descriptorFile: string): boolean {
  try {
    const text = readTextFile(descriptorFile).trimEnd();
    const isTruncated = text.split('{').length > text.split('}').length || !text.includes('}');
    return isTruncated || /"(?:PreToolUse|PermissionRequest|only|denied|ask|invocation)"/.test(text);
  } catch {
    return true;
  }
}

/** Throws for a name that is not stored, since the user relies on that plugin and its guards. */
function selectStoredNames(storedNames: string[], selection: unknown): string[] {
  if (selection === undefined) return storedNames;
  return [...new Set([selection].flat())].map((name) => {
    const directoryName = typeof name === 'string' ? getPluginDirectoryName(name) : '';
    if (storedNames.includes(directoryName)) return directoryName;
    throw new Error(
      `the option \`plugins\` in opencode.json names ${JSON.stringify(name)}, which the package does not have`,
    );
  });
}

/** An unreadable plugin does not block the others. Ejected plugins are skipped: each has its own plugin file. */
export function loadStoredPlugins(configDirectory: string, location?: ProjectLocation): Required<LoadResult> {
  const mounted: MountedPlugin[] = [];
  const warnings: string[] = [];
  const guardErrors: string[] = [];
  // The directory is removed with the last plugin, which OpenCode 2 notices while it runs.
  const storedNames = existsSync(join(configDirectory, BRIDGE_DIRECTORY))
    ? readdirSync(join(configDirectory, BRIDGE_DIRECTORY)).sort()
    : [];
  const names = selectStoredNames(storedNames, location?.options?.plugins);
  for (const name of names) {
    const file = join(configDirectory, BRIDGE_DIRECTORY, name, DESCRIPTOR_NAME);
    try {
      const descriptor =
        existsSync(file) && !(location && isShadowed(configDirectory, name, location))
          ? readDescriptor(configDirectory, name)
          : undefined;
      if (descriptor && !descriptor.ejected) mounted.push(mountStoredPlugin(configDirectory, name, descriptor));
    } catch (error) {
      const cause = `${file} cannot be read: ${getErrorMessage(error)}. Repair the file, or convert the plugin again.`;
      if (mayDeclareRestrictions(file))
        guardErrors.push(
          `All tool calls are refused, because the guards and tool limits of ${name} are not loaded. ${cause}`,
        );
      else warnings.push(`The hooks and limits of ${name} are off, since ${cause}`);
    }
  }
  for (const { plugin } of mounted) {
    const missing = plugin.dependencies.filter(({ name }) => !names.includes(getPluginDirectoryName(name)));
    if (missing.length > 0)
      warnings.push(
        `${plugin.name} needs ${missing.map(({ name }) => name).join(', ')}, which is not in ${configDirectory}.`,
      );
  }
  return { mounted, warnings, guardErrors };
}
