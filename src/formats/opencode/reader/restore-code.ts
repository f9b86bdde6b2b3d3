// Restores the OpenCode code that an earlier port wrapped for another host, so that wrappers never nest.
import { isDeepStrictEqual } from 'node:util';
import { computeDigest } from '../../../files/digest.ts';
import { joinPath } from '../../../files/paths.ts';
import { createMemoryTree } from '../../../files/tree.ts';
import { createFileLocation } from '../../../ir/constructors.ts';
import { decodeContent } from '../../../ir/plan.ts';
import { getRawText } from '../../../ir/segments.ts';
import type { Hook, Plugin, PluginFile, ToolRule } from '../../../ir/types.ts';
import { parseJson } from '../../../syntax/json.ts';
import { ReadCollector } from '../../readers/read-result.ts';
import { parseDescriptorValue } from './parse-descriptor-value.ts';
import { createOpenCodeContext } from './context.ts';
import * as layout from '../../code/ported-code.ts';

async function loadDescriptor({ content }: PluginFile, file: string): Promise<layout.CodeDescriptor> {
  const [z, { pluginPathSchema: innerPathSchema }] = await Promise.all([
    import('zod'),
    import('../../../ir/basics.ts'),
  ]);
  const entry = z.object({
    kind: z.enum(['tool', 'module']),
    path: innerPathSchema,
    name: z.string().min(1),
    options: z.json().optional(),
  });
  const schema = z.object({
    version: z.literal(layout.CODE_VERSION, 'it is of another version of plugport'),
    entries: z.array(entry),
    server: z.string().optional(),
    omitted: z.array(z.string()),
    generated: z.record(z.string(), z.string()),
  });
  return parseDescriptorValue(schema, parseJson(decodeContent(content), file).value, createFileLocation(file));
}

/** An edited module is what the host ran, so it replaces its source. JavaScript is also valid TypeScript. */
function revertTranspiledModule({ content }: PluginFile): PluginFile['content'] {
  const text = decodeContent(content);
  const source = (text.startsWith(layout.PRELUDE_START) ? text.replace(/.*\n/, '') : text).replace(
    /(?<=\b(?:from |import[ (]))"(\.[^"\n]*\.\w+)"/g,
    (_match, path: string) => {
      if (path.endsWith(layout.SDK_FILE)) return '"@opencode-ai/plugin"';
      return JSON.stringify(path.endsWith(layout.ZOD_FILE) ? 'zod' : path.replace(/(?<=\.\w+)\.mjs$/, ''));
    },
  );
  return { bytes: Buffer.from(source), mode: content.mode };
}

/** Must be called after the shim is removed. */
export async function restoreCode(plugin: Plugin): Promise<Plugin> {
  const files = new Map(plugin.files.map((file) => [file.path, file]));
  const descriptorFile = files.get(layout.CODE_DESCRIPTOR);
  if (!descriptorFile) return plugin;
  const { root } = plugin;
  const { entries, server, generated } = await loadDescriptor(descriptorFile, joinPath(root, layout.CODE_DESCRIPTOR));
  for (const [path, file] of files) {
    const transpiled = files.get(layout.getTranspiledPath(path));
    const isEdited =
      transpiled &&
      Object.hasOwn(generated, transpiled.path) &&
      generated[transpiled.path] !== computeDigest(decodeContent(transpiled.content).replaceAll('\r\n', '\n'));
    if (isEdited && /\.m?[jt]sx?$/.test(path))
      files.set(path, { ...file, content: revertTranspiledModule(transpiled) });
  }
  for (const path of [layout.CODE_DESCRIPTOR, ...Object.keys(generated)]) files.delete(path);

  const hooks = plugin.hooks.filter(
    ({ handler }) => !(handler.type === 'shell' && getRawText(handler.command).startsWith(layout.ADDED_GUARD_START)),
  );
  const restored = await rereadCode({ ...plugin, hooks, files: [...files.values()] }, entries);
  const restoreToolRule = (rule: ToolRule): ToolRule[] => {
    const { tool } = rule;
    if (tool.type !== 'mcp' || tool.server !== server) return [rule];
    return restored.tools
      .filter(({ name }) => (tool.tool ?? name) === name)
      .map(({ name }) => ({ tool: { type: 'other', format: 'opencode', name } }));
  };
  return {
    ...restored,
    agents: plugin.agents.map((agent) => layout.mapToolRules(agent, restoreToolRule)),
    mcpServers: plugin.mcpServers.filter(({ name }) => name !== server),
  };
}

/** Reads the plugin's tools, modules and module hooks from its files again, because they may have been edited. */
export async function rereadCode(plugin: Plugin, entries: readonly layout.CodeFile[]): Promise<Plugin> {
  if (entries.length === 0) return plugin;
  const { name: pluginName, root, files } = plugin;
  const collector = new ReadCollector(
    createMemoryTree(
      pluginName,
      files.map((file) => ({ ...file, path: joinPath(root, file.path) })),
    ),
  );
  const present = entries.flatMap(({ kind, path, name, options }) => {
    const file = joinPath(root, path);
    const extras =
      options === undefined
        ? []
        : [{ format: 'opencode' as const, key: 'options', value: options, place: createFileLocation(file) }];
    return collector.tree.isFile(file) ? { kind, file, name, extras } : [];
  });
  const restored: Plugin = { ...plugin, tools: [], modules: [], hooks: [] };
  const { readCode } = await import('./code/read-code.ts');
  readCode(present, createOpenCodeContext({ kind: 'package', directory: root }, restored, collector));
  // The module determines which hooks exist. The host's hooks file may have changed a hook's registration.
  const findRegisteredHook = (hook: Hook): Hook =>
    plugin.hooks.find(({ handler }) => isDeepStrictEqual(handler, hook.handler)) ?? hook;
  return {
    ...restored,
    hooks: [
      ...plugin.hooks.filter(({ handler }) => handler.type !== 'module'),
      ...restored.hooks.map(findRegisteredHook),
    ],
  };
}
