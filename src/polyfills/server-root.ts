// Writes a server's paths as `./path` with the plugin root as `cwd`, on a host without a variable for that root.
import type { Dialect } from '../formats/dialect.ts';
import { createLiteral } from '../ir/segments.ts';
import type { McpServer, Template } from '../ir/types.ts';
import { parseShellTemplate } from '../syntax/parse-prompt.ts';

/** Returns `./path`, or undefined unless the template is a literal path inside the plugin. */
export function applyServerRoot([root, subpath, ...remaining]: Template): string | undefined {
  if (root?.type !== 'variable' || root.name !== 'pluginRoot' || remaining.length > 0) return undefined;
  if (!subpath) return '.';
  return subpath.type === 'text' && subpath.text.startsWith('/') ? `.${subpath.text}` : undefined;
}

/** Restores the root variable, in place, from `./` and from the host's shell expression for the root of `plugin`. */
export function revertServerRoot({ transport }: McpServer, dialect: Dialect, plugin: string): void {
  if (dialect.syntax.mcp.variables || transport.type !== 'stdio') return;
  const [root, ...subpath] = transport.cwd ?? [];
  const restoreRoot = (value: Template): Template =>
    value.flatMap((segment, index): Template => {
      if (segment.type !== 'text') return [segment];
      if (root?.type === 'variable' && subpath.length === 0 && index === 0) {
        if (segment.text === '.' && value.length === 1) return [root];
        if (segment.text.startsWith('./')) return [root, ...createLiteral(segment.text.slice(1))];
      }
      return dialect.shellRoot ? parseShellTemplate(segment.text, dialect, plugin) : [segment];
    });
  transport.command = restoreRoot(transport.command);
  transport.args = transport.args.map(restoreRoot);
}
