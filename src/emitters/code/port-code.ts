// Makes OpenCode's custom tools and plugin modules run on a host that has only MCP servers and process hooks.
import { computeDigest } from '../../files/digest.ts';
import { createMemoryTree } from '../../files/tree.ts';
import { getHookMapping } from '../../formats/code/hook-keys.ts';
import type { Dialect } from '../../formats/dialect.ts';
import * as layout from '../../formats/code/ported-code.ts';
import { formatToolName } from '../../formats/tool-names.ts';
import { codeDiffers, codeNeedsHost } from '../../diagnostics/codes/opencode-sources.ts';
import { pathMissing } from '../../diagnostics/codes/reading.ts';
import { Refusal } from '../../diagnostics/diagnostic.ts';
import { createJsonFile, createTextFile } from '../../ir/plan.ts';
import { createLiteral } from '../../ir/segments.ts';
import type { CodeUnit, Hook, McpServer, Plugin, Tool, ToolRule } from '../../ir/types.ts';
import type { EmitOptions } from '../emitter.ts';
import type { ReportBuilder } from '../report-builder.ts';
import { getReplacedToolId } from './added-guards.ts';
import { canRun, checkModuleHookSupport } from './limitations.ts';

function getModuleHooks({ hooks }: Plugin, { path }: CodeUnit): Hook[] {
  return hooks.filter(({ handler }) => handler.type === 'module' && handler.path === path);
}

function createToolServer(plugin: Plugin, { place }: CodeUnit, target: Dialect): McpServer {
  const { prefix } = target.mcpTools;
  // If the host does not prefix server names with the plugin name, `tools` would collide between ports.
  let name = prefix('tools', plugin.name) === prefix('tools') ? `${plugin.name}-tools` : 'tools';
  while (plugin.mcpServers.some((server) => server.name === name)) name = `custom-${name}`;
  const root = { type: 'variable', name: 'pluginRoot', spelling: '${PLUGIN_ROOT}' } as const;
  const args = [[root, ...createLiteral(`/${layout.TOOL_SERVER}`)]];
  return {
    name,
    transport: { type: 'stdio', command: createLiteral('node'), args, env: {} },
    place,
    places: {},
    extras: [],
  };
}

/** Maps rules on a custom tool to its MCP server tool. `math_*` was parsed as the tools of a server `math`. */
function createToolRuleMapper(
  { name: plugin, tools }: Plugin,
  server: string,
): (rule: ToolRule, allows: boolean) => ToolRule[] {
  const matchesTool = (customTool: CodeUnit, tool: Tool): boolean => {
    if (tool.type === 'builtin') return tool.id === getReplacedToolId(customTool);
    return tool.type === 'mcp' ? !tool.tool && customTool.name.startsWith(tool.server) : tool.name === customTool.name;
  };
  return (rule, allows) => {
    // An MCP tool rule takes no pattern, and allowing the whole tool would widen the original rule.
    if (allows && rule.tool.type === 'builtin' && rule.pattern !== undefined) return [rule];
    const served = tools
      .filter((tool) => matchesTool(tool, rule.tool))
      .map(({ name }): ToolRule => ({ tool: { type: 'mcp', plugin, server, tool: name } }));
    return served.length > 0 && rule.tool.type === 'other' ? served : [rule, ...served];
  };
}

/** Returns the plugin with its code transpiled and an MCP server for its tools. No plugin code is executed. */
export async function compilePluginCode(
  plugin: Plugin,
  { readEmbeddedProgram }: Pick<EmitOptions, 'readEmbeddedProgram'>,
  target: Dialect,
): Promise<Plugin> {
  const hasRunnableTool = (path: string): true | undefined =>
    plugin.tools.some((tool) => tool.path === path && canRun(tool)) || undefined;
  const entries = layout.getCodeEntries(plugin).map((entry) => ({ ...entry, serves: hasRunnableTool(entry.path) }));
  if (entries.length === 0) return plugin;
  const tree = createMemoryTree(plugin.name, plugin.files);
  const hooked = plugin.modules.filter((module) =>
    getModuleHooks(plugin, module).some((hook) => !checkModuleHookSupport(plugin, hook)),
  );
  const running = [...entries.filter((entry) => entry.serves), ...hooked].map(({ path }) => path);
  const missingPath = running.find((path) => !tree.isFile(path));
  if (missingPath !== undefined) throw new Refusal(pathMissing(plugin.manifest.place, { path: missingPath }));
  const { modules, usesSdk } = (await import('./transpile.ts')).transpileModules(tree, running);

  const tool = plugin.tools.find(canRun);
  const server = tool && createToolServer(plugin, tool, target);
  const files = [...modules].map(([path, text]) => createTextFile(layout.getTranspiledPath(path), text));
  if (server) files.push({ path: layout.TOOL_SERVER, content: readEmbeddedProgram('tool-server.mjs') });
  if (usesSdk) {
    files.push({ path: layout.SDK_FILE, content: readEmbeddedProgram('code-sdk.mjs') });
    files.push(createTextFile(layout.ZOD_FILE, "export * from './sdk.mjs';\nexport { default } from './sdk.mjs';\n"));
  }
  const descriptor: layout.CodeDescriptor = {
    version: layout.CODE_VERSION,
    entries,
    server: server?.name,
    names: { agents: plugin.agents.map(layout.getOpenCodeName), skills: plugin.skills.map(layout.getOpenCodeName) },
    omitted: plugin.tools.filter((candidate) => !canRun(candidate)).map(({ name }) => name),
    generated: Object.fromEntries(files.map(({ path, content }) => [path, computeDigest(content.bytes)])),
  };
  files.push(createJsonFile(layout.CODE_DESCRIPTOR, descriptor));
  const generated = new Set(files.map(({ path }) => path));
  return {
    ...plugin,
    agents: server
      ? plugin.agents.map((agent) => layout.mapToolRules(agent, createToolRuleMapper(plugin, server.name)))
      : plugin.agents,
    mcpServers: [...plugin.mcpServers, ...(server ? [server] : [])],
    files: [
      ...plugin.files.filter(({ path }) => !generated.has(path)),
      ...files.map((file) => ({ ...file, role: 'asset' as const })),
    ],
  };
}

/** Records the fates of the tools and modules of a plugin returned by `compilePluginCode`. */
export function reportCodeFates(plugin: Plugin, report: ReportBuilder, target: Dialect): void {
  const server = plugin.mcpServers.at(-1);
  for (const tool of plugin.tools) {
    const subject = `The tool \`${tool.name}\``;
    const qualifiedName =
      server && formatToolName({ type: 'mcp', plugin: plugin.name, server: server.name, tool: tool.name }, target);
    report.markPorted(tool, 'adapted', qualifiedName);
    for (const { what: requirement, place, hooks } of tool.needs)
      report[hooks ? 'markPartial' : 'markDropped'](tool, codeNeedsHost(place, { subject, requirement }));
  }
  if (server && plugin.tools.some(canRun)) report.markPorted(server, 'adapted');
  for (const module of plugin.modules) {
    const hooks = getModuleHooks(plugin, module);
    const running = hooks.filter((hook) => !checkModuleHookSupport(plugin, hook));
    const tools = plugin.tools.filter(({ path }) => path === module.path);
    const lossMethod = running.length > 0 || tools.some(canRun) ? 'markPartial' : 'markDropped';
    report.markPorted(module, 'adapted', module.name);
    for (const { what: requirement, place, hooks: [key] = [] } of module.needs) {
      report[lossMethod](
        module,
        codeNeedsHost(place, { subject: key ? `The \`${key}\` hook` : `The module \`${module.name}\``, requirement }),
      );
    }
    for (const { name, needs } of tools.filter((tool) => !canRun(tool))) {
      const [need, subject] = [needs[0], `The tool \`${name}\``];
      if (need) report[lossMethod](module, codeNeedsHost(need.place, { subject, requirement: need.what }));
    }
    for (const hook of running) {
      const difference = hook.handler.type === 'module' && getHookMapping(hook.handler.key)?.difference;
      if (difference) report.markPartial(hook, codeDiffers(hook.place, { difference, affects: ['hook-trigger'] }));
    }
  }
}
