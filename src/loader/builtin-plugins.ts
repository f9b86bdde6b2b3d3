import { createMemoryTree } from '../files/tree.ts';
import type { SourceReadResult } from '../formats/readers/read-result.ts';
import { DEFAULT_DIALECT } from '../formats/registry.ts';
import { createJsonFile, createTextFile } from '../ir/plan.ts';
import type { JsonObject } from '../ir/types.ts';
import { readTree } from '../sources/read-tree.ts';

/** A plugin that an agent defines in its own code. Its components use Claude Code's format. */
export interface BuiltinPlugin {
  name: string;
  description?: string;
  version?: string;
  /** Called on each load. If it returns `false`, the plugin is neither loaded nor listed. */
  isAvailable?: () => boolean | Promise<boolean>;
  /** Defaults to `true`. The user's setting takes precedence. */
  defaultEnabled?: boolean;
  /** The value of `${CLAUDE_PLUGIN_ROOT}`. Defaults to the project directory. */
  root?: string;
  /** Markdown, with optional frontmatter, keyed by component name. */
  commands?: Record<string, string>;
  skills?: Record<string, string>;
  agents?: Record<string, string>;
  outputStyles?: Record<string, string>;
  /** Matcher groups, keyed by event name. */
  hooks?: JsonObject;
  mcpServers?: JsonObject;
  lspServers?: JsonObject;
  userConfig?: JsonObject;
  settings?: JsonObject;
  dependencies?: string[];
}

/** Reads `builtin` through an in-memory file tree, so that it has the same semantics as a plugin on disk. */
export async function readBuiltinPlugin(builtin: BuiltinPlugin): Promise<SourceReadResult> {
  const {
    commands = {},
    skills = {},
    agents = {},
    outputStyles = {},
    isAvailable: _available,
    root: _root,
    ...manifest
  } = builtin;
  const createMarkdownFiles = (
    texts: Record<string, string>,
    getPath: (name: string) => string,
  ): ReturnType<typeof createTextFile>[] =>
    Object.entries(texts).map(([name, text]) => createTextFile(getPath(name), text));
  const tree = createMemoryTree(builtin.name, [
    createJsonFile(DEFAULT_DIALECT.layout.manifest, manifest),
    ...createMarkdownFiles(commands, (name) => `commands/${name}.md`),
    ...createMarkdownFiles(skills, (name) => `skills/${name}/SKILL.md`),
    ...createMarkdownFiles(agents, (name) => `agents/${name}.md`),
    ...createMarkdownFiles(outputStyles, (name) => `output-styles/${name}.md`),
  ]);
  const readResult = await readTree(tree, { from: DEFAULT_DIALECT.format });
  // Built-in skills have no directory to report to the model.
  for (const skill of readResult.plugins.flatMap(({ plugin }) => plugin.skills)) delete skill.path;
  return readResult;
}
