import { isUnder, joinPath, getRelativePath } from '../../../files/paths.ts';
import type { SourceTree } from '../../../files/tree.ts';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import type { Content, Plugin } from '../../../ir/types.ts';
import type { Dialect } from '../../dialect.ts';
import type { ReadCollector } from '../../readers/read-result.ts';
import type { OpenCodeRoot } from '../detect.ts';
import { opencode } from '../dialect.ts';

/** The plugin directory for files from outside the configuration directory. */
const EXTERNAL_FILES_DIRECTORY = 'project';

/** State shared by the readers of one configuration, which mutate `plugin`. Paths are relative to the tree. */
export interface OpenCodeContext extends OpenCodeRoot {
  tree: SourceTree;
  dialect: Dialect;
  plugin: Plugin;
  collector: ReadCollector;
  diagnostics: Diagnostic[];
  /** Files whose content is represented in the IR. */
  definitions: Set<string>;
  /** Files and directories that a component uses, anywhere in the tree. */
  used: Set<string>;
  /** Files and directories that must not be copied: secrets, and the output of earlier ports. */
  excluded: Set<string>;
  /** Source files whose import specifiers were rewritten to the paths inside the plugin. */
  rewritten: Map<string, Content>;
}

export function createOpenCodeContext(root: OpenCodeRoot, plugin: Plugin, collector: ReadCollector): OpenCodeContext {
  const paths = { definitions: new Set<string>(), used: new Set<string>(), excluded: new Set<string>() };
  const { tree, diagnostics } = collector;
  return { ...root, ...paths, tree, dialect: opencode, plugin, collector, diagnostics, rewritten: new Map() };
}

/** Converts a tree path to a path inside the plugin. */
export function toPluginPath(file: string, { directory }: OpenCodeRoot): string {
  if (isUnder(directory, file)) return getRelativePath(directory, file);
  // Node resolves packages only in an ancestor directory of the importing file.
  return isUnder('node_modules', file) ? file : joinPath(EXTERNAL_FILES_DIRECTORY, file);
}
